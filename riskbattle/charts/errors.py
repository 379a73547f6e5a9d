"""The rate of convergence: the error of several runs against the number of battles."""

import math
from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes
from pandas import DataFrame

from riskbattle.charts import style
from riskbattle.charts.figures import set_alt_text, use_axes
from riskbattle.charts.run_set import create_run_set, validate_outcome
from riskbattle.common.formatting import format_count
from riskbattle.odds import OUTCOME_LABELS


def error_curve(
    runs: Sequence[DataFrame], ax: Axes | None = None, *, outcome: str = "attacker_wins"
) -> Axes:
    """Plot the root-mean-square error of the share of `outcome` in `runs`, beside the 1/√n line.

    `runs` are results of `convergence`. Draw on `ax`, or on a new figure. Return the axes.
    """
    run_set = create_run_set(runs)
    validate_outcome(outcome, run_set.rules)
    battle_counts = run_set.battle_counts
    chance = run_set.get_chance(outcome)
    squared_errors = (run_set.get_shares(outcome) - chance) ** 2
    measured_errors = np.sqrt(squared_errors.mean(axis=0))
    standard_deviation = math.sqrt(chance * (1 - chance))
    standard_errors = standard_deviation / np.sqrt(battle_counts)
    y_ticks = _list_error_ticks(np.concatenate([measured_errors, standard_errors]))

    with use_axes(ax, height=4.4) as ax:
        _draw_axes(ax, battle_counts, y_ticks)
        ax.plot(
            battle_counts,
            np.maximum(measured_errors, y_ticks[0]),  # a log axis cannot show an error of 0
            color=style.OUTCOME_COLOURS[outcome],
            linewidth=2.5,
            label=f"{OUTCOME_LABELS[outcome]}, in {format_count(len(runs), 'run')}",
            **style.END_MARKER,
        )
        ax.plot(
            battle_counts,
            standard_errors,
            color=style.TEXT_COLOUR,
            linestyle="--",
            label=f"standard error: {100 * standard_deviation:.0f} / √n",
        )
        style.add_legend(ax, (0, 1), loc="lower left", ncols=2, markerscale=0)
    set_alt_text(ax, _describe_errors(battle_counts, measured_errors))
    return ax


def _list_error_ticks(errors: np.ndarray) -> np.ndarray:
    """Return the powers of ten from just below the smallest non-zero error up to 1."""
    smallest_error = errors[errors > 0].min()
    lowest_power = math.floor(math.log10(smallest_error))
    return 10.0 ** np.arange(lowest_power, 1)


def _draw_axes(ax: Axes, battle_counts: np.ndarray, y_ticks: np.ndarray) -> None:
    style.label_axes(ax, "battles so far (n)", "typical error\n(percentage points)")
    ax.set(yscale="log", yticks=y_ticks, ylim=(y_ticks[0], 1))
    style.set_battles_axis(ax, battle_counts[0], battle_counts[-1])
    ax.yaxis.set_major_formatter(lambda error, _position: f"{100 * error:g}")
    ax.grid(color="#DDDDDD")


def _describe_errors(battle_counts: np.ndarray, errors: np.ndarray) -> str:
    first = _describe_error(battle_counts[0], errors[0])
    last = _describe_error(battle_counts[-1], errors[-1])
    return (
        f"The typical error is {first}, and {last}. "
        "The dashed line is the standard error, which is proportional to 1/√n for n battles."
    )


def _describe_error(battle_count: int, error: float) -> str:
    return f"{100 * error:.2g} percentage points after {format_count(battle_count, 'battle')}"
