"""These tests operate real widgets in this process, so they need no kernel."""

import ipywidgets
import pytest

from riskbattle.classroom.notebook_tools.controls import MAX_OPTION_COUNT, iterate_actions


def operate_controls(*controls):
    """Perform each action for `controls`, and return the descriptions of the actions."""
    widget_states = {control.model_id: control.get_state() for control in controls}
    descriptions = []
    for action in iterate_actions(list(widget_states), widget_states):
        action.function(action.model_id, *action.arguments)
        descriptions.append(action.description)
        for control in controls:
            widget_states[control.model_id].update(control.get_state())
    return descriptions


def record_values(control):
    values = []
    control.observe(lambda change: values.append(change.new), "value")
    return values


@pytest.mark.parametrize(
    ("control_class", "options", "expected_values"),
    [
        (ipywidgets.IntSlider, {"value": 3, "min": 1, "max": 6}, [6, 1, 3]),
        (ipywidgets.IntSlider, {"value": 6, "min": 1, "max": 6}, [1, 6]),
        (ipywidgets.FloatLogSlider, {"value": 10, "min": 0, "max": 3}, [1000, 1, 10]),
        (ipywidgets.IntRangeSlider, {"value": (2, 3), "max": 6}, [(6, 6), (0, 6), (0, 0), (2, 3)]),
        (ipywidgets.Checkbox, {"value": True}, [False, True]),
        (ipywidgets.Dropdown, {"options": "abc"}, ["c", "b", "a"]),
        (ipywidgets.RadioButtons, {"options": "ab", "value": None}, ["b", "a", None]),
        (ipywidgets.SelectMultiple, {"options": "ab"}, [("b",), ("a",), ()]),
    ],
)
def test_control_takes_each_test_value_then_its_initial_value(
    control_class, options, expected_values
):
    control = control_class(**options)
    values = record_values(control)
    operate_controls(control)
    assert values == expected_values


def test_long_selection_is_tried_at_both_ends_up_to_the_limit():
    dropdown = ipywidgets.Dropdown(options=range(1000))
    values = record_values(dropdown)
    operate_controls(dropdown)
    assert len(values) == MAX_OPTION_COUNT
    assert {0, 999} <= set(values)


def test_button_is_clicked_at_each_value_until_it_is_disabled():
    slider = ipywidgets.SelectionSlider(options=[5, -1, 100, 1000], value=100)
    button = ipywidgets.Button()
    clicked_values = []

    def handle_click(_):
        clicked_values.append(slider.value)
        button.disabled = slider.value == -1

    button.on_click(handle_click)
    operate_controls(slider, button)
    assert clicked_values == [100, 1000, 100, -1]


def test_option_that_a_callback_removed_is_not_selected():
    dropdown = ipywidgets.Dropdown(options="abc")
    checkbox = ipywidgets.Checkbox()
    dropdown.observe(lambda change: setattr(dropdown, "options", "a"), "value")
    assert operate_controls(dropdown, checkbox) == [
        "Dropdown was set to c",
        "Dropdown was set to a",
        "Dropdown was set to a",
        "Checkbox was set to True",
        "Checkbox was set to False",
    ]
