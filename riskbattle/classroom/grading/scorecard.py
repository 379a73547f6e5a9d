"""The rubric's tests and their outcomes. A test with no outcome was not observed."""

from dataclasses import dataclass, field
from pathlib import Path

from riskbattle.classroom.checks.failures import CheckFailure, Criterion
from riskbattle.classroom.checks.helpers import UTILITY_CHECKERS
from riskbattle.classroom.checks.messages import format_failure, summarize_failure
from riskbattle.classroom.checks.report_checks import REPORT_CRITERIA
from riskbattle.classroom.checks.reproduction import explain_failure
from riskbattle.classroom.grading.grade_report import ELEMENTS, FULL_MARK, Deduction, GradeReport

type Test = tuple[str, str | Criterion]  # an element, and a function's role or a criterion

ROLES = [*UTILITY_CHECKERS, "main"]
SUBJECTS: dict[str, list[str | Criterion]] = {
    "names": [*ROLES],
    "placement": [*ROLES],
    "signatures": [*ROLES],
    "values": [*UTILITY_CHECKERS],
    "loops": [Criterion.ASKS, Criterion.REPEATS, Criterion.EXITS, Criterion.COUNT],
    "uses_utilities": [*UTILITY_CHECKERS, Criterion.DICE],
    "output": [Criterion.PROMPT, *REPORT_CRITERIA],
}
TESTS: list[Test] = [(element, subject) for element in ELEMENTS for subject in SUBJECTS[element]]
PROGRAM_TESTS = [test for test in TESTS if test[0] in ("loops", "uses_utilities", "output")]


@dataclass
class Scorecard:
    outcomes: dict[Test, bool] = field(default_factory=dict)
    deductions: list[Deduction] = field(default_factory=list)
    remarks: list[str] = field(default_factory=list)

    def confirm(self, tests: list[Test]) -> None:
        """Pass each of `tests` that has not failed."""
        self.outcomes = dict.fromkeys(tests, True) | self.outcomes

    def deduct(self, tests: list[Test], deduction: Deduction) -> None:
        """Fail `tests`. With none, `deduction` explains why some tests were not observed."""
        self.outcomes |= dict.fromkeys(tests, False)
        elements = tuple(element for element in ELEMENTS if any(t[0] == element for t in tests))
        self.deductions.append(deduction._replace(elements=elements))

    def merge(self, other: Scorecard) -> None:
        self.outcomes |= other.outcomes
        self.deductions += other.deductions
        self.remarks += other.remarks

    def create_report(self) -> GradeReport:
        marks = {}
        for element, subjects in SUBJECTS.items():
            outcomes = [self.outcomes.get((element, subject)) for subject in subjects]
            if None not in outcomes:
                marks[element] = FULL_MARK * outcomes.count(True) // len(outcomes)
        deductions = sorted(dict.fromkeys(self.deductions), key=lambda each: bool(each.elements))
        return GradeReport(marks, deductions, list(dict.fromkeys(self.remarks)))


def create_deduction(failure: CheckFailure, subject: str, path: Path, line: int) -> Deduction:
    """Describe a failure of `subject`, at the line that raised if any, or else at `line`."""
    if location := failure.result and failure.result.location:
        path, line = Path(location.code.co_filename), location.line
    failure, _ = explain_failure(failure)
    return Deduction(
        summarize_failure(failure, subject), format_failure(failure), (), path.name, line
    )
