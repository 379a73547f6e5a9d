"""new_die_val: many rolls, tested for range, fairness and independence."""

from collections import Counter
from dataclasses import replace
from itertools import product

from riskbattle.classroom.checks.failures import SEED, Call, CheckFailure, Criterion, Kind
from riskbattle.classroom.checks.feedback import Feedback
from riskbattle.classroom.checks.hints import FLOAT_HINT
from riskbattle.classroom.checks.input_grid import FACES
from riskbattle.classroom.checks.matching import check_parameters, coerce_integer, create_failure
from riskbattle.common.statistics import HINT_SIGNIFICANCE, is_significant
from riskbattle.common.validation import is_integer
from riskbattle.tracing.introspection import Function
from riskbattle.tracing.monitor import Monitor
from riskbattle.tracing.results import CallResult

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
    call = Call(function, name)
    if failures := check_parameters(call, 0):
        return Feedback(name, failures)
    rolls: list[int] = []
    with Monitor(function, SEED) as monitor:
        for index in range(ROLL_COUNT):
            result = monitor.call(function)
            roll = result.value if type(result.value) is int else coerce_integer(result.value)
            if roll is None or not (failures or is_integer(result.value)):
                failing_call = replace(call, earlier_calls=[()] * index)
                failure = create_failure(failing_call, result, 1, required="an int from 1 to 6")
                if roll is None:
                    return Feedback(name, [failure])
                hint = FLOAT_HINT if isinstance(result.value, float) else ""
                failures = [replace(failure, criteria=(Criterion.HEADER,), hint=hint)]
            rolls.append(roll)
    found = _check_range(call, rolls) or _check_memory(call, rolls) or _check_fairness(call, rolls)
    message = f"In {ROLL_COUNT:,} rolls it gave 1 to 6, evenly, with no pattern from roll to roll."
    return Feedback(name, [*failures, found] if found else failures, message)


def _check_range(call: Call, rolls: list[int]) -> CheckFailure | None:
    if len(set(rolls)) == 1:
        call, context = replace(call, earlier_calls=[()]), {"roll_count": ROLL_COUNT}
        result = CallResult(rolls[0])
        return CheckFailure(Kind.CONSTANT_DIE, call, None, rolls[0], result, context=context)
    if invalid := set(rolls) - set(FACES):
        index = min(map(rolls.index, invalid))
        call, roll = replace(call, earlier_calls=[()] * index), rolls[index]
        hint = _match_wrong_die(rolls)
        return CheckFailure(Kind.INVALID_FACE, call, None, roll, CallResult(roll), hint=hint)
    return None


def _check_memory(call: Call, rolls: list[int]) -> CheckFailure | None:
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
                expected, context = total * independent_chance, {"pair": (first, later, lag)}
                failure = CheckFailure(Kind.DEPENDENT_ROLLS, call, expected, count, context=context)
                return replace(failure, hint=MEMORY_HINT)
    if is_fair(rolls) and bytes(rolls[-PERIOD_LENGTH:]) in bytes(rolls[:-1]):
        return CheckFailure(Kind.PERIODIC_ROLLS, call, hint=MEMORY_HINT)
    return None


def _check_fairness(call: Call, rolls: list[int]) -> CheckFailure | None:
    if is_fair(rolls):
        return None
    hint, context = _match_wrong_die(rolls), {"roll_count": ROLL_COUNT}
    if missing := set(FACES) - set(rolls):
        return CheckFailure(Kind.MISSING_FACE, call, max(missing), hint=hint, context=context)
    shares = {face: rolls.count(face) / ROLL_COUNT for face in FACES}
    return CheckFailure(Kind.UNFAIR_DIE, call, actual=shares, hint=hint)


def is_fair(rolls: list[int]) -> bool:
    """Return whether `rolls` has six values, each with a share that fits 1/6."""
    counts = Counter(rolls).values()
    return len(counts) == 6 and not any(is_significant(n, len(rolls), 1 / 6) for n in counts)


def _match_wrong_die(rolls: list[int]) -> str:
    counts = Counter(rolls)
    for faces, hint in WRONG_DICE.items():
        if not any(
            is_significant(
                counts[face], ROLL_COUNT, faces.count(face) / len(faces), HINT_SIGNIFICANCE
            )
            for face in {*faces, *counts}
        ):
            return hint
    return ""
