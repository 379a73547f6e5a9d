"""Runs a student's own battle function, in short slices and under a step limit."""

import time
from collections.abc import Callable
from contextlib import ExitStack

import numpy as np

from riskbattle.common.validation import is_integer
from riskbattle.odds import ATTACKER_WINS, DEFENDER_WINS, TIE, ByteArray
from riskbattle.tracing.introspection import accepts, get_name, is_blank
from riskbattle.tracing.monitor import Monitor, is_monitoring
from riskbattle.tracing.patches import RandomState
from riskbattle.tracing.results import CallResult, describe_result
from riskbattle.tracing.step_counter import StepCounter

STEPS_PER_BATTLE = 50_000
SLICE_SECONDS = 0.04  # the outcomes do not depend on it
OUTCOMES_BY_SCORE = {1: ATTACKER_WINS, -1: DEFENDER_WINS, 0: TIE}

type Battle = Callable[[], object]


class BattleError(ValueError):
    """Raised when the student's function does not return a score."""

    def _render_traceback_(self) -> list[str]:
        """In a notebook, show the message without the package's own frames."""
        return str(self).splitlines()


class BattleRunner:
    """One run of `battle`. With a `seed`, its random state persists from one slice to the next."""

    def __init__(self, battle: Battle, seed: int | None) -> None:
        if not callable(battle):
            raise TypeError(
                f"battle must be a function, with no () after its name, not {battle!r:.40}"
            )
        self.battle, self.name = battle, get_name(battle, "battle")
        if is_blank(battle):
            advice = "Write it, run its cell, then run this one."
            raise BattleError(f"{self.name} is still blank. {advice}")
        if not accepts(battle, 0):
            raise BattleError(f"{self.name} must have no parameters: it rolls its own dice.")
        self.monitor = Monitor(battle, seed, keep_globals=True)
        self.random_state = None if seed is None else RandomState(seed)
        self.outcomes = bytearray()
        self.failure: CallResult | None = None

    def get_outcomes(self, start: int, max_count: int) -> ByteArray:
        """Return the outcomes from index `start`. If there are none, fight up to `max_count`."""
        if start == len(self.outcomes) and not self.failure:
            self._run_slice(start + max_count)
        if start == len(self.outcomes) and self.failure:
            details = f"In battle {start + 1:,}, {self.name}() {describe_result(self.failure)}"
            raise BattleError(f"{details}\nA battle must return 1, 0 or -1.")
        return np.array(self.outcomes[start:])

    def _run_slice(self, end: int) -> None:
        if is_monitoring():  # inside a checked function, whose monitor has the step limit
            with ExitStack() as stack:
                if self.random_state:
                    self.random_state.install(stack)
                return self._fight_battles(end, StepCounter())
        with self.monitor as monitor:
            result = monitor.call(self._fight_battles, [end, monitor.steps], STEPS_PER_BATTLE)
            monitor.output.clear()
        if result.exception is not None:
            self.failure = result

    def _fight_battles(self, end: int, steps: StepCounter) -> None:
        """Extend `outcomes` to length `end`, or for SLICE_SECONDS, or to an invalid score."""
        outcomes, deadline = self.outcomes, time.monotonic() + SLICE_SECONDS
        for _ in range(len(outcomes), end):
            steps.count = 0
            score = self.battle()
            if not (type(score) is int or is_integer(score)) or score not in OUTCOMES_BY_SCORE:
                self.failure = CallResult(score)
                return
            outcomes.append(OUTCOMES_BY_SCORE[score])
            if time.monotonic() > deadline:
                return
