"""The base of all widgets: layout, interruptible drawing, and the static fallback."""

import asyncio
import time
from base64 import b64encode
from collections.abc import Callable, Generator, Iterator, Sequence
from contextlib import contextmanager
from typing import NamedTuple

import anywidget
import ipywidgets as w
import traitlets
from IPython.display import display
from markupsafe import Markup

from riskbattle.common.formatting import render_html
from riskbattle.tracing.battle_runner import BattleError
from riskbattle.widgets.assets import read_asset
lazy from riskbattle.widgets.renderer import ChartRenderer, encode_png

INITIAL_SEED = 2  # a widget opens on the same dice each time, to match a lesson's stored picture
WORK_SECONDS, YIELD_SECONDS = 0.08, 0.01
STILL_NOTICE = "This is a still picture. For its controls, choose Run > Run All Cells."


class Progress(NamedTuple):
    text: str
    delay: float | None = None  # seconds to wait before continuing, as between animation frames


type Drawing = Generator[Progress, None, str]  # returns the message


class Frame(anywidget.AnyWidget):
    """A widget's picture and message, updated in one message, and its keyboard handling."""

    _esm, _css = read_asset("frame.js"), read_asset("frame.css")
    png = traitlets.Bytes().tag(sync=True)
    width = traitlets.Int().tag(sync=True)
    message = traitlets.Unicode().tag(sync=True)
    detail_html = traitlets.Unicode().tag(sync=True)  # displayed before the picture


class Widget(w.VBox):  # type: ignore[misc]
    """A subclass creates its controls, passes them to `lay_out`, and defines `draw`."""

    def __init__(self, *renderers: ChartRenderer) -> None:
        super().__init__()
        self.add_class("riskbattle")
        self.renderers = list(renderers)
        self.frame = Frame(width=round(100 * sum(each.width for each in renderers)))
        self.detail_html = ""
        self.seed: int | None = INITIAL_SEED
        self.drawing: Iterator[Progress] | None = None
        self._is_observing = True
        self._view_count = 0  # makes the browser count this widget's views
        self.observe(self._stop_if_hidden, "_view_count")

    @property
    def message(self) -> str:
        return str(self.frame.message)

    def draw(self) -> str | Drawing:
        """Render the charts for the controls' current values, and return the message."""
        raise NotImplementedError

    def show_progress(self, text: str, is_running: bool) -> None:
        """A widget whose `draw` yields overrides this."""

    def render_still(self) -> str:
        return self.message

    def lay_out(self, *rows: w.Widget, redraw_on: Sequence[w.ValueWidget] = ()) -> None:
        self.children = [*rows, self.frame]
        for control in redraw_on:
            control.observe(self._handle_change, "value")
        for _ in self._draw_and_publish(self.draw):
            pass
        self.seed = None

    def redraw(self, draw: Callable[[], str | Drawing] | None = None) -> None:
        """Start a drawing. It replaces any that is in progress, so the last change wins."""
        self.drawing = self._draw_and_publish(draw or self.draw)
        self._continue_drawing(self.drawing)

    def stop_drawing(self) -> None:
        if self.drawing:
            self.drawing = None
            self.show_progress("Stopped.", is_running=False)

    def publish(self, message: str, has_picture: bool = True) -> None:
        with self.frame.hold_sync():
            self.frame.png = encode_png(self.renderers) if has_picture and self.renderers else b""
            self.frame.message, self.frame.detail_html = message, self.detail_html * has_picture

    @contextmanager
    def suspend_redraw(self) -> Iterator[None]:
        """Set controls from code without redrawing."""
        self._is_observing = False
        try:
            yield
        finally:
            self._is_observing = True

    def _handle_change(self, _: object) -> None:
        if self._is_observing:
            self.redraw()

    def _draw_and_publish(self, draw: Callable[[], str | Drawing]) -> Iterator[Progress]:
        try:
            drawing = draw()
            self.publish(drawing if isinstance(drawing, str) else (yield from drawing))
        except BattleError as error:
            self.publish(str(error), has_picture=False)

    def _continue_drawing(self, drawing: Iterator[Progress]) -> None:
        """Work, then yield to the event loop so that the kernel can process the Stop message."""
        if drawing is not self.drawing:
            return
        deadline = time.monotonic() + WORK_SECONDS
        try:
            for text, delay in drawing:
                if delay is not None or time.monotonic() > deadline:
                    delay = YIELD_SECONDS if delay is None else delay
                    if schedule_callback(delay, self._continue_drawing, drawing):
                        self.show_progress(text, is_running=True)
                        return
        except Exception as error:  # a callback's traceback would be displayed nowhere
            self.frame.message = f"Something went wrong: {error!r}"
        self.drawing = None
        self.show_progress("", is_running=False)

    def _stop_if_hidden(self, _: object) -> None:
        if not self._view_count:  # the cell was run again or cleared, so nobody can press Stop
            self.stop_drawing()

    def __repr__(self) -> str:
        return self.message

    def _ipython_display_(self) -> None:
        """Display a static fallback, then the controls, which hide it wherever they can run."""
        if self.frame.png:
            png = {"image/png": b64encode(self.frame.png).decode(), "text/plain": self.message}
            display(png, raw=True, metadata={"image/png": {"width": self.frame.width}})
        style, content = Markup(read_asset("still.css")), self.render_still()
        classes = "rb-still rb-pictured" if self.frame.png else "rb-still"
        has_controls = len(self.children) > 1
        notice = render_html(t'<p class="rb-notice"><i>{STILL_NOTICE}</i></p>') * has_controls
        html = render_html(t'<div class="{classes}"><style>{style}</style>{content}{notice}</div>')
        display({"text/html": html, "text/plain": repr(self)}, raw=True)
        controls = self._repr_mimebundle_()
        del controls["text/plain"]
        display(controls, raw=True)


def schedule_callback(delay: float, callback: Callable[..., object], *arguments: object) -> bool:
    """Schedule `callback` on the kernel's event loop. Outside a kernel, return False."""
    try:
        asyncio.get_running_loop().call_later(delay, callback, *arguments)
    except RuntimeError:
        return False
    return True
