"""The colours, fonts and axis formats that all charts share."""

import math
from typing import Any

from matplotlib.axes import Axes
from matplotlib.axis import Axis

# Vermilion and blue are from Okabe and Ito's palette for colour-blind readers.
ATTACKER_COLOUR = "#D55E00"
DEFENDER_COLOUR = "#0072B2"
TIE_COLOUR = "#555555"
TEXT_COLOUR = "#111111"
OUTCOME_COLOURS = {
    "attacker_wins": ATTACKER_COLOUR,
    "defender_wins": DEFENDER_COLOUR,
    "ties": TIE_COLOUR,
}

FONT_SIZE = 14
SMALL_FONT_SIZE = 13
FIGURE_WIDTH = 8.4  # inches; this fills a notebook in a window that is 1280 pixels wide

# Options of `Axes.plot` for a dot on a line's last point, so that a run of one battle is visible.
END_MARKER: dict[str, Any] = {"marker": "o", "markersize": 5, "markevery": [-1], "clip_on": False}

MILLION = 10**6
BILLION = 10**9


def label_axes(ax: Axes, x_label: str, y_label: str = "") -> None:
    """Give `ax` its `x_label` and `y_label`, set the ticks' font, and hide two of its borders."""
    ax.set_xlabel(x_label, fontsize=FONT_SIZE)
    ax.set_ylabel(y_label, fontsize=FONT_SIZE)
    ax.tick_params(labelsize=SMALL_FONT_SIZE)
    ax.spines[["top", "right"]].set_visible(False)


def set_percent_ticks(axis: Axis) -> None:
    """Label the ticks of `axis` as percentages, so that 0.25 reads 25%."""
    axis.set_major_formatter(lambda share, _position: f"{100 * share:g}%")


def set_battles_axis(ax: Axes, first_battle: int, last_battle: int) -> None:
    """Give `ax` a logarithmic x axis that contains `first_battle` and `last_battle`."""
    # Labels from a million up are wide, so a long axis labels only the even powers of ten.
    is_crowded = last_battle / first_battle >= 10**5 and last_battle > MILLION

    def format_tick(battle_count: float, _position: float) -> str:
        if is_crowded and round(math.log10(battle_count)) % 2 == 1:
            return ""
        return _format_battle_count(battle_count)

    ax.set_xscale("log")
    ax.set_xticks([10.0**power for power in range(11)])
    ax.xaxis.set_major_formatter(format_tick)
    ax.minorticks_off()
    first_power = math.floor(math.log10(first_battle))
    ax.set_xlim(10**first_power, max(last_battle, 10))


def add_legend(ax: Axes, anchor: tuple[float, float], **options: Any) -> None:
    """Add a legend to `ax` at `anchor`, in axes coordinates. `options` go to `Axes.legend`."""
    ax.legend(bbox_to_anchor=anchor, frameon=False, fontsize=SMALL_FONT_SIZE, **options)


def draw_text(ax: Axes, x: float, y: float, text: str, **options: Any) -> None:
    """Draw `text` on `ax`, centred vertically on (`x`, `y`). `options` go to `Axes.text`."""
    options.setdefault("fontsize", FONT_SIZE)
    options.setdefault("color", TEXT_COLOUR)
    ax.text(x, y, text, va="center", **options)


def _format_battle_count(battle_count: float) -> str:
    if battle_count >= BILLION:
        return f"{battle_count / BILLION:g} billion"
    if battle_count >= MILLION:
        return f"{battle_count / MILLION:g} million"
    return f"{battle_count:,.0f}"
