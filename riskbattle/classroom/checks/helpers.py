"""Helpers: the small functions that a student's larger function calls, and their own checks."""

import inspect
from collections.abc import Callable, Mapping
from dataclasses import replace
from types import FrameType, MethodType
from typing import NamedTuple

from riskbattle.tracing.introspection import Function
from riskbattle.tracing.monitor import Monitor

from .calls import SEED
from .die_exercise import check_die
from .failures import Failure
from .feedback import Feedback
from .utility_exercises import BATTLE_SCORE, BIGGEST_DIE, SECOND_DIE
lazy from .lesson_exercises import PAIRS_WON  # slow to build, and grading never needs it

type Checker = Callable[
    [Function, str], Feedback
]  # takes a function, and the student's name for it

UTILITY_CHECKERS: dict[str, Checker] = {
    "new_die_val": check_die,
    "biggest_die": BIGGEST_DIE.check_function,
    "second_die": SECOND_DIE.check_function,
    "battle_score": BATTLE_SCORE.check_function,
}
HELPER_CHECKERS = UTILITY_CHECKERS | {
    "pairs_won": lambda function, name: PAIRS_WON.check_function(function, name)
}


class Helper(NamedTuple):
    """A function of the student's own that was seen to be called."""

    name: str  # as the student spells it
    function: Function


def bind_instance(function: Function) -> Function:
    """Return `function`, bound to a new instance of its class if it is a method that takes self."""
    if not inspect.isfunction(function) or function.__code__.co_varnames[:1] != ("self",):
        return function
    class_name = function.__qualname__.partition(".")[0]
    owner = function.__globals__.get(class_name)
    if not inspect.isclass(owner):
        return function
    with Monitor(function, SEED) as monitor:
        instance = monitor.call(owner).value
    return MethodType(function, owner if instance is None else instance)


def find_function(frame: FrameType) -> Function | None:
    """Return the function or method that `frame` runs, with its decorators, if it can be found."""
    name = frame.f_code.co_name
    owner_name = frame.f_code.co_qualname.rpartition(".")[0]
    if not owner_name:
        return frame.f_globals.get(name)
    if owner_name.endswith("<locals>"):
        return frame.f_back.f_locals.get(name) if frame.f_back else None
    owner = frame.f_locals.get("self", frame.f_globals.get(owner_name))
    return getattr(owner, name, None)


def check_helpers(
    helpers: Mapping[str, Helper],
    caller_name: str,
    checkers: Mapping[str, Checker] = HELPER_CHECKERS,
) -> list[Failure]:
    """Return the first failure of each of `helpers` that fails its own check.

    `helpers` and `checkers` are indexed by role. `caller_name` is the function that uses them.
    """
    failures = []
    for role, check_function in checkers.items():
        helper = helpers.get(role)
        if helper is None:
            continue
        feedback = check_function(helper.function, helper.name)
        if not feedback.passed:
            failure = feedback.failures[0]
            preface = f"{caller_name} uses {helper.name}, which fails its own check."
            failures.append(replace(failure, details=f"{preface}\n{failure.details}"))
    return failures
