"""The dice of one battle, sorted and paired."""

from collections.abc import Sequence, Sized
from typing import NamedTuple

from matplotlib.axes import Axes
from matplotlib.lines import Line2D
from matplotlib.patches import FancyBboxPatch

from riskbattle.charts import style
from riskbattle.charts.figures import set_alt_text, use_axes
from riskbattle.common.validation import validate_integer, validate_type
from riskbattle.odds import Rules, compare_pairs, validate_rules

# The pips of each face, as cells of a 3 x 3 grid that is numbered row by row from 0.
PIP_CELLS = {
    1: [4],
    2: [0, 8],
    3: [0, 4, 8],
    4: [0, 2, 6, 8],
    5: [0, 2, 4, 6, 8],
    6: [0, 2, 3, 5, 6, 8],
}
MAX_SIDES_WITH_PIPS = 6  # a die with more sides shows a numeral
PIP_SPACING = 0.29
COLUMN_SPACING = 2.6
ATTACKER_Y = 1.2
DEFENDER_Y = -1.2
UNUSED_DIE_COLOUR = "#999999"
SIDE_COLOURS = {"attacker": style.ATTACKER_COLOUR, "defender": style.DEFENDER_COLOUR}


class Pair(NamedTuple):
    """Two dice that are compared with each other."""

    attacker_die: int
    defender_die: int
    winner: str  # "attacker" or "defender"


def battle_dice(
    attacker: Sequence[int],
    defender: Sequence[int],
    ax: Axes | None = None,
    *,
    rules: Rules = Rules(),
) -> Axes:
    """Plot the dice in `attacker` and `defender`, with the winner of each pair under `rules`.

    Draw on `ax`, or on a new figure. Return the axes.
    """
    validate_rules(rules)
    attacker = _validate_dice("attacker", attacker, rules.attacker_dice, rules.attacker_sides)
    defender = _validate_dice("defender", defender, rules.defender_dice, rules.defender_sides)
    with use_axes(ax, height=2.8) as ax:
        draw_dice_background(ax, list_pair_winners(attacker, defender, rules), rules)
        draw_dice(ax, attacker, defender, rules)
    set_alt_text(ax, describe_dice(attacker, defender, rules))
    return ax


def list_pair_winners(
    attacker: Sequence[int], defender: Sequence[int], rules: Rules = Rules()
) -> tuple[str, ...]:
    """Return the side that wins each pair of the dice `attacker` and `defender` under `rules`.

    >>> list_pair_winners([4, 3, 4], [2, 4])
    ('defender', 'attacker')
    """
    return tuple(pair.winner for pair in _list_pairs(attacker, defender, rules))


def draw_dice_background(ax: Axes, winners: tuple[str, ...], rules: Rules = Rules()) -> None:
    """Draw on `ax` all that depends only on `rules` and on the `winners` of the pairs.

    That is most of the text, which is the slowest part of the chart to render.
    """
    ax.set_axis_off()
    right = COLUMN_SPACING * (max(rules.attacker_dice, 3) - 0.5)
    ax.set(xlim=(-3.3, right), ylim=(-2.6, 1.85), aspect="equal")
    style.draw_text(ax, -1.2, ATTACKER_Y, "attacker", ha="right", fontsize=style.FONT_SIZE + 2)
    style.draw_text(ax, -1.2, DEFENDER_Y, "defender", ha="right", fontsize=style.FONT_SIZE + 2)

    for column, winner in enumerate(winners):
        x = column * COLUMN_SPACING
        # Two line segments join the dice of a pair, one above the pair's label and one below it.
        colour = SIDE_COLOURS[winner]
        ax.vlines([x, x], ymin=[0.44, -0.7], ymax=[0.7, -0.48], color=colour, linewidth=3, zorder=0)
        style.draw_text(ax, x, -0.24, f"to {winner}", ha="center")

    column_count = max(rules.attacker_dice, rules.defender_dice)
    for column in range(rules.pairs, column_count):
        style.draw_text(ax, column * COLUMN_SPACING, 0, "not used", ha="center")

    caption = _describe_outcome(winners)
    style.draw_text(ax, 0.5, 0.06, caption, ha="center", weight="bold", transform=ax.transAxes)


def draw_dice(
    ax: Axes, attacker: Sequence[int], defender: Sequence[int], rules: Rules = Rules()
) -> None:
    """Draw the dice `attacker` and `defender` on `ax`, and each comparison that `rules` makes."""
    _draw_hand(ax, attacker, rules.attacker_sides, rules.pairs, ATTACKER_Y, style.ATTACKER_COLOUR)
    _draw_hand(ax, defender, rules.defender_sides, rules.pairs, DEFENDER_Y, style.DEFENDER_COLOUR)
    for column, pair in enumerate(_list_pairs(attacker, defender, rules)):
        style.draw_text(ax, column * COLUMN_SPACING, 0.2, _format_comparison(pair), ha="center")


def describe_dice(attacker: Sequence[int], defender: Sequence[int], rules: Rules = Rules()) -> str:
    """Return the alt text for the dice `attacker` and `defender` under `rules`."""
    attacker_text = ", ".join(str(die) for die in attacker)
    defender_text = ", ".join(str(die) for die in defender)
    pairs = _list_pairs(attacker, defender, rules)
    pair_texts = [f"{_format_comparison(pair)}, won by the {pair.winner}" for pair in pairs]
    outcome = _describe_outcome([pair.winner for pair in pairs])
    return (
        f"Dice: {attacker_text} against {defender_text}. Pairs: {'; '.join(pair_texts)}. {outcome}."
    )


def _validate_dice(name: str, dice: Sequence[int], dice_count: int, side_count: int) -> list[int]:
    validate_type(name, dice, Sized, "a list of dice, such as [3, 5]")
    if len(dice) != dice_count:
        raise ValueError(f"{name} must hold {dice_count} dice under these rules, not {len(dice)}")
    return [validate_integer(f"each die in {name}", die, 1, side_count) for die in dice]


def _list_pairs(attacker: Sequence[int], defender: Sequence[int], rules: Rules) -> list[Pair]:
    attacker = sorted(attacker, reverse=True)
    defender = sorted(defender, reverse=True)
    pairs = []
    for index, attacker_wins in enumerate(compare_pairs(attacker, defender, rules)):
        winner = "attacker" if attacker_wins else "defender"
        pairs.append(Pair(attacker[index], defender[index], winner))
    return pairs


def _format_comparison(pair: Pair) -> str:
    if pair.attacker_die > pair.defender_die:
        operator = ">"
    elif pair.attacker_die < pair.defender_die:
        operator = "<"
    else:
        operator = "="
    return f"{pair.attacker_die} {operator} {pair.defender_die}"


def _describe_outcome(winners: Sequence[str]) -> str:
    armies = "1 army" if len(winners) == 1 else f"{len(winners)} armies"
    if "defender" not in winners:
        return f"Attacker wins: defender loses {armies}"
    if "attacker" not in winners:
        return f"Defender wins: attacker loses {armies}"
    return "Tie: each side loses 1 army"


def _draw_hand(
    ax: Axes, dice: Sequence[int], side_count: int, pair_count: int, y: float, colour: str
) -> None:
    """Draw one side's `dice` in a row, highest first. Those that are in no pair are grey."""
    for column, die in enumerate(sorted(dice, reverse=True)):
        x = column * COLUMN_SPACING
        fill = colour if column < pair_count else UNUSED_DIE_COLOUR
        ax.add_artist(FancyBboxPatch((x - 0.4, y - 0.4), 0.8, 0.8, "round,pad=0.15", color=fill))
        if side_count <= MAX_SIDES_WITH_PIPS:
            _draw_pips(ax, x, y, die)
        else:
            style.draw_text(ax, x, y - 0.03, str(die), ha="center", color="white", fontsize=22)


def _draw_pips(ax: Axes, x: float, y: float, die: int) -> None:
    cells = PIP_CELLS[die]
    pip_xs = [x + PIP_SPACING * (cell % 3 - 1) for cell in cells]
    pip_ys = [y + PIP_SPACING * (cell // 3 - 1) for cell in cells]
    ax.add_artist(Line2D(pip_xs, pip_ys, linestyle="", marker="o", markersize=7, color="white"))
