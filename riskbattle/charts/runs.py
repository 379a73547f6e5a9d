"""Running shares that converge on the exact odds.

Each exact probability is a horizontal line. The band around it contains 95% of runs at any one
battle count. In this module, an `outcome` is a key of OUTCOME_LABELS, such as "ties".
"""

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import to_rgba
lazy from pandas import DataFrame

from riskbattle.charts import style
from riskbattle.charts.figures import set_alt_text, use_axes
from riskbattle.charts.run_set import RunSet, create_run_set, get_chance, validate_outcome
from riskbattle.common.formatting import format_count, format_percent
from riskbattle.common.statistics import BAND_WIDTH
from riskbattle.odds import OUTCOME_LABELS, Rules
from riskbattle.tracing.battle_fit import describe_fit

TITLE = "shaded band: at each number of battles, about 95% of runs are inside"
MIN_ARROW_LENGTH = 0.015  # as a share; a shorter arrow has no room for its head
LABEL_HEIGHT = 0.085  # as a fraction of the y axis
LABEL_X = 1.05  # as a fraction of the x axis, so the labels are to the right of the chart
LINE_STYLES = {"attacker_wins": "-", "defender_wins": (0, (4, 1)), "ties": (0, (1, 0.7))}


class SharesLayout(NamedTuple):
    """All that the background of the chart depends on."""

    first_battle: int
    last_battle: int
    min_share: float
    max_share: float
    outcomes: tuple[str, ...]
    rules: Rules


def running_shares(run: DataFrame, ax: Axes | None = None, *, rules: Rules | None = None) -> Axes:
    """Plot the three shares of `run`, a result of `convergence`, beside the exact odds.

    The odds are those of `rules`, or by default those of the run's own rules. Draw on `ax`, or on
    a new figure. Return the axes.
    """
    run_set = create_run_set([run])
    if rules is not None:
        run_set = run_set._replace(rules=rules)
    outcomes = _list_possible_outcomes(run_set)
    with use_axes(ax, height=4.4) as ax:
        _plot_run_set(ax, run_set, outcomes)
        for outcome in outcomes:
            _draw_arrow_to_outlier(ax, run_set, outcome)
        style.add_legend(ax, (0, -0.2), loc="upper left", ncols=3, markerscale=0)
    return ax


def many_runs(
    runs: Sequence[DataFrame], ax: Axes | None = None, *, outcome: str = "attacker_wins"
) -> Axes:
    """Plot the running share of `outcome` in each of `runs`, which are results of `convergence`.

    Draw on `ax`, or on a new figure. Return the axes.
    """
    run_set = create_run_set(runs)
    validate_outcome(outcome, run_set.rules)
    with use_axes(ax, height=4) as ax:
        _plot_run_set(ax, run_set, (outcome,))
    return ax


def compute_shares_layout(
    run_set: RunSet, outcomes: tuple[str, ...], first_battle: int, last_battle: int
) -> SharesLayout:
    """Return a layout whose x axis is from `first_battle` to `last_battle`.

    Its y axis contains the band of each of `outcomes`, and each of their shares in `run_set`.
    """
    is_visible = run_set.battle_counts >= first_battle
    max_half_width = _compute_band_half_width(0.5, first_battle)
    min_share = 1.0
    max_share = 0.0
    for outcome in outcomes:
        chance = run_set.get_chance(outcome)
        shares = run_set.get_shares(outcome)[:, is_visible]
        min_share = min(min_share, chance - max_half_width, shares.min())
        max_share = max(max_share, chance + max_half_width, shares.max())

    # The limits are multiples of 0.1, so that a widget can cache a background for each.
    min_share = max(math.floor(10 * min_share) / 10, 0)
    max_share = min(math.ceil(10 * max_share) / 10, 1)
    return SharesLayout(first_battle, last_battle, min_share, max_share, outcomes, run_set.rules)


def draw_shares_background(ax: Axes, layout: SharesLayout) -> None:
    """Draw on `ax` the axes of `layout`, and each exact line with its band and its label."""
    y_range = layout.max_share - layout.min_share
    style.label_axes(ax, "battles so far", "share so far")
    style.set_battles_axis(ax, layout.first_battle, layout.last_battle)
    style.set_percent_ticks(ax.yaxis)
    ax.set_ylim(layout.min_share - y_range / 50, layout.max_share + y_range / 50)
    ax.set_title(TITLE, fontsize=style.SMALL_FONT_SIZE, loc="left")

    is_only_outcome = len(layout.outcomes) == 1
    label_y = -math.inf
    chances = [(get_chance(layout.rules, outcome), outcome) for outcome in layout.outcomes]
    for chance, outcome in sorted(chances):
        # A label is level with its line, unless it would overlap the label below it.
        label_y = max(chance, label_y + LABEL_HEIGHT * y_range)
        _draw_exact_line(ax, outcome, chance, is_only_outcome)
        _draw_exact_label(ax, outcome, chance, label_y, is_only_outcome)

    heading_y = label_y + 1.8 * LABEL_HEIGHT * y_range
    transform = ax.get_yaxis_transform()
    style.draw_text(
        ax, LABEL_X, heading_y, "exact:", transform=transform, fontsize=style.SMALL_FONT_SIZE
    )


def draw_shares(ax: Axes, run_set: RunSet, layout: SharesLayout) -> None:
    """Draw on `ax` a line for each run in `run_set` and each outcome in `layout`."""
    is_visible = run_set.battle_counts >= layout.first_battle
    battle_counts = run_set.battle_counts[is_visible]
    for outcome in layout.outcomes:
        shares = run_set.get_shares(outcome)[:, is_visible]
        options = _get_line_options(outcome, run_set.run_count)
        if len(layout.outcomes) == 1:
            ax.plot(battle_counts, shares.T, **options)
        else:
            options["linestyle"] = LINE_STYLES[outcome]
            _plot_as_one_line(ax, battle_counts, shares, options)


def describe_runs(run_set: RunSet, outcomes: tuple[str, ...]) -> str:
    """Return the alt text for `outcomes` in `run_set`."""
    runs = format_count(run_set.run_count, "run")
    battles = format_count(run_set.battles_per_run, "battle")
    parts = [f"{runs} of {battles}."]
    for outcome in outcomes:
        parts.append(_describe_final_shares(run_set, outcome))
    separator = " " if len(outcomes) == 1 else "\n"
    description = separator.join(parts)
    if run_set.function_name:
        counts = _count_distinct_outcomes(run_set)
        description += "\n" + describe_fit(run_set.function_name, counts, run_set.rules)
    return description


def _compute_band_half_width(chance: float, battle_count: Any) -> Any:
    """Return the band's half-width at `battle_count`, which is a number or an array."""
    return BAND_WIDTH * np.sqrt(chance * (1 - chance) / battle_count)


def _list_possible_outcomes(run_set: RunSet) -> tuple[str, ...]:
    """Return the outcomes that the rules of `run_set` allow, or that occur in its runs."""
    outcomes = []
    for outcome in OUTCOME_LABELS:
        if run_set.get_chance(outcome) > 0 or run_set.get_shares(outcome).any():
            outcomes.append(outcome)
    return tuple(outcomes)


def _plot_run_set(ax: Axes, run_set: RunSet, outcomes: tuple[str, ...]) -> None:
    last_battle = run_set.battles_per_run
    first_battle = _choose_first_battle(last_battle, len(outcomes))
    layout = compute_shares_layout(run_set, outcomes, first_battle, last_battle)
    draw_shares_background(ax, layout)
    draw_shares(ax, run_set, layout)
    set_alt_text(ax, describe_runs(run_set, outcomes))


def _choose_first_battle(last_battle: int, outcome_count: int) -> int:
    """Return where the x axis starts. The shares of earlier battles need too tall a y axis."""
    if last_battle < 100:
        return 1
    if last_battle >= 10_000 and outcome_count > 1:
        return 100
    return 10


def _draw_exact_line(ax: Axes, outcome: str, chance: float, is_only_outcome: bool) -> None:
    x_min, x_max = ax.get_xlim()
    battle_counts = np.geomspace(x_min, x_max, 80)
    half_widths = _compute_band_half_width(chance, battle_counts)
    fill = to_rgba(style.OUTCOME_COLOURS[outcome], 0.14)
    band = ax.fill_between(
        battle_counts, chance - half_widths, chance + half_widths, facecolor=fill
    )
    line = ax.axhline(chance, color=style.TEXT_COLOUR, linewidth=1, gid=outcome)
    if is_only_outcome:
        # Many runs of one colour would hide the band and the line, so these go on top.
        band.set(edgecolor=style.TEXT_COLOUR, linewidth=0.8, linestyle="--", zorder=3)
        line.set(zorder=3)


def _draw_exact_label(
    ax: Axes, outcome: str, chance: float, label_y: float, is_only_outcome: bool
) -> None:
    colour = style.OUTCOME_COLOURS[outcome]
    separator = "\n" if is_only_outcome else " "
    ax.annotate(
        f"{OUTCOME_LABELS[outcome]}{separator}{format_percent(chance)}",
        xy=(1, chance),
        xytext=(LABEL_X, label_y),
        xycoords=ax.get_yaxis_transform(),
        arrowprops={"arrowstyle": "-", "color": colour, "relpos": (0, 0.5), "shrinkB": 0},
        color=colour,
        fontsize=style.SMALL_FONT_SIZE,
        va="center",
    )


def _draw_arrow_to_outlier(ax: Axes, run_set: RunSet, outcome: str) -> None:
    """Draw an arrow from the exact line to the first run's final share, if they are far apart."""
    x = run_set.battles_per_run
    chance = run_set.get_chance(outcome)
    final_share = run_set.get_shares(outcome)[0, -1]
    max_gap = max(MIN_ARROW_LENGTH, 2 * _compute_band_half_width(chance, x))
    if abs(final_share - chance) > max_gap:
        colour = style.OUTCOME_COLOURS[outcome]
        arrow = {"width": 2, "headwidth": 9, "headlength": 8, "color": colour}
        ax.annotate("", xy=(x, final_share), xytext=(x, chance), arrowprops=arrow)


def _get_line_options(outcome: str, run_count: int) -> dict[str, Any]:
    """Return the options of `Axes.plot`. The more runs there are, the lighter each line is."""
    options = dict(style.END_MARKER)
    options.update(label=OUTCOME_LABELS[outcome], color=style.OUTCOME_COLOURS[outcome])
    if run_count <= 3:
        options.update(linewidth=2, alpha=1)
    elif run_count < 10:
        options.update(linewidth=1.2, alpha=0.7)
    else:
        options.update(linewidth=1.2, alpha=0.4)
    return options


def _plot_as_one_line(
    ax: Axes, battle_counts: np.ndarray, shares: np.ndarray, options: dict[str, Any]
) -> None:
    """Plot all rows of `shares` as one line, with a NaN point as a gap between two rows.

    That renders much faster than a line for each row.
    """
    run_count, point_count = shares.shape
    xs = np.tile(np.append(battle_counts, np.nan), run_count)
    ys = np.column_stack([shares, np.full(run_count, np.nan)]).ravel()
    [line] = ax.plot(xs[:-1], ys[:-1], **options)
    line.set_markevery(slice(point_count - 1, None, point_count + 1))  # each row's last point


def _describe_final_shares(run_set: RunSet, outcome: str) -> str:
    label = OUTCOME_LABELS[outcome].capitalize()
    chance = run_set.get_chance(outcome)
    exact = f"(exact {format_percent(chance)})"
    shares = run_set.get_shares(outcome)[:, -1]
    is_inside = abs(shares - chance) <= _compute_band_half_width(chance, run_set.battles_per_run)

    if run_set.run_count == 1:
        position = "inside" if is_inside[0] else "outside"
        return f"{label}: {format_percent(shares[0])} {exact}. This share is {position} the band."
    return (
        f"{label}: from {format_percent(shares.min())} to {format_percent(shares.max())} {exact}. "
        f"Runs that end inside the band: {is_inside.sum()} of {run_set.run_count}."
    )


def _count_distinct_outcomes(run_set: RunSet) -> list[int]:
    """Return each outcome's count over all runs. A repeated run is no new evidence, so skip it."""
    final_shares_by_run = {run.tobytes(): run[-1] for run in run_set.shares}
    summed_shares = np.sum(list(final_shares_by_run.values()), axis=0)
    return [round(share * run_set.battles_per_run) for share in summed_shares]
