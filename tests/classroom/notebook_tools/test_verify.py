"""`verify` lists every problem, so one notebook, and so one kernel, holds many cases."""

import os
import re
import tempfile

import nbformat
import pytest
from nbclient import NotebookClient
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook, new_output

from riskbattle.classroom.notebook_tools.execution import run_notebook
from riskbattle.classroom.notebook_tools.verify import verify_notebooks
from riskbattle.cli import run_cli
from tests.student_code import SOLUTIONS, UTILITY_NAMES

EXERCISE = "def biggest_die(*dice):\n    ...\n\n\ncheck(biggest_die)"


def create_code(source, *tags, **options):
    """Return a code cell that has been run, by default with no output."""
    return new_code_cell(source, metadata={"tags": list(tags)}, execution_count=1, **options)


def create_exercise(source=EXERCISE):
    return create_code(source, "exercise", "raises-exception", "nbval-ignore-output")


def create_solution(value="max(dice)", tags=("solution",)):
    code = f"def biggest_die(*dice):\n    return {value}"
    source = f"<details>\n\n```python\n{code}\n```\n\n</details>"
    return new_markdown_cell(source, metadata={"tags": list(tags)})


def create_block(code):
    return new_markdown_cell(f"```python\n{code}\n```", metadata={"tags": ["solution"]})


def write_notebook(path, *cells, **metadata):
    nbformat.write(new_notebook(cells=list(cells), metadata=metadata), path)
    return path


def assert_problems(directory, *cases):
    """Verify a notebook of `cases`: each is a cell, or a cell and a pattern for its problem."""
    cells = [case[0] if isinstance(case, tuple) else case for case in cases]
    [problems] = dict(verify_notebooks(write_notebook(directory / "a.ipynb", *cells))).values()
    patterns = [
        rf"cell {number} \(.*\): .*{case[1]}"
        for number, case in enumerate(cases, 1)
        if isinstance(case, tuple)
    ]
    assert len(problems) == len(patterns), problems
    for pattern, problem in zip(patterns, problems):
        assert re.match(pattern, problem), problem


def test_refreshed_lesson_is_sound_whatever_the_users_settings(tmp_path, monkeypatch, capsys):
    profile = tmp_path / "profile_default"
    profile.mkdir()
    (profile / "ipython_kernel_config.py").write_text("c.InlineBackend.figure_formats = {'svg'}")
    monkeypatch.setenv("IPYTHONDIR", str(tmp_path))
    monkeypatch.setenv("MPLCONFIGDIR", str(profile / "ipython_kernel_config.py" / "unwritable"))
    monkeypatch.setenv("MPLBACKEND", "pdf")
    plot = "_ = interact(lambda count=3: (print(count), plt.plot([count]), plt.show())[0])"
    path = write_notebook(
        tmp_path / "my lesson [1].ipynb",
        new_code_cell("from riskbattle import check"),
        create_exercise(EXERCISE.replace("check(", "result = check(") + "\nprint(result.passed)"),
        create_solution("min(dice)", ["hint"]),
        create_solution(),
        new_code_cell("from riskbattle import widgets\nwidgets.OneBattle()"),
        new_code_cell("import matplotlib.pyplot as plt\nplt.plot([1, 2])"),
        new_code_cell(f"from ipywidgets import interact\n{plot}", metadata={"alt": "One point."}),
        *(create_code("1 / 0", tag) for tag in ("nbval-skip", "skip-execution", "hint")),
        new_code_cell("# NBVAL_SKIP\n1 / 0"),
        new_code_cell("# NBVAL_RAISES_EXCEPTION\n1 / 0"),
        new_code_cell("# NBVAL_IGNORE_OUTPUT\nimport os\nos.getpid()"),
        create_code("os.getpid()", "nbval-ignore-output"),
        course="mine",
    )
    path.chmod(0o600)
    run_cli(["verify", str(tmp_path), "--refresh"])
    assert re.fullmatch(r"sound .*\.ipynb, 1 solution tried\n", capsys.readouterr().out)
    notebook = nbformat.read(path, 4)
    assert notebook.metadata == {"course": "mine"}
    assert os.name == "nt" or path.stat().st_mode & 0o777 == 0o600
    printed, picture, controls = notebook.cells[6].outputs
    assert printed.text == "3\n" and picture.metadata["image/png"].alt == "One point."
    assert list(controls.data) == ["text/plain"]


def test_every_faulty_cell_is_listed(tmp_path):
    hello = [new_output("stream", text="hello\n")]
    error = [new_output("error", ename="NameError", evalue="name 'oops' is not defined")]
    assert_problems(
        tmp_path,
        create_code("print('hello')", outputs=hello),
        (new_code_cell("print('never run')"), "no output is stored"),
        (create_code("print('goodbye')", outputs=hello), "its output has changed"),
        (create_code("print('emptied')"), "its output has changed"),
        (create_code("pass", outputs=error), "an error is stored"),
        (create_code("oops"), "NameError"),
        (create_code("%matplotlb inline\nassert 2 + 2 == 5"), "UsageError"),
        (create_code("# Timed\n%%time\npass"), "UsageError"),
        create_code("import ipywidgets\noutput = ipywidgets.Output()"),
        (create_code("with output:\n    1 / 0\noutput.clear_output()"), "ZeroDivisionError"),
        (create_code("_ = ipywidgets.interact(lambda count=0: 1 / count)"), "ZeroDivisionError"),
        (create_code("import os; os._exit(1)"), "Kernel died"),
    )


def test_every_solution_that_fails_or_cannot_be_tried_is_listed(tmp_path):
    (tmp_path / "helper.py").write_text("select = min\n")
    wrong, no_check = "its solution does not pass", "no check ran"
    utilities = "\n".join(SOLUTIONS[name] for name in UTILITY_NAMES)
    save = f"rb.save_homework({', '.join(UTILITY_NAMES)})\ncheck(biggest_die)"
    assert_problems(
        tmp_path,
        create_code("import helper\nimport riskbattle as rb\nfrom riskbattle import check"),
        *((create_exercise(), wrong), create_solution("min(dice)")),
        *((create_exercise(), wrong), create_solution("helper.select(dice)")),
        *((create_exercise(), wrong), create_solution("later(dice)")),
        *((create_exercise(), "SyntaxError"), create_solution("max(")),
        *((create_exercise("def biggest_die(*dice): ..."), no_check), create_solution()),
        *((create_exercise("if False:\n    check(biggest_die)"), no_check), create_solution()),
        *((create_exercise("total = ..."), "AssertionError"), create_block("assert 1 + 1 == 3")),
        *(create_exercise("total = ..."), create_block("total = 2\nassert total == 2")),
        *(create_exercise(f"%xmode Plain\n{EXERCISE}"), create_solution()),
        *(create_code(EXERCISE + ";"), (create_solution(), "answers no cell tagged exercise")),
        *((create_exercise(), "no Markdown cell tagged solution"), create_solution(tags=[])),
        (create_exercise("oops"), "NameError"),
        create_block("assert True"),
        *(create_exercise("pass"), create_block(f"import random\n{utilities}\n{save}")),
        create_code("helper.select = later = max"),
    )
    assert not (tmp_path / "mine").exists()


def test_notebook_saved_with_live_output_widgets_is_sound(tmp_path):
    source = "from ipywidgets import interact\nprint('before')\n_ = interact(lambda n=3: print(n))"
    notebook = NotebookClient(new_notebook(cells=[new_code_cell(source)])).execute()
    assert_problems(tmp_path, *notebook.cells)


def test_exit_status_counts_the_notebooks_that_failed(tmp_path, capsys):
    (tmp_path / "broken.ipynb").write_text("{")
    skipped = create_code(EXERCISE, "exercise", "skip-execution")
    write_notebook(tmp_path / "unanswered.ipynb", skipped)
    write_notebook(tmp_path / "without solutions.ipynb", skipped, riskbattle={"version": "0.4.0"})
    with pytest.raises(SystemExit, match="2 of the notebooks failed"):
        run_cli(["verify", str(tmp_path)])
    broken, unanswered, lesson = capsys.readouterr().out.splitlines()
    assert re.match("FAILED .*broken.ipynb, it cannot be read", broken)
    assert re.match("FAILED .*unanswered.ipynb, cell 1 .*tagged solution", unanswered)
    assert re.match("sound .*without solutions.ipynb, 0 solutions tried", lesson)


def test_refresh_keeps_a_notebook_that_fails_is_read_only_or_is_saved_meanwhile(tmp_path):
    failing = write_notebook(tmp_path / "a.ipynb", new_code_cell("1 / 0"))
    read_only = write_notebook(tmp_path / "b.ipynb", new_code_cell("1 + 1"))
    read_only.chmod(0o444)
    expected = {path: path.read_bytes() for path in (failing, read_only)}
    edit = "from pathlib import Path\nPath('c.ipynb').write_text('saved edit')"
    edited = write_notebook(tmp_path / "c.ipynb", new_code_cell(edit))
    problems = dict(verify_notebooks(tmp_path, refresh=True))
    assert "ZeroDivisionError" in problems[failing][0] and "read-only" in problems[read_only][0]
    assert "saved by another program" in problems[edited][0]
    contents = {path: path.read_bytes() for path in tmp_path.iterdir()}
    assert contents == expected | {edited: b"saved edit"}


def test_temporary_directory_may_be_too_long_for_a_socket_path(tmp_path, monkeypatch):
    (directory := tmp_path / ("t" * 96)).mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(directory))
    notebook = new_notebook(cells=[new_code_cell("print(1)")])
    run_notebook(tmp_path, notebook, setup_code="")
    assert notebook.cells[0].outputs[0].text == "1\n"
