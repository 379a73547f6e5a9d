"""Fast chart rendering: a background is drawn once and cached, and only the data is redrawn."""

import io
from collections.abc import Callable, Hashable, Iterable
from functools import lru_cache

import numpy as np
from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import FigureCanvasAgg
from PIL import Image

from riskbattle.charts.style import Chart, use_default_style

DPI = 125  # displayed at 100 pixels an inch, so it stays sharp on a zoomed projector


class ChartRenderer:
    """One chart in a widget's picture. It owns its figures and never uses pyplot."""

    def __init__(self, draw_background: Callable[..., object], width: float, height: float) -> None:
        self.draw_background, self.width, self.height = draw_background, width, height
        self.get_background = lru_cache(maxsize=8)(self._create_background)

    @use_default_style()
    def _create_background(self, *settings: Hashable) -> tuple[FigureCanvasAgg, Axes, object]:
        canvas = FigureCanvasAgg(Chart(figsize=(self.width, self.height), dpi=DPI))
        ax = canvas.figure.add_subplot()
        self.draw_background(ax, *settings)
        canvas.draw()
        ax.set_autoscale_on(False)
        return canvas, ax, canvas.copy_from_bbox(canvas.figure.bbox)

    @use_default_style()
    def render(self, draw_data: Callable[[Axes], str], *settings: Hashable) -> str:
        """Draw on the background for `settings`, into `pixels`. Return the data's alt text."""
        canvas, ax, background = self.get_background(*settings)
        canvas.restore_region(background)
        static_artists = set(ax.get_children())
        try:
            return draw_data(ax)
        finally:
            added = [artist for artist in ax.get_children() if artist not in static_artists]
            for artist in sorted(added, key=lambda artist: artist.get_zorder()):
                ax.draw_artist(artist)
                artist.remove()
            self.pixels = np.asarray(canvas.buffer_rgba())


def encode_png(renderers: Iterable[ChartRenderer]) -> bytes:
    """Return the renderers' last pictures, side by side."""
    png = io.BytesIO()
    picture = Image.fromarray(np.hstack([renderer.pixels for renderer in renderers])).convert("RGB")
    # With 256 colours, which is enough for a chart, a PNG takes half as long to write.
    picture.quantize(256, Image.Quantize.FASTOCTREE).save(png, "png", compress_level=1)
    return png.getvalue()
