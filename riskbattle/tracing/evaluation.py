"""The stages of an expression's evaluation: `a > b`, then `4 > 4`, then `False`."""

import ast
import re
from collections.abc import Mapping
from functools import lru_cache
from typing import Any

from riskbattle.tracing.values import NO_VALUE, format_snapshot

HIDDEN = object()  # the value of a function or a module, which is displayed as its source

type Stage = list[tuple[Any, str]]  # segments: "code", "value" or "skipped", and the text

# Control characters delimit segments in unparsed code, where repr has escaped any others.
VALUE, SKIPPED, END = "\x01", "\x02", "\x03"
SEGMENT = re.compile("\x01(?P<value>.*?)\x03|\x02(?P<skipped>.*?)\x03|(?P<code>[^\x01\x02]+)")
# These numbers need parentheses: (-1) ** 2, and (5).bit_length().
AMBIGUOUS_NUMBER = re.compile(r"\x01-[^\x03]*\x03(?= \*\*)|\x01[-\d][^\x03]*\x03(?=\.)")

_format_source = lru_cache(ast.unparse)  # a loop shows the same nodes many times


def list_stages(root: ast.expr, values: Mapping[ast.AST, Any]) -> list[Stage]:
    """Return `root` with its parts replaced by the snapshots in `values`, the innermost first."""
    texts = {
        node: format_snapshot(value)
        for node, value in values.items()
        if value not in (HIDDEN, NO_VALUE) and not isinstance(node, ast.Constant)
    }
    for node in values:
        match node:
            case ast.Compare(left, [ast.Is() | ast.IsNot()], [right]) if right in texts:
                texts.pop(left, None)  # equal texts need not be one object
                del texts[right]
    heights: dict[ast.AST, int] = {}

    def measure_height(node: ast.AST) -> int:
        below = max(map(measure_height, ast.iter_child_nodes(node)), default=0)
        heights[node] = below + (node in texts)
        return heights[node]

    def substitute(node: Any, level: int, may_be_skipped: bool = False) -> Any:
        if isinstance(node, list):
            return [substitute(item, level, may_be_skipped) for item in node]
        if not isinstance(node, ast.expr | ast.keyword):
            return node
        if node in texts and heights[node] <= level:
            return ast.Name(VALUE + texts[node] + END)
        if may_be_skipped and node not in values:
            return ast.Name(SKIPPED + _format_source(node) + END)
        may_skip = node in values and isinstance(node, ast.BoolOp | ast.IfExp | ast.Compare)
        fields = {name: substitute(child, level, may_skip) for name, child in ast.iter_fields(node)}
        return type(node)(**fields)

    stages: dict[str, Stage] = {(source := _format_source(root)): [("code", source)]}
    for level in range(1, measure_height(root) + 1):
        text = AMBIGUOUS_NUMBER.sub(r"(\g<0>)", ast.unparse(substitute(root, level)))
        stage: Stage = [
            (match.lastgroup, match[match.lastindex or 0]) for match in SEGMENT.finditer(text)
        ]
        stages.setdefault(format_stage(stage), stage)
    return list(stages.values()) if len(stages) > 1 else []


def format_stage(stage: Stage) -> str:
    return "".join(f"[skipped: {text}]" if kind == "skipped" else text for kind, text in stage)
