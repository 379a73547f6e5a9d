"""`check` and `expose`: from a function to its exercise, and so to its feedback."""

from collections.abc import Collection

from riskbattle.classroom.checks.dice_exercises import (
    BATTLE_SCORE,
    BIGGEST_DIE,
    COUNT_WINS,
    HIGHER_DIE,
    PAIRS_WON,
    SECOND_DIE,
)
from riskbattle.classroom.checks.exercise import Exercise
from riskbattle.classroom.checks.failures import SEED, Call, CheckFailure, Kind, copy_arguments
from riskbattle.classroom.checks.feedback import Feedback
from riskbattle.classroom.checks.helpers import (
    HELPER_CHECKERS,
    Checker,
    bind_instance,
    map_spellings,
)
from riskbattle.classroom.checks.input_grid import FACES
from riskbattle.classroom.checks.invasion_exercise import check_invade
from riskbattle.classroom.checks.loop_exercises import (
    ESTIMATE_TIES,
    FIGHT_BATTLES,
    check_add_up_counts,
)
from riskbattle.classroom.checks.main_exercise import check_main
from riskbattle.classroom.checks.reproduction import explain_failure
from riskbattle.common.validation import is_integer, validate_type
from riskbattle.tracing.introspection import (
    Function,
    accepts,
    get_name,
    is_blank,
    unwrap_function,
    validate_function,
)
from riskbattle.tracing.monitor import Monitor
from riskbattle.tracing.results import describe_result, format_call

CHECKERS: dict[str, Checker] = HELPER_CHECKERS | {
    "higher_die": HIGHER_DIE.check_function,
    "fight_battles": FIGHT_BATTLES.check_function,
    "add_up_counts": check_add_up_counts,
    "main": check_main,
    "count_wins": COUNT_WINS.check_function,
    "estimate_ties": ESTIMATE_TIES.check_function,
    "invade": check_invade,
}
SUSPECT_EXERCISES = {
    "biggest_die": BIGGEST_DIE,
    "second_die": SECOND_DIE,
    "battle_score": BATTLE_SCORE,
    "pairs_won": PAIRS_WON,
}
GRID_NAMES = map_spellings(["higher_die", "biggest_die", "second_die", "battle_score"])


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
        return Feedback(name, [CheckFailure(Kind.BLANK, Call(function, name))])
    feedback = checker(bind_instance(function), name)
    if feedback.failures:
        explained = list(map(explain_failure, feedback.failures))
        feedback.failures = [failure for failure, _ in explained]
        feedback.recording = explained[0][1]
        feedback.has_input_grid = exercise is None and name in GRID_NAMES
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
    values = [die for hand in dice for die in (hand if isinstance(hand, list) else [hand])]
    if not accepts(suspect, len(dice)) or not all(is_integer(v) and v in FACES for v in values):
        hint = "Give one whole number from 1 to 6, with no point, for each parameter."
        return Feedback(name, [CheckFailure(Kind.INVALID_INPUT, call, hint=hint)])
    case = next((case for case in exercise.cases if case.arguments == dice), None)
    if case is None:
        hint = "A side's second-highest die cannot be above its highest."
        hint = hint if exercise is BATTLE_SCORE else ""
        return Feedback(name, [CheckFailure(Kind.INVALID_INPUT, call, hint=hint)])

    with Monitor(suspect, SEED) as monitor:
        result = monitor.call(suspect, copy_arguments(dice))
    if case.accepts(result):
        return Feedback(name, [CheckFailure(Kind.NOT_EXPOSED, call, actual=result.value)])
    expectation = f"{format_call(name, dice)} should return {case.expected}"
    return Feedback(name, [], f"You found the bug. {expectation}, but it {describe_result(result)}")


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
