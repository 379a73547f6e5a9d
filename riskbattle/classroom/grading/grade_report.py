"""The result of grading one submission, which every later stage reads."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

# The rubric's elements that `grade` marks. The teacher marks one more, `conventions`.
ELEMENTS = "names", "placement", "signatures", "values", "loops", "uses_utilities", "output"
FULL_MARK = 5
MARK_COLUMNS = *ELEMENTS, "conventions"
MAXIMA = dict.fromkeys(MARK_COLUMNS, FULL_MARK) | {
    "total": FULL_MARK * len(ELEMENTS),
    "final_total": FULL_MARK * len(MARK_COLUMNS),
}
AMBIGUOUS_FILES_CAUSE = "it is unclear which files are the work"

type Marks = Mapping[str, float | None]  # by the columns in MAXIMA; None for a blank


class Deduction(NamedTuple):
    """One mistake in a submission."""

    cause: str  # the same text for every student who makes the same mistake
    details: str = ""  # what this student's code was seen to do
    elements: Sequence[str] = ()  # those that lose marks; empty if it only stops tests from running
    filename: str = ""
    line_number: int = 0
    transcript: str = ""  # of a run of the program that shows the mistake, if there is one


class GradeReport(NamedTuple):
    """One submission's marks, its mistakes, and remarks that cost no marks."""

    marks: Mapping[str, int] = frozendict()  # only the elements that were observed
    deductions: Sequence[Deduction] = ()  # the most important first
    remarks: Sequence[str] = ()  # facts for the teacher's `conventions` mark

    @property
    def total(self) -> int | None:
        """The sum of the marks, or None if an element was not observed."""
        if len(self.marks) < len(ELEMENTS):
            return None
        return sum(self.marks.values())


def serialize_report(report: GradeReport) -> dict[str, Any]:
    """Return `report` as data for `json.dumps`."""
    return {
        "marks": dict(report.marks),
        "deductions": [deduction._asdict() for deduction in report.deductions],
        "remarks": list(report.remarks),
    }


def deserialize_report(data: Mapping[str, Any]) -> GradeReport:
    """Return the report that `serialize_report` converted to `data`."""
    deductions = [Deduction(**fields) for fields in data["deductions"]]
    return GradeReport(data["marks"], deductions, data["remarks"])


def format_mark(column: str, mark: float) -> str:
    """Return `mark` with the maximum of `column`, as in "4.5 of 5"."""
    return f"{mark:g} of {MAXIMA[column]}"
