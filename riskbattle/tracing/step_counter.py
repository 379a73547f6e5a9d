"""The step limit: a measure of a call's work that does not depend on the machine.

A step is one iteration of a student's loop, or a call of a student's function that may call
another. Output, and growing or copying a large value in a loop, are charged as steps too.
This is not the `recording.Step` that a walkthrough displays, which is one statement.

Measuring values is slow, so it is done only at checkpoints, which are a few steps apart.
"""

import sys
from types import CodeType, FrameType
from typing import NamedTuple

from riskbattle.tracing.introspection import get_variables
from riskbattle.tracing.results import Location, StepLimitExceeded

# The default. Exercises, programs and `battle=` each pass a limit of their own to `Monitor.call`.
STEP_LIMIT = 10_000

# Checkpoints start close together, so that a value that doubles in a loop is seen while small.
FIRST_CHECKPOINT = 14
MIN_INTERVAL = 3
MAX_INTERVAL = 100

OUTPUT_BYTES_PER_STEP = 50
COPIED_BYTES_PER_STEP = 2_000
ADDED_BYTES_PER_STEP = 100
SIZED_TYPES = frozenset({list, tuple, dict, set, str, bytes, int})
RECURSION_MARGIN = 150  # frames reserved for the monitor's callbacks


class _SizedValue(NamedTuple):
    value: object
    byte_count: int


class StepCounter:
    """The monitor increments `count`, and calls `find_overrun` once it passes `checkpoint`."""

    def __init__(self) -> None:
        self._large_variables: dict[str, _SizedValue] = {}  # at the last checkpoint, by name
        self._interval = MIN_INTERVAL
        self.reset(STEP_LIMIT)

    def reset(self, limit: int) -> None:
        """Start to count from zero, up to `limit`."""
        self.count = 0
        self.limit = limit
        self.checkpoint = FIRST_CHECKPOINT
        # (id of the code, offset of the loop's header) for each loop that iterates in the second
        # half of the limit. It is None in the first half.
        self.recent_loops: set[tuple[int, int]] | None = None

    def force_checkpoint(self) -> None:
        """Make the next step a checkpoint."""
        self.checkpoint = -1

    def find_overrun(self, frame: FrameType) -> BaseException | None:
        """Return the reason to abort the call that is running `frame`, if there is one."""
        size_steps = self._count_size_steps(frame)
        self.count += size_steps
        if size_steps > 0:
            self._interval = MIN_INTERVAL
        else:
            self._interval = min(max(self.count // 8, MIN_INTERVAL), MAX_INTERVAL)
        self.checkpoint = self.count + self._interval

        if size_steps > self.limit:
            return StepLimitExceeded(self.limit)
        if self.recent_loops is None:
            # The call runs for at least one more interval, so that its loop can be located.
            if self.count > self.limit // 2:
                self.recent_loops = set()
        elif self.count > self.limit:
            return StepLimitExceeded(self.limit)
        if _is_near_recursion_limit():
            return RecursionError("its calls went too deep without returning")
        return None

    def locate_loop(self, codes: list[CodeType]) -> Location | None:
        """Return the header of the outermost loop still iterating in the call stack `codes`."""
        for code in codes:
            offsets = [offset for code_id, offset in self.recent_loops or () if code_id == id(code)]
            if offsets:
                line = next(line for _, end, line in code.co_lines() if end > min(offsets))
                return Location(code, line or code.co_firstlineno)
        return None

    def _count_size_steps(self, frame: FrameType) -> int:
        """Return the steps for large variables grown or copied since the last checkpoint."""
        previous_variables = self._large_variables
        self._large_variables = _find_large_variables(frame)
        step_count = 0
        for name, current in self._large_variables.items():
            previous = previous_variables.get(name, current)
            growth = max(current.byte_count - previous.byte_count, 0) // ADDED_BYTES_PER_STEP
            if type(current.value) is int:
                step_count += growth**2  # multiplying long integers takes quadratic time
            else:
                step_count += growth
            if current.value is not previous.value:  # assume a copy at every step of the interval
                step_count += self._interval * current.byte_count // COPIED_BYTES_PER_STEP
        return step_count


def _find_large_variables(frame: FrameType) -> dict[str, _SizedValue]:
    """Return the variables of `frame` that take more than one step to copy."""
    large_variables = {}
    for name, value in get_variables(frame).items():
        if type(value) in SIZED_TYPES:
            byte_count = sys.getsizeof(value)
            if byte_count > COPIED_BYTES_PER_STEP:
                large_variables[name] = _SizedValue(value, byte_count)
    return large_variables


def _is_near_recursion_limit() -> bool:
    try:
        sys._getframe(sys.getrecursionlimit() - RECURSION_MARGIN)
    except ValueError:  # the stack is not that deep
        return False
    return True
