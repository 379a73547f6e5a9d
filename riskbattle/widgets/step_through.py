"""One call of a function, recorded once and stepped through in the browser."""

import inspect
import json
import os
from collections.abc import Iterable
from typing import Any

import anywidget
import traitlets

from riskbattle.common.formatting import render_details, render_html
from riskbattle.common.highlighting import highlight_lines
from riskbattle.common.validation import validate_integer
from riskbattle.tracing.introspection import Function, get_name, is_blank, validate_function
from riskbattle.tracing.recorder import record_calls
from riskbattle.tracing.recording import Recording
from riskbattle.widgets.assets import EMBED_TRACES_VARIABLE, read_asset
from riskbattle.widgets.base import Widget

FOLD_TITLE = "Show a walk through a solution"


class Viewer(anywidget.AnyWidget):
    """Displays `trace`. With `dice`, it has sliders, and sends {"dice": [...]} when one moves."""

    _esm, _css = read_asset("viewer.js"), read_asset("viewer.css")
    trace = traitlets.Unicode().tag(sync=True)  # JSON, since ipywidgets is slow on nested lists
    dice = traitlets.List(traitlets.Tuple()).tag(sync=True)  # [label, value] pairs


class StepThrough(Widget):
    """A recording of `function(*arguments)` to go back and forth in.

    `typed` answers input(). With `folded`, it opens closed, so that it gives no answer away.
    With `dice_sliders`, each argument has a slider, and moving one records the call again.
    """

    def __init__(
        self,
        function: Function,
        *arguments: object,
        typed: Iterable[object] = (),
        folded: bool = False,
        dice_sliders: bool = False,
    ) -> None:
        validate_function(function)
        if isinstance(typed, str) or not isinstance(typed, Iterable):
            raise TypeError(f'typed must be a list, such as ["2", "-1"], not {typed!r:.40}')
        dice = _label_dice(function, arguments) if dice_sliders else []
        super().__init__()
        self.function, self.arguments = function, arguments
        self.input_lines, self.is_folded = list(typed), folded
        self.recording: Recording | None = None
        if is_blank(function):
            self.lay_out()
        else:
            self.viewer = Viewer(dice=dice)
            self.viewer.on_msg(lambda _, content, buffers: self.set_dice(content["dice"]))
            self.lay_out(self.viewer)

    def set_dice(self, dice: Iterable[int]) -> None:
        self.arguments = tuple(dice)
        self.redraw()

    def draw(self) -> str:
        if is_blank(self.function):
            name = get_name(self.function)
            return f"{name} is still blank. Write it, run its cell, then run this one."
        self.recording = record_calls(self.function, [self.arguments], input_lines=self.input_lines)
        trace = _serialize_recording(self.recording) | {"title": FOLD_TITLE * self.is_folded}
        self.viewer.trace = json.dumps(trace, separators=(",", ":"))
        return ""

    def render_still(self) -> str:
        if not self.recording:
            return self.message
        table = self.recording.render_table()
        html = render_details(FOLD_TITLE, table) if self.is_folded else table
        if os.environ.get(EMBED_TRACES_VARIABLE):
            return render_html(t'<div data-trace="{self.viewer.trace}">{html}</div>')
        return html

    def __repr__(self) -> str:
        return self.recording.format_text() if self.recording else self.message


def _label_dice(function: Function, arguments: tuple[object, ...]) -> list[tuple[str, int]]:
    parameters = inspect.signature(function).parameters.values()
    names = [each.name for each in parameters if each.kind < each.VAR_POSITIONAL]
    names += [f"die {number}" for number in range(len(names) + 1, len(arguments) + 1)]
    description = "with dice_sliders=True, each argument"
    dice = [validate_integer(description, argument, 1, 6) for argument in arguments]
    return list(zip(names, dice, strict=False))


def _serialize_recording(recording: Recording) -> dict[str, Any]:
    listings = list(dict.fromkeys(step.listing for step in recording.steps))
    return {
        "ending": recording.ending,
        "listings": [
            {"first": listing.first, "lines": highlight_lines("\n".join(listing.lines))}
            for listing in listings
        ],
        "steps": [
            {
                "listing": listings.index(step.listing),
                "lines": list(step.lines),
                "depth": len(step.stack),
                "stack": step.stack[-4:],
                "variables": [(*pair, pair[0] in step.changes) for pair in step.variables.items()],
                "stages": step.stages,
                "event": step.event,
                "output": step.output,
            }
            for step in recording.steps
        ],
    }
