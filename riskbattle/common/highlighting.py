"""Python source as highlighted HTML, shared by the trace viewer and the review page."""

from functools import lru_cache

from markupsafe import Markup
from pygments import highlight
from pygments.formatters.html import HtmlFormatter
from pygments.lexers.python import PythonLexer


@lru_cache
def render_source_lines(source: str) -> list[Markup]:
    """Return each line of `source` as HTML, with Pygments' class names.

    >>> print(*render_source_lines("1<2"))
    <span class="mi">1</span><span class="o">&lt;</span><span class="mi">2</span>
    """
    lexer = PythonLexer(stripnl=False, tabsize=4)
    html = highlight(source, lexer, HtmlFormatter(nowrap=True))
    return Markup(html.removesuffix("\n")).split("\n")
