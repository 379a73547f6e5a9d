"""Rewrites a syntax tree so that it reports each statement and each expression's value.

sys.monitoring gives offsets and never values, so the code has to report its own. For example,
`total = a + 1` becomes, in outline:

    probe.begin_step(statement)
    total = probe.record_value(node, probe.record_value(node, a) + probe.record_value(node, 1))
    probe.end_step(statement)

Each `record_value` returns its argument, so the order of evaluation is unchanged. A tree can hold
only literals, so `probe` and each node are placeholder strings until the tree has been compiled.
"""

import ast
from typing import Any

PROBE_PLACEHOLDER = "<riskbattle probe>"
# These are recorded as one value, since their parts run many times, later or in another frame.
OPAQUE_NODES = (
    ast.ListComp,
    ast.SetComp,
    ast.DictComp,
    ast.GeneratorExp,
    ast.Lambda,
    ast.TemplateStr,
)
# These have no value of their own, so only their parts are recorded.
VALUELESS_NODES = (ast.keyword, ast.Starred, ast.Slice, ast.FormattedValue)


def insert_probes(tree: ast.Module) -> None:
    """Add calls of the probe to `tree`, in place."""
    _ProbeInserter(assign_placeholders(tree)).visit(tree)
    ast.fix_missing_locations(tree)


def assign_placeholders(tree: ast.AST) -> dict[ast.AST, str]:
    """Return a placeholder for each node of `tree`. Trees of equal source get equal ones."""
    return {node: f"<riskbattle node {index}>" for index, node in enumerate(ast.walk(tree))}


class _ProbeInserter(ast.NodeTransformer):
    def __init__(self, placeholders: dict[ast.AST, str]) -> None:
        self._placeholders = placeholders

    def visit(self, node: Any) -> Any:
        """Return the statements that replace `node`, after replacing those nested in it."""
        self.generic_visit(node)
        match node:
            case ast.Expr(ast.Constant()) | ast.ImportFrom("__future__"):
                return node  # a docstring and a future import must stay first
            case ast.Global() | ast.Nonlocal() | ast.Try() | ast.TryStar():
                return node
            case ast.If() | ast.While() | ast.Assert():
                return self._wrap_condition(node)
            case ast.ExceptHandler():
                node.body.insert(0, self._create_end(node))
                return node
            case ast.With() | ast.For() | ast.Match():
                return [self._create_begin(node), self._wrap_header(node)]
            case ast.Break() | ast.Continue():
                return [self._create_end(node), node]  # nothing after the jump would run
            case ast.stmt():
                return self._wrap_simple_statement(node)
        return node

    def _wrap_simple_statement(self, node: Any) -> list[ast.stmt]:
        if getattr(node, "value", None) is not None:
            node.value = self._wrap_expression(node.value)
        return [self._create_begin(node), node, self._create_end(node)]

    def _wrap_condition(self, node: ast.If | ast.While | ast.Assert) -> ast.stmt:
        """Make the test `begin_step() or end_condition(test)`, so that each iteration is a step."""
        begin = self._create_call("begin_step", node)
        test = self._wrap_expression(node.test, is_condition=True)
        end = self._create_call("end_condition", node, test)
        node.test = ast.BoolOp(ast.Or(), [begin, end])
        return node

    def _wrap_header(self, node: ast.With | ast.For | ast.Match) -> ast.stmt:
        """Make the step of `node` end after its header, and before its body."""
        match node:
            case ast.With():
                node.body.insert(0, self._create_end(node))
            case ast.For():
                node.iter = self._wrap_expression(node.iter)
                node.body.insert(0, self._create_end(node, note="starts an iteration"))
                node.orelse.insert(0, self._create_end(node, note="the loop ends"))
            case ast.Match():
                subject = self._wrap_expression(node.subject)
                node.subject = self._create_call("end_step", node, ast.Constant(""), subject)
        return node

    def _wrap_expression(self, node: Any, is_condition: bool = False) -> Any:
        """Wrap `node` and its parts. A condition's wrapper returns a bool, to test it only once."""
        if not isinstance(node, OPAQUE_NODES):
            self._wrap_children(node, is_condition)
        if isinstance(node, VALUELESS_NODES):
            return node
        method = "record_condition" if is_condition else "record_value"
        return self._create_call(method, node, node)

    def _wrap_children(self, node: ast.AST, is_condition: bool = False) -> None:
        for field, child in ast.iter_fields(node):
            is_child_condition = field == "test" or _tests_operands(node, is_condition)
            if isinstance(child, list) and field != "ops":
                for index, item in enumerate(child):
                    if item is not None:  # the key of `**other` in a dict display is None
                        child[index] = self._wrap_expression(item, is_child_condition)
            elif _is_displayed_as_source(node, field, child):
                self._wrap_children(child)
            elif isinstance(child, ast.expr):
                setattr(node, field, self._wrap_expression(child, is_child_condition))

    def _create_begin(self, node: Any) -> ast.stmt:
        call = self._create_call("begin_step", node)
        return ast.copy_location(ast.Expr(call), node)

    def _create_end(self, node: Any, note: str = "") -> ast.stmt:
        call = self._create_call("end_step", node, ast.Constant(note))
        return ast.copy_location(ast.Expr(call), node)

    def _create_call(self, method: str, node: Any, *arguments: ast.expr) -> ast.expr:
        """Return the expression `probe.method(node, *arguments)`."""
        function = ast.Attribute(ast.Constant(PROBE_PLACEHOLDER), method)
        call = ast.Call(function, [ast.Constant(self._placeholders[node]), *arguments])
        return ast.copy_location(call, node)


def _tests_operands(node: ast.AST, is_condition: bool) -> bool:
    """Return whether only the truth of the operands of `node` is used."""
    if isinstance(node, ast.UnaryOp) and isinstance(node.op, ast.Not):
        return True
    return is_condition and isinstance(node, ast.BoolOp | ast.IfExp)


def _is_displayed_as_source(parent: ast.AST, field: str, child: object) -> bool:
    """Return whether `child` is never replaced by its value, like `dice` in `dice[i]`."""
    is_receiver = field == "value" and isinstance(parent, ast.Attribute | ast.Subscript)
    if field == "func" or is_receiver:
        return isinstance(child, ast.Name | ast.Attribute)
    return field in ("target", "format_spec") and child is not None
