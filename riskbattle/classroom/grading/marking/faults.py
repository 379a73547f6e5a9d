"""Turning observations into one entry for each mistake, with the tests that it fails."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from enum import IntEnum, auto
from operator import attrgetter
from typing import NamedTuple

from riskbattle.classroom.assignment import REQUIRED_FILES, ROLES_BY_NAME
from riskbattle.classroom.checks.criteria import OUTPUT_CRITERIA, PROGRAM_CRITERIA, UTILITY_CRITERIA

from ..file_names import is_accepted_spelling
from ..running.observations import (
    Absence,
    Finding,
    FoundFunction,
    FunctionObservation,
    Observations,
    ProgramFindings,
    UncheckableFunction,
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
    Absence.IMPORTED: "taken from riskbattle",
}

type ObservationsByRole = Mapping[str, FunctionObservation]


class Priority(IntEnum):
    """The order in which the student should fix mistakes."""

    CRASH = auto()  # the program does not run to its report
    UNCHECKABLE_CODE = auto()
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
            *_iterate_uncheckable_functions(functions),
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


def _filter_by_type[T](functions: ObservationsByRole, observation_type: type[T]) -> dict[str, T]:
    return {role: value for role, value in functions.items() if isinstance(value, observation_type)}


def _iterate_uncheckable_functions(functions: ObservationsByRole) -> Iterator[Fault]:
    """These fail no test, except that a program with a syntax error has no output."""
    for role, function in _filter_by_type(functions, UncheckableFunction).items():
        if role == "main" and function.has_syntax_error:
            yield _create_crash(function.finding)
        else:
            yield Fault(function.finding, frozenset(), Priority.UNCHECKABLE_CODE, frozenset([role]))


def _iterate_absent_functions(functions: ObservationsByRole) -> Iterator[Fault]:
    """An absent function fails all its tests. Those that are absent alike are one mistake."""
    role_groups = defaultdict(list)
    for role, absence in _filter_by_type(functions, Absence).items():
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


def _iterate_function_failures(functions: ObservationsByRole) -> Iterator[Fault]:
    for role, function in _filter_by_type(functions, FoundFunction).items():
        for finding in function.findings:
            elements = [ELEMENTS_BY_FUNCTION_CRITERION[criterion] for criterion in finding.criteria]
            tests = frozenset(RubricTest(element, role) for element in elements)
            yield Fault(finding, tests, Priority.BEHAVIOUR, frozenset([role]))


def _iterate_wrong_names(functions: ObservationsByRole) -> Iterator[Fault]:
    for role, function in _filter_by_type(functions, FoundFunction).items():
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


def _iterate_wrong_placement(functions: ObservationsByRole) -> Iterator[Fault]:
    """Yield at most one fault, for all the functions that are in a wrong file."""
    names_by_move = defaultdict(list)
    tests = []
    for role, function in _filter_by_type(functions, FoundFunction).items():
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


def _iterate_program_failures(
    program: ProgramFindings, functions: ObservationsByRole
) -> Iterator[Fault]:
    if program.crash:
        yield _create_crash(_attribute_to_wrong_name(program.crash, functions))
    for finding in program.findings:
        tests = frozenset(list_program_tests(finding.criteria))
        absence_fault = _find_absence_fault(finding, program, functions)
        if absence_fault is None:
            yield Fault(finding, tests, Priority.BEHAVIOUR)
        else:
            yield absence_fault._replace(failed_tests=tests)


def _attribute_to_wrong_name(crash: Finding, functions: ObservationsByRole) -> Finding:
    """If `crash` did not find a function whose def is misspelt, return the finding for that def."""
    role = ROLES_BY_NAME.get(crash.undefined_name)
    if role is None:
        return crash
    for fault in _iterate_wrong_names({role: functions[role]}):
        return _add_consequence(fault.finding, crash)
    return crash


def _find_absence_fault(
    finding: Finding, program: ProgramFindings, functions: ObservationsByRole
) -> Fault | None:
    """If `finding` is that absent utilities were not called, return the fault of their absence.

    The two are one mistake: a program cannot call a function that the student has not written.
    """
    uncalled_roles = set(finding.criteria).intersection(UTILITY_CRITERIA)
    if not uncalled_roles:
        return None
    for fault in _iterate_absent_functions(functions):
        if uncalled_roles <= fault.roles - set(program.replaced_roles):
            return fault
    return None


def _add_submitted_crash(faults: list[Fault], program: ProgramFindings) -> list[Fault]:
    """Return the functions' `faults`, with any crash that only the student's own utilities had.

    If one of those faults is known to cause the crash, the crash becomes part of that fault.
    """
    finding = program.submitted_crash
    if finding is None:
        return faults
    crash = _create_crash(finding)
    causing_fault = _find_causing_fault(faults, finding, program)
    if causing_fault is None:
        return [*faults, crash]
    combined = causing_fault._replace(
        finding=_add_consequence(causing_fault.finding, finding),
        failed_tests=causing_fault.failed_tests | crash.failed_tests,
        priority=Priority.CRASH,
    )
    return [combined, *(fault for fault in faults if fault is not causing_fault)]


def _find_causing_fault(
    faults: list[Fault], crash: Finding, program: ProgramFindings
) -> Fault | None:
    """Return the one of `faults` that is at the line of `crash`, or whose replacement ended it."""
    candidates = [fault for fault in faults if fault.roles.intersection(program.replaced_roles)]
    for fault in candidates:
        if fault.finding.source_line == crash.source_line:
            return fault
    is_only_candidate = len({fault.roles for fault in candidates}) == 1
    if is_only_candidate and program.crash is None:
        return candidates[0]
    return None


def _add_consequence(finding: Finding, crash: Finding) -> Finding:
    if crash.source_line == finding.source_line:
        consequence = "Your whole program stops at the same line."
    else:
        consequence = f"This also stops your whole program. {crash.details}"
    return finding._replace(details=f"{finding.details}\n{consequence}")
