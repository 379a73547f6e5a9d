"""An observer that logs the dice, scores and helper calls of a student's code."""

import inspect
import random
import traceback
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from types import FrameType
from typing import Any, NamedTuple

from riskbattle.classroom.checks.helpers import HELPER_CHECKERS, Helper, map_spellings
from riskbattle.classroom.checks.matching import coerce_integer
from riskbattle.common.validation import is_integer
from riskbattle.odds import Tally
from riskbattle.tracing.introspection import PACKAGE_DIRECTORY, get_arguments, unwrap_function
from riskbattle.tracing.monitor import EVENTS, Handlers
from riskbattle.tracing.results import CallResult, ExecutionAborted, Location
from riskbattle.tracing.step_counter import STEP_LIMIT

STEPS_PER_BATTLE = 300
STANDARD_ROLES = map_spellings([*HELPER_CHECKERS, "one_battle"])
RANDOM_FUNCTIONS = random.randint, random.randrange, random.choice, random.choices
RANDOM_CODE = {id(function.__code__) for function in RANDOM_FUNCTIONS}
RANDOM_SOURCE = "random"
TRACING_DIRECTORY = PACKAGE_DIRECTORY + "tracing"


class Score(NamedTuple):
    """One call of a function that scores a battle."""

    name: str
    arguments: list[int]
    value: int | None


@dataclass
class BattleLog:
    """What was observed for one count of battles, or for one invasion."""

    # The ints from each possible die: a function with no parameters, or the random module.
    draws: defaultdict[str, list[int]] = field(default_factory=lambda: defaultdict(list))
    scores: defaultdict[str, list[Score]] = field(default_factory=lambda: defaultdict(list))
    tallies: list[Tally] = field(default_factory=list)  # from the package's simulate
    calls: Counter[str] = field(default_factory=Counter)  # by role, except from another helper
    caught: CallResult | None = None  # the last exception that reached a student's `try`
    is_complete: bool = True  # False if it is unknown which battles belong to the report


class BattleObserver:
    """Fills `log`, which the caller replaces for each count."""

    def __init__(self, roles: Mapping[str, str] = STANDARD_ROLES) -> None:
        self.roles = roles  # by the student's name for each function
        self.log = BattleLog()
        self.helpers: dict[str, Helper] = {}  # the student's own, by role
        self.package_calls: set[str] = set()  # riskbattle's functions that her code calls
        self._student_code: set[int] = set()
        self._roles_by_code: dict[int, str] = {}
        self._arguments: list[int] = []

    def subscribe(self, frame: FrameType, is_student: bool) -> Handlers:
        code = frame.f_code
        is_package = not is_student and code.co_filename.startswith(PACKAGE_DIRECTORY)
        if code.co_filename.startswith(TRACING_DIRECTORY):  # a patched function, such as print
            return {}
        if is_student:
            self._student_code.add(id(code))
        elif is_package and frame.f_back and id(frame.f_back.f_code) in self._student_code:
            self.package_calls.add(code.co_qualname)
        if id(code) in RANDOM_CODE:
            return {EVENTS.PY_RETURN: partial(self._log_draw, RANDOM_SOURCE)}
        if is_package and code.co_qualname == "simulate":
            return {EVENTS.PY_RETURN: lambda frame, tally: self.log.tallies.append(tally)}
        if not is_student and not is_package:
            return {}
        name = self._find_name(frame)
        role = self.roles.get(name, "")
        callers = (id(caller.f_code) for caller, _ in traceback.walk_stack(frame.f_back))
        if role and role in map(self._roles_by_code.get, callers):  # the caller delegates to it
            return {}
        self._roles_by_code[id(code)] = role
        handlers: Handlers = {}
        if role in ("battle_score", "one_battle"):
            handlers[EVENTS.PY_RETURN] = partial(self._log_score, role, name)
        elif role == "new_die_val" or (is_student and not code.co_argcount):
            handlers[EVENTS.PY_RETURN] = partial(self._log_draw, role or code.co_qualname)
        if role == "battle_score":
            handlers[EVENTS.PY_START] = self._log_arguments
        if role in HELPER_CHECKERS and is_student:
            handlers[EVENTS.PY_START] = partial(self._log_call, role)
            if function := _find_callable(frame, name):
                self.helpers.setdefault(role, Helper(role, name, function))
        if is_student and code.co_exceptiontable:
            handlers[EVENTS.RAISE] = self._log_exception
        return handlers

    def _find_name(self, frame: FrameType) -> str:
        """Return the name of the frame's function; for a lambda, its global variable's."""
        for name in () if frame.f_code.co_name in self.roles else self.roles:
            inner = unwrap_function(frame.f_globals.get(name))
            if inner and inner.__code__ is frame.f_code and inner.__name__ == "<lambda>":
                return name
        return frame.f_code.co_name

    def _log_call(self, role: str, frame: FrameType, _: object) -> None:
        caller_role = frame.f_back and self._roles_by_code.get(id(frame.f_back.f_code))
        if caller_role not in HELPER_CHECKERS:
            self.log.calls[role] += 1
        if role == "battle_score":
            self._log_arguments(frame)

    def _log_arguments(self, frame: FrameType, _: object = None) -> None:
        self._arguments = [value for value in get_arguments(frame) if is_integer(value)]

    def _log_draw(self, source: str, frame: FrameType, value: Any) -> None:
        if type(value) is int:
            self.log.draws[source].append(value)
        elif type(value) is list and source == RANDOM_SOURCE:
            self.log.draws[source] += filter(is_integer, value)
        elif is_integer(value):
            self.log.draws[source].append(int(value))

    def _log_score(self, role: str, name: str, frame: FrameType, value: object) -> None:
        arguments = self._arguments if role == "battle_score" else []
        self.log.scores[role].append(Score(name, arguments, coerce_integer(value)))

    def _log_exception(self, frame: FrameType, exception: BaseException) -> None:
        if not isinstance(exception, StopIteration | GeneratorExit | ExecutionAborted):
            self.log.caught = CallResult(None, exception, Location(frame.f_code, frame.f_lineno))


def get_step_limit(battle_count: int) -> int:
    return STEP_LIMIT + STEPS_PER_BATTLE * max(battle_count, 0)


def find_die_source(logs: Sequence[BattleLog]) -> str | None:
    """Return the source whose draws have exactly six values, as a die's do."""
    sources = dict.fromkeys(source for log in logs for source in log.draws)
    for source in sorted(sources, key=lambda name: (name != "new_die_val", name == RANDOM_SOURCE)):
        if len({value for log in logs for value in log.draws.get(source, ())}) == 6:
            return source
    return None


def _find_callable(frame: FrameType, name: str) -> Any:
    """Return the function or method called `name` that the frame runs, with its decorators."""
    variables = frame.f_locals
    owner_name, _, _ = frame.f_code.co_qualname.rpartition(".")
    owner = variables.get("self") or frame.f_globals.get(owner_name)
    if owner_name and not owner_name.endswith("<locals>"):
        return getattr(owner, name, None) if inspect.isclass(owner) or "self" in variables else None
    enclosing = frame.f_back.f_locals if owner_name and frame.f_back else frame.f_globals
    return enclosing.get(name)
