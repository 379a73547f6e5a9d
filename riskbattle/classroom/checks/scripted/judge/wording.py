"""Sentences about battles, and the transcripts, that several judges attach to their failures."""

from dataclasses import replace

from riskbattle.common.formatting import format_count
from riskbattle.tracing.results import format_call

from ...failures import Failure
from ...transcript import MAX_LINE_COUNT, Annotation, create_transcript
from ..evidence import Evidence, list_scored_battles
from ..observations import Run, Session, Turn
from ..totals import Roll, Totals, format_dice, score_roll

OUTCOME_NAMES = {1: "a win for the attacker", 0: "a tie", -1: "a win for the defender"}


def attach_transcript(
    failure: Failure,
    source: Session | Turn,
    annotation: Annotation | None,
    max_line_count: int = MAX_LINE_COUNT,
) -> Failure:
    """Return `failure` with the call of `source`, and its transcript around `annotation`."""
    transcript = create_transcript(source.lines, source.result, annotation, max_line_count)
    return replace(failure, call=source.call, result=source.result, transcript=transcript)


def attach_run(
    failure: Failure, run: Run, note: str, max_line_count: int = MAX_LINE_COUNT
) -> Failure:
    """Return `failure` with the call of `run`. A turn adds a transcript, marked with `note`."""
    if isinstance(run, Turn):
        return attach_transcript(failure, run, annotate_count(run, note), max_line_count)
    return replace(failure, call=run.call, result=run.result)


def annotate_count(turn: Turn, note: str) -> Annotation:
    """Return an annotation with `note` for the line on which the count of `turn` was typed."""
    return Annotation(turn.output_indices.start - 1, note)


def describe_battles(run: Run, totals: Totals, evidence: Evidence) -> str:
    """Return a sentence on the battles of `run`, whose outcomes were `totals`."""
    if totals.battle_count == 1 and evidence.has_scores:
        [battle] = list_scored_battles(run)
        outcome = OUTCOME_NAMES[battle.score or 0]
        return f"{format_call(battle.name, battle.dice)} returned {battle.score}: {outcome}."
    if totals.battle_count == 1 and evidence.order:
        return describe_roll(evidence.deal_rolls(run)[0])
    return (
        f"Of the {format_count(totals.battle_count, 'battle')} it fought, the attacker won "
        f"{totals.attacker_wins:,}, the defender won {totals.defender_wins:,}, and they tied "
        f"{totals.ties:,}."
    )


def describe_roll(roll: Roll) -> str:
    """Return a sentence that gives each side's dice in `roll`, and the outcome."""
    return (
        f"The check read its dice as {format_dice(roll.attacker)} for the attacker and "
        f"{format_dice(roll.defender)} for the defender: {OUTCOME_NAMES[score_roll(roll)]}."
    )


def format_die_count(run: Run) -> str:
    """Return the number of dice that `run` rolled, such as "no dice" or "1 die"."""
    die_count = len(run.log.dice)
    if die_count == 0:
        return "no dice"
    return "1 die" if die_count == 1 else f"{die_count:,} dice"
