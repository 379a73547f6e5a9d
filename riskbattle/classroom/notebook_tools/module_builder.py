"""The source of a module that holds some of a notebook's functions, and all that they use."""

import ast
import builtins
import inspect
import symtable
import sys
import textwrap
from collections.abc import Iterator
from types import ModuleType
from typing import Any

from riskbattle.classroom.checks.helpers import UTILITY_CHECKERS, map_spellings
from riskbattle.tracing.introspection import is_installed, unwrap_function

UTILITY_ROLES = tuple(UTILITY_CHECKERS)
UTILITY_SPELLINGS = map_spellings(UTILITY_ROLES)
IMPORTABLE_PACKAGES = sys.stdlib_module_names | {"battle_utils", "numpy", "pandas"}
UNWRITABLE = "your code uses {}, which cannot be written to a file."
MAIN_GUARD = 'if __name__ == "__main__":\n    main()'


class ExportError(Exception):
    """The argument says why a file cannot be written."""


class ModuleBuilder:
    """Collects the source of some functions, and a definition for each global name they use."""

    def __init__(self, is_processor: bool) -> None:
        self.is_processor = is_processor
        self.visited: set[str] = set()
        self.imports: list[str] = []
        self.constants: list[str] = []
        self.definitions: list[str] = []

    def format_source(self) -> str:
        header = "\n\n".join(filter(None, map("\n".join, [sorted(self.imports), self.constants])))
        parts = [header, *self.definitions, MAIN_GUARD if self.is_processor else ""]
        source = "\n\n\n".join(filter(None, parts)) + "\n"
        _validate_imports(source)
        return source

    def add_name(self, name: str, value: Any) -> None:
        if name in self.visited:
            return
        self.visited.add(name)
        inner = unwrap_function(value)
        if self.is_processor and name in UTILITY_SPELLINGS:
            self._add_import("from battle_utils import", UTILITY_SPELLINGS[name], name)
        elif inner and not is_installed(inner.__code__.co_filename):
            self._add_function(name, inner)
        elif isinstance(value, ModuleType):
            self._add_import("import", value.__name__, name)
        elif not callable(value):
            self.constants.append(f"{name} = {_format_literal(name, value)}")
        elif not hasattr(builtins, name):  # IPython has its own `input`, `exit` and `open`
            self._add_import(f"from {_find_module(name, value)} import", value.__name__, name)

    def _add_import(self, prefix: str, original: str, name: str) -> None:
        self.imports.append(f"{prefix} {original}" + f" as {name}" * (name != original))

    def _add_function(self, name: str, function: Any) -> None:
        if function.__name__ not in (name, "<lambda>"):  # Java's spelling, or another alias
            self.add_name(function.__name__, function)
            self.definitions.append(f"{name} = {function.__name__}")
            return
        try:
            source = textwrap.dedent(inspect.getsource(function)).strip()
            used_names = list(_list_global_names(source))
        except (OSError, SyntaxError) as error:
            raise ExportError(f"the code of {name} cannot be found. Run its cell again.") from error
        if function.__name__ == "<lambda>" and not source.startswith(name):
            raise ExportError(f"write {name} with def, not with lambda.")
        for used_name in used_names:
            if used_name in function.__globals__:
                self.add_name(used_name, function.__globals__[used_name])
        self.definitions.append(source)


def _list_global_names(source: str) -> Iterator[str]:
    """Yield the global names that `source` reads, in its functions, decorators and defaults."""
    pending = [symtable.symtable(source, "", "exec")]
    for table in pending:
        pending += table.get_children()
        for symbol in table.get_symbols():
            if symbol.is_global() and (symbol.is_referenced() or symbol.is_declared_global()):
                yield symbol.get_name()


def _find_module(name: str, value: Any) -> str:
    """Return the module that exports the callable `value`."""
    for module in "random", getattr(value, "__module__", ""):  # random.random has no __module__
        if getattr(sys.modules.get(module), getattr(value, "__name__", ""), None) is value:
            return module
    raise ExportError(UNWRITABLE.format(name))


def _format_literal(name: str, value: object) -> str:
    try:
        if isinstance(value, range) or ast.literal_eval(repr(value)) == value:
            return repr(value)
    except ValueError, SyntaxError:
        pass
    raise ExportError(UNWRITABLE.format(name))


def _validate_imports(source: str) -> None:
    """Raise ExportError if `source` imports riskbattle, or a module that the zip will lack."""
    for node in ast.walk(ast.parse(source)):
        for alias in node.names if isinstance(node, ast.Import | ast.ImportFrom) else ():
            name = alias.asname or alias.name
            package = getattr(node, "module", alias.name).partition(".")[0]
            if package == "riskbattle":
                raise ExportError(f"your code uses {name} from riskbattle, which earns no marks.")
            if package not in IMPORTABLE_PACKAGES:
                raise ExportError(UNWRITABLE.format(name))
