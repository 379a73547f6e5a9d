"""`save_homework`: from checked functions in a notebook to the homework's two files and zip."""

import os
import sys
import tempfile
from importlib.util import module_from_spec, spec_from_file_location
from pathlib import Path
from types import ModuleType
from typing import Any

from riskbattle import battle_utils
from riskbattle.classroom.checks.entry_points import check, find_role
from riskbattle.tracing.introspection import Function, validate_function

from .homework_files import (
    PROCESSOR_FILENAME,
    UTILS_FILENAME,
    ZIP_FILENAME,
    create_zip,
    is_saved_and_unedited,
    read_source,
    write_source,
)
from .module_builder import UTILITY_ROLES, ExportError, ModuleBuilder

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
    zip_path = output_directory / ZIP_FILENAME
    if zip_path.exists() and not is_saved_and_unedited(zip_path):
        return SaveResult(KEPT.format(zip_path.as_posix()))
    output_directory.mkdir(parents=True, exist_ok=True)
    zip_path.unlink(missing_ok=True)  # first, so that a failed write leaves no outdated zip
    lines = [_write_source(output_directory / name, sources[name], groups[name]) for name in groups]
    return SaveResult("\n".join(lines + _write_zip(zip_path)))


def _group_by_file(functions: tuple[Function, ...]) -> dict[str, Functions]:
    groups: dict[str, Functions] = {UTILS_FILENAME: {}, PROCESSOR_FILENAME: {}}
    for function in functions:
        validate_function(function)
        _, role = find_role(function, [*UTILITY_ROLES, "main"])
        groups[PROCESSOR_FILENAME if role == "main" else UTILS_FILENAME][role] = function
    if not functions or 0 < len(groups[UTILS_FILENAME]) < len(UTILITY_ROLES):
        raise ValueError(f"give save_homework main, or all of {', '.join(UTILITY_ROLES)}")
    return {filename: group for filename, group in groups.items() if group}


def _build_sources(groups: dict[str, Functions], output_directory: Path) -> dict[str, bytes]:
    """Return the checked source of each file, or raise ExportError."""
    # An edited file is never run. Without the student's saved utilities, `main` is given ours.
    utils_path = output_directory / UTILS_FILENAME
    if not is_saved_and_unedited(utils_path):
        utils_path = Path(battle_utils.__file__)
    sources = {UTILS_FILENAME: utils_path.read_bytes()}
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
    if not write_source(path, source):
        return KEPT.format(path.as_posix())
    return f"Saved {', '.join(functions)} in {path.as_posix()}."


def _write_zip(path: Path) -> list[str]:
    """Zip the two files beside `path`, if both are written. Return the lines that say so."""
    utils_path = path.with_name(UTILS_FILENAME)
    processor_path = path.with_name(PROCESSOR_FILENAME)
    utils_source = read_source(utils_path)
    processor_source = read_source(processor_path)
    if not utils_source:
        return ["It needs your four functions too: save those at the end of lesson 1."]
    if not processor_source:
        return []
    create_zip(path, {UTILS_FILENAME: utils_source, PROCESSOR_FILENAME: processor_source})
    if is_saved_and_unedited(utils_path) and is_saved_and_unedited(processor_path):
        return [f"Hand in {path.as_posix()}, which holds both files."]
    return [f"{path.as_posix()} holds both files as they are now. Your edits were not checked."]
