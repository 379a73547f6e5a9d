import os
import re

import nbformat
import pytest
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook, new_output

from riskbattle.classroom.notebook_tools.verify import verify_notebooks
from riskbattle.cli import run_cli

SOLUTION = (
    "<details>\n\n```python\ndef biggest_die(*dice):\n    return max(dice)\n```\n\n</details>"
)


@pytest.fixture(scope="module")
def valid_notebook(tmp_path_factory):
    """A teacher's lesson, with outputs from --refresh."""
    path = tmp_path_factory.mktemp("sound") / "my lesson [1].ipynb"
    exercise = "def biggest_die(*dice):\n    ...\n\n\ncheck(biggest_die)"
    cells = [
        new_markdown_cell("# Mine"),
        new_code_cell("from riskbattle import charts, check, widgets\nprint('hello')"),
        new_code_cell(exercise, metadata={"tags": ["exercise", "raises-exception"]}),
        new_markdown_cell(SOLUTION, metadata={"tags": ["solution"]}),
        new_code_cell("charts.battle_dice([1, 2, 3], [4, 5])"),
        new_code_cell("widgets.OneBattle()"),
    ]
    nbformat.write(new_notebook(cells=cells, metadata={"course": "mine"}), path)
    run_cli(["verify", str(path.parent), "--refresh"])
    return path


def test_each_invalid_notebook_is_reported_with_its_cell(valid_notebook, tmp_path, capsys):
    def save_variant(name, index, **changes):
        notebook = nbformat.read(valid_notebook, 4)
        notebook.cells[index].update(changes)
        nbformat.write(notebook, tmp_path / f"{name}.ipynb")

    error = new_output("error", ename="NameError", evalue="name 'oops' is not defined")
    save_variant("intact", 0)
    save_variant("changed", 1, outputs=[new_output("stream", text="goodbye\n")])
    save_variant("cleared", 4, outputs=[], execution_count=None)
    save_variant("emptied", 4, outputs=[])
    save_variant("stored", 2, source="oops", outputs=[error])
    save_variant("crashing", 2, source="oops")
    save_variant("wrong", 3, source=SOLUTION.replace("max", "min"))
    save_variant(
        "untagged",
        2,
        metadata={},
        source="def biggest_die(*dice):\n    ...\nmax = min\ncheck(biggest_die)",
    )
    (tmp_path / "broken.ipynb").write_text("{")
    with pytest.raises(SystemExit, match="8 of the notebooks failed"):
        run_cli(["verify", str(tmp_path)])
    out = capsys.readouterr().out
    assert re.search(r"sound .*intact", out)
    for line in (
        "changed.ipynb, cell 2 .*its output has changed",
        "cleared.ipynb, cell 5 .*no output is stored",
        "emptied.ipynb, cell 5 .*its output has changed",
        "stored.ipynb, cell 3 .*an error is stored",
        "crashing.ipynb, cell 3 .*NameError",
        "wrong.ipynb, cell 3 .*solution does not pass",
        "untagged.ipynb, cell 3 .*solution does not pass",
        "broken.ipynb, it cannot be read",
    ):
        assert re.search(f"FAILED .*{line}", out), out


def test_user_settings_do_not_affect_validation(valid_notebook, tmp_path, monkeypatch):
    profile = tmp_path / "profile_default"
    profile.mkdir()
    (profile / "ipython_kernel_config.py").write_text("c.InlineBackend.figure_formats = {'svg'}")
    monkeypatch.setenv("IPYTHONDIR", str(tmp_path))
    monkeypatch.setenv("MPLCONFIGDIR", str(valid_notebook / "unwritable"))
    monkeypatch.setenv("MPLBACKEND", "pdf")
    assert dict(verify_notebooks(valid_notebook.parent)) == {valid_notebook: []}
    assert nbformat.read(valid_notebook, 4).metadata == {"course": "mine"}


def test_refresh_keeps_a_notebook_whose_run_fails(valid_notebook, tmp_path):
    path, text = (
        tmp_path / "a.ipynb",
        valid_notebook.read_text().replace("check(biggest_die)", "1 / 0"),
    )
    path.write_text(text)
    assert "ZeroDivisionError" in dict(verify_notebooks(tmp_path, refresh=True))[path][0]
    assert path.read_text() == text and list(tmp_path.iterdir()) == [path]


def write_notebook(path, *cells):
    nbformat.write(new_notebook(cells=list(cells)), path)


def test_refresh_keeps_an_edit_saved_during_the_run(tmp_path):
    path = tmp_path / "a.ipynb"
    write_notebook(path, new_code_cell("open('a.ipynb', 'w').write('saved edit')"))
    assert "saved by another program" in dict(verify_notebooks(tmp_path, refresh=True))[path][0]
    assert path.read_text() == "saved edit" and list(tmp_path.iterdir()) == [path]


@pytest.mark.skipif(os.name == "nt", reason="Windows has no private mode")
def test_refresh_skips_a_read_only_notebook_and_keeps_a_private_mode(tmp_path):
    modes = {tmp_path / "read-only.ipynb": 0o444, tmp_path / "private.ipynb": 0o600}
    for path, mode in modes.items():
        write_notebook(path, new_code_cell("1 + 1"))
        path.chmod(mode)
    read_only, private = modes
    original = read_only.read_bytes()
    problems = dict(verify_notebooks(tmp_path, refresh=True))
    assert "read-only" in problems[read_only][0] and read_only.read_bytes() == original
    assert not problems[private] and nbformat.read(private, 4).cells[0].outputs
    assert {path: path.stat().st_mode & 0o777 for path in modes} == modes


def test_nbval_markers_are_honoured(tmp_path):
    write_notebook(
        tmp_path / "a.ipynb",
        new_code_cell("1 / 0", metadata={"tags": ["nbval-skip"]}),
        new_code_cell("1 / 0", metadata={"tags": ["skip-execution"]}),
        new_code_cell("# NBVAL_SKIP\n1 / 0"),
        new_code_cell("# NBVAL_RAISES_EXCEPTION\n1 / 0"),
        new_code_cell("# NBVAL_IGNORE_OUTPUT\nimport os\nos.getpid()"),
        new_code_cell("os.getpid()", metadata={"tags": ["nbval-ignore-output"]}),
    )
    assert dict(verify_notebooks(tmp_path, refresh=True)) == {tmp_path / "a.ipynb": []}


def test_solution_cannot_use_a_name_that_a_later_cell_defines(tmp_path):
    exercise = "from riskbattle import check\ndef biggest_die(*dice): ...\ncheck(biggest_die)"
    solution = new_markdown_cell(SOLUTION.replace("max", "later"))
    write_notebook(
        tmp_path / "a.ipynb", new_code_cell(exercise), solution, new_code_cell("later = max")
    )
    [problems] = dict(verify_notebooks(tmp_path, refresh=True)).values()
    assert "NameError" in problems[0]


def test_dead_kernel_is_reported_with_its_cell(tmp_path):
    write_notebook(tmp_path / "a.ipynb", new_code_cell("import os; os._exit(1)"))
    [problems] = dict(verify_notebooks(tmp_path, refresh=True)).values()
    assert problems == ["cell 1 (import os; os._exit(1)): Kernel died"]
