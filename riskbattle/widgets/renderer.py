"""Fast chart rendering: each background is drawn once and cached, and only the data is redrawn."""

import io
from collections.abc import Callable, Hashable, Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import FigureCanvasAgg
from numpy.typing import NDArray
from PIL import Image

from riskbattle.charts.figures import Chart, use_default_style

CSS_PIXELS_PER_INCH = 100
RENDERED_PIXELS_PER_INCH = 125  # more than are displayed, so that a zoomed page stays sharp
MAX_CACHED_BACKGROUNDS = 8

type Pixels = NDArray[np.uint8]  # indexed by [row, column, RGBA channel]


class Background(NamedTuple):
    """A figure that has no data on it yet, and a copy of its pixels."""

    canvas: FigureCanvasAgg
    ax: Axes
    saved_region: object


class ChartRenderer:
    """Renders one chart of `width` by `height` inches.

    `draw_background(ax, *arguments)` draws the parts of the chart that seldom change. The renderer
    owns its figures and never uses pyplot, whose global state a cell may be using at the same time.
    """

    def __init__(self, draw_background: Callable[..., object], width: float, height: float) -> None:
        self.draw_background = draw_background
        self.width = width
        self.height = height
        self._get_background = lru_cache(MAX_CACHED_BACKGROUNDS)(self._create_background)

    @property
    def css_width(self) -> int:
        """The width at which to display the chart, in CSS pixels."""
        return round(CSS_PIXELS_PER_INCH * self.width)

    @use_default_style()
    def render(self, draw_data: Callable[[Axes], None], *background_arguments: Hashable) -> Pixels:
        """Call `draw_data(ax)` on the background for `background_arguments`. Return the pixels.

        They are a view of the figure's buffer, so they are valid until the next call.
        """
        canvas, ax, saved_region = self._get_background(*background_arguments)
        canvas.restore_region(saved_region)
        background_artists = set(ax.get_children())
        try:
            draw_data(ax)
        finally:
            # Even after an exception, no data may stay on the cached axes.
            new_artists = [child for child in ax.get_children() if child not in background_artists]
            for artist in sorted(new_artists, key=lambda artist: artist.get_zorder()):
                ax.draw_artist(artist)
                artist.remove()
        return np.asarray(canvas.buffer_rgba())

    def _create_background(self, *arguments: Hashable) -> Background:
        figure = Chart(figsize=(self.width, self.height), dpi=RENDERED_PIXELS_PER_INCH)
        canvas = FigureCanvasAgg(figure)
        ax = figure.add_subplot()
        self.draw_background(ax, *arguments)
        canvas.draw()
        ax.set_autoscale_on(False)
        return Background(canvas, ax, canvas.copy_from_bbox(figure.bbox))


def encode_png(charts: Sequence[Pixels]) -> bytes:
    """Return one PNG image of `charts`, side by side."""
    image = Image.fromarray(np.hstack(charts)).convert("RGB")
    # 256 colours are enough for a chart, and such a PNG takes half as long to write.
    image = image.quantize(256, Image.Quantize.FASTOCTREE)
    buffer = io.BytesIO()
    image.save(buffer, "png", compress_level=1)
    return buffer.getvalue()
