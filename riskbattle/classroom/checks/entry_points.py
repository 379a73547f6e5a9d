"""`check` and `expose`: from a function to its exercise, and so to its feedback."""

from collections.abc import Collection
from dataclasses import replace

from riskbattle.classroom.assignment import map_spellings
from riskbattle.common.validation import validate_type
from riskbattle.tracing.introspection import (
    Function,
    accepts_argument_count,
    get_name,
    is_blank,
    unwrap_function,
    validate_function,
)
from riskbattle.tracing.results import describe_result

from .calls import Call
from .challenges import CHALLENGES
from .checklist import check_main
from .exercise import Exercise
from .failures import NOT_ATTEMPTED, NOT_WRITTEN, Failure
from .feedback import Feedback
from .helpers import HELPER_CHECKERS, Checker, bind_instance
from .hints import explain_failure
from .lesson_exercises import ADD_UP_COUNTS, COUNT_WINS, HIGHER_DIE, PAIRS_WON
from .matching import values_match
from .scripted.invade import check_invade
from .scripted.loop_exercises import ESTIMATE_TIES, FIGHT_BATTLES
from .trials import run_trials
from .utility_exercises import BATTLE_SCORE, BIGGEST_DIE, SECOND_DIE, list_hands

# By the name of the function that each one checks.
CHECKERS: dict[str, Checker] = {
    "higher_die": HIGHER_DIE.check_function,
    **HELPER_CHECKERS,
    "count_wins": COUNT_WINS.check_function,
    "fight_battles": FIGHT_BATTLES.check_function,
    "add_up_counts": ADD_UP_COUNTS.check_function,
    "estimate_ties": ESTIMATE_TIES.check_function,
    "invade": check_invade,
    "main": check_main,
    **{name: exercise.check_function for name, exercise in CHALLENGES.items()},
}
SUSPECT_EXERCISES = {
    "biggest_die": BIGGEST_DIE,
    "second_die": SECOND_DIE,
    "battle_score": BATTLE_SCORE,
    "pairs_won": PAIRS_WON,
}


def check(function: Function, exercise: Exercise | None = None) -> Feedback:
    """Test a student's `function` against `exercise`, and return the feedback.

    Without an `exercise`, the function's name says which of the lessons' exercises it answers.

    >>> def biggestDie(*dice):
    ...     return max(dice)
    >>> print(check(biggestDie))
    Passed: biggestDie
    It is right on all 252 possible inputs.
    """
    validate_function(function)
    if exercise is None:
        name, role = find_role(function, CHECKERS)
        checker = CHECKERS[role]
    else:
        validate_type("exercise", exercise, Exercise, "an Exercise")
        name = get_name(function)
        checker = exercise.check_function
    if is_blank(function):
        details = "Put your code in place of the dots, then run the cell again."
        failure = Failure(verdict=NOT_ATTEMPTED, symptom=NOT_WRITTEN, details=details)
        return Feedback(name, [failure])

    feedback = checker(bind_instance(function), name)
    if feedback.passed:
        return feedback
    explanations = [explain_failure(failure) for failure in feedback.failures]
    failures = [explanation.failure for explanation in explanations]
    return replace(feedback, failures=failures, recording=explanations[0].recording)


def expose(suspect: Function, *dice: object) -> Feedback:
    """Call `suspect`, a wrong function named `suspect_...`, with `dice`, and return the feedback.

    The feedback has passed if `suspect` is wrong on those dice.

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
    exercise = SUSPECT_EXERCISES[role]
    call = Call(suspect, name, dice)
    case = next((case for case in exercise.cases if values_match(dice, case.arguments)), None)
    if case is None or not accepts_argument_count(suspect, len(dice)):
        return Feedback(name, [_create_input_failure(call, exercise)])

    [trial] = run_trials(suspect, [case])
    outcome = describe_result(trial.result)
    if trial.is_correct:
        details = f"{call} {outcome} That is right, so try other dice."
        failure = Failure(verdict="Not exposed yet", symptom="is right", details=details)
        return Feedback(name, [failure])
    message = f"You found the bug. {call} should return {case.expected_value}, but it {outcome}"
    return Feedback(name, success_message=message)


def find_role(function: Function, roles: Collection[str], prefix: str = "") -> tuple[str, str]:
    """Return the name of `function` as the student spells it, and which of `roles` it has.

    The name must be `prefix`, then a spelling of the role. Otherwise raise ValueError.
    """
    roles_by_name = {prefix + spelling: role for spelling, role in map_spellings(roles).items()}
    # A lambda, or a decorator's wrapper, is known only by the variable that holds it.
    namespace = getattr(unwrap_function(function), "__globals__", {})
    variable_names = [name for name, value in namespace.items() if value is function]
    for name in (get_name(function), *variable_names):
        if name in roles_by_name:
            return name, roles_by_name[name]
    choices = ", ".join(prefix + role for role in roles)
    raise ValueError(f"function must be named one of {choices}, not {get_name(function)!r}")


def _create_input_failure(call: Call, exercise: Exercise) -> Failure:
    """Return the failure for a `call` whose arguments are not an input of `exercise`."""
    hint = "Give one whole number from 1 to 6, with no decimal point, for each parameter."
    if exercise is PAIRS_WON:
        hint = "Give two lists of whole numbers from 1 to 6: one to three dice, then one or two."
    are_four_dice = any(values_match(call.arguments, hand) for hand in list_hands(4))
    if exercise is BATTLE_SCORE and are_four_dice:
        hint = "A side's second-highest die cannot be above its highest."
    return Failure(
        verdict="Not a real input",
        symptom="is not called",
        details=f"No battle calls {call}.",
        hint=hint,
    )
