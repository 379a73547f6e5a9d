"""A kernel is slow to start, so each notebook here holds many cases."""

import os
import re
from typing import NamedTuple

import nbformat
import pytest
from nbformat.v4 import new_code_cell, new_output

from riskbattle.classroom.notebook_tools.outputs import WIDGET_MIME_TYPE
from riskbattle.classroom.notebook_tools.verify import verify_notebooks
from riskbattle.cli import run_cli
from tests.classroom.notebook_tools.notebook_builders import (
    create_code_cell,
    create_markdown_cell,
    write_notebook,
)
from tests.student_code import SOLUTIONS, UTILITY_NAMES

EXERCISE = "def biggest_die(*dice):\n    ...\n\n\ncheck(biggest_die)"
BUTTON_TEMPLATE = """slider = ipywidgets.IntSlider(3, min={minimum}, max=6, description="dice")
button = ipywidgets.Button(description="Roll")
button.on_click(lambda _: print(6 / slider.value))
ipywidgets.VBox([slider, button])"""


class Failing(NamedTuple):
    """A `cell` for which `verify` must report a problem that matches `pattern`."""

    cell: dict
    pattern: str


def create_exercise(source=EXERCISE):
    return create_code_cell(source, "exercise", "raises-exception", "nbval-ignore-output")


def create_solution(return_value="max(dice)", tags=("solution",)):
    source = f"def biggest_die(*dice):\n    return {return_value}"
    return create_markdown_cell(f"<details>\n\n```python\n{source}\n```\n\n</details>", *tags)


def create_solution_block(source, *tags):
    return create_markdown_cell(f"```python\n{source}\n```", "solution", *tags)


def create_controls_cell(source):
    return create_code_cell(source, "test-controls", "nbval-ignore-output")


def assert_problems(directory, *cases, refresh=False):
    """Verify a notebook of `cases`, each a cell or a `Failing` cell. Return the result."""
    cells = []
    patterns = []
    for cell_number, case in enumerate(cases, start=1):
        if isinstance(case, Failing):
            cells.append(case.cell)
            patterns.append(rf"cell {cell_number} \(.*\): .*{case.pattern}")
        else:
            cells.append(case)
    [result] = verify_notebooks(write_notebook(directory / "a.ipynb", *cells), refresh)
    assert len(result.problems) == len(patterns), result.problems
    for pattern, problem in zip(patterns, result.problems):
        assert re.match(pattern, problem), problem
    return result


def test_refreshed_lesson_is_sound_regardless_of_user_settings(tmp_path, monkeypatch, capsys):
    config_path = tmp_path / "profile_default/ipython_kernel_config.py"
    config_path.parent.mkdir()
    config_path.write_text("c.InlineBackend.figure_formats = {'svg'}")
    monkeypatch.setenv("IPYTHONDIR", str(tmp_path))
    monkeypatch.setenv("MPLCONFIGDIR", str(config_path / "unwritable"))
    monkeypatch.setenv("MPLBACKEND", "pdf")
    monkeypatch.setenv("PYTHONHASHSEED", "random")
    plot = "_ = interact(lambda count=3: (print(count), plt.plot([count]), plt.show())[0])"
    interact_metadata = {"alt": "One point.", "tags": ["test-controls"]}
    path = write_notebook(
        tmp_path / "my lesson [1].ipynb",
        new_code_cell("from riskbattle import check"),
        create_exercise(EXERCISE.replace("check(", "result = check(") + "\nprint(result.passed)"),
        create_solution("min(dice)", ["hint"]),
        create_solution(),
        new_code_cell("from riskbattle import widgets\nwidgets.OneBattle()"),
        new_code_cell("import matplotlib.pyplot as plt\nplt.plot([1, 2])"),
        new_code_cell(f"from ipywidgets import interact\n{plot}", metadata=interact_metadata),
        new_code_cell(r'label = "error of $\sigma$"'),
        new_code_cell("print(set('win lose tie red blue die army roll'.split()))"),
        new_code_cell("import inspect\nprint(inspect.getsource(biggest_die))"),
        create_code_cell("1 / 0", "nbval-skip"),
        create_code_cell("1 / 0", "skip-execution"),
        create_code_cell("1 / 0", "hint"),
        new_code_cell("# NBVAL_SKIP\n1 / 0"),
        new_code_cell("# NBVAL_RAISES_EXCEPTION\n1 / 0"),
        new_code_cell("# NBVAL_IGNORE_OUTPUT\nimport os\nos.getpid()"),
        create_code_cell("os.getpid()", "nbval-ignore-output"),
        new_code_cell("import ipywidgets\nlog = ipywidgets.Output()\nlog"),
        create_code_cell("with log:\n    1 / 0", "raises-exception"),
        course="mine",
    )
    path.chmod(0o600)

    run_cli(["verify", str(tmp_path), "--refresh"])

    expected_line = r"sound .*\.ipynb, 1 solution tried, 1 control tried\n"
    assert re.fullmatch(expected_line, capsys.readouterr().out)
    assert os.name == "nt" or path.stat().st_mode & 0o777 == 0o600
    notebook = nbformat.read(path, 4)
    assert notebook.metadata == {"course": "mine"}
    execution_counts = [cell.execution_count for cell in notebook.cells[4:10]]
    assert execution_counts == [3, 4, 5, 6, 7, 8]
    printed, picture, controls = notebook.cells[6].outputs
    assert printed.text == "3\n"
    assert picture.metadata["image/png"].alt == "One point."
    assert list(controls.data) == ["text/plain"]
    [warning] = notebook.cells[7].outputs
    assert "SyntaxWarning" in warning.text
    assert "ipykernel_" not in warning.text
    [source] = notebook.cells[9].outputs
    assert source.text.startswith("def biggest_die")


def test_every_failing_cell_is_listed(tmp_path):
    hello = [new_output("stream", text="hello\n")]
    error = [new_output("error", ename="NameError", evalue="name 'oops' is not defined")]
    assert_problems(
        tmp_path,
        create_code_cell("print('hello')", outputs=hello),
        Failing(new_code_cell("print('never run')"), "no output is stored"),
        Failing(create_code_cell("print('goodbye')", outputs=hello), "its output has changed"),
        Failing(create_code_cell("print('emptied')"), "its output has changed"),
        Failing(create_code_cell("import os; os.getpid()"), "varies.*nbval-ignore-output"),
        Failing(create_code_cell("pass", outputs=error), "an error is stored"),
        Failing(create_code_cell("oops"), "NameError"),
        Failing(create_code_cell("%matplotlb inline\nassert 2 + 2 == 5"), "UsageError"),
        Failing(create_code_cell("# Timed\n%%time\npass"), "UsageError"),
        create_code_cell("import ipywidgets\noutput = ipywidgets.Output()"),
        Failing(create_code_cell("with output:\n    1 / 0\noutput.clear_output()"), "ZeroDivision"),
        Failing(create_code_cell("_ = ipywidgets.interact(lambda n=0: 1 / n)"), "ZeroDivision"),
        Failing(create_code_cell("os._exit(1)"), "Kernel died"),
    )


def test_output_that_varies_after_a_refresh_names_the_tag_to_add(tmp_path):
    pattern = "its output varies between runs.*nbval-ignore-output"
    assert_problems(
        tmp_path,
        Failing(new_code_cell("%%writefile notes.txt\nrolls"), pattern),
        Failing(new_code_cell("import uuid\nuuid.uuid4()"), pattern),
        create_code_cell("%%time\npass", "nbval-ignore-output"),
        refresh=True,
    )


def test_every_solution_that_fails_or_cannot_be_tried_is_listed(tmp_path):
    (tmp_path / "helper.py").write_text("select = min\n")
    utilities = "\n".join(SOLUTIONS[name] for name in UTILITY_NAMES)
    save_call = f"rb.save_homework({', '.join(UTILITY_NAMES)})\ncheck(biggest_die)"
    assert_problems(
        tmp_path,
        create_code_cell("import helper, ipywidgets, riskbattle as rb\ncheck = rb.check"),
        Failing(create_exercise(), "its solution does not pass"),
        create_solution("min(dice)"),
        Failing(create_exercise(), "its solution does not pass"),
        create_solution("helper.select(dice)"),
        Failing(create_exercise(), "its solution does not pass"),
        create_solution("later(dice)"),
        Failing(create_exercise(), "SyntaxError"),
        create_solution("max("),
        Failing(create_exercise("def biggest_die(*dice): ..."), "no check ran"),
        create_solution(),
        Failing(create_exercise("if False:\n    check(biggest_die)"), "no check ran"),
        create_solution(),
        Failing(create_exercise("total = ..."), "AssertionError"),
        create_solution_block("assert 1 + 1 == 3"),
        create_exercise("total = ..."),
        create_solution_block("total = 2\nassert total == 2"),
        create_exercise(f"%xmode Plain\n{EXERCISE}"),
        create_solution(),
        create_code_cell(EXERCISE + ";"),
        Failing(create_solution(), "answers no cell tagged exercise"),
        Failing(create_exercise(), "no Markdown cell tagged solution"),
        create_solution(tags=[]),
        Failing(create_exercise("oops"), "NameError"),
        create_solution_block("assert True"),
        create_exercise("# Add a button"),
        create_solution_block(BUTTON_TEMPLATE.format(minimum=1), "test-controls"),
        Failing(create_exercise("# Add a button"), "solutions in place.*clicked: ZeroDivision"),
        create_solution_block(BUTTON_TEMPLATE.format(minimum=0), "test-controls"),
        Failing(create_code_cell("# Add a button", "exercise", "test-controls"), "no control"),
        create_solution_block("button = ipywidgets.Button()"),
        create_exercise("pass"),
        create_solution_block(f"import random\n{utilities}\n{save_call}"),
        create_code_cell("helper.select = later = max"),
    )
    assert not (tmp_path / "mine").exists()


def test_controls_are_operated_only_in_tagged_cells_and_change_no_result(tmp_path):
    set_up = """import ipywidgets, pathlib
clicks = []
def observe(control, callback):
    control.observe(lambda change: callback(change.new), "value")
    return control
def create_button(callback, **options):
    button = ipywidgets.Button(**options)
    button.on_click(callback)
    return button"""
    every_type = """controls = [
    ipywidgets.FloatSlider(), ipywidgets.FloatLogSlider(), ipywidgets.IntRangeSlider(),
    ipywidgets.SelectionRangeSlider(options="abc"), ipywidgets.SelectMultiple(options="abc"),
    ipywidgets.RadioButtons(options="abc", value=None), ipywidgets.ToggleButton(),
]
ipywidgets.Tab([*controls, ipywidgets.Text(), ipywidgets.IntProgress()])"""
    nested_checkbox = """output = ipywidgets.Output()
with output:
    display(observe(ipywidgets.Checkbox(description="fair"), lambda value: 1 / 0))
output"""
    result = assert_problems(
        tmp_path,
        create_code_cell(set_up),
        create_code_cell(
            "display(create_button(lambda _: open('clicked', 'w')))", "nbval-ignore-output"
        ),
        Failing(
            create_controls_cell(BUTTON_TEMPLATE.format(minimum=0)),
            'IntSlider "dice" was set to 0 and Button "Roll" was clicked: ZeroDivisionError',
        ),
        create_controls_cell(BUTTON_TEMPLATE.format(minimum=1)),  # binds the same names again
        Failing(
            create_controls_cell("_ = ipywidgets.interact(lambda n: 1 / (9 - n), n=(1, 9))"),
            'IntSlider "n" was set to 9: ZeroDivisionError',
        ),
        Failing(
            create_controls_cell("observe(ipywidgets.Dropdown(options=['1', 'two', '3']), int)"),
            "Dropdown was set to two: ValueError",
        ),
        Failing(create_controls_cell(nested_checkbox), 'Checkbox "fair" was set to True: Zero'),
        create_controls_cell(every_type),
        create_controls_cell("create_button(clicks.append)"),
        create_code_cell("assert not clicks"),
        create_controls_cell("create_button(lambda button: button.close())"),
        Failing(create_controls_cell("create_button(id, disabled=True)"), "displays no control"),
        Failing(
            create_controls_cell("import os\ncreate_button(lambda _: os._exit(1))"),
            "Button was clicked: Kernel died",
        ),
    )
    assert result.summary == "0 solutions tried, 17 controls tried"
    assert not (tmp_path / "clicked").exists()


def test_notebook_saved_by_jupyterlab_is_sound(tmp_path):
    """JupyterLab saves a widget without its content, and a warning with its kernel's process id."""
    source = """import ipywidgets, warnings
print("before")
log = ipywidgets.Output()
display(log)
with log:
    print("captured")
warnings.warn("few dice")"""
    widget_data = {"text/plain": "Output()", WIDGET_MIME_TYPE: {"model_id": "5f2c"}}
    warning = '/tmp/ipykernel_81/407.py:7: UserWarning: few dice\n  warnings.warn("few dice")\n'
    outputs = [
        new_output("stream", text="before\n"),
        new_output("display_data", data=widget_data),
        new_output("stream", name="stderr", text=warning),
    ]
    assert_problems(tmp_path, create_code_cell(source, outputs=outputs))


def test_exit_status_counts_the_notebooks_that_failed(tmp_path, capsys):
    (tmp_path / "broken.ipynb").write_text("{")
    exercise = create_code_cell(EXERCISE, "exercise", "skip-execution")
    write_notebook(tmp_path / "unanswered.ipynb", exercise)
    write_notebook(tmp_path / "without solutions.ipynb", exercise, riskbattle={"version": "0.4.0"})
    with pytest.raises(SystemExit, match="2 of the notebooks failed"):
        run_cli(["verify", str(tmp_path)])
    broken_line, unanswered_line, lesson_line = capsys.readouterr().out.splitlines()
    assert re.match("FAILED .*broken.ipynb, it cannot be read", broken_line)
    assert re.match("FAILED .*unanswered.ipynb, cell 1 .*tagged solution", unanswered_line)
    assert re.match("sound .*without solutions.ipynb, 0 solutions tried", lesson_line)


def test_refresh_keeps_a_notebook_that_fails_is_read_only_or_is_saved_concurrently(tmp_path):
    failing_path = write_notebook(tmp_path / "a.ipynb", new_code_cell("1 / 0"))
    read_only_path = write_notebook(tmp_path / "b.ipynb", new_code_cell("1 + 1"))
    read_only_path.chmod(0o444)
    editing_source = "from pathlib import Path\nPath('c.ipynb').write_text('saved edit')"
    edited_path = write_notebook(tmp_path / "c.ipynb", new_code_cell(editing_source))
    expected_contents = {
        failing_path: failing_path.read_bytes(),
        read_only_path: read_only_path.read_bytes(),
        edited_path: b"saved edit",
    }
    failing_result, read_only_result, edited_result = verify_notebooks(tmp_path, refresh=True)
    assert "ZeroDivisionError" in failing_result.problems[0]
    assert "read-only" in read_only_result.problems[0]
    assert "saved by another program" in edited_result.problems[0]
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == expected_contents
