"""Writing the feedback directory without losing what the teacher wrote in it.

A row's record holds the feedback as it was last generated, so any other text is the teacher's.
A file that cannot be updated by appending that text is first moved to the record directory.
Functions that may move a file yield a message about each move.
"""

from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import replace

from riskbattle.common.files import is_unedited, write_signed_file

from ..download.layouts import MOODLE
from ..file_names import sanitize_name
from ..output_paths import OutputPaths
from ..records import (
    hash_text,
    read_record,
    read_text,
    write_record,
    write_text,
)
from ..sheet.results import RowResult
from .feedback import MARK_STATEMENT, format_feedback

SUMMARY_STEM = "_summary"
SUMMARY_NAME = f"{SUMMARY_STEM}.txt"


def write_feedback_files(paths: OutputPaths, results: Sequence[RowResult]) -> Iterator[str]:
    """Write the feedback file of each of `results`."""
    labels = {result.label for result in results}
    for result in results:
        record = read_record(paths.record_directory, result.label)
        name = record.feedback_name or _choose_file_name(result.label, labels)
        if record.report and not record.feedback_name:  # any such file is about other code
            yield from _remove_file(paths, name, generated_text="")
        feedback = format_feedback(result)
        yield from _update_file(paths, name, record.feedback, feedback)
        updated_record = replace(record, feedback_name=name, feedback=feedback)
        if updated_record != record:
            write_record(paths.record_directory, updated_record)


def remove_feedback_files(paths: OutputPaths, labels: Iterable[str]) -> Iterator[str]:
    """Remove the feedback file of each of `labels`, if it has one."""
    for label in sorted(labels):
        record = read_record(paths.record_directory, label)
        if record.feedback_name:
            yield from _remove_file(paths, record.feedback_name, record.feedback)
            write_record(paths.record_directory, replace(record, feedback_name="", feedback=""))


def write_summary_file(paths: OutputPaths, summary: str) -> Iterator[str]:
    """Write the class's `summary` in the feedback directory."""
    path = paths.feedback_directory / SUMMARY_NAME
    if path.exists() and not is_unedited(path):
        yield from _remove_file(paths, SUMMARY_NAME, generated_text="")
    paths.feedback_directory.mkdir(exist_ok=True)
    write_signed_file(path, [summary])


def _choose_file_name(label: str, labels: Collection[str]) -> str:
    """Return a name for `label`'s feedback that none of the other `labels` gets.

    Names that differ only in case are the same file on Windows and macOS.
    """
    stem = sanitize_name(label)
    other_stems = {other.casefold() for other in labels if other != label} | {SUMMARY_STEM}
    if stem != label or stem.casefold() in other_stems:
        return f"{stem}-{hash_text(label)[:6]}.txt"
    moodle_match = MOODLE.pattern.fullmatch(label)
    if moodle_match and not moodle_match["file"]:  # Moodle's upload needs the same directories
        return f"{stem}/feedback.txt"
    return f"{stem}.txt"


def _update_file(
    paths: OutputPaths, name: str, old_feedback: str, new_feedback: str
) -> Iterator[str]:
    """Write `new_feedback` to the file `name`, followed by the teacher's own lines."""
    path = paths.feedback_directory / name
    text = read_text(path)
    if old_feedback and text.startswith(old_feedback):
        teacher_text = text.removeprefix(old_feedback)
    else:
        teacher_text = _extract_teacher_text(text, old_feedback + new_feedback)
        yield from _remove_file(paths, name, old_feedback)
    write_text(path, new_feedback + teacher_text)


def _extract_teacher_text(text: str, generated_text: str) -> str:
    r"""Return the lines of `text` that are not in `generated_text`, without the marks they state.

    >>> _extract_teacher_text("Ana\nloops: 4 of 5 Neat\nSee me", "Ana\nloops: 4 of 5")
    '\nOn loops: Neat\nSee me\n'
    """
    generated_lines = set(generated_text.splitlines())
    teacher_lines = []
    for line in text.splitlines():
        words = MARK_STATEMENT.sub(" ", line).strip()
        if line in generated_lines or not words:
            continue
        if match := MARK_STATEMENT.search(line):
            teacher_lines.append(f"On {match['title']}: {words}")
        else:
            teacher_lines.append(line)
    if not teacher_lines:
        return ""
    return "\n" + "\n".join(teacher_lines) + "\n"


def _remove_file(paths: OutputPaths, name: str, generated_text: str) -> Iterator[str]:
    """Delete the file `name` or, if it differs from `generated_text`, move it to the records."""
    path = paths.feedback_directory / name
    text = read_text(path)
    if text in ("", generated_text):
        path.unlink(missing_ok=True)
    else:
        backup_path = path.move(paths.record_directory / f"{hash_text(text)[:8]}-{path.name}")
        yield f"The earlier {name} may hold your edits, so it is kept as {backup_path}"
