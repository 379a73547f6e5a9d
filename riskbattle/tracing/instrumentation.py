"""Recompiling a student's functions so that they report each statement and expression value.

sys.monitoring gives offsets and never values, so each expression `e` becomes
`probe.record_value(node, e)`, which returns `e`. Evaluation order is unchanged. Only literals can
be compiled, so the probe and each syntax node replace a placeholder string afterwards.
"""

import ast
import dis
import gc
import inspect
import linecache
import warnings
from collections.abc import Iterable, Iterator
from functools import lru_cache
from types import CodeType, FunctionType
from typing import Any

from riskbattle.tracing.introspection import Allowlist, unwrap_function

PROBE_PLACEHOLDER = "<riskbattle probe>"
# These are recorded as one value, since their parts run many times, later or in another frame.
OPAQUE = ast.ListComp, ast.SetComp, ast.DictComp, ast.GeneratorExp, ast.Lambda, ast.TemplateStr
UNRECORDED = ast.keyword, ast.Starred, ast.Slice, ast.FormattedValue  # only their parts are


type CodeIndex = dict[tuple[str, int], CodeType]  # by qualified name and first line


def get_expression(statement: ast.AST | None) -> ast.expr | None:
    """Return the expression whose evaluation is shown for `statement`."""
    fields = (getattr(statement, name, None) for name in ("test", "iter", "subject", "value"))
    return next(filter(None, fields), None)


def instrument_function(function: FunctionType, probe: object) -> CodeType | None:
    """Return code for `function` that calls `probe`, or None if its source is missing or stale."""
    code = function.__code__
    linecache.checkcache(code.co_filename)
    source = "".join(linecache.getlines(code.co_filename))
    original, instrumented = _compile_file(source, code.co_filename)
    key = code.co_qualname, code.co_firstlineno
    if key not in original or code.co_name == "<lambda>":
        return None
    if _get_fingerprint(original[key]) != _get_fingerprint(code):
        return None
    return _replace_constants(instrumented[key], {PROBE_PLACEHOLDER: probe})


def find_functions(roots: Iterable[object], allowlist: Allowlist) -> Iterator[FunctionType]:
    """Yield the student's functions that `roots` can reach by name, attribute or closure."""
    pending, visited = list(roots), {}
    while pending:
        value = pending.pop()
        if id(value) in visited:
            continue
        visited[id(value)] = value
        if isinstance(value, FunctionType):
            pending.append(vars(value).get("__wrapped__"))
            if allowlist.contains(value.__code__, value.__globals__):
                yield value
                pending += gc.get_referents(*value.__closure__ or ())  # the contents of its cells
                for code in _walk_code(value.__code__):
                    pending += map(value.__globals__.get, code.co_names)
        elif allowlist.contains_module(value):
            pending += vars(value).values()
        elif isinstance(value, type):
            pending += [*vars(value).values(), *value.__bases__]
        elif isinstance(value, classmethod):
            pending.append(value.__func__)
        else:
            pending += type(value), unwrap_function(value)


class _Instrumenter(ast.NodeTransformer):
    def __init__(self, tree: ast.AST) -> None:
        self.placeholders = _name_nodes(tree)

    def create_call(self, method: str, node: Any, *arguments: ast.expr) -> ast.expr:
        function = ast.Attribute(ast.Constant(PROBE_PLACEHOLDER), method)
        call = ast.Call(function, [ast.Constant(self.placeholders[node]), *arguments])
        return ast.copy_location(call, node)

    def create_statement(self, method: str, node: Any, *notes: str) -> Any:
        call = self.create_call(method, node, *map(ast.Constant, notes))
        return ast.copy_location(ast.Expr(call), node)

    def visit(self, node: Any) -> Any:
        """Return the statements that replace `node`, after replacing those nested in it."""
        self.generic_visit(node)
        if not isinstance(node, ast.stmt | ast.ExceptHandler):
            return node
        begin = self.create_statement("begin_step", node)
        end = self.create_statement("end_step", node)
        match node:
            case ast.Expr(ast.Constant()) | ast.ImportFrom("__future__"):
                return node  # a docstring and a future import must stay first
            case ast.Global() | ast.Nonlocal() | ast.Try() | ast.TryStar():
                return node
            case ast.If() | ast.While() | ast.Assert():
                test = self.create_call("end_condition", node, self.rewrite(node.test, True))
                node.test = ast.BoolOp(ast.Or(), [begin.value, test])
                return node
            case ast.ExceptHandler():
                node.body.insert(0, end)
                return node
            case ast.With():
                node.body.insert(0, end)
            case ast.For():
                node.iter = self.rewrite(node.iter)
                node.body.insert(0, self.create_statement("end_step", node, "takes a turn"))
                node.orelse.insert(0, self.create_statement("end_step", node, "has no turns left"))
            case ast.Match():
                subject = self.rewrite(node.subject)
                node.subject = self.create_call("end_step", node, ast.Constant(""), subject)
            case ast.Break() | ast.Continue():
                return [end, node]
            case _:
                if hasattr(node, "value") and node.value:
                    node.value = self.rewrite(node.value)
                return [begin, node, end]
        return [begin, node]

    def rewrite(self, node: Any, is_condition: bool = False) -> Any:
        """Wrap `node` and its parts. A condition's wrapper returns a bool, to test it only once."""
        if not isinstance(node, OPAQUE):
            self.rewrite_children(node, is_condition)
        if isinstance(node, UNRECORDED):
            return node
        return self.create_call("record_condition" if is_condition else "record_value", node, node)

    def rewrite_children(self, node: ast.AST, is_condition: bool = False) -> None:
        is_not = isinstance(getattr(node, "op", None), ast.Not)
        passes_condition = is_not or (is_condition and isinstance(node, ast.BoolOp | ast.IfExp))
        for field, child in ast.iter_fields(node):
            is_test = passes_condition or field == "test"
            if isinstance(child, list) and field != "ops":
                child[:] = [item and self.rewrite(item, is_test) for item in child]
            elif _stays_source(node, field, child):
                self.rewrite_children(child)
            elif isinstance(child, ast.expr):
                setattr(node, field, self.rewrite(child, is_test))


def _stays_source(parent: ast.AST, field: str, child: object) -> bool:
    """Return whether `child` is never replaced by a value, like `dice` in `dice[i]`."""
    if field == "func" or (field == "value" and isinstance(parent, ast.Attribute | ast.Subscript)):
        return isinstance(child, ast.Name | ast.Attribute)
    return field in ("target", "format_spec") and child is not None


@lru_cache(maxsize=32)
def _compile_file(source: str, filename: str) -> tuple[CodeIndex, CodeIndex]:
    """Return the code objects of a file or cell: as they are, and instrumented."""

    def compile_tree(tree: ast.Module) -> CodeIndex:
        module = compile(tree, filename, "exec", ast.PyCF_ALLOW_TOP_LEVEL_AWAIT, dont_inherit=True)
        codes = _walk_code(_replace_constants(module, nodes))
        return {(code.co_qualname, code.co_firstlineno): code for code in codes}

    with warnings.catch_warnings(action="ignore", category=SyntaxWarning):
        try:
            tree, copy = ast.parse(source), ast.parse(source)
            nodes = {placeholder: node for node, placeholder in _name_nodes(tree).items()}
            _Instrumenter(copy).visit(copy)
            return compile_tree(tree), compile_tree(ast.fix_missing_locations(copy))
        except SyntaxError:  # a cell that holds a magic, or a file edited since its import
            return {}, {}


def _name_nodes(tree: ast.AST) -> dict[ast.AST, str]:
    return {node: f"<riskbattle node {index}>" for index, node in enumerate(ast.walk(tree))}


def _get_fingerprint(code: CodeType) -> list[object]:
    """Return the operations of `code`, except those that differ between a cell and a file.

    A call through an imported name compiles differently if the import is in the same unit.
    """
    return [
        (step.opname, None if step.opcode in dis.hasjump else step.argval)
        for part in _walk_code(code)
        for step in dis.get_instructions(part)
        if step.opname not in ("PUSH_NULL", "EXTENDED_ARG") and not inspect.iscode(step.argval)
    ]


def _walk_code(code: CodeType) -> Iterator[CodeType]:
    yield code
    for value in code.co_consts:
        if isinstance(value, CodeType):
            yield from _walk_code(value)


def _replace_constants(code: CodeType, replacements: dict[str, Any]) -> CodeType:
    def replace(value: Any) -> object:
        if isinstance(value, CodeType):
            return _replace_constants(value, replacements)
        return replacements.get(value, value)

    return code.replace(co_consts=tuple(map(replace, code.co_consts)))
