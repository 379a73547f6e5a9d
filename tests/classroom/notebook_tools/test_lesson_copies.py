import errno
import json
import os
from pathlib import Path

import pytest

from riskbattle import Tally
from riskbattle.classroom.notebook_tools.execution import parse_notebook
from riskbattle.classroom.notebook_tools.lessons import list_lessons
from riskbattle.classroom.notebook_tools.solutions import find_solutions, has_tag
from riskbattle.cli import run_cli
from riskbattle.common.files import create_file
from riskbattle.common.parsing import PROMPT

NAMES = [lesson.name for lesson in list_lessons()]
RELEASED = Path(__file__).parents[2] / "lessons" / "0.1.0"


def read_cells(directory):
    return [
        cell for name in NAMES for cell in parse_notebook((directory / name).read_bytes()).cells
    ]


def test_copies_have_their_solutions_but_no_outputs(tmp_path):
    run_cli(["lessons", str(tmp_path)])
    cells = read_cells(tmp_path)
    assert [cell.source for cell in cells] == [
        c.source for c in read_cells(list_lessons()[0].parent)
    ]
    assert not any(cell.get("outputs") or cell.get("execution_count") for cell in cells)


def test_with_outputs_a_copy_is_the_lesson_itself(tmp_path):
    run_cli(["lessons", str(tmp_path), "--with-outputs"])
    for lesson in list_lessons():
        assert json.loads((tmp_path / lesson.name).read_bytes()) == json.loads(lesson.read_bytes())


def test_no_solutions_leaves_every_answer_out(tmp_path):
    run_cli(["lessons", "--no-solutions", "--with-outputs", str(tmp_path)])
    cells = read_cells(tmp_path)
    assert any(has_tag(cell, "exercise") for cell in cells) and "<details" not in str(cells)
    assert not any(has_tag(cell, "hint", "solution") for cell in cells)


def test_lessons_keeps_what_is_there_and_says_which_are_older(tmp_path, capsys):
    kept = {NAMES[1]: b"my work", NAMES[2]: (RELEASED / NAMES[2]).read_bytes()}
    kept[NAMES[3]] = list_lessons()[3].read_bytes()
    for name, data in kept.items():
        (tmp_path / name).write_bytes(data)
    run_cli(["lessons", str(tmp_path)])
    out = capsys.readouterr().out
    assert (out.count("added"), out.count("already there")) == (len(NAMES) - 3, 2)
    assert "rename yours" in out
    assert f"{NAMES[2]} (from the older release 0.1.0)" in out
    assert {name: (tmp_path / name).read_bytes() for name in kept} == kept


@pytest.mark.parametrize("error", [KeyboardInterrupt(), OSError(errno.ENOSPC, "Full")])
def test_failed_write_leaves_no_partial_file(tmp_path, monkeypatch, error):
    def open_and_fail(path, mode, **options):
        file = open(path, mode, **options)  # noqa: SIM115
        file.write = lambda text: (_ for _ in ()).throw(error)
        return file

    monkeypatch.setattr(Path, "open", open_and_fail)
    with pytest.raises(type(error)):
        create_file(tmp_path / "lesson", "text")
    assert os.listdir(tmp_path) == []


def test_homework_never_overwrites_and_starters_score_zero(tmp_path, capsys):
    run_cli(["homework", str(tmp_path)])
    assert sorted(os.listdir(tmp_path)) == ["TASK.md", "battle_processor.py", "battle_utils.py"]
    assert f"{PROMPT}5\n{Tally(4, 1, 0)}\n{PROMPT}-1" in (tmp_path / "TASK.md").read_text()
    run_cli(["check", str(tmp_path)])
    assert "Total: 0 of 35" in capsys.readouterr().out
    (tmp_path / "battle_utils.py").write_text("my work")
    run_cli(["homework", str(tmp_path)])
    assert (tmp_path / "battle_utils.py").read_text() == "my work"


def test_solved_copies_have_each_solution_in_its_exercise(tmp_path):
    run_cli(["lessons", "--solved", str(tmp_path)])
    original, solved = read_cells(list_lessons()[0].parent), read_cells(tmp_path)
    solutions = find_solutions(original)
    assert len(solutions) == sum(has_tag(cell, "exercise") for cell in solved) > 10
    for index, solution in solutions.items():
        assert solution.strip() in solved[index].source and "    ...\n" not in solved[index].source
        assert solved[index].source.count("check(") >= original[index].source.count("check(")
