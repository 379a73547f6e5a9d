"""`riskbattle grade`, from a download to the gradebook, and running it again."""

import csv
import errno
import io
import os
import shutil
from pathlib import Path

import pytest

from riskbattle.classroom.grading import class_grading
from riskbattle.classroom.grading.marks_table import COLUMNS
from riskbattle.cli import run_cli
from tests.submissions import (
    CORRECT_FILES,
    IMPORT,
    PROCESSOR,
    UTILS,
    create_zip,
    edit_files,
    write_zip,
)

RELEASED = Path(__file__).with_name("0.2.0")
WORK, NO_TIES = create_zip(CORRECT_FILES), create_zip(edit_files(" + ties", ""))
CRASHING = create_zip(edit_files(IMPORT, "# <script>alert(1)</script>\n"))
CANVAS = {
    "leeana_101_9001_work.zip": WORK,
    "ngcy_LATE_103_9003_work.zip": CRASHING,
    "wubo_102_9002_work.zip": NO_TIES,
}
EXPORT = (
    "Student,ID,SIS User ID,Section,Risk battles (55),Quiz (56)\r\n"
    "    Points Possible,,,,40.00,10.00\r\n"
    '"Lee, Ana",101,0042,A,,9.50\r\n"Wu, Bo",102,0043,A,,=1+1\r\n"Ng, Cy",103,0044,A,7.00,\r\n'
)


def grade(*options):
    run_cli(["grade", "download.zip", "--csv", "marks.csv", *options])


def read_rows(path="marks.csv", delimiter=","):
    text = Path(path).read_text(encoding="utf-8-sig")
    return list(csv.DictReader(io.StringIO(text), delimiter=delimiter))


def write_rows(rows, delimiter=","):
    with open("marks.csv", "w", encoding="utf-8-sig", newline="") as file:
        writer = csv.DictWriter(file, list(rows[0]), delimiter=delimiter)
        writer.writeheader()
        writer.writerows(rows)


def read_feedback(name):
    return Path("marks-feedback", name).read_text(encoding="utf-8")


@pytest.fixture(autouse=True)
def use_temporary_directory(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture(scope="module")
def graded_template(tmp_path_factory):
    directory = tmp_path_factory.mktemp("graded")
    source = write_zip(directory / "download.zip", CANVAS)
    run_cli(["grade", str(source), "--csv", str(directory / "marks.csv")])
    return directory


@pytest.fixture
def rows(graded_template, tmp_path):
    """The rows of a Canvas class of three, already graded in the working directory."""
    shutil.copytree(graded_template, tmp_path, dirs_exist_ok=True)
    return read_rows()


def test_grade_writes_csv_and_feedback(tmp_path, capsys):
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
    assert "skipped receipt.txt" in stdout and "[6/6]" in stdout
    assert "Marked 5 of 6 submissions. The average is 33.4. For review: 1." in stdout
    assert "   2  the program reports wrong losses" in read_feedback("_summary.txt")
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


def test_platform_columns_and_review_page(rows):
    assert tuple(rows[0]) == COLUMNS
    cells = [(row["student_id"], row["late"], row["total"], row["final_total"]) for row in rows]
    assert cells == [("101", "no", "35", ""), ("103", "yes", "", ""), ("102", "no", "34", "")]
    assert sorted(os.listdir("marks-feedback")) == ["_summary.txt", *(f"{n}.txt" for n in CANVAS)]
    page = Path("marks-review.html").read_text(encoding="utf-8")
    assert page.index("<h2>ngcy (103)") < page.index("<h2>leeana (101)")
    assert (
        "<script" not in page
        and "&lt;script&gt;" in page
        and "http" not in page.replace("http-equiv", "")
    )
    assert "<mark><i>5</i>    a1, a2, a3" in page and "◀ the program raises NameError" in page


@pytest.mark.parametrize(("delimiter", "point"), [(",", "."), (";", ",")])
def test_teachers_marks_reach_the_totals_and_the_feedback(rows, delimiter, point):
    path = Path("marks-feedback/wubo_102_9002_work.zip.txt")
    path.write_text(path.read_text() + "See me about this.\n")
    rows[0] |= {"conventions": f"4{point}5", "my comment": "neat; tidy"}
    rows[1] |= {"loops": "5", "uses_utilities": "4", "output": "5", "conventions": "3"}
    rows[2] |= {"output": "5", "conventions": "5", "notes": "fine"}
    write_rows(rows, delimiter)
    for _ in range(2):
        grade()
        updated = read_rows(delimiter=delimiter)
        totals = [(row["total"], row["final_total"]) for row in updated]
        assert totals == [("35", f"39{point}5"), ("34", "37"), ("35", "40")]
        assert (updated[0]["my comment"], updated[2]["notes"]) == ("neat; tidy", "fine")
    feedback = path.read_text()
    assert "Final total: 40 of 40\nTotal: 35 of 35\n" in feedback and "See me" in feedback
    assert "output: 5 of 5 (set by your teacher)" in feedback and "conventions: 5 of 5" in feedback


def test_typed_total_is_kept_and_invalid_mark_is_named(rows, capsys):
    rows[0]["conventions"] = "good"
    rows[1] |= {"total": "20", "conventions": "2"}
    rows[2] |= {"conventions": "5", "final_total": "30"}
    write_rows([*rows, {"submission": "Average", "total": "29.7"}])
    for _ in range(2):
        grade()
        totals = [(row["total"], row["final_total"]) for row in read_rows()]
        assert totals == [("35", ""), ("20", "22"), ("34", "30"), ("29.7", "")]
    stdout = capsys.readouterr().out
    assert "Marked 3 of 3" in stdout
    assert 'conventions is "good"' in stdout and 'final_total stays "30"' in stdout


def test_typed_final_total_finishes_a_row_that_needed_review(rows, capsys):
    rows[1]["final_total"] = "30"
    write_rows(rows)
    for _ in range(2):
        grade()
        feedback = read_feedback("ngcy_LATE_103_9003_work.zip.txt")
        assert feedback.startswith("ngcy\nFinal total: 30 of 40\nnames:")
    assert "For review" not in capsys.readouterr().out
    assert 'class="review"' not in Path("marks-review.html").read_text(encoding="utf-8")


def test_rerun_adds_students_reports_new_attempts_and_regrades_deleted_rows(rows, capsys):
    edited = Path("marks-feedback/ngcy_LATE_103_9003_work.zip.txt")
    edited.write_text(edited.read_text() + "My note\n")
    write_rows([rows[0] | {"conventions": "5"}, rows[2]])
    changes = {"wubo_102_9010_work-1.zip": WORK, "ngcy_LATE_103_9011_work.zip": WORK}
    write_zip(Path("download.zip"), CANVAS | changes | {"oddi_104_9012_work.zip": WORK})
    grade()
    totals = {row["student_id"]: row["final_total"] or row["total"] for row in read_rows()}
    assert totals == {"101": "40", "102": "34", "103": "35", "104": "35"}
    assert "wubo (102): there is a newer attempt, wubo_102_9010" in capsys.readouterr().out
    assert (
        not edited.exists() and "My note" in next(Path("marks-records").glob("*.txt")).read_text()
    )


def test_changed_files_without_a_date_count_as_a_newer_attempt(capsys):
    for work in NO_TIES, WORK:
        write_zip(Path("download.zip"), {"Ana Lee_11_assignsubmission_file/work.zip": work})
        grade()
    assert "newer attempt" in capsys.readouterr().out and read_rows()[0]["total"] == "34"
    assert "Total: 34" in read_feedback("Ana Lee_11_assignsubmission_file/feedback.txt")


def test_csv_from_the_last_release_is_continued_whole():
    shutil.copytree(RELEASED, ".", dirs_exist_ok=True)
    old_rows = read_rows()
    old_rows[0]["conventions"] = "4"
    old_rows[1] |= {"output": "5", "conventions": "5"}
    old_rows[2]["total"] = "12"
    write_rows(old_rows)
    students = {"ana.zip": WORK, "bo.zip": NO_TIES, "cy.zip": CRASHING, "di.zip": WORK}
    write_zip(Path("download.zip"), students)
    grade()
    rows = read_rows()
    assert [(row["total"], row["final_total"]) for row in rows] == [
        *[("35", "39"), ("35", "40"), ("12", ""), ("35", "")]
    ]
    for old, new in zip(old_rows, rows, strict=False):
        assert old | {"total": new["total"]} == {column: new[column] for column in old}
    feedback = read_feedback("bo.zip.txt")
    assert "Final total: 40 of 40" in feedback and "leave out the ties" in feedback


@pytest.mark.parametrize("error", [KeyboardInterrupt(), OSError(errno.ENOSPC, "No space")])
def test_finished_rows_survive_an_interrupt_or_a_full_disk(monkeypatch, error):
    def fail_on_third(student):
        if student.identity.student_id == "102":
            raise error
        return grade_student(student)

    write_zip(Path("download.zip"), CANVAS)
    grade_student = class_grading._grade_student
    with monkeypatch.context() as patch, pytest.raises(SystemExit) as exit_info:
        patch.setattr(class_grading, "_grade_student", fail_on_third)
        grade()
    assert exit_info.value.code and len(read_rows()) == 2
    grade()
    assert [row["total"] for row in read_rows()] == ["35", "", "34"]


def test_unusable_temporary_directory_is_not_blamed_on_a_student(monkeypatch):
    write_zip(Path("download.zip"), CANVAS)
    monkeypatch.setattr("tempfile.tempdir", "missing")
    with pytest.raises(SystemExit, match="missing"):
        grade()
    assert read_rows() == []


@pytest.mark.parametrize(
    ("name", "content", "mode", "cause"),
    [
        ("marks.csv", ",".join(COLUMNS).encode(), 0o444, "read-only"),
        ("marks.csv", b"my,own,table", 0o644, "choose another --csv"),
        ("marks.csv", f"{','.join(COLUMNS)}\nZoë".encode("cp1252"), 0o644, "CSV UTF-8"),
        ("marks-review.html", b"my page", 0o644, "not as riskbattle wrote it"),
    ],
    ids=["read-only", "foreign", "encoding", "page"],
)
def test_unusable_target_is_reported_before_grading(name, content, mode, cause):
    write_zip(Path("download.zip"), CANVAS)
    Path(name).write_bytes(content)
    Path(name).chmod(mode)
    with pytest.raises(SystemExit, match=cause):
        grade()
    assert Path(name).read_bytes() == content and len(os.listdir()) == 2


def test_gradebook_copy_changes_only_finished_students_cells(rows, capsys):
    rows[0]["conventions"] = "4.5"
    write_rows([*rows, rows[0] | {"submission": "oddi_104_900_w.zip", "student_id": "104"}])
    Path("export.csv").write_bytes(EXPORT.encode())
    grade("--gradebook", "export.csv", "--column", "risk")
    assert Path("export-filled.csv").read_bytes() == EXPORT.replace("A,,9", "A,39.5,9").encode()
    assert Path("export.csv").read_bytes() == EXPORT.encode()
    stdout = capsys.readouterr().out
    assert "not matched: oddi_104" in stdout and stdout.count("not finished") == 2
    Path("export-filled.csv").write_text("edited")
    grade("--gradebook", "export.csv", "--column", "risk")
    assert (
        Path("export-filled.csv").read_text() == "edited" and Path("export-filled-2.csv").exists()
    )
    with pytest.raises(SystemExit, match="matches 2 columns"):
        grade("--gradebook", "export.csv", "--column", "(5")


@pytest.mark.parametrize(
    ("label", "export"),
    [
        (
            "HW_007_attempt_2027-01-05-09-00-00_w.zip",
            '\ufeff"Last Name","Username","Risk [Total Pts: 40] |66"\r\n"Lee","7","{}"\r\n',
        ),
        (
            "Ana Lee_11_assignsubmission_file",
            "Identifier,Full name,Risk\nParticipant 12,Ana Lee,\nParticipant 11,Ana Lee,{}\n",
        ),
        (
            "31-7 - Ana Lee - Dec 5, 2026 105 PM - w.zip",
            "OrgDefinedId;Last Name;First Name;Risk Points Grade\n#31;Wu;Bo;\n#9;Lee;Ana;{}\n",
        ),
        ("ana.zip", "Username,Risk\nana,{}\n"),
        ("oddi_104_900_w.zip", "Gradebook\n\nStudent\tID\tRisk\nOd, Di\t104.0\t{}\n"),
    ],
    ids=["blackboard", "moodle", "brightspace", "plain", "canvas with a title"],
)
def test_each_platforms_gradebook_is_matched(rows, label, export):
    write_rows([*rows, rows[0] | {"submission": label, "student_id": "", "conventions": "5"}])
    Path("export.csv").write_bytes(export.format("").encode())
    grade("--gradebook", "export.csv", "--column", "Risk")
    assert Path("export-filled.csv").read_bytes() == export.format(40).encode()


@pytest.mark.parametrize(
    "export",
    [
        "Student,ID,Risk\n    Points Possible,,{}.00\nLee,101,EX\n",
        "ID,Risk,Maximum Grade\n101,EX,{}.00\n",
        "ID,Risk [Total Pts: {} Score] |66\n101,EX\n",
        "ID,Risk Points Grade <Numeric MaxPoints:{} Weight:10>\n101,EX\n",
    ],
    ids=["canvas", "moodle", "blackboard", "brightspace"],
)
@pytest.mark.parametrize("maximum", [40, 100])
def test_replaced_grade_and_different_maximum_are_reported(rows, capsys, export, maximum):
    write_rows([rows[0] | {"conventions": "5"}, *rows[1:]])
    Path("export.csv").write_text(export.format(maximum))
    grade("--gradebook", "export.csv", "--column", "Risk")
    stdout = capsys.readouterr().out
    assert 'replaced: leeana_101_9001_work.zip ("EX" becomes 40)' in stdout
    assert ("is out of 100, but the marks are out of 40" in stdout) == (maximum == 100)
