"""The numbers in the lessons' prose, against the stored outputs or a separate calculation."""

import random
import re
from collections import Counter
from itertools import product

import pytest

import riskbattle as rb
from riskbattle import Rules, armies_needed, convergence, exact_odds, invasion_odds, widgets
from tests.lesson_cells import list_code_cells, list_outputs, read_lesson, read_prose

FACES = range(1, 7)
# The lowest and highest share in Convergence's message, such as "from 27% to 49%".
SHARE_RANGE = re.compile(r"from ([\d.]+)% to ([\d.]+)%")


def fight_battle(roll_die):
    a1, a2, a3, d1, d2 = (roll_die() for _ in range(5))
    return rb.battle_score(
        rb.biggest_die(a1, a2, a3),
        rb.second_die(a1, a2, a3),
        rb.biggest_die(d1, d2),
        rb.second_die(d1, d2),
    )


def compute_face_chance(face, reroll_limit):
    """Return the chance of `face`, for a die that is rolled again at `reroll_limit` or less."""
    second_roll_chance = reroll_limit / 6 * (1 / 6)
    if face > reroll_limit:
        return 1 / 6 + second_roll_chance
    return second_roll_chance


def compute_win_chance(attacker_dice, reroll_limit=0):
    """Return the attacker's chance if each defending die up to `reroll_limit` is rolled again."""
    rolls = product(FACES, repeat=attacker_dice)
    roll_counts = Counter(tuple(sorted(roll)[-2:]) for roll in rolls)
    win_chance = 0
    for (second, high), roll_count in roll_counts.items():
        for d1, d2 in product(FACES, repeat=2):
            if high > max(d1, d2) and second > min(d1, d2):
                d1_chance = compute_face_chance(d1, reroll_limit)
                d2_chance = compute_face_chance(d2, reroll_limit)
                win_chance += roll_count / 6**attacker_dice * d1_chance * d2_chance
    return win_chance


def compute_edge(rules):
    odds = exact_odds(rules)
    return float(odds.defender_losses / (odds.attacker_losses + odds.defender_losses))


def compute_standard_error(chance, battle_count):
    return (chance * (1 - chance) / battle_count) ** 0.5


@pytest.mark.parametrize(
    ("number", "expected_output", "prose"),
    [
        ("00", "Tie", "It is a tie."),
        ("00", "wins 44.00%", "the attacker won 44 battles"),
        ("00", "wins 18.00%", "the defender won 18"),
        ("01", "9", "the return value, 9"),
        ("01", "5\n4", "of 5, 4 and 5 is 5."),
        ("01", "1\n4 3 4 against 2 4: 0\n3 4 3 against 5 3: -1", "scores are 1, 0 and -1"),
        ("02", "1", "The score is 1,"),
        ("03", "6", "Six of the 36 rolls"),
        ("03", "2,890 rolls", "each of the 2,890 rolls"),
        ("03", "2,611 rolls", "each of the 2,611 ties"),
        ("03", "defender: 1.079", "about 1,079 armies"),
        ("03", "attacker: 0.921", "loses about 921"),
        ("03", "3667 rolls\nwins the second pair in 4724", "4,724 rolls, compared with 3,667"),
        ("03", "multiplied:  28.65%", "gives 28.65%"),
        ("03", "second pair: 60.75%", "the 60.75% for all rolls"),
        ("03", "first pair:  47.16%", "first pair is 47.16%"),
        ("04", "0.31", "is 0.31 standard errors"),
        ("04", "faulty_battle fits", "we cannot see the bug"),
        ("05", "standard rules: 54.0%", "the edge is 54.0%"),
        ("05", "49.5%", "it is 49.5%"),
        ("05", "[2, 3, 6]\nhighest first: [6, 3, 2]", "it is `[6, 3, 2]`"),
        ("05", "54.0% 3 dice of 6 sides against 2", "with an edge of 54.0%"),
        ("06", "5 against 2\n5 against 0", "The attacker won both"),
        ("06", "57.5%", "won 57.5%"),
        ("06", "0.7542", "The chance is 0.7542"),
        ("06", "56.8%", "exact chance is 56.8%"),
        ("06", "0.754", "our result, 0.754"),
        ("06", "56.8%", "at 56.8%"),
        ("06", "16 ", "You need 16 attackers"),
        ("06", "43.0%", "to 43.0%"),
        ("06", "3349 ties", "we counted 3,349"),
        ("06", "0.7542 0.5676", "0.7542 and 56.8%"),
        ("07", "True False", "prints `True` and `False`"),
        ("07", "0.617", "won 61.7%"),
        ("07", "simulated 37.88%, exact 37.17%: 1.5 standard", "from 37.9%"),
        ("07", "simulated 61.40%, exact 61.93%: 1.1 standard", "to 61.4%"),
    ],
)
def test_prose_matches_the_last_output_above_it(number, expected_output, prose):
    cells = read_lesson(number).cells
    [prose_index] = [index for index, cell in enumerate(cells) if prose in cell.source]
    code_cell = list_code_cells(cells[:prose_index])[-1]

    assert expected_output in "\n".join(list_outputs(code_cell))


def test_defender_leads_in_one_run_of_100_battles_out_of_seven():
    attacker_chance, defender_chance, tie_chance = exact_odds().shares
    lead_chances = {0: 1.0}  # by the attacker's wins minus the defender's wins
    for _ in range(100):
        next_chances = Counter()
        for lead, chance in lead_chances.items():
            next_chances[lead + 1] += chance * attacker_chance
            next_chances[lead - 1] += chance * defender_chance
            next_chances[lead] += chance * tie_chance
        lead_chances = next_chances

    defender_lead_chance = sum(chance for lead, chance in lead_chances.items() if lead < 0)
    assert round(1 / defender_lead_chance) == 7
    assert "one run out of seven" in read_prose("00")


def test_answer_on_the_class_of_60():
    prose = read_prose("04")
    random.seed(int(re.search(r"seed\((\d+)\)\nestimates", prose)[1]))  # the solution's seed
    estimates = []
    for _ in range(60):
        scores = [fight_battle(rb.new_die_val) for _ in range(100)]
        estimates.append(scores.count(0) / 100)

    assert f"from {min(estimates)} to {max(estimates)}." in prose


def test_answer_on_the_spread_of_20_runs_is_what_the_widget_shows():
    widget = widgets.Convergence()
    widget.runs.value = 20
    widget.outcomes.index = 1
    spreads = []
    for battle_count in 100, 10_000, 1_000_000:
        widget.battles.value = battle_count
        lowest, highest = SHARE_RANGE.search(widget.message).groups()
        spreads.append(f"{float(highest) - float(lowest):.3g}")

    assert "{} percentage points, then {}, then {}.".format(*spreads) in read_prose("04")


def test_shares_in_the_opening_run_settle_where_the_answer_says():
    shares = convergence(10_000_000, seed=2, points=2_000)
    errors = (shares - list(exact_odds().shares)).abs().max(axis=1)

    assert 1_450 < errors[errors > 0.02].index[-1] < 1_550
    assert "In this run, after about 1,500 battles." in read_prose("04")


def test_answer_on_the_friends_program():
    chance = float(exact_odds().attacker_wins)
    difference = chance - 0.365
    standard_errors = difference / compute_standard_error(chance, 1_000_000)

    assert f"only {100 * difference:.2f} percentage points" in read_prose("04")
    assert f"about {standard_errors:.0f} standard errors" in read_prose("04")


def test_widget_first_rejects_the_faulty_die_where_the_answer_says():
    def roll_faulty_die():
        return random.randrange(1, 6)

    widget = widgets.Convergence(battle=lambda: fight_battle(roll_faulty_die))
    for battle_count in 1_000, 2_000, 5_000, 10_000:
        widget.battles.value = battle_count
        assert ("does not fit" in widget.message) == (battle_count == 10_000)

    faulty_odds = exact_odds(Rules(attacker_sides=5, defender_sides=5))
    assert "At 10,000 battles" in read_prose("04")
    assert f"converges to {faulty_odds.attacker_wins:.2%}" in read_prose("04")


def test_answers_on_house_rules():
    prose = read_prose("05")
    one_defending_die = Rules(defender_dice=1)
    changed_rules = [
        Rules(attacker_dice=2),
        Rules(attacker_dice=4),
        Rules(defender_wins_equal_dice=False),
        one_defending_die,
    ]

    for rules in changed_rules:
        assert f"{exact_odds(rules).defender_losses:.3f}" in prose
    assert f"to {exact_odds(one_defending_die).attacker_losses:.3f}" in prose
    assert f"to {compute_edge(one_defending_die):.1%}" in prose
    assert exact_odds(Rules(1, 1, attacker_sides=7, defender_sides=6)).attacker_wins == 0.5


def test_answers_on_invasions():
    prose = read_prose("06")

    assert f"1. {armies_needed(20, 0.5)} attackers" in prose
    for attackers, defenders in (6, 3), (20, 10):
        chance = invasion_odds(attackers, defenders).win_chance
        assert f"{chance:.1%} for {attackers} against {defenders}" in prose


def test_answers_to_the_open_questions_of_lesson_7():
    prose = read_prose("07")
    standard_chance = exact_odds().attacker_wins
    reroll_chances = [compute_win_chance(3, reroll_limit) for reroll_limit in range(7)]

    assert f"Five dice, which win {compute_win_chance(5):.1%}" in prose
    assert f"Four dice win {compute_win_chance(4):.1%}" in prose
    assert min(reroll_chances) == reroll_chances[3]
    assert f"wins only {reroll_chances[3]:.1%}" in prose
    assert f"a limit of 4 the attacker wins {reroll_chances[4]:.1%}" in prose
    assert reroll_chances[0] == pytest.approx(standard_chance)
    assert reroll_chances[6] == pytest.approx(standard_chance)
    assert f"five is {standard_chance**5:.1%}" in prose
    assert f"four is {standard_chance**4:.1%}" in prose


def test_expressions_in_the_table_of_lesson_7_are_the_exact_chances():
    # An expression in backticks, such as `exact_odds(Rules()).attacker_wins`.
    expressions = re.findall(r"`(exact_odds\([^`]+)`", read_prose("07"))
    namespace = {"exact_odds": exact_odds, "Rules": Rules}

    chances = [float(eval(expression, namespace)) for expression in expressions]

    standard_chance = compute_win_chance(3)
    assert chances == pytest.approx([compute_win_chance(4), standard_chance, standard_chance**2])
