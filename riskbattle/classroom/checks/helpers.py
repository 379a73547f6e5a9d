"""The small functions that a larger one calls: their names, and their own checks."""

import inspect
import re
from collections.abc import Callable, Iterable
from dataclasses import replace
from types import MethodType
from typing import NamedTuple

from riskbattle.classroom.checks.dice_exercises import (
    BATTLE_SCORE,
    BIGGEST_DIE,
    PAIRS_WON,
    SECOND_DIE,
)
from riskbattle.classroom.checks.die_exercise import check_die
from riskbattle.classroom.checks.failures import SEED, CheckFailure
from riskbattle.classroom.checks.feedback import Feedback
from riskbattle.tracing.introspection import Function
from riskbattle.tracing.monitor import Monitor

type Checker = Callable[[Function, str], Feedback]

UTILITY_CHECKERS: dict[str, Checker] = {
    "new_die_val": check_die,
    "biggest_die": BIGGEST_DIE.check_function,
    "second_die": SECOND_DIE.check_function,
    "battle_score": BATTLE_SCORE.check_function,
}
HELPER_CHECKERS = UTILITY_CHECKERS | {"pairs_won": PAIRS_WON.check_function}


class Helper(NamedTuple):
    role: str  # the assignment's name for it, in Python's spelling
    name: str  # as the student spells it
    function: Function


def map_spellings(roles: Iterable[str]) -> dict[str, str]:
    """Map the Python and Java spelling of each role to the role.

    >>> map_spellings(["new_die_val"])
    {'new_die_val': 'new_die_val', 'newDieVal': 'new_die_val'}
    """
    java = {re.sub("_(.)", lambda match: match[1].upper(), role): role for role in roles}
    return {role: role for role in java.values()} | java


def bind_instance(function: Function) -> Function:
    """If `function` is a method that takes `self`, bind it to a new instance of its class."""
    if inspect.isfunction(function) and function.__code__.co_varnames[:1] == ("self",):
        owner = function.__globals__.get(function.__qualname__.partition(".")[0])
        if inspect.isclass(owner):
            with Monitor(function, SEED) as monitor:
                return MethodType(function, monitor.call(owner).value or owner)
    return function


def check_helpers(helpers: Iterable[Helper], caller: str) -> list[CheckFailure]:
    """Return the first failure of each helper that fails its own check."""
    return [
        replace(failure, context={**failure.context, "caller": caller})
        for helper in helpers
        for failure in HELPER_CHECKERS[helper.role](helper.function, helper.name).failures[:1]
    ]
