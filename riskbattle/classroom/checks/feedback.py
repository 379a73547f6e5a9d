"""The result of a check, as text and as HTML."""

from collections.abc import Sequence

from riskbattle.classroom.checks.failures import CheckFailure, Kind
from riskbattle.classroom.checks.input_grid import render_input_grid
from riskbattle.classroom.checks.messages import format_failure, get_verdict
from riskbattle.common.formatting import StrReprMixin, render_details, render_html
from riskbattle.tracing.recording import Recording

PASSED, NEUTRAL, FAILED = ("✓", "#009E73"), ("○", "#999999"), ("✗", "#CC79A7")
BOX_STYLE = "padding: 4px 12px; font-size: 15px; line-height: 1.4; white-space: pre-wrap"


class Feedback(StrReprMixin):
    """The failures that a check found, or else what the function got right."""

    def __init__(
        self, name: str, failures: Sequence[CheckFailure] = (), success_message: str = ""
    ) -> None:
        self.name, self.failures, self.success_message = name, list(failures), success_message
        self.passed = not failures
        self.verdict = get_verdict(failures[0]) if failures else "Passed"
        self.recording: Recording | None = None  # the trace of the first failure
        self.has_input_grid = False

    def __bool__(self) -> bool:
        return self.passed

    def __str__(self) -> str:
        body = "\n\n".join(map(format_failure, self.failures)) or self.success_message
        return f"{self.verdict}: {self.name}\n{body}"

    def _repr_html_(self) -> str:
        is_neutral = self.failures and self.failures[0].kind in (Kind.BLANK, Kind.UNOBSERVED)
        symbol, colour = PASSED if self.passed else NEUTRAL if is_neutral else FAILED
        heading, body = str(self).split("\n", 1)
        style = f"border-left: 6px solid {colour}; {BOX_STYLE}"
        html = render_html(t'<div style="{style}"><b>{symbol} {heading}</b>\n{body}</div>')
        for failure in self.failures if self.has_input_grid else ():
            if failing_inputs := failure.context.get("failing_inputs"):
                html += render_input_grid(failure.context["inputs"], failing_inputs)
        if self.recording and self.recording.steps:
            html += render_details("Follow the call, line by line", self.recording.render_table())
        return html
