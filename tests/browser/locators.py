"""Locators for the parts of a widget in the page, and `expect` with the driver's timeout."""

from playwright.sync_api import expect

from tests.jupyterlab_driver import TIMEOUT_SECONDS

expect.set_options(timeout=1000 * TIMEOUT_SECONDS)


class WidgetLocator:
    """The parts of the widget at `index` in `page`, counting only widgets that have a chart."""

    def __init__(self, page, index=0):
        self.panel = page.locator(".riskbattle:has(img:visible)").nth(index)
        self.image = self.panel.locator("img")
        self.status = self.panel.get_by_role("status")
        self.slider = self.panel.get_by_role("slider").first
        self.log = self.panel.get_by_role("log")  # only SentinelLoop has a log and a prompt
        self.prompt = self.panel.locator(".rb-prompt")

    def get_button(self, name):
        return self.panel.get_by_role("button", name=name)

    def simulate(self, text):
        """Enter `text` at SentinelLoop's prompt, and press Simulate."""
        self.prompt.fill(text)
        self.get_button("Simulate").click()

    def start_long_run(self):
        """Start a run of SentinelLoop that lasts until the test stops it."""
        self.simulate("1e10")
        expect(self.panel).to_contain_text("of 10,000,000,000 battles")
        expect(self.get_button("Stop")).to_be_enabled()


def wait_for_widget(page, index=0):
    """Wait until the widget at `index` in `page` has loaded its chart. Return its locator."""
    widget = WidgetLocator(page, index)
    css_width = int(widget.image.get_attribute("width"))
    expect(widget.image).to_have_js_property("naturalWidth", css_width * 5 // 4)
    return widget
