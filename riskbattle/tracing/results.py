"""The result of one monitored call, and its description for a student."""

import linecache
import os
import traceback
from collections.abc import Sequence
from types import CodeType
from typing import Any, NamedTuple

from riskbattle.tracing.values import format_value

MAX_TEXT_LENGTH = 200


class ExecutionAborted(BaseException):
    """The monitor ended a call. It is not an Exception, so `except Exception` cannot catch it."""


class StepLimitExceeded(ExecutionAborted):
    """The call exceeded its step limit, which is this exception's argument."""


class InputExhausted(ExecutionAborted):
    """The code read a line of input after the last scripted one."""


class Location(NamedTuple):
    """A line of a student's code. `line` is numbered from the top of its cell or file."""

    code: CodeType
    line: int

    def __str__(self) -> str:
        heading = f"Your line {self.line}"
        filename = os.path.basename(self.code.co_filename)
        if filename[:1].isalpha():  # a cell's file name is a number, or is in <>
            heading += f" of {filename}"
        if not self.code.co_name.startswith("<"):
            heading += f", in {self.code.co_name}"
        source = linecache.getline(self.code.co_filename, self.line).strip()
        if not source:
            return f"{heading}."
        return f"{heading}:\n    {source[:MAX_TEXT_LENGTH]}"


class CallResult(NamedTuple):
    """How a call ended: it returned `value`, unless `exception` is set."""

    value: Any = None
    exception: BaseException | None = None
    location: Location | None = None  # the student's line that raised, or the endless loop
    has_output: bool = False  # whether the call printed anything after its last input


def format_call(name: str, arguments: Sequence[object]) -> str:
    """Return the call of the function `name` with `arguments`, as source code.

    >>> format_call("biggest_die", [1, 5])
    'biggest_die(1, 5)'
    """
    return f"{name}({', '.join(map(format_value, arguments))})"


def format_exception(exception: BaseException) -> str:
    """Return the last line of the traceback of `exception`, with its "Did you mean" suggestion."""
    summary = traceback.TracebackException.from_exception(exception, lookup_lines=False)
    summary.__notes__ = None
    lines = list(summary.format_exception_only())
    return lines[-1].strip()[:MAX_TEXT_LENGTH]


def describe_result(result: CallResult) -> str:
    """Return the end of a sentence that starts with the call, then the location of `result`.

    >>> describe_result(CallResult(value=4))
    'returned 4.'
    """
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
    if result.location is None:
        return text
    return f"{text}\n{result.location}"
