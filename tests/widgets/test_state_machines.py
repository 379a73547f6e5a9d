"""After any sequence of actions, a widget's controls, picture and message agree.

Each machine keeps its own model of what the actions should give. The picture is compared with
that of a second widget, which is put straight into the same state.
"""

import random
import re
from functools import cache

import pytest
from hypothesis import Phase, settings
from hypothesis import strategies as st
from hypothesis.stateful import (
    RuleBasedStateMachine,
    invariant,
    rule,
    run_state_machine_as_test,
)

from riskbattle import Rules, exact_odds, invasion_odds, simulate, widgets
from riskbattle.common.formatting import format_percent
from riskbattle.common.parsing import PROMPT
from riskbattle.odds import RULE_RANGES
from tests.test_assignment import score_roll
from tests.widgets.manual_event_loop import ManualEventLoop


def roll_score():
    return random.choice([1, 0, -1])


class WidgetMachine(RuleBasedStateMachine):
    step_count = 10

    def __init__(self):
        super().__init__()
        self.monkeypatch = pytest.MonkeyPatch()
        self.event_loop = ManualEventLoop(self.monkeypatch)
        self.widget = self.create_widget()
        self.widget._view_count = 1
        self.widget.renderers = self.get_reference().renderers  # shares the cached backgrounds

    def teardown(self):
        self.monkeypatch.undo()

    @classmethod
    @cache
    def get_reference(cls):
        return cls.create_widget()

    @property
    def is_busy(self):
        return "rb-busy" in self.widget._dom_classes

    @invariant()
    def picture_is_of_the_state_or_is_dimmed(self):
        if self.is_busy:
            assert len(self.event_loop.list_pending()) == 1
            return
        reference = self.get_reference()
        reference.state = self.widget.state
        reference._draw_frame(deadline=float("inf"))
        for name in "png", "message", "detail_html":
            assert getattr(self.widget.frame, name) == getattr(reference.frame, name), name


class ConvergenceMachine(WidgetMachine):
    step_count, battle = 30, None

    @classmethod
    def create_widget(cls):
        return widgets.Convergence(cls.battle)

    def __init__(self):
        super().__init__()
        self.battle_count, self.run_count, self.outcome_index = 1_000, 1, 0
        self.first_seed, self.is_playing = 2, False
        seeds = iter(range(100, 10_000, 100))
        self.monkeypatch.setattr("secrets.randbits", lambda _: next(seeds))

    @rule(index=st.integers(0, 12))
    def move_battles_slider(self, index):
        if index != self.widget.battles.slider.value:
            self.battle_count, self.is_playing = (1, 2, 5)[index % 3] * 10 ** (index // 3), False
        self.widget.battles.slider.value = index

    @rule(run_count=st.integers(1, 3))
    def move_runs_slider(self, run_count):
        self.widget.runs.value = self.run_count = run_count

    @rule(index=st.integers(0, 3))
    def choose_outcome(self, index):
        self.widget.outcomes.index = self.outcome_index = index

    @rule()
    def add_battle(self):
        self.widget.add_battle.click()
        self.battle_count, self.is_playing = self.battle_count + 1, False

    @rule()
    def toggle_play(self):
        self.widget.play.click()
        self.is_playing = not self.is_playing

    @rule()
    def roll_new_dice(self):
        self.widget.new_dice.click()
        self.first_seed = self.first_seed // 100 * 100 + 100

    @rule(callback_count=st.sampled_from([1_000, 1, 20]))
    def run_callbacks(self, callback_count):
        if self.is_playing and not self.is_busy:
            self.event_loop.run_next()
            assert 0 < self.widget.battles.value - self.battle_count <= 1 + self.battle_count / 50
            self.battle_count = self.widget.battles.value
        for _ in range(callback_count):
            if self.is_busy:
                self.event_loop.run_next()

    @invariant()
    def controls_match_the_model(self):
        widget, battles = self.widget, self.widget.battles
        assert battles.readout.value == f"{self.battle_count:,}"
        index = battles.slider.value
        assert battles.counts[index] <= self.battle_count < battles.counts[index + 1]
        assert (widget.runs.value, widget.outcomes.index) == (self.run_count, self.outcome_index)
        assert widget.play.description == ("Pause" if self.is_playing else "Play")
        assert len(self.event_loop.list_pending()) == (self.is_playing or self.is_busy)

    @invariant()
    def message_matches_the_seeded_runs(self):
        message, total = self.widget.message, self.battle_count
        if self.is_busy:
            assert re.fullmatch(
                rf"Run \d of {self.run_count}: [\d,]+ of {total:,} battles", message
            )
            return
        assert re.match(rf"{self.run_count} runs? of {total:,} battle", message)
        assert f"Battle {total:,}" in self.widget.frame.detail_html
        seeds = range(self.first_seed, self.first_seed + self.run_count)
        runs = [simulate(total, seed=seed, battle=type(self).battle).shares for seed in seeds]
        columns = list(zip(*runs))
        columns = [columns[self.outcome_index - 1]] if self.outcome_index else columns
        expected = [(min(c), max(c))[: min(self.run_count, 2)] for c in columns]
        shares = re.findall(r"(?:: |from |% to )([\d.]+%)", message)
        assert shares == [format_percent(share) for pair in expected for share in pair]


class StudentConvergenceMachine(ConvergenceMachine):
    step_count, battle = 20, staticmethod(roll_score)


class SentinelLoopMachine(WidgetMachine):
    step_count, create_widget = 30, staticmethod(widgets.SentinelLoop)

    def __init__(self):
        super().__init__()
        self.entered_counts, self.reported_counts = [1_000], [1_000]
        self.is_running = self.is_ended = False

    def send(self, action, **content):
        self.widget.console._handle_custom_msg({"action": action, **content}, [])

    @rule(count=st.sampled_from([7, 1_234, 50_000]))
    def enter_count(self, count):
        self.send("submit", text=f"{count:,}")
        if not self.is_running and not self.is_ended:
            self.entered_counts.append(count)
            self.is_running = True
        self.record_report()

    @rule(text=st.sampled_from(["", "ten", "0", "1e11"]))
    def enter_invalid_text(self, text):
        self.send("submit", text=text)
        self.record_report()

    @rule()
    def enter_sentinel(self):
        self.send("submit", text="-1")
        self.is_running, self.is_ended = False, True

    @rule()
    def stop(self):
        self.send("stop")
        self.is_running = False

    @rule()
    def restart(self):
        self.send("restart")
        self.is_ended = False

    @rule()
    def run_callbacks(self):
        self.event_loop.run_until_idle()
        self.record_report()

    def record_report(self):
        if self.is_running and not self.is_busy:
            self.reported_counts.append(self.entered_counts[-1])
            self.is_running = False

    @invariant()
    def console_and_message_match_the_model(self):
        view, message = self.widget.console.view, self.widget.message
        assert view["isRunning"] == self.is_running == self.is_busy
        assert view["isEnded"] == self.is_ended == (view["prompt"] != PROMPT)
        assert view["count"] == self.entered_counts[-1]
        losses = re.findall(r"loses (\d+) armies\n.* loses (\d+)", view["transcript"])
        assert [(int(first) + int(second)) / 2 for first, second in losses] == self.reported_counts
        if self.is_running:
            assert message.endswith(f" of {self.entered_counts[-1]:,} battles")
        else:
            percent = float(re.findall(r"they tie (\S+)", view["transcript"])[-1])
            assert message.startswith(f"After {self.reported_counts[-1]:,} battles")
            assert f"tie {percent:.2f}%" in message and not self.event_loop.list_pending()


class OneBattleMachine(WidgetMachine):
    create_widget = staticmethod(widgets.OneBattle)
    dice = 1, 5, 4, 4, 2

    @rule(index=st.integers(0, 4), die=st.integers(1, 6))
    def move_slider(self, index, die):
        self.widget.sliders[index].value = die
        self.event_loop.run_until_idle()
        self.dice = *self.dice[:index], die, *self.dice[index + 1 :]

    @rule(dice=st.tuples(*[st.integers(1, 6)] * 5))
    def roll(self, dice):
        self.monkeypatch.setattr("riskbattle.widgets.one_battle.new_die_val", iter(dice).__next__)
        self.widget.roll.click()
        self.event_loop.run_until_idle()
        self.dice = dice

    @invariant()
    def sliders_calls_and_message_match_the_dice(self):
        attacker, defender, calls = self.dice[:3], self.dice[3:], self.widget.frame.detail_html
        assert tuple(slider.value for slider in self.widget.sliders) == self.dice
        assert self.widget.message.startswith("Dice: {}, {}, {} against {}, {}.".format(*self.dice))
        assert f"biggest_die{attacker}" in calls and f"second_die{defender}" in calls
        assert calls.endswith(f"→ {score_roll(attacker, defender)}</pre>")


class HouseRulesMachine(WidgetMachine):
    create_widget = staticmethod(widgets.HouseRules)

    def __init__(self):
        super().__init__()
        self.changes = {}

    @rule(name=st.sampled_from(list(RULE_RANGES)), data=st.data())
    def move_slider(self, name, data):
        value = data.draw(st.integers(*RULE_RANGES[name]))
        self.widget.sliders[name].value = self.changes[name] = value

    @rule(value=st.booleans())
    def set_checkbox(self, value):
        self.widget.defender_wins_equal_dice.value = value
        self.changes["defender_wins_equal_dice"] = value

    @rule()
    def reset(self):
        self.widget.reset.click()
        self.changes = {}

    @invariant()
    def controls_and_message_match_the_rules(self):
        widget, rules = self.widget, Rules(**self.changes)
        values = [slider.value for slider in widget.sliders.values()]
        assert Rules(*values, widget.defender_wins_equal_dice.value) == rules
        shares = simulate(10**6, seed=2, rules=rules).shares[0], exact_odds(rules).shares[0]
        assert "attacker wins {} (exact {})".format(*map(format_percent, shares)) in widget.message


class InvasionMachine(WidgetMachine):
    step_count, create_widget = 6, staticmethod(widgets.Invasion)
    attackers = defenders = 10

    @rule(side=st.sampled_from(["attackers", "defenders"]), armies=st.integers(1, 30))
    def move_slider(self, side, armies):
        getattr(self.widget, side).value = armies
        setattr(self, side, armies)

    @invariant()
    def sliders_and_message_match_the_armies(self):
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
def test_controls_picture_and_message_agree_after_any_actions(machine):
    options = settings(
        max_examples=3, stateful_step_count=machine.step_count, phases=[Phase.generate]
    )
    run_state_machine_as_test(machine, settings=options)
