"""Sliders, buttons and rows that show their whole labels, and that wrap on a narrow page."""

from bisect import bisect_right
from collections.abc import Callable
from typing import Any

import ipywidgets
import traitlets


class CountSlider(ipywidgets.HBox):  # type: ignore[misc]
    """A slider with a `label`, whose positions are the round counts up to `max_count`.

    `value` may be set to any count. The readout then shows that count, and the slider moves to
    the nearest round count that is not above it.
    """

    value = traitlets.Int()

    def __init__(self, label: str, max_count: int) -> None:
        self.round_counts = list_round_counts(max_count)
        self.slider = create_slider(label, 0, len(self.round_counts) - 1, readout=False)
        self.readout = ipywidgets.Label()
        super().__init__([self.slider, self.readout], _dom_classes=["rb-counts"])
        self.slider.observe(self._handle_slider_change, "value")

    def _find_slider_index(self) -> int:
        return bisect_right(self.round_counts, self.value) - 1

    def _handle_slider_change(self, change: traitlets.Bunch) -> None:
        # The indexes are equal if `_handle_value_change` moved the slider.
        if change.new != self._find_slider_index():
            self.value = self.round_counts[change.new]

    @traitlets.observe("value")
    def _handle_value_change(self, _change: traitlets.Bunch) -> None:
        self.slider.value = self._find_slider_index()
        self.readout.value = f"{self.value:,}"


def list_round_counts(max_count: int) -> list[int]:
    """Return the counts up to `max_count` that are 1, 2 or 5 times a power of ten.

    >>> list_round_counts(200)
    [1, 2, 5, 10, 20, 50, 100, 200]
    """
    counts = []
    for power in range(len(str(max_count))):
        for digit in 1, 2, 5:
            counts.append(digit * 10**power)
    return [count for count in counts if count <= max_count]


def create_slider(label: str, minimum: int, maximum: int, **options: Any) -> ipywidgets.IntSlider:
    """Return a slider with `label`, from `minimum` to `maximum`. `options` go to IntSlider."""
    style = {"description_width": "initial"}
    return ipywidgets.IntSlider(min=minimum, max=maximum, description=label, style=style, **options)


def create_button(label: str, on_click: Callable[[], None], **options: Any) -> ipywidgets.Button:
    """Return a button with `label` that calls `on_click()`. `options` go to Button."""
    layout = {"width": "auto", "min_width": "6em"}
    button = ipywidgets.Button(description=label, layout=layout, **options)
    button.on_click(lambda _button: on_click())
    return button


def create_row(*controls: ipywidgets.Widget) -> ipywidgets.HBox:
    """Return a row of `controls` that wraps on a narrow page."""
    return ipywidgets.HBox(controls, layout={"flex_flow": "row wrap", "align_items": "center"})
