import random

import pytest

from riskbattle.widgets import OneBattle

pytestmark = pytest.mark.usefixtures("forbid_threads", "skip_pictures")


def get_slider_values(widget):
    return tuple(slider.value for slider in widget.sliders)


def test_sliders_show_each_functions_return_value():
    widget = OneBattle()
    for slider, die in zip(widget.sliders, (4, 3, 4, 2, 4), strict=True):
        slider.value = die
    assert "second_die(4, 3, 4) → 4" in widget.frame.detail_html
    assert "second_die(2, 4) → 2" in widget.frame.detail_html
    assert "battle_score(4, 4, 4, 2) → 0" in widget.frame.detail_html
    assert widget.message.endswith("Tie: each side loses 1 army.")


def test_roll_sets_the_calls_and_the_sliders(monkeypatch):
    monkeypatch.setattr("secrets.randbits", lambda _bit_count: 1)
    widget = OneBattle()
    widget.roll_button.click()
    assert "biggest_die(2, 5, 1) → 5" in widget.frame.detail_html
    assert get_slider_values(widget) == (2, 5, 1, 3, 1)


def test_roll_is_independent_of_a_cells_seed():
    widget = OneBattle()
    rolls = set()
    for _ in range(5):
        random.seed(1)
        widget.roll_button.click()
        rolls.add(get_slider_values(widget))
    assert len(rolls) > 1
    assert random.getstate() == random.Random(1).getstate()
