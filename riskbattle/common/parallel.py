"""An ordered `map` on a thread pool, for NumPy work that releases the GIL."""

import os
import threading
from collections.abc import Callable, Iterator, Sequence
lazy from concurrent.futures import ThreadPoolExecutor

WORKER_COUNT = min(os.process_cpu_count() or 1, 4)


def map_in_parallel[Item, Result](
    function: Callable[[Item], Result], items: Sequence[Item]
) -> Iterator[Result]:
    """Yield `function(item)` for each of `items`, in order.

    Only a few results are computed ahead, so memory is constant and the caller can stop early.
    """
    if len(items) == 1 or WORKER_COUNT == 1 or not _can_start_threads():
        yield from map(function, items)
        return
    with ThreadPoolExecutor(WORKER_COUNT) as pool:
        yield from pool.map(function, items, buffersize=WORKER_COUNT + 1)


def _can_start_threads() -> bool:
    """Return False on WebAssembly, or at a server's process limit."""
    try:
        threading.Thread().start()
    except RuntimeError:
        return False
    return True
