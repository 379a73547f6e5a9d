"""Hints that any function can get. Each is given only where an exception or a trace proves it."""

import ast
import re
from collections.abc import Callable, Iterator

from riskbattle.classroom.checks.failures import CheckFailure, Kind
from riskbattle.tracing.evaluation import HIDDEN
from riskbattle.tracing.recording import Step, read_listing
from riskbattle.tracing.results import Location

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
KIND_HINTS = {
    Kind.EXITED: "exit() ends the whole program. A function ends with return.",
    Kind.PRINTED_ONLY: (
        "print shows a value to a person. return hands it to the code that made the call."
    ),
    Kind.NO_RETURN: "Follow that call through your code. Does it reach a return with a value?",
}
# CPython gives the operand types of a TypeError only in its message, so these match that.
EXCEPTION_HINTS: list[tuple[type[Exception], str, str]] = [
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
        "One of the values is None. A parameter holds that when it is left out and its default "
        "is None, and a function gives it when it reaches no return.",
    ),
    (
        TypeError,
        "'str' object cannot be|'str' and 'int'|'int' and 'str'",
        "One of the values is text, where a number is needed. int() turns digits into a number.",
    ),
    (TypeError, "can only concatenate str", "+ cannot join text to a number."),
    (TypeError, "'function'", "One of the values is a function. It runs only when () follows it."),
]


def find_hint(failure: CheckFailure, steps: list[Step]) -> str:
    """Return the failure's own hint, or else one that its exception or its trace proves."""
    if failure.hint:
        return failure.hint
    for find_cause, kinds in TRACE_CAUSES.items():
        if failure.kind in kinds and (hint := find_cause(steps)):
            return hint
    if failure.kind is Kind.DID_NOT_FINISH and failure.result and failure.result.location:
        return _find_constant_condition(steps, failure.result.location)
    exception = failure.exception
    for exception_type, pattern, hint in EXCEPTION_HINTS:
        if isinstance(exception, exception_type):
            message = next((text for text in exception.args if isinstance(text, str)), "")
            if re.search(pattern, message):
                return hint
    return KIND_HINTS.get(failure.kind, "")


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
                    "its result. A function runs only when () follows its name."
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
                    f"The return on line {statement.lineno} is inside the loop, so the function "
                    "ends on the loop's first turn. Is it indented too far?"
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
    steps = [each for each in steps if (each.listing, each.lines.start) == (listing, location.line)]
    loop = next((step.statement for step in steps if isinstance(step.statement, ast.While)), None)
    tests = [step.values for step in steps if step.statement is loop]
    if not loop or len(tests) < MIN_CONSTANT_TESTS or any(each != tests[0] for each in tests):
        return ""
    names = dict.fromkeys(node.id for node in tests[0] if isinstance(node, ast.Name))
    if not names or not tests[0].get(loop.test):
        return ""
    return (
        f"Turn after turn, {ast.unparse(loop.test)} has the same values. "
        f"What in the loop should change {' or '.join(names)}?"
    )


# Each cause, with the kinds of failure that it explains.
TRACE_CAUSES: dict[Callable[[list[Step]], str], set[Kind]] = {
    _find_uncalled_function: {Kind.UNOBSERVED, Kind.CONSTANT_REPORT, Kind.WRONG_FIGURES},
    _find_return_in_loop: {
        Kind.WRONG_COUNT,
        Kind.WRONG_VALUE,
        Kind.ENDED_EARLY,
        Kind.WRONG_INVASION,
    },
    _find_text_compared_with_number: {
        Kind.ASKED_FOR_INPUT,
        Kind.ASKED_AFTER_SENTINEL,
        Kind.REPORT_AFTER_SENTINEL,
    },
    _find_second_battle_in_elif: {Kind.WRONG_COUNT},
    _find_repeated_seed: {Kind.CONSTANT_DIE, Kind.REPEATED_DICE, Kind.CONSTANT_REPORT},
}
