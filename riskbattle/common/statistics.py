"""Significance tests of observed counts against exact probabilities."""

import math
from collections.abc import Sequence

# A check makes at most 250 comparisons, so it rejects a correct answer under once in 4 million.
FALSE_POSITIVE_RATE = 1e-9
HINT_SIGNIFICANCE = 1e-3  # a known mistake is named only if its odds are not rejected at this level
BAND_WIDTH = 1.96  # standard errors; 95% of shares are within it


def is_significant(
    count: int, trials: int, chance: float, level: float = FALSE_POSITIVE_RATE
) -> bool:
    """Return whether Chernoff's bound rejects `chance` at `level`, given `count` in `trials`.

    >>> is_significant(540, 1_000, 0.5), is_significant(620, 1_000, 0.5)
    (False, True)
    """
    # The bound is 2 * exp(-divergence), where divergence is `trials` times the relative entropy.
    divergence = 0.0
    for observed, probability in [(count, chance), (trials - count, 1 - chance)]:
        if observed == 0:
            continue
        if probability <= 0:
            return True
        divergence += observed * math.log(observed / (trials * probability))
    return divergence > math.log(2 / level)


def fits_chances(
    counts: Sequence[int], chances: Sequence[float], level: float = FALSE_POSITIVE_RATE
) -> bool:
    """Return whether none of `counts` differs from its entry in `chances` at `level`."""
    trials = sum(counts)
    pairs = zip(counts, chances, strict=True)
    return not any(is_significant(count, trials, chance, level) for count, chance in pairs)
