"""Charging an error, or an endless loop, to the step during which it happened."""

from collections.abc import Sequence
from dataclasses import replace

from riskbattle.tracing.results import InputExhausted, StepLimitExceeded

from ...criteria import REPORT_CRITERIA, Criteria, Criterion
from ...failures import Failure, create_exception_failure
from ...transcript import annotate_ending
from ..interruptions import Activity, find_interrupted_activity, repeats_without_asking
from ..observations import Session
from .wording import attach_transcript

ACTIVITY_CRITERIA: dict[Activity, Criteria] = {
    Activity.STARTING: (Criterion.ASKS,),
    Activity.FIGHTING: (Criterion.COUNT,),
    Activity.REPORTING: REPORT_CRITERIA,
    Activity.ASKING_AGAIN: (Criterion.REPEATS,),
}


def judge_errors(sessions: Sequence[Session]) -> Failure | None:
    """Return the failure for the error in `sessions` that interrupts the earliest activity.

    An error in the last battle of a run looks like one in the report. So the activity is taken from
    all the sessions, and the error is shown in the first session that has it.
    """
    interrupted_sessions = [session for session in sessions if session.is_interrupted]
    if not interrupted_sessions:
        return None
    earliest = min(interrupted_sessions, key=_find_activity)
    session = next(other for other in interrupted_sessions if _has_same_error(other, earliest))
    activity = _find_activity(earliest)
    if activity is Activity.ASKING_AGAIN and _fails_to_read_any_count(session, sessions):
        activity = Activity.STARTING
    failure = create_exception_failure(session.call, session.result, ACTIVITY_CRITERIA[activity])
    if any(map(repeats_without_asking, session.turns)):
        failure = replace(failure, symptom="repeats its loop without asking again")
    return attach_transcript(failure, session, annotate_ending(session.lines, session.result))


def _find_activity(interrupted_session: Session) -> Activity:
    if not interrupted_session.turns:
        return Activity.STARTING
    activity = find_interrupted_activity(interrupted_session.turns[-1])
    assert activity is not None
    return activity


def _fails_to_read_any_count(session: Session, sessions: Sequence[Session]) -> bool:
    """Return whether the error of `session`, on a line with input(), also follows a first -1."""
    if isinstance(session.result.exception, StepLimitExceeded):
        return False
    return any(not other.turns and _has_same_error(other, session) for other in sessions)


def repeats_an_error(session: Session, sessions: Sequence[Session]) -> bool:
    """Return whether `session` ended with an error that interrupted one of `sessions`."""
    return any(other.is_interrupted and _has_same_error(session, other) for other in sessions)


def asks_after_its_loop(sessions: Sequence[Session]) -> bool:
    """Return whether the second input() is after the sentinel loop, so that two steps look wrong.

    The loop then never ends if a count is typed, and the program asks again if -1 is typed.
    """
    turns = [turn for session in sessions for turn in session.turns]
    asks_again = any(isinstance(session.result.exception, InputExhausted) for session in sessions)
    return asks_again and any(map(repeats_without_asking, turns))


def _has_same_error(first: Session, second: Session) -> bool:
    """Return whether two sessions ended with the same type of exception, at the same line."""
    if type(first.result.exception) is not type(second.result.exception):
        return False
    return str(first.result.location) == str(second.result.location)
