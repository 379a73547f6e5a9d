"""Argument validation. Each error names the argument, its valid range and the actual value."""

from numbers import Integral, Real
from typing import TypeGuard, cast

MAX_BATTLES = 10_000_000_000


def validate_integer(name: str, value: object, low: int, high: int | None = None) -> int:
    """Return `value` as an int, or raise an error that names the argument and its range.

    >>> validate_integer("battles", 1e6, low=1)
    1000000
    """
    error_type: type[Exception] = TypeError
    if isinstance(value, (int, float, Real)) and not isinstance(value, bool):
        number = cast(float, value)
        if low <= number and (high is None or number <= high) and number % 1 == 0:
            return int(number)
        error_type = ValueError
    valid_range = f"of {low:,} or more" if high is None else f"from {low:,} to {high:,}"
    raise error_type(f"{name} must be a whole number {valid_range}, not {value!r:.40}")


def is_integer(value: object) -> TypeGuard[int]:
    """Return whether `value` is a Python or NumPy integer, excluding bool."""
    return type(value) is int or (isinstance(value, Integral) and not isinstance(value, bool))


def validate_type(name: str, value: object, expected_type: type, description: str) -> None:
    if not isinstance(value, expected_type):
        raise TypeError(f"{name} must be {description}, not {value!r:.40}")
