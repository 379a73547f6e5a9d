"""`riskbattle grade`, from a download to its outputs, and running it again."""

import errno
import os
import shutil
from pathlib import Path

import pytest

from riskbattle.classroom.grading import pipeline
from riskbattle.classroom.grading.running.execution import SubmissionRunner
from riskbattle.classroom.grading.sheet.marks_csv import COLUMNS
from riskbattle.classroom.notebook_tools.starters import read_starters
from riskbattle.cli import run_cli
from tests.classroom.grading.class_files import (
    ANA,
    BO,
    CANVAS_DOWNLOAD,
    CORRECT_ZIP,
    CY,
    NO_TIES_ZIP,
    get_feedback_path,
    list_backups,
    read_all_files,
    read_feedback,
    read_rows,
    run_grade,
    write_rows,
)
from tests.submissions import (
    CORRECT_FILES,
    IMPORT,
    PROCESSOR,
    UTILS,
    create_zip,
    edit_files,
    write_zip,
)

NEW_CSV = ",".join(COLUMNS).encode()


def write_mixed_class(directory):
    nested_files = {f"hw/{name}": text for name, text in CORRECT_FILES.items()}
    for name in "Li Na", "_summary":
        (directory / name).mkdir(parents=True)
        write_zip(directory / name / "work.zip", nested_files)
    (directory / "Zoe\u0308 Ł.zip").write_bytes(NO_TIES_ZIP)
    write_zip(directory / "=1+1.zip", edit_files(" + ties", "", "to exit ", "to exit \\x07!"))
    (directory / "broken.zip").write_bytes(CORRECT_ZIP[:200])
    (directory / "one.py").write_text(UTILS + PROCESSOR.replace(IMPORT, ""))
    (directory / "receipt.txt").write_text("Received")


def test_grade_writes_csv_and_feedback(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    write_mixed_class(tmp_path / "class")
    source_files = read_all_files("class")

    run_cli(["grade", "class", "--csv", "marks.csv"])
    stdout = capsys.readouterr().out
    assert stdout.startswith("Layout: a file or directory for each student, 6 students\n")
    assert "skipped receipt.txt" in stdout
    assert "[6/6]" in stdout
    assert "Finished 0 of 6 submissions. The average total is 33.4 of 35, over 5 rows." in stdout
    assert "\n   2  the " in read_feedback("_summary")

    csv_data = Path("marks.csv").read_bytes()
    assert csv_data.startswith(b"\xef\xbb\xbfsubmission,names,placement,signatures,")
    rows = {row["submission"]: row for row in read_rows()}
    assert {label: row["total"] for label, row in rows.items()} == {
        "'=1+1.zip": "33",
        "Li Na": "35",
        "_summary": "35",
        "Zoë Ł.zip": "34",
        "broken.zip": "",
        "one.py": "30",
    }
    assert "inside a directory" in rows["Li Na"]["notes"]
    assert rows["Li Na"]["conventions"] == ""
    assert "broken" in rows["broken.zip"]["notes"]

    feedback = read_feedback("=1+1.zip")
    assert "\\x07" in feedback
    assert "\x07" not in feedback + stdout
    assert read_all_files("class") == source_files

    run_cli(["grade", "class", "--csv", "marks.csv"])
    assert Path("marks.csv").read_bytes() == csv_data
    assert len(os.listdir("marks-feedback")) == 7
    run_cli(["grade", "class", "--csv", "again.csv"])
    assert Path("again.csv").read_bytes() == csv_data


def test_platform_fills_the_identity_columns(rows):
    assert tuple(rows[0]) == COLUMNS
    assert COLUMNS[-3:] == ("final_total", "comment", "computed")
    cells = [(row["student_id"], row["late"], row["total"], row["final_total"]) for row in rows]
    assert cells == [("101", "no", "35", ""), ("103", "yes", "", ""), ("102", "no", "34", "")]
    assert rows[1]["notes"] == "output: the program raises NameError | Review: <b>"
    expected_names = [f"{label}.txt" for label in ("_summary", *CANVAS_DOWNLOAD)]
    assert sorted(os.listdir("marks-feedback")) == expected_names


def test_second_run_changes_no_file(rows):
    files = read_all_files()
    run_grade()
    assert read_all_files() == files


def test_unedited_starters_are_one_mistake(fixed_reports):
    starters = create_zip(read_starters())
    rows = run_grade(download={"ana.zip": starters, "bo.zip": starters})
    assert [row["total"] for row in rows] == ["0", "0"]
    assert "Then:" not in read_feedback("ana.zip")
    assert read_feedback("_summary").count("\n   2  ") == 1


def test_rerun_adds_students_and_regrades_deleted_rows(rows):
    get_feedback_path(CY).write_text(read_feedback(CY) + "My note\n")
    write_rows([rows[0] | {"conventions": "5"}])
    labels = ANA, "oddi_104_9012_work.zip", "wubo_102_9010_work-1.zip", "ngcy_103_9011_work.zip"
    rows = run_grade(download=dict.fromkeys(labels, CORRECT_ZIP))

    totals = {row["student_id"]: row["final_total"] or row["total"] for row in rows}
    assert totals == {"101": "40", "102": "35", "103": "35", "104": "35"}
    assert {path.stem for path in Path("marks-feedback").iterdir()} == {"_summary", *labels}
    [backup] = list_backups()
    assert "My note" in backup.read_text()


def test_regraded_row_has_no_feedback_about_earlier_code_even_without_records(rows):
    shutil.rmtree("marks-records")
    write_rows(rows[:2])
    run_grade(download=CANVAS_DOWNLOAD | {BO: CORRECT_ZIP})
    assert "Count them" not in read_feedback(BO)


@pytest.mark.parametrize(
    ("first_path", "second_path"),
    [
        (BO, "wubo_LATE_102_9010_work-1.zip"),
        ("Bo Wu_11_assignsubmission_file/work.zip", "Bo Wu_11_assignsubmission_file/work.zip"),
        ("HW_bo_attempt_2027-01-05-09-00-00_w.zip", "HW_bo_attempt_2027-01-06-09-00-00_w.zip"),
        ("1-7 - Bo - 03 March 2026 612 PM/w.zip", "1-7 - Bo - 05 March 2026 915 AM/w.zip"),
        ("bo.zip", "bo.zip"),
    ],
)
def test_newer_attempt_is_listed_and_its_row_is_unchanged(
    fixed_reports, capsys, first_path, second_path
):
    rows = run_grade(download={first_path: NO_TIES_ZIP})
    assert run_grade(download={second_path: CORRECT_ZIP}) == rows
    assert f"{second_path.split('/')[0]} is a newer attempt" in capsys.readouterr().out


def test_newer_attempt_is_found_without_the_records(rows, capsys):
    shutil.rmtree("marks-records")
    run_grade(download={ANA: CORRECT_ZIP, "wubo_102_9010_work-1.zip": CORRECT_ZIP})
    assert capsys.readouterr().out.count("is a newer attempt") == 1


def test_impossible_time_makes_only_that_row_need_review(fixed_reports):
    invalid_label = "HW_a_attempt_2027-02-30-09-00-00_w.zip"
    valid_label = "HW_b_attempt_2027-02-01-09-00-00_w.zip"
    rows = run_grade(download={invalid_label: CORRECT_ZIP, valid_label: CORRECT_ZIP})
    assert [row["total"] for row in rows] == ["", "35"]
    assert invalid_label in rows[0]["notes"]


def test_two_different_canvas_uploads_need_review(fixed_reports):
    [row] = run_grade(download={BO: NO_TIES_ZIP, "wubo_102_9010_work-1.zip": CORRECT_ZIP})
    assert row["total"] == ""
    assert "unclear which to mark" in row["notes"]


def test_outputs_inside_the_source_are_not_students(fixed_reports):
    Path("ana.zip").write_bytes(CORRECT_ZIP)
    for csv_name in "first.csv", "marks.csv", "marks.csv":
        run_cli(["grade", ".", "--csv", csv_name])
    assert [row["submission"] for row in read_rows()] == ["ana.zip"]


def test_concurrent_run_is_refused(fixed_reports):
    write_zip(Path("download.zip"), CANVAS_DOWNLOAD)
    first_run = pipeline.grade_class(Path("download.zip"), Path("marks.csv"))
    next(first_run)
    with pytest.raises(SystemExit, match="another run"):
        run_grade()
    list(first_run)
    assert len(run_grade()) == 3


@pytest.mark.parametrize("progress", ["[1/3]", "[3/3]"])
def test_cell_saved_during_a_run_is_kept(fixed_reports, progress):
    write_zip(Path("download.zip"), CANVAS_DOWNLOAD)
    for message in pipeline.grade_class(Path("download.zip"), Path("marks.csv")):
        if message.startswith(progress):
            first_row, *other_rows = read_rows()
            write_rows([first_row | {"conventions": "4"}, *other_rows])
    assert [row["final_total"] for row in read_rows()] == ["39", "", ""]


@pytest.mark.parametrize("error", [KeyboardInterrupt(), OSError(errno.ENOSPC, "No space")])
def test_graded_rows_survive_an_interrupt_or_a_full_disk(fixed_reports, monkeypatch, error):
    get_report = SubmissionRunner.run

    def raise_for_last_student(runner, files):
        report = get_report(runner, files)
        if report.total == 34:
            raise error
        return report

    with monkeypatch.context() as patch, pytest.raises(SystemExit) as exit_info:
        patch.setattr(SubmissionRunner, "run", raise_for_last_student)
        run_grade(download=CANVAS_DOWNLOAD)
    assert exit_info.value.code
    assert len(read_rows()) == 2
    assert [row["total"] for row in run_grade()] == ["35", "", "34"]
    assert "Total: 35 of 35" in read_feedback(ANA)


def test_unusable_temporary_directory_is_not_blamed_on_a_student(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("tempfile.tempdir", "missing")
    with pytest.raises(SystemExit, match="missing"):
        run_grade(download=CANVAS_DOWNLOAD)
    assert read_rows() == []


@pytest.mark.parametrize(
    ("name", "content", "mode", "message"),
    [
        ("marks.csv", NEW_CSV, 0o444, "read-only"),
        ("marks.csv", b"my,own,table", 0o644, "choose another --csv"),
        ("marks.csv", CORRECT_ZIP, 0o644, 'is a workbook.*save it as "CSV UTF-8"'),
        ("marks-review.html", b"my page", 0o644, "modified after riskbattle generated it"),
    ],
    ids=["read-only", "other table", "workbook", "page"],
)
def test_unusable_output_is_reported_before_grading(fixed_reports, name, content, mode, message):
    Path(name).write_bytes(content)
    Path(name).chmod(mode)
    with pytest.raises(SystemExit, match=message):
        run_grade(download=CANVAS_DOWNLOAD)
    assert Path(name).read_bytes() == content
    assert len(os.listdir()) == 2


def test_csv_that_another_program_has_locked_gets_advice(rows, monkeypatch):
    open_path = Path.open

    def deny_writing_csv(path, mode="r", *arguments, **options):
        if path.name == "marks.csv" and "r" not in mode:
            raise PermissionError(errno.EACCES, "Permission denied", str(path))
        return open_path(path, mode, *arguments, **options)

    monkeypatch.setattr(Path, "open", deny_writing_csv)
    with pytest.raises(SystemExit, match="marks.csv.*Excel, close it"):
        run_grade()


def test_read_only_attribute_of_a_writable_directory_is_ignored(fixed_reports):
    Path("Documents").mkdir(mode=0o555)
    if not os.access("Documents", os.W_OK):
        pytest.skip("only root and Windows can write in a directory with this mode")
    assert len(run_grade(download=CANVAS_DOWNLOAD, csv_name="Documents/marks.csv")) == 3


def test_damaged_record_is_named_and_deleting_it_keeps_the_row(rows):
    path = next(Path("marks-records").glob("*.json"))
    path.write_text("{")
    with pytest.raises(SystemExit, match=f"{path.name} is damaged"):
        run_grade()
    path.unlink()
    assert run_grade() == rows
