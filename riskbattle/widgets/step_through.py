"""One call of a function, recorded once and stepped through in the browser."""

import inspect
import json
import os
from collections.abc import Iterable
from typing import Any

import anywidget
import traitlets

from riskbattle.common.formatting import render_details, render_html
from riskbattle.common.highlighting import render_source_lines
from riskbattle.common.validation import validate_integer
from riskbattle.tracing.introspection import (
    Function,
    get_name,
    is_blank,
    unwrap_function,
    validate_function,
)
from riskbattle.tracing.recorder import record_calls
from riskbattle.tracing.recording import Recording
from riskbattle.widgets.assets import EMBED_TRACES_VARIABLE, read_asset
from riskbattle.widgets.base import Widget

FOLD_TITLE = "Show a walk through a solution"


class Viewer(anywidget.AnyWidget):
    """Displays `trace`, and a slider for each of `dice`."""

    _esm, _css = read_asset("viewer.js"), read_asset("viewer.css")
    trace = traitlets.Unicode().tag(sync=True)  # JSON, since ipywidgets is slow on nested lists
    dice = traitlets.List(traitlets.Int()).tag(sync=True)
    parameters = traitlets.List(traitlets.Unicode()).tag(sync=True)  # the sliders' labels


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
        description = "with dice_sliders=True, each argument"
        dice = [validate_integer(description, die, 1, 6) for die in arguments if dice_sliders]
        super().__init__()
        self.function, self.arguments = function, arguments
        self.input_lines, self.is_folded = list(typed), folded
        self.recording: Recording | None = None
        namespace = getattr(unwrap_function(function), "__globals__", {})
        self.namespace = namespace if namespace.get(get_name(function)) is function else {}
        self.viewer = Viewer(dice=dice)
        self.viewer.observe(lambda _: self.redraw(), "dice")
        self.lay_out(*[] if is_blank(function) else [self.viewer])

    def draw(self) -> str:
        """Record the function's newest definition, since its cell may have been run again."""
        name = get_name(self.function)
        if is_blank(self.function):
            return f"{name} is still blank. Write it, run its cell, then run this one."
        function = self.namespace.get(name, self.function)
        arguments = self.viewer.dice or self.arguments
        self.recording = record_calls(function, [arguments], input_lines=self.input_lines)
        trace = _serialize_recording(self.recording) | {"title": FOLD_TITLE * self.is_folded}
        parameters = inspect.signature(function).parameters.values()
        self.viewer.parameters = [p.name for p in parameters if p.kind < p.VAR_POSITIONAL]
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


def _serialize_recording(recording: Recording) -> dict[str, Any]:
    listings = list(dict.fromkeys(step.listing for step in recording.steps))
    return {
        "ending": recording.ending,
        "listings": [
            {"first": listing.first, "lines": render_source_lines("\n".join(listing.lines))}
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
