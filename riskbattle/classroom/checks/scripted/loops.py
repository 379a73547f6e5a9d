"""The lessons' exercises on one loop: add_up_counts, fight_battles and estimate_ties."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import pairwise

from riskbattle.tracing.introspection import Function

from ..failures import (
    NOT_CHECKED,
    Call,
    Failure,
    check_parameters,
    create_failure,
    find_first,
    match_mistake,
)
from ..feedback import Feedback
from ..helpers import check_helpers
from ..hints import STATE_HINT
from ..matching import matches
from . import battles
from .script import DiceScript, Run, get_step_limit, run_calls

TYPED_COUNTS = [(5, -1), (5, 20, -1), (-1,), (1, 1, 300, 4_000, -1), (*range(2, 40), -1)]
# Each mistake takes all that is typed.
WRONG_SUMS: dict[Function, str] = {
    sum: "The -1 is added in too. The sentinel is a signal: test it before you use it.",
    lambda typed: sum(typed[1:]): (
        "The first count is left out, and the -1 is added in. Work first, then ask again."
    ),
    lambda typed: sum(typed[-2:-1]): "That is the last count alone. Is each added to the total?",
    lambda typed: len(typed) - 1: "That is how many counts were typed, not their sum.",
}


def check_add_up_counts(function: Function, name: str) -> Feedback:
    if failures := check_parameters(function, 0):
        return Feedback(name, failures)

    def converse(*scripts: Sequence[int]) -> Run:
        runs = [Run(Call(function, name, input_lines=typed)) for typed in scripts]
        return _run_in_a_row(runs, None)[-1]

    def is_match(mistake: Function) -> bool:
        return all(matches(run.result.value, mistake(typed)) for typed, run in trials)

    trials = [(typed, converse(typed)) for typed in TYPED_COUNTS]
    for typed, run in *trials, (TYPED_COUNTS[1], converse(*TYPED_COUNTS[:2])):
        if not matches(run.result.value, expected := sum(typed[:-1])):
            hint = STATE_HINT if run.call.earlier_calls else match_mistake(WRONG_SUMS, is_match)
            failure = create_failure(run.call, run.result, expected)
            return Feedback(name, [replace(failure, hint=hint)])
    return Feedback(name, [], f"It is right in all {len(trials)} conversations, and -1 ends it.")


@dataclass(frozen=True)
class BattleExercise:
    """`answer` and `mistakes` take the attacker's wins, the defender's wins and the ties."""

    required: str
    answer: Function
    mistakes: Mapping[Function, str]

    def check_function(self, function: Function, name: str) -> Feedback:
        if failures := check_parameters(function, 1):
            return Feedback(name, failures)
        script, crashes = DiceScript(), []

        def create_run(count: int, dice: Sequence[int]) -> Run:
            return Run(Call(function, name, (count,), limit=get_step_limit(count)), count, dice)

        def run_script(counts: Sequence[int], dice: Sequence[int]) -> list[Run]:
            runs = _run_in_a_row([create_run(count, dice) for count in counts], script)
            if runs[-1].result.value is None:
                crashes.append(runs.pop())
            return runs

        groups = battles.run_battles(run_script, partial(_has_value, self.answer), script)
        if failures := check_helpers(script.helpers, name):
            return Feedback(name, failures)
        if crashes:
            run = crashes[-1]
            return Feedback(name, [create_failure(run.call, run.result, 0, self.required)])
        runs = [run for group in groups for run in group]
        if failure := self._check_runs(runs) or battles.check_repeats([[run] for run in runs]):
            return Feedback(name, [failure])
        return Feedback(name, [], f"It is right about its battles in all {len(runs)} runs.")

    def _check_runs(self, runs: list[Run]) -> Failure | None:
        if not all(run.counts for run in runs):
            call, dice = runs[0].call, battles.format_dice_count(runs[0])
            details = f"{call} rolled {dice} that the check could see, and a battle has five. "
            details += "Call one_battle() once for each battle."
            return Failure(NOT_CHECKED, "cannot be followed", details, call, runs[0].result)
        check_value = partial(self._check_value, runs)
        return find_first(battles.check_count, runs) or find_first(check_value, runs)

    def _check_value(self, runs: list[Run], run: Run) -> Failure | None:
        if _has_value(self.answer, run):
            return None
        hint = match_mistake(self.mistakes, lambda wrong: all(_has_value(wrong, r) for r in runs))
        hint = hint or (STATE_HINT if run.call.earlier_calls else "")
        failure = create_failure(run.call, run.result, self.answer(*run.counts or ()))
        details = f"{failure.details}\n{battles.describe_battles(run)}"
        return battles.check_scores(run) or replace(failure, details=details, hint=hint)


def _has_value(reference: Function, run: Run) -> bool:
    counts = run.counts or ()
    return sum(counts) > 0 and matches(run.result.value, reference(*counts))


def _run_in_a_row(runs: list[Run], script: DiceScript | None) -> list[Run]:
    """Make the calls of `runs`. Each run's Call then includes those before it."""
    runs = run_calls(runs, script)
    for earlier, run in pairwise(runs):
        run.call = replace(
            run.call,
            earlier_calls=[*earlier.call.earlier_calls, earlier.call.arguments],
            input_lines=[*earlier.call.input_lines, *run.call.input_lines],
            dice=earlier.call.dice + run.call.dice,
        )
    return runs


FIGHT_BATTLES = BattleExercise(
    required="three totals",
    answer=lambda won, lost, tied: (won, lost, tied),
    mistakes={
        lambda won, lost, tied: [won, lost, tied]: "The totals are right. Leave out the [ and ].",
        lambda won, lost, tied: (lost, won, tied): (
            "The two sides' wins have changed places. A score of 1 is the attacker's win."
        ),
        lambda won, lost, tied: (won, tied, lost): (
            "The defender's wins and the ties have changed places. A tie scores 0."
        ),
    },
)
ESTIMATE_TIES = BattleExercise(
    required="a share from 0 to 1",
    answer=lambda won, lost, tied: tied / (won + lost + tied),
    mistakes={
        lambda won, lost, tied: tied: "That is the number of ties. What part of the battles is it?",
        lambda won, lost, tied: 100 * tied / (won + lost + tied): (
            "That is a percentage. A share runs from 0 to 1."
        ),
        lambda won, lost, tied: tied // (won + lost + tied): (
            "The share has lost its decimals. Do you divide with //, or cut with int()?"
        ),
        lambda won, lost, tied: round(tied / (won + lost + tied), 2): (
            "That is the share rounded to two places. Return it as it is."
        ),
        lambda won, lost, tied: won / (won + lost + tied): "That is the attacker's share of wins.",
        lambda won, lost, tied: lost / (won + lost + tied): "That is the defender's share of wins.",
    },
)
