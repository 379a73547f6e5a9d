"""`save_homework`: from checked functions in a notebook to the homework's two files and zip."""

import io
import os
import sys
import tempfile
import zlib
from importlib.util import module_from_spec, spec_from_file_location
from pathlib import Path
from types import ModuleType
from typing import Any
from zipfile import ZipFile, ZipInfo, is_zipfile

from riskbattle import battle_utils
from riskbattle.classroom.checks.entry_points import check, find_role
from riskbattle.common.files import create_file, replace_file
from riskbattle.tracing.introspection import Function, validate_function

from .module_builder import UTILITY_ROLES, ExportError, ModuleBuilder
from .starters import is_starter, split_source

UTILS_FILE, PROCESSOR_FILE, ZIP_FILE = "battle_utils.py", "battle_processor.py", "homework.zip"
ZIP_DATE = 2000, 1, 1, 0, 0, 0  # marks our members: one that a user adds or edits has a real date
SIGNATURE = b"# Saved by save_homework, which replaces this file only if it is unedited: %08x"
CHECK_FAILED = "first make check pass for {}. If you changed a cell, run it again. Now check says:"
FILE_FAILED = (
    "{} would not work in a file of its own. Define it with a plain def, "
    "run its cell again, and then this one. In the file, check says:"
)
KEPT = (
    "Not saved: {} may hold work of your own, so it was kept. "
    "To replace it, delete it, then run this cell again."
)

type Functions = dict[str, Function]  # by the assignment's name for each


class SaveResult(str):
    """A message that a cell displays without quotes."""

    __repr__ = str.__str__


def save_homework(*functions: Function, directory: str | os.PathLike[str] = "mine") -> SaveResult:
    """Write the four utilities, or `main`, or all five, with whatever they use, into `directory`.

    Each function must pass its check, in the notebook and as written. Once both files exist they
    are zipped. Only an unedited starter, or an unedited file from an earlier call, is replaced.
    """
    output_directory = Path(directory)
    groups = _group_by_file(functions)
    try:
        sources = _build_sources(groups, output_directory)
    except ExportError as error:
        return SaveResult(f"Not saved yet: {error}")
    zip_path = output_directory / ZIP_FILE
    if zip_path.exists() and not _is_unedited_zip(zip_path):
        return SaveResult(KEPT.format(zip_path.as_posix()))
    output_directory.mkdir(parents=True, exist_ok=True)
    zip_path.unlink(missing_ok=True)  # first, so that a failed write leaves no outdated zip
    lines = [_write_source(output_directory / name, sources[name], groups[name]) for name in groups]
    return SaveResult("\n".join(lines + _write_zip(zip_path)))


def _group_by_file(functions: tuple[Function, ...]) -> dict[str, Functions]:
    groups: dict[str, Functions] = {UTILS_FILE: {}, PROCESSOR_FILE: {}}
    for function in functions:
        validate_function(function)
        _, role = find_role(function, [*UTILITY_ROLES, "main"])
        groups[PROCESSOR_FILE if role == "main" else UTILS_FILE][role] = function
    if not functions or 0 < len(groups[UTILS_FILE]) < len(UTILITY_ROLES):
        raise ValueError(f"give save_homework main, or all of {', '.join(UTILITY_ROLES)}")
    return {filename: group for filename, group in groups.items() if group}


def _build_sources(groups: dict[str, Functions], output_directory: Path) -> dict[str, bytes]:
    """Return the checked source of each file, or raise ExportError."""
    # An edited file is never run. Without the student's saved utilities, `main` is given ours.
    saved = _read_source(output_directory / UTILS_FILE)
    sources = {
        UTILS_FILE: saved if _is_signed(saved) else _read_source(Path(battle_utils.__file__))
    }
    for filename, functions in groups.items():
        _validate_passing(functions, CHECK_FAILED)
        builder = ModuleBuilder(is_processor="main" in functions)
        for role, function in functions.items():
            builder.add_name(role, function)
        sources[filename] = builder.format_source().encode()
        _validate_written(sources, functions)
    return sources


def _validate_passing(functions: Functions, message: str) -> None:
    results = {role: check(function) for role, function in functions.items()}
    if failing := [role for role, result in results.items() if not result.passed]:
        raise ExportError(f"{message.format(', '.join(failing))}\n{results[failing[0]]}")


def _validate_written(sources: dict[str, bytes], functions: Functions) -> None:
    """Import `sources` from a temporary directory, and check `functions` in the last module."""
    original = sys.modules.pop("battle_utils", None)
    with tempfile.TemporaryDirectory() as directory:
        try:
            for filename, source in sources.items():
                module = _load_module(Path(directory, filename), source)
                sys.modules.setdefault("battle_utils", module)  # the first of `sources`
            _validate_passing({role: getattr(module, role) for role in functions}, FILE_FAILED)
        finally:
            sys.modules.pop("battle_utils", None)
            if original:
                sys.modules["battle_utils"] = original


def _load_module(path: Path, source: bytes) -> ModuleType:
    path.write_bytes(source)
    spec: Any = spec_from_file_location(path.stem, path)
    module = module_from_spec(spec)
    try:
        spec.loader.exec_module(module)
    except Exception as error:
        raise ExportError(f"{path.name} would stop with {error!r}.") from error
    return module


def _write_source(path: Path, source: bytes, functions: Functions) -> str:
    data = b"%s\n\n%s\n" % (source, _create_signature(split_source(source)))
    if not create_file(path, data):
        existing = path.read_bytes()
        is_same = split_source(existing) == split_source(source)
        if not (is_same or _is_signed(existing) or is_starter(existing)):
            return KEPT.format(path.as_posix())
        replace_file(path, [data], expected=existing)
    return f"Saved {', '.join(functions)} in {path.as_posix()}."


def _write_zip(path: Path) -> list[str]:
    """Zip the two files beside `path`, if both are written. Return the lines that say so."""
    sources = {name: _read_source(path.with_name(name)) for name in (UTILS_FILE, PROCESSOR_FILE)}
    if not sources[UTILS_FILE]:
        return ["It needs your four functions too: save those at the end of lesson 1."]
    if not sources[PROCESSOR_FILE]:
        return []
    with ZipFile(buffer := io.BytesIO(), "w") as archive:
        for name, source in sources.items():
            archive.writestr(ZipInfo(name, ZIP_DATE), source)
    create_file(path, buffer.getvalue())
    if all(map(_is_signed, sources.values())):
        return [f"Hand in {path.as_posix()}, which holds both files."]
    return [f"{path.as_posix()} holds both files as they are now. Your edits were not checked."]


def _read_source(path: Path) -> bytes:
    """Return the content of `path`, or nothing if it is missing or an unedited starter."""
    data = path.read_bytes() if path.exists() else b""
    return b"" if is_starter(data) else data


def _create_signature(lines: list[bytes]) -> bytes:
    return SIGNATURE % zlib.crc32(b"\n".join(lines).strip())


def _is_signed(data: bytes) -> bool:
    lines = split_source(data)
    return lines[-1:] == [_create_signature(lines[:-1])]


def _is_unedited_zip(path: Path) -> bool:
    if not is_zipfile(path):
        return False
    with ZipFile(path) as archive:
        return {member.date_time for member in archive.infolist()} == {ZIP_DATE}
