"""Checking a whole program. Grading reads the result as marks."""

from collections.abc import Collection, Mapping

from riskbattle.classroom.assignment import STANDARD_ROLES

from ..calls import Call
from .judge.program_judgement import ProgramResult, judge_program
from .observe.program_observation import observe_program


def check_program(
    call: Call, roles: Mapping[str, str] = STANDARD_ROLES, imported_roles: Collection[str] = ()
) -> ProgramResult:
    """Observe the program that `call` starts, and return the judgement on it.

    `roles` maps the student's name for each function to its role. The utilities in
    `imported_roles` are not the student's own work, so their calls earn nothing.
    """
    return judge_program(observe_program(call, roles), imported_roles)
