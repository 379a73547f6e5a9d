"""Convergence: running shares closing in on the exact odds, battle by battle or all at once."""

import math
import secrets
import time
from collections.abc import Iterator
from functools import lru_cache, partial
from typing import NamedTuple

import ipywidgets as w
import numpy as np

from riskbattle.charts import style
from riskbattle.charts.run_set import RunSet
from riskbattle.charts.runs import compute_limits, draw_runs, draw_shares_background
from riskbattle.common.formatting import render_html
from riskbattle.odds import OUTCOME_LABELS
from riskbattle.simulator import list_checkpoints
from riskbattle.tracing.battle_runner import Battle
from riskbattle.tracing.introspection import get_name
from riskbattle.widgets.base import INITIAL_SEED, Widget
from riskbattle.widgets.controls import CountSlider, create_button, create_row, create_slider
from riskbattle.widgets.renderer import ChartRenderer
from riskbattle.widgets.runs import Run

SLIDER_MAXIMUM = 10_000_000
STUDENT_SLIDER_MAXIMUM = 100_000  # a student's function takes hundreds of times as long
MAX_RUN_COUNT = 20
CHECKPOINTS = sorted({*range(1, 100), *list_checkpoints(SLIDER_MAXIMUM, 150)})
SECONDS_PER_TENFOLD = 4
GROWTH_PER_FRAME = 1.02  # 29 frames a second
MAX_WORK_PER_FRAME = 0.03  # battles of all runs, as a fraction of the slider's maximum
OUTCOME_CHOICES = [("all three outcomes", tuple(OUTCOME_LABELS))]
OUTCOME_CHOICES += [(f"only: {label}", (outcome,)) for outcome, label in OUTCOME_LABELS.items()]
OUTCOME_SENTENCES = "The attacker wins.", "The defender wins.", "It is a tie."


class ConvergenceState(NamedTuple):
    battle_count: int = 1_000
    run_count: int = 1
    outcomes: tuple[str, ...] = tuple(OUTCOME_LABELS)
    first_seed: int = INITIAL_SEED
    is_playing: bool = False


class Convergence(Widget):
    """Runs to play, pause, or move to any count. Only New dice replaces them with others."""

    state = ConvergenceState()

    def __init__(self, battle: Battle | None = None) -> None:
        super().__init__(ChartRenderer(draw_shares_background, style.FIGURE_WIDTH, 3.3))
        self.battle_name = "" if battle is None else get_name(battle, "battle")
        self.maximum = SLIDER_MAXIMUM if battle is None else STUDENT_SLIDER_MAXIMUM
        self.get_run = lru_cache(MAX_RUN_COUNT)(partial(Run, battle=battle))
        self.battles = CountSlider("battles", self.maximum)
        self.runs = create_slider("runs", 1, MAX_RUN_COUNT)
        self.outcomes = w.Dropdown(options=OUTCOME_CHOICES, tooltip="outcomes to show")
        self.play = create_button("Play", self._toggle_play, button_style="primary")
        self.add_battle = create_button(
            "One more battle", lambda: self.update(battle_count=self.state.battle_count + 1)
        )
        self.new_dice = create_button(
            "New dice", lambda: self.update(first_seed=secrets.randbits(64))
        )
        self.lay_out(
            create_row(self.runs, self.battles),
            create_row(self.play, self.add_battle, self.new_dice, self.outcomes),
            battle_count=self.battles,
            run_count=self.runs,
            outcomes=self.outcomes,
        )

    def simulate(self) -> Iterator[str]:
        count, checkpoints = self.state.battle_count, self._list_checkpoints()
        for number, run in enumerate(self._list_runs(), 1):
            for total in run.seek(checkpoints):
                yield f"Run {number} of {self.state.run_count}: {total:,} of {count:,} battles"

    def draw(self) -> str:
        runs, checkpoints = self._list_runs(), self._list_checkpoints()
        counts = np.array([[run.counts[total] for total in checkpoints] for run in runs])
        shares = counts / counts.sum(axis=2, keepdims=True)
        run_set = RunSet(np.array(checkpoints), shares, battle_name=self.battle_name)
        # The axis zooms in by dropping the first battles, in few enough steps to cache.
        count, outcomes = self.state.battle_count, self.state.outcomes
        first, last = (
            (1, 100) if count < 100 else (10, 10_000) if count < 10_000 else (100, self.maximum)
        )
        limits = compute_limits(run_set, outcomes, first)._replace(last=last)
        self.frame.detail_html = self._render_last_battle(runs[0])
        return self.renderers[0].render(
            lambda ax: draw_runs(ax, run_set, limits, outcomes), limits, outcomes
        )

    def draw_controls(self) -> None:
        super().draw_controls()
        self.play.description = "Pause" if self.state.is_playing else "Play"

    def update(self, **changes: object) -> None:
        """A change of `battle_count` pauses, unless `is_playing` is given."""
        if "battle_count" in changes:
            changes.setdefault("is_playing", False)
        super().update(**changes)

    def redraw(self) -> None:
        start_time = time.monotonic()
        super().redraw()
        if self.state.is_playing and not self.timer:
            self._schedule_frame(time.monotonic() - start_time)

    def _toggle_play(self) -> None:
        count = self.state.battle_count
        count = count if count < self.maximum else 1
        self.update(battle_count=count, is_playing=not self.state.is_playing)

    def _schedule_frame(self, elapsed_seconds: float) -> None:
        count = self.state.battle_count
        max_step = int(self.maximum * MAX_WORK_PER_FRAME / self.state.run_count)
        next_count = min(math.ceil(count * GROWTH_PER_FRAME), count + max_step, self.maximum)
        is_playing = next_count < self.maximum and bool(self.frame.png)  # an error has no picture
        delay = SECONDS_PER_TENFOLD * math.log10(next_count / count) - elapsed_seconds
        next_frame = partial(self.update, battle_count=next_count, is_playing=is_playing)
        self.schedule(max(delay, 0.001), next_frame)

    def _list_runs(self) -> list[Run]:
        return [
            self.get_run(self.state.first_seed + index) for index in range(self.state.run_count)
        ]

    def _list_checkpoints(self) -> list[int]:
        count = self.state.battle_count
        return [total for total in CHECKPOINTS if total < count] + [count]

    def _render_last_battle(self, run: Run) -> str:
        heading = f"Battle {self.state.battle_count:,}" + " of run 1" * (self.state.run_count > 1)
        dice: list[str] = []
        if not self.battle_name:
            colours = [style.ATTACKER] * 3 + [style.DEFENDER] * 2
            dice = [
                render_html(t'<span class="rb-die" style="background: {colour}">{die}</span>')
                for die, colour in zip(run.get_last_dice(), colours)
            ]
            dice.insert(3, " against ")
        outcome = OUTCOME_SENTENCES[run.get_last_outcome() - 1]
        return render_html(t'<p class="rb-battle"><b>{heading}:</b> {dice} {outcome}</p>')
