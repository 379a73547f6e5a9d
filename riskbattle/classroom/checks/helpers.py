"""The small functions that a larger one calls: their names, and their own checks."""

import inspect
import re
from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from types import FrameType, MethodType
from typing import NamedTuple

from riskbattle.tracing.introspection import Function
from riskbattle.tracing.monitor import Monitor

from .dice_exercises import BATTLE_SCORE, BIGGEST_DIE, PAIRS_WON, SECOND_DIE
from .die_exercise import check_die
from .failures import SEED, Failure
from .feedback import Feedback

type Checker = Callable[[Function, str], Feedback]

UTILITY_CHECKERS: dict[str, Checker] = {
    "new_die_val": check_die,
    "biggest_die": BIGGEST_DIE.check_function,
    "second_die": SECOND_DIE.check_function,
    "battle_score": BATTLE_SCORE.check_function,
}
HELPER_CHECKERS = UTILITY_CHECKERS | {"pairs_won": PAIRS_WON.check_function}


class Helper(NamedTuple):
    name: str  # as the student spells it
    function: Function


def map_spellings(roles: Iterable[str]) -> dict[str, str]:
    """Map the Python and Java spelling of each role, which is a function's name, to the role.

    >>> map_spellings(["new_die_val"])
    {'new_die_val': 'new_die_val', 'newDieVal': 'new_die_val'}
    """
    java = {re.sub("_(.)", lambda match: match[1].upper(), role): role for role in roles}
    return {role: role for role in java.values()} | java


HELPER_NAMES = map_spellings(HELPER_CHECKERS)


def bind_instance(function: Function) -> Function:
    """If `function` is a method that takes `self`, bind it to a new instance of its class."""
    if inspect.isfunction(function) and function.__code__.co_varnames[:1] == ("self",):
        owner = function.__globals__.get(function.__qualname__.partition(".")[0])
        if inspect.isclass(owner):
            with Monitor(function, SEED) as monitor:
                return MethodType(function, monitor.call(owner).value or owner)
    return function


def find_helper(frame: FrameType) -> Function | None:
    """Return the function or method that `frame` runs, with its decorators."""
    variables, name = frame.f_locals, frame.f_code.co_name
    owner_name, _, _ = frame.f_code.co_qualname.rpartition(".")
    if owner_name and not owner_name.endswith("<locals>"):
        return getattr(variables.get("self") or frame.f_globals.get(owner_name), name, None)
    enclosing = frame.f_back.f_locals if owner_name and frame.f_back else frame.f_globals
    return enclosing.get(name)


def check_helpers(
    helpers: Mapping[str, Helper], caller: str, checkers: Mapping[str, Checker] = HELPER_CHECKERS
) -> list[Failure]:
    """Return the first failure of each of `helpers`, given by role, that fails its own check."""
    failures = []
    for role, check_function in checkers.items():
        if helper := helpers.get(role):
            preface = f"{caller} uses {helper.name}, which fails its own check.\n"
            for failure in check_function(helper.function, helper.name).failures[:1]:
                failures.append(replace(failure, details=preface + failure.details))
    return failures
