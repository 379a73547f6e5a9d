"""Counting the calls that a student's code makes: of the four utilities, and of riskbattle."""

import os
from collections import Counter
from collections.abc import Mapping
from types import CodeType, FrameType

from riskbattle.classroom.assignment import UTILITY_ROLES
from riskbattle.tracing.events import EVENTS, Handlers
from riskbattle.tracing.introspection import PACKAGE_DIRECTORY

# The monitor's replacements for input() and other built-ins are here.
TRACING_DIRECTORY = os.path.join(PACKAGE_DIRECTORY, "tracing")


class CallCounter:
    """A monitor's observer. `roles` maps the student's name for each function to its role."""

    def __init__(self, roles: Mapping[str, str]) -> None:
        self.student_names: set[str] = set()  # of the student's functions that ran
        self.package_names: set[str] = set()  # of riskbattle's functions that those called
        self._roles = roles
        self._student_code_ids: set[int] = set()
        self._call_counts: Counter[str] = Counter()  # these include calls that a cache answers
        self._start_counts: Counter[str] = Counter()  # these include calls that `map` makes

    def get_call_counts(self) -> Counter[str]:
        """Return the number of calls of each role, except the calls that a utility made."""
        return self._call_counts | self._start_counts  # the higher count of each

    def subscribe(self, frame: FrameType, is_student: bool) -> Handlers:
        """Return the handlers for the code that `frame` is the first to run."""
        code = frame.f_code
        if is_student:
            self._student_code_ids.add(id(code))
            self.student_names.add(code.co_name)
        elif _is_package_code(code) and self._is_called_by_student(frame):
            self.package_names.add(code.co_qualname)

        if self._is_utility(frame):
            return {EVENTS.PY_START: self._count_start}
        if is_student:
            return {EVENTS.CALL: self._count_call}
        return {}

    def _is_called_by_student(self, frame: FrameType) -> bool:
        return frame.f_back is not None and id(frame.f_back.f_code) in self._student_code_ids

    def _is_utility(self, frame: FrameType) -> bool:
        return self._roles.get(frame.f_code.co_name) in UTILITY_ROLES

    def _count_start(self, frame: FrameType, _: object) -> None:
        if frame.f_back and not self._is_utility(frame.f_back):
            self._start_counts[self._roles[frame.f_code.co_name]] += 1

    def _count_call(self, frame: FrameType, function: object) -> None:
        function_name = getattr(function, "__name__", None)
        for name, role in self._roles.items():
            if name == function_name or frame.f_globals.get(name) is function:
                self._call_counts[role] += 1


def _is_package_code(code: CodeType) -> bool:
    filename = code.co_filename
    return filename.startswith(PACKAGE_DIRECTORY) and not filename.startswith(TRACING_DIRECTORY)
