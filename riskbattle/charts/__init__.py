"""Matplotlib charts. Each takes an optional `ax` and returns the `Axes`.

A chart that a widget shows has a `draw_*_background` function for its static artists, and a
`draw_*` function that draws the data and returns the alt text. The widget caches the background.
"""

lazy from riskbattle.charts.bars import outcome_bars
lazy from riskbattle.charts.dice import battle_dice
lazy from riskbattle.charts.errors import error_curve
lazy from riskbattle.charts.invasions import invasion_map, survivor_bars
lazy from riskbattle.charts.outcome_grid import plot_outcome_grid
lazy from riskbattle.charts.runs import many_runs, running_shares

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
