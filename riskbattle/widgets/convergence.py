"""Convergence: running shares that approach the exact odds, battle by battle or all at once."""

import math
import time
from collections.abc import Iterator
from functools import lru_cache, partial
from typing import NamedTuple

import ipywidgets
import numpy as np

from riskbattle.charts import style
from riskbattle.charts.run_set import RunSet
from riskbattle.charts.runs import (
    compute_shares_layout,
    describe_runs,
    draw_shares,
    draw_shares_background,
)
from riskbattle.common.formatting import render_html
from riskbattle.odds import ATTACKER_WINS, DEFENDER_WINS, OUTCOME_LABELS, TIE
from riskbattle.simulator import list_checkpoints
from riskbattle.tracing.battle_runner import Battle
from riskbattle.tracing.introspection import get_name
from riskbattle.widgets.base import INITIAL_SEED, Content, Widget, create_random_seed
from riskbattle.widgets.controls import CountSlider, create_button, create_row, create_slider
from riskbattle.widgets.renderer import ChartRenderer
from riskbattle.widgets.seekable_run import SeekableRun

MAX_BATTLE_COUNT = 10_000_000
MAX_STUDENT_BATTLE_COUNT = 100_000  # a student's function takes hundreds of times as long
MAX_RUN_COUNT = 20

# The battle counts at which a line has a point: each one below 100, then log-spaced ones.
CHECKPOINTS = sorted({*range(1, 100), *list_checkpoints(MAX_BATTLE_COUNT, 150)})

# Play multiplies the battle count by GROWTH_PER_FRAME, which makes 29 frames a second.
SECONDS_PER_TENFOLD = 4
GROWTH_PER_FRAME = 1.02
MAX_WORK_PER_FRAME = 0.03  # new battles in all runs, as a fraction of the slider's maximum
MIN_FRAME_DELAY_SECONDS = 0.001

ALL_OUTCOMES = tuple(OUTCOME_LABELS)
OUTCOME_CHOICES = {
    "all three outcomes": ALL_OUTCOMES,
    "only: attacker wins": ("attacker_wins",),
    "only: defender wins": ("defender_wins",),
    "only: tie": ("ties",),
}
OUTCOME_SENTENCES = {
    ATTACKER_WINS: "The attacker wins.",
    DEFENDER_WINS: "The defender wins.",
    TIE: "It is a tie.",
}


class ConvergenceState(NamedTuple):
    """The state of Convergence."""

    battle_count: int = 1_000  # in each run
    run_count: int = 1
    outcomes: tuple[str, ...] = ALL_OUTCOMES  # those that the chart shows
    first_seed: int = INITIAL_SEED  # the runs have consecutive seeds
    is_playing: bool = False


class Convergence(Widget):
    """Runs that can be played, paused, or moved to any battle count.

    `battle` is a student's function that fights one battle. Without it, the simulator fights them.
    Every control keeps the same runs, except New dice.
    """

    def __init__(self, battle: Battle | None = None) -> None:
        renderer = ChartRenderer(draw_shares_background, style.FIGURE_WIDTH, height=3.3)
        super().__init__(ConvergenceState(), [renderer])
        if battle is None:
            self.function_name = ""
            self.max_battle_count = MAX_BATTLE_COUNT
        else:
            self.function_name = get_name(battle, "battle")
            self.max_battle_count = MAX_STUDENT_BATTLE_COUNT
        # get_run(seed) is cached, so that a redraw continues each run from where it stopped.
        self.get_run = lru_cache(MAX_RUN_COUNT)(partial(SeekableRun, battle=battle))

        self.battles = CountSlider("battles", self.max_battle_count)
        self.runs = create_slider("runs", 1, MAX_RUN_COUNT)
        self.outcomes = ipywidgets.Dropdown(options=OUTCOME_CHOICES, tooltip="outcomes to show")
        self.play_button = create_button("Play", self._toggle_play, button_style="primary")
        self.add_battle_button = create_button("One more battle", self._add_battle)
        self.new_dice_button = create_button("New dice", self._replace_runs)
        buttons = self.play_button, self.add_battle_button, self.new_dice_button
        self.set_controls(
            rows=[create_row(self.runs, self.battles), create_row(*buttons, self.outcomes)],
            bindings={
                "battle_count": self.battles,
                "run_count": self.runs,
                "outcomes": self.outcomes,
            },
        )

    def run_simulation(self) -> Iterator[str]:
        """Move each run to the battle count in `state`, and yield progress messages."""
        state = self.state
        checkpoints = _list_checkpoints_up_to(state.battle_count)
        for run_number, run in enumerate(self._list_runs(), start=1):
            for fought_count in run.seek(checkpoints):
                yield (
                    f"Run {run_number} of {state.run_count}: "
                    f"{fought_count:,} of {state.battle_count:,} battles"
                )

    def draw(self) -> Content:
        """Return the chart of the runs in `state`, and the last battle of the first run."""
        state = self.state
        runs = self._list_runs()
        run_set = _create_run_set(runs, state.battle_count, self.function_name)
        first_battle, last_battle = _get_axis_range(state.battle_count, self.max_battle_count)
        layout = compute_shares_layout(run_set, state.outcomes, first_battle, last_battle)
        [renderer] = self.renderers
        chart = renderer.render(lambda ax: draw_shares(ax, run_set, layout), layout)
        message = describe_runs(run_set, state.outcomes)
        return Content(message, [chart], _render_last_battle(runs[0], state))

    def draw_controls(self) -> None:
        """Set the sliders, the drop-down list and the label of Play from `state`."""
        super().draw_controls()
        self.play_button.description = "Pause" if self.state.is_playing else "Play"

    def update(self, **changes: object) -> None:
        """Apply `changes` to `state`. A new `battle_count` pauses, unless `is_playing` is given."""
        if "battle_count" in changes:
            changes.setdefault("is_playing", False)
        super().update(**changes)

    def redraw(self) -> None:
        """Draw `state`. While playing, schedule the next frame once this one is complete."""
        start_time = time.monotonic()
        super().redraw()
        is_frame_complete = self.timer is None
        if self.state.is_playing and is_frame_complete:
            self._schedule_next_frame(elapsed_seconds=time.monotonic() - start_time)

    def _add_battle(self) -> None:
        self.update(battle_count=self.state.battle_count + 1)

    def _replace_runs(self) -> None:
        self.update(first_seed=create_random_seed())

    def _toggle_play(self) -> None:
        battle_count = self.state.battle_count
        if battle_count >= self.max_battle_count:
            battle_count = 1  # replay from the start
        self.update(battle_count=battle_count, is_playing=not self.state.is_playing)

    def _schedule_next_frame(self, elapsed_seconds: float) -> None:
        battle_count = self.state.battle_count
        max_step = int(self.max_battle_count * MAX_WORK_PER_FRAME / self.state.run_count)
        next_count = min(
            math.ceil(battle_count * GROWTH_PER_FRAME),
            battle_count + max_step,
            self.max_battle_count,
        )
        has_error = not self.frame.png  # an error message replaces the picture
        is_playing = next_count < self.max_battle_count and not has_error

        frame_seconds = SECONDS_PER_TENFOLD * math.log10(next_count / battle_count)
        delay_seconds = max(frame_seconds - elapsed_seconds, MIN_FRAME_DELAY_SECONDS)
        show_next_frame = partial(self.update, battle_count=next_count, is_playing=is_playing)
        self.schedule_callback(delay_seconds, show_next_frame)

    def _list_runs(self) -> list[SeekableRun]:
        first_seed = self.state.first_seed
        return [self.get_run(first_seed + index) for index in range(self.state.run_count)]


def _list_checkpoints_up_to(battle_count: int) -> list[int]:
    earlier_checkpoints = [checkpoint for checkpoint in CHECKPOINTS if checkpoint < battle_count]
    return [*earlier_checkpoints, battle_count]


def _create_run_set(runs: list[SeekableRun], battle_count: int, function_name: str) -> RunSet:
    checkpoints = _list_checkpoints_up_to(battle_count)
    outcome_counts = np.array([run.list_outcome_counts(checkpoints) for run in runs])
    shares = outcome_counts / outcome_counts.sum(axis=2, keepdims=True)
    return RunSet(np.array(checkpoints), shares, function_name=function_name)


def _get_axis_range(battle_count: int, max_battle_count: int) -> tuple[int, int]:
    """Return the first and last battle on the x axis.

    Dropping the early battles lets the y axis zoom in. There are only three ranges, so that the
    background of each can be cached.
    """
    if battle_count < 100:
        return 1, 100
    if battle_count < 10_000:
        return 10, 10_000
    return 100, max_battle_count


def _render_last_battle(run: SeekableRun, state: ConvergenceState) -> str:
    """Return HTML that gives the dice, if they are known, and the outcome of the last battle."""
    heading = f"Battle {state.battle_count:,}"
    if state.run_count > 1:
        heading += " of run 1"

    dice_html = ""
    dice = run.get_last_dice()
    if dice is not None:
        attacker = [_render_die(die, style.ATTACKER_COLOUR) for die in dice[:3]]
        defender = [_render_die(die, style.DEFENDER_COLOUR) for die in dice[3:]]
        dice_html = render_html(t"{attacker} against {defender}")

    outcome = OUTCOME_SENTENCES[run.get_last_outcome()]
    return render_html(t'<p class="rb-battle"><b>{heading}:</b> {dice_html} {outcome}</p>')


def _render_die(die: int, colour: str) -> str:
    return render_html(t'<span class="rb-die" style="background: {colour}">{die}</span>')
