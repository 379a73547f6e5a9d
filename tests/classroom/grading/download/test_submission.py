"""Choosing the source files among all that one student handed in."""

import ntpath
import zipfile

import pytest

from riskbattle.classroom.grading.download.entries import list_path
from riskbattle.classroom.grading.download.submission import decode_sources, read_submission
from riskbattle.classroom.grading.sheet.marks_csv import format_notes
from riskbattle.classroom.notebook_tools.starters import read_starters
from tests.submissions import CORRECT_FILES, UTILS, write_zip


def rename_files(template):
    """Return the correct files, each named by `template` with its stem in place of "{}"."""
    return {template.format(name.removesuffix(".py")): text for name, text in CORRECT_FILES.items()}


# Each is read as exactly the two correct files.
EQUIVALENT_FILES = {
    "capitals": rename_files("{}.PY"),
    "downloaded twice": rename_files("{} (1).py"),
    "numbered by Canvas": rename_files("{}-1.py"),
    "saved by Notepad": rename_files("{}.py.txt"),
    "beside starters": read_starters() | rename_files("{} (1).py"),
    "backup in a subdirectory": CORRECT_FILES | {"old/battle_utils.py": "oops"},
}


@pytest.mark.parametrize("name", EQUIVALENT_FILES)
def test_copies_are_read_as_the_two_required_files(tmp_path, name):
    source = write_zip(tmp_path / "work.zip", EQUIVALENT_FILES[name])
    assert decode_sources(read_submission(list_path(source))) == CORRECT_FILES


def test_files_beside_a_zip_of_themselves_count_once(tmp_path):
    zipfile.ZipFile(write_zip(tmp_path / "homework.zip", CORRECT_FILES)).extractall(tmp_path)
    submission = read_submission(list_path(tmp_path))
    assert len(submission.files) == 2
    assert submission.remarks == []


@pytest.mark.parametrize(
    "name", ["10:30?.txt", "aux.txt", "CON", 'a"b<c>.md', "notes. ", "é" * 200]
)
def test_unpacked_names_are_valid_on_windows(tmp_path, name):
    source = write_zip(tmp_path / "work.zip", CORRECT_FILES | {f"notes\\{name}": ""})
    paths = read_submission(list_path(source)).files
    assert len(paths) == 3
    assert not any(map(ntpath.isreserved, paths))
    assert all(len(path.name.encode()) <= 255 for path in paths)


@pytest.mark.parametrize(
    ("files", "expected"),
    [
        (CORRECT_FILES | {"../out.py": ""}, "leads outside"),
        (CORRECT_FILES | {"C:\\out.py": ""}, "leads outside"),
        (CORRECT_FILES | {"zeros": bytes(21_000_000)}, "too big"),
        (CORRECT_FILES | {"battle_utils.py": UTILS.encode("utf-16")}, "saved as UTF-16"),
        (CORRECT_FILES | {"battle_utils (1).py": UTILS + "x = 1"}, "unclear which"),
        ({"work.ipynb": "{}"}, "Notebooks are not marked"),
        ({"BattleUtils.java": ""}, "no .py file"),
        ({"a/battle_utils.py": "1", "b/battle_utils.py": "2"}, "unclear which"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_invalid_submission_names_the_cause(grade_files, files, expected):
    report = grade_files(files)
    assert report.total is None
    assert expected in format_notes(report)
