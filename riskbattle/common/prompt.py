"""The terminal's prompt and progress bar."""

import sys
from collections.abc import Iterable
from typing import Any

lazy from tqdm import tqdm

from riskbattle.common.parsing import PROMPT, parse_battle_count

PROGRESS_DELAY_SECONDS = 2.0


def read_battle_count() -> int:
    """Prompt until the answer is a number of battles or -1."""
    while True:
        text = input(PROMPT)
        try:
            return parse_battle_count(text)
        except ValueError as error:
            print(error)


def iterate_with_progress(battles: int) -> Iterable[int]:
    """Iterate over `range(battles)`, with a progress bar if stderr is a terminal."""
    return create_progress_bar(battles, range(battles)) if sys.stderr.isatty() else range(battles)


def create_progress_bar(battles: int, iterable: Iterable[int] | None = None) -> tqdm[Any]:
    """Create a progress bar that appears on a terminal's stderr after a delay, then is erased."""
    options: dict[str, Any] = {"unit": " battles", "unit_scale": True, "leave": False}
    return tqdm(iterable, total=battles, delay=PROGRESS_DELAY_SECONDS, disable=None, **options)
