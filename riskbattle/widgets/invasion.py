"""Invasion: the chance to win, the survivors, and the armies' position on the heat map."""

from typing import NamedTuple

from matplotlib.axes import Axes

from riskbattle.charts.heat_map import invasion_map
from riskbattle.charts.style import TEXT_COLOUR
from riskbattle.charts.survivors import (
    compute_survivors_layout,
    describe_survivors,
    draw_survivors,
    draw_survivors_background,
)
from riskbattle.common.formatting import format_count
from riskbattle.common.validation import validate_integer
from riskbattle.invasions import invasion_odds, invasion_table, simulate_invasions
from riskbattle.odds import Rules
from riskbattle.widgets.base import INITIAL_SEED, Content, Widget
from riskbattle.widgets.controls import create_row, create_slider
from riskbattle.widgets.renderer import ChartRenderer

MAX_ARMY_COUNT = 30
INVASION_COUNT = 2_000
CHART_WIDTH = 4.2
CHART_HEIGHT = 3.6


class Armies(NamedTuple):
    """The state of Invasion."""

    attackers: int
    defenders: int


class Invasion(Widget):
    """A slider for each side's armies, and two charts of the invasion under `rules`.

    It opens with `attackers` against `defenders`. `attackers` counts the armies that fight, and
    not the one that stays home.
    """

    def __init__(self, attackers: int = 10, defenders: int = 10, *, rules: Rules = Rules()) -> None:
        armies = Armies(
            attackers=validate_integer("attackers", attackers, 1, MAX_ARMY_COUNT),
            defenders=validate_integer("defenders", defenders, 1, MAX_ARMY_COUNT),
        )
        table = invasion_table(MAX_ARMY_COUNT, MAX_ARMY_COUNT, rules=rules)
        renderers = [
            ChartRenderer(draw_survivors_background, CHART_WIDTH, CHART_HEIGHT),
            ChartRenderer(lambda ax: invasion_map(table, ax), CHART_WIDTH, CHART_HEIGHT),
        ]
        super().__init__(armies, renderers)
        self.rules = rules

        attackers_label = "attackers who fight (one more stays home)"
        self.attackers = create_slider(attackers_label, 1, MAX_ARMY_COUNT)
        self.defenders = create_slider("defenders", 1, MAX_ARMY_COUNT)
        self.set_controls(
            rows=[create_row(self.attackers), create_row(self.defenders)],
            bindings={"attackers": self.attackers, "defenders": self.defenders},
        )

    def draw(self) -> Content:
        """Return the survivors' chart and the heat map for the armies in `state`."""
        attackers = self.state.attackers
        defenders = self.state.defenders
        exact = invasion_odds(attackers, defenders, rules=self.rules)
        simulated = simulate_invasions(
            attackers, defenders, INVASION_COUNT, seed=INITIAL_SEED, rules=self.rules
        )

        survivors_renderer, map_renderer = self.renderers
        layout = compute_survivors_layout(exact, simulated)
        survivors_chart = survivors_renderer.render(
            lambda ax: draw_survivors(ax, exact, simulated), layout
        )
        map_chart = map_renderer.render(lambda ax: _draw_marker(ax, attackers, defenders))

        message = (
            f"{describe_survivors(exact, simulated)}\nThe circle on the map marks "
            f"{format_count(attackers, 'attacker')} against {format_count(defenders, 'defender')}."
        )
        return Content(message, [survivors_chart, map_chart])


def _draw_marker(ax: Axes, attackers: int, defenders: int) -> None:
    ax.plot(
        defenders,
        attackers,
        marker="o",
        markersize=12,
        markeredgecolor=TEXT_COLOUR,
        markeredgewidth=3,
        markerfacecolor="none",
        clip_on=False,
    )
