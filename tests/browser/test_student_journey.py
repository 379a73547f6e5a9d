"""The lessons in a real browser, from the first cell to the homework's marks."""

import re
import zipfile

import pytest

from riskbattle.classroom.notebook_tools.solutions import find_solutions, merge_solution
from tests.browser.locators import expect, wait_for_widget
from tests.lesson_cells import LESSONS, read_lesson

pytestmark = [pytest.mark.browser, pytest.mark.xdist_group("browser")]

TERMINAL_CONTAINS_SCRIPT = """text => {
    const buffer = jupyterapp.shell.currentWidget.content._term.buffer.active;
    const readLine = (_, index) => buffer.getLine(index).translateToString();
    return Array.from({length: buffer.length}, readLine).join("").includes(text);
}"""
ERROR_SELECTOR = "[data-mime-type$='stderr'], [data-mime-type$='error']"

UNFINISHED_MAIN = """def main():
    battles = int(input(PROMPT))
    while battles != -1:
        {statement}
        battles = int(input(PROMPT))


check(main)"""
# The loop's statement in stages A and B of lesson 2, with the number of steps that should pass.
PASSED_STEP_COUNTS = {
    'print("fighting", battles)': 3,
    "attacker_wins, defender_wins, ties = fight_battles(battles)": 5,
}
PLAIN_WIDGET = ".on_click("  # text in the cell of lesson 2's slider and button


class LessonPage:
    """A lesson that is open in JupyterLab. Each cell is found by some text in its source."""

    def __init__(self, lab, cells):
        self.lab = lab
        self.page = lab.page
        self.cells = cells

    def run_all(self):
        """Run every cell, and wait until each of the package's widgets is live."""
        self.lab.run_command("notebook:run-all-cells")
        code = "\n".join(cell.source for cell in self.cells if cell.cell_type == "code")
        widget_count = len(re.findall(r"^widgets\.", code, re.MULTILINE))
        expect(self.page.locator(".riskbattle:has(.rb-figure)")).to_have_count(widget_count)
        expect(self.page.locator(".rb-fallback:visible")).to_have_count(0)
        self.assert_no_errors()

    def assert_no_errors(self):
        expect(self.page.locator(ERROR_SELECTOR)).to_have_count(0)

    def assert_unchanged(self):
        """Assert that no cell was edited, and that no text cell shows its Markdown."""
        assert self.lab.read_sources() == [cell.source for cell in self.cells]
        expect(self.page.locator(".jp-MarkdownCell .cm-editor:visible")).to_have_count(0)

    def find_index(self, text, cell_type="code"):
        for index, cell in enumerate(self.cells):
            if cell.cell_type == cell_type and text in cell.source:
                return index
        raise ValueError(f"no {cell_type} cell contains {text!r}")

    def get_cell(self, text, cell_type="code"):
        return self.page.locator(".jp-Cell").nth(self.find_index(text, cell_type))

    def get_output(self, text):
        return self.get_cell(text).locator(".jp-OutputArea").first

    def run_cell(self, text, source=None):
        """Click into the cell, replace its code with `source` if given, and press Shift+Enter."""
        self.get_cell(text).locator(".cm-line").last.click()
        if source:
            self.page.keyboard.press("ControlOrMeta+a")
            self.page.keyboard.insert_text(source)
        self.page.keyboard.press("Shift+Enter")
        return self.get_output(text)

    def run_solution(self, text):
        index = self.find_index(text)
        solution = find_solutions(self.cells)[index]
        return self.run_cell(text, merge_solution(self.cells[index].source, solution))

    def solve_exercise(self, name):
        output = self.run_solution(f"check({name})")
        expect(output.get_by_text(f"Passed: {name}")).to_be_in_viewport()

    def click(self, locator):
        """Click `locator` once the page has stopped moving, since a click is lost if it moves."""
        self.lab.wait_until_still()
        locator.scroll_into_view_if_needed()
        self.lab.wait_until_still()
        locator.click()


def open_lesson(lab, number):
    lab.open(LESSONS[number].name)
    return LessonPage(lab, read_lesson(number).cells)


def run_lesson(lab, number):
    lesson = open_lesson(lab, number)
    lesson.run_all()
    return lesson


def type_in_terminal(page, text, expected_output):
    page.keyboard.type(text)
    page.wait_for_function(TERMINAL_CONTAINS_SCRIPT, arg=expected_output)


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


def test_lab_opens_lesson_0(lab):
    assert lab.first_path == LESSONS["00"].name


def test_number_and_enter_after_run_all_change_nothing_in_lesson_0(lab):
    lesson = run_lesson(lab, "00")

    lab.page.keyboard.type("-1\n-1\n", delay=50)

    lesson.assert_unchanged()


def test_number_and_enter_after_shift_enter_reach_the_prompt_in_lesson_0(lab):
    lesson = open_lesson(lab, "00")
    lesson.run_cell("import")
    lesson.run_cell("SentinelLoop")
    widget = wait_for_widget(lab.page)

    lab.page.keyboard.press("Enter")
    expect(widget.prompt).to_be_focused()
    lab.page.keyboard.type("10\n", delay=50)

    expect(widget.status).to_contain_text("After 10 battles")
    lesson.assert_unchanged()


def test_double_click_and_typing_change_no_cell_of_lesson_0(lab):
    lesson = open_lesson(lab, "00")

    for cell in lesson.get_cell("# 0. Start here", "markdown"), lesson.get_cell("import"):
        cell.dblclick()
        lab.page.keyboard.type("10\n10", delay=50)

    lesson.assert_unchanged()


@pytest.mark.parametrize(
    ("number", "summary_text", "folded_text"),
    [
        ("00", "Show the answer to the guess", "It is a tie."),
        ("01", "Show a hint", "Printing it is not enough"),
    ],
)
def test_double_click_opens_a_fold_and_a_later_click_closes_it(
    lab, number, summary_text, folded_text
):
    lesson = open_lesson(lab, number)
    cell = lesson.get_cell(folded_text, "markdown")
    summary = cell.locator("summary", has_text=summary_text)
    content = cell.locator("details").get_by_text(folded_text)
    cell.scroll_into_view_if_needed()
    lab.wait_until_still()

    summary.dblclick(delay=50)
    expect(content).to_be_visible()
    lesson.assert_unchanged()

    lesson.click(summary)
    expect(content).to_be_hidden()


def test_lessons_1_and_2_end_in_a_zip_with_full_marks(lab):
    lesson = run_lesson(lab, "01")
    for name in "new_die_val", "higher_die", "biggest_die", "second_die", "battle_score":
        lesson.solve_exercise(name)
    expect(lesson.run_cell("save_homework")).to_contain_text("mine/battle_utils.py")

    lesson = run_lesson(lab, "02")
    lesson.solve_exercise("fight_battles")
    for statement, passed_step_count in PASSED_STEP_COUNTS.items():
        output = lesson.run_cell("check(main)", UNFINISHED_MAIN.format(statement=statement))
        expect(output).to_contain_text(f"✗ {passed_step_count + 1}. ")
        assert output.text_content().count(": passed") == passed_step_count
    lesson.solve_exercise("main")
    expect(lesson.run_cell("save_homework")).to_contain_text("mine/homework.zip")

    lab.run_command("terminal:create-new")
    lab.page.locator(".xterm").click()
    type_in_terminal(lab.page, "", expected_output="lessons")  # the shell's prompt
    type_in_terminal(lab.page, "python mine/battle_processor.py\n", "or -1 to exit")
    type_in_terminal(lab.page, "5\n", "they tie")
    type_in_terminal(lab.page, "-1\nriskbattle check mine/homework.zip\n", "Total: 35 of 35")
    with zipfile.ZipFile(download_homework(lab)) as archive:
        assert sorted(archive.namelist()) == ["battle_processor.py", "battle_utils.py"]


def test_plain_button_separates_its_reports_and_ends_at_the_sentinel(lab):
    lesson = run_lesson(lab, "02")
    output = lesson.get_output(PLAIN_WIDGET)
    button = output.get_by_role("button", name="Fight")

    lesson.click(button)
    expect(output.get_by_text("they tie")).to_have_count(1)
    lesson.click(button)
    expect(output).to_contain_text(re.compile(r"of the battles\n\ndefender loses"))

    output.get_by_role("slider").press("ArrowLeft")
    expect(output.locator(".widget-readout")).to_have_text("-1")
    lesson.click(button)
    expect(output).to_contain_text("Goodbye")
    expect(button).to_be_disabled()


def test_solution_of_the_plain_widget_shows_only_the_newest_counts(lab):
    lesson = run_lesson(lab, "02")
    lesson.solve_exercise("fight_battles")
    output = lesson.run_solution(PLAIN_WIDGET)
    button = output.get_by_role("button", name="Fight")
    counts = output.locator("pre")

    expect(output.locator(".widget-readout")).to_have_text("100")
    expect(button).to_be_in_viewport()
    lesson.click(button)
    expect(counts).to_have_text(re.compile(r"^\(\d\d, \d\d, \d\d\)\s*$"))  # such as (37, 29, 34)

    output.get_by_role("slider").press("ArrowRight")
    expect(output.locator(".widget-readout")).to_have_text("1000")
    lesson.click(button)
    expect(counts).to_have_text(re.compile(r"^\(\d{3}, \d{3}, \d{3}\)\s*$"))
    lesson.assert_no_errors()


def test_error_in_the_first_line_of_the_callback_appears_under_the_button(lab):
    lesson = run_lesson(lab, "02")
    source = lesson.cells[lesson.find_index(PLAIN_WIDGET)].source
    wrong_source = source.replace(
        "    battles = slider", "    clear_output()\n    battles = slider"
    )
    output = lesson.run_cell(PLAIN_WIDGET, wrong_source.replace("Fight", "Wrong"))

    lesson.click(output.get_by_role("button", name="Wrong"))

    expect(output).to_contain_text("name 'clear_output' is not defined")


@pytest.mark.parametrize("number", ["03", "04", "05", "06"])
def test_lesson_runs_from_top_to_bottom_with_live_widgets(lab, number):
    lesson = run_lesson(lab, number)

    lesson.assert_unchanged()


def test_lesson_7_redraws_one_chart_when_a_slider_moves(lab):
    lesson = run_lesson(lab, "07")
    output = lesson.run_cell("interactive(")
    sliders = output.get_by_role("slider")
    picture = output.locator("img")
    expect(sliders.nth(0)).to_be_in_viewport()
    expect(sliders.nth(1)).to_be_in_viewport()
    previous_picture_url = picture.get_attribute("src")

    sliders.first.press("ArrowLeft")

    expect(picture).not_to_have_attribute("src", previous_picture_url)
    expect(picture).to_have_count(1)
    lesson.assert_no_errors()


def test_one_click_lets_the_student_type_a_question_in_lesson_7(lab):
    lesson = open_lesson(lab, "07")
    answer_cell = lesson.get_cell("My question:", "raw")
    answer_cell.scroll_into_view_if_needed()

    lesson.click(answer_cell.locator(".cm-line").first)
    lab.page.keyboard.type("Do 4 dice win?")

    assert "My question: Do 4 dice win?\nMy guess: " in lab.read_sources()


def test_exported_page_steps_through_a_trace_and_makes_no_request(lab, lesson_pages):
    page_url = (lesson_pages / "01_dice_functions.html").as_uri()
    requested_urls = []
    page = lab.browser.new_page()
    page.on("request", lambda request: requested_urls.append(request.url))
    page.goto(page_url)

    summary = page.get_by_text("Show a hint").first
    expect(summary).to_have_css("cursor", "pointer")
    summary.click()
    expect(page.get_by_text("Printing it is not enough")).to_be_visible()

    page.get_by_role("button", name="Next").first.click()
    expect(page.get_by_role("status").first).to_have_text("Step 2 of 4: result = 9")
    assert [url for url in requested_urls if not url.startswith("data:")] == [page_url]
    page.close()
