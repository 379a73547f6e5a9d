"""new_die_val: many rolls, tested for range, fairness and independence."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from itertools import product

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

from .failures import (
    SEED,
    Call,
    Criterion,
    Failure,
    check_parameters,
    create_failure,
    match_mistake,
)
from .feedback import Feedback
from .hints import FLOAT_HINT
from .input_grid import FACES
from .matching import coerce_integer

ROLL_COUNT = 12_000
LAGS = range(1, 6)
PERIOD_LENGTH = 20  # fair dice repeat a sequence this long in ROLL_COUNT with chance under 1e-11

RANGE_HINT = (
    "What are the lowest and highest values that your random call can give? "
    "Some functions include their upper limit, and some stop just short of it."
)
MEMORY_HINT = "A die has no memory, but each of these rolls tells you something about a later one."
# Each known mistake is a wrong die, given as the numbers on its faces.
WRONG_DICE = {
    (1, 2, 3, 4, 5): RANGE_HINT,
    (0, 1, 2, 3, 4, 5): RANGE_HINT,
    (0, 1, 2, 3, 4, 5, 6): RANGE_HINT,
    (1, 2, 3, 4, 5, 6, 7): RANGE_HINT,
    (1, 2, 2, 3, 3, 4, 4, 5, 5, 6): "1 and 6 get half a share each, as they do with round().",
}


def check_die(function: Function, name: str) -> Feedback:
    if failures := check_parameters(function, 0):
        return Feedback(name, failures)
    call, rolls = Call(function, name), []
    with Monitor(function, SEED) as monitor:
        for index in range(ROLL_COUNT):
            result = monitor.call(function)
            roll = result.value if type(result.value) is int else coerce_integer(result.value)
            if roll is None or not (failures or is_integer(result.value)):
                failures = [_describe_type(replace(call, earlier_calls=[()] * index), result)]
            if roll is None:
                return Feedback(name, failures)
            rolls.append(roll)
    found = _check_range(call, rolls) or _check_memory(rolls) or _check_fairness(name, rolls)
    message = f"In {ROLL_COUNT:,} rolls it gave 1 to 6, evenly, with no pattern from roll to roll."
    return Feedback(name, [*failures, found] if found else failures, message)


def _describe_type(call: Call, result: CallResult) -> Failure:
    failure = create_failure(call, result, 1, required="an int from 1 to 6")
    if coerce_integer(result.value) is None:
        return failure
    hint = FLOAT_HINT if isinstance(result.value, float) else ""
    return replace(failure, criteria=(Criterion.HEADER,), hint=hint)


def _check_range(call: Call, rolls: list[int]) -> Failure | None:
    if len(set(rolls)) == 1:
        details = f"{call} returned {format_value(rolls[0])} all {ROLL_COUNT:,} times."
        call, result = replace(call, earlier_calls=[()]), CallResult(rolls[0])
        return Failure("Wrong value", "always returns the same face", details, call, result)
    if invalid := set(rolls) - set(FACES):
        index = min(map(rolls.index, invalid))
        call, result = replace(call, earlier_calls=[()] * index), CallResult(rolls[index])
        cause = "returns a value outside 1 to 6"
        details = f"{call} returned {format_value(result.value)}, but a die shows 1 to 6."
        return Failure("Wrong value", cause, details, call, result, hint=_match_wrong_die(rolls))
    return None


def _check_memory(rolls: list[int]) -> Failure | None:
    create_pattern_failure = partial(
        Failure, "Not independent", "rolls in a pattern", hint=MEMORY_HINT
    )
    counts = Counter(rolls)
    for lag in LAGS:
        # No roll is in two pairs, so the pairs of a fair die are independent.
        pairs: Counter[tuple[int, int]] = Counter()
        for start in range(lag):
            pairs.update(zip(rolls[start :: 2 * lag], rolls[start + lag :: 2 * lag], strict=False))
        total = pairs.total()
        for first, later in product(counts, counts):
            independent_chance = counts[first] * counts[later] / ROLL_COUNT**2  # it may be unfair
            count = pairs[first, later]
            if all(is_significant(count, total, chance) for chance in (1 / 36, independent_chance)):
                when = "next" if lag == 1 else f"{lag} rolls later"
                frequency = "often" if count > total * independent_chance else "seldom"
                details = f"After a {first}, a {later} comes {when} far too {frequency}."
                return create_pattern_failure(details)
    if _has_faces(counts, FACES) and bytes(rolls[-PERIOD_LENGTH:]) in bytes(rolls[:-1]):
        return create_pattern_failure("The same long run of rolls comes round again.")
    return None


def _check_fairness(name: str, rolls: list[int]) -> Failure | None:
    counts = Counter(rolls)
    if _has_faces(counts, FACES):
        return None
    hint = _match_wrong_die(rolls)
    if missing := set(FACES) - set(counts):
        details = f"{name}() never returned {max(missing)} in {ROLL_COUNT:,} rolls."
        return Failure("Wrong value", f"never returns {max(missing)}", details, hint=hint)
    shares = ", ".join(f"{face}: {counts[face] / ROLL_COUNT:.0%}" for face in FACES)
    details = f"Each face should come up about 17% of the time. Yours: {shares}."
    return Failure("Not fair", "rolls some faces too often", details, hint=hint)


def _has_faces(
    counts: Counter[int], faces: Sequence[int], level: float = FALSE_POSITIVE_RATE
) -> bool:
    """Return whether the `counts` of each value fit a fair die with these `faces`."""
    values = {*faces, *counts}
    chances = [faces.count(value) / len(faces) for value in values]
    return fits_chances([counts[value] for value in values], chances, level)


def _match_wrong_die(rolls: list[int]) -> str:
    return match_mistake(WRONG_DICE, partial(_has_faces, Counter(rolls), level=HINT_SIGNIFICANCE))
