"""A failed check as data, and the failures that any function can have."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple, Self

from riskbattle.common.formatting import format_count
from riskbattle.tracing.introspection import Function, accepts_argument_count
from riskbattle.tracing.results import (
    CallResult,
    InputExhausted,
    Location,
    StepLimitExceeded,
    describe_result,
    format_exception,
)
from riskbattle.tracing.values import format_value

from .calls import Call
from .criteria import FUNCTION_CRITERIA, Criteria, Criterion
from .matching import describe_first_difference, get_type, has_type_of
from .transcript import Transcript

NOT_ATTEMPTED = "Not attempted"
NOT_CHECKED = "Not checked"
NOT_WRITTEN = "is not written yet"
# The verdict and the symptom for each exception that is not an ordinary error.
SPECIAL_EXCEPTIONS: dict[type[BaseException], tuple[str, str]] = {
    NotImplementedError: (NOT_ATTEMPTED, NOT_WRITTEN),
    StepLimitExceeded: ("Did not finish", "does not finish"),
    InputExhausted: ("Asked for input", "waits for input"),
    SystemExit: ("Called exit()", "calls exit()"),
}


class Mistake(NamedTuple):
    """A known mistake."""

    summary: str  # for the teacher, in the same words for every student who makes it
    hint: str  # for the student


@dataclass(frozen=True, kw_only=True)
class Failure:
    """An observation that contradicts the exercise. `str()` gives its details and its hint."""

    verdict: str  # the heading, such as "Wrong value"
    symptom: str  # a predicate, such as "returns a wrong value"
    details: str  # the evidence, in sentences
    diagnosis: str = ""  # what separates this mistake from others with the same symptom
    hint: str = ""  # only if the evidence proves it
    criteria: Criteria = (Criterion.VALUE,)  # the first decides its step in the checklist
    call: Call | None = None  # with `result`, if one call shows the failure
    result: CallResult | None = None
    is_exception: bool = False  # the failure is `result.exception`, not something before it
    is_structural: bool = False  # the behaviour is right, but the assignment asks for other code
    transcript: Transcript | None = None

    @property
    def cause(self) -> str:
        """A readable key that two failures share only if their mistake is the same."""
        if self.diagnosis:
            return f"{self.symptom}: {self.diagnosis}"
        return self.symptom

    @property
    def location(self) -> Location | None:
        """The student's line that raised, or the endless loop, if the failure is an exception."""
        if self.is_exception and self.result:
            return self.result.location
        return None

    def attribute_to(self, mistake: Mistake | None) -> Self:
        """Return a copy that has the summary and the hint of `mistake`, if there is one."""
        if mistake is None:
            return self
        return replace(self, diagnosis=mistake.summary, hint=mistake.hint)

    def __str__(self) -> str:
        if self.hint:
            return f"{self.details}\nHint: {self.hint}"
        return self.details


def check_parameters(function: Function, argument_count: int) -> Failure | None:
    """Return a failure unless `function` can be called with `argument_count` arguments."""
    if accepts_argument_count(function, argument_count):
        return None
    values = format_count(argument_count, "value") if argument_count else "no values"
    return Failure(
        verdict="Wrong parameters",
        symptom="has the wrong parameters",
        details=f"The check calls it with {values}, but its def line does not allow that.",
        criteria=FUNCTION_CRITERIA,
    )


def create_exception_failure(call: Call, result: CallResult, criteria: Criteria) -> Failure:
    """Return the failure of `criteria` for a `call` whose `result` is an exception."""
    assert result.exception is not None
    exception_type = type(result.exception)
    diagnosis = ""
    if exception_type in SPECIAL_EXCEPTIONS:
        verdict, symptom = SPECIAL_EXCEPTIONS[exception_type]
    else:
        verdict = "Raised an error"
        symptom = f"raises {exception_type.__name__}"
        diagnosis = format_exception(result.exception).partition(": ")[2]
    return Failure(
        verdict=verdict,
        symptom=symptom,
        diagnosis=diagnosis,
        details=f"{call} {describe_result(result)}",
        criteria=criteria,
        call=call,
        result=result,
        is_exception=True,
    )


def create_result_failure(call: Call, result: CallResult, expected: Any) -> Failure:
    """Return the failure for a `call` whose `result` is not the value `expected`."""
    if result.exception is not None or not has_type_of(result.value, expected):
        requirement = f"the {get_type(expected).__name__} {format_value(expected)}"
        return create_type_failure(call, result, requirement)
    actual_text = format_value(result.value)
    details = f"{call} returned {actual_text}, but should return {format_value(expected)}."
    return Failure(
        verdict="Wrong value",
        symptom="returns a wrong value",
        diagnosis=f"{call} returns {actual_text}",
        details=details + describe_first_difference(result.value, expected),
        call=call,
        result=result,
    )


def create_type_failure(call: Call, result: CallResult, requirement: str) -> Failure:
    """Return the failure for a `call` whose `result` is an exception, or has the wrong type.

    `requirement` says what the call should return, such as "True or False".
    """
    if result.exception is not None:
        return create_exception_failure(call, result, FUNCTION_CRITERIA)
    if result.value is None:
        verdict = "Returned None"
        symptom = "returns None"
        actual_text = "None"
    else:
        type_name = get_type(result.value).__name__
        verdict = "Wrong type"
        symptom = f"returns a value of type {type_name}"
        actual_text = f"{format_value(result.value)}, of type {type_name}"
    return Failure(
        verdict=verdict,
        symptom=symptom,
        details=f"{call} returned {actual_text}. It should return {requirement}.",
        criteria=FUNCTION_CRITERIA,
        call=call,
        result=result,
    )


def match_mistake[T](
    mistakes: Mapping[T, Mistake], is_match: Callable[[T], bool]
) -> Mistake | None:
    """Return the mistake whose wrong behaviour, its key in `mistakes`, satisfies `is_match`.

    Return None if no mistake matches, or if the evidence cannot separate two that do.
    """
    matching = {mistake for behaviour, mistake in mistakes.items() if is_match(behaviour)}
    return matching.pop() if len(matching) == 1 else None


def find_first_failure[T](
    judge: Callable[[T], Failure | None], observations: Iterable[T]
) -> Failure | None:
    """Return the first failure that `judge` finds in any of `observations`."""
    for observation in observations:
        if failure := judge(observation):
            return failure
    return None


def indent_lines(lines: Sequence[str]) -> str:
    """Return `lines` as an indented block that can follow a colon."""
    return "".join(f"\n    {line}" for line in lines or ["(nothing)"])
