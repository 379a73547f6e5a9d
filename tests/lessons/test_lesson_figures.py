"""The figures in the lessons' prose, against the stored outputs or a separate calculation."""

import random
import re
from collections import Counter
from itertools import pairwise, product

import pytest

import riskbattle as rb
from riskbattle import Rules, armies_needed, convergence, exact_odds, invasion_odds, widgets
from tests.lesson_cells import list_outputs, read_lesson, read_prose

FACES = range(1, 7)


def fight_battle(roll_die):
    a1, a2, a3, d1, d2 = (roll_die() for _ in range(5))
    attacker = rb.biggest_die(a1, a2, a3), rb.second_die(a1, a2, a3)
    return rb.battle_score(*attacker, rb.biggest_die(d1, d2), rb.second_die(d1, d2))


def compute_win_chance(attacker_dice, reroll_limit=0):
    """Return the attacker's chance if each defending die up to `reroll_limit` is rolled again."""
    hands = Counter(tuple(sorted(roll)[-2:]) for roll in product(FACES, repeat=attacker_dice))
    weights = {face: (face > reroll_limit) / 6 + reroll_limit / 36 for face in FACES}
    wins = sum(
        count * weights[d1] * weights[d2]
        for (second, high), count in hands.items()
        for d1, d2 in product(FACES, repeat=2)
        if high > max(d1, d2) and second > min(d1, d2)
    )
    return wins / 6**attacker_dice


@pytest.mark.parametrize(
    ("number", "in_output", "in_prose"),
    [
        ("02", "1", "A score of 1:"),
        ("03", "defender: 1.079\nattacker: 0.921", "about 1,079 armies, and the attacker 921"),
        ("03", "multiplied:  28.65%", "gives 28.65%"),
        ("03", "second pair: 60.75%", "the 60.75% for all rolls"),
        ("04", "0.31", "is 0.31 of a standard error"),
        ("04", "faulty_battle fits", "the bug does not show"),
        ("05", "54.0% 3 dice of 6 sides against 2", "The standard rules, at 54.0%"),
        ("06", "5 against 2\n5 against 0", "The attacker won both"),
        ("06", "invasions: 57.5%", "won 57.5%"),
        ("06", "chance to win: 56.8%", "chance is 56.8%"),
        ("06", "chance to win: 43.0%", "to 43.0%"),
        ("06", "3349 ties", "we saw 3,349"),
        ("07", "0.617", "won 61.7%"),
        ("07", "simulated 37.88%, exact 37.17%: 1.5 standard", "from 37.9%"),
        ("07", "simulated 61.40%, exact 61.93%: 1.1 standard", "to 61.4%"),
    ],
)
def test_prose_matches_the_output_above_it(number, in_output, in_prose):
    [code_cell] = [a for a, b in pairwise(read_lesson(number).cells) if in_prose in b.source]
    assert in_output in "\n".join(list_outputs(code_cell))


def test_answers_on_house_rules_and_invasions():
    for rules in Rules(2), Rules(4), Rules(3, 1), Rules(defender_wins_equal_dice=False):
        assert f"{float(exact_odds(rules).defender_losses):.3f}" in read_prose("05")
    assert exact_odds(Rules(1, 1, 7, 6)).attacker_wins == 0.5
    assert f"1. {armies_needed(20, 0.5)} attackers" in read_prose("06")
    for attackers, defenders in (6, 3), (20, 10):
        chance = invasion_odds(attackers, defenders).win_chance
        assert f"{chance:.1%} for {attackers} against {defenders}" in read_prose("06")


def test_answer_on_the_class_of_60():
    random.seed(int(re.search(r"seed\((\d+)\)\nestimates", read_prose("04"))[1]))
    scores = [[fight_battle(rb.new_die_val) for _ in range(100)] for _ in range(60)]
    estimates = [run.count(0) / 100 for run in scores]
    assert f"from {min(estimates)} to {max(estimates)}." in read_prose("04")


def test_answer_on_the_spread_of_20_runs_is_what_the_widget_shows():
    widget, gaps = widgets.Convergence(), []
    widget.runs.value, widget.outcomes.index = 20, 1
    for battles in 100, 10_000, 1_000_000:
        widget.battles.value = battles
        low, high = re.search(r"from (.+?)% to (.+?)%", widget.message).groups()
        gaps.append(f"{float(high) - float(low):.3g}")
    assert "{} percentage points, then {}, then {}.".format(*gaps) in read_prose("04")


def test_shares_in_the_opening_run_settle_where_the_answer_says():
    shares = convergence(10_000_000, seed=2, points=2_000)
    errors = (shares - list(exact_odds().shares)).abs().max(axis=1)
    assert 1_450 < errors[errors > 0.02].index[-1] < 1_550
    assert "In this run, about 1,500." in read_prose("04")


def test_widget_first_rejects_the_faulty_die_where_the_answer_says():
    widget = widgets.Convergence(battle=lambda: fight_battle(lambda: random.randrange(1, 6)))
    for battles in 1_000, 2_000, 5_000, 10_000:
        widget.battles.value = battles
        assert ("does not fit" in widget.message) == (battles == 10_000)
    assert "At 10,000 battles" in read_prose("04")
    assert f"heading for {exact_odds(Rules(3, 2, 5, 5)).attacker_wins:.2%}" in read_prose("04")


def test_answers_to_the_open_questions_of_lesson_7():
    prose, chance = read_prose("07"), exact_odds().attacker_wins
    four, five = compute_win_chance(4), compute_win_chance(5)
    assert f"Five dice, which win {five:.1%} of battles. Four win {four:.1%}." in prose
    chances = [compute_win_chance(3, reroll_limit) for reroll_limit in range(7)]
    assert min(chances) == chances[3] and [chances[0], chances[6]] == pytest.approx([chance] * 2)
    assert f"to {chances[3]:.1%}, and a limit of 4 is close behind at {chances[4]:.1%}" in prose
    assert f"{chance**5:.1%} of tries. Four in a row happens in {chance**4:.1%}" in prose
