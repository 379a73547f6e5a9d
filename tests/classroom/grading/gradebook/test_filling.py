"""`grade --gradebook`: a grade goes only to a certain match, scaled to the column's maximum."""

from pathlib import Path

import pytest

from tests.classroom.grading.class_files import (
    ANA,
    CORRECT_ZIP,
    NO_TIES_ZIP,
    read_rows,
    run_grade,
    write_rows,
)

pytestmark = pytest.mark.usefixtures("fixed_reports")

EXPORT = (
    "Student,ID,SIS User ID,Section,Risk battles (55),Quiz (56)\r\n"
    ",,,,Manual Posting,\r\n"
    "    Points Possible,,,,40.00,10.00\r\n"
    '"Lee, Ana",101,0042,A,{},9.50\r\n"Wu, Bo",102,0043,A,,=1+1\r\n"Ng, Cy",103,0044,A,7.00,\r\n'
    '"Od, Di",104,0045,A,,\r\n'
)
MOODLE = "Ana Lee_11_assignsubmission_file/w.zip"
BRIGHTSPACE = "31-7 - Ana Lee - Dec 5, 2026 105 PM - w.zip"
BLACKBOARD = "Risk_a_smith_attempt_2027-01-05-09-00-00_w.zip"


def fill_gradebook(export, *options, encoding="utf-8"):
    """Return the filled copy of `export`, in which "{}" stands for an empty cell."""
    Path("export.csv").write_bytes(export.format("").encode(encoding))
    run_grade("--gradebook", "export.csv", "--column", "risk", *options)
    assert Path("export.csv").read_bytes() == export.format("").encode(encoding)
    return Path("export-filled.csv").read_bytes().decode(encoding)


def finish_class(*names, **cells):
    """Give the student of each path in `names` a final total of 39, and `cells`."""
    rows = run_grade(download=dict.fromkeys(names, CORRECT_ZIP))
    write_rows([row | {"conventions": "4"} | cells for row in rows])


def test_copy_changes_only_finished_students_cells_and_lists_the_rest(rows, capsys):
    rows[0]["conventions"] = "4.5"
    write_rows([*rows, {"submission": "roycy_105_900_w.zip", "final_total": "9"}])
    assert fill_gradebook(EXPORT) == EXPORT.format(39.5)
    stdout = capsys.readouterr().out
    assert "not matched: roycy_105" in stdout
    assert stdout.count("not finished") == 2
    assert stdout.count("no submission") == 1
    assert "no submission found: Od, Di" in stdout
    Path("export-filled.csv").write_text("edited")
    assert fill_gradebook(EXPORT) == "edited"
    assert Path("export-filled-2.csv").exists()
    with pytest.raises(SystemExit, match="matches 2 columns"):
        fill_gradebook(EXPORT, "--column", "(5")


@pytest.mark.parametrize(
    ("name", "export"),
    [
        (
            BLACKBOARD,
            '\ufeff"Last","Username","Risk"\r\n"Smith","smith",""\r\n"S","a_smith","{}"\r\n',
        ),
        ("HW_007_attempt_2027-01-05-09-00-00_w.zip", "Last Name,Username,Risk\nLee,7,{}\n"),
        (MOODLE, "Identifier,Name,Risk\nParticipant 12,Ana Lee,\nParticipant 11,Ana Lee,{}\n"),
        (MOODLE, "ID,Vollständiger Name,Status,Risk\nTeilnehmer/in11,Ana Lee,Abgegeben,{}\n"),
        ("Participant_11_assignsubmission_file/w.zip", "Id,Status,Risk\nParticipant 11,Done,{}\n"),
        (BRIGHTSPACE, "OrgDefinedId;Last Name;First Name;Risk\n#31;Wu;Bo;\n#9;Lee;Ana;{}\n"),
        (ANA, "LastName,FirstName,ID,Risk\nLee,Ana,102,\nLee,Ana,101,{}\n"),
        (ANA, "Risk gradebook\n\nStudent\tID\tRisk\nLee, Ana\t101.0\t{}\n"),
        ("łukaszana_101_900_w.zip", 'Student,ID,Risk\n"?ukasz, Ana",101,{}\n'),
        (ANA, "Risk,Availability,ID,First,Last\n{},Yes,101,Ana,Lee\n"),
        (
            "1-7 - A00123456_Ana_Lee_Dec 5, 2026 1305_w.zip",
            "OrgDefinedId,Risk\n#A00123456,{}\n#1,\n",
        ),
        ("1-7 - N0123456 - Ana Lee- Dec 5, 2026 105 PM - w.zip", "Last,First,Risk\nLee,Ana,{}\n"),
        ("ana.zip", "Username,Risk\nana,{}\n"),
        ("zoe_van_berg.zip", "Nom,Prénom,Risk\nvan Berg,Zoë,{}\n"),
    ],
)
def test_student_is_found_by_the_values_in_the_row(name, export):
    finish_class(name)
    assert fill_gradebook(export, "--out-of", "40") == export.format(39)


def test_clones_are_matched_by_login():
    finish_class("risk-hw-ana-lee/w.zip", "risk-hw-Bo7/w.zip")
    export = "identifier,github_username,Risk\nAna Lee,ana-lee,{0}\nBo Wu,bo7,{0}\n"
    assert fill_gradebook(export, "--out-of", "40") == export.format(39)


@pytest.mark.parametrize(
    ("names", "export"),
    [
        (["Bo Chan lab 102.zip"], 'Student,ID,Risk\n"Roy, Cy",102,\n'),
        (
            ["Team Red_12_assignsubmission_file/w.zip"],
            "Id,Name,Group,Risk\nParticipant 12,Cy Roy,Team Red,\n",
        ),
        ([BLACKBOARD], "Last Name,Username,Risk\nSmith,smith,\n"),
        (["Risk_smith_attempt_2027-01-05-09-00-00_w.zip"], "Last,User,Risk\nSmith,bsmith,\n"),
        ([ANA], 'Student,ID,Risk\n"Wu, Ana",101,\n'),
        ([BRIGHTSPACE], "Id,Last,First,Risk\n#1,Lee,Ana,\n#2,Lee,Ana,\n"),
        ([BRIGHTSPACE], "OrgDefinedId,Risk\n#31,\n"),
        (["Lee.zip"], "Last,First,Risk\nLee,Ana,\n"),
        (["7.zip"], "Name,Quiz,Risk\nAna Lee,7,\nBo Wu,9,\nCy Ng,9,\n"),
        (["Ana Lee.zip", "ana_lee.zip"], "Name,Risk\nAna Lee,\n"),
        (["anon_Xy3_900_w.zip"], 'Student,ID,Risk\n"Lee, Ana",900,\n'),
    ],
)
def test_uncertain_match_gets_no_grade(capsys, names, export):
    finish_class(*names)
    assert fill_gradebook(export, "--out-of", "40") == export
    assert capsys.readouterr().out.count("not matched") == len(names)


@pytest.mark.parametrize(("first_name", "expected"), [("Anna", 39), ("Ana", "")])
def test_typed_id_settles_a_match_unless_the_name_is_another_students(first_name, expected):
    finish_class(BRIGHTSPACE, student_id="2")
    export = f"Id,Last,First,Risk\n#1,Lee,{first_name},\n#2,Lee-Wu,Anita,{{}}\n"
    assert fill_gradebook(export, "--out-of", "40") == export.format(expected)


@pytest.mark.parametrize(
    ("receipt_name", "export_name"),
    [
        ("Ana Maria Lee", "Lee,Ana"),
        ("Ana Lee", "Lee,Ana Maria"),
        ("Ana M. Lee", "Lee,Ana Maria"),
        ("Zoë Maria van Berg", "van Berg,Zoe"),
    ],
)
def test_middle_name_does_not_block_a_matching_id(receipt_name, export_name):
    receipt = {BLACKBOARD.replace("_w.zip", ".txt"): f"Name: {receipt_name} (a_smith)\n"}
    [row] = run_grade(download={BLACKBOARD: CORRECT_ZIP} | receipt)
    write_rows([row | {"conventions": "4"}])
    export = f"Last Name,First Name,Username,Risk\n{export_name},a_smith,{{}}\n"
    assert fill_gradebook(export, "--out-of", "40") == export.format(39)


@pytest.mark.parametrize(
    ("name", "export", "column", "cell"),
    [
        (ANA, 'Student,ID,Risk\n"Wu, Anita",101,{}\n', "student_name", "Wu, Anita"),
        (ANA, "Student,ID,Risk\nAnita Wu,101,\nAnita Lee,7,{}\n", "student_id", "7"),
        (ANA, "Last,First,ID,Risk\nWu,Anita,101,{}\n", "student_name", "Anita Wu"),
        (BRIGHTSPACE, "Id,Last,First,Risk\n#1,Lee,Ana,\n#2,Lee,Ana,{}\n", "student_id", "2"),
        (BRIGHTSPACE, "OrgDefinedId,Risk\n#31,{}\n", "student_id", "#31"),
        ("Lee.zip", "Last,First,User,Risk\nLee,Ana,alee,{}\n", "student_id", "alee"),
        ("Lee.zip", "Last,First,Risk\nLee,Ana,{}\n", "student_name", "Ana Lee"),
        (BLACKBOARD, "Last Name,Username,Risk\nSmith,smith,{}\n", "student_id", "smith"),
    ],
)
def test_refusal_names_a_remedy_that_works(capsys, name, export, column, cell):
    finish_class(name)
    assert fill_gradebook(export, "--out-of", "40") == export.format("")
    assert f" in {column}" in capsys.readouterr().out.partition("not matched")[2]
    Path("export-filled.csv").unlink()
    [row] = read_rows()
    write_rows([row | {column: cell}])
    assert fill_gradebook(export, "--out-of", "40") == export.format(39)


@pytest.mark.parametrize("encoding", ["mac_roman", "cp1250"])
def test_export_in_another_code_page_is_matched_by_id_and_keeps_its_bytes(encoding):
    finish_class("José Müller_11_assignsubmission_file/w.zip")
    export = "Id,Name,Risk,Max\nParticipant 11,José Müller,{},40\n"
    assert fill_gradebook(export, encoding=encoding) == export.format(39)


@pytest.mark.parametrize("encoding", ["utf-16", "cp1252", "utf-8-sig"])
def test_export_keeps_its_encoding(encoding):
    finish_class("Zoë Müller.zip")
    export = "Last Name\tFirst Name\tRisk [Total Pts: 40 Score] |1\r\nMüller\tZoë\t{}\r\n"
    assert fill_gradebook(export, encoding=encoding) == export.format(39)


@pytest.mark.parametrize(
    ("name", "export"),
    [
        (ANA, 'Student,ID,Risk\n    Points Possible,,MAX.00\n"Lee, Ana",101,{}\n'),
        (ANA, "ID,Risk,Maximum Grade\n101,{},MAX.00\n"),
        (MOODLE, "ID,Risk,Bestwertung\nTeilnehmer/in11,{},MAX\n"),
        (ANA, "ID,Risk [Total Pts: MAX Score] |66\n101,{}\n"),
        (ANA, "ID,Risk Points Grade <Numeric MaxPoints:MAX Weight:5>\n101,{}\n"),
    ],
)
@pytest.mark.parametrize(("maximum", "expected"), [("10", 9.75), ("100", 97.5)])
def test_grade_is_scaled_to_the_stated_maximum(capsys, name, export, maximum, expected):
    finish_class(name)
    export = export.replace("MAX", maximum)
    assert fill_gradebook(export.format("EX")) == export.format(expected)
    assert f"('EX' becomes {expected})" in capsys.readouterr().out


def test_grade_has_the_decimal_comma_of_the_maximum():
    finish_class(MOODLE)
    export = 'ID,Risk,Bestwertung\nTeilnehmer/in11,{},"100,00"\n'
    assert fill_gradebook(export) == export.format('"97,5"')


@pytest.mark.parametrize(
    ("export", "options", "message"),
    [
        ("ID,Risk,Quiz\n101,,10\n", [], "add --out-of N"),
        ("ID;Risk [Total Pts: 1,000]\n101;\n", [], "add --out-of N"),
        ("Student,ID,Risk\nPoints Possible,,0.00\n", [], "add --out-of N"),
        ("ID,Risk [Total Pts: 10]\n101,\n", ["--out-of", "40"], "is 40, but .* states 10"),
        ("ID,Risk\n101,\n", ["--out-of", "0"], "positive number"),
        ("ID,Risk\n101,\n", ["--out-of", "nan"], "positive number"),
        ("ID,Risk [Total Pts: 40 Percentage] |1\n101,\n", [], "percentage.*display to Score"),
        ("ID,Risk [Total Pts: 40 Letter] |1\n101,\n", ["--out-of", "40"], "displayed as letter"),
        ("PK\x03\x04\x14", [], 'is a workbook.*save it as "CSV UTF-8"'),
        ("ID,Quiz\n101,\n", [], "matches no column .* 'quiz'"),
        ("", [], "matches no column"),
    ],
)
def test_nothing_is_written_without_one_column_and_one_maximum(export, options, message):
    finish_class(ANA)
    with pytest.raises(SystemExit, match=message):
        fill_gradebook(export, *options)
    assert not Path("export-filled.csv").exists()


@pytest.mark.parametrize(
    ("column", "cell"), [("total", "225"), ("final_total", "-3"), ("conventions", "")]
)
def test_invalid_or_unfinished_total_is_not_uploaded(capsys, column, cell):
    finish_class(ANA, **{column: cell})
    assert fill_gradebook(EXPORT) == EXPORT.format("")
    _, separator, reason = capsys.readouterr().out.partition(f"not finished: {ANA} (")
    assert separator
    assert column in reason


def test_superseded_total_is_not_uploaded(capsys):
    finish_class(ANA)
    run_grade(download={"leeana_101_9020_work-1.zip": NO_TIES_ZIP})
    assert fill_gradebook(EXPORT) == EXPORT.format("")
    assert f"not finished: {ANA} (leeana_101_9020_work-1.zip is a newer" in capsys.readouterr().out
