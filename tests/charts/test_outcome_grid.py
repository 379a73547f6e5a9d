import numpy as np
import pytest

from riskbattle import Rules, exact_odds
from riskbattle.charts import plot_outcome_grid
from riskbattle.odds import ATTACKER_WINS, DEFENDER_WINS, TIE
from tests.charts.artists import create_axes


def get_grid(ax):
    """Return the outcomes, indexed by [defender's hand, attacker's hand]."""
    return np.asarray(ax.images[0].get_array())


@pytest.mark.parametrize("rules", [Rules(), Rules(1, 1, 7, 6), Rules(4, 2, 12, 12, False)])
def test_grid_has_a_cell_for_each_roll_and_areas_equal_to_the_odds(rules):
    ax = plot_outcome_grid(rules, ax=create_axes())
    grid = get_grid(ax)
    cell_counts = [np.count_nonzero(grid == code) for code in (ATTACKER_WINS, DEFENDER_WINS, TIE)]
    assert cell_counts == [chance * rules.rolls for chance in exact_odds(rules).frequencies]
    assert grid[0, -1] == ATTACKER_WINS
    assert grid[-1, 0] == DEFENDER_WINS
    assert f"{rules.rolls:,} possible rolls" in ax.get_label()


def test_grid_has_no_attacker_win_where_the_defender_has_a_six():
    grid = get_grid(plot_outcome_grid(ax=create_axes()))
    hands_with_a_six = 11
    assert ATTACKER_WINS not in grid[-hands_with_a_six:]
    assert ATTACKER_WINS in grid[-hands_with_a_six - 1]
