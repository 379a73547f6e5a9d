"""The JupyterLab settings that `riskbattle lab` supplies as defaults."""

import json
import re
from contextlib import contextmanager
from pathlib import Path

import pytest
from nbformat.v4 import new_code_cell, new_markdown_cell

from tests.browser.locators import expect

pytestmark = [pytest.mark.browser, pytest.mark.xdist_group("browser")]

TEACHING_GUIDE_PATH = Path(__file__).parents[2] / "docs/teaching.md"
SHORTCUTS_PLUGIN = "@jupyterlab/shortcuts-extension:shortcuts"
NOTEBOOK_PLUGIN = "@jupyterlab/notebook-extension:tracker"

READ_CELLS_SCRIPT = """jupyterapp.shell.currentWidget.model.sharedModel.cells
    .map(cell => [cell.cell_type, cell.source, cell.metadata])"""
SAVE_SETTINGS_SCRIPT = """async ([plugin, text]) => {
    const id = "@jupyterlab/apputils-extension:settings";
    const registry = jupyterapp.pluginRegistry._plugins.get(id).service;
    await registry.upload(plugin, text);
}"""


@contextmanager
def use_user_settings(page, plugin, settings_text):
    """Save `settings_text` as the JSON Settings Editor does, and remove it afterwards."""
    page.evaluate(SAVE_SETTINGS_SCRIPT, [plugin, settings_text])
    try:
        yield
    finally:
        page.evaluate(SAVE_SETTINGS_SCRIPT, [plugin, "{}"])


def test_single_keys_change_no_cell(lab):
    page = lab.open_notebook([new_markdown_cell("# Title"), new_code_cell("armies = 3")])
    expected_cells = page.evaluate(READ_CELLS_SCRIPT)

    for cell in page.locator(".jp-Cell").all():
        cell.locator(".jp-InputPrompt").click()
        page.keyboard.type("1,2345600cvxddymrabz")
        for key in "Shift+M", "Shift+A", "Shift+B", "Shift+Z", "ArrowLeft":
            page.keyboard.press(key)

    expect(page.locator(".jp-Dialog")).to_have_count(0)
    assert len(expected_cells) == page.locator(".jp-Cell").count()
    assert page.evaluate(READ_CELLS_SCRIPT) == expected_cells


def test_line_numbers_are_on_unless_the_user_turns_them_off(lab):
    page = lab.open_cells("armies = 3")
    expect(page.locator(".jp-CodeCell .cm-lineNumbers")).to_be_visible()

    settings = {"codeCellConfig": {"lineNumbers": False}}
    with use_user_settings(page, NOTEBOOK_PLUGIN, json.dumps(settings)):
        expect(page.locator(".cm-lineNumbers")).to_have_count(0)


def test_shortcut_from_the_teaching_guide_works_and_its_letter_can_still_be_typed(lab):
    guide = TEACHING_GUIDE_PATH.read_text(encoding="utf-8")
    [settings_text] = re.findall(r"```json\n(.*?)```", guide, re.DOTALL)
    page = lab.open_cells("ro")

    with use_user_settings(page, SHORTCUTS_PLUGIN, settings_text):
        page.locator(".jp-Cell .cm-line").click()
        page.keyboard.type("b")
        page.locator(".jp-InputPrompt").click()
        page.keyboard.type("xb")
        expect(page.locator(".jp-Cell")).to_have_count(2)

    assert lab.read_sources() == ["rob", ""]
