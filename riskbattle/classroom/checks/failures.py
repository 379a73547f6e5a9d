"""A failed check: the call that shows it, the criteria that it fails, and its words."""

import copy
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from enum import StrEnum, auto
from typing import Any

from riskbattle.common.formatting import format_count
from riskbattle.tracing.allowlist import Allowlist
from riskbattle.tracing.introspection import Function, accepts
from riskbattle.tracing.results import (
    CallResult,
    InputExhausted,
    StepLimitExceeded,
    describe_result,
    format_call,
)
from riskbattle.tracing.step_counter import STEP_LIMIT
from riskbattle.tracing.values import format_value

from .matching import get_type, has_type_of, locate_difference

SEED = 1  # checks roll the same dice every time, so the same code gets the same verdict
PROGRAM = "The program"  # the name of a Call that runs a whole file
NOT_ATTEMPTED, NOT_CHECKED = "Not attempted", "Not checked"
# The verdict and the cause, for each exception that is not an ordinary error.
EXCEPTION_HEADINGS = {
    NotImplementedError: (NOT_ATTEMPTED, "is not written yet"),
    StepLimitExceeded: ("Did not finish", "does not finish"),
    InputExhausted: ("Asked for input", "waits for input"),
    SystemExit: ("Called exit()", "calls exit()"),
}

type Arguments = tuple[Any, ...]


class Criterion(StrEnum):
    """One requirement of the assignment. So is the use of each utility, which goes by its name."""

    HEADER = auto()
    VALUE = auto()
    ASKS = auto()
    EXITS = auto()
    REPEATS = auto()
    COUNT = auto()
    DICE = auto()
    PROMPT = auto()
    WORDS = auto()
    LAYOUT = auto()
    LOSSES = auto()
    PERCENTS = auto()


FIGURES = Criterion.LOSSES, Criterion.PERCENTS
REPORT = Criterion.WORDS, Criterion.LAYOUT, *FIGURES
OUTPUT = *REPORT, Criterion.PROMPT
LOOPS = Criterion.ASKS, Criterion.EXITS, Criterion.REPEATS, Criterion.COUNT


@dataclass(slots=True)
class Call:
    """All that is needed to repeat one call of a student's function."""

    function: Function
    name: str
    arguments: Arguments = ()
    input_lines: Sequence[object] = ()
    dice: list[int] = field(default_factory=list)  # the face given to each draw from `random`
    earlier_calls: Sequence[Arguments] = ()
    limit: int = STEP_LIMIT
    seed: int = SEED
    allowlist: Allowlist | None = None  # if None, it is derived from `function`

    def __str__(self) -> str:
        text = PROGRAM if self.name == PROGRAM else format_call(self.name, self.arguments)
        if typed := [str(line) or "Enter" for line in self.input_lines]:
            shown = typed if len(typed) <= 6 else [*typed[:4], "...", typed[-1]]
            text += f", with {', then '.join(shown)} typed,"
        if len(self.earlier_calls) == 1:
            return f"After {format_call(self.name, self.earlier_calls[0])}, {text}"
        if self.earlier_calls:
            return f"After {len(self.earlier_calls):,} other calls, {text}"
        return text


@dataclass(frozen=True)
class Failure:
    """An observation that contradicts the exercise. No logic reads its words."""

    verdict: str
    cause: str  # a predicate, in the same words for every student who makes the mistake
    details: str
    call: Call | None = None  # with `result`, if one call shows the failure
    result: CallResult | None = None
    criteria: tuple[str, ...] = (Criterion.VALUE,)
    hint: str = ""  # only if the cause is proved
    is_structural: bool = False  # the behaviour is right, but the assignment asks for other code

    def __str__(self) -> str:
        return f"{self.details}\nHint: {self.hint}" if self.hint else self.details


def copy_arguments(arguments: Arguments) -> Arguments:
    """Copy mutable arguments, since a function may sort or empty a list."""
    return tuple([value if type(value) is int else copy.deepcopy(value) for value in arguments])


def check_parameters(function: Function, argument_count: int) -> list[Failure]:
    if accepts(function, argument_count):
        return []
    values = format_count(argument_count, "value") if argument_count else "no values"
    details = f"Its def line must let it be called with {values}."
    criteria = Criterion.HEADER, Criterion.VALUE
    return [Failure("Wrong parameters", "has the wrong parameters", details, criteria=criteria)]


def create_exception_failure(call: Call, result: CallResult) -> Failure:
    error_type: Any = type(result.exception)
    default = "Raised an error", f"raises {error_type.__name__}"
    verdict, cause = EXCEPTION_HEADINGS.get(error_type, default)
    return Failure(verdict, cause, f"{call} {describe_result(result)}", call, result)


def create_failure(call: Call, result: CallResult, expected: Any, required: str = "") -> Failure:
    """Describe a `result` that is not `expected`. `required` is for a result of the wrong type."""
    criteria, actual = (Criterion.HEADER, Criterion.VALUE), format_value(result.value)
    if result.exception is not None:
        return replace(create_exception_failure(call, result), criteria=criteria)
    if has_type_of(result.value, expected) and not required:
        details = f"{call} returned {actual}, but should return {format_value(expected)}."
        details += locate_difference(result.value, expected)
        return Failure("Wrong value", "returns a wrong value", details, call, result)
    verdict, cause = "Returned None", "returns None"
    if result.value is not None:
        verdict, cause = "Wrong type", "returns the wrong type"
        actual += f", of type {get_type(result.value).__name__}"
    required = required or f"the {get_type(expected).__name__} {format_value(expected)}"
    details = f"{call} returned {actual}. It should return {required}."
    return Failure(verdict, cause, details, call, result, criteria)


def match_mistake[T](mistakes: Mapping[T, str], is_match: Callable[[T], bool]) -> str:
    """Return the hint of the `mistakes` that behave like the student's code, if there is one."""
    hints = {hint for mistake, hint in mistakes.items() if is_match(mistake)}
    return hints.pop() if len(hints) == 1 else ""


def find_first[T](check: Callable[[T], Failure | None], items: Iterable[T]) -> Failure | None:
    return next(filter(None, map(check, items)), None)


def indent_lines(lines: Sequence[str]) -> str:
    return "".join(f"\n    {line}" for line in lines or ["(nothing)"])


def contrast_lines(actual: Sequence[str], expected: Sequence[str]) -> str:
    return f"printed:{indent_lines(actual)}\nIt should be:{indent_lines(expected)}"
