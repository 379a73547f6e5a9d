"""No key that is meant for a widget edits the notebook. CI runs these in Firefox too."""

import re

import pytest

from tests.browser.locators import WidgetLocator, expect

pytestmark = [pytest.mark.browser, pytest.mark.xdist_group("browser")]

IMPORTS = "import riskbattle as rb\nfrom riskbattle import widgets"


def run_with_shift_enter(page, count):
    page.locator(".jp-Cell .cm-content").first.click()
    for _ in range(count):
        page.keyboard.press("Shift+Enter")


def assert_notebook_is_unchanged(lab, cells):
    expect(lab.page.locator(".jp-Dialog")).to_have_count(0)
    expect(lab.page.locator(".jp-MarkdownCell")).to_have_count(0)
    assert list(filter(None, lab.read_sources())) == list(cells)


def test_keys_reach_the_prompt_after_shift_enter_and_after_tab(lab):
    cells = IMPORTS, "widgets.SentinelLoop()", "1 + 1"
    page = lab.open_cells(*cells)
    run_with_shift_enter(page, 2)
    loop = WidgetLocator(page)
    page.keyboard.type("ten\n100\n", delay=20)
    expect(loop.log).to_contain_text("exit ten\n")
    expect(loop.status).to_contain_text("After 100 battles")
    for key in "Shift+Enter", "Enter":
        page.keyboard.type("10")
        page.keyboard.press(key)
    expect(loop.log).to_have_text(re.compile(r"(exit 10\n.*){2}they tie", re.S))
    for tab_count in 1, 3:
        for _ in range(tab_count):
            page.keyboard.press("Tab")
        page.keyboard.type(f"{tab_count}000\n", delay=20)
        expect(loop.status).to_contain_text(f"After {tab_count},000 battles")
    page.keyboard.type("7")
    page.keyboard.press("Control+z")
    expect(loop.prompt).to_have_value("3000")
    page.keyboard.press("Control+s")
    expect(page.locator(".lm-TabBar-tab.jp-mod-dirty")).to_have_count(0)
    assert_notebook_is_unchanged(lab, cells)


def test_arrows_reach_the_trace_after_shift_enter_and_shift_enter_still_advances(lab):
    step_through = "widgets.StepThrough(rb.second_die, 5, 4, 5)"
    cells = IMPORTS, step_through, "6 * 7", step_through
    page = lab.open_cells(*cells)
    run_with_shift_enter(page, 2)
    expect(page.get_by_text("Step 1 of")).to_be_visible()
    for _ in range(2):
        page.keyboard.press("Shift+Enter")
    expect(page.locator(".jp-RenderedText")).to_have_text("42")
    status = page.locator(".rb-viewer").nth(1).get_by_role("status")
    expect(status).to_be_visible()
    page.wait_for_timeout(200)
    for key in "ArrowRight", "ArrowRight", "ArrowLeft":
        page.keyboard.press(key)
    expect(status).to_contain_text("Step 2 of")
    assert_notebook_is_unchanged(lab, cells)


def test_run_all_takes_no_focus_and_keys_inside_a_widget_run_no_command(lab):
    cells = IMPORTS, "widgets.SentinelLoop()", "widgets.OneBattle()"
    page = lab.run_cells(*cells)
    loop, battle = WidgetLocator(page), WidgetLocator(page, 1)
    assert not page.evaluate("document.activeElement.closest('.riskbattle')")
    loop.prompt.scroll_into_view_if_needed()
    page.keyboard.type("1,234\n", delay=20)
    expect(loop.status).to_contain_text("After 1,234 battles")
    image, simulate = loop.panel.locator("img"), loop.get_button("Simulate")
    for count, target in enumerate([loop.log, loop.prompt, image, simulate, loop.slider], 1001):
        target.click()
        page.wait_for_timeout(200)
        page.keyboard.type(f"{count}\n", delay=20)
        expect(loop.status).to_contain_text(f"After {count:,} battles")
    page.keyboard.type("exit\n", delay=20)
    expect(loop.log).to_contain_text("exit exit\nThat is not a number")
    page.keyboard.type("1e10\n", delay=20)
    expect(loop.get_button("Stop")).to_be_enabled()
    page.keyboard.type("5\n", delay=20)
    expect(loop.log).to_contain_text("that was not entered")
    loop.get_button("Stop").click()
    expect(loop.prompt).to_be_focused()
    page.keyboard.type("-1\n", delay=20)
    expect(loop.get_button("Start again")).to_be_focused()
    page.keyboard.type("exit00dd\n", delay=50)
    expect(loop.prompt).to_be_focused()
    readout = battle.panel.locator(".widget-readout").last
    for target in readout, battle.panel.locator("img"):
        target.click(force=True)
        page.keyboard.type("10000xdd", delay=20)
    expect(readout).to_have_text("2")
    assert_notebook_is_unchanged(lab, cells)
