"""The check of new_die_val: many rolls, tested for type, range, independence and fairness."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from itertools import product
from typing import NamedTuple

from riskbattle.common.statistics import (
    FALSE_POSITIVE_RATE,
    HINT_SIGNIFICANCE,
    fits_chances,
    is_significant,
)
from riskbattle.common.validation import is_integer
from riskbattle.tracing.introspection import Function
from riskbattle.tracing.monitor import Monitor
from riskbattle.tracing.results import CallResult
from riskbattle.tracing.values import format_value

from .calls import SEED, Call
from .criteria import Criterion
from .failures import Failure, Mistake, check_parameters, create_type_failure, match_mistake
from .feedback import Feedback
from .hints import FLOAT_RESULT
from .matching import coerce_integer
from .utility_exercises import FACES

ROLL_COUNT = 12_000
LAGS = range(1, 6)  # each roll is compared with those this many rolls later
PERIOD_LENGTH = 20  # fair dice repeat a sequence this long in ROLL_COUNT with chance under 1e-11

WRONG_RANGE = Mistake(
    "its random call has the wrong limits",
    "What are the lowest and highest values that your random call can give? "
    "Some functions include their upper limit, and some do not.",
)
# Each known mistake is a wrong die, given as the numbers on its faces.
WRONG_DICE: dict[tuple[int, ...], Mistake] = {
    (1, 2, 3, 4, 5): WRONG_RANGE,
    (0, 1, 2, 3, 4, 5): WRONG_RANGE,
    (0, 1, 2, 3, 4, 5, 6): WRONG_RANGE,
    (1, 2, 3, 4, 5, 6, 7): WRONG_RANGE,
    (1, 2, 2, 3, 3, 4, 4, 5, 5, 6): Mistake(
        "it rounds a random float",
        "1 and 6 come half as often as the other faces, as they do with round().",
    ),
}


class _Sample(NamedTuple):
    """The observed rolls. A value such as 5.0 or "5" is kept as the int that it stands for."""

    rolls: list[int]  # fewer than ROLL_COUNT if a result stood for no int
    mistyped_results: dict[int, CallResult]  # those that were not ints, by index


def check_die(function: Function, name: str) -> Feedback:
    """Return the feedback on `function`, a new_die_val that the student calls `name`."""
    if failure := check_parameters(function, 0):
        return Feedback(name, [failure])
    call = Call(function, name)
    sample = _roll_sample(function)
    if len(sample.rolls) < ROLL_COUNT:
        return Feedback(name, [_create_type_failure(call, sample, len(sample.rolls))])

    failures = []
    if sample.mistyped_results:
        failures.append(_create_type_failure(call, sample, min(sample.mistyped_results)))
    if failure := _judge_rolls(call, sample.rolls):
        failures.append(failure)
    message = f"In {ROLL_COUNT:,} rolls it gave 1 to 6, evenly, with no pattern from roll to roll."
    return Feedback(name, failures, message)


def _roll_sample(function: Function) -> _Sample:
    rolls = []
    mistyped_results = {}
    with Monitor(function, SEED) as monitor:
        for index in range(ROLL_COUNT):
            result = monitor.call(function)
            if type(result.value) is int:  # the usual case, kept fast
                rolls.append(result.value)
                continue
            if not is_integer(result.value):
                mistyped_results[index] = result
            roll = coerce_integer(result.value)
            if roll is None:
                break
            rolls.append(roll)
    return _Sample(rolls, mistyped_results)


def _create_type_failure(call: Call, sample: _Sample, index: int) -> Failure:
    result = sample.mistyped_results[index]
    failure = create_type_failure(_repeat_call(call, index), result, "an int from 1 to 6")
    if coerce_integer(result.value) is None:
        return failure
    failure = replace(failure, criteria=(Criterion.HEADER,))
    if isinstance(result.value, float):
        return failure.attribute_to(FLOAT_RESULT)
    return failure


def _judge_rolls(call: Call, rolls: list[int]) -> Failure | None:
    return (
        _judge_variety(call, rolls)
        or _judge_range(call, rolls)
        or _judge_independence(rolls)
        or _judge_fairness(call, rolls)
    )


def _judge_variety(call: Call, rolls: list[int]) -> Failure | None:
    if len(set(rolls)) > 1:
        return None
    return Failure(
        verdict="Wrong value",
        symptom="always returns the same face",
        details=f"{call} returned {format_value(rolls[0])} all {ROLL_COUNT:,} times.",
        call=_repeat_call(call, 1),
        result=CallResult(rolls[0]),
    )


def _judge_range(call: Call, rolls: list[int]) -> Failure | None:
    invalid_rolls = set(rolls) - set(FACES)
    if not invalid_rolls:
        return None
    index = min(map(rolls.index, invalid_rolls))
    call = _repeat_call(call, index)
    failure = Failure(
        verdict="Wrong value",
        symptom="returns a value outside 1 to 6",
        details=f"{call} returned {format_value(rolls[index])}, but a die shows 1 to 6.",
        call=call,
        result=CallResult(rolls[index]),
    )
    return failure.attribute_to(_match_wrong_die(rolls))


def _judge_independence(rolls: list[int]) -> Failure | None:
    details = _describe_dependent_pair(rolls) or _describe_period(rolls)
    if not details:
        return None
    return Failure(
        verdict="Not independent",
        symptom="rolls in a pattern",
        details=details,
        hint="A die has no memory, but each of these rolls tells you something about a later one.",
    )


def _describe_dependent_pair(rolls: list[int]) -> str:
    """Return a sentence on a face that follows another too often or too seldom, if there is one."""
    face_counts = Counter(rolls)
    for lag in LAGS:
        pair_counts = _count_pairs(rolls, lag)
        total = pair_counts.total()
        for first, later in product(face_counts, repeat=2):
            count = pair_counts[first, later]
            # An unfair die can still be independent, so test its own frequencies too.
            own_chance = face_counts[first] * face_counts[later] / ROLL_COUNT**2
            if is_significant(count, total, 1 / 36) and is_significant(count, total, own_chance):
                when = "next" if lag == 1 else f"{lag} rolls later"
                frequency = "often" if count > total * own_chance else "seldom"
                return f"After a {first}, a {later} comes {when} far too {frequency}."
    return ""


def _count_pairs(rolls: list[int], lag: int) -> Counter[tuple[int, int]]:
    """Count pairs of rolls `lag` apart. No roll is in two pairs, so the pairs are independent."""
    pair_counts: Counter[tuple[int, int]] = Counter()
    for start in range(lag):
        first_rolls = rolls[start :: 2 * lag]
        later_rolls = rolls[start + lag :: 2 * lag]
        pair_counts.update(zip(first_rolls, later_rolls))
    return pair_counts


def _describe_period(rolls: list[int]) -> str:
    """Return a sentence if a fair die's last rolls have come before, in the same order."""
    is_repeated = bytes(rolls[-PERIOD_LENGTH:]) in bytes(rolls[:-1])
    if is_repeated and _fits_distribution(Counter(rolls), FACES):
        return "The same long sequence of rolls comes again."
    return ""


def _judge_fairness(call: Call, rolls: list[int]) -> Failure | None:
    face_counts = Counter(rolls)
    if _fits_distribution(face_counts, FACES):
        return None
    if missing_faces := set(FACES) - set(face_counts):
        failure = Failure(
            verdict="Wrong value",
            symptom=f"never returns {max(missing_faces)}",
            details=f"{call} never returned {max(missing_faces)} in {ROLL_COUNT:,} rolls.",
        )
    else:
        shares = ", ".join(f"{face}: {face_counts[face] / ROLL_COUNT:.0%}" for face in FACES)
        failure = Failure(
            verdict="Not fair",
            symptom="rolls some faces too often",
            diagnosis=shares,
            details=f"Each face should come about 17% of the time. Yours: {shares}.",
        )
    return failure.attribute_to(_match_wrong_die(rolls))


def _fits_distribution(
    face_counts: Counter[int], faces: Sequence[int], level: float = FALSE_POSITIVE_RATE
) -> bool:
    """Return whether `face_counts` fit a fair die that has the numbers `faces` on it."""
    values = {*faces, *face_counts}
    counts = [face_counts[value] for value in values]
    chances = [faces.count(value) / len(faces) for value in values]
    return fits_chances(counts, chances, level)


def _match_wrong_die(rolls: list[int]) -> Mistake | None:
    is_match = partial(_fits_distribution, Counter(rolls), level=HINT_SIGNIFICANCE)
    return match_mistake(WRONG_DICE, is_match)


def _repeat_call(call: Call, earlier_call_count: int) -> Call:
    return call._replace(earlier_calls=[()] * earlier_call_count)
