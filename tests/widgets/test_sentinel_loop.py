import gc
import random

import ipywidgets
import pytest
from matplotlib.artist import Artist

from riskbattle import Tally, simulate
from riskbattle.common.parsing import PROMPT
from riskbattle.widgets import SentinelLoop, sentinel_loop
from tests.widgets.scores import choose_random_score

pytestmark = pytest.mark.usefixtures("forbid_threads")

LINES_PER_RUN = 6  # the echo of the input, and a report of five lines


def list_transcript_lines(loop):
    return loop.console.view["transcript"].splitlines()


def count_live_objects(object_type):
    gc.collect()
    return sum(isinstance(value, object_type) for value in gc.get_objects())


@pytest.fixture
def loop(skip_pictures):
    return SentinelLoop(5)


def test_run_appends_to_the_transcript_and_redraws():
    loop = SentinelLoop(5)
    initial_png = loop.frame.png
    loop.submit(" 1 234 ")

    lines = list_transcript_lines(loop)
    first_report = str(simulate(5, seed=2)).splitlines()
    assert lines[:LINES_PER_RUN] == [f"{PROMPT}5", *first_report]
    echo, defender_line, attacker_line, *_ = lines[LINES_PER_RUN:]
    assert echo == f"{PROMPT} 1 234 "
    losses = [int(line.split()[2]) for line in (defender_line, attacker_line)]
    assert sum(losses) == 2 * 1_234
    assert loop.frame.png != initial_png
    assert "After 1,234 battles" in loop.message
    assert loop.console.view["battleCount"] == 1_234


@pytest.mark.parametrize("text", ["<b>x</b>", "9" * 10_000, "1.000", ""], ids=len)
def test_invalid_count_prints_one_error_line_and_starts_no_run(loop, text):
    loop.submit(text)
    assert len(list_transcript_lines(loop)) == LINES_PER_RUN + 2
    assert "After 5 battles" in loop.message
    assert "<b>" not in loop.render_fallback()
    assert len(loop.console.view["transcript"]) < 1_500


def test_sentinel_ends_the_loop_and_restart_reopens_it(loop):
    loop.submit("-1")
    loop.submit("5")
    assert list_transcript_lines(loop)[-1] == f"{PROMPT}-1"
    assert loop.console.view["prompt"] != PROMPT
    assert loop.console.view["isEnded"]

    loop.restart()
    assert loop.console.view["prompt"] == PROMPT
    loop.submit("7")
    assert "After 7 battles" in loop.message


def test_counts_entered_during_a_run_print_one_notice(loop, event_loop):
    loop.submit("1e10")
    assert "of 10,000,000,000 battles" in loop.message
    loop.submit("5")
    loop.submit("5")
    new_lines = list_transcript_lines(loop)[LINES_PER_RUN:]
    assert new_lines == [f"{PROMPT}1e10", sentinel_loop.BUSY_NOTICE]


@pytest.mark.parametrize(
    ("stop_run", "expected_last_lines"),
    [(SentinelLoop.stop, []), (lambda loop: loop.submit("-1"), [f"{PROMPT}-1"])],
    ids=["stop", "sentinel"],
)
def test_stopped_run_has_no_report(loop, event_loop, stop_run, expected_last_lines):
    loop.submit("1e10")
    stop_run(loop)
    _echo, notice, *last_lines = list_transcript_lines(loop)[LINES_PER_RUN:]
    assert notice.startswith("(Stopped after")
    assert "previous run" in notice
    assert last_lines == expected_last_lines
    assert "After 5 battles" in loop.message
    assert not event_loop.list_pending_timers()


def test_run_is_suspended_while_the_widget_has_no_view(loop, event_loop):
    loop._view_count = 1
    loop.submit("5e6")
    loop._view_count = 0
    assert not event_loop.list_pending_timers()
    assert "of 5,000,000 battles" in loop.message

    loop._view_count = 1
    event_loop.run_until_idle()
    assert "After 5,000,000 battles" in loop.message


def test_exception_is_displayed_and_the_loop_continues(loop, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(sentinel_loop, "iterate_counts", lambda *_args, **_kwargs: 1 / 0)
        loop.submit("9")
    assert "ZeroDivisionError" in loop.message
    loop.submit("9")
    assert "After 9 battles" in loop.message


@pytest.mark.usefixtures("skip_pictures")
def test_students_battles_are_independent_of_a_cells_seed():
    loop = SentinelLoop(battle=choose_random_score)
    tallies = set()
    for _ in range(5):
        random.seed(1)
        loop.submit("1000")
        tallies.add(loop.state.result)
    assert len(tallies) > 1
    assert random.getstate() == random.Random(1).getstate()


def test_transcript_keeps_only_the_last_lines(loop, monkeypatch):
    monkeypatch.setattr(sentinel_loop, "MAX_LINE_COUNT", 30)
    for _ in range(6):
        loop.submit("10")
    notice, *lines = list_transcript_lines(loop)
    assert notice == "(Older lines are not shown.)"
    assert len(lines) == 30


def test_repeated_runs_do_not_leak_objects(monkeypatch):
    monkeypatch.setattr("riskbattle.widgets.base.encode_png", lambda _charts: b"")
    loop = SentinelLoop(5)
    object_counts = []
    for _ in range(2):
        for _ in range(6):
            loop.submit("10")
        object_counts.append(count_live_objects(Artist | ipywidgets.Widget | Tally))
    assert object_counts[1] <= object_counts[0]
