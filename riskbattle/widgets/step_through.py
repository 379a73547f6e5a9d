"""StepThrough: one call of a function, recorded in the kernel and replayed in the browser."""

import inspect
import json
import os
from collections.abc import Iterable, Sequence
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
from riskbattle.tracing.recording import Listing, Recording, Step
from riskbattle.tracing.results import format_call
from riskbattle.widgets.assets import EMBED_TRACES_VARIABLE, read_asset
from riskbattle.widgets.base import Content, Widget

FOLD_TITLE = "Show a solution, step by step"
MAX_DISPLAYED_CALLS = 4  # of the call stack
SCORE_FUNCTION_SUFFIXES = "battle_score", "battleScore"  # suspect_battle_score has one too
POSITIONAL_KINDS = inspect.Parameter.POSITIONAL_ONLY, inspect.Parameter.POSITIONAL_OR_KEYWORD


class Viewer(anywidget.AnyWidget):
    """Displays `trace`, below a slider for each of `dice`."""

    _esm = read_asset("viewer.js")
    _css = read_asset("viewer.css")

    # The result of `_serialize_trace`. It is a string, because ipywidgets is slow on nested lists.
    trace = traitlets.Unicode().tag(sync=True)
    dice = traitlets.List(traitlets.Int()).tag(sync=True)
    parameter_names = traitlets.List(traitlets.Unicode()).tag(sync=True)  # the sliders' labels


class StepThrough(Widget):
    """A recording of `function(*arguments)`, with controls to step forwards and backwards.

    `typed` holds the lines that `input()` returns. With `folded`, the widget is collapsed at first,
    so that it does not show an answer. With `dice_sliders`, each argument has a slider from 1 to 6,
    and moving one records the call again.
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
        dice = _validate_dice(arguments) if dice_sliders else []

        super().__init__()
        self.function = function
        self.namespace = _find_defining_namespace(function)
        self.arguments = arguments
        self.input_lines = list(typed)
        self.fold_title = FOLD_TITLE if folded else ""
        self.recording: Recording | None = None
        self.notice = ""  # why the function was not called, if `recording` is None

        # The viewer's `dice` are this widget's only state.
        self.viewer = Viewer(dice=dice)
        self.viewer.observe(lambda _change: self.redraw(), "dice")
        self.set_controls(rows=[] if is_blank(function) else [self.viewer])

    def draw(self) -> Content:
        """Record the call and send it to the viewer. Return a message if the function is blank."""
        name = get_name(self.function)
        if is_blank(self.function):
            self.notice = (
                f"{name} is still blank. Write the function and run its cell. "
                "Then run this cell again."
            )
            return Content(self.notice)

        function = self.namespace.get(name, self.function)  # its cell may have been run again
        dice = self.viewer.dice
        self.viewer.parameter_names = _list_positional_parameters(function)
        if _is_impossible_score_input(name, dice):
            self._show_notice(
                f"Not a real input. No battle calls {format_call(name, dice)}, "
                "because a side's second-highest die cannot be above its highest die."
            )
        else:
            arguments = dice or self.arguments
            self._show_recording(record_calls(function, [arguments], input_lines=self.input_lines))
        return Content(message="")

    def render_fallback(self) -> str:
        """Return the recording as an HTML table."""
        if self.recording is None:
            return self.notice
        html = self.recording.render_table()
        if self.fold_title:
            html = render_details(self.fold_title, html)
        if os.environ.get(EMBED_TRACES_VARIABLE):
            html = render_html(t'<div data-trace="{self.viewer.trace}">{html}</div>')
        return html

    def _show_recording(self, recording: Recording) -> None:
        self.recording = recording
        self.viewer.trace = _serialize_trace(recording.steps, recording.ending, self.fold_title)

    def _show_notice(self, notice: str) -> None:
        self.recording = None
        self.notice = notice
        self.viewer.trace = _serialize_trace([], notice, self.fold_title)

    def __repr__(self) -> str:
        if self.recording is None:
            return self.notice
        return self.recording.format_text()


def _validate_dice(arguments: Sequence[object]) -> list[int]:
    name = "with dice_sliders=True, each argument"
    return [validate_integer(name, argument, 1, 6) for argument in arguments]


def _find_defining_namespace(function: Function) -> dict[str, Any]:
    """Return the globals in which the name of `function` refers to it, or else an empty dict."""
    namespace = getattr(unwrap_function(function), "__globals__", {})
    if namespace.get(get_name(function)) is function:
        return namespace
    return {}


def _list_positional_parameters(function: Function) -> list[str]:
    parameters = inspect.signature(function).parameters.values()
    return [parameter.name for parameter in parameters if parameter.kind in POSITIONAL_KINDS]


def _is_impossible_score_input(function_name: str, dice: list[int]) -> bool:
    """Return whether `dice` are arguments of `battle_score` that no battle can produce."""
    if not function_name.endswith(SCORE_FUNCTION_SUFFIXES) or len(dice) != 4:
        return False
    attacker_highest, attacker_second, defender_highest, defender_second = dice
    return attacker_second > attacker_highest or defender_second > defender_highest


def _serialize_trace(steps: Sequence[Step], ending: str, fold_title: str) -> str:
    """Return the JSON that `static/viewer.js` displays. `ending` describes the call's result."""
    listings = list(dict.fromkeys(step.listing for step in steps))  # each once, in order
    trace = {
        "title": fold_title,
        "ending": ending,
        "listings": [_serialize_listing(listing) for listing in listings],
        "steps": [_serialize_step(step, listings.index(step.listing)) for step in steps],
    }
    return json.dumps(trace, separators=(",", ":"))


def _serialize_listing(listing: Listing) -> dict[str, Any]:
    return {
        "firstLineNumber": listing.first_line_number,
        "htmlLines": render_source_lines("\n".join(listing.lines)),
    }


def _serialize_step(step: Step, listing_index: int) -> dict[str, Any]:
    # A variable is a list, [name, value, is_changed], because a trace has thousands of them.
    variables = [[name, value, name in step.changes] for name, value in step.variables.items()]
    return {
        "listingIndex": listing_index,
        "lineNumbers": list(step.lines),
        "depth": len(step.stack),
        "stack": step.stack[-MAX_DISPLAYED_CALLS:],
        "variables": variables,
        "stages": step.stages,
        "event": step.event,
        "output": step.output,
    }
