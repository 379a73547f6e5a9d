"""Locators for the parts of a widget in the page."""

from playwright.sync_api import expect

expect.set_options(timeout=60_000)


class WidgetLocator:
    """The chart widget at `index` in the page. Creating it waits for its picture."""

    def __init__(self, page, index=0):
        self.panel = page.locator(".riskbattle:has(img:visible)").nth(index)
        self.log, self.status = self.panel.get_by_role("log"), self.panel.get_by_role("status")
        self.slider = self.panel.get_by_role("slider").first
        self.prompt = self.panel.locator(".rb-prompt")
        image = self.panel.locator("img")
        expect(image).to_have_js_property(
            "naturalWidth", int(image.get_attribute("width")) * 5 // 4
        )

    def get_button(self, name):
        return self.panel.get_by_role("button", name=name)

    def simulate(self, text):
        self.prompt.fill(text)
        self.get_button("Simulate").click()

    def start_long_run(self):
        self.simulate("1e10")
        expect(self.panel).to_contain_text("of 10,000,000,000 battles")
        expect(self.get_button("Stop")).to_be_enabled()
