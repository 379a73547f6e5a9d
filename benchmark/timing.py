"""Timers, and the lines that the benchmark prints."""

import statistics
import time
import tracemalloc
from collections.abc import Callable

type Job = Callable[[], object]


def measure_medians(*jobs: Job, rounds: int = 5) -> list[float]:
    """Return each job's median seconds. The jobs are interleaved, so load affects all of them."""
    samples: list[list[float]] = [[] for _ in jobs]
    for _ in range(rounds):
        for job, durations in zip(jobs, samples, strict=True):
            start = time.perf_counter()
            job()
            durations.append(time.perf_counter() - start)
    return list(map(statistics.median, samples))


def measure_peak_memory(job: Job) -> str:
    tracemalloc.start()
    job()
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    return f"{peak / 1e6:.1f} MB"


def print_timing(label: str, seconds: float, peer: str = "", peer_seconds: float = 0) -> None:
    ratio = f"   {peer}: {1000 * peer_seconds:,.2f} ms, {peer_seconds / seconds:,.2f}x ours"
    print(f"  {label:<58}{1000 * seconds:>10,.2f} ms{ratio if peer else ''}", flush=True)


def compare_jobs(label: str, job: Job, rounds: int = 5, **peers: Job) -> None:
    seconds, *peer_times = measure_medians(job, *peers.values(), rounds=rounds)
    for peer, peer_seconds in zip(peers, peer_times, strict=True):
        print_timing(label, seconds, peer, peer_seconds)
    if not peers:
        print_timing(label, seconds)
