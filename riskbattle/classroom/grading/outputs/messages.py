"""What `grade` tells the teacher about the rows, at the end of a run."""

from collections import defaultdict
from collections.abc import Iterator

from ..sheet.results import RowResult, SheetUpdate


def list_row_messages(update: SheetUpdate) -> list[str]:
    """Return a line for each message about `update`, with the rows that it applies to."""
    titles_by_message = defaultdict(list)
    for result in update.results:
        for message in _iterate_messages(result):
            titles_by_message[message].append(result.title)
    for label in update.other_labels:
        titles_by_message["Left alone, with no submission and no student_name"].append(label)
    return [
        f"{message}: {', '.join(titles)}" for message, titles in sorted(titles_by_message.items())
    ]


def _iterate_messages(result: RowResult) -> Iterator[str]:
    for task in result.tasks:
        yield f"Not finished ({task})"
    for column in result.marks.kept_totals:
        if column in result.marks.unverified_totals:
            yield (
                f"Check this {column}. It is not the sum, and an earlier run may have written it. "
                "It is kept unless you clear it"
            )
        else:
            yield f"Your {column} is kept in place of the sum"
    for column in result.marks.replaced_totals:
        yield f"The {column} is replaced by the new sum"
    if result.report is None:
        yield "No record, so the feedback gives no causes"
