"""The rate of convergence: the error of several runs against the number of battles."""

import math
from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes
from pandas import DataFrame

from riskbattle.charts import style
from riskbattle.charts.run_set import RunSet, get_chance
from riskbattle.common.formatting import format_count
from riskbattle.odds import OUTCOME_LABELS


def error_curve(
    runs: Sequence[DataFrame], ax: Axes | None = None, *, outcome: str = "attacker_wins"
) -> Axes:
    """Plot the root-mean-square error of `runs` beside the 1/√n line."""
    run_set = RunSet.from_tables(runs, outcome)
    chance, battles = get_chance(run_set.rules, outcome), run_set.battles
    error = np.sqrt(np.mean((run_set.get_shares(outcome) - chance) ** 2, axis=0))
    deviation = math.sqrt(chance * (1 - chance))
    standard_error = deviation / np.sqrt(battles)
    lowest_power = math.floor(math.log10(min(standard_error[-1], error[error > 0].min(initial=1))))
    ticks = 10.0 ** np.arange(lowest_power, 1)
    with style.use_axes(ax, 4.4) as ax:
        style.style_axes(ax, "battles so far (n)", "typical error")
        ax.set(yscale="log", yticks=ticks, ylim=(ticks[0], 1))
        style.set_battles_axis(ax, battles[0], battles[-1])
        style.set_percent_ticks(ax.yaxis)
        ax.grid(color="#DDDDDD")
        label = f"{OUTCOME_LABELS[outcome]}, in {format_count(len(runs), 'run')}"
        clipped = np.maximum(error, ticks[0])  # a log axis cannot show an error of 0
        colour = style.COLOURS[outcome]
        ax.plot(battles, clipped, color=colour, lw=2.5, label=label, **style.END_MARKER)
        label = f"standard error: {deviation:.0%} / √n"
        ax.plot(battles, standard_error, "--", color=style.TEXT_COLOUR, label=label)
        style.add_legend(ax, (0, 1), loc="lower left", ncols=2, markerscale=0)
    return style.set_alt_text(
        ax,
        f"The typical error is {100 * error[0]:.2g}% after {format_count(battles[0], 'battle')} "
        f"and {100 * error[-1]:.2g}% after {battles[-1]:,}, beside a line that falls as one over "
        "the square root of the battles.",
    )
