"""A tally's shares as bars, beside the exact odds."""

from collections.abc import Sequence
from typing import NamedTuple

from matplotlib.axes import Axes
from matplotlib.colors import to_rgba
from matplotlib.patches import Rectangle

from riskbattle.charts import style
from riskbattle.common.formatting import format_count, format_percent
from riskbattle.common.validation import validate_type
from riskbattle.odds import OUTCOME_LABELS, Rules, Tally, describe_shares, exact_odds


class Series(NamedTuple):
    position: int
    label: str
    opacity: float


SIMULATED = Series(0, "simulated", 1)
EXACT = Series(1, "exact", 0.3)
STANDARD = Series(2, "exact, standard rules", 0)
GROUP_HEIGHT = 0.86  # of one outcome's bars, where 1 would touch the next outcome's
LABEL_WIDTH = 0.45  # a bar that leaves less room than this has its label inside it


def outcome_bars(tally: Tally, ax: Axes | None = None) -> Axes:
    """Plot each outcome's share beside its exact odds and, under house rules, the standard odds."""
    validate_type("tally", tally, Tally, "a Tally, such as simulate(100)")
    house_rules = tally.rules != Rules()
    with style.use_axes(ax, 3.6) as ax:
        draw_bars_background(ax, house_rules)
        ax.set_title(format_count(tally.battles, "battle"), fontsize=style.FONT_SIZE + 1)
        return style.set_alt_text(ax, draw_bars(ax, tally, house_rules))


def draw_bars_background(ax: Axes, house_rules: bool = False) -> None:
    """Draw the axes and, as each outcome's last bar, the standard odds."""
    style.style_axes(ax, "share of battles")
    style.set_percent_ticks(ax.xaxis)
    ax.set_yticks([0, 1, 2], OUTCOME_LABELS.values(), fontsize=style.FONT_SIZE)
    ax.tick_params(axis="y", length=0)
    ax.set(xlim=(0, 1), ylim=(2.5, -0.5))
    _draw_series(ax, exact_odds().shares, STANDARD if house_rules else EXACT, house_rules)


def draw_bars(ax: Axes, tally: Tally, house_rules: bool = False) -> str:
    _draw_series(ax, tally.shares, SIMULATED, house_rules)
    if house_rules:
        _draw_series(ax, exact_odds(tally.rules).shares, EXACT, house_rules)
    return describe_shares(tally)


def _draw_series(ax: Axes, shares: Sequence[float], series: Series, house_rules: bool) -> None:
    height = GROUP_HEIGHT / (3 if house_rules else 2)
    for row, (colour, share) in enumerate(zip(style.COLOURS.values(), shares, strict=True)):
        top = row - GROUP_HEIGHT / 2 + series.position * height
        fill = to_rgba(colour, series.opacity)
        ax.add_artist(Rectangle((0, top), share, height, facecolor=fill, edgecolor=colour))
        is_label_inside = share > 1 - LABEL_WIDTH
        style.draw_text(
            ax,
            share + (-0.012 if is_label_inside else 0.012),
            top + height * 0.54,
            f"{format_percent(share)} {series.label}",
            ha="right" if is_label_inside else "left",
            color="white" if is_label_inside and series is SIMULATED else style.TEXT_COLOUR,
            fontsize=style.FONT_SIZE - 2 if house_rules else style.FONT_SIZE,
        )
