import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from IPython.lib.pretty import pretty

from riskbattle import Rules, armies_needed, invasion_odds, invasion_table, simulate_invasions
from tests.published_figures import INVASIONS
from tests.strategies import any_rules

armies = st.integers(1, 25)
chains = st.lists(st.integers(1, 6), min_size=1, max_size=4)


def test_invasion_table_matches_published_values():
    assert invasion_table(10, 10).round(3).to_numpy().tolist() == INVASIONS


def test_invasion_odds_match_published_values():
    for attackers, row in enumerate(INVASIONS, start=1):
        for defenders, expected in enumerate(row, start=1):
            assert round(invasion_odds(attackers, defenders).win_chance, 3) == expected


def test_armies_needed_matches_published_values():
    assert [armies_needed(defenders, 0.5) for defenders in (15, 25, 35)] == [14, 23, 31]


@given(armies, chains, any_rules)
def test_terminal_states_sum_to_one_and_the_wins_to_the_win_chance(attackers, chain, rules):
    odds = invasion_odds(attackers, chain, rules=rules)
    assert odds.survivors.sum() == pytest.approx(1)
    assert odds.survivors.min() >= 0
    assert odds.survivors.xs(0, level="defenders left").sum() == pytest.approx(odds.win_chance)


@given(any_rules)
def test_win_chance_is_monotonic_in_attackers(rules):
    assert np.diff(invasion_table(40, 40, rules=rules), axis=0).min() > -1e-14


@given(armies, armies, any_rules)
def test_the_table_agrees_with_the_single_case(attackers, defenders, rules):
    table = invasion_table(attackers, defenders, rules=rules)
    assert table.shape == (attackers, defenders)
    single = invasion_odds(attackers, defenders, rules=rules).win_chance
    assert table.loc[attackers, defenders] == pytest.approx(single, rel=1e-12)


@given(armies, chains, any_rules)
def test_a_simulation_agrees_on_every_terminal_state(attackers, chain, rules):
    exact = invasion_odds(attackers, chain, rules=rules)
    simulated = simulate_invasions(attackers, chain, 10_000, seed=1, rules=rules)
    assert simulated.win_chance == pytest.approx(exact.win_chance, abs=0.025)
    assert (simulated.survivors - exact.survivors).abs().max() < 0.025


@given(armies, chains, any_rules)
def test_chain_equals_consecutive_invasions_with_one_army_left_behind(attackers, chain, rules):
    first = invasion_odds(attackers, 3, rules=rules).survivors
    expected = sum(
        first[left, 0] * invasion_odds(left - 1, chain, rules=rules).win_chance
        for left in range(2, attackers + 1)
    )
    assert invasion_odds(attackers, [3, *chain], rules=rules).win_chance == pytest.approx(expected)


def test_a_lone_attacker_must_stay_in_the_first_territory():
    survivors = invasion_odds(1, [1, 2]).survivors
    assert survivors.to_dict() == pytest.approx(
        {(0, 3): 21 / 36, (0, 2): 15 / 36, (0, 1): 0, (1, 0): 0}
    )


@given(chains, st.integers(4, 12))
def test_armies_needed_is_the_fewest_that_reach_the_chance(chain, attackers):
    chance = invasion_odds(attackers, chain).win_chance
    assert armies_needed(chain, chance) == attackers
    assert armies_needed(chain, chance * (1 + 1e-9)) == attackers + 1


def test_armies_needed_is_an_int_with_a_pretty_repr():
    needed = armies_needed([4, 3, 3], 0.9)
    assert isinstance(needed, int)
    assert (repr(needed), f"{needed}") == ("17", "17")
    chance = invasion_odds(17, [4, 3, 3]).win_chance
    assert pretty(needed) == (
        f"17 to fight, so 18 on the territory: the chance to win is {chance:.1%}"
    )


def test_mean_survivors_label_states_its_definition():
    assert "attackers left on average, counting 0 when they lose: 0.42" in str(invasion_odds(1, 1))


def test_seeded_invasions_match_released_values():
    assert simulate_invasions(10, 10, 20, seed=1).win_chance == 0.75


def test_armies_needed_searches_past_the_initial_bound():
    rules = Rules(attacker_sides=3, defender_sides=12)
    needed = armies_needed(10, 0.9, rules=rules)
    chances = invasion_table(needed, 10, rules=rules)[10]
    assert needed > 40
    assert chances[needed - 1] < 0.9 <= chances[needed]


@pytest.mark.parametrize("defenders", [2_000, [1] * 2_000], ids=["one", "chain"])
def test_probabilities_sum_to_one_at_maximum_size(defenders):
    assert invasion_odds(2_000, defenders).survivors.sum() == pytest.approx(1)


@pytest.mark.parametrize(
    ("function", "arguments", "error", "cause"),
    [
        (invasion_odds, (0, 5), ValueError, "attackers .* 1 to 2,000"),
        (invasion_odds, (5, -1), ValueError, "defenders .* 1 to 2,000"),
        (invasion_odds, (2.5, 5), ValueError, "attackers must be a whole number"),
        (invasion_odds, (2_001, 5), ValueError, "attackers .* 1 to 2,000"),
        (invasion_odds, (5, []), ValueError, "empty list"),
        (invasion_odds, (5, [3, 0]), ValueError, r"defenders\[1\]"),
        (invasion_odds, (5, range(1, 10**12)), ValueError, "add up to at most 2,000"),
        (invasion_odds, (5, "12"), TypeError, "defenders"),
        (invasion_odds, (5, {3, 1}), TypeError, "defenders"),
        (invasion_table, (5, [2, 2]), TypeError, "defenders"),
        (simulate_invasions, (5, 5, 0), ValueError, "runs"),
        (armies_needed, (5, 1), ValueError, "no army is sure to win"),
        (armies_needed, (5, 80), ValueError, "write 80% as 0.8"),
        (armies_needed, (5, float("nan")), ValueError, "chance must be above 0"),
        (armies_needed, (5, "0.5"), TypeError, "chance"),
        (armies_needed, ([5] * 400, 0.99), ValueError, "cannot be reached"),
    ],
)
def test_invalid_argument_error_names_the_argument(function, arguments, error, cause):
    with pytest.raises(error, match=cause):
        function(*arguments)
