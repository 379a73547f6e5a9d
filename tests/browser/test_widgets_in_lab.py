"""The widgets that have a chart, in a real JupyterLab."""

import re

import pytest

from riskbattle.common.parsing import PROMPT
from tests.browser.layout import assert_nothing_is_clipped, assert_text_has_contrast_in_both_themes
from tests.browser.locators import expect, wait_for_widget
from tests.jupyterlab_driver import VIEWPORT

pytestmark = [pytest.mark.browser, pytest.mark.xdist_group("browser")]

WIDGET_NAMES = "Convergence", "HouseRules", "Invasion", "OneBattle", "SentinelLoop"
IMPORTS = "import riskbattle as rb\nfrom riskbattle import charts, widgets"
IS_LAST_LINE_VISIBLE_SCRIPT = """log => {
    const text = log.querySelector("pre");
    const isTextComplete = text.scrollHeight === text.clientHeight;
    const isAtEnd = text.getBoundingClientRect().bottom <= log.getBoundingClientRect().bottom;
    return isTextComplete && isAtEnd;
}"""
PLOT_CHARTS_CELL = """
for _ in range(3):
    charts.error_curve([rb.convergence(9_999)])
"""
PRINT_WHEN_SUSPENDED_CELL = """
import time
while loops[0].timer and not loops[0].timer.cancelled():
    time.sleep(0.1)
print(loops[0])
"""


def count_reports(transcript):
    return transcript.count("they tie")


def test_lab_opens_on_the_first_lesson_with_no_outputs(lab):
    assert lab.server["token"]
    assert lab.server["url"].startswith(("http://localhost:", "http://127.0.0.1:"))
    page = lab.open(lab.first_path)
    expect(page.get_by_role("heading", name="0. Start here")).to_be_visible()
    expect(page.locator(".jp-OutputArea-output")).to_have_count(0)


def test_lesson_2_from_run_all_to_the_sentinel(lab):
    page = lab.open("02_sentinel_loop.ipynb")
    lab.run_command("notebook:run-all-cells")
    loop = wait_for_widget(page)
    for _ in range(3):
        loop.slider.press("ArrowRight")
    lab.wait_until_still()  # a click is lost if the page scrolls during it
    loop.get_button("Simulate").click()
    expect(loop.log).to_contain_text(f"{PROMPT}10,000\ndefender loses")
    expect(loop.status).to_contain_text("After 10,000 battles")
    assert loop.log.evaluate(IS_LAST_LINE_VISIBLE_SCRIPT)

    loop.prompt.fill("-1")
    loop.prompt.press("Enter")
    expect(loop.log).to_have_text(re.compile("exit -1$"))
    expect(loop.get_button("Simulate")).to_be_disabled()
    loop.get_button("Start again").press("Enter")
    expect(loop.get_button("Simulate")).to_be_enabled()


class TestEachWidget:
    """These tests share one notebook, because a kernel is slow to start."""

    @pytest.fixture(scope="class")
    @staticmethod
    def widgets(lab):
        sources = [f"widgets.{name}()" for name in WIDGET_NAMES]
        page = lab.run_cells(IMPORTS, *sources)
        return {name: wait_for_widget(page, index) for index, name in enumerate(WIDGET_NAMES)}

    def test_fits_the_window_and_works_by_keyboard(self, lab, widgets):
        expect(lab.page.locator("#filebrowser")).to_be_visible()
        for name, widget in widgets.items():
            widget.panel.scroll_into_view_if_needed()
            assert_nothing_is_clipped(widget.panel)
            old_message = widget.status.text_content()
            old_image_url = widget.image.get_attribute("src")
            widget.slider.press("ArrowRight")
            if name == "SentinelLoop":  # its slider only chooses the count for Simulate
                for key in "Tab", "Tab", "Space":
                    lab.page.keyboard.press(key)
            expect(widget.status).not_to_have_text(old_message)
            expect(widget.image).not_to_have_attribute("src", old_image_url)

    def test_text_has_contrast_in_both_themes(self, lab, widgets):
        panels = [widget.panel for widget in widgets.values()]
        assert_text_has_contrast_in_both_themes(lab, panels)

    def test_typed_count_is_never_stale_and_is_escaped(self, widgets):
        loop = widgets["SentinelLoop"]
        old_report_count = count_reports(loop.log.text_content())
        for battle_count in range(12_340, 12_350):
            loop.prompt.select_text()
            loop.prompt.press_sequentially(str(battle_count))
            if battle_count % 2 == 1:
                loop.prompt.press("Enter")
            else:
                loop.get_button("Simulate").click()
            expect(loop.status).to_contain_text(f"After {battle_count:,} battles")

        loop.simulate("<b>x</b>")
        expect(loop.log).to_contain_text("<b>x</b>\nThat is not a number")
        assert count_reports(loop.log.text_content()) == old_report_count + 10
        loop.simulate("9" * 10_000)
        expect(loop.log).to_contain_text("too long")
        assert_nothing_is_clipped(loop.panel)

    def test_repeated_clicks_start_one_run_and_exit_stops_it(self, widgets):
        loop = widgets["SentinelLoop"]
        old_message = loop.status.text_content()
        old_transcript = loop.log.text_content()
        loop.prompt.fill("1e10")
        loop.get_button("Simulate").click(click_count=20)
        loop.get_button("Stop").click()
        expect(loop.log).to_contain_text("This run has no report")

        loop.start_long_run()
        loop.get_button("Exit").click()
        expect(loop.log).to_have_text(re.compile(r"previous run\.\)\s.*exit -1$"))
        added_text = loop.log.text_content().removeprefix(old_transcript)
        assert added_text.count("1e10") == 2
        assert count_reports(added_text) == 0
        expect(loop.status).to_have_text(old_message)
        loop.get_button("Start again").click()
        expect(loop.get_button("Simulate")).to_be_enabled()

    def test_fast_drag_ends_on_the_last_position(self, lab, widgets):
        invasion = widgets["Invasion"]
        mouse = lab.page.mouse
        invasion.slider.hover()
        y = invasion.slider.bounding_box()["y"] + 5
        mouse.down()
        for x in 700, 1150, 700, 1150, 700, 1150, 1270:
            mouse.move(x, y, steps=6)
        mouse.up()
        expect(invasion.status).to_contain_text("marks 30 attackers against 10 defenders")
        expect(invasion.panel.locator(".widget-readout").first).to_have_text("30")

    @pytest.mark.parametrize("window_width", [853, 800])  # 853 is 1280 at a zoom of 150%
    def test_text_wraps_and_sliders_stay_usable_in_a_narrow_window(
        self, lab, widgets, window_width
    ):
        lab.page.set_viewport_size({"width": window_width, "height": 1200})
        lab.wait_until_still()
        for widget in widgets.values():
            widget.panel.scroll_into_view_if_needed()
            assert_nothing_is_clipped(widget.panel)
            for slider_track in widget.panel.locator(".noUi-base").all():
                assert slider_track.bounding_box()["width"] >= 80
        lab.page.set_viewport_size(VIEWPORT)


def test_widgets_and_cells_run_concurrently(lab):
    create_loop_cell = "loops.append(widgets.SentinelLoop())\nloops[-1]"
    sources = [
        f"{IMPORTS}\nloops = []",
        create_loop_cell,
        "widgets.Convergence()",
        PLOT_CHARTS_CELL,
        PRINT_WHEN_SUSPENDED_CELL,
    ]
    page = lab.run_cells(*sources)
    loop = wait_for_widget(page)
    convergence = wait_for_widget(page, 1)
    lab.wait_until_still()

    loop.start_long_run()
    lab.start_cell(sources.index(PLOT_CHARTS_CELL))
    battles_slider = convergence.panel.get_by_role("slider").last
    for _ in range(9):
        battles_slider.press("ArrowRight")
    expect(convergence.status).to_contain_text("1 run of 1,000,000 battles")

    # Running the loop's cell again removes the first loop's view, which suspends its run.
    lab.start_cell(sources.index(create_loop_cell))
    lab.start_cell(sources.index(PRINT_WHEN_SUSPENDED_CELL))
    expect(page.locator(".jp-RenderedText").last).to_contain_text("of 10,000,000,000 battles")
    expect(page.locator(".jp-RenderedImage img:visible")).to_have_count(3)
    expect(page.locator("[data-mime-type='application/vnd.jupyter.stderr']")).to_have_count(0)
    expect(wait_for_widget(page).get_button("Simulate")).to_be_enabled()


def test_widget_without_its_kernel_says_how_to_restore_the_controls(lab):
    page = lab.run_cells(IMPORTS, "widgets.OneBattle()")
    fallback_image = page.locator(".jp-RenderedImage img")
    disconnected_notice = page.get_by_text("These controls have stopped")
    wait_for_widget(page)
    expect(page.locator(".jp-OutputArea img:visible")).to_have_count(1)
    expect(page.get_by_text("Run All Cells").locator("visible=true")).to_have_count(0)

    lab.run_command("docmanager:save")
    trusted_path = lab.get_notebook_path()
    lab.shut_down_kernel()
    expect(disconnected_notice).to_be_visible()

    # JupyterLab does not trust a notebook that was edited outside it.
    saved_text = (lab.directory / trusted_path).read_text()
    edited_text = saved_text.replace("OneBattle()", "OneBattle( )")
    (lab.directory / "untrusted.ipynb").write_text(edited_text)
    for path in "untrusted.ipynb", trusted_path:
        lab.open(path)
        expect(fallback_image).to_be_visible()
        expect(page.get_by_text("This is a saved picture")).to_be_visible()
        expect(page.get_by_text("model not found")).to_be_hidden()

    lab.run_command("notebook:run-all-cells")
    expect(wait_for_widget(page).status).to_contain_text("Attacker wins")
    expect(fallback_image).to_be_hidden()
    lab.restart_kernel()
    expect(disconnected_notice).to_be_visible()


def test_convergence_adds_a_battle_pauses_resumes_and_keeps_its_state_after_a_reload(lab):
    page = lab.run_cells(IMPORTS, "widgets.Convergence()", "widgets.SentinelLoop()")
    convergence = wait_for_widget(page)
    loop = wait_for_widget(page, 1)
    readout = convergence.panel.locator(".rb-counts > .widget-label")
    lab.wait_until_still()
    loop.simulate("20000")
    expect(loop.status).to_contain_text("After 20,000 battles")
    convergence.get_button("One more battle").click()
    expect(convergence.panel).to_contain_text("Battle 1,001: 236 against 14 The attacker wins.")

    battle_count = 1_001
    for _ in range(2):
        convergence.get_button("Play").click()
        expect(convergence.status).not_to_contain_text(f"of {battle_count:,} ")
        convergence.get_button("Pause").click()
        expect(convergence.get_button("Play")).to_be_focused()
        paused_count = int(readout.inner_text().replace(",", ""))
        expect(convergence.status).to_contain_text(f"1 run of {paused_count:,} battles")
        assert paused_count > battle_count
        battle_count = paused_count

    lab.reload()
    wait_for_widget(page, 1)
    expect(readout).to_have_text(f"{battle_count:,}")
    expect(convergence.status).to_contain_text(f"1 run of {battle_count:,} battles")
    expect(loop.status).to_contain_text("After 20,000 battles")
    expect(loop.prompt).to_have_value("20,000")
    expect(loop.slider).to_have_value("13")  # the index of 20,000


def test_students_battle_can_be_stopped_while_a_cell_prints_and_checks(lab):
    page = lab.run_cells(
        IMPORTS,
        "widgets.SentinelLoop(battle=lambda: 1)",
        "print('still printed', rb.check(rb.biggest_die).verdict)",
    )
    loop = wait_for_widget(page)
    expect(loop.status).to_contain_text("does not fit")
    loop.simulate("1e7")
    expect(loop.get_button("Stop")).to_be_enabled()

    lab.start_cell(2)
    expect(page.get_by_text("[4]:")).to_be_visible()
    expect(page.locator(".jp-RenderedText").last).to_have_text("still printed Passed")
    loop.get_button("Stop").click()
    expect(loop.log).to_contain_text("This run has no report")
