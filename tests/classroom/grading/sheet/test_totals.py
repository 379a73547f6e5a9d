"""The teacher's cells are kept, and the totals follow from them."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from riskbattle.classroom.grading.grade_report import ELEMENTS
from riskbattle.classroom.grading.sheet.marks_csv import COLUMNS
from riskbattle.classroom.grading.sheet.totals import compute_marks, fill_totals
from riskbattle.classroom.grading.spreadsheet import Row, index_columns, replace_cells
from tests.classroom.grading.class_files import (
    BO,
    CY,
    edit_last_row,
    list_totals,
    read_feedback,
    run_grade,
    write_rows,
)

UNVERIFIED_MESSAGE = "an earlier run may have written it"


def update_row(row):
    return fill_totals(row, compute_marks(row), decimal_point=".")


def remove_baselines(rows):
    for row in rows:
        del row["computed"]


@pytest.mark.parametrize(("delimiter", "point"), [(",", "."), (";", ",")])
def test_marks_reach_the_totals_and_the_feedback(rows, delimiter, point):
    rows[0] |= {"conventions": f"4{point}5", "mine": "neat; tidy"}
    rows[1] |= {"loops": "5", "uses_utilities": "4", "output": "5", "conventions": "3"}
    rows[2] |= {"output": "5", "conventions": "5", "notes": "fine"}
    write_rows(rows, delimiter=delimiter)
    for _ in range(2):
        rows = run_grade()
        assert list_totals(rows) == [("35", f"39{point}5"), ("34", "37"), ("35", "40")]
        assert rows[0]["computed"] == "total=35 final_total=39.5"
        assert rows[0]["mine"] == "neat; tidy"
        assert rows[2]["notes"] == "fine"
    feedback = read_feedback(BO)
    assert feedback.startswith("wubo\nFinal total: 40 of 40\nTotal: 35 of 35\n")
    assert "output: 5 of 5 (set by your teacher)\nconventions: 5 of 5\n" in feedback
    assert "the ties (costs you no marks)" in feedback
    assert "fine" not in feedback


def test_typed_totals_are_kept_and_attributed_to_the_teacher(rows, capsys):
    rows[1] |= {"total": "20", "conventions": "2"}
    rows[2] |= {"conventions": "5", "final_total": "30"}
    write_rows([*rows, {"submission": "Average", "total": "29.7"}])
    for _ in range(2):
        assert list_totals(run_grade()) == [("35", ""), ("20", "22"), ("34", "30"), ("29.7", "")]
    stdout = capsys.readouterr().out
    assert "Finished 2 of 3" in stdout
    assert "Not finished (fill in conventions): leeana" in stdout
    assert "Your final_total is kept in place of the sum: wubo" in stdout
    assert "Final total: 30 of 40 (set by your teacher)" in read_feedback(BO)


@pytest.mark.parametrize("conventions", ["4", "5"])
def test_typed_total_is_kept_although_an_earlier_run_wrote_that_value(rows, capsys, conventions):
    rows = edit_last_row(rows, conventions="3")
    rows = edit_last_row(rows, conventions="4")
    rows = edit_last_row(rows, conventions=conventions, final_total="37")
    capsys.readouterr()
    assert run_grade() == rows
    assert rows[2]["final_total"] == "37"
    assert "Finished 1 of 3" in capsys.readouterr().out
    assert "Final total: 37 of 40 (set by your teacher)" in read_feedback(BO)


def test_cleared_total_is_computed(rows):
    rows = edit_last_row(rows, conventions="5", final_total="30")
    assert edit_last_row(rows, final_total="")[2]["final_total"] == "39"


def test_total_that_changes_is_listed(rows, capsys):
    rows = edit_last_row(rows, conventions="5")
    assert "new sum" not in capsys.readouterr().out
    edit_last_row(rows, conventions="4")
    assert "The final_total is replaced by the new sum: wubo (102)" in capsys.readouterr().out


@pytest.mark.parametrize(
    ("column", "cell"),
    [("conventions", "good"), ("output", "-1"), ("total", "225"), ("final_total", "41")],
)
def test_invalid_cell_is_kept_and_named(rows, capsys, column, cell):
    cells = {"conventions": "5", column: cell}
    assert edit_last_row(rows, **cells)[2][column] == cell
    assert f"({column} is '{cell}', not a number from 0 to " in capsys.readouterr().out
    assert "Final total" not in read_feedback(BO)


def test_row_with_only_a_final_total_is_finished_and_counted(rows, capsys):
    write_rows([rows[0] | {"conventions": "5"}, rows[1] | {"final_total": "0"}, rows[2]])
    for _ in range(2):
        run_grade()
        assert read_feedback(CY).startswith("ngcy\nFinal total: 0 of 40 (set by your")
    stdout = capsys.readouterr().out
    assert "Finished 2 of 3 submissions. The average final_total is 20.0 of 40" in stdout


@pytest.mark.parametrize(("output", "totals"), [("5", ("35", "40")), ("2", ("32", "37"))])
def test_sheet_left_open_across_a_run_gets_the_sum(rows, output, totals):
    edit_last_row(rows, conventions="5", output="2")
    rows = edit_last_row(rows, conventions="5", output=output)
    assert list_totals(rows)[2] == totals


def test_cleared_mark_clears_the_computed_totals(rows, capsys):
    for _ in range(2):
        assert list_totals(edit_last_row(rows, output="", conventions="5"))[2] == ("", "")
    assert "Not finished (fill in output): wubo" in capsys.readouterr().out


def test_sorted_sheet_saved_under_a_new_name_gets_its_sums(rows, capsys):
    rows[0] |= {"conventions": "5"}
    rows[2] |= {"output": "5", "conventions": "5"}
    write_rows(rows[::-1], "copy.csv")
    for _ in range(2):
        totals = list_totals(run_grade(csv_name="copy.csv"))
        assert totals == [("35", "40"), ("", ""), ("35", "40")]
        assert "No record" in capsys.readouterr().out


def test_without_the_baseline_a_total_that_is_not_the_sum_is_kept_and_listed(rows, capsys):
    remove_baselines(rows)
    rows = edit_last_row(rows, output="5")
    assert [row["total"] for row in rows] == ["35", "", "34"]
    assert f"{UNVERIFIED_MESSAGE}. It is kept unless you clear it: wubo" in capsys.readouterr().out
    assert edit_last_row(rows, total="")[2]["total"] == "35"


def test_teachers_own_column_named_computed_is_not_overwritten(rows):
    with pytest.raises(SystemExit, match="'by hand' in the column computed.*rename it"):
        edit_last_row(rows, computed="by hand")
    assert edit_last_row(rows, computed="") == rows


HALF_MARKS = st.integers(0, 10).map(lambda number: number / 2)
# None stands for leaving the final total alone. No sum of the marks is below 35.
TYPED_TOTALS = st.none() | st.just("") | st.integers(0, 34).map(str)


@settings(max_examples=60, derandomize=True, deadline=None, database=None)
@given(st.lists(st.tuples(HALF_MARKS, TYPED_TOTALS), max_size=8))
def test_final_total_is_the_last_typed_value_or_else_the_sum(edits):
    row = update_row(replace_cells(Row(index_columns(COLUMNS)), dict.fromkeys(ELEMENTS, "5")))
    typed_total = ""
    for conventions, new_total in edits:
        row = replace_cells(row, {"conventions": str(conventions)})
        if new_total is not None:
            typed_total = new_total
            row = replace_cells(row, {"final_total": new_total})
        row = update_row(row)
        assert float(row["final_total"]) == float(typed_total or 35 + conventions)
