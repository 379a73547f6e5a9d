"""Deciding how to operate the ipywidgets controls that a cell displays.

This module only reads the widgets' state. `execution.py` performs each `Action` in the kernel.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

from .cells import Output
from .kernel_functions import click_button, set_widget_attribute
from .outputs import (
    WidgetState,
    WidgetStates,
    expand_output_widgets,
    get_model_id,
    iterate_widget_tree,
)

MAX_OPTION_COUNT = 20  # of a longer selection, only the first ten and the last ten are tried

# Each control's type is the name of its model, without the suffix "Model".
SLIDER_TYPES = ("IntSlider", "FloatSlider", "Play", "BoundedIntText", "BoundedFloatText")
RANGE_SLIDER_TYPES = ("IntRangeSlider", "FloatRangeSlider")
CHECKBOX_TYPES = ("Checkbox", "ToggleButton")
SELECTION_TYPES = ("Dropdown", "RadioButtons", "Select", "SelectionSlider", "ToggleButtons")


@dataclass(frozen=True)
class Action:
    """One operation on the control `model_id`: the call `function(model_id, *arguments)`.

    `description` completes the sentence "A callback failed when ...".
    """

    model_id: str
    function: Callable[..., None]
    arguments: tuple[object, ...]
    description: str


def list_controls(outputs: list[Output], widget_states: WidgetStates) -> list[str]:
    """Return the model id of each control that `outputs` display, inside any box or `Output`."""
    model_ids: list[str] = []
    for output in expand_output_widgets(outputs, widget_states):
        if root_id := get_model_id(output):
            model_ids.extend(iterate_widget_tree(root_id, widget_states))
    unique_ids = dict.fromkeys(model_ids)
    return [model_id for model_id in unique_ids if _is_control(widget_states[model_id])]


def iterate_actions(control_ids: list[str], widget_states: WidgetStates) -> Iterator[Action]:
    """Yield the actions that test the controls `control_ids`.

    Every button is clicked first. Then each other control is set to each of its test values, and
    finally to the value that it had. The buttons are clicked again at each test value, because a
    button's callback usually reads the other controls.

    The caller performs each action before it takes the next, which updates `widget_states`. A
    control that is disabled or closed at that moment is skipped, as a user could not operate it.
    """
    button_ids = [
        model_id for model_id in control_ids if _get_type(widget_states[model_id]) == "Button"
    ]
    yield from _iterate_clicks(button_ids, widget_states, description_prefix="")
    for model_id in control_ids:
        if model_id not in button_ids and _is_enabled(model_id, widget_states):
            yield from _iterate_value_actions(model_id, button_ids, widget_states)


def _iterate_clicks(
    button_ids: list[str], widget_states: WidgetStates, description_prefix: str
) -> Iterator[Action]:
    for model_id in button_ids:
        if _is_enabled(model_id, widget_states):
            name = _format_name(widget_states[model_id])
            yield Action(model_id, click_button, (), f"{description_prefix}{name} was clicked")


def _iterate_value_actions(
    model_id: str, button_ids: list[str], widget_states: WidgetStates
) -> Iterator[Action]:
    state = widget_states[model_id]
    initial_value = state[_get_value_attribute(state)]
    for value in _list_test_values(state):
        if _accepts_value(model_id, value, widget_states):
            action = _create_value_action(model_id, value, state)
            yield action
            yield from _iterate_clicks(button_ids, widget_states, f"{action.description} and ")
    if _accepts_value(model_id, initial_value, widget_states):
        yield _create_value_action(model_id, initial_value, state)


def _create_value_action(model_id: str, value: Any, state: WidgetState) -> Action:
    description = f"{_format_name(state)} was set to {_format_value(value, state)}"
    return Action(model_id, set_widget_attribute, (_get_value_attribute(state), value), description)


def _list_test_values(state: WidgetState) -> list[Any]:
    """Return the values to try for a widget. For a selection, they are indices of its options.

    The order is from last to first, since a first option such as -1 often ends the activity.
    """
    control_type = _get_type(state)
    if control_type in CHECKBOX_TYPES:
        return [not state["value"]]
    if control_type in SLIDER_TYPES:
        return [state["max"], state["min"]]
    if control_type == "FloatLogSlider":
        return [state["base"] ** state["max"], state["base"] ** state["min"]]
    if control_type in RANGE_SLIDER_TYPES:
        return _list_test_ranges(state["min"], state["max"])
    if control_type == "SelectionRangeSlider":
        return _list_test_ranges(0, len(state["_options_labels"]) - 1)
    if control_type in SELECTION_TYPES:
        return _list_test_indices(state)
    if control_type == "SelectMultiple":
        single_selections = [[index] for index in _list_test_indices(state)]
        return [*single_selections, []]
    return []


def _list_test_ranges(minimum: float, maximum: float) -> list[list[float]]:
    return [[maximum, maximum], [minimum, maximum], [minimum, minimum]]


def _list_test_indices(state: WidgetState) -> list[int]:
    indices = list(reversed(range(len(state["_options_labels"]))))
    if len(indices) <= MAX_OPTION_COUNT:
        return indices
    half_count = MAX_OPTION_COUNT // 2
    return indices[:half_count] + indices[-half_count:]


def _is_control(state: WidgetState) -> bool:
    return _get_type(state) == "Button" or bool(_list_test_values(state))


def _is_enabled(model_id: str, widget_states: WidgetStates) -> bool:
    return model_id in widget_states and not widget_states[model_id].get("disabled")


def _accepts_value(model_id: str, value: Any, widget_states: WidgetStates) -> bool:
    """Return whether a user could choose `value` now. A callback may have removed its option."""
    if not _is_enabled(model_id, widget_states):
        return False
    state = widget_states[model_id]
    if not _is_selection(state):
        return True
    option_count = len(state["_options_labels"])
    return all(index < option_count for index in _list_indices(value))


def _is_selection(state: WidgetState) -> bool:
    return "_options_labels" in state


def _get_type(state: WidgetState) -> str:
    """Return the type of a standard control, such as "IntSlider", or "" for any other widget."""
    if state.get("_model_module") != "@jupyter-widgets/controls":
        return ""
    return str(state["_model_name"]).removesuffix("Model")


def _get_value_attribute(state: WidgetState) -> str:
    return "index" if _is_selection(state) else "value"


def _list_indices(selection: int | list[int] | None) -> list[int]:
    if selection is None:
        return []
    return [selection] if isinstance(selection, int) else selection


def _format_name(state: WidgetState) -> str:
    label = state.get("description") or state.get("tooltip")
    return f'{_get_type(state)} "{label}"' if label else _get_type(state)


def _format_value(value: Any, state: WidgetState) -> str:
    if not _is_selection(state):
        return str(value)
    labels = [state["_options_labels"][index] for index in _list_indices(value)]
    return ", ".join(labels) or "no option"
