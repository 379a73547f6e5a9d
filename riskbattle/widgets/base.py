"""The base of all widgets: one state, the drawing of it, and the static fallback."""

import asyncio
import copy
import math
import threading
import time
from base64 import b64encode
from collections.abc import Callable, Iterable
from contextlib import suppress
from functools import partial
from typing import Any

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


class Frame(anywidget.AnyWidget):
    """A widget's picture and message, updated in one message, and its keyboard handling."""

    _esm, _css = read_asset("frame.js"), read_asset("frame.css")
    png = traitlets.Bytes().tag(sync=True)
    width = traitlets.Int().tag(sync=True)
    message = traitlets.Unicode().tag(sync=True)
    detail_html = traitlets.Unicode().tag(sync=True)  # displayed before the picture


class Widget(w.VBox):  # type: ignore[misc]
    """Every action calls `update`, which replaces `state` and draws everything from it.

    A subclass sets `state`, passes its controls to `lay_out`, and defines `draw`.
    """

    state: Any = None
    timer: asyncio.TimerHandle | None = None

    def __init__(self, *renderers: ChartRenderer) -> None:
        super().__init__(_view_count=0)  # 0 makes the browser count this widget's views
        self.add_class("riskbattle")
        self.renderers = renderers
        self.lock = threading.RLock()  # a cell and a control may redraw from different threads
        self.frame = Frame(width=round(100 * sum(renderer.width for renderer in renderers)))

    @property
    def message(self) -> str:
        return str(self.frame.message)

    def lay_out(self, *rows: w.Widget, **bindings: w.Widget) -> None:
        """Draw the initial state. `bindings` maps a field of `state` to its control."""
        self.children, self.bindings = [*rows, self.frame], bindings
        self._draw_frame(deadline=math.inf)
        self.draw_controls()
        for field, control in bindings.items():
            control.observe(partial(self._handle_change, field), "value")

    def simulate(self) -> Iterable[str]:
        """Do slow work for `state`, yielding its progress. A later call must resume that work."""
        return ()

    def draw(self) -> str:
        """Render the charts of `state`, and return the message."""
        raise NotImplementedError

    def draw_controls(self) -> None:
        for field, control in self.bindings.items():
            control.value = getattr(self.state, field)

    def render_still(self) -> str:
        return self.message

    def update(self, **changes: object) -> None:
        self.state = copy.replace(self.state, **changes)
        self.redraw()

    def redraw(self) -> None:
        with self.lock:
            if self.timer:
                self.timer.cancel()
            self.timer = None
            try:
                self._draw_frame(time.monotonic() + WORK_SECONDS)
            except Exception as error:  # a callback's traceback would be displayed nowhere
                self._publish(f"Something went wrong: {error!r}")
            self.draw_controls()

    def schedule(self, delay: float, callback: Callable[[], None]) -> bool:
        """Run `callback` after `delay` seconds, unless redrawn. Outside a kernel, return False."""
        with suppress(RuntimeError):
            self.timer = asyncio.get_running_loop().call_later(delay, callback)
        return self.timer is not None

    def _handle_change(self, field: str, change: traitlets.Bunch) -> None:
        if change.new != getattr(self.state, field):
            self.update(**{field: change.new})

    def _draw_frame(self, deadline: float) -> None:
        """Draw `state`, or at `deadline` show progress and let the kernel handle other messages."""
        try:
            for progress in self.simulate():
                if time.monotonic() > deadline and self.schedule(YIELD_SECONDS, self.redraw):
                    self.frame.message = progress
                    self.add_class("rb-busy")  # dims the outdated picture
                    return
            with self.frame.hold_sync():
                self._publish(self.draw(), encode_png(self.renderers) if self.renderers else b"")
        except BattleError as error:
            self._publish(str(error))

    def _publish(self, message: str, png: bytes = b"") -> None:
        self.remove_class("rb-busy")
        self.frame.message, self.frame.png = message, png
        if not png:
            self.frame.detail_html = ""

    @traitlets.observe("_view_count")
    def _suspend_if_hidden(self, change: traitlets.Bunch) -> None:
        """Suspend scheduled work while no view exists, as when the cell is run again or cleared."""
        if self.timer and change.new:
            self.redraw()
        elif self.timer:
            self.timer.cancel()

    def __repr__(self) -> str:
        return self.message

    def _ipython_display_(self) -> None:
        """Display a static fallback, then the controls, which hide it wherever they can run."""
        if self.frame.png:
            png = {"image/png": b64encode(self.frame.png).decode(), "text/plain": self.message}
            display(png, raw=True, metadata={"image/png": {"width": self.frame.width}})
        style, script = Markup(read_asset("still.css")), Markup(read_asset("scroll.js"))
        content = [
            render_html(t"<style>{style}</style><script>{script}</script>"),
            self.render_still(),
        ]
        if len(self.children) > 1:
            content.append(render_html(t'<p class="rb-notice"><i>{STILL_NOTICE}</i></p>'))
        classes = "rb-still rb-pictured" if self.frame.png else "rb-still"
        html = render_html(t'<div class="{classes}">{content}</div>')
        display({"text/html": html, "text/plain": repr(self)}, raw=True)
        controls = self._repr_mimebundle_()
        del controls["text/plain"]
        display(controls, raw=True)
