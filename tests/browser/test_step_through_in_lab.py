"""StepThrough in a real JupyterLab."""

import re

import pytest

from riskbattle.common.parsing import PROMPT
from tests.browser.layout import assert_nothing_is_clipped, assert_text_has_contrast_in_both_themes
from tests.browser.locators import expect
from tests.student_code import LESSON_HELPERS, SOLUTIONS

pytestmark = [pytest.mark.browser, pytest.mark.xdist_group("browser")]

IMPORTS = "import riskbattle as rb\nfrom riskbattle import *\nfrom riskbattle import widgets"


def click_button(widget, name):
    widget.get_by_role("button", name=name).click()


def test_viewer_fits_a_projector_and_steps_without_the_kernel(lab):
    definitions = [
        IMPORTS,
        f"PROMPT = {PROMPT!r}",
        LESSON_HELPERS,
        SOLUTIONS["main"],
        SOLUTIONS["battle_score"],
    ]
    page = lab.run_cells(
        "\n".join(definitions),
        "widgets.StepThrough(main, typed=['2', '-1'])",
        "widgets.StepThrough(battle_score, 4, 4, 4, 2, dice_sliders=True)",
        "widgets.StepThrough(rb.second_die, 5, 4, 5, folded=True)",
    )
    main = page.locator(".riskbattle").nth(0)
    score = page.locator(".riskbattle").nth(1)
    score.get_by_role("slider", name="defender_high").press("ArrowLeft")
    expect(score.get_by_role("status")).to_contain_text("battle_score(4, 4, 3, 2) returned 1.")
    expect(page.get_by_text("def second_die").locator("visible=true")).to_have_count(0)
    lab.shut_down_kernel()
    expect(page.get_by_text("These controls have stopped").first).to_be_visible()
    lab.wait_until_still()

    status = main.get_by_role("status")
    click_button(main, "Next")
    for key in "ArrowRight", "ArrowRight", "ArrowLeft":
        page.keyboard.press(key)
    expect(status).to_have_text(re.compile("Step 3 of .*condition is True"))
    expect(main.locator(".rb-current").first).to_contain_text("while battles != -1:")
    expect(main.locator(".rb-stages > div")).to_have_text(["battles != -1", "2 != -1", "True"])

    main.locator(".rb-line", has_text="one_battle()").click()
    click_button(main, "Next")
    expect(main.locator(".rb-stack")).to_have_text("in main() → one_battle()")
    click_button(main, "Step out")
    expect(status).to_contain_text("score = ")

    main.locator(".rb-line", has_text="for _").click()
    expect(status).not_to_contain_text("score = ")
    click_button(main, "Step over")
    expect(status).to_contain_text("score = ")

    main.get_by_role("slider").press("End")
    expect(main.get_by_role("log")).to_contain_text("they tie")
    assert_nothing_is_clipped(main)
    assert_nothing_is_clipped(score)
    assert_text_has_contrast_in_both_themes(lab, [main])


def test_sliders_and_trace_agree_after_keys_a_new_definition_and_a_reload(lab):
    arguments = "4, 4, 4, 2, dice_sliders=True"
    page = lab.open_cells(
        IMPORTS,
        SOLUTIONS["battle_score"].replace(" > ", " >= ", 1),
        f"widgets.StepThrough(battle_score, {arguments})",
        f"widgets.StepThrough(rb.battle_score, {arguments}, folded=True)",
        SOLUTIONS["battle_score"].replace("defender_high", "best"),
    )
    lab.press_shift_enter(0)
    for _ in range(3):
        page.keyboard.press("Shift+Enter")
    widget = page.locator(".riskbattle").first
    status = widget.get_by_role("status")
    second_die_slider = widget.get_by_role("slider", name="attacker_second")

    # An arrow key goes to the open trace, and not to the folded one.
    expect(page.locator(".rb-fold")).to_be_in_viewport()
    expect(status).to_be_attached()
    lab.wait_until_still()
    page.keyboard.press("ArrowRight")
    expect(status).to_contain_text("Step 2 of")
    folded_widget = page.locator(".riskbattle").last
    folded_widget.locator("summary").click()
    expect(folded_widget.get_by_role("status")).to_contain_text("Step 1 of")
    assert_nothing_is_clipped(folded_widget)

    second_die_slider.press("ArrowRight")
    expect(status).to_contain_text("Not a real input. No battle calls battle_score(4, 5, 4, 2)")
    expect(widget.locator(".rb-listing")).to_be_hidden()

    lab.start_cell(4)
    expect(page.get_by_text("[5]:")).to_be_attached()
    for _ in range(3):
        second_die_slider.press("ArrowLeft")
    expect(status).to_contain_text("battle_score(4, 2, 4, 2) returned -1.")
    expect(widget.locator(".rb-listing")).to_be_visible()
    captions = widget.locator(".rb-dice label")
    expect(captions).to_contain_text(["attacker_second = 2", "best = 4"])

    lab.reload()
    expect(widget.locator(".rb-stack")).to_have_text("in battle_score(4, 2, 4, 2)")
    expect(captions).to_contain_text(["attacker_second = 2", "best = 4"])
    expect(second_die_slider).to_have_value("2")
