"""Comparing a result with the expected one, and classifying a call that gave no usable value."""

import math
import re
from numbers import Real
from typing import Any

from riskbattle.classroom.checks.failures import Call, CheckFailure, Criterion, Kind
from riskbattle.common.validation import is_integer
from riskbattle.tracing.introspection import accepts
from riskbattle.tracing.results import CallResult, InputExhausted, StepLimitExceeded

EXCEPTION_KINDS = {
    NotImplementedError: Kind.BLANK,
    StepLimitExceeded: Kind.DID_NOT_FINISH,
    InputExhausted: Kind.ASKED_FOR_INPUT,
    SystemExit: Kind.EXITED,
}


def get_type(value: object) -> type:
    """Return the type of `value`, with NumPy's scalars counted as Python's."""
    if type(value).__name__ in ("bool", "bool_"):
        return bool
    if is_integer(value):
        return int
    base_types = (base for base in (str, tuple, list) if isinstance(value, base))
    return float if isinstance(value, Real) else next(base_types, type(value))


def has_type_of(actual: object, expected: object) -> bool:
    types = get_type(actual), get_type(expected)
    return types[0] is types[1] or types == (int, float)


def matches(actual: Any, expected: Any) -> bool:
    """Return whether value and type are equal. A float may differ by rounding, or be an int.

    >>> matches((0.1 + 0.2, 1), (0.3, 1.0)), matches(1.0, 1), matches(True, 1)
    (True, False, False)
    """
    if type(actual) is int is type(expected):
        return bool(actual == expected)
    if not has_type_of(actual, expected):
        return False
    if get_type(expected) is float:
        if is_integer(actual) and abs(actual) > 1e308:
            return False
        are_both_nan = actual != actual and expected != expected
        return are_both_nan or math.isclose(actual, expected, rel_tol=1e-9, abs_tol=1e-12)
    if get_type(expected) in (tuple, list):
        return len(actual) == len(expected) and all(map(matches, actual, expected))
    return bool(actual == expected)


def coerce_integer(value: object) -> int | None:
    """Return the int that `value` stands for: 5 for 5.0 or "5", and 1 for True."""
    if is_integer(value):
        return int(value)
    if get_type(value) is bool:
        return 1 if value else 0
    is_number_like = get_type(value) in (float, str)
    match = is_number_like and re.fullmatch(r"(-?\d{1,9})(\.0)?", str(value))
    return int(match[1]) if match else None


def check_parameters(call: Call, argument_count: int) -> list[CheckFailure]:
    if accepts(call.function, argument_count):
        return []
    criteria = Criterion.HEADER, Criterion.VALUE
    return [CheckFailure(Kind.WRONG_PARAMETERS, call, argument_count, criteria=criteria)]


def create_failure(
    call: Call, result: CallResult, expected: Any = None, **context: Any
) -> CheckFailure:
    """Classify a `result` that does not match `expected`."""
    criteria: tuple[Criterion, ...] = (Criterion.VALUE,)
    if result.exception is not None:
        kind = EXCEPTION_KINDS.get(type(result.exception), Kind.RAISED)
    elif result.value is None:
        kind = Kind.PRINTED_ONLY if result.has_output and not call.input_lines else Kind.NO_RETURN
    elif has_type_of(result.value, expected):
        kind = Kind.WRONG_VALUE
    else:
        kind, criteria = Kind.WRONG_TYPE, (Criterion.HEADER, Criterion.VALUE)
    return CheckFailure(kind, call, expected, result.value, result, criteria, context=context)
