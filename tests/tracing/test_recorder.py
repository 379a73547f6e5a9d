import re
import runpy
from collections import Counter

import numpy as np
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from riskbattle.tracing.evaluation import HIDDEN, format_stage
from riskbattle.tracing.recorder import record_calls
from tests.student_code import SOLUTIONS, define_function


def record_code(code, *arguments, **options):
    return record_calls(define_function(code), [arguments], **options)


def list_events(code, *arguments, **options):
    return [step.event for step in record_code(code, *arguments, **options).steps]


def test_each_line_has_its_changes_and_its_condition():
    assert [
        (step.code, step.event) for step in record_code(SOLUTIONS["biggest_die"], 1, 5).steps
    ] == [
        ("def biggest_die(a, b, c=None):", "biggest_die starts; a = 1, b = 5, c = None"),
        ("biggest = a", "biggest = 1"),
        ("if b > biggest:", "the condition is True"),
        ("biggest = b", "biggest = 5"),
        ("if c is not None and c > biggest:", "the condition is False"),
        ("return biggest", "returns 5"),
    ]


@pytest.mark.parametrize(
    ("expression", "stages"),
    [
        ("a > b and a > 1", ["4 > 4 and [skipped: a > 1]", "False and [skipped: a > 1]", "False"]),
        ("max(a, second_die(a, 2))", ["max(4, second_die(4, 2))", "max(4, 2)", "4"]),
        ("1 if a else -b", ["1 if 4 else [skipped: -b]", "1"]),
        ("1 < a < 2 < b", ["1 < 4 < 2 < [skipped: b]", "False"]),
        ("(a - 5) ** 2", ["(4 - 5) ** 2", "(-1) ** 2", "1"]),
        (
            "[a, 1][0] + len([x for x in (a, b)])",
            ["[4, 1][0] + len([4, 4])", "[4, 1][0] + 2", "4 + 2", "6"],
        ),
    ],
)
def test_stages_replace_the_innermost_parts_first(expression, stages):
    step = record_code(f"def f(a, b):\n    return {expression}", 4, 4).steps[-1]
    assert list(map(format_stage, step.stages)) == [expression, *stages]


@pytest.mark.parametrize(
    ("statement", "stages"),
    [
        ("return dice + [dice.pop(0)]", ["dice + [6]", "[2, 4, 6]"]),
        ("return [dice] + [dice.pop()]", ["[dice] + [4]", "[[6, 2], 4]"]),
        ("return dice is dice[:]", ["False"]),
        ("return n is None", ["2 is None", "False"]),
        ("if 0 or n: pass", ["0 or 2", "2"]),
        ("if n == 1 or 6: pass", ["2 == 1 or 6", "False or 6", "6"]),
        ("while not (n and 5): pass", ["not (2 and 5)", "not 5", "False"]),
        ("if 0 if n else 1: pass", ["0 if 2 else [skipped: 1]", "0"]),
        ("return (1 - n).real", ["(1 - 2).real", "(-1).real", "-1"]),
        ("return dice[n - 1 :]", ["dice[2 - 1:]", "dice[1:]", "[2, 4]"]),
        ("assert n // 5, 'zero'", ["2 // 5", "0"]),
        ("return sum(x for x in dice)", ["12"]),
        ("for pair in enumerate(dice): pass", ["enumerate([6, 2, 4])"]),
        (
            "print(f'{n // 5 * 100:{n}}%')",
            [
                *("print(f'{2 // 5 * 100:{2}}%')", "print(f'{0 * 100:{2}}%')"),
                *("print(f'{0:{2}}%')", "print(' 0%')"),
            ],
        ),
    ],
)
def test_stages_of_a_statement(statement, stages):
    step = record_code(f"def f(dice, n):\n    {statement}", [6, 2, 4], 2).steps[1]
    assert list(map(format_stage, step.stages[1:])) == stages


def test_only_a_function_or_a_module_is_hidden():
    step = record_code("def f(dice):\n    return dice, iter(dice), dice.pop(), len", [1]).steps[-1]
    assert [node.id for node, value in step.values.items() if value is HIDDEN] == ["len"]


def test_failed_assert_shows_its_condition_then_raises():
    events = list_events("def f(n):\n    assert n > 1, 'small'", 1)
    assert events[1:] == ["the condition is False", "raises AssertionError: small"]


@pytest.mark.parametrize(
    ("value", "text"),
    [
        (np.array([1, 2]), "array([1, 2])"),
        (np.True_, "np.True_"),
        (Counter([6, 6]), "Counter({6: 2})"),
    ],
)
def test_value_whose_operators_differ_from_a_builtins_shows_its_type(value, text):
    stages = record_code("def f(x):\n    return x + x", value).steps[-1].stages
    assert format_stage(stages[1]) == f"{text} + {text}"


def combine_expressions(parts):
    templates = st.sampled_from(
        [
            *("{} + {}", "{} - {}", "{} ** 2 * {}", "{} and {}", "{} or {}", "not {}", "-{}"),
            *("{} if {} else {}", "{} < {} <= {}", "dice[{} % 2]", "sum(dice[{}:{}])"),
            *("len(f'{{{}}}')", "sum(dice + [{}])", "[{}, dice] == [{}, dice[:]]", "{}.real"),
            *("(dice is dice[:]) + {}", "(m := {}) + m", "max(*dice, {})"),
        ]
    )
    operands = parts.map("({})".format)
    return st.builds(str.format, templates, operands, operands, operands)


LEAVES = st.sampled_from(["0", "5", "n", "-n", "dice.pop()", "len(dice)"])


@settings(max_examples=100)
@given(st.recursive(LEAVES, combine_expressions, max_leaves=7), st.booleans())
@example("sum(dice + [dice.pop()])", False)
def test_every_stage_without_a_variable_evaluates_to_the_result(expression, is_condition):
    dice = [6, 2, 4, 1, 5, 3, 3, 1, 2]
    expected = eval(expression, {"dice": dice[:], "n": 2})
    statement = f"if {expression}: pass" if is_condition else f"return {expression}"
    stages = record_code(f"def f(dice, n):\n    {statement}", dice, 2).steps[1].stages
    for stage in stages:
        text = ""
        for segment in stage:
            text += "None" if segment.kind == "skipped" else segment.text
        if not re.search(r"\b(dice|n|m)\b", text):
            assert eval(text) == expected, text
    assert not stages or format_stage(stages[-1]) == repr(expected)


def test_methods_and_decorated_functions_have_values():
    code = """from __future__ import annotations
from functools import cache
class Army:
    "A docstring."
    def add(self, n): return n + 1
    @classmethod
    def double(cls, n): return n * 2
    @staticmethod
    def negate(n): return 0 - n
@cache
def square(n): return n * n
def f(): return Army().add(Army.double(Army.negate(square(3))))"""
    steps = [step for step in record_code(code).steps if step.note.startswith("returns")]
    stages = [format_stage(step.stages[1]) for step in steps[:-1]]
    assert stages == ["3 * 3", "0 - 9", "-9 * 2", "-18 + 1"]


def test_nothing_is_evaluated_twice_and_no_repr_of_the_students_is_called():
    code = """log = []
class Logged:
    def __bool__(self): return log.append("bool") is not None
    def __repr__(self): return str(log.append("repr"))
def f():
    x = Logged()
    if x and log.append("skipped"): pass
    y = x or 1
    z = not x
    while x: pass
    return list(log), locals().keys()"""
    assert record_code(code).result.value == define_function(code)()


def test_instrumented_code_is_removed_and_a_returned_closure_still_works():
    function = define_function(
        "def f(n):\n    def g(): return n + 1\n    return g\ndef h(): return f(1)"
    )
    code = function.__code__
    assert record_calls(function, [()]).result.value() == 2
    assert function.__code__ is code


def test_conditions_on_one_line_and_over_several():
    code = """def f(n):
    for _ in range(2): n -= 1
    if (n == 0 and
            n < 1): n = 7
    elif n: n = 8
    if n < 0: return 0"""
    assert list_events(code, 2)[1:] == [
        *(
            "starts an iteration; _ = 0",
            "n = 1",
            "starts an iteration; _ = 1",
            "n = 0",
            "the loop ends",
        ),
        *("the condition is True", "n = 7", "the condition is False"),
        "the function ends, and returns None",
    ]


def test_students_function_is_entered_and_the_packages_is_not():
    code = "def twice(n):\n    return 2 * n\ndef f():\n    x = twice(biggest_die(1, 2))"
    assert list_events(code) == [
        *("f starts", "calls twice(2)", "twice starts; n = 2", "returns 4", "x = 4"),
        "the function ends, and returns None",
    ]


def test_main_iterates_both_loops():
    steps = record_code(SOLUTIONS["main"], input_lines=["2", -1]).steps
    assert [step.note for step in steps if step.code.startswith(("for", "while"))] == [
        *("the condition is True", "starts an iteration", "starts an iteration", "the loop ends"),
        *("the condition is False", "the function ends, and returns None"),
    ]


@pytest.mark.parametrize(
    ("statements", "event"),
    [
        ("counts = [0] * 99\n    counts[66] += 1", "counts[66] = 1"),
        ("grid = [[0] * 20, [0] * 20]\n    grid[1][15] = 3", "grid[1][15] = 3"),
        ("xs = list(range(50))\n    xs.append(7)", "len(xs) = 51, xs[50] = 7"),
        ("army = Army()\n    army.size -= 1", "army.size = 29"),
        ("seen = {'b': 1}\n    seen['a'] = 2", "seen = {'b': 1, 'a': 2}"),
        ("rolls.append(4)", "rolls = [4]"),
        ("global total\n    total += 1", "total = 1"),
        ("n = 1\n    n = 1", "n = 1"),
    ],
)
def test_change_inside_a_value_or_to_a_global_is_shown(statements, event):
    code = "class Army:\n    size = 30\nrolls, total = [], 0\n"
    code += f"def f():\n    {statements}\n    return 0"
    assert list_events(code)[-2] == event


def test_global_variables_are_listed_from_the_first_step():
    assert record_code("total = 5\ndef f():\n    return total").steps[0].variables == {"total": "5"}


def test_yield_pauses():
    events = list_events("def g():\n    yield 3\ndef f():\n    return sum(g())")
    assert events[3:5] == ["yields 3, and pauses", "resumes g"]
    assert events[-1] == "returns 3"


@pytest.mark.parametrize(
    ("body", "last_event", "ending"),
    [
        ("x = 1\n    return x / 0", "raises ZeroDivisionError", "raised ZeroDivisionError"),
        ("n = 0\n    while True:\n        n += 1", "", "still running after 1,000 steps"),
        (
            "while True:\n        try: input()\n        except: pass",
            "waits for input",
            "no answer left",
        ),
        ("while True: pass", "", "was stopped"),
        ("return f()", "", "f() "),
    ],
)
def test_last_step_says_how_the_call_ended(body, last_event, ending):
    recording = record_code(f"def f():\n    {body}")
    assert last_event in recording.steps[-1].event
    assert ending in recording.ending
    assert ending in recording.format_text()
    assert len(recording.format_text().splitlines()) < 80


def test_match_with_and_try_statements():
    code = """import contextlib
def f(n):
    match n:
        case 1: n = 2
        case 2: n = 3
    with contextlib.nullcontext(5) as m:
        try: int("x")
        except ValueError: n = m
    return n"""
    events = list_events(code, 1)
    assert events[1:4] == ["", "n = 2", "m = 5"]
    assert events[-2:] == ["n = 5", "returns 5"]


def test_without_source_each_line_is_a_step():
    namespace = {}
    exec(compile("def f(a):\n    b = a + 1\n    return b", "<none>", "exec"), namespace)
    steps = record_calls(namespace["f"], [(1,)]).steps
    assert [(step.code, step.event) for step in steps[1:]] == [
        ("line 2", "b = 2"),
        ("line 3", "returns 2"),
    ]


def test_file_edited_after_its_import_does_not_change_the_recorded_code(tmp_path):
    path = tmp_path / "answer.py"
    path.write_text("def f(a):\n    return a + 1")
    function = runpy.run_path(str(path))["f"]
    path.write_text("def f(a):\n    return a - 1")
    assert record_calls(function, [(1,)]).result.value == 2
