"""The result of one monitored call, and its description."""

import linecache
import os
import traceback
from collections.abc import Sequence
from dataclasses import dataclass
from types import CodeType
from typing import Any, NamedTuple

from riskbattle.tracing.values import format_value

MAX_TEXT_LENGTH = 200


class ExecutionAborted(BaseException):
    """The monitor ended a call."""


class StepLimitExceeded(ExecutionAborted):
    """Raised when a call exceeds its step limit, which is the argument."""


class InputExhausted(ExecutionAborted):
    """The code read a line of input after the last scripted one."""


class Location(NamedTuple):
    code: CodeType
    line: int

    def __str__(self) -> str:
        text = linecache.getline(self.code.co_filename, self.line).strip()[:MAX_TEXT_LENGTH]
        filename = os.path.basename(self.code.co_filename)  # a cell's is a number, or is in <>
        of_file = f" of {filename}" if filename[:1].isalpha() else ""
        in_function = "" if self.code.co_name.startswith("<") else f", in {self.code.co_name}"
        return f"Your line {self.line}{of_file}{in_function}" + (f":\n    {text}" if text else ".")


@dataclass(slots=True)
class CallResult:
    value: Any = None
    exception: BaseException | None = None
    location: Location | None = None  # the student's line that raised, or the endless loop
    has_output: bool = False  # since its last input


def format_call(name: str, arguments: Sequence[object]) -> str:
    return f"{name}({', '.join(map(format_value, arguments))})"


def format_exception(exception: BaseException) -> str:
    """Return the last line of Python's own traceback, with its "Did you mean" suggestion."""
    summary = traceback.TracebackException.from_exception(exception, lookup_lines=False)
    summary.__notes__ = None
    return list(summary.format_exception_only())[-1].strip()[:MAX_TEXT_LENGTH]


def describe_result(result: CallResult) -> str:
    """Return the predicate of a sentence whose subject is the call, then the line at fault."""
    match result.exception:
        case None:
            return f"returned {format_value(result.value)}."
        case StepLimitExceeded(args=[limit]):
            text = f"was still running after {limit:,} steps, so it was stopped."
        case InputExhausted():
            text = "waited for somebody to type."
        case SystemExit():
            text = "tried to end the whole program."
        case exception:
            text = f"raised {format_exception(exception)}"
    return f"{text}\n{result.location}" if result.location else text
