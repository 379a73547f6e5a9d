"""`check` and `expose`: from a function to its exercise, and so to its feedback."""

from collections.abc import Collection

from riskbattle.common.validation import validate_type
from riskbattle.tracing.introspection import (
    Function,
    accepts,
    get_name,
    is_blank,
    unwrap_function,
    validate_function,
)
from riskbattle.tracing.results import describe_result

from .challenges import CHALLENGES
from .checklist import check_main
from .dice_exercises import (
    BATTLE_SCORE,
    BIGGEST_DIE,
    COUNT_WINS,
    HIGHER_DIE,
    PAIRS_WON,
    SECOND_DIE,
    list_hands,
)
from .exercise import Exercise
from .failures import NOT_ATTEMPTED, Call, Failure
from .feedback import Feedback
from .helpers import HELPER_CHECKERS, HELPER_NAMES, Checker, bind_instance, map_spellings
from .hints import explain_failure
from .matching import matches
from .scripted.invade import check_invade
from .scripted.loops import ESTIMATE_TIES, FIGHT_BATTLES, check_add_up_counts

CHECKERS: dict[str, Checker] = {
    "higher_die": HIGHER_DIE.check_function,
    **HELPER_CHECKERS,
    "count_wins": COUNT_WINS.check_function,
    "fight_battles": FIGHT_BATTLES.check_function,
    "add_up_counts": check_add_up_counts,
    "estimate_ties": ESTIMATE_TIES.check_function,
    "invade": check_invade,
    "main": check_main,
    **{name: challenge.check_function for name, challenge in CHALLENGES.items()},
}
SUSPECT_EXERCISES = {
    "biggest_die": BIGGEST_DIE,
    "second_die": SECOND_DIE,
    "battle_score": BATTLE_SCORE,
    "pairs_won": PAIRS_WON,
}


def check(function: Function, exercise: Exercise | None = None) -> Feedback:
    """Test a student's function. Without an `exercise`, its name says which one it answers.

    >>> def biggestDie(*dice):
    ...     return max(dice)
    >>> print(check(biggestDie))
    Passed: biggestDie
    It is right on all 252 possible inputs.
    """
    validate_function(function)
    checker: Checker
    if exercise is None:
        name, role = find_role(function, CHECKERS)
        checker = CHECKERS[role]
    else:
        validate_type("exercise", exercise, Exercise, "an Exercise")
        name, checker = get_name(function), exercise.check_function
    if is_blank(function):
        details = "Put your code in place of the dots, then run the cell again."
        return Feedback(name, [Failure(NOT_ATTEMPTED, "is not written yet", details)])
    feedback = checker(bind_instance(function), name)
    if explained := [explain_failure(failure, HELPER_NAMES) for failure in feedback.failures]:
        feedback.failures = [failure for failure, _ in explained]
        feedback.recording = explained[0][1]
    return feedback


def expose(suspect: Function, *dice: object) -> Feedback:
    """Try one input on a wrong function named `suspect_...`. It passes if the bug shows.

    >>> def suspect_biggest_die(a, b):
    ...     return a
    >>> expose(suspect_biggest_die, 2, 5).passed
    True
    """
    if not callable(suspect):
        raise TypeError(
            f"expose was given {suspect!r:.40}, which is what a call returned. Give it the "
            "function's name, then the dice after commas: expose(suspect_biggest_die, 1, 5, 4)"
        )
    validate_function(suspect)
    name, role = find_role(suspect, SUSPECT_EXERCISES, prefix="suspect_")
    exercise, call = SUSPECT_EXERCISES[role], Call(suspect, name, dice)
    case = next((case for case in exercise.cases if matches(dice, case.arguments)), None)
    if case is None or not accepts(suspect, len(dice)):
        hint = "Give one whole number from 1 to 6, with no point, for each parameter."
        if exercise is BATTLE_SCORE and any(matches(dice, hand) for hand in list_hands(4)):
            hint = "A side's second-highest die cannot be above its highest."
        details = f"No battle calls {call}."
        return Feedback(name, [Failure("Not a real input", "is not called", details, hint=hint)])
    [trial] = exercise.run_cases(suspect, [case])
    outcome = describe_result(trial.result)
    if trial.is_correct:
        details = f"{call} {outcome} That is right, so try other dice."
        return Feedback(name, [Failure("Not exposed yet", "is right", details)])
    message = f"You found the bug. {call} should return {case.expected}, but it {outcome}"
    return Feedback(name, [], message)


def find_role(function: Function, roles: Collection[str], prefix: str = "") -> tuple[str, str]:
    """Return the name of `function` as the student spells it, and which of `roles` it has."""
    spellings = {prefix + spelling: role for spelling, role in map_spellings(roles).items()}
    # A lambda, or a decorator's wrapper, is known only by the variable that holds it.
    namespace = getattr(unwrap_function(function), "__globals__", {})
    for name in get_name(function), *[name for name in namespace if namespace[name] is function]:
        if name in spellings:
            return name, spellings[name]
    choices = ", ".join(prefix + role for role in roles)
    raise ValueError(f"function must be named one of {choices}, not {get_name(function)!r}")
