"""The dice of one battle, sorted and paired."""

from collections.abc import Sequence, Sized

from matplotlib.axes import Axes
from matplotlib.lines import Line2D
from matplotlib.patches import FancyBboxPatch

from riskbattle.charts import style
from riskbattle.common.validation import validate_integer, validate_type
from riskbattle.odds import Rules, compare_pairs, validate_rules

# Pips on a 3 x 3 grid, numbered across from 0.
PIPS = {1: [4], 2: [0, 8], 3: [0, 4, 8], 4: [0, 2, 6, 8], 5: [0, 2, 4, 6, 8], 6: [0, 2, 3, 5, 6, 8]}
ATTACKER_ROW, DEFENDER_ROW = 1.2, -1.2
CONNECTOR_ENDS = [0.44, -0.7], [0.7, -0.48]  # two segments join a pair, around its label
SPACING = 2.6
UNUSED_COLOUR = "#999999"


def battle_dice(
    attacker: Sequence[int],
    defender: Sequence[int],
    ax: Axes | None = None,
    *,
    rules: Rules = Rules(),
) -> Axes:
    """Plot each side's dice, highest first, with who wins each pair."""
    validate_rules(rules)
    attacker = _validate_dice("attacker", attacker, rules.attacker_dice, rules.attacker_sides)
    defender = _validate_dice("defender", defender, rules.defender_dice, rules.defender_sides)
    with style.use_axes(ax, 2.8) as ax:
        draw_dice_background(ax, list_pair_winners(attacker, defender, rules), rules)
        return style.set_alt_text(ax, draw_dice(ax, attacker, defender, rules))


def list_pair_winners(
    attacker: Sequence[int], defender: Sequence[int], rules: Rules = Rules()
) -> tuple[str, ...]:
    wins = compare_pairs(sorted(attacker, reverse=True), sorted(defender, reverse=True), rules)
    return tuple("attacker" if is_won else "defender" for is_won in wins)


def _validate_dice(name: str, dice: Sequence[int], count: int, sides: int) -> list[int]:
    validate_type(name, dice, Sized, "a list of dice, such as [3, 5]")
    if len(dice) != count:
        raise ValueError(f"{name} must hold {count} dice under these rules, not {len(dice)}")
    return [validate_integer(f"each die in {name}", die, 1, sides) for die in dice]


def draw_dice_background(ax: Axes, winners: tuple[str, ...], rules: Rules = Rules()) -> None:
    """Draw all that depends only on who wins each pair. Text is the slowest part to render."""
    ax.set_axis_off()
    right = SPACING * (max(rules.attacker_dice, 3) - 0.5)
    ax.set(xlim=(-3.3, right), ylim=(-2.6, 1.85), aspect="equal")
    for side, row in ("attacker", ATTACKER_ROW), ("defender", DEFENDER_ROW):
        style.draw_text(ax, -1.2, row, side, ha="right", fontsize=style.FONT_SIZE + 2)
    for index, winner in enumerate(winners):
        x, colour = index * SPACING, style.COLOURS[f"{winner}_wins"]
        ax.vlines([x, x], *CONNECTOR_ENDS, color=colour, linewidth=3, zorder=0)
        style.draw_text(ax, x, -0.24, f"to {winner}", ha="center")
    for index in range(rules.pairs, max(rules.attacker_dice, rules.defender_dice)):
        style.draw_text(ax, index * SPACING, 0, "not used", ha="center")
    outcome = _describe_outcome(winners)
    style.draw_text(ax, 0.5, 0.06, outcome, ha="center", weight="bold", transform=ax.transAxes)


def draw_dice(
    ax: Axes, attacker: Sequence[int], defender: Sequence[int], rules: Rules = Rules()
) -> str:
    hands = sorted(attacker, reverse=True), sorted(defender, reverse=True)
    for hand, sides, row, colour in (
        (hands[0], rules.attacker_sides, ATTACKER_ROW, style.ATTACKER),
        (hands[1], rules.defender_sides, DEFENDER_ROW, style.DEFENDER),
    ):
        for index, value in enumerate(hand):
            fill = colour if index < rules.pairs else UNUSED_COLOUR
            _draw_die(ax, index * SPACING, row, value, sides, fill)

    winners, descriptions = list_pair_winners(attacker, defender, rules), []
    for index, (first, second, winner) in enumerate(zip(*hands, winners)):
        comparison = f"{first} {'>' if first > second else '<' if first < second else '='} {second}"
        style.draw_text(ax, index * SPACING, 0.2, comparison, ha="center")
        descriptions.append(f"{comparison}, to the {winner}")
    rolled = " against ".join(", ".join(map(str, dice)) for dice in (attacker, defender))
    return f"Dice: {rolled}. Pairs: {'; '.join(descriptions)}. {_describe_outcome(winners)}."


def _describe_outcome(winners: tuple[str, ...]) -> str:
    if len(set(winners)) > 1:
        return "Tie: each side loses 1"
    loser = "defender" if winners[0] == "attacker" else "attacker"
    return f"{winners[0].capitalize()} wins: {loser} loses {len(winners)}"


def _draw_die(ax: Axes, x: float, y: float, value: int, sides: int, colour: str) -> None:
    ax.add_artist(FancyBboxPatch((x - 0.4, y - 0.4), 0.8, 0.8, "round,pad=0.15", color=colour))
    if sides not in PIPS:
        style.draw_text(ax, x, y - 0.03, str(value), ha="center", color="white", fontsize=22)
        return
    centres = [(x + 0.29 * (pip % 3 - 1), y + 0.29 * (pip // 3 - 1)) for pip in PIPS[value]]
    ax.add_artist(Line2D(*zip(*centres, strict=True), ls="", marker="o", ms=7, color="white"))
