"""The feedback directory, and what the teacher writes in it."""

import os

import pytest

from tests.classroom.grading.class_files import (
    ANA,
    BO,
    CORRECT_ZIP,
    CY,
    NO_TIES_ZIP,
    edit_last_row,
    get_feedback_path,
    list_backups,
    read_feedback,
    run_grade,
)


def test_comment_reaches_only_that_students_feedback(rows):
    rows = edit_last_row(rows, comment="First draft")
    edit_last_row(rows, comment="Très bien\u00a0!\r\nSee line 3.")
    feedback = read_feedback(BO)
    assert "From your teacher:\n    Très bien\u00a0!\n    See line 3.\n" in feedback
    assert "draft" not in feedback
    assert "bien" not in read_feedback(ANA)


def test_transcript_is_shown_above_the_details_and_not_in_the_notes(rows):
    assert read_feedback(CY).endswith("output)\n    Enter <i>1</i>\n\n    <b>\n")
    assert "Enter" not in rows[1]["notes"]


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        ("Count them.\n", "Count them.\nGood work\n\nSee me", "Good work\n\nSee me"),
        ("wubo\n", "wubo\r\nGood work\r\n", "\nGood work\n"),
        ("output: 4 of 5", "output: 4 of 5 Good work", "\nOn output: Good work\n"),
        ("output: 4 of 5", "Good workoutput: 1 of 5", "\nOn output: Good work\n"),
    ],
)
def test_teachers_text_follows_the_generated_text(rows, old, new, expected):
    get_feedback_path(BO).write_bytes(read_feedback(BO).replace(old, new).encode())
    for output in "3", "2":
        rows = edit_last_row(rows, output=output)
        feedback = read_feedback(BO)
        assert feedback.endswith(f"Count them.\n{expected}")
        assert feedback.count(" of 5") == 7
        assert f"output: {output} of 5" in feedback


def test_feedback_whose_generated_text_was_edited_is_backed_up(rows, capsys):
    generated_text = read_feedback(BO)
    edited_text = generated_text.replace("output: 4", "output: 5")
    get_feedback_path(BO).write_text(edited_text)
    run_grade()
    [backup] = list_backups()
    assert read_feedback(BO) == generated_text
    assert backup.read_text() == edited_text
    assert backup.name in capsys.readouterr().out


def test_edited_summary_is_backed_up(rows):
    edited_text = read_feedback("_summary") + "Revise loops on Monday.\n"
    get_feedback_path("_summary").write_text(edited_text)
    run_grade()
    [backup] = list_backups()
    assert backup.read_text() == edited_text


def test_labels_that_differ_in_case_or_zeros_keep_their_own_feedback(fixed_reports):
    download = {
        "Ana.zip": CORRECT_ZIP,
        "ana.zip": NO_TIES_ZIP,
        "07/w.zip": CORRECT_ZIP,
        "7/w.zip": NO_TIES_ZIP,
    }
    assert run_grade(download=download) == run_grade()
    assert len({name.casefold() for name in os.listdir("marks-feedback")}) == 5


def test_moodle_feedback_has_the_directories_of_the_download(fixed_reports):
    run_grade(download={"Ana Lee_11_assignsubmission_file/w.zip": CORRECT_ZIP})
    assert read_feedback("Ana Lee_11_assignsubmission_file/feedback").startswith("Ana Lee\n")
