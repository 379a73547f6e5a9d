"""The library's functions and charts, and the console."""

import io
import math
import subprocess
import sys
from collections.abc import Callable
from functools import partial
from unittest.mock import patch

from matplotlib import pyplot

import riskbattle as rb
from benchmark import peers
from benchmark.timing import compare_jobs, measure_peak_memory
from riskbattle import Rules, charts, odds


def simulate_on_one_core(battles: int, rules: Rules = Rules()) -> None:
    with patch("riskbattle.simulator.WORKER_COUNT", 1):
        rb.simulate(battles, rules=rules)


def time_simulator() -> None:
    numba_loop = partial(peers.run_numba_loop, table=odds.enumerate_outcomes(Rules()))
    numba_loop(1)
    for battles in 31_337, 2_718_281, 10**8, 10**9:
        peer = partial(numba_loop, battles)
        compare_jobs(
            f"simulate({battles:,}), one core", partial(simulate_on_one_core, battles), numba=peer
        )
    n = 10**8
    compare_jobs(f"simulate({10 * n:,}), every core", partial(rb.simulate, 10 * n))
    compare_jobs(
        f"simulate({n:,}), one core",
        partial(simulate_on_one_core, n),
        1,
        roll_and_sort=partial(peers.roll_and_sort, n),
    )
    compare_jobs(
        "simulate(100), 10,000 times",
        lambda: [rb.simulate(100) for _ in range(10_000)],
        roll_and_sort=lambda: [peers.roll_and_sort(100) for _ in range(10_000)],
    )
    for battles in 10**8, 10**9, 10**10:
        print(
            f"  simulate({battles:,}) peaks at {measure_peak_memory(partial(rb.simulate, battles))}"
        )


def time_other_rules() -> None:
    for numbers in (
        (1, 1, 2, 2),
        (1, 1, 6, 6),
        (2, 1, 11, 5),
        (4, 1, 8, 9),
        (4, 2, 7, 6),
        (4, 2, 12, 12),
    ):
        rules = Rules(*numbers)
        for battles in 777_777, 23_456_789:
            job, peer = (
                partial(f, battles, rules=rules)
                for f in (simulate_on_one_core, peers.roll_and_sort)
            )
            compare_jobs(f"Rules{numbers}, {battles:,} battles", job, 3, roll_and_sort=peer)


def time_convergence() -> None:
    rb.convergence(10)
    for battles in 2_718_281, 10**8, 10**9:
        job = partial(rb.convergence, battles)
        compare_jobs(f"convergence({battles:,})", job, simulate=partial(rb.simulate, battles))
        print(f"  it peaks at {measure_peak_memory(job)}")


def time_exact_odds() -> None:
    def compute_uncached(rules: Rules) -> None:
        odds._compute_odds.cache_clear()
        rb.exact_odds(rules)

    compare_jobs(
        "exact_odds, largest rules, first call", partial(compute_uncached, Rules(4, 2, 12, 12))
    )
    for armies in (17, 23), (100, 100):
        job, peer = partial(rb.invasion_odds, *armies), partial(peers.solve_with_icepool, *armies)
        assert math.isclose(job().win_chance, peer())
        compare_jobs(f"invasion_odds{armies}", job, icepool=peer)
    for label, job in {
        "invasion_odds(1000, 1000)": partial(rb.invasion_odds, 1_000, 1_000),
        "invasion_odds(2000, 2000)": partial(rb.invasion_odds, 2_000, 2_000),
        "invasion_odds(2000, [1] * 2000)": partial(rb.invasion_odds, 2_000, [1] * 2_000),
        "invasion_table(2000, 2000)": partial(rb.invasion_table, 2_000, 2_000),
        "armies_needed(1500, 0.95)": partial(rb.armies_needed, 1_500, 0.95),
        "simulate_invasions(100, 100)": partial(rb.simulate_invasions, 100, 100),
    }.items():
        compare_jobs(f"{label}, {measure_peak_memory(job)}", job)


def time_charts() -> None:
    def render_chart(plot: Callable[[], object]) -> None:
        plot().figure.savefig(io.BytesIO())
        pyplot.close()

    runs = [rb.convergence(3_141_592, seed=seed) for seed in range(100)]
    for label, plot in {
        "battle_dice": partial(charts.battle_dice, [2, 6, 3], [3, 5]),
        "outcome_bars": partial(charts.outcome_bars, rb.simulate(777)),
        "plot_outcome_grid": charts.plot_outcome_grid,
        "plot_outcome_grid, largest": partial(charts.plot_outcome_grid, Rules(4, 2, 12, 12)),
        "running_shares": partial(charts.running_shares, runs[0]),
        "many_runs, 100": partial(charts.many_runs, runs),
        "error_curve, 100": partial(charts.error_curve, runs),
        "invasion_map, 30": partial(charts.invasion_map, rb.invasion_table(30, 30)),
        "invasion_map, 2,000": partial(charts.invasion_map, rb.invasion_table(2_000, 2_000)),
        "survivor_bars, 2,000": partial(charts.survivor_bars, rb.invasion_odds(2_000, 2_000)),
    }.items():
        compare_jobs(label, partial(render_chart, plot), 3)


def time_console() -> None:
    def run_python(*arguments: str, stdin: str = "") -> None:
        command = [sys.executable, *arguments]
        subprocess.run(command, input=stdin, text=True, capture_output=True, check=True)

    run_dialogue = partial(run_python, "-m", "riskbattle")
    compare_jobs(
        "first prompt, then exit",
        run_dialogue,
        15,
        import_numpy=partial(run_python, "-c", "import numpy"),
    )
    for battles, rounds in (10**6, 5), (10**7, 1):
        plain_loop = partial(run_python, "-c", peers.PLAIN_LOOP, str(battles))
        compare_jobs(
            f"{battles:,} battles",
            partial(run_dialogue, stdin=f"{battles}\n"),
            rounds,
            plain_loop=plain_loop,
        )
    compare_jobs("riskbattle simulate 1e9", partial(run_dialogue, "simulate", "1e9"), 3)
