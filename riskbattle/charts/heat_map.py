"""A heat map of the attacker's chance to win an invasion."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import LinearSegmentedColormap
from matplotlib.image import AxesImage
from matplotlib.ticker import MaxNLocator
lazy from pandas import DataFrame

from riskbattle.charts import style
from riskbattle.charts.figures import set_alt_text, use_axes
from riskbattle.common.validation import validate_type

COLOUR_MAP = LinearSegmentedColormap.from_list(
    "winner", [style.DEFENDER_COLOUR, "white", style.ATTACKER_COLOUR]
)


def invasion_map(table: DataFrame, ax: Axes | None = None) -> Axes:
    """Plot `table`, a result of `invasion_table`, as a heat map with a line at a chance of 50%.

    Draw on `ax`, or on a new figure. Return the axes.
    """
    _validate_table(table)
    chances = table.to_numpy()
    attackers = table.index.to_numpy()
    defenders = table.columns.to_numpy()
    alt_text = (
        "Heat map of the attacker's chance to win, for armies of up to "
        f"{attackers[-1]:,} against {defenders[-1]:,}."
    )

    with use_axes(ax, height=4.8) as ax:
        style.label_axes(ax, "defenders", "attackers who fight\n(one more stays home)")
        ax.set_title("attacker's chance to win", fontsize=style.SMALL_FONT_SIZE)
        extent = defenders[0] - 0.5, defenders[-1] + 0.5, attackers[0] - 0.5, attackers[-1] + 0.5
        image = ax.imshow(
            chances, COLOUR_MAP, vmin=0, vmax=1, origin="lower", extent=extent, aspect="auto"
        )
        for axis in ax.xaxis, ax.yaxis:
            axis.set_major_locator(MaxNLocator(6, integer=True, steps=[1, 2, 5, 10], min_n_ticks=1))
        _add_colour_bar(ax, image)
        if _has_50_percent_line(chances):
            ax.contour(defenders, attackers, chances, [0.5], colors=style.TEXT_COLOUR, linewidths=2)
            alt_text += " Above the black line, the attacker is more likely to win than to lose."
    set_alt_text(ax, alt_text)
    return ax


def _validate_table(table: DataFrame) -> None:
    validate_type("table", table, DataFrame, "a result of invasion_table()")
    if table.empty or table.index.name == "defenders":
        raise ValueError("table must have a row for each attacker count")
    max_chance = table.to_numpy().max()
    if max_chance > 1:
        raise ValueError(f"table values must be in [0, 1]; got maximum {max_chance:g}")
    for army_counts in table.index, table.columns:
        if np.any(np.diff(army_counts) != 1):
            raise ValueError(
                "table must have no rows or columns skipped: the map has a cell for each"
            )


def _add_colour_bar(ax: Axes, image: AxesImage) -> None:
    bar_axes = ax.figure.colorbar(image, ax=ax).ax
    bar_axes.set_yticks([0, 0.5, 1], ["0%", "50%", "100%"], fontsize=style.SMALL_FONT_SIZE)
    bar_axes.axhline(0.5, color=style.TEXT_COLOUR, linewidth=2)


def _has_50_percent_line(chances: np.ndarray) -> bool:
    """Return whether `chances` crosses 50%, and has the 2 x 2 cells that a contour needs."""
    return bool(min(chances.shape) >= 2 and chances.min() < 0.5 < chances.max())
