"""Formatting of counts, percentages and HTML."""

from collections.abc import Sequence
from string.templatelib import Template

lazy from markupsafe import Markup


class StrReprMixin:
    """Use `str(self)` as the repr, so that a cell or the REPL displays it."""

    def __repr__(self) -> str:
        return str(self)


def format_count(count: int, noun: str) -> str:
    """Return `count` and `noun`, in the plural unless `count` is 1.

    >>> format_count(1, "battle"), format_count(1_000, "battle")
    ('1 battle', '1,000 battles')
    """
    if count == 1:
        return f"1 {noun}"
    return f"{count:,} {noun}s"


def format_percent(share: float, decimals: int = 2) -> str:
    """Return `share`, from 0 to 1, as a percentage to `decimals` places. Never round to 0% or 100%.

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
    """Return the t-string `template` as HTML. Values are escaped unless Markup; lists are joined.

    >>> text = "<b>"
    >>> print(render_html(t"<p>{[render_html(t'<i>{text}</i>'), text]}</p>"))
    <p><i>&lt;b&gt;</i>&lt;b&gt;</p>
    """
    parts: list[str] = []
    for part in template:
        if isinstance(part, str):
            parts.append(Markup(part))
            continue
        values = part.value if isinstance(part.value, list) else [part.value]
        for value in values:
            # A str is not formatted, because format would turn Markup into plain text.
            parts.append(value if isinstance(value, str) else format(value, part.format_spec))
    return Markup().join(parts)  # this escapes each part that is not Markup


def render_table(header: Sequence[str], rows: Sequence[Sequence[str]]) -> Markup:
    """Return an HTML table with the column names `header` and the cells in `rows`."""
    head = _render_row("th", header)
    body = [_render_row("td", cells) for cells in rows]
    return render_html(t"<table><thead>{head}</thead><tbody>{body}</tbody></table>")


def render_details(summary: str, content: str) -> Markup:
    """Return a collapsed HTML element that shows `content` when `summary` is clicked."""
    return render_html(t"<details><summary>{summary}</summary>{content}</details>")


def _render_row(tag: str, cells: Sequence[str]) -> Markup:
    elements = [render_html(t"<{tag}>{cell}</{tag}>") for cell in cells]
    return render_html(t"<tr>{elements}</tr>")
