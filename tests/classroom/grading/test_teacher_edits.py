"""The teacher's cells and words are kept, and the totals and the feedback follow from them."""

import shutil
from pathlib import Path

import pytest

from tests.classroom.grading.class_files import (
    ANA,
    BO,
    CRASHING,
    CY,
    NO_TIES,
    WORK,
    grade,
    list_totals,
    read_feedback,
    read_rows,
    write_rows,
)

IN_DOUBT = "an earlier run may have written it"


def edit_bo(rows, **cells):
    """Save `rows` with `cells` in Bo's, run `grade`, and return the rows that it leaves."""
    write_rows([*rows[:2], rows[2] | cells])
    return grade()


@pytest.mark.parametrize(("delimiter", "point"), [(",", "."), (";", ",")])
def test_marks_reach_the_totals_and_the_feedback(rows, delimiter, point):
    rows[0] |= {"conventions": f"4{point}5", "mine": "neat; tidy"}
    rows[1] |= {"loops": "5", "uses_utilities": "4", "output": "5", "conventions": "3"}
    rows[2] |= {"output": "5", "conventions": "5", "notes": "fine"}
    write_rows(rows, delimiter=delimiter)
    for _ in range(2):
        updated = grade()
        assert list_totals(updated) == [("35", f"39{point}5"), ("34", "37"), ("35", "40")]
        assert (updated[0]["mine"], updated[2]["notes"]) == ("neat; tidy", "fine")
    feedback = read_feedback(f"{BO}.txt")
    assert feedback.startswith("wubo\nFinal total: 40 of 40\nTotal: 35 of 35\n")
    assert "output: 5 of 5 (set by your teacher)\nconventions: 5 of 5\n" in feedback
    assert "the ties (costs you no marks)" in feedback and "fine" not in feedback


def test_comment_reaches_only_that_students_feedback(rows):
    rows = edit_bo(rows, comment="First draft")
    edit_bo(rows, comment="Très bien\u00a0!\r\nSee line 3.")
    feedback = read_feedback(f"{BO}.txt")
    assert "From your teacher:\n    Très bien\u00a0!\n    See line 3.\n" in feedback
    assert "draft" not in feedback and "bien" not in read_feedback(f"{ANA}.txt")


def test_typed_totals_are_kept_and_said_to_be_the_teachers(rows, capsys):
    rows[1] |= {"total": "20", "conventions": "2"}
    rows[2] |= {"conventions": "5", "final_total": "30"}
    write_rows([*rows, {"submission": "Average", "total": "29.7"}])
    for _ in range(2):
        assert list_totals(grade()) == [("35", ""), ("20", "22"), ("34", "30"), ("29.7", "")]
    stdout = capsys.readouterr().out
    assert "Finished 2 of 3" in stdout and "Not finished (fill in conventions): leeana" in stdout
    assert "Your final_total is kept in place of the sum: wubo" in stdout
    assert "Final total: 30 of 40 (set by your teacher)" in read_feedback(f"{BO}.txt")


@pytest.mark.parametrize(
    ("column", "cell"),
    [("conventions", "good"), ("output", "-1"), ("total", "225"), ("final_total", "41")],
)
def test_invalid_cell_is_kept_and_named(rows, capsys, column, cell):
    assert edit_bo(rows, **{"conventions": "5", column: cell})[2][column] == cell
    assert f"({column} is '{cell}', not a number from 0 to " in capsys.readouterr().out
    assert "Final total" not in read_feedback(f"{BO}.txt")


def test_row_with_only_a_final_total_is_finished_and_counted(rows, capsys):
    write_rows([rows[0] | {"conventions": "5"}, rows[1] | {"final_total": "0"}, rows[2]])
    for _ in range(2):
        grade()
        assert read_feedback(f"{CY}.txt").startswith("ngcy\nFinal total: 0 of 40 (set by your")
    stdout = capsys.readouterr().out
    assert "Finished 2 of 3 submissions. The average final_total is 20.0 of 40" in stdout


@pytest.mark.parametrize(("output", "totals"), [("5", ("35", "40")), ("2", ("32", "37"))])
def test_sheet_left_open_across_a_run_gets_the_sum(rows, output, totals):
    edit_bo(rows, conventions="5", output="2")
    assert list_totals(edit_bo(rows, conventions="5", output=output))[2] == totals


def test_total_that_may_be_stale_or_typed_is_in_doubt_until_it_is_retyped(rows, capsys):
    rows = edit_bo(edit_bo(rows, conventions="3"), conventions="5")
    for _ in range(2):
        rows = edit_bo(rows, final_total="37")
        assert rows[2]["final_total"] == "37" and IN_DOUBT in capsys.readouterr().out
    assert "Final total" not in read_feedback(f"{BO}.txt")
    rows = edit_bo(edit_bo(rows, final_total=""), final_total="37")
    assert rows[2]["final_total"] == "37" and "Finished 1 of 3" in capsys.readouterr().out


def test_stale_total_does_not_finish_a_row_with_a_cleared_mark(rows, capsys):
    for _ in range(2):
        assert edit_bo(rows, output="", conventions="5")[2]["final_total"] == ""
    assert IN_DOUBT in capsys.readouterr().out


def test_sheet_saved_under_a_new_name_has_its_wrong_sums_in_doubt(rows, capsys):
    changed = rows[2] | {"output": "5", "conventions": "5"}
    write_rows([rows[0] | {"conventions": "5"}, rows[1], changed], "copy.csv")
    for _ in range(2):
        assert list_totals(grade(csv_name="copy.csv")) == [("35", "40"), ("", ""), ("34", "")]
        stdout = capsys.readouterr().out
        assert stdout.count(IN_DOUBT) == 1 and "No record" in stdout


def test_repeated_row_is_not_finished(rows, capsys):
    write_rows([rows[0] | {"conventions": "5"}, rows[0] | {"conventions": "1"}, *rows[1:]])
    grade()
    stdout = capsys.readouterr().out
    assert "several rows" in stdout and "Finished 0 of 4" in stdout


@pytest.mark.parametrize(
    ("old", "new", "kept"),
    [
        ("Count them.\n", "Count them.\nGood work\n\nSee me", "Good work\n\nSee me"),
        ("wubo\n", "wubo\r\nGood work\r\n", "\nGood work\n"),
        ("output: 4 of 5", "output: 4 of 5 Good work", "\nOn output: Good work\n"),
        ("output: 4 of 5", "Good workoutput: 1 of 5", "\nOn output: Good work\n"),
    ],
)
def test_words_in_a_feedback_file_follow_the_generated_text(rows, old, new, kept):
    path = Path("marks-feedback", f"{BO}.txt")
    path.write_bytes(path.read_text().replace(old, new).encode())
    for output in "3", "2":
        rows = edit_bo(rows, output=output)
        feedback = path.read_text()
        assert feedback.endswith(f"Count them.\n{kept}")
        assert feedback.count(" of 5") == 7 and f"output: {output} of 5" in feedback


def test_feedback_whose_generated_text_was_edited_is_kept_in_the_records(rows, capsys):
    path = Path("marks-feedback", f"{BO}.txt")
    generated = path.read_text()
    path.write_text(edited := generated.replace("output: 4", "output: 5"))
    grade()
    [backup] = Path("marks-records").glob("*.txt")
    assert (path.read_text(), backup.read_text()) == (generated, edited)
    assert backup.name in capsys.readouterr().out


def test_marks_from_release_0_2_0_are_continued_whole(fixed_reports):
    shutil.copytree(Path(__file__).with_name("0.2.0"), ".", dirs_exist_ok=True)
    path = Path("marks-feedback/bo.zip.txt")
    path.write_text(path.read_text() + "See me.\n")
    old_lines = [line for line in path.read_text().splitlines() if line.startswith(("  ", "See"))]
    old_rows = read_rows()
    old_rows[0]["conventions"] = "4"
    old_rows[1] |= {"output": "5", "conventions": "5"}
    old_rows[2]["total"] = "12"
    write_rows(old_rows)
    for _ in range(2):
        rows = grade(
            download={"ana.zip": WORK, "bo.zip": NO_TIES, "cy.zip": CRASHING, "d.zip": WORK}
        )
        assert list_totals(rows) == [("35", "39"), ("35", "40"), ("12", ""), ("35", "")]
        for old, new in zip(old_rows, rows, strict=False):
            assert old | {"total": new["total"]} == {column: new[column] for column in old}
        feedback = path.read_text()
        assert feedback.splitlines()[-len(old_lines) :] == old_lines
        assert "Final total: 40 of 40" in feedback and "4 of 5" not in feedback


@pytest.mark.parametrize("name", ["canvas", "moodle", "blackboard", "brightspace", "clones"])
def test_marks_from_release_0_3_0_are_continued_whole(fixed_reports, capsys, name):
    shutil.copytree(Path(__file__).with_name("0.3.0"), ".", dirs_exist_ok=True)
    shutil.copy(f"{name}.zip", "download.zip")
    old_rows = read_rows(csv_name := f"{name}.csv")
    old_feedback = {
        path: path.read_text("utf-8") for path in Path(f"{name}-feedback").rglob("*.txt")
    }
    for _ in range(2):
        assert grade(csv_name=csv_name) == [row | {"comment": ""} for row in old_rows]
        assert f"Finished {len(old_rows)} of {len(old_rows)} " in capsys.readouterr().out
        assert set(Path(f"{name}-feedback").rglob("*.txt")) == set(old_feedback)
    for path, text in old_feedback.items():
        details = [line for line in text.splitlines() if line.startswith("    ")]
        assert all(line in path.read_text("utf-8") for line in details)
    assert "one_battle" in Path(f"{name}-review.html").read_text("utf-8")
    write_rows([old_rows[0] | {"output": "0", "conventions": "1"}, *old_rows[1:]], csv_name)
    assert list_totals(grade(csv_name=csv_name))[0] == ("30", "31")


def test_words_typed_under_release_0_3_0_still_reach_the_students(fixed_reports):
    shutil.copytree(Path(__file__).with_name("0.3.0"), ".", dirs_exist_ok=True)
    shutil.copy("canvas.zip", "download.zip")
    grade(csv_name="canvas.csv")
    ana, bo = (Path("canvas-feedback", f"{name}.txt").read_text("utf-8") for name in (ANA, BO))
    assert ana.endswith("conventions: 4.5 of 5\n\nOn values: Très bien\n")
    assert ana.count("values: 5 of 5") == 1 and bo.endswith("\n\nSee me about the ties.\n")
