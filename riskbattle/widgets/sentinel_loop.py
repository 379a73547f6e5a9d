"""SentinelLoop: the assignment's dialogue, with a prompt, a slider and buttons."""

from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

import anywidget
import traitlets
from matplotlib.axes import Axes

from riskbattle.charts import style
from riskbattle.charts.bars import draw_bars, draw_bars_background
from riskbattle.common.formatting import format_count, render_html
from riskbattle.common.parsing import MAX_INPUT_LENGTH, PROMPT, SENTINEL, parse_battle_count
from riskbattle.odds import Rules, Tally, describe_shares
from riskbattle.simulator import create_tally, iterate_counts, validate_battles
from riskbattle.tracing.battle_runner import Battle
from riskbattle.widgets.assets import read_asset
from riskbattle.widgets.base import INITIAL_SEED, Content, Widget, create_random_seed
from riskbattle.widgets.controls import list_round_counts
from riskbattle.widgets.renderer import ChartRenderer

MAX_SLIDER_COUNT = 10**9
MAX_STUDENT_SLIDER_COUNT = 10**6  # a student's function takes hundreds of times as long
MAX_LINE_COUNT = 300
TRUNCATED_INPUT_LENGTH = 20

ENDED_PROMPT = "The loop has ended, because you entered -1 (the sentinel)."
BUSY_NOTICE = "(Input is ignored during a run. Wait for the report, or press Stop.)"
RESTART_NOTICE = "(The loop has started again.)"
TRUNCATION_NOTICE = "(Older lines are not shown.)"


class Console(anywidget.AnyWidget):
    """The transcript and the controls of SentinelLoop. `SentinelLoop.draw_controls` sets `view`.

    The browser sends three messages: {"action": "submit", "text": ...}, {"action": "stop"} and
    {"action": "restart"}.
    """

    _esm = read_asset("console.js")
    _css = read_asset("console.css")

    view = traitlets.Dict().tag(sync=True)


class LoopState(NamedTuple):
    """The state of SentinelLoop."""

    battle_count: int  # the last valid count that was entered
    lines: tuple[str, ...]  # the transcript
    active_run: Iterator[str] | None  # a generator from `SentinelLoop._fight_battles`
    result: Tally | Exception | None = None  # of the last run that finished
    is_ended: bool = False  # whether the sentinel was entered


class SentinelLoop(Widget):
    """The assignment's dialogue. It opens with the report of one run of `battles` battles.

    `battle` is a student's function that fights one battle. Without it, the simulator fights them.
    """

    def __init__(self, battles: int = 1_000, battle: Battle | None = None) -> None:
        battle_count = validate_battles(battles, battle)
        state = LoopState(
            battle_count,
            lines=(f"{PROMPT}{battle_count:,}",),
            active_run=self._fight_battles(battle_count, INITIAL_SEED),
        )
        renderer = ChartRenderer(draw_bars_background, style.FIGURE_WIDTH, height=2.3)
        super().__init__(state, [renderer])
        self.battle = battle
        self.console = Console()
        self.console.on_msg(self._handle_console_message)
        self.set_controls(rows=[self.console])

    @property
    def is_running(self) -> bool:
        """Whether a run has started, and has neither finished nor been stopped."""
        return self.state.active_run is not None

    def submit(self, text: str) -> None:
        """Run one iteration of the loop, with `text` as its input. During a run, accept only -1."""
        if self.state.is_ended:
            return
        if _is_sentinel(text):
            self.stop()
            self._print(_format_echo(text), is_ended=True)
        elif not self.is_running:
            self._start_run(text)
        elif self.state.lines[-1] != BUSY_NOTICE:
            self._print(BUSY_NOTICE)

    def stop(self) -> None:
        """Abandon the active run, if there is one."""
        if self.is_running:
            progress = self.message
            notice = (
                f"(Stopped after {progress}. "
                "This run has no report, so the chart shows the previous run.)"
            )
            self._print(notice, active_run=None)

    def restart(self) -> None:
        """Accept input again, if the sentinel has ended the loop."""
        if self.state.is_ended:
            self._print(RESTART_NOTICE, is_ended=False)

    def run_simulation(self) -> Iterable[str]:
        """Continue the active run, if there is one, and yield its progress messages."""
        return self.state.active_run or ()

    def draw(self) -> Content:
        """Return the chart of the last run that finished, or raise that run's exception."""
        result = self.state.result
        if isinstance(result, Exception):
            raise result
        [renderer] = self.renderers
        chart = renderer.render(lambda ax: _draw_tally(ax, result))
        return Content(describe_shares(result), [chart])

    def draw_controls(self) -> None:
        """Set the console from `state`."""
        state = self.state
        max_slider_count = MAX_SLIDER_COUNT if self.battle is None else MAX_STUDENT_SLIDER_COUNT
        self.console.view = {
            "sliderCounts": list_round_counts(max_slider_count),
            "battleCount": state.battle_count,
            "transcript": _format_transcript(state.lines),
            "prompt": ENDED_PROMPT if state.is_ended else PROMPT,
            "isRunning": self.is_running,
            "isEnded": state.is_ended,
        }

    def render_fallback(self) -> str:
        """Return the message and the transcript as HTML."""
        transcript = _format_transcript(self.state.lines)
        return render_html(t"{self.message}<pre>{transcript}</pre>")

    def _handle_console_message(
        self, _console: Console, content: dict[str, Any], _buffers: object
    ) -> None:
        match content:
            case {"action": "submit", "text": str(text)}:
                self.submit(text)
            case {"action": "stop"}:
                self.stop()
            case {"action": "restart"}:
                self.restart()

    def _start_run(self, text: str) -> None:
        """Start a run of the count in `text`, or print why that is not a valid count."""
        echo = _format_echo(text)
        try:
            battle_count = validate_battles(parse_battle_count(text), self.battle)
        except ValueError as error:
            self._print(f"{echo}\n{error}")
            return
        active_run = self._fight_battles(battle_count, create_random_seed())
        self._print(echo, battle_count=battle_count, active_run=active_run)

    def _fight_battles(self, battle_count: int, seed: int) -> Iterator[str]:
        """Yield the progress of one run. At its end, put its tally or exception into `state`."""
        result: Tally | Exception
        try:
            for outcome_counts in iterate_counts([battle_count], seed, battle=self.battle):
                yield f"{sum(outcome_counts):,} of {battle_count:,} battles"
            result = create_tally(outcome_counts, Rules(), self.battle)
        except Exception as error:
            result = error
        # `redraw` is iterating over this generator, so `update` would start a second redraw.
        lines = _append_lines(self.state.lines, str(result))
        self.state = self.state._replace(lines=lines, active_run=None, result=result)

    def _print(self, text: str, **changes: object) -> None:
        """Append `text` to the transcript, and apply `changes` to `state` in the same update."""
        self.update(lines=_append_lines(self.state.lines, text), **changes)


def _is_sentinel(text: str) -> bool:
    try:
        return parse_battle_count(text) == SENTINEL
    except ValueError:
        return False


def _format_echo(text: str) -> str:
    """Return the transcript's line for the input `text`."""
    if len(text) > MAX_INPUT_LENGTH:
        text = text[:TRUNCATED_INPUT_LENGTH] + "…"
    return PROMPT + text


def _append_lines(lines: tuple[str, ...], text: str) -> tuple[str, ...]:
    all_lines = (*lines, *text.splitlines())
    return all_lines[-MAX_LINE_COUNT:]


def _format_transcript(lines: tuple[str, ...]) -> str:
    if len(lines) == MAX_LINE_COUNT:
        lines = (TRUNCATION_NOTICE, *lines)
    return "\n".join(lines)


def _draw_tally(ax: Axes, tally: Tally) -> None:
    caption = format_count(tally.battles, "battle")
    style.draw_text(ax, 1, -0.26, caption, ha="right", weight="bold", transform=ax.transAxes)
    draw_bars(ax, tally)
