"""The part of every widget that displays its chart and its message."""

import anywidget
import traitlets

from riskbattle.widgets.assets import read_asset


class Frame(anywidget.AnyWidget):
    """A picture and its text. They are in one model, so the browser updates them together."""

    # anywidget loads a single module, so the two files are concatenated.
    _esm = read_asset("keyboard.js") + read_asset("frame.js")
    _css = read_asset("frame.css")

    png = traitlets.Bytes().tag(sync=True)  # empty if there is no picture
    width = traitlets.Int().tag(sync=True)  # of the picture, in CSS pixels
    message = traitlets.Unicode().tag(sync=True)  # displayed after the picture, and its alt text
    detail_html = traitlets.Unicode().tag(sync=True)  # displayed before the picture
