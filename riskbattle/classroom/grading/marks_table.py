"""The marks CSV. It is the record of a class, and whatever the teacher types in it is kept."""

from collections.abc import Collection
from pathlib import Path

from riskbattle.common.files import create_file, replace_file

from .grade_report import ELEMENTS, GradeReport
from .layouts import Identity
from .spreadsheet import Row, Spreadsheet, decode_csv, degrade_text

REQUIRED_COLUMNS = "submission", *ELEMENTS, "conventions", "total"
IDENTITY_COLUMNS = "student_id", "student_name", "late"
COLUMNS = *REQUIRED_COLUMNS, "notes", *IDENTITY_COLUMNS, "final_total", "comment"
SUMMARY_LABELS = "", "total", "sum", "average", "mean"  # of rows that a teacher adds


class MarksTable(Spreadsheet):
    """`labels` are those known to be students', from the download and from earlier runs."""

    def __init__(self, path: Path, labels: Collection[str] = ()) -> None:
        self.labels = labels
        self._load(path)

    def _load(self, path: Path) -> None:
        self.data = path.read_bytes() if path.exists() else b""
        text = decode_csv(self.data)[0] if self.data else ",".join(COLUMNS) + "\r\n"
        super().__init__(path, text, r"(?m)^ *uses_utilities *$")
        if missing := [column for column in REQUIRED_COLUMNS if column not in self.columns]:
            raise ValueError(f"{path} has no column {missing[0]}: add it, or choose another --csv")
        if missing := [column for column in COLUMNS if column not in self.columns]:
            width = max((len(row.cells) for row in self.rows), default=0)
            self.header += [""] * (width - len(self.header)) + missing  # past any unheaded cell
            self.index_columns()
        self._restore_labels()

    def list_students(self) -> list[tuple[str, Row]]:
        """Return each student's label and row. Release 0.3.0 put a clone's parent in its label."""
        pairs = ((row["submission"].split("/")[-1], row) for row in self.rows)
        return [
            (label, row)
            for label, row in pairs
            if label in self.labels or label.casefold() not in SUMMARY_LABELS
        ]

    def add_student(self, identity: Identity, report: GradeReport) -> None:
        """Append a row to the saved file, keeping whatever the teacher has saved meanwhile."""
        if self.path.read_bytes() != self.data:
            self._load(self.path)
            self.save()
        self.rows.append(row := Row(self, []))
        row["submission"], row["notes"] = identity.label, report.format_notes()
        for column, mark in {**report.marks, "total": report.total}.items():
            row[column] = mark
        fill_identity(row, identity)
        self._write(self.data + self.format_csv([row]).encode(errors="replace"))

    def save(self) -> None:
        self._write(self.format_csv().encode("utf-8-sig", "replace"))  # Excel needs the BOM

    def _write(self, data: bytes) -> None:
        if data != self.data and not create_file(self.path, data):
            replace_file(self.path, [data], expected=self.data)
        self.data = data

    def _restore_labels(self) -> None:
        """Undo `degrade_text` in the `submission` column."""
        rows = self.list_students()
        absent = sorted(set(self.labels) - dict(rows).keys())
        for label, row in rows:
            candidates = [] if label in self.labels else absent
            originals = [original for original in candidates if degrade_text(original) == label]
            if len(originals) > 1:
                advice = f'retype it in {self.path}, and save that as "CSV UTF-8"'
                raise ValueError(f'"{label}" may be {" or ".join(originals)}: {advice}')
            if originals:
                row["submission"] = originals[0]


def fill_identity(row: Row, identity: Identity) -> None:
    """Write what the platform gives, except over a cell that the teacher has changed."""
    for column in IDENTITY_COLUMNS:
        value = getattr(identity, column)
        if row[column] in ("", degrade_text(value)):
            row[column] = value
