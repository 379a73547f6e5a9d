"""Step 6: whether the report's figures follow from the battles that were fought."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from ...criteria import FIGURE_CRITERIA, Criterion
from ...failures import Failure, Mistake, match_mistake
from ...transcript import Annotation
from ..evidence import Evidence
from ..observations import Turn
from ..report import LossFormula, PercentFormula, ReportLine, compute_losses, compute_percents
from .expected_report import ARMIES_PER_BATTLE, VERDICT, ReportedTurn, get_figure_criterion
from .wording import attach_transcript, describe_battles

MAX_ROUNDED_DIGITS = 6
SYMPTOMS = {
    Criterion.LOSSES: "reports wrong losses",
    Criterion.PERCENTS: "reports wrong percentages",
}

OMITS_TIES = Mistake(
    "the ties are left out", "Those losses leave out the ties. What does each side lose in a tie?"
)
TRUNCATES = Mistake(
    "they have no decimals",
    "The percentages have lost their decimals. Do you divide with //, or cut with int()?",
)
ROUNDS = Mistake(
    "they are rounded", "The percentages look rounded. The assignment prints all their digits."
)
KEEPS_TOTALS = Mistake(
    "the totals are not reset",
    "The losses include the earlier runs. Do your totals start from zero for each run?",
)


def _round_percent(digit_count: int, total: int, battle_count: int) -> float:
    return round(100 * total / battle_count, digit_count)


# Each key is a wrong formula, in which t is the Totals. A hint is shown only if the formulas that
# give every printed figure all belong to one Mistake.
WRONG_LOSSES: dict[LossFormula, Mistake] = {
    lambda t: (2 * t.attacker_wins, 2 * t.defender_wins): OMITS_TIES,
    lambda t: (2 * t.attacker_wins + t.ties, 2 * t.defender_wins): OMITS_TIES,
    lambda t: (2 * t.attacker_wins, 2 * t.defender_wins + t.ties): OMITS_TIES,
    lambda t: (2 * t.defender_wins + t.ties, 2 * t.attacker_wins + t.ties): Mistake(
        "the two sides are swapped",
        "The two losses are swapped. When the attacker wins a battle, who loses armies?",
    ),
    lambda t: (t.attacker_wins + t.ties, t.defender_wins + t.ties): Mistake(
        "a lost battle costs one army", "How many armies does a lost battle cost?"
    ),
}
WRONG_PERCENTS: dict[PercentFormula, Mistake] = {
    lambda total, battle_count: 100 * total // battle_count: TRUNCATES,
    lambda total, battle_count: total // battle_count * 100: TRUNCATES,
    lambda total, battle_count: total / battle_count: Mistake(
        "they are not multiplied by 100", "Those add up to 1. What should percentages add up to?"
    ),
    **{partial(_round_percent, count): ROUNDS for count in range(MAX_ROUNDED_DIGITS + 1)},
}


def judge_figures(reports: Sequence[ReportedTurn], evidence: Evidence) -> list[Failure]:
    """Return a failure for wrong losses in `reports`, and one for wrong percentages.

    If one report is the first to show both, and nothing suggests two mistakes, they are one.
    """
    failures: list[Failure] = []
    unfailed_criteria = list(FIGURE_CRITERIA)
    for reported in reports:
        new_failures = []
        for criterion in list(unfailed_criteria):
            if line := _find_wrong_line(reported, criterion):
                failure = _create_failure(reported, line, evidence)
                mistake = _find_mistake(reported.turn, reports, criterion)
                new_failures.append(failure.attribute_to(mistake))
                unfailed_criteria.remove(criterion)
        failures += _merge_failures(new_failures)
    return failures


def _find_wrong_line(reported: ReportedTurn, criterion: Criterion) -> ReportLine | None:
    for line in reported.turn.report.lines:
        if get_figure_criterion(line.kind) is not criterion or line.figure is None:
            continue
        if not reported.has_right_figure(line):
            return line
    return None


def _create_failure(reported: ReportedTurn, line: ReportLine, evidence: Evidence) -> Failure:
    turn = reported.turn
    totals = evidence.count_outcomes(turn)
    note = f"expected: {reported.format_expected_line(line.kind)}"
    if totals is None:
        reason = "No run of that many battles gives those figures together."
        note = "this figure does not fit the others"
    else:
        reason = describe_battles(turn, totals, evidence)
        if totals.battle_count != turn.requested_count:
            note = "this figure does not fit the battles that it fought"
    criterion = get_figure_criterion(line.kind)
    failure = Failure(
        verdict=VERDICT,
        symptom=SYMPTOMS[criterion],
        diagnosis=f'it prints "{line.text}" when {turn.requested_count:,} is typed',
        details=f"{reported.describe_progress()}\n{reason}",
        criteria=(criterion,),
    )
    return attach_transcript(failure, turn, Annotation(line.line_index, note))


def _merge_failures(failures: list[Failure]) -> list[Failure]:
    """Return the `failures` of one report as one, unless they have different hints."""
    if len(failures) < len(FIGURE_CRITERIA):
        return failures
    losses_failure, percents_failure = failures
    if percents_failure.hint not in ("", losses_failure.hint):
        return failures
    return [replace(losses_failure, symptom="reports wrong figures", criteria=FIGURE_CRITERIA)]


def _find_mistake(
    turn: Turn, reports: Sequence[ReportedTurn], criterion: Criterion
) -> Mistake | None:
    """Return the mistake that explains the figures of `criterion` in all of `reports`."""
    session_battle_count = turn.requested_count + sum(turn.earlier_counts)
    if turn.earlier_counts and turn.report.sum_losses() == ARMIES_PER_BATTLE * session_battle_count:
        return KEEPS_TOTALS
    if criterion is Criterion.LOSSES:
        return match_mistake(WRONG_LOSSES, partial(_explains_losses, reports))
    return match_mistake(WRONG_PERCENTS, partial(_explains_percents, reports))


def _explains_losses(reports: Sequence[ReportedTurn], formula: LossFormula) -> bool:
    for reported in reports:
        if reported.totals is None:
            return False
        if not reported.turn.report.agrees_with(compute_losses(reported.totals, formula)):
            return False
    return True


def _explains_percents(reports: Sequence[ReportedTurn], formula: PercentFormula) -> bool:
    for reported in reports:
        if reported.totals is None:
            return False
        percents = compute_percents(reported.totals, reported.turn.requested_count, formula)
        if not reported.turn.report.agrees_with(percents):
            return False
    return True
