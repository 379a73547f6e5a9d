"""What a program was doing when an error ended it, and what it had completed by then."""

import linecache
import re
from collections.abc import Iterable
from dataclasses import replace
from enum import IntEnum, auto

from riskbattle.tracing.results import StepLimitExceeded

from .evidence import list_scored_battles
from .observations import Session, Turn
from .report import KEY_WORDS, LAST_LINE, NUMBER
from .totals import DICE_PER_BATTLE

INPUT_CALL = re.compile(r"\binput\s*\(")  # as in "battles = int(input(PROMPT))"
SENTINEL_LITERAL = re.compile(r"[=>]\s*['\"]?-1\b")  # as in "while battles != -1:"


class Activity(IntEnum):
    """What a program does, in order."""

    STARTING = auto()  # until it has read its first count
    FIGHTING = auto()
    REPORTING = auto()
    ASKING_AGAIN = auto()


def find_interrupted_activity(turn: Turn) -> Activity | None:
    """Return what the program was doing in `turn` when an error ended it, if one did."""
    if not turn.is_last or isinstance(turn.result.exception, SystemExit | None):
        return None
    if _is_endless(turn):
        if repeats_without_asking(turn):
            return Activity.ASKING_AGAIN
        has_fought = _estimate_battle_count(turn) == turn.requested_count
    else:
        if INPUT_CALL.search(_read_failing_line(turn)) or not turn.report.missing_kinds:
            return Activity.ASKING_AGAIN
        has_fought = _estimate_battle_count(turn) >= turn.requested_count or bool(turn.report.lines)
    return Activity.REPORTING if has_fought else Activity.FIGHTING


def repeats_without_asking(turn: Turn) -> bool:
    """Return whether `turn` is endless because the sentinel loop never reads another count."""
    if not _is_endless(turn):
        return False
    if SENTINEL_LITERAL.search(_read_failing_line(turn)):
        return True
    texts = [turn.lines[index].text for index in turn.output_indices]
    report_count = len([text for text in texts if LAST_LINE.search(text)])
    return report_count > turn.requested_count


def list_fought_turns(sessions: Iterable[Session]) -> list[Turn]:
    """Return the turns of `sessions` in which no error interrupted the battles.

    A turn that repeats without asking is cut to its first iteration.
    """
    turns = []
    for session in sessions:
        for turn in session.turns:
            if repeats_without_asking(turn):
                turns.append(_cut_to_first_iteration(turn))
            elif find_interrupted_activity(turn) is not Activity.FIGHTING:
                turns.append(turn)
    return turns


def has_finished_reporting(turn: Turn) -> bool:
    """Return whether `turn`, one of `list_fought_turns`, printed all that it was going to."""
    return find_interrupted_activity(turn) is not Activity.REPORTING


def _is_endless(turn: Turn) -> bool:
    return turn.is_last and isinstance(turn.result.exception, StepLimitExceeded)


def _read_failing_line(turn: Turn) -> str:
    location = turn.result.location
    return linecache.getline(location.code.co_filename, location.line) if location else ""


def _estimate_battle_count(turn: Turn) -> int:
    """Return the battles of `turn` by any evidence, as the best is not yet chosen."""
    if turn.log.score_calls:
        return len(list_scored_battles(turn))
    if turn.log.simulated_totals:
        return turn.log.simulated_totals.battle_count
    return len(turn.log.dice) // DICE_PER_BATTLE


def _cut_to_first_iteration(turn: Turn) -> Turn:
    score_calls = tuple(list_scored_battles(turn)[: turn.requested_count])
    die_count = DICE_PER_BATTLE * turn.requested_count
    if score_calls:
        die_count = score_calls[-1].die_count
    log = turn.log._replace(
        dice=turn.log.dice[:die_count],
        score_calls=score_calls,
        battle_calls=turn.log.battle_calls[: turn.requested_count],
        simulated_totals=None,  # they are the sum of every iteration
    )
    output_indices = range(turn.output_indices.start, _find_second_report(turn))
    return replace(turn, log=log, output_indices=output_indices, is_last=False)


def _find_second_report(turn: Turn) -> int:
    """Return the index of the first line that repeats the words of an earlier line of a report."""
    templates = set()
    for index in turn.output_indices:
        text = turn.lines[index].text
        if any(key_words.search(text) for key_words in KEY_WORDS.values()):
            template = NUMBER.sub("{}", text)
            if template in templates:
                return index
            templates.add(template)
    return turn.output_indices.stop
