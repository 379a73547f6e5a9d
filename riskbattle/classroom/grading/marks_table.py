"""The marks CSV. It is the record of a class, and whatever the teacher types in it is kept."""

import codecs
from collections.abc import Iterator
from pathlib import Path

from riskbattle.classroom.grading.grade_report import (
    ELEMENTS,
    FULL_MARK,
    GradeReport,
    escape_controls,
)
from riskbattle.classroom.grading.platforms import CANVAS, Identity, identify_path
from riskbattle.classroom.grading.spreadsheet import FORMULA_START, Row, Spreadsheet, parse_number
from riskbattle.common.files import create_file, replace_file

MARK_COLUMNS = *ELEMENTS, "conventions"
TOTAL_COLUMNS = "total", "final_total"
COLUMNS = (
    *("submission", *MARK_COLUMNS, "total", "notes"),
    *("student_id", "student_name", "late", "final_total"),
)
NON_STUDENT_LABELS = "", "total", "sum", "average", "mean"  # of rows that a teacher adds
EMPTY_TABLE = codecs.BOM_UTF8 + f"{','.join(COLUMNS)}\r\n".encode()  # Excel needs the BOM

type Totals = dict[str, float | None]  # the values last computed, by column


class MarksTable(Spreadsheet):
    def __init__(self, path: Path) -> None:
        data = path.read_bytes() if path.exists() else EMPTY_TABLE
        required = {"submission", *MARK_COLUMNS, "total"}

        def is_header(row: Row) -> bool:
            return required <= {cell.strip().casefold() for cell in row}

        expected = "for each mark, so it is not a CSV of riskbattle's: choose another --csv"
        super().__init__(path, data, is_header, expected)
        self.add_columns(COLUMNS)

    @property
    def is_stale(self) -> bool:
        """Whether the teacher has saved the file since it was read."""
        return self.path.read_bytes() != self.data

    def save(self) -> None:
        data = self.encode()
        if not create_file(self.path, data) and data != self.data:
            replace_file(self.path, [data], expected=self.data)
        self.data = data

    def list_students(self) -> Iterator[tuple[Identity, Row]]:
        for row in self.rows:
            if (label := self.get_cell(row, "submission")).casefold() not in NON_STUDENT_LABELS:
                is_escaped = label.startswith("'") and FORMULA_START.match(label[1:])
                yield identify_path(label[1:] if is_escaped else label), row

    def append_report(self, identity: Identity, report: GradeReport) -> None:
        """Add one row to the file, without rewriting the others."""
        row: Row = []
        self.set_cell(row, "submission", format_label(identity.label))
        self.set_identity(row, identity)
        for element, mark in report.marks.items():
            self.set_cell(row, element, mark)
        self.set_cell(row, "total", report.total)
        self.set_cell(row, "notes", report.format_notes())
        data = self.encode_rows([row])
        with self.path.open("ab", buffering=0) as file:
            try:
                if file.write(data) != len(data):
                    file.write(data)  # after a short write, this raises the reason
            except BaseException:
                file.truncate(len(self.data))
                raise
        self.data += data

    def set_identity(self, row: Row, identity: Identity) -> None:
        """Fill the id, name and lateness that the platform gives, where the cells are blank."""
        late = ("yes" if identity.is_late else "no") if identity.platform is CANVAS else ""
        cells = {"student_id": identity.student_id, "student_name": identity.name, "late": late}
        for column, value in cells.items():
            if not self.get_cell(row, column):
                self.set_cell(row, column, format_label(value))

    def format_title(self, row: Row) -> str:
        """Return the student's name and id, or an empty string unless the row has both."""
        name, student_id = self.get_cell(row, "student_name"), self.get_cell(row, "student_id")
        return format_label(f"{name} ({student_id})") if name and student_id else ""

    def read_marks(self, row: Row) -> dict[str, float | None]:
        """Return the marks and totals by column, with None for a blank or invalid cell."""
        marks = {column: parse_number(self.get_cell(row, column)) for column in TOTAL_COLUMNS}
        for column in MARK_COLUMNS:
            mark = parse_number(self.get_cell(row, column))
            marks[column] = mark if mark is not None and 0 <= mark <= FULL_MARK else None
        return marks

    def update_totals(self, row: Row, previous: Totals) -> tuple[Totals, list[str]]:
        """Recompute both totals, except one that the teacher typed. Return them, and warnings."""
        marks = self.read_marks(row)
        warnings = [
            f'{column} is "{self.get_cell(row, column)}", not a number from 0 to {FULL_MARK}'
            for column in MARK_COLUMNS
            if marks[column] is None and self.get_cell(row, column)
        ]
        computed: Totals = {}
        terms = [marks[element] for element in ELEMENTS]
        for column in TOTAL_COLUMNS:
            known = [term for term in terms if term is not None]
            computed[column] = round(sum(known), 4) if len(known) == len(terms) else None
            cell = self.get_cell(row, column)
            value = parse_number(cell)
            if not cell or (value is not None and value == previous.get(column)):
                self.set_cell(row, column, value := computed[column])
            elif value is None or computed[column] not in (None, value):
                warnings.append(f'{column} stays "{cell}" as typed. Clear it to have it computed')
            terms = [value, marks["conventions"]]
        return computed, warnings


def format_label(text: str) -> str:
    return escape_controls(text).replace("\n", "\\n")
