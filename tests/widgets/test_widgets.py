import gc
import random

import ipywidgets
import pytest
from matplotlib.artist import Artist

from riskbattle import Rules, Tally, invasion_odds, simulate, widgets
from riskbattle.common.parsing import PROMPT
from riskbattle.widgets import sentinel_loop

pytestmark = pytest.mark.usefixtures("forbid_threads")


def get_lines(loop):
    return loop.console.view["transcript"].splitlines()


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
    assert loop.console.view["count"] == 1_234


@pytest.mark.parametrize("text", ["<b>x</b>", "9" * 10_000, "1.000", ""], ids=len)
def test_invalid_count_gets_one_line_and_no_run(loop, text):
    submit(loop, text)
    assert len(get_lines(loop)) == 8 and "After 5 battles" in loop.message
    assert "<b>" not in loop.render_still() and len(loop.console.view["transcript"]) < 1_500


def test_sentinel_ends_the_loop_and_restart_reopens_it(loop):
    submit(submit(loop, "-1"), "5")
    assert get_lines(loop)[-1] == PROMPT + "-1" and loop.console.view["prompt"] != PROMPT
    assert loop.console.view["isEnded"]
    loop.restart()
    assert loop.console.view["prompt"] == PROMPT and "After 7 battles" in submit(loop, "7").message


@pytest.mark.parametrize("cause", ["stop", "sentinel"])
def test_stopped_run_has_no_report_and_a_count_during_it_gets_a_message(loop, event_loop, cause):
    submit(loop, "1e10")
    assert "of 10,000,000,000 battles" in loop.message
    submit(submit(loop, "5"), "5")
    submit(loop, "-1") if cause == "sentinel" else loop.stop()
    echo, busy, stopped, *rest = get_lines(loop)[6:]
    assert echo == PROMPT + "1e10" and "not entered" in busy and stopped.startswith("(stopped at")
    assert rest == ([PROMPT + "-1"] if cause == "sentinel" else [])
    assert "After 5 battles" in loop.message and "earlier run" in stopped
    assert not event_loop.list_pending()


def test_run_is_suspended_while_the_widget_has_no_view(loop, event_loop):
    loop._view_count = 1
    submit(loop, "5e6")
    loop._view_count = 0
    assert not event_loop.list_pending() and "of 5,000,000 battles" in loop.message
    loop._view_count = 1
    event_loop.run_until_idle()
    assert "After 5,000,000 battles" in loop.message


def test_exception_is_displayed_and_the_loop_continues(loop, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(sentinel_loop, "iterate_counts", lambda *_, **__: 1 / 0)
        assert "ZeroDivisionError" in submit(loop, "9").message
    assert "After 9 battles" in submit(loop, "9").message


def test_repeated_runs_do_not_leak_objects(loop, monkeypatch):
    def count_objects():
        gc.collect()
        types = Artist | ipywidgets.Widget | Tally
        return sum(isinstance(value, types) for value in gc.get_objects())

    monkeypatch.setattr("riskbattle.widgets.base.encode_png", lambda renderers: b"")
    monkeypatch.setattr(sentinel_loop, "MAX_LINES", 30)
    sizes = []
    for _ in range(2):
        for _ in range(6):
            submit(loop, "10")
        sizes.append(count_objects())
    assert sizes[1] <= sizes[0]
    assert get_lines(loop)[0] == "(older lines are dropped)" and len(get_lines(loop)) == 31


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
