"""`save_homework`: from checked functions in a notebook to the homework's two files."""

import ast
import builtins
import inspect
import os
import symtable
import sys
import textwrap
from collections.abc import Iterator
from pathlib import Path
from types import ModuleType
from typing import Any

from riskbattle.classroom.checks.entry_points import check, find_role
from riskbattle.classroom.checks.helpers import UTILITY_CHECKERS, map_spellings
from riskbattle.classroom.notebook_tools.starters import is_starter
from riskbattle.common.files import create_file, replace_file
from riskbattle.common.formatting import StrReprMixin
from riskbattle.tracing.introspection import (
    Function,
    is_installed,
    unwrap_function,
    validate_function,
)

UTILS_FILE, PROCESSOR_FILE = "battle_utils.py", "battle_processor.py"
UTILITY_ROLES = map_spellings(UTILITY_CHECKERS)
MAIN_GUARD = 'if __name__ == "__main__":\n    main()'


class SaveResult(StrReprMixin):
    def __init__(self, lines: list[str]) -> None:
        self.lines = lines

    def __str__(self) -> str:
        return "\n".join(self.lines)


class _ExportError(Exception):
    """The argument says why a file cannot be written."""


def save_homework(*functions: Function, directory: str | os.PathLike[str] = "mine") -> SaveResult:
    """Write the four utilities, or `main`, or all five, with whatever they use, into `directory`.

    Each function must pass its check. No file is overwritten, except an unedited starter.
    """
    by_role: dict[str, Function] = {}
    for function in functions:
        validate_function(function)
        by_role[find_role(function, [*UTILITY_CHECKERS, "main"])[1]] = function
    utilities = {role: by_role[role] for role in UTILITY_CHECKERS if role in by_role}
    if len(utilities) not in (0, len(UTILITY_CHECKERS)) or not by_role:
        raise ValueError(f"give save_homework main, or all of {', '.join(UTILITY_CHECKERS)}")
    files = {
        UTILS_FILE: utilities,
        PROCESSOR_FILE: {"main": by_role["main"]} if "main" in by_role else {},
    }
    path, lines = Path(directory), []
    for filename, roots in files.items():
        if roots:
            lines.append(_save_file(path / filename, roots))
    if not (path / UTILS_FILE).exists() and (path / PROCESSOR_FILE).exists():
        lines.append("It needs your four functions too: save those at the end of lesson 1.")
    return SaveResult(lines)


def _save_file(path: Path, roots: dict[str, Any]) -> str:
    try:
        if failing := [role for role, function in roots.items() if not check(function)]:
            raise _ExportError(f"first make check pass for {', '.join(failing)}")
        data = _ModuleBuilder(is_processor="main" in roots).build(roots).encode()
    except _ExportError as error:
        return f"Not saved yet: {error}."
    path.parent.mkdir(parents=True, exist_ok=True)
    if not create_file(path, data) and (existing := path.read_bytes()) != data:
        if not is_starter(existing):
            advice = "To save this version, rename or delete that file, then run this cell again."
            return f"Not saved: {path.as_posix()} is already there, with other code. {advice}"
        replace_file(path, [data], expected=existing)
    return f"Saved {', '.join(roots)} in {path.as_posix()}."


class _ModuleBuilder:
    """Collects the source of some functions, and a definition for each global name they use."""

    def __init__(self, is_processor: bool) -> None:
        self.is_processor = is_processor
        self.visited: set[str] = set()
        self.imports: list[str] = []
        self.constants: list[str] = []
        self.definitions: list[str] = []

    def build(self, roots: dict[str, Function]) -> str:
        for role, function in roots.items():
            name, _ = find_role(function, roots)
            self._add_name(name, function)
            if name != role:  # Java's spelling; the other file imports Python's
                self.definitions.append(f"{role} = {name}")
        header = "\n\n".join(filter(None, map("\n".join, [sorted(self.imports), self.constants])))
        parts = [header, *self.definitions, MAIN_GUARD if self.is_processor else ""]
        return "\n\n\n".join(filter(None, parts)) + "\n"

    def _add_name(self, name: str, value: Any) -> None:
        if name in self.visited:
            return
        self.visited.add(name)
        inner = unwrap_function(value)
        if self.is_processor and name in UTILITY_ROLES:
            self.imports.append(_format_import("battle_utils", UTILITY_ROLES[name], name))
        elif inner and not is_installed(inner.__code__.co_filename):
            self._add_function(name, inner)
        elif hasattr(builtins, name) and callable(value):
            return  # IPython's own `input`, `exit` or `open`
        elif isinstance(value, ModuleType) or callable(value):
            self.imports.append(_find_import(name, value))
        else:
            self.constants.append(f"{name} = {_format_literal(name, value)}")

    def _add_function(self, name: str, function: Any) -> None:
        namespace = function.__globals__
        # A decorator without functools.wraps hides the function in its wrapper's closure.
        wrapped = inspect.getclosurevars(function).nonlocals.values()
        function = next((f for f in wrapped if getattr(f, "__name__", "") == name), function)
        try:
            source = textwrap.dedent(inspect.getsource(function)).strip()
            tree = ast.parse(source)
        except (OSError, SyntaxError) as error:
            raise _ExportError(f"the code of {name} cannot be found. Run its cell again") from error
        for used in _list_global_names(tree):
            if used in namespace:
                self._add_name(used, namespace[used])
        if function.__name__ not in (name, "<lambda>"):
            source += f"\n\n\n{name} = {function.__name__}"
        self.definitions.append(source)


def _list_global_names(tree: ast.Module) -> Iterator[str]:
    """Yield the global names that `tree` reads, in its functions, decorators and defaults."""
    pending = [symtable.symtable(ast.unparse(tree), "", "exec")]
    for table in pending:
        pending += table.get_children()
        for symbol in table.get_symbols():
            if symbol.is_global() and (symbol.is_referenced() or symbol.is_declared_global()):
                yield symbol.get_name()


def _find_import(name: str, value: Any) -> str:
    original = getattr(value, "__name__", name)
    if isinstance(value, ModuleType):
        module, statement = original, f"import {original}" + f" as {name}" * (name != original)
    else:
        owners = [
            key
            for key, m in list(sys.modules.items())
            if getattr(m, "__dict__", {}).get(original) is value
        ]
        owners = [key for key in owners if key.partition(".")[0] in sys.stdlib_module_names]
        declared = getattr(value, "__module__", None)
        module = declared or min(owners, key=lambda key: (key[0] == "_", len(key)), default="")
        if (
            vars(sys.modules.get(module, builtins)).get(original) is not value
            or module == "__main__"
        ):
            raise _ExportError(f"your code uses {name}, which cannot be written to a file")
        statement = _format_import(module, original, name)
    if module.partition(".")[0] == "riskbattle":
        raise _ExportError(f"your code uses {name} from riskbattle, which earns no marks")
    return statement


def _format_import(module: str, original: str, name: str) -> str:
    return f"from {module} import {original}" + f" as {name}" * (name != original)


def _format_literal(name: str, value: object) -> str:
    text = repr(value)
    try:
        if isinstance(value, range) or ast.literal_eval(text) == value:
            return text
    except ValueError, SyntaxError:
        pass
    raise _ExportError(f"your code uses {name}, which cannot be written to a file")
