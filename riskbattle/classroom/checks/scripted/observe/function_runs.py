"""Observing calls of a student's function that rolls dice."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from riskbattle.tracing.introspection import Function
from riskbattle.tracing.monitor import Monitor

from ...calls import SEED, Arguments, Call
from ..observations import BattleLog, Run
from .dice_observer import DiceObserver
from .scenarios import Scenario, get_step_limit


class Request(NamedTuple):
    """One call to make."""

    arguments: Arguments
    step_limit: int
    dice: Sequence[int] = ()  # its first dice
    requested_count: int = 0  # of battles


def run_calls(
    function: Function, name: str, requests: Sequence[Request], observer: DiceObserver | None
) -> list[Run]:
    """Call `function` for each of `requests`. Stop after a call that returns no value.

    Without an `observer`, the dice are neither supplied nor logged.
    """
    runs = []
    with Monitor(function, SEED, observer=observer, dice=observer) as monitor:
        for request in requests:
            if observer:
                observer.start_run(request.dice)
            result = monitor.call(function, request.arguments, request.step_limit)
            monitor.output.clear()
            draws = observer.take_draws() if observer else []
            log = observer.create_log() if observer else BattleLog()
            call = Call(
                function, name, request.arguments, dice=draws, step_limit=request.step_limit
            )
            runs.append(Run(call, result, request.requested_count, log))
            if result.value is None:
                break
    return runs


def run_counts(
    function: Function, name: str, observer: DiceObserver, scenario: Scenario
) -> list[Run]:
    """Call `function` with each count of `scenario`. Each run's Call includes those before it."""
    requests = [
        Request((count,), get_step_limit(count), scenario.dice, count) for count in scenario.counts
    ]
    runs = []
    earlier_calls: tuple[Arguments, ...] = ()
    draws: tuple[int, ...] = ()
    for run in run_calls(function, name, requests, observer):
        draws += tuple(run.call.dice)
        runs.append(replace(run, call=run.call._replace(earlier_calls=earlier_calls, dice=draws)))
        earlier_calls += (run.call.arguments,)
    return runs
