"""What every lesson contains, and in which order. These tests run no notebook."""

import ast
import re
from pathlib import Path

import pytest

from riskbattle.classroom.notebook_tools.cells import has_tag
from riskbattle.classroom.notebook_tools.solutions import find_solutions, list_python_blocks
from tests.lesson_cells import LESSONS, list_code_cells, read_lesson, read_prose
from tests.lessons import lesson_minutes

TEACHING_GUIDE = (Path(__file__).parents[2] / "docs/teaching.md").read_text(encoding="utf-8")
LESSONS_WITH_CHALLENGE = "01", "02", "03", "04", "05", "06"
MAX_PART_MINUTES = 45  # a class of 50 minutes needs five to start
MAX_UNSHUFFLED_LINE_COUNT = 3

# The first line of a statement that draws a picture, such as "plt.show()".
PICTURE_STATEMENT = re.compile(r"^(widgets|charts|plt)\.(?!StepThrough)|\.interactive\(", re.M)
# A row of a glossary, such as "| seed | The number that ... |". The group is its term.
GLOSSARY_ROW = re.compile(r"^\| (?!Term )([^|]+) \| [^|]+ \|$", re.M)

every_lesson = pytest.mark.parametrize("number", LESSONS)


def find_index(cells, text):
    return next(index for index, cell in enumerate(cells) if text in cell.source)


def list_exercises(cells):
    return [cell for cell in cells if has_tag(cell, "exercise")]


def list_lines(source):
    return [line for line in source.splitlines() if line]


def list_help_cells(cells, exercise_index):
    """Return the hints of the exercise at `exercise_index`, and then its solution."""
    help_cells = []
    for cell in cells[exercise_index + 1 :]:
        if has_tag(cell, "hint"):
            help_cells.append(cell)
        elif has_tag(cell, "solution") and list_python_blocks(cell.source):
            return [*help_cells, cell]
    raise AssertionError(f"the exercise at index {exercise_index} has no solution")


def list_glossary_terms(number):
    glossary = read_prose(number).partition("## Glossary")[2].partition("Next:")[0]
    return GLOSSARY_ROW.findall(glossary)


def estimate_minutes(number):
    parts = lesson_minutes.split_parts(read_lesson(number).cells)
    return [lesson_minutes.estimate_part_minutes(part) for part in parts]


@every_lesson
def test_lesson_has_its_sections_and_working_links(number):
    prose = read_prose(number)

    for label in "**Question:**", "**Objectives:**", "**Guess first.**", "## Key points":
        assert label in prose
    assert "Ctrl+Enter" not in prose
    for filename in re.findall(r"\]\((\w+\.ipynb)\)", prose):  # such as "](03_exact_odds.ipynb)"
        assert (LESSONS[number].parent / filename).exists()


@every_lesson
def test_glossary_defines_terms_that_the_lesson_uses(number):
    terms = list_glossary_terms(number)
    body = read_prose(number).partition("## Glossary")[0].replace("*", "").lower()

    assert len(terms) >= 2
    for term in terms:
        assert term.lower().removesuffix(" events") in body


def test_glossaries_define_each_term_once_and_include_the_exam_terms():
    terms = []
    for number in LESSONS:
        terms += list_glossary_terms(number)

    assert len(terms) == len(set(terms))
    assert {"argument", "parameter", "return value", "condition", "iteration"} <= set(terms)


@every_lesson
def test_lesson_never_calls_an_iteration_a_turn(number):
    assert not re.search(r"\bturns?\b", LESSONS[number].read_text(encoding="utf-8"), re.I)


@every_lesson
def test_stated_minutes_follow_the_rule_and_each_part_fits_a_class(number):
    part_minutes = estimate_minutes(number)
    prose = read_prose(number)

    assert max(part_minutes) <= MAX_PART_MINUTES
    assert f"**Time:** {sum(part_minutes)} minutes" in prose
    if len(part_minutes) > 1:
        # A part's heading, such as "## Part 2. Deciding a battle (40 minutes)".
        stated_minutes = re.findall(r"^## Part \d\. .* \((\d+) minutes\)$", prose, re.M)
        assert stated_minutes == [str(minutes) for minutes in part_minutes]


@every_lesson
def test_lesson_0_and_the_teaching_guide_give_the_same_minutes(number):
    minutes_text = " + ".join(str(minutes) for minutes in estimate_minutes(number))
    table_row = re.compile(rf"{LESSONS[number].name}\).*\| {re.escape(minutes_text)} \|")

    assert table_row.search(TEACHING_GUIDE)
    if number != "00":
        assert table_row.search(read_prose("00"))


@pytest.mark.parametrize(
    "expected_row",
    [
        f"| {lesson_minutes.WORDS_PER_MINUTE} words of text, without the folded cells | 1 |",
        f"| An example cell | {lesson_minutes.EXAMPLE_MINUTES} |",
        f"| A widget, in addition to its cell | {lesson_minutes.WIDGET_MINUTES} |",
        f"**Think** | {lesson_minutes.QUESTION_MINUTES} |",
        f"| An exercise | {lesson_minutes.EXERCISE_MINUTES} |",
        f"that the student must write | {lesson_minutes.SOLUTION_LINE_MINUTES} |",
    ],
)
def test_teaching_guide_states_the_rule_for_minutes(expected_row):
    assert expected_row in TEACHING_GUIDE


@every_lesson
def test_stored_outputs_need_no_kernel_and_show_no_error(number):
    notebook = read_lesson(number)

    assert "widgets" not in notebook.metadata
    for cell in list_code_cells(notebook.cells):
        for output in cell.outputs:
            assert output.output_type != "error"
            assert output.get("name") != "stderr"
            assert not any("widget-view" in mime_type for mime_type in output.get("data", {}))


@every_lesson
def test_each_chart_is_stored_once_with_alt_text(number):
    for cell in list_code_cells(read_lesson(number).cells):
        pictures = [output for output in cell.outputs if "image/png" in output.get("data", {})]
        if PICTURE_STATEMENT.search(cell.source):
            assert len(pictures) == 1
        for picture in pictures:
            assert len(picture.metadata["image/png"]["alt"].split()) >= 8


@every_lesson
def test_all_help_is_folded_and_tagged(number):
    for cell in read_lesson(number).cells:
        assert has_tag(cell, "solution", "hint") == cell.source.startswith("<details>")
        assert "show_source" not in cell.source
        assert "StepThrough(rb." not in cell.source


@every_lesson
def test_each_exercise_has_a_hint_in_words_and_then_a_solution(number):
    cells = read_lesson(number).cells
    solutions = find_solutions(cells)

    assert len(solutions) == len(list_exercises(cells))
    for exercise_index in solutions:
        first_help = list_help_cells(cells, exercise_index)[0]
        assert first_help.metadata.tags == ["hint"]
        assert "```" not in first_help.source


@pytest.mark.parametrize("number", ["01", "02"])
def test_only_solutions_of_over_three_lines_are_also_shown_shuffled(number):
    cells = read_lesson(number).cells
    for exercise_index, solution in find_solutions(cells).items():
        help_cells = list_help_cells(cells, exercise_index)
        new_line_count = lesson_minutes.count_new_lines(cells[exercise_index].source, solution)
        if new_line_count <= MAX_UNSHUFFLED_LINE_COUNT:
            assert len(help_cells) == 2
            continue
        _, shuffled_cell, _ = help_cells
        [shuffled_source] = list_python_blocks(shuffled_cell.source)
        assert shuffled_cell.metadata.tags == ["hint", "solution"]
        assert list_lines(shuffled_source) != list_lines(solution)
        assert sorted(list_lines(shuffled_source)) == sorted(list_lines(solution))


@every_lesson
@pytest.mark.parametrize("omitted_tags", [[], ["needs-kernel"]], ids=["notebook", "page"])
def test_each_question_has_a_folded_answer(number, omitted_tags):
    open_question_count = 0
    for cell in read_lesson(number).cells:
        if has_tag(cell, *omitted_tags):
            continue
        if "<summary>Show the answer" in cell.source:
            open_question_count = max(open_question_count - 1, 0)
        if cell.source.startswith("##"):
            assert open_question_count == 0, f"a question is open before {cell.source:.40}"
        open_question_count += lesson_minutes.count_questions(cell.source)
    assert open_question_count == 0


@pytest.mark.parametrize("number", ["01", "02"])
def test_text_says_to_run_a_walkthrough_again_after_an_edit(number):
    cells = read_lesson(number).cells
    for index, cell in enumerate(cells):
        if cell.cell_type == "code" and "is still blank" in str(cell.outputs):
            assert "run the next cell again" in cells[index - 1].source


@pytest.mark.parametrize("number", ["02", "07"])
def test_text_under_plain_controls_says_how_to_get_them_back(number):
    cells = read_lesson(number).cells
    index = next(index for index, cell in enumerate(cells) if has_tag(cell, "test-controls"))

    assert "ipywidgets." in cells[index].source
    assert "Error displaying widget" in cells[index + 1].source
    assert "Run All Cells" in cells[index + 1].source


@pytest.mark.parametrize("number", LESSONS_WITH_CHALLENGE)
def test_lesson_ends_with_one_optional_challenge_that_needs_no_setup_cell(number):
    cells = read_lesson(number).cells
    challenge_index = find_index(cells, "## Optional challenge")

    assert find_index(cells, "## Key points") < challenge_index
    assert len(list_exercises(cells[challenge_index:])) == 1
    assert not any("Exercise(" in cell.source for cell in cells)


@every_lesson
def test_lesson_uses_no_untaught_construct(number):
    cells = read_lesson(number).cells
    sources = [cell.source for cell in list_code_cells(cells)]
    sources += find_solutions(cells).values()

    for node in ast.walk(ast.parse("\n".join(sources))):
        assert not isinstance(node, ast.Lambda | ast.comprehension | ast.Dict | ast.Starred)
        if isinstance(node, ast.Name):
            assert node.id not in ("map", "zip", "enumerate")


def test_plain_sentinel_widget_is_one_cell_of_at_most_20_lines():
    code_cells = list_code_cells(read_lesson("02").cells)
    [cell] = [cell for cell in code_cells if ".on_click(" in cell.source]

    assert len(cell.source.splitlines()) <= 20


def test_lesson_7_imports_only_the_exact_odds_from_the_package():
    code = "\n".join(cell.source for cell in list_code_cells(read_lesson("07").cells))

    assert re.findall(".*riskbattle.*", code) == ["from riskbattle import Rules, exact_odds"]
