"""What the assignment asks of a program's code, even where its behaviour is right."""

from collections.abc import Collection
from itertools import pairwise

from ...criteria import REPORT_CRITERIA, USAGE_CRITERIA, Criteria, Criterion
from ...failures import Failure
from ..observations import Session, Usage

CALLS_PER_BATTLE = {
    Criterion.NEW_DIE_VAL: 5,
    Criterion.BIGGEST_DIE: 2,
    Criterion.SECOND_DIE: 2,
    Criterion.BATTLE_SCORE: 1,
}
# The criteria that each of riskbattle's functions would meet in the student's place.
PACKAGE_CRITERIA: dict[str, Criteria] = {
    "simulate": (Criterion.COUNT, Criterion.DICE),
    "Tally.__str__": REPORT_CRITERIA,
}
MIN_PROMPTS_TO_PROVE_RECURSION = 3


def judge_recursion(session: Session) -> Failure | None:
    """Return a failure if the call stack is deeper at each prompt of `session`."""
    depths = [turn.stack_depth for turn in session.all_turns]
    if len(depths) < MIN_PROMPTS_TO_PROVE_RECURSION:
        return None
    if not all(earlier < later for earlier, later in pairwise(depths)):
        return None
    details = "It asks again by calling itself. The assignment asks for a loop."
    return _create_failure("calls itself in place of a loop", details, (Criterion.REPEATS,))


def judge_package_calls(usage: Usage) -> list[Failure]:
    """Return a failure for each part of the work that the program left to riskbattle."""
    failures = []
    for qualified_name in sorted(usage.package_names & PACKAGE_CRITERIA.keys()):
        name = qualified_name.partition(".")[0]
        details = f"riskbattle's {name} does that work, so it earns no marks."
        symptom = f"leaves its work to riskbattle's {name}"
        failures.append(_create_failure(symptom, details, PACKAGE_CRITERIA[qualified_name]))
    return failures


def judge_utility_calls(
    usage: Usage, battle_count: int, imported_roles: Collection[str] = ()
) -> Failure | None:
    """Return a failure if a utility was called too seldom for `battle_count` battles.

    The calls of `imported_roles` do not count, as those functions are not the student's own.
    """
    unused_criteria = []
    for criterion, calls_per_battle in CALLS_PER_BATTLE.items():
        is_used = usage.call_counts[criterion] >= calls_per_battle * battle_count
        if not is_used or criterion in imported_roles:
            unused_criteria.append(criterion)
    if not unused_criteria:
        return None
    names = ", ".join(sorted(unused_criteria))
    details = f"It does not use these functions for both sides in every battle: {names}."
    criteria = tuple(unused_criteria)
    if len(unused_criteria) == len(CALLS_PER_BATTLE):
        criteria = USAGE_CRITERIA
    return _create_failure(
        "does not use its four functions in every battle", details, criteria, names
    )


def _create_failure(symptom: str, details: str, criteria: Criteria, diagnosis: str = "") -> Failure:
    return Failure(
        verdict="Not finished yet",
        symptom=symptom,
        diagnosis=diagnosis,
        details=details,
        criteria=criteria,
        is_structural=True,
    )
