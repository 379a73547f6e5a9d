"""The widgets in real JupyterLab."""

import re

import pytest

from riskbattle.common.parsing import PROMPT
from tests.browser.locators import WidgetLocator, expect
from tests.jupyterlab_driver import VIEWPORT
from tests.student_code import LESSON_HELPERS, SOLUTIONS

pytestmark = [pytest.mark.browser, pytest.mark.xdist_group("browser")]

CHART_WIDGETS = "Convergence", "HouseRules", "Invasion", "OneBattle", "SentinelLoop"
IMPORTS = "import riskbattle as rb\nfrom riskbattle import charts, widgets"
FIND_CLIPPED = """panel => {
    const page = panel.closest(".jp-WindowedPanel-outer").getBoundingClientRect();
    const box = panel.getBoundingClientRect();
    const parts = "label, button, img, pre, code, .widget-readout, .widget-box";
    const cut = [...panel.querySelectorAll(parts)]
        .filter(part => part.scrollWidth > part.clientWidth + 1
            || part.getBoundingClientRect().right > box.right + 1);
    return box.height > page.height || box.right > page.right ? ["all"] : cut.map(p => p.outerHTML);
}"""
SHOWS_LAST_LINE = """log => {
    const text = log.querySelector("pre");
    return text.scrollHeight == text.clientHeight
        && text.getBoundingClientRect().bottom <= log.getBoundingClientRect().bottom;
}"""
MEASURE_MIN_CONTRAST = """panel => {
    const light = colour => colour.match(/[\\d.]+/g).slice(0, 3).reduce((a, b) => a + +b, 0) / 765;
    const page = light(getComputedStyle(panel.closest(".jp-Notebook")).backgroundColor);
    const parts = "label, pre, code, [role=status], .widget-readout";
    return Math.min(...[...panel.querySelectorAll(parts)]
        .map(part => Math.abs(light(getComputedStyle(part).color) - page)));
}"""


def test_the_lab_opens_on_the_first_lesson_with_no_answer_showing(lab):
    assert lab.server["token"] and re.match(r"http://(localhost|127\.0\.0\.1):", lab.server["url"])
    page = lab.open(lab.first_path)
    expect(page.get_by_role("heading", name="0. Start here")).to_be_visible()
    expect(page.locator(".jp-OutputArea-output")).to_have_count(0)


def test_lesson_02_from_run_all_to_minus_one(lab):
    page = lab.open("02_sentinel_loop.ipynb")
    lab.run_command("notebook:run-all-cells")
    loop = WidgetLocator(page)
    for _ in range(3):
        loop.slider.press("ArrowRight")
    loop.get_button("Simulate").click()
    expect(loop.log).to_contain_text(f"{PROMPT}10,000\ndefender loses")
    expect(loop.status).to_contain_text("After 10,000 battles")
    assert loop.log.evaluate(SHOWS_LAST_LINE)
    loop.prompt.fill("-1")
    loop.prompt.press("Enter")
    expect(loop.log).to_have_text(re.compile("exit -1$"))
    expect(loop.get_button("Simulate")).to_be_disabled()
    loop.get_button("Start again").press("Enter")
    expect(loop.get_button("Simulate")).to_be_enabled()


class TestEachChartWidget:
    """These tests share one notebook, since a kernel is slow to start."""

    @pytest.fixture(scope="class")
    @staticmethod
    def widgets(lab):
        page = lab.run_cells(IMPORTS, *(f"widgets.{name}()" for name in CHART_WIDGETS))
        return {name: WidgetLocator(page, index) for index, name in enumerate(CHART_WIDGETS)}

    def test_fits_and_works_by_keyboard(self, lab, widgets):
        expect(lab.page.locator("#filebrowser")).to_be_visible()
        for name, widget in widgets.items():
            widget.panel.scroll_into_view_if_needed()
            assert widget.panel.evaluate(FIND_CLIPPED) == []
            message = widget.status.text_content()
            picture = widget.panel.locator("img").get_attribute("src")
            widget.slider.press("ArrowRight")
            if name == "SentinelLoop":
                for key in "Tab", "Tab", "Space":
                    lab.page.keyboard.press(key)
            expect(widget.status).not_to_have_text(message)
            expect(widget.panel.locator("img")).not_to_have_attribute("src", picture)

    def test_has_contrast_in_both_themes(self, lab, widgets):
        for theme in "JupyterLab Dark", "JupyterLab Light":
            lab.run_command("apputils:change-theme", theme=theme)
            expect(lab.page.locator("body")).to_have_attribute("data-jp-theme-name", theme)
            for widget in widgets.values():
                assert widget.panel.evaluate(MEASURE_MIN_CONTRAST) > 0.6

    def test_typed_count_is_never_stale_and_is_escaped(self, widgets):
        loop = widgets["SentinelLoop"]
        report_count = loop.log.text_content().count("they tie")
        for count in range(12_340, 12_350):
            loop.prompt.select_text()
            loop.prompt.press_sequentially(str(count))
            loop.prompt.press("Enter") if count % 2 else loop.get_button("Simulate").click()
            expect(loop.status).to_contain_text(f"After {count:,} battles")
        loop.simulate("<b>x</b>")
        expect(loop.log).to_contain_text("<b>x</b>\nThat is not a number")
        assert loop.log.text_content().count("they tie") == report_count + 10
        loop.simulate("9" * 10_000)
        expect(loop.log).to_contain_text("too long")
        assert loop.panel.evaluate(FIND_CLIPPED) == []

    def test_repeated_clicks_start_one_run_and_exit_stops_it(self, widgets):
        loop = widgets["SentinelLoop"]
        message, start = loop.status.text_content(), len(loop.log.text_content())
        loop.prompt.fill("1e10")
        loop.get_button("Simulate").click(click_count=20)
        loop.get_button("Stop").click()
        expect(loop.log).to_contain_text("so no report")
        loop.start_long_run()
        loop.get_button("Exit").click()
        expect(loop.log).to_have_text(re.compile(r"earlier run\)\s.*exit -1$"))
        added = loop.log.text_content()[start:]
        assert (added.count("1e10"), added.count("they tie")) == (2, 0)
        expect(loop.status).to_have_text(message)
        loop.get_button("Start again").click()
        expect(loop.get_button("Simulate")).to_be_enabled()

    def test_fast_drag_ends_on_the_last_position(self, lab, widgets):
        invasion, mouse = widgets["Invasion"], lab.page.mouse
        invasion.slider.hover()
        y = invasion.slider.bounding_box()["y"] + 5
        mouse.down()
        for x in [700, 1150] * 3 + [1270]:
            mouse.move(x, y, steps=6)
        mouse.up()
        expect(invasion.status).to_contain_text("marks 30 against 10")
        expect(invasion.panel.locator(".widget-readout").first).to_have_text("30")

    def test_controls_stay_usable_on_a_zoomed_page(self, lab, widgets):
        lab.page.set_viewport_size({"width": 853, "height": 1200})
        for widget in widgets.values():
            widget.panel.scroll_into_view_if_needed()
            assert widget.panel.evaluate(FIND_CLIPPED) == []
            for track in widget.panel.locator(".noUi-base").all():
                assert track.bounding_box()["width"] >= 80
        lab.page.set_viewport_size(VIEWPORT)


def test_widgets_and_cells_run_concurrently(lab):
    plot = "for seed in range(3):\n    charts.error_curve([rb.convergence(9_999)])"
    wait = "while loops[0].timer and not loops[0].timer.cancelled(): time.sleep(0.1)"
    page = lab.run_cells(
        f"{IMPORTS}\nloops = []",
        "loops.append(widgets.SentinelLoop())\nloops[-1]",
        "widgets.Convergence()",
        plot,
        f"import time\n{wait}\nprint(loops[0])",
    )
    loop, convergence = WidgetLocator(page), WidgetLocator(page, 1)
    loop.start_long_run()
    lab.start_cell(3)
    for _ in range(9):
        convergence.panel.get_by_role("slider").last.press("ArrowRight")
    expect(convergence.status).to_contain_text("1 run of 1,000,000 battles")
    lab.start_cell(1)
    lab.start_cell(4)
    expect(page.locator(".jp-RenderedText").last).to_contain_text("of 10,000,000,000 battles")
    expect(page.locator(".jp-RenderedImage img:visible")).to_have_count(3)
    expect(page.locator("[data-mime-type='application/vnd.jupyter.stderr']")).to_have_count(0)
    expect(WidgetLocator(page).get_button("Simulate")).to_be_enabled()


def test_widget_without_its_kernel_says_how_to_get_the_controls_back(lab):
    page = lab.run_cells(IMPORTS, "widgets.OneBattle()")
    WidgetLocator(page)
    expect(page.locator(".jp-OutputArea img:visible")).to_have_count(1)
    expect(page.get_by_text("Run All Cells").locator("visible=true")).to_have_count(0)
    lab.run_command("docmanager:save")
    name = page.evaluate("jupyterapp.shell.currentWidget.context.path")
    page.evaluate("jupyterapp.shell.currentWidget.sessionContext.shutdown()")
    expect(page.get_by_text("These controls have stopped")).to_be_visible()

    untrusted = (lab.directory / name).read_text().replace("OneBattle()", "OneBattle( )")
    (lab.directory / "untrusted.ipynb").write_text(untrusted)
    for each in "untrusted.ipynb", name:
        page = lab.open(each)
        expect(page.locator(".jp-RenderedImage img")).to_be_visible()
        expect(page.get_by_text("This is a still picture")).to_be_visible()
        expect(page.get_by_text("model not found")).to_be_hidden()
    lab.run_command("notebook:run-all-cells")
    expect(WidgetLocator(page).status).to_contain_text("Attacker wins")
    expect(page.locator(".jp-RenderedImage img")).to_be_hidden()
    page.evaluate("jupyterapp.shell.currentWidget.sessionContext.restartKernel()")
    expect(page.get_by_text("These controls have stopped")).to_be_visible()


def test_convergence_adds_a_battle_pauses_resumes_and_survives_a_reload(lab):
    page = lab.run_cells(IMPORTS, "widgets.Convergence()", "widgets.SentinelLoop()")
    convergence, loop = WidgetLocator(page), WidgetLocator(page, 1)
    loop.simulate("20000")
    convergence.get_button("One more battle").click()
    expect(convergence.panel).to_contain_text("Battle 1,001: 236 against 14 The attacker wins.")
    counts = [1_001]
    for _ in range(2):
        convergence.get_button("Play").click()
        expect(convergence.status).not_to_contain_text(f"of {counts[-1]:,} ")
        convergence.get_button("Pause").click()
        expect(convergence.get_button("Play")).to_be_focused()
        readout = convergence.panel.locator(".rb-counts > .widget-label").inner_text()
        expect(convergence.status).to_contain_text(f"1 run of {readout} battles")
        counts.append(int(readout.replace(",", "")))
    assert counts[0] < counts[1] < counts[2]

    lab.reload()
    convergence, loop = WidgetLocator(page), WidgetLocator(page, 1)
    expect(convergence.panel.locator(".rb-counts")).to_contain_text(readout)
    expect(convergence.status).to_contain_text(f"1 run of {readout} battles")
    expect(loop.status).to_contain_text("After 20,000 battles")
    expect(loop.prompt).to_have_value("20,000")
    expect(loop.slider).to_have_value("13")


def test_step_through_fits_a_projector_and_steps_without_the_kernel(lab):
    setup = f"{IMPORTS}\nfrom riskbattle import *\nPROMPT = {PROMPT!r}\n{LESSON_HELPERS}"
    page = lab.run_cells(
        f"{setup}\n{SOLUTIONS['main']}\n{SOLUTIONS['battle_score']}",
        "widgets.StepThrough(main, typed=['2', '-1'])",
        "widgets.StepThrough(battle_score, 4, 4, 4, 2, dice_sliders=True)",
        "widgets.StepThrough(rb.second_die, 5, 4, 5, folded=True)",
    )
    main, score = page.locator(".riskbattle").first, page.locator(".riskbattle").nth(1)
    score.get_by_role("slider", name="defender_high").press("ArrowLeft")
    expect(score.get_by_role("status")).to_contain_text("battle_score(4, 4, 3, 2) returned 1.")
    expect(page.get_by_text("def second_die").locator("visible=true")).to_have_count(0)
    page.evaluate("jupyterapp.shell.currentWidget.sessionContext.shutdown()")

    status, current = main.get_by_role("status"), main.locator(".rb-current").first
    main.get_by_role("button", name="Next").click()
    for key in "ArrowRight", "ArrowRight", "ArrowLeft":
        page.keyboard.press(key)
    expect(status).to_have_text(re.compile("Step 3 of .*condition is True"))
    expect(current).to_contain_text("while battles != -1:")
    expect(main.locator(".rb-stages")).to_have_text("battles != -12 != -1True")
    main.locator(".rb-line", has_text="one_battle()").click()
    main.get_by_role("button", name="Next").click()
    expect(main.locator(".rb-stack")).to_have_text("in main() → one_battle()")
    main.get_by_role("button", name="Step out").click()
    expect(status).to_contain_text("score = ")
    main.locator(".rb-line", has_text="for _").click()
    main.get_by_role("button", name="Step over").click()
    expect(status).to_contain_text("score = ")
    main.get_by_role("slider").press("End")
    expect(main.get_by_role("log")).to_contain_text("they tie")
    assert main.evaluate(FIND_CLIPPED) == score.evaluate(FIND_CLIPPED) == []
    for theme in "JupyterLab Dark", "JupyterLab Light":
        lab.run_command("apputils:change-theme", theme=theme)
        expect(page.locator("body")).to_have_attribute("data-jp-theme-name", theme)
        assert main.evaluate(MEASURE_MIN_CONTRAST) > 0.6


def test_a_students_own_battle_can_be_stopped_while_a_cell_prints_and_checks(lab):
    cell = "print('still printed', rb.check(rb.biggest_die).verdict)"
    page = lab.run_cells(IMPORTS, "widgets.SentinelLoop(battle=lambda: 1)", cell)
    loop = WidgetLocator(page)
    expect(loop.status).to_contain_text("does not fit")
    loop.simulate("1e7")
    expect(loop.get_button("Stop")).to_be_enabled()
    lab.start_cell(2)
    expect(page.get_by_text("[4]:")).to_be_visible()
    expect(page.locator(".jp-RenderedText").last).to_have_text("still printed Passed")
    loop.get_button("Stop").click()
    expect(loop.log).to_contain_text("so no report")
