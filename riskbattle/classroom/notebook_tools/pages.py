"""`riskbattle pages`: each notebook as a self-contained web page, for a student who was absent."""

import threading
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from bs4 import BeautifulSoup
from markupsafe import Markup
from nbconvert import HTMLExporter
from pygments.formatters.html import HtmlFormatter

from riskbattle.common.files import is_unedited, write_signed_file
from riskbattle.common.formatting import render_html
from riskbattle.widgets.assets import read_asset

from .cells import Cell, Notebook, has_tag
from .execution import refresh_outputs
from .kernel_functions import enable_embedded_traces
from .notebook_files import NotebookError, NotebookResult, parse_notebook, process_notebooks
from .page_resources import adapt_links, embed_media, inline_attachments, replace_frames

CONTENT_SECURITY_POLICY = (
    "default-src 'none'; img-src data:; media-src data:; "
    "style-src 'unsafe-inline'; script-src 'unsafe-inline'"
)
PAGE_NOTICE = (
    "This page is a copy for reading. To run its cells or move its sliders, "
    "open the notebook in JupyterLab."
)
WIDGET_NOTICE = "To use this widget, open the notebook in JupyterLab."
# What the policy would block, then nbconvert's "In [1]:" labels and its links beside headings.
REMOVED_ELEMENTS_SELECTOR = "script[src], link, embed, object, .prompt, .anchor-link"
# Replaces the fallback of each StepThrough with a working viewer. viewer.js defines createViewer.
MOUNT_VIEWERS_SCRIPT = """
for (const fallback of document.querySelectorAll("[data-trace]")) {
  const trace = JSON.parse(fallback.dataset.trace);
  fallback.replaceChildren();
  const showTrace = createViewer(fallback, trace.title);
  showTrace(trace);
}"""

_exporter_lock = threading.Lock()  # nbconvert's Markdown renderer is not thread-safe


def write_pages(root: Path, output_directory: Path) -> Iterator[NotebookResult]:
    """Run each notebook in `root`, write its page in `output_directory`, and yield its result."""
    exporter = HTMLExporter(template_name="basic")  # unlike the default, it keeps alt text
    return process_notebooks(partial(_write_page, exporter, root, output_directory), root)


def _write_page(
    exporter: HTMLExporter, root: Path, output_directory: Path, path: Path
) -> NotebookResult:
    relative_path = path.relative_to(root) if root.is_dir() else Path(path.name)
    page_path = output_directory / relative_path.with_suffix(".html")
    notebook = parse_notebook(path.read_bytes())
    _validate_replaceable(page_path)
    refresh_outputs(path.parent, notebook, enable_embedded_traces)

    body = _export_body(exporter, notebook)
    problems = embed_media(body, path.parent, page_path.parent)
    adapt_links(body, path.parent, page_path.parent)
    page = _render_page(path.stem, body)

    page_path.parent.mkdir(parents=True, exist_ok=True)
    _validate_replaceable(page_path)  # again, since the notebook may have run for minutes
    write_signed_file(page_path, [page])
    return NotebookResult(path, problems)


def _validate_replaceable(page_path: Path) -> None:
    if page_path.exists() and not is_unedited(page_path):
        raise NotebookError(
            f"{page_path} was kept, because it was edited or riskbattle did not generate it. "
            "For a new page, move or delete it"
        )


def _export_body(exporter: HTMLExporter, notebook: Notebook) -> BeautifulSoup:
    """Return the HTML of `notebook`, without the parts that need a kernel or a network."""
    notebook.cells = [cell for cell in notebook.cells if not has_tag(cell, "needs-kernel")]
    for cell in notebook.cells:
        if cell.cell_type == "markdown":
            inline_attachments(cell)
        elif cell.cell_type == "code":
            _replace_widget_reprs(cell)
        elif not cell.metadata.get("raw_mimetype"):
            # nbconvert would insert this raw cell's text as HTML.
            cell.source = str(render_html(t"<pre>{cell.source}</pre>"))
    with _exporter_lock:
        html, _ = exporter.from_notebook_node(notebook)
    body = BeautifulSoup(html, "html.parser")
    replace_frames(body)
    for element in body.select(REMOVED_ELEMENTS_SELECTOR):
        element.extract()
    for notice in body.select(".rb-notice"):
        notice.string = WIDGET_NOTICE
    return body


def _replace_widget_reprs(cell: Cell) -> None:
    """Show an empty notice in place of text such as "IntSlider(value=3)" under `cell`."""
    kept_outputs = []
    for output in cell.outputs:
        metadata = output.get("metadata", {})
        if metadata.get("is_invisible"):
            continue
        if metadata.get("is_widget") and list(output.data) == ["text/plain"]:
            output.data["text/html"] = '<p class="rb-notice"></p>'
        kept_outputs.append(output)
    cell.outputs = kept_outputs


def _render_page(title: str, body: BeautifulSoup) -> Markup:
    page_style = Path(__file__).with_name("page.css").read_text(encoding="utf-8")
    highlighting_style = HtmlFormatter().get_style_defs(".highlight")
    style = page_style + read_asset("viewer.css") + highlighting_style
    script = ""
    if body.select("[data-trace]"):
        script = read_asset("viewer.js") + MOUNT_VIEWERS_SCRIPT
    return render_html(
        t"""<!DOCTYPE html>
<html lang="en">
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="{CONTENT_SECURITY_POLICY}">
<meta name="viewport" content="width=device-width">
<title>{title}</title>
<style>{Markup(style)}</style>
<main><p class="rb-notice">{PAGE_NOTICE}</p>{Markup(body)}</main>
<script type="module">{Markup(script)}</script>"""
    )
