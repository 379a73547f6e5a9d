import pytest


@pytest.fixture(autouse=True)
def run_without_threads(forbid_threads):
    """Every test in this directory runs with thread creation disabled."""
