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
    terms = [(k, p) for k, p in [(count, chance), (trials - count, 1 - chance)] if k]
    if any(p <= 0 for _, p in terms):
        return True
    return sum(k * math.log(k / (trials * p)) for k, p in terms) > math.log(2 / level)


def fits_chances(
    counts: Sequence[int], chances: Sequence[float], level: float = FALSE_POSITIVE_RATE
) -> bool:
    """Return whether no outcome's count differs significantly from its chance."""
    pairs = zip(counts, chances, strict=True)
    return not any(is_significant(count, sum(counts), chance, level) for count, chance in pairs)
