"""Finding which function of a submission has each of the assignment's five roles."""

from collections.abc import Iterator
from dataclasses import replace
from difflib import SequenceMatcher
from functools import update_wrapper
from inspect import signature
from pathlib import Path

from riskbattle.classroom.checks.call_counter import CallCounter
from riskbattle.classroom.checks.calls import SEED
from riskbattle.classroom.checks.criteria import Criterion
from riskbattle.classroom.checks.failures import Failure
from riskbattle.classroom.checks.helpers import UTILITY_CHECKERS
from riskbattle.classroom.checks.roles import map_spellings
from riskbattle.tracing.introspection import accepts, is_blank
from riskbattle.tracing.monitor import Monitor

from .grade_report import Deduction
from .program import Definition, Program

ROLES = [*UTILITY_CHECKERS, "main"]
ROLES_BY_NAME = map_spellings(ROLES)
FILENAMES = dict.fromkeys(UTILITY_CHECKERS, ("battle_utils.py", "BattleUtils.py"))
FILENAMES["main"] = "battle_processor.py", "BattleProcessor.py"
SAMPLE_ARGUMENTS = [(), (2, 1), (3, 2, 1), (4, 3, 2, 1)]
MIN_NAME_SIMILARITY = 0.8  # by difflib's ratio, as between secondDice and second_die


class UngradableError(Exception):
    """A function may be in code that cannot be graded. The argument is a Deduction."""


class FunctionFinder:
    def __init__(self, program: Program) -> None:
        self.program = program
        self.definitions: list[Definition] = []
        self.chosen: dict[str, Definition] = {}  # by role

    def load_files(self) -> Iterator[Path]:
        """Yield each file before loading it. Other files are loaded only if a role is unfilled."""
        required = {name for names in FILENAMES.values() for name in names}
        for path in sorted(self.program.trees, key=lambda path: path.name not in required):
            found_roles = {ROLES_BY_NAME.get(definition.name) for definition in self.definitions}
            if path.name in required or not found_roles.issuperset(ROLES):
                yield path
                self.definitions += self.program.load_definitions(path)

    def find_utility(self, role: str) -> list[Failure] | None:
        """Choose the function for `role`. Return its failures, or None if it is not her work."""
        if named := self.find_named(role):
            if _calls_package(named):
                return None
            self.chosen[role] = named
            return None if is_blank(named.function) else _check_utility(role, named)
        # Under an unrelated name, a function is recognized by passing the role's check.
        for definition in self._list_unassigned():
            if not is_blank(definition.function) and not _calls_package(definition):
                failures = _check_utility(role, definition)
                if not any(Criterion.VALUE in failure.criteria for failure in failures):
                    self.chosen[role] = definition
                    return failures
        self.validate_absent(role)
        return None

    def find_named(self, role: str) -> Definition | None:
        """Return the function named for `role` or like it, preferring one in its own file."""
        named = [found for found in self.definitions if ROLES_BY_NAME.get(found.name) == role]
        named = named or [found for found in self._list_unassigned() if _is_like(found.name, role)]
        written = [found for found in named if not is_blank(found.function)]
        placed = [found for found in written if found.path.name in FILENAMES[role]]
        if not placed and len({self.program.sources[found.path] for found in written}) > 1:
            first, last = written[0].path.name, written[-1].path.name
            details = f"It is unclear which to mark: {first} or {last}."
            raise UngradableError(Deduction("it is unclear which files are the work", details))
        return next(iter(placed or written or named), None)

    def find_script(self) -> Path | None:
        """Return the file that reads input, for a program with no function named like main."""
        sources = self.program.sources
        paths = [p for p in self.program.trees if "input" in sources[p] or "stdin" in sources[p]]
        return min(paths, key=lambda path: "processor" not in path.name.lower(), default=None)

    def validate_absent(self, role: str) -> None:
        """Raise UngradableError if `role` may be in code that did not load."""
        names = list(map_spellings([role]))
        for path, error in self.program.syntax_errors.items():
            words = [*names, "input"] if role == "main" else names
            if path.name in FILENAMES[role] or any(w in self.program.sources[path] for w in words):
                line = error.lineno or 0
                details = f"{type(error).__name__}: {error.msg}\nYour line {line} of {path.name}:"
                details += f"\n    {(error.text or '').strip()[:200]}"
                cause = "a file has a syntax error"
                raise UngradableError(Deduction(cause, details, (), path.name, line)) from error
        if not any(definition.name in names for definition in self.definitions):
            for path in self.program.trees:
                if line := max(self.program.find_line(path, name) for name in names):
                    details = f"The def of {role} on line {line} of {path.name} does not run when "
                    details += "the file is imported. Is it indented inside something else?"
                    cause = "a function cannot be imported"
                    raise UngradableError(Deduction(cause, details, (), path.name, line))

    def _list_unassigned(self) -> list[Definition]:
        unnamed = (found for found in self.definitions if found.name not in ROLES_BY_NAME)
        return [found for found in unnamed if found not in self.chosen.values()]


def _calls_package(definition: Definition) -> bool:
    counter = CallCounter({})
    with Monitor(definition.function, SEED, observer=counter) as monitor:
        for arguments in SAMPLE_ARGUMENTS:
            monitor.call(definition.function, arguments)
    return bool(counter.package_names)


def _check_utility(role: str, definition: Definition) -> list[Failure]:
    name, function, check = definition.name, definition.function, UTILITY_CHECKERS[role]
    failures = list(check(function, name).failures)
    if role != "new_die_val" and accepts(function, 1) and not accepts(function, 2):
        # It takes its dice as one list: the header is wrong, and the values may still be right.
        header_failure = replace(failures[0], criteria=(Criterion.HEADER,))
        adapter = update_wrapper(lambda *dice: function(list(dice)), function)
        adapter.__signature__ = signature(lambda *dice: None)  # type: ignore[attr-defined]
        return [header_failure, *check(adapter, name).failures]
    return failures


def _is_like(name: str, role: str) -> bool:
    first, second = (text.lower().replace("_", "") for text in (role, name))
    return SequenceMatcher(None, first, second).ratio() >= MIN_NAME_SIMILARITY
