"""One submission's marks and deductions, and their text."""

import re
from collections.abc import Container, Mapping
from dataclasses import dataclass, field
from textwrap import indent
from typing import Any, NamedTuple, Self

ELEMENTS = "names", "placement", "signatures", "values", "loops", "uses_utilities", "output"
FULL_MARK = 5
MAXIMA = dict.fromkeys([*ELEMENTS, "conventions"], FULL_MARK) | {"total": 35, "final_total": 40}
TOTAL_TITLES = {"final_total": "Final total", "total": "Total"}
UNKNOWN_MARK = "not known yet"
TEACHER_MARK = "your teacher marks this one"
TYPED_MARK = " (set by your teacher)"

type Marks = Mapping[str, float | None]  # by the columns in MAXIMA


class Deduction(NamedTuple):
    cause: str  # in the same words for every student who makes the mistake
    details: str = ""
    elements: tuple[str, ...] = ()  # those that it costs marks in; none if it blocks grading
    filename: str = ""
    line: int = 0


@dataclass
class GradeReport:
    marks: dict[str, int] = field(default_factory=dict)  # only the elements that were observed
    deductions: list[Deduction] = field(default_factory=list)
    remarks: list[str] = field(default_factory=list)  # facts for the teacher's `conventions`

    @classmethod
    def from_json(cls, data: Mapping[str, Any]) -> Self:
        deductions = [Deduction(*values) for values in data["deductions"]]
        return cls(data["marks"], deductions, data["remarks"])

    @property
    def total(self) -> int | None:
        return sum(self.marks.values()) if len(self.marks) == len(ELEMENTS) else None

    def format_notes(self) -> str:
        """Return one line for the CSV. Whatever blocks grading is given in full."""
        notes: list[str] = []
        for cause, details, elements, *_ in self.deductions:
            is_blocking = not elements or (self.total is None and not notes)
            if elements:
                notes.append(f"{', '.join(elements)}: {cause}")
            if is_blocking:
                notes.append(f"Review: {' '.join((details or cause).split())}")
        return escape_controls(" | ".join(dict.fromkeys([*notes, *self.remarks])))

    def format_feedback(self, marks: Marks, typed: Container[str] = (), comment: str = "") -> str:
        """Return the student's feedback for `marks`, of which the teacher set those in `typed`."""
        totals = [column for column in TOTAL_TITLES if marks.get(column) is not None] or ["total"]
        lines = []
        for column in *totals, *ELEMENTS, "conventions":
            blank = TEACHER_MARK if column == "conventions" else UNKNOWN_MARK
            mark = format_mark(marks, column, blank) + (TYPED_MARK if column in typed else "")
            lines.append(f"{TOTAL_TITLES.get(column, column)}: {mark}")
        if comment:
            lines += ["", "From your teacher:", *indent(comment, "    ").splitlines()]
        for index, (cause, details, elements, *_) in enumerate(self.deductions):
            failed = ", ".join(element for element in elements if marks.get(element) != FULL_MARK)
            effect = f"fails a test of {failed}" if failed else "costs you no marks"
            effect = effect if elements else "keeps tests from running"
            text = f"\n{'Then' if index else 'Fix this first'}: {cause} ({effect})"
            lines.append(escape_controls(f"{text}\n{indent(details, '    ')}".rstrip()))
        return "\n".join([*lines, "", *map(escape_controls, self.remarks)]).rstrip()

    def __str__(self) -> str:
        return self.format_feedback({**self.marks, "total": self.total})


def format_mark(marks: Marks, column: str, blank: str) -> str:
    return blank if marks.get(column) is None else f"{marks[column]:g} of {MAXIMA[column]}"


def escape_controls(text: str) -> str:
    """Replace each character that a terminal would interpret with its escape sequence."""
    return re.sub(r"[^ -~\n]", lambda match: repr(match[0])[1:-1], text)
