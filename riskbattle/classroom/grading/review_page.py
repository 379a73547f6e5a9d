"""One self-contained HTML page of a class: each student's code beside her marks."""

from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from markupsafe import Markup

from riskbattle.classroom.grading.grade_report import Deduction, escape_controls
from riskbattle.classroom.grading.records import Record
from riskbattle.common.formatting import render_html, render_table
from riskbattle.common.highlighting import highlight_lines

CONTENT_POLICY = "default-src 'none'; style-src 'unsafe-inline'"


class StudentSection(NamedTuple):
    title: str
    cells: dict[str, str]  # the marks, totals and notes, as they stand in the CSV
    warnings: list[str]
    load_record: Callable[[], Record]  # on demand, so that memory does not grow with the class

    @property
    def total(self) -> str:
        """The total or, where the teacher typed only that, the final total."""
        return self.cells["total"] or self.cells["final_total"]

    @property
    def needs_review(self) -> bool:
        return not self.total or bool(self.warnings)


def render_review_page(
    title: str, summary: str, sections: Sequence[StudentSection]
) -> Iterator[str]:
    sections = sorted(sections, key=lambda section: not section.needs_review)
    style = Markup(Path(__file__).with_name("review_page.css").read_text(encoding="utf-8"))
    links = [
        render_html(t'<li><a href="#s{index}">{section.title}</a> {_render_badge(section)}</li>')
        for index, section in enumerate(sections)
    ]
    yield render_html(
        t"""<!DOCTYPE html><html lang="en"><meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="{CONTENT_POLICY}">
<meta name="viewport" content="width=device-width"><title>{title}</title><style>{style}</style>
<h1>{title}</h1><pre>{summary}</pre><nav><ul>{links}</ul></nav>"""
    )
    for index, section in enumerate(sections):
        yield _render_section(index, section)


def _render_badge(section: StudentSection) -> Markup:
    if section.needs_review:
        return render_html(t'<b class="review">review</b>')
    return render_html(t'<span class="total">{section.total}</span>')


def _render_section(index: int, section: StudentSection) -> Markup:
    record = section.load_record()
    deductions = [Deduction(*each) for each in record.get("deductions", [])]
    marks = [(column, cell or "–") for column, cell in section.cells.items() if column != "notes"]
    notes = [*section.warnings, *record.get("remarks", [section.cells["notes"]])]
    items = [
        render_html(t"<li><b>{each.cause}</b><pre>{escape_controls(each.details)}</pre></li>")
        for each in deductions
    ]
    items += [render_html(t"<li>{escape_controls(note)}</li>") for note in notes if note]
    files = [
        _render_file(path, text, deductions) for path, text in record.get("sources", {}).items()
    ]
    return render_html(
        t"""<section id="s{index}"><h2>{section.title} {_render_badge(section)}</h2>
<div class="marks">{render_table(["element", "mark"], marks)}<ul>{items}</ul></div>
<div class="code">{files}</div></section>"""
    )


def _render_file(path: str, source: str, deductions: list[Deduction]) -> Markup:
    causes = {each.line: each.cause for each in deductions if each.filename == path.split("/")[-1]}
    lines = []
    for number, tokens in enumerate(highlight_lines(source), 1):
        code = [
            render_html(t'<span class="{name}">{text}</span>') if name else text
            for name, text in tokens
        ]
        if cause := causes.get(number):
            lines.append(render_html(t"<mark><i>{number}</i>{code}<em>◀ {cause}</em></mark>"))
        else:
            lines.append(render_html(t"<div><i>{number}</i>{code}</div>"))
    return render_html(t'<h3>{path}</h3><div class="listing">{lines}</div>')
