"""Computing a submission's marks.

An element's mark is FULL_MARK times the share of its tests that pass, rounded down. A test passes
if it was observed and no mistake fails it. While any of its tests is unknown, it has no mark.
"""

from collections.abc import Collection

from riskbattle.classroom.assignment import ROLES_BY_NAME

from ..grade_report import ELEMENTS, FULL_MARK, Deduction, GradeReport
from ..running.observations import FoundFunction, Observations, ProgramFindings
from .elements import RubricTest, list_element_tests, list_function_tests, list_program_tests
from .faults import Fault, list_faults


def mark_submission(observations: Observations) -> GradeReport:
    """Return the marks, deductions and remarks for `observations`, which may be incomplete."""
    faults = list_faults(observations)
    failed_tests: set[RubricTest] = set()
    for fault in faults:
        failed_tests |= fault.failed_tests
    known_tests = failed_tests | _collect_observed_tests(observations)

    marks = {}
    for element in ELEMENTS:
        tests = set(list_element_tests(element))
        if tests <= known_tests:
            marks[element] = FULL_MARK * len(tests - failed_tests) // len(tests)
    deductions = [_create_deduction(fault) for fault in faults]
    return GradeReport(marks, deductions, _list_remarks(observations))


def _collect_observed_tests(observations: Observations) -> set[RubricTest]:
    tests: set[RubricTest] = set()
    for role, function in observations.functions.items():
        if isinstance(function, FoundFunction):
            tests.update(list_function_tests(role))
    if observations.program:
        tests.update(list_program_tests(observations.program.observed_criteria))
    return tests


def _create_deduction(fault: Fault) -> Deduction:
    finding = fault.finding
    return Deduction(
        cause=finding.cause,
        details=finding.details,
        elements=_list_elements(fault.failed_tests),
        filename=finding.source_line.filename,
        line_number=finding.source_line.line_number,
        transcript=finding.transcript,
    )


def _list_elements(tests: Collection[RubricTest]) -> list[str]:
    elements = {test.element for test in tests}
    return [element for element in ELEMENTS if element in elements]


def _list_remarks(observations: Observations) -> list[str]:
    remarks = []
    functions = observations.functions.values()
    names = [function.name for function in functions if isinstance(function, FoundFunction)]
    if any(ROLES_BY_NAME.get(name, name) != name for name in names):
        remarks.append("The functions' names have Java's spelling.")
    program = observations.program
    if program and not program.calls_main:
        remarks.append("The program never calls main. Its last line should be: main()")
    if program and program.replaced_roles:
        remarks.append(_describe_replacement(program))
    return remarks


def _describe_replacement(program: ProgramFindings) -> str:
    names = ", ".join(program.replaced_roles)
    replacement = "a correct one" if len(program.replaced_roles) == 1 else "correct ones"
    marked = "loops and uses_utilities" if program.submitted_crash else "the rest of your program"
    return f"To mark {marked}, we replaced your {names} with {replacement}."
