from matplotlib.colors import to_hex

from riskbattle import Rules, Tally, simulate
from riskbattle.charts import outcome_bars
from riskbattle.charts.style import OUTCOME_COLOURS
from tests.charts.artists import EXACT_CHANCES, create_axes, list_texts


def test_bars_plot_labelled_shares_and_exact_odds():
    ax = create_axes()
    assert outcome_bars(Tally(4, 1, 0), ax) is ax
    assert [bar.get_width() for bar in ax.patches] == [*EXACT_CHANCES, 0.8, 0.2, 0]
    edge_colours = [to_hex(bar.get_edgecolor()).upper() for bar in ax.patches]
    assert edge_colours == list(OUTCOME_COLOURS.values()) * 2
    assert {"80.00% simulated", "37.17% exact"} <= set(list_texts(ax))


def test_house_rules_plot_the_standard_odds_and_their_own():
    ax = outcome_bars(simulate(10, rules=Rules(1, 1)), create_axes())
    widths = [bar.get_width() for bar in ax.patches]
    assert widths[:3] == EXACT_CHANCES
    assert widths[6:] == [15 / 36, 21 / 36, 0]


def test_labels_do_not_round_a_chance_to_100_percent():
    tally = Tally(5, 0, 0, rules=Rules(4, 1, 12, 2, False))
    ax = outcome_bars(tally, create_axes())
    assert {"over 99.99% exact", "100.00% simulated", "0.00% exact"} <= set(list_texts(ax))
