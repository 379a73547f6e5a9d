"""The base class of all widgets: one state, and the scheduling of the work that draws it."""

import asyncio
import copy
import math
import secrets
import threading
import time
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import partial
from typing import Any, NamedTuple

import ipywidgets
import numpy as np
import traitlets
from IPython.display import display

from riskbattle.tracing.battle_runner import BattleError
from riskbattle.widgets.fallback import display_fallback
from riskbattle.widgets.frame import Frame

# StepThrough has no chart, so it does not wait for Matplotlib to load.
lazy from riskbattle.widgets.renderer import ChartRenderer, encode_png

INITIAL_SEED = 2  # a widget opens with the same dice each time, so a lesson can describe them
SLICE_SECONDS = 0.08  # how long slow work runs before the kernel may handle other messages
SLICE_GAP_SECONDS = 0.01  # how long the kernel then has for those messages
BUSY_CSS_CLASS = "rb-busy"  # dims the picture while it is out of date


class Content(NamedTuple):
    """What a widget displays below its controls."""

    message: str
    charts: Sequence[np.ndarray] = ()  # results of `ChartRenderer.render`, from left to right
    detail_html: str = ""  # displayed before the charts


class Widget(ipywidgets.VBox):  # type: ignore[misc]
    """Controls, a picture and a message, all drawn from one immutable `state`.

    `state` is a NamedTuple or a frozen dataclass. `renderers` has one item for each chart.

    A subclass creates its controls, passes them to `set_controls`, and defines `draw`. Each of
    its actions calls `update`.
    """

    # The pending callback. It is kept, cancelled, while the widget has no view in a browser.
    timer: asyncio.TimerHandle | None = None

    def __init__(self, state: Any = None, renderers: Sequence[ChartRenderer] = ()) -> None:
        super().__init__(_view_count=0)  # 0, instead of None, makes the browser count the views
        self.add_class("riskbattle")
        self.state = state
        self.renderers = renderers
        self.bindings: Mapping[str, ipywidgets.Widget] = {}
        self.frame = Frame(width=sum(renderer.css_width for renderer in renderers))
        self._redraw_lock = threading.RLock()  # a cell and a callback may be on different threads

    @property
    def message(self) -> str:
        """The text below the picture: its description, the work's progress, or an error."""
        return str(self.frame.message)

    @property
    def has_view(self) -> bool:
        """Whether a browser is displaying this widget."""
        return bool(self._view_count)

    def set_controls(
        self,
        rows: Sequence[ipywidgets.Widget],
        bindings: Mapping[str, ipywidgets.Widget] | None = None,
    ) -> None:
        """Put `rows` of controls above the picture, and draw the initial state.

        `bindings` maps a field of `state` to the control whose `value` is kept equal to it.
        """
        self.children = [*rows, self.frame]
        self.bindings = bindings or {}
        self._draw_frame(deadline=math.inf)
        self.draw_controls()
        for field, control in self.bindings.items():
            control.observe(partial(self._handle_control_change, field), "value")

    def run_simulation(self) -> Iterable[str]:
        """Do the slow work that `draw` needs for `state`, and yield progress messages.

        The caller may stop iterating at any message. The next call must resume the work.
        """
        return ()

    def draw(self) -> Content:
        """Return the content for `state`."""
        raise NotImplementedError

    def draw_controls(self) -> None:
        """Set every control from `state`."""
        for field, control in self.bindings.items():
            control.value = getattr(self.state, field)

    def render_fallback(self) -> str:
        """Return the text, or Markup, to display where the widget cannot run."""
        return self.message

    def update(self, **changes: object) -> None:
        """Replace the fields of `state` that `changes` names, and redraw."""
        self.state = copy.replace(self.state, **changes)
        self.redraw()

    def redraw(self) -> None:
        """Cancel the pending callback, then draw the content and the controls from `state`."""
        with self._redraw_lock:
            if self.timer is not None:
                self.timer.cancel()
                self.timer = None
            try:
                self._draw_frame(deadline=time.monotonic() + SLICE_SECONDS)
            except Exception as error:  # JupyterLab does not display a callback's traceback
                self._show_content(Content(f"The widget raised an error: {error!r}"))
            self.draw_controls()

    def schedule_callback(self, delay_seconds: float, callback: Callable[[], None]) -> bool:
        """Call `callback` after `delay_seconds`, unless `redraw` is called first.

        Return False, and schedule nothing, if no event loop is running, as outside a kernel.
        """
        try:
            event_loop = asyncio.get_running_loop()
        except RuntimeError:
            return False
        self.timer = event_loop.call_later(delay_seconds, callback)
        return True

    def _handle_control_change(self, field: str, change: traitlets.Bunch) -> None:
        # The values are equal if `draw_controls` made the change.
        if change.new != getattr(self.state, field):
            self.update(**{field: change.new})

    @traitlets.observe("_view_count")
    def _handle_view_count_change(self, _change: traitlets.Bunch) -> None:
        """Suspend pending work while there is no view, as after its cell is cleared or rerun."""
        if self.timer is None:
            return
        if self.has_view:
            self.redraw()
        else:
            self.timer.cancel()

    def _draw_frame(self, deadline: float) -> None:
        """Show the content for `state` or, at `deadline`, show progress and continue later."""
        try:
            for progress in self.run_simulation():
                if time.monotonic() <= deadline:
                    continue
                if self.schedule_callback(SLICE_GAP_SECONDS, self.redraw):
                    self._show_progress(progress)
                    return
            content = self.draw()
        except BattleError as error:
            content = Content(str(error))
        self._show_content(content)

    def _show_progress(self, progress: str) -> None:
        self.frame.message = progress
        self.add_class(BUSY_CSS_CLASS)

    def _show_content(self, content: Content) -> None:
        png = encode_png(content.charts) if content.charts else b""
        self.remove_class(BUSY_CSS_CLASS)
        with self.frame.hold_sync():
            self.frame.png = png
            self.frame.message = content.message
            self.frame.detail_html = content.detail_html

    def __repr__(self) -> str:
        return self.message

    def _ipython_display_(self) -> None:
        has_controls = len(self.children) > 1
        display_fallback(self.frame, self.render_fallback(), repr(self), has_controls)
        mime_bundle = self._repr_mimebundle_()
        del mime_bundle["text/plain"]  # the fallback has displayed that text
        display(mime_bundle, raw=True)


def create_random_seed() -> int:
    """Return a new seed for a button's dice. A cell's `random.seed` has no effect on it."""
    return secrets.randbits(64)
