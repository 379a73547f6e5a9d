import re
from base64 import b64encode

import nbformat
import pytest
from nbconvert import HTMLExporter
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook

from riskbattle.classroom.notebook_tools.pages import PAGE_NOTICE, WIDGET_NOTICE, write_pages
from riskbattle.cli import run_cli

PNG = b"\x89PNG picture"
DETAILS = re.compile("<details>.*?</details>", re.DOTALL)


def write_markdown(path, source, **options):
    nbformat.write(new_notebook(cells=[new_markdown_cell(source, **options)]), path)


@pytest.mark.xdist_group("browser")  # which uses `lesson_pages` too
def test_lesson_pages_have_folded_answers_alt_text_and_working_links(lesson_pages):
    first, second = (page.read_text(encoding="utf-8") for page in sorted(lesson_pages.iterdir()))
    assert 'href="01_dice_functions.html"' in first and '.ipynb"' not in first
    assert 'alt="Dice: 2, 6, 3 against 3, 5.' in first
    assert re.search(r">\s*After 100 battles: attacker wins 44.00%", first)
    assert "data-trace=" in second
    second = re.sub(r"""data-trace=("[^"]*"|'[^']*')""", "", second)
    assert any("wins_first_pair" in text for text in re.findall(DETAILS, second))
    assert "wins_first_pair" not in re.sub(DETAILS, "", second)
    assert "Run All" not in first + second


def test_page_shows_a_notice_for_controls_and_leaves_out_what_needs_a_kernel(tmp_path):
    source = "from ipywidgets import interact\n_ = interact(lambda count=3: print(count * 37))"
    instruction = new_markdown_cell("Now slide", metadata={"tags": ["needs-kernel"]})
    nbformat.write(new_notebook(cells=[new_code_cell(source), instruction]), tmp_path / "a.ipynb")
    run_cli(["pages", str(tmp_path)])
    page = (tmp_path / "pages/a.html").read_text()
    assert PAGE_NOTICE in page and WIDGET_NOTICE in page and "<pre>111" in page
    assert "IntSlider" not in page and "Now slide" not in page


def test_only_unedited_pages_with_our_signature_are_replaced(tmp_path):
    pages = tmp_path / "pages"
    for name in "own", "edited", "index", "exported":
        write_markdown(tmp_path / f"{name}.ipynb", "Old")
    run_cli(["pages", str(tmp_path)])
    (pages / "index.html").write_text("course page")
    (pages / "edited.html").write_text((pages / "edited.html").read_text().replace("Old", "Mine"))
    exported, _ = HTMLExporter(template_name="classic").from_filename(tmp_path / "exported.ipynb")
    (pages / "exported.html").write_text(exported, encoding="utf-8")
    for path in tmp_path.glob("*.ipynb"):
        write_markdown(path, "New text")
    with pytest.raises(SystemExit, match="3 of the notebooks failed"):
        run_cli(["pages", str(tmp_path)])
    replaced = {path.stem for path in pages.iterdir() if b"New text" in path.read_bytes()}
    assert replaced == {"own"} and (pages / "index.html").read_text() == "course page"


def test_pictures_are_embedded_or_named_and_a_bad_notebook_stops_no_other(tmp_path):
    encoded = b64encode(PNG).decode()
    (tmp_path / "my die.png").write_bytes(PNG)
    (tmp_path / "a.ipynb").write_text("{")
    write_markdown(
        tmp_path / "b.ipynb",
        '![x](attachment:p.png) <img src="attachment:p.png" width="50"> ![y](my%20die.png) '
        "![z](attachment:lost.png) ![w](https://example.invalid/w.png)",
        attachments={"p.png": {"image/png": encoded}},
    )
    broken, pictured = dict(write_pages(tmp_path, tmp_path / "pages")).values()
    assert "cannot be read" in broken[0] and "lost.png" in pictured[0] and len(pictured) == 1
    page = (tmp_path / "pages/b.html").read_text()
    assert re.findall(r'src="([^"]*)"', page) == [f"data:image/png;base64,{encoded}"] * 3
    assert "[missing picture: lost.png]" in page
