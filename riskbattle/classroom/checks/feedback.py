"""The result of a check, as text and as HTML."""

from collections.abc import Sequence
from dataclasses import dataclass

lazy from markupsafe import Markup

from riskbattle.common.formatting import StrReprMixin, render_details, render_html
from riskbattle.tracing.recording import Recording
lazy from riskbattle.widgets.assets import read_asset

from .failures import NOT_ATTEMPTED, NOT_CHECKED, Failure
from .transcript import Transcript

BOX_STYLE = "padding: 4px 12px; font-size: 15px; line-height: 1.4; white-space: pre-wrap"


@dataclass(frozen=True, repr=False)
class Feedback(StrReprMixin):
    """The `failures` that the check of the function `name` found, or else what it got right."""

    name: str
    failures: Sequence[Failure] = ()
    success_message: str = ""
    checklist: Sequence[str] = ()  # a line for each step of `main`
    input_grid: str = ""  # HTML
    recording: Recording | None = None  # the trace of the first failure

    @property
    def passed(self) -> bool:
        """Whether the check found no failure."""
        return not self.failures

    @property
    def verdict(self) -> str:
        """The heading: "Passed", or that of the first failure."""
        return self.failures[0].verdict if self.failures else "Passed"

    @property
    def transcript(self) -> Transcript | None:
        """The transcript of the first failure, if it has one."""
        return self.failures[0].transcript if self.failures else None

    def __bool__(self) -> bool:
        return self.passed

    def __str__(self) -> str:
        lines = [f"{self.verdict}: {self.name}"]
        if self.checklist:
            lines += [*self.checklist, ""]
        if self.transcript:
            lines.append(self.transcript.format_text())
        lines.append(self._format_message())
        return "\n".join(lines)

    def _repr_html_(self) -> str:
        parts = [self._render_box(), Markup(self.input_grid)]
        if self.recording and self.recording.steps:
            table = self.recording.render_table()
            parts.append(render_details("Follow the call, line by line", table))
        script = Markup(read_asset("scroll.js"))
        return render_html(t"{parts}<script>{script}</script>")

    def _format_message(self) -> str:
        return "\n\n".join(map(str, self.failures)) or self.success_message

    def _render_box(self) -> Markup:
        symbol, colour = self._get_symbol_and_colour()
        parts = [render_html(t"<b>{symbol} {self.verdict}: {self.name}</b>\n")]
        if self.checklist:
            steps = "\n".join(self.checklist)
            parts.append(render_html(t'<div style="margin-bottom: 8px">{steps}\n</div>'))
        if self.transcript:
            parts.append(self.transcript.render_html())
        style = f"border-left: 6px solid {colour}; {BOX_STYLE}"
        return render_html(t'<div style="{style}">{parts}{self._format_message()}</div>')

    def _get_symbol_and_colour(self) -> tuple[str, str]:
        if self.passed:
            return "✓", "#009E73"
        if self.verdict in (NOT_ATTEMPTED, NOT_CHECKED):
            return "○", "#999999"
        return "✗", "#CC79A7"
