"""The checklist of `check(main)`: each mistake fails its own step, and no other."""

import pytest

from riskbattle import check
from tests.classroom.checks.programs import (
    ASK_AGAIN,
    INLINE_MAIN,
    PROMPT_TEXT,
    REPORT,
    START,
    UTILITIES_MAIN,
    check_code,
    edit_code,
    read_symbols,
)
from tests.student_code import LESSON_HELPERS, MAIN, SOLUTIONS, UTILITY_NAMES, define_function

FIGHT = "        attacker_wins, defender_wins, ties = fight_battles(battles)\n"
PRINTS = REPORT.splitlines(keepends=True)
ASK_ONCE = "def main():\n    battles = int(input(PROMPT))\n"
COMPLETE = START + FIGHT + REPORT + ASK_AGAIN
RECURSIVE = START.replace("while", "if") + FIGHT + REPORT + "        main()\n"
SORTING_BATTLE = """\
def one_battle():
    a, d = sorted(new_die_val() for _ in range(3)), sorted(new_die_val() for _ in range(2))
    return battle_score(a[2], a[1], d[1], d[0])
"""
COUNTED_LOOP = "        for i in range(battles):\n"
ROLLS = """\
            a1, a2, a3 = new_die_val(), new_die_val(), new_die_val()
            d1, d2 = new_die_val(), new_die_val()
"""


def check_main(code, helpers=""):
    """Check `code` after the lesson's fight_battles, and `helpers`."""
    return check_code(SOLUTIONS["fight_battles"] + helpers + code)


def create_loop(statement):
    """Return a main whose sentinel loop only runs `statement`."""
    return f"{START}        {statement}\n{ASK_AGAIN}"


def dedent_lines(code):
    return "".join(line.removeprefix("    ") for line in code.splitlines(keepends=True))


STAGES = {
    "no input": ("def main():\n    print('hello')", "✗○○○○○", "never asked"),
    "one input": (ASK_ONCE, "✓✓✗✗○○", "ended without waiting for -1"),
    "no sentinel": (f"{ASK_ONCE}    while True:\n{ASK_AGAIN}", "✓✗✓✗○○", "asked again after -1"),
    "empty loop": (create_loop("pass"), "✓✓✓✗○○", "rolled no dice"),
    "one die": (
        create_loop("for _ in range(battles): print(new_die_val())"),
        "✓✓✓✗○○",
        "rolled 1 die",
    ),
    "five dice": (
        create_loop("for _ in range(battles * 5): new_die_val()"),
        "✓✓✓✓✗✗",
        "battle_score, biggest_die, second_die",
    ),
    "no report": (START + FIGHT + ASK_AGAIN, "✓✓✓✓✓✗", "printed no report"),
    "one line": (START + FIGHT + PRINTS[0] + ASK_AGAIN, "✓✓✓✓✓✗", "attacker loses 0 armies"),
    "two lines": (
        START + FIGHT + PRINTS[0] + PRINTS[1] + ASK_AGAIN,
        "✓✓✓✓✓✗",
        "2 of 5 lines are right. 3 lines are missing.",
    ),
    "two mistakes": (
        create_loop("oops").replace("PROMPT", "'Number? '"),
        "✗✓○✗○○",
        "The prompt is wrong",
    ),
}


@pytest.mark.parametrize("label", STAGES)
def test_half_built_program_is_told_how_far_it_has_got(label):
    code, symbols, phrase = STAGES[label]
    feedback = check_main(code)
    assert read_symbols(feedback) == symbols, str(feedback)
    assert phrase in str(feedback)
    assert len(feedback.failures) == 1
    assert "same figures" not in str(feedback)
    assert "exact words" not in str(feedback)


def test_complete_program_passes_every_step():
    feedback = check_main(COMPLETE)
    assert read_symbols(feedback) == "✓✓✓✓✓✓"
    assert str(feedback).startswith("Passed: main")
    assert not feedback.failures


SINGLE_MISTAKES = {
    "error in the first input": (
        edit_code(COMPLETE, ":\n    battles = int(", ":\n    battles = Int("),
        "✗○○○○○",
        "NameError",
    ),
    "error after the first input has read": (
        edit_code(COMPLETE, "int(input(PROMPT))", "input(PROMPT).int()"),
        "✗○○○○○",
        "AttributeError",
    ),
    "error in a branch of the counted loop": (
        edit_code(UTILITIES_MAIN, "ties += 1", "tie += 1"),
        "✓✓✓✗○✓",
        "UnboundLocalError",
    ),
    "error in the first line of the report": (
        edit_code(COMPLETE, "attacker_wins +", "attacker_win +"),
        "✓✓○✓✓✗",
        "NameError",
    ),
    "error in a later line of the report": (
        edit_code(COMPLETE, "defender_wins +", "defender_win +"),
        "✓✓○✓✓✗",
        "defender loses 2 armies\n    (NameError)",
    ),
    "error in the second input": (
        edit_code(COMPLETE, ASK_AGAIN, ASK_AGAIN.replace("PROMPT", "PROMT")),
        "✓✓✗✓✓✓",
        "NameError",
    ),
    "error after the loop": (COMPLETE + "    print(goodbye)\n", "✓✗✓✓✓✓", "NameError"),
    "no second input": (START + FIGHT + REPORT, "✓✓✗✓✓✓", "should change battles?"),
    "second input after the loop": (
        START + FIGHT + REPORT + dedent_lines(ASK_AGAIN),
        "✓○✗✓✓✓",
        "should change battles?",
    ),
    "second input to another name": (
        edit_code(COMPLETE, ASK_AGAIN, ASK_AGAIN.replace("battles", "count")),
        "✓✓✓✗✓✓",
        f"{PROMPT_TEXT} 2   <-- it fought 1 battle",
    ),
    "if in place of while": (edit_code(COMPLETE, "while", "if"), "✓✓✗✓✓✓", "without waiting"),
    "quoted sentinel": (edit_code(COMPLETE, "!= -1", '!= "-1"'), "✓✗✓✓✓✓", "Remove the quotes"),
    "count read twice": (
        f"{START}{ASK_AGAIN}        if battles == -1: break\n{FIGHT}{REPORT}",
        "✓✓✓✗✓✓",
        f"exit 1\n    (no line)   <-- expected: the report for 1 battle\n    {PROMPT_TEXT} -1",
    ),
    "loop that skips 1": (
        edit_code(COMPLETE, "!= -1", "> 1"),
        "✓✓✓✗✓✓",
        "no report for that count",
    ),
    "range from 1": (
        edit_code(UTILITIES_MAIN, "range(battles)", "range(1, battles)"),
        "✓✓✓✗✓✓",
        "exit 1   <-- it fought 0 battles\n    defender loses 0 armies",
    ),
    "new dice for second_die": (
        edit_code(UTILITIES_MAIN, "second_die(d1, d2)", "second_die(new_die_val(), new_die_val())"),
        "✓✓✓✓✗✓",
        "it made these calls:\n    biggest_die(",
    ),
    "dice before the counted loop": (
        edit_code(UTILITIES_MAIN, COUNTED_LOOP + ROLLS, dedent_lines(ROLLS) + COUNTED_LOOP),
        "✓✓✓✓✗✓",
        "rolled only 5 dice. Each battle needs five new dice. Its first calls were:\n    battle_sc",
    ),
    "one die for both sides": (
        edit_code(UTILITIES_MAIN, "(d1, d2)", "(a2, d2)"),
        "✓✓✓✓✗✓",
        "5 was on 1 of the dice that it rolled, but on 2 of the dice that it passed",
    ),
    "report after the next prompt": (
        START + FIGHT + ASK_AGAIN + REPORT,
        "✓✓✓✓✓✗",
        "no report for that count.\nHint: What is missing comes after the next prompt.",
    ),
    "last line after the loop": (
        START + FIGHT + "".join(PRINTS[:4]) + ASK_AGAIN + dedent_lines(PRINTS[4]),
        "✓✓✓✓✓✗",
        "indented inside the while loop",
    ),
    "misspelt key word": (
        edit_code(COMPLETE, "attacker loses", "atacker loses"),
        "✓✓✓✓✓✗",
        "atacker loses 0 armies   <-- expected: attacker loses 0 armies",
    ),
    "part of the report, with the defender's dice first": (
        edit_code(INLINE_MAIN, REPORT, PRINTS[0]),
        "✓✓✓✓!✗",
        "1 of 5 lines is right",
    ),
}


@pytest.mark.parametrize("label", SINGLE_MISTAKES)
def test_one_mistake_fails_one_step(label):
    code, symbols, phrase = SINGLE_MISTAKES[label]
    feedback = check_main(code)
    assert read_symbols(feedback) == symbols, str(feedback)
    assert phrase in str(feedback)


@pytest.mark.parametrize("totals", ["", "    attacker_wins = defender_wins = ties = 0\n"])
def test_report_outside_the_sentinel_loop_is_named_as_the_cause(totals):
    loop = edit_code(START + FIGHT + ASK_AGAIN, "main():\n", f"main():\n{totals}")
    feedback = check_main(loop + dedent_lines(REPORT))
    assert read_symbols(feedback) == "✓✓✓✓✓✗"
    assert "indented inside the while loop" in str(feedback)
    assert "sentinel" not in str(feedback)


def test_every_failed_step_is_named_and_only_the_first_is_explained():
    feedback = check_main(edit_code(COMPLETE, "PROMPT", "'How many? '", " + ties", ""))
    assert read_symbols(feedback) == "✗✓✓✓✓✗"
    assert "it reports wrong losses" in str(feedback)
    assert "How many?" in str(feedback)
    assert "armies" not in str(feedback)


@pytest.mark.parametrize(
    ("code", "helpers", "symbols", "phrase"),
    [
        (RECURSIVE, "", "✓✓!✓✓✓", "asks for a loop"),
        (COMPLETE, SORTING_BATTLE, "✓✓✓✓!✓", "biggest_die, second_die"),
    ],
    ids=["recursion", "sorted"],
)
def test_right_behaviour_with_the_wrong_structure_passes_and_is_told_so(
    code, helpers, symbols, phrase
):
    feedback = check_main(code, helpers)
    assert feedback.passed
    assert read_symbols(feedback) == symbols
    assert "would lose marks" in str(feedback)
    assert phrase in str(feedback)


@pytest.mark.parametrize(
    "decorator",
    [
        "from functools import cache as remember\n",
        "def remember(f):\n    seen = {}\n"
        "    return lambda *d: seen[d] if d in seen else seen.setdefault(d, f(*d))\n",
    ],
    ids=["cache", "own"],
)
def test_calls_that_a_cache_answers_are_uses(decorator):
    utilities = "\n".join(SOLUTIONS[name] for name in UTILITY_NAMES[1:])
    main = define_function(decorator + utilities.replace("def ", "@remember\ndef ") + MAIN)
    assert read_symbols(check(main)) == "✓✓✓✓✓✓"
    assert read_symbols(check(main)) == "✓✓✓✓✓✓"  # now the caches are full


@pytest.mark.parametrize(
    ("helpers", "phrase"),
    [
        (SORTING_BATTLE.replace("a[1]", "a[0]"), "In one_battle, that call should be"),
        (
            LESSON_HELPERS.replace("biggest_die(d1, d2)", "d1") + "\n",
            "In one_battle, that call should be battle_score(4, 4, 4, 2)",
        ),
        (
            SORTING_BATTLE.replace("battle_score(a[2], a[1], d[1], d[0])", "int(a[2] > d[1])"),
            "But one_battle() gave 0",
        ),
        (SOLUTIONS["fight_battles"].replace("range(", "range(1, "), "main uses fight_battles"),
        ("def fight_battles(battles):\n    ...\n", "fight_battles, which is still blank"),
    ],
    ids=["sorted", "arguments", "inline", "loop", "blank"],
)
def test_faulty_helper_under_a_right_main_is_named(helpers, phrase):
    feedback = check_main(COMPLETE, helpers)
    assert not feedback.passed
    assert phrase in str(feedback), str(feedback)


@pytest.mark.parametrize("prompt", ["''", "'> '", "'Battles: '"])
def test_prompt_in_other_words_fails_only_its_own_step(prompt):
    assert read_symbols(check_main(COMPLETE.replace("PROMPT", prompt))) == "✗✓✓✓✓✓"


@pytest.mark.parametrize(
    ("question", "answer"), [("Again?", "yes"), ("Again (yes/no)", "yes"), ("Again? [Y/n]", "y")]
)
def test_question_between_runs_is_answered_with_a_yes(question, answer):
    confirmation = f"        if input({question!r}) != {answer!r}: break\n"
    feedback = check_main(START + FIGHT + REPORT + confirmation + ASK_AGAIN)
    assert read_symbols(feedback) == "✗✓✓✓✓✓"
