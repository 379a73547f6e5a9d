"""The class's progress and its most common mistakes. Nothing here names a student."""

import builtins
import re
import sys
from collections import defaultdict
from collections.abc import Sequence
from statistics import fmean
from typing import NamedTuple

from riskbattle.classroom.assignment import ROLES_BY_NAME
from riskbattle.common.formatting import format_count

from ..escaping import escape_controls
from ..grade_report import ELEMENTS, MAXIMA
from ..sheet.results import RowResult

MAX_LISTED_MISTAKES = 10  # as many as fit on a projector's screen
QUOTED_TEXT = re.compile(r"'([^']*)'")  # example: 'ana_utils' in "No module named 'ana_utils'"
IMPERSONAL_NAMES = {*vars(builtins), *sys.stdlib_module_names, *ROLES_BY_NAME, "NoneType"}


class CauseCount(NamedTuple):
    """One cause of deductions, across the class."""

    cause: str
    student_count: int
    effect: str  # the elements that it costs marks in, or the state of the rows that it blocks


class Summary(NamedTuple):
    """What the summary file and the top of the review page say."""

    progress: str
    mistakes: Sequence[CauseCount]  # the most common first
    omitted_count: int  # of mistakes beyond MAX_LISTED_MISTAKES


def summarize_class(results: Sequence[RowResult]) -> Summary:
    """Return the summary of `results`. Students are grouped only where a cause is identical."""
    results_by_cause = defaultdict(list)
    for result in results:
        for cause in dict.fromkeys(deduction.cause for deduction in result.deductions):
            results_by_cause[cause].append(result)
    mistakes = [_create_mistake(cause, group) for cause, group in results_by_cause.items()]
    mistakes.sort(key=lambda mistake: mistake.student_count, reverse=True)
    return Summary(
        progress=_describe_progress(results),
        mistakes=mistakes[:MAX_LISTED_MISTAKES],
        omitted_count=len(mistakes[MAX_LISTED_MISTAKES:]),
    )


def format_summary(summary: Summary) -> str:
    """Return `summary` as lines of text."""
    lines = [summary.progress]
    if summary.mistakes:
        lines.append("The most common mistakes, by number of students:")
    for mistake in summary.mistakes:
        lines.append(f"{mistake.student_count:>4}  {mistake.cause} ({mistake.effect})")
    if summary.omitted_count:
        lines.append(describe_omitted_mistakes(summary))
    return "\n".join(lines) + "\n"


def describe_omitted_mistakes(summary: Summary) -> str:
    """Return a sentence that counts the mistakes which `summary` leaves out, if there are any."""
    if not summary.omitted_count:
        return ""
    return f"Not shown: {format_count(summary.omitted_count, 'other mistake')}."


def _create_mistake(cause: str, results: Sequence[RowResult]) -> CauseCount:
    """Describe `cause`, which each of `results` has."""
    elements: set[str] = set()
    for result in results:
        for deduction in result.deductions:
            if deduction.cause == cause:
                elements.update(deduction.elements)
    if elements:
        effect = ", ".join(element for element in ELEMENTS if element in elements)
    elif any(map(_needs_review, results)):
        effect = "needs review"
    else:
        effect = "marked by you"
    if len(results) == 1:
        cause = QUOTED_TEXT.sub(_hide_personal_text, cause)
    return CauseCount(escape_controls(cause), len(results), effect)


def _hide_personal_text(match: re.Match[str]) -> str:
    """An exception's message can quote a path or a module that has the student's name in it."""
    text = match[1]
    if text in IMPERSONAL_NAMES or not any(map(str.isalnum, text)):
        return match[0]
    return "'...'"


def _needs_review(result: RowResult) -> bool:
    return result.marks.values["total"] is None and result.marks.values["final_total"] is None


def _describe_progress(results: Sequence[RowResult]) -> str:
    """Give the average final total or, while no row has one, the average total."""
    finished_count = sum(result.is_finished for result in results)
    progress = f"Finished {finished_count} of {format_count(len(results), 'submission')}."
    for column in "final_total", "total":
        cells = [result.marks.values[column] for result in results]
        totals = [total for total in cells if total is not None]
        if totals:
            average = f"{fmean(totals):.1f} of {MAXIMA[column]}"
            row_count = format_count(len(totals), "row")
            return f"{progress} The average {column} is {average}, over {row_count}."
    return progress
