"""One self-contained HTML page: the class's mistakes, the teacher's tasks, and each student."""

from collections.abc import Iterator, Mapping, Sequence
from functools import lru_cache
from pathlib import Path

from markupsafe import Markup

from riskbattle.common.files import is_unedited, validate_writable, write_signed_file
from riskbattle.common.formatting import render_html, render_table
lazy from riskbattle.common.highlighting import render_source_lines

from ..escaping import escape_controls
from ..grade_report import ELEMENTS, MAXIMA, Deduction, GradeReport, format_mark
from ..output_paths import OutputPaths
from ..records import read_record
from ..sheet.results import RowResult
from ..sheet.totals import list_blank_columns
from .feedback import format_evidence
from .summary import Summary, describe_omitted_mistakes

STYLE_PATH = Path(__file__).with_name("review_page.css")


def validate_review_page(path: Path) -> None:
    """Raise an error if a file at `path` is read-only, or is not an unmodified review page."""
    validate_writable(path)
    if path.exists() and not is_unedited(path):
        raise ValueError(
            f"{path} was modified after riskbattle generated it, or is another file: "
            "move it, or choose another --csv"
        )


def write_review_page(paths: OutputPaths, results: Sequence[RowResult], summary: Summary) -> None:
    """Write the review page of `paths`, for a class with `results` and `summary`."""
    write_signed_file(paths.review_page, _render_page(paths, results, summary))


def render_listing(sources: Mapping[str, str], report: GradeReport) -> Markup:
    """Return `sources`, by path, as HTML. The line of each deduction in `report` is marked."""
    files = [_render_file(path, source, report.deductions) for path, source in sources.items()]
    return Markup().join(files)


def _render_page(
    paths: OutputPaths, results: Sequence[RowResult], summary: Summary
) -> Iterator[str]:
    """Yield one chunk for each student, so that memory does not grow with the class."""
    title = paths.csv.name
    results = sorted(results, key=_rank_urgency)
    yield _render_head(title)
    yield _render_summary(summary, len(results))
    yield _render_task_list(title, results)
    for index, result in enumerate(results):
        record = read_record(paths.record_directory, result.label)
        yield _render_student(index, result, Markup(record.listing_html))


def _rank_urgency(result: RowResult) -> int:
    if result.is_finished:
        return 2
    if not result.problems and list_blank_columns(result.marks) == ["conventions"]:
        return 1
    return 0


def _render_head(title: str) -> Markup:
    style = Markup(STYLE_PATH.read_text(encoding="utf-8"))
    return render_html(
        t"""<!DOCTYPE html><html lang="en"><meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<meta name="viewport" content="width=device-width"><title>{title}</title><style>{style}</style>
"""
    )


def _render_summary(summary: Summary, class_size: int) -> Markup:
    rows = []
    for cause, student_count, effect in summary.mistakes:
        meter = render_html(t'<meter max="{class_size}" value="{student_count}"></meter>')
        rows.append((cause, render_html(t"{meter} {student_count}"), effect))
    table = Markup("No mistake was found.")
    if rows:
        table = render_table(["Mistake", "Students", "Costs marks in"], rows)
    return render_html(
        t"""<header><h1>What to teach next</h1>{table}
<p>{describe_omitted_mistakes(summary)} {summary.progress}
<a href="#tasks">What is left to do (shows names)</a></p></header>
"""
    )


def _render_task_list(title: str, results: Sequence[RowResult]) -> Markup:
    rows = []
    for index, result in enumerate(results):
        link = render_html(t'<a href="#s{index}">{result.title}</a>')
        rows.append((link, _render_status(result)))
    table = render_table(["Student", "Status"], rows)
    return render_html(t'<nav id="tasks"><h1>What is left to do in {title}</h1>{table}</nav>\n')


def _render_status(result: RowResult) -> Markup:
    if result.is_finished:
        return render_html(t"finished, {_format_cell(result, 'final_total')}")
    return render_html(t'<b class="task">{"; ".join(result.tasks)}</b>')


def _render_student(index: int, result: RowResult, listing: Markup) -> Markup:
    rows = [
        (column, _format_cell(result, column), _explain_mark(result, column)) for column in MAXIMA
    ]
    table = _render_marks_table(tuple(rows))
    items = [_render_deduction(deduction) for deduction in result.deductions]
    items += [render_html(t"<li>{escape_controls(note)}</li>") for note in _list_notes(result)]
    return render_html(
        t"""<section id="s{index}"><h2>{result.title} <small>{_render_status(result)}</small></h2>
<div class="marks">{table}<ul>{items}</ul></div>
<div class="code">{listing}</div></section>"""
    )


@lru_cache  # tables are most of a run that grades nobody, and many students have the same one
def _render_marks_table(rows: tuple[tuple[str, str, str], ...]) -> Markup:
    return render_table(["Element", "Mark", "Cause"], rows)


def _format_cell(result: RowResult, column: str) -> str:
    mark = result.marks.values[column]
    if mark is None:
        return f"– of {MAXIMA[column]}"
    return format_mark(column, mark)


def _explain_mark(result: RowResult, column: str) -> str:
    deductions = result.deductions
    if column in ELEMENTS and result.marks.values[column] is None and deductions:
        return f"not observed: {deductions[0].cause}"
    causes = [deduction.cause for deduction in deductions if column in deduction.elements]
    if column in result.typed_columns:
        causes.append("set by you")
    return "; ".join(dict.fromkeys(causes))


def _render_deduction(deduction: Deduction) -> Markup:
    details = escape_controls(format_evidence(deduction))
    return render_html(t"<li><b>{deduction.cause}</b><pre>{details}</pre></li>")


def _list_notes(result: RowResult) -> list[str]:
    notes = list(result.report.remarks) if result.report else [result.row["notes"]]
    for column in "late", "comment":
        if result.row[column]:
            notes.append(f"{column}: {result.row[column]}")
    return [note for note in notes if note]


def _render_file(path: str, source: str, deductions: Sequence[Deduction]) -> Markup:
    filename = path.rpartition("/")[2]
    causes_by_line: dict[int, str] = {}
    for deduction in deductions:
        if deduction.filename == filename:
            causes_by_line.setdefault(deduction.line_number, deduction.cause)
    lines = []
    for number, code in enumerate(render_source_lines(source), 1):
        if cause := causes_by_line.get(number):
            lines.append(render_html(t"<mark><i>{number}</i>{code}<em>◀ {cause}</em></mark>"))
        else:
            lines.append(render_html(t"<div><i>{number}</i>{code}</div>"))
    return render_html(t'<h3>{path}</h3><div class="listing">{lines}</div>')
