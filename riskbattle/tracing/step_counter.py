"""The step limit: a measure of a call's work that does not depend on the machine.

A step is one iteration of a student's loop, or a call of a student's function that may call
another. Output, and copying a large value on each iteration, are charged as steps too.
"""

import sys
from types import CodeType, FrameType
from typing import Any

from riskbattle.tracing.introspection import get_variables
from riskbattle.tracing.results import Location, StepLimitExceeded

STEP_LIMIT = 10_000
CHECKPOINT_INTERVAL = 100
OUTPUT_BYTES_PER_STEP = 50
COPIED_BYTES_PER_STEP = 2_000
SIZED_TYPES = frozenset({list, tuple, dict, set, str, bytes, int})
RECURSION_MARGIN = 150  # frames reserved for the monitor's callbacks


class StepCounter:
    """The monitor increments `count`, and calls `find_overrun` once it passes `checkpoint`."""

    def __init__(self) -> None:
        self._large_values: dict[str, Any] = {}
        self.reset(STEP_LIMIT)

    def reset(self, limit: int) -> None:
        self.count, self.limit, self.checkpoint = 0, limit, CHECKPOINT_INTERVAL
        # (id of the code, offset of the loop's header), kept for the last half of the limit.
        self.recent_loops: set[tuple[int, int]] | None = None

    def find_overrun(self, frame: FrameType) -> BaseException | None:
        """Return the reason to abort the call, if there is one."""
        self._charge_copies(frame)
        self.checkpoint = self.count + CHECKPOINT_INTERVAL
        if self.recent_loops is None:
            self.recent_loops = set() if self.count > self.limit // 2 else None
        elif self.count > self.limit:
            return StepLimitExceeded(self.limit)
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

    def _charge_copies(self, frame: FrameType) -> None:
        """Charge for each large variable that is a new object since the last checkpoint."""
        previous, self._large_values = self._large_values, {}
        for name, value in get_variables(frame).items():
            if (
                type(value) in SIZED_TYPES
                and (size := sys.getsizeof(value)) > COPIED_BYTES_PER_STEP
            ):
                self._large_values[name] = value
                if previous.get(name, value) is not value:
                    self.count += CHECKPOINT_INTERVAL * size // COPIED_BYTES_PER_STEP
