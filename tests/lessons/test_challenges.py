"""The checks of the optional challenges. `verify` tries the lessons' own solutions on them."""

import pytest

from riskbattle import check
from riskbattle.classroom.checks.challenges import CHALLENGES


@pytest.mark.parametrize(
    ("name", "arguments", "expected"),
    [
        ("second_of_four", (6, 1, 6, 2), 6),
        ("longest_streak", ([1, 0, 1, 1, -1],), 2),
        ("longest_streak", ([0, 0, -1],), 0),
        ("expected_loss", (6, 6), (2 * 2890 + 2611) / 7776),
        ("battles_to_catch", (0.5,), 355),
        ("battles_to_catch", (0.3456,), 8600),
        ("fairest_sides", (7,), 8),
        ("fairest_sides", (12,), 12),
        ("attackers_left", (2, 1), 2 * 125 / 216 + 91 / 216 * 15 / 36),
    ],
)
def test_reference_answer_returns_the_known_value(name, arguments, expected):
    assert CHALLENGES[name].answer(*arguments) == pytest.approx(expected)


def test_check_finds_a_challenge_by_its_name_and_gives_the_hint_for_a_known_mistake():
    def longest_streak(scores):
        return scores.count(1)

    feedback = check(longest_streak)

    assert not feedback.passed
    assert "longest_streak([1, 0, 1]) returned 2, but should return 1" in str(feedback)
    assert "counts every win" in str(feedback)
