"""Feedback has one entry for each mistake, the most important first."""

import textwrap

import pytest

from riskbattle.classroom.assignment import REQUIRED_FILES
from riskbattle.classroom.grading.marking.rubric import mark_submission
from riskbattle.classroom.grading.outputs.feedback import format_report
from riskbattle.classroom.grading.running.observations import (
    Absence,
    Finding,
    FoundFunction,
    Observations,
    ProgramFindings,
    SourceLine,
)
from riskbattle.classroom.grading.sheet.marks_csv import format_notes
from riskbattle.classroom.notebook_tools.starters import read_starters
from tests.classroom.grading.programs import MAIN, SECOND_DIE, prepend_to_main, replace_second_die
from tests.submissions import (
    CORRECT_FILES,
    IMPORT,
    ONE_BATTLE,
    PROMPT,
    UTILS,
    edit_files,
    qualify_calls,
)


def list_causes(report):
    return [deduction.cause for deduction in report.deductions]


def create_functions(**observations):
    """Return an observation of a correct function for each role, except those given."""
    functions = {
        role: FoundFunction(role, SourceLine(filename, 1))
        for role, filename in REQUIRED_FILES.items()
    }
    return functions | observations


def create_wrong_function(role, line_number):
    source_line = SourceLine("battle_utils.py", line_number)
    finding = Finding(f"{role} returns None", "", source_line, ["value"])
    return FoundFunction(role, source_line, [finding])


# Constructed observations


def test_no_observation_gives_no_mark():
    report = mark_submission(Observations())
    assert not report.marks
    assert not report.deductions


def test_functions_that_are_absent_alike_are_one_mistake():
    functions = create_functions(
        new_die_val=Absence.MISSING, second_die=Absence.BLANK, battle_score=Absence.BLANK
    )
    report = mark_submission(Observations(functions))
    assert list_causes(report) == ["new_die_val is missing", "several functions are blank"]
    assert "second_die, battle_score" in report.deductions[1].details
    assert report.marks == {"names": 2, "placement": 2, "signatures": 2, "values": 1}


def test_crash_is_attributed_to_no_utility_if_two_could_cause_it():
    functions = create_functions(
        biggest_die=create_wrong_function("biggest_die", 5),
        second_die=create_wrong_function("second_die", 9),
    )
    program = ProgramFindings(
        observed_criteria=(),
        replaced_roles=["biggest_die", "second_die"],
        submitted_crash=Finding("the program raises TypeError", ""),
    )
    report = mark_submission(Observations(functions, program))
    assert list_causes(report) == [
        "the program raises TypeError",
        "biggest_die returns None",
        "second_die returns None",
    ]


# Real submissions


def test_syntax_error_in_the_processor_hides_only_what_that_file_would_show(grade_files):
    report = grade_files(edit_files("!= -1:", "!= -1"))
    assert report.marks == {"values": 5, "output": 0}
    assert list_causes(report) == ["a file has a syntax error: expected ':'"]
    assert "expected ':'" in format_notes(report)


def test_syntax_error_in_the_utilities_is_reported_once_at_its_own_line(grade_files):
    report = grade_files(edit_files("def new_die_val():", "def new_die_val()"))
    assert report.marks == {"loops": 5, "uses_utilities": 5, "output": 0}
    [deduction] = report.deductions
    assert (deduction.filename, deduction.line_number) == ("battle_utils.py", 3)
    assert "line 3 of battle_utils.py" in format_report(report)
    assert "battle_processor.py" not in format_report(report)


def test_syntax_errors_in_both_files_are_both_reported(grade_files):
    report = grade_files(edit_files("def new_die_val():", "def new_die_val()", "!= -1:", "!= -1"))
    assert {deduction.filename for deduction in report.deductions} == set(CORRECT_FILES)


def test_def_inside_another_function_is_one_mistake(grade_files):
    report = grade_files(edit_files(SECOND_DIE, textwrap.indent(SECOND_DIE, "    ")))
    assert list_causes(report) == ["a function cannot be imported"]
    assert report.marks == {"loops": 5, "uses_utilities": 5, "output": 0}


def test_misspelt_module_is_not_blamed_on_the_installation(grade_files):
    report = grade_files(edit_files("from battle_utils", "from battle_util"))
    assert "No module named 'battle_util'" in format_report(report)
    assert "site-packages" not in format_report(report)


def test_syntax_error_in_an_imported_helper_file_is_at_its_own_line(grade_files):
    report = grade_files(prepend_to_main("import colours") | {"colours.py": "\nRED = 'red"})
    [deduction] = report.deductions
    assert (deduction.filename, deduction.line_number) == ("colours.py", 2)
    assert deduction.cause == "a file has a syntax error: unterminated string literal"


def test_crash_in_a_utility_is_one_entry_and_comes_first(grade_files):
    report = grade_files(edit_files("import random", "", "to exit ", "to exit: "))
    assert len(report.deductions) == 2
    expected = "signatures, values, output: new_die_val raises NameError"
    assert format_notes(report).startswith(expected)
    feedback = format_report(report)
    assert "Fix this first: new_die_val raises NameError" in feedback
    assert "Your whole program stops at the same line." in feedback
    assert "we replaced your new_die_val with a correct one" in feedback


def test_crash_that_a_wrong_result_causes_is_part_of_that_entry(grade_files):
    [deduction] = grade_files(replace_second_die("print(a)")).deductions
    assert deduction.cause.startswith("second_die returns None")
    assert "This also stops your whole program." in deduction.details


def test_script_in_one_file_has_its_bug_first_and_one_placement_entry(grade_files):
    statements = textwrap.dedent(MAIN.partition("\n")[2]).replace(" + ties", "")
    report = grade_files({"risk.py": UTILS + PROMPT + ONE_BATTLE + statements})
    bug, name, placement = report.deductions
    assert "wrong losses" in bug.cause
    assert name.cause == "the program is not inside a function"
    assert placement.details.splitlines() == [
        "Move new_die_val, biggest_die, second_die, battle_score from risk.py to battle_utils.py.",
        "Move the program from risk.py to battle_processor.py.",
    ]


def test_starters_with_only_a_name_added_are_one_mistake(grade_files):
    report = grade_files({name: b"# Ana\n" + data for name, data in read_starters().items()})
    assert report.total == 0
    assert list_causes(report) == ["several functions are blank"]


@pytest.mark.parametrize("name", CORRECT_FILES)
def test_one_unedited_starter_is_one_mistake(grade_files, name):
    report = grade_files(CORRECT_FILES | {name: read_starters()[name]})
    assert list_causes(report) == [f"{name} is missing or unedited"]


def test_exceptions_share_a_cause_only_if_their_messages_are_equal(grade_files):
    statements = "'won ' + 1", "pass; 'lost ' + 2", "len(3)"
    causes = [list_causes(grade_files(prepend_to_main(line))) for line in statements]
    assert causes[0] == causes[1]
    assert causes[0] != causes[2]


def test_known_mistake_has_its_own_cause_and_a_transcript(grade_files):
    report = grade_files(edit_files(" + ties", ""))
    [deduction] = report.deductions
    assert deduction.cause.endswith("reports wrong losses: the ties are left out")
    assert "or -1 to exit 1\n" in deduction.transcript
    assert "        defender loses" in format_report(report)


@pytest.mark.parametrize(
    ("files", "hint"),
    [
        (
            edit_files("\n        battles = int(input(PROMPT))", ""),
            "What in the loop should change battles?",
        ),
        (edit_files("score = one_battle()", "score = one_battle"), "score is a function and not"),
        (
            edit_files(
                "int(input(PROMPT))",
                "input(PROMPT)",
                "!= -1:",
                "!= -1:\n        battles = int(battles)",
            ),
            "the text '-1' never equals the number -1",
        ),
        (
            edit_files("score = one_battle()", "pass", "if score", "if one_battle()"),
            "The if and the elif each call one_battle()",
        ),
        (
            edit_files("def new_die_val():", "def new_die_val():\n    random.seed(4)"),
            "random.seed(4) on line 4 runs again and again",
        ),
        (
            edit_files("def one_battle():", "def one_battle():\n    import random; random.seed(1)"),
            "random.seed(1) on line 5 runs again and again",
        ),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_feedback_has_the_hint_that_a_trace_proves(grade_files, files, hint):
    assert hint in format_report(grade_files(files))


@pytest.mark.parametrize("text", ["# The input is two dice.", '"""No stdin is read."""'])
def test_comment_about_input_does_not_make_a_file_the_program(grade_files, text):
    expected = grade_files({"battle_utils.py": UTILS})
    report = grade_files({"battle_utils.py": f"{UTILS}{text}\n"})
    assert list_causes(report) == ["battle_processor.py is missing or unedited"]
    assert report.marks == expected.marks


@pytest.mark.parametrize(
    "files",
    [
        CORRECT_FILES,
        edit_files(IMPORT, "from battle_utils import *\n"),
        qualify_calls("battle_utils.", "import battle_utils\n"),
    ],
    ids=["ImportError", "NameError", "AttributeError"],
)
def test_misspelt_def_and_the_crash_that_it_causes_are_one_entry(grade_files, files):
    report = grade_files(edit_files("def second_die", "def secnd_die", files=files))
    [deduction] = report.deductions
    assert deduction.cause == "second_die has another name"
    assert set(deduction.elements) == {"names", "output"}
    assert "This also stops your whole program." in deduction.details
