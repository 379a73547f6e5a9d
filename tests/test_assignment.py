import io
import random
from collections import Counter
from itertools import product

import pytest

from riskbattle import (
    Rules,
    Tally,
    battle_processor,
    battle_score,
    biggest_die,
    new_die_val,
    second_die,
)
from riskbattle.common import prompt
from riskbattle.odds import ATTACKER_WINS, DEFENDER_WINS, TIE, enumerate_outcomes

PROMPT = "Enter the number of battles to simulate, or -1 to exit "
FACES = range(1, 7)


def score_roll(attacker, defender):
    return battle_score(
        biggest_die(*attacker), second_die(*attacker), biggest_die(*defender), second_die(*defender)
    )


def test_biggest_and_second_die_match_sorted_order():
    for hand in [*product(FACES, repeat=2), *product(FACES, repeat=3)]:
        assert [second_die(*hand), biggest_die(*hand)] == sorted(hand)[-2:]


def test_battle_score_matches_assignment_examples():
    assert score_roll((1, 5, 4), (4, 2)) == 1
    assert score_roll((4, 3, 4), (2, 4)) == 0
    assert score_roll((3, 4, 3), (5, 3)) == -1


def test_assignment_and_simulation_agree_on_every_roll():
    code = {1: ATTACKER_WINS, 0: TIE, -1: DEFENDER_WINS}
    expected = [code[score_roll(roll[:3], roll[3:])] for roll in product(FACES, repeat=5)]
    assert enumerate_outcomes(Rules()).tolist() == expected


def test_the_die_is_fair():
    random.seed(1)
    counts = Counter(new_die_val() for _ in range(60_000))
    assert sorted(counts) == list(FACES)
    assert all(abs(count - 10_000) < 400 for count in counts.values())


def test_report_matches_assignment_sample():
    assert str(Tally(371_807, 292_591, 335_602)) == (
        "defender loses 1079216 armies\n"
        "attacker loses 920784 armies\n"
        "the attacker wins 37.1807 percent of the battles\n"
        "the defender wins 29.2591 percent of the battles\n"
        "they tie 33.5602 percent of the battles"
    )


def test_percentages_print_without_noise_or_exponent():
    for wins in range(101):
        assert f"attacker wins {wins}.0 percent" in str(Tally(wins, 100 - wins, 0))
    assert "attacker wins 0.00001 percent" in str(Tally(1, 9_999_999, 0))


def test_a_tally_is_immutable_and_checked():
    with pytest.raises(AttributeError):
        Tally(1, 2, 3).ties = 4
    with pytest.raises(ValueError, match="ties must be a whole number of 0 or more"):
        Tally(1, 2, -3)
    with pytest.raises(ValueError, match="add up to 1 or more"):
        Tally(0, 0, 0)
    with pytest.raises(ValueError, match="only one pair"):
        Tally(1, 1, 1, rules=Rules(defender_dice=1))


def test_main_prints_the_sample_dialogue_from_the_dice_that_it_rolls(monkeypatch, capsys):
    dice = iter([1, 5, 4, 4, 2] * 4 + [3, 4, 3, 5, 3])
    monkeypatch.setattr(battle_processor, "new_die_val", lambda: next(dice))
    monkeypatch.setattr("sys.stdin", io.StringIO("5\n-1\n"))
    battle_processor.main()
    assert capsys.readouterr() == (
        f"{PROMPT}defender loses 8 armies\n"
        "attacker loses 2 armies\n"
        "the attacker wins 80.0 percent of the battles\n"
        "the defender wins 20.0 percent of the battles\n"
        f"they tie 0.0 percent of the battles\n{PROMPT}",
        "",
    )
    assert next(dice, None) is None


def test_main_counts_ties_and_starts_each_run_from_zero(monkeypatch, capsys):
    win = [1, 5, 4, 4, 2]
    tie = [4, 3, 4, 2, 4]
    loss = [3, 4, 3, 5, 3]
    dice = iter(win + tie + tie + loss + loss + loss + tie)
    monkeypatch.setattr(battle_processor, "new_die_val", lambda: next(dice))
    monkeypatch.setattr("sys.stdin", io.StringIO("6\n1\n-1\n"))
    battle_processor.main()
    reports = f"{Tally(1, 3, 2)}\n", f"{Tally(0, 0, 1)}\n"
    assert capsys.readouterr().out.split(PROMPT) == ["", *reports, ""]


def test_invalid_count_prints_single_line_error(monkeypatch, capsys):
    monkeypatch.setattr("sys.stdin", io.StringIO("ten\n-1\n"))
    battle_processor.main()
    assert capsys.readouterr().out == (
        f"{PROMPT}That is not a number: use digits, such as 1000 or 1e6.\n{PROMPT}"
    )


@pytest.mark.parametrize("is_terminal", [True, False])
def test_progress_is_written_only_to_a_terminal_and_erased(monkeypatch, capsys, is_terminal):
    monkeypatch.setattr(prompt, "PROGRESS_DELAY_SECONDS", 0)
    monkeypatch.setattr("sys.stderr.isatty", lambda: is_terminal)
    assert list(prompt.iterate_with_progress(120_001)) == list(range(120_001))
    out, err = capsys.readouterr()
    assert out == ""
    if is_terminal:
        assert "/120k" in err
        assert err.endswith(" \r")
    else:
        assert err == ""
