from collections import Counter
from fractions import Fraction
from itertools import product

import pytest
from hypothesis import given

from riskbattle import Rules, exact_odds
from tests.published_figures import ONE_BATTLE
from tests.strategies import any_rules


@pytest.mark.parametrize(("dice", "published"), ONE_BATTLE.items())
def test_exact_odds_match_published_counts(dice, published):
    odds = exact_odds(Rules(*dice))
    rolls = sum(published)
    assert odds.defender_wins == Fraction(published[0], rolls)
    assert odds.attacker_wins == Fraction(published[-1], rolls)
    total_losses = sum(losses * roll_count for losses, roll_count in enumerate(published))
    assert odds.defender_losses == Fraction(total_losses, rolls)
    assert odds.attacker_losses + odds.defender_losses == len(published) - 1


@given(any_rules.filter(lambda rules: rules.rolls <= 20_000))
def test_exact_odds_match_brute_force_enumeration(rules):
    def list_hands(dice, sides):
        return [sorted(hand, reverse=True) for hand in product(range(sides), repeat=dice)]

    tie_break = 0 if rules.defender_wins_equal_dice else 0.5
    attacker_hands = list_hands(rules.attacker_dice, rules.attacker_sides)
    defender_hands = list_hands(rules.defender_dice, rules.defender_sides)
    pairs_won = Counter()
    for attacker, defender in product(attacker_hands, defender_hands):
        pair_count = sum(a + tie_break > d for a, d in zip(attacker, defender, strict=False))
        pairs_won[pair_count] += 1
    odds = exact_odds(rules)
    assert odds.attacker_wins == Fraction(pairs_won[rules.pairs], pairs_won.total())
    assert odds.defender_wins == Fraction(pairs_won[0], pairs_won.total())
    assert sum(odds.frequencies) == 1


@pytest.mark.parametrize(
    ("options", "error", "message"),
    [
        ({"attacker_dice": 5}, ValueError, "attacker_dice .* 1 to 4"),
        ({"defender_dice": 0}, ValueError, "defender_dice .* 1 to 2"),
        ({"attacker_sides": 6.5}, ValueError, "attacker_sides .* 2 to 12"),
        ({"defender_sides": "6"}, TypeError, "defender_sides .* 2 to 12"),
        ({"defender_wins_equal_dice": "no"}, TypeError, "True or False"),
    ],
)
def test_invalid_rules_error_names_the_argument(options, error, message):
    with pytest.raises(error, match=message):
        Rules(**options)
