"""The Frame's JavaScript, in an empty page and with a fake model."""

import io

import pytest
from PIL import Image

from riskbattle.widgets.frame import Frame

pytestmark = [pytest.mark.browser, pytest.mark.xdist_group("browser")]

# Sends all the pictures in one task, before any can load. Returns the width of each that loads.
LIST_LOADED_WIDTHS_SCRIPT = """async ([moduleSource, pngs]) => {
    const moduleBlob = new Blob([moduleSource], { type: "text/javascript" });
    const module = await import(URL.createObjectURL(moduleBlob));
    const state = { png: null, width: 10, message: "", detail_html: "" };
    const listeners = {};
    const model = {
        get: name => state[name],
        on: (eventName, listener) => { listeners[eventName] = listener; },
    };
    document.body.innerHTML = '<div class="riskbattle"><div id="frame"></div></div>';
    const frame = document.getElementById("frame");
    module.default.render({ model, el: frame, signal: new AbortController().signal });

    const image = frame.querySelector("img");
    const loadedWidths = [];
    const lastPictureLoaded = new Promise(resolve => {
        image.addEventListener("load", () => {
            loadedWidths.push(image.naturalWidth);
            if (image.naturalWidth === pngs.length) resolve();
        });
    });
    for (const png of pngs) {
        state.png = new Uint8Array(png);
        listeners["change:png"]();
    }
    await lastPictureLoaded;
    return loadedWidths;
}"""


def create_png(width):
    buffer = io.BytesIO()
    Image.new("RGB", (width, 1)).save(buffer, "png")
    return list(buffer.getvalue())


def test_pictures_that_arrive_while_one_is_loading_are_skipped_except_the_last(lab):
    pngs = [create_png(width) for width in range(1, 6)]
    with lab.browser.new_page() as page:
        loaded_widths = page.evaluate(LIST_LOADED_WIDTHS_SCRIPT, [str(Frame._esm), pngs])
    assert loaded_widths == [1, 5]
