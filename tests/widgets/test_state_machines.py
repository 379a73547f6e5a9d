"""After any sequence of actions, a widget's controls, picture and message agree.

Each machine applies random actions to a widget, and keeps its own model of the expected result.
The picture is compared with that of a second widget, whose state is assigned directly.
"""

import math
import random
import re
from dataclasses import replace

import pytest

from riskbattle import Rules, exact_odds, invasion_odds, simulate, widgets
from riskbattle.common.formatting import format_count, format_percent
from riskbattle.common.parsing import PROMPT
from riskbattle.odds import RULE_RANGES
from riskbattle.widgets.base import BUSY_CSS_CLASS
from tests.widgets.scores import choose_random_score, compute_score

SEED = 1
FINISH_WORK_PROBABILITY = 0.6  # otherwise the next action interrupts the slow work


class WidgetMachine:
    """A subclass defines `create_widget`, `check_model`, and a method for each action."""

    action_weights = {}  # the relative frequency of each action, by its method's name
    step_count = 0

    def __init__(self, event_loop, monkeypatch):
        self.event_loop = event_loop
        self.monkeypatch = monkeypatch
        self.generator = random.Random(SEED)
        self.widget = self.create_widget()
        self.widget._view_count = 1
        self.reference_widget = self.create_widget()
        self.widget.renderers = self.reference_widget.renderers  # shares the cached backgrounds

    @property
    def is_busy(self):
        return BUSY_CSS_CLASS in self.widget._dom_classes

    def run_actions(self):
        names = list(self.action_weights)
        weights = list(self.action_weights.values())
        for name in self.generator.choices(names, weights, k=self.step_count):
            print(name, self.widget.state)  # pytest shows this if the test fails
            getattr(self, name)()
            self.check_model()
            if self.is_busy and self.generator.random() < FINISH_WORK_PROBABILITY:
                self.finish_work()
                self.check_model()
            self.check_picture()

    def finish_work(self):
        while self.is_busy:
            self.event_loop.run_next_callback()

    def check_picture(self):
        if self.is_busy:
            assert len(self.event_loop.list_pending_timers()) == 1
            return
        self.reference_widget.state = self.widget.state
        self.reference_widget._draw_frame(deadline=math.inf)
        actual = self.widget.frame
        expected = self.reference_widget.frame
        assert actual.message == expected.message
        assert actual.detail_html == expected.detail_html
        assert actual.png == expected.png


class ConvergenceMachine(WidgetMachine):
    action_weights = {
        "move_battles_slider": 1,
        "move_runs_slider": 1,
        "choose_outcome": 1,
        "add_battle": 1,
        "roll_new_dice": 1,
        "toggle_play": 2,
        "run_callback": 2,
    }
    step_count = 45
    battle = None

    battle_count = 1_000
    run_count = 1
    dropdown_index = 0  # 0 is all three outcomes; 1, 2 and 3 are one each
    first_seed = 2
    is_playing = False

    def create_widget(self):
        return widgets.Convergence(self.battle)

    def move_battles_slider(self):
        slider = self.widget.battles.slider
        index = self.generator.randint(0, 12)
        if index != slider.value:
            power, digit_index = divmod(index, 3)
            self.battle_count = (1, 2, 5)[digit_index] * 10**power
            self.is_playing = False
        slider.value = index

    def move_runs_slider(self):
        self.run_count = self.generator.randint(1, 3)
        self.widget.runs.value = self.run_count

    def choose_outcome(self):
        self.dropdown_index = self.generator.randint(0, 3)
        self.widget.outcomes.index = self.dropdown_index

    def add_battle(self):
        self.widget.add_battle_button.click()
        self.battle_count += 1
        self.is_playing = False

    def toggle_play(self):
        self.widget.play_button.click()
        self.is_playing = not self.is_playing

    def roll_new_dice(self):
        self.first_seed = self.generator.getrandbits(64)
        self.monkeypatch.setattr("secrets.randbits", lambda _bit_count: self.first_seed)
        self.widget.new_dice_button.click()

    def run_callback(self):
        is_next_frame = self.is_playing and not self.is_busy
        self.event_loop.run_next_callback()
        if is_next_frame:
            added_count = self.widget.battles.value - self.battle_count
            assert 0 < added_count <= 1 + self.battle_count / 50
            self.battle_count += added_count

    def check_model(self):
        self.check_controls()
        if self.is_busy:
            progress_pattern = (
                rf"Run \d of {self.run_count}: [\d,]+ of {self.battle_count:,} battles"
            )
            assert re.fullmatch(progress_pattern, self.widget.message)
        else:
            self.check_message()

    def check_controls(self):
        battles = self.widget.battles
        assert battles.readout.value == f"{self.battle_count:,}"
        index = battles.slider.value
        assert battles.round_counts[index] <= self.battle_count < battles.round_counts[index + 1]
        assert self.widget.runs.value == self.run_count
        assert self.widget.outcomes.index == self.dropdown_index
        assert self.widget.play_button.description == ("Pause" if self.is_playing else "Play")
        expected_timer_count = 1 if self.is_playing or self.is_busy else 0
        assert len(self.event_loop.list_pending_timers()) == expected_timer_count

    def check_message(self):
        runs = format_count(self.run_count, "run")
        assert self.widget.message.startswith(f"{runs} of {self.battle_count:,} battle")
        assert f"Battle {self.battle_count:,}" in self.widget.frame.detail_html
        # Matches each share in "Tie: 33.30% (exact" and "Tie: from 31.00% to 35.20% (exact".
        displayed_shares = re.findall(r"(?::|from|to) ([\d.]+%)", self.widget.message)
        assert displayed_shares == self.list_expected_shares()

    def list_expected_shares(self):
        """Return each displayed outcome's lowest share and, for several runs, its highest."""
        seeds = range(self.first_seed, self.first_seed + self.run_count)
        tallies = [simulate(self.battle_count, seed=seed, battle=self.battle) for seed in seeds]
        outcome_indexes = [0, 1, 2] if self.dropdown_index == 0 else [self.dropdown_index - 1]
        expected_shares = []
        for outcome_index in outcome_indexes:
            shares = [tally.shares[outcome_index] for tally in tallies]
            expected_shares.append(format_percent(min(shares)))
            if self.run_count > 1:
                expected_shares.append(format_percent(max(shares)))
        return expected_shares


class StudentConvergenceMachine(ConvergenceMachine):
    step_count = 25
    battle = staticmethod(choose_random_score)


class SentinelLoopMachine(WidgetMachine):
    action_weights = {
        "enter_invalid_text": 1,
        "enter_sentinel": 1,
        "stop": 1,
        "restart": 2,
        "enter_count": 3,
    }
    step_count = 40

    last_entered_count = 1_000
    reported_counts = (1_000,)
    is_running = False
    is_ended = False

    def create_widget(self):
        return widgets.SentinelLoop()

    def send_message(self, **content):
        self.widget.console._handle_custom_msg(content, buffers=[])

    def enter_count(self):
        battle_count = self.generator.randint(1, 1_000_000)
        self.send_message(action="submit", text=f"{battle_count:,}")
        if not self.is_running and not self.is_ended:
            self.last_entered_count = battle_count
            self.is_running = True

    def enter_invalid_text(self):
        self.send_message(action="submit", text=self.generator.choice(["", "ten", "0", "1e11"]))

    def enter_sentinel(self):
        self.send_message(action="submit", text="-1")
        self.is_running = False
        self.is_ended = True

    def stop(self):
        self.send_message(action="stop")
        self.is_running = False

    def restart(self):
        self.send_message(action="restart")
        self.is_ended = False

    def check_model(self):
        has_just_finished = self.is_running and not self.is_busy
        if has_just_finished:
            self.reported_counts += (self.last_entered_count,)
            self.is_running = False
        self.check_console()
        self.check_message()

    def check_console(self):
        view = self.widget.console.view
        assert self.is_busy == self.is_running
        assert view["isRunning"] == self.is_running
        assert view["isEnded"] == self.is_ended
        assert (view["prompt"] != PROMPT) == self.is_ended
        assert view["battleCount"] == self.last_entered_count
        # Matches both numbers in "defender loses 8 armies\nattacker loses 2 armies".
        losses = re.findall(r"loses (\d+) armies\n.* loses (\d+)", view["transcript"])
        battle_counts = [(int(defender) + int(attacker)) / 2 for defender, attacker in losses]
        assert tuple(battle_counts) == self.reported_counts

    def check_message(self):
        message = self.widget.message
        if self.is_running:
            assert message.endswith(f" of {self.last_entered_count:,} battles")
            return
        tie_percents = re.findall(r"they tie (\S+)", self.widget.console.view["transcript"])
        assert message.startswith(f"After {self.reported_counts[-1]:,} battles")
        assert f"tie {float(tie_percents[-1]):.2f}%" in message
        assert not self.event_loop.list_pending_timers()


class OneBattleMachine(WidgetMachine):
    action_weights = {"move_slider": 1, "roll": 1}
    step_count = 10

    dice = (1, 5, 4, 4, 2)

    def create_widget(self):
        return widgets.OneBattle()

    def move_slider(self):
        index = self.generator.randrange(5)
        die = self.generator.randint(1, 6)
        self.widget.sliders[index].value = die
        self.dice = (*self.dice[:index], die, *self.dice[index + 1 :])

    def roll(self):
        seed = self.generator.getrandbits(64)
        self.monkeypatch.setattr("secrets.randbits", lambda _bit_count: seed)
        self.widget.roll_button.click()
        dice_generator = random.Random(seed)
        self.dice = tuple(dice_generator.randint(1, 6) for _ in range(5))

    def check_model(self):
        self.event_loop.run_until_idle()
        assert tuple(slider.value for slider in self.widget.sliders) == self.dice
        assert self.widget.message.startswith("Dice: {}, {}, {} against {}, {}.".format(*self.dice))
        attacker = self.dice[:3]
        defender = self.dice[3:]
        calls_html = self.widget.frame.detail_html
        assert f"biggest_die{attacker}" in calls_html
        assert f"second_die{defender}" in calls_html
        assert calls_html.endswith(f"→ {compute_score(attacker, defender)}</pre>")


class HouseRulesMachine(WidgetMachine):
    action_weights = {"move_slider": 2, "toggle_checkbox": 1, "reset": 1}
    step_count = 10

    rules = Rules()

    def create_widget(self):
        return widgets.HouseRules()

    def move_slider(self):
        field = self.generator.choice(list(RULE_RANGES))
        value = self.generator.randint(*RULE_RANGES[field])
        self.widget.sliders[field].value = value
        self.rules = replace(self.rules, **{field: value})

    def toggle_checkbox(self):
        value = not self.rules.defender_wins_equal_dice
        self.widget.defender_wins_equal_dice.value = value
        self.rules = replace(self.rules, defender_wins_equal_dice=value)

    def reset(self):
        self.widget.reset_button.click()
        self.rules = Rules()

    def check_model(self):
        values = {field: slider.value for field, slider in self.widget.sliders.items()}
        values["defender_wins_equal_dice"] = self.widget.defender_wins_equal_dice.value
        assert Rules(**values) == self.rules
        share = format_percent(simulate(10**6, seed=2, rules=self.rules).shares[0])
        chance = format_percent(exact_odds(self.rules).shares[0])
        assert f"attacker wins {share} (exact {chance})" in self.widget.message


class InvasionMachine(WidgetMachine):
    action_weights = {"move_attackers_slider": 1, "move_defenders_slider": 1}
    step_count = 5

    attackers = 10
    defenders = 10

    def create_widget(self):
        return widgets.Invasion()

    def move_attackers_slider(self):
        self.attackers = self.generator.randint(1, 30)
        self.widget.attackers.value = self.attackers

    def move_defenders_slider(self):
        self.defenders = self.generator.randint(1, 30)
        self.widget.defenders.value = self.defenders

    def check_model(self):
        assert self.widget.attackers.value == self.attackers
        assert self.widget.defenders.value == self.defenders
        odds = invasion_odds(self.attackers, self.defenders)
        assert f"chance to win: {odds.format_share(odds.win_chance)} exact" in self.widget.message
        attackers = format_count(self.attackers, "attacker")
        defenders = format_count(self.defenders, "defender")
        assert self.widget.message.endswith(f"marks {attackers} against {defenders}.")


@pytest.mark.parametrize(
    "machine_class",
    [
        ConvergenceMachine,
        StudentConvergenceMachine,
        SentinelLoopMachine,
        OneBattleMachine,
        HouseRulesMachine,
        InvasionMachine,
    ],
)
def test_controls_picture_and_message_agree_after_any_actions(
    machine_class, event_loop, monkeypatch
):
    machine_class(event_loop, monkeypatch).run_actions()
