"""Recording a call statement by statement, for StepThrough and for the trace under a check."""

import ast
import inspect
import sys
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import islice
from types import FrameType, ModuleType
from typing import Any

from riskbattle.tracing.evaluation import HIDDEN
from riskbattle.tracing.instrumentation import (
    SourceFile,
    find_functions,
    get_expression,
    instrument_function,
)
from riskbattle.tracing.introspection import (
    Allowlist,
    Function,
    get_arguments,
    get_name,
    get_variables,
)
from riskbattle.tracing.monitor import EVENTS, Handlers, Monitor
from riskbattle.tracing.recording import Listing, Recording, Step, read_listing
from riskbattle.tracing.results import (
    ExecutionAborted,
    StepLimitExceeded,
    format_call,
    format_exception,
)
from riskbattle.tracing.step_counter import STEP_LIMIT
from riskbattle.tracing.values import (
    MAX_DISPLAYED_ITEMS,
    find_differences,
    format_snapshot,
    format_value,
    take_snapshot,
)

MAX_STEPS = 1_000
MAX_CALLS = 2
MAX_OUTPUT_PER_STEP = 2_000
MAX_CHANGES_PER_VARIABLE = 4


@dataclass
class _Activation:
    """The state of one frame."""

    listing: Listing
    stack: tuple[str, ...]
    lines: range
    is_pending: bool = False  # `lines` have begun, and have no step yet
    statement: ast.AST | None = None
    recorded: Any = frozenset()
    values: dict[ast.AST, Any] = field(default_factory=dict)
    snapshots: dict[str, Any] = field(default_factory=dict)


def record_calls(
    function: Function,
    calls: Sequence[Sequence[object]],
    *,
    allowlist: Allowlist | None = None,
    input_lines: Iterable[object] = (),
    seed: int | None = None,
    dice: Iterable[int] | None = None,
    limit: int = 5 * STEP_LIMIT,
    step_over: Collection[str] = (),
    run_to_end: bool = False,
    max_steps: int = MAX_STEPS,
) -> Recording:
    """Record `function(*arguments)` for each of `calls`, not entering functions in `step_over`.

    Only the last MAX_CALLS calls are recorded. After `max_steps` the call is aborted or, with
    `run_to_end`, continues unrecorded.
    """
    recorder = _Recorder(step_over, run_to_end, max_steps)
    with Monitor(allowlist or function, seed, observer=recorder, dice=dice) as monitor:
        recorder.monitor = monitor
        monitor.input_lines = recorder.echo_input(input_lines)
        for target in find_functions([function, *calls[-1]], monitor.allowlist):
            if target.__name__ in step_over:
                continue
            if code := instrument_function(target, lambda source: _Probe(recorder, source)):
                monitor.patches.callback(setattr, target, "__code__", target.__code__)
                target.__code__ = code
        for index, arguments in enumerate(calls):
            recorder.is_enabled = index >= len(calls) - MAX_CALLS
            call = format_call(get_name(function), arguments)  # before a list can change
            result = monitor.call(function, arguments, limit)
        recorder.activations.clear()  # a generator that outlives the call reports nothing
    return Recording(recorder.steps, call, result, recorder.is_full)


class _Recorder:
    """Turns the monitor's events and the probes' reports into steps."""

    monitor: Monitor
    is_enabled: bool

    def __init__(self, step_over: Collection[str], run_to_end: bool, max_steps: int) -> None:
        self.steps: list[Step] = []
        self.activations: dict[FrameType, _Activation] = {}
        self._step_over, self._run_to_end, self._max_steps = step_over, run_to_end, max_steps
        self._last_exception: BaseException | None = None

    @property
    def is_full(self) -> bool:
        return len(self.steps) >= self._max_steps

    def subscribe(self, frame: FrameType, is_student: bool) -> Handlers:
        code = frame.f_code
        # A lambda or generator expression inside a recorded call is part of its caller's line.
        is_anonymous = code.co_name.startswith("<") and bool(self.activations)
        is_function = code.co_flags & inspect.CO_OPTIMIZED
        if not is_student or is_anonymous or not is_function or code.co_name in self._step_over:
            return {}
        handlers: Handlers = {
            EVENTS.PY_START: self._enter_call,
            EVENTS.PY_RESUME: self._resume_generator,
            EVENTS.PY_YIELD: self._pause_generator,
            EVENTS.PY_RETURN: self._exit_call,
            EVENTS.RAISE: self._handle_exception,
        }
        if not any(isinstance(value, _Probe) for value in code.co_consts):
            handlers[EVENTS.LINE] = self._begin_line
        return handlers

    def echo_input(self, lines: Iterable[object]) -> Iterator[object]:
        for line in lines:
            print(line)
            yield line
        if frame := self._find_caller(sys._getframe()):
            self.add_step(frame, "waits for input")
        self.activations.clear()

    def add_step(self, frame: FrameType, note: str, is_complete: bool = True) -> None:
        activation = self.activations.get(frame)
        if not activation:
            return
        snapshots = {name: take_snapshot(value) for name, value in get_variables(frame).items()}
        assigned = _list_assigned_names(activation.statement) if is_complete else []
        changes = {}
        for name, snapshot in snapshots.items():
            if name in assigned or name not in activation.snapshots:
                changes[name] = [(name, format_snapshot(snapshot))]
            else:
                differences = find_differences(name, activation.snapshots[name], snapshot)
                changes[name] = list(islice(differences, MAX_CHANGES_PER_VARIABLE + 1))
                if len(changes[name]) > MAX_CHANGES_PER_VARIABLE:
                    changes[name][-1] = name, format_snapshot(snapshot)
        # A global constant such as PROMPT is displayed only if it changes.
        displayed = [n for n in snapshots if changes[n] or not n.isupper() or n in frame.f_locals]
        step = Step(
            activation.listing,
            activation.lines,
            activation.stack,
            {name: format_snapshot(snapshots[name]) for name in displayed},
            {name: parts for name, parts in changes.items() if parts},
            note,
            self.monitor.take_output()[-MAX_OUTPUT_PER_STEP:],
            activation.statement,
            dict(activation.values),
            activation.recorded,
        )
        self.steps.append(step)
        activation.snapshots = snapshots
        if is_complete:
            activation.is_pending, activation.values = False, {}
        if self.is_full:
            self.activations.clear()
            if not self._run_to_end:
                self.monitor.abort(StepLimitExceeded(self._max_steps))

    def _find_caller(self, frame: FrameType) -> FrameType | None:
        caller = frame.f_back
        while caller and caller not in self.activations:
            caller = caller.f_back
        return caller

    def _push_frame(self, frame: FrameType, label: str, note: str) -> tuple[str, ...]:
        """Add the caller's step, and return the call stack with `label` on top."""
        caller = self._find_caller(frame)
        stack = self.activations[caller].stack if caller else ()
        if caller:
            self.add_step(caller, note, is_complete=False)
        return *stack, label

    def _enter_call(self, frame: FrameType, _: object) -> None:
        if self.is_full or not self.is_enabled:
            return
        name, listing = frame.f_code.co_name, read_listing(frame.f_code)
        call = format_call(name, get_arguments(frame))
        stack = self._push_frame(frame, call, f"calls {call}")
        if not self.is_full:
            activation = _Activation(listing, stack, range(listing.header, listing.header + 1))
            # Global variables are shown from the start, and marked only when they change.
            for key, value in get_variables(frame).items():
                if key not in frame.f_locals:
                    activation.snapshots[key] = take_snapshot(value)
            self.activations[frame] = activation
            self.add_step(frame, f"{name} starts")

    def _resume_generator(self, frame: FrameType, _: object) -> None:
        if activation := self.activations.get(frame):
            note = f"resumes {frame.f_code.co_name}"
            activation.stack = self._push_frame(frame, activation.stack[-1], note)

    def _pause_generator(self, frame: FrameType, value: object) -> None:
        self.add_step(frame, f"yields {format_value(value)}, and pauses", is_complete=False)

    def _exit_call(self, frame: FrameType, value: object) -> None:
        if activation := self.activations.get(frame):
            ending = "" if activation.is_pending else "the function ends, and "
            if not activation.is_pending:
                activation.statement = None
            self.add_step(frame, f"{ending}returns {format_value(value)}")
            self.activations.pop(frame, None)

    def _handle_exception(self, frame: FrameType, exception: BaseException) -> None:
        is_control_flow = isinstance(exception, StopIteration | GeneratorExit | ExecutionAborted)
        if not is_control_flow and exception is not self._last_exception:
            self._last_exception = exception
            self.add_step(frame, f"raises {format_exception(exception)}", is_complete=False)

    def _begin_line(self, frame: FrameType, _: object) -> None:
        """Without instrumented code, each line is a step, and has no expression values."""
        if activation := self.activations.get(frame):
            if activation.is_pending:
                self.add_step(frame, "")
            activation.is_pending, activation.lines = (
                True,
                range(frame.f_lineno, frame.f_lineno + 1),
            )


class _Probe:
    """The object whose methods instrumented code calls, with the index of a syntax node."""

    def __init__(self, recorder: _Recorder, source: SourceFile) -> None:
        self._recorder, self._source = recorder, source

    def begin(self, index: int) -> None:
        if activation := self._select_statement(sys._getframe(1), index):
            activation.is_pending, activation.values = True, {}

    def end[T](self, index: int, value: T | None = None) -> T | None:
        self._complete_statement(sys._getframe(1), index, "")
        return value

    def decide(self, index: int, value: object) -> bool:
        self._complete_statement(sys._getframe(1), index, f"the condition is {bool(value)}")
        return bool(value)

    def iterate(self, index: int) -> None:
        self._complete_statement(sys._getframe(1), index, "takes a turn")

    def exhaust(self, index: int) -> None:
        self._complete_statement(sys._getframe(1), index, "has no turns left")

    def record[T](self, index: int, value: T) -> T:
        self._store_value(sys._getframe(1), index, value)
        return value

    def test(self, index: int, value: object) -> bool:
        self._store_value(sys._getframe(1), index, value)
        return bool(value)

    def _store_value(self, frame: FrameType, index: int, value: object) -> None:
        if activation := self._recorder.activations.get(frame):
            is_data = not callable(value) and not isinstance(value, ModuleType)
            snapshot = take_snapshot(value, MAX_DISPLAYED_ITEMS) if is_data else HIDDEN
            activation.values[self._source.nodes[index]] = snapshot

    def _complete_statement(self, frame: FrameType, index: int, note: str) -> None:
        self._select_statement(frame, index)
        self._recorder.add_step(frame, note)

    def _select_statement(self, frame: FrameType, index: int) -> _Activation | None:
        if activation := self._recorder.activations.get(frame):
            node: Any = self._source.nodes[index]
            is_compound = hasattr(node, "body") or hasattr(node, "cases")
            header = get_expression(node) if is_compound else node
            last_line = (header and header.end_lineno) or node.lineno
            activation.statement, activation.recorded = node, self._source.recorded
            activation.lines = range(node.lineno, last_line + 1)
        return activation


def _list_assigned_names(statement: ast.AST | None) -> list[str]:
    """Return the names that `statement` assigns, which count as changed even to an equal value."""
    targets = statement.targets if isinstance(statement, ast.Assign) else []
    names = [node for target in targets for node in ast.walk(target) if isinstance(node, ast.Name)]
    return [name.id for name in names if isinstance(name.ctx, ast.Store)]
