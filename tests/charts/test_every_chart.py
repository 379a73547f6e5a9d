"""Properties that several charts share."""

import io

import matplotlib.style
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st
from matplotlib import pyplot

from riskbattle import (
    Rules,
    charts,
    convergence,
    invasion_odds,
    invasion_table,
    simulate,
    simulate_invasions,
)
from tests.charts.artists import create_axes, list_data_lines
from tests.strategies import any_rules


def render_pixels(ax):
    buffer = io.BytesIO()
    ax.figure.savefig(buffer, format="raw")
    pyplot.close(ax.figure)
    return buffer.getvalue()


@pytest.mark.filterwarnings("error::UserWarning", "error::RuntimeWarning")
@pytest.mark.parametrize(
    "rules", [Rules(1, 1, 2, 2), Rules(4, 2, 12, 2, False), Rules(1, 2, 5, 12)], ids=repr
)
def test_every_chart_renders_and_has_alt_text_under_extreme_rules(rules):
    battle_count = rules.attacker_sides**3 - 7  # from 1 to 1,721
    run = convergence(battle_count, seed=1, rules=rules)
    attacker = [rules.attacker_sides] * rules.attacker_dice
    defender = [1] * rules.defender_dice
    for ax in (
        charts.outcome_bars(simulate(5, seed=1, rules=rules), create_axes()),
        charts.running_shares(run, create_axes()),
        charts.many_runs([run], create_axes()),
        charts.error_curve([run], create_axes()),
        charts.battle_dice(attacker, defender, create_axes(), rules=rules),
        charts.invasion_map(invasion_table(rules.attacker_dice, 9, rules=rules), create_axes()),
        charts.survivor_bars(invasion_odds(7, [2, 3], rules=rules), create_axes()),
    ):
        render_pixels(ax)
        assert repr(ax.figure).endswith(".")


@settings(max_examples=5)
@given(any_rules, any_rules, st.sampled_from([1, 2, 99, 100, 9_999, 100_000]))
@example(Rules(attacker_sides=12), Rules(), 100_000)
@example(Rules(), Rules(1, 1), 1)
def test_every_line_is_within_the_axes_and_ends_in_a_dot(run_rules, exact_rules, battle_count):
    run = convergence(battle_count, seed=1, rules=run_rules)
    for ax in (
        charts.running_shares(run, create_axes(), rules=exact_rules),
        charts.many_runs([run], create_axes()),
        charts.error_curve([run], create_axes()),
    ):
        lines = list_data_lines(ax)
        assert lines[0].get_marker() == "o"
        assert " 1 battles" not in ax.get_label()
        for line in lines:
            assert all(ax.viewLim.contains(x, y) for x, y in line.get_xydata())
            assert line.get_xdata()[-1] == battle_count


def test_second_positional_argument_that_is_not_axes_raises_type_error(runs):
    with pytest.raises(TypeError, match="ax must be .* by name"):
        charts.many_runs(runs, "ties")
    with pytest.raises(TypeError, match="ax must be .* by name"):
        charts.survivor_bars(invasion_odds(2, 2), simulate_invasions(2, 2))


def test_figures_are_independent_of_the_matplotlib_style(runs):
    def render_charts():
        shares_pixels = render_pixels(charts.running_shares(runs[0]))
        map_pixels = render_pixels(charts.invasion_map(invasion_table(9, 9)))
        return shares_pixels, map_pixels

    expected_pixels = render_charts()
    with matplotlib.style.context(["fivethirtyeight", "dark_background"]):
        assert render_charts() == expected_pixels
