"""Counting battles that a student's own function fights."""

import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack

from riskbattle.common.validation import is_integer
from riskbattle.tracing.introspection import accepts, get_name, is_blank
from riskbattle.tracing.monitor import Monitor, is_monitoring
from riskbattle.tracing.patches import RandomState
from riskbattle.tracing.results import CallResult, describe_result
from riskbattle.tracing.step_counter import StepCounter

STEPS_PER_BATTLE = 50_000
SLICE_SECONDS = 0.04  # between yields to the caller; the counts do not depend on it
BATCH_SIZE = 50  # battles between reads of the clock

type Battle = Callable[[], object]
type Counts = tuple[int, int, int]


class BattleError(ValueError):
    """The student's function did not return a score."""

    def _render_traceback_(self) -> list[str]:
        """In a notebook, show the message without the package's own frames."""
        return str(self).splitlines()


class _BattleCounter:
    def __init__(self, battle: Battle, checkpoints: Sequence[int]) -> None:
        self.battle = battle
        self.checkpoints = list(reversed(checkpoints))  # those not reached, the nearest last
        self.scores = {1: 0, -1: 0, 0: 0}
        self.invalid_result: CallResult | None = None

    def run_slice(self, steps: StepCounter) -> list[Counts]:
        """Fight for SLICE_SECONDS. Return the counts at each checkpoint passed, and at the end."""
        battle, scores, results = self.battle, self.scores, []
        deadline = time.monotonic() + SLICE_SECONDS
        while self.checkpoints:
            remaining = self.checkpoints[-1] - sum(scores.values())
            for _ in range(min(remaining, BATCH_SIZE)):
                steps.count = 0
                score = battle()
                if not (type(score) is int or is_integer(score)) or score not in scores:
                    self.invalid_result = CallResult(score)
                    return []
                scores[score] += 1
            if remaining <= BATCH_SIZE:
                self.checkpoints.pop()
            is_expired = time.monotonic() > deadline
            if remaining <= BATCH_SIZE or is_expired:
                results.append((scores[1], scores[-1], scores[0]))
            if is_expired:
                break
        return results


def count_battles(checkpoints: Sequence[int], seed: int | None, battle: Battle) -> Iterator[Counts]:
    """Yield the cumulative counts at each of `checkpoints`, and periodically between them."""
    if not callable(battle):
        raise TypeError(f"battle must be a function, with no () after its name, not {battle!r:.40}")
    name = get_name(battle, "battle")
    if is_blank(battle):
        raise BattleError(f"{name} is still blank. Write it, run its cell, then run this one.")
    if not accepts(battle, 0):
        raise BattleError(f"{name} must have no parameters: it rolls its own dice.")
    counter = _BattleCounter(battle, checkpoints)
    monitor = Monitor(battle, seed, keep_globals=True)
    random_state = None if seed is None else RandomState(seed)
    while counter.checkpoints:
        if is_monitoring():  # inside a checked function, whose monitor has the step limit
            with ExitStack() as stack:
                if random_state:
                    random_state.install(stack)
                result = CallResult(counter.run_slice(StepCounter()))
        else:
            with monitor:
                result = monitor.call(counter.run_slice, [monitor.steps], STEPS_PER_BATTLE)
                monitor.output.clear()
        if failure := result if result.exception is not None else counter.invalid_result:
            number = sum(counter.scores.values()) + 1
            details = f"In battle {number:,}, {name}() {describe_result(failure)}"
            raise BattleError(f"{details}\nA battle must return 1, 0 or -1.")
        yield from result.value
