import tracemalloc
from collections import Counter
from itertools import product
from math import prod

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from riskbattle import Rules, Tally, convergence, exact_odds, simulate, simulator
from riskbattle.common import parallel
from riskbattle.odds import count_outcomes
from tests.strategies import any_rules
from tests.test_assignment import FACES, score_roll

MULTI_BLOCK_COUNT = 2 * simulator.BLOCK_SIZE + 12_345


def test_each_battle_decodes_to_five_dice():
    rolls = list(product(FACES, repeat=5))
    words = np.random.SFC64(7).random_raw(2_000).tolist()
    values = [word >> shift & 0xFFFF for word in words for shift in (0, 16, 32, 48)]
    dice = [rolls[value % 7_776] for value in values if value < 8 * 7_776][:5_000]
    scores = Counter(score_roll(roll[:3], roll[3:]) for roll in dice)
    assert simulate(5_000, seed=7) == Tally(scores[1], scores[-1], scores[0])


def test_seeded_runs_match_released_values():
    assert simulate(MULTI_BLOCK_COUNT, seed=1).frequencies == (3121988, 2456782, 2822183)
    assert simulate(1_000, seed=1, rules=Rules(4, 2, 12, 12)).frequencies == (533, 173, 294)


@pytest.mark.parametrize("rules", [Rules(), Rules(1, 1), Rules(4, 2, 9, 7)])
@pytest.mark.parametrize(("chunk", "workers"), [(1_001, 1), (1 << 20, 3)])
def test_chunks_and_cores_do_not_change_the_battles(monkeypatch, rules, chunk, workers):
    expected = simulate(MULTI_BLOCK_COUNT, seed=3, rules=rules)
    monkeypatch.setattr(simulator, "CHUNK_SIZE", chunk)
    monkeypatch.setattr(parallel, "WORKER_COUNT", workers)
    assert simulate(MULTI_BLOCK_COUNT, seed=3, rules=rules) == expected


def test_result_is_unchanged_without_threads(forbid_threads):
    assert simulate(MULTI_BLOCK_COUNT, seed=1).frequencies == (3121988, 2456782, 2822183)


def test_blocks_and_unseeded_runs_are_distinct():
    one_block = simulate(simulator.BLOCK_SIZE, seed=1).frequencies
    assert simulate(2 * simulator.BLOCK_SIZE, seed=1).frequencies != tuple(2 * n for n in one_block)
    assert len({simulate(100_000) for _ in range(4)}) > 1


@given(any_rules)
def test_the_table_has_no_modulo_bias(rules):
    counts = count_outcomes(simulator.build_outcome_table(rules).rows.ravel())
    assert [chance * sum(counts) for chance in exact_odds(rules).frequencies] == list(counts)


@pytest.mark.parametrize("rules", [Rules(1, 1, 3, 2), Rules(2, 2, 3, 3)])
def test_battles_that_share_a_draw_are_independent(rules):
    rows = Counter(
        tuple(row) for row in simulator.build_outcome_table(rules).rows.tolist() if row[0]
    )
    chances = dict(enumerate(exact_odds(rules).frequencies, 1))
    for row, count in rows.items():
        assert len(row) > 1
        assert count == rows.total() * prod(chances[outcome] for outcome in row)


@given(any_rules, st.integers(0, 2**70))
def test_shares_and_losses_match_exact_odds_under_any_rules(rules, seed):
    tally = simulate(100_000, seed=seed, rules=rules)
    assert tally.battles == 100_000
    assert tally.shares == pytest.approx(exact_odds(rules).shares, abs=0.008)
    assert tally.attacker_losses + tally.defender_losses == rules.pairs * 100_000
    assert (tally.ties == 0) == (rules.pairs == 1)


def test_counts_past_32_bits_fit_in_50_mb():
    convergence(1)  # imports pandas, which is slow under tracemalloc
    tracemalloc.start()
    shares = convergence(2**31 + 5, seed=1, points=2)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak < 50e6
    assert shares.sum(axis=1).to_numpy() == pytest.approx(1)
    assert tuple(shares.iloc[-1]) == pytest.approx(exact_odds().shares, abs=1e-4)


@pytest.mark.parametrize("battles", [1, 2, 999, 10_000, simulator.BLOCK_SIZE, MULTI_BLOCK_COUNT])
@pytest.mark.parametrize("rules", [Rules(), Rules(4, 1, 12, 12)])
def test_convergence_follows_the_run_that_simulate_rolls(battles, rules):
    shares = convergence(battles, seed=5, rules=rules)
    assert list(shares) == ["attacker_wins", "defender_wins", "ties"]
    assert shares.index.is_monotonic_increasing
    assert shares.index.is_unique
    assert (shares.index[0], shares.index[-1]) == (1, battles)
    assert len(shares) <= 2_000
    for count in shares.index[[0, len(shares) // 2, -1]]:
        assert tuple(shares.loc[count]) == simulate(count, seed=5, rules=rules).shares


@pytest.mark.parametrize("function", [simulate, convergence])
def test_invalid_argument_error_names_the_argument(function):
    for battles in 0, -1, 2.5, 10**10 + 1, float("nan"), float("inf"):
        with pytest.raises(ValueError, match="battles .* 1 to 10,000,000,000"):
            function(battles)
    for battles in "100", True, None:
        with pytest.raises(TypeError, match="battles"):
            function(battles)
    with pytest.raises(ValueError, match="seed"):
        function(10, seed=-1)
    with pytest.raises(TypeError, match="rules"):
        function(10, rules=(3, 2))


def test_integral_float_is_accepted_as_count():
    assert simulate(1e3, seed=1) == simulate(np.int32(1_000), seed=1) == simulate(1_000, seed=1)
