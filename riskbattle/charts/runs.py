"""Running shares converging on the exact odds."""

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import to_rgba
lazy from pandas import DataFrame

from riskbattle.charts import style
from riskbattle.charts.run_set import RunSet, compute_half_width, get_chance
from riskbattle.common.formatting import format_count, format_percent
from riskbattle.odds import OUTCOME_LABELS, Rules

BAND_LABEL = "shaded: at any one count, about 95% of runs are in here"
MIN_ARROW_LENGTH = 0.015  # a shorter arrow has no room for its head
ARROW = {"width": 2, "headwidth": 9, "headlength": 8}
LABEL_HEIGHT = 0.085  # as a fraction of the chart's height
DASHES = {"attacker_wins": "-", "defender_wins": (0, (4, 1)), "ties": (0, (1, 0.7))}


class AxisLimits(NamedTuple):
    """The battle counts (x) and the shares (y) that a chart displays."""

    first: int
    last: int
    low: float
    high: float


def running_shares(run: DataFrame, ax: Axes | None = None, *, rules: Rules | None = None) -> Axes:
    """Plot the three shares of a `convergence` run, against the odds of its rules or of `rules`."""
    runs = RunSet.from_tables([run])
    runs = runs._replace(rules=rules or runs.rules)
    outcomes = tuple(key for key in OUTCOME_LABELS if get_chance(runs.rules, key) or run[key].any())
    with style.use_axes(ax, 4.4) as ax:
        _plot_runs(ax, runs, outcomes)
        for outcome in outcomes:
            chance, end = get_chance(runs.rules, outcome), run[outcome].iloc[-1]
            max_gap = max(MIN_ARROW_LENGTH, 2 * compute_half_width(chance, runs.length))
            if abs(end - chance) > max_gap:
                arrow = ARROW | {"color": style.COLOURS[outcome]}
                ax.annotate("", (runs.length, end), (runs.length, chance), arrowprops=arrow)
        style.add_legend(ax, (0, -0.2), loc="upper left", ncols=3, markerscale=0)
    return ax


def many_runs(
    runs: Sequence[DataFrame], ax: Axes | None = None, *, outcome: str = "attacker_wins"
) -> Axes:
    """Plot one outcome's running share in each of several `convergence` runs."""
    run_set = RunSet.from_tables(runs, outcome)
    with style.use_axes(ax, 4) as ax:
        return _plot_runs(ax, run_set, (outcome,))


def _plot_runs(ax: Axes, runs: RunSet, outcomes: tuple[str, ...]) -> Axes:
    is_long = len(outcomes) > 1 and runs.length >= 10_000
    limits = compute_limits(runs, outcomes, 1 if runs.length < 100 else 100 if is_long else 10)
    draw_shares_background(ax, limits, outcomes, runs.rules)
    return style.set_alt_text(ax, draw_runs(ax, runs, limits, outcomes))


def compute_limits(runs: RunSet, outcomes: tuple[str, ...], first: int) -> AxisLimits:
    """Return limits that contain every share from battle `first`."""
    chances = [get_chance(runs.rules, outcome) for outcome in outcomes]
    margin = compute_half_width(0.5, first)
    shares = np.array([runs.get_shares(outcome)[:, runs.battles >= first] for outcome in outcomes])
    low, high = min(min(chances) - margin, shares.min()), max(max(chances) + margin, shares.max())
    # Multiples of 0.1, so that a widget can cache its backgrounds.
    low, high = max(math.floor(10 * low) / 10, 0), min(math.ceil(10 * high) / 10, 1)
    return AxisLimits(first, runs.length, low, high)


def draw_shares_background(
    ax: Axes, limits: AxisLimits, outcomes: tuple[str, ...], rules: Rules = Rules()
) -> None:
    """Draw the exact lines, each with its band and its label."""
    height = limits.high - limits.low
    style.style_axes(ax, "battles so far", "share so far")
    style.set_battles_axis(ax, limits.first, limits.last)
    style.set_percent_ticks(ax.yaxis)
    ax.set_ylim(limits.low - height / 50, limits.high + height / 50)
    ax.set_title(BAND_LABEL, fontsize=style.FONT_SIZE - 1, loc="left")

    battles = np.geomspace(*ax.get_xlim(), 80)
    transform, size, label_y = ax.get_yaxis_transform(), style.FONT_SIZE - 1, -1.0
    for chance, outcome in sorted((get_chance(rules, outcome), outcome) for outcome in outcomes):
        colour, width = style.COLOURS[outcome], compute_half_width(chance, battles)
        band = ax.fill_between(battles, chance - width, chance + width, fc=to_rgba(colour, 0.14))
        line = ax.axhline(chance, color=style.TEXT_COLOUR, linewidth=1, gid=outcome)
        if len(outcomes) == 1:  # many runs of one colour would hide both
            band.set(edgecolor=style.TEXT_COLOUR, linewidth=0.8, linestyle="--", zorder=3)
            line.set(zorder=3)
        label_y = max(chance, label_y + LABEL_HEIGHT * height)  # above the previous label
        separator = " " if len(outcomes) > 1 else "\n"
        label = f"{OUTCOME_LABELS[outcome]}{separator}{format_percent(chance)}"
        leader = {"arrowstyle": "-", "color": colour, "relpos": (0, 0.5), "shrinkB": 0}
        options: dict[str, Any] = {"color": colour, "size": size, "va": "center"}
        ax.annotate(label, (1, chance), (1.05, label_y), transform, arrowprops=leader, **options)
    heading_y = label_y + 1.8 * LABEL_HEIGHT * height
    style.draw_text(ax, 1.05, heading_y, "exact:", transform=transform, fontsize=size)


def draw_runs(ax: Axes, runs: RunSet, limits: AxisLimits, outcomes: tuple[str, ...]) -> str:
    run_count, is_visible = len(runs.shares), runs.battles >= limits.first
    width, opacity = (2, 1) if run_count <= 3 else (1.2, 0.7) if run_count < 10 else (1.2, 0.4)
    for outcome in outcomes:
        battles, shares = runs.battles[is_visible], runs.get_shares(outcome)[:, is_visible]
        options: dict[str, Any] = {"lw": width, "alpha": opacity, "color": style.COLOURS[outcome]}
        if len(outcomes) > 1:  # one line with NaN between the runs, which renders much faster
            options |= {"ls": DASHES[outcome], "markevery": (len(battles) - 1, len(battles) + 1)}
            battles = np.tile([*battles, np.nan], run_count)[:-1]
            shares = np.pad(shares, [(0, 0), (0, 1)], constant_values=np.nan).ravel()[:-1]
        ax.plot(battles, shares.T, label=OUTCOME_LABELS[outcome], **style.END_MARKER | options)
    lines = [f"{format_count(run_count, 'run')} of {format_count(runs.length, 'battle')}."]
    lines += [_describe_final_shares(runs, outcome) for outcome in outcomes]
    return ("\n" if len(outcomes) > 1 else " ").join(lines) + runs.describe_fit()


def _describe_final_shares(runs: RunSet, outcome: str) -> str:
    chance, shares = get_chance(runs.rules, outcome), runs.get_shares(outcome)[:, -1]
    inside_count = np.sum(abs(shares - chance) <= compute_half_width(chance, runs.length))
    spread = f"from {format_percent(shares.min())} to {format_percent(shares.max())}"
    position = f"Ended inside the band: {inside_count} of {len(shares)}"
    if len(shares) == 1:
        spread = format_percent(shares[0])
        position = f"{'Inside' if inside_count else 'Outside'} the band"
    label = OUTCOME_LABELS[outcome].capitalize()
    return f"{label}: {spread} (exact {format_percent(chance)}). {position}."
