from itertools import pairwise

import numpy as np
import pytest
from matplotlib.text import Annotation

from riskbattle import Rules, convergence
from riskbattle.charts import many_runs, running_shares
from tests.charts.artists import EXACT_CHANCES, create_axes, get_exact_chances, list_data_lines

ATTACKER_CHANCE, DEFENDER_CHANCE, TIE_CHANCE = EXACT_CHANCES


def list_annotations(ax):
    return [text for text in ax.texts if isinstance(text, Annotation)]


def test_running_shares_plots_each_outcome_in_its_own_line_style(runs):
    run = runs[0]
    ax = running_shares(run, create_axes())
    assert ax.get_xscale() == "log"
    lines = list_data_lines(ax)
    for line, outcome in zip(lines, run.columns, strict=True):
        expected_points = run[outcome].loc[100:].reset_index()
        assert np.array_equal(line.get_xydata(), expected_points)
    dash_patterns = {str(line._dash_pattern) for line in lines}
    assert len(dash_patterns) == 3


def test_running_shares_plots_the_exact_lines_in_95_percent_bands(runs):
    ax = running_shares(runs[0], create_axes())
    assert "95%" in ax.get_title("left")
    assert get_exact_chances(ax) == dict(zip(runs[0].columns, EXACT_CHANCES, strict=True))
    for band, chance in zip(ax.collections, sorted(EXACT_CHANCES), strict=True):
        battle_counts, edge_shares = band.get_paths()[0].vertices.T
        standard_errors = np.sqrt(chance * (1 - chance) / battle_counts)
        assert abs(edge_shares - chance) == pytest.approx(1.96 * standard_errors)


def test_running_shares_defaults_to_the_rules_of_the_run():
    run = convergence(500, seed=1, rules=Rules(1, 1))
    ax = running_shares(run, create_axes())
    assert get_exact_chances(ax) == {"defender_wins": 21 / 36, "attacker_wins": 15 / 36}


def test_running_shares_draws_an_arrow_to_a_share_that_misses_the_given_rules():
    run = convergence(500, seed=1, rules=Rules(1, 1))
    ax = running_shares(run, create_axes(), rules=Rules())
    assert get_exact_chances(ax)["ties"] == TIE_CHANCE
    ties_arrow = list_annotations(ax)[-1]
    assert ties_arrow.xyann == (500, TIE_CHANCE)
    assert ties_arrow.xy == (500, 0)


def test_each_label_points_to_its_exact_line():
    ax = running_shares(convergence(50, seed=1), create_axes())
    target_shares = {label.get_text(): label.xy[1] for label in list_annotations(ax)}
    assert target_shares["attacker wins 37.17%"] == ATTACKER_CHANCE
    assert target_shares["defender wins 29.26%"] == DEFENDER_CHANCE
    assert target_shares["tie 33.58%"] == TIE_CHANCE


def test_many_runs_plots_a_line_for_each_run(runs):
    ax = many_runs(runs, create_axes(), outcome="ties")
    plotted_shares = [line.get_ydata() for line in list_data_lines(ax)]
    assert np.array_equal(plotted_shares, [run.ties.loc[10:] for run in runs])


def test_many_runs_rejects_a_run_that_is_not_in_a_list(runs):
    with pytest.raises(TypeError, match="list of one or more"):
        many_runs(runs[0])


@pytest.mark.parametrize("power", range(5, 11))
def test_battle_count_labels_do_not_overlap(power):
    last_battle = 10**power
    run = convergence(1_000, seed=1, points=2).rename(index={1_000: last_battle})
    ax = running_shares(run, create_axes())
    ax.figure.draw_without_rendering()
    boxes = []
    for battle_count, label in zip(ax.get_xticks(), ax.get_xticklabels(), strict=True):
        if label.get_text() and 100 <= battle_count <= last_battle:
            boxes.append(label.get_window_extent())
    assert len(boxes) >= 3
    for left_box, right_box in pairwise(boxes):
        assert right_box.x0 - left_box.x1 > 4
