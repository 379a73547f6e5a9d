"""Each platform's download, as a zip and as a directory, gives one student for each person."""

import ntpath
import zipfile
from contextlib import ExitStack

import pytest

from riskbattle.classroom.grading import download
from riskbattle.classroom.grading.download import list_students
from riskbattle.classroom.grading.platforms import identify_path
from riskbattle.classroom.grading.submission import list_path, read_submission
from tests.submissions import CORRECT_FILES, PROCESSOR, UTILS, create_zip, write_zip

WORK = create_zip(CORRECT_FILES)
OLD_WORK = create_zip({"battle_utils.py": "old", "battle_processor.py": "old"})
# For each platform: its files, and each student's (id, name, is late).
DOWNLOADS = {
    "blackboard": (
        {
            "Risk_HW_a_lee_attempt_2027-01-04-10-00-00_work.zip": OLD_WORK,
            "Risk_HW_a_lee_attempt_2027-01-05-09-00-00_work.zip": WORK,
            "Risk_HW_a_lee_attempt_2027-01-05-09-00-00.txt": "Name: Ana Lée (a_lee)\r\n",
            "Risk_HW_007_attempt_2027-01-05-09-00-00_battle_utils.py": UTILS,
            "Risk_HW_007_attempt_2027-01-05-09-00-00_battle_processor.py": PROCESSOR,
        },
        {("a_lee", "Ana Lée", False), ("007", "", False)},
    ),
    "canvas": (
        {
            "leeana_LATE_101_9001_battle_utils.py": "old",
            "leeana_LATE_101_9003_battle_utils-1.py": UTILS,
            "leeana_LATE_101_9002_battle_processor.py": PROCESSOR,
            "wubo_102_9004_work-2.zip": WORK,
        },
        {("101", "leeana", True), ("102", "wubo", False)},
    ),
    "moodle": (
        {
            "Ana Lee_11_assignsubmission_file/work.zip": WORK,
            "Ana Lee_11_assignsubmission_onlinetext/onlinetext.html": "Hello",
            "Bo Wu_12_assignsubmission_file_/work.zip": WORK,
            "Cy Ng_13_assignsubmission_file_battle_utils.py": UTILS,
            "Cy Ng_13_assignsubmission_file_battle_processor.py": PROCESSOR,
        },
        {("11", "Ana Lee", False), ("12", "Bo Wu", False), ("13", "Cy Ng", False)},
    ),
    "brightspace": (
        {
            "index.html": "",
            "31-7 - Ana Lee - Dec 5, 2026 1149 AM - work.zip": OLD_WORK,
            "31-7 - Ana Lee - Dec 5, 2026 105 PM - work.zip": WORK,
            "32-7 - Bo Wu-Li - Dec 12, 2026 1205 AM/work.zip": WORK,
        },
        {("31", "Ana Lee", False), ("32", "Bo Wu-Li", False)},
    ),
    "github": (
        {
            f"risk-hw-submissions/risk-hw-{login}/{name}": text
            for login in ("ana-lee", "bo")
            for name, text in {**CORRECT_FILES, ".git/HEAD": "", "venv/x.py": ""}.items()
        },
        {("ana-lee", "", False), ("bo", "", False)},
    ),
    "plain": (
        {"ana.zip": WORK, "bo/work.zip": WORK, "bo/test.py": "print(1)"}
        | {f"cy_{name}": text for name, text in CORRECT_FILES.items()},
        {("", "", False)},
    ),
}


def create_source(directory, files, form):
    if form == "zip with a folder":
        files = {f"week 4/{name}": data for name, data in files.items()}
    source = write_zip(directory / "download.zip", files)
    if form == "unzipped":
        zipfile.ZipFile(source).extractall(directory / "class")
        return directory / "class"
    return directory if form == "folder holding the zip" else source


@pytest.mark.parametrize("form", ["zip", "unzipped", "folder holding the zip", "zip with a folder"])
@pytest.mark.parametrize("platform", DOWNLOADS)
def test_each_student_has_her_latest_files_under_their_original_names(tmp_path, platform, form):
    files, expected = DOWNLOADS[platform]
    with ExitStack() as stack:
        students, _ = list_students(create_source(tmp_path, files, form), stack)
        identities = [student.identity for student in students]
        assert {(each.student_id, each.name, each.is_late) for each in identities} == expected
        assert len(students) == (3 if platform == "plain" else len(expected))
        for student in students:
            assert identify_path(student.identity.label).key == student.identity.key
            contents = read_submission(student.entries).files
            assert CORRECT_FILES.items() <= {(p.name, d.decode()) for p, d in contents.items()}


def test_directory_of_clones_is_recognized_by_its_own_name(tmp_path):
    source = create_source(tmp_path, DOWNLOADS["github"][0], "unzipped") / "risk-hw-submissions"
    students, _ = list_students(source, ExitStack())
    assert [student.identity.student_id for student in students] == ["ana-lee", "bo"]


def test_student_with_only_a_text_box_a_document_or_an_empty_folder_is_listed(tmp_path):
    (tmp_path / "HW_ana_attempt_2027-01-05-09-00-00.txt").write_text("Name: Ana Lee (ana)")
    (tmp_path / "wubo_102_text.html").touch()
    (tmp_path / "ngcy_103_9001_work.pdf").touch()
    (tmp_path / "di").mkdir()
    students, skipped = list_students(tmp_path, ExitStack())
    assert (len(students), skipped) == (4, [])


def test_files_split_between_attempts_are_not_guessed_at(tmp_path):
    (tmp_path / "31-7 - Ana Lee - Dec 5, 2026 1149 AM - battle_utils.py").touch()
    (tmp_path / "31-7 - Ana Lee - Dec 5, 2026 1150 AM - battle_processor.py").touch()
    [student], _ = list_students(tmp_path, ExitStack())
    assert "lacks the utils file" in student.ambiguity


def test_latest_attempt_with_no_file_names_the_earlier_one(tmp_path):
    (tmp_path / "HW_ana_attempt_2027-01-05-09-00-00_work.zip").write_bytes(WORK)
    (tmp_path / "HW_ana_attempt_2027-01-05-10-00-00.txt").write_text("Name: Ana Lee (ana)")
    [student], _ = list_students(tmp_path, ExitStack())
    assert "An earlier one has HW_ana_attempt_2027-01-05-09-00-00_work.zip" in student.ambiguity


@pytest.mark.parametrize("limit", ["MAX_STUDENTS", "MAX_DOWNLOAD_FILES", "MAX_DOWNLOAD_BYTES"])
def test_download_past_a_limit_is_rejected(tmp_path, monkeypatch, limit):
    monkeypatch.setattr(download, limit, 2)
    source = write_zip(tmp_path / "class.zip", {f"{name}.zip": WORK for name in "abc"})
    with ExitStack() as stack, pytest.raises(ValueError, match="limit"):
        list_students(source, stack)


@pytest.mark.parametrize(
    "name", ["10:30?.txt", "aux.txt", "CON", 'a"b<c>.md', "notes. ", "é" * 200]
)
def test_unpacked_names_are_valid_on_windows(tmp_path, name):
    source = write_zip(tmp_path / "work.zip", CORRECT_FILES | {f"notes\\{name}": ""})
    paths = read_submission(list_path(source)).files
    assert len(paths) == 3 and not any(map(ntpath.isreserved, paths))
    assert all(len(path.name.encode()) <= 255 for path in paths)
