"""A fake of the kernel's event loop, which runs a callback only when a test asks it to."""

from collections.abc import Callable
from dataclasses import dataclass


@dataclass
class Timer:
    delay_seconds: float
    callback: Callable[[], None]
    is_pending: bool = True

    def cancel(self):
        self.is_pending = False


class ManualEventLoop:
    def __init__(self):
        self.timers = []
        self.elapsed_seconds = 0  # the sum of the delays of the callbacks that have run

    def call_later(self, delay_seconds, callback):
        timer = Timer(delay_seconds, callback)
        self.timers = [*self.list_pending_timers(), timer]
        return timer

    def list_pending_timers(self):
        return [timer for timer in self.timers if timer.is_pending]

    def run_next_callback(self):
        """Run the oldest pending callback, if there is one."""
        pending_timers = self.list_pending_timers()
        if not pending_timers:
            return
        timer = pending_timers[0]
        timer.is_pending = False
        self.elapsed_seconds += timer.delay_seconds
        timer.callback()

    def run_until_idle(self):
        while self.list_pending_timers():
            self.run_next_callback()
