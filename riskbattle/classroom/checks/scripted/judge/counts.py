"""Step 4: whether the student's code fights as many battles as it is asked for."""

from collections.abc import Sequence

from riskbattle.common.formatting import format_count

from ...criteria import Criteria, Criterion
from ...failures import Failure, Mistake
from ...transcript import Annotation
from ..evidence import Evidence
from ..observations import Run, Turn
from .wording import attach_run, attach_transcript, format_die_count

VERDICT = "Wrong count"
LOOP_QUESTION = "Where does your counted loop start, and where does it stop?"
ONE_TOO_FEW = Mistake("one too few", f"It always fights one battle too few. {LOOP_QUESTION}")
ONE_TOO_MANY = Mistake(
    "one too many",
    f"It always fights one battle too many. {LOOP_QUESTION} Is there a battle outside the loop?",
)
REUSES_FIRST_COUNT = Mistake(
    "it uses the first count again",
    "It uses the first count every time. Do you store the next count in the same variable?",
)


def judge_counts(runs: Sequence[Run], evidence: Evidence) -> Failure | None:
    """Return a failure for the first of `runs` that fought too few or too many battles."""
    run = next((run for run in runs if not has_right_count(run, evidence)), None)
    if run is None:
        return None
    fought_count = evidence.count_battles(run) or 0
    if evidence.has_scores:
        source = "Each call of battle_score is one battle."
    elif evidence.order:
        source = f"It rolled {format_die_count(run)}, and a battle has five."
    else:
        source = "That is the number of battles that simulate fought for it."
    asked_text = format_count(run.requested_count, "battle")
    failure = Failure(
        verdict=VERDICT,
        symptom="fights the wrong number of battles",
        diagnosis=f"{fought_count:,} when asked for {run.requested_count:,}",
        details=f"It was asked for {asked_text}, and it fought {fought_count:,}. {source}",
        criteria=(Criterion.COUNT,),
    )
    failure = attach_run(failure, run, f"it fought {format_count(fought_count, 'battle')}")
    return failure.attribute_to(_find_mistake(runs, evidence))


def has_right_count(run: Run, evidence: Evidence) -> bool:
    """Return whether `run` was not seen to fight too few or too many battles."""
    return evidence.count_battles(run) in (None, run.requested_count)


def reuses_first_count(runs: Sequence[Run], evidence: Evidence) -> bool:
    """Return whether every turn in `runs` fought its session's first count, and some were wrong."""
    for run in runs:
        if not isinstance(run, Turn):
            return False
        first_count = run.earlier_counts[0] if run.earlier_counts else run.requested_count
        if evidence.count_battles(run) != first_count:
            return False
    return not all(has_right_count(run, evidence) for run in runs)


def is_skipped(turn: Turn, evidence: Evidence) -> bool:
    """Return whether `turn` has neither a battle nor a report."""
    return not evidence.count_battles(turn) and not turn.report.figures


def create_skipped_failure(turn: Turn) -> Failure:
    """Return the failure of a `turn` that `is_skipped`, where other turns have a report."""
    next_event = "ended" if turn.is_last else "asked again"
    failure = Failure(
        verdict=VERDICT,
        symptom="skips a count",
        diagnosis=f"it {next_event} with no battles and no report",
        details=(
            f"After {turn.requested_count:,} was typed, it fought no battles and printed no report "
            f"for that count. Then it {next_event}."
        ),
        criteria=(Criterion.COUNT,),
    )
    note = f"expected: the report for {format_count(turn.requested_count, 'battle')}"
    return attach_transcript(
        failure, turn, Annotation(turn.output_indices.stop, note, is_missing=True)
    )


def create_no_battles_failure(turn: Turn, criteria: Criteria) -> Failure:
    """Return the failure of `criteria` for a program that fought no battle, as in `turn`."""
    symptom = "fights no battles"
    if not turn.report.figures:
        symptom += " and prints no report"
    failure = Failure(
        verdict="Not finished yet",
        symptom=symptom,
        details=f"{turn.call} rolled {format_die_count(turn)}. A battle needs five.",
        criteria=criteria,
    )
    return attach_run(failure, turn, "it fought no battles")


def _find_mistake(runs: Sequence[Run], evidence: Evidence) -> Mistake | None:
    if reuses_first_count(runs, evidence):
        return REUSES_FIRST_COUNT
    if len({run.requested_count for run in runs}) == 1:
        return None  # one count cannot show a rule
    differences = {(evidence.count_battles(run) or 0) - run.requested_count for run in runs}
    if differences == {-1}:
        return ONE_TOO_FEW
    if differences == {1}:
        return ONE_TOO_MANY
    return None
