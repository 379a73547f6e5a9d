import pytest

from riskbattle import check
from tests.student_code import MAIN, define_function

ASK_AGAIN = "        n = int(input(prompt))\n"
LOOP = "        for i in range(n):\n"
ZEROS = "        won = lost = tied = 0\n"
DICE = MAIN[MAIN.index("            a = [") : MAIN.index("            score =")]
LOSSES = MAIN[MAIN.index('        print("defender') : MAIN.index("        for who")]
SCORING = "battle_score(biggest_die(*a), second_die(*a), biggest_die(*d), second_die(*d))"
ROLL_FIRST = "        rolls = [[new_die_val() for _ in range(5)] for _ in range(n)]\n"
BY_SIMULATOR = (
    MAIN[: MAIN.index(ZEROS)]
    + "        won, lost, tied = __import__('riskbattle').simulate(n).frequencies\n"
    + MAIN[MAIN.index(LOSSES) :].replace("who, 100 * k / n,", 'f"{who} {100 * k / n}",')
)


def wrap_in_bare_except(code):
    return code.replace("def main", "def go") + (
        "def main():\n    while True:\n        try: return go()\n        except: print('No')"
    )


def edit_main(*edits):
    code = MAIN
    for old, new in zip(edits[::2], edits[1::2], strict=True):
        assert old in code
        code = code.replace(old, new)
    return code


@pytest.mark.parametrize(
    "code",
    [
        MAIN,
        edit_main("100 * k / n", "k / n * 100"),
        edit_main(LOOP, LOOP + "            print('fighting battle', i)\n"),
        edit_main(LOOP, LOOP + "            print('defender loses 2 armies')\n"),
        edit_main(ASK_AGAIN, "        print()\n" + ASK_AGAIN),
        "import sys\n"
        + edit_main("input(prompt)", "print(prompt, end='') or sys.stdin.readline()"),
        edit_main("new_die_val()", "random.randint(1, 6)"),
        MAIN + "    print('Goodbye')\n    exit()\n",
        "from time import sleep as pause\n" + edit_main(LOOP, LOOP + "            pause(99)\n"),
        edit_main("lost += score == -1", "lost += " + SCORING + " == -1"),
        edit_main(DICE, "            *a, d1, d2 = rolls[i]; d = d1, d2\n", LOOP, ROLL_FIRST + LOOP),
        BY_SIMULATOR,
    ],
    ids=lambda code: "",
)
def test_correct_program_passes(code):
    feedback = check(define_function(code))
    assert feedback.passed, str(feedback)
    assert "seed" not in str(feedback)


def test_a_seed_at_the_top_passes_with_a_remark():
    feedback = check(define_function(edit_main("    prompt =", "    random.seed(3)\n    prompt =")))
    assert feedback.passed and "same dice every time it starts" in str(feedback)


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
        (edit_main(" + tied", "", "100 * k / n", "100 * k // n"), "divide with //"),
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
    feedback = check(define_function(code))
    assert not feedback.passed
    assert phrase in str(feedback)


def test_wrong_divisor_gets_no_hint():
    for code in MAIN, BY_SIMULATOR:
        feedback = check(define_function(code.replace("k / n", "k / -1")))
        assert feedback.verdict == "Wrong output" and "Hint" not in str(feedback)
