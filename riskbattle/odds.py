"""The rules of a battle, a tally of battles, and the exact odds, found by counting every roll."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from decimal import Decimal
from fractions import Fraction
from functools import cache
from operator import ge, gt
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
ATTACKER_WINS, DEFENDER_WINS, TIE = 1, 2, 3
BINCOUNT_THRESHOLD = 2_000  # below this size, one bincount is faster than three count_nonzero

type Counts = tuple[int, int, int]  # the attacker's wins, the defender's wins, and the ties
type ByteArray = NDArray[np.uint8]


@dataclass(frozen=True)
class Rules:
    """House rules for a battle. The defaults are the assignment's.

    >>> print(Rules(defender_dice=1, defender_sides=8))
    3 dice of 6 sides against 1 die of 8 sides; the defender wins equal dice
    """

    attacker_dice: int = 3
    defender_dice: int = 2
    attacker_sides: int = 6
    defender_sides: int = 6
    defender_wins_equal_dice: bool = True

    def __post_init__(self) -> None:
        for name, (low, high) in RULE_RANGES.items():
            object.__setattr__(self, name, validate_integer(name, getattr(self, name), low, high))
        if (value := self.defender_wins_equal_dice) not in (True, False):
            raise TypeError(f"defender_wins_equal_dice must be True or False, not {value!r:.40}")

    @property
    def pairs(self) -> int:
        """The pairs of dice compared, which is also the armies that one battle costs."""
        return min(self.attacker_dice, self.defender_dice)

    @property
    def rolls(self) -> int:
        """The number of ways that all the dice can fall."""
        return int(
            self.attacker_sides**self.attacker_dice * self.defender_sides**self.defender_dice
        )

    def __str__(self) -> str:
        hands = (self.attacker_dice, self.attacker_sides), (self.defender_dice, self.defender_sides)
        dice = [f"{n} {'die' if n == 1 else 'dice'} of {sides} sides" for n, sides in hands]
        winner = "defender" if self.defender_wins_equal_dice else "attacker"
        return f"{' against '.join(dice)}; the {winner} wins equal dice"


def validate_rules(rules: object) -> None:
    """Raise TypeError unless `rules` is a Rules."""
    validate_type("rules", rules, Rules, "a Rules, such as Rules(attacker_dice=2)")


def compare_pairs(attacker: Iterable[Any], defender: Iterable[Any], rules: Rules) -> list[Any]:
    """The battle rule: given each side's dice, highest first, say if the attacker wins each pair.

    A die is an int, or an array with one entry for each of many rolls.

    >>> compare_pairs([4, 4, 3], [4, 2], Rules())
    [False, True]
    """
    return list(map(gt if rules.defender_wins_equal_dice else ge, attacker, defender))


@dataclass(frozen=True)
class Outcomes[Frequency: (int, Fraction)]:
    """Each outcome's frequency: a count in Tally, a probability in Odds."""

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
        """Each outcome's relative frequency, from 0 to 1."""
        return tuple(float(count / sum(self.frequencies)) for count in self.frequencies)


@dataclass(frozen=True)
class Tally(Outcomes[int]):
    """How many battles each side won, and how many were ties.

    >>> print(Tally(attacker_wins=4, defender_wins=1, ties=0))
    defender loses 8 armies
    attacker loses 2 armies
    the attacker wins 80.0 percent of the battles
    the defender wins 20.0 percent of the battles
    they tie 0.0 percent of the battles
    """

    remark: str = field(default="", kw_only=True, repr=False, compare=False)  # shown in a cell

    def __post_init__(self) -> None:
        for name in OUTCOME_LABELS:
            object.__setattr__(self, name, validate_integer(name, getattr(self, name), 0))
        validate_rules(self.rules)
        if self.battles == 0:
            raise ValueError("attacker_wins, defender_wins and ties must add up to 1 or more")
        if self.ties and self.rules.pairs == 1:
            raise ValueError("ties must be 0 when the rules compare only one pair of dice")

    @property
    def battles(self) -> int:
        """The number of battles counted."""
        return sum(self.frequencies)

    def __str__(self) -> str:
        # Multiplying first rounds only once, so 7 of 100 is 7.0. Decimal avoids 1e-05.
        percents = [f"{Decimal(repr(100 * count / self.battles)):f}" for count in self.frequencies]
        return "\n".join(REPORT_TEMPLATES).format(
            self.defender_losses, self.attacker_losses, *percents
        )

    def _repr_pretty_(self, printer: Any, cycle: bool) -> None:
        printer.text(f"{self}\n{self.remark}".strip())

    def _repr_html_(self) -> str:
        return render_html(t"<pre>{self}</pre>{self.remark}")


class Odds(StrReprMixin, Outcomes[Fraction]):
    """Each outcome's probability. The two losses are expected values for one battle."""

    def _format_rows(self) -> list[tuple[str, str, str]]:
        """Return each outcome's label, rolls and percentage."""
        rolls = self.rules.rolls
        return [
            (label, f"{int(chance * rolls):,} of {rolls:,}", format_percent(float(chance)))
            for label, chance in zip(OUTCOME_LABELS.values(), self.frequencies, strict=True)
        ]

    def __str__(self) -> str:
        return "\n".join("{}: {} rolls, {}".format(*row) for row in self._format_rows())

    def _repr_html_(self) -> str:
        return render_table(["outcome", "rolls", "chance"], self._format_rows())


def exact_odds(rules: Rules = Rules()) -> Odds:
    """Return the probability of each outcome of one battle.

    >>> print(exact_odds())
    attacker wins: 2,890 of 7,776 rolls, 37.17%
    defender wins: 2,275 of 7,776 rolls, 29.26%
    tie: 2,611 of 7,776 rolls, 33.58%
    """
    validate_rules(rules)
    return _compute_odds(rules)


@cache
def _compute_odds(rules: Rules) -> Odds:
    """Count the outcomes of every roll, once for each set of rules."""
    counts = count_outcomes(enumerate_outcomes(rules))
    return Odds(*(Fraction(count, rules.rolls) for count in counts), rules=rules)


def enumerate_outcomes(rules: Rules) -> ByteArray:
    """Return the outcome of each of the `rules.rolls` rolls, in lexicographic order."""
    attacker = enumerate_hands(rules.attacker_dice, rules.attacker_sides)
    defender = enumerate_hands(rules.defender_dice, rules.defender_sides)
    return compute_outcomes(attacker, defender, rules).ravel()


def enumerate_hands(dice: int, sides: int) -> ByteArray:
    """Return a row for each way that `dice` dice can fall, with its highest die first."""
    rolls = np.indices([sides] * dice, dtype=np.uint8).reshape(dice, -1).T + np.uint8(1)
    return np.sort(rolls)[:, ::-1]


def compute_outcomes(attacker: ByteArray, defender: ByteArray, rules: Rules) -> ByteArray:
    """Return the outcome of each attacker's hand (a row) against each defender's (a column)."""
    wins = compare_pairs(attacker.T[..., np.newaxis], defender.T, rules)
    first, last = wins[0], wins[-1]  # the same pair, where there is only one
    outcomes = np.full(first.shape, TIE, np.uint8)
    outcomes[first & last] = ATTACKER_WINS
    outcomes[~first & ~last] = DEFENDER_WINS
    return outcomes


def count_outcomes(battles: ByteArray) -> Counts:
    """Count the attacker's wins, the defender's wins and the ties, ignoring zeros."""
    if battles.size < BINCOUNT_THRESHOLD:
        _, attacker_wins, defender_wins, ties = np.bincount(battles, minlength=4).tolist()
        return attacker_wins, defender_wins, ties
    attacker_wins = int(np.count_nonzero(battles == ATTACKER_WINS))
    defender_wins = int(np.count_nonzero(battles == DEFENDER_WINS))
    ties = int(np.count_nonzero(battles)) - attacker_wins - defender_wins
    return attacker_wins, defender_wins, ties


def describe_shares(tally: Tally) -> str:
    """Describe each share of `tally` beside its exact probability."""
    rows = zip(OUTCOME_LABELS.values(), tally.shares, exact_odds(tally.rules).shares, strict=True)
    shares = ", ".join(
        f"{label} {format_percent(share)} (exact {format_percent(chance)})"
        for label, share, chance in rows
    )
    return f"After {format_count(tally.battles, 'battle')}: {shares}. {tally.remark}".strip()
