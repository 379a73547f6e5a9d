"""Finds a student's functions, and recompiles them from their source with probes inserted."""

import ast
import dis
import gc
import inspect
import linecache
import warnings
from collections.abc import Iterable, Iterator
from functools import lru_cache
from types import CodeType, FunctionType
from typing import Any, NamedTuple

from riskbattle.tracing.allowlist import Allowlist
from riskbattle.tracing.introspection import unwrap_function
from riskbattle.tracing.probe_insertion import (
    PROBE_PLACEHOLDER,
    assign_placeholders,
    insert_probes,
)

# A call through an imported name compiles differently if the import is in the same file or cell.
CONTEXT_DEPENDENT_OPERATIONS = ("PUSH_NULL", "EXTENDED_ARG")

type CodeIndex = dict[tuple[str, int], CodeType]  # by qualified name and first line


class _CompiledSource(NamedTuple):
    """The code objects of one file or cell, without probes and with them."""

    original: CodeIndex
    instrumented: CodeIndex


def find_functions(roots: Iterable[object], allowlist: Allowlist) -> Iterator[FunctionType]:
    """Yield the functions in `allowlist` that `roots` can reach by name, attribute or closure."""
    pending = list(roots)
    visited: dict[int, object] = {}  # it keeps each object alive, so that no id is reused
    while pending:
        value = pending.pop()
        if id(value) in visited:
            continue
        visited[id(value)] = value
        if isinstance(value, FunctionType) and _is_allowed(value, allowlist):
            yield value
        pending += _list_references(value, allowlist)


def instrument_function(function: FunctionType, probe: object) -> CodeType | None:
    """Return code for `function` that calls `probe`, or None if its source is missing or stale."""
    code = function.__code__
    linecache.checkcache(code.co_filename)
    source = "".join(linecache.getlines(code.co_filename))
    compiled = _compile_source(source, code.co_filename)
    key = (code.co_qualname, code.co_firstlineno)
    if key not in compiled.original or code.co_name == "<lambda>":
        return None
    if _compute_fingerprint(compiled.original[key]) != _compute_fingerprint(code):
        return None
    return _replace_constants(compiled.instrumented[key], {PROBE_PLACEHOLDER: probe})


def _is_allowed(function: FunctionType, allowlist: Allowlist) -> bool:
    return allowlist.contains(function.__code__, function.__globals__)


def _list_references(value: object, allowlist: Allowlist) -> list[object]:
    """Return the objects through which `value` may lead to a student's function."""
    if isinstance(value, FunctionType):
        references = [vars(value).get("__wrapped__")]
        if _is_allowed(value, allowlist):
            cells = value.__closure__ or ()
            references += gc.get_referents(*cells)  # their contents; an empty cell has none
            for code in _walk_code(value.__code__):
                references += map(value.__globals__.get, code.co_names)
        return references
    if allowlist.contains_module(value):
        return list(vars(value).values())
    if isinstance(value, type):
        return [*vars(value).values(), *value.__bases__]
    if isinstance(value, classmethod):
        return [value.__func__]
    return [type(value), unwrap_function(value)]


@lru_cache(maxsize=32)
def _compile_source(source: str, filename: str) -> _CompiledSource:
    with warnings.catch_warnings(action="ignore", category=SyntaxWarning):
        try:
            # The probes report the nodes of the unmodified tree, so the source is parsed twice.
            tree = ast.parse(source)
            nodes = {placeholder: node for node, placeholder in assign_placeholders(tree).items()}
            instrumented_tree = ast.parse(source)
            insert_probes(instrumented_tree)
            original = _compile_tree(tree, filename)
            instrumented = _replace_constants(_compile_tree(instrumented_tree, filename), nodes)
        except SyntaxError:  # a cell that holds a magic, or a file edited since its import
            return _CompiledSource({}, {})
    return _CompiledSource(_index_code(original), _index_code(instrumented))


def _compile_tree(tree: ast.Module, filename: str) -> CodeType:
    flags = ast.PyCF_ALLOW_TOP_LEVEL_AWAIT  # as in a notebook's cell
    code: CodeType = compile(tree, filename, "exec", flags, dont_inherit=True)
    return code


def _index_code(module: CodeType) -> CodeIndex:
    return {(code.co_qualname, code.co_firstlineno): code for code in _walk_code(module)}


def _compute_fingerprint(root: CodeType) -> list[tuple[str, object]]:
    """Return the operations of `root`, in a form that is equal if the source is equal."""
    operations: list[tuple[str, object]] = []
    for code in _walk_code(root):
        for instruction in dis.get_instructions(code):
            if instruction.opname in CONTEXT_DEPENDENT_OPERATIONS:
                continue
            if instruction.opcode in dis.hasjump:
                operations.append((instruction.opname, None))  # the target depends on those too
            elif not inspect.iscode(instruction.argval):
                operations.append((instruction.opname, instruction.argval))
    return operations


def _walk_code(code: CodeType) -> Iterator[CodeType]:
    """Yield `code`, and the code of everything that is defined inside it."""
    yield code
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _walk_code(constant)


def _replace_constants(code: CodeType, replacements: dict[str, Any]) -> CodeType:
    """Return `code` with each placeholder in `replacements` replaced, at every depth."""
    constants = []
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            constants.append(_replace_constants(constant, replacements))
        else:
            constants.append(replacements.get(constant, constant))
    return code.replace(co_consts=tuple(constants))
