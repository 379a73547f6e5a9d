"""The lessons in a real browser, from the first cell to the homework's marks."""

import re

import pytest

from riskbattle.classroom.notebook_tools.lessons import list_lessons
from tests.browser.locators import expect
from tests.student_code import SOLUTIONS

pytestmark = pytest.mark.xdist_group("browser")

FILL_EXERCISES = """solutions => {
    for (const cell of jupyterapp.shell.currentWidget.model.sharedModel.cells) {
        const name = cell.source.match(/^def (\\w+)[^]*\\.\\.\\./)?.[1];
        if (name in solutions) cell.source = `${solutions[name]}\\n\\ncheck(${name})`;
    }
}"""
READ_TERMINAL = """() => {
    const lines = jupyterapp.shell.currentWidget.content._term.buffer.active;
    const readLine = (_, index) => lines.getLine(index).translateToString();
    return Array.from({length: lines.length}, readLine).join("");
}"""


def run_all_cells(lab):
    lab.run_command("notebook:run-all-cells")
    widget_count = len(re.findall(r"^widgets\.", "\n".join(lab.read_sources()), re.M))
    expect(lab.page.locator(".riskbattle:has(.rb-figure)")).to_have_count(widget_count)
    expect(lab.page.locator(".rb-still:visible, [data-mime-type$='stderr']")).to_have_count(0)


def test_checked_functions_become_two_files_with_full_marks_in_the_terminal(lab):
    for lesson in list_lessons()[1:3]:
        page = lab.open(lesson.name)
        page.evaluate(FILL_EXERCISES, SOLUTIONS)
        run_all_cells(lab)
        expect(page.get_by_text(re.compile("^Saved .* in mine/"))).to_be_attached()
    lab.run_command("filebrowser:refresh")
    expect(page.locator(".jp-DirListing-itemText", has_text="mine")).to_be_visible()
    lab.run_command("terminal:create-new")
    page.locator(".xterm").click()
    for text, expected in [
        ("", "lessons"),
        ("python mine/battle_processor.py\n", "or -1 to exit"),
        ("5\n", "they tie"),
        ("-1\nriskbattle check mine\n", "Total: 35 of 35"),
    ]:
        page.keyboard.type(text)
        page.wait_for_function(f"text => ({READ_TERMINAL})().includes(text)", arg=expected)


@pytest.mark.parametrize("index", [0, 3, 4, 5, 6])
def test_lesson_runs_from_top_to_bottom_with_live_widgets(lab, index):
    lab.open(list_lessons()[index].name)
    run_all_cells(lab)


def test_exported_page_steps_through_a_trace_and_makes_no_request(lab, lesson_pages):
    page = lab.browser.new_page()
    urls = []
    page.on("request", lambda request: urls.append(request.url))
    page.goto(uri := (lesson_pages / "01_dice_functions.html").as_uri())
    summary = page.get_by_text("Show a walk through a solution").first
    expect(summary).to_have_css("cursor", "pointer")
    summary.click()
    page.get_by_role("button", name="Next").first.click()
    expect(page.get_by_role("status").first).to_have_text("Step 2 of 6: biggest = 1")
    assert [url for url in urls if not url.startswith("data:")] == [uri]
    page.close()
