"""Every possible roll as one cell, so that a probability is an area."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import ListedColormap, Normalize
from matplotlib.patches import Patch

from riskbattle.charts import style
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

# Light, dark and pale, so that the regions differ without colour too. In the order of the codes.
FILLS = "#F0883E", "#004B78", "#EDEDED"
MIN_LABELLED_FRACTION = 0.02  # of an axis; a narrower block has no room for its tick label


def plot_outcome_grid(rules: Rules = Rules(), *, ax: Axes | None = None) -> Axes:
    """Plot each roll, coloured by its outcome, with each side's hands sorted weakest first."""
    validate_rules(rules)
    attacker = _sort_hands(rules.attacker_dice, rules.attacker_sides)
    defender = _sort_hands(rules.defender_dice, rules.defender_sides)
    grid = compute_outcomes(attacker, defender, rules).T
    labels = [
        f"{label}: {count:,} rolls, {format_percent(count / rules.rolls)}"
        for label, count in zip(OUTCOME_LABELS.values(), count_outcomes(grid.ravel()))
        if count  # only ties, which are last, can be impossible
    ]
    with style.use_axes(ax, 4.8) as ax:
        style.style_axes(
            ax,
            f"the attacker's {len(attacker):,} rolls, by highest die",
            f"the defender's {len(defender):,} rolls,\nby highest die",
        )
        colours, scale = ListedColormap(FILLS), Normalize(ATTACKER_WINS, TIE)
        ax.imshow(grid, colours, scale, origin="lower", aspect="auto", interpolation="nearest")
        for axis, hands, draw_line in (
            (ax.xaxis, attacker, ax.axvline),
            (ax.yaxis, defender, ax.axhline),
        ):
            faces, starts, sizes = np.unique(hands[:, 0], return_index=True, return_counts=True)
            is_wide = sizes >= MIN_LABELLED_FRACTION * len(hands)
            axis.set_ticks((starts + sizes / 2 - 0.5)[is_wide], list(map(str, faces[is_wide])))
            for start in starts[1:]:
                draw_line(start - 0.5, color=style.TEXT_COLOUR, linewidth=0.6)
        ax.tick_params(length=0)
        ax.spines[:].set_visible(True)
        handles = [Patch(fc=fill, ec=style.TEXT_COLOUR) for fill in FILLS[: len(labels)]]
        style.add_legend(ax, (0, 1), loc="lower left", handles=handles, labels=labels, ncols=2)
    summary = "; ".join(labels).capitalize()
    return style.set_alt_text(ax, f"All {rules.rolls:,} rolls, one cell each. {summary}.")


def _sort_hands(dice: int, sides: int) -> ByteArray:
    """Return every hand with its highest die first, in lexicographic order."""
    hands = enumerate_hands(dice, sides)
    return hands[np.lexsort(hands.T[::-1])]
