"""Lessons on functions, loops and Monte Carlo simulation, taught with Risk dice.

Five modules implement the game:

- `battle_utils` and `battle_processor` are the assignment: four functions, and `main`.
- `odds` has the rules, a tally of battles, and the exact odds.
- `simulator` rolls battles under those rules, and returns a tally or its running shares.
- `invasions` repeats battles until one side has no army left, exactly or by simulation.

The lessons display those results with `charts` and `widgets`. A student's own code always runs
under `tracing`, which stops endless loops and records each step. `classroom` checks exercises,
grades homework and validates notebooks. `cli` is the command, and `common` has shared utilities.
"""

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

__version__ = "0.5.0"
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
