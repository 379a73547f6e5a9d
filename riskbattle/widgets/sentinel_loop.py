"""The sentinel loop, with a prompt to type at, a slider and buttons."""

from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

import anywidget
import traitlets
from matplotlib.axes import Axes

from riskbattle.charts import style
from riskbattle.charts.bars import draw_bars, draw_bars_background
from riskbattle.common.formatting import format_count, render_html
from riskbattle.common.parsing import MAX_INPUT_LENGTH, PROMPT, SENTINEL, parse_battle_count
from riskbattle.odds import Rules, Tally
from riskbattle.simulator import create_tally, iterate_counts, validate_battles
from riskbattle.tracing.battle_runner import Battle
from riskbattle.widgets.assets import read_asset
from riskbattle.widgets.base import INITIAL_SEED, Widget
from riskbattle.widgets.controls import list_round_counts
from riskbattle.widgets.renderer import ChartRenderer

MAX_LINES = 300
ENDED_PROMPT = "The loop has ended: -1 is the sentinel."
BUSY_MESSAGE = "(a run is going, so that was not entered: wait for its report, or press Stop)"


class Console(anywidget.AnyWidget):
    """Displays `view`. Sends {"action": "submit", "text": ...}, or the action stop or restart."""

    _esm = read_asset("console.js")
    view = traitlets.Dict().tag(sync=True)


class LoopState(NamedTuple):
    battle_count: int  # the last valid count entered
    lines: tuple[str, ...] = ()
    run: Iterator[str] | None = None  # the run in progress
    result: Tally | Exception | None = None  # of the last run that finished
    is_ended: bool = False


class SentinelLoop(Widget):
    """The assignment's dialogue, opening with one run of `battles` already made."""

    def __init__(self, battles: int = 1_000, battle: Battle | None = None) -> None:
        super().__init__(ChartRenderer(draw_bars_background, style.FIGURE_WIDTH, 2.3))
        self.battle, battles = battle, validate_battles(battles, battle)
        self.state = LoopState(battles, (f"{PROMPT}{battles:,}",), self._run(battles, INITIAL_SEED))
        self.console = Console()
        self.console.on_msg(self._handle_message)
        self.lay_out(self.console)

    def simulate(self) -> Iterable[str]:
        return self.state.run or ()

    def draw(self) -> str:
        if isinstance(result := self.state.result, Exception):
            raise result

        def draw_data(ax: Axes) -> str:
            title = format_count(result.battles, "battle")
            style.draw_text(ax, 1, -0.26, title, ha="right", weight="bold", transform=ax.transAxes)
            return draw_bars(ax, result)

        return self.renderers[0].render(draw_data)

    def draw_controls(self) -> None:
        state = self.state
        header = "(older lines are dropped)\n" if len(state.lines) == MAX_LINES else ""
        self.console.view = {
            "counts": list_round_counts(10**9 if self.battle is None else 10**6),
            "count": state.battle_count,
            "transcript": header + "\n".join(state.lines),
            "prompt": ENDED_PROMPT if state.is_ended else PROMPT,
            "isRunning": bool(state.run),
            "isEnded": state.is_ended,
        }

    def render_still(self) -> str:
        return render_html(t"{self.message}<pre>{self.console.view['transcript']}</pre>")

    def submit(self, text: str) -> None:
        """Run one iteration of the loop. During a run, only -1 is accepted."""
        if self.state.is_ended:
            return
        echo = PROMPT + (text if len(text) <= MAX_INPUT_LENGTH else text[:20] + "…")
        try:
            battle_count = parse_battle_count(text)
            if battle_count == SENTINEL:
                self.stop()
                return self._print(echo, is_ended=True)
            validate_battles(battle_count, self.battle)
            changes = {"battle_count": battle_count, "run": self._run(battle_count)}
        except ValueError as error:
            echo, changes = f"{echo}\n{error}", {}
        if not self.state.run:
            self._print(echo, **changes)
        elif self.state.lines[-1] != BUSY_MESSAGE:
            self._print(BUSY_MESSAGE)

    def stop(self) -> None:
        if self.state.run:
            note = "so no report: the picture is of the earlier run"
            self._print(f"(stopped at {self.message}, {note})", run=None)

    def restart(self) -> None:
        if self.state.is_ended:
            self._print("(started again)", is_ended=False)

    def _run(self, battle_count: int, seed: int | None = None) -> Iterator[str]:
        """Yield the progress of one run, then put its tally or its exception into `state`."""
        result: Tally | Exception
        try:
            for counts in iterate_counts([battle_count], seed, battle=self.battle):
                yield f"{sum(counts):,} of {battle_count:,} battles"
            result = create_tally(counts, Rules(), self.battle)
        except Exception as error:
            result = error
        self.state = self.state._replace(
            lines=self._add_lines(str(result)), run=None, result=result
        )

    def _print(self, text: str, **changes: object) -> None:
        self.update(lines=self._add_lines(text), **changes)

    def _add_lines(self, text: str) -> tuple[str, ...]:
        return (*self.state.lines, *text.splitlines())[-MAX_LINES:]

    def _handle_message(self, _: object, content: dict[str, Any], buffers: object) -> None:
        match content:
            case {"action": "submit", "text": str(text)}:
                self.submit(text)
            case {"action": "stop"}:
                self.stop()
            case {"action": "restart"}:
                self.restart()
