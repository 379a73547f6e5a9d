"""Convergence runs as arrays, validated for the charts."""

from collections.abc import Sequence
from typing import Any, NamedTuple, Self

import numpy as np
lazy from pandas import DataFrame

from riskbattle.common.statistics import BAND_WIDTH
from riskbattle.common.validation import validate_type
from riskbattle.odds import OUTCOME_LABELS, Rules, exact_odds
from riskbattle.tracing.battle_fit import describe_fit


class RunSet(NamedTuple):
    """Runs of the same length under the same rules."""

    battles: np.ndarray  # the battle count at each point
    shares: np.ndarray  # indexed by [run, point, outcome]
    rules: Rules = Rules()  # whose exact odds the runs are compared with
    battle_name: str = ""  # of the student's function, if one fought the battles

    @classmethod
    def from_tables(cls, runs: Sequence[DataFrame], outcome: str = "attacker_wins") -> Self:
        """Validate `runs`, and that `outcome` can happen under their rules."""
        if not isinstance(runs, Sequence) or not runs:
            raise TypeError("runs must be a list of one or more results of convergence()")
        for run in runs:
            validate_type("a run", run, DataFrame, "a result of convergence()")
            if list(run) != list(OUTCOME_LABELS) or run.empty or "rules" not in run.attrs:
                raise TypeError("a run must be a result of convergence(), with all its columns")
        index, attrs = runs[0].index, runs[0].attrs
        if any(run.attrs != attrs or not run.index.equals(index) for run in runs):
            raise ValueError("runs must all have the same battles and the same rules")
        if index.name != "battles" or not index.is_monotonic_increasing:
            raise ValueError("a run must keep its index of battles, in rising order")
        rules, choices = Rules(**attrs["rules"]), ", ".join(OUTCOME_LABELS)
        if outcome not in OUTCOME_LABELS:
            raise ValueError(f"outcome must be one of {choices}, not {outcome!r:.40}")
        if outcome == "ties" and rules.pairs == 1:
            raise ValueError("outcome ties cannot happen when the rules compare only one pair")
        return cls(index.to_numpy(), np.array(runs), rules, attrs.get("battle", ""))

    @property
    def length(self) -> int:
        return int(self.battles[-1])

    def get_shares(self, outcome: str) -> np.ndarray:
        """Return one outcome's shares, indexed by [run, point]."""
        return self.shares[:, :, list(OUTCOME_LABELS).index(outcome)]

    def describe_fit(self) -> str:
        """For a student's function, describe all its battles. A repeated run counts once."""
        if not self.battle_name:
            return ""
        distinct = {run.tobytes(): run[-1] for run in self.shares}
        counts = [round(share * self.length) for share in np.sum([*distinct.values()], axis=0)]
        return "\n" + describe_fit(self.battle_name, counts, self.rules)


def get_chance(rules: Rules, outcome: str) -> float:
    return float(getattr(exact_odds(rules), outcome))


def compute_half_width(chance: float, battles: Any) -> Any:
    """Return the band's half-width at `battles`, a count or an array of counts."""
    return BAND_WIDTH * np.sqrt(chance * (1 - chance) / battles)
