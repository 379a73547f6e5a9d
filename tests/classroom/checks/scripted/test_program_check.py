"""Whole programs, in many styles: which pass, and what the others are told."""

import pytest

from riskbattle.classroom.checks.calls import Call
from riskbattle.classroom.checks.criteria import PROGRAM_CRITERIA, Criterion
from riskbattle.classroom.checks.hints import explain_failure
from riskbattle.classroom.checks.scripted.program_check import check_program
from tests.classroom.checks.programs import (
    INLINE_MAIN,
    assert_fails_without_hint,
    check_code,
    edit_code,
)
from tests.student_code import LESSON_HELPERS, MAIN, SOLUTIONS, define_function

# Parts of MAIN.
ASK_AGAIN = "        n = int(input(prompt))\n"
LOOP = "        for i in range(n):\n"
ZEROS = "        won = lost = tied = 0\n"
DICE = MAIN[MAIN.index("            a = [") : MAIN.index("            score =")]
LOSSES = MAIN[MAIN.index('        print("defender') : MAIN.index("        for who")]
SCORING = "battle_score(biggest_die(*a), second_die(*a), biggest_die(*d), second_die(*d))"

ROLL_FIRST = "        rolls = [[new_die_val() for _ in range(5)] for _ in range(n)]\n"
TAKE_ROLL = "            *a, d1, d2 = rolls[i]; d = d1, d2\n"
SPARE_DICE = "        spare = [new_die_val() for _ in range(5)]\n"
COLOURED_IO = """\
import builtins
print = lambda *words: builtins.print("\\033[32m" + " ".join(map(str, words)) + "\\033[0m")
ask = lambda prompt: input(f"\\033[1m{prompt}\\033[0m")
"""
BY_SIMULATOR = (
    MAIN[: MAIN.index(ZEROS)]
    + "        won, lost, tied = rb.simulate(n).frequencies\n"
    + MAIN[MAIN.index(LOSSES) :].replace("who, 100 * k / n,", 'f"{who} {100 * k / n}",')
)
RARE_FAULT = (
    "if attack[2] > d",
    "if sorted(attack + defence) == [1, 1, 1, 1, 2] or attack[2] > d",
)


def edit_main(*edits):
    return edit_code(MAIN, *edits)


def wrap_in_bare_except(code):
    retrying_main = (
        "def main():\n    while True:\n        try: return go()\n        except: print('No')"
    )
    return code.replace("def main", "def go") + retrying_main


CORRECT_PROGRAMS = {
    "plain": MAIN,
    "divides first": edit_main("100 * k / n", "k / n * 100"),
    "debug print": edit_main(LOOP, LOOP + "            print('fighting battle', i)\n"),
    "debug loss": edit_main(LOOP, LOOP + "            print('defender loses 2 armies')\n"),
    "blank line": edit_main(ASK_AGAIN, "        print()\n" + ASK_AGAIN),
    "stdin": "import sys\n"
    + edit_main("input(prompt)", "print(prompt, end='') or sys.stdin.readline()"),
    "printed prompt": edit_main("input(prompt)", "print(prompt) or input()"),
    "colours": COLOURED_IO + edit_main("input(prompt)", "ask(prompt)"),
    "randint": edit_main("new_die_val()", "random.randint(1, 6)"),
    "two sources of dice": edit_main("d = [new_die_val(), ", "d = [random.randint(1, 6), "),
    "exit": MAIN + "    print('Goodbye')\n    exit()\n",
    "sleep": "from time import sleep as pause\n"
    + edit_main(LOOP, LOOP + "            pause(99)\n"),
    "scored twice": edit_main("lost += score == -1", f"lost += {SCORING} == -1"),
    "rolled first": edit_main(DICE, TAKE_ROLL, LOOP, ROLL_FIRST + LOOP),
    "rolled first, scored twice": edit_main(
        DICE, TAKE_ROLL, LOOP, ROLL_FIRST + LOOP, "+= score == -1", f"+= {SCORING} == -1"
    ),
    "five spare dice": edit_main(LOOP, SPARE_DICE + LOOP),
    "five spare draws": edit_main(LOOP, SPARE_DICE + LOOP, "new_die_val()", "random.randint(1, 6)"),
    "five spare dice, inline": edit_code(
        INLINE_MAIN,
        "ties = 0\n",
        "ties = 0\n" + SPARE_DICE,
        "new_die_val()",
        "random.randint(1, 6)",
    ),
    "spare die in each battle": edit_main(DICE, DICE + "            new_die_val()\n"),
    "nested calls": edit_main("biggest_die(*a)", "biggest_die(biggest_die(a[0], a[1]), a[2])"),
    "sorted, then two dice": edit_main("second_die(*a)", "second_die(*sorted(a)[1:])"),
    "third die of 1": edit_main("second_die(*d)", "second_die(*d, 1)"),
    "simulator": BY_SIMULATOR,
}


@pytest.mark.parametrize("label", CORRECT_PROGRAMS)
def test_correct_program_passes(label):
    feedback = check_code(CORRECT_PROGRAMS[label])
    assert feedback.passed, str(feedback)
    assert "seed" not in str(feedback)


@pytest.mark.parametrize("die", ["new_die_val()", "random.getrandbits(30) % 6 + 1"])
def test_seed_at_the_top_passes_with_a_remark(die):
    code = edit_main("    prompt =", "    random.seed(3)\n    prompt =", "new_die_val()", die)
    feedback = check_code(code)
    assert feedback.passed
    assert "same dice every time it starts" in str(feedback)


@pytest.mark.parametrize(
    ("code", "phrase"),
    [
        (edit_main("100 * k / n", "100 * k // n"), "divide with //"),
        (edit_main("100 * k / n", "k // n * 100.0"), "divide with //"),
        (edit_main("100 * k / n", "round(100 * k / n, 2)"), "rounded"),
        (edit_main("100 * k / n", "k / n"), "add up to 1."),
        (edit_main(" + tied", ""), "lose in a tie"),
        (edit_main("lost + tied", "lost"), "lose in a tie"),
        (edit_main("2 * won", "2*lost", "2 * lost", "2*won"), "who loses armies"),
        (edit_main(ZEROS, "", "    while", ZEROS[4:] + "    while"), "start from zero"),
        (edit_main("range(n)", "range(1, n)"), "for 1 battle, and it fought 0"),
        (edit_main("range(n)", "range(n + 1)"), "for 1 battle, and it fought 2"),
        (edit_main("range(n)", "range(20)"), "it fought 20"),
        (edit_main(ZEROS, ZEROS + "        n = 20\n"), "it fought 20"),
        (edit_main(" + tied", "", "100 * k / n", "100 * k // n"), "lose in a tie"),
        (edit_main("they tie", "They tie"), "has a capital T"),
        (
            edit_main("to exit ", "to exit: ", " + tied", ""),
            "failed, because it reports wrong losses",
        ),
        (
            edit_main("2 * won", "2.0 * won"),
            "loses 2.0 armies   <-- expected: defender loses 2 armies",
        ),
        (edit_main("second_die(*a)", "second_die(*a[:2])"), "    second_die(1, 5)\n"),
        (
            edit_main(
                "won += score == 1",
                "won += score == -1",
                "lost += score == -1",
                "lost += score == 1",
            ),
            "a win for the attacker",
        ),
        (MAIN + "    print('they tie 0.0 percent of the battles')", "report after -1"),
        (edit_main(LOSSES, "", ASK_AGAIN, LOSSES + ASK_AGAIN), "each line once, in order"),
        (
            edit_main(
                "    n = int(input(prompt))\n    while n != -1:",
                "    n = int(input(prompt))\n    while True:",
                ASK_AGAIN,
                ASK_AGAIN + "        if n == -1: break\n",
            ),
            "after -1",
        ),
        (
            wrap_in_bare_except(edit_main(ASK_AGAIN, ASK_AGAIN + "        if n == -1: exit()\n")),
            "asked again after -1",
        ),
        (
            wrap_in_bare_except(edit_main("range(n)", "range(nn)")),
            "1   <-- it fought no battles\n    No",
        ),
        (BY_SIMULATOR.replace("{100 * k / n}", "{100 * k / n:.0f}"), "look rounded"),
        (edit_main(ZEROS, "", LOOP, LOOP + "    " + ZEROS), "Of the 2 battles it fought"),
        (edit_main(ZEROS, ""), "first value inside the function"),
        (
            edit_main("        print(", "            print(", "  for who", "      for who"),
            "indented",
        ),
        (edit_main(ASK_AGAIN, "        input(prompt)\n"), "the first count every time"),
        (edit_main("int(input(prompt))", "input(prompt)"), "is text"),
        (
            edit_main(DICE, "", LOOP, DICE.replace(" " * 12, " " * 8) + LOOP),
            "inside the counted loop",
        ),
        (edit_main(ZEROS, ZEROS + "        random.seed(1)\n"), "random.seed(1) on line 7"),
        (edit_main("new_die_val()", "random.randrange(1, 6)"), "Wrong odds"),
        ("def new_die_val():\n    return random.randrange(1, 6)\n" + MAIN, "uses new_die_val"),
        ("def second_die(*dice):\n    return min(dice)\n" + MAIN, "uses second_die"),
        (edit_main(LOOP, LOOP + "            random.seed(1)\n"), "only 1 different roll"),
        (
            edit_main(
                ZEROS, ZEROS + "        random.seed(1)\n", "new_die_val()", "random.randint(1, 6)"
            ),
            "only 1 different roll",
        ),
        (edit_main("defender loses", "Defender loses"), "Defender loses"),
        (edit_main("to exit ", "to exit: "), "The prompt is wrong"),
        (edit_main("while n", "if n"), "without waiting for -1"),
        (
            edit_main("n != -1:", "True:", LOOP, "        n = abs(n)\n" + LOOP),
            "asked again after -1",
        ),
        (edit_main("int(input(prompt))", "input(prompt)"), "for i in range(n):"),
        (edit_main(ASK_AGAIN, "        exit()\n"), "Called exit()"),
        ("def main():\n    print('hello')", "never asked"),
    ],
    ids=lambda text: "" if "def " in text else text,
)
def test_feedback_names_the_mistake(code, phrase):
    feedback = check_code(code)
    assert not feedback.passed
    assert phrase in str(feedback)


@pytest.mark.parametrize("code", [MAIN, BY_SIMULATOR], ids=["loop", "simulator"])
def test_wrong_divisor_gets_no_hint(code):
    feedback = check_code(edit_code(code, "k / n", "k / -1"))
    assert feedback.verdict == "Wrong output"
    assert_fails_without_hint(feedback)


def test_each_of_three_mistakes_has_its_own_failure_and_hint():
    code = edit_main(
        ASK_AGAIN,
        "",
        "100 * k / n",
        "k / n",
        "(biggest_die(*a), second_die(*a), ",
        "(second_die(*a), biggest_die(*a), ",
    )
    result = check_program(Call(define_function(code), "main"))
    loop, dice, percents = [explain_failure(failure).failure for failure in result.failures]
    assert "What in the loop should change n?" in loop.hint
    assert loop.location.line == 5
    assert "should be battle_score(5, 4, 4, 2)" in dice.details
    assert not dice.hint
    assert "What should percentages add up to?" in percents.hint
    assert percents.location is None
    failed_criteria = {Criterion.REPEATS, Criterion.DICE, Criterion.PERCENTS}
    assert result.passed_criteria == set(PROGRAM_CRITERIA) - failed_criteria


@pytest.mark.parametrize(
    ("formula", "edits"),
    [
        ("1 - (a > c) - (b > d)", ["won += score == 1", "won += score < 0", "== -1", "> 0"]),
        ("(a > c) + (b > d)", ["score == 1", "score > 1", "== 0", "== 1", "== -1", "< 1"]),
    ],
    ids=["other sign", "pairs won"],
)
def test_program_that_fits_its_own_scale_of_scores_meets_every_criterion(formula, edits):
    utility = f"def battle_score(a, b, c, d):\n    return {formula}\n"
    result = check_program(Call(define_function(utility + edit_main(*edits)), "main"))
    assert result.passed_criteria == set(PROGRAM_CRITERIA)


def test_argument_that_is_no_die_on_rare_dice_is_found():
    feedback = check_code(edit_main("second_die(*a)", "second_die(*a) * (min(a) < 6)"))
    assert "It called battle_score(6, 0, 1, 1)" in str(feedback)


def test_fault_at_three_sixes_in_the_arguments_is_found():
    feedback = check_code(edit_main("second_die(*a)", "second_die(*a) - (min(a) == 6)"))
    assert "the attacker had 6, 6, 6" in str(feedback)


@pytest.mark.parametrize("die", ["random.randint(1, 6)", "new_die_val()"])
@pytest.mark.parametrize(
    "banner",
    ["random.randint(0, 2)", "random.choice('abcdef')", "random.random()", "new_die_val()"],
)
@pytest.mark.parametrize("anchor", ["        ties = 0\n", '        print("defender loses'])
def test_random_banner_hides_no_rare_fault(die, banner, anchor):
    code = INLINE_MAIN.replace("random.randint(1, 6)", die)
    banner = banner.replace("new_die_val()", die)
    code = edit_code(code, anchor, f"        print({banner})\n{anchor}")
    assert check_code(code).passed
    feedback = check_code(edit_code(code, *RARE_FAULT))
    assert not feedback.passed
    assert "read its dice as" in str(feedback), str(feedback)


@pytest.mark.parametrize("die", ["random.randint(1, 6)", "6 - int(random.random() * 6)"])
def test_dice_rolled_in_batches_are_followed(die):
    batches = f"""\
        attacks = [[{die} for _ in range(3)] for _ in range(battles)]
        defences = [[{die} for _ in range(2)] for _ in range(battles)]
        for attack, defence in zip(attacks, defences):
"""
    start = INLINE_MAIN.index("        for i")
    end = INLINE_MAIN.index("            attack.sort")
    code = INLINE_MAIN[:start] + batches + INLINE_MAIN[end:]
    assert check_code(code).passed
    assert not check_code(edit_code(code, *RARE_FAULT)).passed


def test_die_function_is_followed_whatever_its_source():
    die = "import secrets\ndef new_die_val():\n    return secrets.randbelow(6) + 1\n"
    assert check_code(die + MAIN).passed
    assert "lose in a tie" in str(check_code(die + edit_main(" + tied", "")))


def test_die_that_draws_until_it_gets_a_valid_face_still_ends():
    die = """\
def new_die_val():
    while (face := int(random.random() * 8) + 1) > 6:
        pass
    return face
"""
    assert check_code(die + MAIN).passed


@pytest.mark.parametrize("name", ["main", "invade"])
def test_unobservable_dice_are_judged_by_the_odds(name):
    die = "import os\ndef draw(sides):\n    return int.from_bytes(os.urandom(8)) % sides + 1\n"
    helpers = edit_code(LESSON_HELPERS, "new_die_val()", "draw(SIDES)")
    code = f"{die}{helpers}\n{SOLUTIONS[name]}"
    assert check_code(code, SIDES=6).passed
    assert check_code(code, SIDES=3).verdict == "Wrong odds"


@pytest.mark.parametrize(
    "selection",
    [
        "a[0] = max(a[0], new_die_val())",
        "d = sorted([*d, new_die_val()])[1:]",
        "while d[0] == 1: d[0] = new_die_val()",
    ],
)
def test_choosing_among_extra_dice_fails_the_odds(selection):
    feedback = check_code(edit_main(DICE, f"{DICE}            {selection}\n"))
    assert feedback.verdict == "Wrong odds"
    assert "✗ 5." in str(feedback)


def test_unused_die_in_every_battle_passes():
    assert check_code(edit_main(DICE, f"{DICE}            new_die_val()\n")).passed


def test_rolling_all_dice_first_and_scoring_each_battle_twice_passes():
    code = edit_main(LOOP, ROLL_FIRST + LOOP, DICE, TAKE_ROLL)
    code = edit_code(code, "lost += score", f"lost += {SCORING}")
    assert check_code(code).passed
