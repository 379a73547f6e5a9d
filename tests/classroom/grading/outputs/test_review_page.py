"""The review page, and the summary at its top."""

import pytest

from riskbattle.classroom.grading.grade_report import Deduction, GradeReport
from riskbattle.classroom.grading.running.execution import SubmissionRunner
from tests.classroom.grading.class_files import (
    edit_last_row,
    read_feedback,
    read_review_page,
    run_grade,
    write_rows,
)


@pytest.fixture
def grade_causes(fixed_reports, monkeypatch):
    """A function that grades a student for each of some causes, and returns the page's header."""

    def report_source_as_cause(runner, files):
        [source] = files.values()
        return GradeReport(deductions=[Deduction(source.decode(), elements=["loops"])])

    def grade_class(causes):
        run_grade(download={f"student{index}.py": cause for index, cause in enumerate(causes)})
        return read_review_page().header

    monkeypatch.setattr(SubmissionRunner, "run", report_source_as_cause)
    return grade_class


def list_cells(element):
    """Return the text of each cell of the table in `element`, by row."""
    rows = []
    for row in element.tbody("tr"):
        rows.append([cell.text.strip() for cell in row("td")])
    return rows


def test_page_opens_on_the_mistakes_with_no_name(rows):
    header = read_review_page().header
    assert list_cells(header) == [
        ["the program raises NameError", "1", "output"],
        ["the losses leave out the ties", "1", "output"],
    ]
    assert "Not shown" not in header.text
    for row in rows:
        assert row["student_name"] not in str(header)
        assert row["student_id"] not in str(header)


def test_page_lists_unfinished_rows_first_with_maxima_and_causes(rows):
    write_rows([rows[0] | {"conventions": "4"}, *rows[1:]])
    run_grade()
    page = read_review_page()
    assert list_cells(page.nav) == [
        ["ngcy (103)", "fill in loops, uses_utilities, conventions"],
        ["wubo (102)", "fill in conventions"],
        ["leeana (101)", "finished, 39 of 40"],
    ]
    crash_section, mistake_section, _ = page("section")
    assert list_cells(mistake_section)[-4:] == [
        ["output", "4 of 5", "the losses leave out the ties"],
        ["conventions", "– of 5", ""],
        ["total", "34 of 35", ""],
        ["final_total", "– of 40", ""],
    ]
    unobserved_row = ["loops", "– of 5", "not observed: the program raises NameError"]
    assert unobserved_row in list_cells(crash_section)


def test_page_marks_the_failing_line_and_shows_the_transcript_as_text(rows):
    page = read_review_page()
    section = page.section
    assert section.mark.i.text == "5"
    assert "a1, a2, a3 = new_die_val()" in section.mark.text
    assert section.mark.em.text == "◀ the program raises NameError"
    assert section.pre.text == "Enter <i>1</i>\n\n<b>"
    assert "<script>" in section.text
    assert not page("script")
    assert "http" not in str(page).replace("http-equiv", "")


def test_summary_hides_quoted_text_that_may_name_one_student(grade_causes):
    header = grade_causes(["no 'tie'", "no 'tie'", "no 'ana_lee'", "'int' or ':'"])
    causes = [cause for cause, _, _ in list_cells(header)]
    assert causes == ["no 'tie'", "no '...'", "'int' or ':'"]


def test_summary_counts_the_mistakes_that_it_leaves_out(grade_causes):
    header = grade_causes([f"mistake {min(number, 12)}" for number in range(14)])
    assert list_cells(header)[0] == ["mistake 12", "2", "loops"]
    assert len(list_cells(header)) == 10
    assert "Not shown: 3 other mistakes." in header.text
    assert "Not shown: 3 other mistakes." in read_feedback("_summary")


def test_summary_says_needs_review_only_until_the_row_is_marked(fixed_reports):
    rows = run_grade(download={"broken.zip": b"PK"})
    assert "a file cannot be opened (needs review)" in read_feedback("_summary")
    edit_last_row(rows, final_total="10")
    assert "a file cannot be opened (marked by you)" in read_feedback("_summary")


def test_summary_table_has_plain_headings(grade_causes):
    header = grade_causes(["first = 1"])
    headings = [cell.text for cell in header.select("th")]
    assert headings == ["Mistake", "Students", "Costs marks in"]
