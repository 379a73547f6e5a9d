"""The parts that time the widgets and the lessons, in JupyterLab and Chromium."""

import os
import re
import statistics
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import NamedTuple

import psutil
from playwright.sync_api import Locator

from benchmark import browser_timers
from benchmark.timing import PeerTiming, print_row, time_job
from riskbattle.classroom.notebook_tools.lessons import list_lessons
from tests.browser.locators import expect, wait_for_widget
from tests.jupyterlab_driver import Lab, start_lab

PROJECT_DIRECTORY = Path(__file__).parent.parent
SAMPLE_COUNT = 21
ACTION_GAP_MILLISECONDS = 400  # so that the kernel and the page are idle before each action

# The first cell of each notebook. The second cell is an expression that creates a widget.
SETUP_CELL = f"""
import sys
sys.path.append({str(PROJECT_DIRECTORY)!r})

from benchmark.usual_recipe import use_usual_recipe
from riskbattle.widgets import *
from tests.student_code import SOLUTIONS, define_function

main = define_function(SOLUTIONS["main"])
battle = define_function("def f(): return one_battle()")
battle_score = define_function(SOLUTIONS["battle_score"])

def configure(convergence, battle_count, run_count=1):
    convergence.battles.value = battle_count
    convergence.runs.value = run_count
    return convergence
"""


class Scenario(NamedTuple):
    """A widget, and a sequence of actions on one of its controls."""

    widget_source: str
    control_selector: str
    keys: Sequence[str | None] = (None,) * SAMPLE_COUNT  # None stands for a click


UP_AND_DOWN_KEYS = ["ArrowRight"] * 6 + ["ArrowLeft"] * 6
SCENARIOS_WITH_PEER = [
    Scenario("SentinelLoop(1_000_000)", "button"),
    Scenario("OneBattle()", "button"),
    Scenario("configure(Convergence(), 1_000_000)", "text=New dice"),
    Scenario("HouseRules()", "[role=slider] >> nth=1", UP_AND_DOWN_KEYS * 2),
    Scenario("Invasion(1, 12)", "[role=slider]", ["ArrowRight"] * 25),
]
SCENARIOS_WITHOUT_PEER = [
    Scenario("SentinelLoop(battle=battle)", "button"),
    Scenario("configure(Convergence(battle=battle), 1_000, 5)", "text=New dice"),
    Scenario("Convergence()", "text=One more battle"),
    Scenario("configure(Convergence(), 10_000_000)", "text=One more battle"),
    Scenario("configure(Convergence(), 10_000_000, 20)", "text=One more battle"),
    Scenario("configure(Convergence(battle), 100_000)", "text=One more battle"),
]
# Each starts at a tenth of its slider's maximum, because later frames have the most battles.
PLAYED_WIDGET_SOURCES = [
    "configure(Convergence(), 1_000_000, 1)",
    "configure(Convergence(), 1_000_000, 20)",
    "configure(Convergence(battle), 10_000, 1)",
    "configure(Convergence(battle), 10_000, 20)",
]


def time_chart_widgets() -> None:
    """Time each widget's controls, the frame rate of Play, and the delay of Stop."""
    with _start_temporary_lab() as lab:
        for scenario in SCENARIOS_WITH_PEER:
            durations = _time_scenario(lab, scenario)
            peer_source = f"use_usual_recipe({scenario.widget_source})"
            peer_durations = _time_scenario(lab, scenario._replace(widget_source=peer_source))
            peer = PeerTiming("usual_recipe", statistics.median(peer_durations))
            _print_durations(scenario.widget_source, durations, peer)

        for scenario in SCENARIOS_WITHOUT_PEER:
            _print_durations(scenario.widget_source, _time_scenario(lab, scenario))

        for source in PLAYED_WIDGET_SOURCES:
            play_button = _display_widget(lab, source).get_by_role("button", name="Play")
            seconds = play_button.evaluate(browser_timers.TIME_FRAMES)
            print_row(f"Play, {source}: {1 / seconds:.0f} frames a second", seconds)

        lab.run_cells(SETUP_CELL, "SentinelLoop(1_000_000)")
        _print_memory_after_runs(lab)
        _time_stop(lab)


def time_step_through() -> None:
    """Time StepThrough's Next button and its dice sliders."""
    with _start_temporary_lab() as lab:
        page = lab.run_cells(SETUP_CELL, "StepThrough(main, typed=[500, -1])")
        next_button = page.get_by_role("button", name="Next")
        _print_durations("A step, of 1,000", next_button.evaluate(browser_timers.TIME_STEPS))

        # With this second die, every position of the first slider is a possible input.
        page = lab.run_cells(SETUP_CELL, "StepThrough(battle_score, 4, 1, 4, 2, dice_sliders=True)")
        slider = page.locator(".rb-dice input").first
        durations = [slider.evaluate(browser_timers.TIME_DICE_SLIDER) for _ in range(SAMPLE_COUNT)]
        _print_durations("A dice slider", durations)


def time_lessons() -> None:
    """Time Run All in each lesson, and measure the kernel's memory after it."""
    with _start_temporary_lab() as lab:
        run_all_cells = partial(lab.run_command, "notebook:run-all-cells")
        for lesson in list_lessons():
            lab.open(lesson.name)
            time_job(f"Run All, {lesson.stem}", run_all_cells, round_count=1)
            print(f"  its kernel holds {_measure_kernel_megabytes():.0f} MB")


@contextmanager
def _start_temporary_lab() -> Iterator[Lab]:
    # The environment that uv adds for the peers lacks the project's JupyterLab extensions.
    os.environ["JUPYTER_PATH"] = str(PROJECT_DIRECTORY / ".venv" / "share" / "jupyter")
    with tempfile.TemporaryDirectory() as home_directory, start_lab(Path(home_directory)) as lab:
        yield lab


def _display_widget(lab: Lab, widget_source: str) -> Locator:
    """Run `widget_source` in a new notebook, wait for its picture, and return the widget."""
    page = lab.run_cells(SETUP_CELL, widget_source)
    page.locator(".riskbattle:not(.rb-busy) img:visible").scroll_into_view_if_needed()
    return page.locator(".riskbattle")


def _time_scenario(lab: Lab, scenario: Scenario) -> list[float]:
    """Return the seconds from each action in `scenario` to its new picture."""
    widget = _display_widget(lab, scenario.widget_source)
    control = widget.locator(scenario.control_selector).first
    durations = []
    for key in scenario.keys:
        lab.page.wait_for_timeout(ACTION_GAP_MILLISECONDS)
        durations.append(control.evaluate(browser_timers.TIME_NEW_PICTURE, key))
    return durations


def _print_memory_after_runs(lab: Lab) -> None:
    """Press Simulate in the open SentinelLoop many times, to show whether its memory grows."""
    loop = wait_for_widget(lab.page)
    for run_count in 1, 100, 100:
        for _ in range(run_count):
            old_transcript = loop.log.text_content()
            loop.get_button("Simulate").click()
            expect(loop.log).not_to_have_text(old_transcript)
        megabytes = _measure_kernel_megabytes()
        print(f"  kernel memory after {run_count} more runs: {megabytes:.0f} MB")


def _time_stop(lab: Lab) -> None:
    """Start and stop long runs in the open SentinelLoop."""
    loop = wait_for_widget(lab.page)
    # Matches the progress message "4,194,304 of 1,000,000,000 battles".
    progress = lab.page.get_by_text(re.compile(r"^[\d,]+ of 1,000,000,000"))
    durations = []
    for _ in range(7):
        loop.simulate("1e9")
        progress.wait_for()
        durations.append(loop.get_button("Stop").evaluate(browser_timers.TIME_STOP))
    _print_durations("Stop during a billion battles", durations)


def _print_durations(label: str, durations: list[float], peer: PeerTiming | None = None) -> None:
    """Print the median and the maximum of `durations`, which are in seconds."""
    label = f"{label}, slowest {1000 * max(durations):.0f} ms"
    print_row(label, statistics.median(durations), peer)


def _measure_kernel_megabytes() -> float:
    """Return the resident size of the newest kernel that this process started."""
    descendants = psutil.Process().children(recursive=True)
    kernels = [process for process in descendants if "ipykernel_launcher" in process.cmdline()]
    newest_kernel = max(kernels, key=psutil.Process.create_time)
    return newest_kernel.memory_info().rss / 1e6
