"""Sliders, buttons and rows that show their whole labels, and wrap on a narrow page."""

from collections.abc import Callable
from typing import Any

import ipywidgets as w

FULL_LABEL_STYLE = {"description_width": "initial"}


def list_round_counts(maximum: int) -> list[int]:
    """Return 1, 2, 5, 10, 20, 50 and so on, up to `maximum`."""
    counts = (digit * 10**power for power in range(10) for digit in (1, 2, 5))
    return [count for count in counts if count <= maximum]


def create_slider(label: str, value: int, low: int, high: int) -> w.IntSlider:
    return w.IntSlider(value, low, high, description=label, style=FULL_LABEL_STYLE)


def create_count_slider(label: str, value: int, maximum: int) -> w.SelectionSlider:
    options = [(f"{count:,}", count) for count in list_round_counts(maximum)]
    slider = w.SelectionSlider(
        options=options, value=value, description=label, style=FULL_LABEL_STYLE
    )
    return slider.add_class("rb-counts")


def create_checkbox(label: str, value: bool) -> w.Checkbox:
    return w.Checkbox(value, description=label, indent=False, layout={"width": "auto"})


def create_button(label: str, on_click: Callable[[], object], **options: Any) -> w.Button:
    button = w.Button(description=label, layout={"width": "auto"}, **options)
    button.on_click(lambda _: on_click())
    return button


def create_row(*children: w.Widget) -> w.HBox:
    return w.HBox(children, layout={"flex_flow": "row wrap", "align_items": "center"})
