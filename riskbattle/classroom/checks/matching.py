"""Comparing a returned value with the expected one."""

import math
import re
import sys
from numbers import Real
from typing import Any

from riskbattle.common.validation import is_integer
from riskbattle.tracing.values import find_differences, format_value, take_snapshot

PLAIN_TYPES = frozenset({bool, int, float, str, tuple, list})
WHOLE_NUMBER = re.compile(r"(-?\d{1,9})(\.0)?")  # such as "-1" or "5.0"


def get_type(value: object) -> type:
    """Return the type of `value`. A NumPy scalar or a subclass counts as the built-in type."""
    if type(value) in PLAIN_TYPES:  # the tests below are slow
        return type(value)
    if type(value).__name__ in ("bool", "bool_"):
        return bool
    if is_integer(value):
        return int
    if isinstance(value, Real):
        return float
    for base_type in (str, tuple, list):
        if isinstance(value, base_type):
            return base_type
    return type(value)


def has_type_of(actual: object, expected: object) -> bool:
    """Return whether `actual` has the type of `expected`. An int is accepted for a float."""
    actual_type = get_type(actual)
    expected_type = get_type(expected)
    return actual_type is expected_type or (actual_type is int and expected_type is float)


def values_match(actual: Any, expected: Any) -> bool:
    """Return whether `actual` has the type and value of `expected`. Floats may differ by rounding.

    >>> values_match((0.1 + 0.2, 1), (0.3, 1.0)), values_match(1.0, 1), values_match(True, 1)
    (True, False, False)
    """
    if type(actual) is int and type(expected) is int:  # the usual case, kept fast
        return actual == expected
    if not has_type_of(actual, expected):
        return False
    if get_type(expected) is float:
        return _floats_match(actual, expected)
    if get_type(expected) in (tuple, list):
        return len(actual) == len(expected) and all(map(values_match, actual, expected))
    return bool(actual == expected)


def coerce_integer(value: object) -> int | None:
    """Return the int that `value` stands for, if any: 5 for 5.0 or "5", and 1 for True."""
    if is_integer(value):
        return int(value)
    if get_type(value) is bool:
        return 1 if value else 0
    if get_type(value) not in (float, str):
        return None
    match = WHOLE_NUMBER.fullmatch(str(value))
    return int(match[1]) if match else None


def describe_first_difference(actual: object, expected: object) -> str:
    """Return a line on where `actual` first differs from `expected`, if either is shortened."""
    if "..." not in format_value(actual) + format_value(expected):
        return ""
    actual_snapshot = take_snapshot(actual)
    expected_snapshot = take_snapshot(expected)
    actual_parts = find_differences("result", expected_snapshot, actual_snapshot)
    expected_parts = find_differences("result", actual_snapshot, expected_snapshot)
    for (path, actual_text), (_, expected_text) in zip(actual_parts, expected_parts):
        if path != "result":
            difference = f"{path} is {actual_text}, but should be {expected_text}"
            return f"\nThe first difference: {difference}."
    return ""


def _floats_match(actual: float, expected: float) -> bool:
    if is_integer(actual) and abs(actual) > sys.float_info.max:
        return False  # it cannot be converted to a float
    if math.isnan(actual) and math.isnan(expected):
        return True
    return math.isclose(actual, expected, rel_tol=1e-9, abs_tol=1e-12)
