"""One battle: roll or set five dice, and see what each of the four functions returns."""

from typing import NamedTuple

from riskbattle.battle_utils import battle_score, biggest_die, new_die_val, second_die
from riskbattle.charts.dice import draw_dice, draw_dice_background, list_pair_winners
from riskbattle.common.formatting import render_html
from riskbattle.widgets.base import Widget
from riskbattle.widgets.controls import create_button, create_row, create_slider
from riskbattle.widgets.renderer import ChartRenderer

SLIDER_DELAY_SECONDS = 0.03


class Dice(NamedTuple):
    attacker_1: int = 1
    attacker_2: int = 5
    attacker_3: int = 4
    defender_1: int = 4
    defender_2: int = 2


class OneBattle(Widget):
    """Five dice to roll or set, their pairs, and each function's result in turn."""

    state = Dice()

    def __init__(self) -> None:
        super().__init__(ChartRenderer(draw_dice_background, 5.6, 2.8))
        self.sliders = [create_slider(field.replace("_", " "), 1, 6) for field in Dice._fields]
        self.roll = create_button(
            "Roll with new_die_val()",
            lambda: self.update(**{field: new_die_val() for field in Dice._fields}),
            button_style="primary",
        )
        rows = create_row(*self.sliders[:3]), create_row(*self.sliders[3:], self.roll)
        self.lay_out(*rows, **dict(zip(Dice._fields, self.sliders)))

    def draw_controls(self) -> None:
        # Each slider takes a message of its own, which would delay the picture in the browser.
        if not (self._view_count and self.schedule(SLIDER_DELAY_SECONDS, super().draw_controls)):
            super().draw_controls()

    def draw(self) -> str:
        attacker, defender = self.state[:3], self.state[3:]
        lines: list[str] = []
        best = []
        for side, hand in ("attacker", attacker), ("defender", defender):
            lines.append(render_html(t"<b>The {side}'s best dice</b>\n"))
            for function in biggest_die, second_die:
                best.append(function(*hand))
                lines.append(f"{function.__name__}{hand} → {best[-1]}\n")
            lines.append("\n")
        score = f"battle_score{tuple(best)} → {battle_score(*best)}"
        self.frame.detail_html = render_html(
            t'<pre class="rb-calls">{lines}<b>The outcome</b>\n{score}</pre>'
        )
        winners = list_pair_winners(attacker, defender)
        return self.renderers[0].render(lambda ax: draw_dice(ax, attacker, defender), winners)
