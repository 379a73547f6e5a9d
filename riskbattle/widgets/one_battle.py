"""OneBattle: roll or set five dice, and see what the assignment's functions return for them."""

import random
from typing import NamedTuple

from riskbattle.battle_utils import battle_score, biggest_die, second_die
from riskbattle.charts.dice import describe_dice, draw_dice, draw_dice_background, list_pair_winners
from riskbattle.common.formatting import render_html
from riskbattle.widgets.base import Content, Widget, create_random_seed
from riskbattle.widgets.controls import create_button, create_row, create_slider
from riskbattle.widgets.renderer import ChartRenderer

SLIDER_DELAY_SECONDS = 0.03
SLIDER_LABELS = [
    "attacker's die 1",
    "attacker's die 2",
    "attacker's die 3",
    "defender's die 1",
    "defender's die 2",
]


class Dice(NamedTuple):
    """The state of OneBattle."""

    attacker_1: int = 1
    attacker_2: int = 5
    attacker_3: int = 4
    defender_1: int = 4
    defender_2: int = 2

    @property
    def attacker(self) -> tuple[int, int, int]:
        """The attacker's three dice."""
        return self.attacker_1, self.attacker_2, self.attacker_3

    @property
    def defender(self) -> tuple[int, int]:
        """The defender's two dice."""
        return self.defender_1, self.defender_2


class OneBattle(Widget):
    """Five dice to roll or set, a chart of their pairs, and the calls that score the battle."""

    def __init__(self) -> None:
        super().__init__(Dice(), [ChartRenderer(draw_dice_background, width=5.6, height=2.8)])
        self.sliders = [create_slider(label, 1, 6) for label in SLIDER_LABELS]
        self.roll_button = create_button("Roll the dice", self._roll_dice, button_style="primary")
        attacker_sliders = self.sliders[:3]
        defender_sliders = self.sliders[3:]
        self.set_controls(
            rows=[create_row(*attacker_sliders), create_row(*defender_sliders, self.roll_button)],
            bindings=dict(zip(Dice._fields, self.sliders)),
        )

    def draw(self) -> Content:
        """Return the chart and the calls for the dice in `state`."""
        attacker = self.state.attacker
        defender = self.state.defender
        [renderer] = self.renderers
        winners = list_pair_winners(attacker, defender)
        chart = renderer.render(lambda ax: draw_dice(ax, attacker, defender), winners)
        return Content(describe_dice(attacker, defender), [chart], _render_calls(self.state))

    def draw_controls(self) -> None:
        """Set the sliders from `state`. In a browser, do that after a short delay.

        Each slider needs a message of its own, and five messages would delay the picture.
        """
        set_sliders = super().draw_controls
        is_scheduled = self.has_view and self.schedule_callback(SLIDER_DELAY_SECONDS, set_sliders)
        if not is_scheduled:
            set_sliders()

    def _roll_dice(self) -> None:
        # The global generator is the cells', which may have seeded it.
        generator = random.Random(create_random_seed())
        dice = {field: generator.randint(1, 6) for field in Dice._fields}
        self.update(**dice)


def _render_calls(dice: Dice) -> str:
    """Return HTML that lists each call that scores `dice`, with its return value."""
    attacker_highest = biggest_die(*dice.attacker)
    attacker_second = second_die(*dice.attacker)
    defender_highest = biggest_die(*dice.defender)
    defender_second = second_die(*dice.defender)
    best_dice = attacker_highest, attacker_second, defender_highest, defender_second
    score = battle_score(*best_dice)
    return render_html(t"""<pre class="rb-calls"><b>The attacker's best dice</b>
biggest_die{dice.attacker} → {attacker_highest}
second_die{dice.attacker} → {attacker_second}

<b>The defender's best dice</b>
biggest_die{dice.defender} → {defender_highest}
second_die{dice.defender} → {defender_second}

<b>The outcome</b>
battle_score{best_dice} → {score}</pre>""")
