import json
import random

import pytest

from riskbattle import second_die
from riskbattle.widgets import StepThrough
from tests.student_code import SOLUTIONS, define_function


def read_trace(widget):
    return json.loads(widget.viewer.trace)


def test_trace_has_highlighted_lines_the_stack_and_the_output():
    widget = StepThrough(define_function(SOLUTIONS["main"]), typed=["2", -1])
    trace = read_trace(widget)
    assert trace["listings"][0]["lines"][0][0] == ["keyword", "def"]
    assert ["main()", "one_battle()"] in [step["stack"] for step in trace["steps"]]
    assert "".join(step["output"] for step in trace["steps"]).endswith("to exit -1\n")
    assert "or -1 to exit 2\ndefender loses" in repr(widget) and "main() ended" in trace["ending"]


def test_dice_sliders_record_the_call_again():
    widget = StepThrough(second_die, 5, 3, 5, dice_sliders=True)
    assert widget.viewer.dice == [("a", 5), ("b", 3), ("c", 5)]
    widget.set_dice([5, 3, 4])
    assert read_trace(widget)["ending"] == "second_die(5, 3, 4) returned 4."
    with pytest.raises(ValueError, match="dice_sliders=True, each argument .* 1 to 6"):
        StepThrough(second_die, 7, 1, dice_sliders=True)


def test_blank_function_gets_a_message():
    assert "f is still blank" in repr(StepThrough(define_function("def f(a):\n    ..."), 1))


def test_values_are_escaped_and_shortened():
    code = "def f(tag):\n    xs = []\n    xs.append(tag)\n    print(tag)\n    xs *= 9999"
    widget = StepThrough(define_function(code), "<b>x</b>")
    assert "<b>x" not in widget.render_still() and len(widget.viewer.trace) < 3_000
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
