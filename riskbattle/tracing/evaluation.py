"""The stages of an expression's evaluation: `a > b`, then `4 > 4`, then `False`."""

import ast
import copy
import re
from collections.abc import Mapping, Set
from typing import Any, Literal

from riskbattle.tracing.values import format_snapshot

HIDDEN = object()  # the value of an expression that is displayed as its source, such as a function

type Segment = tuple[Literal["code", "value", "skipped"], str]
type Stage = list[Segment]

# Control characters delimit segments in unparsed code, where repr has escaped any others.
VALUE, SKIPPED, END = "\x01", "\x02", "\x03"
SEGMENT = re.compile(f"([{VALUE}{SKIPPED}])(.*?){END}|([^{VALUE}{SKIPPED}]+)")


def list_stages(
    root: ast.expr, values: Mapping[ast.AST, Any], recorded: Set[ast.AST]
) -> list[Stage]:
    """Return `root` with its parts replaced by the snapshots in `values`, the innermost first.

    A `recorded` part that has no value, inside a part that has one, was skipped.
    """
    heights: dict[ast.AST, int] = {}
    texts = {node: format_snapshot(value) for node, value in values.items() if value is not HIDDEN}

    def measure_height(node: ast.AST) -> int:
        below = max(map(measure_height, ast.iter_child_nodes(node)), default=0)
        is_replaced = node in texts and not isinstance(node, ast.Constant)
        heights[node] = below + is_replaced
        return heights[node]

    def substitute(node: Any, level: int, is_parent_done: bool) -> Any:
        if isinstance(node, list):
            return [substitute(item, level, is_parent_done) for item in node]
        if not isinstance(node, ast.expr | ast.keyword):
            return node
        if node in texts and heights[node] <= level:
            return ast.Name(VALUE + texts[node] + END)
        if is_parent_done and node in recorded and node not in values:
            return ast.Name(SKIPPED + ast.unparse(node) + END)
        clone = copy.copy(node)
        for field, child in ast.iter_fields(node):
            setattr(clone, field, substitute(child, level, is_parent_done or node in values))
        match clone:
            case ast.BinOp(ast.Name(base), ast.Pow()) if base.startswith(VALUE + "-"):
                clone.left = ast.Name(f"({base})")
        return clone

    stages: dict[str, Stage] = {(source := ast.unparse(root)): [("code", source)]}
    for level in range(1, measure_height(root) + 1):
        stage: Stage = [
            ("code", code) if code else ("value" if marker == VALUE else "skipped", text)
            for marker, text, code in SEGMENT.findall(ast.unparse(substitute(root, level, False)))
        ]
        stages.setdefault(format_stage(stage), stage)
    return list(stages.values()) if len(stages) > 1 else []


def format_stage(stage: Stage) -> str:
    return "".join(f"[skipped: {text}]" if kind == "skipped" else text for kind, text in stage)
