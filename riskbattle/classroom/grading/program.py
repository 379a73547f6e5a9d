"""A submission's files as running code: the functions in them, and the program that they make."""

import ast
import copy
import inspect
import linecache
import sys
from collections.abc import Collection, Iterator, Mapping, Sequence
from importlib.machinery import ModuleSpec
from pathlib import Path
from types import CodeType, MethodType, ModuleType
from typing import Any, NamedTuple

from riskbattle import battle_utils
from riskbattle.classroom.checks.calls import SEED
from riskbattle.classroom.checks.helpers import bind_instance
from riskbattle.common.validation import is_integer
from riskbattle.tracing.allowlist import Allowlist
from riskbattle.tracing.introspection import Function, accepts, unwrap_function
from riskbattle.tracing.monitor import Monitor

PACKAGE = "submission"  # the parent of a relative import, such as `from . import battle_utils`


class Definition(NamedTuple):
    name: str
    function: Function
    path: Path


class Program:
    """The source files below `directory`. It is also the importer of those files."""

    def __init__(self, directory: Path) -> None:
        self.directory, self.allowlist = directory, Allowlist(str(directory))
        paths = [path for path in directory.rglob("*.py") if path.is_file()]
        paths.sort(key=lambda path: (len(path.parts), path))
        self.sources = {path: path.read_text(encoding="utf-8") for path in paths}
        self.trees: dict[Path, ast.Module] = {}
        self.syntax_errors: dict[Path, SyntaxError] = {}
        self.names: dict[Path, set[str]] = {}  # those that each loaded file defines
        self._code: dict[Path, CodeType] = {}
        for path, source in self.sources.items():
            linecache.cache[str(path)] = (0, None, source.splitlines(keepends=True), str(path))
            try:
                self._code[path] = compile(source, path, "exec", dont_inherit=True)
                self.trees[path] = ast.parse(source)
            except SyntaxError as error:
                self.syntax_errors[path] = error
        self._original_code = dict(self._code)
        sys.modules[PACKAGE] = ModuleType(PACKAGE)
        sys.modules[PACKAGE].__path__ = [str(directory)]
        sys.path.insert(0, str(directory))
        sys.meta_path.insert(0, self)

    def load_definitions(self, path: Path) -> list[Definition]:
        """Run a file statement by statement, so that one that fails hides no later function."""
        namespace = self._create_namespace(path, path.stem)
        with Monitor(self.allowlist, SEED, keep_globals=True) as monitor:
            for statement in self.trees[path].body:
                code = compile(ast.Module([statement], []), path, "exec", dont_inherit=True)
                monitor.call(exec, (code, namespace))
        self.names[path] = set(namespace)
        functions = _list_functions(namespace, path)
        return [Definition(name, bind_instance(function), path) for name, function in functions]

    def find_line(self, path: Path, name: str) -> int:
        """Return the line of the last `def` of `name` in `path`, or 0."""
        return max((node.lineno for node in _list_defs(self.trees[path], name)), default=0)

    def substitute_references(
        self, roles: Collection[str], definitions: Mapping[str, Definition]
    ) -> list[str]:
        """Put a correct function in place for each of `roles`, until `restore`.

        Return the roles replaced, which exclude those that are imported from elsewhere.
        """
        default = self.directory / "battle_utils.py"
        default = next((path for path in self.sources if path.name == default.name), default)
        trees: dict[Path, ast.Module] = {}
        replaced = [
            r for r in sorted(roles) if r in definitions or r not in self.names.get(default, ())
        ]
        for role in replaced:
            name, _, path = definitions.get(role, (role, None, default))
            tree = trees.setdefault(path, copy.deepcopy(self.trees.get(path, ast.Module([], []))))
            source = f"def {name}(*a, **k): return {call_reference.__name__}({role!r}, a, k)"
            stub: Any = ast.parse(source).body[0]
            for node in (nodes := _list_defs(tree, name)):
                node.args, node.body = stub.args, stub.body
            tree.body += [] if nodes else [stub]
            self._code[path] = compile(tree, path, "exec", dont_inherit=True)
        return replaced

    def restore(self) -> None:
        self._code = dict(self._original_code)

    def run(self, path: Path, main: Definition | None = None) -> None:
        """Run a file as `python` would. Then call `main`, for a file that never does."""
        namespace = self._create_namespace(path, "__main__")
        exec(self._code[path], namespace)
        if main:
            function = dict(_list_functions(namespace, path))[main.name]
            if isinstance(main.function, MethodType) and not isinstance(function, MethodType):
                function = MethodType(
                    function, namespace[function.__qualname__.partition(".")[0]]()
                )
            function(*[[]] * (not accepts(function, 0)))

    def find_spec(
        self, name: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        if path is None or all(map(self.allowlist.contains_file, [f"{entry}/_" for entry in path])):
            for file in *self._code, *self.syntax_errors:
                if file.stem == name.rpartition(".")[2]:
                    return ModuleSpec(name, self, origin=str(file))  # type: ignore[arg-type]
        return None

    def create_module(self, spec: ModuleSpec) -> None:
        """Use the default module type."""

    def exec_module(self, module: Any) -> None:
        path = Path(module.__spec__.origin)
        if path not in self._code:
            raise self.syntax_errors[path]
        vars(module).update(_create_globals(path))
        exec(self._code[path], vars(module))

    def _create_namespace(self, path: Path, name: str) -> dict[str, Any]:
        """Unload the submission's modules, and return the globals for a new run of `path`."""
        for module_name, module in list(sys.modules.items()):
            if isinstance(module, ModuleType) and vars(module).get("__loader__") is self:
                del sys.modules[module_name]
                vars(sys.modules[PACKAGE]).pop(module_name.rpartition(".")[2], None)
        sys.argv = [path.name]
        return {"__name__": name, "__package__": PACKAGE} | _create_globals(path)


def call_reference(role: str, arguments: tuple[Any, ...], options: dict[str, Any]) -> int:
    """Call the package's function for `role` with the dice among the arguments."""
    values = [*arguments, *options.values()]
    dice = [v for value in values for v in (value if type(value) in (list, tuple) else [value])]
    return int(getattr(battle_utils, role)(*filter(is_integer, dice)))


def has_main_signature(function: Function) -> bool:
    """Return whether `function` has no parameters, or only Java's `args`."""
    return accepts(function, 0) or list(inspect.signature(function).parameters) == ["args"]


def _list_defs(tree: ast.Module, name: str) -> list[ast.FunctionDef]:
    return [n for n in ast.walk(tree) if isinstance(n, ast.FunctionDef) and n.name == name]


def _create_globals(path: Path) -> dict[str, Any]:
    return {"__file__": str(path), call_reference.__name__: call_reference}


def _list_functions(namespace: dict[str, Any], path: Path) -> Iterator[tuple[str, Function]]:
    """Yield the functions written in `path`, whether at the top level or in a class."""
    classes = [value for value in namespace.values() if inspect.isclass(value)]
    methods: list[tuple[str, Any]] = [
        (name, getattr(owner, name, None)) for owner in classes for name in vars(owner)
    ]
    for name, function in [*namespace.items(), *methods]:
        inner = None if inspect.isclass(function) else unwrap_function(function)
        if inner and inner.__code__.co_filename == str(path) and not name.startswith("__"):
            yield name, function
