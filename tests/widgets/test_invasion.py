import pytest

from riskbattle import Rules, invasion_odds
from riskbattle.widgets import Invasion

pytestmark = pytest.mark.usefixtures("forbid_threads")


@pytest.mark.usefixtures("skip_pictures")
def test_message_follows_the_sliders():
    widget = Invasion()
    widget.attackers.value = 3
    widget.defenders.value = 2
    assert "65.6% exact" in widget.message
    assert "3 attackers against 2 defenders" in widget.message


def test_army_count_above_the_sliders_maximum_raises_value_error():
    with pytest.raises(ValueError, match="attackers .* 1 to 30"):
        Invasion(31, 2)


def test_odds_follow_the_rules_and_the_marker_is_on_the_armies_cell(monkeypatch):
    points = []
    monkeypatch.setattr(
        "matplotlib.axes.Axes.plot", lambda _ax, x, y, *_args, **_kwargs: points.append((x, y))
    )
    rules = Rules(attacker_sides=8)
    widget = Invasion(17, 20, rules=rules)
    win_chance = invasion_odds(17, 20, rules=rules).win_chance
    assert f"{win_chance:.1%} exact" in widget.message
    assert "If the attacker wins, the most likely result is" in widget.message
    assert "If the defender wins, the most likely result is" in widget.message
    assert points[-1] == (20, 17)
