"""The worker process: its limits, and what is kept when it dies."""

import os
import sys

import pytest

from riskbattle.classroom.grading.outputs.feedback import format_report
from riskbattle.classroom.grading.running import execution
from riskbattle.classroom.grading.sheet.marks_csv import format_notes
from tests.classroom.grading.programs import FULL_MARKS, prepend_to_main, replace_second_die
from tests.submissions import CORRECT_FILES, IMPORT, edit_files


def test_worker_that_dies_in_main_keeps_the_marks_of_earlier_steps(grade_files):
    report = grade_files(prepend_to_main("import os; os.abort()"))
    assert report.marks == {"values": 5}
    assert "running the program, Python exited" in format_report(report)


def test_worker_that_dies_in_a_utility_names_it(grade_files):
    report = grade_files(replace_second_die("import os; os.abort()"))
    assert not report.marks
    assert "checking second_die" in format_report(report)


@pytest.mark.skipif(os.name == "nt", reason="Windows has no CPU limit")
def test_cpu_limit_stops_a_builtin_that_never_returns(grade_files, monkeypatch):
    monkeypatch.setattr(execution, "CPU_SECONDS", 2)
    report = grade_files(prepend_to_main("import itertools; sum(itertools.repeat(0))"))
    assert report.total is None
    assert "2 seconds of processor time" in format_notes(report)


def test_timeout_stops_code_that_blocks_and_the_next_submission_is_graded(grade_files, monkeypatch):
    assert grade_files(CORRECT_FILES).marks == FULL_MARKS  # the launcher has now started
    with monkeypatch.context() as patch:
        patch.setattr(execution, "WORKER_TIMEOUT_SECONDS", 1)
        report = grade_files(prepend_to_main("import os; os.read(os.pipe()[0], 1)"))
    assert report.total is None
    assert "did not finish in 1 seconds" in format_notes(report)
    assert grade_files(CORRECT_FILES).marks == FULL_MARKS


def test_submission_has_no_effect_on_the_next_one(grade_files):
    grade_files(prepend_to_main("import json, os; json.marker = os.environ['MARKER'] = '1'"))
    line = "import json, os; assert not hasattr(json, 'marker') and 'MARKER' not in os.environ"
    assert grade_files(prepend_to_main(line)).marks == FULL_MARKS


def test_launcher_that_cannot_start_is_not_blamed_on_the_student(
    grade_files, runner, monkeypatch, tmp_path
):
    monkeypatch.setattr(execution, "LAUNCHER_PATH", tmp_path / "missing.py")
    runner.close()
    with pytest.raises(OSError, match="did not start.*missing.py"):
        grade_files(CORRECT_FILES)


def test_feedback_has_no_path_of_the_teachers_computer(grade_files, tmp_path):
    feedback = format_report(grade_files(edit_files("import random", "from random import randInt")))
    assert "randInt" in feedback
    assert sys.base_prefix not in feedback
    assert str(tmp_path.parent) not in feedback


@pytest.mark.parametrize(
    "statement",
    ["open(path, 'w')", "os.remove(path)", "os.rename(path, 'x')", "shutil.rmtree(directory)"],
)
def test_submission_cannot_change_the_teachers_files(grade_files, tmp_path, statement):
    (tmp_path / "mine").write_text("mine")
    setup = f"import os, shutil; directory = {str(tmp_path)!r}; path = directory + '/mine'"
    report = grade_files(prepend_to_main(f"{setup}; {statement}"))
    assert "outside its directory" in format_notes(report)
    assert (tmp_path / "mine").read_text() == "mine"


def test_denied_operation_inside_a_library_costs_nothing(grade_files):
    statements = "from riskbattle import widgets\nwidgets.OneBattle\n"
    report = grade_files(edit_files(IMPORT, IMPORT + statements))
    assert report.marks == FULL_MARKS
    assert report.remarks == []


def test_submission_has_a_writable_directory_and_no_inherited_variables(
    grade_files, runner, monkeypatch
):
    monkeypatch.setenv("SECRET", "1")
    runner.close()  # so that a launcher starts with that variable set
    line = "import os; assert 'SECRET' not in os.environ; open('log.txt', 'w').close()"
    assert grade_files(prepend_to_main(line)).marks == FULL_MARKS
