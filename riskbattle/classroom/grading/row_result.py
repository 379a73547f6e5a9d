"""Reading the teacher's marks in one row of the CSV, and computing its totals from them."""

from .grade_report import ELEMENTS, MAXIMA, escape_controls
from .records import Record
from .spreadsheet import Row, parse_number

TERMS = {"total": ELEMENTS, "final_total": ("total", "conventions")}


class RowResult:
    """A row's valid marks, and what keeps it from being finished.

    Creating one writes the computed totals to `row`, and adds them to `record.totals`.
    """

    def __init__(self, row: Row, record: Record) -> None:
        self.row, self.label = row, record.label
        self.causes = [(cause, elements) for cause, _, elements, *_ in record.deductions]
        self.marks: dict[str, float | None] = {}
        self.typed: set[str] = set()  # the columns in which the teacher overrode a value
        self.problems: list[str] = []
        self.has_report, self.has_typed_id = bool(record.fingerprint), False
        # A sheet that lacks the last run's final_total was opened before that run.
        self._is_outdated = not row["final_total"] and any(record.totals["final_total"][-1:])
        for column in MAXIMA:
            if column in TERMS:
                self._update_total(column, record.totals[column])
            else:
                self._read_mark(column)
        if self.has_report:
            self.typed |= {e for e in ELEMENTS if self.marks[e] not in (None, record.marks.get(e))}

    @property
    def title(self) -> str:
        name, student_id = self.row["student_name"], self.row["student_id"]
        return escape_controls(f"{name} ({student_id})" if name and student_id else self.label)

    @property
    def tasks(self) -> list[str]:
        """What the teacher has to do before the row is finished."""
        if self.problems or self.marks["final_total"] is not None:
            return self.problems
        columns = [*ELEMENTS, "conventions"] if self.marks["total"] is None else ["conventions"]
        return [f"fill in {', '.join(column for column in columns if self.marks[column] is None)}"]

    def _read_mark(self, column: str) -> float | None:
        cell = self.row[column]
        mark = parse_number(cell)
        if cell and (mark is None or mark > MAXIMA[column]):
            self.problems.append(f"{column} is {cell!r}, not a number from 0 to {MAXIMA[column]}")
            mark = None
        self.marks[column] = mark
        return mark

    def _update_total(self, column: str, history: list[float | None]) -> None:
        """Recompute a total, unless the teacher typed it. `history` is what earlier runs wrote."""
        terms = [mark for term in TERMS[column] if (mark := self.marks[term]) is not None]
        computed = round(sum(terms), 4) if len(terms) == len(TERMS[column]) else None
        if not self.row[column] and any(history[-1:]):
            history.clear()  # her sheet no longer holds any of them
        value = self._read_mark(column)
        if value is None and self.row[column]:
            return
        is_stale = value in history and (self._is_outdated or history[-1] != computed)
        if value in (None, computed) or is_stale:
            self.row[column] = self.marks[column] = computed
            history += [computed] if history[-1:] != [computed] else []
        elif value in history or (not history and computed is not None):
            self.marks[column] = None
            self.problems.append(
                f"{column} is not the sum of the marks, and an earlier run may have written it: "
                "clear it and run again, then retype it if it is yours"
            )
        else:
            self.typed.add(column)
