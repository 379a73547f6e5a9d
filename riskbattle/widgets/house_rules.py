"""HouseRules: change the dice, and compare a simulation, the exact odds and the standard odds."""

from dataclasses import asdict

import ipywidgets

from riskbattle.charts.bars import draw_bars, draw_bars_background
from riskbattle.charts.style import FIGURE_WIDTH
from riskbattle.common.formatting import format_percent
from riskbattle.odds import RULE_RANGES, Rules, describe_shares, exact_odds, validate_rules
from riskbattle.simulator import simulate
from riskbattle.widgets.base import INITIAL_SEED, Content, Widget
from riskbattle.widgets.controls import create_button, create_row, create_slider
from riskbattle.widgets.renderer import ChartRenderer

BATTLE_COUNT = 1_000_000
SLIDER_LABELS = {
    "attacker_dice": "attacker's dice",
    "attacker_sides": "sides of each attacking die",
    "defender_dice": "defender's dice",
    "defender_sides": "sides of each defending die",
}


class HouseRules(Widget):
    """A control for each field of Rules, and a chart of the odds. It opens with `rules`."""

    def __init__(self, rules: Rules = Rules()) -> None:
        validate_rules(rules)
        renderer = ChartRenderer(
            lambda ax: draw_bars_background(ax, has_house_rules=True), FIGURE_WIDTH, height=3
        )
        super().__init__(rules, [renderer])

        self.sliders = {}
        for field, (minimum, maximum) in RULE_RANGES.items():
            self.sliders[field] = create_slider(SLIDER_LABELS[field], minimum, maximum)
        self.defender_wins_equal_dice = ipywidgets.Checkbox(
            description="equal dice go to the defender (if not checked, to the attacker)",
            indent=False,
            layout={"width": "auto"},
        )
        self.reset_button = create_button("Standard rules", self._reset_rules)
        self.set_controls(
            rows=[
                create_row(self.sliders["attacker_dice"], self.sliders["attacker_sides"]),
                create_row(self.sliders["defender_dice"], self.sliders["defender_sides"]),
                create_row(self.defender_wins_equal_dice, self.reset_button),
            ],
            bindings=self.sliders | {"defender_wins_equal_dice": self.defender_wins_equal_dice},
        )

    def draw(self) -> Content:
        """Return the chart and the expected losses for the rules in `state`."""
        rules = self.state
        tally = simulate(BATTLE_COUNT, seed=INITIAL_SEED, rules=rules)
        [renderer] = self.renderers
        chart = renderer.render(lambda ax: draw_bars(ax, tally, has_house_rules=True))
        lines = [
            f"These rules: {_describe_losses(rules)}",
            f"Standard rules: {_describe_losses(Rules())}",
            describe_shares(tally),
        ]
        return Content("\n".join(lines), [chart])

    def _reset_rules(self) -> None:
        self.update(**asdict(Rules()))


def _describe_losses(rules: Rules) -> str:
    odds = exact_odds(rules)
    attacker_losses = float(odds.attacker_losses)
    defender_losses = float(odds.defender_losses)
    edge = defender_losses / rules.pairs  # the defender's share of all the armies that are lost
    return (
        f"attacker's edge {format_percent(edge, decimals=1)}. Average armies lost in a battle: "
        f"attacker {attacker_losses:.3f}, defender {defender_losses:.3f}."
    )
