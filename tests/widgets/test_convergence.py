import math
import random
import re
import secrets
from concurrent.futures import ThreadPoolExecutor
from itertools import count

import pytest

from riskbattle import Tally, convergence, simulate, widgets
from riskbattle.simulator import BLOCK_SIZE
from riskbattle.widgets import base
from riskbattle.widgets.runs import Run
from tests.test_assignment import score_roll


def roll_score():
    return random.choice([1, 0, -1])


@pytest.fixture
def skip_pictures(monkeypatch):
    monkeypatch.setattr(base, "encode_png", lambda renderers: b"picture")
    monkeypatch.setattr(base.ChartRenderer, "render", lambda *_: "message")
    monkeypatch.setattr(base, "WORK_SECONDS", math.inf)


def test_one_more_battle_shows_the_count_dice_and_shares_of_the_seeded_run(forbid_threads):
    widget, scores = widgets.Convergence(), []
    widget.battles.slider.value = 0
    for total in range(1, 9):
        dice = list(map(int, re.findall(r">(\d)</span>", widget.frame.detail_html)))
        scores.append(score_roll(dice[:3], dice[3:]))
        assert Tally(*map(scores.count, (1, -1, 0))) == simulate(total, seed=2)
        sentence = ["It is a tie", "attacker wins", "defender wins"][scores[-1]]
        assert sentence in widget.frame.detail_html and widget.battles.readout.value == str(total)
        shares = re.findall(r": ([\d.]+%)", widget.message)
        assert shares == [f"{share:.2%}" for share in convergence(total, seed=2).iloc[-1]]
        widget.add_battle.click()


def test_run_has_the_simulators_counts_and_dice_across_blocks_and_after_a_rewind():
    run = Run(5, None)
    for total in 1_000, BLOCK_SIZE, BLOCK_SIZE + 1, BLOCK_SIZE + 70_000, 77:
        list(run.seek([total]))
        before, after = (simulate(end, seed=5).frequencies for end in (total - 1, total))
        dice = run.get_last_dice()
        index = [2, 0, 1][score_roll(dice[:3], dice[3:])]
        assert run.counts[total] == after and after[index] == before[index] + 1
        assert run.get_last_outcome() == index + 1


def test_students_function_fights_each_battle_once(event_loop, skip_pictures):
    calls = count()
    widget = widgets.Convergence(lambda: next(calls) % 3 - 1)
    widget.battles.value = 100_000
    for _ in range(5):
        widget.add_battle.click()
    assert widget.battles.readout.value == "100,005"
    widget.outcomes.index, widget.battles.value = 2, 50
    assert next(calls) == 100_005


def test_runs_that_no_seed_fixes_stay_the_same_until_new_dice():
    widget = widgets.Convergence(lambda: secrets.randbelow(3) - 1)
    picture = widget.frame.png
    widget.battles.value, widget.outcomes.index = 20, 3
    assert widget.message.count("(exact") == 1 and "Tie:" in widget.message
    widget.battles.value, widget.outcomes.index = 1_000, 0
    assert widget.frame.png == picture and "rb-die" not in widget.frame.detail_html
    widget.new_dice.click()
    assert widget.frame.png != picture and "1 run of 1,000 battles" in widget.message


@pytest.mark.parametrize(("battle", "maximum"), [(None, 10**7), (roll_score, 10**5)])
def test_play_pauses_resumes_ends_and_replays(event_loop, skip_pictures, battle, maximum):
    widget, totals = widgets.Convergence(battle), []
    widget.battles.value = 1
    widget.battles.observe(lambda change: totals.append(change.new), "value")
    widget.play.click()
    for _ in range(3):
        event_loop.run_next()
    widget.play.click()
    assert totals == [2, 3, 4] and not event_loop.list_pending()
    widget.play.click()
    event_loop.run_until_idle()
    assert totals == sorted(set(totals)) and totals[:9] == list(range(2, 11))
    assert (totals[-1], widget.play.description) == (maximum, "Play")
    widget.play.click()
    assert (widget.battles.value, widget.play.description) == (1, "Pause")


def test_play_schedules_four_seconds_for_ten_times_the_battles(
    event_loop, skip_pictures, monkeypatch
):
    widget = widgets.Convergence()
    monkeypatch.setattr("time.monotonic", lambda: 0)
    widget.play.click()
    frame_count = 0
    while widget.battles.value < 10_000:
        event_loop.run_next()
        frame_count += 1
    assert event_loop.seconds == pytest.approx(4, abs=0.1) and frame_count > 4 * 25


def test_slider_can_return_to_its_count_while_a_longer_run_is_in_progress(event_loop):
    widget = widgets.Convergence(roll_score)
    picture, heading = widget.frame.png, widget.frame.detail_html
    widget.battles.value = 100_000
    assert widget.message.endswith(" of 100,000 battles") and "rb-busy" in widget._dom_classes
    widget.battles.value = 1_000
    event_loop.run_until_idle()
    assert (widget.frame.png, widget.frame.detail_html) == (picture, heading)


def test_redraws_from_two_threads_leave_the_run_intact(skip_pictures):
    widget, total = widgets.Convergence(), 10_000_000
    widget.state = widget.state._replace(battle_count=total)
    with ThreadPoolExecutor(2) as pool:
        list(pool.map(lambda _: widget.redraw(), range(2)))
    assert widget.get_run(2).counts[total] == simulate(total, seed=2).frequencies


def test_error_ends_play_and_the_battles_before_it_remain(event_loop):
    scores = iter([0] * 1_010)
    widget = widgets.Convergence(lambda: next(scores, None))
    picture = widget.frame.png
    widget.play.click()
    event_loop.run_until_idle()
    assert widget.message.startswith("In battle 1,011,") and not widget.frame.png
    assert widget.play.description == "Play" and "rb-busy" not in widget._dom_classes
    widget.battles.value = 1_000
    event_loop.run_until_idle()
    assert widget.frame.png == picture
