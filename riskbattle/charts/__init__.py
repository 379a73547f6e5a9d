"""Matplotlib charts. Each takes an optional `ax`, and returns the `Axes` that it drew on.

A public chart function does three things:

1. It validates its arguments, and gets its `Axes` from `figures.use_axes`.
2. It draws, with the colours, fonts and axis formats in `style.py`.
3. It stores a description of the chart as the alt text, with `figures.set_alt_text`.

| Module | Input | Charts |
|---|---|---|
| `dice.py` | Two lists of dice | `battle_dice` |
| `bars.py` | A `Tally` | `outcome_bars` |
| `outcome_grid.py` | `Rules` | `plot_outcome_grid` |
| `runs.py` | Results of `convergence`, as a `run_set.RunSet` | `running_shares`, `many_runs` |
| `errors.py` | The same | `error_curve` |
| `heat_map.py` | A result of `invasion_table` | `invasion_map` |
| `survivors.py` | An `InvasionResult` | `survivor_bars` |

A chart that a widget displays is drawn in two parts. `draw_*_background` draws the axes and all
else that seldom changes, and the widget caches the pixels. `draw_*` draws the data on top of them,
and `describe_*` returns the alt text.
"""

lazy from riskbattle.charts.bars import outcome_bars
lazy from riskbattle.charts.dice import battle_dice
lazy from riskbattle.charts.errors import error_curve
lazy from riskbattle.charts.heat_map import invasion_map
lazy from riskbattle.charts.outcome_grid import plot_outcome_grid
lazy from riskbattle.charts.runs import many_runs, running_shares
lazy from riskbattle.charts.survivors import survivor_bars

__all__ = [
    "battle_dice",
    "error_curve",
    "invasion_map",
    "many_runs",
    "outcome_bars",
    "plot_outcome_grid",
    "running_shares",
    "survivor_bars",
]
