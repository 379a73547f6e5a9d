"""The tests that make up each element of the rubric."""

from collections.abc import Collection, Mapping
from typing import NamedTuple

from riskbattle.classroom.assignment import ROLES, UTILITY_ROLES
from riskbattle.classroom.checks.criteria import (
    LOOP_CRITERIA,
    OUTPUT_CRITERIA,
    USAGE_CRITERIA,
    Criterion,
)

# The elements that have a test for each function, with the roles that they test.
FUNCTION_ELEMENTS = {
    "names": ROLES,
    "placement": ROLES,
    "signatures": ROLES,
    "values": UTILITY_ROLES,
}
# The elements that have a test for each of some criteria of the whole program.
PROGRAM_ELEMENTS = {
    "loops": LOOP_CRITERIA,
    "uses_utilities": USAGE_CRITERIA,
    "output": OUTPUT_CRITERIA,
}
ELEMENTS_BY_FUNCTION_CRITERION: Mapping[str, str] = {
    Criterion.HEADER: "signatures",
    Criterion.VALUE: "values",
}


class RubricTest(NamedTuple):
    """One test of `element`. Its `subject` is a function's role, or a criterion of the program."""

    element: str
    subject: str


def list_element_tests(element: str) -> list[RubricTest]:
    """Return every test of `element`."""
    subjects = {**FUNCTION_ELEMENTS, **PROGRAM_ELEMENTS}[element]
    return [RubricTest(element, subject) for subject in subjects]


def list_function_tests(role: str) -> list[RubricTest]:
    """Return every test of the function for `role`."""
    elements = [element for element, roles in FUNCTION_ELEMENTS.items() if role in roles]
    return [RubricTest(element, role) for element in elements]


def list_program_tests(criteria: Collection[str]) -> list[RubricTest]:
    """Return the tests of the whole program for `criteria`."""
    tests = []
    for element in PROGRAM_ELEMENTS:
        tests += [test for test in list_element_tests(element) if test.subject in criteria]
    return tests
