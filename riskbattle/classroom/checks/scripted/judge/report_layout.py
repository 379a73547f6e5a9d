"""Step 6, apart from the figures: whether each line of the report is there, once, in order."""

import re
from collections.abc import Iterable, Sequence

from riskbattle.common.formatting import format_count

from ...criteria import OUTPUT_CRITERIA, REPORT_CRITERIA, Criteria, Criterion
from ...failures import Failure, Mistake
from ...transcript import Annotation
from ..observations import Session, Turn
from ..report import LineKind, ReportLine, read_report
from .expected_report import VERDICT, ReportedTurn, get_figure_criterion
from .wording import attach_transcript

UNFILLED_FIELD = re.compile(r"\{[^}]*[a-z]")  # as in "they tie {ties} percent"
AFTER_LOOP = Mistake(
    "it is printed after the sentinel loop",
    "What is missing comes only after -1 is typed. Is each print indented inside the while loop?",
)
AFTER_PROMPT = Mistake(
    "it is printed after the next prompt",
    "What is missing comes after the next prompt. Print the whole report first, then ask again.",
)
ONCE_PER_BATTLE = Mistake(
    "a line is printed for each battle",
    "That line comes once for each battle. Is its print indented inside the counted loop?",
)
MISSING_F = Mistake(
    "the f of an f-string is missing",
    "Python fills in { } only in text with an f before its quote.",
)


def judge_missing_lines(reports: Sequence[ReportedTurn]) -> Failure | None:
    """Return a failure for the first of `reports` that lacks some or all of its lines."""
    reported = next((each for each in reports if each.turn.report.missing_kinds), None)
    if reported is None:
        return None
    turn = reported.turn
    missing_kinds = turn.report.missing_kinds
    if turn.report.lines:
        symptom = "prints only part of the report"
        details = f"{reported.describe_progress()} {_describe_missing(len(missing_kinds))}"
        criteria = _list_word_criteria(missing_kinds)
    else:
        symptom = "prints no report"
        details = f"After {turn.requested_count:,} was typed, it printed no report for that count."
        has_any_report = any(each.turn.report.lines for each in reports)
        criteria = REPORT_CRITERIA if has_any_report else OUTPUT_CRITERIA
    failure = Failure(verdict=VERDICT, symptom=symptom, details=details, criteria=criteria)
    note = f"expected: {reported.format_expected_line(missing_kinds[0])}"
    annotation = Annotation(_find_missing_position(turn, missing_kinds[0]), note, is_missing=True)
    failure = attach_transcript(failure, turn, annotation)
    return failure.attribute_to(_find_delay(turn, [each.turn for each in reports]))


def has_delayed_report(session: Session) -> bool:
    """Return whether lines that the first report of `session` lacks are printed later."""
    return session.sentinel_turn is not None and any(map(_is_delayed, session.turns[:1]))


def judge_words(reported: ReportedTurn) -> Failure | None:
    """Return a failure if a line of the report does not have the assignment's exact words."""
    wrong_lines = [line for line in reported.turn.report.lines if not line.has_exact_words]
    if not wrong_lines:
        return None
    line = min(wrong_lines, key=_get_line_index)
    kinds_without_figure = [line.kind for line in wrong_lines if line.figure is None]
    failure = Failure(
        verdict=VERDICT,
        symptom="does not print the report's exact words",
        details=f"{reported.describe_progress()} The marked line does not have the exact words.",
        criteria=_list_word_criteria(kinds_without_figure),
    )
    annotation = Annotation(
        line.line_index, f"expected: {reported.format_expected_line(line.kind)}"
    )
    return attach_transcript(failure, reported.turn, annotation).attribute_to(
        _find_word_mistake(line)
    )


def judge_order(reported: ReportedTurn) -> Failure | None:
    """Return a failure if a line of the report is printed twice, or out of order."""
    turn = reported.turn
    repeated_lines = [lines for lines in turn.report.printed_lines.values() if len(lines) > 1]
    if repeated_lines:
        lines = min(repeated_lines, key=lambda lines: lines[1].line_index)
        failure = _create_order_failure("It prints one line of the report more than once.")
        failure = attach_transcript(failure, turn, Annotation(lines[1].line_index, "printed again"))
        return failure.attribute_to(ONCE_PER_BATTLE if _is_once_per_battle(turn, lines) else None)

    printed_order = sorted(turn.report.lines, key=_get_line_index)
    for printed, expected in zip(printed_order, turn.report.lines):
        if printed is not expected:
            failure = _create_order_failure("The lines of the report are in the wrong order.")
            note = f"expected: {reported.format_expected_line(expected.kind)}"
            return attach_transcript(failure, turn, Annotation(printed.line_index, note))
    return None


def _describe_missing(missing_count: int) -> str:
    verb = "is" if missing_count == 1 else "are"
    return f"{format_count(missing_count, 'line')} {verb} missing."


def _list_word_criteria(kinds_without_figure: Iterable[LineKind]) -> Criteria:
    """Return the criterion of the words, and those of the figures that are not printed."""
    return (Criterion.WORDS, *dict.fromkeys(map(get_figure_criterion, kinds_without_figure)))


def _find_missing_position(turn: Turn, kind: LineKind) -> int:
    """Return the index before which the missing line of that `kind` should have been printed."""
    earlier_lines = [line for line in turn.report.lines if line.kind < kind]
    if earlier_lines:
        return max(map(_get_line_index, earlier_lines)) + 1
    if turn.report.lines:
        return min(map(_get_line_index, turn.report.lines))
    return turn.output_indices.stop


def _is_delayed(turn: Turn) -> bool:
    """Return whether `turn` lacks lines, and its session prints them after its last input."""
    missing_kinds = set(turn.report.missing_kinds)
    if turn.is_last or not missing_kinds:
        return False
    final_texts = {}
    for index in reversed(range(len(turn.lines))):
        if turn.lines[index].is_input:
            break
        final_texts[index] = turn.lines[index].text
    return missing_kinds <= read_report(final_texts).printed_lines.keys()


def _find_delay(turn: Turn, turns: Sequence[Turn]) -> Mistake | None:
    if not _is_delayed(turn):
        return None
    kind = turn.report.missing_kinds[0]
    later_turns = [other for other in turns if other.earlier_counts]
    if not later_turns:
        return None  # only a second count separates the two mistakes
    if all(kind in other.report.missing_kinds for other in later_turns):
        return AFTER_LOOP
    return AFTER_PROMPT


def _find_word_mistake(line: ReportLine) -> Mistake | None:
    if UNFILLED_FIELD.search(line.text):
        return MISSING_F
    for character in line.text:
        if character.isupper():
            hint = f"Write the report in lower case. That line has a capital {character}."
            return Mistake("it has capital letters", hint)
    return None


def _is_once_per_battle(turn: Turn, lines: Sequence[ReportLine]) -> bool:
    return len(lines) == turn.requested_count


def _create_order_failure(details: str) -> Failure:
    return Failure(
        verdict=VERDICT,
        symptom="does not print each line once, in order",
        details=details,
        criteria=(Criterion.LAYOUT,),
    )


def _get_line_index(line: ReportLine) -> int:
    return line.line_index
