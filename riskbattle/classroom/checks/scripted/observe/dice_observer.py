"""Supplying dice to a student's code, and logging what it does with them."""

import random
import traceback
from collections.abc import Mapping, Sequence
from functools import partial
from operator import add
from types import FrameType
from typing import Any, Self

from riskbattle.classroom.assignment import STANDARD_ROLES, UTILITY_ROLES
from riskbattle.common.validation import is_integer
from riskbattle.odds import Rules, Tally
from riskbattle.tracing.events import EVENTS, Handlers
from riskbattle.tracing.introspection import PACKAGE_DIRECTORY

from ...helpers import Helper, find_function
from ...matching import coerce_integer
from ..observations import BattleLog, HandCall, ScoreCall
from ..totals import Totals

# This many draws for one die get its supplied face. Later ones are random, so that code that draws
# until it gets another face still ends.
MAX_DRAWS_PER_DIE = 4
# Judging needs only second_die's arguments. Those of biggest_die are for messages, and logging
# them for every pair of hands would make each check a fifth slower.
MAX_DICE_TO_LOG_BIGGEST_DIE = 100


class DiceObserver:
    """A monitor's observer, and the iterator that supplies its dice.

    If the code has a `new_die_val`, its results are the dice, so other draws use up none.
    Otherwise each six-way draw from `random` is a die. `roles` maps the student's name for each
    function to its role. Call `start_run` before each run, and `create_log` after it.
    """

    def __init__(self, roles: Mapping[str, str] = STANDARD_ROLES) -> None:
        self.helpers: dict[str, Helper] = {}  # the student's own that were called, by role
        self.decorated_roles: set[str] = set()
        self.has_die_function = False
        self._roles = roles
        self._utility_names = {name for name, role in roles.items() if role in UTILITY_ROLES}
        self._draws: list[int] = []
        self.start_run(())

    def start_run(self, supplied_dice: Sequence[int]) -> None:
        """Start a new log. After `supplied_dice`, the dice come from the seeded generator."""
        self._supplied_dice = supplied_dice
        self._dice: list[int] = []
        self._draw_count = 0  # since the last die
        self._hand_calls: list[HandCall] = []  # since the last score
        self._score_arguments: tuple[int, ...] = ()
        self._score_calls: list[ScoreCall] = []
        self._battle_calls: list[ScoreCall] = []
        self._simulated_totals: Totals | None = None

    def create_log(self) -> BattleLog:
        """Return what was logged since `start_run`."""
        return BattleLog(
            tuple(self._dice),
            tuple(self._score_calls),
            tuple(self._battle_calls),
            self._simulated_totals,
        )

    def take_draws(self) -> list[int]:
        """Return the face given to each draw since the last call of this method."""
        draws = self._draws
        self._draws = []
        return draws

    def __iter__(self) -> Self:
        return self

    def __next__(self) -> int:
        """Return the face for a draw. With a new_die_val, only its return uses that face up."""
        self._draw_count += 1
        index = len(self._dice)
        if index < len(self._supplied_dice) and self._draw_count <= MAX_DRAWS_PER_DIE:
            face = self._supplied_dice[index]
        else:
            face = random.getrandbits(30) % 6 + 1  # randint would ask this method for its face
        self._draws.append(face)
        if not self.has_die_function:
            self._log_die(None, face)
        return face

    def subscribe(self, frame: FrameType, is_student: bool) -> Handlers:
        """Return the handlers for the code that `frame` is the first to run."""
        name = frame.f_code.co_name
        if name == "simulate" and frame.f_code.co_filename.startswith(PACKAGE_DIRECTORY):
            return {EVENTS.PY_RETURN: self._log_tally}
        role = self._roles.get(name)
        if role is None or self._is_delegate(frame, role):
            return {}
        if is_student:
            self._add_helper(frame, role)
        return self._get_handlers(role, name)

    def _get_handlers(self, role: str, name: str) -> Handlers:
        match role:
            case "new_die_val":
                self._use_die_function()
                return {EVENTS.PY_RETURN: self._log_die}
            case "biggest_die" if len(self._supplied_dice) > MAX_DICE_TO_LOG_BIGGEST_DIE:
                return {}
            case "biggest_die" | "second_die":
                return {EVENTS.PY_START: partial(self._log_hand, role, name)}
            case "battle_score":
                return {EVENTS.PY_START: self._log_arguments, EVENTS.PY_RETURN: self._log_score}
            case "one_battle":
                return {EVENTS.PY_RETURN: self._log_battle}
        return {}

    def _is_delegate(self, frame: FrameType, role: str) -> bool:
        """Return whether `frame` does the work of a caller that has the same `role`."""
        callers = traceback.walk_stack(frame.f_back)
        return any(self._roles.get(caller.f_code.co_name) == role for caller, _ in callers)

    def _add_helper(self, frame: FrameType, role: str) -> None:
        function = find_function(frame)
        if function is None:
            return
        self.helpers.setdefault(role, Helper(frame.f_code.co_name, function))
        if getattr(function, "__code__", None) is not frame.f_code:
            self.decorated_roles.add(role)

    def _use_die_function(self) -> None:
        if not self.has_die_function:
            self.has_die_function = True
            self._dice.clear()  # the draws so far were not dice

    # The handlers below run for every die and every battle.

    def _log_die(self, frame: FrameType | None, value: Any) -> None:
        self._draw_count = 0
        if type(value) is int:
            self._dice.append(value)
        elif is_integer(value):
            self._dice.append(int(value))

    def _log_hand(self, role: str, name: str, frame: FrameType, _: object) -> None:
        if _get_caller_name(frame) in self._utility_names:
            return
        dice = _read_int_arguments(frame)
        if dice and dice[-1] <= 0:  # a default value that stands for no third die
            dice = dice[:-1]
        self._hand_calls.append(HandCall(role, name, dice))

    def _log_arguments(self, frame: FrameType, _: object) -> None:
        self._score_arguments = _read_int_arguments(frame)

    def _log_score(self, frame: FrameType, value: object) -> None:
        score_call = ScoreCall(
            frame.f_code.co_name,
            self._score_arguments,
            coerce_integer(value),
            _get_caller_name(frame),
            len(self._dice),
            tuple(self._hand_calls),
        )
        self._score_calls.append(score_call)
        self._hand_calls.clear()

    def _log_battle(self, frame: FrameType, value: object) -> None:
        if not self._score_calls:
            self._battle_calls.append(ScoreCall(frame.f_code.co_name, (), coerce_integer(value)))

    def _log_tally(self, frame: FrameType, tally: Tally) -> None:
        if tally.rules == Rules():
            earlier_totals = self._simulated_totals or Totals(0, 0, 0)
            self._simulated_totals = Totals(*map(add, earlier_totals, tally.frequencies))


def _get_caller_name(frame: FrameType) -> str:
    caller = frame.f_back
    return caller.f_code.co_name if caller else ""


def _read_int_arguments(frame: FrameType) -> tuple[int, ...]:
    """Return the ints among the arguments of `frame`, which has just started.

    They may be in a list, or in *args or **kwargs. Other arguments, such as `self`, are left out.
    """
    numbers = []
    # This is the fastest way to read the arguments: no other variable has a value yet.
    for value in frame.f_locals.values():
        if type(value) is int:
            numbers.append(value)
        elif value is not None:
            numbers += _extract_ints(value)
    return tuple(numbers)


def _extract_ints(argument: Any) -> list[int]:
    values = [argument]
    if type(argument) is dict:
        values = list(argument.values())
    elif type(argument) in (list, tuple):
        values = list(argument)
    return [int(value) for value in values if is_integer(value)]
