"""The exercise on main: its helpers first, then the whole program."""

from riskbattle.classroom.checks.failures import Call
from riskbattle.classroom.checks.feedback import Feedback
from riskbattle.classroom.checks.helpers import check_helpers
from riskbattle.classroom.checks.inspection import ProgramInspection
from riskbattle.classroom.checks.matching import check_parameters
from riskbattle.tracing.introspection import Function


def check_main(function: Function, name: str) -> Feedback:
    call = Call(function, name)
    if failures := check_parameters(call, 0):
        return Feedback(name, failures)
    inspection = ProgramInspection(call)
    if failures := check_helpers(inspection.observer.helpers.values(), name):
        return Feedback(name, failures)
    inspection.check_dice()
    if inspection.failures:
        return Feedback(name, inspection.failures)

    message = "Every report is right for the battles fought, and -1 ends it."
    if isinstance(inspection.conversations[0].result.exception, SystemExit):
        message += " Outside a check, its exit() would shut the notebook's Python down."
    first, second = (inspection.converse([7, 53, 53], seed=seed).turns for seed in (2, 3))
    if [turn.output for turn in first] == [turn.output for turn in second]:
        message += " It rolls the same dice every time it starts: remove the seed for new ones."
    return Feedback(name, [], message)
