"""The table of failing inputs under a verdict."""

from itertools import combinations_with_replacement, product

from bs4 import BeautifulSoup

from riskbattle.classroom.checks.input_grid import render_input_grid
from riskbattle.classroom.checks.utility_exercises import FACES

TWO_DICE = list(product(FACES, repeat=2))
THREE_DICE = list(product(FACES, repeat=3))
HANDS = [(high, low) for low, high in combinations_with_replacement(FACES, 2)]
BATTLES = [attacker + defender for attacker, defender in product(HANDS, HANDS)]


def read_cells(inputs, is_failing):
    """Return the text of each cell, by the labels of its row and its column."""
    html = render_input_grid(inputs, [dice for dice in inputs if is_failing(*dice)])
    header, *rows = map(read_row, BeautifulSoup(html, "html.parser").select("tr"))
    cells = {}
    for row_label, *texts in rows:
        for column_label, text in zip(header[1:], texts):
            cells[row_label, column_label] = text
    return cells


def read_row(row):
    return [" ".join(cell.text.split()) for cell in row.children]


def list_failing(cells):
    return {labels: text for labels, text in cells.items() if "✗" in text}


def test_two_dice_have_a_cell_for_each_input():
    cells = read_cells(TWO_DICE, lambda a, b: a == b or (a, b) == (1, 6))
    expected = [(face, face) for face in FACES] + [(1, 6)]
    assert list_failing(cells) == {(f"first die {a}", f"second die {b}"): "✗" for a, b in expected}
    assert list(cells.values()).count("✓") == 36 - 7


def test_three_dice_are_grouped_by_their_order():
    cells = read_cells(TWO_DICE + THREE_DICE, lambda a, b, c=0: a == b > c or a > c > b > 0)
    assert list_failing(cells) == {
        ("first die == second", "no third die"): "✗ 6 of 6, such as (1, 1)",
        ("first die == second", "third die below both"): "✗ 15 of 15, such as (2, 2, 1)",
        ("first die > second", "third die between"): "✗ 20 of 20, such as (3, 1, 2)",
    }
    assert cells["first die == second", "third die between"] == ""  # no such input exists


def test_battles_are_grouped_by_who_wins_each_pair():
    cells = read_cells(BATTLES, lambda a1, a2, d1, d2: a1 == d1)
    failing = list_failing(cells)
    assert len(cells) == 9
    assert len(failing) == 3
    assert {row for row, _ in failing} == {"highest dice: attacker == defender"}
    assert sum(int(text.split()[1]) for text in failing.values()) == 91


def test_partly_failing_group_gives_its_count_and_an_example():
    cells = read_cells(BATTLES, lambda *dice: dice == (6, 1, 6, 1))
    assert list(list_failing(cells).values()) == ["✗ 1 of 21, such as (6, 1, 6, 1)"]
