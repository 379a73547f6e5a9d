"""Filling one column of a course platform's gradebook export from the marks CSV."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterator
from itertools import count
from pathlib import Path

from riskbattle.classroom.grading.grade_report import MAX_FINAL_TOTAL
from riskbattle.classroom.grading.marks_table import MarksTable, format_label
from riskbattle.classroom.grading.platforms import PLATFORMS, Identity
from riskbattle.classroom.grading.spreadsheet import Row, Spreadsheet, parse_number
from riskbattle.common.files import create_file

# For a student whose download gives no id, the teacher may type any of these in `student_id`.
ID_COLUMNS = {"OrgDefinedId", "SIS User ID", "Student ID", "ID number"}
ID_COLUMNS |= {column for platform in PLATFORMS for column in platform.id_columns}
NAME_COLUMNS = ("First Name", "Last Name"), ("Full name",), ("Student",)
UNGRADED_CELLS = "", "-", "Needs Grading"
MAXIMUM_IN_HEADER = re.compile(r"(?:Total Pts|MaxPoints):\D*([\d.,]+)")  # Blackboard, Brightspace


class Gradebook(Spreadsheet):
    def __init__(self, path: Path, column_text: str) -> None:
        known = {name.casefold() for name in (*ID_COLUMNS, "Last Name", "Full name", "Student")}

        def is_header(row: Row) -> bool:
            return any(cell.strip().casefold() in known for cell in row)

        super().__init__(path, path.read_bytes(), is_header, "of ids or names, such as Username")
        text = column_text.strip().casefold()
        matches = [cell for cell in self.header if cell.strip().casefold() == text]
        matches = matches or [cell for cell in self.header if text in cell.casefold()]
        if len(matches) != 1:
            choices = ", ".join(f'"{cell}"' for cell in matches or self.header)
            problem = f"{len(matches)} columns" if matches else "no column"
            raise ValueError(f'--column "{column_text}" matches {problem} of {path}: {choices}')
        self.column = matches[0]

    def fill(self, table: MarksTable) -> Iterator[str]:
        """Write a copy with each finished student's `final_total`, and yield a report."""
        indices_by_key = self._index_rows()
        matches = []
        for identity, row in table.list_students():
            keys = _list_keys(identity, table.get_cell(row, "student_id"))
            matched = {index for key in keys if key[1] for index in indices_by_key.get(key, [])}
            mark = parse_number(table.get_cell(row, "final_total"))
            matches.append((format_label(identity.label), mark, list(matched)))
        claim_counts = Counter(index for _, _, indices in matches for index in indices)
        filled_count = 0
        for label, mark, indices in matches:
            if not indices:
                yield f"not matched: {label} (the gradebook has no such student)"
            elif len(indices) > 1 or claim_counts[indices[0]] > 1:
                yield f"not matched: {label} (the match is not unique)"
            elif mark is None:
                yield f"not finished: {label} (final_total is blank)"
            else:
                cell = self.get_cell(self.rows[indices[0]], self.column)
                if cell not in UNGRADED_CELLS and parse_number(cell) != mark:
                    yield f'replaced: {label} ("{format_label(cell)}" becomes {mark:g})'
                self.set_cell(self.rows[indices[0]], self.column, mark)
                filled_count += 1
        yield f'Filled "{self.column}" for {filled_count} of {len(matches)} in {self._save_copy()}'
        if (maximum := self._find_maximum()) not in (None, MAX_FINAL_TOTAL):
            yield (
                f"That column is out of {maximum:g}, but the marks are out of {MAX_FINAL_TOTAL}. "
                f"Set it to {MAX_FINAL_TOTAL} on the platform before you upload."
            )

    def _find_maximum(self) -> float | None:
        """Return the column's maximum mark, if the export states it."""
        if match := MAXIMUM_IN_HEADER.search(self.column):
            return parse_number(match[1])
        for row in self.rows:
            is_canvas_row = self.get_cell(row, "Student") == "Points Possible"
            if cell := self.get_cell(row, self.column if is_canvas_row else "Maximum Grade"):
                return parse_number(cell)
        return None

    def _index_rows(self) -> dict[tuple[str, str], list[int]]:
        indices: dict[tuple[str, str], list[int]] = {}
        for index, row in enumerate(self.rows):
            keys = [(column, _normalize_id(self.get_cell(row, column))) for column in ID_COLUMNS]
            for columns in NAME_COLUMNS:
                name = " ".join(self.get_cell(row, column) for column in columns)
                keys.append(("name", _normalize_name(name)))
            for key in keys:
                indices.setdefault(key, []).append(index)
        return indices

    def _save_copy(self) -> Path:
        data = self.encode()
        suffixes = (f"-filled-{number}" if number > 1 else "-filled" for number in count(1))
        paths = (self.path.with_stem(self.path.stem + suffix) for suffix in suffixes)
        return next(path for path in paths if create_file(path, data) or path.read_bytes() == data)


def _list_keys(identity: Identity, student_id: str) -> list[tuple[str, str]]:
    """Return the (column, value) pairs that can identify a student in the gradebook."""
    is_typed = _normalize_id(student_id) != _normalize_id(identity.student_id)
    if identity.platform.id_columns or (student_id and is_typed):
        columns = (not is_typed and identity.platform.id_columns) or ID_COLUMNS
        return [(column, _normalize_id(student_id or identity.student_id)) for column in columns]
    if identity.name:
        return [("name", _normalize_name(identity.name))]
    stem = re.sub(r"(?i)\.(zip|py)$", "", identity.label)
    return [("name", _normalize_name(stem)), *((name, _normalize_id(stem)) for name in ID_COLUMNS)]


def _normalize_id(text: str) -> str:
    """Drop what platforms and Excel add or remove: "#", "Participant ", leading zeros and ".0"."""
    return re.sub(r"^(\D+ (?=\d+$)|[#'])?0*|(?<=\d)[.,]0+$", "", text.casefold())


def _normalize_name(text: str) -> str:
    last, _, first = unicodedata.normalize("NFC", text).casefold().rpartition(",")
    return " ".join(f"{first} {last}".split())
