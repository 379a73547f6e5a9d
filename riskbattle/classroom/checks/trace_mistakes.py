"""The mistakes that a recorded trace proves.

To add one, write a function from the trace's steps to a Mistake or None, and list it in
`TRACE_RULES` with the criteria whose failure it explains.
"""

import ast
from collections.abc import Callable, Iterator
from typing import NamedTuple

from riskbattle.common.parsing import SENTINEL
from riskbattle.tracing.evaluation import HIDDEN
from riskbattle.tracing.recording import Step, read_listing
from riskbattle.tracing.results import Location

from .criteria import Criterion
from .failures import Failure, Mistake

MIN_CONSTANT_TESTS = 5  # evaluations of a while condition, all with the same values
UNCALLED_HINT = "A function runs only when () follows its name."


class TraceRule(NamedTuple):
    """A function that finds a mistake in a trace, and the criteria that this mistake breaks."""

    find_mistake: Callable[[list[Step]], Mistake | None]
    criteria: set[Criterion]


def find_trace_mistake(failure: Failure, steps: list[Step]) -> Mistake | None:
    """Return the first mistake that `steps` prove, and that can be the cause of `failure`."""
    for rule in TRACE_RULES:
        if rule.criteria.isdisjoint(failure.criteria):
            continue
        if mistake := rule.find_mistake(steps):
            return mistake
    return None


def find_constant_condition(steps: list[Step], location: Location) -> Mistake | None:
    """Return a mistake if the endless loop at `location` tests the same values every time."""
    tests = _list_loop_tests(steps, location)
    if len(tests) < MIN_CONSTANT_TESTS:
        return None
    loop = tests[0].statement
    assert isinstance(loop, ast.While)
    values = tests[0].values
    if not values.get(loop.test) or any(test.values != values for test in tests):
        return None
    names = dict.fromkeys(node.id for node in values if isinstance(node, ast.Name))
    if not names:
        return None
    return Mistake(
        "nothing in the loop changes its condition",
        f"In every iteration, {ast.unparse(loop.test)} has the same values. "
        f"What in the loop should change {' or '.join(names)}?",
    )


def _list_loop_tests(steps: list[Step], location: Location) -> list[Step]:
    """Return the steps in which the while loop at `location` evaluated its condition."""
    listing = read_listing(location.code)
    tests = []
    for step in steps:
        is_at_location = step.listing == listing and step.lines.start == location.line
        if is_at_location and isinstance(step.statement, ast.While):
            tests.append(step)
    return tests


def _iterate_nodes[T](steps: list[Step], node_type: type[T]) -> Iterator[tuple[T, Step]]:
    """Yield each evaluated expression of `node_type`, with its step."""
    for step in steps:
        for node in step.values:
            if isinstance(node, node_type):
                yield node, step


def _list_operands(comparison: ast.Compare) -> list[ast.expr]:
    return [comparison.left, *comparison.comparators]


def _find_uncalled_function(steps: list[Step]) -> Mistake | None:
    """Find `one_battle == 1`."""
    for comparison, step in _iterate_nodes(steps, ast.Compare):
        if not isinstance(comparison.ops[0], ast.Eq):
            continue
        for operand in _list_operands(comparison):
            if step.values.get(operand) is HIDDEN:
                return Mistake(
                    "a function is not called",
                    f"In {ast.unparse(comparison)}, {ast.unparse(operand)} is a function and not "
                    f"its result. {UNCALLED_HINT}",
                )
    return None


def _find_return_in_loop(steps: list[Step]) -> Mistake | None:
    """Find a `return`, directly in the body of a loop, that ended its first iteration."""
    statements = [step.statement for step in steps]
    for loop in statements:
        if not isinstance(loop, ast.For | ast.While) or statements.count(loop) > 1:
            continue
        for statement in loop.body:
            if isinstance(statement, ast.Return) and statement in statements:
                return Mistake(
                    "return is inside the loop",
                    f"Line {statement.lineno}, {ast.unparse(statement)}, is inside the loop, so "
                    "the function ends in the first iteration. Is it indented too far?",
                )
    return None


def _find_text_compared_with_sentinel(steps: list[Step]) -> Mistake | None:
    """Find a comparison of the number -1 with the text "-1"."""
    for comparison, step in _iterate_nodes(steps, ast.Compare):
        operands = _list_operands(comparison)
        values = [step.values.get(operand) for operand in operands]
        if str(SENTINEL) not in values or SENTINEL not in values:
            continue
        text_operand = operands[values.index(str(SENTINEL))]
        if isinstance(text_operand, ast.Constant):
            return Mistake(
                "-1 is in quotes",
                f"On line {comparison.lineno}, the quotes make '-1' text, and text never equals "
                "the number -1. Remove the quotes.",
            )
        return Mistake(
            "text is compared with the number -1",
            f"On line {comparison.lineno}, {ast.unparse(text_operand)} is text, and the text '-1' "
            "never equals the number -1. input() returns text, and int() turns it into a number.",
        )
    return None


def _find_second_battle_in_elif(steps: list[Step]) -> Mistake | None:
    """Find an `if` and its `elif` whose conditions both call a function with no arguments."""
    branches = [step.statement for step in steps if isinstance(step.statement, ast.If)]
    for branch in branches:
        next_branch = branch.orelse[0] if branch.orelse else None
        if not isinstance(next_branch, ast.If) or next_branch not in branches:
            continue
        if shared_calls := _list_plain_calls(branch.test) & _list_plain_calls(next_branch.test):
            return Mistake(
                "the if and the elif each fight a battle",
                f"The if and the elif each call {min(shared_calls)}, so they test different "
                "battles. Call it once, and keep its result in a variable.",
            )
    return None


def _list_plain_calls(expression: ast.expr) -> set[str]:
    """Return the source of each call in `expression` that has no arguments."""
    calls = [node for node in ast.walk(expression) if isinstance(node, ast.Call)]
    return {ast.unparse(call) for call in calls if not call.args}


def _find_repeated_seed(steps: list[Step]) -> Mistake | None:
    """Find a call such as `random.seed(1)` that runs more than once."""
    earlier_calls = set()
    for call, _ in _iterate_nodes(steps, ast.Call):
        function_name = ast.unparse(call.func).split(".")[-1]
        if function_name != "seed" or not call.args:
            continue
        if call in earlier_calls:
            return Mistake(
                "it sets the seed again and again",
                f"{ast.unparse(call)} on line {call.lineno} runs again and again. Each time, the "
                "same rolls start again. Remove it.",
            )
        earlier_calls.add(call)
    return None


TRACE_RULES = [
    TraceRule(_find_uncalled_function, {Criterion.VALUE, Criterion.COUNT, Criterion.LOSSES}),
    TraceRule(_find_return_in_loop, {Criterion.VALUE, Criterion.COUNT, Criterion.REPEATS}),
    TraceRule(_find_text_compared_with_sentinel, {Criterion.VALUE, Criterion.EXITS}),
    TraceRule(_find_second_battle_in_elif, {Criterion.COUNT}),
    TraceRule(_find_repeated_seed, {Criterion.VALUE, Criterion.DICE}),
]
