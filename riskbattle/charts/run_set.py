"""The input of the convergence charts: results of `convergence`, validated and held as arrays."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
lazy from pandas import DataFrame

from riskbattle.common.validation import validate_type
from riskbattle.odds import OUTCOME_LABELS, Rules, exact_odds


class RunSet(NamedTuple):
    """The running shares of one or more runs, at the same checkpoints and under the same rules."""

    battle_counts: np.ndarray  # at each checkpoint, ascending
    shares: np.ndarray  # indexed by [run, checkpoint, outcome]
    rules: Rules = Rules()  # the runs are compared with the exact odds of these rules
    function_name: str = ""  # of the student's function, if one fought the battles

    @property
    def run_count(self) -> int:
        """The number of runs."""
        return len(self.shares)

    @property
    def battles_per_run(self) -> int:
        """The number of battles in each run."""
        return int(self.battle_counts[-1])

    def get_shares(self, outcome: str) -> np.ndarray:
        """Return the running shares of `outcome`, indexed by [run, checkpoint]."""
        outcome_index = list(OUTCOME_LABELS).index(outcome)
        return self.shares[:, :, outcome_index]

    def get_chance(self, outcome: str) -> float:
        """Return the exact probability of `outcome` under `rules`."""
        return get_chance(self.rules, outcome)


def get_chance(rules: Rules, outcome: str) -> float:
    """Return the exact probability of `outcome`, a key of OUTCOME_LABELS, under `rules`."""
    return float(getattr(exact_odds(rules), outcome))


def create_run_set(runs: Sequence[DataFrame]) -> RunSet:
    """Return `runs`, which are results of `convergence`, as a RunSet.

    Raise TypeError or ValueError if they are not such results, or do not match each other.
    """
    if not isinstance(runs, Sequence) or not runs:
        raise TypeError("runs must be a list of one or more results of convergence()")
    first_run = runs[0]
    for run in runs:
        _validate_run(run)
        if run.attrs != first_run.attrs or not run.index.equals(first_run.index):
            raise ValueError("runs must all have the same battles and the same rules")
    if first_run.index.name != "battles" or not first_run.index.is_monotonic_increasing:
        raise ValueError("a run must keep its index of battles, in ascending order")
    return RunSet(
        battle_counts=first_run.index.to_numpy(),
        shares=np.array(runs),
        rules=Rules(**first_run.attrs["rules"]),
        function_name=first_run.attrs.get("battle", ""),
    )


def validate_outcome(outcome: str, rules: Rules) -> None:
    """Raise ValueError unless `outcome` names an outcome that is possible under `rules`."""
    if outcome not in OUTCOME_LABELS:
        choices = ", ".join(OUTCOME_LABELS)
        raise ValueError(f"outcome must be one of {choices}, not {outcome!r:.40}")
    if outcome == "ties" and rules.pairs == 1:
        raise ValueError("outcome ties cannot happen when the rules compare only one pair")


def _validate_run(run: DataFrame) -> None:
    validate_type("a run", run, DataFrame, "a result of convergence()")
    if list(run.columns) != list(OUTCOME_LABELS) or run.empty or "rules" not in run.attrs:
        raise TypeError("a run must be a result of convergence(), with all its columns")
