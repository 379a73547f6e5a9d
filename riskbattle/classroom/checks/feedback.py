"""The result of a check, as text and as HTML."""

from collections.abc import Sequence
from dataclasses import dataclass

lazy from markupsafe import Markup

from riskbattle.common.formatting import StrReprMixin, render_details, render_html
from riskbattle.tracing.recording import Recording
lazy from riskbattle.widgets.assets import read_asset

from .failures import NOT_ATTEMPTED, NOT_CHECKED, Failure

PASSED, NEUTRAL, FAILED = ("✓", "#009E73"), ("○", "#999999"), ("✗", "#CC79A7")
BOX_STYLE = "padding: 4px 12px; font-size: 15px; line-height: 1.4; white-space: pre-wrap"


@dataclass(repr=False)
class Feedback(StrReprMixin):
    """The failures that a check found, or else what the function got right."""

    name: str
    failures: Sequence[Failure] = ()
    success_message: str = ""
    checklist: str = ""
    input_grid: str = ""  # HTML
    recording: Recording | None = None  # the trace of the first failure

    @property
    def passed(self) -> bool:
        return not self.failures

    @property
    def verdict(self) -> str:
        return self.failures[0].verdict if self.failures else "Passed"

    def __bool__(self) -> bool:
        return self.passed

    def __str__(self) -> str:
        body = "\n\n".join(map(str, self.failures)) or self.success_message
        return f"{self.verdict}: {self.name}\n{self.checklist}{body}"

    def _repr_html_(self) -> str:
        is_neutral = self.verdict in (NOT_ATTEMPTED, NOT_CHECKED)
        symbol, colour = PASSED if self.passed else NEUTRAL if is_neutral else FAILED
        heading, body = str(self).split("\n", 1)
        style = f"border-left: 6px solid {colour}; {BOX_STYLE}"
        html = render_html(t'<div style="{style}"><b>{symbol} {heading}</b>\n{body}</div>')
        html += self.input_grid
        if self.recording and self.recording.steps:
            html += render_details("Follow the call, line by line", self.recording.render_table())
        script = Markup(read_asset("scroll.js"))
        return html + render_html(t"<script>{script}</script>")
