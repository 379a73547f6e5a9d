"""Replacing a student's wrong utilities with correct ones, so that `main` can be marked alone."""

import ast
import copy
from collections.abc import Iterable
from pathlib import Path
from typing import Any, NamedTuple

from riskbattle import battle_utils
from riskbattle.common.validation import is_integer

from .source_files import Sources, compile_code, list_defs


class Replacement(NamedTuple):
    """The function `name` in the file `path` is to be riskbattle's function for `role`."""

    role: str
    name: str
    path: Path


def replace_functions(sources: Sources, replacements: Iterable[Replacement]) -> Sources:
    """Return `sources` with the code of `replacements`. A missing function or file is added."""
    trees: dict[Path, ast.Module] = {}
    for replacement in replacements:
        path = replacement.path
        if path not in trees:
            trees[path] = copy.deepcopy(sources.trees.get(path, ast.Module()))
        _replace_defs(trees[path], replacement)
    new_code = {path: compile_code(tree, path) for path, tree in trees.items()}
    return sources._replace(code={**sources.code, **new_code})


def call_reference(role: str, arguments: tuple[Any, ...], options: dict[str, Any]) -> int:
    """Call riskbattle's function for `role` with the dice in `arguments` and `options`.

    The student's code may pass `self`, None for an absent die, or the dice as a list.
    """
    values = []
    for value in *arguments, *options.values():
        if type(value) in (list, tuple):
            values += value
        else:
            values.append(value)
    reference = getattr(battle_utils, role)
    return int(reference(*filter(is_integer, values)))


def _replace_defs(tree: ast.Module, replacement: Replacement) -> None:
    """Edit `tree` in place. An existing def keeps its decorators and its class."""
    call = f"{call_reference.__name__}({replacement.role!r}, arguments, options)"
    [new_def] = ast.parse(f"def {replacement.name}(*arguments, **options): return {call}").body
    assert isinstance(new_def, ast.FunctionDef)
    for old_def in list_defs(tree, replacement.name):
        old_def.args = new_def.args
        old_def.body = new_def.body
    tree.body.append(new_def)  # in case there is no def that can be imported
