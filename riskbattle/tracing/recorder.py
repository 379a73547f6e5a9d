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
from riskbattle.tracing.instrumentation import find_functions, get_expression, instrument_function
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
    NO_VALUE,
    PRIMITIVE_TYPES,
    find_differences,
    format_snapshot,
    format_value,
    take_snapshot,
)

MAX_STEPS = 1_000
MAX_CALLS = 2
MAX_OUTPUT_PER_STEP = 2_000
MAX_CHANGES_PER_VARIABLE = 4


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
            if target.__name__ not in step_over and (code := instrument_function(target, recorder)):
                monitor.patches.callback(setattr, target, "__code__", target.__code__)
                target.__code__ = code
        for index, arguments in enumerate(calls):
            recorder.is_enabled = index >= len(calls) - MAX_CALLS
            call = format_call(get_name(function), arguments)  # before a list can change
            result = monitor.call(function, arguments, limit)
        recorder.activations.clear()  # a generator that outlives the call reports nothing
    return Recording(recorder.steps, call, result, recorder.is_full)


@dataclass
class _Activation:
    """The state of one frame."""

    listing: Listing
    stack: tuple[str, ...]
    lines: range
    snapshots: dict[str, Any]  # of the variables, at the last step
    values: dict[ast.AST, Any]  # snapshots of the statement's expressions
    mutables: dict[ast.AST, object]  # the objects behind those snapshots
    is_pending: bool = False  # `lines` have begun, and have no step yet
    statement: ast.AST | None = None

    def select_statement(self, node: Any) -> None:
        header = get_expression(node) if hasattr(node, "body") or hasattr(node, "cases") else node
        last_line = getattr(header, "end_lineno", node.lineno)
        self.statement, self.lines = node, range(node.lineno, last_line + 1)

    def store_value(self, node: ast.AST, value: object) -> None:
        """Record the value of `node`, and hide operands that changed, as in dice + [dice.pop()]."""
        if self.mutables and not isinstance(node, ast.Name | ast.Constant):
            for operand, mutable in self.mutables.items():
                if take_snapshot(mutable, MAX_DISPLAYED_ITEMS) != self.values[operand]:
                    self.values[operand] = NO_VALUE
        if type(value) in PRIMITIVE_TYPES:
            self.values[node] = value
        elif callable(value) or isinstance(value, ModuleType):
            self.values[node] = HIDDEN
        elif isinstance(value, Iterator):
            self.values[node] = NO_VALUE
        else:
            self.values[node] = take_snapshot(value, MAX_DISPLAYED_ITEMS)
            self.mutables[node] = value


@dataclass(eq=False)
class _Recorder:
    """Turns the monitor's events, and the calls that instrumented code makes, into steps."""

    step_over: Collection[str]
    run_to_end: bool
    max_steps: int
    steps: list[Step] = field(default_factory=list)
    activations: dict[FrameType, _Activation] = field(default_factory=dict)
    last_exception: BaseException | None = None
    is_enabled: bool = False
    monitor: Monitor = field(init=False)

    @property
    def is_full(self) -> bool:
        return len(self.steps) >= self.max_steps

    def add_step(self, frame: FrameType, note: str, is_complete: bool = True) -> None:
        activation = self.activations.get(frame)
        if not activation:
            return
        previous = activation.snapshots
        if is_complete:  # an assignment is a change, even to an equal value
            previous |= dict.fromkeys(_list_assigned_names(activation.statement), NO_VALUE)
        activation.snapshots, variables, changes = {}, {}, {}
        for name, value in get_variables(frame).items():
            activation.snapshots[name] = snapshot = take_snapshot(value)
            if differences := _list_changes(name, previous.get(name, NO_VALUE), snapshot):
                changes[name] = differences
            # A global constant such as PROMPT is displayed only if it changes.
            if differences or not name.isupper() or name in frame.f_locals:
                variables[name] = format_snapshot(snapshot)
        step = Step(
            activation.listing,
            activation.lines,
            activation.stack,
            variables,
            changes,
            note,
            self.monitor.take_output()[-MAX_OUTPUT_PER_STEP:],
            activation.statement,
            dict(activation.values),
        )
        self.steps.append(step)
        if is_complete:
            activation.is_pending, activation.values = False, {}
        if self.is_full:
            self.activations.clear()
            if not self.run_to_end:
                self.monitor.abort(StepLimitExceeded(self.max_steps))

    def echo_input(self, lines: Iterable[object]) -> Iterator[object]:
        for line in lines:
            print(line)
            yield line
        self._add_callers_step(sys._getframe(), "waits for input")
        self.activations.clear()

    # Instrumented code calls these five methods.

    def begin_step(self, node: ast.AST) -> None:
        if activation := self.activations.get(sys._getframe(1)):
            activation.select_statement(node)
            activation.is_pending, activation.values, activation.mutables = True, {}, {}

    def end_step(self, node: ast.AST, note: str = "", value: object = None) -> object:
        if activation := self.activations.get(frame := sys._getframe(1)):
            activation.select_statement(node)
            self.add_step(frame, note)
        return value

    def end_condition(self, _: ast.AST, is_true: bool) -> bool:
        self.add_step(sys._getframe(1), f"the condition is {is_true}")
        return is_true

    def record_value(self, node: ast.AST, value: object) -> object:
        if activation := self.activations.get(sys._getframe(1)):
            activation.store_value(node, value)
        return value

    def record_condition(self, node: ast.AST, value: object) -> bool:
        if activation := self.activations.get(sys._getframe(1)):
            if isinstance(node, ast.BoolOp | ast.IfExp):
                # `value` is only the truth of the last operand, but 0 or 5 is 5.
                activation.values[node] = list(activation.values.values())[-1]
            else:
                activation.store_value(node, value)
        return bool(value)

    # The monitor calls the rest.

    def subscribe(self, frame: FrameType, is_student: bool) -> Handlers:
        code = frame.f_code
        # A lambda or generator expression inside a recorded call is part of its caller's line.
        is_anonymous = code.co_name.startswith("<") and self.activations
        is_function = code.co_flags & inspect.CO_OPTIMIZED
        if not is_student or is_anonymous or not is_function or code.co_name in self.step_over:
            return {}
        handlers: Handlers = {
            EVENTS.PY_START: self._enter_call,
            EVENTS.PY_RESUME: self._resume_generator,
            EVENTS.PY_YIELD: self._pause_generator,
            EVENTS.PY_RETURN: self._exit_call,
            EVENTS.RAISE: self._handle_exception,
        }
        if self not in code.co_consts:
            handlers[EVENTS.LINE] = self._begin_line
        return handlers

    def _add_callers_step(self, frame: FrameType, note: str) -> tuple[str, ...]:
        """Add a step for the nearest recorded caller of `frame`, and return its call stack."""
        while frame.f_back:
            frame = frame.f_back
            if activation := self.activations.get(frame):
                self.add_step(frame, note, is_complete=False)
                return activation.stack
        return ()

    def _enter_call(self, frame: FrameType, _: object) -> None:
        if self.is_full or not self.is_enabled:
            return
        name, listing = frame.f_code.co_name, read_listing(frame.f_code)
        call = format_call(name, get_arguments(frame))
        stack = *self._add_callers_step(frame, f"calls {call}"), call
        # Global variables are shown from the start, and marked only when they change.
        global_names = get_variables(frame).keys() - frame.f_locals
        snapshots = {key: take_snapshot(frame.f_globals[key]) for key in global_names}
        if not self.is_full:
            self.activations[frame] = _Activation(listing, stack, listing.header, snapshots, {}, {})
            self.add_step(frame, f"{name} starts")

    def _resume_generator(self, frame: FrameType, _: object) -> None:
        if activation := self.activations.get(frame):
            note = f"resumes {frame.f_code.co_name}"
            activation.stack = *self._add_callers_step(frame, note), activation.stack[-1]

    def _pause_generator(self, frame: FrameType, value: object) -> None:
        self.add_step(frame, f"yields {format_value(value)}, and pauses", is_complete=False)

    def _exit_call(self, frame: FrameType, value: object) -> None:
        if activation := self.activations.get(frame):
            note = f"returns {format_value(value)}"
            if not activation.is_pending:
                activation.statement, note = None, f"the function ends, and {note}"
            self.add_step(frame, note)
            self.activations.pop(frame, None)

    def _handle_exception(self, frame: FrameType, exception: BaseException) -> None:
        is_control_flow = isinstance(exception, StopIteration | GeneratorExit | ExecutionAborted)
        if not is_control_flow and exception is not self.last_exception:
            self.last_exception = exception
            self.add_step(frame, f"raises {format_exception(exception)}", is_complete=False)

    def _begin_line(self, frame: FrameType, _: object) -> None:
        """Without instrumented code, each line is a step, and has no expression values."""
        if activation := self.activations.get(frame):
            if activation.is_pending:
                self.add_step(frame, "")
            activation.is_pending = True
            activation.lines = range(frame.f_lineno, frame.f_lineno + 1)


def _list_changes(name: str, old: Any, new: Any) -> list[tuple[str, str]]:
    """Return the changed parts of a variable or, if there are many, its whole value."""
    if old is new:
        return []
    changes = list(islice(find_differences(name, old, new), MAX_CHANGES_PER_VARIABLE + 1))
    if len(changes) > MAX_CHANGES_PER_VARIABLE:
        changes[-1] = name, format_snapshot(new)
    return changes


def _list_assigned_names(statement: ast.AST | None) -> list[str]:
    nodes = (node for target in getattr(statement, "targets", ()) for node in ast.walk(target))
    return [node.id for node in nodes if isinstance(node, ast.Name) and type(node.ctx) is ast.Store]
