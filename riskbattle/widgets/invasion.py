"""An invasion: the chance to win, the survivors, and its position on the heat map."""

from riskbattle.charts.invasions import (
    draw_map_marker,
    draw_survivors,
    draw_survivors_background,
    get_survivors_settings,
    invasion_map,
)
from riskbattle.common.validation import validate_integer
from riskbattle.invasions import invasion_odds, invasion_table, simulate_invasions
from riskbattle.odds import Rules
from riskbattle.widgets.base import Widget
from riskbattle.widgets.controls import create_row, create_slider
from riskbattle.widgets.renderer import ChartRenderer

MAX_ARMIES = 30
RUN_COUNT = 2_000


class Invasion(Widget):
    """Sliders for both armies. The attackers are those who fight, not the one that stays home."""

    def __init__(self, attackers: int = 10, defenders: int = 10, *, rules: Rules = Rules()) -> None:
        table = invasion_table(MAX_ARMIES, MAX_ARMIES, rules=rules)
        super().__init__(
            ChartRenderer(draw_survivors_background, 4.2, 3.6),
            ChartRenderer(lambda ax: invasion_map(table, ax), 4.2, 3.6),
        )
        self.rules = rules
        attackers = validate_integer("attackers", attackers, 1, MAX_ARMIES)
        defenders = validate_integer("defenders", defenders, 1, MAX_ARMIES)
        self.attackers = create_slider(
            "attackers who fight (not the one at home)", attackers, 1, MAX_ARMIES
        )
        self.defenders = create_slider("defenders", defenders, 1, MAX_ARMIES)
        self.lay_out(
            create_row(self.attackers),
            create_row(self.defenders),
            redraw_on=[self.attackers, self.defenders],
        )

    def draw(self) -> str:
        armies = self.attackers.value, self.defenders.value
        exact = invasion_odds(*armies, rules=self.rules)
        simulated = simulate_invasions(*armies, RUN_COUNT, seed=self.seed, rules=self.rules)
        survivors, heat_map = self.renderers
        chances = survivors.render(
            lambda ax: draw_survivors(ax, exact, simulated),
            *get_survivors_settings(exact, simulated),
        )
        return f"{chances}\n{heat_map.render(lambda ax: draw_map_marker(ax, *armies))}"
