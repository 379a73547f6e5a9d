"""A small table that groups the inputs of a dice function by kind, and marks the failing ones."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any

from markupsafe import Markup

from riskbattle.common.formatting import render_html, render_table

type Dice = tuple[Any, ...]

FACES = range(1, 7)
STYLE = """.rb-grid :is(td, th) { padding: 3px 10px; font-size: 14px; white-space: pre-line;
text-align: center !important; } .rb-grid td:has(b) { background: #CC79A760; }"""


def render_input_grid(inputs: Sequence[Dice], failing_inputs: Sequence[Dice]) -> Markup:
    """Render `inputs` of two or three dice, or of the four that `battle_score` takes."""
    groups, arity, failing = defaultdict(list), max(map(len, inputs)), set(failing_inputs)
    for dice in inputs:
        groups[_classify_input(dice, arity)].append(dice)
    rows, columns = (sorted(set(labels)) for labels in zip(*groups))
    body = [[row, *(_render_group(groups[row, key], failing) for key in columns)] for row in rows]
    table = render_table(["✓ right, ✗ wrong", *columns], body)
    return render_html(t'<div class="rb-grid"><style>{STYLE}</style>{table}</div>')


def _classify_input(dice: Dice, arity: int) -> tuple[str, str]:
    """Return the labels of the row and the column that `dice` belongs to."""
    a, b, *rest = dice
    if arity == 2:
        return f"first die {a}", f"second\ndie {b}"
    if arity == 4:
        return (
            f"highest dice:\nattacker {_compare_dice(a, rest[0])} defender",
            f"second-highest dice:\nattacker {_compare_dice(b, rest[1])} defender",
        )
    column = "no third die"
    if rest:
        position = ("below both", "between", "over both")[(rest[0] > a) + (rest[0] > b)]
        column = f"third die\n{'equals one' if rest[0] in (a, b) else position}"
    return f"first die {_compare_dice(a, b)} second", column


def _compare_dice(left: int, right: int) -> str:
    return "<" if left < right else ">" if left > right else "=="


def _render_group(group: list[Dice], failing: set[Dice]) -> str:
    wrong = [dice for dice in group if dice in failing]
    if not wrong:
        return "✓" if group else ""
    detail = f" {len(wrong)} of {len(group)},\nsuch as {wrong[0]}" if len(group) > 1 else ""
    return render_html(t"<b>✗</b>{detail}")
