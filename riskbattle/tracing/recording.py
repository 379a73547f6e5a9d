"""A recorded call, and its rendering as a table."""

import ast
import linecache
import textwrap
from types import CodeType
from typing import Any, NamedTuple

from riskbattle.common.formatting import render_html, render_table
from riskbattle.tracing.evaluation import HIDDEN, Stage, format_stage, list_stages
from riskbattle.tracing.results import (
    CallResult,
    InputExhausted,
    StepLimitExceeded,
    describe_result,
)
from riskbattle.tracing.values import Difference

# A long table or output shows only this many rows from its start and from its end.
HEAD_ROW_COUNT = 50
TAIL_ROW_COUNT = 20
COLUMNS = ("step", "line", "values", "what happened")
TABLE_STYLE = ".rb-trace :is(td, th) { text-align: left !important; white-space: pre-wrap; }"


class Listing(NamedTuple):
    """A function's source. Line numbers count from the top of its cell or file."""

    first_line_number: int
    header: range  # the number of the `def` line, below any decorators
    lines: tuple[str, ...]


class Step(NamedTuple):
    """A statement that has just run, with the variables as they were after it."""

    listing: Listing
    lines: range  # the statement's line numbers
    stack: tuple[str, ...]  # the active calls, outermost first
    variables: dict[str, str]  # the text of each variable's value
    changes: dict[str, list[Difference]]  # by variable
    note: str  # such as "the condition is True"
    output: str  # what was printed since the previous step
    statement: ast.AST | None  # None if the source is not available
    values: dict[ast.AST, Any]  # a snapshot for each expression that was evaluated

    @property
    def code(self) -> str:
        """The statement's source, on one line."""
        start = self.lines.start - self.listing.first_line_number
        source_lines = self.listing.lines[start : start + len(self.lines)]
        return " ".join(line.strip() for line in source_lines)

    @property
    def event(self) -> str:
        """What happened in this step, such as "starts an iteration; i = 0"."""
        assignments = []
        for differences in self.changes.values():
            for difference in differences:
                assignments.append(f"{difference.expression} = {difference.text}")
        output_note = "prints" if self.output else ""
        return _join_clauses(self.note, ", ".join(assignments), output_note)

    @property
    def stages(self) -> list[Stage]:
        """The stages of evaluation of the statement's expression."""
        expression = get_expression(self.statement)
        if expression is None or not self.values:
            return []
        values = self.values
        is_result_unused = isinstance(self.statement, ast.Expr)
        if is_result_unused and values.get(expression, HIDDEN) is None:
            values = values | {expression: HIDDEN}  # do not show the None that print returns
        return list_stages(expression, values)


class _TableRow(NamedTuple):
    number: str
    code: str
    values: str
    event: str


class Recording(NamedTuple):
    """The `steps` of a call, and its `result`. If `is_truncated`, later steps are missing."""

    steps: list[Step]
    call: str  # such as "biggest_die(1, 5)"
    result: CallResult
    is_truncated: bool

    @property
    def ending(self) -> str:
        """A sentence that says how the call ended."""
        exception = self.result.exception
        step_count = len(self.steps)
        if isinstance(exception, StepLimitExceeded):
            return f"{self.call} was still running after {step_count:,} steps, so it was stopped."

        if isinstance(exception, InputExhausted):
            text = "asked for input, and had no answer left."
        elif exception is None and self.result.value is None:
            text = "ended, and returned None."
        else:
            text = describe_result(self.result).partition("\n")[0]
        if self.is_truncated:
            text += f" Only its first {step_count:,} steps are shown."
        return f"{self.call} {text}"

    def format_text(self) -> str:
        """Return the table of steps, the output and the last sentence, as plain text."""
        rows = self._list_rows()
        code_width = max((len(row.code) for row in rows), default=0)
        lines = []
        for row in rows:
            details = _join_clauses(row.values, row.event)
            lines.append(f"{row.number:>4}  {row.code:<{code_width}}  {details}".rstrip())
        lines.append(self._format_footer())
        return "\n".join(lines)

    def render_table(self) -> str:
        """Return the table of steps, the output and the last sentence, as HTML."""
        table = render_table(COLUMNS, self._list_rows()) if self.steps else ""
        footer = self._format_footer()
        return render_html(
            t'<div class="rb-trace"><style>{TABLE_STYLE}</style>{table}<pre>{footer}</pre></div>'
        )

    def _list_rows(self) -> list[_TableRow]:
        indices = range(len(self.steps))
        omitted_count = len(indices) - HEAD_ROW_COUNT - TAIL_ROW_COUNT
        if omitted_count <= 1:
            return [self._create_row(index) for index in indices]
        head = [self._create_row(index) for index in indices[:HEAD_ROW_COUNT]]
        gap = _TableRow("...", "", "", f"{omitted_count:,} steps left out")
        tail = [self._create_row(index) for index in indices[-TAIL_ROW_COUNT:]]
        return [*head, gap, *tail]

    def _create_row(self, index: int) -> _TableRow:
        step = self.steps[index]
        indentation = "  " * (len(step.stack) - 1)
        stages_after_source = step.stages[1:]
        values = " → ".join(map(format_stage, stages_after_source))
        return _TableRow(str(index + 1), indentation + step.code, values, step.event)

    def _format_footer(self) -> str:
        output_lines = "".join(step.output for step in self.steps).splitlines()
        if not output_lines:
            return self.ending
        if len(output_lines) > HEAD_ROW_COUNT + TAIL_ROW_COUNT:
            output_lines[HEAD_ROW_COUNT:-TAIL_ROW_COUNT] = ["..."]
        return "\n".join(["It printed:", *output_lines, "", self.ending])


def get_expression(statement: ast.AST | None) -> ast.expr | None:
    """Return the expression of `statement` whose evaluation is displayed, if it has one."""
    for field in ("test", "iter", "subject", "value"):
        expression: ast.expr | None = getattr(statement, field, None)
        if expression is not None:
            return expression
    return None


def read_listing(code: CodeType) -> Listing:
    """Return the source of `code`. If it is not available, each line reads "line N"."""
    first_line = code.co_firstlineno
    last_line = max(end_line or first_line for _, end_line, _, _ in code.co_positions())
    line_numbers = range(first_line, last_line + 1)
    source_lines = linecache.getlines(code.co_filename)[first_line - 1 : last_line]
    if len(source_lines) < len(line_numbers):
        source_lines = [f"line {number}\n" for number in line_numbers]

    source = textwrap.dedent("".join(source_lines))
    lines = tuple(source.rstrip("\n").split("\n"))
    def_lines = [number for number, line in zip(line_numbers, lines) if line.startswith("def ")]
    header_line = def_lines[0] if def_lines else first_line
    return Listing(first_line, range(header_line, header_line + 1), lines)


def _join_clauses(*clauses: str) -> str:
    """Join the non-empty `clauses` with semicolons."""
    return "; ".join(clause for clause in clauses if clause)
