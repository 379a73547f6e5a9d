"""The chance of each ending of an invasion, as bars.

The x coordinate of an ending is its margin: the surviving attackers minus the surviving defenders.
So the defender's wins are on the left, and the attacker's wins are on the right.
"""

import math
from typing import NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import PolyCollection

from riskbattle.charts import style
from riskbattle.charts.figures import set_alt_text, use_axes
from riskbattle.common.formatting import format_count
from riskbattle.common.validation import validate_type
from riskbattle.invasions import InvasionResult

# The axis limits take few values, so that a widget can cache a background for each.
X_LIMIT_STEP = 10
Y_LIMITS = 0.03, 0.15, 0.3, 0.6, 1.35
MAX_BAR_FRACTION = 0.76  # of the y axis; the labels use the rest
BAR_HALF_WIDTH = 0.42
MAX_BARS_WITHOUT_EDGE = 200  # if there are more, a bar without an edge is thinner than a pixel


class SurvivorsLayout(NamedTuple):
    """All that the background of the chart depends on."""

    x_limit: int  # armies, on both sides of zero
    y_limit: float
    title: str


def survivor_bars(
    exact: InvasionResult, ax: Axes | None = None, *, simulated: InvasionResult | None = None
) -> Axes:
    """Plot the chance of each ending in `exact` as a bar, and its share in `simulated` as a dot.

    Draw on `ax`, or on a new figure. Return the axes.
    """
    validate_type("exact", exact, InvasionResult, "a result of invasion_odds()")
    if simulated is not None:
        validate_type("simulated", simulated, InvasionResult, "a result of simulate_invasions()")
    with use_axes(ax, height=3.8) as ax:
        draw_survivors_background(ax, compute_survivors_layout(exact, simulated))
        draw_survivors(ax, exact, simulated)
    set_alt_text(ax, describe_survivors(exact, simulated))
    return ax


def compute_survivors_layout(bars: InvasionResult, dots: InvasionResult | None) -> SurvivorsLayout:
    """Return the smallest layout that contains the results `bars` and `dots`."""
    results = [bars]
    title = f"bars: {bars.method}"
    if dots is not None:
        results.append(dots)
        title += f"    dots: {dots.method}"
    max_margin = max(abs(result.margins).max() for result in results)
    max_chance = max(result.chances.max() for result in results)
    x_limit = X_LIMIT_STEP * math.ceil(max_margin / X_LIMIT_STEP)
    y_limit = min(limit for limit in Y_LIMITS if max_chance < MAX_BAR_FRACTION * limit)
    return SurvivorsLayout(x_limit, y_limit, title)


def draw_survivors_background(ax: Axes, layout: SurvivorsLayout) -> None:
    """Draw on `ax` the axes of `layout`, and a heading for each side's wins."""
    style.label_axes(ax, "surviving armies of the winner\n(not counting the one at home)", "chance")
    style.set_percent_ticks(ax.yaxis)
    ax.set_title(layout.title, fontsize=style.SMALL_FONT_SIZE)
    if layout.y_limit > 1:
        ax.set_yticks([0, 0.5, 1])
    else:
        ax.set_yticks(np.linspace(0, layout.y_limit, 4))
    ax.set_xticks(np.linspace(-layout.x_limit, layout.x_limit, 5))
    ax.xaxis.set_major_formatter(lambda margin, _position: f"{abs(margin):,.0f}")
    ax.set_xlim(-layout.x_limit * 1.07, layout.x_limit * 1.07)
    ax.set_ylim(0, layout.y_limit)
    ax.axvline(0, color=style.TEXT_COLOUR, linewidth=1)
    _draw_left_label(ax, 0.95, "defender wins", color=style.DEFENDER_COLOUR)
    _draw_right_label(ax, 0.95, "attacker wins", color=style.ATTACKER_COLOUR)


def draw_survivors(ax: Axes, bars: InvasionResult, dots: InvasionResult | None) -> None:
    """Draw the results `bars` and `dots` on `ax`, with each side's chance to win in `bars`."""
    # One collection renders much faster than the separate rectangles of `Axes.bar`.
    outlines = [_list_bar_corners(x, height) for x, height in zip(bars.margins, bars.chances)]
    colours = np.where(bars.margins < 0, style.DEFENDER_COLOUR, style.ATTACKER_COLOUR)
    edge_width = 1.5 if len(outlines) > MAX_BARS_WITHOUT_EDGE else 0
    ax.add_collection(PolyCollection(outlines, color=colours, linewidths=edge_width), autolim=False)

    _draw_left_label(ax, 0.85, bars.format_share(1 - bars.win_chance), weight="bold")
    _draw_right_label(ax, 0.85, bars.format_share(bars.win_chance), weight="bold")
    if dots is not None:
        ax.plot(dots.margins, dots.chances, "o", color=style.TEXT_COLOUR, markersize=3.5)


def describe_survivors(bars: InvasionResult, dots: InvasionResult | None) -> str:
    """Return the alt text for the results `bars` and `dots`."""
    win_chances = _describe_win_chance(bars)
    if dots is not None:
        win_chances += f", {_describe_win_chance(dots)}"
    sentences = [f"The attacker's chance to win: {win_chances}."]
    if bars.wins.any():
        sentences.append(_describe_most_likely_ending("attacker", bars.wins))
    if bars.losses.any():
        sentences.append(_describe_most_likely_ending("defender", bars.losses))
    return " ".join(sentences)


def _list_bar_corners(x: float, height: float) -> list[tuple[float, float]]:
    left = x - BAR_HALF_WIDTH
    right = x + BAR_HALF_WIDTH
    return [(left, 0), (left, height), (right, height), (right, 0)]


def _draw_left_label(ax: Axes, y: float, text: str, **options: str) -> None:
    style.draw_text(ax, 0.48, y, text, ha="right", transform=ax.transAxes, **options)


def _draw_right_label(ax: Axes, y: float, text: str, **options: str) -> None:
    style.draw_text(ax, 0.52, y, text, ha="left", transform=ax.transAxes, **options)


def _describe_win_chance(result: InvasionResult) -> str:
    win_chance = result.format_share(result.win_chance)
    if result.runs:
        return f"{win_chance} in {format_count(result.runs, 'simulated invasion')}"
    return f"{win_chance} exact"


def _describe_most_likely_ending(winner: str, chances: np.ndarray) -> str:
    """Describe the largest of `chances`, where index 0 is the chance of 1 surviving army."""
    survivors = format_count(int(chances.argmax()) + 1, f"surviving {winner}")
    return f"If the {winner} wins, the most likely result is {survivors}."
