"""Invasions: battles until one side has no army left to fight with, solved and simulated.

`attackers` counts the armies that fight, not the one that stays home.

The states form a grid of attackers left by stages left. Each defender is one stage. Between two
territories of a chain lies one more, the advance, which costs the army that stays behind.

Every battle moves to a cell with a smaller attackers + stages, so the cells with one such sum,
an anti-diagonal, depend only on earlier diagonals and NumPy fills them at once.
"""

from collections.abc import Iterable, Iterator, Mapping, Set
from dataclasses import replace
from functools import cached_property
from numbers import Real
from typing import Any

import numpy as np
lazy import pandas as pd

from riskbattle.common.formatting import StrReprMixin, format_count, format_percent, render_table
from riskbattle.common.validation import validate_integer
from riskbattle.odds import ATTACKER_WINS, TIE, ByteArray, Rules, exact_odds, validate_rules
from riskbattle.simulator import REJECTED, create_bit_generator, draw_outcomes

MAX_ARMIES = 2_000
MAX_RUNS = 100_000
MAX_CHANCE = 0.999_999_999
RELATIVE_TOLERANCE = 1e-12
ADVANCE = 0  # the defender's dice at a stage with no battle
MOVES = [(0, 1), (1, 0), (0, 2), (1, 1), (2, 0)]  # (attackers lost, stages gained)

type Defenders = int | Iterable[int]


def invasion_odds(
    attackers: int, defenders: Defenders, *, rules: Rules = Rules()
) -> InvasionResult:
    """Return the chance of taking one territory, or every one of a list, and of each ending.

    >>> round(invasion_odds(10, 10).win_chance, 7)
    0.5675929
    """
    grid = InvasionGrid(attackers, defenders, rules)
    # reached[attackers left, stages left] is the chance that the invasion passes through there.
    reached = np.zeros((grid.attackers + 1, grid.stages + 1))
    reached[-1, -1] = 1
    for armies, stages, chances in grid.iterate_diagonals(step=-1):
        for (lost, gained), flow in zip(MOVES, reached[armies, stages] * chances, strict=True):
            reached[armies - lost, stages - gained] += flow
    return InvasionResult(grid, reached[:, 0], reached[0, :], runs=None)


def simulate_invasions(
    attackers: int,
    defenders: Defenders,
    runs: int = 10_000,
    *,
    seed: int | None = None,
    rules: Rules = Rules(),
) -> InvasionResult:
    """Fight the invasion `runs` times. The result has shares where `invasion_odds` has chances.

    >>> 0.54 < simulate_invasions(10, 10, seed=1).win_chance < 0.59
    True
    """
    grid = InvasionGrid(attackers, defenders, rules)
    runs = validate_integer("runs", runs, 1, MAX_RUNS)
    generator = create_bit_generator(seed)
    armies, stages = np.full(runs, grid.attackers), np.full(runs, grid.stages)
    # The invasions that ended, by attackers left and by stages left.
    by_attackers = np.zeros(grid.attackers + 1)
    by_stages = np.zeros(grid.stages + 1)

    while armies.size:  # one more battle, or advance, for every active invasion
        attacking, defending = grid.attacker_dice[armies], grid.defender_dice[stages]
        armies -= defending == ADVANCE
        stages -= defending == ADVANCE
        for battle in grid.match_ups:
            matches = (attacking == battle.attacker_dice) & (defending == battle.defender_dice)
            indices = np.flatnonzero(matches)
            outcomes = _roll_battles(generator, indices.size, battle)
            gained = battle.pairs * (outcomes == ATTACKER_WINS) + (outcomes == TIE)
            stages[indices] -= gained
            armies[indices] -= battle.pairs - gained
        is_active = (armies > 0) & (stages > 0)
        np.add.at(by_attackers, armies[~is_active], 1)
        np.add.at(by_stages, stages[~is_active], 1)
        armies, stages = armies[is_active], stages[is_active]
    return InvasionResult(grid, by_attackers, by_stages, runs)


def invasion_table(attackers: int, defenders: int, *, rules: Rules = Rules()) -> pd.DataFrame:
    """Return win chances for rows of 1..attackers against columns of 1..defenders.

    >>> float(invasion_table(3, 2).loc[3, 2].round(3))
    0.656
    """
    grid = InvasionGrid(attackers, validate_integer("defenders", defenders, 1, MAX_ARMIES), rules)
    return pd.DataFrame(
        grid.compute_win_chances()[1:, 1:],
        pd.RangeIndex(1, grid.attackers + 1, name="attackers who fight"),
        pd.RangeIndex(1, grid.stages + 1, name="defenders"),
    )


def armies_needed(defenders: Defenders, chance: float, *, rules: Rules = Rules()) -> int:
    """Return the fewest attackers whose chance to win is at least `chance`.

    >>> armies_needed(15, 0.5)
    14
    """
    valid_range = f"above 0 and at most {MAX_CHANCE}"
    if not isinstance(chance, Real) or isinstance(chance, bool):
        raise TypeError(f"chance must be a number {valid_range}, such as 0.8, not {chance!r:.40}")
    if not 0 < chance <= MAX_CHANCE:
        advice = "no army is sure to win" if MAX_CHANCE < chance <= 1 else "write 80% as 0.8"
        raise ValueError(f"chance must be {valid_range}, not {chance!r:.40}: {advice}")
    smallest = InvasionGrid(1, defenders, rules)
    initial_bound = min(2 * smallest.stages + 20, MAX_ARMIES)
    for attackers in initial_bound, MAX_ARMIES:
        chances = InvasionGrid(attackers, smallest.territories, rules).compute_win_chances()[:, -1]
        if (sufficient := np.flatnonzero(chances >= chance * (1 - RELATIVE_TOLERANCE))).size:
            needed = ArmiesNeeded(sufficient[0])
            needed.win_chance = float(chances[needed])
            return needed
    raise ValueError(
        f"chance {chance} is out of reach: the maximum number of attackers, {MAX_ARMIES:,}, "
        f"win {format_chance(chances[-1])} of the time"
    )


class InvasionGrid:
    """The validated arguments of an invasion, and each side's dice count in each state."""

    def __init__(self, attackers: int, defenders: Defenders, rules: Rules) -> None:
        validate_rules(rules)
        self.rules = rules
        self.attackers = validate_integer("attackers", attackers, 1, MAX_ARMIES)
        self.territories = _validate_territories(defenders)
        # Index 0 of each array is the end: no attackers left, or no stages left.
        garrisons = np.concatenate([np.arange(armies + 1) for armies in self.territories[::-1]])
        self.stages = garrisons.size - 1
        self.attacker_dice = np.minimum(np.arange(self.attackers + 1), rules.attacker_dice)
        self.defender_dice = np.minimum(garrisons, rules.defender_dice)
        self.defenders_left = np.cumsum(garrisons > 0)
        self.match_ups = [
            replace(rules, attacker_dice=attacker_dice, defender_dice=defender_dice)
            for attacker_dice in range(1, rules.attacker_dice + 1)
            for defender_dice in range(1, rules.defender_dice + 1)
        ]

    def compute_win_chances(self) -> np.ndarray:
        """Return the win probability of each state, indexed by [attackers left, stages left]."""
        wins = np.zeros((self.attackers + 1, self.stages + 1))
        wins[1:, 0] = 1
        for armies, stages, chances in self.iterate_diagonals(step=1):
            wins_after = [wins[armies - lost, stages - gained] for lost, gained in MOVES]
            wins[armies, stages] = (chances * wins_after).sum(axis=0)
        return np.minimum(wins, 1, out=wins)

    def iterate_diagonals(self, step: int) -> Iterator[tuple[np.ndarray, ...]]:
        """Yield each diagonal's attackers, stages and chances of MOVES. `step` is 1 or -1."""
        # Indexed by [move, attacker's dice, defender's dice]. A move off the grid has chance 0.
        table = np.zeros((len(MOVES), self.rules.attacker_dice + 1, self.rules.defender_dice + 1))
        table[MOVES.index((1, 1)), :, ADVANCE] = 1
        for battle in self.match_ups:
            moves = [*map(MOVES.index, [(0, battle.pairs), (battle.pairs, 0), (1, 1)])]
            table[moves, battle.attacker_dice, battle.defender_dice] = exact_odds(battle).shares
        for total in range(2, self.attackers + self.stages + 1)[::step]:
            armies = np.arange(max(1, total - self.stages), min(self.attackers, total - 1) + 1)
            stages = total - armies
            yield armies, stages, table[:, self.attacker_dice[armies], self.defender_dice[stages]]


class InvasionResult(StrReprMixin):
    """How an invasion ends: exactly, or over `runs` simulated invasions."""

    def __init__(
        self, grid: InvasionGrid, by_attackers: np.ndarray, by_stages: np.ndarray, runs: int | None
    ) -> None:
        self.grid, self.runs = grid, runs
        self.method = "simulated" if runs else "exact"
        # wins[i]: i + 1 attackers are left. losses[i]: i + 1 defenders are.
        self.wins = by_attackers[1:] / (runs or 1)
        self.losses = np.bincount(grid.defenders_left, by_stages)[1:] / (runs or 1)
        self.win_chance = min(float(by_attackers[1:].sum() / (runs or 1)), 1.0)
        # Every ending, as attackers left minus defenders left, and its chance.
        self.margins = np.r_[-self.losses.size : 0, 1 : self.wins.size + 1]
        self.chances = np.concatenate([self.losses[::-1], self.wins])
        self.armies_left = [self.margins.clip(0), (-self.margins).clip(0)]

    @cached_property
    def survivors(self) -> pd.Series[float]:
        """Each ending's chance by (attackers left, defenders left), the attacker's worst first."""
        names = ["attackers left", "defenders left"]
        index = pd.MultiIndex.from_arrays(self.armies_left, names=names)
        return pd.Series(self.chances, index, name="chance")

    def format_share(self, share: float) -> str:
        """Format `share`. Only a simulated one can be 0% or 100%."""
        return format_percent(share, decimals=1) if self.runs else format_chance(share)

    def _format_rows(self) -> list[tuple[str, str]]:
        """Return the (label, value) rows that both displays show."""
        attackers, defenders = (self.chances @ armies for armies in self.armies_left)
        win_label = "chance to win"
        if self.runs:
            win_label = f"won, of {format_count(self.runs, 'simulated invasion')}"
        return [
            ("attackers, not counting the one that stays home", f"{self.grid.attackers:,}"),
            ("defenders", ", then ".join(f"{armies:,}" for armies in self.grid.territories)),
            (win_label, self.format_share(self.win_chance)),
            ("attackers left on average, counting 0 when they lose", f"{attackers:,.2f}"),
            ("defenders left on average, counting 0 when they lose", f"{defenders:,.2f}"),
        ]

    def __str__(self) -> str:
        return "\n".join(f"{label}: {value}" for label, value in self._format_rows())

    def _repr_html_(self) -> str:
        return render_table(["invasion", self.method], self._format_rows())


class ArmiesNeeded(int):
    """A number of attackers. As a cell's last line, it says which armies it counts."""

    win_chance: float

    def _repr_pretty_(self, printer: Any, cycle: bool) -> None:
        printer.text(
            f"{self} to fight, so {self + 1} on the territory: "
            f"the chance to win is {format_chance(self.win_chance)}"
        )


def format_chance(chance: float) -> str:
    """Format an exact probability, never as 0% or 100%, even if the float has rounded to one."""
    return format_percent(min(max(chance, 1e-9), 1 - 1e-9), decimals=1)


def _validate_territories(defenders: Defenders) -> tuple[int, ...]:
    """Return each territory's armies, from one number or a list."""
    if not isinstance(defenders, Iterable) or isinstance(defenders, str | bytes | Set | Mapping):
        return (validate_integer("defenders", defenders, 1, MAX_ARMIES),)
    territories, total = [], 0
    for index, armies in enumerate(defenders):
        territories.append(validate_integer(f"defenders[{index}]", armies, 1, MAX_ARMIES))
        total += territories[-1]
        if total > MAX_ARMIES:
            raise ValueError(f"defenders must add up to at most {MAX_ARMIES:,} armies")
    if not territories:
        raise ValueError("defenders is an empty list: give the armies of at least one territory")
    return tuple(territories)


def _roll_battles(generator: np.random.SFC64, battle_count: int, rules: Rules) -> ByteArray:
    """Return exactly `battle_count` outcomes, discarding surplus draws."""
    outcomes = np.empty(0, np.uint8)
    while outcomes.size < battle_count:
        batch = draw_outcomes(generator, battle_count - outcomes.size, rules)
        outcomes = np.concatenate([outcomes, batch[batch != REJECTED]])
    return outcomes[:battle_count]
