"""A small table that groups the inputs of a dice function by kind, and marks the failing ones."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from typing import NamedTuple

from markupsafe import Markup

from riskbattle.common.formatting import render_html, render_table

type Dice = tuple[int, ...]

STYLE = """.rb-grid :is(td, th) { padding: 3px 10px; font-size: 14px; white-space: pre-line;
text-align: center !important; } .rb-grid td:has(b) { background: #CC79A760; }"""


class _Cell(NamedTuple):
    row_label: str
    column_label: str


def render_input_grid(inputs: Sequence[Dice], failing_inputs: Collection[Dice]) -> Markup:
    """Return a table of `inputs`, in which each group that has `failing_inputs` is marked.

    An input is two or three dice, or the four that `battle_score` takes.
    """
    max_die_count = max(map(len, inputs))
    groups: dict[_Cell, list[Dice]] = defaultdict(list)
    for dice in inputs:
        groups[_find_cell(dice, max_die_count)].append(dice)
    row_labels = sorted({cell.row_label for cell in groups})
    column_labels = sorted({cell.column_label for cell in groups})

    failing_set = set(failing_inputs)
    rows = []
    for row_label in row_labels:
        row_groups = [groups[_Cell(row_label, column_label)] for column_label in column_labels]
        rows.append([row_label, *(_render_group(group, failing_set) for group in row_groups)])
    table = render_table(["✓ right, ✗ wrong", *column_labels], rows)
    return render_html(t'<div class="rb-grid"><style>{STYLE}</style>{table}</div>')


def _find_cell(dice: Dice, max_die_count: int) -> _Cell:
    if max_die_count == 2:
        return _Cell(f"first die {dice[0]}", f"second\ndie {dice[1]}")
    if max_die_count == 3:
        return _Cell(f"first die {_get_operator(dice[0], dice[1])} second", _label_third_die(dice))
    attacker_highest, attacker_second, defender_highest, defender_second = dice
    highest_operator = _get_operator(attacker_highest, defender_highest)
    second_operator = _get_operator(attacker_second, defender_second)
    return _Cell(
        f"highest dice:\nattacker {highest_operator} defender",
        f"second-highest dice:\nattacker {second_operator} defender",
    )


def _label_third_die(dice: Dice) -> str:
    if len(dice) == 2:
        return "no third die"
    *others, third = dice
    if third in others:
        return "third die\nequals one"
    if third < min(others):
        return "third die\nbelow both"
    if third > max(others):
        return "third die\nover both"
    return "third die\nbetween"


def _get_operator(left: int, right: int) -> str:
    if left < right:
        return "<"
    if left > right:
        return ">"
    return "=="


def _render_group(group: list[Dice], failing_inputs: set[Dice]) -> str:
    if not group:
        return ""
    failing_group = [dice for dice in group if dice in failing_inputs]
    if not failing_group:
        return "✓"
    if len(group) == 1:
        return Markup("<b>✗</b>")
    example = failing_group[0]
    return render_html(t"<b>✗</b> {len(failing_group)} of {len(group)},\nsuch as {example}")
