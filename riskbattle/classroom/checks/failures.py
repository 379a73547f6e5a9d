"""Check failures as data. `messages.py` turns them into sentences."""

import copy
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from enum import Enum, auto
from typing import Any

from riskbattle.tracing.introspection import Allowlist, Function
from riskbattle.tracing.results import CallResult
from riskbattle.tracing.step_counter import STEP_LIMIT

SEED = 1  # checks roll the same dice every time, so the same code gets the same verdict

type Roll = tuple[Sequence[int], Sequence[int]]  # the attacker's dice and the defender's
type Arguments = tuple[Any, ...]


class Criterion(Enum):
    """One requirement of the assignment. The rubric gives marks for these."""

    HEADER = auto()
    VALUE = auto()
    ASKS = auto()
    REPEATS = auto()
    EXITS = auto()
    COUNT = auto()
    DICE = auto()
    PROMPT = auto()
    WORDS = auto()
    LAYOUT = auto()
    LOSSES = auto()
    PERCENTS = auto()


class Kind(Enum):
    # Any function.
    BLANK = auto()
    WRONG_PARAMETERS = auto()
    MISSING_OVERLOAD = auto()
    DID_NOT_FINISH = auto()
    ASKED_FOR_INPUT = auto()
    EXITED = auto()
    RAISED = auto()
    PRINTED_ONLY = auto()
    NO_RETURN = auto()
    WRONG_TYPE = auto()
    WRONG_VALUE = auto()
    # A die.
    CONSTANT_DIE = auto()
    INVALID_FACE = auto()
    MISSING_FACE = auto()
    UNFAIR_DIE = auto()
    DEPENDENT_ROLLS = auto()
    PERIODIC_ROLLS = auto()
    # Battles and invasions.
    UNOBSERVED = auto()
    WRONG_COUNT = auto()
    WRONG_DICE_COUNT = auto()
    WRONG_SCORE = auto()
    REPEATED_DICE = auto()
    CONSTANT_REPORT = auto()
    WRONG_ODDS = auto()
    WRONG_INVASION = auto()
    WRONG_WIN_RATE = auto()
    # The dialogue and the report.
    NEVER_ASKED = auto()
    ENDED_EARLY = auto()
    ASKED_AFTER_SENTINEL = auto()
    REPORT_AFTER_SENTINEL = auto()
    WRONG_PROMPT = auto()
    EXTRA_PROMPT = auto()
    MISSING_LINE = auto()
    WRONG_LINE = auto()
    REPEATED_LINE = auto()
    WRONG_ORDER = auto()
    WRONG_FIGURES = auto()
    # `expose`.
    INVALID_INPUT = auto()
    NOT_EXPOSED = auto()


@dataclass(frozen=True)
class Call:
    """All that is needed to repeat one call of a student's function."""

    function: Function
    name: str
    arguments: Arguments = ()
    input_lines: Sequence[object] = ()
    dice: Sequence[int] | None = None  # supplied as the first rolls
    earlier_calls: Sequence[Arguments] = ()
    limit: int = STEP_LIMIT
    seed: int = SEED
    allowlist: Allowlist | None = None  # if None, it is derived from `function`

    def list_arguments(self) -> list[Arguments]:
        """Return a copy of the arguments of each earlier call, then of this one."""
        return list(map(copy_arguments, [*self.earlier_calls, self.arguments]))


@dataclass(frozen=True)
class CheckFailure:
    """An observation that contradicts the exercise. It has a hint only if it proves the cause."""

    kind: Kind
    call: Call
    expected: Any = None
    actual: Any = None
    result: CallResult | None = None  # how `call` ended, if one call shows the failure
    criteria: tuple[Criterion, ...] = (Criterion.VALUE,)
    hint: str = ""
    context: Mapping[str, Any] = field(default_factory=dict)  # further values, by kind

    @property
    def is_caught_crash(self) -> bool:
        """Whether a report line is missing after an exception that the student's code caught."""
        return self.kind is Kind.MISSING_LINE and bool(self.context["caught"])

    @property
    def exception(self) -> BaseException | None:
        return self.result.exception if self.result else None


def copy_arguments(arguments: Arguments) -> Arguments:
    """Copy mutable arguments, since a function may sort or empty a list."""
    return tuple([value if type(value) is int else copy.deepcopy(value) for value in arguments])
