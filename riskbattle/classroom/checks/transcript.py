"""The transcript under a failure: a few lines of the terminal, with one of them marked."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple, Self

lazy from markupsafe import Markup

from riskbattle.common.formatting import format_count, render_html
from riskbattle.tracing.results import (
    CallResult,
    InputExhausted,
    StepLimitExceeded,
)

from .terminal import TerminalLine

MAX_LINE_COUNT = 7  # with the checklist and a hint, the verdict stays in view at 1280 x 720
MAX_EARLIER_INPUTS = 2  # lines of input above the marked line that are always shown
MAX_LINE_LENGTH = 100
TITLE = "Transcript:"
NOTE_ARROW = "<--"
BLOCK_STYLE = (
    "font: 13px/1.35 var(--jp-code-font-family, monospace); white-space: pre-wrap; "
    "background: #88888818; padding: 4px 8px; margin: 2px 0 6px"
)
MARKED_STYLE = "background: #CC79A740"
TYPED_STYLE = "font-weight: bold; text-decoration: underline"


class Annotation(NamedTuple):
    """The place in a terminal's lines at which a failure shows, and a note for that place."""

    line_index: int
    note: str
    is_missing: bool = False  # a line should have come before the one at `line_index`


class TranscriptRow(NamedTuple):
    """One row of a transcript: a line of the terminal, or a remark in place of lines."""

    text: str = ""
    typed_text: str = ""
    remark: str = ""  # such as "(3 more lines)"; the student's code did not print it
    note: str = ""  # only the marked row has one


@dataclass(frozen=True)
class Transcript:
    """The `rows` that are shown under a failure, as text or as HTML."""

    rows: tuple[TranscriptRow, ...]
    focus_index: int = field(default=0, compare=False)  # of the marked line, in the whole terminal

    @classmethod
    def from_json(cls, data: Sequence[Sequence[str]]) -> Self:
        """Return the transcript for which `to_json` gave `data`."""
        return cls(tuple(TranscriptRow(*fields) for fields in data))

    def to_json(self) -> list[list[str]]:
        """Return the rows as lists of strings."""
        return [list(row) for row in self.rows]

    def format_text(self) -> str:
        """Return the title, then each row on an indented line."""
        lines = [TITLE]
        for row in self.rows:
            line = f"    {row.text}{row.typed_text}{row.remark}"
            if row.note:
                line += f"   {NOTE_ARROW} {row.note}"
            lines.append(line.rstrip())
        return "\n".join(lines)

    def render_html(self) -> Markup:
        """Return the title and the rows as HTML that needs no style sheet."""
        rows = [_render_row(row) for row in self.rows]
        return render_html(
            t'<div class="rb-transcript">{TITLE}<div style="{BLOCK_STYLE}">{rows}</div></div>'
        )


def create_transcript(
    lines: Sequence[TerminalLine],
    result: CallResult,
    annotation: Annotation | None = None,
    max_line_count: int = MAX_LINE_COUNT,
) -> Transcript:
    """Return about `max_line_count` of a terminal's `lines`, around `annotation` or at the end.

    `result` says how the call ended. If it raised or was stopped, a last row shows that, and its
    index is `len(lines)`.

    >>> lines = [TerminalLine("Name: ", "Red"), TerminalLine("Hi Red")]
    >>> annotation = Annotation(1, "expected: Hello Red")
    >>> print(create_transcript(lines, CallResult(), annotation).format_text())
    Transcript:
        Name: Red
        Hi Red   <-- expected: Hello Red
    """
    rows = [TranscriptRow(line.text, line.typed_text or "") for line in lines]
    rows += _list_ending_rows(result)
    focus_index = len(rows) - 1
    if annotation:
        focus_index = annotation.line_index
        if annotation.is_missing:
            rows.insert(focus_index, TranscriptRow(remark="(no line)"))
        rows[focus_index] = rows[focus_index]._replace(note=annotation.note)
    input_indices = [index for index, line in enumerate(lines[:focus_index]) if line.is_input]
    shown_indices = _select_indices(len(rows), focus_index, input_indices, max_line_count)
    shown_rows = _omit_rows(rows, shown_indices)
    return Transcript(tuple(map(_shorten_row, shown_rows)), focus_index)


def annotate_ending(lines: Sequence[TerminalLine], result: CallResult) -> Annotation:
    """Return the annotation for the row after `lines` that shows how a call ended."""
    match result.exception:
        case None | SystemExit():
            return Annotation(len(lines), "it should ask for input here", is_missing=True)
        case InputExhausted():
            return Annotation(len(lines), "it should not ask again")
        case StepLimitExceeded():
            return Annotation(len(lines), "it does not finish")
        case _:
            return Annotation(len(lines), "the error stops it here")


def _list_ending_rows(result: CallResult) -> list[TranscriptRow]:
    match result.exception:
        case None | SystemExit():
            return []
        case InputExhausted():
            return [TranscriptRow(remark="(it waits for more input)")]
        case StepLimitExceeded():
            return [TranscriptRow(remark="(the check stopped it)")]
        case exception:
            return [TranscriptRow(remark=f"({type(exception).__name__})")]


def _select_indices(
    row_count: int, focus_index: int, input_indices: list[int], max_count: int
) -> list[int]:
    """Return the indices of the rows to show: the latest input, and those nearest the focus."""
    selected = set(input_indices[-MAX_EARLIER_INPUTS:])
    for index in sorted(range(row_count), key=lambda index: abs(index - focus_index)):
        selected.add(index)
        if len(selected) >= max_count:
            break
    return sorted(selected)


def _omit_rows(rows: list[TranscriptRow], shown_indices: list[int]) -> list[TranscriptRow]:
    """Return the rows at `shown_indices`, with one row in place of each gap between them."""
    shown_rows = []
    gap_start = 0
    for index in shown_indices:
        shown_rows += _summarize_gap(rows[gap_start:index])
        shown_rows.append(rows[index])
        gap_start = index + 1
    return shown_rows + _summarize_gap(rows[gap_start:])


def _summarize_gap(rows: list[TranscriptRow]) -> list[TranscriptRow]:
    if len(rows) <= 1:  # a remark would be no shorter
        return rows
    return [TranscriptRow(remark=f"({format_count(len(rows), 'line')} not shown)")]


def _shorten_row(row: TranscriptRow) -> TranscriptRow:
    if len(row.text) <= MAX_LINE_LENGTH:
        return row
    return row._replace(text=row.text[:MAX_LINE_LENGTH] + "...")


def _render_row(row: TranscriptRow) -> Markup:
    parts = [row.text]
    if row.typed_text:
        parts.append(render_html(t'<span style="{TYPED_STYLE}">{row.typed_text}</span>'))
    if row.remark:
        parts.append(render_html(t"<i>{row.remark}</i>"))
    if not row.note:
        return render_html(t'<div style="min-height: 1lh">{parts}</div>')
    # The note moves to a line of its own, whole, if it does not fit beside the text.
    note = render_html(t'<b style="display: inline-block">← {row.note}</b>')
    return render_html(t'<div style="{MARKED_STYLE}">{parts}  {note}</div>')
