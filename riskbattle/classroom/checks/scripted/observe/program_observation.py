"""Observing a whole program: every session that the judges need."""

import re
from collections.abc import Mapping, Sequence
from functools import partial
from typing import NamedTuple

from riskbattle.classroom.assignment import STANDARD_ROLES

from ...call_counter import CallCounter
from ...calls import SEED, Call
from ...helpers import Helper
from ...trials import RESOURCE_ERRORS
from ..evidence import Evidence, choose_evidence, may_select_dice
from ..interruptions import list_fought_turns
from ..observations import Session, Turn, Usage
from ..totals import Totals
from .dice_observer import DiceObserver
from .scenarios import (
    REPEATED_SCENARIO,
    SAMPLE_SCENARIO,
    SELECTION_SCENARIO,
    STANDARD_SCENARIOS,
    WORKED_DICE,
    Scenario,
    run_every_roll,
)
from .sessions import ANY_PROMPT, COUNT_PROMPT, run_session

# Each outcome comes before the last battle of the first run, so that an error in any branch of
# the counted loop is seen to interrupt the battles.
PROBE_SCENARIO = Scenario((7, 3), WORKED_DICE)
SENTINEL_SCENARIO = Scenario(())
OTHER_SEED = SEED + 1
ENDLESS_STEP_LIMIT = 1_000  # for the other sessions of a program that is known not to finish


class ProgramObservation(NamedTuple):
    """All that was observed of one program."""

    sessions: Sequence[Session]  # simplest first
    probe: Session  # one of `sessions`, with two counts
    usage: Usage  # in a session like `probe`
    evidence: Evidence
    helpers: Mapping[str, Helper]  # the student's own functions that it called, by role
    count_prompt: re.Pattern[str] = COUNT_PROMPT  # matches the prompts that got a count
    repeated_session: Session | None = None  # only if its dice cannot be followed
    sample_session: Session | None = None  # likewise, or if it may select its dice


class _Runner(NamedTuple):
    """Runs sessions of one program."""

    call: Call
    dice_observer: DiceObserver
    count_prompt: re.Pattern[str] = COUNT_PROMPT

    def run(self, scenario: Scenario) -> Session:
        observer = self.dice_observer
        return run_session(self.call, scenario, self.count_prompt, observer, observer)

    def run_without_log(self, scenario: Scenario, counter: CallCounter | None = None) -> Session:
        return run_session(self.call, scenario, self.count_prompt, self.dice_observer, counter)


def observe_program(call: Call, roles: Mapping[str, str] = STANDARD_ROLES) -> ProgramObservation:
    """Run the program `call` in each scenario. `roles` maps its functions' names to their roles."""
    runner, first_session = _run_first_scenario(_Runner(call, DiceObserver(roles)))
    probe = runner.run(PROBE_SCENARIO)
    counter = CallCounter(roles)
    runner.run_without_log(PROBE_SCENARIO, counter)
    usage = Usage(counter.get_call_counts(), frozenset(counter.package_names))
    sessions = [runner.run(SENTINEL_SCENARIO), *_run_other_scenarios(runner, first_session), probe]

    turns = list_fought_turns(sessions)
    observer = runner.dice_observer
    evidence = choose_evidence(
        turns, _reports_totals, observer.has_die_function, observer.decorated_roles
    )
    observation = ProgramObservation(
        sessions, probe, usage, evidence, observer.helpers, runner.count_prompt
    )
    if probe.sentinel_turn is None or any(session.is_interrupted for session in sessions):
        return observation
    if not evidence.follows_dice:
        return _add_samples(observation, runner)
    if may_select_dice(turns):
        observation = observation._replace(sample_session=runner.run(SELECTION_SCENARIO))
    return _add_every_roll(observation, runner)


def has_fixed_seed(call: Call, observation: ProgramObservation) -> bool:
    """Return whether the program `call`, run with another seed, repeats its `observation`."""
    runner = _Runner(call._replace(seed=OTHER_SEED), DiceObserver(), observation.count_prompt)
    if observation.repeated_session:
        session = runner.run_without_log(REPEATED_SCENARIO)
        return _list_results(session) == _list_results(observation.repeated_session)
    return _list_results(runner.run(PROBE_SCENARIO)) == _list_results(observation.probe)


def _list_results(session: Session) -> list[object]:
    return [(turn.log.dice, turn.report.figures) for turn in session.turns]


def _run_first_scenario(runner: _Runner) -> tuple[_Runner, Session]:
    """Return a runner that knows the program's prompt and its step limit, and the first session."""
    session = runner.run(STANDARD_SCENARIOS[0])
    needed_a_count = not session.turns or isinstance(session.result.exception, ValueError)
    if session.extra_prompts and needed_a_count:  # its prompt for a count has other words
        runner = runner._replace(count_prompt=ANY_PROMPT)
        session = runner.run(STANDARD_SCENARIOS[0])
    if _exceeded_a_limit(session):
        runner = runner._replace(call=runner.call._replace(step_limit=ENDLESS_STEP_LIMIT))
    return runner, session


def _run_other_scenarios(runner: _Runner, first_session: Session) -> list[Session]:
    """Return a session for each standard scenario, up to the first that does not finish."""
    sessions = [first_session]
    for scenario in STANDARD_SCENARIOS[1:]:
        if _exceeded_a_limit(sessions[-1]):
            break
        sessions.append(runner.run(scenario))
    return sessions


def _exceeded_a_limit(session: Session) -> bool:
    return session.is_interrupted and isinstance(session.result.exception, RESOURCE_ERRORS)


def _add_every_roll(observation: ProgramObservation, runner: _Runner) -> ProgramObservation:
    """If the reports are right so far, add a session that has every pair of hands."""
    is_right = partial(_has_right_reports, observation.evidence)
    if not is_right(observation.probe):
        return observation
    session = run_every_roll(runner.run, observation.evidence.order, is_right)
    if isinstance(session.result.exception, RecursionError):
        return observation  # correct recursion cannot go that deep
    sessions = sorted([*observation.sessions, session], key=_count_requested_battles)
    return observation._replace(sessions=sessions)


def _count_requested_battles(session: Session) -> int:
    return sum(turn.requested_count for turn in session.turns)


def _add_samples(observation: ProgramObservation, runner: _Runner) -> ProgramObservation:
    """Add the long sessions by which dice are judged if they cannot be followed."""
    evidence = observation.evidence
    probe = observation.probe
    observation = observation._replace(repeated_session=runner.run_without_log(REPEATED_SCENARIO))
    if any(turn.log.simulated_totals for turn in probe.turns):
        return observation  # riskbattle's own odds are right
    if evidence.has_scores and not _has_right_reports(evidence, probe):
        sample_session = runner.run(SAMPLE_SCENARIO)  # slow, but only its scores show its odds
    else:
        sample_session = runner.run_without_log(SAMPLE_SCENARIO)
    return observation._replace(sample_session=sample_session)


def _reports_totals(turn: Turn, totals: Totals) -> bool:
    return turn.report.fits_totals(totals)


def _has_right_reports(evidence: Evidence, session: Session) -> bool:
    for turn in session.turns:
        totals = evidence.count_outcomes(turn)
        if totals is None or not _reports_totals(turn, totals):
            return False
    return True
