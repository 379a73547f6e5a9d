"""Every possible roll as one cell of a grid, so that a probability is an area."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.colors import ListedColormap, Normalize
from matplotlib.patches import Patch

from riskbattle.charts import style
from riskbattle.charts.figures import set_alt_text, use_axes
from riskbattle.common.formatting import format_percent
from riskbattle.odds import (
    ATTACKER_WINS,
    OUTCOME_LABELS,
    TIE,
    ByteArray,
    Rules,
    compute_outcomes,
    count_outcomes,
    enumerate_hands,
    validate_rules,
)

# For the attacker's wins, the defender's wins and ties. They also differ in greyscale.
CELL_COLOURS = "#F0883E", "#004B78", "#EDEDED"
MIN_LABELLED_FRACTION = 0.02  # of an axis; a narrower block has no room for its tick label


def plot_outcome_grid(rules: Rules = Rules(), *, ax: Axes | None = None) -> Axes:
    """Plot each roll that `rules` allows as a cell, coloured by its outcome.

    A column is one hand of the attacker, and a row is one hand of the defender. The weakest hands
    come first. Draw on `ax`, or on a new figure. Return the axes.
    """
    validate_rules(rules)
    attacker_hands = _list_sorted_hands(rules.attacker_dice, rules.attacker_sides)
    defender_hands = _list_sorted_hands(rules.defender_dice, rules.defender_sides)
    grid = compute_outcomes(attacker_hands, defender_hands, rules).T
    labels = _list_legend_labels(grid)

    with use_axes(ax, height=4.8) as ax:
        style.label_axes(
            ax,
            f"the attacker's {len(attacker_hands):,} rolls, sorted by highest die",
            f"the defender's {len(defender_hands):,} rolls,\nsorted by highest die",
        )
        ax.imshow(
            grid,
            cmap=ListedColormap(CELL_COLOURS),
            norm=Normalize(ATTACKER_WINS, TIE),
            origin="lower",
            aspect="auto",
            interpolation="nearest",
        )
        _draw_blocks(ax, attacker_hands, defender_hands)
        _add_legend(ax, labels)

    summary = "; ".join(labels).capitalize()
    set_alt_text(ax, f"Each of the {rules.rolls:,} possible rolls is one cell. {summary}.")
    return ax


def _list_sorted_hands(dice_count: int, side_count: int) -> ByteArray:
    """Return a row for each hand, with its highest die first. Rows are in lexicographic order."""
    hands = enumerate_hands(dice_count, side_count)
    sort_keys = hands.T[::-1]  # lexsort's primary key is the last one
    return hands[np.lexsort(sort_keys)]


def _list_legend_labels(grid: ByteArray) -> list[str]:
    """Return a label for each outcome in `grid`. Only ties, which are last, can be absent."""
    labels = []
    for outcome_label, roll_count in zip(OUTCOME_LABELS.values(), count_outcomes(grid.ravel())):
        if roll_count > 0:
            chance = format_percent(roll_count / grid.size)
            labels.append(f"{outcome_label}: {roll_count:,} rolls, {chance}")
    return labels


def _draw_blocks(ax: Axes, attacker_hands: ByteArray, defender_hands: ByteArray) -> None:
    """Outline and label the blocks of the grid. A block's hands have the same highest die."""
    for x in _list_block_boundaries(attacker_hands):
        ax.axvline(x, color=style.TEXT_COLOUR, linewidth=0.6)
    for y in _list_block_boundaries(defender_hands):
        ax.axhline(y, color=style.TEXT_COLOUR, linewidth=0.6)
    _label_blocks(ax.xaxis, attacker_hands)
    _label_blocks(ax.yaxis, defender_hands)
    ax.tick_params(length=0)
    ax.spines[:].set_visible(True)


def _list_block_boundaries(hands: ByteArray) -> np.ndarray:
    """Return the coordinates between blocks. The cell of hand `i` is centred on `i`."""
    _, block_starts = np.unique(hands[:, 0], return_index=True)
    return block_starts[1:] - 0.5


def _label_blocks(axis: Axis, hands: ByteArray) -> None:
    highest_dice, starts, sizes = np.unique(hands[:, 0], return_index=True, return_counts=True)
    centres = starts + sizes / 2 - 0.5
    is_wide = sizes >= MIN_LABELLED_FRACTION * len(hands)
    axis.set_ticks(centres[is_wide], [str(die) for die in highest_dice[is_wide]])


def _add_legend(ax: Axes, labels: list[str]) -> None:
    colours = CELL_COLOURS[: len(labels)]
    handles = [Patch(facecolor=colour, edgecolor=style.TEXT_COLOUR) for colour in colours]
    style.add_legend(ax, (0, 1), loc="lower left", handles=handles, labels=labels, ncols=2)
