"""The terminal's prompt and progress bar."""

import sys
from collections.abc import Iterable
from typing import Any

lazy from tqdm import tqdm

from riskbattle.common.parsing import PROMPT, parse_battle_count

PROGRESS_DELAY_SECONDS = 2.0


def read_battle_count() -> int:
    """Prompt until the user types a number of battles or -1, and return that number."""
    while True:
        text = input(PROMPT)
        try:
            return parse_battle_count(text)
        except ValueError as error:
            print(error)


def iterate_with_progress(battles: int) -> Iterable[int]:
    """Return `range(battles)`, wrapped in a progress bar if stderr is a terminal."""
    if not sys.stderr.isatty():
        return range(battles)
    return create_progress_bar(battles, range(battles))


def create_progress_bar(battles: int, iterable: Iterable[int] | None = None) -> tqdm[Any]:
    """Return a progress bar for `battles` battles. It wraps `iterable`, if that is given.

    The bar appears on stderr after a delay, and is erased at the end.
    """
    return tqdm(
        iterable,
        total=battles,
        unit=" battles",
        unit_scale=True,
        delay=PROGRESS_DELAY_SECONDS,
        leave=False,
        disable=None,  # disabled unless stderr is a terminal
    )
