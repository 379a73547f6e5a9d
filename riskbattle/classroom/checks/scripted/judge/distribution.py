"""Step 5 where the dice alone prove too little: the results must vary, and fit the odds."""

from riskbattle.common.statistics import fits_chances
from riskbattle.odds import Tally, describe_shares, exact_odds

from ...criteria import FIGURE_CRITERIA, Criteria, Criterion
from ...failures import Failure, create_exception_failure
from ...transcript import annotate_ending
from ..evidence import Evidence
from ..observations import Session
from ..totals import Totals
from .wording import attach_transcript


def judge_variation(session: Session, evidence: Evidence) -> Failure | None:
    """Return a failure if every turn of `session`, each with the same count, has equal figures."""
    figures = [turn.report.figures for turn in session.turns]
    if len(figures) < 2 or not figures[0] or any(other != figures[0] for other in figures):
        return None
    criteria = _list_criteria(evidence)
    if not evidence.has_scores:  # nothing shows that it fought at all
        criteria = (Criterion.COUNT, *criteria)
    failure = Failure(
        verdict="Wrong dice",
        symptom="reports the same figures for every run",
        details=(
            f"With {session.turns[0].requested_count:,} typed {len(figures)} times, every report "
            "had the same figures. Each run needs battles with new dice."
        ),
        criteria=criteria,
    )
    return attach_transcript(failure, session, annotation=None)


def judge_odds(session: Session, evidence: Evidence) -> Failure | None:
    """Return a failure if the one long turn of `session` does not fit the exact odds."""
    criteria = _list_criteria(evidence)
    if isinstance(session.result.exception, RecursionError) or not session.turns:
        return None  # correct recursion cannot go that deep
    if session.is_interrupted:
        failure = create_exception_failure(session.call, session.result, criteria)
        return attach_transcript(failure, session, annotate_ending(session.lines, session.result))
    [turn] = session.turns
    if turn.log.score_calls:
        totals = evidence.count_outcomes(turn)
    else:
        totals = turn.report.infer_totals(turn.requested_count)
    return judge_totals(totals, criteria)


def judge_totals(totals: Totals | None, criteria: Criteria) -> Failure | None:
    """Return a failure of `criteria` if `totals` are known, and do not fit the exact odds."""
    if totals is None or fits_chances(totals, exact_odds().shares):
        return None
    shares_text = describe_shares(Tally(*totals))
    return Failure(
        verdict="Wrong odds",
        symptom="does not fit the exact odds",
        diagnosis=shares_text,
        details=shares_text,
        criteria=criteria,
    )


def _list_criteria(evidence: Evidence) -> Criteria:
    if evidence.has_scores:  # the figures are judged by those scores
        return (Criterion.DICE,)
    return (Criterion.DICE, *FIGURE_CRITERIA)
