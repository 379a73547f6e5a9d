"""A run that can be continued, or rewound, to any battle. Convergence displays these."""

from collections.abc import Iterator, Sequence

import numpy as np

from riskbattle.odds import ByteArray, Counts, Rules
from riskbattle.simulator import (
    BLOCK_SIZE,
    REJECTED,
    OutcomeCounter,
    build_outcome_table,
    create_bit_generator,
    sample_draws,
)
from riskbattle.tracing.battle_runner import Battle, create_battle_runner

BATTLES_PER_CHUNK = 100_000
STANDARD_RULES = Rules()


class DiceRoller:
    """Rolls the battles of `simulate(..., seed=seed)` in chunks, and keeps the last chunk's dice.

    Like BattleRunner, it is a source of outcomes for an OutcomeCounter.
    """

    def __init__(self, seed: int) -> None:
        self.seed = seed
        self._generator = create_bit_generator(seed)
        self._draws = np.empty(0, np.uint16)  # a random number for each entry of the last chunk

    def get_outcomes(self, start: int, max_count: int) -> ByteArray:
        """Return a chunk of outcomes, which may include REJECTED entries.

        `start` is the index of its first battle: 0, or else the end of the last chunk. The chunk's
        size does not depend on `max_count`, so One more battle seldom needs a new chunk.
        """
        block_index, offset = divmod(start, BLOCK_SIZE)
        if offset == 0:
            self._generator = create_bit_generator(self.seed, block_index)
        draws = sample_draws(self._generator, BATTLES_PER_CHUNK, STANDARD_RULES)
        outcome_table = build_outcome_table(STANDARD_RULES).rows

        battles_left_in_block = BLOCK_SIZE - offset
        if draws.size > battles_left_in_block:
            # The next block has its own generator, so this chunk must not pass the block's end.
            accepted_draws = draws[outcome_table[draws, 0] != REJECTED]
            draws = accepted_draws[:battles_left_in_block]
        self._draws = draws
        outcomes: ByteArray = outcome_table.take(draws, mode="wrap")  # wrap is the fastest mode
        return outcomes

    def get_dice(self, index: int) -> list[int]:
        """Return the five dice at `index` in the last chunk. The attacker's three come first."""
        roll_number = self._draws[index] % STANDARD_RULES.rolls
        base_6_digits = np.unravel_index(roll_number, [6] * 5)
        return [int(digit) + 1 for digit in base_6_digits]


class SeekableRun:
    """The battles of `simulate(..., seed=seed, battle=battle)`, with a current position.

    A rewind counts again from the start. It does not call `battle` again, because BattleRunner
    stores the outcomes.
    """

    def __init__(self, seed: int, battle: Battle | None) -> None:
        self._source = DiceRoller(seed) if battle is None else create_battle_runner(battle, seed)
        self._counter = OutcomeCounter(self._read_chunk)
        self._chunk = np.empty(0, np.uint8)  # the outcomes that the counter read last
        self._outcome_counts: dict[int, Counts] = {}  # by battle count

    def seek(self, checkpoints: Sequence[int]) -> Iterator[int]:
        """Move to the last of `checkpoints`, and record the outcome counts at each of them.

        Yield the battle count at each checkpoint, and between them during a long move.
        """
        if checkpoints[-1] < self._get_position():
            self._counter = OutcomeCounter(self._read_chunk)
        position = self._get_position()
        remaining_checkpoints = [checkpoint for checkpoint in checkpoints if checkpoint > position]
        for outcome_counts in self._counter.advance(remaining_checkpoints):
            battle_count = sum(outcome_counts)
            self._outcome_counts[battle_count] = outcome_counts
            yield battle_count

    def list_outcome_counts(self, checkpoints: Sequence[int]) -> list[Counts]:
        """Return the outcome counts that `seek` recorded at each of `checkpoints`."""
        return [self._outcome_counts[checkpoint] for checkpoint in checkpoints]

    def get_last_outcome(self) -> int:
        """Return ATTACKER_WINS, DEFENDER_WINS or TIE for the battle at the current position."""
        return int(self._chunk[self._get_last_index()])

    def get_last_dice(self) -> list[int] | None:
        """Return that battle's five dice, or None if a student's function rolled them."""
        if isinstance(self._source, DiceRoller):
            return self._source.get_dice(self._get_last_index())
        return None

    def _get_position(self) -> int:
        return sum(self._counter.counts)

    def _get_last_index(self) -> int:
        """Return the index, in the last chunk, of the last battle that was counted."""
        return self._chunk.size - self._counter.uncounted.size - 1

    def _read_chunk(self, start: int, max_count: int) -> ByteArray:
        self._chunk = self._source.get_outcomes(start, max_count)
        return self._chunk
