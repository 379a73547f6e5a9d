"""A seeded random state for a student's code, kept apart from the notebook's own."""

import random
import sys
from collections.abc import Callable
from contextlib import ExitStack
from typing import Any, NamedTuple


class _GlobalGenerator(NamedTuple):
    """The functions that control one library's global random generator."""

    module_name: str
    get_state: Callable[[], Any]
    set_state: Callable[[Any], None]
    set_seed: Callable[[int], None]


class RandomState:
    """The states of `random` and of NumPy's global generator, starting from `seed`.

    Each `install` continues from the states that the previous one ended with.
    """

    def __init__(self, seed: int) -> None:
        self._seed = seed
        self._saved_states: dict[str, Any] = {}  # by module name

    def install(self, stack: ExitStack) -> None:
        """Use these states until `stack` closes, then restore the generators' own."""
        for generator in _list_global_generators():
            stack.callback(generator.set_state, generator.get_state())
            stack.callback(self._save_state, generator)  # this runs before the line above
            if generator.module_name in self._saved_states:
                generator.set_state(self._saved_states[generator.module_name])
            else:
                generator.set_seed(self._seed)

    def _save_state(self, generator: _GlobalGenerator) -> None:
        self._saved_states[generator.module_name] = generator.get_state()


def _list_global_generators() -> list[_GlobalGenerator]:
    """Return Python's generator, and NumPy's if it is already imported."""
    generators = [_GlobalGenerator("random", random.getstate, random.setstate, random.seed)]
    numpy_random = sys.modules.get("numpy.random")
    if numpy_random is not None:
        generators.append(
            _GlobalGenerator(
                "numpy.random",
                numpy_random.get_state,
                numpy_random.set_state,
                lambda seed: numpy_random.seed(seed % 2**32),  # NumPy's seeds have 32 bits
            )
        )
    return generators
