"""The lessons: valid, with the same sections, and robust to a beginner's edits."""

import copy
import re

import pytest

from riskbattle import Rules, armies_needed, convergence, exact_odds, invasion_odds, widgets
from riskbattle.classroom.notebook_tools.execution import parse_notebook, run_notebook
from riskbattle.classroom.notebook_tools.lessons import list_lessons
from riskbattle.classroom.notebook_tools.solutions import find_solutions, has_tag
from riskbattle.classroom.notebook_tools.verify import verify_notebooks

LESSONS = {path.name[:2]: path for path in list_lessons()}
every_lesson = pytest.mark.parametrize("number", LESSONS)


def read_lesson(number):
    return parse_notebook(LESSONS[number].read_bytes())


def read_prose(number):
    return "\n".join(
        cell.source for cell in read_lesson(number).cells if cell.cell_type == "markdown"
    )


def list_exercises(notebook):
    return [cell for cell in notebook.cells if has_tag(cell, "exercise")]


def list_outputs(cell):
    return [out.get("text") or out.data["text/plain"] for out in cell.outputs]


def test_every_lesson_passes_verify():
    assert dict(verify_notebooks(LESSONS["00"].parent)) == {path: [] for path in LESSONS.values()}


@every_lesson
def test_lesson_has_required_sections(number):
    text = read_prose(number)
    for part in "**Question:**", "**Objectives:**", "**Guess first.**", "## Key points":
        assert part in text
    minutes = re.search(r"\*\*Time:\*\* (\d+) minutes", text)[1]
    if number != "00":
        assert re.search(rf"\({LESSONS[number].name}\).*\| {minutes} \|", read_prose("00"))
    for link in re.findall(r"\]\((\w+\.ipynb)\)", text):
        assert (LESSONS[number].parent / link).exists()


@every_lesson
def test_stored_outputs_need_no_kernel_and_have_alt_text(number):
    notebook = read_lesson(number)
    assert "widgets" not in notebook.metadata
    for cell in notebook.cells:
        outputs = cell.get("outputs", [])
        assert all(out.output_type != "error" and out.get("name") != "stderr" for out in outputs)
        assert not any("widget-view" in kind for out in outputs for kind in out.get("data", {}))
        pictures = [out for out in outputs if "image/png" in out.get("data", {})]
        if cell.cell_type == "code" and re.search(
            r"^(widgets|charts)\.(?!Step)", cell.source, re.M
        ):
            assert len(pictures) == 1
        for picture in pictures:
            assert len(picture.metadata["image/png"]["alt"].split()) >= 8


@every_lesson
def test_every_answer_is_folded_and_tagged_and_each_exercise_has_one(number):
    notebook = read_lesson(number)
    assert len(find_solutions(notebook.cells)) == len(list_exercises(notebook))
    for cell in notebook.cells:
        is_folded = cell.source.startswith("<details>") or "folded=True" in cell.source
        assert has_tag(cell, "solution") == is_folded
        assert "show_source" not in cell.source and (
            "StepThrough(rb." not in cell.source or is_folded
        )


@every_lesson
def test_cells_are_idempotent_after_run_all(number, tmp_path):
    notebook = read_lesson(number)
    for index, solution in find_solutions(notebook.cells).items():
        start, last = notebook.cells[index].source.rsplit("\n", 1)
        notebook.cells[index].source = f"{start}\n{solution}{last if 'check' in last else ''}"
    cells = [cell for cell in notebook.cells if cell.cell_type == "code"]
    repeats = [copy.deepcopy(cell) for cell in reversed(cells)]
    for cell in repeats:
        cell.id += "-again"
    notebook.cells = cells + repeats
    run_notebook(tmp_path, notebook)
    assert list(map(list_outputs, cells)) == list(map(list_outputs, reversed(repeats)))


@pytest.mark.parametrize("number", ["01", "02", "03", "04", "05", "06"])
def test_a_lesson_with_wrong_answers_and_other_counts_and_seeds_runs_to_the_end(number, tmp_path):
    notebook = read_lesson(number)
    for cell in notebook.cells:
        cell.source = cell.source.replace("    ...\n", "    exit()\n").replace(
            "tries = 20", "tries = 3"
        )
        cell.source = re.sub(r"(seed[=(])\d", r"\g<1>77", cell.source)
        cell.source = re.sub(r"(convergence|simulate|range)\(\d+_[\d_]+", r"\1(777", cell.source)
    run_notebook(tmp_path, notebook)
    assert all(
        list_outputs(cell)[0].startswith(("Called exit", "Not exposed"))
        for cell in list_exercises(notebook)
    )
    printed = str([list_outputs(cell) for cell in notebook.cells if cell.cell_type == "code"])
    assert all(int(caught) <= 3 for caught in re.findall(r"caught in (\d+) of 3 ", printed))
    assert ("of 3 runs" in printed) == (number == "04")


@pytest.mark.parametrize(
    ("number", "in_output", "in_prose"),
    [
        ("03", "28.65%", "gives 28.65%"),
        ("06", " 3349,", "we saw 3,349"),
    ],
)
def test_prose_that_quotes_a_seeded_output_still_matches_it(number, in_output, in_prose):
    assert in_output in str([cell.get("outputs") for cell in read_lesson(number).cells])
    assert in_prose in read_prose(number)


def test_figures_that_only_a_folded_answer_gives():
    for rules in Rules(2), Rules(4), Rules(3, 1), Rules(defender_wins_equal_dice=False):
        assert f"{float(exact_odds(rules).defender_losses):.3f}" in read_prose("05")
    assert exact_odds(Rules(1, 1, 7, 6)).attacker_wins == 0.5
    assert f"1. {armies_needed(20, 0.5)} attackers" in read_prose("06")
    for attackers, defenders in (6, 3), (20, 10):
        chance = invasion_odds(attackers, defenders).win_chance
        assert f"{chance:.1%} for {attackers} against {defenders}" in read_prose("06")


def test_the_answer_on_the_convergence_widget_is_what_it_shows():
    widget, gaps = widgets.Convergence(), []
    widget.runs.value, widget.outcomes.index = 20, 1
    for battles in 100, 10_000, 1_000_000:
        widget.battles.value = battles
        low, high = re.search(r"from (.+?)% to (.+?)%", widget.message).groups()
        gaps.append(f"{float(high) - float(low):.3g}")
    assert "{} percentage points, then {}, then {}.".format(*gaps) in read_prose("04")


def test_shares_in_the_opening_run_settle_where_the_answer_says():
    errors = (
        (convergence(100_000, seed=2, points=2_000) - list(exact_odds().shares)).abs().max(axis=1)
    )
    assert 1_450 < errors[errors > 0.02].index[-1] < 1_550
    assert "In this run, about 1,500." in read_prose("04")
