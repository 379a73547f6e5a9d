"""The monitor: it calls a student's code on this thread, under a step limit, with scripted I/O."""

import signal
import sys
import threading
import traceback
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from types import FrameType
from typing import NoReturn, Self

from riskbattle.tracing.allowlist import Allowlist
from riskbattle.tracing.events import EventListener, Observer
from riskbattle.tracing.introspection import Function, unwrap_function
from riskbattle.tracing.patches import Patches
from riskbattle.tracing.random_state import RandomState
from riskbattle.tracing.results import (
    CallResult,
    ExecutionAborted,
    InputExhausted,
    Location,
    StepLimitExceeded,
)
from riskbattle.tracing.step_counter import OUTPUT_BYTES_PER_STEP, STEP_LIMIT, StepCounter
from riskbattle.tracing.streams import open_input, open_output

MAX_WRITE_BYTES = 1_000_000

_lock = threading.Lock()  # a kernel may run a widget's callback beside a cell
_thread_state = threading.local()


def is_monitoring() -> bool:
    """Return whether this thread is inside a `with Monitor(...)` block."""
    return hasattr(_thread_state, "monitor")


class Monitor:
    """A context in which a student's code can be called safely. Exiting it undoes every patch.

    >>> def greet():
    ...     print("Hello,", input())
    >>> with Monitor(greet) as monitor:
    ...     monitor.input_lines = iter(["Red"])
    ...     result = monitor.call(greet)
    ...     output = monitor.take_output()
    >>> result.exception, output
    (None, 'Hello, Red\\n')

    Args:
        target: the student's function, or an explicit allowlist of the student's code.
        seed: gives the code its own random state, which persists from one `with` to the next.
        observer: receives the events of the calls.
        dice: the faces of the first dice that the code rolls with `random`.
        keep_globals: whether changes to the student's global variables remain after the exit.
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
        if isinstance(target, Allowlist):
            self.allowlist = target
        else:
            self.allowlist = Allowlist.from_function(target)
        self.steps = StepCounter()
        self.input_lines: Iterator[object] = iter(())  # the answers to input()
        self.prompt = ""  # the argument of input(), while that call waits for its line
        self.output = bytearray()

        self._function = unwrap_function(target)
        self._observer = observer
        self._dice = dice
        self._keep_globals = keep_globals
        self._random_state = None if seed is None else RandomState(seed)

        self._aborted_result: CallResult | None = None
        self._is_running = False
        self._is_interrupted = False
        self._has_output = False

    def __enter__(self) -> Self:
        if is_monitoring():
            raise RuntimeError("a check is inside the function: move it out to the left margin")
        self.patches = Patches()
        self._listener = EventListener(
            self.allowlist,
            self.steps,
            self._observer,
            on_student_code=self._patch_student_code,
            on_checkpoint=self._enforce_limits,
        )
        try:
            self._defer_interrupts()
            self.patches.enter_context(_lock)
            self._patch_environment()
            self._listener.install(self.patches)
        except BaseException:
            self.patches.close()
            raise
        return self

    def __exit__(self, exception_type: object, *_: object) -> None:
        self.patches.close()
        if self._is_interrupted and exception_type is not KeyboardInterrupt:
            signal.raise_signal(signal.SIGINT)  # deliver the Ctrl-C that was deferred

    def call(
        self, function: Function, arguments: Sequence[object] = (), step_limit: int = STEP_LIMIT
    ) -> CallResult:
        """Call `function(*arguments)` for at most `step_limit` steps. Return how it ended."""
        self.steps.reset(step_limit)
        self._aborted_result = None
        self._listener.is_muted = False
        self._has_output = False

        value = None
        exception = None
        location = None
        try:
            self._is_running = True
            if not self._is_interrupted:
                value = function(*arguments)
        except KeyboardInterrupt:
            raise
        except BaseException as raised:
            exception = raised
            location = self.locate_exception(raised)
        finally:
            self._is_running = False

        if self._is_interrupted:  # the student's `except` may have caught the KeyboardInterrupt
            raise KeyboardInterrupt
        if self._aborted_result is not None:
            return self._aborted_result._replace(has_output=self._has_output)
        return CallResult(value, exception, location, self._has_output)

    def abort(self, reason: BaseException) -> NoReturn:
        """End the current call from inside it, with `reason` as its result's exception.

        Every later step raises too, so a student's `except` cannot resume the call.
        """
        if self._aborted_result is None:
            self._aborted_result = CallResult(None, reason, self._locate_abort(reason))
            self._listener.is_muted = True
        self.steps.force_checkpoint()
        raise ExecutionAborted

    def take_output(self) -> str:
        """Return what was printed since the last call of this method."""
        with suppress(AttributeError, ValueError):  # the student replaced or detached stdout
            sys.stdout.flush()
        text = self.output.decode(errors="replace")
        self.output.clear()
        return text

    # Finding the student's line

    def locate_exception(self, exception: BaseException) -> Location | None:
        """Return the student's innermost line in the traceback of `exception`, if there is one."""
        entries = list(traceback.walk_tb(exception.__traceback__))
        return self._find_student_line(reversed(entries))

    def _locate_abort(self, reason: BaseException) -> Location | None:
        """Return the endless loop, if `reason` is the step limit, or else the current line."""
        entries = list(traceback.walk_stack(sys._getframe()))  # innermost first
        if isinstance(reason, StepLimitExceeded):
            loop = self.steps.locate_loop([frame.f_code for frame, _ in reversed(entries)])
            if loop is not None:
                return loop
        return self._find_student_line(entries)

    def _find_student_line(self, entries: Iterable[tuple[FrameType, int]]) -> Location | None:
        for frame, line in entries:
            if line and self._listener.is_student_code(frame.f_code):
                return Location(frame.f_code, line)
        return None

    # Stopping the call

    def _enforce_limits(self, frame: FrameType) -> None:
        if self._is_interrupted:
            raise KeyboardInterrupt
        if not self._is_running:
            return
        if self._aborted_result is not None:
            raise ExecutionAborted
        reason = self.steps.find_overrun(frame)
        if reason is not None:
            self.abort(reason)

    def _defer_interrupts(self) -> None:
        """Let Ctrl-C raise only inside `call`, so that every patch is always undone."""
        is_main_thread = threading.current_thread() is threading.main_thread()
        if is_main_thread and callable(signal.getsignal(signal.SIGINT)):
            previous_handler = signal.signal(signal.SIGINT, self._handle_interrupt)
            self.patches.callback(signal.signal, signal.SIGINT, previous_handler)

    def _handle_interrupt(self, *_: object) -> None:
        self._is_interrupted = True
        if self._is_running:
            self._is_running = False
            self.steps.force_checkpoint()
            raise KeyboardInterrupt

    # Patching

    def _patch_environment(self) -> None:
        patches = self.patches
        patches.set_item(vars(_thread_state), "monitor", self)
        patches.replace(sys, "stdin", open_input(self._read_line))
        patches.replace(sys, "stdout", open_output(sys.stdout, self._capture_output))
        patches.replace(sys, "stderr", open_output(sys.stderr, self._charge_output))
        patches.replace_side_effects(self._read_input)
        if self._random_state is not None:
            self._random_state.install(patches)
        if self._dice is not None:
            patches.supply_dice(self._dice)
        if self._function is not None:
            patches.replace_captured(self._function)

    def _patch_student_code(self, frame: FrameType) -> None:
        self.patches.replace_aliases(frame.f_globals)
        is_module_body = frame.f_code.co_name == "<module>"
        if not self._keep_globals and not is_module_body:
            self.patches.preserve_globals(frame)

    # Scripted input and captured output

    def _read_input(self, prompt: object = "") -> str:
        print(prompt, end="")
        self.prompt = str(prompt)
        try:
            return self._read_line()
        finally:
            self.prompt = ""

    def _read_line(self) -> str:
        """Return the next of `input_lines`, or abort the call if there is none."""
        if self._aborted_result is None:
            for line in self.input_lines:
                self._has_output = False  # a prompt is not a result
                return str(line)
        self.abort(InputExhausted())

    def _capture_output(self, data: bytes) -> bool:
        """Charge steps for `data`, and store it. Return False if it is not from the student."""
        is_from_student = self._charge_output(data)
        if is_from_student and self._aborted_result is None:
            self.output += data[:MAX_WRITE_BYTES]
            self._has_output = True
        return is_from_student

    def _charge_output(self, data: bytes) -> bool:
        """Charge steps for `data`. Return False if it is not from the student.

        It may be from another thread, or from a library that kept this stream after the exit.
        """
        if getattr(_thread_state, "monitor", None) is not self:
            return False
        self.steps.count += len(data) // OUTPUT_BYTES_PER_STEP
        return True
