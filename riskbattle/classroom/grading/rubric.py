"""Grading a submission's functions: names, placement, signatures and values."""

from collections.abc import Iterator
from dataclasses import replace
from difflib import SequenceMatcher
from functools import update_wrapper
from inspect import signature
from pathlib import Path

from riskbattle.classroom.checks.battle_log import BattleObserver
from riskbattle.classroom.checks.failures import SEED, CheckFailure, Criterion
from riskbattle.classroom.checks.helpers import UTILITY_CHECKERS, map_spellings
from riskbattle.classroom.grading.grade_report import Deduction, GradeReport
from riskbattle.classroom.grading.program import Definition, Program, has_main_signature
from riskbattle.classroom.grading.program_rubric import ProgramGrader
from riskbattle.classroom.grading.scorecard import (
    PROGRAM_TESTS,
    ROLES,
    TESTS,
    Scorecard,
    Test,
    create_deduction,
)
from riskbattle.tracing.introspection import accepts, is_blank
from riskbattle.tracing.monitor import Monitor

ROLES_BY_NAME = map_spellings(ROLES)
FILENAMES = dict.fromkeys(UTILITY_CHECKERS, ("battle_utils.py", "BattleUtils.py"))
FILENAMES["main"] = "battle_processor.py", "BattleProcessor.py"
SAMPLE_ARGUMENTS = [(), (2, 1), (3, 2, 1), (4, 3, 2, 1)]
MIN_NAME_SIMILARITY = 0.8  # by difflib's ratio, as between secondDice and second_die


class Rubric:
    def __init__(self, directory: Path) -> None:
        self.directory = directory
        self.scorecard = Scorecard()
        self.definitions: list[Definition] = []
        self.chosen: dict[str, Definition] = {}  # by role
        self.incorrect: set[str] = set()  # roles whose function is blank or fails its check
        self.missing: list[str] = []

    def create_report(self) -> GradeReport:
        return self.scorecard.create_report()

    def run_stages(self) -> Iterator[str]:
        """Yield the description of each stage before it runs, then an empty string."""
        yield "reading the files"
        self.program = Program(self.directory)
        for path in sorted(self.program.trees, key=lambda path: not _is_required(path)):
            found_roles = {ROLES_BY_NAME.get(each.name) for each in self.definitions}
            if _is_required(path) or not found_roles.issuperset(ROLES):
                yield f"loading {path.name}"
                self.definitions += self.program.load_definitions(path)
        for role in UTILITY_CHECKERS:
            yield f"checking {role}"
            self._grade_utility(role)
        self._report_missing_utilities()
        yield "running the program"
        self._grade_main()
        yield ""

    def _list_candidates(self, role: str) -> list[Definition]:
        """Return the functions named for `role` or like it, those in its own file first."""
        named = [each for each in self.definitions if ROLES_BY_NAME.get(each.name) == role]
        similar = [each for each in self._list_unassigned() if _is_named_like(each.name, role)]
        return sorted(
            named or similar,
            key=lambda each: (is_blank(each.function), each.path.name not in FILENAMES[role]),
        )

    def _list_unassigned(self) -> list[Definition]:
        unassigned = (each for each in self.definitions if each.name not in ROLES_BY_NAME)
        return [each for each in unassigned if each not in self.chosen.values()]

    def _grade_utility(self, role: str) -> None:
        candidates = self._list_candidates(role)
        if candidates and self._report_ambiguity(role, candidates):
            return
        # Under an unrelated name, a function is recognized by passing the role's check.
        for definition in candidates[:1] or self._list_unassigned():
            if is_blank(definition.function) or _calls_package(definition):
                continue
            failures = _check_utility(role, definition)
            if candidates or not any(Criterion.VALUE in failure.criteria for failure in failures):
                break
        else:
            if candidates and is_blank(candidates[0].function):
                self.chosen[role] = candidates[0]
                self.incorrect.add(role)
            if candidates or not self._report_unloadable(role):
                self.missing.append(role)
            return
        self.chosen[role] = definition
        self._grade_location(role, definition.name, definition.path)
        for failure in failures:
            self.incorrect.add(role)
            elements = {Criterion.HEADER: "signatures", Criterion.VALUE: "values"}
            tests: list[Test] = [(elements[criterion], role) for criterion in failure.criteria]
            line = self.program.find_line(definition.path, definition.name)
            self.scorecard.deduct(tests, create_deduction(failure, role, definition.path, line))
        self.scorecard.confirm(_list_function_tests(role))

    def _grade_main(self) -> None:
        candidates = [each for each in self._list_candidates("main") if not is_blank(each.function)]
        if candidates and self._report_ambiguity("main", candidates):
            return
        main = candidates[0] if candidates else None
        if not main and self._report_unloadable("main"):
            return
        path = main.path if main else self._find_script()
        grader = path and ProgramGrader(self.program, path, main, self.chosen, self.incorrect)
        scorecard = grader and grader.grade()
        if not path or not scorecard:
            deduction = Deduction("main is missing, blank, or imported from riskbattle")
            self.scorecard.deduct(_list_function_tests("main") + PROGRAM_TESTS, deduction)
            return
        self._grade_location("main", main and main.name, path)
        if main and not has_main_signature(main.function):
            line = self.program.find_line(path, main.name)
            deduction = Deduction("main should have no parameters", "", (), path.name, line)
            self.scorecard.deduct([("signatures", "main")], deduction)
        self.scorecard.confirm(_list_function_tests("main"))
        self.scorecard.merge(scorecard)

    def _find_script(self) -> Path | None:
        """Return the file that reads input, for a program with no function named like main."""
        sources = self.program.sources
        paths = [p for p in self.program.trees if "input" in sources[p] or "stdin" in sources[p]]
        return min(paths, key=lambda path: "processor" not in path.name.lower(), default=None)

    def _grade_location(self, role: str, name: str | None, path: Path) -> None:
        if name not in ROLES_BY_NAME:
            cause = f"there is no function called {role}"
            details = f"It is called {name}." if name else ""
            line = self.program.find_line(path, name or "")
            self.scorecard.deduct([("names", role)], Deduction(cause, details, (), path.name, line))
        elif name != role:
            self.scorecard.remarks.append("It spells names as Java does.")
        if path.name not in FILENAMES[role]:
            cause = f"a function is not in {FILENAMES[role][0]}"
            deduction = Deduction(cause, f"{name or role} is in {path.name}.")
            self.scorecard.deduct([("placement", role)], deduction)

    def _report_ambiguity(self, role: str, candidates: list[Definition]) -> bool:
        paths = list(dict.fromkeys(each.path for each in candidates if not is_blank(each.function)))
        texts = {self.program.sources[path] for path in paths}
        if len(texts) < 2 or paths[0].name in FILENAMES[role]:
            return False
        details = f"It is unclear which to mark: {paths[0].name} or {paths[1].name}."
        self.scorecard.deduct([], Deduction("it is unclear which files are the work", details))
        return True

    def _report_unloadable(self, role: str) -> bool:
        """If `role` may be in code that did not load, say why, and leave its tests unknown."""
        names = [name for name in ROLES_BY_NAME if ROLES_BY_NAME[name] == role]
        for path, error in self.program.syntax_errors.items():
            source = self.program.sources[path]
            is_main_script = role == "main" and "input" in source
            if path.name in FILENAMES[role] or is_main_script or any(n in source for n in names):
                line = error.lineno or 0
                details = f"{type(error).__name__}: {error.msg}\nYour line {line} of {path.name}:"
                details += f"\n    {(error.text or '').strip()[:200]}"
                deduction = Deduction("a file has a syntax error", details, (), path.name, line)
                self.scorecard.deduct([], deduction)
                return True
        for path in self.program.trees:
            for line in filter(None, (self.program.find_line(path, name) for name in names)):
                if not any(each.name in names for each in self.definitions):
                    details = f"The def of {role} on line {line} of {path.name} does not run when "
                    details += "the file is imported. Is it indented inside something else?"
                    deduction = Deduction(
                        "a function cannot be imported", details, (), path.name, line
                    )
                    self.scorecard.deduct([], deduction)
                    return True
        return False

    def _report_missing_utilities(self) -> None:
        if self.missing:
            cause = "a utility is missing, blank, or imported from riskbattle"
            details = f"That applies to {', '.join(self.missing)}."
            has_file = any(path.name in FILENAMES[self.missing[0]] for path in self.program.sources)
            if len(self.missing) == len(UTILITY_CHECKERS) and not has_file:
                cause, details = "battle_utils.py is missing or unchanged", ""
            tests = [test for role in self.missing for test in _list_function_tests(role)]
            self.scorecard.deduct(tests, Deduction(cause, details))


def _list_function_tests(role: str) -> list[Test]:
    return [test for test in TESTS if test[1] == role and test not in PROGRAM_TESTS]


def _is_required(path: Path) -> bool:
    return any(path.name in names for names in FILENAMES.values())


def _calls_package(definition: Definition) -> bool:
    observer = BattleObserver()
    with Monitor(definition.function, SEED, observer=observer) as monitor:
        for arguments in SAMPLE_ARGUMENTS:
            monitor.call(definition.function, arguments)
    return bool(observer.package_calls)


def _check_utility(role: str, definition: Definition) -> list[CheckFailure]:
    name, function, check = definition.name, definition.function, UTILITY_CHECKERS[role]
    failures = check(function, name).failures
    if role != "new_die_val" and accepts(function, 1) and not accepts(function, 2):
        # It takes its dice as one list: the header is wrong, and the values may still be right.
        header_failure = replace(failures[0], criteria=(Criterion.HEADER,))
        adapter = update_wrapper(lambda *dice: function(list(dice)), function)
        adapter.__signature__ = signature(lambda *dice: None)  # type: ignore[attr-defined]
        return [header_failure, *check(adapter, name).failures]
    return failures


def _is_named_like(name: str, role: str) -> bool:
    first, second = (text.lower().replace("_", "") for text in (role, name))
    return SequenceMatcher(None, first, second).ratio() >= MIN_NAME_SIMILARITY
