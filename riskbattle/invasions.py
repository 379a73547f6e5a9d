"""Invasions: battles until one side has no army left to fight with, solved and simulated.

`attackers` counts the armies that fight, not the one that stays home.

The state of an invasion is a cell in a grid of attackers left by *stages* left. Each defending
army is one stage. Between two territories there is one more stage, the *advance*, which costs the
attacker the army that stays behind. The invasion ends when either number is 0.

Every move leads to a cell with a smaller sum, attackers + stages. The cells with one sum form a
*diagonal*. They depend only on other diagonals, so NumPy computes a whole diagonal at once.
"""

from collections.abc import Iterable, Iterator, Mapping, Set
from dataclasses import dataclass, replace
from functools import cached_property
from numbers import Real
from typing import Any, NamedTuple

import numpy as np
lazy import pandas as pd

from riskbattle.common.formatting import StrReprMixin, format_count, format_percent, render_table
from riskbattle.common.validation import validate_integer
from riskbattle.odds import ATTACKER_WINS, TIE, ByteArray, Rules, exact_odds, validate_rules
from riskbattle.simulator import REJECTED, create_bit_generator, sample_outcomes

MAX_ARMIES = 2_000
MAX_RUNS = 100_000
MAX_CHANCE = 0.999_999_999
RELATIVE_TOLERANCE = 1e-12
ADVANCE = 0  # the defender's number of dice at a stage that has no battle

type Defenders = int | Iterable[int]


class Move(NamedTuple):
    """The effect of one battle, or of one advance."""

    attackers_lost: int
    stages_gained: int


MOVES = [Move(0, 1), Move(1, 0), Move(0, 2), Move(1, 1), Move(2, 0)]


def invasion_odds(
    attackers: int, defenders: Defenders, *, rules: Rules = Rules()
) -> InvasionResult:
    """Return the exact chance that `attackers` win under `rules`, and of each terminal state.

    `defenders` is the armies in one territory, or a list of territories to take in order.

    >>> round(invasion_odds(10, 10).win_chance, 7)
    0.5675929
    """
    grid = _create_grid(attackers, defenders, rules)
    # visit_chances[attackers left, stages left] is the chance of reaching that state.
    visit_chances = np.zeros(grid.shape)
    visit_chances[grid.attackers, grid.stages] = 1
    for armies, stages, move_chances in _iterate_diagonals(grid, reverse=True):
        outflows = visit_chances[armies, stages] * move_chances
        for move, outflow in zip(MOVES, outflows, strict=True):
            visit_chances[armies - move.attackers_lost, stages - move.stages_gained] += outflow
    return _create_result(grid, visit_chances[:, 0], visit_chances[0, :], runs=None)


def simulate_invasions(
    attackers: int,
    defenders: Defenders,
    runs: int = 10_000,
    *,
    seed: int | None = None,
    rules: Rules = Rules(),
) -> InvasionResult:
    """Simulate the invasion `runs` times. Return shares where `invasion_odds` returns chances.

    The same `seed` gives the same invasions. The other parameters are as in `invasion_odds`.

    >>> 0.54 < simulate_invasions(10, 10, seed=1).win_chance < 0.59
    True
    """
    grid = _create_grid(attackers, defenders, rules)
    runs = validate_integer("runs", runs, 1, MAX_RUNS)
    generator = create_bit_generator(seed)

    # The state of each invasion that has not ended.
    armies = np.full(runs, grid.attackers)
    stages = np.full(runs, grid.stages)
    # The number of invasions that have ended, by attackers left and by stages left.
    ended_by_attackers = np.zeros(grid.attackers + 1)
    ended_by_stages = np.zeros(grid.stages + 1)

    while armies.size > 0:
        _apply_random_moves(grid, generator, armies, stages)
        is_active = (armies > 0) & (stages > 0)
        np.add.at(ended_by_attackers, armies[~is_active], 1)
        np.add.at(ended_by_stages, stages[~is_active], 1)
        armies = armies[is_active]
        stages = stages[is_active]
    return _create_result(grid, ended_by_attackers, ended_by_stages, runs)


def invasion_table(attackers: int, defenders: int, *, rules: Rules = Rules()) -> pd.DataFrame:
    """Return the win chances under `rules`: rows 1 to `attackers`, columns 1 to `defenders`.

    >>> float(invasion_table(3, 2).loc[3, 2].round(3))
    0.656
    """
    defenders = validate_integer("defenders", defenders, 1, MAX_ARMIES)
    grid = _create_grid(attackers, defenders, rules)
    return pd.DataFrame(
        _compute_win_chances(grid)[1:, 1:],
        index=pd.RangeIndex(1, grid.attackers + 1, name="attackers who fight"),
        columns=pd.RangeIndex(1, defenders + 1, name="defenders"),
    )


def armies_needed(defenders: Defenders, chance: float, *, rules: Rules = Rules()) -> int:
    """Return the fewest attackers that defeat `defenders` under `rules` with at least `chance`.

    >>> armies_needed(15, 0.5)
    14
    """
    _validate_chance(chance)
    territories = _validate_territories(defenders)
    # A small grid is much quicker to solve, and is almost always large enough.
    usual_bound = min(2 * (sum(territories) + len(territories)) + 20, MAX_ARMIES)
    for max_attackers in (usual_bound, MAX_ARMIES):
        grid = _create_grid(max_attackers, territories, rules)
        win_chances = _compute_win_chances(grid)[:, grid.stages]
        sufficient_counts = np.flatnonzero(win_chances >= chance * (1 - RELATIVE_TOLERANCE))
        if sufficient_counts.size > 0:
            attackers = ArmiesNeeded(sufficient_counts[0])
            attackers.win_chance = float(win_chances[attackers])
            return attackers
    raise ValueError(
        f"chance {chance} cannot be reached: the maximum number of attackers, {MAX_ARMIES:,}, "
        f"win {_format_chance(win_chances[MAX_ARMIES])} of the time"
    )


# Results


@dataclass(frozen=True, eq=False, repr=False)
class InvasionResult(StrReprMixin):
    """How an invasion ends: exactly if `runs` is None, or else over `runs` simulated invasions."""

    attackers: int
    territories: tuple[int, ...]
    runs: int | None
    win_chance: float
    wins: np.ndarray  # wins[i] is the chance of a win with i + 1 attackers left
    losses: np.ndarray  # losses[i] is the chance of a loss with i + 1 defenders left

    @property
    def method(self) -> str:
        """Either "exact" or "simulated"."""
        return "exact" if self.runs is None else "simulated"

    @property
    def margins(self) -> np.ndarray:
        """Each terminal state as attackers left minus defenders left, in ascending order."""
        return np.concatenate([np.arange(-self.losses.size, 0), np.arange(1, self.wins.size + 1)])

    @property
    def chances(self) -> np.ndarray:
        """The chance of each of `margins`."""
        return np.concatenate([self.losses[::-1], self.wins])

    @cached_property
    def survivors(self) -> pd.Series[float]:
        """The chance of each terminal state, indexed by (attackers left, defenders left)."""
        names = ["attackers left", "defenders left"]
        index = pd.MultiIndex.from_arrays(self._count_armies_left(), names=names)
        return pd.Series(self.chances, index, name="chance")

    def format_share(self, share: float) -> str:
        """Return `share` as a percentage. Only a simulated share can be shown as 0% or 100%."""
        if self.runs is None:
            return _format_chance(share)
        return format_percent(share, decimals=1)

    def __str__(self) -> str:
        return "\n".join(f"{label}: {value}" for label, value in self._list_rows())

    def _repr_html_(self) -> str:
        return render_table(["invasion", self.method], self._list_rows())

    def _count_armies_left(self) -> tuple[np.ndarray, np.ndarray]:
        """Return the attackers left and the defenders left in each terminal state."""
        return np.maximum(self.margins, 0), np.maximum(-self.margins, 0)

    def _list_rows(self) -> list[tuple[str, str]]:
        """Return the label and the value of each row that is displayed."""
        attackers_left, defenders_left = self._count_armies_left()
        mean_attackers = self.chances @ attackers_left
        mean_defenders = self.chances @ defenders_left
        win_label = "chance to win"
        if self.runs is not None:
            win_label = f"won, of {format_count(self.runs, 'simulated invasion')}"
        return [
            ("attackers, not counting the one that stays home", f"{self.attackers:,}"),
            ("defenders", ", then ".join(f"{armies:,}" for armies in self.territories)),
            (win_label, self.format_share(self.win_chance)),
            ("attackers left on average, counting 0 when they lose", f"{mean_attackers:,.2f}"),
            ("defenders left on average, counting 0 when they lose", f"{mean_defenders:,.2f}"),
        ]


class ArmiesNeeded(int):
    """A number of attackers, with their `win_chance`. A cell shows which armies it counts."""

    win_chance: float

    def _repr_pretty_(self, printer: Any, cycle: bool) -> None:
        printer.text(
            f"{self} to fight, so {self + 1} on the territory: "
            f"the chance to win is {_format_chance(self.win_chance)}"
        )


def _create_result(
    grid: _Grid, by_attackers: np.ndarray, by_stages: np.ndarray, runs: int | None
) -> InvasionResult:
    """Return the result for the terminal states' frequencies, by attackers and by stages left."""
    total = runs or 1  # exact chances already add up to 1
    by_defenders = np.bincount(grid.defenders_left, weights=by_stages)
    win_chance = float(by_attackers[1:].sum() / total)
    return InvasionResult(
        attackers=grid.attackers,
        territories=grid.territories,
        runs=runs,
        win_chance=min(win_chance, 1.0),  # rounding can exceed 1
        wins=by_attackers[1:] / total,
        losses=by_defenders[1:] / total,
    )


def _format_chance(chance: float) -> str:
    """Format an exact probability, never as 0% or 100%, even if the float has rounded to one."""
    return format_percent(min(max(chance, 1e-9), 1 - 1e-9), decimals=1)


# The grid of states


class _Grid(NamedTuple):
    """The validated arguments of an invasion, and the number of dice in each state."""

    attackers: int
    territories: tuple[int, ...]
    stages: int
    attacker_dice: np.ndarray  # indexed by attackers left
    defender_dice: np.ndarray  # indexed by stages left
    defenders_left: np.ndarray  # in all territories, indexed by stages left
    battle_rules: list[Rules]  # one for each combination of the two sides' numbers of dice

    @property
    def shape(self) -> tuple[int, int]:
        return self.attackers + 1, self.stages + 1


def _create_grid(attackers: int, defenders: Defenders, rules: Rules) -> _Grid:
    validate_rules(rules)
    attackers = validate_integer("attackers", attackers, 1, MAX_ARMIES)
    territories = _validate_territories(defenders)
    # The armies in the territory under attack, indexed by stages left.
    # Territories [2, 3] give [0, 1, 2, 3, 0, 1, 2], where the second 0 is the advance.
    garrisons = np.concatenate([np.arange(armies + 1) for armies in reversed(territories)])
    battle_rules = [
        replace(rules, attacker_dice=attacker_dice, defender_dice=defender_dice)
        for attacker_dice in range(1, rules.attacker_dice + 1)
        for defender_dice in range(1, rules.defender_dice + 1)
    ]
    return _Grid(
        attackers=attackers,
        territories=territories,
        stages=garrisons.size - 1,
        attacker_dice=np.minimum(np.arange(attackers + 1), rules.attacker_dice),
        defender_dice=np.minimum(garrisons, rules.defender_dice),
        defenders_left=np.cumsum(garrisons > 0),
        battle_rules=battle_rules,
    )


def _compute_win_chances(grid: _Grid) -> np.ndarray:
    """Return the chance to win from each state, indexed by [attackers left, stages left]."""
    win_chances = np.zeros(grid.shape)
    win_chances[1:, 0] = 1
    for armies, stages, move_chances in _iterate_diagonals(grid, reverse=False):
        chances_after_move = [
            win_chances[armies - move.attackers_lost, stages - move.stages_gained] for move in MOVES
        ]
        win_chances[armies, stages] = (move_chances * chances_after_move).sum(axis=0)
    return np.minimum(win_chances, 1, out=win_chances)  # rounding can exceed 1


def _iterate_diagonals(
    grid: _Grid, reverse: bool
) -> Iterator[tuple[np.ndarray, np.ndarray, np.ndarray]]:
    """Yield each diagonal's attackers left, its stages left, and a row of chances for each move.

    The smallest sum comes first or, with `reverse`, the largest. A move that would leave the grid
    has chance 0, so its negative index does no harm.
    """
    table = _build_move_table(grid.battle_rules)
    totals = range(2, grid.attackers + grid.stages + 1)
    for total in reversed(totals) if reverse else totals:
        min_armies = max(1, total - grid.stages)
        max_armies = min(grid.attackers, total - 1)
        armies = np.arange(min_armies, max_armies + 1)
        stages = total - armies
        yield armies, stages, table[:, grid.attacker_dice[armies], grid.defender_dice[stages]]


def _build_move_table(battle_rules: list[Rules]) -> np.ndarray:
    """Return the chance of each of MOVES, indexed by [move, attacker's dice, defender's dice]."""
    most_dice = battle_rules[-1]
    table = np.zeros((len(MOVES), most_dice.attacker_dice + 1, most_dice.defender_dice + 1))
    table[MOVES.index(Move(1, 1)), :, ADVANCE] = 1
    for rules in battle_rules:
        # The moves for an attacker's win, a defender's win and a tie.
        moves = [Move(0, rules.pairs), Move(rules.pairs, 0), Move(1, 1)]
        for move, chance in zip(moves, exact_odds(rules).shares, strict=True):
            table[MOVES.index(move), rules.attacker_dice, rules.defender_dice] = chance
    return table


def _apply_random_moves(
    grid: _Grid, generator: np.random.SFC64, armies: np.ndarray, stages: np.ndarray
) -> None:
    """Update `armies` and `stages` in place, by one battle or one advance for each invasion."""
    attacker_dice = grid.attacker_dice[armies]
    defender_dice = grid.defender_dice[stages]
    is_advancing = defender_dice == ADVANCE
    # Arrays of bool count as 1 and 0 here, which is several times faster than indexing by them.
    armies -= is_advancing
    stages -= is_advancing
    for rules in grid.battle_rules:
        has_dice = (attacker_dice == rules.attacker_dice) & (defender_dice == rules.defender_dice)
        indices = np.flatnonzero(has_dice)
        outcomes = _roll_battles(generator, indices.size, rules)
        defenders_lost = rules.pairs * (outcomes == ATTACKER_WINS) + (outcomes == TIE)
        stages[indices] -= defenders_lost
        armies[indices] -= rules.pairs - defenders_lost


def _roll_battles(generator: np.random.SFC64, battle_count: int, rules: Rules) -> ByteArray:
    """Return exactly `battle_count` outcomes, and discard surplus draws."""
    outcomes = np.empty(0, np.uint8)
    while outcomes.size < battle_count:
        chunk = sample_outcomes(generator, battle_count - outcomes.size, rules)
        outcomes = np.concatenate([outcomes, chunk[chunk != REJECTED]])
    return outcomes[:battle_count]


# Validation


def _validate_territories(defenders: Defenders) -> tuple[int, ...]:
    """Return each territory's armies. `defenders` is one number, or an ordered collection."""
    if not isinstance(defenders, Iterable) or isinstance(defenders, str | bytes | Set | Mapping):
        return (validate_integer("defenders", defenders, 1, MAX_ARMIES),)
    territories = []
    total = 0
    for index, value in enumerate(defenders):
        armies = validate_integer(f"defenders[{index}]", value, 1, MAX_ARMIES)
        territories.append(armies)
        total += armies
        if total > MAX_ARMIES:
            raise ValueError(f"defenders must add up to at most {MAX_ARMIES:,} armies")
    if not territories:
        raise ValueError("defenders is an empty list: give the armies of at least one territory")
    return tuple(territories)


def _validate_chance(chance: float) -> None:
    valid_range = f"above 0 and at most {MAX_CHANCE}"
    if not isinstance(chance, Real) or isinstance(chance, bool):
        raise TypeError(f"chance must be a number {valid_range}, such as 0.8, not {chance!r:.40}")
    if not 0 < chance <= MAX_CHANCE:
        advice = "no army is sure to win" if MAX_CHANCE < chance <= 1 else "write 80% as 0.8"
        raise ValueError(f"chance must be {valid_range}, not {chance!r:.40}: {advice}")
