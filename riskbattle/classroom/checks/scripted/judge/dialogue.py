"""Steps 1 to 3: how a program asks for counts, and how it ends."""

from riskbattle.common.parsing import PROMPT
from riskbattle.tracing.results import InputExhausted

from ...criteria import PROGRAM_CRITERIA, Criterion
from ...failures import Failure, create_exception_failure
from ...transcript import Annotation, annotate_ending
from ..observations import Session
from .wording import annotate_count, attach_transcript

VERDICT = "Wrong dialogue"
EXPECTED_PROMPT = PROMPT.rstrip()


def create_no_prompt_failure(session: Session) -> Failure:
    """Return the failure of a program that ended in `session` without reading a count."""
    failure = Failure(
        verdict=VERDICT,
        symptom="never asks for a count",
        details="It never asked for a number of battles.",
        criteria=PROGRAM_CRITERIA,
    )
    annotation = Annotation(len(session.lines), f"expected: {EXPECTED_PROMPT}", is_missing=True)
    return attach_transcript(failure, session, annotation)


def judge_prompts(session: Session) -> Failure | None:
    """Return a failure if `session` has a prompt that is not the assignment's."""
    for turn in session.all_turns:
        if turn.prompt.text != EXPECTED_PROMPT:
            failure = Failure(
                verdict=VERDICT,
                symptom="has the wrong prompt",
                details="The prompt is wrong. It must have exactly the expected words.",
                criteria=(Criterion.PROMPT,),
            )
            annotation = Annotation(turn.prompt.line_index, f"expected: {EXPECTED_PROMPT}")
            return attach_transcript(failure, session, annotation)
    for prompt in session.extra_prompts:
        failure = Failure(
            verdict=VERDICT,
            symptom="has an extra prompt",
            details="It also waits at a prompt that is not in the assignment.",
            criteria=(Criterion.PROMPT,),
        )
        return attach_transcript(failure, session, Annotation(prompt.line_index, "extra prompt"))
    return None


def judge_sentinel(session: Session) -> Failure | None:
    """Return a failure if the program read -1 in `session`, and did not simply end."""
    turn = session.sentinel_turn
    if turn is None:
        return None
    if isinstance(session.result.exception, InputExhausted):
        symptom = "does not end at -1"
        details = "It asked again after -1 was typed."
    elif session.has_error:
        failure = create_exception_failure(session.call, session.result, (Criterion.EXITS,))
        return attach_transcript(failure, session, annotate_ending(session.lines, session.result))
    elif any(line.has_exact_words for line in turn.report.lines):
        symptom = "prints a report after -1"
        details = "It printed a report after -1 was typed."
    else:
        return None
    failure = Failure(
        verdict=VERDICT, symptom=symptom, details=details, criteria=(Criterion.EXITS,)
    )
    return attach_transcript(failure, session, annotate_count(turn, "it should end here"))


def judge_repetition(session: Session) -> Failure | None:
    """Return a failure if the program ended by itself in `session`, before it read -1."""
    if session.sentinel_turn or session.has_error:
        return None
    criteria = (Criterion.REPEATS,)
    if session.result.exception is None:
        failure = Failure(
            verdict=VERDICT,
            symptom="does not ask again",
            details=f"{session.call} ended without waiting for -1.",
            criteria=criteria,
        )
    else:
        failure = create_exception_failure(session.call, session.result, criteria)
    annotation = Annotation(len(session.lines), f"expected: {EXPECTED_PROMPT}", is_missing=True)
    return attach_transcript(failure, session, annotation)
