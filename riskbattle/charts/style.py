"""The style of all charts, independent of the notebook's Matplotlib settings."""

import math
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import matplotlib.style
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.figure import Figure
lazy from matplotlib import pyplot

from riskbattle.common.formatting import render_html
from riskbattle.common.validation import validate_type

# Vermilion and blue are from Okabe and Ito's palette for colour-blind readers.
ATTACKER, DEFENDER, TIE = "#D55E00", "#0072B2", "#555555"
COLOURS = {"attacker_wins": ATTACKER, "defender_wins": DEFENDER, "ties": TIE}
TEXT_COLOUR = "#111111"
FONT_SIZE = 14
FIGURE_WIDTH = 8.4  # inches: fills a notebook 1280 pixels wide

# A dot on a line's last point, so that a run of one battle is visible.
END_MARKER: dict[str, Any] = {"marker": "o", "markersize": 5, "markevery": [-1], "clip_on": False}

_style_lock = threading.RLock()  # a kernel may run a widget's callback beside a cell


@contextmanager
def use_default_style() -> Iterator[None]:
    with _style_lock, matplotlib.style.context("default"):
        yield


class Chart(Figure):
    """An opaque figure whose repr is its alt text."""

    @use_default_style()
    def __init__(self, **options: Any) -> None:
        options.update(layout="constrained", facecolor="white", edgecolor="white")
        super().__init__(**options)

    # Matplotlib reads the style again whenever a figure is shown or saved.
    draw = use_default_style()(Figure.draw)
    savefig = use_default_style()(Figure.savefig)

    def __repr__(self) -> str:
        return " ".join(str(ax.get_label()) for ax in self.axes if ax.get_label() != "<colorbar>")


class ChartAxes(Axes):
    """Axes whose repr is the chart's alt text."""

    def __repr__(self) -> str:
        return str(self.get_label())

    def _repr_html_(self) -> str:
        return render_html(t"<em>{repr(self)}</em>")


@contextmanager
def use_axes(ax: Axes | None, height: float) -> Iterator[Axes]:
    """Yield `ax`, or if it is None the axes of a new pyplot figure."""
    if ax is not None:
        validate_type("ax", ax, Axes, "a Matplotlib Axes (give the arguments after it by name)")
        yield ax
        return
    figure = pyplot.figure(figsize=(FIGURE_WIDTH, height), dpi=100, FigureClass=Chart)
    with use_default_style():
        yield figure.add_subplot(axes_class=ChartAxes)


def set_alt_text(ax: Axes, alt_text: str) -> Axes:
    ax.set_label(alt_text)
    return ax


def style_axes(ax: Axes, xlabel: str, ylabel: str = "") -> None:
    ax.set_xlabel(xlabel, fontsize=FONT_SIZE)
    ax.set_ylabel(ylabel, fontsize=FONT_SIZE)
    ax.tick_params(labelsize=FONT_SIZE - 1)
    ax.spines[["top", "right"]].set_visible(False)


def set_percent_ticks(axis: Axis) -> None:
    axis.set_major_formatter(lambda share, _: f"{100 * share:g}%")


def set_battles_axis(ax: Axes, first: int, last: int) -> None:
    """Make the x axis logarithmic, with a tick at each power of ten."""
    # From a million up the labels are wide, so on a long axis only every other tick has one.
    is_crowded = last / first >= 10**5 and last > 10**6

    def format_tick(count: float, _: float) -> str:
        if is_crowded and round(math.log10(count)) % 2:
            return ""
        for size, word in (10**9, "billion"), (10**6, "million"):
            if count >= size:
                return f"{count / size:g} {word}"
        return f"{count:,.0f}"

    ax.set_xscale("log")
    ax.set_xticks([10.0**power for power in range(11)])
    ax.xaxis.set_major_formatter(format_tick)
    ax.minorticks_off()
    ax.set_xlim(10 ** math.floor(math.log10(first)), max(last, 10))


def add_legend(ax: Axes, anchor: tuple[float, float], **options: Any) -> None:
    ax.legend(bbox_to_anchor=anchor, frameon=False, fontsize=FONT_SIZE - 1, **options)


def draw_text(ax: Axes, x: float, y: float, text: str, **style: Any) -> None:
    defaults: dict[str, Any] = {"fontsize": FONT_SIZE, "color": TEXT_COLOUR, "va": "center"}
    ax.text(x, y, text, **defaults | style)
