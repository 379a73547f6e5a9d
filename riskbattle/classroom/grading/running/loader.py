"""Running a submission's files. Each run starts with none of those files imported."""

import ast
import inspect
import sys
from collections.abc import Collection, Sequence
from importlib.abc import Loader, MetaPathFinder
from importlib.machinery import ModuleSpec
from pathlib import Path
from types import MethodType, ModuleType
from typing import Any, NamedTuple

from riskbattle.classroom.checks.calls import SEED
from riskbattle.classroom.checks.helpers import bind_instance
from riskbattle.tracing.allowlist import Allowlist
from riskbattle.tracing.introspection import Function, accepts_argument_count, unwrap_function
from riskbattle.tracing.monitor import Monitor

from .references import call_reference
from .source_files import Sources, compile_code

PACKAGE_NAME = "submission"  # the parent of a relative import: `from . import battle_utils`


class Definition(NamedTuple):
    """A function that the file `path` defines under `name`, at its top level or in a class."""

    name: str
    function: Function
    path: Path


class LoadedFile(NamedTuple):
    """The result of `load_file`."""

    definitions: Sequence[Definition]
    global_names: Collection[str]  # including those that the file imports


def create_allowlist(sources: Sources) -> Allowlist:
    """Return the allowlist that tells a monitor which code is the student's."""
    return Allowlist(str(sources.directory))


def load_file(sources: Sources, path: Path) -> LoadedFile:
    """Run the file `path` one statement at a time, so that an error hides no later function."""
    namespace = _start_run(sources, path, module_name=path.stem)
    with Monitor(create_allowlist(sources), SEED, keep_globals=True) as monitor:
        for statement in sources.trees[path].body:
            monitor.call(exec, (compile_code(ast.Module([statement]), path), namespace))
    functions = _collect_functions(namespace, path)
    definitions = [Definition(name, bind_instance(function), path) for name, function in functions]
    return LoadedFile(definitions, set(namespace))


def run_program(sources: Sources, path: Path, main: Definition | None = None) -> None:
    """Run the file `path` as `python` would. Then call `main`, if it is given."""
    namespace = _start_run(sources, path, module_name="__main__")
    exec(sources.code[path], namespace)
    if main is None:
        return
    function = dict(_collect_functions(namespace, path))[main.name]  # this run's copy of it
    if isinstance(main.function, MethodType) and not isinstance(function, MethodType):
        class_name = function.__qualname__.partition(".")[0]
        function = MethodType(function, namespace[class_name]())
    if accepts_argument_count(function, 0):
        function()
    else:
        function([])  # main(args), as in Java


class _Importer(MetaPathFinder, Loader):
    """Imports a file of `sources` by its stem, in whichever of their directories it is."""

    def __init__(self, sources: Sources) -> None:
        self._sources = sources

    def find_spec(
        self, name: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        directory = self._sources.directory
        if not all(Path(entry).is_relative_to(directory) for entry in path or ()):
            return None  # a submodule of an installed package
        stem = name.rpartition(".")[2]
        for file_path in *self._sources.code, *self._sources.syntax_errors:
            if file_path.stem == stem:
                return ModuleSpec(name, self, origin=str(file_path))
        return None

    def exec_module(self, module: ModuleType) -> None:
        assert module.__spec__ and module.__spec__.origin
        path = Path(module.__spec__.origin)
        if path not in self._sources.code:
            raise self._sources.syntax_errors[path]
        vars(module).update(_create_globals(path))
        exec(self._sources.code[path], vars(module))


def _start_run(sources: Sources, path: Path, module_name: str) -> dict[str, Any]:
    """Make imports find `sources` afresh, and return the globals for running the file `path`."""
    for name, module in list(sys.modules.items()):
        if isinstance(module, ModuleType) and isinstance(vars(module).get("__loader__"), _Importer):
            del sys.modules[name]
    other_finders = [finder for finder in sys.meta_path if not isinstance(finder, _Importer)]
    sys.meta_path[:] = [_Importer(sources), *other_finders]

    directory = str(sources.directory)
    sys.modules[PACKAGE_NAME] = ModuleType(PACKAGE_NAME)
    sys.modules[PACKAGE_NAME].__path__ = [directory]
    if directory not in sys.path:
        sys.path.insert(0, directory)
    sys.argv = [path.name]
    return {"__name__": module_name, "__package__": PACKAGE_NAME} | _create_globals(path)


def _create_globals(path: Path) -> dict[str, Any]:
    return {"__file__": str(path), call_reference.__name__: call_reference}


def _collect_functions(namespace: dict[str, Any], path: Path) -> list[tuple[str, Function]]:
    """Return the name and value of each function or method in `namespace` that `path` defines."""
    members = list(namespace.items())
    for owner in filter(inspect.isclass, namespace.values()):
        members += [(name, getattr(owner, name, None)) for name in vars(owner)]
    return [
        (name, value)
        for name, value in members
        if not name.startswith("__") and _is_function_in_file(value, path)
    ]


def _is_function_in_file(value: object, path: Path) -> bool:
    if inspect.isclass(value):
        return False
    function = unwrap_function(value)
    return function is not None and function.__code__.co_filename == str(path)
