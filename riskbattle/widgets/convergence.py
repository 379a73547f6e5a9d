"""Convergence: running shares closing in on the exact odds, battle by battle or all at once."""

import secrets
import time
from collections.abc import Generator
from functools import partial

import ipywidgets as w
import numpy as np

from riskbattle.charts import style
from riskbattle.charts.run_set import RunSet
from riskbattle.charts.runs import AxisLimits, compute_limits, draw_runs, draw_shares_background
from riskbattle.common.formatting import render_html
from riskbattle.odds import OUTCOME_LABELS
from riskbattle.simulator import find_dice, iterate_counts, list_checkpoints
from riskbattle.tracing.battle_runner import Battle
from riskbattle.tracing.introspection import get_name
from riskbattle.widgets import controls
from riskbattle.widgets.base import INITIAL_SEED, Drawing, Progress, Widget
from riskbattle.widgets.renderer import ChartRenderer

MAX_BATTLES = 10_000_000
MAX_STUDENT_BATTLES = 100_000  # a student's function takes hundreds of times as long
POINT_COUNT = 120  # about one for every five pixels
FRAME_SECONDS = 1 / 30
SEED_TEST_BATTLES = list(range(1, 21))
OUTCOME_CHOICES = [("all three outcomes", tuple(OUTCOME_LABELS))]
OUTCOME_CHOICES += [(f"only: {label}", (outcome,)) for outcome, label in OUTCOME_LABELS.items()]
OUTCOME_SENTENCES = "The attacker wins.", "The defender wins.", "It is a tie."


class Convergence(Widget):
    """Sliders for battles and runs, and buttons to add one battle or to replay from the first."""

    def __init__(self, battle: Battle | None = None) -> None:
        super().__init__(ChartRenderer(draw_shares_background, style.FIGURE_WIDTH, 3.3))
        self.battle, self.first_seed = battle, INITIAL_SEED
        maximum = MAX_BATTLES if battle is None else MAX_STUDENT_BATTLES
        self.battles = controls.create_count_slider("battles", 1_000, maximum)
        self.displayed_count: int = self.battles.value
        self.runs = controls.create_slider("runs", 1, 1, 20)
        self.outcomes = w.Dropdown(options=OUTCOME_CHOICES, tooltip="outcomes to show")
        self.fixed_seed = controls.create_checkbox("fixed seed", True)
        self.play = controls.create_button("Play", self._start_playing, button_style="primary")
        self.add_battle = controls.create_button("One more battle", self._add_battle)
        self.run_again = controls.create_button("Run again", self._run_again)
        self.stop = controls.create_button("Stop", self.stop_drawing, disabled=True)
        self.progress = w.Label()
        self.fixed_seed.observe(lambda _: self._run_again(), "value")
        self.outcomes.observe(
            lambda _: self.redraw(partial(self.draw, self.displayed_count)), "value"
        )
        buttons = self.play, self.stop, self.add_battle, self.run_again
        self.lay_out(
            controls.create_row(self.runs, self.battles),
            controls.create_row(*buttons, self.outcomes, self.fixed_seed, self.progress),
            redraw_on=[self.battles, self.runs],
        )

    def draw(self, battle_count: int = 0) -> Drawing:
        runs = yield from self._simulate_runs(battle_count or self.battles.value)
        return self._render(runs, self._choose_limits(runs, runs.length)) + self._describe_seed()

    def show_progress(self, text: str, is_running: bool) -> None:
        self.progress.value, self.stop.disabled = text, not is_running

    def _run_again(self) -> None:
        self.first_seed = INITIAL_SEED if self.fixed_seed.value else secrets.randbits(64)
        self.redraw()

    def _add_battle(self) -> None:
        self.redraw(partial(self.draw, self.displayed_count + 1))

    def _start_playing(self) -> None:
        self.redraw(self._play)

    def _play(self) -> Drawing:
        runs = yield from self._simulate_runs(self.battles.value)
        limits = [self._choose_limits(runs, int(count)) for count in runs.battles]
        for each in set(limits):  # now, so that no frame waits for a background
            self.renderers[0].get_background(each, self.outcomes.value)
        for end in range(1, len(limits)):
            start_time = time.monotonic()
            prefix = runs._replace(battles=runs.battles[:end], shares=runs.shares[:, :end])
            self.publish(self._render(prefix, limits[end - 1]))
            yield Progress("", max(start_time + FRAME_SECONDS - time.monotonic(), 0.001))
        return self._render(runs, limits[-1]) + self._describe_seed()

    def _simulate_runs(self, battle_count: int) -> Generator[Progress, None, RunSet]:
        """Simulate the runs that `convergence` gives for consecutive seeds."""
        checkpoints = sorted({*list_checkpoints(battle_count, POINT_COUNT), battle_count - 1} - {0})
        runs = []
        for index in range(self.runs.value):
            by_total = {}
            for counts in iterate_counts(checkpoints, self.first_seed + index, battle=self.battle):
                by_total[sum(counts)] = counts
                yield Progress(f"run {index + 1} of {self.runs.value}")
            runs.append([by_total[checkpoint] for checkpoint in checkpoints])
        battles = np.array(checkpoints)
        name = "" if self.battle is None else get_name(self.battle, "battle")
        return RunSet(battles, np.array(runs) / battles[:, np.newaxis], battle_name=name)

    def _choose_limits(self, runs: RunSet, displayed_count: int) -> AxisLimits:
        """Zoom in as the run grows, by dropping its first battles, in few enough steps to cache."""
        first = 1 if displayed_count < 100 else 10 if displayed_count < 10_000 else 100
        last = max(100, 2 * 10 ** len(str(runs.length // 2)))
        return compute_limits(runs, self.outcomes.value, first)._replace(last=last)

    def _render(self, runs: RunSet, limits: AxisLimits) -> str:
        self.displayed_count, outcomes = runs.length, self.outcomes.value
        self.detail_html = self._render_last_battle(runs)
        draw_data = partial(draw_runs, runs=runs, limits=limits, outcomes=outcomes)
        return self.renderers[0].render(draw_data, limits, outcomes)

    def _render_last_battle(self, runs: RunSet) -> str:
        """Describe the first run's last battle, if the point before it is the battle before."""
        counts = np.rint(runs.shares[0, -2:] * runs.battles[-2:, np.newaxis])
        change = counts[-1] - counts[:-1].sum(axis=0)
        heading = f"Battle {runs.length:,}" + (" of run 1" if len(runs.shares) > 1 else "")
        if change.sum() != 1:
            return render_html(t'<p class="rb-battle"><b>{heading}</b></p>')
        dice: list[str] = []
        if self.battle is None:
            colours = [style.ATTACKER] * 3 + [style.DEFENDER] * 2
            for die, colour in zip(find_dice(runs.length, self.first_seed), colours, strict=True):
                dice.append(
                    render_html(t'<span class="rb-die" style="background: {colour}">{die}</span>')
                )
            dice.insert(3, " against ")
        outcome = OUTCOME_SENTENCES[change.argmax()]
        return render_html(t'<p class="rb-battle"><b>{heading}:</b> {dice} {outcome}</p>')

    def _describe_seed(self) -> str:
        """Say so if the student's function has dice that a seed cannot repeat."""
        if self.battle is None:
            return ""
        trials = (
            iterate_counts(SEED_TEST_BATTLES, INITIAL_SEED, battle=self.battle) for _ in range(2)
        )
        first, second = map(list, trials)
        caveat = "\nNo seed fixes this function's dice, so every change here rolls a new run."
        return "" if first == second else caveat
