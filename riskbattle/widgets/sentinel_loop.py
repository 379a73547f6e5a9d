"""The sentinel loop, with a prompt to type at, a slider and buttons."""

from typing import Any

from matplotlib.axes import Axes

from riskbattle.charts import style
from riskbattle.charts.bars import draw_bars, draw_bars_background
from riskbattle.common.formatting import format_count, render_html
from riskbattle.common.parsing import PROMPT, SENTINEL, parse_battle_count
from riskbattle.odds import Rules
from riskbattle.simulator import create_tally, iterate_counts, validate_battles
from riskbattle.tracing.battle_runner import Battle
from riskbattle.widgets.base import Drawing, Progress, Widget
from riskbattle.widgets.console import Console
from riskbattle.widgets.renderer import ChartRenderer

ENDED_PROMPT = "The loop has ended: -1 is the sentinel."
BUSY_MESSAGE = "(a run is going, so that was not entered: wait for its report, or press Stop)"


class SentinelLoop(Widget):
    """The assignment's dialogue, opening with one run of `battles` already made."""

    def __init__(self, battles: int = 1_000, battle: Battle | None = None) -> None:
        super().__init__(ChartRenderer(draw_bars_background, style.FIGURE_WIDTH, 2.3))
        self.battles, self.battle = validate_battles(battles, battle), battle
        self.console = Console(self.battles, 10**9 if battle is None else 10**6)
        self.console.on_msg(self._handle_message)
        self.console.echo_input(self.console.initial_text)
        self.lay_out(self.console)

    def draw(self) -> Drawing:
        for counts in iterate_counts([self.battles], self.seed, battle=self.battle):
            yield Progress(f"{sum(counts):,} of {self.battles:,} battles")
        tally = create_tally(counts, Rules(), self.battle)
        self.console.print_text(str(tally))

        def draw_data(ax: Axes) -> str:
            title = format_count(tally.battles, "battle")
            style.draw_text(ax, 1, -0.26, title, ha="right", weight="bold", transform=ax.transAxes)
            return draw_bars(ax, tally)

        return self.renderers[0].render(draw_data)

    def show_progress(self, text: str, is_running: bool) -> None:
        self.console.progress, self.console.state = text, "running" if is_running else "ready"

    def stop_drawing(self) -> None:
        if self.drawing:
            self.console.print_text(f"(stopped at {self.console.progress}, so no report)")
            super().stop_drawing()
            self.console.progress = "Stopped. The picture is still of the earlier run."

    def render_still(self) -> str:
        return render_html(t"{self.message}<pre>{self.console.transcript}</pre>")

    def submit(self, text: str) -> None:
        """Run one iteration of the loop. During a run, only -1 is accepted."""
        try:
            battles, error_message = parse_battle_count(text), ""
            if battles != SENTINEL:
                validate_battles(battles, self.battle)
        except ValueError as error:
            battles, error_message = 0, str(error)
        if battles == SENTINEL:
            self.stop_drawing()
        if self.drawing and self.console.lines[-1] != BUSY_MESSAGE:
            self.console.print_text(BUSY_MESSAGE)
        if self.drawing or self.console.state == "ended":
            return
        self.console.echo_input(text)
        if error_message:
            self.console.print_text(error_message)
        elif battles == SENTINEL:
            self.console.state, self.console.prompt = "ended", ENDED_PROMPT
        else:
            self.battles = battles
            self.console.move_slider(battles)
            self.redraw()

    def restart(self) -> None:
        if self.console.state == "ended":
            self.console.state, self.console.prompt = "ready", PROMPT
            self.console.print_text("(started again)")

    def _handle_message(self, _: object, content: dict[str, Any], buffers: object) -> None:
        with self.console.hold_sync():
            match content:
                case {"action": "submit", "text": str(text)}:
                    self.submit(text)
                case {"action": "stop"}:
                    self.stop_drawing()
                case {"action": "restart"}:
                    self.restart()
