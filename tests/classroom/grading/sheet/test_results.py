"""Which rows of the marks CSV are students'."""

import os

import pytest

from tests.classroom.grading.class_files import (
    CORRECT_ZIP,
    read_feedback,
    run_grade,
    write_rows,
)


@pytest.mark.parametrize(
    "cells",
    [
        {"submission": "Median", "final_total": "30"},
        {"submission": "Class average", "names": "5", "conventions": "4.5", "total": "34.5"},
        {"submission": "Moyenne", "student_id": "102", "student_name": "#DIV/0!", "total": "9"},
        {"submission": "Max", "student_id": "103", "student_name": "0", "computed": "0"},
        {"submission": "", "final_total": "30"},
    ],
    ids=lambda cells: cells["submission"],
)
def test_row_for_a_statistic_is_unchanged_and_not_counted(rows, capsys, cells):
    statistic_row = dict.fromkeys(rows[0], "") | cells
    write_rows([rows[0] | {"conventions": "5"}, *rows[1:], statistic_row])
    assert run_grade()[3] == statistic_row
    stdout = capsys.readouterr().out
    assert "Finished 1 of 3 submissions. The average final_total is 40.0 of 40" in stdout
    assert ("Left alone" in stdout) == bool(cells["submission"])
    assert len(os.listdir("marks-feedback")) == 4


@pytest.mark.parametrize("cells", [{"student_name": "Di Od"}, {"student_id": "104"}])
def test_added_row_with_a_name_or_an_id_is_a_students(rows, capsys, cells):
    write_rows([*rows, {"submission": "on paper", "final_total": "30"} | cells])
    run_grade()
    assert "Finished 1 of 4" in capsys.readouterr().out
    assert "Final total: 30 of 40" in read_feedback("on paper")


def test_student_named_like_a_statistic_has_one_row(fixed_reports):
    rows = run_grade(download={"Sum/hw.zip": CORRECT_ZIP, "Lee/hw.zip": CORRECT_ZIP})
    rows = [row | {"conventions": "4"} for row in rows]
    write_rows([*rows, {"submission": "Average"}])
    assert [row["final_total"] for row in run_grade()] == ["39", "39", ""]


def test_row_from_an_earlier_download_is_still_a_students(fixed_reports):
    [row] = run_grade(download={"Lee/hw.zip": CORRECT_ZIP})
    write_rows([row | {"conventions": "4", "computed": ""}])
    assert run_grade(download={"Wu/hw.zip": CORRECT_ZIP})[0]["final_total"] == "39"


def test_repeated_row_is_not_finished(rows, capsys):
    write_rows([rows[0] | {"conventions": "5"}, rows[0] | {"conventions": "1"}, *rows[1:]])
    run_grade()
    stdout = capsys.readouterr().out
    assert "several rows" in stdout
    assert "Finished 0 of 4" in stdout
