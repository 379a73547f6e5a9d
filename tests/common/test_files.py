import os
from codecs import BOM_UTF8
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from riskbattle.common.files import (
    ConcurrentEditError,
    append_signature,
    is_unedited,
    replace_file,
    validate_writable,
    write_signed_file,
)


@pytest.fixture(params=["page.html", "module.py", "summary.txt"])
def signed_path(request, tmp_path):
    path = tmp_path / request.param
    write_signed_file(path, ["first line\n", "second ", "line\n"])
    return path


@given(chunks=st.lists(st.binary() | st.sampled_from([b"\r", b"\n", b"\r\n"])))
def test_any_signed_content_is_unedited(tmp_path_factory, chunks):
    path = tmp_path_factory.getbasetemp() / "signed.zip"
    replace_file(path, append_signature([b"PK", *chunks], path.suffix))
    assert is_unedited(path)


@pytest.mark.parametrize(
    "convert",
    [
        lambda content: BOM_UTF8 + content,
        lambda content: content.replace(b"\n", b"\r\n"),
        lambda content: content.rstrip(),
        lambda content: content + b"\n\n",
    ],
    ids=["byte order mark", "CRLF", "no final newline", "final blank lines"],
)
def test_conversion_by_an_editor_is_not_an_edit(signed_path, convert):
    signed_path.write_bytes(convert(signed_path.read_bytes()))
    assert is_unedited(signed_path)


@pytest.mark.parametrize(
    "edit",
    [
        lambda content: content.replace(b"first", b"First"),
        lambda content: content.replace(b"line\nsecond", b"linesecond"),
        lambda content: b"note\n" + content,
        lambda content: content + b"note\n",
        lambda content: content.rstrip() + b" note\n",
        lambda content: b"",
    ],
    ids=["replaced", "joined", "prepended", "appended", "on the signature line", "emptied"],
)
def test_edit_is_detected(signed_path, edit):
    signed_path.write_bytes(edit(signed_path.read_bytes()))
    assert not is_unedited(signed_path)


def test_file_with_unexpected_content_is_not_replaced(tmp_path):
    path = tmp_path / "marks.csv"
    path.write_bytes(b"edited")
    with pytest.raises(ConcurrentEditError):
        replace_file(path, [b"new"], expected=b"old")
    assert path.read_bytes() == b"edited"
    assert list(tmp_path.iterdir()) == [path]


def test_read_only_file_is_rejected(signed_path):
    signed_path.chmod(0o444)
    with pytest.raises(PermissionError, match="read-only"):
        validate_writable(signed_path)


def test_directory_is_rejected_only_if_the_system_denies_writing(tmp_path, monkeypatch):
    directory = tmp_path / "Documents"
    directory.mkdir(mode=0o555)
    monkeypatch.setattr(os, "access", lambda path, mode: True)  # as on Windows
    validate_writable(directory)
    monkeypatch.setattr(os, "access", lambda path, mode: False)
    with pytest.raises(PermissionError, match="read-only"):
        validate_writable(directory)


def test_locked_file_is_rejected_with_advice_to_close_it(signed_path, monkeypatch):
    def raise_permission_error(path, mode):
        raise PermissionError(13, "Permission denied", str(path))

    monkeypatch.setattr(Path, "open", raise_permission_error)  # as Windows does for a locked file
    with pytest.raises(PermissionError, match="such as Excel, close it") as raised:
        validate_writable(signed_path)
    assert raised.value.filename == str(signed_path)
