import math
from types import SimpleNamespace

import pytest

from riskbattle.widgets import base, renderer
from tests.widgets.manual_event_loop import ManualEventLoop


@pytest.fixture
def event_loop(monkeypatch):
    """Replace the widgets' event loop, and end a slice of slow work at each progress message."""
    event_loop = ManualEventLoop()
    monkeypatch.setattr(base, "asyncio", SimpleNamespace(get_running_loop=lambda: event_loop))
    monkeypatch.setattr(base, "SLICE_SECONDS", -1)
    return event_loop


@pytest.fixture
def unlimited_slices(event_loop, monkeypatch):
    """Make each redraw finish its slow work, so that `event_loop` gets only other callbacks."""
    monkeypatch.setattr(base, "SLICE_SECONDS", math.inf)


@pytest.fixture
def skip_pictures(monkeypatch):
    """Render no chart, which is most of the time that a redraw takes."""
    monkeypatch.setattr(renderer.ChartRenderer, "render", lambda *_arguments: None)
    monkeypatch.setattr(base, "encode_png", lambda _charts: b"picture")
