"""Records a call statement by statement, for StepThrough and for the trace under a check."""

import ast
import inspect
import sys
from collections.abc import Collection, Iterable, Iterator, Sequence
from types import CodeType, FrameType

from riskbattle.tracing.allowlist import Allowlist
from riskbattle.tracing.events import EVENTS, Handlers
from riskbattle.tracing.frame_state import FrameState, take_global_snapshots
from riskbattle.tracing.instrumentation import find_functions, instrument_function
from riskbattle.tracing.introspection import Function, get_arguments, get_name
from riskbattle.tracing.monitor import Monitor
from riskbattle.tracing.recording import Recording, Step, read_listing
from riskbattle.tracing.results import (
    ExecutionAborted,
    StepLimitExceeded,
    format_call,
    format_exception,
)
from riskbattle.tracing.step_counter import STEP_LIMIT
from riskbattle.tracing.values import format_value

MAX_RECORDING_LENGTH = 1_000
MAX_RECORDED_CALLS = 2
MAX_OUTPUT_PER_STEP = 2_000


def record_calls(
    function: Function,
    calls: Sequence[Sequence[object]],
    *,
    allowlist: Allowlist | None = None,
    input_lines: Iterable[object] = (),
    seed: int | None = None,
    dice: Iterable[int] | None = None,
    step_limit: int = 5 * STEP_LIMIT,
    step_over: Collection[str] = (),
    run_to_end: bool = False,
    max_length: int = MAX_RECORDING_LENGTH,
) -> Recording:
    """Call `function(*arguments)` for each of `calls`, and return a recording of the last two.

    Args:
        allowlist: the student's code. The default is the notebook or module of `function`.
        input_lines: the answers to `input()`.
        seed, dice: as for `Monitor`.
        step_limit: the work that the monitor allows each call, as `step_counter` measures it.
        step_over: the names of functions that run without being recorded.
        run_to_end: whether the call continues, unrecorded, once the recording is full.
        max_length: the number of recorded statements at which the recording is full.
    """
    recorder = _Recorder(step_over, run_to_end, max_length)
    with Monitor(allowlist or function, seed, observer=recorder, dice=dice) as monitor:
        recorder.monitor = monitor
        monitor.input_lines = recorder.echo_input(input_lines)
        recorder.instrument_functions([function, *calls[-1]])
        for index, arguments in enumerate(calls):
            recorder.is_enabled = index >= len(calls) - MAX_RECORDED_CALLS
            call_text = format_call(get_name(function), arguments)  # before a list can change
            result = monitor.call(function, arguments, step_limit)
        recorder.frames.clear()  # a generator that outlives the call reports nothing
    return Recording(recorder.steps, call_text, result, is_truncated=recorder.is_full)


class _Recorder:
    """Makes steps from two sources: the probes in instrumented code, and the monitor's events."""

    monitor: Monitor  # set after construction, since the monitor takes this object as its observer

    def __init__(self, step_over: Collection[str], run_to_end: bool, max_length: int) -> None:
        self.steps: list[Step] = []
        self.frames: dict[FrameType, FrameState] = {}  # the frames that are being recorded
        self.is_enabled = False
        self._step_over = step_over
        self._run_to_end = run_to_end
        self._max_length = max_length
        self._last_exception: BaseException | None = None

    @property
    def is_full(self) -> bool:
        return len(self.steps) >= self._max_length

    def instrument_functions(self, roots: list[object]) -> None:
        """Add probes to the student's functions that `roots` can reach, until the monitor exits."""
        for function in find_functions(roots, self.monitor.allowlist):
            if function.__name__ in self._step_over:
                continue
            code = instrument_function(function, probe=self)
            if code is not None:
                self.monitor.patches.callback(setattr, function, "__code__", function.__code__)
                function.__code__ = code

    def echo_input(self, lines: Iterable[object]) -> Iterator[object]:
        """Yield `lines`, and print each as a terminal would. Stop recording if more are read."""
        for line in lines:
            print(line)
            yield line
        self._add_caller_step(sys._getframe(), "waits for input")
        self.frames.clear()

    # Adding steps

    def _add_step(self, frame: FrameType, note: str, is_complete: bool = True) -> None:
        """Add a step for `frame`. `is_complete` is False if its statement has not finished."""
        state = self.frames.get(frame)
        if state is None:
            return
        output = self.monitor.take_output()[-MAX_OUTPUT_PER_STEP:]
        if is_complete:
            self.steps.append(state.complete_step(frame, note, output))
        else:
            self.steps.append(state.create_step(frame, note, output))
        if self.is_full:
            self.frames.clear()
            if not self._run_to_end:
                self.monitor.abort(StepLimitExceeded(self._max_length))

    def _add_caller_step(self, frame: FrameType, note: str) -> tuple[str, ...]:
        """Add a step for the nearest recorded caller of `frame`, and return its call stack."""
        caller = frame.f_back
        while caller is not None:
            if state := self.frames.get(caller):
                self._add_step(caller, note, is_complete=False)
                return state.stack
            caller = caller.f_back
        return ()

    # The probe. Instrumented code calls these five methods: see `probe_insertion`.

    def begin_step(self, node: ast.AST) -> None:
        if state := self.frames.get(sys._getframe(1)):
            state.begin_statement(node)

    def end_step(self, node: ast.AST, note: str, value: object = None) -> object:
        frame = sys._getframe(1)
        if state := self.frames.get(frame):
            state.select_statement(node)
            self._add_step(frame, note)
        return value

    def end_condition(self, _: ast.AST, is_true: bool) -> bool:
        self._add_step(sys._getframe(1), f"the condition is {is_true}")
        return is_true

    def record_value(self, node: ast.AST, value: object) -> object:
        if state := self.frames.get(sys._getframe(1)):
            state.store_value(node, value)
        return value

    def record_condition(self, node: ast.AST, value: object) -> bool:
        if state := self.frames.get(sys._getframe(1)):
            if isinstance(node, ast.BoolOp | ast.IfExp):
                # `value` is only the truth of the last operand, but `0 or 5` is 5.
                state.repeat_last_value(node)
            else:
                state.store_value(node, value)
        return bool(value)

    # The observer. The monitor calls the remaining methods.

    def subscribe(self, frame: FrameType, is_student: bool) -> Handlers:
        code = frame.f_code
        if not is_student or not self._should_record(code):
            return {}
        handlers: Handlers = {
            EVENTS.PY_START: self._handle_start,
            EVENTS.PY_RESUME: self._handle_resume,
            EVENTS.PY_YIELD: self._handle_yield,
            EVENTS.PY_RETURN: self._handle_return,
            EVENTS.RAISE: self._handle_exception,
        }
        is_instrumented = self in code.co_consts
        if not is_instrumented:
            handlers[EVENTS.LINE] = self._handle_line
        return handlers

    def _should_record(self, code: CodeType) -> bool:
        is_function = bool(code.co_flags & inspect.CO_OPTIMIZED)  # not a module or a class body
        if not is_function or code.co_name in self._step_over:
            return False
        # A lambda or a generator expression inside a recorded call is part of its caller's line.
        is_anonymous = code.co_name.startswith("<")
        return not (is_anonymous and self.frames)

    def _handle_start(self, frame: FrameType, _: object) -> None:
        if self.is_full or not self.is_enabled:
            return
        name = frame.f_code.co_name
        call_text = format_call(name, get_arguments(frame))
        caller_stack = self._add_caller_step(frame, f"calls {call_text}")
        if self.is_full:
            return
        self.frames[frame] = FrameState(
            listing=read_listing(frame.f_code),
            stack=(*caller_stack, call_text),
            variables=take_global_snapshots(frame),  # so that only the arguments count as changes
        )
        self._add_step(frame, f"{name} starts")

    def _handle_resume(self, frame: FrameType, _: object) -> None:
        if state := self.frames.get(frame):
            caller_stack = self._add_caller_step(frame, f"resumes {frame.f_code.co_name}")
            state.stack = (*caller_stack, state.stack[-1])

    def _handle_yield(self, frame: FrameType, value: object) -> None:
        self._add_step(frame, f"yields {format_value(value)}, and pauses", is_complete=False)

    def _handle_return(self, frame: FrameType, value: object) -> None:
        state = self.frames.get(frame)
        if state is None:
            return
        note = f"returns {format_value(value)}"
        if not state.is_pending:  # no `return` statement is running
            state.statement = None
            note = f"the function ends, and {note}"
        self._add_step(frame, note)
        self.frames.pop(frame, None)

    def _handle_exception(self, frame: FrameType, exception: BaseException) -> None:
        is_control_flow = isinstance(exception, StopIteration | GeneratorExit | ExecutionAborted)
        # The event repeats in each frame that the exception passes through.
        if not is_control_flow and exception is not self._last_exception:
            self._last_exception = exception
            self._add_step(frame, f"raises {format_exception(exception)}", is_complete=False)

    def _handle_line(self, frame: FrameType, _: object) -> None:
        """In code with no probes, each line is a step, and has no expression values."""
        if state := self.frames.get(frame):
            if state.is_pending:
                self._add_step(frame, "")
            state.is_pending = True
            state.lines = range(frame.f_lineno, frame.f_lineno + 1)
