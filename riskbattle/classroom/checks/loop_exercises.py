"""Lesson exercises on one loop: add_up_counts, fight_battles and estimate_ties."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial

from riskbattle.classroom.checks import evidence
from riskbattle.classroom.checks.battle_log import BattleLog, BattleObserver, get_step_limit
from riskbattle.classroom.checks.evidence import WORKED_ROLLS, Run
from riskbattle.classroom.checks.failures import SEED, Call, CheckFailure, Kind
from riskbattle.classroom.checks.feedback import Feedback
from riskbattle.classroom.checks.helpers import check_helpers
from riskbattle.classroom.checks.hints import STATE_HINT
from riskbattle.classroom.checks.matching import check_parameters, create_failure, matches
from riskbattle.common.statistics import fits_chances
from riskbattle.odds import Counts, exact_odds
from riskbattle.tracing.introspection import Function
from riskbattle.tracing.monitor import Monitor
from riskbattle.tracing.results import CallResult

TYPED_COUNTS = [(5, -1), (5, 20, -1), (-1,), (1, 1, 300, 4_000, -1), (*range(2, 40), -1)]
# Each function takes all that is typed.
WRONG_SUMS: dict[Function, str] = {
    sum: "The -1 is added in too. The sentinel is a signal: test it before you use it.",
    lambda typed: sum(typed[1:]): (
        "The first count is left out, and the -1 is added in. Work first, then ask again."
    ),
    lambda typed: sum(typed[-2:-1]): "That is the last count alone. Is each added to the total?",
    lambda typed: len(typed) - 1: "That is how many counts were typed, not their sum.",
}
LONG_COUNT = 211


def check_add_up_counts(function: Function, name: str) -> Feedback:
    call = Call(function, name)
    if failures := check_parameters(call, 0):
        return Feedback(name, failures)
    results = _converse(function, TYPED_COUNTS)
    if all(map(_is_sum, results, TYPED_COUNTS)):
        message = f"It is right in all {len(TYPED_COUNTS)} conversations, and -1 ends it."
        return Feedback(name, [], message)
    separate_results = [_converse(function, [typed])[0] for typed in TYPED_COUNTS]
    values = [result.value for result in separate_results]
    hints = [hint for f, hint in WRONG_SUMS.items() if matches(values, list(map(f, TYPED_COUNTS)))]
    for result, typed in zip(separate_results, TYPED_COUNTS, strict=True):
        if not _is_sum(result, typed):
            failure = create_failure(replace(call, input_lines=typed), result, sum(typed[:-1]))
            return Feedback(name, [replace(failure, hint="".join(hints))])
    index = list(map(_is_sum, results, TYPED_COUNTS)).index(False)
    call = replace(call, input_lines=sum(TYPED_COUNTS[: index + 1], ()), earlier_calls=[()] * index)
    failure = create_failure(call, results[index], sum(TYPED_COUNTS[index][:-1]))
    return Feedback(name, [replace(failure, hint=STATE_HINT)])


def _converse(function: Function, conversations: Sequence[Sequence[int]]) -> list[CallResult]:
    results = []
    with Monitor(function) as monitor:
        for typed in conversations:
            monitor.input_lines = iter(typed)
            results.append(monitor.call(function))
    return results


def _is_sum(result: CallResult, typed: Sequence[int]) -> bool:
    return matches(result.value, sum(typed[:-1]))


@dataclass(frozen=True)
class CountedLoopExercise:
    """`answer` and `mistakes` take the attacker's wins, the defender's wins and the ties."""

    required: str
    answer: Function
    mistakes: Mapping[Function, str]

    def check_function(self, function: Function, name: str) -> Feedback:
        call, observer = Call(function, name), BattleObserver()
        if failures := check_parameters(call, 1):
            return Feedback(name, failures)
        run_call = partial(self._run_call, call, observer)
        runs = []
        for count, dice, earlier_counts in [
            *((1, roll, ()) for roll in WORKED_ROLLS),
            (2, None, ()),
            (3, sum(WORKED_ROLLS, ()), ()),
            (1, sum(WORKED_ROLLS, ()), (2,)),
            (7, None, ()),
            (LONG_COUNT, None, ()),
        ]:
            runs.append(run_call(count, dice, earlier_counts))
            if runs[-1].result.value is None:
                break
        if failures := check_helpers(observer.helpers.values(), name):
            return Feedback(name, failures)
        failure = self._find_failure(runs)
        is_scored_inline = runs[-1].rolls and not runs[-1].log.scores["battle_score"]
        is_example_long = failure and failure.call is runs[-1].call and runs[-1].rolls
        if is_example_long or (is_scored_inline and not failure):
            failure = self._try_chosen_rolls(runs, run_call) or failure
        message = f"It is right about its battles in all {len(runs)} runs."
        return Feedback(name, [failure] if failure else [], message)

    def _run_call(
        self,
        call: Call,
        observer: BattleObserver,
        count: int,
        dice: Sequence[int] | None,
        earlier_counts: Sequence[int] = (),
    ) -> Run:
        call = replace(call, arguments=(count,), dice=dice, limit=get_step_limit(count))
        call = replace(call, earlier_calls=[(earlier,) for earlier in earlier_counts])
        with Monitor(call.function, SEED, observer=observer, dice=dice) as monitor:
            for arguments in call.list_arguments():
                observer.log = BattleLog()
                result = monitor.call(call.function, arguments, call.limit)
        return Run(call, count, observer.log, result, partial(self._is_answer, result.value))

    def _is_answer(self, value: object, counts: Counts) -> bool:
        return sum(counts) > 0 and matches(value, self.answer(*counts))

    def _try_chosen_rolls(self, runs: list[Run], run_call: Function) -> CheckFailure | None:
        """Fight every pair of hands. If that fails, look for one battle that shows why."""
        rolls = evidence.list_chosen_rolls()
        long_run = run_call(len(rolls), [die for roll in rolls for die in roll])
        if not (failure := self._find_failure([*runs, long_run])):
            runs.append(long_run)
            return None
        single_runs = [run_call(1, roll) for roll in rolls]
        return self._find_failure([*single_runs, *runs]) or failure

    def _find_failure(self, runs: list[Run]) -> CheckFailure | None:
        for run in runs:
            if run.result.value is None:
                return create_failure(run.call, run.result, required=self.required)
        evidence.infer_counts(runs)
        longest = max(runs, key=lambda run: run.count)
        if longest.counts is None:
            return CheckFailure(Kind.UNOBSERVED, runs[0].call, result=runs[0].result)
        failure = (
            evidence.check_count(runs)
            or evidence.check_scores(runs)
            or evidence.check_repeats([[run] for run in runs])
            or self._check_values(runs)
        )
        is_natural = longest.call.dice is None
        if not failure and is_natural and not fits_chances(longest.counts, exact_odds().shares):
            return CheckFailure(Kind.WRONG_ODDS, longest.call, actual=longest.counts)
        return failure

    def _check_values(self, runs: list[Run]) -> CheckFailure | None:
        observed = [(run, run.counts) for run in runs if run.counts]
        wrong = [(run, counts) for run, counts in observed if not run.is_consistent(counts)]
        if not wrong:
            return None
        hints = [
            hint
            for mistake, hint in self.mistakes.items()
            if all(matches(run.result.value, mistake(*counts)) for run, counts in observed)
        ]
        if all(run.call.earlier_calls for run, _ in wrong):
            hints = [STATE_HINT]
        run, counts = wrong[0]
        failure = create_failure(run.call, run.result, self.answer(*counts), **run.get_context())
        return replace(failure, hint=hints[0] if len(hints) == 1 else "")


FIGHT_BATTLES = CountedLoopExercise(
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
ESTIMATE_TIES = CountedLoopExercise(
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
