"""Turning observations into one entry for each mistake, with the tests that it fails."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from enum import IntEnum, auto
from operator import attrgetter
from typing import NamedTuple

from riskbattle.classroom.checks.criteria import OUTPUT_CRITERIA, PROGRAM_CRITERIA, UTILITY_CRITERIA

from ..file_names import is_accepted_spelling
from ..running.observations import (
    REQUIRED_FILES,
    ROLES_BY_NAME,
    Absence,
    Finding,
    FoundFunction,
    FunctionObservation,
    HiddenFunction,
    Observations,
    ProgramObservation,
)
from .elements import (
    ELEMENTS_BY_FUNCTION_CRITERION,
    RubricTest,
    list_function_tests,
    list_program_tests,
)

ABSENCE_ADJECTIVES = {
    Absence.MISSING: "missing",
    Absence.BLANK: "blank",
    Absence.BORROWED: "taken from riskbattle",
}

type Functions = Mapping[str, FunctionObservation]  # by role


class Priority(IntEnum):
    """The order in which the student should fix mistakes."""

    CRASH = auto()  # the program does not run to its report
    HIDDEN_CODE = auto()
    BEHAVIOUR = auto()
    ORGANIZATION = auto()  # names and files


class Fault(NamedTuple):
    """One mistake, with the tests that it fails."""

    finding: Finding
    failed_tests: frozenset[RubricTest]
    priority: Priority
    roles: frozenset[str] = frozenset()  # of the functions that it makes wrong or unusable


def list_faults(observations: Observations) -> list[Fault]:
    """Return each mistake in `observations` once, the most important first."""
    functions = observations.functions
    faults = _merge_duplicates(
        [
            *_iterate_hidden_functions(functions),
            *_iterate_absent_functions(functions),
            *_iterate_function_failures(functions),
        ]
    )
    if observations.program:
        faults = _add_submitted_crash(faults, observations.program)
        faults += _iterate_program_failures(observations.program, functions)
    faults += _iterate_wrong_names(functions)
    faults += _iterate_wrong_placement(functions)
    return sorted(_merge_duplicates(faults), key=attrgetter("priority"))


def _merge_duplicates(faults: Iterable[Fault]) -> list[Fault]:
    """Combine the `faults` that have the same cause at the same line."""
    faults_by_key: dict[object, Fault] = {}
    for fault in faults:
        key = fault.finding.cause, fault.finding.source_line
        first = faults_by_key.get(key, fault)
        faults_by_key[key] = Fault(
            finding=first.finding,
            failed_tests=first.failed_tests | fault.failed_tests,
            priority=min(first.priority, fault.priority),
            roles=first.roles | fault.roles,
        )
    return list(faults_by_key.values())


# The five functions


def _select[T](functions: Functions, observation_type: type[T]) -> dict[str, T]:
    return {role: value for role, value in functions.items() if isinstance(value, observation_type)}


def _iterate_hidden_functions(functions: Functions) -> Iterator[Fault]:
    """A hidden function fails no test, except that a program with a syntax error has no output."""
    for role, function in _select(functions, HiddenFunction).items():
        if role == "main" and function.has_syntax_error:
            yield _create_crash(function.finding)
        else:
            yield Fault(function.finding, frozenset(), Priority.HIDDEN_CODE, frozenset([role]))


def _iterate_absent_functions(functions: Functions) -> Iterator[Fault]:
    """An absent function fails all its tests. Those that are absent alike are one mistake."""
    role_groups = defaultdict(list)
    for role, absence in _select(functions, Absence).items():
        missing_file = REQUIRED_FILES[role] if absence is Absence.MISSING_FILE else ""
        role_groups[absence, missing_file].append(role)

    for (absence, _), roles in role_groups.items():
        tests = list_program_tests(PROGRAM_CRITERIA) if "main" in roles else []
        for role in roles:
            tests += list_function_tests(role)
        finding = _describe_absence(absence, roles)
        yield Fault(finding, frozenset(tests), Priority.BEHAVIOUR, frozenset(roles))


def _describe_absence(absence: Absence, roles: Sequence[str]) -> Finding:
    details = f"Write your own code for: {', '.join(roles)}."
    if absence is Absence.MISSING_FILE:
        return Finding(f"{REQUIRED_FILES[roles[0]]} is missing or unedited", details)
    subject = f"{roles[0]} is" if len(roles) == 1 else "several functions are"
    return Finding(f"{subject} {ABSENCE_ADJECTIVES[absence]}", details)


def _iterate_function_failures(functions: Functions) -> Iterator[Fault]:
    for role, function in _select(functions, FoundFunction).items():
        for finding in function.findings:
            elements = [ELEMENTS_BY_FUNCTION_CRITERION[criterion] for criterion in finding.criteria]
            tests = frozenset(RubricTest(element, role) for element in elements)
            yield Fault(finding, tests, Priority.BEHAVIOUR, frozenset([role]))


def _iterate_wrong_names(functions: Functions) -> Iterator[Fault]:
    for role, function in _select(functions, FoundFunction).items():
        if function.name in ROLES_BY_NAME:
            continue
        if function.name:
            cause = f"{role} has another name"
            details = f"Your function is called {function.name}. Rename it to {role}."
        else:
            cause = "the program is not inside a function"
            details = "Put its statements in a function called main, and then call main()."
        finding = Finding(cause, details, function.source_line)
        yield Fault(finding, frozenset([RubricTest("names", role)]), Priority.ORGANIZATION)


def _iterate_wrong_placement(functions: Functions) -> Iterator[Fault]:
    """Yield at most one fault, for all the functions that are in a wrong file."""
    names_by_move = defaultdict(list)
    tests = []
    for role, function in _select(functions, FoundFunction).items():
        filename = function.source_line.filename
        if not is_accepted_spelling(filename, REQUIRED_FILES[role]):
            names_by_move[filename, REQUIRED_FILES[role]].append(function.name or "the program")
            tests.append(RubricTest("placement", role))
    instructions = [
        f"Move {', '.join(names)} from {filename} to {required_file}."
        for (filename, required_file), names in names_by_move.items()
    ]
    if tests:
        finding = Finding("code is in the wrong file", "\n".join(instructions))
        yield Fault(finding, frozenset(tests), Priority.ORGANIZATION)


# The whole program


def _create_crash(finding: Finding) -> Fault:
    """A program that crashes before its report fails every test of `output`, and no other."""
    tests = list_program_tests(OUTPUT_CRITERIA)
    return Fault(finding, frozenset(tests), Priority.CRASH)


def _iterate_program_failures(program: ProgramObservation, functions: Functions) -> Iterator[Fault]:
    if program.crash:
        yield _create_crash(program.crash)
    for finding in program.findings:
        tests = frozenset(list_program_tests(finding.criteria))
        fault = Fault(finding, tests, Priority.BEHAVIOUR)
        # Not calling the student's own utilities is no second mistake if those do not exist.
        uncalled_roles = set(finding.criteria).intersection(UTILITY_CRITERIA)
        for absence in _iterate_absent_functions(functions):
            if uncalled_roles and uncalled_roles <= absence.roles - set(program.replaced_roles):
                fault = absence._replace(failed_tests=tests)
        yield fault


def _add_submitted_crash(faults: list[Fault], program: ProgramObservation) -> list[Fault]:
    """Return the functions' `faults`, with any crash that only the student's own utilities had.

    If one of those faults is known to cause the crash, the crash becomes part of that fault.
    """
    finding = program.submitted_crash
    if finding is None:
        return faults
    crash = _create_crash(finding)
    culprit = _find_culprit(faults, finding, program)
    if culprit is None:
        return [*faults, crash]
    combined = culprit._replace(
        finding=_add_consequence(culprit.finding, finding),
        failed_tests=culprit.failed_tests | crash.failed_tests,
        priority=Priority.CRASH,
    )
    return [combined, *(fault for fault in faults if fault is not culprit)]


def _find_culprit(faults: list[Fault], crash: Finding, program: ProgramObservation) -> Fault | None:
    """Return the one of `faults` that is at the line of `crash`, or whose replacement ended it."""
    suspects = [fault for fault in faults if fault.roles.intersection(program.replaced_roles)]
    for fault in suspects:
        if fault.finding.source_line == crash.source_line:
            return fault
    is_only_suspect = len({fault.roles for fault in suspects}) == 1
    if is_only_suspect and program.crash is None:
        return suspects[0]
    return None


def _add_consequence(finding: Finding, crash: Finding) -> Finding:
    if crash.source_line == finding.source_line:
        consequence = "Your whole program stops at the same line."
    else:
        consequence = f"This also stops your whole program. {crash.details}"
    return finding._replace(details=f"{finding.details}\n{consequence}")
