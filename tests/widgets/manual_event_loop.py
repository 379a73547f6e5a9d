"""A stand-in for the kernel's event loop, whose callbacks run only when a test says so."""

from dataclasses import dataclass
from types import SimpleNamespace

from riskbattle.widgets import base


@dataclass
class Timer:
    delay: float
    callback: object
    is_pending: bool = True

    def cancel(self):
        self.is_pending = False


class ManualEventLoop:
    def __init__(self, monkeypatch):
        """Replace the widgets' event loop, and end a slice of slow work at its every step."""
        self.timers, self.seconds = [], 0
        monkeypatch.setattr(base, "asyncio", SimpleNamespace(get_running_loop=lambda: self))
        monkeypatch.setattr(base, "WORK_SECONDS", -1)

    def call_later(self, delay, callback):
        self.timers = [*self.list_pending(), Timer(delay, callback)]
        return self.timers[-1]

    def list_pending(self):
        return [timer for timer in self.timers if timer.is_pending]

    def run_next(self):
        for timer in self.list_pending()[:1]:
            timer.cancel()
            self.seconds += timer.delay
            timer.callback()

    def run_until_idle(self):
        while self.list_pending():
            self.run_next()
