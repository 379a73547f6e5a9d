"""One row's marks and totals.

A row's `computed` cell is its baseline: the totals that `grade` last computed for it. A total that
is blank or equals its baseline is computed again. Any other total was typed, and is kept.
"""

import re
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from ..grade_report import ELEMENTS, MARK_COLUMNS, MAXIMA, Marks
from ..spreadsheet import Row, format_number, parse_number, replace_cells

# Each total, with the columns that it is the sum of. The second depends on the first.
TOTAL_TERMS = {"total": ELEMENTS, "final_total": ("total", "conventions")}
SUM_DECIMALS = 4
NO_SUM = "none"
# A spreadsheet program takes this for neither a number, a date nor a formula.
# Example: each of the two words in "total=35 final_total=none"
BASELINE_ITEM = re.compile(rf"(?P<column>total|final_total)=(?P<sum>\d+(\.\d+)?|{NO_SUM})")


class RowMarks(NamedTuple):
    """The numbers in one row, after its totals are brought up to date."""

    values: Marks  # None for a blank or invalid cell
    sums: Marks  # for each total, the sum of its terms; None if a term is blank or invalid
    kept_totals: Sequence[str]  # the columns whose total is not the sum, and is kept
    unverified_totals: Sequence[str]  # those of `kept_totals` that have no baseline
    replaced_totals: Sequence[str]  # the columns whose total was an earlier sum, and changes
    invalid_columns: Sequence[str]


def compute_marks(row: Row) -> RowMarks:
    """Return the marks in `row`, with each total either kept or computed from its terms."""
    values = {column: _parse_mark(row, column) for column in MAXIMA}
    invalid_columns = _list_invalid_columns(row)
    baseline = parse_baseline(row["computed"])
    sums = {}
    kept_totals = []
    replaced_totals = []
    for column, terms in TOTAL_TERMS.items():
        sums[column] = _add_marks([values[term] for term in terms])
        if column in invalid_columns:
            continue
        if values[column] in (None, sums[column]):
            values[column] = sums[column]
        elif values[column] == baseline.get(column):
            values[column] = sums[column]
            replaced_totals.append(column)
        else:
            kept_totals.append(column)
    unverified_totals = [column for column in kept_totals if column not in baseline]
    return RowMarks(values, sums, kept_totals, unverified_totals, replaced_totals, invalid_columns)


def fill_totals(row: Row, marks: RowMarks, decimal_point: str) -> Row:
    """Return `row` with the computed totals and the new baseline of its `marks`."""
    texts = {"computed": format_baseline(marks.sums)}
    for column in TOTAL_TERMS:
        if column not in marks.kept_totals and column not in marks.invalid_columns:
            texts[column] = format_number(marks.sums[column], decimal_point)
    return replace_cells(row, texts)


def list_blank_columns(marks: RowMarks) -> list[str]:
    """Return the columns that the teacher must fill in before `marks` has a final total."""
    if marks.values["final_total"] is not None:
        return []
    columns = MARK_COLUMNS if marks.values["total"] is None else ["conventions"]
    return [column for column in columns if marks.values[column] is None]


def format_baseline(sums: Marks) -> str:
    """Return the `computed` cell for `sums`, which has a value for each total.

    >>> format_baseline({"total": 34.5, "final_total": None})
    'total=34.5 final_total=none'
    """
    items = [f"{column}={format_number(value) or NO_SUM}" for column, value in sums.items()]
    return " ".join(items)


def parse_baseline(cell: str) -> Mapping[str, float | None]:
    """Return the sums in a `computed` cell, by column. Any other text gives an empty mapping."""
    baseline = {}
    for word in cell.casefold().split():
        match = BASELINE_ITEM.fullmatch(word)
        if not match:
            return {}
        baseline[match["column"]] = parse_number(match["sum"])
    return baseline


def _parse_mark(row: Row, column: str) -> float | None:
    mark = parse_number(row[column])
    if mark is None or mark > MAXIMA[column]:
        return None
    return mark


def _list_invalid_columns(row: Row) -> list[str]:
    return [column for column in MAXIMA if row[column] and _parse_mark(row, column) is None]


def _add_marks(marks: Sequence[float | None]) -> float | None:
    known_marks = [mark for mark in marks if mark is not None]
    if len(known_marks) < len(marks):
        return None
    return round(sum(known_marks), SUM_DECIMALS)
