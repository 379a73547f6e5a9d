"""The rules of a battle, a tally of battles, and the exact odds.

`exact_odds` lists every possible roll, applies the battle rule (`compare_pairs`) to each, and
counts the outcomes. A `Tally` counts battles that were fought, and prints the assignment's report.
"""

import operator
from collections.abc import Iterable
from dataclasses import dataclass, field
from decimal import Decimal
from fractions import Fraction
from functools import cache
from typing import Any

lazy import numpy as np
lazy from numpy.typing import NDArray

from riskbattle.common.formatting import (
    StrReprMixin,
    format_count,
    format_percent,
    render_html,
    render_table,
)
from riskbattle.common.validation import validate_integer, validate_type

# The minimum and maximum of each numeric field of Rules.
RULE_RANGES = {
    "attacker_dice": (1, 4),
    "defender_dice": (1, 2),
    "attacker_sides": (2, 12),
    "defender_sides": (2, 12),
}
OUTCOME_LABELS = {"attacker_wins": "attacker wins", "defender_wins": "defender wins", "ties": "tie"}
REPORT_TEMPLATES = (
    "defender loses {} armies",
    "attacker loses {} armies",
    "the attacker wins {} percent of the battles",
    "the defender wins {} percent of the battles",
    "they tie {} percent of the battles",
)

# Outcomes as stored in arrays. Zero is reserved for a draw that the simulator rejects.
ATTACKER_WINS = 1
DEFENDER_WINS = 2
TIE = 3

BINCOUNT_THRESHOLD = 2_000  # below this size, one bincount is faster than three count_nonzero

type Counts = tuple[int, int, int]  # the attacker's wins, the defender's wins, and the ties
type ByteArray = NDArray[np.uint8]


def _validate_field(instance: object, name: str, minimum: int, maximum: int | None = None) -> None:
    """Validate the field `name` of a frozen dataclass, and convert it to int: 3.0 becomes 3."""
    value = validate_integer(name, getattr(instance, name), minimum, maximum)
    object.__setattr__(instance, name, value)


def _describe_dice(dice_count: int, side_count: int) -> str:
    noun = "die" if dice_count == 1 else "dice"
    return f"{dice_count} {noun} of {side_count} sides"


@dataclass(frozen=True)
class Rules:
    """Each side's dice, and who wins equal dice. The defaults are the assignment's.

    >>> print(Rules(defender_dice=1, defender_sides=8))
    3 dice of 6 sides against 1 die of 8 sides; the defender wins equal dice
    """

    attacker_dice: int = 3
    defender_dice: int = 2
    attacker_sides: int = 6
    defender_sides: int = 6
    defender_wins_equal_dice: bool = True

    def __post_init__(self) -> None:
        for name, (minimum, maximum) in RULE_RANGES.items():
            _validate_field(self, name, minimum, maximum)
        flag = self.defender_wins_equal_dice
        if flag not in (True, False):
            raise TypeError(f"defender_wins_equal_dice must be True or False, not {flag!r:.40}")

    @property
    def pairs(self) -> int:
        """The number of pairs of dice compared, which is also the armies that one battle costs."""
        return min(self.attacker_dice, self.defender_dice)

    @property
    def rolls(self) -> int:
        """The number of possible rolls of all the dice."""
        attacker_rolls: int = self.attacker_sides**self.attacker_dice
        defender_rolls: int = self.defender_sides**self.defender_dice
        return attacker_rolls * defender_rolls

    def __str__(self) -> str:
        attacker = _describe_dice(self.attacker_dice, self.attacker_sides)
        defender = _describe_dice(self.defender_dice, self.defender_sides)
        winner = "defender" if self.defender_wins_equal_dice else "attacker"
        return f"{attacker} against {defender}; the {winner} wins equal dice"


@dataclass(frozen=True)
class Outcomes[Frequency: (int, Fraction)]:
    """Each outcome's frequency under `rules`: a count in Tally, a probability in Odds."""

    attacker_wins: Frequency
    defender_wins: Frequency
    ties: Frequency
    rules: Rules = field(default=Rules(), kw_only=True, repr=False)

    @property
    def attacker_losses(self) -> Frequency:
        """The armies that the attacker loses."""
        return self.rules.pairs * self.defender_wins + self.ties

    @property
    def defender_losses(self) -> Frequency:
        """The armies that the defender loses."""
        return self.rules.pairs * self.attacker_wins + self.ties

    @property
    def frequencies(self) -> tuple[Frequency, Frequency, Frequency]:
        """The attacker's wins, the defender's wins, and the ties."""
        return self.attacker_wins, self.defender_wins, self.ties

    @property
    def shares(self) -> tuple[float, ...]:
        """Each of `frequencies` divided by their sum."""
        total = sum(self.frequencies)
        return tuple(float(frequency / total) for frequency in self.frequencies)


@dataclass(frozen=True)
class Tally(Outcomes[int]):
    """How many battles each side won, and how many were ties. `str` gives the report.

    `remark` compares a student's battles with the exact odds. A cell shows it under the report.

    >>> print(Tally(attacker_wins=4, defender_wins=1, ties=0))
    defender loses 8 armies
    attacker loses 2 armies
    the attacker wins 80.0 percent of the battles
    the defender wins 20.0 percent of the battles
    they tie 0.0 percent of the battles
    """

    remark: str = field(default="", kw_only=True, repr=False, compare=False)

    def __post_init__(self) -> None:
        for name in OUTCOME_LABELS:
            _validate_field(self, name, minimum=0)
        validate_rules(self.rules)
        if self.battles == 0:
            raise ValueError("attacker_wins, defender_wins and ties must add up to 1 or more")
        if self.ties > 0 and self.rules.pairs == 1:
            raise ValueError("ties must be 0 when the rules compare only one pair of dice")

    @property
    def battles(self) -> int:
        """The number of battles counted."""
        return sum(self.frequencies)

    def __str__(self) -> str:
        percentages = [self._format_percentage(count) for count in self.frequencies]
        template = "\n".join(REPORT_TEMPLATES)
        return template.format(self.defender_losses, self.attacker_losses, *percentages)

    def _format_percentage(self, count: int) -> str:
        percentage = 100 * count / self.battles  # multiplying first rounds once: 7 of 100 is 7.0
        return format(Decimal(repr(percentage)), "f")  # 0.00001, where str gives 1e-05

    def _repr_pretty_(self, printer: Any, cycle: bool) -> None:
        printer.text(f"{self}\n{self.remark}".strip())

    def _repr_html_(self) -> str:
        return render_html(t"<pre>{self}</pre>{self.remark}")


class Odds(StrReprMixin, Outcomes[Fraction]):
    """Each outcome's probability. The two losses are expected values for one battle."""

    def __str__(self) -> str:
        lines = [f"{label}: {rolls} rolls, {chance}" for label, rolls, chance in self._list_rows()]
        return "\n".join(lines)

    def _repr_html_(self) -> str:
        return render_table(["outcome", "rolls", "chance"], self._list_rows())

    def _list_rows(self) -> list[tuple[str, str, str]]:
        """Return each outcome's label, number of rolls and percentage."""
        rows = []
        for label, chance in zip(OUTCOME_LABELS.values(), self.frequencies, strict=True):
            roll_count = int(chance * self.rules.rolls)
            rolls = f"{roll_count:,} of {self.rules.rolls:,}"
            rows.append((label, rolls, format_percent(float(chance))))
        return rows


def exact_odds(rules: Rules = Rules()) -> Odds:
    """Return the probability of each outcome of one battle under `rules`.

    >>> print(exact_odds())
    attacker wins: 2,890 of 7,776 rolls, 37.17%
    defender wins: 2,275 of 7,776 rolls, 29.26%
    tie: 2,611 of 7,776 rolls, 33.58%
    """
    validate_rules(rules)
    return _compute_odds(rules)


@cache
def _compute_odds(rules: Rules) -> Odds:
    counts = count_outcomes(enumerate_outcomes(rules))
    chances = [Fraction(count, rules.rolls) for count in counts]
    return Odds(*chances, rules=rules)


def compare_pairs(attacker: Iterable[Any], defender: Iterable[Any], rules: Rules) -> list[Any]:
    """Apply the battle rule: return whether the attacker wins each pair of dice.

    `attacker` and `defender` are each side's dice, highest first. A die is an int, or an array
    with one entry for each of many rolls.

    >>> compare_pairs([4, 4, 3], [4, 2], Rules())
    [False, True]
    """
    beats = operator.gt if rules.defender_wins_equal_dice else operator.ge
    return list(map(beats, attacker, defender))


def enumerate_outcomes(rules: Rules) -> ByteArray:
    """Return the outcome of each possible roll under `rules`, in lexicographic order of dice."""
    attacker_hands = enumerate_hands(rules.attacker_dice, rules.attacker_sides)
    defender_hands = enumerate_hands(rules.defender_dice, rules.defender_sides)
    return compute_outcomes(attacker_hands, defender_hands, rules).ravel()


def enumerate_hands(dice_count: int, side_count: int) -> ByteArray:
    """Return a row for each roll of `dice_count` dice of `side_count` sides, highest die first."""
    face_indices = np.indices([side_count] * dice_count, dtype=np.uint8)
    rolls = face_indices.reshape(dice_count, -1).T + np.uint8(1)
    return np.sort(rolls)[:, ::-1]


def compute_outcomes(
    attacker_hands: ByteArray, defender_hands: ByteArray, rules: Rules
) -> ByteArray:
    """Return the outcome of each of `attacker_hands` (rows) against each of `defender_hands`."""
    # Each of the attacker's dice is a column, so that it broadcasts against the defender's row.
    attacker_dice = attacker_hands.T[..., np.newaxis]
    defender_dice = defender_hands.T
    pair_wins = compare_pairs(attacker_dice, defender_dice, rules)
    wins_first_pair = pair_wins[0]
    wins_last_pair = pair_wins[-1]  # the same pair, if there is only one

    outcomes = np.full(wins_first_pair.shape, TIE, np.uint8)
    outcomes[wins_first_pair & wins_last_pair] = ATTACKER_WINS
    outcomes[~wins_first_pair & ~wins_last_pair] = DEFENDER_WINS
    return outcomes


def count_outcomes(outcomes: ByteArray) -> Counts:
    """Return the attacker's wins, the defender's wins and the ties in `outcomes`. Ignore zeros."""
    if outcomes.size < BINCOUNT_THRESHOLD:
        _, attacker_wins, defender_wins, ties = np.bincount(outcomes, minlength=4).tolist()
        return attacker_wins, defender_wins, ties
    attacker_wins = int(np.count_nonzero(outcomes == ATTACKER_WINS))
    defender_wins = int(np.count_nonzero(outcomes == DEFENDER_WINS))
    ties = int(np.count_nonzero(outcomes)) - attacker_wins - defender_wins
    return attacker_wins, defender_wins, ties


def describe_shares(tally: Tally) -> str:
    """Return a sentence that gives each share of `tally` beside its exact probability."""
    chances = exact_odds(tally.rules).shares
    clauses = []
    for label, share, chance in zip(OUTCOME_LABELS.values(), tally.shares, chances, strict=True):
        clauses.append(f"{label} {format_percent(share)} (exact {format_percent(chance)})")
    battles = format_count(tally.battles, "battle")
    return f"After {battles}: {', '.join(clauses)}. {tally.remark}".strip()


def validate_rules(rules: object) -> None:
    """Raise TypeError unless `rules` is a Rules."""
    validate_type("rules", rules, Rules, "a Rules, such as Rules(attacker_dice=2)")
