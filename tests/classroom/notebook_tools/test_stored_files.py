"""The directories `0.3.0` and `0.4.0` hold files that those releases wrote."""

import shutil
from codecs import BOM_UTF8
from pathlib import Path
from zipfile import ZipFile

import pytest

from riskbattle.classroom.notebook_tools.homework_files import is_saved_and_unedited, write_source
from riskbattle.classroom.notebook_tools.starters import is_starter
from riskbattle.common.files import is_unedited

FIXTURE_DIRECTORY = Path(__file__).parent
SOURCE_FILENAMES = ["battle_utils.py", "battle_processor.py"]
NEW_SOURCE = b"revision = 2\n"


def copy_source(release, filename, directory):
    fixture_path = FIXTURE_DIRECTORY / release / "homework" / f"{filename}.txt"
    return shutil.copyfile(fixture_path, directory / filename)


@pytest.mark.parametrize("release", ["0.3.0", "0.4.0"])
def test_stored_page_is_unedited(release):
    assert is_unedited(FIXTURE_DIRECTORY / release / "pages/lesson.html")


@pytest.mark.parametrize("filename", SOURCE_FILENAMES)
def test_stored_starter_is_a_starter(filename):
    """Releases 0.2.0, 0.3.0 and 0.4.0 wrote the same starters."""
    content = (FIXTURE_DIRECTORY / "0.4.0/starters" / f"{filename}.txt").read_bytes()
    assert is_starter(content)
    assert not is_starter(content.replace(b"    ...", b"    pass"))


@pytest.mark.parametrize("filename", SOURCE_FILENAMES)
def test_unedited_source_from_0_4_0_is_replaced(tmp_path, filename):
    path = copy_source("0.4.0", filename, tmp_path)
    assert is_saved_and_unedited(path)
    path.write_bytes(BOM_UTF8 + path.read_bytes().replace(b"\n", b"\r\n"))
    assert write_source(path, NEW_SOURCE)
    assert path.read_bytes().startswith(NEW_SOURCE)


@pytest.mark.parametrize("filename", SOURCE_FILENAMES)
def test_edited_source_from_0_4_0_is_kept(tmp_path, filename):
    path = copy_source("0.4.0", filename, tmp_path)
    edited_source = b"# My note\n" + path.read_bytes()
    path.write_bytes(edited_source)
    assert not write_source(path, NEW_SOURCE)
    assert path.read_bytes() == edited_source


@pytest.mark.parametrize("filename", SOURCE_FILENAMES)
def test_unsigned_source_from_0_3_0_is_replaced_only_by_the_same_text(tmp_path, filename):
    path = copy_source("0.3.0", filename, tmp_path)
    stored_source = path.read_bytes()
    assert not write_source(path, NEW_SOURCE)
    assert path.read_bytes() == stored_source
    assert write_source(path, stored_source)
    assert is_saved_and_unedited(path)


def test_zip_from_0_4_0_is_unedited_until_a_member_is_added(tmp_path):
    path = (FIXTURE_DIRECTORY / "0.4.0/homework/homework.zip").copy_into(tmp_path)
    assert is_saved_and_unedited(path)
    with ZipFile(path, "a") as archive:
        archive.writestr("notes.txt", "My notes")
    assert not is_saved_and_unedited(path)
