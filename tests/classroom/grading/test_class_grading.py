"""`riskbattle grade`, from a download to the CSV and the review page, and running it again."""

import errno
import os
import shutil
from pathlib import Path

import pytest
from bs4 import BeautifulSoup

from riskbattle.classroom.grading import class_grading
from riskbattle.classroom.grading.marks_table import COLUMNS
from riskbattle.cli import run_cli
from tests.classroom.grading.class_files import (
    ANA,
    BO,
    CANVAS,
    CY,
    NO_TIES,
    WORK,
    grade,
    read_feedback,
    read_rows,
    write_rows,
)
from tests.submissions import CORRECT_FILES, IMPORT, PROCESSOR, UTILS, edit_files, write_zip


def read_page():
    return BeautifulSoup(Path("marks-review.html").read_bytes(), "html.parser")


def list_cells(element):
    return [[cell.text.strip() for cell in row("td")] for row in element.tbody("tr")]


def test_grade_writes_csv_and_feedback(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    source = tmp_path / "class"
    for name in "Li Na", "_summary":
        (source / name).mkdir(parents=True)
        write_zip(source / name / "work.zip", {f"hw/{n}": t for n, t in CORRECT_FILES.items()})
    (source / "Zoe\u0308 Ł.zip").write_bytes(NO_TIES)
    write_zip(source / "=1+1.zip", edit_files(" + ties", "", "to exit ", "to exit \\x1b[2J"))
    (source / "broken.zip").write_bytes(WORK[:200])
    (source / "one.py").write_text(UTILS + PROCESSOR.replace(IMPORT, ""))
    (source / "receipt.txt").write_text("Received")
    before = {path: path.is_file() and path.read_bytes() for path in source.rglob("*")}

    run_cli(["grade", "class", "--csv", "marks.csv"])
    stdout = capsys.readouterr().out
    assert stdout.startswith("Layout: a file or directory for each student, 6 students\n")
    assert "skipped receipt.txt" in stdout and "[6/6]" in stdout
    assert "Finished 0 of 6 submissions. The average total is 33.4 of 35, over 5 rows." in stdout
    assert "\n   2  the " in read_feedback("_summary.txt")
    table = Path("marks.csv").read_bytes()
    assert table.startswith(b"\xef\xbb\xbfsubmission,names,placement,signatures,")
    rows = {row["submission"]: row for row in read_rows()}
    assert {name: row["total"] for name, row in rows.items()} == {
        "'=1+1.zip": "33",
        "Li Na": "35",
        "_summary": "35",
        "Zoë Ł.zip": "34",
        "broken.zip": "",
        "one.py": "30",
    }
    assert "inside a folder" in rows["Li Na"]["notes"] and rows["Li Na"]["conventions"] == ""
    assert "broken" in rows["broken.zip"]["notes"]
    feedback = read_feedback("=1+1.zip.txt")
    assert "\\x1b[2J" in feedback and "\x1b" not in feedback + stdout
    assert {path: path.is_file() and path.read_bytes() for path in source.rglob("*")} == before

    run_cli(["grade", "class", "--csv", "marks.csv"])
    assert Path("marks.csv").read_bytes() == table and len(os.listdir("marks-feedback")) == 7
    run_cli(["grade", "class", "--csv", "again.csv"])
    assert Path("again.csv").read_bytes() == table


def test_platform_fills_the_identity_columns(rows):
    assert tuple(rows[0]) == COLUMNS and COLUMNS[-2:] == ("final_total", "comment")
    cells = [(row["student_id"], row["late"], row["total"], row["final_total"]) for row in rows]
    assert cells == [("101", "no", "35", ""), ("103", "yes", "", ""), ("102", "no", "34", "")]
    assert rows[1]["notes"] == "output: the program raises NameError | Review: <b>"
    assert sorted(os.listdir("marks-feedback")) == ["_summary.txt", *(f"{n}.txt" for n in CANVAS)]


def test_review_page_opens_on_the_mistakes_with_no_name(rows):
    header = read_page().header
    assert list_cells(header) == [
        ["the program raises NameError", "1", "output"],
        ["the losses leave out the ties", "1", "output"],
    ]
    assert not any(
        row[key] in str(header) for row in rows for key in ("student_name", "student_id")
    )


def test_review_page_lists_unfinished_rows_first_with_maxima_and_causes(rows):
    write_rows([rows[0] | {"conventions": "4"}, *rows[1:]])
    grade()
    page = read_page()
    assert list_cells(page.nav) == [
        ["ngcy (103)", "fill in loops, uses_utilities, conventions"],
        ["wubo (102)", "fill in conventions"],
        ["leeana (101)", "finished, 39 of 40"],
    ]
    crashed, wrong, _ = page("section")
    assert list_cells(wrong)[-4:] == [
        ["output", "4 of 5", "the losses leave out the ties"],
        ["conventions", "– of 5", ""],
        ["total", "34 of 35", ""],
        ["final_total", "– of 40", ""],
    ]
    assert ["loops", "– of 5", "not observed: the program raises NameError"] in list_cells(crashed)
    assert crashed.mark.i.text == "5" and "a1, a2, a3 = new_die_val()" in crashed.mark.text
    assert crashed.mark.em.text == "◀ the program raises NameError"
    assert not page("script") and "<script>" in crashed.text and crashed.pre.text == "<b>"
    assert "http" not in str(page).replace("http-equiv", "")


def test_rerun_adds_students_and_regrades_deleted_rows(rows):
    edited = Path("marks-feedback", f"{CY}.txt")
    edited.write_text(edited.read_text() + "My note\n")
    write_rows([rows[0] | {"conventions": "5"}])
    resubmitted = {"wubo_102_9010_work-1.zip": WORK, "ngcy_LATE_103_9011_work.zip": WORK}
    rows = grade(download={ANA: WORK, "oddi_104_9012_work.zip": WORK} | resubmitted)
    totals = {row["student_id"]: row["final_total"] or row["total"] for row in rows}
    assert totals == {"101": "40", "102": "35", "103": "35", "104": "35"}
    names = {"_summary", *(row["submission"] for row in rows)}
    assert {path.stem for path in Path("marks-feedback").iterdir()} == names
    [backup] = Path("marks-records").glob("*.txt")
    assert "My note" in backup.read_text()


@pytest.mark.parametrize(
    ("first", "second"),
    [
        (BO, "wubo_LATE_102_9010_work-1.zip"),
        ("Bo Wu_11_assignsubmission_file/work.zip",) * 2,
        ("HW_bo_attempt_2027-01-05-09-00-00_w.zip", "HW_bo_attempt_2027-01-06-09-00-00_w.zip"),
        ("1-7 - Bo - 03 March 2026 612 PM/w.zip", "1-7 - Bo - 05 March 2026 915 AM/w.zip"),
        ("bo.zip",) * 2,
    ],
)
def test_newer_attempt_is_listed_and_its_row_is_left_alone(fixed_reports, capsys, first, second):
    rows = grade(download={first: NO_TIES})
    assert grade(download={second: WORK}) == rows
    assert f"{second.split('/')[0]} is a newer attempt" in capsys.readouterr().out


def test_newer_attempt_is_found_without_the_records(rows, capsys):
    shutil.rmtree("marks-records")
    grade(download={ANA: WORK, "wubo_102_9010_work-1.zip": WORK})
    assert capsys.readouterr().out.count("is a newer attempt") == 1


def test_impossible_time_puts_only_that_student_up_for_review(fixed_reports):
    names = [
        f"HW_{stem}-09-00-00_w.zip" for stem in ("a_attempt_2027-02-30", "b_attempt_2027-02-01")
    ]
    invalid, valid = grade(download=dict.fromkeys(names, WORK))
    assert (invalid["total"], valid["total"]) == ("", "35") and names[0] in invalid["notes"]


def test_two_canvas_uploads_that_differ_are_for_review(fixed_reports):
    [row] = grade(download={BO: NO_TIES, "wubo_102_9010_work-1.zip": WORK})
    assert row["total"] == "" and "unclear which to mark" in row["notes"]


def test_student_named_like_a_summary_row_has_one_row(fixed_reports):
    rows = grade(download={"Sum/hw.zip": WORK, "Lee/hw.zip": WORK})
    write_rows([*(row | {"conventions": "4"} for row in rows), {"submission": "Average"}])
    assert [row["final_total"] for row in grade()] == ["39", "39", ""]


def test_labels_that_excel_changed_are_restored(fixed_reports):
    rows = grade(download={"Łukasz.zip": NO_TIES, "Zoë.zip": WORK, "007/hw.zip": WORK})
    saved = [row | {"submission": row["submission"].lstrip("0")} for row in rows]
    write_rows(saved, encoding="cp1252")
    assert b"?ukasz" in Path("marks.csv").read_bytes()
    assert grade() == rows and "leave out the ties" in read_feedback("Łukasz.zip.txt")


def test_labels_that_excel_made_equal_are_refused(fixed_reports):
    write_rows(grade(download={"王芳.zip": WORK, "李明.zip": WORK}), encoding="cp1252")
    with pytest.raises(SystemExit, match="may be 李明.zip or 王芳.zip.*CSV UTF-8"):
        grade()


def test_labels_that_differ_in_case_or_zeros_keep_their_own_feedback(fixed_reports):
    download = {"Ana.zip": WORK, "ana.zip": NO_TIES, "07/w.zip": WORK, "7/w.zip": NO_TIES}
    assert grade(download=download) == grade()
    assert len({name.casefold() for name in os.listdir("marks-feedback")}) == 5


def test_outputs_inside_the_source_are_not_students(fixed_reports):
    Path("ana.zip").write_bytes(WORK)
    for name in "first.csv", "marks.csv", "marks.csv":
        run_cli(["grade", ".", "--csv", name])
    assert [row["submission"] for row in read_rows()] == ["ana.zip"]


def test_second_run_at_the_same_time_is_refused(fixed_reports):
    write_zip(Path("download.zip"), CANVAS)
    first_run = class_grading.grade_class(Path("download.zip"), Path("marks.csv"))
    next(first_run)
    with pytest.raises(SystemExit, match="another run"):
        grade()
    list(first_run)
    assert len(grade()) == 3


def test_cell_saved_during_a_run_is_kept(fixed_reports):
    write_zip(Path("download.zip"), CANVAS)
    for message in class_grading.grade_class(Path("download.zip"), Path("marks.csv")):
        if message.startswith("[1/3]"):
            write_rows([read_rows()[0] | {"conventions": "4"}])
    assert [row["final_total"] for row in read_rows()] == ["39", "", ""]


@pytest.mark.parametrize("error", [KeyboardInterrupt(), OSError(errno.ENOSPC, "No space")])
def test_finished_rows_survive_an_interrupt_or_a_full_disk(fixed_reports, monkeypatch, error):
    def fail_on_third(student):
        if student.identity.student_id == "102":
            raise error
        return grade_student(student)

    grade_student = class_grading._grade_student
    with monkeypatch.context() as patch, pytest.raises(SystemExit) as exit_info:
        patch.setattr(class_grading, "_grade_student", fail_on_third)
        grade(download=CANVAS)
    assert exit_info.value.code and len(read_rows()) == 2
    assert [row["total"] for row in grade()] == ["35", "", "34"]
    assert "Total: 35 of 35" in read_feedback(f"{ANA}.txt")


def test_unusable_temporary_directory_is_not_blamed_on_a_student(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("tempfile.tempdir", "missing")
    with pytest.raises(SystemExit, match="missing"):
        grade(download=CANVAS)
    assert read_rows() == []


@pytest.mark.parametrize(
    ("name", "content", "mode", "cause"),
    [
        ("marks.csv", ",".join(COLUMNS).encode(), 0o444, "read-only"),
        ("marks.csv", b"my,own,table", 0o644, "choose another --csv"),
        ("marks-review.html", b"my page", 0o644, "not as riskbattle wrote it"),
    ],
    ids=["read-only", "foreign", "page"],
)
def test_unusable_target_is_reported_before_grading(fixed_reports, name, content, mode, cause):
    Path(name).write_bytes(content)
    Path(name).chmod(mode)
    with pytest.raises(SystemExit, match=cause):
        grade(download=CANVAS)
    assert Path(name).read_bytes() == content and len(os.listdir()) == 2
