"""Each platform's download, as a zip and as a directory, gives one student for each person."""

import zipfile

import pytest

from riskbattle.classroom.grading.download import students
from riskbattle.classroom.grading.download.layouts import parse_identity
from riskbattle.classroom.grading.download.students import open_download
from riskbattle.classroom.grading.download.submission import read_submission
from tests.classroom.grading.class_files import CORRECT_ZIP
from tests.submissions import CORRECT_FILES, PROCESSOR, UTILS, create_zip, write_zip

OLD_ZIP = create_zip({"battle_utils.py": "old", "battle_processor.py": "old"})
CLONE_FILES = CORRECT_FILES | {".git/HEAD": "", "venv/x.py": ""}
# For each layout: a download's files, and each student's id, name and lateness.
DOWNLOADS = {
    "Blackboard": (
        {
            "Risk_HW_a_lee_attempt_2027-01-04-10-00-00_work.zip": OLD_ZIP,
            "Risk_HW_a_lee_attempt_2027-01-05-09-00-00_work.zip": CORRECT_ZIP,
            "Risk_HW_a_lee_attempt_2027-01-05-09-00-00.txt": "Name: Ana Lée (a_lee)\r\n",
            "Risk HW_007_attempt_2027-01-05-09-00-00_battle_utils.py": UTILS,
            "Risk HW_007_attempt_2027-01-05-09-00-00_battle_processor.py": PROCESSOR,
        },
        [("007", "", ""), ("a_lee", "Ana Lée", "")],
    ),
    "Canvas": (
        {
            "leeana_LATE_101_9003_battle_utils-1.py": UTILS,
            "leeana_LATE_101_9002_battle_processor.py": PROCESSOR,
            "wubo_102_9004_work-2.zip": CORRECT_ZIP,
        },
        [("101", "leeana", "yes"), ("102", "wubo", "no")],
    ),
    "Moodle": (
        {
            "Ana Lee_11_assignsubmission_file/work.zip": CORRECT_ZIP,
            "Ana Lee_11_assignsubmission_onlinetext/onlinetext.html": "Hello",
            "Bo Wu_12_assignsubmission_file_/work.zip": CORRECT_ZIP,
            "Cy Ng_13_assignsubmission_file_battle_utils.py": UTILS,
            "Cy Ng_13_assignsubmission_file_battle_processor.py": PROCESSOR,
        },
        [("11", "Ana Lee", ""), ("12", "Bo Wu", ""), ("13", "Cy Ng", "")],
    ),
    "Brightspace": (
        {
            "index.html": "",
            "31-7 - Ana Lee - Dec 5, 2026 1149 AM - work.zip": OLD_ZIP,
            "31-7 - Ana Lee - Dec 5, 2026 105 PM - work.zip": CORRECT_ZIP,
            "32-7 - Bo Wu-Li - Dec 12, 2026 1205 AM/work.zip": CORRECT_ZIP,
            "33-7 - A00123456_Cy_Ng_Dec 5, 2026 1149 AM_work.zip": OLD_ZIP,
            "33-7 - A00123456_Cy_Ng_Dec 5, 2026 105 PM_work.zip": CORRECT_ZIP,
            "34-7 - A00123457_Di_Od_Dec 5, 2026 905_work.zip": OLD_ZIP,
            "34-7 - A00123457_Di_Od_Dec 5, 2026 1305_battle_utils.py": UTILS,
            "34-7 - A00123457_Di_Od_Dec 5, 2026 1305_battle_processor.py": PROCESSOR,
            "35-7 - N0123456 - Ed Fox- Dec 5, 2026 1149 AM - work.zip": OLD_ZIP,
            "35-7 - N0123456 - Ed Fox- Dec 5, 2026 105 PM - work.zip": CORRECT_ZIP,
        },
        [
            ("31", "Ana Lee", ""),
            ("32", "Bo Wu-Li", ""),
            ("33", "Cy Ng", ""),
            ("34", "Di Od", ""),
            ("35", "Ed Fox", ""),
        ],
    ),
    "clones": (
        {
            f"risk-hw-submissions/risk-hw-{login}/{name}": text
            for login in ("ana-lee", "bo")
            for name, text in CLONE_FILES.items()
        },
        [("ana-lee", "", ""), ("bo", "", "")],
    ),
    "a file or directory": (
        {
            "ana.zip": CORRECT_ZIP,
            "bo/work.zip": CORRECT_ZIP,
            "bo/test.py": "print(1)",
            "cy_battle_utils.py": UTILS,
            "cy_battle_processor.py": PROCESSOR,
        },
        [("", "", "")] * 3,
    ),
}
SOURCE_FORMS = "zip", "unzipped", "directory with the zip", "zip with a directory"


def list_students(source):
    with open_download(source) as download:
        return list(download.students.values())


def create_source(directory, files, form):
    """Write `files` in `directory`, in one of SOURCE_FORMS, and return the path to grade."""
    if form == "zip with a directory":
        files = {f"week 4/{name}": data for name, data in files.items()}
    zip_path = write_zip(directory / "download.zip", files)
    if form == "unzipped":
        zipfile.ZipFile(zip_path).extractall(directory / "class")
        return directory / "class"
    return directory if form == "directory with the zip" else zip_path


@pytest.mark.parametrize("form", SOURCE_FORMS)
@pytest.mark.parametrize("layout_name", DOWNLOADS)
def test_each_student_has_the_latest_files_under_their_original_names(tmp_path, layout_name, form):
    files, expected = DOWNLOADS[layout_name]
    actual = []
    with open_download(create_source(tmp_path, files, form)) as download:
        assert download.layout.name.startswith(layout_name)
        for key, student in download.students.items():
            identity = student.identity
            actual.append((identity.student_id, identity.student_name, identity.late))
            assert parse_identity(download.layout, identity.label).key == key
            contents = read_submission(student.entries).files
            texts = {path.name: data.decode() for path, data in contents.items()}
            assert CORRECT_FILES.items() <= texts.items()
    assert sorted(actual) == expected


def test_directory_of_clones_is_recognized_by_their_prefix(tmp_path):
    files, _ = DOWNLOADS["clones"]
    source = create_source(tmp_path, files, "unzipped") / "risk-hw-submissions"
    assert [student.identity.student_id for student in list_students(source)] == ["ana-lee", "bo"]


@pytest.mark.parametrize(
    "names",
    [
        ["HW_ana_attempt_2027-01-05-09-00-00.txt", "HW_bo_attempt_2027-01-05-09-00-00.txt"],
        ["wubo_102_text.html", "ngcy_103_9001_work.pdf"],
        ["Ana Lee.docx", "Bo Wu.py.txt"],
    ],
)
def test_student_with_only_a_text_box_a_document_or_an_empty_directory_is_listed(tmp_path, names):
    for name in *names, "index.html":
        (tmp_path / name).touch()
    (tmp_path / "di").mkdir()
    with open_download(tmp_path) as download:
        assert len(download.students) == 3
        assert download.skipped_names == ["index.html"]


def test_only_students_zip_is_not_taken_for_a_class(tmp_path):
    write_zip(tmp_path / "ana.zip", {"src/battle_processor.py": "", "tests/test.py": ""})
    assert [student.identity.label for student in list_students(tmp_path)] == ["ana.zip"]


def test_loose_files_are_paired_by_their_prefix_and_suffix(tmp_path):
    for name in "battle_{}_ana.py", "battle_{}_bo.py", "cy_battle_{}.py", "di battle_{} (1).py":
        for part in "utils", "processor":
            (tmp_path / name.format(part)).touch()
    assert [len(student.entries) for student in list_students(tmp_path)] == [2] * 4


def test_files_split_between_attempts_are_ambiguous(tmp_path):
    (tmp_path / "31-7 - Ana Lee - Dec 5, 2026 1149 AM - battle_utils.py").touch()
    (tmp_path / "31-7 - Ana Lee - Dec 5, 2026 1150 AM - battle_processor.py").touch()
    [student] = list_students(tmp_path)
    assert "1149 AM - battle_utils.py" in student.ambiguity


def test_latest_attempt_with_no_file_names_the_earlier_one(tmp_path):
    (tmp_path / "HW_ana_attempt_2027-01-05-09-00-00_work.zip").write_bytes(CORRECT_ZIP)
    (tmp_path / "HW_ana_attempt_2027-01-05-10-00-00.txt").write_text("Name: Ana Lee (ana)")
    [student] = list_students(tmp_path)
    assert "an earlier one has: HW_ana_attempt_2027-01-05-09-00-00_work.zip" in student.ambiguity


@pytest.mark.parametrize("limit", ["MAX_STUDENTS", "MAX_DOWNLOAD_FILES", "MAX_DOWNLOAD_BYTES"])
def test_download_past_a_limit_is_rejected(tmp_path, monkeypatch, limit):
    monkeypatch.setattr(students, limit, 2)
    source = write_zip(tmp_path / "class.zip", {f"{name}.zip": CORRECT_ZIP for name in "abc"})
    with pytest.raises(ValueError, match="limit"):
        list_students(source)
