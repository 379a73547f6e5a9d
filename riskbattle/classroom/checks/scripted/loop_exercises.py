"""The lessons' exercises on one counted loop: fight_battles and estimate_ties."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import chain
from typing import NamedTuple

from riskbattle.tracing.introspection import Function

from ..criteria import Criterion
from ..failures import (
    NOT_CHECKED,
    Failure,
    Mistake,
    check_parameters,
    create_result_failure,
    create_type_failure,
    find_first_failure,
    match_mistake,
)
from ..feedback import Feedback
from ..helpers import check_helpers
from ..hints import KEPT_STATE
from ..matching import values_match
from .evidence import Evidence, choose_evidence, may_select_dice
from .judge.counts import judge_counts
from .judge.dice_usage import judge_dice, judge_repeats, judge_scores
from .judge.distribution import judge_totals
from .judge.wording import describe_battles, format_die_count
from .observations import Run
from .observe.dice_observer import DiceObserver
from .observe.function_runs import run_counts
from .observe.scenarios import (
    REPEATED_SCENARIO,
    SELECTION_SCENARIO,
    STANDARD_SCENARIOS,
    Scenario,
    run_every_roll,
)
from .totals import Totals

type Formula = Callable[[Totals], object]
type Group = Sequence[Run]  # the runs of one scenario


class _Observation(NamedTuple):
    """All that was observed of one function."""

    groups: list[Group]  # simplest first
    evidence: Evidence
    repeated_group: Group = ()  # the last of `groups`, run only if its dice cannot be followed
    sample_totals: Totals | None = None  # of a long run, only if it may select its dice


@dataclass(frozen=True)
class LoopExercise:
    """An exercise whose function fights as many battles as its argument says."""

    requirement: str  # what it should return, in words
    answer: Formula  # from the totals of its battles to its right result
    mistakes: Mapping[Formula, Mistake]

    def check_function(self, function: Function, name: str) -> Feedback:
        """Return the feedback on `function`, which the student calls `name`."""
        if failure := check_parameters(function, 1):
            return Feedback(name, [failure])
        observer = DiceObserver()
        observation = self._observe(partial(run_counts, function, name, observer), observer)
        if failures := check_helpers(observer.helpers, name):
            return Feedback(name, failures)
        if failure := self._judge(observation):
            return Feedback(name, [failure])
        run_count = sum(map(len, observation.groups))
        return Feedback(name, [], f"It is right about its battles in all {run_count} runs.")

    def _observe(
        self, run_scenario: Callable[[Scenario], Group], observer: DiceObserver
    ) -> _Observation:
        groups = []
        for scenario in STANDARD_SCENARIOS:
            groups.append(run_scenario(scenario))
            if groups[-1][-1].result.value is None:
                return _Observation(groups, Evidence())
        runs = list(chain.from_iterable(groups))
        returns_answer = partial(_returns_formula, self.answer)
        evidence = choose_evidence(
            runs, returns_answer, observer.has_die_function, observer.decorated_roles
        )

        def is_right(group: Group) -> bool:
            return all(returns_answer(run, evidence.count_outcomes(run)) for run in group)

        if not is_right(runs):
            return _Observation(groups, evidence)
        if evidence.follows_dice:
            last_group = run_every_roll(run_scenario, evidence.order, is_right)
        else:
            last_group = run_scenario(REPEATED_SCENARIO)
        if isinstance(last_group[-1].result.exception, RecursionError):
            return _Observation(groups, evidence)  # correct recursion cannot go that deep
        groups.append(last_group)
        if not evidence.follows_dice:
            return _Observation(groups, evidence, repeated_group=last_group)
        if may_select_dice(runs):
            [sample_run] = run_scenario(SELECTION_SCENARIO)
            return _Observation(groups, evidence, sample_totals=evidence.count_outcomes(sample_run))
        return _Observation(groups, evidence)

    def _judge(self, observation: _Observation) -> Failure | None:
        groups, evidence, repeated_group, sample_totals = observation
        runs = list(chain.from_iterable(groups))
        last_run = runs[-1]
        if last_run.result.value is None:
            return create_type_failure(last_run.call, last_run.result, self.requirement)
        if failure := judge_counts(runs, evidence) or judge_dice(runs, evidence):
            return failure
        if not evidence.follows_dice and not all(run.log.simulated_totals for run in runs):
            return _create_unfollowed_failure(runs[0])
        return (
            find_first_failure(partial(self._judge_value, runs, evidence), runs)
            or judge_repeats(groups)
            or _judge_variation(repeated_group)
            or judge_totals(sample_totals, (Criterion.DICE,))
        )

    def _judge_value(self, runs: list[Run], evidence: Evidence, run: Run) -> Failure | None:
        """Return a failure if `run` has the wrong result, with the mistake that explains `runs`."""
        totals = evidence.count_outcomes(run)
        if totals is None:
            return _create_unfollowed_failure(run)
        if _returns_formula(self.answer, run, totals):
            return None
        if failure := judge_scores(evidence, run):
            return failure

        def explains_runs(formula: Formula) -> bool:
            return all(
                _returns_formula(formula, each, evidence.count_outcomes(each)) for each in runs
            )

        mistake = match_mistake(self.mistakes, explains_runs)
        if mistake is None and run.call.earlier_calls:
            mistake = KEPT_STATE
        failure = create_result_failure(run.call, run.result, self.answer(totals))
        details = f"{failure.details}\n{describe_battles(run, totals, evidence)}"
        return replace(failure, details=details).attribute_to(mistake)


def _returns_formula(formula: Formula, run: Run, totals: Totals | None) -> bool:
    if totals is None or totals.battle_count == 0:
        return False
    return values_match(run.result.value, formula(totals))


def _create_unfollowed_failure(run: Run) -> Failure:
    return Failure(
        verdict=NOT_CHECKED,
        symptom="cannot be followed",
        details=(
            f"{run.call} rolled {format_die_count(run)} that the check could see, and a battle has "
            "five. Call one_battle() once for each battle."
        ),
        call=run.call,
        result=run.result,
    )


def _judge_variation(runs: Group) -> Failure | None:
    """Return a failure if `runs`, those of REPEATED_SCENARIO, all simulated the same battles."""
    if len({run.log.simulated_totals for run in runs}) != 1:
        return None
    return Failure(
        verdict="Wrong dice",
        symptom="fights the same battles in every call",
        details=(
            f"{runs[0].call} was called {len(runs)} times, and fought the same battles each time. "
            "Each call needs new dice, so it must not set a seed."
        ),
        criteria=(Criterion.DICE,),
    )


# Each key of `mistakes` is a wrong formula, from the totals t to a result.
FIGHT_BATTLES = LoopExercise(
    requirement="three totals",
    answer=lambda t: (t.attacker_wins, t.defender_wins, t.ties),
    mistakes={
        lambda t: [t.attacker_wins, t.defender_wins, t.ties]: Mistake(
            "it returns a list", "The totals are right. Leave out the [ and ]."
        ),
        lambda t: (t.defender_wins, t.attacker_wins, t.ties): Mistake(
            "the two sides' wins are swapped",
            "The two sides' wins are swapped. A score of 1 is the attacker's win.",
        ),
        lambda t: (t.attacker_wins, t.ties, t.defender_wins): Mistake(
            "the defender's wins and the ties are swapped",
            "The defender's wins and the ties are swapped. A tie scores 0.",
        ),
    },
)
ESTIMATE_TIES = LoopExercise(
    requirement="a share from 0 to 1",
    answer=lambda t: t.ties / t.battle_count,
    mistakes={
        lambda t: t.ties: Mistake(
            "it returns the number of ties",
            "That is the number of ties. What part of the battles is it?",
        ),
        lambda t: 100 * t.ties / t.battle_count: Mistake(
            "it returns a percentage", "That is a percentage. A share is between 0 and 1."
        ),
        lambda t: t.ties // t.battle_count: Mistake(
            "the share has no decimals",
            "The share has lost its decimals. Do you divide with //, or cut with int()?",
        ),
        lambda t: round(t.ties / t.battle_count, 2): Mistake(
            "the share is rounded",
            "That is the share rounded to two decimal places. Return it without rounding.",
        ),
        lambda t: t.attacker_wins / t.battle_count: Mistake(
            "it counts the attacker's wins", "That is the attacker's share of wins."
        ),
        lambda t: t.defender_wins / t.battle_count: Mistake(
            "it counts the defender's wins", "That is the defender's share of wins."
        ),
    },
)
