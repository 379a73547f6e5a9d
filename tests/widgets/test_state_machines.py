"""After any sequence of actions, a widget's controls, picture and message agree.

Each machine keeps its own model of what the actions should give. The picture is compared with
that of a second widget, which is put straight into the same state.
"""

import math
import random
import re
from dataclasses import replace

import pytest

from riskbattle import Rules, exact_odds, invasion_odds, simulate, widgets
from riskbattle.common.formatting import format_percent
from riskbattle.common.parsing import PROMPT
from riskbattle.odds import RULE_RANGES
from tests.test_assignment import score_roll

SEED = 1


def roll_score():
    return random.choice([1, 0, -1])


class WidgetMachine:
    """Each method in `actions` is a step. After every step, `check` holds the widget to a model."""

    def __init__(self, event_loop, monkeypatch, generator):
        self.event_loop, self.monkeypatch, self.random = event_loop, monkeypatch, generator
        self.widget, self.reference = self.create_widget(), self.create_widget()
        self.widget.renderers = self.reference.renderers  # shares the cached backgrounds
        self.widget._view_count = 1

    @property
    def is_busy(self):
        return "rb-busy" in self.widget._dom_classes

    def run(self):
        for name in self.random.choices(self.actions, k=self.step_count):
            print(name, self.widget.state)  # shown if the test fails
            getattr(self, name)()
            self.check()
            if self.is_busy and self.random.random() < 0.6:
                self.finish_work()
                self.check()
            self.check_picture()

    def finish_work(self):
        while self.is_busy:
            self.event_loop.run_next()

    def check_picture(self):
        if self.is_busy:
            assert len(self.event_loop.list_pending()) == 1
            return
        self.reference.state = self.widget.state
        self.reference._draw_frame(deadline=math.inf)
        for name in "png", "message", "detail_html":
            assert getattr(self.widget.frame, name) == getattr(self.reference.frame, name), name


class ConvergenceMachine(WidgetMachine):
    actions = "move_battles_slider", "move_runs_slider", "choose_outcome", "add_battle"
    actions += "roll_new_dice", "toggle_play", "toggle_play", "run_callback", "run_callback"
    step_count, battle = 45, None
    battle_count, run_count, outcome_index, first_seed, is_playing = 1_000, 1, 0, 2, False

    def create_widget(self):
        return widgets.Convergence(self.battle)

    def move_battles_slider(self):
        index = self.random.randint(0, 12)
        if index != self.widget.battles.slider.value:
            self.battle_count, self.is_playing = (1, 2, 5)[index % 3] * 10 ** (index // 3), False
        self.widget.battles.slider.value = index

    def move_runs_slider(self):
        self.widget.runs.value = self.run_count = self.random.randint(1, 3)

    def choose_outcome(self):
        self.widget.outcomes.index = self.outcome_index = self.random.randint(0, 3)

    def add_battle(self):
        self.widget.add_battle.click()
        self.battle_count, self.is_playing = self.battle_count + 1, False

    def toggle_play(self):
        self.widget.play.click()
        self.is_playing = not self.is_playing

    def roll_new_dice(self):
        self.first_seed = self.random.getrandbits(64)
        self.monkeypatch.setattr("secrets.randbits", lambda _: self.first_seed)
        self.widget.new_dice.click()

    def run_callback(self):
        is_frame = self.is_playing and not self.is_busy
        self.event_loop.run_next()
        if is_frame:
            assert 0 < self.widget.battles.value - self.battle_count <= 1 + self.battle_count / 50
            self.battle_count = self.widget.battles.value

    def check(self):
        self.check_controls()
        self.check_message()

    def check_controls(self):
        widget, battles = self.widget, self.widget.battles
        assert battles.readout.value == f"{self.battle_count:,}"
        index = battles.slider.value
        assert battles.counts[index] <= self.battle_count < battles.counts[index + 1]
        assert (widget.runs.value, widget.outcomes.index) == (self.run_count, self.outcome_index)
        assert widget.play.description == ("Pause" if self.is_playing else "Play")
        assert len(self.event_loop.list_pending()) == (self.is_playing or self.is_busy)

    def check_message(self):
        message, total = self.widget.message, self.battle_count
        if self.is_busy:
            assert re.fullmatch(
                rf"Run \d of {self.run_count}: [\d,]+ of {total:,} battles", message
            )
            return
        assert re.match(rf"{self.run_count} runs? of {total:,} battle", message)
        assert f"Battle {total:,}" in self.widget.frame.detail_html
        seeds = range(self.first_seed, self.first_seed + self.run_count)
        runs = [simulate(total, seed=seed, battle=self.battle).shares for seed in seeds]
        columns = list(zip(*runs))
        columns = [columns[self.outcome_index - 1]] if self.outcome_index else columns
        expected = [(min(column), max(column))[: self.run_count] for column in columns]
        shares = re.findall(r"(?::|from|to) ([\d.]+%)", message)
        assert shares == [format_percent(share) for pair in expected for share in pair]


class StudentConvergenceMachine(ConvergenceMachine):
    step_count, battle = 25, staticmethod(roll_score)


class SentinelLoopMachine(WidgetMachine):
    actions = "enter_invalid_text", "enter_sentinel", "stop", "restart", "restart"
    actions += ("enter_count",) * 3
    step_count, create_widget = 40, staticmethod(widgets.SentinelLoop)
    entered_counts = reported_counts = (1_000,)
    is_running = is_ended = False

    def send(self, action, **content):
        self.widget.console._handle_custom_msg({"action": action, **content}, [])

    def enter_count(self):
        count = self.random.randint(1, 1_000_000)
        self.send("submit", text=f"{count:,}")
        if not self.is_running and not self.is_ended:
            self.entered_counts += (count,)
            self.is_running = True

    def enter_invalid_text(self):
        self.send("submit", text=self.random.choice(["", "ten", "0", "1e11"]))

    def enter_sentinel(self):
        self.send("submit", text="-1")
        self.is_running, self.is_ended = False, True

    def stop(self):
        self.send("stop")
        self.is_running = False

    def restart(self):
        self.send("restart")
        self.is_ended = False

    def check(self):
        if self.is_running and not self.is_busy:
            self.reported_counts += self.entered_counts[-1:]
            self.is_running = False
        view, message = self.widget.console.view, self.widget.message
        assert view["isRunning"] == self.is_running == self.is_busy
        assert view["isEnded"] == self.is_ended == (view["prompt"] != PROMPT)
        assert view["count"] == self.entered_counts[-1]
        losses = re.findall(r"loses (\d+) armies\n.* loses (\d+)", view["transcript"])
        assert tuple(sum(map(int, pair)) / 2 for pair in losses) == self.reported_counts
        if self.is_running:
            assert message.endswith(f" of {self.entered_counts[-1]:,} battles")
        else:
            percent = float(re.findall(r"they tie (\S+)", view["transcript"])[-1])
            assert message.startswith(f"After {self.reported_counts[-1]:,} battles")
            assert f"tie {percent:.2f}%" in message and not self.event_loop.list_pending()


class OneBattleMachine(WidgetMachine):
    actions, step_count = ("move_slider", "roll"), 10
    create_widget, dice = staticmethod(widgets.OneBattle), (1, 5, 4, 4, 2)

    def move_slider(self):
        index, die = self.random.randrange(5), self.random.randint(1, 6)
        self.widget.sliders[index].value = die
        self.dice = *self.dice[:index], die, *self.dice[index + 1 :]

    def roll(self):
        self.dice = tuple(self.random.choices(range(1, 7), k=5))
        next_die = iter(self.dice).__next__
        self.monkeypatch.setattr("riskbattle.widgets.one_battle.new_die_val", next_die)
        self.widget.roll.click()

    def check(self):
        self.event_loop.run_until_idle()
        attacker, defender, calls = self.dice[:3], self.dice[3:], self.widget.frame.detail_html
        assert tuple(slider.value for slider in self.widget.sliders) == self.dice
        assert self.widget.message.startswith("Dice: {}, {}, {} against {}, {}.".format(*self.dice))
        assert f"biggest_die{attacker}" in calls and f"second_die{defender}" in calls
        assert calls.endswith(f"→ {score_roll(attacker, defender)}</pre>")


class HouseRulesMachine(WidgetMachine):
    actions, step_count = ("move_slider", "move_slider", "toggle_checkbox", "reset"), 10
    create_widget, rules = staticmethod(widgets.HouseRules), Rules()

    def move_slider(self):
        name = self.random.choice(list(RULE_RANGES))
        self.widget.sliders[name].value = value = self.random.randint(*RULE_RANGES[name])
        self.rules = replace(self.rules, **{name: value})

    def toggle_checkbox(self):
        self.widget.defender_wins_equal_dice.value = value = not self.rules.defender_wins_equal_dice
        self.rules = replace(self.rules, defender_wins_equal_dice=value)

    def reset(self):
        self.widget.reset.click()
        self.rules = Rules()

    def check(self):
        widget, rules = self.widget, self.rules
        values = [slider.value for slider in widget.sliders.values()]
        assert Rules(*values, widget.defender_wins_equal_dice.value) == rules
        shares = simulate(10**6, seed=2, rules=rules).shares[0], exact_odds(rules).shares[0]
        assert "attacker wins {} (exact {})".format(*map(format_percent, shares)) in widget.message


class InvasionMachine(WidgetMachine):
    actions, step_count = ("move_attackers", "move_defenders"), 5
    create_widget, attackers, defenders = staticmethod(widgets.Invasion), 10, 10

    def move_attackers(self):
        self.widget.attackers.value = self.attackers = self.random.randint(1, 30)

    def move_defenders(self):
        self.widget.defenders.value = self.defenders = self.random.randint(1, 30)

    def check(self):
        widget, armies = self.widget, (self.attackers, self.defenders)
        odds = invasion_odds(*armies)
        assert (widget.attackers.value, widget.defenders.value) == armies
        assert f"Chance to win: {odds.format_share(odds.win_chance)} exact" in widget.message
        assert widget.message.endswith("marks {} against {}.".format(*armies))


@pytest.mark.parametrize(
    "machine",
    [*WidgetMachine.__subclasses__(), StudentConvergenceMachine],
    ids=lambda machine: machine.__name__,
)
def test_controls_picture_and_message_agree_after_any_actions(machine, event_loop, monkeypatch):
    machine(event_loop, monkeypatch, random.Random(SEED)).run()
