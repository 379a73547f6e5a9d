import json
import random

import pytest
from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant, rule

from riskbattle import second_die
from riskbattle.widgets import StepThrough
from tests.student_code import SOLUTIONS, define_function, run_cell


def read_trace(widget):
    return json.loads(widget.viewer.trace)


def test_trace_has_highlighted_lines_the_stack_and_the_output():
    widget = StepThrough(define_function(SOLUTIONS["main"]), typed=["2", -1])
    trace = read_trace(widget)
    assert trace["listings"][0]["lines"][0].startswith('<span class="k">def</span>')
    assert ["main()", "one_battle()"] in [step["stack"] for step in trace["steps"]]
    assert "".join(step["output"] for step in trace["steps"]).endswith("to exit -1\n")
    assert "or -1 to exit 2\ndefender loses" in repr(widget) and "main() ended" in trace["ending"]


def test_dice_sliders_record_the_call_again():
    widget = StepThrough(second_die, 5, 3, 5, dice_sliders=True)
    assert (widget.viewer.parameters, widget.viewer.dice) == (["a", "b", "c"], [5, 3, 5])
    widget.viewer.dice = [5, 3, 4]
    assert read_trace(widget)["ending"] == "second_die(5, 3, 4) returned 4."
    with pytest.raises(ValueError, match="dice_sliders=True, each argument .* 1 to 6"):
        StepThrough(second_die, 7, 1, dice_sliders=True)


class StepThroughMachine(RuleBasedStateMachine):
    """Moves sliders as the browser does, and runs the function's cell again with other code."""

    def __init__(self):
        super().__init__()
        self.namespace, self.dice = {}, [5, 3]
        self.redefine_function("+", ["a", "b"])
        self.recorded_definition = self.definition
        self.widget = StepThrough(self.namespace["f"], *self.dice, dice_sliders=True)

    @rule(operator=st.sampled_from("+-*"), names=st.sampled_from([["a", "b"], ["high", "low"]]))
    def redefine_function(self, operator, names):
        run_cell(f"def f({', '.join(names)}):\n    return {operator.join(names)}", self.namespace)
        self.definition = operator, names

    @rule(index=st.integers(0, 1), die=st.integers(1, 6))
    def move_slider(self, index, die):
        if self.dice[index] != die:
            self.dice[index], self.recorded_definition = die, self.definition
            self.widget.viewer.set_state({"dice": list(self.dice)})

    @invariant()
    def check_state_that_a_reload_receives(self):
        state, (operator, names) = self.widget.viewer.get_state(), self.recorded_definition
        trace, (a, b) = json.loads(state["trace"]), self.dice
        assert (state["parameters"], state["dice"]) == (names, self.dice)
        assert trace["ending"] == f"f({a}, {b}) returned {eval(f'{a} {operator} {b}')}."
        assert f">{operator}<" in trace["listings"][0]["lines"][1]
        assert (
            trace["ending"] in repr(self.widget) and trace["ending"] in self.widget.render_still()
        )


TestStepThroughMachine = StepThroughMachine.TestCase
TestStepThroughMachine.settings = settings(max_examples=10, stateful_step_count=12)


def test_function_that_was_passed_under_another_name_is_not_replaced():
    old = define_function("def f(a):\n    return a")
    run_cell("def f(a):\n    return -a", old.__globals__)
    assert "f(1) returned 1." in repr(StepThrough(old, 1))


def test_blank_function_gets_a_message():
    assert "f is still blank" in repr(StepThrough(define_function("def f(a):\n    ..."), 1))


def test_values_are_escaped_and_shortened():
    code = "def f(tag):  # <b>x\n    xs = []\n    xs.append(tag)\n    print(tag)\n    xs *= 9999"
    widget = StepThrough(define_function(code), "<b>x</b>")
    assert "<b>x" not in widget.render_still() and len(widget.viewer.trace) < 3_000
    assert "<b>" not in str(read_trace(widget)["listings"])
    assert widget.recording.steps[1].variables["xs"] == "[]"


def test_folded_trace_is_collapsed_in_the_fallback_too():
    widget = StepThrough(second_die, 5, 4, 5, folded=True)
    assert read_trace(widget)["title"] and widget.render_still().startswith("<details>")


def test_recording_draws_the_same_dice_as_a_plain_call():
    function = define_function(SOLUTIONS["invade"])
    random.seed(4)
    expected = function(5, 4), random.random()
    random.seed(4)
    assert (StepThrough(function, 5, 4).recording.result.value, random.random()) == expected
