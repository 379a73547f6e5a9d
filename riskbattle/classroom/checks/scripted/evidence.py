"""Which battles a run fought. The best evidence that the student's code gives is used.

| The code                  | Its battles are             | Its dice are judged by            |
|---------------------------|-----------------------------|-----------------------------------|
| Calls all four utilities  | Its calls of `battle_score` | The utilities' arguments          |
| Calls only `battle_score` | Its calls of `battle_score` | Dealing them in an inferred order |
| Scores battles by itself  | Its dice, in fives          | Dealing them in an inferred order |
| Calls `simulate`          | The tally that it returns   | Nothing: they are riskbattle's    |
| Rolls unobservable dice   | What it reports             | The exact odds                    |
"""

from collections.abc import Callable, Collection, Sequence
from typing import NamedTuple

from riskbattle.battle_utils import battle_score

from .dice_order import BATCHED_ORDERS, UNBATCHED_ORDERS, DiceOrder, choose_order, list_variants
from .observations import Run, ScoreCall
from .totals import DICE_PER_BATTLE, SCORES, Roll, Totals, score_roll

SCORE_ARGUMENT_COUNT = 4
SIDE_COUNT = 2


class Evidence(NamedTuple):
    """The kinds of evidence that a student's code gives of its battles."""

    has_die_function: bool = False  # its dice are the results of a new_die_val
    has_scores: bool = False  # it calls a correct battle_score, and each call is observed
    has_hands: bool = False  # it also passes each side's observed dice to second_die
    order: DiceOrder | None = None  # inferred only without `has_hands`, and if dice come in fives

    @property
    def follows_dice(self) -> bool:
        """Whether the dice of each battle are known."""
        return self.has_hands or self.order is not None

    def deal_rolls(self, run: Run) -> list[Roll]:
        """Return the rolls of `run` in the inferred order, or no rolls if there is no order."""
        return self.order.deal(run.log.dice) if self.order else []

    def count_battles(self, run: Run) -> int | None:
        """Return the number of battles that `run` fought, or None if that was not observed."""
        if self.has_scores:
            return len(list_scored_battles(run))
        totals = self.count_outcomes(run)
        return totals.battle_count if totals else None

    def count_outcomes(self, run: Run) -> Totals | None:
        """Return the totals of the battles that `run` fought, or None if they were not observed."""
        if self.has_scores:
            scores = [battle.score for battle in list_scored_battles(run)]
            return Totals.from_scores(scores) if set(scores) <= set(SCORES) else None
        if self.order:
            return Totals.from_scores(_score_dice(run, self.order))
        return run.log.simulated_totals


def list_scored_battles(run: Run) -> Sequence[ScoreCall]:
    """Return one call of battle_score for each battle of `run`.

    Code may score a battle twice, as in an `if` and its `elif`. So if there are too many calls,
    those that repeat the previous battle are left out.
    """
    calls = run.log.score_calls
    if len(calls) <= run.requested_count:
        return calls
    battles = [calls[0]]
    for call in calls[1:]:
        if not _repeats_battle(call, battles[-1]):
            battles.append(call)
    return battles


def _repeats_battle(call: ScoreCall, battle: ScoreCall) -> bool:
    """Return whether `call` scores `battle` again: the same arguments, and no new die or hand."""
    if call.dice != battle.dice or call.die_count != battle.die_count:
        return False
    # Code that rolls all its dice first can have equal arguments in two consecutive battles.
    return set(call.hand_calls) <= set(battle.hand_calls)


def choose_evidence[R: Run](
    runs: Sequence[R],
    reports_totals: Callable[[R, Totals], bool],
    has_die_function: bool,
    decorated_roles: Collection[str] = (),
) -> Evidence:
    """Return the best evidence that `runs` give.

    `reports_totals` says whether the result or output of a run is right for some totals.
    `decorated_roles` may answer from a cache, so that some of their calls are not observed.
    """
    if "battle_score" not in decorated_roles and _has_standard_scores(runs):
        if has_die_function and "second_die" not in decorated_roles and _passes_hands(runs):
            return Evidence(has_die_function, has_scores=True, has_hands=True)
        order = infer_order_from_scores(runs, has_die_function)
        return Evidence(has_die_function, has_scores=True, order=order)
    order = _infer_order_from_results(runs, reports_totals, has_die_function)
    return Evidence(has_die_function, order=order)


def observes_every_die(runs: Sequence[Run]) -> bool:
    """Return whether each of `runs` that called battle_score was seen to roll five dice or more."""
    return all(len(run.log.dice) >= DICE_PER_BATTLE for run in runs if run.log.score_calls)


def may_select_dice(runs: Sequence[Run]) -> bool:
    """Return whether the number of unused dice differs between `runs`.

    Such code may choose its dice by their faces, as by keeping the best three of four. Every
    utility then gets valid arguments, so only the odds can show the mistake.
    """
    return len(_collect_spare_counts(runs)) > 1


def infer_order_from_scores(runs: Sequence[Run], has_die_function: bool) -> DiceOrder | None:
    """Return the order of dice that best explains what battle_score returned in `runs`.

    Return None unless each run rolled five dice for each battle, and the same number of spare dice.
    """
    scoring_runs = [run for run in runs if run.log.score_calls]
    spare_counts = _collect_spare_counts(scoring_runs)
    if len(spare_counts) != 1 or min(spare_counts) < 0:
        return None
    orders = list_variants(UNBATCHED_ORDERS + BATCHED_ORDERS, has_die_function, spare_counts)
    return choose_order(scoring_runs, orders, explains_scores)


def explains_scores(order: DiceOrder, run: Run) -> bool:
    """Return whether the dice of `run`, dealt in `order`, give what battle_score returned."""
    return _score_dice(run, order) == [battle.score for battle in list_scored_battles(run)]


def _has_standard_scores(runs: Sequence[Run]) -> bool:
    """Return whether `runs` call a battle_score, and its results mean what the assignment says.

    A program may be right about its battles although its battle_score has a scale of its own.
    """
    calls = [call for run in runs for call in run.log.score_calls]
    return bool(calls) and all(map(_is_standard_score, calls))


def _is_standard_score(call: ScoreCall) -> bool:
    if len(call.dice) != SCORE_ARGUMENT_COUNT:
        return False
    attacker_highest, attacker_second, defender_highest, defender_second = call.dice
    if attacker_highest < attacker_second or defender_highest < defender_second:
        return True  # the caller is at fault, and the assignment defines no result
    return call.score == battle_score(*call.dice)


def _passes_hands(runs: Sequence[Run]) -> bool:
    """Return whether every die is observed, and second_die is called for each side of a battle."""
    battles = [battle for run in runs for battle in list_scored_battles(run)]
    hand_calls = [call for battle in battles for call in battle.hand_calls]
    second_die_calls = [call for call in hand_calls if call.role == "second_die"]
    return observes_every_die(runs) and len(second_die_calls) >= SIDE_COUNT * len(battles)


def _infer_order_from_results[R: Run](
    runs: Sequence[R], reports_totals: Callable[[R, Totals], bool], has_die_function: bool
) -> DiceOrder | None:
    """Return the order of dice that best explains `runs`, or None if dice do not come in fives."""
    rolling_runs = [run for run in runs if run.log.dice]
    spare_counts = _list_spare_counts(rolling_runs)
    if not spare_counts:
        return None

    def explains(order: DiceOrder, run: R) -> bool:
        scores = _score_dice(run, order)
        returned_scores = [battle.score for battle in run.log.battle_calls]
        return scores == returned_scores or reports_totals(run, Totals.from_scores(scores))

    orders = list_variants(UNBATCHED_ORDERS + BATCHED_ORDERS, has_die_function, spare_counts)
    return choose_order(rolling_runs, orders, explains)


def _list_spare_counts(runs: Sequence[Run]) -> list[int]:
    """Return each number of spare dice that leaves the dice of every run in fives."""
    die_counts = [len(run.log.dice) for run in runs]
    remainders = {die_count % DICE_PER_BATTLE for die_count in die_counts}
    if len(remainders) != 1 or max(die_counts) < DICE_PER_BATTLE:
        return []
    # Five more dice than a count needs are another battle, unless the results leave them out.
    surpluses = {_count_spare_dice(run, run.requested_count) for run in runs}
    if len(surpluses) == 1 and min(surpluses) > 0:
        return [*remainders, *surpluses]
    return [*remainders]


def _collect_spare_counts(runs: Sequence[Run]) -> set[int]:
    """Return each number of unused dice among those of `runs` that called battle_score."""
    scoring_runs = [run for run in runs if run.log.score_calls]
    return {_count_spare_dice(run, len(list_scored_battles(run))) for run in scoring_runs}


def _count_spare_dice(run: Run, battle_count: int) -> int:
    return len(run.log.dice) - DICE_PER_BATTLE * battle_count


def _score_dice(run: Run, order: DiceOrder) -> list[int]:
    return [score_roll(roll) for roll in order.deal(run.log.dice)]
