"""One self-contained HTML page: the class's mistakes, what is left to do, and each student."""

from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

from markupsafe import Markup

from riskbattle.common.formatting import render_html, render_table
lazy from riskbattle.common.highlighting import render_source_lines

from .grade_report import ELEMENTS, MAXIMA, escape_controls, format_mark
from .records import Record
from .row_result import RowResult
from .summary import count_mistakes, format_progress


def render_review_page(
    title: str, results: Sequence[RowResult], read_record: Callable[[str], Record]
) -> Iterator[str]:
    """Yield one chunk for each student, so that memory does not grow with the class."""
    style = Markup(Path(__file__).with_name("review_page.css").read_text(encoding="utf-8"))
    mistakes = [
        (cause, render_html(t'<meter max="{len(results)}" value="{count}"></meter> {count}'), cost)
        for cause, count, cost in count_mistakes(results)
    ]
    table = render_table(["Mistake", "Students", "Costs marks in"], mistakes)
    results = sorted(results, key=lambda r: (not r.tasks, r.tasks == ["fill in conventions"]))
    links = [
        (render_html(t'<a href="#s{index}">{result.title}</a>'), _render_status(result))
        for index, result in enumerate(results)
    ]
    yield render_html(
        t"""<!DOCTYPE html><html lang="en"><meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<meta name="viewport" content="width=device-width"><title>{title}</title><style>{style}</style>
<header><h1>What to teach next</h1>{table if mistakes else "No mistake was found."}
<p>{format_progress(results)} <a href="#tasks">What is left to do (shows names)</a></p></header>
<nav id="tasks"><h1>What is left to do in {title}</h1>{render_table(["Student", "Status"], links)}
</nav>"""
    )
    for index, result in enumerate(results):
        yield _render_section(index, result, read_record(result.label))


def render_listing(record: Record) -> Markup:
    return Markup().join(_render_file(path, record) for path in record.sources)


def _render_status(result: RowResult) -> Markup:
    if result.tasks:
        return render_html(t'<b class="task">{"; ".join(result.tasks)}</b>')
    return render_html(t"finished, {format_mark(result.marks, 'final_total', '')}")


def _render_section(index: int, result: RowResult, record: Record) -> Markup:
    marks = []
    for column in MAXIMA:
        causes = [cause for cause, elements in result.causes if column in elements]
        if column in ELEMENTS and result.marks[column] is None:
            causes = [f"not observed: {cause}" for cause, _ in result.causes[:1]]
        causes += ["set by you"] if column in result.typed else []
        mark = format_mark(result.marks, column, f"– of {MAXIMA[column]}")
        marks.append((column, mark, "; ".join(dict.fromkeys(causes))))
    items = [
        render_html(t"<li><b>{cause}</b><pre>{escape_controls(details)}</pre></li>")
        for cause, details, *_ in record.deductions
    ]
    notes = record.remarks if record.fingerprint else [result.row["notes"]]
    notes += [f"{column}: {cell}" for column in ("late", "comment") if (cell := result.row[column])]
    items += [render_html(t"<li>{escape_controls(note)}</li>") for note in notes if note]
    return render_html(
        t"""<section id="s{index}"><h2>{result.title} <small>{_render_status(result)}</small></h2>
<div class="marks">{render_table(["Element", "Mark", "Cause"], marks)}<ul>{items}</ul></div>
<div class="code">{Markup(record.listing)}</div></section>"""
    )


def _render_file(path: str, record: Record) -> Markup:
    causes = {d.line: d.cause for d in record.deductions if d.filename == path.split("/")[-1]}
    lines = []
    for number, code in enumerate(render_source_lines(record.sources[path]), 1):
        if cause := causes.get(number):
            lines.append(render_html(t"<mark><i>{number}</i>{code}<em>◀ {cause}</em></mark>"))
        else:
            lines.append(render_html(t"<div><i>{number}</i>{code}</div>"))
    return render_html(t'<h3>{path}</h3><div class="listing">{lines}</div>')
