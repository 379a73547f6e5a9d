import pytest

from riskbattle import Rules
from riskbattle.charts import battle_dice
from tests.charts.artists import create_axes, list_texts


def test_dice_are_sorted_and_paired():
    ax = battle_dice([4, 3, 4], [2, 4], create_axes())
    pip_counts = [len(pips.get_xydata()) for pips in ax.lines]
    assert pip_counts == [4, 4, 3, 4, 2]
    texts = list_texts(ax)
    assert {"4 = 4", "4 > 2"} <= set(texts)
    assert [text for text in texts if text.startswith("to ")] == ["to defender", "to attacker"]


@pytest.mark.parametrize(
    ("attacker", "expected_caption"),
    [
        ([6, 6, 1], "Attacker wins: defender loses 2 armies"),
        ([3, 3, 1], "Defender wins: attacker loses 2 armies"),
        ([6, 3, 1], "Tie: each side loses 1 army"),
        ([6], "Attacker wins: defender loses 1 army"),
    ],
)
def test_caption_names_the_winner_and_the_loss(attacker, expected_caption):
    rules = Rules(attacker_dice=len(attacker))
    ax = battle_dice(attacker, [3, 4], create_axes(), rules=rules)
    assert expected_caption in list_texts(ax)


def test_invalid_dice_error_names_the_argument():
    with pytest.raises(ValueError, match="each die in attacker"):
        battle_dice([7, 1, 1], [1, 1])
    with pytest.raises(ValueError, match="defender must hold 2 dice"):
        battle_dice([1, 1, 1], [1])
