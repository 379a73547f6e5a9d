"""Argument validation. Each error names the argument, its valid range and the actual value."""

from numbers import Integral, Real
from typing import TypeGuard, cast

MAX_BATTLES = 10_000_000_000


def validate_integer(name: str, value: object, minimum: int, maximum: int | None = None) -> int:
    """Return `value` as an int, if it is a whole number from `minimum` to `maximum`.

    Otherwise raise TypeError or ValueError, with `name` as the argument's name.

    >>> validate_integer("battles", 1e6, minimum=1)
    1000000
    """
    # int and float are Real too, but naming them first avoids the slow abstract class check.
    if not isinstance(value, (int, float, Real)) or isinstance(value, bool):
        raise TypeError(_describe_invalid_integer(name, value, minimum, maximum))
    number = cast(float, value)
    is_in_range = minimum <= number and (maximum is None or number <= maximum)
    if not is_in_range or number % 1 != 0:
        raise ValueError(_describe_invalid_integer(name, value, minimum, maximum))
    return int(number)


def is_integer(value: object) -> TypeGuard[int]:
    """Return whether `value` is a Python or NumPy integer, excluding bool."""
    if type(value) is int:
        return True
    return isinstance(value, Integral) and not isinstance(value, bool)


def validate_type(name: str, value: object, expected_type: type, description: str) -> None:
    """Raise TypeError, "`name` must be `description`", unless `value` has `expected_type`."""
    if not isinstance(value, expected_type):
        raise TypeError(f"{name} must be {description}, not {value!r:.40}")


def _describe_invalid_integer(name: str, value: object, minimum: int, maximum: int | None) -> str:
    if maximum is None:
        valid_range = f"of {minimum:,} or more"
    else:
        valid_range = f"from {minimum:,} to {maximum:,}"
    return f"{name} must be a whole number {valid_range}, not {value!r:.40}"
