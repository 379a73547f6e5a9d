"""A submission's source files, parsed and compiled."""

import ast
import linecache
from collections.abc import Mapping
from pathlib import Path
from types import CodeType
from typing import NamedTuple

from .observations import SourceLine


class Sources(NamedTuple):
    """The source files below `directory`. Each mapping is by path, the least nested first."""

    directory: Path
    texts: Mapping[Path, str]
    trees: Mapping[Path, ast.Module]  # of the files that compile
    code: Mapping[Path, CodeType]  # likewise
    syntax_errors: Mapping[Path, SyntaxError]  # of the other files


def compile_sources(directory: Path) -> Sources:
    """Read and compile every source file below `directory`."""
    paths = [path for path in directory.rglob("*.py") if path.is_file()]
    paths.sort(key=lambda path: (len(path.parts), path))
    texts = {path: path.read_text(encoding="utf-8") for path in paths}
    trees = {}
    code = {}
    syntax_errors = {}
    for path, text in texts.items():
        # Messages quote these lines, even if the submission changes or deletes its own files.
        linecache.cache[str(path)] = (0, None, text.splitlines(keepends=True), str(path))
        try:
            code[path] = compile_code(text, path)
            trees[path] = ast.parse(text)
        except SyntaxError as error:
            syntax_errors[path] = error
    return Sources(directory, texts, trees, code, syntax_errors)


def compile_code(source: str | ast.Module, path: Path) -> CodeType:
    """Return the code of `source`, as the module in the file `path`."""
    return compile(source, path, "exec", dont_inherit=True)


def list_defs(tree: ast.Module, name: str) -> list[ast.FunctionDef]:
    """Return every `def` of `name` in `tree`, at any depth."""
    defs = [node for node in ast.walk(tree) if isinstance(node, ast.FunctionDef)]
    return [node for node in defs if node.name == name]


def locate_def(sources: Sources, path: Path, name: str) -> SourceLine:
    """Return the line of the last `def` of `name` in the file `path`, or else its line 0."""
    line_numbers = [node.lineno for node in list_defs(sources.trees[path], name)]
    return SourceLine(path.name, max(line_numbers, default=0))
