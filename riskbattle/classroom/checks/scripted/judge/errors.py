"""Charging an error, or an endless loop, to the step during which it happened."""

from collections.abc import Sequence

from ...criteria import REPORT_CRITERIA, Criteria, Criterion
from ...failures import Failure, create_exception_failure
from ...transcript import mark_ending
from ..interruptions import Activity, find_interrupted_activity
from ..observations import Session
from .wording import attach_transcript

FIRST_PROMPT_CRITERIA = (Criterion.ASKS,)
ACTIVITY_CRITERIA: dict[Activity, Criteria] = {
    Activity.FIGHTING: (Criterion.COUNT,),
    Activity.REPORTING: REPORT_CRITERIA,
    Activity.ASKING_AGAIN: (Criterion.REPEATS,),
}


def judge_errors(sessions: Sequence[Session]) -> Failure | None:
    """Return the failure of the first of `sessions` that an error interrupted, if any."""
    interrupted_sessions = [session for session in sessions if session.is_interrupted]
    if not interrupted_sessions:
        return None
    session = interrupted_sessions[0]
    criteria = _find_criteria(session, interrupted_sessions)
    failure = create_exception_failure(session.call, session.result, criteria)
    return attach_transcript(failure, session, mark_ending(session.lines, session.result))


def _find_criteria(session: Session, interrupted_sessions: Sequence[Session]) -> Criteria:
    """Return the criteria of the earliest activity that the error of `session` interrupts.

    An error in the last battle of a run looks like one in the report. Another session, in which
    the same line interrupts an earlier battle, tells the two apart.
    """
    if not session.turns:
        return FIRST_PROMPT_CRITERIA
    activities = set()
    for other in interrupted_sessions:
        if other.turns and has_same_error(other, session):
            activities.add(find_interrupted_activity(other.turns[-1]))
    return next(ACTIVITY_CRITERIA[activity] for activity in Activity if activity in activities)


def has_same_error(first: Session, second: Session) -> bool:
    """Return whether two sessions ended with the same type of exception, at the same line."""
    if type(first.result.exception) is not type(second.result.exception):
        return False
    return str(first.result.location) == str(second.result.location)
