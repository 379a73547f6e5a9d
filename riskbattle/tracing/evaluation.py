"""The stages of an expression's evaluation: `a > b`, then `4 > 4`, then `False`.

Each stage replaces one more level of subexpressions by their values, innermost first. A stage is
made by editing the syntax tree, so that `ast.unparse` supplies the parentheses.
"""

import ast
import re
from collections.abc import Mapping
from functools import lru_cache
from typing import Any, NamedTuple

from riskbattle.tracing.values import NO_VALUE, format_snapshot

HIDDEN = object()  # the value of a function or a module, which is displayed as its source
SHORT_CIRCUIT_NODES = (ast.BoolOp, ast.IfExp, ast.Compare)  # these can skip an operand

# Control characters delimit the segments in unparsed code. A value's repr never contains them.
VALUE_START = "\x01"
SKIPPED_START = "\x02"
SEGMENT_END = "\x03"
# One segment. In "\x014\x03 > b" there are two: the value "4" and the code " > b".
SEGMENT = re.compile(
    f"{VALUE_START}(?P<value>.*?){SEGMENT_END}"
    f"|{SKIPPED_START}(?P<skipped>.*?){SEGMENT_END}"
    f"|(?P<code>[^{VALUE_START}{SKIPPED_START}]+)"
)
# A number that needs parentheses, as in (-1) ** 2 and (5).bit_length().
AMBIGUOUS_NUMBER = re.compile(
    rf"{VALUE_START}-[^{SEGMENT_END}]*{SEGMENT_END}(?= \*\*)"
    rf"|{VALUE_START}[-\d][^{SEGMENT_END}]*{SEGMENT_END}(?=\.)"
)

_format_source = lru_cache(ast.unparse)  # a loop shows the same nodes many times


class Segment(NamedTuple):
    """A part of a stage's text. `kind` is "code", "value" or "skipped"."""

    kind: str
    text: str


type Stage = list[Segment]


def list_stages(root: ast.expr, values: Mapping[ast.AST, Any]) -> list[Stage]:
    """Return the stages of `root`, from its source to its result. Return [] if there is only one.

    `values` has a snapshot for each node that was evaluated.
    """
    value_texts = _format_values(values)
    levels: dict[ast.AST, int] = {}
    level_count = _assign_levels(root, value_texts, levels)

    source = _format_source(root)
    stages_by_text = {source: [Segment("code", source)]}
    for level in range(1, level_count + 1):
        replacements = {node: value_texts[node] for node in levels if levels[node] <= level}
        stage = _split_segments(ast.unparse(_substitute_values(root, replacements, values)))
        stages_by_text.setdefault(format_stage(stage), stage)  # a repeated stage is left out
    if len(stages_by_text) == 1:
        return []
    return list(stages_by_text.values())


def format_stage(stage: Stage) -> str:
    """Return `stage` as plain text."""
    texts = []
    for segment in stage:
        texts.append(f"[skipped: {segment.text}]" if segment.kind == "skipped" else segment.text)
    return "".join(texts)


def _format_values(values: Mapping[ast.AST, Any]) -> dict[ast.AST, str]:
    """Return the text of each of `values` that can replace its node."""
    value_texts = {}
    for node, value in values.items():
        if value not in (HIDDEN, NO_VALUE) and not isinstance(node, ast.Constant):
            value_texts[node] = format_snapshot(value)
    for node in values:
        match node:
            case ast.Compare(left, [ast.Is() | ast.IsNot()], [right]) if right in value_texts:
                # `[1] is [1]` would hide whether the operands are one object.
                value_texts.pop(left, None)
                del value_texts[right]
    return value_texts


def _assign_levels(
    node: ast.AST, value_texts: dict[ast.AST, str], levels: dict[ast.AST, int]
) -> int:
    """Store in `levels` the stage at which each node gets its value. Return the last stage."""
    level = 0
    for child in ast.iter_child_nodes(node):
        level = max(level, _assign_levels(child, value_texts, levels))
    if node in value_texts:
        level += 1
        levels[node] = level
    return level


def _substitute_values(
    node: Any,
    replacements: dict[ast.AST, str],
    evaluated: Mapping[ast.AST, Any],
    may_be_skipped: bool = False,
) -> Any:
    """Return a copy of `node` with `replacements`, and with skipped operands marked."""
    if isinstance(node, list):
        return [_substitute_values(item, replacements, evaluated, may_be_skipped) for item in node]
    if not isinstance(node, ast.expr | ast.keyword):
        return node
    if node in replacements:
        return ast.Name(VALUE_START + replacements[node] + SEGMENT_END)
    if may_be_skipped and node not in evaluated:
        return ast.Name(SKIPPED_START + _format_source(node) + SEGMENT_END)

    may_skip_children = node in evaluated and isinstance(node, SHORT_CIRCUIT_NODES)
    fields = {}
    for name, child in ast.iter_fields(node):
        fields[name] = _substitute_values(child, replacements, evaluated, may_skip_children)
    return type(node)(**fields)


def _split_segments(delimited_text: str) -> Stage:
    delimited_text = AMBIGUOUS_NUMBER.sub(r"(\g<0>)", delimited_text)
    segments = []
    for match in SEGMENT.finditer(delimited_text):
        kind = str(match.lastgroup)
        segments.append(Segment(kind, match[kind]))
    return segments
