"""Comparing the numbers in a failed check's message with those in its trace."""

from riskbattle.classroom.checks.failures import Kind
from riskbattle.tracing.results import format_call
from riskbattle.tracing.values import format_value

# These are properties of many calls, or of no call.
KINDS_WITHOUT_TRACE = {
    *(Kind.BLANK, Kind.WRONG_PARAMETERS, Kind.MISSING_OVERLOAD, Kind.MISSING_FACE),
    *(Kind.UNFAIR_DIE, Kind.DEPENDENT_ROLLS, Kind.PERIODIC_ROLLS),
    *(Kind.WRONG_ODDS, Kind.WRONG_WIN_RATE),
}


def assert_trace_matches_message(feedback):
    if feedback.passed or feedback.failures[0].kind in KINDS_WITHOUT_TRACE:
        return
    failure, recording, message = feedback.failures[0], feedback.recording, str(feedback)
    assert recording and recording.steps, message
    assert recording.call == format_call(failure.call.name, failure.call.arguments), message
    assert type(recording.result.exception) is type(failure.exception), message
    assert format_value(recording.result.value) == format_value(failure.result.value), message
    needs_long_run = failure.kind is Kind.DID_NOT_FINISH or len(failure.call.dice or ()) > 1_000
    assert not recording.is_truncated or needs_long_run or feedback.name == "count_wins", message
    output = "".join(step.output for step in recording.steps)
    if failure.kind in (Kind.WRONG_VALUE, Kind.WRONG_TYPE, Kind.INVALID_FACE):
        assert f"returned {format_value(recording.result.value)}" in message
    elif failure.kind in (Kind.WRONG_FIGURES, Kind.WRONG_ORDER):
        assert all(line in output and line in message for line in failure.actual), message
    elif failure.kind in (Kind.WRONG_LINE, Kind.REPEATED_LINE, Kind.WRONG_PROMPT):
        assert failure.actual in output and failure.actual in message
    elif failure.kind is Kind.WRONG_COUNT:
        assert failure.expected in (*failure.call.arguments, *failure.call.input_lines), message
        battles = [step for step in recording.steps if step.note == "one_battle starts"]
        if battles and len(failure.call.input_lines) <= 2 and not failure.call.earlier_calls:
            assert len(battles) == failure.actual, message
    elif failure.kind is Kind.WRONG_INVASION:
        table = recording.format_text()
        for attacker, defender, _ in failure.expected.battles[:1]:
            assert all(f"{die}" in table for die in attacker + defender), message
