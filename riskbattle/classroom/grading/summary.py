"""A class's progress and its commonest mistakes, with no student's name."""

from collections import Counter
from collections.abc import Sequence
from itertools import chain

from riskbattle.common.formatting import format_count

from .grade_report import MAXIMA, escape_controls
from .row_result import RowResult

MAX_LISTED_MISTAKES = 10  # as many as fit on a projector's screen


def format_summary(results: Sequence[RowResult]) -> str:
    lines = [f"{count:>4}  {cause} ({cost})" for cause, count, cost in count_mistakes(results)]
    heading = ["The commonest causes, by number of students:"] if lines else []
    return "\n".join([format_progress(results), *heading, *lines, ""])


def format_progress(results: Sequence[RowResult]) -> str:
    """Give the average final total or, while no row has one, the average total."""
    finished_count = sum(not result.tasks for result in results)
    text = f"Finished {finished_count} of {format_count(len(results), 'submission')}."
    for column in "final_total", "total":
        if marks := [mark for result in results if (mark := result.marks[column]) is not None]:
            average = f"{sum(marks) / len(marks):.1f} of {MAXIMA[column]}"
            rows = format_count(len(marks), "row")
            return f"{text} The average {column} is {average}, over {rows}."
    return text


def count_mistakes(results: Sequence[RowResult]) -> list[tuple[str, int, str]]:
    """Return the commonest causes, each with its number of students and the marks that it costs."""
    causes = [dict(result.causes) for result in results]
    mistakes = []
    for cause, count in Counter(chain(*causes)).most_common(MAX_LISTED_MISTAKES):
        elements = {element for student in causes for element in student.get(cause, ())}
        cost = ", ".join(sorted(elements)) or "needs review"
        mistakes.append((escape_controls(cause), count, cost))
    return mistakes
