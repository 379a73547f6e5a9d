"""Runs a student's own battle function, in short time slices and under a step limit."""

import time
from collections.abc import Callable
from contextlib import ExitStack

import numpy as np

from riskbattle.common.validation import is_integer
from riskbattle.odds import ATTACKER_WINS, DEFENDER_WINS, TIE, ByteArray
from riskbattle.tracing.introspection import accepts_argument_count, get_name, is_blank
from riskbattle.tracing.monitor import Monitor, is_monitoring
from riskbattle.tracing.random_state import RandomState
from riskbattle.tracing.results import CallResult, describe_result
from riskbattle.tracing.step_counter import StepCounter

BATTLE_STEP_LIMIT = 50_000
BATTLE_SLICE_SECONDS = 0.04  # lets a widget redraw or stop; it changes no outcome
OUTCOMES_BY_SCORE = {1: ATTACKER_WINS, -1: DEFENDER_WINS, 0: TIE}

type Battle = Callable[[], object]


class BattleError(ValueError):
    """Raised when the student's function does not return a score."""

    def _render_traceback_(self) -> list[str]:
        """In a notebook, show the message without the package's own frames."""
        return str(self).splitlines()


def create_battle_runner(battle: Battle, seed: int | None) -> BattleRunner:
    """Return a runner for `battle` and `seed`, or raise an error if `battle` cannot be called."""
    if not callable(battle):
        raise TypeError(f"battle must be a function, with no () after its name, not {battle!r:.40}")
    name = get_name(battle, "battle")
    if is_blank(battle):
        raise BattleError(
            f"{name} is still blank. Write the function and run its cell. Then run this cell again."
        )
    if not accepts_argument_count(battle, 0):
        raise BattleError(f"{name} must have no parameters: it rolls its own dice.")
    return BattleRunner(battle, seed)


class BattleRunner:
    """One run of `battle`. With a `seed`, its random state persists from one slice to the next."""

    def __init__(self, battle: Battle, seed: int | None) -> None:
        self._battle = battle
        self._monitor = Monitor(battle, seed, keep_globals=True)
        self._random_state = None if seed is None else RandomState(seed)
        self._outcomes = bytearray()
        self._failure: CallResult | None = None

    def get_outcomes(self, start: int, max_count: int) -> ByteArray:
        """Return the outcomes from index `start`. If there are none yet, fight up to `max_count`.

        Raise BattleError if the battle at `start` did not return a score.
        """
        if start == len(self._outcomes) and self._failure is None:
            self._run_slice(end=start + max_count)
        if start == len(self._outcomes) and self._failure is not None:
            name = get_name(self._battle, "battle")
            details = f"In battle {start + 1:,}, {name}() {describe_result(self._failure)}"
            raise BattleError(f"{details}\nA battle must return 1, 0 or -1.")
        return np.array(self._outcomes[start:])

    def _run_slice(self, end: int) -> None:
        if is_monitoring():
            # A function under check has called `simulate`. Its monitor enforces the step limit.
            with ExitStack() as stack:
                if self._random_state is not None:
                    self._random_state.install(stack)
                self._fight_battles(end, StepCounter())
            return
        with self._monitor as monitor:
            result = monitor.call(self._fight_battles, [end, monitor.steps], BATTLE_STEP_LIMIT)
            monitor.output.clear()
        if result.exception is not None:
            self._failure = result

    def _fight_battles(self, end: int, steps: StepCounter) -> None:
        """Fight until there are `end` outcomes, the time slice ends, or a score is invalid."""
        outcomes = self._outcomes
        deadline = time.monotonic() + BATTLE_SLICE_SECONDS
        for _ in range(len(outcomes), end):
            steps.count = 0  # the limit applies to each battle
            score = self._battle()
            # This loop runs millions of times, so the usual case avoids the call of is_integer.
            if not (type(score) is int or is_integer(score)) or score not in OUTCOMES_BY_SCORE:
                self._failure = CallResult(score)
                return
            outcomes.append(OUTCOMES_BY_SCORE[score])
            if time.monotonic() > deadline:
                return
