"""What `riskbattle lessons` and `riskbattle homework` write, with each of their options."""

import errno
import json
import os
from pathlib import Path

import pytest

from riskbattle import Tally
from riskbattle.classroom.notebook_tools.cells import has_tag
from riskbattle.classroom.notebook_tools.lessons import list_lessons
from riskbattle.classroom.notebook_tools.notebook_files import parse_notebook
from riskbattle.classroom.notebook_tools.solutions import find_solutions
from riskbattle.cli import run_cli
from riskbattle.common.files import create_file
from riskbattle.common.parsing import PROMPT

LESSON_NAMES = [path.name for path in list_lessons()]
FIRST_RELEASE_DIRECTORY = Path(__file__).parents[2] / "lessons" / "0.1.0"
MAX_TRIVIAL_LINE_LENGTH = len("return 1")  # a hint may contain such a line as ordinary words


def read_cells(directory, lesson_names=LESSON_NAMES):
    cells = []
    for name in lesson_names:
        cells += parse_notebook((directory / name).read_bytes()).cells
    return cells


def copy_cells(directory, *options):
    run_cli(["lessons", str(directory), *options])
    return read_cells(directory)


def list_sources(cells):
    return [cell.source for cell in cells]


def list_tagged_cells(cells, *tags):
    return [cell for cell in cells if has_tag(cell, *tags)]


def is_locked(cell):
    return cell.metadata.get("editable") is False and cell.metadata.get("deletable") is False


@pytest.fixture(scope="module")
def shipped_cells():
    return read_cells(list_lessons()[0].parent)


def test_default_copy_has_the_solutions_but_no_outputs(tmp_path, shipped_cells):
    cells = copy_cells(tmp_path)

    assert list_sources(cells) == list_sources(shipped_cells)
    assert not any(cell.get("outputs") for cell in cells)
    assert not any(cell.get("execution_count") for cell in cells)


def test_copy_with_outputs_is_the_shipped_lesson_and_is_editable(tmp_path):
    cells = copy_cells(tmp_path, "--with-outputs")

    assert not any("editable" in cell.metadata for cell in cells)
    for lesson_path in list_lessons():
        copy_path = tmp_path / lesson_path.name
        assert json.loads(copy_path.read_bytes()) == json.loads(lesson_path.read_bytes())


@pytest.mark.parametrize(
    "options",
    ["", "--solved", "--no-solutions --with-hints", "--no-solutions --with-outputs"],
)
def test_other_copies_lock_the_text_and_all_of_lesson_0(tmp_path, options):
    run_cli(["lessons", str(tmp_path), *options.split()])

    assert all(is_locked(cell) for cell in read_cells(tmp_path, LESSON_NAMES[:1]))
    for cell in read_cells(tmp_path, LESSON_NAMES[1:]):
        assert is_locked(cell) == (cell.cell_type == "markdown")


def test_no_solutions_omits_every_folded_cell(tmp_path):
    cells = copy_cells(tmp_path, "--no-solutions", "--with-outputs")

    assert list_tagged_cells(cells, "exercise")
    assert not list_tagged_cells(cells, "hint", "solution")
    assert "<details" not in str(cells)


def test_with_hints_keeps_a_hint_for_each_exercise_but_no_line_of_a_solution(
    tmp_path, shipped_cells
):
    cells = copy_cells(tmp_path, "--no-solutions", "--with-hints")

    hints = list_tagged_cells(cells, "hint")
    assert len(hints) == len(list_tagged_cells(cells, "exercise"))
    assert not list_tagged_cells(cells, "solution")
    hint_text = "\n".join(list_sources(hints))
    assert "```" not in hint_text
    solution_text = "\n".join(find_solutions(shipped_cells).values())
    for line in solution_text.splitlines():
        if len(line.strip()) > MAX_TRIVIAL_LINE_LENGTH:
            assert line.strip() not in hint_text


@pytest.mark.parametrize("command", ["lessons", "lab", "lessons --solved"])
def test_with_hints_is_refused_without_no_solutions(tmp_path, command):
    with pytest.raises(SystemExit, match="--with-hints needs --no-solutions"):
        run_cli([*command.split(), str(tmp_path), "--with-hints"])

    assert os.listdir(tmp_path) == []


def test_solved_copy_has_each_solution_in_its_exercise(tmp_path, shipped_cells):
    cells = copy_cells(tmp_path, "--solved")

    solutions = find_solutions(shipped_cells)
    assert len(solutions) == len(list_tagged_cells(cells, "exercise")) > 10
    for index, solution in solutions.items():
        solved_source = cells[index].source
        assert solution.strip() in solved_source
        assert "    ...\n" not in solved_source
        assert solved_source.count("check(") >= shipped_cells[index].source.count("check(")


def test_existing_files_are_kept_and_older_lessons_are_named(tmp_path, capsys):
    existing_files = {
        LESSON_NAMES[1]: b"my work",
        LESSON_NAMES[2]: (FIRST_RELEASE_DIRECTORY / LESSON_NAMES[2]).read_bytes(),
        LESSON_NAMES[3]: list_lessons()[3].read_bytes(),
    }
    for name, content in existing_files.items():
        (tmp_path / name).write_bytes(content)

    run_cli(["lessons", str(tmp_path)])

    output = capsys.readouterr().out
    assert output.count("added") == len(LESSON_NAMES) - 3
    assert output.count("already there") == 2
    assert f"{LESSON_NAMES[2]} (from the older release 0.1.0)" in output
    assert "rename yours" in output
    for name, content in existing_files.items():
        assert (tmp_path / name).read_bytes() == content


@pytest.mark.parametrize("error", [KeyboardInterrupt(), OSError(errno.ENOSPC, "Full")])
def test_failed_write_leaves_no_partial_file(tmp_path, monkeypatch, error):
    def raise_error(content):
        raise error

    def open_failing_file(path, mode, **options):
        file = open(path, mode, **options)  # noqa: SIM115
        file.write = raise_error
        return file

    monkeypatch.setattr(Path, "open", open_failing_file)
    with pytest.raises(type(error)):
        create_file(tmp_path / "lesson", "text")

    assert os.listdir(tmp_path) == []


def test_task_sheet_shows_the_real_dialogue(tmp_path):
    run_cli(["homework", str(tmp_path)])

    expected_dialogue = f"{PROMPT}5\n{Tally(4, 1, 0)}\n{PROMPT}-1"
    assert expected_dialogue in (tmp_path / "TASK.md").read_text()


def test_starters_score_zero_and_never_overwrite_a_file(tmp_path, capsys):
    run_cli(["homework", str(tmp_path)])
    assert sorted(os.listdir(tmp_path)) == ["TASK.md", "battle_processor.py", "battle_utils.py"]

    run_cli(["check", str(tmp_path)])
    assert "Total: 0 of 35" in capsys.readouterr().out

    (tmp_path / "battle_utils.py").write_text("my work")
    run_cli(["homework", str(tmp_path)])
    assert (tmp_path / "battle_utils.py").read_text() == "my work"
