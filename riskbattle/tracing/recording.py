"""A recorded call, and its rendering as a table."""

import ast
import linecache
import textwrap
from types import CodeType
from typing import Any, NamedTuple

from riskbattle.common.formatting import render_html, render_table
from riskbattle.tracing.evaluation import HIDDEN, Stage, format_stage, list_stages
from riskbattle.tracing.instrumentation import get_expression
from riskbattle.tracing.results import (
    CallResult,
    InputExhausted,
    StepLimitExceeded,
    describe_result,
)

HEAD_ROWS, TAIL_ROWS = 50, 20
COLUMNS = "step", "line", "values", "what happened"
TABLE_STYLE = ".rb-trace :is(td, th) { text-align: left !important; white-space: pre-wrap; }"


class Listing(NamedTuple):
    """A function's source. Lines are numbered from the top of its cell or file."""

    first: int
    header: range  # the `def` line, below any decorators
    lines: tuple[str, ...]


class Step(NamedTuple):
    """A statement that has just run, with the variables as it left them."""

    listing: Listing
    lines: range
    stack: tuple[str, ...]  # the active calls, outermost first
    variables: dict[str, str]
    changes: dict[str, list[tuple[str, str]]]  # by variable: (expression, text of its new value)
    note: str
    output: str
    statement: ast.AST | None
    values: dict[ast.AST, Any]

    @property
    def code(self) -> str:
        start = self.lines.start - self.listing.first
        return " ".join(map(str.strip, self.listing.lines[start : start + len(self.lines)]))

    @property
    def event(self) -> str:
        parts = [f"{path} = {text}" for change in self.changes.values() for path, text in change]
        return "; ".join(filter(None, [self.note, ", ".join(parts), self.output and "prints"]))

    @property
    def stages(self) -> list[Stage]:
        expression, values = get_expression(self.statement), self.values
        if not expression or not values:
            return []
        if isinstance(self.statement, ast.Expr) and values.get(expression, HIDDEN) is None:
            values = values | {expression: HIDDEN}  # nothing uses the None that print returns
        return list_stages(expression, values)


class Recording(NamedTuple):
    steps: list[Step]
    call: str
    result: CallResult
    is_truncated: bool

    @property
    def ending(self) -> str:
        exception = self.result.exception
        if isinstance(exception, StepLimitExceeded):
            text = f"was cut after {len(self.steps):,} steps, while it was still running."
        elif isinstance(exception, InputExhausted):
            text = "asked for input, and had no answer left."
        elif exception is None and self.result.value is None:
            text = "ended, and returned None."
        else:
            text = describe_result(self.result).partition("\n")[0]
        if self.is_truncated and not isinstance(exception, StepLimitExceeded):
            text += f" Only its first {len(self.steps):,} steps are shown."
        return f"{self.call} {text}"

    def format_text(self) -> str:
        rows = self._list_rows()
        width = max((len(row[1]) for row in rows), default=0)
        lines = [
            f"{number:>4}  {code:<{width}}  {'; '.join(filter(None, rest))}".rstrip()
            for number, code, *rest in rows
        ]
        return "\n".join([*lines, self._format_footer()])

    def render_table(self) -> str:
        table = render_table(COLUMNS, self._list_rows()) if self.steps else ""
        footer = self._format_footer()
        return render_html(
            t'<div class="rb-trace"><style>{TABLE_STYLE}</style>{table}<pre>{footer}</pre></div>'
        )

    def _list_rows(self) -> list[tuple[str, str, str, str]]:
        def create_row(number: int) -> tuple[str, str, str, str]:
            step = self.steps[number - 1]
            values = " → ".join(map(format_stage, step.stages[1:]))
            return str(number), "  " * (len(step.stack) - 1) + step.code, values, step.event

        numbers = range(1, len(self.steps) + 1)
        if (omitted := len(numbers) - HEAD_ROWS - TAIL_ROWS) <= 1:
            return list(map(create_row, numbers))
        gap = "...", "", "", f"{omitted:,} steps left out"
        return [*map(create_row, numbers[:HEAD_ROWS]), gap, *map(create_row, numbers[-TAIL_ROWS:])]

    def _format_footer(self) -> str:
        lines = "".join(step.output for step in self.steps).splitlines()
        if len(lines) > HEAD_ROWS + TAIL_ROWS:
            lines[HEAD_ROWS:-TAIL_ROWS] = ["..."]
        return "\n".join(["It printed:", *lines, "", self.ending] if lines else [self.ending])


def read_listing(code: CodeType) -> Listing:
    """Return the source of `code`, or "line N" for each line if there is none."""
    first = code.co_firstlineno
    last = max(end_line or first for _, end_line, _, _ in code.co_positions())
    source = linecache.getlines(code.co_filename)[first - 1 : last]
    if len(source) <= last - first:
        source = [f"line {number}\n" for number in range(first, last + 1)]
    lines = textwrap.dedent("".join(source)).rstrip("\n").split("\n")
    header = next((n for n, line in enumerate(lines, first) if line.startswith("def ")), first)
    return Listing(first, range(header, header + 1), tuple(lines))
