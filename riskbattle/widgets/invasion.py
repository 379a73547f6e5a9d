"""An invasion: the chance to win, the survivors, and its position on the heat map."""

from typing import NamedTuple

from matplotlib.axes import Axes

from riskbattle.charts.invasions import (
    draw_survivors,
    draw_survivors_background,
    get_survivors_settings,
    invasion_map,
)
from riskbattle.charts.style import TEXT_COLOUR
from riskbattle.common.validation import validate_integer
from riskbattle.invasions import invasion_odds, invasion_table, simulate_invasions
from riskbattle.odds import Rules
from riskbattle.widgets.base import INITIAL_SEED, Widget
from riskbattle.widgets.controls import create_row, create_slider
from riskbattle.widgets.renderer import ChartRenderer

SLIDER_MAXIMUM = 30
RUN_COUNT = 2_000


class Armies(NamedTuple):
    attackers: int
    defenders: int


class Invasion(Widget):
    """Sliders for both armies. The attackers are those who fight, not the one that stays home."""

    def __init__(self, attackers: int = 10, defenders: int = 10, *, rules: Rules = Rules()) -> None:
        table = invasion_table(SLIDER_MAXIMUM, SLIDER_MAXIMUM, rules=rules)
        super().__init__(
            ChartRenderer(draw_survivors_background, 4.2, 3.6),
            ChartRenderer(lambda ax: invasion_map(table, ax), 4.2, 3.6),
        )
        self.rules = rules
        self.state = Armies(
            validate_integer("attackers", attackers, 1, SLIDER_MAXIMUM),
            validate_integer("defenders", defenders, 1, SLIDER_MAXIMUM),
        )
        self.attackers = create_slider(
            "attackers who fight (not the one at home)", 1, SLIDER_MAXIMUM
        )
        self.defenders = create_slider("defenders", 1, SLIDER_MAXIMUM)
        rows = create_row(self.attackers), create_row(self.defenders)
        self.lay_out(*rows, attackers=self.attackers, defenders=self.defenders)

    def draw(self) -> str:
        armies = self.state.attackers, self.state.defenders
        exact = invasion_odds(*armies, rules=self.rules)
        simulated = simulate_invasions(*armies, RUN_COUNT, seed=INITIAL_SEED, rules=self.rules)
        survivors, heat_map = self.renderers
        chances = survivors.render(
            lambda ax: draw_survivors(ax, exact, simulated),
            *get_survivors_settings(exact, simulated),
        )
        return f"{chances}\n{heat_map.render(self._draw_marker)}"

    def _draw_marker(self, ax: Axes) -> str:
        attackers, defenders = self.state
        ax.plot(defenders, attackers, "o", c=TEXT_COLOUR, mfc="none", mew=3, ms=12, clip_on=False)
        return f"The ring on the map marks {attackers} against {defenders}."
