"""Figures and axes that have alt text, and that ignore the notebook's Matplotlib settings."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import matplotlib.style
from matplotlib.axes import Axes
from matplotlib.figure import Figure
lazy from matplotlib import pyplot

from riskbattle.charts.style import FIGURE_WIDTH
from riskbattle.common.formatting import render_html
from riskbattle.common.validation import validate_type

COLOUR_BAR_LABEL = "<colorbar>"  # the label that Matplotlib gives to a colour bar's axes

# Matplotlib's style is global, and a kernel may run a widget's callback and a cell at once.
_style_lock = threading.RLock()


@contextmanager
def use_default_style() -> Iterator[None]:
    """Apply Matplotlib's default style inside the `with` block or the decorated function."""
    with _style_lock, matplotlib.style.context("default"):
        yield


class Chart(Figure):
    """A figure whose repr is its alt text. It is opaque, so that it is legible in a dark theme.

    `options` are the keyword arguments of `Figure`.
    """

    @use_default_style()
    def __init__(self, **options: Any) -> None:
        options.update(layout="constrained", facecolor="white", edgecolor="white")
        super().__init__(**options)

    # Matplotlib reads the style again whenever a figure is shown or saved.
    draw = use_default_style()(Figure.draw)
    savefig = use_default_style()(Figure.savefig)

    def __repr__(self) -> str:
        labels = [str(ax.get_label()) for ax in self.axes]
        return " ".join(label for label in labels if label != COLOUR_BAR_LABEL)


class ChartAxes(Axes):
    """Axes whose repr is their alt text, so that a cell displays it beside the chart."""

    def __repr__(self) -> str:
        return str(self.get_label())

    def _repr_html_(self) -> str:
        return render_html(t"<em>{repr(self)}</em>")


@contextmanager
def use_axes(ax: Axes | None, height: float) -> Iterator[Axes]:
    """Yield the axes to draw on.

    These are `ax`, in the caller's style. If `ax` is None, they belong to a new pyplot figure that
    is `height` inches tall, and the default style applies inside the `with` block.
    """
    if ax is not None:
        validate_type("ax", ax, Axes, "a Matplotlib Axes (give the arguments after it by name)")
        yield ax
        return
    figure = pyplot.figure(figsize=(FIGURE_WIDTH, height), dpi=100, FigureClass=Chart)
    with use_default_style():
        yield figure.add_subplot(axes_class=ChartAxes)


def set_alt_text(ax: Axes, alt_text: str) -> None:
    """Store `alt_text` as the label of `ax`, where `ax.get_label()` returns it."""
    ax.set_label(alt_text)
