"""`check(main)`: the program's results as a checklist, in the order in which it is built."""

from dataclasses import replace
from functools import partial

from riskbattle.tracing.introspection import Function, is_blank

from .failures import FIGURES, NOT_ATTEMPTED, REPORT, Call, Criterion, Failure, check_parameters
from .feedback import Feedback
from .helpers import check_helpers
from .scripted.loops import FIGHT_BATTLES
from .scripted.program import ProgramCheck
from .structure import USAGE

STEPS: dict[str, tuple[str, ...]] = {
    "It asks for a number of battles": (Criterion.ASKS, Criterion.PROMPT),
    "-1 ends it": (Criterion.EXITS,),
    "It asks again after each run": (Criterion.REPEATS,),
    "It fights that many battles": (Criterion.COUNT,),
    "It uses the four functions": USAGE,
    "It prints the report": REPORT,
}


def check_main(function: Function, name: str) -> Feedback:
    if failures := check_parameters(function, 0):
        return Feedback(name, failures)
    program = ProgramCheck(Call(function, name))
    if failures := check_helpers(program.script.helpers, name):
        return Feedback(name, failures)
    checklist = _format_checklist(program)
    for failure in sorted(program.failures, key=partial(_find_step, program)):
        if not failure.is_structural:
            return Feedback(name, [_blame_loop(program, failure) or failure], checklist=checklist)
    remarks = [f"As homework it would lose marks. {failure}" for failure in program.failures]
    if isinstance(program.conversations[0].result.exception, SystemExit):
        remarks.append("Outside a check, its exit() would shut the notebook's Python down.")
    if _has_fixed_seed(program):
        remarks.append("It rolls the same dice every time it starts: remove the seed for new ones.")
    message = "\n".join(["Every report is right for the battles fought.", *remarks])
    return Feedback(name, [], message, checklist)


def _find_step(program: ProgramCheck, failure: Failure) -> int:
    """Return the step of the first criterion. That of a crash is the first step not observed."""
    for index, criteria in enumerate(STEPS.values()):
        if failure is program.crash:
            if not program.observed.issuperset(criteria):
                return index
        elif failure.criteria[0] in criteria:
            return index
    raise AssertionError(failure.criteria)


def _format_checklist(program: ProgramCheck) -> str:
    """A step is not reached if it was not observed, or if an earlier failure includes it."""
    lines, reached = [], set(program.observed)
    for index, (title, criteria) in enumerate(STEPS.items()):
        found = [failure for failure in program.failures if _find_step(program, failure) == index]
        causes = ", and ".join(f"it {failure.cause}" for failure in found)
        blocking = [failure.criteria for failure in found if not failure.is_structural]
        if found:
            symbol, status = ("✗", "failed, as ") if blocking else ("!", "would lose marks, as ")
        else:
            symbol, status = ("✓", "passed") if reached >= {*criteria} else ("○", "not reached")
        lines.append(f"{symbol} {index + 1}. {title}: {status}{causes}\n")
        reached.difference_update(*blocking)
    return "".join(lines) + "\n"


def _blame_loop(program: ProgramCheck, failure: Failure) -> Failure | None:
    """If `failure` may come from a fight_battles that is blank or wrong, return that failure."""
    helper = program.script.helpers.get("fight_battles")
    if helper and is_blank(helper.function):
        details = f"{program.call.name} uses {helper.name}, which is still blank. Write that first."
        return Failure(NOT_ATTEMPTED, "is not written yet", details)
    if {Criterion.COUNT, *FIGURES}.isdisjoint(failure.criteria) or failure is program.crash:
        return None
    checkers = {"fight_battles": FIGHT_BATTLES.check_function}
    causes = check_helpers(program.script.helpers, program.call.name, checkers)
    # One with other parameters, or another type of result, has a job of its own.
    return next((cause for cause in causes if Criterion.HEADER not in cause.criteria), None)


def _has_fixed_seed(program: ProgramCheck) -> bool:
    outputs = set()
    for seed in 2, 3:
        program.call = replace(program.call, seed=seed)
        outputs.add(str([turn.dice or turn.output for turn in program.converse([7, 53]).turns]))
    return len(outputs) == 1
