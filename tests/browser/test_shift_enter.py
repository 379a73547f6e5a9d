"""After Shift+Enter at 1280 x 720, a verdict or a widget is in view, and a trace takes its keys."""

import pytest

from tests.browser.locators import expect
from tests.student_code import MAIN, SOLUTIONS

pytestmark = [pytest.mark.browser, pytest.mark.xdist_group("browser")]

IMPORTS = "import riskbattle as rb\nfrom riskbattle import *\nfrom riskbattle import widgets"
TALL_CELL = "#\n" * 20  # JupyterLab centres the next cell, so a tall one scrolls furthest
WRONG_SCORE = SOLUTIONS["battle_score"].replace(" > ", " >= ", 1)


def assert_output_is_in_view(page, index, selector):
    cell = page.locator(".jp-Cell").nth(index)
    expect(cell.locator(selector).first).to_be_visible()
    expect(cell.locator(".jp-OutputArea")).to_be_in_viewport(ratio=0.99)


def test_output_is_in_view_until_the_user_scrolls(lab):
    outputs = {
        f"{WRONG_SCORE}\ncheck(battle_score)": ".rb-grid",
        f"{MAIN.replace(' + tied', '')}\ncheck(main)": "summary",
        "widgets.StepThrough(main, typed=[2, -1])": ".rb-viewer",
        "widgets.OneBattle()": ".riskbattle img",
    }
    page = lab.open_cells(IMPORTS, *(cell for code in outputs for cell in (code, TALL_CELL)))
    lab.start_cell(0)
    for number, selector in enumerate(outputs.values()):
        lab.press_shift_enter(2 * number + 1)
        assert_output_is_in_view(page, 2 * number + 1, selector)

    image = page.locator(".riskbattle img:visible")
    image.hover()
    page.mouse.wheel(0, -2_000)
    expect(image).not_to_be_in_viewport()
    image.evaluate("image => (image.width /= 2)")
    page.wait_for_timeout(200)
    expect(image).not_to_be_in_viewport()


def test_walkthrough_has_one_state_after_keys_a_new_definition_and_a_reload(lab):
    options = "4, 4, 4, 2, dice_sliders=True"
    page = lab.open_cells(
        IMPORTS,
        WRONG_SCORE,
        f"widgets.StepThrough(battle_score, {options})",
        f"widgets.StepThrough(rb.battle_score, {options}, folded=True)",
        SOLUTIONS["battle_score"].replace("defender_high", "best"),
    )
    lab.press_shift_enter(0)
    for _ in range(3):
        page.keyboard.press("Shift+Enter")
    own, folded = page.locator(".riskbattle").first, page.locator(".riskbattle").last
    status = own.get_by_role("status")
    expect(page.locator(".rb-fold")).to_be_in_viewport()
    expect(status).to_be_attached()
    page.keyboard.press("ArrowRight")
    expect(status).to_contain_text("Step 2 of")
    folded.locator("summary").click()
    expect(folded.get_by_role("status")).to_contain_text("Step 1 of")
    assert folded.bounding_box()["height"] < page.locator(".jp-WindowedPanel-outer").evaluate(
        "view => view.clientHeight"
    )

    lab.start_cell(4)
    expect(page.get_by_text("[5]:")).to_be_attached()
    for _ in range(2):
        own.get_by_role("slider", name="attacker_second").press("ArrowLeft")
    expect(status).to_contain_text("battle_score(4, 2, 4, 2) returned -1.")
    expect(own.locator(".rb-dice")).to_contain_text("attacker_second = 2best = 4")

    lab.reload()
    expect(own.locator(".rb-stack")).to_have_text("in battle_score(4, 2, 4, 2)")
    expect(own.locator(".rb-dice")).to_contain_text("attacker_second = 2best = 4")
    expect(own.get_by_role("slider", name="attacker_second")).to_have_value("2")
