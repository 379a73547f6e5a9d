"""Judging a whole program: which turns each step is judged on, and which criteria were seen."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import NamedTuple

from ...criteria import (
    LOOP_CRITERIA,
    OUTPUT_CRITERIA,
    REPORT_CRITERIA,
    USAGE_CRITERIA,
    Criteria,
    Criterion,
)
from ...failures import Failure, find_first_failure
from ..evidence import Evidence
from ..interruptions import has_finished_reporting, list_fought_turns
from ..observations import Session, Turn
from ..observe.program_observation import ProgramObservation
from . import (
    counts,
    dialogue,
    dice_usage,
    distribution,
    exceptions,
    report_figures,
    report_layout,
    structure,
)
from .expected_report import ARMIES_PER_BATTLE, create_reported_turn


@dataclass(frozen=True)
class ProgramResult:
    """The judgement on a program."""

    failures: tuple[Failure, ...]
    observed_criteria: frozenset[Criterion]  # each of these either passed or failed
    crash: Failure | None  # the one of `failures` that is an error before a complete report
    package_names: frozenset[str]  # of riskbattle's functions that the program called

    @property
    def passed_criteria(self) -> frozenset[Criterion]:
        """The observed criteria that no failure breaks."""
        return self.observed_criteria.difference(*(failure.criteria for failure in self.failures))


class _Turns(NamedTuple):
    """The turns of a program, grouped by what they are evidence of."""

    fought: Sequence[Turn]  # no error interrupted their battles
    active: Sequence[Turn]  # those of `fought` that have battles or a report
    reported: Sequence[Turn]  # those of `active` that no error interrupted in the report

    @property
    def has_report(self) -> bool:
        """Whether any turn printed a figure of the report."""
        return any(turn.report.figures for turn in self.fought)


def judge_program(
    observation: ProgramObservation, imported_roles: Collection[str] = ()
) -> ProgramResult:
    """Return the judgement on `observation`. `imported_roles` are not the student's own work."""
    error = exceptions.judge_errors(observation.sessions)
    if error and Criterion.ASKS in error.criteria:  # it failed to read any count
        turns = _Turns(fought=[], active=[], reported=[])
    else:
        turns = _classify_turns(observation.sessions, observation.evidence)
    failures = tuple(filter(None, _judge_steps(observation, turns, error, imported_roles)))

    observed_criteria = _list_observed_criteria(observation, turns)
    observed_criteria.update(*(failure.criteria for failure in failures))
    is_crash = error is not None and Criterion.REPEATS not in error.criteria
    return ProgramResult(
        failures=failures,
        observed_criteria=frozenset(observed_criteria),
        crash=error if is_crash else None,
        package_names=observation.usage.package_names,
    )


def _judge_steps(
    observation: ProgramObservation,
    turns: _Turns,
    error: Failure | None,
    imported_roles: Collection[str],
) -> list[Failure | None]:
    if error is None and not any(session.turns for session in observation.sessions):
        return [dialogue.create_no_prompt_failure(observation.probe)]
    return [
        error,
        *_judge_dialogue(observation, turns),
        *_judge_battles(observation, turns, imported_roles),
    ]


def _classify_turns(sessions: Sequence[Session], evidence: Evidence) -> _Turns:
    fought = [turn for turn in list_fought_turns(sessions) if not _ends_loop_early(turn, evidence)]
    active = [turn for turn in fought if not counts.is_skipped(turn, evidence)]
    return _Turns(fought, active, [turn for turn in active if has_finished_reporting(turn)])


def _ends_loop_early(turn: Turn, evidence: Evidence) -> bool:
    """Return whether the program read a later count and ended, as with `if` for `while`."""
    return turn.is_last and bool(turn.earlier_counts) and counts.is_skipped(turn, evidence)


def _list_observed_criteria(observation: ProgramObservation, turns: _Turns) -> set[Criterion]:
    """Return the criteria that the sessions could have shown to fail."""
    max_prompt_count = max(len(session.all_turns) for session in observation.sessions)
    criteria = set()
    if max_prompt_count >= 1:
        criteria |= {Criterion.ASKS, Criterion.PROMPT}
    if max_prompt_count >= 2:
        criteria.add(Criterion.REPEATS)
    if _list_sentinel_sessions(observation, turns):
        criteria.add(Criterion.EXITS)
    if turns.active:
        criteria.add(Criterion.COUNT)
    if _count_probe_battles(observation) > 0:
        criteria.update(USAGE_CRITERIA)
    if turns.reported:
        criteria.update(REPORT_CRITERIA)
    return criteria


# Steps 1 to 3


def _judge_dialogue(observation: ProgramObservation, turns: _Turns) -> list[Failure | None]:
    sessions = observation.sessions
    sentinel_failure = None
    if not any(map(report_layout.has_delayed_report, sessions)):  # that fails step 6 alone
        sentinel_sessions = _list_sentinel_sessions(observation, turns)
        sentinel_failure = find_first_failure(dialogue.judge_sentinel, sentinel_sessions)
    repetition_sessions = _list_repetition_sessions(observation, turns)
    return [
        find_first_failure(dialogue.judge_prompts, sessions),
        sentinel_failure,
        find_first_failure(dialogue.judge_repetition, repetition_sessions),
    ]


def _list_sentinel_sessions(observation: ProgramObservation, turns: _Turns) -> list[Session]:
    """Return the sessions that show step 2, without those that repeat another step's failure."""
    if exceptions.asks_after_its_loop(observation.sessions):
        return []
    ignores_later_counts = counts.reuses_first_count(turns.fought, observation.evidence)
    sessions = []
    for session in observation.sessions:
        if session.sentinel_turn is None or exceptions.repeats_an_error(
            session, observation.sessions
        ):
            continue
        if not (ignores_later_counts and session.turns):
            sessions.append(session)
    return sessions


def _list_repetition_sessions(observation: ProgramObservation, turns: _Turns) -> list[Session]:
    """Return the sessions that show step 3. One that ends at a skipped count fails step 4 alone."""
    sessions = [session for session in observation.sessions if session.turns]
    has_skipped_count = 0 < len(turns.active) < len(turns.fought)
    if not has_skipped_count:
        return sessions
    evidence = observation.evidence
    return [session for session in sessions if not counts.is_skipped(session.turns[-1], evidence)]


# Steps 4 to 6


def _judge_battles(
    observation: ProgramObservation, turns: _Turns, imported_roles: Collection[str]
) -> list[Failure | None]:
    evidence = observation.evidence
    if not turns.fought:
        return []
    if not any(_shows_battles(turn, evidence) for turn in turns.fought):
        return [_create_no_battles_failure(observation, turns), *_judge_reports(observation, turns)]
    dice_failure = _judge_dice(observation, turns)
    usage_battle_count = _count_probe_battles(observation)
    if dice_failure:  # that mistake may save some calls, so fail only a utility that is never used
        usage_battle_count = min(usage_battle_count, 1)
    return [
        _judge_count(turns, evidence),
        dice_failure,
        *_judge_structure(observation, turns, usage_battle_count, imported_roles),
        *_judge_reports(observation, turns),
    ]


def _shows_battles(turn: Turn, evidence: Evidence) -> bool:
    """Return whether `turn` was seen to fight or, if that cannot be seen, reports as if it did."""
    battle_count = evidence.count_battles(turn)
    if battle_count is not None:
        return battle_count > 0
    report = turn.report
    has_possible_losses = report.sum_losses() == ARMIES_PER_BATTLE * turn.requested_count
    return has_possible_losses or report.infer_totals(turn.requested_count) is not None


def _create_no_battles_failure(observation: ProgramObservation, turns: _Turns) -> Failure:
    """Return the failure of a program that fights no battles.

    It also fails every loop criterion if it has no sentinel loop, and every output criterion if it
    prints no report. Otherwise a program that only calls input() would earn marks for both.
    """
    criteria: Criteria = (Criterion.COUNT, *USAGE_CRITERIA)
    if observation.probe.sentinel_turn is None and not observation.probe.has_error:
        criteria += LOOP_CRITERIA
    if not turns.has_report:
        criteria += OUTPUT_CRITERIA
    return counts.create_no_battles_failure(turns.fought[0], criteria)


def _judge_count(turns: _Turns, evidence: Evidence) -> Failure | None:
    if turns.has_report:
        for turn in turns.fought:
            if counts.is_skipped(turn, evidence):
                return counts.create_skipped_failure(turn)
    return counts.judge_counts(turns.fought, evidence)


def _judge_dice(observation: ProgramObservation, turns: _Turns) -> Failure | None:
    evidence = observation.evidence
    groups = [list_fought_turns([session]) for session in observation.sessions]
    return (
        dice_usage.judge_repeats(groups)
        or dice_usage.judge_dice(turns.active, evidence)
        or _judge_own_scores(turns, evidence)
        or _judge_samples(observation)
    )


def _judge_own_scores(turns: _Turns, evidence: Evidence) -> Failure | None:
    """Return a failure if a one_battle that scores by itself explains a wrong report.

    It may have a scale of its own, so its results are not judged where the report is right.
    """
    if evidence.has_scores:
        return None
    wrong_turns = [turn for turn in turns.reported if not _reports_its_battles(turn, evidence)]
    return find_first_failure(partial(dice_usage.judge_scores, evidence), wrong_turns)


def _judge_samples(observation: ProgramObservation) -> Failure | None:
    failure = None
    if observation.repeated_session:
        failure = distribution.judge_variation(observation.repeated_session, observation.evidence)
    if observation.sample_session and failure is None:
        failure = distribution.judge_odds(observation.sample_session, observation.evidence)
    return failure


def _reports_its_battles(turn: Turn, evidence: Evidence) -> bool:
    totals = evidence.count_outcomes(turn)
    return totals is None or turn.report.fits_totals(totals)


def _judge_structure(
    observation: ProgramObservation,
    turns: _Turns,
    battle_count: int,
    imported_roles: Collection[str],
) -> list[Failure]:
    found = [
        structure.judge_recursion(observation.probe),
        *structure.judge_package_calls(observation.usage),
    ]
    if battle_count > 0:
        found.append(structure.judge_utility_calls(observation.usage, battle_count, imported_roles))
    # A program that has no report yet is still being built, and this step comes first.
    is_structural = turns.has_report or not turns.reported
    return [replace(failure, is_structural=is_structural) for failure in found if failure]


def _count_probe_battles(observation: ProgramObservation) -> int:
    """Return the number of battles in which the calls of the utilities were counted."""
    evidence = observation.evidence
    battle_count = 0
    for turn in list_fought_turns([observation.probe]):
        if not counts.is_skipped(turn, evidence):
            fought_count = evidence.count_battles(turn)
            battle_count += (
                turn.requested_count
                if fought_count is None
                else min(fought_count, turn.requested_count)
            )
    return battle_count


def _judge_reports(observation: ProgramObservation, turns: _Turns) -> list[Failure | None]:
    """Judge the reports of the turns that fought the right number of battles, if there are any."""
    evidence = observation.evidence
    judged_turns = [turn for turn in turns.reported if counts.has_right_count(turn, evidence)]
    reports = [create_reported_turn(turn, evidence) for turn in judged_turns or turns.reported]
    missing_lines_failure = report_layout.judge_missing_lines(reports)
    if any(map(report_layout.has_delayed_report, observation.sessions)):
        # A later turn's output has lines of the report before it.
        reports = [reported for reported in reports if not reported.turn.earlier_counts]
    line_failures = [
        find_first_failure(report_layout.judge_words, reports),
        *report_figures.judge_figures(reports, evidence),
        missing_lines_failure,
    ]
    # A misplaced print also gives wrong or missing figures, so its own failure comes first.
    order_failure = find_first_failure(report_layout.judge_order, reports)
    return [order_failure, *sorted(filter(None, line_failures), key=_get_marked_index)]


def _get_marked_index(failure: Failure) -> int:
    assert failure.transcript is not None
    return failure.transcript.focus_index
