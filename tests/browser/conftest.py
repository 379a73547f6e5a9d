import os

import pytest

from tests.jupyterlab_driver import CHROMIUM, FIREFOX, start_lab

NO_BROWSER_MESSAGE = "the browser tests need chromium on PATH"


@pytest.fixture(scope="package")
def lab(tmp_path_factory):
    if not (CHROMIUM or FIREFOX):
        if os.environ.get("RISKBATTLE_REQUIRE_BROWSER"):
            pytest.fail(NO_BROWSER_MESSAGE)
        pytest.skip(NO_BROWSER_MESSAGE)
    with start_lab(tmp_path_factory.mktemp("lab")) as lab:
        yield lab
