"""A class's progress and its commonest mistakes, with no student's name."""

from collections import Counter
from collections.abc import Sequence
from statistics import mean

from riskbattle.classroom.grading.grade_report import ELEMENTS, MAXIMA, escape_controls
from riskbattle.classroom.grading.row_result import RowResult
from riskbattle.common.formatting import format_count

MAX_LISTED_MISTAKES = 12  # as many as fit on a projector's screen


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
            average = f"{mean(marks):.1f} of {MAXIMA[column]}"
            return (
                f"{text} The average {column} is {average}, over {format_count(len(marks), 'row')}."
            )
    return text


def count_mistakes(results: Sequence[RowResult]) -> list[tuple[str, int, str]]:
    """Return the commonest causes, each with its number of students and the marks that it costs."""
    counts = Counter(cause for result in results for cause in dict(result.causes))
    costs = {(cause, name) for r in results for cause, names in r.causes for name in names}
    return [
        (
            escape_controls(cause),
            count,
            ", ".join(e for e in ELEMENTS if (cause, e) in costs) or "needs review",
        )
        for cause, count in counts.most_common(MAX_LISTED_MISTAKES)
    ]
