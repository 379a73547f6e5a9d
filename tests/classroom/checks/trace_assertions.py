"""Comparing the values in a failed check's message with those in its trace."""

import re

from riskbattle.tracing.results import format_call
from riskbattle.tracing.values import format_value

COUNTS = re.compile(r"for (\d+) .* fought (\d+)")  # "asked for 2 battles, and it fought 1"
FIRST_BATTLE = re.compile(r"battle 1: (.*) leaves")  # "battle 1: 6, 2 against 4 leaves"
MAX_TRACED_DIE_COUNT = 1_000
MAX_TRACED_BATTLE_COUNT = 200


def assert_trace_matches_message(feedback):
    if feedback.passed or feedback.failures[0].call is None:  # no one call shows the failure
        return
    failure = feedback.failures[0]
    recording = feedback.recording
    message = str(feedback)
    assert recording is not None, message
    assert recording.steps, message
    assert recording.call == format_call(failure.call.name, failure.call.arguments), message
    assert type(recording.result.exception) is type(failure.result.exception), message
    assert format_value(recording.result.value) == format_value(failure.result.value), message

    if recording.is_truncated:
        assert needs_long_trace(feedback), message
    elif failure.transcript:
        assert_trace_prints_transcript(recording, failure.transcript)

    if failure.verdict in ("Wrong value", "Wrong type"):
        assert f"returned {format_value(recording.result.value)}" in message
    elif failure.symptom == "fights the wrong number of battles":
        assert_trace_has_battle_count(recording, failure)
    elif first_battle := FIRST_BATTLE.search(message):
        for die in re.findall(r"\d", first_battle[1]):
            assert die in recording.format_text()


def needs_long_trace(feedback):
    call = feedback.failures[0].call
    typed_counts = [line for line in call.input_lines if isinstance(line, int)]
    return (
        "still running" in feedback.recording.ending + str(feedback)
        or len(call.dice) > MAX_TRACED_DIE_COUNT
        or sum(typed_counts) > MAX_TRACED_BATTLE_COUNT
        or feedback.name == "count_wins"
    )


def assert_trace_prints_transcript(recording, transcript):
    output = "".join(step.output for step in recording.steps)
    for row in transcript.rows:
        assert row.text + row.typed_text in output


def assert_trace_has_battle_count(recording, failure):
    call = failure.call
    requested_count, fought_count = map(int, COUNTS.search(failure.details).groups())
    assert requested_count in (*call.arguments, *call.input_lines)
    battle_steps = [step for step in recording.steps if step.note == "one_battle starts"]
    is_single_run = len(call.input_lines) <= 2 and not call.earlier_calls
    if battle_steps and is_single_run:
        assert len(battle_steps) == fought_count
