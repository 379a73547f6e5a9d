import pytest

from riskbattle import convergence


@pytest.fixture(scope="session")
def runs():
    return [convergence(100_000, seed=seed) for seed in range(4)]
