"""The trace under a failure: the failing call, recorded, and the hint that it proves."""

from dataclasses import replace

from riskbattle.classroom.checks.failures import CheckFailure
from riskbattle.classroom.checks.helpers import HELPER_CHECKERS, map_spellings
from riskbattle.classroom.checks.hints import find_hint
from riskbattle.tracing.recorder import MAX_STEPS, record_calls
from riskbattle.tracing.recording import Recording
from riskbattle.tracing.results import StepLimitExceeded
from riskbattle.tracing.values import format_value

ENDLESS_LOOP_STEPS = 150
HELPER_NAMES = frozenset(map_spellings(HELPER_CHECKERS))


def explain_failure(failure: CheckFailure) -> tuple[CheckFailure, Recording | None]:
    """Return `failure` with its hint, and its trace if the call does the same when repeated."""
    recording = None
    if failure.result:
        recording, repeat = _record_failure(failure), _record_failure(failure)
        outcomes = {
            (format_value(result.value), type(result.exception))
            for result in (failure.result, recording.result, repeat.result)
        }
        events = [[step.event + step.output for step in each.steps] for each in (recording, repeat)]
        if len(outcomes) > 1 or events[0] != events[1]:
            recording = None
    hint = find_hint(failure, recording.steps if recording else [])
    return replace(failure, hint=hint), recording


def _record_failure(failure: CheckFailure) -> Recording:
    """Record the call. Its helpers have passed their own checks, so they are not entered."""
    call, is_endless = failure.call, isinstance(failure.exception, StepLimitExceeded)
    return record_calls(
        call.function,
        call.list_arguments(),
        allowlist=call.allowlist,
        input_lines=call.input_lines,
        seed=call.seed,
        dice=call.dice,
        limit=call.limit,
        step_over=() if call.name in HELPER_NAMES else HELPER_NAMES,
        run_to_end=not is_endless,
        max_steps=ENDLESS_LOOP_STEPS if is_endless else MAX_STEPS,
    )
