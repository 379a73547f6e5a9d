import os

import pytest

from tests.jupyterlab_driver import CHROMIUM, FIREFOX, start_lab


@pytest.fixture(scope="package")
def lab(tmp_path_factory):
    if not (CHROMIUM or FIREFOX):
        report = pytest.fail if os.environ.get("RISKBATTLE_REQUIRE_BROWSER") else pytest.skip
        report("the browser tests need chromium on PATH")
    with start_lab(tmp_path_factory.mktemp("lab")) as lab:
        yield lab
