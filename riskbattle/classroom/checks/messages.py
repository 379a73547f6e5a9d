"""The sentences of a check's feedback. No verdict depends on anything here."""

from collections.abc import Iterable
from typing import Any

from riskbattle.classroom.checks.failures import Call, CheckFailure, Criterion, Kind, Roll
from riskbattle.classroom.checks.matching import get_type
from riskbattle.common.formatting import format_count, format_percent
from riskbattle.odds import Counts, Tally, describe_shares
from riskbattle.tracing.results import InputExhausted, describe_result, format_call
from riskbattle.tracing.values import find_differences, format_value, take_snapshot

PROGRAM = "The program"  # the name of a Call that runs a whole file
MAX_LISTED_BATTLES = 3
OUTCOME_NAMES = {1: "a win for the attacker", 0: "a tie", -1: "a win for the defender"}
# Each kind's verdict, and a summary that is the same for every student.
HEADINGS = {
    Kind.BLANK: ("Not attempted", "is not written yet"),
    Kind.WRONG_PARAMETERS: ("Wrong parameters", "has the wrong parameters"),
    Kind.MISSING_OVERLOAD: ("Overload missing", "does not take both two dice and three"),
    Kind.DID_NOT_FINISH: ("Did not finish", "did not finish"),
    Kind.ASKED_FOR_INPUT: ("Asked for input", "waits for input"),
    Kind.EXITED: ("Called exit()", "calls exit()"),
    Kind.RAISED: ("Raised an error", "raises an error"),
    Kind.PRINTED_ONLY: ("Printed but returned nothing", "prints, and returns nothing"),
    Kind.NO_RETURN: ("Returned nothing", "returns nothing"),
    Kind.WRONG_TYPE: ("Wrong type", "returns the wrong type"),
    Kind.WRONG_VALUE: ("Wrong value", "returns a wrong value"),
    Kind.CONSTANT_DIE: ("Wrong value", "always returns the same face"),
    Kind.INVALID_FACE: ("Wrong value", "returns a value outside 1 to 6"),
    Kind.MISSING_FACE: ("Wrong value", "never returns one of the faces"),
    Kind.UNFAIR_DIE: ("Not fair", "rolls some faces too often"),
    Kind.DEPENDENT_ROLLS: ("Not independent", "rolls in a pattern"),
    Kind.PERIODIC_ROLLS: ("Not independent", "rolls in a pattern"),
    Kind.UNOBSERVED: ("Not checked", "could not be followed"),
    Kind.WRONG_COUNT: ("Wrong count", "fights the wrong number of battles"),
    Kind.WRONG_DICE_COUNT: ("Wrong dice", "does not roll five dice for each battle"),
    Kind.WRONG_SCORE: ("Wrong dice", "scores a battle from the wrong dice"),
    Kind.REPEATED_DICE: ("Wrong dice", "rolls the same dice again"),
    Kind.CONSTANT_REPORT: ("Wrong odds", "reports the same figures for every run"),
    Kind.WRONG_ODDS: ("Wrong odds", "does not fit the exact odds"),
    Kind.WRONG_INVASION: ("Wrong invasion", "does not follow its dice"),
    Kind.WRONG_WIN_RATE: ("Wrong odds", "does not fit the exact odds"),
    Kind.NEVER_ASKED: ("Wrong dialogue", "never asks for a count"),
    Kind.ENDED_EARLY: ("Wrong dialogue", "ends without waiting for -1"),
    Kind.ASKED_AFTER_SENTINEL: ("Wrong dialogue", "does not end at -1"),
    Kind.REPORT_AFTER_SENTINEL: ("Wrong dialogue", "prints a report after -1"),
    Kind.WRONG_PROMPT: ("Wrong output", "has the wrong prompt"),
    Kind.EXTRA_PROMPT: ("Wrong output", "has an extra prompt"),
    Kind.MISSING_LINE: ("Wrong output", "leaves out a line of the report"),
    Kind.WRONG_LINE: ("Wrong output", "prints a line of the report in another form"),
    Kind.REPEATED_LINE: ("Wrong output", "prints the report more than once"),
    Kind.WRONG_ORDER: ("Wrong output", "prints the report in another order"),
    Kind.WRONG_FIGURES: ("Wrong value", "reports wrong figures"),
    Kind.INVALID_INPUT: ("Not a real input", ""),
    Kind.NOT_EXPOSED: ("Not exposed yet", ""),
}


def get_verdict(failure: CheckFailure) -> str:
    return HEADINGS[failure.kind][0]


def summarize_failure(failure: CheckFailure, subject: str) -> str:
    """Return a phrase that is the same for every student who makes this mistake."""
    if failure.kind is Kind.RAISED:
        return f"{subject} raises {type(failure.exception).__name__}"
    if failure.kind is Kind.WRONG_FIGURES:
        figures = "percentages" if Criterion.PERCENTS in failure.criteria else "losses"
        return f"{subject} reports wrong {figures}"
    return f"{subject} {HEADINGS[failure.kind][1]}"


def format_failure(failure: CheckFailure) -> str:
    context = failure.context
    lines = []
    if caller := context.get("caller"):
        lines.append(f"{caller} uses {failure.call.name}, which fails its own check.")
    lines.append(
        _describe_function(failure)
        or _describe_die(failure)
        or _describe_battles(failure)
        or _describe_dialogue(failure)
    )
    if failing := context.get("failing_inputs"):
        lines.append(f"It fails on {len(failing):,} of the {context['input_description']}.")
    if hidden := context.get("caught"):
        lines.append(f"An except hid the fact that it {describe_result(hidden)}")
    if failure.hint:
        lines.append(f"Hint: {failure.hint}")
    return "\n".join(lines)


def _describe_call(call: Call) -> str:
    text = PROGRAM if call.name == PROGRAM else format_call(call.name, call.arguments)
    if call.input_lines:
        typed = [str(line) or "Enter" for line in call.input_lines]
        typed[4:-1] = ["..."] if len(typed) > 6 else typed[4:-1]
        text += f", with {', then '.join(typed)} typed,"
    if len(call.earlier_calls) == 1:
        return f"After {format_call(call.name, call.earlier_calls[0])}, {text}"
    return f"After {len(call.earlier_calls):,} other calls, {text}" if call.earlier_calls else text


def _describe_function(failure: CheckFailure) -> str:
    call, expected, actual = _describe_call(failure.call), failure.expected, failure.actual
    required = failure.context.get("required") or (
        f"the {get_type(expected).__name__} {format_value(expected)}"
    )
    match failure.kind:
        case Kind.BLANK if not failure.result:
            return "Put your code in place of the dots, then run the cell again."
        case Kind.WRONG_PARAMETERS:
            values = format_count(expected, "value") if expected else "no values"
            return f"Its def line must let it be called with {values}."
        case Kind.MISSING_OVERLOAD:
            return f"Its def line does not let it be called with {expected} values."
        case Kind.ASKED_FOR_INPUT if failure.call.input_lines and failure.result:
            assert isinstance(failure.exception, InputExhausted)
            return f"{call} waited for somebody to type again.\n{failure.result.location}"
        case Kind.BLANK | Kind.DID_NOT_FINISH | Kind.ASKED_FOR_INPUT | Kind.EXITED | Kind.RAISED:
            assert failure.result
            return f"{call} {describe_result(failure.result)}"
        case Kind.PRINTED_ONLY:
            return f"{call} printed something, but should return {required}."
        case Kind.NO_RETURN:
            return f"{call} ended without returning a value. It should return {required}."
        case Kind.WRONG_TYPE:
            value = f"{format_value(actual)}, of type {get_type(actual).__name__}"
            return f"{call} returned {value}. It should return {required}."
        case Kind.WRONG_VALUE:
            values = f"{format_value(actual)}, but should return {format_value(expected)}"
            battles = _describe_observed_battles(failure)
            return f"{call} returned {values}.{_locate_difference(actual, expected)}{battles}"
        case Kind.INVALID_INPUT:
            return f"No battle calls {call}."
        case Kind.NOT_EXPOSED:
            return f"{call} returned {format_value(actual)}, which is right. Try other dice."
    return ""


def _locate_difference(actual: object, expected: object) -> str:
    """Point at the first difference between two values that are displayed shortened."""
    if "..." not in format_value(actual) + format_value(expected):
        return ""
    snapshots = take_snapshot(actual), take_snapshot(expected)
    differences = (
        find_differences("result", *snapshots[::-1]),
        find_differences("result", *snapshots),
    )
    for (path, actual_text), (_, expected_text) in zip(*differences, strict=False):
        if path != "result":
            return (
                f"\nThe first difference: {path} is {actual_text}, but should be {expected_text}."
            )
    return ""


def _describe_die(failure: CheckFailure) -> str:
    name, actual, roll_count = failure.call.name, failure.actual, failure.context.get("roll_count")
    match failure.kind:
        case Kind.CONSTANT_DIE:
            return f"{name}() returned {format_value(actual)} all {roll_count:,} times."
        case Kind.INVALID_FACE:
            call = _describe_call(failure.call)
            return f"{call} returned {format_value(actual)}, but a die shows 1 to 6."
        case Kind.MISSING_FACE:
            return f"{name}() never returned {failure.expected} in {roll_count:,} rolls."
        case Kind.UNFAIR_DIE:
            shares = ", ".join(f"{face}: {share:.0%}" for face, share in actual.items())
            return f"Each face should come up about 17% of the time. Yours: {shares}."
        case Kind.DEPENDENT_ROLLS:
            first, later, gap = failure.context["pair"]
            when = "next" if gap == 1 else f"{gap} rolls later"
            frequency = "often" if actual > failure.expected else "seldom"
            return f"After a {first}, a {later} comes {when} far too {frequency}."
        case Kind.PERIODIC_ROLLS:
            return "The same long run of rolls comes round again."
    return ""


def _describe_battles(failure: CheckFailure) -> str:
    call, expected, actual = _describe_call(failure.call), failure.expected, failure.actual
    context = failure.context
    match failure.kind:
        case Kind.UNOBSERVED:
            return (
                "No call of one_battle() and no roll of a die was seen, so there are no battles "
                "to compare its result with. Call one_battle() once for each battle."
            )
        case Kind.WRONG_COUNT:
            verb = "it fought" if context["is_observed"] else "its report covers"
            return f"It was asked for {format_count(expected, 'battle')}, and {verb} {actual:,}."
        case Kind.WRONG_DICE_COUNT:
            return (
                f"For {format_count(context['count'], 'battle')} it rolled {actual:,} dice, not "
                f"{expected:,}. Over a long run, it does not fit the exact odds."
            )
        case Kind.WRONG_SCORE:
            name, arguments = context["scorer"]
            return _describe_score(context["roll"], name, arguments, expected, actual)
        case Kind.REPEATED_DICE:
            rolls = format_count(actual, "different roll")
            return f"{call} fought {expected:,} battles with only {rolls} of the five dice."
        case Kind.CONSTANT_REPORT:
            return (
                f"With {expected[0]:,} typed {len(expected)} times, every report had the same "
                "figures. Each run needs battles with new dice."
            )
        case Kind.WRONG_ODDS:
            return describe_shares(Tally(*actual))
        case Kind.WRONG_INVASION:
            return _describe_invasion(call, actual, expected)
        case Kind.WRONG_WIN_RATE:
            return (
                f"{call} was True in {format_percent(actual, 0)} of {context['run_count']:,} "
                f"calls, but the attacker's chance is {format_percent(expected, 0)}."
            )
    return ""


def _describe_score(roll: Roll, name: str, arguments: list[int], expected: int, actual: int) -> str:
    text = f"{_describe_roll(roll)} That is {OUTCOME_NAMES[expected]}, but "
    text += f"{format_call(name, arguments)} gave {actual}."
    highest_dice = [die for hand in roll for die in sorted(hand, reverse=True)[:2]]
    if len(arguments) == len(highest_dice) and arguments != highest_dice:
        text += f" For those dice, the call should be {format_call(name, highest_dice)}."
    return text


def _describe_invasion(call: str, actual: object, replay: Any) -> str:
    battles = [
        f"battle {number}: {_join(attacker)} against {_join(defender)} leaves "
        f"{format_count(armies[0], 'attacker')} and {format_count(armies[1], 'defender')}"
        for number, (attacker, defender, armies) in enumerate(replay.battles, 1)
    ]
    text = f"By the rules, the dice that {call} rolled give:" if battles else ""
    text += _indent(battles[-MAX_LISTED_BATTLES:]) + ("\n" if battles else "")
    if replay.winner is None:
        armies = replay.battles[-1][2] if battles else None
        extra = f" after {len(replay.unused_dice)} more dice" if replay.unused_dice else ""
        subject = "it" if armies else call
        return f"{text}Both sides still have armies, but {subject} returned {actual}{extra}."
    if replay.unused_dice:
        extra = _join(replay.unused_dice[:10]) + (", ..." if replay.unused_dice[10:] else "")
        return f"{text}The invasion is over there, but it went on to roll {extra}."
    return f"{text}So it should return {replay.winner}, but it returned {actual}."


def _describe_dialogue(failure: CheckFailure) -> str:
    expected, actual, count = failure.expected, failure.actual, failure.context.get("count", 0)
    typed = f"With {count:,} typed"
    if earlier := failure.context.get("earlier_counts"):
        typed += f" after {_join(earlier[-3:])}"
    match failure.kind:
        case Kind.NEVER_ASKED:
            return "It never asked for a count."
        case Kind.ENDED_EARLY:
            return f"It ended after {count:,} was typed, without waiting for -1."
        case Kind.ASKED_AFTER_SENTINEL:
            return "It asked again after -1 was typed."
        case Kind.REPORT_AFTER_SENTINEL:
            return "It printed a report after -1 was typed."
        case Kind.WRONG_PROMPT:
            return f"The prompt is wrong. It printed:{_contrast(actual, expected)}"
        case Kind.EXTRA_PROMPT:
            prompt = _indent([actual or "(no words)"])
            return f"It also waits for an answer at a prompt that the assignment lacks:{prompt}"
        case Kind.MISSING_LINE:
            printed = _indent(actual[-8:] or ["(nothing)"])
            return f"{typed}, no line had this form:{_indent([expected])}\nIt printed:{printed}"
        case Kind.WRONG_LINE:
            return f"{typed}, it printed:{_contrast(actual, expected)}"
        case Kind.REPEATED_LINE:
            times = failure.context["repeat_count"]
            return f"{typed}, a line like this came {times:,} times:{_indent([actual])}"
        case Kind.WRONG_ORDER:
            return f"{typed}, the report's lines came in another order:{_indent(actual)}"
    text = f"{typed}, it printed:{_indent(actual)}"
    if not expected:
        return f"{text}\nNo run of {format_count(count, 'battle')} gives those figures."
    return f"{text}{_describe_observed_battles(failure)} The report for that is:{_indent(expected)}"


def _describe_observed_battles(failure: CheckFailure) -> str:
    counts: Counts | None = failure.context.get("counts")
    if not counts:
        return ""
    if roll := failure.context.get("roll"):
        return f"\n{_describe_roll(roll)} That is {OUTCOME_NAMES[counts[0] - counts[1]]}."
    won, lost, tied = counts
    source = "Its own battles were" if failure.context["is_observed"] else "Its percentages mean"
    return f"\n{source} {won:,} won by the attacker, {lost:,} by the defender and {tied:,} tied."


def _describe_roll(roll: Roll) -> str:
    attacker, defender = map(_join, roll)
    return f"Take its dice as {attacker} for the attacker and {defender} for the defender."


def _contrast(actual: str, expected: str) -> str:
    return f"{_indent([actual or '(nothing)'])}\nIt should be:{_indent([expected])}"


def _indent(lines: Iterable[str]) -> str:
    return "".join(f"\n    {line}" for line in lines)


def _join(values: Iterable[object]) -> str:
    return ", ".join(map(format_value, values))
