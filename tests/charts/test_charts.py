import io
from itertools import pairwise

import matplotlib.style
import numpy as np
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st
from matplotlib import pyplot
from matplotlib.colors import to_hex
from matplotlib.patches import Rectangle

import riskbattle as rb
from riskbattle import Rules, Tally, charts
from riskbattle.charts import style
from tests.strategies import any_rules

EXACT = [2890 / 7776, 2275 / 7776, 2611 / 7776]


def create_axes():
    return style.Chart(figsize=(style.FIGURE_WIDTH, 4)).add_subplot()


def get_texts(ax):
    return [text.get_text() for text in ax.texts]


def get_exact_lines(ax):
    return {line.get_gid(): line.get_ydata()[0] for line in ax.lines if line.get_gid()}


def get_data_lines(ax):
    return [line for line in ax.lines if not line.get_gid()]


@pytest.fixture(scope="module")
def runs():
    return [rb.convergence(100_000, seed=seed) for seed in range(4)]


def test_bars_plot_labelled_shares_and_exact_odds():
    ax = create_axes()
    assert charts.outcome_bars(Tally(4, 1, 0), ax) is ax
    bars = [bar for bar in ax.patches if isinstance(bar, Rectangle)]
    assert [bar.get_width() for bar in bars] == [*EXACT, 0.8, 0.2, 0]
    assert [to_hex(bar.get_edgecolor()).upper() for bar in bars] == [*style.COLOURS.values()] * 2
    assert {"80.00% simulated", "37.17% exact"} <= set(get_texts(ax))


def test_bars_follow_the_tallys_own_rules():
    ax = charts.outcome_bars(rb.simulate(10, rules=Rules(1, 1)), create_axes())
    widths = [bar.get_width() for bar in ax.patches]
    assert (widths[:3], widths[6:]) == (EXACT, [15 / 36, 21 / 36, 0])


def test_running_shares_hold_the_run_the_exact_lines_and_a_95_percent_band(runs):
    ax = charts.running_shares(runs[0], create_axes())
    assert ax.get_xscale() == "log" and "95%" in ax.get_title("left")
    assert get_exact_lines(ax) == dict(zip(runs[0], EXACT, strict=True))
    for line, outcome in zip(get_data_lines(ax), runs[0], strict=True):
        assert np.array_equal(line.get_xydata(), runs[0][outcome].loc[100:].reset_index())
    assert len({line.get_linestyle() + str(line._dash_pattern) for line in get_data_lines(ax)}) == 3
    for band, chance in zip(ax.collections, sorted(EXACT), strict=True):
        battles, edge = band.get_paths()[0].vertices.T
        assert abs(edge - chance) == pytest.approx(1.96 * np.sqrt(chance * (1 - chance) / battles))


def test_running_shares_defaults_to_the_rules_of_the_run():
    run = rb.convergence(500, seed=1, rules=Rules(1, 1))
    assert list(get_exact_lines(charts.running_shares(run, create_axes())).values()) == [
        15 / 36,
        21 / 36,
    ]
    ax = charts.running_shares(run, create_axes(), rules=Rules())
    assert get_exact_lines(ax)["ties"] == EXACT[2]
    arrow = [text for text in ax.texts if not text.get_text()][-1]
    assert (arrow.xyann[1], arrow.xy[1]) == (EXACT[2], 0)


def test_many_runs_has_a_line_for_each(runs):
    ax = charts.many_runs(runs, create_axes(), outcome="ties")
    assert np.array_equal(
        [line.get_ydata() for line in get_data_lines(ax)], [run.ties.loc[10:] for run in runs]
    )


def test_error_curve_plots_rms_error_and_standard_error(runs):
    measured, theory = charts.error_curve(runs, create_axes()).lines
    errors = [run.attacker_wins[100] - EXACT[0] for run in runs]
    assert dict(measured.get_xydata())[100] == pytest.approx(np.sqrt(np.mean(np.square(errors))))
    line = dict(theory.get_xydata())
    assert (line[100], line[10_000]) == pytest.approx((0.04832, 0.004832), rel=1e-3)


def test_dice_are_sorted_and_paired():
    ax = charts.battle_dice([4, 3, 4], [2, 4], create_axes())
    assert [len(pips.get_xydata()) for pips in ax.lines[:5]] == [4, 4, 3, 4, 2]
    assert {"4 = 4", "4 > 2", "Tie: each side loses 1"} <= set(get_texts(ax))
    assert get_texts(ax)[2:4] == ["to defender", "to attacker"]


def test_the_heat_map_holds_the_table_and_its_line_runs_through_even_odds():
    table = rb.invasion_table(25, 30)
    ax = charts.invasion_map(table, create_axes())
    assert np.array_equal(ax.images[0].get_array(), table)
    assert "not the one at home" in ax.get_ylabel()
    defenders, attackers = ax.collections[0].get_paths()[0].vertices.T
    assert 13 < np.interp(15, np.sort(defenders), np.sort(attackers)) < 14


def test_survivor_bars_put_defenders_left_and_attackers_right():
    exact, simulated = rb.invasion_odds(3, 2), rb.simulate_invasions(3, 2, seed=1)
    ax = charts.survivor_bars(exact, create_axes(), simulated=simulated)
    tops = {round(p.vertices[1, 0]): p.vertices[1, 1] for p in ax.collections[0].get_paths()}
    assert tops == {a - d: chance for (a, d), chance in exact.survivors.items()}
    assert dict(ax.lines[-1].get_xydata()) == {
        a - d: s for (a, d), s in simulated.survivors.items()
    }


@pytest.mark.filterwarnings("error::UserWarning", "error::RuntimeWarning")
@settings(max_examples=2)
@given(any_rules)
@example(Rules(4, 2, 12, 2, False))
@example(Rules(1, 1, 2, 2))
def test_every_chart_draws_and_describes_itself_under_any_rules(rules):
    run = rb.convergence(rules.attacker_sides**3 - 7, seed=1, rules=rules)
    dice = [rules.attacker_sides] * rules.attacker_dice, [1] * rules.defender_dice
    for ax in (
        charts.outcome_bars(rb.simulate(5, seed=1, rules=rules), create_axes()),
        charts.running_shares(run, create_axes()),
        charts.many_runs([run], create_axes()),
        charts.error_curve([run], create_axes()),
        charts.battle_dice(*dice, create_axes(), rules=rules),
        charts.invasion_map(rb.invasion_table(rules.attacker_dice, 9, rules=rules), create_axes()),
        charts.survivor_bars(rb.invasion_odds(7, [2, 3], rules=rules), create_axes()),
    ):
        ax.figure.savefig(io.BytesIO(), format="raw")
        assert repr(ax.figure).endswith(".")


def test_invalid_argument_error_names_the_argument(runs):
    with pytest.raises(ValueError, match="each die in attacker"):
        charts.battle_dice([7, 1, 1], [1, 1])
    with pytest.raises(ValueError, match="defender must hold 2 dice"):
        charts.battle_dice([1, 1, 1], [1])
    with pytest.raises(TypeError, match="list of one or more"):
        charts.many_runs(runs[0])
    with pytest.raises(ValueError, match="same battles"):
        charts.error_curve([runs[0], rb.convergence(10)])
    with pytest.raises(ValueError, match="ties cannot happen"):
        charts.error_curve([rb.convergence(10, rules=Rules(1, 1))], outcome="ties")


@pytest.mark.parametrize(
    ("attacker", "caption"),
    [
        ([6, 6, 1], "Attacker wins: defender loses 2"),
        ([3, 3, 1], "Defender wins: attacker loses 2"),
    ],
)
def test_the_caption_names_the_winner(attacker, caption):
    assert caption in get_texts(charts.battle_dice(attacker, [3, 4], create_axes()))


def test_a_simulation_is_never_called_exact():
    ax = charts.survivor_bars(rb.simulate_invasions(10, 10, 20, seed=1), create_axes())
    assert "75.0% in 20 simulated invasions" in ax.get_label()
    assert "exact" not in ax.get_label() + ax.get_title()


def test_only_what_is_certain_is_100_percent():
    ax = charts.outcome_bars(Tally(5, 0, 0, rules=Rules(4, 1, 12, 2, False)), create_axes())
    assert {"over 99.99% exact", "100.00% simulated", "0.00% exact"} <= set(get_texts(ax))


@settings(max_examples=5)
@given(any_rules, any_rules, st.sampled_from([1, 2, 99, 100, 9_999, 100_000]))
@example(Rules(attacker_sides=12), Rules(), 100_000)
@example(Rules(), Rules(1, 1), 1)
def test_every_share_drawn_is_in_view_and_ends_in_a_dot(rolled, against, battles):
    run = rb.convergence(battles, seed=1, rules=rolled)
    for ax in (
        charts.running_shares(run, create_axes(), rules=against),
        charts.many_runs([run], create_axes()),
        charts.error_curve([run], create_axes()),
    ):
        assert get_data_lines(ax)[0].get_marker() == "o" and " 1 battles" not in ax.get_label()
        for line in get_data_lines(ax):
            assert all(ax.viewLim.contains(*point) for point in line.get_xydata())
            assert line.get_xdata()[-1] == battles


def test_error_curve_constant_is_unchanged_for_a_slice(runs):
    ax = charts.error_curve([runs[0].loc[100:]], create_axes())
    assert "48% / √n" in ax.lines[1].get_label() and "after 100 battles" in ax.get_label()


def test_the_error_curve_has_a_tick_at_every_power_of_ten():
    ax = charts.error_curve([rb.convergence(10**8, seed=1, points=20)], create_axes())
    for ticks in ax.get_xticks(), ax.get_yticks():
        assert np.diff(np.log10(ticks)) == pytest.approx(1)


def test_each_annotation_points_to_its_exact_line():
    ax = charts.running_shares(rb.convergence(50, seed=1), create_axes())
    leads = {text.get_text(): text.xy[1] for text in ax.texts if hasattr(text, "xy")}
    assert leads["tie 33.58%"] == EXACT[2] and leads["attacker wins 37.17%"] == EXACT[0]


def test_narrow_bars_have_a_visible_edge():
    ax = charts.survivor_bars(rb.invasion_odds(2000, 1), create_axes())
    assert ax.collections[0].get_linewidths()[0] >= 1


def test_heat_map_has_no_overlaid_text():
    ax = charts.invasion_map(rb.invasion_table(4, 22), create_axes())
    assert not ax.texts and not ax.get_legend()


def test_invasion_map_rejects_invalid_tables():
    table = rb.invasion_table(20, 20)
    for changed, cause in (
        (table.loc[[1, 2, 5, 10, 20]], "skipped"),
        (table[::-1], "skipped"),
        (table.T, "a row for each attacker count"),
        (100 * table, r"in \[0, 1\]"),
    ):
        with pytest.raises(ValueError, match=cause):
            charts.invasion_map(changed)


def test_non_axes_second_argument_raises_type_error(runs):
    with pytest.raises(TypeError, match="ax must be .* by name"):
        charts.many_runs(runs, "ties")
    with pytest.raises(TypeError, match="ax must be .* by name"):
        charts.survivor_bars(rb.invasion_odds(2, 2), rb.simulate_invasions(2, 2))


def test_figures_are_independent_of_matplotlib_style(runs):
    def render_pixels():
        for ax in charts.running_shares(runs[0]), charts.invasion_map(rb.invasion_table(9, 9)):
            ax.figure.savefig(saved := io.BytesIO(), format="raw")
            pyplot.close(ax.figure)
            yield saved.getvalue()

    plain = list(render_pixels())
    with matplotlib.style.context(["fivethirtyeight", "dark_background"]):
        assert list(render_pixels()) == plain


@pytest.mark.parametrize("rules", [Rules(), Rules(1, 1, 7, 6), Rules(4, 2, 12, 12, False)])
def test_outcome_grid_has_a_cell_for_each_roll_and_areas_equal_to_the_odds(rules):
    ax = charts.plot_outcome_grid(rules, ax=create_axes())
    grid = np.asarray(ax.images[0].get_array())
    counts = [chance * rules.rolls for chance in rb.exact_odds(rules).frequencies]
    assert np.bincount(grid.ravel(), minlength=4)[1:].tolist() == counts
    assert (grid[0, -1], grid[-1, 0]) == (1, 2) and f"All {rules.rolls:,} rolls" in ax.get_label()


def test_outcome_grid_has_no_attacker_win_where_the_defender_has_a_six():
    grid = np.asarray(charts.plot_outcome_grid(ax=create_axes()).images[0].get_array())
    assert 1 not in grid[-11:] and 1 in grid[-12]


@pytest.mark.parametrize("power", range(5, 11))
def test_battle_count_labels_do_not_overlap(power):
    run = rb.convergence(1_000, seed=1, points=2)
    run.index = run.index[:-1].append(run.index[-1:] * 10 ** (power - 3))
    ax = charts.running_shares(run, create_axes())
    ax.figure.draw_without_rendering()
    ticks = zip(ax.get_xticks(), ax.get_xticklabels(), strict=True)
    boxes = [t.get_window_extent() for x, t in ticks if t.get_text() and 100 <= x <= 10**power]
    assert all(left.x1 + 4 < right.x0 for left, right in pairwise(boxes))
