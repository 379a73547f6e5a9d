"""A tally's shares as horizontal bars, beside the exact odds."""

from collections.abc import Sequence
from typing import NamedTuple

from matplotlib.axes import Axes
from matplotlib.colors import to_rgba
from matplotlib.patches import Rectangle

from riskbattle.charts import style
from riskbattle.charts.figures import set_alt_text, use_axes
from riskbattle.common.formatting import format_count, format_percent
from riskbattle.common.validation import validate_type
from riskbattle.odds import OUTCOME_LABELS, Rules, Tally, describe_shares, exact_odds

GROUP_HEIGHT = 0.86  # of one outcome's bars together; at 1 they would touch the next outcome's
MAX_SHARE_WITH_OUTSIDE_LABEL = 0.55  # a longer bar leaves no room, so its label goes inside it
LABEL_GAP = 0.012  # between the end of a bar and its label


class BarSeries(NamedTuple):
    """A set of three bars, one for each outcome."""

    position: int  # within an outcome's group of bars, from the top
    label: str
    opacity: float
    inside_label_colour: str


SIMULATED = BarSeries(0, "simulated", opacity=1, inside_label_colour="white")
EXACT = BarSeries(1, "exact", opacity=0.3, inside_label_colour=style.TEXT_COLOUR)
STANDARD = BarSeries(2, "exact, standard rules", opacity=0, inside_label_colour=style.TEXT_COLOUR)


def outcome_bars(tally: Tally, ax: Axes | None = None) -> Axes:
    """Plot each share of `tally` beside its exact odds, on `ax` or a new figure. Return the axes.

    If the tally has house rules, a third bar gives the odds under the standard rules.
    """
    validate_type("tally", tally, Tally, "a Tally, such as simulate(100)")
    has_house_rules = tally.rules != Rules()
    with use_axes(ax, height=3.6) as ax:
        draw_bars_background(ax, has_house_rules)
        ax.set_title(format_count(tally.battles, "battle"), fontsize=style.FONT_SIZE + 1)
        draw_bars(ax, tally, has_house_rules)
    set_alt_text(ax, describe_shares(tally))
    return ax


def draw_bars_background(ax: Axes, has_house_rules: bool = False) -> None:
    """Draw the axes and the standard odds on `ax`. `has_house_rules` makes groups of three bars."""
    style.label_axes(ax, "share of battles")
    style.set_percent_ticks(ax.xaxis)
    ax.set_yticks([0, 1, 2], OUTCOME_LABELS.values(), fontsize=style.FONT_SIZE)
    ax.tick_params(axis="y", length=0)
    ax.set(xlim=(0, 1), ylim=(2.5, -0.5))
    series = STANDARD if has_house_rules else EXACT
    _draw_series(ax, exact_odds().shares, series, has_house_rules)


def draw_bars(ax: Axes, tally: Tally, has_house_rules: bool = False) -> None:
    """Draw the shares of `tally` on `ax` and, if `has_house_rules`, the odds of its rules."""
    _draw_series(ax, tally.shares, SIMULATED, has_house_rules)
    if has_house_rules:
        _draw_series(ax, exact_odds(tally.rules).shares, EXACT, has_house_rules)


def _draw_series(
    ax: Axes, shares: Sequence[float], series: BarSeries, has_house_rules: bool
) -> None:
    if has_house_rules:
        bar_height = GROUP_HEIGHT / 3
        font_size = style.FONT_SIZE - 2
    else:
        bar_height = GROUP_HEIGHT / 2
        font_size = style.FONT_SIZE

    for row, colour in enumerate(style.OUTCOME_COLOURS.values()):
        share = shares[row]
        top = row - GROUP_HEIGHT / 2 + series.position * bar_height
        fill = to_rgba(colour, series.opacity)
        ax.add_artist(Rectangle((0, top), share, bar_height, facecolor=fill, edgecolor=colour))
        _draw_bar_label(ax, share, top + bar_height * 0.54, series, font_size)


def _draw_bar_label(ax: Axes, share: float, y: float, series: BarSeries, font_size: int) -> None:
    label = f"{format_percent(share)} {series.label}"
    if share > MAX_SHARE_WITH_OUTSIDE_LABEL:
        colour = series.inside_label_colour
        style.draw_text(
            ax, share - LABEL_GAP, y, label, ha="right", color=colour, fontsize=font_size
        )
    else:
        style.draw_text(ax, share + LABEL_GAP, y, label, ha="left", fontsize=font_size)
