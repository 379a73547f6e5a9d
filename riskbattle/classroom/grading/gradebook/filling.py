"""Writing a copy of a gradebook export, with the grade of each finished and matched student."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from riskbattle.common.files import create_file

from ..download.layouts import MOODLE
from ..grade_report import MAXIMA
from ..sheet.results import RowResult
from ..spreadsheet import (
    Spreadsheet,
    format_number,
    format_spreadsheet,
    parse_number,
    replace_cells,
)
from .export import Export, find_scale
from .matching import Match, match_results
from .roster import RosterEntry, read_roster

UNGRADED_CELLS = "", "-", "Needs Grading"
GRADE_DECIMALS = 2


class FilledExport(NamedTuple):
    """The result of `fill_export`."""

    sheet: Spreadsheet
    maximum: float
    filled_count: int
    messages: Sequence[str]  # about each result or row that the teacher should look at


def fill_export(export: Export, results: Sequence[RowResult]) -> FilledExport:
    """Return `export` with the scaled final total of each finished and matched one of `results`."""
    is_moodle = any(MOODLE.matches(result.label) for result in results)
    scale = find_scale(export, is_moodle)
    roster = read_roster(export, is_moodle)
    matches = match_results(results, roster)

    rows = list(export.sheet.rows)
    filled_count = 0
    messages = []
    for result, match in zip(results, matches):
        if refusal := _describe_refusal(result, match):
            messages.append(refusal)
            continue
        row_index = match.entries[0].row_index
        grade = _scale_total(result, scale.maximum)
        old_cell = rows[row_index][export.column]
        if old_cell not in UNGRADED_CELLS and parse_number(old_cell) != grade:
            messages.append(f"replaced: {result.label} ({old_cell!r} becomes {grade:g})")
        new_cell = format_number(grade, scale.decimal_point)
        rows[row_index] = replace_cells(rows[row_index], {export.column: new_cell})
        filled_count += 1

    for entry in _list_unmatched_entries(roster, matches):
        messages.append(f"no submission found: {entry.title}")
    return FilledExport(replace(export.sheet, rows=rows), scale.maximum, filled_count, messages)


def save_copy(sheet: Spreadsheet) -> Path:
    """Write `sheet` beside its export, in the same encoding, and return the copy's path.

    No file is overwritten. If one holds other content, the copy gets the next numbered name.
    """
    text = format_spreadsheet(sheet)
    if sheet.dialect.has_byte_order_mark:
        text = "\ufeff" + text
    data = text.encode(sheet.dialect.encoding)
    path = sheet.path.with_stem(f"{sheet.path.stem}-filled")
    number = 1
    while not create_file(path, data) and path.read_bytes() != data:
        number += 1
        path = sheet.path.with_stem(f"{sheet.path.stem}-filled-{number}")
    return path


def _describe_refusal(result: RowResult, match: Match) -> str:
    """Return why `result` is not uploaded, or an empty string if it is."""
    if match.problem:
        return f"not matched: {result.label} ({match.problem})"
    if not result.is_finished:
        return f"not finished: {result.label} ({'; '.join(result.tasks)})"
    return ""


def _scale_total(result: RowResult, maximum: float) -> float:
    final_total = result.marks.values["final_total"]
    assert final_total is not None  # a finished row has one
    return round(final_total * maximum / MAXIMA["final_total"], GRADE_DECIMALS)


def _list_unmatched_entries(
    roster: Sequence[RosterEntry], matches: Sequence[Match]
) -> list[RosterEntry]:
    matched_entries: set[RosterEntry] = set()
    for match in matches:
        matched_entries.update(match.entries)
    return [entry for entry in roster if entry not in matched_entries]
