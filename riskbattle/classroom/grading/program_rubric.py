"""Grading the running program: loops, uses_utilities and output."""

from collections.abc import Collection, Mapping
from dataclasses import replace
from functools import partial
from pathlib import Path
from types import FrameType

from riskbattle.battle_processor import main as reference_main
from riskbattle.classroom.checks.battle_log import STANDARD_ROLES
from riskbattle.classroom.checks.failures import SEED, Call, CheckFailure, Criterion
from riskbattle.classroom.checks.inspection import ProgramInspection
from riskbattle.classroom.checks.messages import PROGRAM
from riskbattle.classroom.checks.report_checks import REPORT_CRITERIA
from riskbattle.classroom.grading.grade_report import Deduction
from riskbattle.classroom.grading.program import Definition, Program
from riskbattle.classroom.grading.scorecard import PROGRAM_TESTS, Scorecard, Test, create_deduction
from riskbattle.odds import Tally
from riskbattle.tracing.introspection import unwrap_function
from riskbattle.tracing.monitor import Handlers, Monitor

CALLS_PER_BATTLE = {"new_die_val": 5, "biggest_die": 2, "second_die": 2, "battle_score": 1}
# What each of the package's public functions would do in the student's place.
BORROWED_CRITERIA = {
    "simulate": (Criterion.COUNT, Criterion.DICE),
    Tally.__str__.__qualname__: REPORT_CRITERIA,
}


class _CallDetector:
    """An observer that collects the names of the student's functions that run."""

    def __init__(self) -> None:
        self.names: set[str] = set()

    def subscribe(self, frame: FrameType, is_student: bool) -> Handlers:
        if is_student:
            self.names.add(frame.f_code.co_name)
        return {}


class ProgramGrader:
    def __init__(
        self,
        program: Program,
        path: Path,
        main: Definition | None,
        utilities: Mapping[str, Definition],
        incorrect: Collection[str],
    ) -> None:
        self.program, self.path, self.main = program, path, main
        self.utilities, self.incorrect = utilities, incorrect
        self.line = program.find_line(path, main.name) if main else 0

    def grade(self) -> Scorecard | None:
        """Return the outcomes, or None if the program is the package's own.

        A utility that is wrong or absent is replaced by a correct one, so that it costs the
        program nothing. The program may depend on its utility's behaviour, so that is tried too.
        """
        substitutes = self._plan_substitutes()
        self.program.substitute_references(substitutes)
        scorecard = self._run_program(set(CALLS_PER_BATTLE) - self._list_borrowed(substitutes))
        if not scorecard or not self.incorrect:
            return scorecard
        if scorecard.deductions:
            self.program.restore()
            original = self._run_program(set(self.utilities), are_utilities_correct=False)
            if original and sum(original.outcomes.values()) > sum(scorecard.outcomes.values()):
                return original
        replaced = ", ".join(sorted(self.incorrect))
        scorecard.remarks.append(f"The program was marked with a right {replaced} swapped in.")
        return scorecard

    def _plan_substitutes(self) -> dict[Path, dict[str, str]]:
        """Return, for each file, the roles to substitute by function name."""
        plan: dict[Path, dict[str, str]] = {}
        default = self.program.directory / "battle_utils.py"
        path = next((path for path in self.program.sources if path.name == default.name), default)
        for role in CALLS_PER_BATTLE:
            if role in self.incorrect:
                plan.setdefault(self.utilities[role].path, {})[self.utilities[role].name] = role
            elif role not in self.utilities and role not in self.program.names.get(path, ()):
                plan.setdefault(path, {})[role] = role
        return plan

    def _list_borrowed(self, substitutes: dict[Path, dict[str, str]]) -> set[str]:
        substituted = {role for roles in substitutes.values() for role in roles.values()}
        return set(CALLS_PER_BATTLE) - set(self.utilities) - substituted

    def _run_program(
        self, own_roles: set[str], are_utilities_correct: bool = True
    ) -> Scorecard | None:
        scorecard = Scorecard()
        start = partial(self.program.run, self.path)
        if self.main and not self._is_main_called(self.main):
            scorecard.remarks.append(
                "Run by itself, it never calls main: it should end with main()."
            )
            start = partial(start, self.main)
        roles = STANDARD_ROLES | {each.name: role for role, each in self.utilities.items()}
        call = Call(start, PROGRAM, allowlist=self.program.allowlist)
        inspection = ProgramInspection(call, roles)
        package_calls = inspection.observer.package_calls
        if reference_main.__qualname__ in package_calls:
            return None
        if are_utilities_correct:
            inspection.check_dice()
        for name in sorted(package_calls & set(BORROWED_CRITERIA)):
            details = (
                f"riskbattle's {name.partition('.')[0]} does that for it, which earns nothing."
            )
            deduction = Deduction("the program's work is imported from riskbattle", details)
            scorecard.deduct(_list_tests(BORROWED_CRITERIA[name]), deduction)
        for failure in inspection.failures:
            if self.main:  # a trace has expression values only for a function that exists already
                failure = replace(failure, call=replace(failure.call, function=self.main.function))
            deduction = create_deduction(failure, "the program", self.path, self.line)
            scorecard.deduct(_list_failed_tests(failure), deduction)
        if any(conversation.turns for conversation in inspection.conversations):
            scorecard.confirm(_list_tests([Criterion.ASKS, Criterion.PROMPT]))
        if not inspection.has_crashed:
            self._grade_structure(inspection, own_roles, scorecard)
            scorecard.confirm(PROGRAM_TESTS)
        return scorecard

    def _is_main_called(self, main: Definition) -> bool:
        """Return False only if the file runs to its end with no prompt and no call of `main`."""
        detector = _CallDetector()
        with Monitor(self.program.allowlist, SEED, observer=detector) as monitor:
            result = monitor.call(self.program.run, [self.path])
        return main.name in detector.names or result.exception is not None

    def _grade_structure(
        self, inspection: ProgramInspection, own_roles: set[str], scorecard: Scorecard
    ) -> None:
        """Deduct for what the assignment requires even where the output is right."""

        def deduct(tests: list[Test], cause: str, details: str = "") -> None:
            if tests := [test for test in tests if test not in scorecard.outcomes]:
                scorecard.deduct(tests, Deduction(cause, details, (), self.path.name, self.line))

        depths = max(([t.stack_depth for t in c.turns] for c in inspection.conversations), key=len)
        if len(depths) > 2 and depths == sorted(set(depths)):
            deduct(_list_tests([Criterion.REPEATS]), "the program calls itself in place of a loop")
        if not inspection.runs:
            return
        longest = max(inspection.runs, key=lambda each: each.run.count)
        log, count = longest.run.log, longest.run.count
        if not (longest.counts or log.draws or sum(longest.report.losses) == 2 * count):
            deduct(_list_tests([Criterion.COUNT]), "the program shows no sign of any battle")
        fought = max(min(sum(longest.counts or [count]), count), 1)
        used = {
            role
            for role in own_roles
            if log.calls[role] >= CALLS_PER_BATTLE[role] * fought
            or self._is_cached(role, inspection)
        }
        unused = [role for role in CALLS_PER_BATTLE if role not in used]
        tests: list[Test] = [("uses_utilities", role) for role in unused]
        if len(unused) == len(CALLS_PER_BATTLE):
            tests.append(("uses_utilities", Criterion.DICE))
        details = f"In {count:,} battles, these were not called for each: {', '.join(unused)}."
        deduct(tests, "the program does not use its own utilities for every battle", details)

    def _is_cached(self, role: str, inspection: ProgramInspection) -> bool:
        """Return whether the utility was called through a decorator, which may hide its calls."""
        definition = self.utilities.get(role)
        if not definition or not any(each.run.log.calls[role] for each in inspection.runs):
            return False
        inner = unwrap_function(definition.function)
        own_names = definition.name, "<lambda>"
        is_wrapper = inner is not None and inner.__code__.co_name not in own_names
        return is_wrapper or hasattr(definition.function, "__wrapped__")


def _list_tests(criteria: Collection[Criterion]) -> list[Test]:
    return [test for test in PROGRAM_TESTS if test[1] in criteria]


def _list_failed_tests(failure: CheckFailure) -> list[Test]:
    if Criterion.ASKS in failure.criteria:
        return PROGRAM_TESTS
    return [] if failure.is_caught_crash else _list_tests(failure.criteria)
