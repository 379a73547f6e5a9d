"""Measurement of time and memory, and the rows that the benchmark prints."""

import statistics
import time
import tracemalloc
from collections.abc import Callable, Sequence
from typing import NamedTuple

type Job = Callable[[], object]


class Peer(NamedTuple):
    """Another implementation of a job, by the name that its row displays."""

    name: str
    job: Job


class PeerTiming(NamedTuple):
    """The time that a peer took."""

    name: str
    seconds: float


def time_job(label: str, job: Job, peer: Peer | None = None, *, round_count: int = 5) -> None:
    """Run `job`, and `peer` if it is given, `round_count` times. Print their medians as `label`."""
    if peer is None:
        [seconds] = measure_median_seconds([job], round_count)
        print_row(label, seconds)
    else:
        seconds, peer_seconds = measure_median_seconds([job, peer.job], round_count)
        print_row(label, seconds, PeerTiming(peer.name, peer_seconds))


def measure_seconds(job: Job) -> float:
    """Run `job` once, and return its wall-clock time."""
    start_time = time.perf_counter()
    job()
    return time.perf_counter() - start_time


def measure_median_seconds(jobs: Sequence[Job], round_count: int) -> list[float]:
    """Return the median time of each of `jobs`, over `round_count` rounds.

    Each round runs every job once, so that a change in the machine's load affects them all.
    """
    samples_by_job: list[list[float]] = [[] for _ in jobs]
    for _ in range(round_count):
        for job, samples in zip(jobs, samples_by_job, strict=True):
            samples.append(measure_seconds(job))
    return [statistics.median(samples) for samples in samples_by_job]


def measure_peak_megabytes(job: Job) -> float:
    """Run `job` once, and return the peak size of what it allocated."""
    tracemalloc.start()
    job()
    _, peak_bytes = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    return peak_bytes / 1e6


def print_row(label: str, seconds: float, peer: PeerTiming | None = None) -> None:
    """Print `label` and `seconds`. With a `peer`, add its time and the ratio of the two."""
    row = f"  {label:<58}{1000 * seconds:>10,.2f} ms"
    if peer is not None:
        ratio = peer.seconds / seconds
        row += f"   {peer.name}: {1000 * peer.seconds:,.2f} ms, {ratio:,.2f}x ours"
    print(row, flush=True)
