"""The lessons in a real browser, from the first cell to the homework's marks."""

import re
import zipfile

import pytest

from riskbattle.classroom.notebook_tools.cells import has_tag
from riskbattle.classroom.notebook_tools.solutions import find_solutions, merge_solution
from tests.browser.locators import expect
from tests.lesson_cells import LESSONS, read_lesson

pytestmark = [pytest.mark.browser, pytest.mark.xdist_group("browser")]

READ_TERMINAL = """() => {
    const lines = jupyterapp.shell.currentWidget.content._term.buffer.active;
    const readLine = (_, index) => lines.getLine(index).translateToString();
    return Array.from({length: lines.length}, readLine).join("");
}"""
MAIN_STAGE = """def main():
    battles = int(input(PROMPT))
    while battles != -1:
        {}
        battles = int(input(PROMPT))


check(main)"""
PASSED_STEP_COUNTS = {
    'print("fighting", battles)': 3,
    "attacker_wins, defender_wins, ties = fight_battles(battles)": 5,
}


class OpenLesson:
    """A lesson in JupyterLab, after Run All. Each cell is addressed by some text in its source."""

    def __init__(self, lab, number):
        self.lab, self.cells = lab, read_lesson(number).cells
        self.page = lab.open(LESSONS[number].name)
        lab.run_command("notebook:run-all-cells")
        widget_count = sum(len(re.findall(r"^widgets\.", c.source, re.M)) for c in self.cells)
        expect(self.page.locator(".riskbattle:has(.rb-figure)")).to_have_count(widget_count)
        expect(self.page.locator(".rb-fallback:visible")).to_have_count(0)
        self.assert_no_errors()

    def assert_no_errors(self):
        errors = self.page.locator("[data-mime-type$='stderr'], [data-mime-type$='error']")
        expect(errors).to_have_count(0)

    def find_index(self, text):
        matches = (cell.cell_type == "code" and text in cell.source for cell in self.cells)
        return list(matches).index(True)

    def get_output(self, text):
        return self.page.locator(".jp-Cell").nth(self.find_index(text)).locator(".jp-OutputArea")

    def run_cell(self, text, source=None):
        """Click into the cell, replace its code with `source` if given, and press Shift+Enter."""
        self.page.locator(".jp-Cell").nth(self.find_index(text)).locator(".cm-line").last.click()
        if source:
            self.page.keyboard.press("ControlOrMeta+a")
            self.page.keyboard.insert_text(source)
        self.page.keyboard.press("Shift+Enter")
        return self.get_output(text).first

    def run_solution(self, text):
        index = self.find_index(text)
        solution = find_solutions(self.cells)[index]
        return self.run_cell(text, merge_solution(self.cells[index].source, solution))

    def solve_exercise(self, name):
        verdict = self.run_solution(f"check({name})").get_by_text(f"Passed: {name}")
        expect(verdict).to_be_in_viewport()


def download_homework(lab):
    """Open `mine` in the file browser, and download the zip from its context menu."""
    lab.run_command("filebrowser:refresh")
    entries = lab.page.locator(".jp-DirListing-itemText")
    entries.filter(has_text="mine").dblclick()
    entries.filter(has_text="homework.zip").click(button="right")
    with lab.page.expect_download() as download:
        lab.page.get_by_role("menuitem", name="Download", exact=True).click()
    lab.run_command("filebrowser:go-to-path", path="/")
    return download.value.path()


def test_lessons_1_and_2_end_in_a_zip_with_full_marks(lab):
    lesson = OpenLesson(lab, "01")
    for name in "new_die_val", "higher_die", "biggest_die", "second_die", "battle_score":
        lesson.solve_exercise(name)
    expect(lesson.run_cell("save_homework")).to_contain_text("in mine/battle_utils.py")

    lesson = OpenLesson(lab, "02")
    lesson.solve_exercise("fight_battles")
    for work, step_count in PASSED_STEP_COUNTS.items():
        output = lesson.run_cell("check(main)", MAIN_STAGE.format(work))
        expect(output).to_contain_text(f"✗ {step_count + 1}. ")
        assert output.text_content().count(": passed") == step_count
    lesson.solve_exercise("main")
    expect(lesson.run_cell("save_homework")).to_contain_text("Hand in mine/homework.zip")

    lab.run_command("terminal:create-new")
    lab.page.locator(".xterm").click()
    for text, expected in [
        ("", "lessons"),
        ("python mine/battle_processor.py\n", "or -1 to exit"),
        ("5\n", "they tie"),
        ("-1\nriskbattle check mine/homework.zip\n", "Total: 35 of 35"),
    ]:
        lab.page.keyboard.type(text)
        lab.page.wait_for_function(f"text => ({READ_TERMINAL})().includes(text)", arg=expected)
    with zipfile.ZipFile(download_homework(lab)) as archive:
        assert sorted(archive.namelist()) == ["battle_processor.py", "battle_utils.py"]


def test_plain_slider_and_button_end_on_minus_one_and_take_the_lessons_changes(lab):
    lesson = OpenLesson(lab, "02")
    output = lesson.get_output(".on_click(").first
    slider, button = output.get_by_role("slider"), output.get_by_role("button", name="Fight")
    reports = output.get_by_text("they tie")
    lab.wait_until_still()
    button.scroll_into_view_if_needed()
    lab.wait_until_still()  # a click is lost if the page moves under it
    button.click()
    expect(reports).to_have_count(1)
    button.click()
    expect(output).to_contain_text(re.compile("they tie.*they tie", re.S))
    slider.press("ArrowLeft")
    expect(output.locator(".widget-readout")).to_have_text("-1")
    button.click()
    expect(output).to_contain_text("Goodbye")
    expect(button).to_be_disabled()

    lesson.solve_exercise("fight_battles")
    [solution] = [cell for cell in lesson.cells if has_tag(cell, "skip-execution")]
    lesson.run_cell(".on_click(", re.search(r"```python\n(.*?)```", solution.source, re.S)[1])
    expect(button).to_be_enabled()
    expect(button).to_be_in_viewport()
    totals = output.get_by_text(re.compile(r"^\(\d+, \d+, \d+\)"))
    button.click()
    expect(totals).to_have_text(re.compile(r"^\(\d, \d, \d\)\s*$"))
    for _ in range(3):
        slider.press("ArrowRight")
    expect(output.locator(".widget-readout")).to_have_text("100000")
    button.click()
    expect(totals).to_have_text(re.compile(r"^\(\d{5}, \d{5}, \d{5}\)\s*$"))
    lesson.assert_no_errors()


@pytest.mark.parametrize("number", ["00", "03", "04", "05", "06"])
def test_lesson_runs_from_top_to_bottom_with_live_widgets(lab, number):
    OpenLesson(lab, number)


def test_lesson_7_redraws_one_chart_when_a_slider_moves(lab):
    lesson = OpenLesson(lab, "07")
    output = lesson.get_output("interactive(").first
    picture = output.locator("img")
    lesson.run_cell("interactive(")
    for slider in output.get_by_role("slider").nth(0), output.get_by_role("slider").nth(1):
        expect(slider).to_be_in_viewport()
    previous_source = picture.get_attribute("src")
    output.get_by_role("slider").first.press("ArrowLeft")
    expect(picture).not_to_have_attribute("src", previous_source)
    expect(picture).to_have_count(1)
    lesson.assert_no_errors()


def test_exported_page_steps_through_a_trace_and_makes_no_request(lab, lesson_pages):
    page = lab.browser.new_page()
    urls = []
    page.on("request", lambda request: urls.append(request.url))
    page.goto(uri := (lesson_pages / "01_dice_functions.html").as_uri())
    summary = page.get_by_text("Show a hint").first
    expect(summary).to_have_css("cursor", "pointer")
    summary.click()
    expect(page.get_by_text("Printing it is not enough")).to_be_visible()
    page.get_by_role("button", name="Next").first.click()
    expect(page.get_by_role("status").first).to_have_text("Step 2 of 4: result = 9")
    assert [url for url in urls if not url.startswith("data:")] == [uri]
    page.close()
