"""Finding and checking a submission's whole program."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial
from inspect import signature
from pathlib import Path
from typing import NamedTuple

from riskbattle.classroom.assignment import STANDARD_ROLES, UTILITY_ROLES
from riskbattle.classroom.checks.call_counter import CallCounter
from riskbattle.classroom.checks.calls import PROGRAM, SEED, Call
from riskbattle.classroom.checks.criteria import Criterion
from riskbattle.classroom.checks.failures import Failure
from riskbattle.classroom.checks.scripted.judge.program_judgement import ProgramResult
from riskbattle.classroom.checks.scripted.program_check import check_program
from riskbattle.tracing.introspection import Function, accepts_argument_count, is_blank
from riskbattle.tracing.monitor import Monitor

from .findings import describe_failure
from .functions import explain_absence, find_ambiguity, find_by_name, find_script
from .loader import Definition, create_allowlist, run_program
from .observations import (
    Absence,
    Finding,
    FoundFunction,
    FunctionObservation,
    ProgramFindings,
    UncheckableFunction,
)
from .references import Replacement, replace_functions
from .source_files import Sources, locate_def


class _Program(NamedTuple):
    path: Path  # the file to run
    main: Definition | None  # None for a script
    utilities: Mapping[str, Definition]  # the student's own, by role


class _CheckedRun(NamedTuple):
    result: ProgramResult
    calls_main: bool
    replaced_roles: Sequence[str]


def examine_program(
    sources: Sources,
    definitions: Sequence[Definition],
    utilities: Mapping[str, Definition],
    replacements: Sequence[Replacement],
) -> tuple[FunctionObservation, ProgramFindings | None]:
    """Return the observation of `main` and, if there is a program to run, that of the program.

    `utilities` are those of `definitions` that have a role. `replacements` correct the wrong ones.
    """
    program = _find_program(sources, definitions, utilities)
    if not isinstance(program, _Program):
        return program, None
    submitted_run = _check_run(sources, program, replacements=())
    if "main" in submitted_run.result.package_names:
        return Absence.IMPORTED, None

    marked_run = submitted_run
    if replacements:
        corrected_run = _check_run(sources, program, replacements)
        # The submitted run is better if the program depends on how its own utility behaves.
        marked_run = max(corrected_run, submitted_run, key=_count_passed_criteria)
    main = _observe_main(sources, program)
    return main, _create_program_findings(sources, program, submitted_run, marked_run)


def _find_program(
    sources: Sources, definitions: Sequence[Definition], utilities: Mapping[str, Definition]
) -> _Program | UncheckableFunction | Absence:
    candidates = find_by_name("main", definitions, utilities.values())
    if ambiguity := find_ambiguity(sources, candidates):
        return ambiguity
    if candidates and not is_blank(candidates[0].function):
        return _Program(candidates[0].path, candidates[0], utilities)
    absence = explain_absence("main", sources, definitions)
    script_path = find_script(sources)
    if script_path is None or isinstance(absence, UncheckableFunction):
        return absence
    return _Program(script_path, None, utilities)


def _check_run(
    sources: Sources, program: _Program, replacements: Sequence[Replacement]
) -> _CheckedRun:
    sources = replace_functions(sources, replacements)
    start = partial(run_program, sources, program.path)
    calls_main = program.main is None or not _ends_without_calling(start, program.main, sources)
    if not calls_main:
        start = partial(start, program.main)

    own_names = {definition.name: role for role, definition in program.utilities.items()}
    replaced_roles = [replacement.role for replacement in replacements]
    imported_roles = set(UTILITY_ROLES).difference(program.utilities, replaced_roles)
    call = Call(start, PROGRAM, allowlist=create_allowlist(sources))
    result = check_program(call, STANDARD_ROLES | own_names, imported_roles)
    return _CheckedRun(result, calls_main, replaced_roles)


def _ends_without_calling(start: Function, main: Definition, sources: Sources) -> bool:
    counter = CallCounter({})
    with Monitor(create_allowlist(sources), SEED, observer=counter) as monitor:
        result = monitor.call(start)
    return result.exception is None and main.name not in counter.student_names


def _count_passed_criteria(run: _CheckedRun) -> int:
    return len(run.result.passed_criteria)


def _observe_main(sources: Sources, program: _Program) -> FoundFunction:
    name = program.main.name if program.main else ""
    source_line = locate_def(sources, program.path, name)
    if program.main is None or _has_main_signature(program.main.function):
        return FoundFunction(name, source_line)
    details = f"{name} is called with no arguments, so its def line should be: def {name}():"
    finding = Finding("main has parameters", details, source_line, [Criterion.HEADER])
    return FoundFunction(name, source_line, [finding])


def _has_main_signature(function: Function) -> bool:
    """Return whether `function` has no required parameter, or only Java's `args`."""
    return accepts_argument_count(function, 0) or list(signature(function).parameters) == ["args"]


def _create_program_findings(
    sources: Sources, program: _Program, submitted_run: _CheckedRun, marked_run: _CheckedRun
) -> ProgramFindings:
    result = marked_run.result
    describe = partial(_describe_program_failure, sources, program)
    observed_criteria = set(result.observed_criteria)
    crash = None
    if result.crash:
        crash = describe(result.crash)
        observed_criteria -= set(result.crash.criteria)  # the crash interrupted their test
    submitted_crash = None
    if marked_run is not submitted_run and submitted_run.result.crash:
        submitted_crash = describe(submitted_run.result.crash)
    return ProgramFindings(
        calls_main=submitted_run.calls_main and marked_run.calls_main,
        replaced_roles=marked_run.replaced_roles,
        submitted_crash=submitted_crash,
        crash=crash,
        findings=[describe(failure) for failure in result.failures if failure is not result.crash],
        observed_criteria=observed_criteria,
    )


def _describe_program_failure(sources: Sources, program: _Program, failure: Failure) -> Finding:
    if program.main and failure.call:  # a trace has values only for a function that exists already
        failure = replace(failure, call=failure.call._replace(function=program.main.function))
    default_line = _observe_main(sources, program).source_line
    return describe_failure(failure, "the program", default_line, sources)
