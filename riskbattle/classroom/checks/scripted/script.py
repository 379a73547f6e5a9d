"""Supplying dice to a student's code, and logging what it does with them."""

import random
import traceback
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from types import FrameType
from typing import Any, NamedTuple, Self

from riskbattle.common.validation import is_integer
from riskbattle.odds import Counts, Rules
from riskbattle.tracing.events import EVENTS, Handlers
from riskbattle.tracing.introspection import PACKAGE_DIRECTORY, get_arguments
from riskbattle.tracing.monitor import Monitor
from riskbattle.tracing.results import CallResult
from riskbattle.tracing.step_counter import STEP_LIMIT

from ..failures import SEED, Call
from ..helpers import HELPER_CHECKERS, Helper, find_helper, map_spellings

STEPS_PER_BATTLE = 300
MAX_DRAWS_PER_DIE = 4  # get the same face, so that code that draws until it changes still ends
STANDARD_ROLES = map_spellings([*HELPER_CHECKERS, "one_battle", "fight_battles"])

type Roll = tuple[int, ...]  # the attacker's dice, then the defender's


class Score(NamedTuple):
    """One call of battle_score, or of a one_battle that does not call it."""

    value: object
    name: str
    arguments: list[Any]
    caller: str


@dataclass(eq=False, slots=True)
class Run:
    """One call, or one count typed at a program's prompt: its script, and what was observed."""

    call: Call
    count: int = 0  # the battles that it asks for
    faces: Sequence[int] = ()  # its first dice; later ones come from the seeded generator
    result: CallResult = field(default_factory=CallResult)
    dice: list[int] = field(default_factory=list)
    draw_count: int = 0  # from `random`, since the last die
    scores: list[Score] = field(default_factory=list)
    rolls: list[Roll] = field(default_factory=list)  # `dice`, once dealt into battles
    counts: Counts | None = None  # the outcomes of `rolls`, or of the package's simulate


class DiceScript:
    """An observer, and the source of a monitor's dice.

    If the code has a `new_die_val`, its results are the dice, so other draws use up none.
    Otherwise each six-way draw from `random` is a die.
    """

    def __init__(self, roles: Mapping[str, str] = STANDARD_ROLES) -> None:
        self.roles = roles  # by the student's name for each function
        self.helpers: dict[str, Helper] = {}  # those of her own that were called, by role
        self.has_die_function = False
        self.draws: list[int] = []  # the face given to each draw; these repeat a call
        self.run: Run  # the caller sets this before each run
        self._arguments: list[Any] = []

    def __iter__(self) -> Self:
        return self

    def __next__(self) -> int:
        """Return the next die's face. With a die function, only its return uses that face up."""
        dice, faces = self.run.dice, self.run.faces
        self.run.draw_count += 1
        is_scripted = len(dice) < len(faces) and self.run.draw_count <= MAX_DRAWS_PER_DIE
        face = faces[len(dice)] if is_scripted else random.getrandbits(30) % 6 + 1
        self.draws.append(face)
        if not self.has_die_function:
            self._log_die(None, face)
        return face

    def subscribe(self, frame: FrameType, is_student: bool) -> Handlers:
        name = frame.f_code.co_name
        if name == "simulate" and frame.f_code.co_filename.startswith(PACKAGE_DIRECTORY):
            return {EVENTS.PY_RETURN: self._log_tally}
        role = self.roles.get(name)
        callers = (caller.f_code.co_name for caller, _ in traceback.walk_stack(frame.f_back))
        if not role or role in map(self.roles.get, callers):  # a caller delegates to it
            return {}
        if is_student and (function := find_helper(frame)):
            self.helpers.setdefault(role, Helper(name, function))
        if role == "new_die_val":
            if not self.has_die_function:
                self.has_die_function, self.run.dice = True, []
            return {EVENTS.PY_RETURN: self._log_die}
        if role == "battle_score":
            return {EVENTS.PY_START: self._log_arguments, EVENTS.PY_RETURN: self._log_score}
        return {EVENTS.PY_RETURN: self._log_battle} if role == "one_battle" else {}

    def _log_die(self, frame: FrameType | None, value: Any) -> None:
        self.run.draw_count = 0
        if type(value) is int or is_integer(value):
            self.run.dice.append(int(value))

    def _log_arguments(self, frame: FrameType, _: object) -> None:
        self._arguments = get_arguments(frame)

    def _log_score(self, frame: FrameType, value: object) -> None:
        caller = frame.f_back.f_code.co_name if frame.f_back else ""
        self.run.scores.append(Score(value, frame.f_code.co_name, self._arguments, caller))

    def _log_battle(self, frame: FrameType, value: object) -> None:
        if not self._arguments:
            self.run.scores.append(Score(value, name := frame.f_code.co_name, [], name))

    def _log_tally(self, frame: FrameType, tally: Any) -> None:
        if tally.rules == Rules():
            won, lost, tied = map(sum, zip(self.run.counts or (0, 0, 0), tally.frequencies))
            self.run.counts = won, lost, tied


def run_calls(runs: Sequence[Run], script: DiceScript | None) -> list[Run]:
    """Make the call of each of `runs`, under one monitor. Stop after one that gives no value."""
    with Monitor(runs[0].call.function, SEED, observer=script, dice=script) as monitor:
        for index, run in enumerate(runs):
            call = run.call
            if script:
                script.run, script.draws = run, call.dice
            monitor.input_lines = iter(call.input_lines)
            run.result = monitor.call(call.function, call.arguments, call.limit)
            monitor.output.clear()
            if run.result.value is None:
                return list(runs[: index + 1])
    return list(runs)


def get_step_limit(battle_count: int, base_limit: int = STEP_LIMIT) -> int:
    return base_limit + STEPS_PER_BATTLE * max(battle_count, 0)
