"""A terminal in a widget: a transcript, a prompt, a slider that types a count, and buttons."""

from collections import deque

import anywidget
import traitlets

from riskbattle.common.parsing import MAX_INPUT_LENGTH, PROMPT
from riskbattle.widgets.assets import read_asset
from riskbattle.widgets.controls import list_round_counts

MAX_LINES = 300


class Console(anywidget.AnyWidget):
    """Sends {"action": "submit", "text": ...}, {"action": "stop"} and {"action": "restart"}."""

    _esm = read_asset("console.js")
    counts = traitlets.List(traitlets.Unicode()).tag(sync=True)
    count_index = traitlets.Int().tag(sync=True)
    initial_text = traitlets.Unicode().tag(sync=True)
    prompt = traitlets.Unicode(PROMPT).tag(sync=True)
    transcript = traitlets.Unicode().tag(sync=True)
    progress = traitlets.Unicode().tag(sync=True)
    state = traitlets.Enum(["ready", "running", "ended"], "ready").tag(sync=True)

    def __init__(self, count: int, maximum: int) -> None:
        self._counts = list_round_counts(maximum)
        super().__init__(counts=[f"{each:,}" for each in self._counts], initial_text=f"{count:,}")
        self.lines: deque[str] = deque(maxlen=MAX_LINES)
        self.move_slider(count)

    def print_text(self, text: str) -> None:
        self.lines.extend(text.splitlines())
        header = ["(older lines are dropped)"] if len(self.lines) == MAX_LINES else []
        self.transcript = "\n".join([*header, *self.lines])

    def echo_input(self, text: str) -> None:
        self.print_text(PROMPT + (text if len(text) <= MAX_INPUT_LENGTH else text[:20] + "…"))

    def move_slider(self, count: int) -> None:
        self.count_index = self._counts.index(min(self._counts, key=lambda each: abs(each - count)))
