"""One submission's marks and deductions, and their text."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from textwrap import indent
from typing import Any, NamedTuple, Self

ELEMENTS = "names", "placement", "signatures", "values", "loops", "uses_utilities", "output"
FULL_MARK = 5
MAX_TOTAL = FULL_MARK * len(ELEMENTS)
MAX_FINAL_TOTAL = MAX_TOTAL + FULL_MARK
UNKNOWN_MARK = "not known yet"
TEACHER_MARK = "your teacher marks this one"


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
        return cls(
            data["marks"], [Deduction(*each) for each in data["deductions"]], data["remarks"]
        )

    @property
    def total(self) -> int | None:
        return sum(self.marks.values()) if len(self.marks) == len(ELEMENTS) else None

    def format_notes(self) -> str:
        """Return one line for the CSV. Whatever blocks grading is given in full."""
        causes = [
            f"{', '.join(each.elements)}: {each.cause}"
            if each.elements
            else f"Review: {' '.join((each.details or each.cause).split())}"
            for each in self.deductions
        ]
        return escape_controls(" | ".join(dict.fromkeys([*causes, *self.remarks])))

    def __str__(self) -> str:
        lines = [f"Total: {format_mark(self.total, MAX_TOTAL)}"]
        lines += [f"{name}: {format_mark(self.marks.get(name), FULL_MARK)}" for name in ELEMENTS]
        lines.append(f"conventions: {TEACHER_MARK}")
        for index, each in enumerate(self.deductions):
            # The effect is on the tests, so that it stays true when the teacher changes a mark.
            effect = f"fails a test of {', '.join(each.elements)}"
            effect = effect if each.elements else "keeps tests from running"
            lines += ["", f"{'Then' if index else 'Fix this first'}: {each.cause} ({effect})"]
            lines += [indent(each.details, "    ")] if each.details else []
        return escape_controls("\n".join([*lines, "", *self.remarks]).rstrip())


def format_mark(mark: float | None, maximum: int) -> str:
    return UNKNOWN_MARK if mark is None else f"{mark:g} of {maximum}"


def escape_controls(text: str) -> str:
    """Replace each character that a terminal would interpret with its escape sequence."""
    return "".join(c if c.isprintable() or c == "\n" else ascii(c)[1:-1] for c in text)
