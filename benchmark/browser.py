"""Widgets and lessons in JupyterLab, timed inside Chromium."""

import os
import re
import statistics
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path

import psutil
from playwright.sync_api import Page

from benchmark.timing import compare_jobs, print_timing
from riskbattle.classroom.notebook_tools.lessons import list_lessons
from tests.browser.locators import expect
from tests.jupyterlab_driver import Lab, start_lab

SETUP = f"""
import sys; sys.path.append({str(Path(__file__).parent.parent)!r})
from benchmark.usual_recipe import use_usual_recipe
from riskbattle.widgets import *
from tests.student_code import SOLUTIONS, define_function
main, battle = define_function(SOLUTIONS["main"]), define_function("def f(): return one_battle()")
battle_score = define_function(SOLUTIONS["battle_score"])
def configure(widget, battles, runs=1):
    widget.battles.value, widget.runs.value = battles, runs
    return widget
"""
CLICKS = [None] * 21
# Each widget with the control to operate, and the keys to press on it. None means a click.
ACTIONS = {
    "SentinelLoop(1_000_000)": ("button", CLICKS),
    "OneBattle()": ("button", CLICKS),
    "configure(Convergence(), 1_000_000)": ("text=New dice", CLICKS),
    "HouseRules()": ("[role=slider] >> nth=1", (["ArrowRight"] * 6 + ["ArrowLeft"] * 6) * 2),
    "Invasion(1, 12)": ("[role=slider]", ["ArrowRight"] * 25),
}
UNCOMPARED_ACTIONS = {
    "SentinelLoop(battle=battle)": "button",
    "configure(Convergence(battle=battle), 1_000, 5)": "text=New dice",
    "Convergence()": "text=One more battle",
    "configure(Convergence(), 10_000_000)": "text=One more battle",
    "configure(Convergence(), 10_000_000, 20)": "text=One more battle",
    "configure(Convergence(battle), 100_000)": "text=One more battle",
}
# The last tenfold, which has the most battles in each frame.
PLAYED_WIDGETS = [
    f"configure(Convergence({battle}), {battle_count:_}, {run_count})"
    for battle, battle_count in [("", 1_000_000), ("battle", 10_000)]
    for run_count in (1, 20)
]
TIME_NEW_PICTURE = """async (control, key) => {
    const panel = control.closest(".riskbattle");
    const findImage = () => panel.querySelector("img:not([hidden])");
    const old = findImage(), oldSource = old.src, status = panel.querySelector("[role=status]");
    const oldStatus = status.textContent;
    // One more battle seldom moves a pixel. Its text comes in the same message as its picture.
    const isUnchanged = image => control.textContent == "One more battle"
        ? status.textContent == oldStatus
        : image == old && image.src == oldSource;
    const start = performance.now();
    if (key) control.dispatchEvent(new KeyboardEvent("keydown", {key, bubbles: true}));
    else control.click();
    await new Promise((resolve, reject) => {
        setTimeout(reject, 10000);
        new MutationObserver((_, observer) => {
            const image = findImage();
            if (!image || isUnchanged(image)) return;
            observer.disconnect();
            resolve(image.decode());
        }).observe(panel, {subtree: true, childList: true, attributes: true});
    });
    return (performance.now() - start) / 1000;
}"""
TIME_STEPS = """next => Array.from({length: 999}, () => {
    const start = performance.now();
    next.click();
    document.body.offsetHeight;  // forces layout
    return (performance.now() - start) / 1000;
})"""
TIME_DICE_SLIDER = """async slider => {
    await new Promise(resolve => setTimeout(resolve, 200));
    const status = slider.closest(".rb-viewer").querySelector("[role=status]");
    const old = status.textContent, start = performance.now();
    slider.value = slider.value % 6 + 1;
    slider.dispatchEvent(new Event("input"));
    while (status.textContent == old) await new Promise(resolve => setTimeout(resolve, 1));
    return (performance.now() - start) / 1000;
}"""
TIME_FRAMES = """async play => {
    const panel = play.closest(".riskbattle"), times = [];
    panel.querySelector("img").addEventListener("load", () => times.push(performance.now()));
    play.click();
    while (!times.length || performance.now() - times.at(-1) < 2000)
        await new Promise(resolve => setTimeout(resolve, 100));
    return (times.at(-1) - times[0]) / (times.length - 1) / 1000;
}"""
TIME_STOP = """async stop => {
    const start = performance.now();
    stop.click();
    while (!stop.disabled) await new Promise(resolve => setTimeout(resolve, 1));
    return (performance.now() - start) / 1000;
}"""


def time_chart_widgets() -> None:
    with _open_lab() as lab:
        for widget, (selector, keys) in ACTIONS.items():
            times = _time_actions(lab, widget, selector, keys)
            usual = statistics.median(
                _time_actions(lab, f"use_usual_recipe({widget})", selector, keys)
            )
            _print_times(widget, times, "usual_recipe", usual)
        for widget, selector in UNCOMPARED_ACTIONS.items():
            _print_times(widget, _time_actions(lab, widget, selector, CLICKS))

        for widget in PLAYED_WIDGETS:
            page = _run_until_drawn(lab, widget)
            seconds = page.get_by_role("button", name="Play").evaluate(TIME_FRAMES)
            print_timing(f"Play, {widget}: {1 / seconds:.0f} frames a second", seconds)

        page = lab.run_cells(SETUP, "SentinelLoop(1_000_000)")
        simulate, stop = (page.locator(".rb-buttons button").nth(index) for index in (0, 1))
        for run_count in 1, 100, 100:
            for _ in range(run_count):
                transcript = page.get_by_role("log").text_content()
                simulate.click()
                expect(page.get_by_role("log")).not_to_have_text(transcript)
            print(f"  kernel memory after {run_count} more runs: {_measure_kernel_memory()}")
        page.locator(".rb-prompt").fill("1e9")
        times = []
        for _ in range(7):
            simulate.click()
            page.get_by_text(re.compile(r"^[\d,]+ of 1,000,000,000")).wait_for()
            times.append(stop.evaluate(TIME_STOP))
        _print_times("Stop during a billion battles", times)


def time_step_through() -> None:
    with _open_lab() as lab:
        page = lab.run_cells(SETUP, "StepThrough(main, typed=[500, -1])")
        _print_times(
            "A step, of 1,000", page.get_by_role("button", name="Next").evaluate(TIME_STEPS)
        )
        page = lab.run_cells(SETUP, "StepThrough(battle_score, 4, 4, 4, 2, dice_sliders=True)")
        slider = page.locator(".rb-dice input").first
        _print_times("A dice slider", [slider.evaluate(TIME_DICE_SLIDER) for _ in range(21)])


def time_lessons() -> None:
    with _open_lab() as lab:
        for lesson in list_lessons():
            lab.open(lesson.name)
            run_all = partial(lab.run_command, "notebook:run-all-cells")
            compare_jobs(f"Run All, {lesson.stem}", run_all, 1)
            print(f"  its kernel holds {_measure_kernel_memory()}")


@contextmanager
def _open_lab() -> Iterator[Lab]:
    # The environment that uv adds for the peers lacks the project's JupyterLab extensions.
    os.environ["JUPYTER_PATH"] = os.path.abspath(".venv/share/jupyter")
    with tempfile.TemporaryDirectory() as home, start_lab(Path(home)) as lab:
        yield lab


def _run_until_drawn(lab: Lab, widget: str) -> Page:
    page = lab.run_cells(SETUP, widget)
    page.locator(".riskbattle:not(.rb-busy) img:visible").scroll_into_view_if_needed()
    return page


def _time_actions(lab: Lab, widget: str, selector: str, keys: list[str | None]) -> list[float]:
    page = _run_until_drawn(lab, widget)
    panel, times = page.locator(".riskbattle"), []
    for key in keys:
        page.wait_for_timeout(400)
        times.append(panel.locator(selector).first.evaluate(TIME_NEW_PICTURE, key))
    return times


def _print_times(label: str, times: list[float], peer: str = "", peer_seconds: float = 0) -> None:
    label = f"{label}, slowest {1000 * max(times):.0f} ms"
    print_timing(label, statistics.median(times), peer, peer_seconds)


def _measure_kernel_memory() -> str:
    children = psutil.Process().children(recursive=True)
    kernels = (child for child in children if "ipykernel_launcher" in child.cmdline())
    return f"{max(kernels, key=psutil.Process.create_time).memory_info().rss / 1e6:.0f} MB"
