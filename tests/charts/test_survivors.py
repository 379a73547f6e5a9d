from riskbattle import invasion_odds, simulate_invasions
from riskbattle.charts import survivor_bars
from tests.charts.artists import create_axes


def get_chances_by_margin(result):
    endings = result.survivors.items()
    return {attackers - defenders: chance for (attackers, defenders), chance in endings}


def test_surviving_defenders_are_on_the_left_and_attackers_on_the_right():
    exact = invasion_odds(3, 2)
    simulated = simulate_invasions(3, 2, seed=1)
    ax = survivor_bars(exact, create_axes(), simulated=simulated)

    bar_heights = {}
    for outline in ax.collections[0].get_paths():
        left, height = outline.vertices[1]
        bar_heights[round(left)] = height
    assert bar_heights == get_chances_by_margin(exact)
    dots = ax.lines[-1]
    assert dict(dots.get_xydata()) == get_chances_by_margin(simulated)


def test_simulated_result_is_never_called_exact():
    ax = survivor_bars(simulate_invasions(10, 10, 20, seed=1), create_axes())
    assert "75.0% in 20 simulated invasions" in ax.get_label()
    assert "exact" not in ax.get_label()
    assert "exact" not in ax.get_title()


def test_narrow_bars_have_a_visible_edge():
    ax = survivor_bars(invasion_odds(2000, 1), create_axes())
    assert ax.collections[0].get_linewidths()[0] >= 1
