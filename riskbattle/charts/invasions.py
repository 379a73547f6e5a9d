"""Invasions: a heat map of the chance to win, and the spread of survivors."""

import math

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import PolyCollection
from matplotlib.colors import LinearSegmentedColormap
from matplotlib.ticker import FuncFormatter, MaxNLocator
lazy from pandas import DataFrame

from riskbattle.charts import style
from riskbattle.common.formatting import format_count
from riskbattle.common.validation import validate_type
from riskbattle.invasions import InvasionResult

WIN_COLOUR_MAP = LinearSegmentedColormap.from_list(
    "winner", [style.DEFENDER, "white", style.ATTACKER]
)
Y_LIMITS = 0.03, 0.15, 0.3, 0.6, 1.35  # few values, so that a widget can cache its backgrounds
MAX_BAR_FRACTION = 0.76  # of the y axis; labels use the rest
BAR_HALF_WIDTH = 0.42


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
            chances, WIN_COLOUR_MAP, vmin=0, vmax=1, origin="lower", extent=edges, aspect="auto"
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
    for name, result in ("exact", exact), ("simulated", exact if simulated is None else simulated):
        validate_type(
            name, result, InvasionResult, "a result of invasion_odds() or simulate_invasions()"
        )
    with style.use_axes(ax, 3.8) as ax:
        draw_survivors_background(ax, *get_survivors_settings(exact, simulated))
        return style.set_alt_text(ax, draw_survivors(ax, exact, simulated))


def get_survivors_settings(
    bars: InvasionResult, dots: InvasionResult | None
) -> tuple[int, float, str]:
    """Return the arguments of `draw_survivors_background`: both axis limits and the legend."""
    series = {"bars": bars, "dots": dots} if dots else {"bars": bars}
    sides = [side for result in series.values() for side in (result.wins, result.losses)]
    armies = 10 * math.ceil(max(side.size for side in sides) / 10)
    y_limit = next(
        y_limit
        for y_limit in Y_LIMITS
        if max(side.max() for side in sides) < MAX_BAR_FRACTION * y_limit
    )
    legend = [
        f"{marker}: {'simulated' if each.runs else 'exact'}" for marker, each in series.items()
    ]
    return armies, y_limit, "    ".join(legend)


def draw_survivors_background(ax: Axes, armies: int, y_limit: float, legend: str) -> None:
    style.style_axes(ax, "winner's armies left\n(not the one at home)", "chance")
    style.set_percent_ticks(ax.yaxis)
    ax.set_title(legend, fontsize=style.FONT_SIZE - 1)
    ax.set_yticks([0, 0.5, 1] if y_limit > 1 else np.linspace(0, y_limit, 4).tolist())
    ax.set_xticks(np.linspace(-armies, armies, 5))
    ax.xaxis.set_major_formatter(FuncFormatter(lambda left, _: f"{abs(left):,.0f}"))
    ax.set(xlim=(-armies * 1.07, armies * 1.07), ylim=(0, y_limit))
    ax.axvline(0, color=style.TEXT_COLOUR, linewidth=1)
    text_options = {"transform": ax.transAxes}
    style.draw_text(
        ax, 0.48, 0.95, "defender wins", ha="right", color=style.DEFENDER, **text_options
    )
    style.draw_text(ax, 0.52, 0.95, "attacker wins", color=style.ATTACKER, **text_options)


def draw_survivors(ax: Axes, bars: InvasionResult, dots: InvasionResult | None) -> str:
    outlines = [
        [
            (x - BAR_HALF_WIDTH, 0),
            (x - BAR_HALF_WIDTH, y),
            (x + BAR_HALF_WIDTH, y),
            (x + BAR_HALF_WIDTH, 0),
        ]
        for x, y in _list_points(bars)
    ]
    colours = [style.DEFENDER] * bars.losses.size + [style.ATTACKER] * bars.wins.size
    edge = 1.5 if len(outlines) > 200 else 0  # among so many, a bar alone is thinner than a pixel
    ax.add_collection(PolyCollection(outlines, color=colours, linewidths=edge), autolim=False)
    text_options = {"transform": ax.transAxes, "weight": "bold"}
    style.draw_text(
        ax, 0.48, 0.85, bars.format_share(1 - bars.win_chance), ha="right", **text_options
    )
    style.draw_text(ax, 0.52, 0.85, bars.format_share(bars.win_chance), **text_options)

    message = f"Chance to win: {_describe_win_chance(bars)}"
    if dots:
        ax.plot(
            *zip(*_list_points(dots), strict=True), "o", color=style.TEXT_COLOUR, markersize=3.5
        )
        message += f", {_describe_win_chance(dots)}"
    for ending, side, chances in ("win", "attacker", bars.wins), ("loss", "defender", bars.losses):
        if chances.any():
            message += (
                f". A {ending} most often leaves {format_count(int(chances.argmax()) + 1, side)}"
            )
    return message + "."


def _list_points(result: InvasionResult) -> list[tuple[int, float]]:
    """Return (x, probability) pairs: x is negative for defenders left, positive for attackers."""
    losses = [(-left, chance) for left, chance in enumerate(result.losses, 1)]
    return losses + list(enumerate(result.wins, 1))


def _describe_win_chance(result: InvasionResult) -> str:
    how = f"in {format_count(result.runs, 'simulated invasion')}" if result.runs else "exact"
    return f"{result.format_share(result.win_chance)} {how}"
