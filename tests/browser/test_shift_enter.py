"""After Shift+Enter at 1280 x 720, a check's feedback or a widget is in view."""

import pytest

from tests.browser.locators import expect
from tests.student_code import MAIN, SOLUTIONS

pytestmark = [pytest.mark.browser, pytest.mark.xdist_group("browser")]

IMPORTS = "from riskbattle import *\nfrom riskbattle import widgets"
TALL_CELL = "#\n" * 20  # JupyterLab centres the next cell, so a tall one makes it scroll furthest
WRONG_SCORE = SOLUTIONS["battle_score"].replace(" > ", " >= ", 1)
WRONG_MAIN = MAIN.replace(" + tied", "")

# The source of each cell, and a selector for an element of its complete output.
SELECTORS_BY_SOURCE = {
    f"{WRONG_SCORE}\ncheck(battle_score)": ".rb-grid",
    f"{WRONG_MAIN}\ncheck(main)": "summary",
    "widgets.StepThrough(main, typed=[2, -1])": ".rb-viewer",
    "widgets.OneBattle()": ".riskbattle img",
}


def test_output_is_in_view_until_the_user_scrolls(lab):
    sources = [IMPORTS]
    for source in SELECTORS_BY_SOURCE:
        sources += [source, TALL_CELL]
    page = lab.open_cells(*sources)
    lab.start_cell(0)
    for source, selector in SELECTORS_BY_SOURCE.items():
        index = sources.index(source)
        lab.wait_until_still()
        lab.press_shift_enter(index)
        cell = page.locator(".jp-Cell").nth(index)
        expect(cell.locator(selector).first).to_be_visible()
        expect(cell.locator(".jp-OutputArea")).to_be_in_viewport(ratio=0.99)

    image = page.locator(".riskbattle img:visible")
    image.hover()
    page.mouse.wheel(0, -2_000)
    expect(image).not_to_be_in_viewport()
    image.evaluate("image => (image.width /= 2)")  # until the user scrolled, a resize scrolled back
    lab.wait_until_still()
    expect(image).not_to_be_in_viewport()
