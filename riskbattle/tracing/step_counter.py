"""The step limit: a measure of a call's work that does not depend on the machine.

A step is one iteration of a student's loop, or a call of a student's function that may call
another. Output, and growing or copying a large value in a loop, are charged as steps too.
"""

import sys
from types import CodeType, FrameType

from riskbattle.tracing.introspection import get_variables
from riskbattle.tracing.results import Location, StepLimitExceeded

STEP_LIMIT = 10_000
# Checkpoints start close together, so that a value that doubles in a loop is seen while small.
FIRST_CHECKPOINT, MIN_INTERVAL, MAX_INTERVAL = 14, 3, 100
OUTPUT_BYTES_PER_STEP = 50
COPIED_BYTES_PER_STEP = 2_000
ADDED_BYTES_PER_STEP = 100
SIZED_TYPES = frozenset({list, tuple, dict, set, str, bytes, int})
RECURSION_MARGIN = 150  # frames reserved for the monitor's callbacks


class StepCounter:
    """The monitor increments `count`, and calls `find_overrun` once it passes `checkpoint`."""

    def __init__(self) -> None:
        self._large_values: dict[str, tuple[object, int]] = {}  # each with its size
        self._interval = MIN_INTERVAL
        self.reset(STEP_LIMIT)

    def reset(self, limit: int) -> None:
        self.count, self.limit, self.checkpoint = 0, limit, FIRST_CHECKPOINT
        # (id of the code, offset of the loop's header), kept for the last half of the limit.
        self.recent_loops: set[tuple[int, int]] | None = None

    def find_overrun(self, frame: FrameType) -> BaseException | None:
        """Return the reason to abort the call, if there is one."""
        size_steps = self._count_size_steps(frame)
        self.count += size_steps
        usual_interval = min(max(self.count // 8, MIN_INTERVAL), MAX_INTERVAL)
        self._interval = MIN_INTERVAL if size_steps else usual_interval
        self.checkpoint = self.count + self._interval
        if size_steps > self.limit or (self.count > self.limit and self.recent_loops is not None):
            return StepLimitExceeded(self.limit)
        if self.recent_loops is None and self.count > self.limit // 2:
            self.recent_loops = set()
        try:
            sys._getframe(sys.getrecursionlimit() - RECURSION_MARGIN)
        except ValueError:
            return None
        return RecursionError("its calls went too deep without returning")

    def locate_loop(self, codes: list[CodeType]) -> Location | None:
        """Return the header of the outermost loop in `codes` that is still iterating."""
        for code in codes:
            if offsets := [offset for key, offset in self.recent_loops or () if key == id(code)]:
                line = next(line for _, end, line in code.co_lines() if end > min(offsets))
                return Location(code, line or code.co_firstlineno)
        return None

    def _count_size_steps(self, frame: FrameType) -> int:
        """Return the steps for large variables grown or copied since the last checkpoint."""
        previous, self._large_values, step_count = self._large_values, {}, 0
        for name, value in get_variables(frame).items():
            size = sys.getsizeof(value) if type(value) in SIZED_TYPES else 0
            if size > COPIED_BYTES_PER_STEP:
                self._large_values[name] = value, size
                old_value, old_size = previous.get(name, (value, size))
                growth = max(size - old_size, 0) // ADDED_BYTES_PER_STEP
                step_count += growth**2 if type(value) is int else growth  # as multiplying costs
                if old_value is not value:
                    step_count += self._interval * size // COPIED_BYTES_PER_STEP
        return step_count
