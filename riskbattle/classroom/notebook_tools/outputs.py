"""Converting a cell's outputs to a static form, which can be read without a kernel."""

import copy
import re
from collections.abc import Iterator
from typing import Any

import nbformat

from .cells import Cell, Output

WIDGET_MIME_TYPE = "application/vnd.jupyter.widget-view+json"
# Text that a carriage return overwrites, such as "10%\r" in "10%\r20%\n".
OVERWRITTEN_TEXT = re.compile(r"^.*\r(?=[^\r\n])", re.MULTILINE)

type WidgetState = dict[str, Any]  # a widget's synchronized attributes, such as "value"
type WidgetStates = dict[str, WidgetState]  # by model id


def get_model_id(output: Output) -> str | None:
    """Return the id of the widget that `output` displays, or None if it displays no widget."""
    widget_view = output.get("data", {}).get(WIDGET_MIME_TYPE, {})
    model_id: str | None = widget_view.get("model_id")
    return model_id


def iterate_widget_tree(model_id: str, widget_states: WidgetStates) -> Iterator[str]:
    """Yield `model_id`, then the id of each widget that it contains. Omit closed widgets."""
    if model_id not in widget_states:
        return
    yield model_id
    if widget_states[model_id].get("_model_module") == "@jupyter-widgets/controls":
        for reference in widget_states[model_id].get("children", []):
            yield from iterate_widget_tree(reference.removeprefix("IPY_MODEL_"), widget_states)


def expand_output_widgets(
    outputs: list[Output], widget_states: WidgetStates, ancestor_ids: tuple[str, ...] = ()
) -> Iterator[Output]:
    """Yield each of `outputs`. Before a widget, yield the content of each `Output` widget in it.

    That is the order in which nbval sees the outputs of `interact`. `ancestor_ids` are the `Output`
    widgets that are being expanded, since one can display itself.
    """
    for output in outputs:
        if root_id := get_model_id(output):
            for model_id in iterate_widget_tree(root_id, widget_states):
                state = widget_states[model_id]
                if _is_output_widget(state) and model_id not in ancestor_ids:
                    inner_ids = (*ancestor_ids, model_id)
                    yield from expand_output_widgets(state["outputs"], widget_states, inner_ids)
        yield output


def _is_output_widget(state: WidgetState) -> bool:
    return state.get("_model_name") == "OutputModel"


def create_static_outputs(cell: Cell, widget_states: WidgetStates) -> list[Output]:
    """Return what JupyterLab shows under the code cell `cell`, as outputs that need no kernel.

    `widget_states` gives the content of the `Output` widgets that the cell displays.
    """
    static_outputs = []
    for live_output in expand_output_widgets(cell.outputs, widget_states):
        output = nbformat.from_dict(copy.deepcopy(live_output))
        if model_id := get_model_id(output):
            # Without a kernel, JupyterLab shows an error for a widget. Only its fallback is kept.
            del output.data[WIDGET_MIME_TYPE]
            if not output.data:
                continue
            output.metadata["is_widget"] = True
            is_closed = model_id not in widget_states
            if is_closed or _is_output_widget(widget_states[model_id]):
                output.metadata["is_invisible"] = True  # JupyterLab draws at most its content
        _add_alt_text(output, cell)
        static_outputs.append(output)
    return _merge_streams(static_outputs)


def _add_alt_text(output: Output, cell: Cell) -> None:
    if "image/png" in output.get("data", {}):
        alt_text = cell.metadata.get("alt", output.data.get("text/plain", ""))
        image_metadata = output.setdefault("metadata", {}).setdefault("image/png", {})
        image_metadata["alt"] = alt_text


def _merge_streams(outputs: list[Output]) -> list[Output]:
    """Join adjacent outputs of one stream, since timing decides where the kernel splits them."""
    merged_outputs: list[Output] = []
    for output in outputs:
        is_stream = output.output_type == "stream"
        if is_stream and merged_outputs and merged_outputs[-1].get("name") == output.name:
            merged_outputs[-1].text += output.text
        else:
            merged_outputs.append(output)
    for output in merged_outputs:
        if output.output_type == "stream":
            output.text = remove_overwritten_text(output.text)
    return merged_outputs


def remove_overwritten_text(text: str) -> str:
    r"""Return `text` without what a carriage return or a backspace erases, as in a progress bar.

    >>> remove_overwritten_text("10%\r20%\r\nrolls..\b\b!")
    '20%\r\nrolls!'
    """
    text = OVERWRITTEN_TEXT.sub("", text)
    if "\b" not in text:
        return text
    characters: list[str] = []
    for character in text:
        if character != "\b":
            characters.append(character)
        elif characters and characters[-1] != "\n":
            characters.pop()
    return "".join(characters)
