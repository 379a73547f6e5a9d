"""What the logged dice and scores prove about the battles of some runs.

For each run the counts are confirmed, contradicted or unavailable. A contradiction is final; only
unavailable counts are left to a statistical test.
"""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cache
from itertools import combinations, combinations_with_replacement, cycle, permutations, product
from typing import Any, NamedTuple

from riskbattle.classroom.checks.battle_log import BattleLog, Score, find_die_source
from riskbattle.classroom.checks.die_exercise import is_fair
from riskbattle.classroom.checks.failures import Call, CheckFailure, Criterion, Kind, Roll
from riskbattle.classroom.checks.input_grid import FACES
from riskbattle.odds import Counts
from riskbattle.tracing.results import CallResult

MIN_BATTLES_FOR_REPEATS = 100
# The assignment's three worked battles: a win for the attacker, a tie, and a win for the defender.
WORKED_ROLLS = (1, 5, 4, 4, 2), (4, 3, 4, 2, 4), (3, 4, 3, 5, 3)


class Arrangement(NamedTuple):
    """How a sequence of dice is dealt into battles."""

    groups: tuple[int, ...]  # each group of dice is rolled for every battle before the next group
    attacker: tuple[int, ...]  # the indices, among a battle's five dice, of the attacker's

    def deal(self, dice: list[int]) -> list[Roll]:
        battle_count, start = len(dice) // 5, 0
        columns: list[list[int]] = []
        for size in self.groups:
            end = start + size * battle_count
            columns += [dice[start + offset : end : size] for offset in range(size)]
            start = end
        attacker = [columns[index] for index in self.attacker]
        defender = [columns[index] for index in range(5) if index not in self.attacker]
        return list(zip(zip(*attacker, strict=True), zip(*defender, strict=True), strict=True))


ARRANGEMENTS = [
    Arrangement(groups, attacker)
    for groups in [(5,), (3, 2), (2, 3), (1, 1, 1, 1, 1)]
    for attacker in combinations(range(5), 3)
]


@dataclass
class Run:
    """One count of battles that the student's code was asked for."""

    call: Call
    count: int
    log: BattleLog
    result: CallResult = field(default_factory=CallResult)
    is_consistent: Callable[[Counts], bool] = lambda counts: False  # with what the code reported
    # `infer_counts` sets the rest.
    counts: Counts | None = None
    rolls: list[Roll] = field(default_factory=list)
    scores: list[Score] = field(default_factory=list)

    def create_failure(
        self,
        kind: Kind,
        expected: Any,
        actual: Any,
        *criteria: Criterion,
        hint: str = "",
        **context: Any,
    ) -> CheckFailure:
        context = self.get_context() | context
        return CheckFailure(kind, self.call, expected, actual, self.result, criteria, hint, context)

    def get_context(self) -> dict[str, Any]:
        is_single_roll = len(self.rolls) == 1 and not self.scores
        return {
            "count": self.count,
            "counts": self.counts,
            "is_observed": self.counts is not None,
            "roll": self.rolls[0] if is_single_roll else None,
        }


@cache
def score_roll(attacker: tuple[int, ...], defender: tuple[int, ...]) -> int:
    pairs = zip(sorted(attacker, reverse=True), sorted(defender, reverse=True), strict=False)
    return sum(attacker_die > defender_die for attacker_die, defender_die in pairs) - 1


@cache
def list_chosen_rolls(attacker_size: int = 3, defender_size: int = 2) -> list[tuple[int, ...]]:
    """Return each pair of hands once, lowest dice first, with the order of the dice varied."""
    attacker, defender = (
        [
            cycle(dict.fromkeys(permutations(hand)))
            for hand in combinations_with_replacement(FACES, size)
        ]
        for size in (attacker_size, defender_size)
    )
    return sorted((next(a) + next(d) for a, d in product(attacker, defender)), key=sum)


def infer_counts(runs: Sequence[Run]) -> None:
    """Set the true `counts` of each run, from its dice or else from the scores it was given."""
    source = find_die_source([run.log for run in runs])
    dice = [run.log.draws[source] if source else [] for run in runs]
    if not source or any(len(each) % 5 for each in dice):
        dice = []
    scores = _select_scores(runs, dice)
    for run in runs:
        run.counts, run.rolls, run.scores = None, [], []

    for arrangement in ARRANGEMENTS if dice else []:
        deals = zip(runs, map(arrangement.deal, dice), strict=True)
        if all(run.is_consistent(_count_rolls(rolls)) for run, rolls in deals):
            _assign_rolls(runs, dice, arrangement)
            return
    if any(run.log.tallies for run in runs) and not scores:
        for run in runs:
            frequencies = [(0, 0, 0), *(tally.frequencies for tally in run.log.tallies)]
            won, lost, tied = map(sum, zip(*frequencies, strict=True))
            run.counts = won, lost, tied
        return
    sizes = list(map(len, scores)) if scores else [run.count for run in runs]
    if dice and [len(each) // 5 for each in dice] == sizes:
        _assign_rolls(runs, dice, _choose_arrangement(runs, dice, scores))
    for run, run_scores in zip(runs, scores, strict=False):
        run.scores, run.counts = run_scores, _count_scores([score.value for score in run_scores])


def check_count(runs: Sequence[Run]) -> CheckFailure | None:
    for run in runs:
        if run.counts and sum(run.counts) != run.count:
            return run.create_failure(Kind.WRONG_COUNT, run.count, sum(run.counts), Criterion.COUNT)
    return None


def check_scores(runs: Sequence[Run]) -> CheckFailure | None:
    """Find a battle whose score is not that of the five dice rolled for it."""
    for run in runs:
        for roll, score in zip(run.rolls, run.scores, strict=False):
            if score.value != (expected := score_roll(*roll)):
                context: dict[str, Any] = {"roll": roll, "scorer": (score.name, score.arguments)}
                kind = Kind.WRONG_SCORE
                return run.create_failure(kind, expected, score.value, Criterion.DICE, **context)
    return None


def check_repeats(groups: Sequence[Sequence[Run]]) -> CheckFailure | None:
    """If a long group of runs repeats its rolls, return the first group that shows it."""
    found = []
    for runs in groups:
        rolls = [roll for run in runs for roll in run.rolls]
        if rolls and 2 * len(set(rolls)) <= len(rolls):
            kind, criterion = Kind.REPEATED_DICE, Criterion.DICE
            found.append(runs[-1].create_failure(kind, len(rolls), len(set(rolls)), criterion))
    return found[0] if any(each.expected >= MIN_BATTLES_FOR_REPEATS for each in found) else None


def has_fair_dice(runs: Sequence[Run]) -> bool:
    """Return whether every battle's dice were seen, and their faces are equally likely."""
    dice = [die for run in runs for roll in run.rolls for hand in roll for die in hand]
    return bool(dice) and is_fair(dice)


def _select_scores(runs: Sequence[Run], dice: list[list[int]]) -> list[list[Score]]:
    """Return each run's scores, if some function was provably called once for each battle."""
    for role in "battle_score", "one_battle":
        scores = [run.log.scores[role] for run in runs]
        sizes = list(map(len, scores))
        is_once_each = (
            role == "one_battle"
            or sizes == [run.count for run in runs]
            or sizes == [len(each) // 5 for each in dice]
        )
        values = {score.value for run_scores in scores for score in run_scores}
        if is_once_each and values and values <= {1, 0, -1}:
            return scores
    return []


def _choose_arrangement(
    runs: Sequence[Run], dice: list[list[int]], scores: list[list[Score]]
) -> Arrangement:
    """Return the arrangement that explains the most scores, or else the most runs."""

    def iterate_agreements(arrangement: Arrangement) -> Iterator[bool]:
        for index, rolls in enumerate(map(arrangement.deal, dice)):
            if scores:
                for roll, score in zip(rolls, scores[index], strict=True):
                    yield score_roll(*roll) == score.value
            else:
                yield runs[index].is_consistent(_count_rolls(rolls))

    if all(iterate_agreements(ARRANGEMENTS[0])):
        return ARRANGEMENTS[0]
    return max(ARRANGEMENTS, key=lambda arrangement: sum(iterate_agreements(arrangement)))


def _assign_rolls(runs: Sequence[Run], dice: list[list[int]], arrangement: Arrangement) -> None:
    for run, rolls in zip(runs, map(arrangement.deal, dice), strict=True):
        run.rolls, run.counts = rolls, _count_rolls(rolls)


def _count_rolls(rolls: list[Roll]) -> Counts:
    return _count_scores([score_roll(*roll) for roll in rolls])


def _count_scores(scores: Sequence[int | None]) -> Counts:
    counts = Counter(scores)
    return counts[1], counts[-1], counts[0]
