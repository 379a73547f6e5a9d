"""Explaining a failure: its trace, and the hint that the trace or the exception proves."""

import ast
import re
from dataclasses import replace
from typing import NamedTuple

from riskbattle.classroom.assignment import HELPER_NAMES
from riskbattle.tracing.recorder import MAX_RECORDING_LENGTH, record_calls
from riskbattle.tracing.recording import Recording, Step
from riskbattle.tracing.results import CallResult, StepLimitExceeded
from riskbattle.tracing.values import format_value

from .calls import Call, copy_arguments
from .criteria import Criterion
from .failures import Failure, Mistake
from .trace_mistakes import UNCALLED_HINT, find_constant_condition, find_trace_mistake

ENDLESS_RECORDING_LENGTH = 150  # the steps of an endless call that are recorded
ENDLESS_TRACE_LIMIT = 1_000  # the steps that it may take, which keeps a growing value small

FLOAT_RESULT = Mistake(
    "it is a whole number",
    "A float has a decimal point, even when it is a whole number. int() removes it.",
)
KEPT_STATE = Mistake(
    "its result depends on earlier calls",
    "On its own, the same call is right. So its result depends on something that is kept from an "
    "earlier call, or on chance.",
)


class ExceptionHint(NamedTuple):
    """The `hint` for an exception of `exception_type` whose message matches `pattern`."""

    exception_type: type[BaseException]
    pattern: str
    hint: str


# CPython gives the operand types of a TypeError only in its message.
EXCEPTION_HINTS = [
    ExceptionHint(SystemExit, "", "exit() ends the whole program. A function ends with return."),
    ExceptionHint(
        NameError, "", "Nothing has that name yet. Is it misspelt, or not yet imported or defined?"
    ),
    ExceptionHint(
        IndexError,
        "^(list|tuple) .*out of range",  # "list index out of range"
        "That position is past the end of the list.",
    ),
    ExceptionHint(
        TypeError,
        "'NoneType'",
        "One of the values is None. If it is a parameter that was left out, use it only after a "
        "test such as: if c is not None. If it came from a call, that function has no return "
        "value.",
    ),
    ExceptionHint(
        TypeError,
        "can only concatenate str",
        "+ cannot join text to a number. Is a number in quotes? In print, put a comma between "
        "text and a number.",
    ),
    ExceptionHint(
        TypeError,
        "'str' object cannot be|'str' and 'int'|'int' and 'str'",
        "One of the values is text, where a number is needed. Text has quotes, or comes from "
        "input(). int() turns digits into a number.",
    ),
    ExceptionHint(TypeError, "'function'", f"One of the values is a function. {UNCALLED_HINT}"),
]
# "cannot access local variable 'ties' where it is not associated with a value"
UNBOUND_VARIABLE = re.compile(r"variable '(\w+)'")


class Explanation(NamedTuple):
    """A failure with any hint that is proved, and the trace of its call if that is repeatable."""

    failure: Failure
    recording: Recording | None


def explain_failure(failure: Failure) -> Explanation:
    """Run the call of `failure` again to trace it, and return the failure with the best hint."""
    if failure.call is None or failure.result is None:
        return Explanation(failure, None)
    recording = _record_repeatable_call(failure.call, failure.result)
    steps = recording.steps if recording else []
    return Explanation(_add_hint(failure, failure.result, steps), recording)


def _add_hint(failure: Failure, result: CallResult, steps: list[Step]) -> Failure:
    """Return `failure` with the most specific hint: its trace's, its own, or its result's."""
    if mistake := find_trace_mistake(failure, steps):
        return failure.attribute_to(mistake)
    if failure.hint:
        return failure
    if isinstance(result.exception, StepLimitExceeded) and failure.location:
        return failure.attribute_to(find_constant_condition(steps, failure.location))
    if failure.is_exception:
        return replace(failure, hint=_explain_exception(result))
    if Criterion.VALUE in failure.criteria and Criterion.HEADER in failure.criteria:
        return failure.attribute_to(_explain_missing_value(result, steps))
    return failure


def _record_repeatable_call(call: Call, result: CallResult) -> Recording | None:
    """Record `call` twice. Return a recording only if both are alike, and end as `result` did."""
    is_endless = isinstance(result.exception, StepLimitExceeded)
    first = _record_call(call, is_endless)
    second = _record_call(call, is_endless)
    summaries = {_summarize_result(each) for each in (result, first.result, second.result)}
    if len(summaries) == 1 and _list_events(first) == _list_events(second):
        return first
    return None


def _record_call(call: Call, is_endless: bool) -> Recording:
    all_arguments = [*call.earlier_calls, call.arguments]
    return record_calls(
        call.function,
        [copy_arguments(arguments) for arguments in all_arguments],
        allowlist=call.allowlist,
        input_lines=call.input_lines,
        seed=call.seed,
        dice=call.dice or None,
        step_limit=ENDLESS_TRACE_LIMIT if is_endless else call.step_limit,
        step_over=() if call.name in HELPER_NAMES else HELPER_NAMES,  # those have their own checks
        run_to_end=not is_endless,
        max_length=ENDLESS_RECORDING_LENGTH if is_endless else MAX_RECORDING_LENGTH,
    )


def _summarize_result(result: CallResult) -> tuple[str, type]:
    return format_value(result.value), type(result.exception)


def _list_events(recording: Recording) -> list[str]:
    return [step.event + step.output for step in recording.steps]


def _explain_exception(result: CallResult) -> str:
    exception = result.exception
    assert exception is not None
    message = next((text for text in exception.args if isinstance(text, str)), "")
    if isinstance(exception, UnboundLocalError):
        return _explain_unbound_variable(message, exception)
    for exception_type, pattern, hint in EXCEPTION_HINTS:
        if isinstance(exception, exception_type) and re.search(pattern, message):
            return hint
    return ""


def _explain_unbound_variable(message: str, exception: UnboundLocalError) -> str:
    match = UNBOUND_VARIABLE.search(message)
    traceback = exception.__traceback__
    if match is None or traceback is None:
        return ""
    while traceback.tb_next:
        traceback = traceback.tb_next
    name = match[1]
    advice = "give it a first value inside the function, before this line."
    if name in traceback.tb_frame.f_globals:
        return f"The function assigns to {name}, so it cannot use the {name} outside: {advice}"
    return f"{name} has no value when this line runs. If the name is not misspelt, {advice}"


def _explain_missing_value(result: CallResult, steps: list[Step]) -> Mistake | None:
    """Return the mistake of a call that returned None, or a function, in place of a value."""
    if callable(result.value):
        hint = f"That is a function, and not its result. {UNCALLED_HINT}"
        return Mistake("a function is not called", hint)
    if result.value is not None or not steps:
        return None
    statement = steps[-1].statement
    if isinstance(statement, ast.Return) and statement.value:
        hint = f"On line {statement.lineno}, {ast.unparse(statement)} has the value None."
        return Mistake("the value after return is None", hint)
    if result.has_output:
        hint = "print shows a value to a person. return gives it to the code that made the call."
        return Mistake("it prints in place of returning", hint)
    hint = "Follow that call through your code. Does it reach a return with a value?"
    return Mistake("it ends without a return", hint)
