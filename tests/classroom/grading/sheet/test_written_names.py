"""A marks CSV that a spreadsheet program saved gives the same text, or is refused unchanged."""

from pathlib import Path

import pytest

from tests.classroom.grading.class_files import (
    BO,
    CORRECT_ZIP,
    NO_TIES_ZIP,
    read_all_files,
    read_feedback,
    run_grade,
    write_rows,
)

JOSE = "José Núñez_11_assignsubmission_file/w.zip"


def assert_refused_unchanged(message):
    files = read_all_files()
    with pytest.raises(SystemExit, match=message):
        run_grade()
    assert read_all_files() == files


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_comment_saved_in_unicode_is_read(rows, encoding):
    write_rows([*rows[:2], rows[2] | {"comment": "Dobře, отлично"}], encoding=encoding)
    assert run_grade()[2]["comment"] == "Dobře, отлично"


@pytest.mark.parametrize(
    ("encoding", "comment"),
    [
        ("mac_roman", "Très bien"),
        ("mac_roman", "Schön"),
        ("cp1250", "Dobře"),
        ("cp1251", "Отлично"),
        ("cp1252", "Dobøe"),  # the same bytes as in cp1250
        ("gbk", "做得好"),
    ],
)
def test_comment_saved_in_a_code_page_is_refused_until_it_is_utf8(rows, encoding, comment):
    rows[2] |= {"comment": comment}
    write_rows(rows, encoding=encoding)
    assert_refused_unchanged('save it as "CSV UTF-8"')
    write_rows(rows)
    run_grade()
    assert comment in read_feedback(BO)


def test_comment_in_cp1252_is_read_if_the_names_exclude_other_code_pages(fixed_reports):
    [row] = run_grade(download={JOSE: CORRECT_ZIP})
    write_rows([row | {"comment": "Très bien"}], encoding="cp1252")
    assert run_grade() == [row | {"comment": "Très bien"}]


@pytest.mark.parametrize("label", ["Zoë Müller.zip", JOSE])
def test_comment_in_cp1250_is_refused_although_the_names_read_back(fixed_reports, label):
    [row] = run_grade(download={label: CORRECT_ZIP})
    write_rows([row | {"comment": "Dobře"}], encoding="cp1250")
    assert_refused_unchanged("'Dobøe' may be misread")


def test_name_saved_in_another_code_page_is_refused(fixed_reports):
    write_rows(run_grade(download={JOSE: CORRECT_ZIP}), encoding="mac_roman")
    assert_refused_unchanged('save it as "CSV UTF-8"')


@pytest.mark.parametrize("encoding", ["cp1252", "cp1250", "cp1251", "ascii"])
def test_name_that_reads_back_or_has_question_marks_is_restored(fixed_reports, encoding):
    rows = run_grade(download={JOSE: CORRECT_ZIP})
    write_rows(rows, encoding=encoding)
    assert run_grade() == rows


@pytest.mark.parametrize("garbled_name", ["JosÃ© NÃºÃ±ez", "Jose Nunez", "Jos_ N__ez"])
def test_garbled_name_in_utf8_is_refused_until_it_is_retyped(fixed_reports, garbled_name):
    [row] = run_grade(download={JOSE: CORRECT_ZIP})
    write_rows([row | {"submission": row["submission"].replace("José Núñez", garbled_name)}])
    assert_refused_unchanged("may be José Núñez_11.*type the right name")
    write_rows([row])
    assert run_grade() == [row]


def test_labels_that_excel_changed_are_restored(fixed_reports):
    download = {"Łukasz.zip": NO_TIES_ZIP, "Zoë.zip": CORRECT_ZIP, "007/hw.zip": CORRECT_ZIP}
    rows = run_grade(download=download)
    saved_rows = [row | {"submission": row["submission"].lstrip("0")} for row in rows]
    write_rows(saved_rows, encoding="cp1252")
    assert b"?ukasz" in Path("marks.csv").read_bytes()
    assert run_grade() == rows
    assert "leave out the ties" in read_feedback("Łukasz.zip")


def test_label_from_an_earlier_download_is_restored(fixed_reports):
    [row] = run_grade(download={"Łukasz.zip": NO_TIES_ZIP})
    write_rows([row], encoding="cp1252")
    assert run_grade(download={"bo.zip": CORRECT_ZIP})[0] == row


@pytest.mark.parametrize("saved_label", ["Zoe\u0308 O'Neil.zip", "Zoë O’Neil.zip"])
def test_label_with_other_typography_is_restored(fixed_reports, saved_label):
    [row] = run_grade(download={"Zoë O'Neil.zip": CORRECT_ZIP})
    write_rows([row | {"submission": saved_label}])
    assert run_grade() == [row]


def test_long_id_that_excel_rounded_is_restored(fixed_reports):
    [row] = run_grade(download={"leeana_123456789012_900_w.zip": CORRECT_ZIP})
    write_rows([row | {"student_id": "1.23457E+11"}])
    assert run_grade() == [row]


def test_labels_that_excel_made_equal_are_refused(fixed_reports):
    rows = run_grade(download={"王芳.zip": CORRECT_ZIP, "李明.zip": CORRECT_ZIP})
    write_rows(rows, encoding="cp1252")
    assert_refused_unchanged("may be 李明.zip or 王芳.zip.*CSV UTF-8")
