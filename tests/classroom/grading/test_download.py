"""Each platform's download, as a zip and as a directory, gives one student for each person."""

import ntpath
import zipfile
from contextlib import ExitStack

import pytest

from riskbattle.classroom.grading import download
from riskbattle.classroom.grading.download import Download
from riskbattle.classroom.grading.submission import list_path, read_submission
from tests.submissions import CORRECT_FILES, PROCESSOR, UTILS, create_zip, write_zip

WORK = create_zip(CORRECT_FILES)
OLD_WORK = create_zip({"battle_utils.py": "old", "battle_processor.py": "old"})
# For each platform: its files, and each student's (id, name, late).
DOWNLOADS = {
    "blackboard": (
        {
            "Risk_HW_a_lee_attempt_2027-01-04-10-00-00_work.zip": OLD_WORK,
            "Risk_HW_a_lee_attempt_2027-01-05-09-00-00_work.zip": WORK,
            "Risk_HW_a_lee_attempt_2027-01-05-09-00-00.txt": "Name: Ana Lée (a_lee)\r\n",
            "Risk HW_007_attempt_2027-01-05-09-00-00_battle_utils.py": UTILS,
            "Risk HW_007_attempt_2027-01-05-09-00-00_battle_processor.py": PROCESSOR,
        },
        {("a_lee", "Ana Lée", ""), ("007", "", "")},
    ),
    "canvas": (
        {
            "leeana_LATE_101_9003_battle_utils-1.py": UTILS,
            "leeana_LATE_101_9002_battle_processor.py": PROCESSOR,
            "wubo_102_9004_work-2.zip": WORK,
        },
        {("101", "leeana", "yes"), ("102", "wubo", "no")},
    ),
    "moodle": (
        {
            "Ana Lee_11_assignsubmission_file/work.zip": WORK,
            "Ana Lee_11_assignsubmission_onlinetext/onlinetext.html": "Hello",
            "Bo Wu_12_assignsubmission_file_/work.zip": WORK,
            "Cy Ng_13_assignsubmission_file_battle_utils.py": UTILS,
            "Cy Ng_13_assignsubmission_file_battle_processor.py": PROCESSOR,
        },
        {("11", "Ana Lee", ""), ("12", "Bo Wu", ""), ("13", "Cy Ng", "")},
    ),
    "brightspace": (
        {
            "index.html": "",
            "31-7 - Ana Lee - Dec 5, 2026 1149 AM - work.zip": OLD_WORK,
            "31-7 - Ana Lee - Dec 5, 2026 105 PM - work.zip": WORK,
            "32-7 - Bo Wu-Li - Dec 12, 2026 1205 AM/work.zip": WORK,
        },
        {("31", "Ana Lee", ""), ("32", "Bo Wu-Li", "")},
    ),
    "clones": (
        {
            f"risk-hw-submissions/risk-hw-{login}/{name}": text
            for login in ("ana-lee", "bo")
            for name, text in {**CORRECT_FILES, ".git/HEAD": "", "venv/x.py": ""}.items()
        },
        {("ana-lee", "", ""), ("bo", "", "")},
    ),
    "plain": (
        {"ana.zip": WORK, "bo/work.zip": WORK, "bo/test.py": "print(1)"}
        | {f"cy_{name}": text for name, text in CORRECT_FILES.items()},
        {("", "", "")},
    ),
}


def list_students(source):
    with ExitStack() as stack:
        return list(Download(source, stack).students.values())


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
        found = Download(create_source(tmp_path, files, form), stack)
        assert {student.identity[-3:] for student in found.students.values()} == expected
        assert len(found.students) == (3 if platform == "plain" else len(expected))
        assert platform in found.layout.name.lower() or platform == "plain"
        for key, student in found.students.items():
            assert found.layout.identify(student.identity.label).key == key
            contents = read_submission(student.entries).files
            assert CORRECT_FILES.items() <= {(p.name, d.decode()) for p, d in contents.items()}


def test_directory_of_clones_is_recognized_by_their_prefix(tmp_path):
    source = create_source(tmp_path, DOWNLOADS["clones"][0], "unzipped") / "risk-hw-submissions"
    students = list_students(source)
    assert [student.identity.student_id for student in students] == ["ana-lee", "bo"]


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
    found = Download(tmp_path, ExitStack())
    assert (len(found.students), found.skipped) == (3, ["index.html"])


def test_only_students_zip_is_not_taken_for_a_class(tmp_path):
    write_zip(tmp_path / "ana.zip", {"src/battle_processor.py": "", "tests/test.py": ""})
    assert [student.identity.label for student in list_students(tmp_path)] == ["ana.zip"]


def test_loose_files_are_paired_by_their_prefix_and_suffix(tmp_path):
    for name in "battle_{}_ana.py", "battle_{}_bo.py", "cy_battle_{}.py", "di battle_{} (1).py":
        for role in "utils", "processor":
            (tmp_path / name.format(role)).touch()
    assert [len(student.entries) for student in list_students(tmp_path)] == [2] * 4


def test_files_beside_a_zip_of_themselves_count_once(tmp_path):
    zipfile.ZipFile(write_zip(tmp_path / "homework.zip", CORRECT_FILES)).extractall(tmp_path)
    files, remarks = read_submission(list_path(tmp_path))
    assert (len(files), remarks) == (2, [])


def test_files_split_between_attempts_are_not_guessed_at(tmp_path):
    (tmp_path / "31-7 - Ana Lee - Dec 5, 2026 1149 AM - battle_utils.py").touch()
    (tmp_path / "31-7 - Ana Lee - Dec 5, 2026 1150 AM - battle_processor.py").touch()
    [student] = list_students(tmp_path)
    assert "1149 AM - battle_utils.py" in student.ambiguity


def test_latest_attempt_with_no_file_names_the_earlier_one(tmp_path):
    (tmp_path / "HW_ana_attempt_2027-01-05-09-00-00_work.zip").write_bytes(WORK)
    (tmp_path / "HW_ana_attempt_2027-01-05-10-00-00.txt").write_text("Name: Ana Lee (ana)")
    [student] = list_students(tmp_path)
    assert "an earlier one has: HW_ana_attempt_2027-01-05-09-00-00_work.zip" in student.ambiguity


@pytest.mark.parametrize("limit", ["MAX_STUDENTS", "MAX_DOWNLOAD_FILES", "MAX_DOWNLOAD_BYTES"])
def test_download_past_a_limit_is_rejected(tmp_path, monkeypatch, limit):
    monkeypatch.setattr(download, limit, 2)
    source = write_zip(tmp_path / "class.zip", {f"{name}.zip": WORK for name in "abc"})
    with pytest.raises(ValueError, match="limit"):
        list_students(source)


@pytest.mark.parametrize(
    "name", ["10:30?.txt", "aux.txt", "CON", 'a"b<c>.md', "notes. ", "é" * 200]
)
def test_unpacked_names_are_valid_on_windows(tmp_path, name):
    source = write_zip(tmp_path / "work.zip", CORRECT_FILES | {f"notes\\{name}": ""})
    paths = read_submission(list_path(source)).files
    assert len(paths) == 3 and not any(map(ntpath.isreserved, paths))
    assert all(len(path.name.encode()) <= 255 for path in paths)
