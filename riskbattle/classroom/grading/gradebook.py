"""Filling one column of a course platform's gradebook export with the finished rows' totals."""

import codecs
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import count
from pathlib import Path

from riskbattle.common.files import create_file

from .grade_report import MAXIMA
from .layouts import MOODLE
from .roster import PARTICIPANT, find_matches, read_roster
from .row_result import RowResult
from .spreadsheet import Spreadsheet, decode_csv, parse_number

UNGRADED_CELLS = "", "-", "Needs Grading"
MAXIMUM_IN_HEADING = re.compile(r"(?:total pts|maxpoints):\D*([\d.,]+)")  # Blackboard, Brightspace
CANVAS_MAXIMA_ROW = "Points Possible"  # in every language


class Gradebook(Spreadsheet):
    def __init__(self, path: Path, column_text: str, out_of: str | None = None) -> None:
        data = path.read_bytes()
        text, self._encoding = decode_csv(data)
        has_bom = data.startswith((codecs.BOM_UTF8, codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
        self._bom = "\ufeff" if has_bom else ""
        self._out_of = _parse_maximum(out_of or "")
        if out_of and not self._out_of:
            raise ValueError(f"--out-of must be a positive number, such as 100, not {out_of!r}")
        query = column_text.strip().casefold()
        super().__init__(path, text, re.escape(query))
        headings = [heading.strip().casefold() for heading in self.header]
        matches = [h for h in headings if h == query] or [h for h in headings if query in h]
        if len(matches) != 1:
            problem = f"{len(matches)} columns" if matches else "no column"
            choices = ", ".join(map(repr, matches or headings))[:1000]
            raise ValueError(f'--column "{column_text}" matches {problem} of {path}: {choices}')
        self.column = matches[0]

    def fill(self, results: Sequence[RowResult]) -> Iterator[str]:
        """Write a copy with each finished and matched student's grade, and yield a report."""
        is_moodle = any(MOODLE.fits(result.label) for result in results)
        maximum = self._get_maximum(is_moodle)
        rows = [row for row in self.rows if CANVAS_MAXIMA_ROW not in map(str.strip, row.cells)]
        roster = read_roster(rows, self.columns[self.column], is_moodle)
        matches = [find_matches(result, roster) for result in results]
        claim_counts = Counter(member for members in matches for member in members)
        filled_count = 0
        for result, members in zip(results, matches):
            if not members:
                yield f"not matched: {result.label} (no row of the export has that id and name)"
            elif len(members) > 1 or claim_counts[members[0]] > 1:
                yield f"not matched: {result.label} (the match is not unique)"
            elif result.tasks:
                yield f"not finished: {result.label} ({'; '.join(result.tasks)})"
            else:
                row, total = members[0].row, result.marks["final_total"] or 0
                grade = round(total * maximum / MAXIMA["final_total"], 2)
                if (cell := row[self.column]) not in UNGRADED_CELLS and parse_number(cell) != grade:
                    yield f"replaced: {result.label} ({cell!r} becomes {grade:g})"
                row[self.column] = grade
                filled_count += 1
        yield from (f"no submission found: {m.title}" for m in roster if not claim_counts[m])
        yield f"Filled {filled_count} of {len(results)}, out of {maximum:g}, in {self._save_copy()}"

    def _get_maximum(self, is_moodle: bool) -> float:
        cells = {cell for cell in self._list_maxima(is_moodle) if cell}
        cell = cells.pop() if len(cells) == 1 else ""
        stated = _parse_maximum(cell)
        if stated and self._out_of and stated != self._out_of:
            raise ValueError(f"--out-of is {self._out_of:g}, but {self.path} states {stated:g}")
        if not (maximum := stated or self._out_of):
            raise ValueError(f"{self.path} does not state the column's maximum: add --out-of N")
        self.decimal_point = next(iter(re.findall("[.,]", cell)), self.decimal_point)
        return maximum

    def _list_maxima(self, is_moodle: bool) -> Iterator[str]:
        """Yield each cell in which a platform states the column's maximum."""
        yield from MAXIMUM_IN_HEADING.findall(self.column)
        index = self.columns[self.column]
        for row in self.rows:
            yield row["maximum grade"]
            if CANVAS_MAXIMA_ROW in map(str.strip, row.cells):
                yield row[self.column]
            elif is_moodle and row.cells and PARTICIPANT.fullmatch(row.cells[0]):
                yield from map(str.strip, row.cells[index + 1 : index + 2])

    def _save_copy(self) -> Path:
        data = (self._bom + self.format_csv()).encode(self._encoding)
        suffixes = (f"-filled-{number}" if number > 1 else "-filled" for number in count(1))
        paths = (self.path.with_stem(self.path.stem + suffix) for suffix in suffixes)
        return next(path for path in paths if create_file(path, data) or path.read_bytes() == data)


def _parse_maximum(text: str) -> float | None:
    """Return the number in `text`, unless it is ambiguous, as 1,000 is."""
    return None if re.search(r"[.,]\d{3}$", text) else parse_number(text)
