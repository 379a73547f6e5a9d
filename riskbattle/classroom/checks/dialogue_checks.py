"""Failures in how a program asks for counts, repeats, and ends at the sentinel."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from riskbattle.classroom.checks.conversation import Conversation
from riskbattle.classroom.checks.failures import CheckFailure, Criterion, Kind
from riskbattle.classroom.checks.matching import create_failure
from riskbattle.classroom.checks.report import Report
from riskbattle.common.parsing import PROMPT
from riskbattle.odds import REPORT_TEMPLATES
from riskbattle.tracing.results import InputExhausted


def check_dialogue(conversations: Sequence[Conversation]) -> list[CheckFailure]:
    """Return the first failure of each sort, from the shortest conversation that has it."""
    failures: list[CheckFailure] = []
    for check in _check_repetition, _check_sentinel, _check_prompt, _check_extra_prompts:
        failures += filter(None, [next(filter(None, map(check, conversations)), None)])
    if len(failures) > 1 and failures[0].exception and failures[1].exception:
        # One exception, before and after the sentinel, is one failure.
        first, second = (failure.result and failure.result.location for failure in failures[:2])
        if first and second and first.line == second.line and failures[1].kind is Kind.RAISED:
            del failures[1]
    return failures


def has_crashed(conversation: Conversation) -> bool:
    """Return whether an exception or an endless loop came before the end of a report."""
    exception = conversation.result.exception
    if conversation.sentinel_turn or exception is None or isinstance(exception, SystemExit):
        return False
    return not conversation.turns or not conversation.turns[-1].has_report


def _create_failure(
    conversation: Conversation, kind: Kind, *criteria: Criterion, **fields: Any
) -> CheckFailure:
    call, result = conversation.call, conversation.result
    return CheckFailure(kind, call, result=result, criteria=criteria, **fields)


def _check_repetition(conversation: Conversation) -> CheckFailure | None:
    if conversation.sentinel_turn:
        return None
    criteria = (Criterion.REPEATS,) if conversation.turns else tuple(Criterion)
    if conversation.result.exception is not None:
        failure = create_failure(conversation.call, conversation.result)
        return replace(failure, criteria=() if has_crashed(conversation) else criteria)
    if not conversation.turns:
        return _create_failure(conversation, Kind.NEVER_ASKED, *criteria)
    context = {"count": conversation.turns[-1].count}
    return _create_failure(conversation, Kind.ENDED_EARLY, *criteria, context=context)


def _check_sentinel(conversation: Conversation) -> CheckFailure | None:
    exception, turn = conversation.result.exception, conversation.sentinel_turn
    if turn is None:
        return None
    if isinstance(exception, InputExhausted):
        hint = ""
        if turn.log.caught and isinstance(turn.log.caught.exception, SystemExit):
            hint = "It called exit(), but an except caught that. Name the error to catch."
        return _create_failure(conversation, Kind.ASKED_AFTER_SENTINEL, Criterion.EXITS, hint=hint)
    if exception is not None and not isinstance(exception, SystemExit):
        failure = create_failure(conversation.call, conversation.result)
        return replace(failure, criteria=(Criterion.EXITS,))
    if any(line and line.template in REPORT_TEMPLATES for line in Report(turn.output, -1).lines):
        hint = "The sentinel is a signal, not a count. Is it tested before the report?"
        return _create_failure(conversation, Kind.REPORT_AFTER_SENTINEL, Criterion.EXITS, hint=hint)
    return None


def _check_prompt(conversation: Conversation) -> CheckFailure | None:
    for turn in filter(None, [*conversation.turns, conversation.sentinel_turn]):
        if turn.prompt != PROMPT.rstrip():
            values = {"expected": PROMPT.rstrip(), "actual": turn.prompt}
            return _create_failure(conversation, Kind.WRONG_PROMPT, Criterion.PROMPT, **values)
    return None


def _check_extra_prompts(conversation: Conversation) -> CheckFailure | None:
    if not conversation.extra_prompts:
        return None
    prompt = conversation.extra_prompts[0]
    return _create_failure(conversation, Kind.EXTRA_PROMPT, Criterion.PROMPT, actual=prompt)
