"""Syntax classes for Python source, shared by the trace viewer and the review page."""

from functools import lru_cache

from markupsafe import Markup
from pygments import highlight
from pygments.formatters.html import HtmlFormatter
from pygments.lexers.python import PythonLexer
from pygments.token import Token

CLASS_NAMES = {
    Token.Keyword: "keyword",
    Token.Operator.Word: "keyword",
    Token.Literal.String: "string",
    Token.Literal.Number: "number",
    Token.Comment: "comment",
    Token.Name.Function: "function",
    Token.Name.Builtin: "builtin",
}


def highlight_lines(source: str) -> list[list[tuple[str, str]]]:
    """Return each line of `source` as (class name, text) pairs.

    >>> highlight_lines("x = 1")
    [[('', 'x = '), ('number', '1')]]
    """
    lines: list[list[tuple[str, str]]] = [[]]
    for token, text in PythonLexer(stripnl=False, tabsize=4).get_tokens(source):
        class_name = next(filter(None, map(CLASS_NAMES.get, token.split())), "")
        for index, part in enumerate(text.split("\n")):
            if index:
                lines.append([])
            if lines[-1] and lines[-1][-1][0] == class_name:
                part = lines[-1].pop()[1] + part
            if part:
                lines[-1].append((class_name, part))
    return lines[:-1]


@lru_cache
def render_source_lines(source: str) -> list[Markup]:
    """Return each line of `source` as HTML, with Pygments' class names.

    >>> print(*render_source_lines("1<2"))
    <span class="mi">1</span><span class="o">&lt;</span><span class="mi">2</span>
    """
    html = highlight(source, PythonLexer(stripnl=False, tabsize=4), HtmlFormatter(nowrap=True))
    return Markup(html).split("\n")[:-1]
