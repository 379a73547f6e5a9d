"""Building the source of a module from a notebook's functions and everything that they use."""

import ast
import builtins
import inspect
import symtable
import sys
import textwrap
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from types import FunctionType, ModuleType
from typing import Any

from riskbattle.classroom.assignment import UTILITY_ROLES, map_spellings
from riskbattle.tracing.introspection import Function, is_installed, unwrap_function

UTILITY_ROLES_BY_SPELLING = map_spellings(UTILITY_ROLES)
IMPORTABLE_PACKAGES = sys.stdlib_module_names | {"battle_utils", "numpy", "pandas"}
UNWRITABLE_MESSAGE = "your code uses {name}, which cannot be written to a file."
MAIN_GUARD = 'if __name__ == "__main__":\n    main()'

type Functions = dict[str, Function]  # by role, which is the assignment's name for the function


class ExportError(Exception):
    """A file cannot be written. The argument tells the student why."""


@dataclass(frozen=True)
class ModuleParts:
    """The source of each top-level statement of a module. A definition follows those it uses."""

    imports: list[str]
    constants: list[str]
    definitions: list[str]


def build_source(functions: Functions) -> str:
    """Return the source of a module that defines `functions`, or raise ExportError."""
    parts = collect_parts(functions)
    header_sections = ["\n".join(sorted(parts.imports)), "\n".join(parts.constants)]
    sections = ["\n\n".join(filter(None, header_sections)), *parts.definitions]
    if "main" in functions:
        sections.append(MAIN_GUARD)
    source = "\n\n\n".join(filter(None, sections)) + "\n"
    _validate_imports(source)
    return source


def collect_parts(functions: Functions) -> ModuleParts:
    """Return the statements that define `functions` and each global name that they use.

    A utility that is not in `functions` is imported from `battle_utils`. Raise ExportError if a
    value cannot be written as source.
    """
    collector = _PartCollector(defined_roles=functions.keys())
    for role, function in functions.items():
        collector.add_name(role, function)
    return ModuleParts(collector.imports, collector.constants, collector.definitions)


def get_student_function(value: object) -> FunctionType | None:
    """Return the function inside `value`, unless it is from a library or from riskbattle."""
    function = unwrap_function(value)
    if function is None or is_installed(function.__code__.co_filename):
        return None
    return function


class _PartCollector:
    """Follows global names from function to function, and records a statement for each name."""

    def __init__(self, defined_roles: Collection[str]) -> None:
        self.defined_roles = defined_roles
        self.visited_names: set[str] = set()
        self.imports: list[str] = []
        self.constants: list[str] = []
        self.definitions: list[str] = []

    def add_name(self, name: str, value: Any) -> None:
        """Record the statement that binds `name` to `value`."""
        if name in self.visited_names:
            return
        self.visited_names.add(name)
        utility_role = UTILITY_ROLES_BY_SPELLING.get(name)
        if utility_role and utility_role not in self.defined_roles:
            self._add_import("from battle_utils import", utility_role, name)
        elif function := get_student_function(value):
            self._add_function(name, function)
        elif isinstance(value, ModuleType):
            self._add_import("import", value.__name__, name)
        elif not callable(value):
            self.constants.append(f"{name} = {_format_literal(name, value)}")
        elif not hasattr(builtins, name):  # IPython has its own `input`, `exit` and `open`
            module_name = _find_module_name(name, value)
            self._add_import(f"from {module_name} import", value.__name__, name)

    def _add_import(self, prefix: str, imported_name: str, local_name: str) -> None:
        if local_name == imported_name:
            self.imports.append(f"{prefix} {imported_name}")
        else:
            self.imports.append(f"{prefix} {imported_name} as {local_name}")

    def _add_function(self, name: str, function: FunctionType) -> None:
        is_lambda = function.__name__ == "<lambda>"
        if function.__name__ != name and not is_lambda:  # Java's spelling, or another alias
            self.add_name(function.__name__, function)
            self.definitions.append(f"{name} = {function.__name__}")
            return
        try:
            source = textwrap.dedent(inspect.getsource(function)).strip()
            used_names = list(_iterate_global_names(source))
        except (OSError, SyntaxError) as error:
            raise ExportError(f"the code of {name} cannot be found. Run its cell again.") from error
        if is_lambda and not source.startswith(name):
            raise ExportError(f"write {name} with def, not with lambda.")
        for used_name in used_names:
            if used_name in function.__globals__:
                self.add_name(used_name, function.__globals__[used_name])
        self.definitions.append(_read_comments_above(function) + source)


def _read_comments_above(function: FunctionType) -> str:
    """Return the comment lines between the previous statement and `function`, unindented.

    Unlike `inspect.getcomments`, this keeps a comment that a blank line separates from the `def`.
    """
    lines, definition_index = inspect.findsource(function)
    definition_line = lines[definition_index]
    indentation = definition_line.removesuffix(definition_line.lstrip())
    comment_lines: list[str] = []
    for line in reversed(lines[:definition_index]):
        if line.strip() and not line.startswith(f"{indentation}#"):
            break
        comment_lines.insert(0, line.strip() + "\n")
    return "".join(comment_lines).lstrip()


def _iterate_global_names(source: str) -> Iterator[str]:
    """Yield the global names that `source` uses, in its functions, decorators and defaults."""
    pending_tables = [symtable.symtable(source, "", "exec")]
    while pending_tables:
        table = pending_tables.pop(0)
        pending_tables.extend(table.get_children())
        for symbol in table.get_symbols():
            if symbol.is_global() and (symbol.is_referenced() or symbol.is_declared_global()):
                yield symbol.get_name()


def _find_module_name(name: str, value: Any) -> str:
    """Return the name of the module that exports the callable `value`, which is bound to `name`."""
    exported_name = getattr(value, "__name__", "")
    for module_name in ["random", getattr(value, "__module__", "")]:  # random.random has no module
        if getattr(sys.modules.get(module_name), exported_name, None) is value:
            return module_name
    raise ExportError(UNWRITABLE_MESSAGE.format(name=name))


def _format_literal(name: str, value: object) -> str:
    """Return source that evaluates to `value`, which is bound to `name`."""
    try:
        if isinstance(value, range) or ast.literal_eval(repr(value)) == value:
            return repr(value)
    except ValueError, SyntaxError:
        pass
    raise ExportError(UNWRITABLE_MESSAGE.format(name=name))


def _validate_imports(source: str) -> None:
    """Raise ExportError if `source` imports riskbattle, or a module that the zip will lack."""
    for node in ast.walk(ast.parse(source)):
        if isinstance(node, ast.Import):
            for alias in node.names:
                _validate_import(alias.name, alias)
        elif isinstance(node, ast.ImportFrom):
            _validate_import(node.module or "", node.names[0])


def _validate_import(module_name: str, alias: ast.alias) -> None:
    package = module_name.partition(".")[0]
    name = alias.asname or alias.name
    if package == "riskbattle":
        raise ExportError(f"your code uses {name} from riskbattle, which earns no marks.")
    if package not in IMPORTABLE_PACKAGES:
        raise ExportError(UNWRITABLE_MESSAGE.format(name=name))
