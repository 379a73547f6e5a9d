"""What was observed of a student's code: immutable data, with no judgement."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from riskbattle.common.parsing import SENTINEL
from riskbattle.tracing.results import CallResult

from ..calls import Call
from ..terminal import TerminalLine
from .report import Report, read_report
from .totals import Totals


class HandCall(NamedTuple):
    """One call of biggest_die or second_die."""

    role: str
    name: str  # as the student spells it
    dice: tuple[int, ...]  # its arguments


class ScoreCall(NamedTuple):
    """One call of battle_score, or of one_battle."""

    name: str  # as the student spells it
    dice: tuple[int, ...]  # its arguments
    score: int | None  # None if it returned no whole number
    caller_name: str = ""
    die_count: int = 0  # the dice that the run had rolled by then
    hand_calls: tuple[HandCall, ...] = ()  # those made since the previous score


class BattleLog(NamedTuple):
    """The dice that a run rolled, and what it did with them."""

    dice: tuple[int, ...] = ()
    score_calls: tuple[ScoreCall, ...] = ()
    battle_calls: tuple[ScoreCall, ...] = ()  # of a one_battle that does not call battle_score
    simulated_totals: Totals | None = None  # what riskbattle's simulate returned, if it was called


@dataclass(frozen=True)
class Run:
    """One request for battles: a call of a function, or a count typed at a prompt."""

    call: Call
    result: CallResult
    requested_count: int
    log: BattleLog


class Prompt(NamedTuple):
    """The `text` with which a program asked for input, and its index in the terminal's lines."""

    text: str
    line_index: int


@dataclass(frozen=True)
class Turn(Run):
    """A program's run from one typed count until it asks for the next, or ends.

    `call`, `result` and `lines` are those of the whole session.
    """

    prompt: Prompt
    lines: Sequence[TerminalLine]
    output_indices: range  # this turn's part of `lines`; the count was typed just before it
    earlier_counts: tuple[int, ...] = ()
    is_last: bool = False  # the program did not ask for another count
    stack_depth: int = 0  # of the call stack, at the prompt

    @cached_property
    def report(self) -> Report:
        """The report that this turn printed."""
        return read_report({index: self.lines[index].text for index in self.output_indices})


class Session(NamedTuple):
    """One run of a program, from its start to its end."""

    call: Call
    result: CallResult
    lines: Sequence[TerminalLine]
    turns: Sequence[Turn] = ()  # one for each count that it read, except the sentinel
    sentinel_turn: Turn | None = None  # None if it never read the sentinel
    extra_prompts: Sequence[Prompt] = ()  # those that did not ask for a count

    @property
    def all_turns(self) -> list[Turn]:
        """The `turns`, then the `sentinel_turn` if there is one."""
        if self.sentinel_turn is None:
            return list(self.turns)
        return [*self.turns, self.sentinel_turn]

    @property
    def has_error(self) -> bool:
        """Whether the program raised an exception other than SystemExit, or was stopped."""
        return not isinstance(self.result.exception, SystemExit | None)

    @property
    def is_interrupted(self) -> bool:
        """Whether an error ended the program before it read the sentinel."""
        return self.has_error and self.sentinel_turn is None


class Usage(NamedTuple):
    """The calls that a program made in one session."""

    call_counts: Counter[str]  # by role
    package_names: frozenset[str]  # of riskbattle's own functions


def create_session(
    call: Call,
    result: CallResult,
    lines: Sequence[TerminalLine],
    turns: Sequence[Turn],
    extra_prompts: Sequence[Prompt] = (),
) -> Session:
    """Return the session that has `turns`, of which the last may be that of the sentinel."""
    if turns and turns[-1].requested_count == SENTINEL:
        return Session(call, result, lines, turns[:-1], turns[-1], extra_prompts)
    return Session(call, result, lines, turns, None, extra_prompts)
