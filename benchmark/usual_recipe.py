"""The widgets' peer: the same controls, with an Output and a new pyplot figure for each change."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import NamedTuple

import ipywidgets
from IPython.display import clear_output
from matplotlib import pyplot
from matplotlib.axes import Axes

from riskbattle.widgets.base import Widget
from riskbattle.widgets.renderer import ChartRenderer


class PyplotRenderer(NamedTuple):
    """Replaces a ChartRenderer. It draws the background and the data on `ax`, with no cache."""

    draw_background: Callable[..., object]
    ax: Axes

    def render(self, draw_data: Callable[[Axes], None], *background_arguments: object) -> None:
        """Draw the background for `background_arguments`, then call `draw_data(ax)`."""
        self.draw_background(self.ax, *background_arguments)
        draw_data(self.ax)


def use_usual_recipe(widget: Widget) -> Widget:
    """Make `widget` display its charts in an Output, and return it."""
    output = ipywidgets.Output()
    *control_rows, frame = widget.children
    widget.children = [*control_rows, output, frame]
    frame.png = b""
    widget.redraw = partial(_redraw_with_pyplot, widget, widget.renderers, output)
    widget.redraw()
    return widget


def _redraw_with_pyplot(
    widget: Widget, renderers: Sequence[ChartRenderer], output: ipywidgets.Output
) -> None:
    width = sum(renderer.width for renderer in renderers)
    height = renderers[0].height
    with output:
        clear_output(wait=True)
        figure = pyplot.figure(figsize=(width, height))
        [axes] = figure.subplots(1, len(renderers), squeeze=False)
        widget.renderers = [
            PyplotRenderer(renderer.draw_background, ax) for renderer, ax in zip(renderers, axes)
        ]
        for _progress in widget.run_simulation():
            pass
        widget.frame.detail_html = widget.draw().detail_html
        pyplot.show()
    widget.draw_controls()
