import asyncio
import gc
import random
import re
import secrets

import ipywidgets
import pytest
from matplotlib.artist import Artist

from riskbattle import Rules, Tally, convergence, invasion_odds, simulate, widgets
from riskbattle.common.parsing import PROMPT
from riskbattle.simulator import BLOCK_SIZE, find_dice
from riskbattle.widgets import sentinel_loop
from riskbattle.widgets.console import MAX_LINES
from tests.test_assignment import score_roll

pytestmark = pytest.mark.usefixtures("forbid_threads")


def run_with_event_loop(actions):
    """Call `actions` under an event loop, as in a kernel, and wait for its widget to finish."""

    async def run_actions():
        widget = actions()
        while widget.drawing:
            await asyncio.sleep(0.01)
        return widget

    return asyncio.run(run_actions())


def get_lines(loop):
    return list(loop.console.lines)


def submit(loop, text):
    loop.submit(text)
    return loop


@pytest.fixture
def loop():
    return widgets.SentinelLoop(5)


def test_run_appends_to_the_transcript_and_redraws(loop):
    picture = loop.frame.png
    submit(loop, " 1 234 ")
    assert get_lines(loop)[:7] == f"{PROMPT}5\n{simulate(5, seed=2)}\n{PROMPT} 1 234 ".split("\n")
    assert sum(int(line.split()[2]) for line in get_lines(loop)[7:9]) == 2 * 1_234
    assert loop.frame.png != picture and "After 1,234 battles" in loop.message
    assert loop.console.counts[loop.console.count_index] == "1,000"


@pytest.mark.parametrize("text", ["<b>x</b>", "9" * 10_000, "1.000", ""], ids=len)
def test_invalid_count_gets_one_line_and_no_run(loop, text):
    submit(loop, text)
    assert len(get_lines(loop)) == 8 and "After 5 battles" in loop.message
    assert "<b>" not in loop.render_still() and len(loop.console.transcript) < 1_500


def test_sentinel_ends_the_loop_and_restart_reopens_it(loop):
    submit(submit(loop, "-1"), "5")
    assert get_lines(loop)[-1] == PROMPT + "-1" and loop.console.prompt != PROMPT
    assert loop.console.state == "ended"
    loop.restart()
    assert loop.console.prompt == PROMPT and "After 7 battles" in submit(loop, "7").message


@pytest.mark.parametrize("cause", ["stop", "sentinel", "cell run again"])
def test_stopped_run_has_no_report_and_a_count_during_it_gets_a_message(loop, cause):
    def interrupt_run():
        submit(loop, "1e10")
        assert "of 10,000,000,000 battles" in loop.console.progress
        submit(submit(loop, "5"), "5")
        if cause == "sentinel":
            submit(loop, "-1")
        elif cause == "stop":
            loop.stop_drawing()
        else:
            loop._view_count = 1
            loop._view_count = 0
        return loop

    asked, busy, stopped, *rest = get_lines(run_with_event_loop(interrupt_run))[6:]
    assert asked == PROMPT + "1e10" and "not entered" in busy and stopped.startswith("(stopped at")
    assert rest == ([PROMPT + "-1"] if cause == "sentinel" else [])
    assert "After 5 battles" in loop.message and "earlier run" in loop.console.progress


def test_exception_is_displayed_and_the_loop_continues(loop, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(sentinel_loop, "iterate_counts", lambda *_, **__: 1 / 0)
        assert "ZeroDivisionError" in submit(loop, "9").message
    assert "After 9 battles" in submit(loop, "9").message


def test_repeated_runs_do_not_leak_objects(loop, monkeypatch):
    def count_objects():
        gc.collect()
        return sum(
            isinstance(each, Artist | ipywidgets.Widget | Tally) for each in gc.get_objects()
        )

    monkeypatch.setattr("riskbattle.widgets.base.encode_png", lambda renderers: b"")
    sizes = []
    for run_count in 50, 25:
        for _ in range(run_count):
            submit(loop, "10")
        sizes.append(count_objects())
    assert sizes[1] <= sizes[0] and len(get_lines(loop)) == MAX_LINES


def test_last_change_replaces_a_drawing_in_progress(monkeypatch):
    monkeypatch.setattr("riskbattle.widgets.base.WORK_SECONDS", -1)

    def move_slider_twice():
        widget = widgets.Convergence()
        widget.runs.value = 20
        assert widget.drawing
        widget.runs.value = 2
        return widget

    assert run_with_event_loop(move_slider_twice).message.startswith("2 runs of 1,000 battles")


def test_one_battle_shows_each_functions_result():
    battle = widgets.OneBattle()
    for slider, die in zip(battle.sliders, (4, 3, 4, 2, 4), strict=True):
        slider.value = die
    for call in "second_die(4, 3, 4) → 4", "second_die(2, 4) → 2", "battle_score(4, 4, 4, 2) → 0":
        assert call in battle.frame.detail_html
    assert battle.message.endswith("Tie: each side loses 1.")
    random.seed(1)
    battle.roll.click()
    assert "biggest_die(1, 6, 5) → 6" in battle.frame.detail_html
    assert [slider.value for slider in battle.sliders[:3]] == [1, 6, 5]


def test_convergence_repeats_with_a_fixed_seed_and_not_without():
    widget = widgets.Convergence()
    widget.battles.value, widget.runs.value = 20_000, 3
    assert widget.message.startswith("3 runs of 20,000 battles")
    picture = widget.frame.png
    widget.run_again.click()
    assert widget.frame.png == picture
    widget.fixed_seed.value = False
    assert widget.frame.png != picture


def test_one_more_battle_shows_the_dice_and_shares_of_the_seeded_run():
    widget, scores = widgets.Convergence(), []
    widget.battles.value = 1
    for count in range(1, 13):
        dice = list(map(int, re.findall(r">(\d)</span>", widget.frame.detail_html)))
        scores.append(score_roll(dice[:3], dice[3:]))
        assert Tally(*map(scores.count, (1, -1, 0))) == simulate(count, seed=2)
        assert ["It is a tie", "attacker wins", "defender wins"][
            scores[-1]
        ] in widget.frame.detail_html
        shares = re.findall(r": ([\d.]+%)", widget.message)
        assert shares == [f"{share:.2%}" for share in convergence(count, seed=2).iloc[-1]]
        widget.add_battle.click()


@pytest.mark.parametrize("number", [1_000, BLOCK_SIZE, BLOCK_SIZE + 1])
def test_dice_of_a_late_battle_give_its_outcome(number):
    before, after = (simulate(count, seed=5).frequencies for count in (number - 1, number))
    dice = find_dice(number, 5)
    index = [2, 0, 1][score_roll(dice[:3], dice[3:])]
    assert after[index] == before[index] + 1


@pytest.mark.parametrize("battle", [None, lambda: random.choice([1, 0, -1])], ids=["dice", "own"])
def test_play_grows_the_run_from_battle_one_to_the_same_end(battle):
    widget, messages = widgets.Convergence(battle), []
    widget.battles.value = 20
    final_message = widget.message
    widget.frame.observe(lambda change: messages.append(change.new), "message")
    widget.play.click()
    counts = [int(re.match(r"1 run of (\d+)", message)[1]) for message in messages]
    assert counts == list(range(1, 21)) and messages[-1] == final_message
    assert ("rb-die" in widget.frame.detail_html) == (battle is None)


def test_convergence_can_show_one_outcome_and_says_when_a_seed_cannot_fix_the_dice():
    widget = widgets.Convergence(lambda: secrets.randbelow(3) - 1)
    assert widget.message.count("(exact") == 3 and "No seed fixes" in widget.message
    widget.outcomes.index = 3
    assert widget.message.count("(exact") == 1 and "Tie:" in widget.message


def test_house_rules_give_one_pairs_losses_and_reset():
    widget = widgets.HouseRules(Rules(attacker_dice=1))
    widget.sliders["defender_dice"].value = 1
    widget.defender_wins_equal_dice.value = False
    assert "These rules: edge 58.3%. A battle costs the attacker 0.417" in widget.message
    assert "the defender 0.583" in widget.message and "tie 0.00%" in widget.message
    widget.reset.click()
    assert "These rules: edge 54.0%" in widget.message


def test_invasion_follows_its_sliders():
    widget = widgets.Invasion()
    widget.attackers.value, widget.defenders.value = 3, 2
    assert "65.6% exact" in widget.message and "3 against 2" in widget.message
    with pytest.raises(ValueError, match="attackers .* 1 to 30"):
        widgets.Invasion(31, 2)


def test_invasion_follows_its_rules_and_marks_its_cell(monkeypatch):
    rules, points = Rules(attacker_sides=8), []
    monkeypatch.setattr("matplotlib.axes.Axes.plot", lambda ax, *xy, **_: points.append(xy[:2]))
    widget = widgets.Invasion(17, 20, rules=rules)
    assert f"{invasion_odds(17, 20, rules=rules).win_chance:.1%} exact" in widget.message
    assert "A win most often leaves" in widget.message and "A loss most" in widget.message
    assert points[-1] == (20, 17)
