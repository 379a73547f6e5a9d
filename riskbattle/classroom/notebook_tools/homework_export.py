"""`save_homework`: from checked functions in a notebook to the homework's two files and zip."""

import os
import re
import sys
import tempfile
from importlib.util import module_from_spec, spec_from_file_location
from pathlib import Path
from types import ModuleType
from typing import Any

from riskbattle import battle_utils
from riskbattle.classroom.assignment import (
    PROCESSOR_FILE,
    REQUIRED_FILES,
    ROLES,
    ROLES_BY_NAME,
    UTILITY_ROLES,
    UTILS_FILE,
)
from riskbattle.classroom.checks.entry_points import check, find_role
from riskbattle.common.files import split_lines
from riskbattle.tracing.introspection import Function, validate_function

from .homework_files import ZIP_FILE, create_zip, is_saved_and_unedited, read_source, write_source
from .module_builder import (
    ExportError,
    Functions,
    build_source,
    collect_parts,
    get_student_function,
)

NOTEBOOK_FAILURE_MESSAGE = (
    "first make check pass for {roles}. If you changed a cell, run it again. Now check says:"
)
FILE_FAILURE_MESSAGE = (
    "{roles} would not work in a file of its own. Define it with a plain def, "
    "run its cell again, and then this one. In the file, check says:"
)
KEPT_FILE_MESSAGE = (
    "Not saved: {path} may hold work of your own, so it was kept. "
    "To replace it, delete it, then run this cell again."
)
UNSAVED_FUNCTION_MESSAGE = (
    "Not saved: the {role} in this notebook is different from the one in {path}. {advice}"
)
SAVE_MAIN_ADVICE = "To save this one, run save_homework(main)."
SAVE_UTILITY_ADVICE = (
    "To save this one, copy it into the notebook that has all your four functions (lesson 1). "
    "Run its cell there, and then the save_homework cell there."
)


class SaveResult(str):
    """A message that a cell displays without quotes."""

    __repr__ = str.__str__


def save_homework(*functions: Function, directory: str | os.PathLike[str] = "mine") -> SaveResult:
    """Write `functions` and whatever they use into `directory`, and return what was saved.

    `functions` are the four utilities, or `main`, or all five. Each must pass its check, both in
    the notebook and as written to its file. Once both files exist, they are zipped. A file is
    replaced only if it is an unedited starter, or an unedited file from an earlier call.
    """
    output_directory = Path(directory)
    functions_by_filename = _group_by_filename(functions)
    try:
        sources = _build_checked_sources(functions_by_filename, output_directory)
    except ExportError as error:
        return SaveResult(f"Not saved yet: {error}")
    zip_path = output_directory / ZIP_FILE
    if zip_path.exists() and not is_saved_and_unedited(zip_path):
        return SaveResult(KEPT_FILE_MESSAGE.format(path=zip_path.as_posix()))

    output_directory.mkdir(parents=True, exist_ok=True)
    zip_path.unlink(missing_ok=True)  # first, so that a failed write leaves no outdated zip
    lines = []
    for filename, file_functions in functions_by_filename.items():
        path = output_directory / filename
        if write_source(path, sources[filename]):
            lines.append(f"Saved {', '.join(file_functions)} in {path.as_posix()}.")
        else:
            lines.append(KEPT_FILE_MESSAGE.format(path=path.as_posix()))
    unsaved_lines = _describe_unsaved_functions(functions_by_filename, output_directory)
    lines.extend(unsaved_lines)
    if zip_line := _write_zip(output_directory, has_unsaved_functions=bool(unsaved_lines)):
        lines.append(zip_line)
    return SaveResult("\n".join(lines))


def _group_by_filename(functions: tuple[Function, ...]) -> dict[str, Functions]:
    """Return the functions of each file to write, the utilities first."""
    groups: dict[str, Functions] = {UTILS_FILE: {}, PROCESSOR_FILE: {}}
    for function in functions:
        validate_function(function)
        _, role = find_role(function, ROLES)
        groups[REQUIRED_FILES[role]][role] = function
    utility_count = len(groups[UTILS_FILE])
    if not functions or 0 < utility_count < len(UTILITY_ROLES):
        raise ValueError(f"give save_homework main, or all of {', '.join(UTILITY_ROLES)}")
    return {filename: group for filename, group in groups.items() if group}


def _build_checked_sources(
    functions_by_filename: dict[str, Functions], output_directory: Path
) -> dict[str, bytes]:
    """Return the source of each file, by its name. Raise ExportError if any check fails."""
    # `main` is checked with the saved utilities. An edited file is never run, so ours replace it.
    utils_path = output_directory / UTILS_FILE
    if not is_saved_and_unedited(utils_path):
        utils_path = Path(battle_utils.__file__)
    sources = {UTILS_FILE: utils_path.read_bytes()}
    for filename, functions in functions_by_filename.items():
        _validate_checks_pass(functions, NOTEBOOK_FAILURE_MESSAGE)
        sources[filename] = build_source(functions).encode()
        _validate_checks_pass_in_file(sources, filename, list(functions))
    return sources


def _validate_checks_pass(functions: Functions, message_template: str) -> None:
    results = {role: check(function) for role, function in functions.items()}
    failing_roles = [role for role, result in results.items() if not result.passed]
    if failing_roles:
        message = message_template.format(roles=", ".join(failing_roles))
        raise ExportError(f"{message}\n{results[failing_roles[0]]}")


def _validate_checks_pass_in_file(
    sources: dict[str, bytes], filename: str, roles: list[str]
) -> None:
    """Import `sources[filename]` from a temporary directory, and check its functions `roles`."""
    original_utils_module = sys.modules.pop("battle_utils", None)
    with tempfile.TemporaryDirectory() as directory:
        try:
            module = _load_module(Path(directory, UTILS_FILE), sources[UTILS_FILE])
            sys.modules["battle_utils"] = module
            if filename != UTILS_FILE:
                module = _load_module(Path(directory, filename), sources[filename])
            functions = {role: getattr(module, role) for role in roles}
            _validate_checks_pass(functions, FILE_FAILURE_MESSAGE)
        finally:
            sys.modules.pop("battle_utils", None)
            if original_utils_module:
                sys.modules["battle_utils"] = original_utils_module


def _load_module(path: Path, source: bytes) -> ModuleType:
    path.write_bytes(source)
    spec: Any = spec_from_file_location(path.stem, path)
    module = module_from_spec(spec)
    try:
        spec.loader.exec_module(module)
    except Exception as error:
        raise ExportError(f"{path.name} would stop with {error!r}.") from error
    return module


def _describe_unsaved_functions(
    functions_by_filename: dict[str, Functions], output_directory: Path
) -> list[str]:
    """Return a line for each function of the other file that the student has changed here.

    It is not saved, because the version in the file may be the one that the student prefers.
    """
    first_group = next(iter(functions_by_filename.values()))
    notebook_functions = _find_notebook_functions(next(iter(first_group.values())))
    lines = []
    for role, function in notebook_functions.items():
        path = output_directory / REQUIRED_FILES[role]
        saved_source = read_source(path)
        if path.name in functions_by_filename or not saved_source:
            continue
        if not _contains_function(saved_source, role, function):
            advice = SAVE_MAIN_ADVICE if role == "main" else SAVE_UTILITY_ADVICE
            lines.append(
                UNSAVED_FUNCTION_MESSAGE.format(role=role, path=path.as_posix(), advice=advice)
            )
    return lines


def _find_notebook_functions(saved_function: Function) -> Functions:
    """Return the homework's functions that the student defined beside `saved_function`."""
    namespace = getattr(get_student_function(saved_function), "__globals__", {})
    functions = {}
    for name, role in ROLES_BY_NAME.items():
        if get_student_function(namespace.get(name)):
            functions[role] = namespace[name]
    return functions


def _contains_function(saved_source: bytes, role: str, function: Function) -> bool:
    """Return whether `saved_source` has the text of `function`, its helpers and its constants."""
    try:
        parts = collect_parts({role: function})
    except ExportError:
        return False
    saved_text = b"\n".join(split_lines(saved_source)).decode(errors="replace")
    for statement in parts.constants + parts.definitions:
        # Whole lines that no indented line follows, so "def f():\n  a" is not "def f():\n  a\n  b".
        pattern = rf"^{re.escape(statement)}$(?!\n+[ \t]+\S)"
        if not re.search(pattern, saved_text, re.MULTILINE):
            return False
    return True


def _write_zip(output_directory: Path, has_unsaved_functions: bool) -> str | None:
    """Zip the two files in `output_directory`, if both are written. Return a line to display."""
    utils_path = output_directory / UTILS_FILE
    processor_path = output_directory / PROCESSOR_FILE
    utils_source = read_source(utils_path)
    processor_source = read_source(processor_path)
    if not utils_source:
        return "It needs your four functions too: save those at the end of lesson 1."
    if not processor_source:
        return None

    zip_path = output_directory / ZIP_FILE
    create_zip(zip_path, {UTILS_FILE: utils_source, PROCESSOR_FILE: processor_source})
    zip_name = zip_path.as_posix()
    if not (is_saved_and_unedited(utils_path) and is_saved_and_unedited(processor_path)):
        return f"{zip_name} holds both files as they are now. Your edits were not checked."
    if has_unsaved_functions:
        return f"{zip_name} holds both files as they are now, without that change."
    return f"Hand in {zip_name}, which holds both files."
