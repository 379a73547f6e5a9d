import re
from base64 import b64decode, b64encode

import pytest
from bs4 import BeautifulSoup
from nbconvert import HTMLExporter
from nbformat.v4 import new_code_cell, new_markdown_cell, new_raw_cell

from riskbattle.classroom.notebook_tools import page_resources
from riskbattle.classroom.notebook_tools.pages import PAGE_NOTICE, WIDGET_NOTICE, write_pages
from riskbattle.cli import run_cli
from tests.classroom.notebook_tools.notebook_builders import create_markdown_cell, write_notebook

PNG = b"\x89PNG picture"
DETAILS_ELEMENT = re.compile("<details>.*?</details>", re.DOTALL)
TRACE_ATTRIBUTE = re.compile(r"""data-trace=("[^"]*"|'[^']*')""")

# The code cells of one notebook, by name.
WIDGET_CELLS = {
    "set-up": "import ipywidgets\nfrom ipywidgets import Output",
    "interact": "_ = ipywidgets.interact(lambda count=3: print(count * 37))",
    "appended": "log = Output()\nlog.append_stdout('one ')\nwith log:\n    print('two')\nlog",
    "cleared": "log = Output()\ndisplay(7, log)\nwith log:\n    display(7)\nlog.clear_output()",
    "created": "panel = ipywidgets.interactive(lambda dice=5: print(6**dice))",
    "displayed later": "panel",
    "never displayed": "with Output():\n    print('secret')",
    "filled later": "print('above')\nlate = Output()\ndisplay(late)\nprint('below')",
    "filling": "with late:\n    print('filled')",
    "nested": "inner = Output()\ninner.append_stdout('inner')\nouter = Output()\n"
    "with outer:\n    display(inner, outer)\nouter",
    "closed": "log = Output()\ndisplay(log)\nlog.append_stdout('gone')\nlog.close()",
    "progress": r"print('10%', end='\r', flush=True); print('100%')",
    "animation": """import matplotlib.pyplot as plt
from IPython.display import HTML, IFrame
from matplotlib.animation import FuncAnimation
figure, axes = plt.subplots(figsize=(1, 1))
[bar] = axes.bar(["wins"], [3])
animation = FuncAnimation(figure, bar.set_height, frames=[1, 2])
plt.close()
HTML(animation.to_jshtml())""",
    "frame": "IFrame('https://example.invalid/rules', 400, 300)",
}


def read_page(path):
    return BeautifulSoup(path.read_text(encoding="utf-8"), "html.parser")


def export_markdown(directory, markdown):
    write_notebook(directory / "a.ipynb", new_markdown_cell(markdown))
    run_cli(["pages", str(directory)])
    return read_page(directory / "pages/a.html").main


@pytest.fixture(scope="module")
def widget_page(tmp_path_factory):
    directory = tmp_path_factory.mktemp("widgets")
    code_cells = map(new_code_cell, WIDGET_CELLS.values())
    instruction = create_markdown_cell("Now slide", "needs-kernel")
    write_notebook(directory / "a.ipynb", *code_cells, instruction)
    run_cli(["pages", str(directory)])
    return read_page(directory / "pages/a.html")


@pytest.mark.xdist_group("browser")  # which uses `lesson_pages` too
def test_lesson_pages_have_folded_answers_alt_text_and_working_links(lesson_pages):
    first_path, second_path = sorted(lesson_pages.glob("*.html"))
    first_page = first_path.read_text(encoding="utf-8")
    assert 'href="01_dice_functions.html"' in first_page
    assert '.ipynb"' not in first_page
    assert 'alt="Dice: 2, 6, 3 against 3, 5.' in first_page
    assert re.search(r">\s*After 100 battles: attacker wins 44.00%", first_page)
    assert "Run All" not in first_page

    second_page, trace_count = TRACE_ATTRIBUTE.subn("", second_path.read_text(encoding="utf-8"))
    assert trace_count > 0
    assert any("wins_first_pair" in text for text in DETAILS_ELEMENT.findall(second_page))
    assert "wins_first_pair" not in DETAILS_ELEMENT.sub("", second_page)
    assert "Run All" not in second_page


@pytest.mark.xdist_group("widget_page")
def test_each_cell_shows_the_content_of_the_output_widgets_that_it_displays(widget_page):
    output_texts = {}
    for name, cell in zip(WIDGET_CELLS, widget_page.select(".code_cell"), strict=True):
        output_texts[name] = [area.text.strip() for area in cell.select(".output_subarea")]
    del output_texts["animation"]
    assert output_texts == {
        "set-up": [],
        "interact": ["111", WIDGET_NOTICE],
        "appended": ["one two"],
        "cleared": ["7"],
        "created": [],
        "displayed later": ["7776", WIDGET_NOTICE],
        "never displayed": [],
        "filled later": ["above\nfilled", "below"],
        "filling": [],
        "nested": ["inner"],
        "closed": [],
        "progress": ["100%"],
        "frame": ["[open https://example.invalid/rules]"],
    }


@pytest.mark.xdist_group("widget_page")
def test_page_has_a_notice_and_omits_what_needs_a_kernel(widget_page):
    assert PAGE_NOTICE in widget_page.text
    assert "IntSlider" not in widget_page.text
    assert "Now slide" not in widget_page.text


@pytest.mark.xdist_group("widget_page")
def test_animation_keeps_its_image_and_has_a_label_for_each_button(widget_page):
    assert widget_page.select(".animation img")
    for icon in widget_page.select(".animation button i"):
        icon_selector = ".".join(icon["class"][1:])
        assert f".animation .{icon_selector}::before" in widget_page.style.text


def test_only_unedited_pages_with_our_signature_are_replaced(tmp_path):
    page_directory = tmp_path / "pages"
    for name in ["own", "edited", "index", "exported"]:
        write_notebook(tmp_path / f"{name}.ipynb", new_markdown_cell("Old"))
    run_cli(["pages", str(tmp_path)])
    (page_directory / "index.html").write_text("course page")
    edited_path = page_directory / "edited.html"
    edited_path.write_bytes(edited_path.read_bytes().replace(b"Old", b"Mine"))
    exported, _ = HTMLExporter(template_name="classic").from_filename(tmp_path / "exported.ipynb")
    (page_directory / "exported.html").write_text(exported, encoding="utf-8")
    for path in tmp_path.glob("*.ipynb"):
        write_notebook(path, new_markdown_cell("New text"))

    with pytest.raises(SystemExit, match="3 of the notebooks failed"):
        run_cli(["pages", str(tmp_path)])

    replaced = {path.stem for path in page_directory.iterdir() if b"New text" in path.read_bytes()}
    assert replaced == {"own"}
    assert (page_directory / "index.html").read_text() == "course page"


def test_pictures_are_embedded_or_named_and_an_invalid_notebook_stops_no_other(tmp_path):
    encoded_png = b64encode(PNG).decode()
    (tmp_path / "my die.png").write_bytes(PNG)
    (tmp_path / "a.ipynb").write_text("{")
    cell = new_markdown_cell(
        '![x](attachment:p.png) <img src="attachment:p.png" width="50"> ![y](my%20die.png) '
        "![z](attachment:lost.png) ![w](https://example.invalid/w.png)",
        attachments={"p.png": {"image/png": encoded_png}},
    )
    write_notebook(tmp_path / "b.ipynb", cell)

    invalid_result, picture_result = write_pages(tmp_path, tmp_path / "pages")

    assert "cannot be read" in invalid_result.problems[0]
    [problem] = picture_result.problems
    assert "lost.png" in problem
    page = (tmp_path / "pages/b.html").read_text(encoding="utf-8")
    assert re.findall(r'src="([^"]*)"', page) == [f"data:image/png;base64,{encoded_png}"] * 3
    assert "[missing picture: lost.png]" in page


def test_raw_cell_is_text_unless_its_format_is_html(tmp_path):
    text = "My question: is a <b and b> c?\nMy guess: no"
    html_cell = new_raw_cell("<em>note</em>", metadata={"raw_mimetype": "text/html"})
    write_notebook(tmp_path / "a.ipynb", new_raw_cell(text), html_cell)
    run_cli(["pages", str(tmp_path)])
    page = read_page(tmp_path / "pages/a.html")
    assert page.pre.text == text
    assert page.em.text == "note"


def test_local_video_is_embedded_and_remote_video_is_a_link(tmp_path):
    (tmp_path / "roll.mp4").write_bytes(b"frames")
    remote_url = "https://example.invalid/roll.mp4"
    page = export_markdown(
        tmp_path, f'<video src="roll.mp4"></video><video><source src="{remote_url}"></video>'
    )
    assert page.video["src"].startswith("data:video/mp4;base64,")
    assert page.select_one(":not(video) > a")["href"] == remote_url


@pytest.mark.parametrize(
    "markdown",
    [
        "[rolls](data/my%20rolls.csv)",
        '<iframe src="data/my rolls.csv"></iframe>',
        '<object data="./data/my%20rolls.csv?version=2"></object>',
    ],
)
def test_link_to_a_file_beside_the_notebook_is_an_embedded_download(tmp_path, markdown):
    (tmp_path / "data").mkdir()
    (tmp_path / "data/my rolls.csv").write_bytes(b"die\n4\n")
    link = export_markdown(tmp_path, markdown).a
    assert link["download"] == "my rolls.csv"
    assert b64decode(link["href"].partition("base64,")[2]) == b"die\n4\n"


def test_other_links_lead_to_their_target_and_embed_nothing(tmp_path, monkeypatch):
    monkeypatch.setattr(page_resources, "MAX_EMBEDDED_DOWNLOAD_BYTES", 10)
    course_directory = tmp_path / "course"
    (course_directory / "data").mkdir(parents=True)
    (course_directory / "large.csv").write_bytes(bytes(11))
    (tmp_path / "marks.csv").write_text("private")
    expected_urls = {
        "large.csv": "../large.csv",
        "data": "../data",
        "../marks.csv": "../../marks.csv",
        "b.ipynb#Loops": "b.html#Loops",
        "b.html": "b.html",
        "#Loops": "#Loops",
        "https://example.invalid/b.ipynb": "https://example.invalid/b.ipynb",
    }
    page = export_markdown(course_directory, " ".join(f"[link]({url})" for url in expected_urls))
    assert [link["href"] for link in page.select("a")] == list(expected_urls.values())
