"""Recompiling a student's functions so that they report each statement and expression value.

sys.monitoring gives offsets and never values, so each expression `e` becomes
`probe.record(index, e)`, which returns its argument. Evaluation order is unchanged.
"""

import ast
import dis
import gc
import inspect
import linecache
import warnings
from collections.abc import Callable, Iterable, Iterator
from functools import lru_cache
from types import CodeType, FunctionType
from typing import Any, NamedTuple

from riskbattle.tracing.introspection import Allowlist

PROBE_PLACEHOLDER = "<riskbattle probe>"  # a constant, replaced by the probe after compilation
# These are recorded as one value, since their parts run many times or in another frame.
OPAQUE = ast.ListComp, ast.SetComp, ast.DictComp, ast.JoinedStr, ast.TemplateStr
UNRECORDED = ast.Lambda, ast.GeneratorExp, ast.Slice


class SourceFile(NamedTuple):
    """The syntax tree of a file or cell. An instrumented call passes an index into `nodes`."""

    nodes: list[ast.AST]
    recorded: set[ast.AST]  # the expressions that report their value
    original: dict[tuple[str, int], CodeType]  # by name and first line
    instrumented: dict[tuple[str, int], CodeType]


def get_expression(statement: ast.AST | None) -> ast.expr | None:
    """Return the expression whose evaluation is shown for `statement`."""
    fields = (getattr(statement, name, None) for name in ("test", "iter", "subject", "value"))
    return next((field for field in fields if isinstance(field, ast.expr)), None)


def instrument_function(
    function: FunctionType, create_probe: Callable[[SourceFile], object]
) -> CodeType | None:
    """Return instrumented code for `function`, or None if its source is missing or has changed."""
    code = function.__code__
    linecache.checkcache(code.co_filename)
    source = _compile_file("".join(linecache.getlines(code.co_filename)), code.co_filename)
    key = code.co_qualname, code.co_firstlineno
    if not source or key not in source.original or code.co_name == "<lambda>":
        return None
    if _get_fingerprint(source.original[key]) != _get_fingerprint(code):
        return None
    return _bind_probe(source.instrumented[key], create_probe(source))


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
        elif isinstance(value, staticmethod | classmethod) or inspect.ismethod(value):
            pending.append(value.__func__)
        else:
            pending += [type(value), inspect.getattr_static(value, "__wrapped__", None)]


class _Instrumenter:
    def __init__(self, tree: ast.AST) -> None:
        self.indices = {node: index for index, node in enumerate(ast.walk(tree))}
        self.recorded: set[int] = set()
        for node in self.indices:
            if isinstance(node, ast.FunctionDef):
                start = 0 if ast.get_docstring(node) is None else 1
                node.body[start:] = self.rewrite_block(node.body[start:])
        ast.fix_missing_locations(tree)

    def create_call(self, method: str, node: Any, *arguments: ast.expr) -> ast.expr:
        function = ast.Attribute(ast.Constant(PROBE_PLACEHOLDER), method, ast.Load())
        call = ast.Call(function, [ast.Constant(self.indices[node]), *arguments])
        return ast.copy_location(call, node)

    def create_statement(self, method: str, node: Any) -> ast.stmt:
        return ast.copy_location(ast.Expr(self.create_call(method, node)), node)

    def rewrite_block(self, block: list[Any]) -> list[ast.stmt]:
        return [part for statement in block for part in self.rewrite_statement(statement)]

    def rewrite_statement(self, node: Any) -> list[ast.stmt]:
        begin, end = self.create_statement("begin", node), self.create_statement("end", node)
        if not isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef):
            for part in node, *getattr(node, "handlers", ()), *getattr(node, "cases", ()):
                for field in "body", "orelse", "finalbody":
                    if hasattr(part, field):
                        setattr(part, field, self.rewrite_block(getattr(part, field)))
        match node:
            case ast.If() | ast.While():
                test = self.create_call("decide", node, self.rewrite(node.test, is_condition=True))
                node.test = ast.BoolOp(ast.Or(), [self.create_call("begin", node), test])
                return [node]
            case ast.For():
                node.iter = self.rewrite(node.iter)
                node.body.insert(0, self.create_statement("iterate", node))
                node.orelse.insert(0, self.create_statement("exhaust", node))
            case ast.Match():
                node.subject = self.create_call("end", node, self.rewrite(node.subject))
            case ast.With():
                node.body.insert(0, end)
            case ast.Try() | ast.TryStar():
                for handler in node.handlers:
                    handler.body.insert(0, self.create_statement("end", handler))
                return [node]
            case ast.Global() | ast.Nonlocal():
                return [node]
            case ast.Break() | ast.Continue():
                return [end, node]
            case _:
                if getattr(node, "value", None) and not isinstance(node, ast.TypeAlias):
                    node.value = self.rewrite(node.value)
                return [begin, node, end]
        return [begin, node]

    def rewrite(self, node: Any, is_condition: bool = False, parent: object = None) -> Any:
        """Wrap `node` and its parts. A condition's wrapper returns a bool, to test it only once."""
        is_optional = isinstance(parent, ast.BoolOp | ast.IfExp)
        if isinstance(node, UNRECORDED) or (isinstance(node, ast.Constant) and not is_optional):
            return node
        if isinstance(getattr(node, "ctx", None), ast.Store):
            return node
        if not isinstance(node, OPAQUE):
            self.rewrite_children(node, is_condition)
        if isinstance(node, ast.Starred) or not isinstance(node, ast.expr):
            return node
        self.recorded.add(self.indices[node])
        return self.create_call("test" if is_condition else "record", node, node)

    def rewrite_children(self, node: ast.AST, is_condition: bool) -> None:
        is_not = isinstance(getattr(node, "op", None), ast.Not)
        passes_condition = is_not or (is_condition and isinstance(node, ast.BoolOp | ast.IfExp))
        for field, child in ast.iter_fields(node):
            is_receiver = field == "value" and isinstance(node, ast.Attribute | ast.Subscript)
            is_test = passes_condition or field == "test"
            if isinstance(child, list):
                child[:] = [item and self.rewrite(item, is_test, node) for item in child]
            elif (field == "func" or is_receiver) and isinstance(child, ast.Name | ast.Attribute):
                self.rewrite_children(child, False)  # `dice[i]` shows as `dice[0]`, then its value
            elif isinstance(child, ast.expr):
                setattr(node, field, self.rewrite(child, is_test, node))


@lru_cache(maxsize=32)
def _compile_file(text: str, filename: str) -> SourceFile | None:
    def compile_tree(tree: ast.Module) -> dict[tuple[str, int], CodeType]:
        module = compile(tree, filename, "exec", ast.PyCF_ALLOW_TOP_LEVEL_AWAIT, dont_inherit=True)
        return {(code.co_qualname, code.co_firstlineno): code for code in _walk_code(module)}

    with warnings.catch_warnings(action="ignore", category=SyntaxWarning):
        try:
            tree, copy = ast.parse(text), ast.parse(text)
            original = compile_tree(tree)
        except SyntaxError:  # a cell that holds a magic, or a file edited since its import
            return None
        nodes = list(ast.walk(tree))
        recorded = {nodes[index] for index in _Instrumenter(copy).recorded}
        return SourceFile(nodes, recorded, original, compile_tree(copy))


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


def _bind_probe(code: CodeType, probe: object) -> CodeType:
    def bind_constant(value: object) -> object:
        if isinstance(value, CodeType):
            return _bind_probe(value, probe)
        return probe if value == PROBE_PLACEHOLDER else value

    return code.replace(co_consts=tuple(map(bind_constant, code.co_consts)))
