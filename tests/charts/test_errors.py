import numpy as np
import pytest

from riskbattle import Rules, convergence
from riskbattle.charts import error_curve
from tests.charts.artists import EXACT_CHANCES, create_axes


def test_error_curve_plots_rms_error_and_standard_error(runs):
    measured_line, standard_error_line = error_curve(runs, create_axes()).lines
    errors = [run.attacker_wins[100] - EXACT_CHANCES[0] for run in runs]
    rms_error = np.sqrt(np.mean(np.square(errors)))
    assert dict(measured_line.get_xydata())[100] == pytest.approx(rms_error)
    standard_errors = dict(standard_error_line.get_xydata())
    assert standard_errors[100] == pytest.approx(0.04832, rel=1e-3)
    assert standard_errors[10_000] == pytest.approx(0.004832, rel=1e-3)


def test_standard_deviation_is_the_same_for_a_slice_of_a_run(runs):
    ax = error_curve([runs[0].loc[100:]], create_axes())
    _measured_line, standard_error_line = ax.lines
    assert "48 / √n" in standard_error_line.get_label()
    assert "percentage points after 100 battles" in ax.get_label()


def test_both_axes_have_a_tick_at_every_power_of_ten():
    ax = error_curve([convergence(10**8, seed=1, points=20)], create_axes())
    for ticks in ax.get_xticks(), ax.get_yticks():
        assert np.diff(np.log10(ticks)) == pytest.approx(1)


def test_runs_of_different_lengths_raise_value_error(runs):
    with pytest.raises(ValueError, match="same battles"):
        error_curve([runs[0], convergence(10)])


def test_impossible_outcome_raises_value_error():
    run = convergence(10, rules=Rules(1, 1))
    with pytest.raises(ValueError, match="ties cannot happen"):
        error_curve([run], outcome="ties")
