import pytest

from riskbattle import Rules
from riskbattle.widgets import HouseRules

pytestmark = pytest.mark.usefixtures("forbid_threads", "skip_pictures")


def test_message_gives_the_losses_of_a_battle_with_one_pair():
    widget = HouseRules(Rules(attacker_dice=1))
    widget.sliders["defender_dice"].value = 1
    widget.defender_wins_equal_dice.value = False
    these_rules, _standard_rules, shares = widget.message.splitlines()
    assert these_rules.startswith("These rules: attacker's edge 58.3%.")
    assert these_rules.endswith("attacker 0.417, defender 0.583.")
    assert "tie 0.00%" in shares


def test_reset_restores_the_standard_rules():
    widget = HouseRules(Rules(attacker_dice=1))
    widget.reset_button.click()
    assert widget.message.startswith("These rules: attacker's edge 54.0%.")
