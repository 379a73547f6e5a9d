"""The rubric: each element is a few tests, and a test with no outcome was not observed."""

from collections.abc import Collection, Iterable, Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path

from riskbattle.classroom.checks.call_counter import CallCounter
from riskbattle.classroom.checks.calls import PROGRAM, SEED, Call
from riskbattle.classroom.checks.criteria import (
    LOOP_CRITERIA,
    OUTPUT_CRITERIA,
    PROGRAM_CRITERIA,
    USAGE_CRITERIA,
    Criterion,
)
from riskbattle.classroom.checks.failures import Failure
from riskbattle.classroom.checks.helpers import UTILITY_CHECKERS
from riskbattle.classroom.checks.hints import explain_failure
from riskbattle.classroom.checks.roles import STANDARD_ROLES
from riskbattle.classroom.checks.scripted.judge.program import ProgramResult
from riskbattle.classroom.checks.scripted.program import check_program
from riskbattle.tracing.introspection import is_blank
from riskbattle.tracing.monitor import Monitor

from .functions import FILENAMES, ROLES, ROLES_BY_NAME, FunctionFinder, UngradableError
from .grade_report import FULL_MARK, Deduction, GradeReport
from .program import Definition, Program, has_main_signature

type Test = tuple[str, str]  # an element, and a function's role or a criterion

FUNCTION_SUBJECTS = {"names": ROLES, "placement": ROLES, "signatures": ROLES, "values": ROLES[:-1]}
PROGRAM_SUBJECTS = {
    "loops": LOOP_CRITERIA,
    "uses_utilities": USAGE_CRITERIA,
    "output": OUTPUT_CRITERIA,
}
FUNCTION_ELEMENTS: dict[str, str] = {Criterion.HEADER: "signatures", Criterion.VALUE: "values"}


class Rubric:
    def __init__(self, directory: Path) -> None:
        self.directory = directory
        self.outcomes: dict[Test, bool] = {}
        self.deductions: list[Deduction] = []
        self.crashes: list[Deduction] = []
        self.remarks: list[str] = []
        self.incorrect: set[str] = set()  # roles whose function is missing or fails its check

    def create_report(self) -> GradeReport:
        marks = {}
        for element, subjects in (FUNCTION_SUBJECTS | PROGRAM_SUBJECTS).items():
            outcomes = [self.outcomes.get((element, subject)) for subject in subjects]
            if None not in outcomes:
                marks[element] = FULL_MARK * outcomes.count(True) // len(outcomes)
        others = sorted(self.deductions, key=lambda deduction: bool(deduction.elements))
        deductions = list(dict.fromkeys(self.crashes + others))
        return GradeReport(marks, deductions, list(dict.fromkeys(self.remarks)))

    def run_stages(self) -> Iterator[str]:
        """Yield the description of each stage before it runs, then an empty string."""
        yield "reading the files"
        self.program = Program(self.directory)
        self.finder = FunctionFinder(self.program)
        for path in self.finder.load_files():
            yield f"loading {path.name}"
        for role in ROLES:
            yield "running the program" if role == "main" else f"checking {role}"
            try:
                self._grade_main() if role == "main" else self._grade_utility(role)
            except UngradableError as error:
                if role == "main" and isinstance(error.__cause__, SyntaxError):
                    self.crashes.append(
                        self._fail(_list_program_tests(OUTPUT_CRITERIA), error.args[0])
                    )
                else:
                    self.deductions.append(error.args[0])
        yield ""

    def _fail(self, tests: Collection[Test], deduction: Deduction) -> Deduction:
        self.outcomes |= dict.fromkeys(tests, False)
        return deduction._replace(elements=tuple(dict.fromkeys(element for element, _ in tests)))

    def _deduct(self, tests: Collection[Test], deduction: Deduction) -> None:
        self.deductions.append(self._fail(tests, deduction))

    def _confirm(self, tests: Iterable[Test]) -> None:
        """Pass each of `tests` that has not failed."""
        self.outcomes = dict.fromkeys(tests, True) | self.outcomes

    def _grade_utility(self, role: str) -> None:
        self.incorrect.add(role)
        failures = self.finder.find_utility(role)
        if failures is None:
            is_blank_def = role in self.finder.chosen
            cause = f"{role} is {'blank' if is_blank_def else 'missing, or taken from riskbattle'}"
            if not any(path.name in FILENAMES[role] for path in self.program.sources):
                cause = "battle_utils.py is missing or unchanged"
            self._deduct(_list_function_tests(role), Deduction(cause))
            return
        definition = self.finder.chosen[role]
        self._grade_location(role, definition.name, definition.path)
        for failure in failures:
            tests = [(FUNCTION_ELEMENTS[criterion], role) for criterion in failure.criteria]
            self._deduct(tests, self._describe(failure, role, definition.path, definition.name))
        if not failures:
            self.incorrect.remove(role)

    def _grade_main(self) -> None:
        main = self.finder.find_named("main")
        if not main or is_blank(main.function):
            self.finder.validate_absent("main")
            main = None
        path = main.path if main else self.finder.find_script()
        submitted = path and self._check_program(path, main, set(self.finder.chosen))
        if not path or not submitted or "main" in submitted.package_names:
            tests = _list_function_tests("main") + _list_program_tests(PROGRAM_CRITERIA)
            self._deduct(tests, Deduction("main is missing, blank, or imported from riskbattle"))
            return
        self._grade_location("main", main.name if main else "", path)
        if main and not has_main_signature(main.function):
            line = self.program.find_line(path, main.name)
            deduction = Deduction("main should have no parameters", "", (), path.name, line)
            self._deduct([("signatures", "main")], deduction)
        self._grade_program(path, main, submitted)

    def _grade_program(self, path: Path, main: Definition | None, submitted: ProgramResult) -> None:
        marked = self._choose_run(path, main, submitted)
        for failure in filter(None, [submitted.crash, *marked.failures]):
            criteria = failure.criteria
            if failure is submitted.crash:  # a crash before the report costs all of `output`
                criteria = OUTPUT_CRITERIA
            if failure is marked.crash:
                criteria = (*failure.criteria, *OUTPUT_CRITERIA)
            is_crash = failure in (submitted.crash, marked.crash)
            if is_crash and not marked.crash:
                details = f"{failure.details}\nIt does not crash once its utilities are right."
                failure = replace(failure, details=details)
            if main and failure.call:  # a trace has values only for a function that exists already
                failure = replace(failure, call=failure.call._replace(function=main.function))
            deduction = self._describe(failure, "the program", path, main.name if main else "")
            deduction = self._fail(_list_program_tests(criteria), deduction)
            (self.crashes if is_crash else self.deductions).append(deduction)
        self._confirm(_list_program_tests(marked.observed_criteria))

    def _choose_run(
        self, path: Path, main: Definition | None, submitted: ProgramResult
    ) -> ProgramResult:
        """Run it again with correct utilities, and return the run that meets more criteria."""
        swapped_roles = self.program.substitute_references(self.incorrect, self.finder.chosen)
        if not swapped_roles:
            return submitted
        swapped = self._check_program(path, main, {*self.finder.chosen, *swapped_roles})
        self.program.restore()
        if len(submitted.passed_criteria) > len(swapped.passed_criteria):
            return submitted  # it depends on how its own utility behaves
        elements = "loops and uses_utilities were" if submitted.crash else "The program was"
        self.remarks.append(
            f"{elements} marked with a right {', '.join(swapped_roles)} swapped in."
        )
        return swapped

    def _check_program(
        self, path: Path, main: Definition | None, own_roles: set[str]
    ) -> ProgramResult:
        start, counter = partial(self.program.run, path), CallCounter({})
        with Monitor(self.program.allowlist, SEED, observer=counter) as monitor:
            has_ended = monitor.call(start).exception is None
        if main and has_ended and main.name not in counter.student_names:
            self.remarks.append("Run by itself, it never calls main: it should end with main().")
            start = partial(start, main)
        roles = {definition.name: role for role, definition in self.finder.chosen.items()}
        call = Call(start, PROGRAM, allowlist=self.program.allowlist)
        return check_program(call, STANDARD_ROLES | roles, UTILITY_CHECKERS.keys() - own_roles)

    def _grade_location(self, role: str, name: str, path: Path) -> None:
        self._confirm(_list_function_tests(role))
        if name not in ROLES_BY_NAME:
            cause, line = f"there is no function called {role}", self.program.find_line(path, name)
            deduction = Deduction(cause, name and f"It is called {name}.", (), path.name, line)
            self._deduct([("names", role)], deduction)
        elif name != role:
            self.remarks.append("It spells names as Java does.")
        if path.name not in FILENAMES[role]:
            cause = f"a function is not in {FILENAMES[role][0]}"
            details = f"{name or role} is in {path.name}."
            self._deduct([("placement", role)], Deduction(cause, details))

    def _describe(self, failure: Failure, subject: str, path: Path, name: str) -> Deduction:
        """Locate `failure` at the line that raised, if any, or else at the def of `name`."""
        line = self.program.find_line(path, name)
        if location := failure.location:
            path, line = Path(location.code.co_filename), location.line
        failure = explain_failure(failure).failure
        details = str(failure)
        if failure.transcript:
            details = f"{failure.transcript.format_text()}\n{details}"
        return Deduction(f"{subject} {failure.cause}", details, (), path.name, line)


def _list_function_tests(role: str) -> list[Test]:
    return [(element, role) for element, roles in FUNCTION_SUBJECTS.items() if role in roles]


def _list_program_tests(criteria: Collection[str]) -> list[Test]:
    return [
        (element, criterion)
        for element, subjects in PROGRAM_SUBJECTS.items()
        for criterion in subjects
        if criterion in criteria
    ]
