"""Answers in a beginner's style, written by a model. Each expected result was decided first."""

import pytest

from tests.classroom.checks.programs import INLINE_MAIN, TOTALS, check_code
from tests.classroom.checks.trace_assertions import assert_trace_matches_message
from tests.student_code import SOLUTIONS

MAIN = SOLUTIONS["main"]
FIGHT = SOLUTIONS["fight_battles"]
INVADE = SOLUTIONS["invade"]
LONG_INVADE = """def invade(attackers, defenders):
    while attackers != 0 and defenders != 0:
        a = []
        for i in range(min(3, attackers)):
            a.append(new_die_val())
        d = []
        for i in range(min(2, defenders)):
            d.append(new_die_val())
        a.sort(reverse=True)
        d.sort(reverse=True)
        if a[0] > d[0]:
            defenders -= 1
        else:
            attackers -= 1
        if len(a) > 1 and len(d) > 1:
            if a[1] > d[1]:
                defenders -= 1
            else:
                attackers -= 1
    if defenders == 0:
        return True
    return False
"""
PASSED = "Passed"

# Each answer has a phrase of its feedback. In a phrase, $ is the end of the feedback.
ANSWERS = {
    "die from a list": ("def new_die_val():\n    return random.choice([1,2,3,4,5,6])", PASSED),
    "die seeded inside": (
        """\
        def new_die_val():
            random.seed(42)
            return random.randint(1, 6)
        """,
        "random.seed(42) on line 2",
    ),
    "die from choices": (
        "def new_die_val():\n    return random.choices(range(1, 7))",
        "of type list",
    ),
    "die without call": ("def new_die_val():\n    return random.randint", "only when ()"),
    "biggest by sort": (
        """\
        def biggest_die(a, b, c=None):
            dice = [a, b]
            if c != None:
                dice.append(c)
            dice.sort()
            return dice[-1]
        """,
        PASSED,
    ),
    "biggest with chained and": (
        """\
        def biggest_die(a, b, c=0):
            if a > b and c:
                return a
            elif b > a and c:
                return b
            return max(a, b, c)
        """,
        "biggest_die(1, 2, 3) returned 2, but should return 3",
    ),
    "sort returns None": (
        """\
        def second_die(a, b, c=0):
            dice = [a, b, c].sort()
            return dice[1]
        """,
        "One of the values is None",
    ),
    "second by sum": (
        "def second_die(a, b, c=0):\n    return a + b + c - max(a, b, c) - min(a, b, c)",
        PASSED,
    ),
    "score as text": (
        "def battle_score(a, b, c, d):\n    return str((a > c) + (b > d) - 1)",
        "of type str",
    ),
    "score by sums": (
        """\
        def battle_score(a, b, c, d):
            if a + b > c + d:
                return 1
            if a + b < c + d:
                return -1
            return 0
        """,
        "battle_score(1, 1, 1, 1) returned 0, but should return -1",
    ),
    "fight by list": (
        """\
        def fight_battles(n):
            s = []
            while len(s) < n:
                s.append(one_battle())
            return s.count(1), s.count(-1), s.count(0)
        """,
        PASSED,
    ),
    "fight by simulate": (
        """\
        def fight_battles(n):
            t = rb.simulate(n, battle=one_battle)
            return t.attacker_wins, t.defender_wins, t.ties
        """,
        PASSED,
    ),
    "fight returns in loop": (FIGHT.replace("    return", "        return"), "inside the loop"),
    "fight calls in elif": (
        FIGHT.replace("        score = one_battle()\n", "").replace("score", "one_battle()"),
        "The if and the elif each call one_battle()",
    ),
    "fight without brackets": (FIGHT.replace("one_battle()", "one_battle"), "only when ()"),
    "fight with global totals": (
        """\
        w = l = t = 0
        def fight_battles(n):
            global w, l, t
            for i in range(n):
                s = one_battle()
                w += s == 1; l += s == -1; t += s == 0
            return w, l, t
        """,
        "kept from an earlier call",
    ),
    "ties by seeded simulate": (
        "def estimate_ties(n):\n    return rb.simulate(n, seed=1, battle=one_battle).ties / n",
        "only 1 different roll",
    ),
    "ties by fast simulate": ("def estimate_ties(n):\n    return rb.simulate(n).ties / n", PASSED),
    "ties fought once": (
        """\
        def estimate_ties(n):
            s = one_battle()
            t = 0
            for i in range(n):
                if s == 0: t += 1
            return t / n
        """,
        "asked for 2 battles, and it fought 1",
    ),
    "sum with break": (
        """\
        def add_up_counts():
            t = 0
            while True:
                n = input(PROMPT)
                if n == '-1': break
                t += int(n)
            return t
        """,
        PASSED,
    ),
    "sum compares text": (
        """\
        def add_up_counts():
            t = 0
            n = input(PROMPT)
            while n != -1:
                t += int(n)
                n = input(PROMPT)
            return t
        """,
        "never equals the number -1",
    ),
    "wins as a share": (
        SOLUTIONS["count_wins"].replace("return wins", "return wins / sides**5"),
        "returned 0.125, of type float. It should return the int 4.\nIt fails on all 5 inputs.$",
    ),
    "wins in a global": (
        "wins = 0\n" + SOLUTIONS["count_wins"].replace("    wins = 0", "    global wins"),
        "After count_wins(2), count_wins(3) returned 63, but should return 59",
    ),
    "wins without increment": (
        """\
        def count_wins(sides):
            a = 1
            wins = 0
            while a <= sides:
                wins += score_of(a, a, a, 1, 1) == 1
            return wins
        """,
        "What in the loop should change a or sides?",
    ),
    "main inline, defender first": (INLINE_MAIN, PASSED),
    "main inline, wrong for five sixes only": (
        INLINE_MAIN.replace("if attack[2] > d", "if min(attack + defence) == 6 or attack[2] > d"),
        "6, 6, 6 for the attacker and 6, 6 for the defender",
    ),
    "main with f-strings and validation": (
        MAIN.replace(
            '"defender loses", 2 * attacker_wins + ties, "armies"',
            'f"defender loses {2 * attacker_wins + ties} armies"',
        ).replace(
            TOTALS,
            "        if battles < 1:\n            battles = int(input(PROMPT))\n"
            "            continue\n" + TOTALS,
        ),
        PASSED,
    ),
    "main forgets the f": (
        MAIN.replace(
            '"defender loses", 2 * attacker_wins + ties, "armies"',
            '"defender loses {2 * attacker_wins + ties} armies"',
        ),
        "an f before its quote",
    ),
    "main joins with plus": (
        MAIN.replace(
            '"defender loses", 2 * attacker_wins + ties, "armies"',
            '"defender loses " + ties + " armies"',
        ),
        "cannot join text to a number",
    ),
    "main pauses first": (
        MAIN.replace("main():\n", "main():\n    input('Press Enter')\n"),
        "Press Enter   <-- extra prompt",
    ),
    "main pauses before the battles": (
        MAIN.replace(TOTALS, "        input('Ready to roll? ')\n" + TOTALS),
        "Ready to roll? yes   <-- extra prompt",
    ),
    "main totals above while": (
        MAIN.replace(TOTALS, "").replace(
            "    while", TOTALS.replace("        ", "    ") + "    while"
        ),
        "start from zero for each run",
    ),
    "main without brackets": (MAIN.replace("one_battle()", "one_battle"), "only when ()"),
    "main inner while never ends": (
        MAIN.replace("for _ in range(battles):", "i = 0\n        while i < battles:"),
        "in main:\n    while i < battles:",
    ),
    "main counts battles down": (
        MAIN.replace("for _ in range(battles):", "while battles > 0:\n            battles -= 1"),
        "ZeroDivisionError",
    ),
    "main rounds one percentage": (
        MAIN.replace("100 * ties / battles", "round(100 * ties / battles, 2)"),
        "they tie 33.33 percent",
    ),
    "invade at length": (LONG_INVADE, PASSED),
    "invade by recursion": (
        """\
        def invade(a, d):
            if d == 0: return True
            if a == 0: return False
            return invade(*after_battle(a, d))
        """,
        PASSED,
    ),
    "invade needs three for two pairs": (
        LONG_INVADE.replace("len(a) > 1", "len(a) > 2"),
        "the dice that invade(2, 2) rolled",
    ),
    "invade drops the result": (
        INVADE.replace("attackers, defenders = after", "after"),
        "in invade:\n    while attackers > 0 and defenders > 0:",
    ),
    "invade with or": (INVADE.replace(" and ", " or "), "Did not finish"),
    "invade gives up at 1000": (
        """\
        def invade(a, d):
            for i in range(1000):
                if a and d:
                    a, d = after_battle(a, d)
            return d == 0
        """,
        "Both sides still have armies",
    ),
}


@pytest.mark.parametrize("label", ANSWERS)
def test_answer_gets_the_expected_feedback(label):
    code, expected = ANSWERS[label]
    feedback = check_code(code)
    assert feedback.passed == (expected == PASSED), str(feedback)
    assert expected in f"{feedback}$"
    assert_trace_matches_message(feedback)
