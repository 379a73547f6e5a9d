import pytest
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("seeded")


@pytest.fixture
def forbid_threads(monkeypatch):
    def raise_error(thread):
        raise RuntimeError("can't start new thread")

    monkeypatch.setattr("threading.Thread.start", raise_error)
