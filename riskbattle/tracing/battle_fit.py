"""The remark on whether the battles of a student's function fit the exact odds."""

import math
from collections.abc import Sequence
from typing import NamedTuple

from riskbattle.common.formatting import format_count
from riskbattle.common.statistics import BAND_WIDTH, fits_chances
from riskbattle.odds import Rules, exact_odds

# Thresholds in standard errors, as lesson 4 teaches them.
SUSPICIOUS_DISTANCE = 3
CONCLUSIVE_DISTANCE = 5

MIN_BATTLES_FOR_NORMAL_APPROXIMATION = 100
MIN_BATTLES_FOR_FIT = 1_000
MIN_VARIANCE = 1e-9  # for an impossible outcome: a tie, when only one pair is compared
SHARE_NAMES = ("attacker's wins", "defender's wins", "ties")


class _Deviation(NamedTuple):
    """The difference between one outcome's observed share and its exact probability."""

    share_name: str
    difference: float
    standard_error: float

    @property
    def distance(self) -> float:
        """The size of `difference`, in standard errors."""
        return abs(self.difference) / self.standard_error

    @property
    def upper_bound(self) -> float:
        """The largest true difference in the 95% confidence interval."""
        return abs(self.difference) + BAND_WIDTH * self.standard_error


def describe_fit(name: str, counts: Sequence[int], rules: Rules) -> str:
    """Return a remark on whether `counts`, from the function `name`, fit the odds of `rules`."""
    battle_count = sum(counts)
    chances = exact_odds(rules).shares
    deviations = _list_deviations(counts, chances)
    largest = max(deviations, key=lambda deviation: deviation.distance)

    battles = format_count(battle_count, "battle")
    direction = "high" if largest.difference > 0 else "low"
    evidence = (
        f"Over {battles}, the share of {largest.share_name} is {largest.distance:,.1f} "
        f"standard errors too {direction}."
    )
    advice = "Run more battles to be sure."

    # In a short run, standard errors are unreliable, so only `fits_chances` can reject it.
    distance = largest.distance if battle_count >= MIN_BATTLES_FOR_NORMAL_APPROXIMATION else 0
    if distance >= CONCLUSIVE_DISTANCE or not fits_chances(counts, chances):
        return f"{name} does not fit the exact odds: luck cannot explain the difference. {evidence}"
    if distance >= SUSPICIOUS_DISTANCE:
        return f"{name} is suspiciously far from the exact odds. {evidence} {advice}"
    if distance > BAND_WIDTH:
        return f"{name} may be wrong, or only unlucky. {evidence} {advice}"
    if battle_count < MIN_BATTLES_FOR_FIT:
        return f"With {battles}, there are too few to tell whether {name} is right."

    percentage_points = 100 * max(deviation.upper_bound for deviation in deviations)
    return (
        f"{name} fits the exact odds over {battles}. This test can miss a mistake that changes a "
        f"share by up to {percentage_points:#.2g} percentage points. "
        "More battles make a stricter test."
    )


def _list_deviations(counts: Sequence[int], chances: Sequence[float]) -> list[_Deviation]:
    battle_count = sum(counts)
    deviations = []
    for share_name, count, chance in zip(SHARE_NAMES, counts, chances, strict=True):
        variance = max(chance * (1 - chance), MIN_VARIANCE)
        standard_error = math.sqrt(variance / battle_count)
        deviations.append(_Deviation(share_name, count / battle_count - chance, standard_error))
    return deviations
