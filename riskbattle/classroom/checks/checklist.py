"""`check(main)`: the judgement on a program as a checklist, in the order in which it is built."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

from riskbattle.tracing.introspection import Function, is_blank

from .calls import Call
from .criteria import FIGURE_CRITERIA, REPORT_CRITERIA, USAGE_CRITERIA, Criteria, Criterion
from .failures import NOT_ATTEMPTED, NOT_WRITTEN, Failure, check_parameters
from .feedback import Feedback
from .helpers import Helper, check_helpers
from .scripted.judge.program_judgement import ProgramResult, judge_program
from .scripted.loop_exercises import FIGHT_BATTLES
from .scripted.observe.program_observation import (
    ProgramObservation,
    has_fixed_seed,
    observe_program,
)


class ChecklistStep(NamedTuple):
    """One line of the checklist, and the criteria that it stands for."""

    title: str
    criteria: Criteria


CHECKLIST_STEPS = [
    ChecklistStep("It asks for a number of battles", (Criterion.ASKS, Criterion.PROMPT)),
    ChecklistStep("-1 ends it", (Criterion.EXITS,)),
    ChecklistStep("It asks again after each run", (Criterion.REPEATS,)),
    ChecklistStep("It fights that many battles", (Criterion.COUNT,)),
    ChecklistStep("It uses the four functions", USAGE_CRITERIA),
    ChecklistStep("It prints the report", REPORT_CRITERIA),
]


def check_main(function: Function, name: str) -> Feedback:
    """Return the feedback on the program `function`. Only its first failure is explained."""
    if failure := check_parameters(function, 0):
        return Feedback(name, [failure])
    call = Call(function, name)
    observation = observe_program(call)
    if failures := check_helpers(observation.helpers, name):
        return Feedback(name, failures)

    result = judge_program(observation)
    checklist = format_checklist(result)
    behaviour_failures = [failure for failure in result.failures if not failure.is_structural]
    if not behaviour_failures:
        return Feedback(name, [], _describe_success(call, observation, result), checklist)
    failure = min(behaviour_failures, key=_get_step_index)
    if helper_failure := _find_helper_failure(observation.helpers, name, failure):
        failure = replace(helper_failure, transcript=failure.transcript)
    return Feedback(name, [failure], checklist=checklist)


def format_checklist(result: ProgramResult) -> list[str]:
    """Return a line for each step of the checklist, with its status in `result`.

    A step is not reached if it was not observed, or if an earlier step's failure includes it.
    """
    lines = []
    reached_criteria = set(result.observed_criteria)
    for index, step in enumerate(CHECKLIST_STEPS):
        failures = [failure for failure in result.failures if _get_step_index(failure) == index]
        symbol, status = _describe_status(failures, reached_criteria.issuperset(step.criteria))
        lines.append(f"{symbol} {index + 1}. {step.title}: {status}")
        for failure in failures:
            if not failure.is_structural:
                reached_criteria.difference_update(failure.criteria)
    return lines


def _get_step_index(failure: Failure) -> int:
    return next(
        index for index, step in enumerate(CHECKLIST_STEPS) if failure.criteria[0] in step.criteria
    )


def _describe_status(failures: Sequence[Failure], is_reached: bool) -> tuple[str, str]:
    """Return the symbol and the words for a step that has `failures`."""
    for failure in failures:
        if not failure.is_structural:
            return "✗", f"failed, because it {failure.symptom}"
    if failures:
        return "!", f"would lose marks, because it {failures[0].symptom}"
    if is_reached:
        return "✓", "passed"
    return "○", "not reached"


def _find_helper_failure(
    helpers: Mapping[str, Helper], name: str, failure: Failure
) -> Failure | None:
    """If `failure` may come from a fight_battles that is blank or wrong, return that failure."""
    helper = helpers.get("fight_battles")
    if helper is None:
        return None
    if is_blank(helper.function):
        details = f"{name} uses {helper.name}, which is still blank. Write that first."
        return Failure(verdict=NOT_ATTEMPTED, symptom=NOT_WRITTEN, details=details)
    if failure.is_exception or {Criterion.COUNT, *FIGURE_CRITERIA}.isdisjoint(failure.criteria):
        return None
    checkers = {"fight_battles": FIGHT_BATTLES.check_function}
    for helper_failure in check_helpers(helpers, name, checkers):
        # A fight_battles with other parameters, or another type of result, has a job of its own.
        if Criterion.HEADER not in helper_failure.criteria:
            return helper_failure
    return None


def _describe_success(call: Call, observation: ProgramObservation, result: ProgramResult) -> str:
    lines = ["Every report is right for the battles fought."]
    lines += [f"As homework it would lose marks. {failure}" for failure in result.failures]
    if isinstance(observation.probe.result.exception, SystemExit):
        lines.append("Outside a check, its exit() would stop the notebook's Python.")
    if has_fixed_seed(call, observation):
        lines.append("It rolls the same dice every time it starts: remove the seed for new ones.")
    return "\n".join(lines)
