import json
import operator
import random
import subprocess
import sys

import pytest
from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant, rule

from riskbattle import battle_score, second_die
from riskbattle.widgets import StepThrough
from tests.student_code import SOLUTIONS, define_function, run_cell

OPERATORS = {"+": operator.add, "-": operator.sub, "*": operator.mul}


def parse_trace(widget):
    return json.loads(widget.viewer.trace)


def test_trace_has_highlighted_lines_the_stack_and_the_output():
    widget = StepThrough(define_function(SOLUTIONS["main"]), typed=["2", -1])
    trace = parse_trace(widget)
    assert trace["listings"][0]["htmlLines"][0].startswith('<span class="k">def</span>')
    assert ["main()", "one_battle()"] in [step["stack"] for step in trace["steps"]]
    output = "".join(step["output"] for step in trace["steps"])
    assert output.endswith("to exit -1\n")
    assert "main() ended" in trace["ending"]
    assert "or -1 to exit 2\ndefender loses" in repr(widget)


def test_dice_sliders_record_the_call_again():
    widget = StepThrough(second_die, 5, 3, 5, dice_sliders=True)
    assert widget.viewer.parameter_names == ["a", "b", "c"]
    assert widget.viewer.dice == [5, 3, 5]
    widget.viewer.dice = [5, 3, 4]
    assert parse_trace(widget)["ending"] == "second_die(5, 3, 4) returned 4."


def test_dice_sliders_reject_an_argument_that_is_not_a_die():
    with pytest.raises(ValueError, match="dice_sliders=True, each argument .* 1 to 6"):
        StepThrough(second_die, 7, 1, dice_sliders=True)


@pytest.mark.parametrize("name", ["battle_score", "battleScore", "suspect_battle_score"])
@pytest.mark.parametrize("dice", [[4, 5, 4, 2], [4, 4, 2, 3]])
def test_score_is_not_called_with_a_second_die_above_the_highest(name, dice):
    function = define_function(f"def {name}(a, b, c, d):\n    return 0")
    widget = StepThrough(function, 4, 4, 4, 2, dice_sliders=True)

    widget.viewer.dice = dice
    trace = parse_trace(widget)
    assert trace["steps"] == []
    assert trace["ending"].startswith(f"Not a real input. No battle calls {name}{tuple(dice)}")
    assert repr(widget) == trace["ending"]
    assert widget.render_fallback() == trace["ending"]

    widget.viewer.dice = [5, 5, 3, 3]
    assert parse_trace(widget)["ending"] == f"{name}(5, 5, 3, 3) returned 0."


def test_unsorted_dice_are_recorded_for_another_function_or_without_sliders():
    add_dice = define_function("def add_dice(a, b, c, d):\n    return a + b + c + d")
    assert "returned 10." in repr(StepThrough(add_dice, 1, 2, 3, 4, dice_sliders=True))
    assert "returned -1." in repr(StepThrough(battle_score, 1, 2, 3, 4))


class StepThroughMachine(RuleBasedStateMachine):
    """Moves the sliders as the browser does, and reruns the function's cell with other code."""

    def __init__(self):
        super().__init__()
        self.namespace = {}
        self.dice = [5, 3]
        self.redefine_function("+", ["a", "b"])
        self.recorded_definition = self.definition
        self.widget = StepThrough(self.namespace["f"], *self.dice, dice_sliders=True)

    @rule(
        symbol=st.sampled_from(list(OPERATORS)),
        parameter_names=st.sampled_from([["a", "b"], ["high", "low"]]),
    )
    def redefine_function(self, symbol, parameter_names):
        left, right = parameter_names
        run_cell(f"def f({left}, {right}):\n    return {left}{symbol}{right}", self.namespace)
        self.definition = (symbol, parameter_names)

    @rule(index=st.integers(0, 1), die=st.integers(1, 6))
    def move_slider(self, index, die):
        if self.dice[index] == die:
            return
        self.dice[index] = die
        self.recorded_definition = self.definition
        self.widget.viewer.set_state({"dice": list(self.dice)})

    @invariant()
    def check_state_that_a_reloaded_page_receives(self):
        symbol, parameter_names = self.recorded_definition
        state = self.widget.viewer.get_state()
        assert state["parameter_names"] == parameter_names
        assert state["dice"] == self.dice

        trace = json.loads(state["trace"])
        left, right = self.dice
        assert trace["ending"] == f"f({left}, {right}) returned {OPERATORS[symbol](left, right)}."
        assert f">{symbol}<" in trace["listings"][0]["htmlLines"][1]
        assert trace["ending"] in repr(self.widget)
        assert trace["ending"] in self.widget.render_fallback()


TestStepThroughMachine = StepThroughMachine.TestCase
TestStepThroughMachine.settings = settings(max_examples=10, stateful_step_count=12)


def test_function_whose_name_was_already_rebound_is_not_replaced():
    old_function = define_function("def f(a):\n    return a")
    run_cell("def f(a):\n    return -a", old_function.__globals__)
    assert "f(1) returned 1." in repr(StepThrough(old_function, 1))


def test_blank_function_gets_a_message():
    blank_function = define_function("def f(a):\n    ...")
    assert "f is still blank" in repr(StepThrough(blank_function, 1))


def test_values_are_escaped_and_truncated():
    code = "def f(tag):  # <b>x\n    xs = []\n    xs.append(tag)\n    print(tag)\n    xs *= 9999"
    widget = StepThrough(define_function(code), "<b>x</b>")
    assert "<b>x" not in widget.render_fallback()
    assert "<b>" not in str(parse_trace(widget)["listings"])
    assert len(widget.viewer.trace) < 3_000
    assert widget.recording.steps[1].variables["xs"] == "[]"


def test_folded_trace_is_collapsed_in_the_fallback_too():
    widget = StepThrough(second_die, 5, 4, 5, folded=True)
    assert parse_trace(widget)["title"]
    assert widget.render_fallback().startswith("<details>")


def test_recording_uses_the_same_random_numbers_as_a_plain_call():
    invade = define_function(SOLUTIONS["invade"])
    random.seed(4)
    expected_value = invade(5, 4)
    expected_random_state = random.getstate()

    random.seed(4)
    widget = StepThrough(invade, 5, 4)
    assert widget.recording.result.value == expected_value
    assert random.getstate() == expected_random_state


def test_step_through_does_not_import_matplotlib():
    code = (
        "import sys, riskbattle.widgets\n"
        "riskbattle.widgets.StepThrough(riskbattle.second_die, 5, 4)\n"
        "print(*sys.modules)"
    )
    module_names = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert "riskbattle.widgets.step_through" in module_names
    assert "matplotlib" not in module_names
