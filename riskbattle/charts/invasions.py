"""Invasions: a heat map of the chance to win, and the spread of survivors."""

import math
from functools import partial

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import PolyCollection
from matplotlib.colors import LinearSegmentedColormap
from matplotlib.ticker import MaxNLocator
lazy from pandas import DataFrame

from riskbattle.charts import style
from riskbattle.common.formatting import format_count
from riskbattle.common.validation import validate_type
from riskbattle.invasions import InvasionResult

COLOUR_MAP = LinearSegmentedColormap.from_list("winner", [style.DEFENDER, "white", style.ATTACKER])
Y_LIMITS = 0.03, 0.15, 0.3, 0.6, 1.35  # few values, so that a widget can cache its backgrounds
MAX_BAR_FRACTION = 0.76  # of the y axis; labels use the rest
BAR = (-0.42, 0), (-0.42, 1), (0.42, 1), (0.42, 0)  # the corners of a bar of height 1


def invasion_map(table: DataFrame, ax: Axes | None = None) -> Axes:
    """Plot an `invasion_table` as a heat map, with the line where the odds are even."""
    validate_type("table", table, DataFrame, "a result of invasion_table()")
    chances, attackers, defenders = table.to_numpy(), np.array(table.index), np.array(table.columns)
    if table.empty or table.index.name == "defenders":
        raise ValueError("table must have a row for each attacker count")
    if chances.max() > 1:
        raise ValueError(f"table values must be in [0, 1]; got maximum {chances.max():g}")
    if any(np.any(np.diff(armies) != 1) for armies in (attackers, defenders)):
        raise ValueError("table must have no rows or columns skipped: the map has a cell for each")

    with style.use_axes(ax, 4.8) as ax:
        style.style_axes(ax, "defenders", "attackers who fight\n(not the one at home)")
        ax.set_title("attacker's chance to win", fontsize=style.FONT_SIZE - 1)
        edges = defenders[0] - 0.5, defenders[-1] + 0.5, attackers[0] - 0.5, attackers[-1] + 0.5
        image = ax.imshow(
            chances, COLOUR_MAP, vmin=0, vmax=1, origin="lower", extent=edges, aspect="auto"
        )
        for axis in ax.xaxis, ax.yaxis:
            axis.set_major_locator(MaxNLocator(6, integer=True, steps=[1, 2, 5, 10], min_n_ticks=1))
        legend = ax.figure.colorbar(image, ax=ax).ax
        legend.set_yticks([0, 0.5, 1], ["0%", "even\nodds", "100%"], fontsize=style.FONT_SIZE - 1)
        legend.axhline(0.5, color=style.TEXT_COLOUR, linewidth=2)

        largest = f"{attackers[-1]:,} against {defenders[-1]:,}"
        message = f"Heat map of the attacker's chance, up to {largest}."
        if min(chances.shape) > 1 and chances.min() < 0.5 < chances.max():
            ax.contour(defenders, attackers, chances, [0.5], colors=style.TEXT_COLOUR, linewidths=2)
            message += " Above the even-odds line the attacker is the likelier winner."
        return style.set_alt_text(ax, message)


def survivor_bars(
    exact: InvasionResult, ax: Axes | None = None, *, simulated: InvasionResult | None = None
) -> Axes:
    """Plot the chance of each ending of an invasion, with a simulation's shares as dots."""
    validate_type("exact", exact, InvasionResult, "a result of invasion_odds()")
    if simulated is not None:
        validate_type("simulated", simulated, InvasionResult, "a result of simulate_invasions()")
    with style.use_axes(ax, 3.8) as ax:
        draw_survivors_background(ax, *get_survivors_settings(exact, simulated))
        return style.set_alt_text(ax, draw_survivors(ax, exact, simulated))


def get_survivors_settings(
    bars: InvasionResult, dots: InvasionResult | None
) -> tuple[int, float, str]:
    """Return the arguments of `draw_survivors_background`: both axis limits and the legend."""
    results = [bars, dots] if dots else [bars]
    armies = 10 * math.ceil(max(abs(result.margins).max() for result in results) / 10)
    tallest = max(result.chances.max() for result in results)
    y_limit = next(limit for limit in Y_LIMITS if tallest < MAX_BAR_FRACTION * limit)
    return armies, y_limit, f"bars: {bars.method}" + (f"    dots: {dots.method}" if dots else "")


def draw_survivors_background(ax: Axes, armies: int, y_limit: float, legend: str) -> None:
    style.style_axes(ax, "winner's armies left\n(not the one at home)", "chance")
    style.set_percent_ticks(ax.yaxis)
    ax.set_title(legend, fontsize=style.FONT_SIZE - 1)
    ax.set_yticks([0, 0.5, 1] if y_limit > 1 else np.linspace(0, y_limit, 4))
    ax.set_xticks(np.linspace(-armies, armies, 5))
    ax.xaxis.set_major_formatter(lambda margin, _: f"{abs(margin):,.0f}")
    ax.set(xlim=(-armies * 1.07, armies * 1.07), ylim=(0, y_limit))
    ax.axvline(0, color=style.TEXT_COLOUR, linewidth=1)
    draw_text = partial(style.draw_text, ax, transform=ax.transAxes)
    draw_text(0.48, 0.95, "defender wins", ha="right", color=style.DEFENDER)
    draw_text(0.52, 0.95, "attacker wins", color=style.ATTACKER)


def draw_survivors(ax: Axes, bars: InvasionResult, dots: InvasionResult | None) -> str:
    outlines = [[(x + dx, y * dy) for dx, dy in BAR] for x, y in zip(bars.margins, bars.chances)]
    colours = np.where(bars.margins < 0, style.DEFENDER, style.ATTACKER)
    edge = 1.5 if len(outlines) > 200 else 0  # among so many, a bar alone is thinner than a pixel
    ax.add_collection(PolyCollection(outlines, color=colours, linewidths=edge), autolim=False)
    draw_text = partial(style.draw_text, ax, transform=ax.transAxes, weight="bold")
    draw_text(0.48, 0.85, bars.format_share(1 - bars.win_chance), ha="right")
    draw_text(0.52, 0.85, bars.format_share(bars.win_chance))

    message = f"Chance to win: {_describe_win_chance(bars)}"
    if dots:
        ax.plot(dots.margins, dots.chances, "o", color=style.TEXT_COLOUR, markersize=3.5)
        message += f", {_describe_win_chance(dots)}"
    for ending, side, chances in ("win", "attacker", bars.wins), ("loss", "defender", bars.losses):
        if chances.any():
            likeliest = int(chances.argmax()) + 1
            message += f". A {ending} most often leaves {format_count(likeliest, side)}"
    return message + "."


def _describe_win_chance(result: InvasionResult) -> str:
    method = f"in {format_count(result.runs, 'simulated invasion')}" if result.runs else "exact"
    return f"{result.format_share(result.win_chance)} {method}"
