"""The connection to `sys.monitoring`: it counts steps, and passes events to an observer."""

import sys
from collections.abc import Callable
from contextlib import ExitStack
from functools import partial
from threading import get_ident
from types import CodeType, FrameType
from typing import Any, NamedTuple, Protocol

from riskbattle.tracing.allowlist import Allowlist
from riskbattle.tracing.step_counter import StepCounter

EVENTS = sys.monitoring.events
TOOL_IDS = (4, 3, 5, 2)  # 0 is reserved for debuggers and 1 for coverage
# An observer may handle these events, and PY_START.
OBSERVABLE_EVENTS = (
    EVENTS.PY_RETURN,
    EVENTS.PY_YIELD,
    EVENTS.PY_RESUME,
    EVENTS.RAISE,
    EVENTS.LINE,
    EVENTS.CALL,
)

# A handler for each event. It receives the frame, and the event's value, such as a return value.
type Handlers = dict[int, Callable[[FrameType, Any], None]]


class Observer(Protocol):
    """An object that watches a monitored call. The recorder and the checks each have one."""

    def subscribe(self, frame: FrameType, is_student: bool) -> Handlers:
        """Return handlers for the code of `frame`. This is called once for each code object.

        `is_student` is whether the code is in the monitor's allowlist.
        """


class _Subscription(NamedTuple):
    """What the listener has decided about one code object."""

    code: CodeType  # keeps the id that indexes this subscription from being reused
    is_student: bool
    is_call_counted: bool
    handlers: Handlers


class EventListener:
    """Handles the events of the thread that creates it.

    It adds to `steps` for the code in `allowlist`, and calls `on_checkpoint(frame)` when they pass
    their checkpoint. It calls `on_student_code(frame)` before each such code object first runs.
    While `is_muted` is true, `observer` receives only PY_START events.
    """

    def __init__(
        self,
        allowlist: Allowlist,
        steps: StepCounter,
        observer: Observer | None,
        on_student_code: Callable[[FrameType], None],
        on_checkpoint: Callable[[FrameType], None],
    ) -> None:
        self.is_muted = False
        self._allowlist = allowlist
        self._steps = steps
        self._observer = observer
        self._on_student_code = on_student_code
        self._on_checkpoint = on_checkpoint
        self._thread_id = get_ident()
        self._subscriptions: dict[int, _Subscription] = {}  # by the id of the code

    def install(self, stack: ExitStack) -> None:
        """Listen to events until `stack` closes."""
        monitoring = sys.monitoring
        tool_id = next(tool_id for tool_id in TOOL_IDS if monitoring.get_tool(tool_id) is None)
        self._tool_id = tool_id
        monitoring.use_tool_id(tool_id, "riskbattle")
        stack.callback(monitoring.free_tool_id, tool_id)  # this clears its local events too
        monitoring.register_callback(tool_id, EVENTS.PY_START, self._handle_start)
        monitoring.register_callback(tool_id, EVENTS.JUMP, self._handle_jump)
        for event in OBSERVABLE_EVENTS:
            monitoring.register_callback(tool_id, event, partial(self._dispatch_event, event))
        monitoring.set_events(tool_id, EVENTS.PY_START)
        monitoring.restart_events()  # code that an earlier listener disabled may be observed now

    def is_student_code(self, code: CodeType) -> bool:
        """Return whether `code` has run under this listener, and is the student's."""
        subscription = self._subscriptions.get(id(code))
        return subscription is not None and subscription.is_student

    def _subscribe(self, frame: FrameType) -> _Subscription:
        """Decide which events the code of `frame` needs, and enable them."""
        code = frame.f_code
        is_student = self._allowlist.contains(code, frame.f_globals)
        if is_student:
            self._on_student_code(frame)

        handlers = self._observer.subscribe(frame, is_student) if self._observer else {}
        event_mask = sum(handlers)  # each event is one bit
        if is_student:
            event_mask |= EVENTS.JUMP
        if event_mask:
            sys.monitoring.set_local_events(self._tool_id, code, event_mask)

        # Code that calls no student function cannot run for ever without a loop of its own.
        is_call_counted = is_student and self._allowlist.can_recurse(frame)
        subscription = _Subscription(code, is_student, is_call_counted, handlers)
        self._subscriptions[id(code)] = subscription
        return subscription

    # The three callbacks below run at every call and every iteration of a student's code. For
    # speed they share no helper method, and they get the frame only when they need it.
    # Returning DISABLE stops that event at that instruction.

    def _handle_start(self, code: CodeType, offset: int) -> object:
        if get_ident() != self._thread_id:  # events are process-wide
            return None
        subscription = self._subscriptions.get(id(code))
        if subscription is None:
            subscription = self._subscribe(sys._getframe(1))
        if subscription.is_call_counted:
            steps = self._steps
            steps.count += 1
            if steps.count > steps.checkpoint:
                self._on_checkpoint(sys._getframe(1))
        handler = subscription.handlers.get(EVENTS.PY_START)
        if handler is not None:
            handler(sys._getframe(1), None)
        elif not subscription.is_call_counted:
            return sys.monitoring.DISABLE
        return None

    def _handle_jump(self, code: CodeType, source: int, destination: int) -> object:
        if destination > source:  # only a backward jump starts an iteration
            return sys.monitoring.DISABLE
        if get_ident() == self._thread_id:
            steps = self._steps
            steps.count += 1
            if steps.recent_loops is not None:
                steps.recent_loops.add((id(code), destination))
            if steps.count > steps.checkpoint:
                self._on_checkpoint(sys._getframe(1))
        return None

    def _dispatch_event(
        self, event: int, code: CodeType, offset: int, value: Any = None, _: object = None
    ) -> None:
        if get_ident() == self._thread_id and not self.is_muted:
            handler = self._subscriptions[id(code)].handlers[event]
            handler(sys._getframe(1), value)
