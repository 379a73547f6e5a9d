import random

import numpy as np
import pytest
from IPython.lib.pretty import pretty

from riskbattle import Tally, charts, convergence, simulate, widgets
from riskbattle.charts.figures import Chart
from tests.student_code import define_function

CORRECT = "def battle():\n    return one_battle()"
EQUAL_DICE_TO_THE_ATTACKER = {"battle_score": lambda a, b, c, d: (a >= c) + (b >= d) - 1}


def test_battles_use_the_seed_and_restore_random_state():
    battle = define_function(CORRECT)
    random.seed(5)
    scores = [battle() for _ in range(20_000)]
    state = random.getstate()
    tally = simulate(20_000, seed=5, battle=battle)
    assert tally == Tally(*map(scores.count, (1, -1, 0)))
    assert random.getstate() == state
    run = convergence(20_000, seed=5, battle=battle)
    assert tuple(run.loc[20_000]) == tally.shares
    assert run.ties[100] == scores[:100].count(0) / 100


@pytest.mark.parametrize(
    ("names", "verdict"), [({}, "battle fits"), (EQUAL_DICE_TO_THE_ATTACKER, "does not fit")]
)
def test_every_view_says_whether_it_fits_the_exact_odds(names, verdict):
    battle = define_function(CORRECT, **names)
    run = convergence(2_000, seed=2, battle=battle)
    tally = simulate(2_000, seed=2, battle=battle)
    for message in (
        pretty(tally),
        charts.outcome_bars(tally, Chart().add_subplot()).get_label(),
        charts.running_shares(run, Chart().add_subplot()).get_label(),
        charts.many_runs([run] * 99, Chart().add_subplot()).get_label(),
        widgets.SentinelLoop(battle=battle).message,
        widgets.Convergence(battle=battle).message,
    ):
        assert verdict in message
    assert len(str(tally).splitlines()) == 5


@pytest.mark.parametrize(
    ("code", "message"),
    [
        ("def battle():\n    return 1 / 0", "raised ZeroDivisionError"),
        ("def battle():\n    while True: pass", "still running"),
        ("def battle():\n    return 2", "returned 2"),
        ("def battle():\n    return True", "returned True"),
        ("def battle():\n    print(1)", "returned None"),
        ("def battle():\n    ...", "still blank"),
        ("def battle(dice):\n    return 1", "no parameters"),
    ],
)
def test_invalid_battle_function_raises_a_clear_error(code, message):
    with pytest.raises(ValueError, match=message):
        simulate(10, battle=define_function(code))
    for widget in widgets.SentinelLoop, widgets.Convergence:
        assert message in widget(battle=define_function(code)).message


def test_non_callable_battle_and_excess_count_are_rejected():
    with pytest.raises(TypeError, match=r"no \(\) after its name"):
        simulate(10, battle=0)
    with pytest.raises(ValueError, match="1 to 10,000,000,"):
        simulate(10**8, battle=lambda: 1)


@pytest.mark.parametrize(
    ("counts", "phrases"),
    [
        ((3717, 2926, 3357), ["fits the exact odds over 10,000 battles", "by up to 0.95 percent"]),
        ((352, 303, 345), ["can miss a mistake that changes a share by up to 5.0 percentage"]),
        ((3597, 2986, 3417), ["may be wrong", "attacker's wins is 2.5 standard errors too low"]),
        ((3538, 3016, 3446), ["suspiciously far", "attacker's wins is 3.7 standard errors"]),
        ((3592, 2808, 3600), ["does not fit", "ties is 5.1 standard errors too high"]),
        ((8, 1, 1), ["too few to tell"]),
        ((186, 146, 168), ["too few to tell"]),
    ],
)
def test_remark_follows_the_gap_in_standard_errors(counts, phrases):
    scores = iter([1] * counts[0] + [-1] * counts[1] + [0] * counts[2])
    remark = simulate(sum(counts), battle=lambda: next(scores)).remark
    assert all(phrase in remark for phrase in phrases), remark


def test_seed_fixes_numpys_global_generator_and_restores_it():
    def battle():
        return int(np.random.randint(-1, 2))

    np.random.seed(3)
    expected = np.random.random()
    np.random.seed(3)
    assert simulate(500, seed=1, battle=battle) == simulate(500, seed=1, battle=battle)
    assert np.random.random() == expected


def test_step_limit_applies_to_each_battle_and_not_to_the_batch():
    code = "def battle():\n    for _ in range(20_000): pass\n    return 0"
    assert simulate(20, battle=define_function(code)).ties == 20
