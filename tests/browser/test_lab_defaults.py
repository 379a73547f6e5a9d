"""The JupyterLab settings that `riskbattle lab` supplies as defaults."""

import pytest

from tests.browser.locators import expect

pytestmark = [pytest.mark.browser, pytest.mark.xdist_group("browser")]

READ_CELLS = """jupyterapp.shell.currentWidget.model.sharedModel.cells
    .map(cell => [cell.cell_type, cell.source, cell.metadata])"""
SET_SETTING = """async ([plugin, key, value]) => {
    const id = "@jupyterlab/apputils-extension:settings";
    const registry = jupyterapp.pluginRegistry._plugins.get(id).service;
    await (value ? registry.set(plugin, key, value) : registry.remove(plugin, key));
}"""
SHORTCUTS = "@jupyterlab/shortcuts-extension:shortcuts", "shortcuts"
CODE_CELLS = "@jupyterlab/notebook-extension:tracker", "codeCellConfig"


def test_stray_keys_edit_nothing_and_the_users_own_settings_win(lab):
    page = lab.open(lab.first_path)
    cells = page.evaluate(READ_CELLS)
    for cell in page.locator(".jp-MarkdownCell").first, page.locator(".jp-CodeCell").first:
        cell.locator(".jp-InputPrompt").click()
        page.keyboard.type("1,2345600cvxddymrabz")
        for key in "Shift+M", "Shift+A", "Shift+B", "Shift+Z", "ArrowLeft":
            page.keyboard.press(key)
    expect(page.locator(".jp-CodeCell .cm-lineNumbers").first).to_be_visible()
    expect(page.locator(".jp-Dialog")).to_have_count(0)
    assert page.evaluate(READ_CELLS) == cells

    selector = ".jp-Notebook.jp-mod-commandMode:not(.jp-mod-readWrite) :focus"
    shortcut = {"command": "notebook:insert-cell-below", "keys": ["B"], "selector": selector}
    try:
        page.evaluate(SET_SETTING, [*SHORTCUTS, [shortcut]])
        page.evaluate(SET_SETTING, [*CODE_CELLS, {"lineNumbers": False}])
        expect(page.locator(".cm-lineNumbers")).to_have_count(0)
        page.keyboard.type("xb")
        expect(page.locator(".jp-Cell")).to_have_count(len(cells) + 1)
    finally:
        for setting in SHORTCUTS, CODE_CELLS:
            page.evaluate(SET_SETTING, [*setting, None])
