"""The terminal's lines, and the transcript that is cut from them."""

import json

import pytest
from bs4 import BeautifulSoup

from riskbattle.classroom.checks.terminal import Terminal, TerminalLine
from riskbattle.classroom.checks.transcript import Annotation, Transcript, create_transcript
from riskbattle.tracing.results import CallResult

LONG_SESSION = [TerminalLine("Count: ", "500"), *(TerminalLine(f"line {n}") for n in range(1, 501))]


def format_rows(lines, mark=None, exception=None):
    transcript = create_transcript(lines, CallResult(exception=exception), mark)
    return [line.strip() for line in transcript.format_text().splitlines()[1:]]


@pytest.mark.parametrize(
    ("output", "expected"),
    [
        ("\x1b[1;32mwon\x1b[0m\n", "won"),
        ("\x1b[2J\x1b[Hwon", "won"),
        ("10%\r100%\r\n", "100%"),
        ("won  \n", "won"),
    ],
    ids=["colour", "clear", "return", "spaces"],
)
def test_terminal_keeps_only_the_visible_text(output, expected):
    terminal = Terminal()
    terminal.write(output)
    assert [line.text for line in terminal.close()] == [expected]


def test_long_session_keeps_the_input_and_the_lines_around_the_mark():
    assert format_rows(LONG_SESSION, Annotation(250, "expected: other")) == [
        "Count: 500",
        "(246 lines not shown)",
        "line 247",
        "line 248",
        "line 249",
        "line 250   <-- expected: other",
        "line 251",
        "line 252",
        "(248 lines not shown)",
    ]


def test_without_a_mark_the_end_is_shown_with_the_exception():
    assert format_rows(LONG_SESSION, exception=KeyError())[-2:] == ["line 500", "(KeyError)"]


def test_missing_line_gets_a_row_of_its_own():
    rows = format_rows(LONG_SESSION[:2], Annotation(1, "expected: line 0", is_missing=True))
    assert rows == ["Count: 500", "(no line)   <-- expected: line 0", "line 1"]


def test_long_line_is_shortened():
    [row] = format_rows([TerminalLine("x" * 5_000)])
    assert row == "x" * 100 + "..."


def test_transcript_survives_json():
    transcript = create_transcript(LONG_SESSION, CallResult(), Annotation(3, "note"))
    assert Transcript.from_json(json.loads(json.dumps(transcript.to_json()))) == transcript


def test_html_has_the_text_of_each_row_and_escapes_it():
    lines = [TerminalLine("<i>: ", "<u>"), TerminalLine("<script>")]
    html = create_transcript(lines, CallResult(), Annotation(1, "<s>")).render_html()
    page = BeautifulSoup(html, "html.parser")
    rows = page.select(".rb-transcript > div > div")
    assert [row.text for row in rows] == ["<i>: <u>", "<script>  ← <s>"]
    assert not page.select("i, u, s, script")
