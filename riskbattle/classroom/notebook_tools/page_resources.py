"""Making the pictures, media and links of a notebook work on its page, which loads no file."""

import mimetypes
import os
import re
from base64 import b64encode
from pathlib import Path
from urllib.parse import quote, unquote, urlsplit

from bs4 import BeautifulSoup, Tag

from .cells import Cell

MAX_EMBEDDED_DOWNLOAD_BYTES = 10_000_000
MEDIA_SELECTOR = ":is(img, audio, video, source)[src]:not([src^='data:'])"
MEDIA_TYPE_PREFIXES = ("image/", "audio/", "video/")
# The prefix of a reference to a pasted picture, as in "![dice](attachment:dice.png)".
ATTACHMENT_PREFIX = re.compile(r"(?<=[(<\"'])attachment:")


def inline_attachments(cell: Cell) -> None:
    """Replace each reference to a picture pasted into the Markdown `cell` with a data URI."""
    attachments = cell.pop("attachments", {})
    for name in sorted(attachments, key=len, reverse=True):  # one name may be a prefix of another
        for mime_type, base64_text in attachments[name].items():
            data_uri = f"data:{mime_type};base64,{''.join(base64_text.split())}"
            cell.source = cell.source.replace(f"attachment:{name}", data_uri)
            cell.source = cell.source.replace(f"attachment:{quote(name)}", data_uri)
    # nbconvert raises on a missing attachment. As a plain path, it is reported as a missing file.
    cell.source = ATTACHMENT_PREFIX.sub("", cell.source)


def embed_media(body: BeautifulSoup, notebook_directory: Path, page_directory: Path) -> list[str]:
    """Embed each local picture, sound and video in `body`. Replace a remote one with a link.

    A file is sought in `notebook_directory`, then in `page_directory`. Return a problem for each
    file that is in neither.
    """
    problems = []
    for element in body.select(MEDIA_SELECTOR):
        url = str(element["src"])
        noun = "picture" if element.name == "img" else "recording"
        player = element.find_parent(["audio", "video"]) or element
        path = _find_media_file(url, [notebook_directory, page_directory])
        if urlsplit(url).netloc:
            player.insert_after(body.new_tag("a", href=url, string=f"[{noun}: {url}]"))
            element.extract()
        elif path:
            element["src"] = _create_data_uri(path)
        else:
            player.insert_after(f"[missing {noun}: {url}]")
            element.extract()
            problems.append(f"its page lacks the {noun} {url}, which was not found")
    return problems


def _find_media_file(url: str, directories: list[Path]) -> Path | None:
    for directory in directories:
        path = directory / unquote(urlsplit(url).path)
        if path.is_file() and _get_mime_type(path).startswith(MEDIA_TYPE_PREFIXES):
            return path
    return None


def replace_frames(body: BeautifulSoup) -> None:
    """Replace each element of `body` that loads another document with a link to that document."""
    for element in body.select("iframe[src], embed[src], object[data]"):
        url = str(element.get("src") or element.get("data"))
        link = body.new_tag("a", href=url, string=f"[open {url}]")
        if url.startswith("data:"):
            link.string = "[download the embedded document]"
            link["download"] = ""  # a browser does not navigate to a data URI
        element.replace_with(link)


def adapt_links(body: BeautifulSoup, notebook_directory: Path, page_directory: Path) -> None:
    """Make each link in `body` that is relative to `notebook_directory` work in `page_directory`.

    A link to a notebook leads to its page. A small file in or below `notebook_directory` is
    embedded as a download, so that the page can be handed out alone. Any other file or directory
    is not published: the link leads to it where it is.
    """
    for link in body.select("a[href]"):
        url = urlsplit(str(link["href"]))
        if url.scheme or not url.path or url.path.startswith("/"):
            continue
        target_path = notebook_directory / unquote(url.path)
        if url.path.endswith(".ipynb"):
            page_url = url.path.removesuffix(".ipynb") + ".html"
            link["href"] = url._replace(path=page_url).geturl()
        elif _is_embeddable(target_path, notebook_directory, page_directory):
            _embed_download(link, target_path)
        elif target_path.exists():
            relative_path = Path(os.path.relpath(target_path, page_directory))
            link["href"] = url._replace(path=quote(relative_path.as_posix())).geturl()


def _is_embeddable(path: Path, notebook_directory: Path, page_directory: Path) -> bool:
    path = path.resolve()
    if not path.is_file() or path.stat().st_size > MAX_EMBEDDED_DOWNLOAD_BYTES:
        return False
    is_beside_page = path.is_relative_to(page_directory.resolve())
    return path.is_relative_to(notebook_directory.resolve()) and not is_beside_page


def _embed_download(link: Tag, path: Path) -> None:
    link["href"] = _create_data_uri(path)
    link["download"] = path.name


def _create_data_uri(path: Path) -> str:
    return f"data:{_get_mime_type(path)};base64,{b64encode(path.read_bytes()).decode()}"


def _get_mime_type(path: Path) -> str:
    mime_type, _ = mimetypes.guess_file_type(path)
    return mime_type or "application/octet-stream"
