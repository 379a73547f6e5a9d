"""Comparing a returned value with the expected one."""

import math
import re
from numbers import Real
from typing import Any

from riskbattle.common.validation import is_integer
from riskbattle.tracing.values import find_differences, format_value, take_snapshot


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


def locate_difference(actual: object, expected: object) -> str:
    """Return a line on the first difference between two values that are displayed shortened."""
    if "..." not in format_value(actual) + format_value(expected):
        return ""
    snapshots = take_snapshot(actual), take_snapshot(expected)
    actual_parts = find_differences("result", *reversed(snapshots))
    expected_parts = find_differences("result", *snapshots)
    for (path, found), (_, required) in zip(actual_parts, expected_parts):
        if path != "result":
            return f"\nThe first difference: {path} is {found}, but should be {required}."
    return ""
