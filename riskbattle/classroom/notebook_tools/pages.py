"""Notebooks as self-contained web pages, for a student who missed the class."""

import mimetypes
import re
import threading
from base64 import b64encode
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from urllib.parse import quote, unquote, urlsplit

from bs4 import BeautifulSoup, Tag
from markupsafe import Markup
from nbconvert import HTMLExporter
from pygments.formatters.html import HtmlFormatter

from riskbattle.classroom.notebook_tools.execution import (
    Notebook,
    NotebookValidationError,
    map_notebooks,
    parse_notebook,
    run_notebook,
)
from riskbattle.common.files import is_signed_page, write_signed_page
from riskbattle.common.formatting import render_html
from riskbattle.widgets.assets import EMBED_TRACES_VARIABLE, read_asset

CONTENT_POLICY = (
    "default-src 'none'; img-src data:; media-src data:; "
    "style-src 'unsafe-inline'; script-src 'unsafe-inline'"
)
PAGE_NOTICE = "On this page the controls are a picture. Open the lesson in JupyterLab to use them."
# Release 0.2.0 did not sign its pages. They are nbconvert's classic template, with this title.
UNSIGNED_PAGE_PARTS = "<title>{}</title>", 'id="notebook-container"', "require.min.js"
MOUNT_VIEWERS = """
for (const still of document.querySelectorAll("[data-trace]")) {
  const trace = JSON.parse(still.dataset.trace);
  still.replaceChildren();
  createViewer(still, trace.title)(trace);
}"""

_exporter_lock = threading.Lock()  # nbconvert's Markdown renderer is not thread-safe


def write_pages(root: Path, output_directory: Path) -> Iterator[tuple[Path, list[str]]]:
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
    run_notebook(path.parent, notebook, {EMBED_TRACES_VARIABLE: "1"})
    _inline_attachments(notebook)
    with _exporter_lock:
        html, _ = exporter.from_notebook_node(notebook)
    body = BeautifulSoup(html, "html.parser")
    problems = list(_embed_images(body, [path.parent, page_path.parent]))
    _adapt_for_page(body, is_lesson="riskbattle" in notebook.metadata)
    style = Path(__file__).with_name("page.css").read_text(encoding="utf-8")
    style += read_asset("viewer.css") + HtmlFormatter().get_style_defs(".highlight")
    script = read_asset("viewer.js") + MOUNT_VIEWERS if body.select("[data-trace]") else ""
    page = render_html(
        t"""<!DOCTYPE html><html lang="en"><meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="{CONTENT_POLICY}">
<meta name="viewport" content="width=device-width"><title>{path.stem}</title>
<style>{Markup(style)}</style><main>{Markup(body)}</main>
<script type="module">{Markup(script)}</script>"""
    )
    page_path.parent.mkdir(parents=True, exist_ok=True)
    _validate_replaceable(page_path)  # again, since the notebook may have run for minutes
    write_signed_page(page_path, [page])
    return problems


def _validate_replaceable(path: Path) -> None:
    if path.exists() and not is_signed_page(path):
        text = path.read_text(encoding="utf-8", errors="replace")
        title = render_html(t"{path.stem}")
        if not all(part.format(title) in text for part in UNSIGNED_PAGE_PARTS):
            raise NotebookValidationError(f"{path} is not as riskbattle wrote it, so it was kept")


def _inline_attachments(notebook: Notebook) -> None:
    """Replace references to pasted pictures, since nbconvert raises on one that is missing."""
    for cell in notebook.cells:
        if cell.cell_type == "markdown":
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


def _adapt_for_page(body: BeautifulSoup, is_lesson: bool) -> None:
    for tag in body.select("script[src], link, iframe[src], object, embed, .prompt, .anchor-link"):
        tag.extract()
    for link in body.select("a[href]"):
        link["href"] = re.sub(r"^([^:]+)\.ipynb(?=#|$)", r"\1.html", str(link["href"]))
    for notice in body.select(".rb-notice"):
        notice.string = PAGE_NOTICE
    paragraphs: list[Tag] = body.select(".text_cell_render p") if is_lesson else []
    for paragraph in paragraphs:
        if "Run All Cells" in paragraph.get_text():
            paragraph.extract()
