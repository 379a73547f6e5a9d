"""Lessons on functions, loops and Monte Carlo simulation, taught with Risk dice."""

# Each name loads at first use, so the console's first prompt does not wait for NumPy.
lazy from riskbattle.battle_processor import main
lazy from riskbattle.battle_utils import battle_score, biggest_die, new_die_val, second_die
lazy from riskbattle.classroom.checks.entry_points import check, expose
lazy from riskbattle.classroom.checks.exercise import Exercise
lazy from riskbattle.classroom.notebook_tools.homework_export import save_homework
lazy from riskbattle.invasions import (
    armies_needed,
    invasion_odds,
    invasion_table,
    simulate_invasions,
)
lazy from riskbattle.odds import Rules, Tally, exact_odds
lazy from riskbattle.simulator import convergence, simulate
lazy from riskbattle.tracing.source_display import show_source

__version__ = "0.4.0"
__all__ = [
    "Exercise",
    "Rules",
    "Tally",
    "armies_needed",
    "battle_score",
    "biggest_die",
    "check",
    "convergence",
    "exact_odds",
    "expose",
    "invasion_odds",
    "invasion_table",
    "main",
    "new_die_val",
    "save_homework",
    "second_die",
    "show_source",
    "simulate",
    "simulate_invasions",
]
