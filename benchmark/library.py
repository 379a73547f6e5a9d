"""The parts that time the library's functions and charts."""

import io
import math
from collections.abc import Callable
from functools import partial
from unittest.mock import patch

from matplotlib import pyplot
from matplotlib.axes import Axes

import riskbattle as rb
from benchmark import peers
from benchmark.timing import Job, Peer, measure_peak_megabytes, time_job
from riskbattle import Rules, charts, odds

# The first four arguments of Rules: each side's dice, then the sides of each side's dice.
HOUSE_RULES = [
    (1, 1, 2, 2),
    (1, 1, 6, 6),
    (2, 1, 11, 5),
    (4, 1, 8, 9),
    (4, 2, 7, 6),
    (4, 2, 12, 12),
]
LARGEST_RULES = Rules(attacker_dice=4, defender_dice=2, attacker_sides=12, defender_sides=12)


def time_simulator() -> None:
    """Time `simulate` beside Numba and NumPy, and measure its memory."""
    outcome_table = odds.enumerate_outcomes(Rules())
    peers.run_numba_loop(1, outcome_table)  # the first call compiles it
    for battle_count in 31_337, 2_718_281, 10**8, 10**9:
        time_job(
            f"simulate({battle_count:,}), one core",
            partial(_simulate_on_one_core, battle_count),
            Peer("numba", partial(peers.run_numba_loop, battle_count, outcome_table)),
        )
    time_job("simulate(1,000,000,000), every core", partial(rb.simulate, 10**9))
    time_job(
        "simulate(100,000,000), one core",
        partial(_simulate_on_one_core, 10**8),
        Peer("roll_and_sort", partial(peers.roll_and_sort, 10**8)),
        round_count=1,
    )
    time_job(
        "simulate(100), 10,000 times",
        partial(_repeat_job, partial(rb.simulate, 100), 10_000),
        Peer("roll_and_sort", partial(_repeat_job, partial(peers.roll_and_sort, 100), 10_000)),
    )
    for battle_count in 10**8, 10**9, 10**10:
        megabytes = measure_peak_megabytes(partial(rb.simulate, battle_count))
        print(f"  simulate({battle_count:,}) peaks at {megabytes:.1f} MB")


def time_house_rules() -> None:
    """Time `simulate` beside NumPy under each of HOUSE_RULES."""
    for arguments in HOUSE_RULES:
        rules = Rules(*arguments)
        for battle_count in 777_777, 23_456_789:
            time_job(
                f"Rules{arguments}, {battle_count:,} battles",
                partial(_simulate_on_one_core, battle_count, rules),
                Peer("roll_and_sort", partial(peers.roll_and_sort, battle_count, rules)),
                round_count=3,
            )


def time_convergence() -> None:
    """Time `convergence` beside `simulate`, and measure its memory."""
    rb.convergence(10)  # the first call imports pandas
    for battle_count in 2_718_281, 10**8, 10**9:
        job = partial(rb.convergence, battle_count)
        peer = Peer("simulate", partial(rb.simulate, battle_count))
        time_job(f"convergence({battle_count:,})", job, peer)
        print(f"  it peaks at {measure_peak_megabytes(job):.1f} MB")


def time_exact_odds() -> None:
    """Time the exact odds of a battle, and the functions for invasions."""
    time_job("exact_odds, largest rules, first call", _compute_uncached_odds)

    for armies in (17, 23), (100, 100):
        solve = partial(rb.invasion_odds, *armies)
        solve_with_icepool = partial(peers.solve_with_icepool, *armies)
        assert math.isclose(solve().win_chance, solve_with_icepool())
        time_job(f"invasion_odds{armies}", solve, Peer("icepool", solve_with_icepool))

    jobs_by_label = {
        "invasion_odds(1000, 1000)": partial(rb.invasion_odds, 1_000, 1_000),
        "invasion_odds(2000, 2000)": partial(rb.invasion_odds, 2_000, 2_000),
        "invasion_odds(2000, [1] * 2000)": partial(rb.invasion_odds, 2_000, [1] * 2_000),
        "invasion_table(2000, 2000)": partial(rb.invasion_table, 2_000, 2_000),
        "armies_needed(1500, 0.95)": partial(rb.armies_needed, 1_500, 0.95),
        "simulate_invasions(100, 100)": partial(rb.simulate_invasions, 100, 100),
    }
    for label, job in jobs_by_label.items():
        time_job(f"{label}, {measure_peak_megabytes(job):.1f} MB", job)


def time_charts() -> None:
    """Time the drawing of each chart and its encoding as a PNG."""
    runs = [rb.convergence(3_141_592, seed=seed) for seed in range(100)]
    plots_by_label = {
        "battle_dice": partial(charts.battle_dice, [2, 6, 3], [3, 5]),
        "outcome_bars": partial(charts.outcome_bars, rb.simulate(777)),
        "plot_outcome_grid": charts.plot_outcome_grid,
        "plot_outcome_grid, largest": partial(charts.plot_outcome_grid, LARGEST_RULES),
        "running_shares": partial(charts.running_shares, runs[0]),
        "many_runs, 100": partial(charts.many_runs, runs),
        "error_curve, 100": partial(charts.error_curve, runs),
        "invasion_map, 30": partial(charts.invasion_map, rb.invasion_table(30, 30)),
        "invasion_map, 2,000": partial(charts.invasion_map, rb.invasion_table(2_000, 2_000)),
        "survivor_bars, 2,000": partial(charts.survivor_bars, rb.invasion_odds(2_000, 2_000)),
    }
    for label, plot in plots_by_label.items():
        time_job(label, partial(_render_chart, plot), round_count=3)


def _simulate_on_one_core(battle_count: int, rules: Rules = Rules()) -> None:
    with patch("riskbattle.common.parallel.WORKER_COUNT", 1):
        rb.simulate(battle_count, rules=rules)


def _repeat_job(job: Job, call_count: int) -> None:
    for _ in range(call_count):
        job()


def _compute_uncached_odds() -> None:
    odds._compute_odds.cache_clear()
    rb.exact_odds(LARGEST_RULES)


def _render_chart(plot: Callable[[], Axes]) -> None:
    ax = plot()
    ax.figure.savefig(io.BytesIO())
    pyplot.close(ax.figure)
