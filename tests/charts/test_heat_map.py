import numpy as np
import pytest

from riskbattle import invasion_table
from riskbattle.charts import invasion_map
from tests.charts.artists import create_axes


def test_heat_map_plots_the_table_and_its_50_percent_line():
    table = invasion_table(25, 30)
    ax = invasion_map(table, create_axes())
    assert np.array_equal(ax.images[0].get_array(), table)
    assert "one more stays home" in ax.get_ylabel()
    defenders, attackers = ax.collections[0].get_paths()[0].vertices.T
    attackers_against_15 = np.interp(15, np.sort(defenders), np.sort(attackers))
    assert 13 < attackers_against_15 < 14


def test_heat_map_has_no_overlaid_text():
    ax = invasion_map(invasion_table(4, 22), create_axes())
    assert not ax.texts
    assert ax.get_legend() is None


@pytest.mark.parametrize(
    ("transform_table", "expected_message"),
    [
        (lambda table: table.loc[[1, 2, 5, 10, 20]], "skipped"),
        (lambda table: table[::-1], "skipped"),
        (lambda table: table.T, "a row for each attacker count"),
        (lambda table: 100 * table, r"in \[0, 1\]"),
    ],
    ids=["sampled", "reversed", "transposed", "percentages"],
)
def test_invalid_table_raises_value_error(transform_table, expected_message):
    table = transform_table(invasion_table(20, 20))
    with pytest.raises(ValueError, match=expected_message):
        invasion_map(table)
