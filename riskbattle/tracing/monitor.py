"""The monitor: it calls a student's code on this thread, under a step limit, with scripted I/O."""

import signal
import sys
import threading
import traceback
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from functools import partial
from threading import get_ident
from types import CodeType, FrameType, FunctionType
from typing import Any, NamedTuple, NoReturn, Protocol, Self

from riskbattle.tracing.introspection import Allowlist, Function, unwrap_function
from riskbattle.tracing.patches import Patches, RandomState
from riskbattle.tracing.results import (
    CallResult,
    ExecutionAborted,
    InputExhausted,
    Location,
    StepLimitExceeded,
)
from riskbattle.tracing.step_counter import OUTPUT_BYTES_PER_STEP, STEP_LIMIT, StepCounter
from riskbattle.tracing.streams import open_input, open_output

EVENTS = sys.monitoring.events
TOOL_IDS = 4, 3, 5, 2  # 0 is reserved for debuggers and 1 for coverage
OBSERVABLE_EVENTS = "PY_RETURN", "PY_YIELD", "PY_RESUME", "RAISE", "LINE", "CALL"
MAX_WRITE_BYTES = 1_000_000

type Handlers = dict[int, Callable[[FrameType, Any], None]]

_lock = threading.Lock()  # a kernel may run a widget's callback beside a cell
_thread_state = threading.local()


class Observer(Protocol):
    def subscribe(self, frame: FrameType, is_student: bool) -> Handlers:
        """Return handlers, by sys.monitoring event, for the code that `frame` is first to run."""


class _Subscription(NamedTuple):
    code: CodeType  # keeps the id that indexes this subscription from being reused
    is_student: bool
    is_call_counted: bool
    handlers: Handlers


def is_monitoring() -> bool:
    return hasattr(_thread_state, "monitor")


class Monitor:
    """Inside `with Monitor(...) as monitor:`, each `monitor.call(...)` returns a CallResult.

    `target` is the student's function, or an explicit allowlist. With a `seed`, the code has its
    own random state, which persists from one `with` to the next. `dice` supplies its first rolls.
    The student's global variables are restored on exit, unless `keep_globals` is true.
    """

    def __init__(
        self,
        target: Function | Allowlist,
        seed: int | None = None,
        *,
        observer: Observer | None = None,
        dice: Iterable[int] | None = None,
        keep_globals: bool = False,
    ) -> None:
        is_allowlist = isinstance(target, Allowlist)
        self.allowlist: Any = target if is_allowlist else Allowlist.from_function(target)
        self.steps = StepCounter()
        self.input_lines: Iterator[object] = iter(())
        self.output = bytearray()
        self._function = unwrap_function(target)
        self._observer, self._dice, self._keep_globals = observer, dice, keep_globals
        self._random_state = None if seed is None else RandomState(seed)
        self._aborted: CallResult | None = None
        self._is_running = self._is_interrupted = self._has_output = False

    def __enter__(self) -> Self:
        if is_monitoring():
            raise RuntimeError("a check is inside the function: move it out to the left margin")
        self.patches = Patches()
        try:
            self._defer_interrupts()
            self.patches.enter_context(_lock)
            self._patch_environment()
            self._register_tool()
        except BaseException:
            self.patches.close()
            raise
        return self

    def __exit__(self, exception_type: object, *_: object) -> None:
        self.patches.close()
        if self._is_interrupted and exception_type is not KeyboardInterrupt:
            signal.raise_signal(signal.SIGINT)

    def call(
        self, function: Function, arguments: Sequence[object] = (), limit: int = STEP_LIMIT
    ) -> CallResult:
        result = CallResult()
        self.steps.reset(limit)
        self._aborted, self._has_output = None, False
        try:
            self._is_running = True
            if not self._is_interrupted:
                result.value = function(*arguments)
        except KeyboardInterrupt:
            raise
        except BaseException as exception:
            result.exception, result.location = exception, self.locate_exception(exception)
        finally:
            self._is_running = False
        if self._is_interrupted:
            raise KeyboardInterrupt
        result = self._aborted or result
        result.has_output = self._has_output
        return result

    def abort(self, reason: BaseException) -> NoReturn:
        """End the call from inside it. Every later step raises too, so no `except` can resume."""
        if not self._aborted:
            frames = [frame for frame, _ in traceback.walk_stack(sys._getframe())]
            location = self._locate_innermost((frame, frame.f_lineno) for frame in frames)
            if isinstance(reason, StepLimitExceeded):
                location = self.steps.locate_loop([f.f_code for f in reversed(frames)]) or location
            self._aborted = CallResult(None, reason, location)
        self.steps.checkpoint = -1
        raise ExecutionAborted

    def take_output(self) -> str:
        """Return what was printed since the last call of this method."""
        with suppress(AttributeError, ValueError):  # the student replaced or detached stdout
            sys.stdout.flush()
        text = self.output.decode(errors="replace")
        self.output.clear()
        return text

    def locate_exception(self, exception: BaseException) -> Location | None:
        return self._locate_innermost(reversed(list(traceback.walk_tb(exception.__traceback__))))

    def _locate_innermost(self, entries: Iterable[tuple[FrameType, int]]) -> Location | None:
        for frame, line in entries:
            subscription = self._subscriptions.get(id(frame.f_code))
            if line and subscription and subscription.is_student:
                return Location(frame.f_code, line)
        return None

    def _defer_interrupts(self) -> None:
        """Let Ctrl-C raise only inside `call`, so that it cannot interrupt an undo."""

        def handle_interrupt(*_: object) -> None:
            self._is_interrupted = True
            if self._is_running:
                self._is_running, self.steps.checkpoint = False, -1
                raise KeyboardInterrupt

        is_main_thread = threading.current_thread() is threading.main_thread()
        if is_main_thread and callable(signal.getsignal(signal.SIGINT)):
            previous = signal.signal(signal.SIGINT, handle_interrupt)
            self.patches.callback(signal.signal, signal.SIGINT, previous)

    def _patch_environment(self) -> None:
        patches = self.patches
        patches.set_item(vars(_thread_state), "monitor", self)
        patches.replace(sys, "stdin", open_input(self._read_line))
        patches.replace(sys, "stdout", open_output(sys.stdout, self._write_output))
        patches.replace(sys, "stderr", open_output(sys.stderr, self._count_output_steps))
        patches.replace_side_effects(self._read_input)
        if self._random_state:
            self._random_state.install(patches)
        if self._dice is not None:
            patches.supply_dice(self._dice)
        if self._function:
            patches.replace_captured(self._function)

    def _read_input(self, prompt: object = "") -> str:
        print(prompt, end="")
        return self._read_line()

    def _read_line(self) -> str:
        if not self._aborted:
            for line in self.input_lines:
                self._has_output = False  # a prompt is not a result
                return str(line)
        self.abort(InputExhausted())

    def _write_output(self, data: bytes) -> bool:
        is_captured = self._count_output_steps(data)
        if is_captured and not self._aborted:
            self.output += data[:MAX_WRITE_BYTES]
            self._has_output = True
        return is_captured

    def _count_output_steps(self, data: bytes) -> bool:
        """Return False for another thread, or for a stream that a library kept after the exit."""
        if getattr(_thread_state, "monitor", None) is not self:
            return False
        self.steps.count += len(data) // OUTPUT_BYTES_PER_STEP
        return True

    def _register_tool(self) -> None:
        monitoring = sys.monitoring
        self._thread = get_ident()
        self._subscriptions: dict[int, _Subscription] = {}
        self._tool_id = tool = next(tool for tool in TOOL_IDS if monitoring.get_tool(tool) is None)
        monitoring.use_tool_id(tool, "riskbattle")
        self.patches.callback(monitoring.free_tool_id, tool)  # this clears its local events too
        monitoring.register_callback(tool, EVENTS.PY_START, self._handle_start)
        monitoring.register_callback(tool, EVENTS.JUMP, self._handle_jump)
        for event in (getattr(EVENTS, name) for name in OBSERVABLE_EVENTS):
            monitoring.register_callback(tool, event, partial(self._dispatch_event, event))
        monitoring.set_events(tool, EVENTS.PY_START)
        monitoring.restart_events()  # code that an earlier monitor disabled may be observed now

    def _create_subscription(self, frame: FrameType) -> _Subscription:
        code = frame.f_code
        is_student = self.allowlist.contains(code, frame.f_globals)
        if is_student:
            self.patches.replace_aliases(frame.f_globals)
            if not self._keep_globals and code.co_name != "<module>":
                self._preserve_globals(frame)
        handlers = self._observer.subscribe(frame, is_student) if self._observer else {}
        if events := sum(handlers) | (EVENTS.JUMP if is_student else 0):
            sys.monitoring.set_local_events(self._tool_id, code, events)
        # Code that calls no student function cannot run for ever without a loop of its own.
        is_call_counted = is_student and self.allowlist.can_recurse(frame)
        subscription = _Subscription(code, is_student, is_call_counted, handlers)
        self._subscriptions[id(code)] = subscription
        return subscription

    def _preserve_globals(self, frame: FrameType) -> None:
        """Restore the globals that the frame's code names, and its mutable default values."""
        for name in frame.f_code.co_names:
            self.patches.preserve_item(frame.f_globals, name)
            self.patches.preserve_contents(frame.f_globals.get(name))
        function = frame.f_globals.get(frame.f_code.co_name)
        if isinstance(function, FunctionType):
            for value in *(function.__defaults__ or ()), *(function.__kwdefaults__ or {}).values():
                self.patches.preserve_contents(value)

    def _handle_start(self, code: CodeType, offset: int) -> object:
        if get_ident() != self._thread:  # events are process-wide
            return None
        subscription = self._subscriptions.get(id(code)) or self._create_subscription(
            sys._getframe(1)
        )
        if subscription.is_call_counted:
            steps = self.steps
            steps.count += 1
            if steps.count > steps.checkpoint:
                self._enforce_limits(sys._getframe(1))
        if handler := subscription.handlers.get(EVENTS.PY_START):
            handler(sys._getframe(1), None)
        elif not subscription.is_call_counted:
            return sys.monitoring.DISABLE
        return None

    def _handle_jump(self, code: CodeType, source: int, destination: int) -> object:
        if destination > source:
            return sys.monitoring.DISABLE
        if get_ident() == self._thread:
            steps = self.steps
            steps.count += 1
            if steps.recent_loops is not None:
                steps.recent_loops.add((id(code), destination))
            if steps.count > steps.checkpoint:
                self._enforce_limits(sys._getframe(1))
        return None

    def _dispatch_event(
        self, event: int, code: CodeType, offset: int, value: Any = None, _: object = None
    ) -> None:
        if get_ident() == self._thread and not self._aborted:
            self._subscriptions[id(code)].handlers[event](sys._getframe(1), value)

    def _enforce_limits(self, frame: FrameType) -> None:
        if self._is_interrupted:
            raise KeyboardInterrupt
        if self._is_running:
            if self._aborted:
                raise ExecutionAborted
            if reason := self.steps.find_overrun(frame):
                self.abort(reason)
