"""Our widgets redone the usual way: an Output, and a new pyplot figure for every change."""

from collections.abc import Callable
from types import SimpleNamespace

import ipywidgets
from IPython.display import clear_output
from matplotlib import pyplot
from matplotlib.axes import Axes

from riskbattle.widgets.base import Widget
from riskbattle.widgets.renderer import ChartRenderer


def use_usual_recipe(widget: Widget) -> Widget:
    output, renderers = ipywidgets.Output(), widget.renderers

    def create_uncached_renderer(renderer: ChartRenderer, ax: Axes) -> SimpleNamespace:
        def render(draw_data: Callable[[Axes], str], *settings: object) -> str:
            renderer.draw_background(ax, *settings)
            return draw_data(ax)

        return SimpleNamespace(render=render)

    def redraw() -> None:
        with output:
            clear_output(wait=True)
            size = sum(renderer.width for renderer in renderers), renderers[0].height
            _, axes = pyplot.subplots(1, len(renderers), figsize=size, squeeze=False)
            widget.renderers = list(map(create_uncached_renderer, renderers, axes[0]))
            list(widget.simulate())
            widget.draw()
            pyplot.show()
        widget.draw_controls()

    widget.redraw = redraw
    widget.frame.png = b""
    widget.children = [*widget.children[:-1], output, widget.frame]
    redraw()
    return widget
