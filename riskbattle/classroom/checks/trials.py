"""Observing a function on the cases of an `Exercise`: its result, its output and its input."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple

from riskbattle.tracing.introspection import Function
from riskbattle.tracing.monitor import Monitor
from riskbattle.tracing.results import CallResult, ExecutionAborted

from .calls import SEED, Arguments, copy_arguments
from .matching import values_match
from .terminal import Terminal, TerminalLine

# A call that ends with one of these may be slow, so it is not repeated on other cases.
RESOURCE_ERRORS = (ExecutionAborted, RecursionError, MemoryError)


class Case(NamedTuple):
    """One input of an exercise, and what a correct function does with it."""

    arguments: Arguments
    step_limit: int
    expected_value: Any = None
    input_lines: Sequence[object] = ()  # the answers to input()
    expected_input_count: int = 0  # how many of `input_lines` are read
    expected_output: Sequence[str] | None = None  # None if output is not compared
    earlier_input_counts: Sequence[int] = ()  # for each expected line, the lines read before it


class Trial(NamedTuple):
    """What a function did in one `case`."""

    case: Case
    result: CallResult
    terminal_lines: Sequence[TerminalLine]
    step_count: int

    @property
    def input_count(self) -> int:
        """The number of lines that the function read."""
        return len(self.input_indices)

    @property
    def input_indices(self) -> list[int]:
        """The index in `terminal_lines` of each line that the function read."""
        return [index for index, line in enumerate(self.terminal_lines) if line.is_input]

    @property
    def output_lines(self) -> dict[int, str]:
        """The printed lines, by index in `terminal_lines`, without prompts or final blank lines."""
        lines = {}
        for index, line in enumerate(self.terminal_lines):
            if not line.is_prompt:
                lines[index] = line.text
        while lines and not lines[max(lines)]:
            lines.popitem()
        return lines

    @property
    def output(self) -> list[str]:
        """The text of each of `output_lines`."""
        return list(self.output_lines.values())

    @property
    def has_expected_output(self) -> bool:
        """Whether it printed the expected lines, where the case has any to compare."""
        return self.case.expected_output is None or self.output == self.case.expected_output

    @property
    def has_expected_input_count(self) -> bool:
        """Whether it read as many lines as the answer did."""
        return not self.case.input_lines or self.input_count == self.case.expected_input_count

    @property
    def is_correct(self) -> bool:
        """Whether the function did all that the case expects."""
        if self.result.exception is not None:
            return False
        if not values_match(self.result.value, self.case.expected_value):
            return False
        if not self.terminal_lines and not self.case.expected_output:  # the usual case, kept fast
            return self.case.expected_input_count == 0
        return self.has_expected_output and self.has_expected_input_count

    def behaves_like(self, other: Trial) -> bool:
        """Return whether `other`, a trial of the same case, had the same effects."""
        if type(self.result.exception) is not type(other.result.exception):
            return False
        if self.input_count != other.input_count:
            return False
        if self.case.expected_output is not None and self.output != other.output:
            return False
        value = self.result.value
        return values_match(value, other.result.value) or values_match(other.result.value, value)


def run_trials(function: Function, cases: Iterable[Case]) -> list[Trial]:
    """Call `function` on each of `cases` in turn. Stop after a call that had to be aborted."""
    trials = []
    with Monitor(function, SEED) as monitor:
        for case in cases:
            if case.input_lines or case.expected_output is not None:
                trial = _run_in_terminal(function, case, monitor)
            else:
                result = monitor.call(function, copy_arguments(case.arguments), case.step_limit)
                monitor.output.clear()
                trial = Trial(case, result, (), monitor.steps.count)
            trials.append(trial)
            if isinstance(trial.result.exception, RESOURCE_ERRORS):
                break
    return trials


def _run_in_terminal(function: Function, case: Case, monitor: Monitor) -> Trial:
    terminal = Terminal()
    monitor.input_lines = _type_lines(case.input_lines, terminal, monitor)
    result = monitor.call(function, copy_arguments(case.arguments), case.step_limit)
    monitor.input_lines = iter(())  # a later case must not get the unread lines
    terminal.write(monitor.take_output())
    return Trial(case, result, terminal.close(), monitor.steps.count)


def _type_lines(lines: Sequence[object], terminal: Terminal, monitor: Monitor) -> Iterator[object]:
    """Yield each of `lines` when the code reads it, and show it in `terminal` after its prompt."""
    for line in lines:
        terminal.write(monitor.take_output())
        terminal.type_line(str(line), monitor.prompt)
        yield line
