"""The static outputs that replace a widget where it cannot run, as in a reopened notebook.

They are displayed just before the widget. If the widget does run, `static/frame.js` hides them.
"""

from base64 import b64encode

from IPython.display import display
from markupsafe import Markup

from riskbattle.common.formatting import render_html
from riskbattle.widgets.assets import read_asset
from riskbattle.widgets.frame import Frame

FALLBACK_NOTICE = "This is a saved picture. To get its controls, choose Run > Run All Cells."


def display_fallback(frame: Frame, html: str, text: str, has_controls: bool) -> None:
    """Display the picture in `frame`, if it has one, and then `html`.

    `text` is the plain-text form of `html`. If `has_controls`, a notice says how to get them back.
    """
    css_classes = "rb-fallback"
    if frame.png:
        _display_picture(frame)
        css_classes += " rb-follows-picture"

    style = Markup(read_asset("fallback.css"))
    script = Markup(read_asset("scroll.js"))
    parts = [render_html(t"<style>{style}</style><script>{script}</script>"), html]
    if has_controls:
        parts.append(render_html(t'<p class="rb-notice"><i>{FALLBACK_NOTICE}</i></p>'))
    fallback_html = render_html(t'<div class="{css_classes}">{parts}</div>')
    display({"text/html": fallback_html, "text/plain": text}, raw=True)


def _display_picture(frame: Frame) -> None:
    data = {"image/png": b64encode(frame.png).decode(), "text/plain": frame.message}
    display(data, raw=True, metadata={"image/png": {"width": frame.width}})
