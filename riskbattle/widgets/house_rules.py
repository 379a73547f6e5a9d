"""House rules: change the dice, and compare exact odds, a simulation and the standard rules."""

from riskbattle.charts.bars import draw_bars, draw_bars_background
from riskbattle.charts.style import FIGURE_WIDTH
from riskbattle.common.formatting import format_percent
from riskbattle.odds import RULE_RANGES, Rules, exact_odds, validate_rules
from riskbattle.simulator import simulate
from riskbattle.widgets.base import Widget
from riskbattle.widgets.controls import create_button, create_checkbox, create_row, create_slider
from riskbattle.widgets.renderer import ChartRenderer

BATTLE_COUNT = 1_000_000


class HouseRules(Widget):
    """Sliders for each side's dice and sides, and a switch for who wins equal dice."""

    def __init__(self, rules: Rules = Rules()) -> None:
        validate_rules(rules)
        super().__init__(
            ChartRenderer(lambda ax: draw_bars_background(ax, house_rules=True), FIGURE_WIDTH, 3)
        )
        self.sliders = {
            name: create_slider(name.replace("_", "'s "), getattr(rules, name), *value_range)
            for name, value_range in RULE_RANGES.items()
        }
        self.defender_wins_equal_dice = create_checkbox(
            "the defender wins equal dice (if not, the attacker does)",
            bool(rules.defender_wins_equal_dice),
        )
        self.reset = create_button("Standard rules", self._reset_rules)
        self.lay_out(
            create_row(self.sliders["attacker_dice"], self.sliders["attacker_sides"]),
            create_row(self.sliders["defender_dice"], self.sliders["defender_sides"]),
            create_row(self.defender_wins_equal_dice, self.reset),
            redraw_on=[*self.sliders.values(), self.defender_wins_equal_dice],
        )

    def _reset_rules(self) -> None:
        with self.suspend_redraw():
            for name, control in self.sliders.items():
                control.value = getattr(Rules(), name)
            self.defender_wins_equal_dice.value = Rules().defender_wins_equal_dice
        self.redraw()

    def draw(self) -> str:
        rules = Rules(
            defender_wins_equal_dice=self.defender_wins_equal_dice.value,
            **{name: control.value for name, control in self.sliders.items()},
        )
        tally = simulate(BATTLE_COUNT, seed=self.seed, rules=rules)
        shares = self.renderers[0].render(lambda ax: draw_bars(ax, tally, house_rules=True))
        losses, standard_losses = _describe_losses(rules), _describe_losses(Rules())
        return f"These rules: {losses}\nStandard rules: {standard_losses}\n{shares}"


def _describe_losses(rules: Rules) -> str:
    odds = exact_odds(rules)
    attacker, defender = float(odds.attacker_losses), float(odds.defender_losses)
    edge = format_percent(defender / (attacker + defender), decimals=1)
    return f"edge {edge}. A battle costs the attacker {attacker:.3f}, the defender {defender:.3f}."
