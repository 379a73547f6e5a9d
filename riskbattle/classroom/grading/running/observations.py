"""What a submission was seen to do, as plain data. `observer` produces it for `marking`."""

from collections.abc import Collection, Mapping, Sequence
from enum import Enum, auto
from typing import NamedTuple


class SourceLine(NamedTuple):
    """A line of a submission. The default stands for no line."""

    filename: str = ""
    line_number: int = 0


class Finding(NamedTuple):
    """A failed check, or whatever prevented a check."""

    cause: str  # the same text for every student who makes the same mistake
    details: str
    source_line: SourceLine = SourceLine()
    criteria: Collection[str] = ()  # those that it fails
    transcript: str = ""
    undefined_name: str = ""  # if the failure is that Python did not find a name


class FoundFunction(NamedTuple):
    """The student's code for a role, with the failures of that function's own check."""

    name: str  # empty for a script, which has no main function
    source_line: SourceLine
    findings: Sequence[Finding] = ()


class Absence(Enum):
    """Why a role has no code of the student's own."""

    MISSING_FILE = auto()  # nothing that belongs in its file was handed in
    MISSING = auto()
    BLANK = auto()
    IMPORTED = auto()  # it calls riskbattle's function


class UncheckableFunction(NamedTuple):
    """A role whose function may exist, but cannot be checked."""

    finding: Finding
    has_syntax_error: bool = False


type FunctionObservation = FoundFunction | Absence | UncheckableFunction


class ProgramFindings(NamedTuple):
    """What the whole program did in the run that is marked."""

    observed_criteria: Collection[str]
    crash: Finding | None = None  # an exception or an endless loop before the first report
    findings: Sequence[Finding] = ()  # other than `crash`
    replaced_roles: Sequence[str] = ()  # the utilities that were replaced with correct ones
    submitted_crash: Finding | None = None  # if any were replaced, the crash with the originals
    calls_main: bool = True  # False if the grader had to call main


class Observations(NamedTuple):
    """Everything that has been observed of a submission so far."""

    functions: Mapping[str, FunctionObservation] = frozendict()  # by role
    program: ProgramFindings | None = None
