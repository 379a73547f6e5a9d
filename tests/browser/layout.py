"""Assertions on how a widget looks in the page."""

from tests.browser.locators import expect

THEMES = "JupyterLab Dark", "JupyterLab Light"  # the default is last, so a loop restores it
MIN_CONTRAST = 0.6

LIST_CLIPPED_PARTS_SCRIPT = """panel => {
    const viewport = panel.closest(".jp-WindowedPanel-outer").getBoundingClientRect();
    const panelBox = panel.getBoundingClientRect();
    if (panelBox.height > viewport.height || panelBox.right > viewport.right) {
        return [`the whole widget, ${panelBox.width} x ${panelBox.height} pixels`];
    }
    const selector = `label, button, img, p, pre, code, [role=status],
        .widget-readout, .widget-box`;
    const isClipped = part => {
        const overflows = part.scrollWidth > part.clientWidth + 1;
        return overflows || part.getBoundingClientRect().right > panelBox.right + 1;
    };
    return [...panel.querySelectorAll(selector)].filter(isClipped).map(part => part.outerHTML);
}"""
MEASURE_MIN_CONTRAST_SCRIPT = """panel => {
    // Returns 0 for "rgb(0, 0, 0)", and 1 for "rgb(255, 255, 255)".
    const getLightness = colour => {
        const [red, green, blue] = colour.match(/[\\d.]+/g).map(Number);
        return (red + green + blue) / (3 * 255);
    };
    const notebook = panel.closest(".jp-Notebook");
    const background = getLightness(getComputedStyle(notebook).backgroundColor);
    const parts = [...panel.querySelectorAll("label, pre, code, [role=status], .widget-readout")];
    const foregrounds = parts.map(part => getLightness(getComputedStyle(part).color));
    return Math.min(...foregrounds.map(foreground => Math.abs(foreground - background)));
}"""


def assert_nothing_is_clipped(panel):
    """Assert that `panel` fits in the notebook's viewport, and each of its parts fits in it."""
    assert panel.evaluate(LIST_CLIPPED_PARTS_SCRIPT) == []


def assert_text_has_contrast_in_both_themes(lab, panels):
    for theme in THEMES:
        lab.run_command("apputils:change-theme", theme=theme)
        expect(lab.page.locator("body")).to_have_attribute("data-jp-theme-name", theme)
        for panel in panels:
            assert panel.evaluate(MEASURE_MIN_CONTRAST_SCRIPT) > MIN_CONTRAST
