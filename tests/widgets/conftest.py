import pytest

from tests.widgets.manual_event_loop import ManualEventLoop


@pytest.fixture
def event_loop(monkeypatch):
    return ManualEventLoop(monkeypatch)
