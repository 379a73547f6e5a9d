"""Formatting of counts, percentages and HTML."""

from collections.abc import Sequence
from string.templatelib import Template

lazy from markupsafe import Markup


class StrReprMixin:
    """Use `str(self)` as the repr, so that a cell or the REPL displays it."""

    def __repr__(self) -> str:
        return str(self)


def format_count(count: int, noun: str) -> str:
    return f"{count:,} {noun}" if count == 1 else f"{count:,} {noun}s"


def format_percent(share: float, decimals: int = 2) -> str:
    """Format `share` as a percentage that never rounds to 0% or 100%.

    >>> format_percent(0.5676), format_percent(0.99998), format_percent(1e-9, 1), format_percent(0)
    ('56.76%', 'over 99.99%', 'under 0.1%', '0.00%')
    """
    resolution = 10**-decimals / 100
    if 0 < share < resolution:
        return f"under {resolution:.{decimals}%}"
    if 1 - resolution < share < 1:
        return f"over {1 - resolution:.{decimals}%}"
    return f"{share:.{decimals}%}"


def render_html(template: Template) -> Markup:
    """Render a t-string as HTML. Values are escaped, unless they are Markup; lists are joined.

    >>> text = "<b>"
    >>> print(render_html(t"<p>{[render_html(t'<i>{text}</i>'), text]}</p>"))
    <p><i>&lt;b&gt;</i>&lt;b&gt;</p>
    """
    parts: list[str] = []
    for part in template:
        if isinstance(part, str):
            parts.append(Markup(part))
        else:
            values = part.value if isinstance(part.value, list) else [part.value]
            parts += [v if isinstance(v, str) else format(v, part.format_spec) for v in values]
    return Markup().join(parts)


def render_table(header: Sequence[str], rows: Sequence[Sequence[str]]) -> Markup:
    def render_row(tag: str, cells: Sequence[str]) -> Markup:
        return render_html(t"<tr>{[render_html(t'<{tag}>{cell}</{tag}>') for cell in cells]}</tr>")

    head, body = render_row("th", header), [render_row("td", cells) for cells in rows]
    return render_html(t"<table><thead>{head}</thead><tbody>{body}</tbody></table>")


def render_details(summary: str, content: str) -> Markup:
    return render_html(t"<details><summary>{summary}</summary>{content}</details>")
