"""The trace under a failure, and the hints that it or an exception proves."""

import ast
import re
from collections.abc import Callable, Collection, Iterator
from dataclasses import replace

from riskbattle.tracing.evaluation import HIDDEN
from riskbattle.tracing.recorder import MAX_STEPS, record_calls
from riskbattle.tracing.recording import Recording, Step, read_listing
from riskbattle.tracing.results import CallResult, Location, StepLimitExceeded
from riskbattle.tracing.values import format_value

from .failures import Call, Criterion, Failure, copy_arguments

ENDLESS_TRACE_STEPS = 150  # recorded
ENDLESS_TRACE_LIMIT = 1_000  # monitored, which keeps a growing value small
MIN_CONSTANT_TESTS = 5  # evaluations of a while condition, all with the same values
FLOAT_HINT = "A float has a point, even when it is whole. int() removes it."
OVERLOAD_HINT = (
    "Python keeps only the last def of a name, so one function has to serve every call. "
    "A parameter with a default value may be left out."
)
STATE_HINT = (
    "On its own, the same call is right. Its result depends on more than its parameters: on "
    "something kept from an earlier call, or on chance."
)
UNCALLED_HINT = "A function runs only when () follows its name."
# CPython gives the operand types of a TypeError only in its message, so these match that.
EXCEPTION_HINTS: list[tuple[type[BaseException], str, str]] = [
    (SystemExit, "", "exit() ends the whole program. A function ends with return."),
    (
        UnboundLocalError,
        "",
        "A variable that a function changes is its own, even if one outside has the same name. "
        "Does it get a first value inside the function, before this line?",
    ),
    (NameError, "", "Nothing has that name yet. Is it misspelt, or not yet imported or defined?"),
    (IndexError, "^(list|tuple) .*out of range", "That position is past the end of the list."),
    (
        TypeError,
        "'NoneType'",
        "One of the values is None. If it is a parameter that was left out, use it only after a "
        "test such as: if c is not None. If a call gave it, that function returns no value.",
    ),
    (
        TypeError,
        "'str' object cannot be|'str' and 'int'|'int' and 'str'",
        "One of the values is text, where a number is needed. int() turns digits into a number.",
    ),
    (TypeError, "can only concatenate str", "+ cannot join text to a number."),
    (TypeError, "'function'", f"One of the values is a function. {UNCALLED_HINT}"),
]


def explain_failure(
    failure: Failure, helper_names: Collection[str]
) -> tuple[Failure, Recording | None]:
    """Return `failure` with any hint that is proved, and its trace if its call is repeatable.

    The trace does not enter `helper_names`, which have passed their own checks.
    """
    if not failure.call or not failure.result:
        return failure, None
    recording = _record_call(failure.call, failure.result, helper_names)
    steps = recording.steps if recording else []
    hints = [
        *(find(steps) for find, criteria in TRACE_CAUSES.items() if criteria & {*failure.criteria}),
        failure.hint,
        _explain_exception(failure.result, steps),
        _explain_value(failure.result, steps) if Criterion.VALUE in failure.criteria else "",
    ]
    return replace(failure, hint=next(filter(None, hints), "")), recording


def _record_call(call: Call, result: CallResult, helper_names: Collection[str]) -> Recording | None:
    """Record `call` twice. Return a recording only if both are alike, and end as `result` did."""
    is_endless = isinstance(result.exception, StepLimitExceeded)
    first, second = (
        record_calls(
            call.function,
            list(map(copy_arguments, [*call.earlier_calls, call.arguments])),
            allowlist=call.allowlist,
            input_lines=call.input_lines,
            seed=call.seed,
            dice=call.dice or None,
            limit=ENDLESS_TRACE_LIMIT if is_endless else call.limit,
            step_over=() if call.name in helper_names else helper_names,
            run_to_end=not is_endless,
            max_steps=ENDLESS_TRACE_STEPS if is_endless else MAX_STEPS,
        )
        for _ in range(2)
    )
    results = result, first.result, second.result
    endings = {(format_value(ending.value), type(ending.exception)) for ending in results}
    events = [[step.event + step.output for step in trace.steps] for trace in (first, second)]
    return first if len(endings) == 1 and events[0] == events[1] else None


def _explain_exception(result: CallResult, steps: list[Step]) -> str:
    exception = result.exception
    if isinstance(exception, StepLimitExceeded) and result.location:
        return _find_constant_condition(steps, result.location)
    for exception_type, pattern, hint in EXCEPTION_HINTS:
        if isinstance(exception, exception_type):
            message = next((text for text in exception.args if isinstance(text, str)), "")
            if re.search(pattern, message):
                return hint
    return ""


def _explain_value(result: CallResult, steps: list[Step]) -> str:
    """Return a hint for a call that returned a function, or None."""
    if callable(result.value):
        return f"That is a function, and not its result. {UNCALLED_HINT}"
    if result.exception is not None or result.value is not None or not steps:
        return ""
    statement = steps[-1].statement
    if isinstance(statement, ast.Return) and statement.value:
        return f"On line {statement.lineno}, {ast.unparse(statement)} has the value None."
    if result.has_output:
        return "print shows a value to a person. return hands it to the code that made the call."
    return "Follow that call through your code. Does it reach a return with a value?"


def _list_nodes[T](steps: list[Step], node_type: type[T]) -> Iterator[tuple[T, Step]]:
    """Yield each evaluated expression of `node_type`, with its step."""
    for step in steps:
        yield from ((node, step) for node in step.values if isinstance(node, node_type))


def _find_uncalled_function(steps: list[Step]) -> str:
    for comparison, step in _list_nodes(steps, ast.Compare):
        for operand in comparison.left, *comparison.comparators:
            if step.values.get(operand) is HIDDEN and isinstance(comparison.ops[0], ast.Eq):
                return (
                    f"In {ast.unparse(comparison)}, {ast.unparse(operand)} is a function and not "
                    f"its result. {UNCALLED_HINT}"
                )
    return ""


def _find_return_in_loop(steps: list[Step]) -> str:
    statements = [step.statement for step in steps]
    for loop in statements:
        if not isinstance(loop, ast.For | ast.While) or statements.count(loop) > 1:
            continue
        for statement in loop.body:
            if isinstance(statement, ast.Return) and statement in statements:
                return (
                    f"Line {statement.lineno}, {ast.unparse(statement)}, is inside the loop, so "
                    "the function ends on the loop's first turn. Is it indented too far?"
                )
    return ""


def _find_text_compared_with_number(steps: list[Step]) -> str:
    for comparison, step in _list_nodes(steps, ast.Compare):
        values = [
            step.values.get(operand) for operand in (comparison.left, *comparison.comparators)
        ]
        if "-1" in values and -1 in values:
            return (
                "input returns text, and the text '-1' never equals the number -1. "
                "Turn it into a number with int() before you compare."
            )
    return ""


def _find_second_battle_in_elif(steps: list[Step]) -> str:
    def list_calls(statement: ast.If) -> set[str]:
        calls = (node for node in ast.walk(statement.test) if isinstance(node, ast.Call))
        return {ast.unparse(call) for call in calls if not call.args}

    branches = [step.statement for step in steps if isinstance(step.statement, ast.If)]
    for first in branches:
        second = first.orelse[0] if first.orelse else None
        if isinstance(second, ast.If) and second in branches:
            for call in list_calls(first) & list_calls(second):
                return (
                    f"The if and the elif each call {call}, so they test different battles. "
                    "Call it once, and keep its result in a variable."
                )
    return ""


def _find_repeated_seed(steps: list[Step]) -> str:
    seeds = [
        (call.lineno, ast.unparse(call))
        for call, _ in _list_nodes(steps, ast.Call)
        if ast.unparse(call.func).split(".")[-1] == "seed" and call.args
    ]
    for line, call in seeds:
        if seeds.count((line, call)) > 1:
            return (
                f"{call} on line {line} runs again and again, and each time it starts the same "
                "rolls over. Take it out."
            )
    return ""


def _find_constant_condition(steps: list[Step], location: Location) -> str:
    """Return a hint if the endless loop at `location` tests the same values on every iteration."""
    listing = read_listing(location.code)
    steps = [step for step in steps if (step.listing, step.lines.start) == (listing, location.line)]
    loop = next((step.statement for step in steps if isinstance(step.statement, ast.While)), None)
    tests = [step.values for step in steps if step.statement is loop]
    if not loop or len(tests) < MIN_CONSTANT_TESTS or any(values != tests[0] for values in tests):
        return ""
    names = dict.fromkeys(node.id for node in tests[0] if isinstance(node, ast.Name))
    if not names or not tests[0].get(loop.test):
        return ""
    return (
        f"Turn after turn, {ast.unparse(loop.test)} has the same values. "
        f"What in the loop should change {' or '.join(names)}?"
    )


# Each cause, with the criteria whose failure it explains.
TRACE_CAUSES: dict[Callable[[list[Step]], str], set[str]] = {
    _find_uncalled_function: {Criterion.VALUE, Criterion.COUNT, Criterion.LOSSES},
    _find_return_in_loop: {Criterion.VALUE, Criterion.COUNT, Criterion.REPEATS},
    _find_text_compared_with_number: {Criterion.VALUE, Criterion.EXITS},
    _find_second_battle_in_elif: {Criterion.COUNT},
    _find_repeated_seed: {Criterion.VALUE, Criterion.DICE},
}
