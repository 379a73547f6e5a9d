"""Step 5: whether each battle is scored on five new dice."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from functools import cache, partial
from itertools import batched, chain
from typing import NamedTuple

from riskbattle.common.formatting import format_count
from riskbattle.tracing.results import format_call

from ...criteria import Criterion
from ...failures import Failure, Mistake, find_first_failure, indent_lines
from ..evidence import (
    SCORE_ARGUMENT_COUNT,
    Evidence,
    explains_scores,
    infer_order_from_scores,
    list_scored_battles,
    observes_every_die,
)
from ..observations import HandCall, Run, ScoreCall
from ..totals import (
    ATTACKER_DIE_COUNT,
    DEFENDER_DIE_COUNT,
    DICE_PER_BATTLE,
    SCORES,
    Roll,
    format_dice,
    score_roll,
)
from .wording import attach_run, describe_roll, format_die_count

MIN_ROLLS_TO_PROVE_REPEATS = 20
MAX_LISTED_HAND_CALLS = 4
LOWEST_FACE = 1
REUSES_DICE = Mistake(
    "the dice are rolled outside the counted loop",
    "It scores the same five dice each time. Roll them inside the counted loop.",
)


class _Hand(NamedTuple):
    """One side's dice, as far as they decide a battle."""

    die_count: int
    highest: int
    second: int


def judge_dice(runs: Sequence[Run], evidence: Evidence) -> Failure | None:
    """Return a failure if battle_score did not get the two highest of each side's new dice."""
    if not evidence.has_scores or not observes_every_die(runs):
        return None
    if failure := find_first_failure(_judge_die_count, runs):
        return failure
    if not evidence.has_hands:
        return find_first_failure(partial(judge_scores, evidence), runs)
    failure = find_first_failure(_judge_hands, runs) or find_first_failure(_judge_faces, runs)
    if failure and _has_right_scores(runs):
        return None  # it uses the utilities in an unusual way, with the right results
    return failure


def judge_scores(evidence: Evidence, run: Run) -> Failure | None:
    """Return a failure if a score in `run` is not that of its dice, in the inferred order."""
    battles = list_scored_battles(run) if evidence.has_scores else run.log.battle_calls
    rolls = evidence.deal_rolls(run)
    if len(battles) != len(rolls):
        return None
    for battle, roll in zip(battles, rolls):
        if battle.score in SCORES and battle.score != score_roll(roll):
            call_text = format_call(battle.name, battle.dice)
            details = f"{describe_roll(roll)}\nBut {call_text} gave {battle.score}."
            if battle.dice:
                details += f" {_describe_expected_call(battle, roll)}"
            diagnosis = f"{call_text} for {format_dice(roll.attacker + roll.defender)}"
            return _create_failure(run, "gives a battle the wrong score", details, diagnosis)
    return None


def judge_repeats(groups: Sequence[Sequence[Run]]) -> Failure | None:
    """Return a failure if the dice repeat, as they do when a seed is set again and again.

    Each of `groups` has runs that were made in a row. A long group must prove it, since a short one
    may repeat by chance. The first group that has it is then shown.
    """
    repeating_groups = [runs for runs in groups if _has_repeated_rolls(runs)]
    if all(len(_list_rolls(runs)) < MIN_ROLLS_TO_PROVE_REPEATS for runs in repeating_groups):
        return None
    runs = repeating_groups[0]
    rolls = _list_rolls(runs)
    distinct_text = format_count(len(set(rolls)), "different roll")
    details = (
        f"{runs[-1].call} rolled five dice {len(rolls):,} times in all, with only {distinct_text}."
    )
    return _create_failure(runs[-1], "rolls the same dice again", details)


def _list_rolls(runs: Sequence[Run]) -> list[tuple[int, ...]]:
    """Return the dice of `runs` in fives, whether or not each five was a battle."""
    rolls: list[tuple[int, ...]] = []
    for run in runs:
        rolls += batched(run.log.dice, DICE_PER_BATTLE, strict=False)
    return [roll for roll in rolls if len(roll) == DICE_PER_BATTLE]


def _has_repeated_rolls(runs: Sequence[Run]) -> bool:
    rolls = _list_rolls(runs)
    return bool(rolls) and 2 * len(set(rolls)) <= len(rolls)


def _judge_die_count(run: Run) -> Failure | None:
    battles = list_scored_battles(run)
    if len(run.log.dice) >= DICE_PER_BATTLE * len(battles):
        return None
    calls = [format_call(battle.name, battle.dice) for battle in battles[:2]]
    details = (
        f"It scored {len(battles):,} battles, but rolled only {format_die_count(run)}. Each "
        f"battle needs five new dice. Its first calls were:{indent_lines(calls)}"
    )
    failure = _create_failure(run, "uses the same dice in two battles", details)
    if len(run.log.dice) == DICE_PER_BATTLE:
        return failure.attribute_to(REUSES_DICE)
    return failure


def _judge_hands(run: Run) -> Failure | None:
    """Return a failure for a score whose arguments are not from hands that second_die got."""
    unscored_hands: dict[_Hand, int] = defaultdict(int)
    for number, battle in enumerate(list_scored_battles(run), 1):
        for call in battle.hand_calls:
            if call.role == "second_die":
                for hand in _read_hands(call.dice):
                    unscored_hands[hand] += 1
        for hand in _read_scored_hands(battle.dice):
            if unscored_hands[hand] == 0:
                return _create_hands_failure(run, number, battle)
            unscored_hands[hand] -= 1
    return None


@cache
def _read_hands(dice: tuple[int, ...]) -> list[_Hand]:
    """Return the hands that the arguments `dice` may stand for."""
    if len(dice) < DEFENDER_DIE_COUNT:
        return []
    *_, second, highest = sorted(dice)
    hands = [_Hand(len(dice), highest, second)]
    if dice[DEFENDER_DIE_COUNT:] == (LOWEST_FACE,):  # this may be a parameter's default value
        hands.append(_Hand(DEFENDER_DIE_COUNT, highest, second))
    return hands


@cache
def _read_scored_hands(dice: tuple[int, ...]) -> list[_Hand]:
    """Return the two hands that `dice`, the arguments of battle_score, stand for."""
    if len(dice) != SCORE_ARGUMENT_COUNT:  # one was no int, so the hands are unknown
        return []
    attacker_highest, attacker_second, defender_highest, defender_second = dice
    return [
        _Hand(ATTACKER_DIE_COUNT, attacker_highest, attacker_second),
        _Hand(DEFENDER_DIE_COUNT, defender_highest, defender_second),
    ]


def _create_hands_failure(run: Run, number: int, battle: ScoreCall) -> Failure:
    score_text = format_call(battle.name, battle.dice)
    if roll := _find_only_roll(battle.hand_calls):
        details = (
            f"In battle {number:,}, the attacker had {format_dice(roll.attacker)} and the defender "
            f"had {format_dice(roll.defender)}.\nIt called {score_text}. "
            f"{_describe_expected_call(battle, roll)}"
        )
        diagnosis = f"{score_text} for {format_dice(roll.attacker + roll.defender)}"
        return _create_failure(run, f"gives {battle.name} the wrong dice", details, diagnosis)
    hand_calls = battle.hand_calls[-MAX_LISTED_HAND_CALLS:]
    hand_texts = [format_call(call.name, call.dice) for call in hand_calls]
    details = (
        f"In battle {number:,}, it made these calls:{indent_lines([*hand_texts, score_text])}\n"
        "biggest_die and second_die must get the same three dice for the attacker, and the same "
        "two for the defender."
    )
    symptom = "gives biggest_die or second_die the wrong dice"
    return _create_failure(run, symptom, details, ", ".join(hand_texts))


def _find_only_roll(hand_calls: Sequence[HandCall]) -> Roll | None:
    """Return the roll, if `hand_calls` all got the same three dice or the same two."""
    hands = {tuple(sorted(call.dice)): call.dice for call in hand_calls}
    hands_by_size = sorted(hands.values(), key=len, reverse=True)
    if list(map(len, hands_by_size)) != [ATTACKER_DIE_COUNT, DEFENDER_DIE_COUNT]:
        return None
    return Roll(*hands_by_size)


def _judge_faces(run: Run) -> Failure | None:
    """Return a failure if battle_score got some face more often than `run` rolled it."""
    battles = list_scored_battles(run)
    scored_faces = Counter(chain.from_iterable(battle.dice for battle in battles))
    overused_faces = scored_faces - Counter(run.log.dice)
    if not overused_faces:
        return None
    face = min(overused_faces)
    details = (
        f"The number {face} was on {run.log.dice.count(face):,} of the dice that it rolled, but on "
        f"{scored_faces[face]:,} of the dice that it passed to {battles[0].name}. Each die belongs "
        "to one side of one battle."
    )
    return _create_failure(run, "scores a die twice, or one that it did not roll", details)


def _has_right_scores(runs: Sequence[Run]) -> bool:
    """Return whether some order of the dice gives every score in `runs`."""
    order = infer_order_from_scores(runs, has_die_function=True)
    return order is not None and all(explains_scores(order, run) for run in runs)


def _describe_expected_call(battle: ScoreCall, roll: Roll) -> str:
    attacker = sorted(roll.attacker, reverse=True)
    defender = sorted(roll.defender, reverse=True)
    expected_text = format_call(battle.name, attacker[:2] + defender)
    if battle.caller_name.startswith("<"):  # such as <module> or <genexpr>
        return f"That call should be {expected_text}."
    return f"In {battle.caller_name}, that call should be {expected_text}."


def _create_failure(run: Run, symptom: str, details: str, diagnosis: str = "") -> Failure:
    failure = Failure(
        verdict="Wrong dice",
        symptom=symptom,
        diagnosis=diagnosis,
        details=details,
        criteria=(Criterion.DICE,),
    )
    # No printed line is wrong, so the transcript needs only the count.
    return attach_run(failure, run, "the dice are wrong in this run", max_line_count=1)
