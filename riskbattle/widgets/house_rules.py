"""House rules: change the dice, and compare exact odds, a simulation and the standard rules."""

from dataclasses import asdict

import ipywidgets as w

from riskbattle.charts.bars import draw_bars, draw_bars_background
from riskbattle.charts.style import FIGURE_WIDTH
from riskbattle.common.formatting import format_percent
from riskbattle.odds import RULE_RANGES, Rules, exact_odds, validate_rules
from riskbattle.simulator import simulate
from riskbattle.widgets.base import INITIAL_SEED, Widget
from riskbattle.widgets.controls import create_button, create_row, create_slider
from riskbattle.widgets.renderer import ChartRenderer

BATTLE_COUNT = 1_000_000


class HouseRules(Widget):
    """Sliders for each side's dice and sides, and a switch for who wins equal dice."""

    def __init__(self, rules: Rules = Rules()) -> None:
        validate_rules(rules)
        super().__init__(ChartRenderer(draw_bars_background, FIGURE_WIDTH, 3))
        self.state = rules
        self.sliders = sliders = {
            name: create_slider(name.replace("_", "'s "), *value_range)
            for name, value_range in RULE_RANGES.items()
        }
        self.defender_wins_equal_dice = checkbox = w.Checkbox(
            description="the defender wins equal dice (if not, the attacker does)",
            indent=False,
            layout={"width": "auto"},
        )
        self.reset = create_button("Standard rules", lambda: self.update(**asdict(Rules())))
        self.lay_out(
            create_row(sliders["attacker_dice"], sliders["attacker_sides"]),
            create_row(sliders["defender_dice"], sliders["defender_sides"]),
            create_row(checkbox, self.reset),
            defender_wins_equal_dice=checkbox,
            **sliders,
        )

    def draw(self) -> str:
        tally = simulate(BATTLE_COUNT, seed=INITIAL_SEED, rules=self.state)
        shares = self.renderers[0].render(lambda ax: draw_bars(ax, tally, house_rules=True), True)
        losses, standard_losses = _describe_losses(self.state), _describe_losses(Rules())
        return f"These rules: {losses}\nStandard rules: {standard_losses}\n{shares}"


def _describe_losses(rules: Rules) -> str:
    odds = exact_odds(rules)
    attacker, defender = float(odds.attacker_losses), float(odds.defender_losses)
    edge = format_percent(defender / rules.pairs, decimals=1)
    return f"edge {edge}. A battle costs the attacker {attacker:.3f}, the defender {defender:.3f}."
