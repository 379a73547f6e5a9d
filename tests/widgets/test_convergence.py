import itertools
import re
import secrets
from concurrent.futures import ThreadPoolExecutor

import pytest

from riskbattle import Tally, convergence, simulate
from riskbattle.widgets import Convergence
from riskbattle.widgets.base import BUSY_CSS_CLASS, INITIAL_SEED
from tests.widgets.scores import choose_random_score, compute_score

SENTENCES_BY_SCORE = {1: "The attacker wins.", -1: "The defender wins.", 0: "It is a tie."}


def list_displayed_dice(widget):
    # Matches the 4 in '<span class="rb-die" ...>4</span>'.
    return [int(die) for die in re.findall(r">(\d)</span>", widget.frame.detail_html)]


def list_displayed_shares(widget):
    # Matches the 38.90% in "Attacker wins: 38.90% (exact 37.17%)."
    return re.findall(r": ([\d.]+%)", widget.message)


@pytest.mark.usefixtures("forbid_threads", "skip_pictures")
def test_one_more_battle_shows_the_count_dice_and_shares_of_the_seeded_run():
    widget = Convergence()
    widget.battles.slider.value = 0
    scores = []
    for battle_count in range(1, 9):
        dice = list_displayed_dice(widget)
        score = compute_score(dice[:3], dice[3:])
        scores.append(score)
        tally = Tally(scores.count(1), scores.count(-1), scores.count(0))
        assert tally == simulate(battle_count, seed=2)
        assert SENTENCES_BY_SCORE[score] in widget.frame.detail_html
        assert widget.battles.readout.value == str(battle_count)
        final_shares = convergence(battle_count, seed=2).iloc[-1]
        assert list_displayed_shares(widget) == [f"{share:.2%}" for share in final_shares]
        widget.add_battle_button.click()


@pytest.mark.usefixtures("unlimited_slices", "skip_pictures")
def test_students_function_fights_each_battle_once():
    call_counter = itertools.count()
    widget = Convergence(lambda: next(call_counter) % 3 - 1)
    widget.battles.value = 100_000
    for _ in range(5):
        widget.add_battle_button.click()
    assert widget.battles.readout.value == "100,005"
    widget.outcomes.label = "only: defender wins"
    widget.battles.value = 50
    assert next(call_counter) == 100_005


def test_runs_of_an_unseedable_function_stay_the_same_until_new_dice():
    widget = Convergence(lambda: secrets.randbelow(3) - 1)
    initial_png = widget.frame.png

    widget.battles.value = 20
    widget.outcomes.label = "only: tie"
    assert widget.message.count("(exact") == 1
    assert "Tie:" in widget.message

    widget.battles.value = 1_000
    widget.outcomes.label = "all three outcomes"
    assert widget.frame.png == initial_png
    assert list_displayed_dice(widget) == []

    widget.new_dice_button.click()
    assert widget.frame.png != initial_png
    assert "1 run of 1,000 battles" in widget.message


@pytest.mark.usefixtures("unlimited_slices", "skip_pictures")
@pytest.mark.parametrize(
    ("battle", "max_battle_count"), [(None, 10**7), (choose_random_score, 10**5)]
)
def test_play_pauses_resumes_ends_and_replays(event_loop, battle, max_battle_count):
    widget = Convergence(battle)
    widget.battles.value = 1
    battle_counts = []
    widget.battles.observe(lambda change: battle_counts.append(change.new), "value")

    widget.play_button.click()
    for _ in range(3):
        event_loop.run_next_callback()
    widget.play_button.click()
    assert battle_counts == [2, 3, 4]
    assert not event_loop.list_pending_timers()

    widget.play_button.click()
    event_loop.run_until_idle()
    assert battle_counts == sorted(set(battle_counts))
    assert battle_counts[:9] == list(range(2, 11))
    assert battle_counts[-1] == max_battle_count
    assert widget.play_button.description == "Play"

    widget.play_button.click()
    assert widget.battles.value == 1
    assert widget.play_button.description == "Pause"


@pytest.mark.usefixtures("unlimited_slices", "skip_pictures")
def test_play_schedules_four_seconds_for_ten_times_the_battles(event_loop, monkeypatch):
    widget = Convergence()
    monkeypatch.setattr("time.monotonic", lambda: 0)
    widget.play_button.click()
    frame_count = 0
    while widget.battles.value < 10_000:
        event_loop.run_next_callback()
        frame_count += 1
    assert event_loop.elapsed_seconds == pytest.approx(4, abs=0.1)
    assert frame_count > 4 * 25


def test_slider_can_return_to_its_count_while_a_longer_run_is_in_progress(event_loop):
    widget = Convergence(choose_random_score)
    initial_png = widget.frame.png
    initial_detail_html = widget.frame.detail_html

    widget.battles.value = 100_000
    assert widget.message.endswith(" of 100,000 battles")
    assert BUSY_CSS_CLASS in widget._dom_classes

    widget.battles.value = 1_000
    event_loop.run_until_idle()
    assert widget.frame.png == initial_png
    assert widget.frame.detail_html == initial_detail_html


@pytest.mark.usefixtures("skip_pictures")
def test_concurrent_redraws_do_not_corrupt_the_run():
    battle_count = 10_000_000
    widget = Convergence()
    widget.state = widget.state._replace(battle_count=battle_count)
    with ThreadPoolExecutor(2) as pool:
        futures = [pool.submit(widget.redraw) for _ in range(2)]
    for future in futures:
        future.result()
    [outcome_counts] = widget.get_run(INITIAL_SEED).list_outcome_counts([battle_count])
    assert outcome_counts == simulate(battle_count, seed=INITIAL_SEED).frequencies


def test_error_ends_play_and_keeps_the_earlier_battles(event_loop):
    scores = iter([0] * 1_010)
    widget = Convergence(lambda: next(scores, None))
    initial_png = widget.frame.png

    widget.play_button.click()
    event_loop.run_until_idle()
    assert widget.message.startswith("In battle 1,011,")
    assert not widget.frame.png
    assert widget.play_button.description == "Play"
    assert BUSY_CSS_CLASS not in widget._dom_classes

    widget.battles.value = 1_000
    event_loop.run_until_idle()
    assert widget.frame.png == initial_png
