"""One battle: roll or set five dice, and see what each of the four functions returns."""

from collections.abc import Sequence
from functools import partial

from riskbattle.battle_utils import battle_score, biggest_die, new_die_val, second_die
from riskbattle.charts.dice import draw_dice, draw_dice_background, list_pair_winners
from riskbattle.common.formatting import render_html
from riskbattle.widgets.base import Widget, schedule_callback
from riskbattle.widgets.controls import create_button, create_row, create_slider
from riskbattle.widgets.renderer import ChartRenderer

INITIAL_DICE = {"attacker 1": 1, "attacker 2": 5, "attacker 3": 4, "defender 1": 4, "defender 2": 2}
SLIDER_DELAY_SECONDS = 0.03


class OneBattle(Widget):
    """Five dice to roll or set, their pairs, and each function's result in turn."""

    def __init__(self) -> None:
        super().__init__(ChartRenderer(draw_dice_background, 5.6, 2.8))
        self.sliders = [create_slider(label, die, 1, 6) for label, die in INITIAL_DICE.items()]
        self.roll = create_button(
            "Roll with new_die_val()", self._roll_dice, button_style="primary"
        )
        rows = create_row(*self.sliders[:3]), create_row(*self.sliders[3:], self.roll)
        self.lay_out(*rows, redraw_on=self.sliders)

    def draw(self, dice: Sequence[int] = ()) -> str:
        dice = tuple(dice or (slider.value for slider in self.sliders))
        attacker, defender = dice[:3], dice[3:]
        lines: list[str] = []
        best = []
        for side, hand in ("attacker", attacker), ("defender", defender):
            lines.append(render_html(t"<b>The {side}'s best dice</b>\n"))
            for function in biggest_die, second_die:
                best.append(function(*hand))
                lines.append(f"{function.__name__}{hand} → {best[-1]}\n")
            lines.append("\n")
        score = f"battle_score{tuple(best)} → {battle_score(*best)}"
        self.detail_html = render_html(
            t'<pre class="rb-calls">{lines}<b>The outcome</b>\n{score}</pre>'
        )
        winners = list_pair_winners(attacker, defender)
        return self.renderers[0].render(lambda ax: draw_dice(ax, attacker, defender), winners)

    def _roll_dice(self) -> None:
        dice = [new_die_val() for _ in self.sliders]
        self.redraw(partial(self.draw, dice))
        # Each slider takes a message of its own, which would delay the picture in the browser.
        if not schedule_callback(SLIDER_DELAY_SECONDS, self._move_sliders, dice):
            self._move_sliders(dice)

    def _move_sliders(self, dice: Sequence[int]) -> None:
        with self.suspend_redraw():
            for slider, die in zip(self.sliders, dice, strict=True):
                slider.value = die
