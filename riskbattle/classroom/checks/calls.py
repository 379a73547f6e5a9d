"""One call of a student's function, with all that is needed to repeat it."""

import copy
from collections.abc import Sequence
from typing import Any, NamedTuple

from riskbattle.tracing.allowlist import Allowlist
from riskbattle.tracing.introspection import Function
from riskbattle.tracing.results import format_call
from riskbattle.tracing.step_counter import STEP_LIMIT

SEED = 1  # checks roll the same dice every time, so the same code gets the same verdict
PROGRAM = "The program"  # the name of a Call that runs a whole file
MAX_LISTED_INPUT_LINES = 6
IMMUTABLE_TYPES = frozenset({int, float, bool, str})

type Arguments = tuple[Any, ...]


class Call(NamedTuple):
    """A call of `function` with `arguments`. `str()` gives it as the subject of a sentence.

    >>> print(Call(print, "main", input_lines=[5, -1]))
    main(), with 5, then -1 typed,
    """

    function: Function
    name: str  # as the student spells it
    arguments: Arguments = ()
    input_lines: Sequence[object] = ()  # typed during `earlier_calls`, then during this call
    dice: Sequence[int] = ()  # the face given to each draw from `random`, in the same order
    earlier_calls: Sequence[Arguments] = ()  # these must be made first
    step_limit: int = STEP_LIMIT
    seed: int = SEED
    allowlist: Allowlist | None = None  # if None, it is derived from `function`

    def __str__(self) -> str:
        text = PROGRAM if self.name == PROGRAM else format_call(self.name, self.arguments)
        if self.input_lines:
            text += f", with {_format_input_lines(self.input_lines)} typed,"
        if len(self.earlier_calls) == 1:
            return f"After {format_call(self.name, self.earlier_calls[0])}, {text}"
        if self.earlier_calls:
            return f"After {len(self.earlier_calls):,} other calls, {text}"
        return text


def copy_arguments(arguments: Arguments) -> Arguments:
    """Return a deep copy of `arguments`, since a student's function may sort or empty a list."""
    if IMMUTABLE_TYPES.issuperset(map(type, arguments)):
        return arguments
    return tuple([_copy_value(value) for value in arguments])


def _copy_value(value: Any) -> Any:
    # pairs_won has 10,836 pairs of lists, and deepcopy is several times slower than this.
    if type(value) is list and IMMUTABLE_TYPES.issuperset(map(type, value)):
        return value.copy()
    return copy.deepcopy(value)


def _format_input_lines(input_lines: Sequence[object]) -> str:
    texts = [str(line) or "Enter" for line in input_lines]
    if len(texts) > MAX_LISTED_INPUT_LINES:
        texts = [*texts[: MAX_LISTED_INPUT_LINES - 2], "...", texts[-1]]
    return ", then ".join(texts)
