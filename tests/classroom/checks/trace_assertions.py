"""Comparing the numbers in a failed check's message with those in its trace."""

import re

from riskbattle.tracing.results import format_call
from riskbattle.tracing.values import format_value


def list_quoted_lines(message):
    match = re.search(r"printed:\n((?:    .*\n)+)It should be", message)
    return [line[4:] for line in match[1].splitlines() if "(nothing)" not in line] if match else []


def assert_trace_matches_message(feedback):
    if feedback.passed or not feedback.failures[0].call:  # no one call shows the failure
        return
    failure, recording, message = feedback.failures[0], feedback.recording, str(feedback)
    call = failure.call
    assert recording and recording.steps, message
    assert recording.call == format_call(call.name, call.arguments), message
    assert type(recording.result.exception) is type(failure.result.exception), message
    assert format_value(recording.result.value) == format_value(failure.result.value), message
    has_many_battles = len(call.dice) > 1_000 or 503 in call.input_lines
    needs_long_run = "still running" in recording.ending + message or has_many_battles
    assert not recording.is_truncated or needs_long_run or feedback.name == "count_wins", message
    output = "".join(step.output for step in recording.steps)
    assert recording.is_truncated or all(line in output for line in list_quoted_lines(message))
    if failure.verdict in ("Wrong value", "Wrong type"):
        assert f"returned {format_value(recording.result.value)}" in message
    elif failure.verdict == "Wrong count":
        asked, fought = map(int, re.search(r"for (\d+) .* fought (\d+)", message).groups())
        assert asked in (*call.arguments, *call.input_lines), message
        battles = [step for step in recording.steps if step.note == "one_battle starts"]
        if battles and len(call.input_lines) <= 2 and not call.earlier_calls:
            assert len(battles) == fought, message
    elif first_battle := re.search(r"battle 1: (.*) leaves", message):
        assert all(die in recording.format_text() for die in re.findall(r"\d", first_battle[1]))
