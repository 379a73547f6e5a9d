"""Sliders, buttons and rows that show their whole labels, and wrap on a narrow page."""

from bisect import bisect_right
from collections.abc import Callable
from typing import Any

import ipywidgets as w
import traitlets


class CountSlider(w.HBox):  # type: ignore[misc]
    """A slider over round counts. `value` may be any count, and the readout shows it exactly."""

    value = traitlets.Int()

    def __init__(self, label: str, maximum: int) -> None:
        self.counts = list_round_counts(maximum)
        self.slider = create_slider(label, 0, len(self.counts) - 1, readout=False)
        self.readout = w.Label()
        super().__init__([self.slider, self.readout], _dom_classes=["rb-counts"])
        self.slider.observe(self._handle_move, "value")

    def _find_index(self) -> int:
        return bisect_right(self.counts, self.value) - 1

    def _handle_move(self, change: traitlets.Bunch) -> None:
        if change.new != self._find_index():
            self.value = self.counts[change.new]

    @traitlets.observe("value")
    def _show_value(self, _: object) -> None:
        self.slider.value, self.readout.value = self._find_index(), f"{self.value:,}"


def list_round_counts(maximum: int) -> list[int]:
    """Return 1, 2, 5, 10, 20, 50 and so on, up to `maximum`."""
    counts = (digit * 10**power for power in range(10) for digit in (1, 2, 5))
    return [count for count in counts if count <= maximum]


def create_slider(label: str, low: int, high: int, **options: Any) -> w.IntSlider:
    style = {"description_width": "initial"}
    return w.IntSlider(min=low, max=high, description=label, style=style, **options)


def create_button(label: str, on_click: Callable[[], object], **options: Any) -> w.Button:
    button = w.Button(description=label, layout={"width": "auto", "min_width": "6em"}, **options)
    button.on_click(lambda _: on_click())
    return button


def create_row(*children: w.Widget) -> w.HBox:
    return w.HBox(children, layout={"flex_flow": "row wrap", "align_items": "center"})
