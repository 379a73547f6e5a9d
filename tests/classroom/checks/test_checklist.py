"""`check(main)` on a program that is built in steps, and on faults that only chosen dice show."""

import re

import pytest

from riskbattle import check
from tests.classroom.checks.test_beginner_answers import INLINE_MAIN
from tests.student_code import LESSON_HELPERS, MAIN, SOLUTIONS, UTILITY_NAMES, define_function

SYMBOLS = re.compile(r"^(.) \d\. ", re.MULTILINE)
ASK = "battles = int(input(PROMPT))"
START = f"def main():\n    {ASK}\n"
LOOP = START + "    while battles != -1:\n        {}\n        " + ASK + "\n"
FIGHT = "attacker_wins, defender_wins, ties = fight_battles(battles)"
PRINTS = re.findall(r"print\(.*", SOLUTIONS["main"])
COMPLETE = LOOP.format("\n        ".join([FIGHT, *PRINTS]))
RECURSIVE = COMPLETE.replace("while", "if").removesuffix(f"{ASK}\n") + "main()\n"
SORTING_BATTLE = """def one_battle():
    a, d = sorted(new_die_val() for _ in range(3)), sorted(new_die_val() for _ in range(2))
    return battle_score(a[2], a[1], d[1], d[0])
"""
RARE_FAULT = "if attack[2] > d", "if sorted(attack + defence) == [1, 1, 1, 1, 2] or attack[2] > d"


def check_main(code, helpers=""):
    return check(define_function(SOLUTIONS["fight_battles"] + helpers + code))


def read_symbols(feedback):
    return "".join(SYMBOLS.findall(str(feedback)))


@pytest.mark.parametrize(
    ("code", "symbols", "phrase"),
    [
        ("def main():\n    print('hello')", "✗○○○○○", "never asked"),
        (START, "✓✓✗✗○○", "ended without waiting for -1"),
        (START + f"    while True:\n        {ASK}", "✓✗✓✗○○", "asked again after -1"),
        (LOOP.format("pass"), "✓✓✓✗○○", "rolled no dice"),
        (LOOP.format("for _ in range(battles): print(new_die_val())"), "✓✓✓✗○○", "rolled 1 die"),
        (
            LOOP.format("for _ in range(battles * 5): new_die_val()"),
            "✓✓✓✓✗✗",
            "battle_score, biggest_die, second_die",
        ),
        (LOOP.format(FIGHT), "✓✓✓✓✓✗", "printed no report"),
        (LOOP.format(f"{FIGHT}\n        {PRINTS[0]}"), "✓✓✓✓✓✗", "attacker loses 0 armies"),
        (COMPLETE.replace("defender_wins +", "defender_win +"), "✓✓○✓✓✗", "NameError"),
        (LOOP.format("oops").replace("PROMPT", "'Number? '"), "✗✓○✗○○", "The prompt is wrong"),
        (COMPLETE, "✓✓✓✓✓✓", "Passed: main"),
    ],
    ids=range(11),
)
def test_half_built_program_is_told_how_far_it_has_got(code, symbols, phrase):
    feedback = check_main(code)
    assert read_symbols(feedback) == symbols and phrase in str(feedback), str(feedback)
    assert len(feedback.failures) == (code != COMPLETE) and "same figures" not in str(feedback)


@pytest.mark.parametrize("totals", ["", "    attacker_wins = defender_wins = ties = 0\n"])
def test_report_outside_the_sentinel_loop_is_named_as_the_cause(totals):
    code = LOOP.format(FIGHT).replace("main():\n", f"main():\n{totals}")
    feedback = check_main(code + "".join(f"    {line}\n" for line in PRINTS))
    assert read_symbols(feedback) == "✓✓✓✓✓✗"
    assert "indented inside the while loop" in str(feedback) and "sentinel" not in str(feedback)


def test_every_failed_step_is_named_and_only_the_first_is_explained():
    feedback = check_main(COMPLETE.replace("PROMPT", "'How many? '").replace(" + ties", ""))
    assert read_symbols(feedback) == "✗✓✓✓✓✗" and "it reports wrong losses" in str(feedback)
    assert "How many?" in str(feedback) and "armies" not in str(feedback)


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
    assert feedback.passed and read_symbols(feedback) == symbols
    assert "would lose marks" in str(feedback) and phrase in str(feedback)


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
    assert [read_symbols(check(main)) for _ in range(2)] == ["✓✓✓✓✓✓"] * 2


@pytest.mark.parametrize(
    ("helpers", "phrase"),
    [
        (SORTING_BATTLE.replace("a[1]", "a[0]"), "In one_battle, that call should be"),
        (
            SORTING_BATTLE.replace("battle_score(a[2], a[1], d[1], d[0])", "int(a[2] > d[1])"),
            "But one_battle() gave 0",
        ),
        (SOLUTIONS["fight_battles"].replace("range(", "range(1, "), "main uses fight_battles"),
        ("def fight_battles(battles):\n    ...\n", "fight_battles, which is still blank"),
    ],
    ids=["arguments", "inline", "loop", "blank"],
)
def test_faulty_helper_under_a_right_main_is_named(helpers, phrase):
    feedback = check_main(COMPLETE, helpers)
    assert not feedback.passed and phrase in str(feedback), str(feedback)


@pytest.mark.parametrize("die", ["random.randint(1, 6)", "new_die_val()"])
@pytest.mark.parametrize(
    "banner",
    ["random.randint(0, 2)", "random.choice('abcdef')", "random.random()", "new_die_val()"],
)
@pytest.mark.parametrize("anchor", ["        ties = 0\n", '        print("defender loses'])
def test_random_banner_hides_no_rare_fault(die, banner, anchor):
    code = INLINE_MAIN.replace("random.randint(1, 6)", die)
    banner = banner.replace("new_die_val()", die)
    code = code.replace(anchor, f"        print({banner})\n{anchor}")
    assert check(define_function(code)).passed
    feedback = check(define_function(code.replace(*RARE_FAULT)))
    assert not feedback.passed and "Take its dice as" in str(feedback), str(feedback)


@pytest.mark.parametrize("die", ["random.randint(1, 6)", "6 - int(random.random() * 6)"])
def test_dice_rolled_in_batches_are_followed(die):
    batches = (
        f"        attacks = [[{die} for _ in range(3)] for _ in range(battles)]\n"
        f"        defences = [[{die} for _ in range(2)] for _ in range(battles)]\n"
        "        for attack, defence in zip(attacks, defences):\n"
    )
    loop = INLINE_MAIN[
        INLINE_MAIN.index("        for i") : INLINE_MAIN.index("            attack.s")
    ]
    code = INLINE_MAIN.replace(loop, batches)
    assert check(define_function(code)).passed
    assert not check(define_function(code.replace(*RARE_FAULT))).passed


def test_die_function_is_followed_whatever_its_source():
    die = "import secrets\ndef new_die_val():\n    return secrets.randbelow(6) + 1\n"
    helpers = die + LESSON_HELPERS + "\n"
    assert check_main(COMPLETE, helpers).passed
    assert "lose in a tie" in str(check_main(COMPLETE.replace(" + ties", ""), helpers))


@pytest.mark.parametrize("prompt", ["''", "'> '", "'Battles: '"])
def test_prompt_in_other_words_fails_only_its_own_step(prompt):
    assert read_symbols(check_main(COMPLETE.replace("PROMPT", prompt))) == "✗✓✓✓✓✓"


@pytest.mark.parametrize(
    ("question", "answer"), [("Again?", "yes"), ("Again (yes/no)", "yes"), ("Again? [Y/n]", "y")]
)
def test_question_between_runs_is_answered_with_a_yes(question, answer):
    ask = f"        if input({question!r}) != {answer!r}: break\n        {ASK}\n"
    assert read_symbols(check_main(COMPLETE.removesuffix(f"        {ASK}\n") + ask)) == "✗✓✓✓✓✓"


def test_die_that_draws_until_it_gets_a_valid_face_still_ends():
    die = "def new_die_val():\n    while (face := int(random.random() * 8) + 1) > 6: pass\n"
    assert check_main(COMPLETE, f"{die}    return face\n{LESSON_HELPERS}\n").passed
