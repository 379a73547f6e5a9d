"""Finding and checking each of a submission's four utilities."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from functools import wraps
from inspect import signature
from pathlib import Path
from typing import Any, NamedTuple

from riskbattle.classroom.assignment import UTILS_FILE
from riskbattle.classroom.checks.call_counter import CallCounter
from riskbattle.classroom.checks.calls import SEED
from riskbattle.classroom.checks.criteria import Criterion
from riskbattle.classroom.checks.failures import Failure
from riskbattle.classroom.checks.helpers import UTILITY_CHECKERS
from riskbattle.tracing.introspection import Function, accepts_argument_count, is_blank
from riskbattle.tracing.monitor import Monitor

from .findings import describe_failure
from .functions import explain_absence, find_ambiguity, find_by_name, list_unassigned
from .loader import Definition, LoadedFile
from .observations import Absence, FoundFunction, FunctionObservation
from .references import Replacement
from .source_files import Sources, locate_def

SAMPLE_ARGUMENTS = (
    (),
    (2, 1),
    (3, 2, 1),
    (4, 3, 2, 1),
)  # each utility accepts at least one


class Utility(NamedTuple):
    """What was observed for one role, and the student's own function for it, if there is one."""

    observation: FunctionObservation
    definition: Definition | None = None


def examine_utility(
    role: str, sources: Sources, definitions: Sequence[Definition], assigned: Collection[Definition]
) -> Utility:
    """Find and check the one of `definitions` that has `role`, and is not `assigned` another."""
    candidates = find_by_name(role, definitions, assigned)
    if ambiguity := find_ambiguity(sources, candidates):
        return Utility(ambiguity)
    if candidates:
        return _examine_definition(role, sources, candidates[0])
    # A function with an unrelated name is recognized by returning the right values.
    for definition in list_unassigned(definitions, assigned):
        if _has_values_of(role, definition):
            return _examine_definition(role, sources, definition)
    return Utility(explain_absence(role, sources, definitions))


def list_replacements(
    utilities: Mapping[str, Utility], sources: Sources, loaded_files: Mapping[Path, LoadedFile]
) -> list[Replacement]:
    """Return a replacement for each of `utilities` that is wrong or absent.

    One that the student imported from elsewhere is left as it is, and earns nothing.
    """
    utils_paths = (path for path in sources.texts if path.name == UTILS_FILE)
    utils_path = next(utils_paths, sources.directory / UTILS_FILE)
    taken_names = loaded_files[utils_path].global_names if utils_path in loaded_files else ()
    replacements = []
    for role, (observation, definition) in utilities.items():
        if isinstance(observation, FoundFunction) and not observation.findings:
            continue
        if definition:
            replacements.append(Replacement(role, definition.name, definition.path))
        elif role not in taken_names:
            replacements.append(Replacement(role, role, utils_path))
    return replacements


def _examine_definition(role: str, sources: Sources, definition: Definition) -> Utility:
    if _calls_riskbattle(definition.function):
        return Utility(Absence.IMPORTED)
    if is_blank(definition.function):
        return Utility(Absence.BLANK, definition)
    source_line = locate_def(sources, definition.path, definition.name)
    failures = _check_utility(role, definition)
    findings = [describe_failure(failure, role, source_line, sources) for failure in failures]
    return Utility(FoundFunction(definition.name, source_line, findings), definition)


def _has_values_of(role: str, definition: Definition) -> bool:
    if is_blank(definition.function) or _calls_riskbattle(definition.function):
        return False
    failures = _check_utility(role, definition)
    return not any(Criterion.VALUE in failure.criteria for failure in failures)


def _calls_riskbattle(function: Function) -> bool:
    counter = CallCounter({})
    with Monitor(function, SEED, observer=counter) as monitor:
        for arguments in SAMPLE_ARGUMENTS:
            monitor.call(function, arguments)
    return bool(counter.package_names)


def _check_utility(role: str, definition: Definition) -> list[Failure]:
    check_function = UTILITY_CHECKERS[role]
    function = definition.function
    failures = list(check_function(function, definition.name).failures)
    takes_list = (
        role != "new_die_val"
        and accepts_argument_count(function, 1)
        and not accepts_argument_count(function, 2)
    )
    if not takes_list:
        return failures
    # Its header is wrong, but its values may be right.
    header_failure = replace(failures[0], criteria=(Criterion.HEADER,))
    value_failures = check_function(_pass_dice_as_list(function), definition.name).failures
    return [header_failure, *value_failures]


def _pass_dice_as_list(function: Function) -> Function:
    """Return a wrapper that takes separate dice, and calls `function` with a list of them."""

    @wraps(function)
    def call_with_list(*dice: int) -> Any:
        return function(list(dice))

    own_signature = signature(call_with_list, follow_wrapped=False)
    call_with_list.__signature__ = own_signature  # type: ignore[attr-defined]
    return call_with_list
