"""Notebooks as self-contained web pages, for a student who missed the class."""

import mimetypes
import re
import threading
from base64 import b64encode
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from urllib.parse import quote, unquote, urlsplit

from bs4 import BeautifulSoup
from markupsafe import Markup
from nbconvert import HTMLExporter
from pygments.formatters.html import HtmlFormatter

from riskbattle.common.files import is_unedited, write_signed_file
from riskbattle.common.formatting import render_html
from riskbattle.widgets.assets import EMBED_TRACES_VARIABLE, read_asset

from .cells import Cell, has_tag
from .execution import (
    SETUP_CODE,
    Notebook,
    NotebookValidationError,
    Results,
    map_notebooks,
    parse_notebook,
    run_notebook,
)

CONTENT_POLICY = (
    "default-src 'none'; img-src data:; media-src data:; "
    "style-src 'unsafe-inline'; script-src 'unsafe-inline'"
)
PAGE_NOTICE = (
    "This page is a copy for reading: no cell runs here, and no slider moves. "
    "For that, open the notebook in JupyterLab."
)
WIDGET_NOTICE = "To use this widget, open the notebook in JupyterLab."
EMBED_TRACES = f"{SETUP_CODE}; __import__('os').environ[{EMBED_TRACES_VARIABLE!r}] = '1'"
MOUNT_VIEWERS = """
for (const still of document.querySelectorAll("[data-trace]")) {
  const trace = JSON.parse(still.dataset.trace);
  still.replaceChildren();
  createViewer(still, trace.title)(trace);
}"""

_exporter_lock = threading.Lock()  # nbconvert's Markdown renderer is not thread-safe


def write_pages(root: Path, output_directory: Path) -> Results:
    """Run each notebook in `root` and write its page. Yield each with what went wrong."""
    exporter = HTMLExporter(template_name="basic")  # unlike the default, it keeps alt text
    return map_notebooks(partial(_write_page, exporter, root, output_directory), root)


def _write_page(
    exporter: HTMLExporter, root: Path, output_directory: Path, path: Path
) -> list[str]:
    relative = path.relative_to(root) if root.is_dir() else Path(path.name)
    page_path = output_directory / relative.with_suffix(".html")
    notebook = parse_notebook(path.read_bytes())
    _validate_replaceable(page_path)
    run_notebook(path.parent, notebook, EMBED_TRACES)
    _adapt_cells(notebook)
    with _exporter_lock:
        html, _ = exporter.from_notebook_node(notebook)
    body = BeautifulSoup(html, "html.parser")
    problems = list(_embed_images(body, [path.parent, page_path.parent]))
    _adapt_html(body)
    style = Path(__file__).with_name("page.css").read_text(encoding="utf-8")
    style += read_asset("viewer.css") + HtmlFormatter().get_style_defs(".highlight")
    script = read_asset("viewer.js") + MOUNT_VIEWERS if body.select("[data-trace]") else ""
    page = render_html(
        t"""<!DOCTYPE html><html lang="en"><meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="{CONTENT_POLICY}">
<meta name="viewport" content="width=device-width"><title>{path.stem}</title>
<style>{Markup(style)}</style><main><p class="rb-notice">{PAGE_NOTICE}</p>{Markup(body)}</main>
<script type="module">{Markup(script)}</script>"""
    )
    page_path.parent.mkdir(parents=True, exist_ok=True)
    _validate_replaceable(page_path)  # again, since the notebook may have run for minutes
    write_signed_file(page_path, [page])
    return problems


def _validate_replaceable(path: Path) -> None:
    if path.exists() and not is_unedited(path):
        raise NotebookValidationError(f"{path} is not as riskbattle wrote it, so it was kept")


def _adapt_cells(notebook: Notebook) -> None:
    notebook.cells = [cell for cell in notebook.cells if not has_tag(cell, "needs-kernel")]
    for cell in notebook.cells:
        if cell.cell_type == "markdown":
            _inline_attachments(cell)
        for output in cell.get("outputs", []):
            if "is_widget" in output.get("metadata", {}) and list(output.data) == ["text/plain"]:
                output.data["text/html"] = '<p class="rb-notice"></p>'  # in place of its repr


def _inline_attachments(cell: Cell) -> None:
    """Replace references to pasted pictures, since nbconvert raises on one that is missing."""
    attachments = cell.pop("attachments", {})
    for name in sorted(attachments, key=len, reverse=True):
        for mime_type, data in attachments[name].items():
            uri = f"data:{mime_type};base64,{''.join(data.split())}"
            for spelling in name, quote(name):
                cell.source = cell.source.replace(f"attachment:{spelling}", uri)
    cell.source = re.sub(r"(?<=[(<\"'])attachment:", "", cell.source)


def _embed_images(body: BeautifulSoup, directories: list[Path]) -> Iterator[str]:
    """Embed each local picture. Name each other one in its place, and yield those missing."""
    for image in body.select("img:not([src^='data:'])"):
        source = str(image.get("src", ""))
        mime_type = mimetypes.guess_type(source)[0] or ""
        paths = [directory / unquote(urlsplit(source).path) for directory in directories]
        if urlsplit(source).netloc:
            image.replace_with(body.new_tag("a", href=source, string=f"[picture: {source}]"))
        elif mime_type.startswith("image/") and (path := next(filter(Path.is_file, paths), None)):
            image["src"] = f"data:{mime_type};base64,{b64encode(path.read_bytes()).decode()}"
        else:
            image.replace_with(f"[missing picture: {source}]")
            yield f"its page lacks the picture {source}, which was not found"


def _adapt_html(body: BeautifulSoup) -> None:
    for tag in body.select("script[src], link, iframe[src], object, embed, .prompt, .anchor-link"):
        tag.extract()
    for link in body.select("a[href]"):
        link["href"] = re.sub(r"^([^:]+)\.ipynb(?=#|$)", r"\1.html", str(link["href"]))
    for notice in body.select(".rb-notice"):
        notice.string = WIDGET_NOTICE
