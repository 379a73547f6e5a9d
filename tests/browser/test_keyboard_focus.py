"""No key that is meant for a widget edits the notebook. CI runs these tests in Firefox too."""

import re

import pytest
from nbformat.v4 import new_code_cell, new_markdown_cell

from tests.browser.locators import expect, wait_for_widget

pytestmark = [pytest.mark.browser, pytest.mark.xdist_group("browser")]

IMPORTS = "import riskbattle as rb\nfrom riskbattle import widgets"


def type_keys(page, text):
    page.keyboard.type(text, delay=20)


def press_keys(page, *keys):
    for key in keys:
        page.keyboard.press(key)


def run_first_two_cells(page):
    page.locator(".jp-Cell .cm-content").first.click()
    press_keys(page, "Shift+Enter", "Shift+Enter")


def assert_notebook_is_unchanged(lab, sources, markdown_cell_count=0):
    expect(lab.page.locator(".jp-Dialog")).to_have_count(0)
    expect(lab.page.locator(".jp-MarkdownCell")).to_have_count(markdown_cell_count)
    # Running the last cell appends an empty one.
    assert [source for source in lab.read_sources() if source] == sources


def test_keys_reach_the_prompt_after_shift_enter_and_after_tab(lab):
    sources = [IMPORTS, "widgets.SentinelLoop()", "1 + 1"]
    page = lab.open_cells(*sources)
    run_first_two_cells(page)
    loop = wait_for_widget(page)
    type_keys(page, "ten\n100\n")
    expect(loop.log).to_contain_text("exit ten\n")
    expect(loop.status).to_contain_text("After 100 battles")

    for key, battle_count in ("Shift+Enter", 11), ("Enter", 12):
        type_keys(page, str(battle_count))
        page.keyboard.press(key)
        expect(loop.status).to_contain_text(f"After {battle_count} battles")

    for tab_count in 1, 3:
        press_keys(page, *["Tab"] * tab_count)
        type_keys(page, f"{tab_count}000\n")
        expect(loop.status).to_contain_text(f"After {tab_count},000 battles")

    press_keys(page, "7", "Control+z")
    expect(loop.prompt).to_have_value("3000")
    page.keyboard.press("Control+s")
    expect(page.locator(".lm-TabBar-tab.jp-mod-dirty")).to_have_count(0)
    assert_notebook_is_unchanged(lab, sources)


def test_enter_on_the_text_after_the_loop_focuses_the_prompt_and_does_not_edit_the_text(lab):
    sources = [IMPORTS, "widgets.SentinelLoop()", "Editable text."]
    cells = [new_code_cell(sources[0]), new_code_cell(sources[1]), new_markdown_cell(sources[2])]
    page = lab.open_notebook(cells)
    run_first_two_cells(page)
    loop = wait_for_widget(page)
    expect(loop.prompt).to_be_in_viewport()

    page.keyboard.press("Enter")
    expect(loop.prompt).to_be_focused()
    type_keys(page, "10\n")
    expect(loop.status).to_contain_text("After 10 battles")

    type_keys(page, "-1\n")
    expect(loop.get_button("Start again")).to_be_focused()
    type_keys(page, "-1")
    expect(loop.log).to_have_text(re.compile("exit -1$"))
    expect(page.locator(".jp-MarkdownCell .jp-RenderedMarkdown")).to_be_visible()
    assert_notebook_is_unchanged(lab, sources, markdown_cell_count=1)


def test_arrows_reach_the_trace_after_shift_enter_and_shift_enter_still_advances(lab):
    step_through = "widgets.StepThrough(rb.second_die, 5, 4, 5)"
    sources = [IMPORTS, step_through, "6 * 7", step_through]
    page = lab.open_cells(*sources)
    run_first_two_cells(page)
    expect(page.get_by_text("Step 1 of")).to_be_visible()
    press_keys(page, "Shift+Enter", "Shift+Enter")
    expect(page.locator(".jp-RenderedText")).to_have_text("42")

    status = page.locator(".rb-viewer").nth(1).get_by_role("status")
    expect(status).to_be_visible()
    lab.wait_until_still()
    press_keys(page, "ArrowRight", "ArrowRight", "ArrowLeft")
    expect(status).to_contain_text("Step 2 of")
    assert_notebook_is_unchanged(lab, sources)


def test_run_all_does_not_focus_a_widget_and_keys_inside_one_run_no_command(lab):
    sources = [IMPORTS, "widgets.SentinelLoop()", "widgets.OneBattle()"]
    page = lab.run_cells(*sources)
    loop = wait_for_widget(page)
    battle = wait_for_widget(page, 1)
    expect(page.locator(".riskbattle:focus-within")).to_have_count(0)

    # A number reaches a prompt that is in view.
    lab.wait_until_still()
    loop.prompt.scroll_into_view_if_needed()
    type_keys(page, "1,234\n")
    expect(loop.status).to_contain_text("After 1,234 battles")

    # After a click on any part of the widget, any text does.
    parts = [loop.log, loop.prompt, loop.image, loop.get_button("Simulate"), loop.slider]
    for battle_count, part in enumerate(parts, start=1_001):
        part.click()
        lab.wait_until_still()
        expect(loop.get_button("Stop")).to_be_disabled()
        type_keys(page, f"{battle_count}\n")
        expect(loop.status).to_contain_text(f"After {battle_count:,} battles")
    type_keys(page, "exit\n")
    expect(loop.log).to_contain_text("exit exit\nThat is not a number")

    # When the focused control is disabled, the focus stays in the widget.
    type_keys(page, "1e10\n")
    expect(loop.get_button("Stop")).to_be_enabled()
    type_keys(page, "5\n")
    expect(loop.log).to_contain_text("Input is ignored during a run")
    loop.get_button("Stop").click()
    expect(loop.prompt).to_be_focused()
    type_keys(page, "-1\n")
    expect(loop.get_button("Start again")).to_be_focused()
    type_keys(page, "exit00dd\n")  # by default, 00 restarts the kernel and dd deletes the cell
    expect(loop.prompt).to_be_focused()

    # In a widget with no prompt, text has no effect.
    readout = battle.panel.locator(".widget-readout").last
    for part in readout, battle.image:
        part.click(force=True)
        type_keys(page, "10000xdd")
    expect(readout).to_have_text("2")
    assert_notebook_is_unchanged(lab, sources)
