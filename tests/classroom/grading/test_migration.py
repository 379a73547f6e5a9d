"""A class that an earlier release graded is continued whole. Each release wrote its fixtures."""

import shutil
from pathlib import Path

import pytest

from riskbattle.classroom.grading import migration
from tests.classroom.grading.class_files import (
    ANA,
    BO,
    CORRECT_ZIP,
    CRASHING_ZIP,
    NO_TIES_ZIP,
    get_feedback_path,
    list_backups,
    list_totals,
    read_all_files,
    read_feedback,
    read_rows,
    run_grade,
    write_rows,
)

pytestmark = pytest.mark.usefixtures("fixed_reports")

DOWNLOAD_0_2_0 = {"ana.zip": CORRECT_ZIP, "bo.zip": NO_TIES_ZIP, "cy.zip": CRASHING_ZIP}
STORED_CLASSES = [
    ("0.3.0", "canvas"),
    ("0.3.0", "moodle"),
    ("0.3.0", "blackboard"),
    ("0.3.0", "brightspace"),
    ("0.3.0", "clones"),
    ("0.4.0", "canvas"),
    ("0.4.0", "moodle"),
]


def copy_fixtures(release, csv_stem=None):
    shutil.copytree(Path(__file__).with_name(release), ".", dirs_exist_ok=True)
    if csv_stem:
        shutil.copy(f"{csv_stem}.zip", "download.zip")


def assert_cells_kept(old_rows, new_rows):
    for old_row, new_row in zip(old_rows, new_rows, strict=True):
        assert old_row.items() <= new_row.items()


def read_students_feedback(csv_stem):
    paths = Path(f"{csv_stem}-feedback").rglob("*.txt")
    return {
        path: path.read_text("utf-8") for path in paths if path.stem not in ("_summary", "Median")
    }


def test_class_from_0_2_0_is_continued_whole():
    copy_fixtures("0.2.0")
    old_feedback = read_feedback("bo.zip") + "See me.\n"
    get_feedback_path("bo.zip").write_text(old_feedback)
    old_lines = [line for line in old_feedback.splitlines() if line.startswith(("  ", "See"))]
    old_rows = read_rows()
    old_rows[0] |= {"conventions": "4"}
    old_rows[1] |= {"output": "5", "conventions": "5"}
    old_rows[2] |= {"total": "12"}
    write_rows(old_rows)
    old_rows[1] |= {"total": "35"}

    for _ in range(2):
        rows = run_grade(download=DOWNLOAD_0_2_0 | {"di.zip": CORRECT_ZIP})
        assert list_totals(rows) == [("35", "39"), ("35", "40"), ("12", ""), ("35", "")]
        assert_cells_kept(old_rows, rows[:3])
        feedback = read_feedback("bo.zip")
        assert feedback.splitlines()[-len(old_lines) :] == old_lines
        assert "Final total: 40 of 40" in feedback
        assert "4 of 5" not in feedback


def test_total_typed_in_both_the_csv_and_the_feedback_of_0_2_0_is_kept():
    copy_fixtures("0.2.0")
    get_feedback_path("cy.zip").write_text(read_feedback("cy.zip").replace("23 of", "12 of"))
    rows = read_rows()
    write_rows([*rows[:2], rows[2] | {"total": "12"}])
    assert run_grade(download=DOWNLOAD_0_2_0)[2]["total"] == "12"


@pytest.mark.parametrize(("release", "csv_stem"), STORED_CLASSES)
def test_class_with_records_is_continued_whole(capsys, release, csv_stem):
    copy_fixtures(release, csv_stem)
    csv_name = f"{csv_stem}.csv"
    old_rows = read_rows(csv_name)
    old_feedback = read_students_feedback(csv_stem)
    student_count = len(old_feedback)

    for _ in range(2):
        rows = run_grade(csv_name=csv_name)
        assert_cells_kept(old_rows, rows)
        assert list(rows[0])[-1] == "computed"
        stdout = capsys.readouterr().out
        assert f"Finished {student_count} of {student_count} " in stdout
        assert "No record" not in stdout
        assert "_summary" not in stdout

    new_feedback = read_students_feedback(csv_stem)
    assert new_feedback.keys() == old_feedback.keys()
    for path, text in old_feedback.items():
        details = [line for line in text.splitlines() if line.startswith("    ")]
        assert set(details) <= set(new_feedback[path].splitlines())
    assert "one_battle" in Path(f"{csv_stem}-review.html").read_text("utf-8")


@pytest.mark.parametrize(("release", "csv_stem"), STORED_CLASSES)
def test_mark_changed_before_the_conversion_reaches_the_totals(release, csv_stem):
    copy_fixtures(release, csv_stem)
    csv_name = f"{csv_stem}.csv"
    first_row, *other_rows = read_rows(csv_name)
    write_rows([first_row | {"output": "0", "conventions": "1"}, *other_rows], csv_name)
    assert list_totals(run_grade(csv_name=csv_name))[0] == ("30", "31")


def test_lines_typed_under_0_3_0_still_reach_the_students():
    copy_fixtures("0.3.0", "canvas")
    run_grade(csv_name="canvas.csv")
    feedback = read_feedback(ANA, "canvas")
    assert feedback.endswith("conventions: 4.5 of 5\n\nOn values: Très bien\n")
    assert feedback.count("values: 5 of 5") == 1
    assert read_feedback(BO, "canvas").endswith("\n\nSee me about the ties.\n")


def test_deleted_row_from_0_3_0_is_graded_again():
    copy_fixtures("0.3.0", "canvas")
    write_rows(read_rows("canvas.csv")[:-1], "canvas.csv")
    assert list_totals(run_grade(csv_name="canvas.csv"))[-1] == ("34", "")
    assert "See me" not in read_feedback(BO, "canvas")
    assert any("See me" in path.read_text("utf-8") for path in list_backups("canvas"))


def test_comments_and_lines_typed_under_0_4_0_still_reach_the_students():
    copy_fixtures("0.4.0", "canvas")
    old_feedback = read_feedback(ANA, "canvas")
    old_backups = list_backups("canvas")
    run_grade(csv_name="canvas.csv")
    assert read_feedback(ANA, "canvas") == old_feedback
    assert old_feedback.endswith("    Keep the helper function.\n\nOn values: Neat\n")
    assert read_feedback(BO, "canvas").endswith("\nSee me about the ties.\n")
    assert list_backups("canvas") == old_backups


def test_total_from_0_4_0_whose_author_is_unknown_is_kept_and_listed(capsys):
    copy_fixtures("0.4.0", "canvas")
    assert run_grade(csv_name="canvas.csv")[1]["final_total"] == "38"
    stdout = capsys.readouterr().out
    assert "It is kept unless you clear it: kimflo (106)\n" in stdout
    assert "Your final_total is kept in place of the sum: oddi (104), wubo (102)\n" in stdout


def test_statistic_that_0_4_0_took_for_a_student_is_left_alone():
    copy_fixtures("0.4.0", "canvas")
    assert run_grade(csv_name="canvas.csv")[-1]["computed"] in ("", None)
    assert not get_feedback_path("Median", "canvas").exists()


def test_refused_csv_is_not_converted():
    copy_fixtures("0.4.0", "moodle")
    write_rows(read_rows("moodle.csv"), "moodle.csv", encoding="mac_roman")
    files = read_all_files()
    with pytest.raises(SystemExit, match="CSV UTF-8"):
        run_grade(csv_name="moodle.csv")
    assert read_all_files() == files


@pytest.mark.parametrize("release", ["0.3.0", "0.4.0"])
def test_interrupted_conversion_is_completed_by_the_next_run(monkeypatch, release):
    write_record = migration.write_record

    def write_then_interrupt(directory, record):
        write_record(directory, record)
        raise KeyboardInterrupt

    copy_fixtures(release, "canvas")
    old_rows = read_rows("canvas.csv")
    with monkeypatch.context() as patch, pytest.raises(SystemExit):
        patch.setattr(migration, "write_record", write_then_interrupt)
        run_grade(csv_name="canvas.csv")
    assert_cells_kept(old_rows, run_grade(csv_name="canvas.csv"))
    assert "See me about the ties." in read_feedback(BO, "canvas")
