"""Correct programs in several styles, and helpers for editing and checking them."""

import re
import textwrap

from riskbattle import check
from tests.student_code import define_function

PROMPT_TEXT = "Enter the number of battles to simulate, or -1 to exit"
STEP_SYMBOL = re.compile(r"^(.) \d\. ", re.MULTILINE)  # as in "✓ 2. -1 ends it: passed"

ASK_AGAIN = "        battles = int(input(PROMPT))\n"
TOTALS = """\
        attacker_wins = 0
        defender_wins = 0
        ties = 0
"""
REPORT = """\
        print("defender loses", 2 * attacker_wins + ties, "armies")
        print("attacker loses", 2 * defender_wins + ties, "armies")
        print("the attacker wins", 100 * attacker_wins / battles, "percent of the battles")
        print("the defender wins", 100 * defender_wins / battles, "percent of the battles")
        print("they tie", 100 * ties / battles, "percent of the battles")
"""
START = """\
def main():
    battles = int(input(PROMPT))
    while battles != -1:
"""

# The assignment's own design: the four utilities are called inside the counted loop.
UTILITIES_MAIN = f"""\
{START}{TOTALS}\
        for i in range(battles):
            a1, a2, a3 = new_die_val(), new_die_val(), new_die_val()
            d1, d2 = new_die_val(), new_die_val()
            attacker_high = biggest_die(a1, a2, a3)
            attacker_second = second_die(a1, a2, a3)
            defender_high = biggest_die(d1, d2)
            defender_second = second_die(d1, d2)
            score = battle_score(attacker_high, attacker_second, defender_high, defender_second)
            if score == 1:
                attacker_wins += 1
            elif score == -1:
                defender_wins += 1
            else:
                ties += 1
{REPORT}{ASK_AGAIN}"""

# No utility is called, and the defender rolls first.
INLINE_MAIN = f"""\
{START}{TOTALS}\
        for i in range(battles):
            defence = [random.randint(1, 6), random.randint(1, 6)]
            attack = [random.randint(1, 6), random.randint(1, 6), random.randint(1, 6)]
            attack.sort()
            defence.sort()
            if attack[2] > defence[1] and attack[1] > defence[0]:
                attacker_wins = attacker_wins + 1
            elif attack[2] <= defence[1] and attack[1] <= defence[0]:
                defender_wins = defender_wins + 1
            else:
                ties = ties + 1
{REPORT}{ASK_AGAIN}"""

# One input(), a break, a list of scores and f-strings.
BREAK_MAIN = """\
def main():
    while True:
        battles = int(input(PROMPT))
        if battles == -1:
            break
        scores = []
        while len(scores) < battles:
            scores.append(one_battle())
        attacker_wins = scores.count(1)
        defender_wins = scores.count(-1)
        ties = scores.count(0)
        print(f"defender loses {2 * attacker_wins + ties} armies")
        print(f"attacker loses {2 * defender_wins + ties} armies")
        print(f"the attacker wins {100 * attacker_wins / battles} percent of the battles")
        print(f"the defender wins {100 * defender_wins / battles} percent of the battles")
        print(f"they tie {100 * ties / battles} percent of the battles")
"""


def edit_code(code, *edits):
    """Return `code` with each old text in `edits` replaced by the new text that follows it."""
    for old, new in zip(edits[::2], edits[1::2], strict=True):
        assert old in code, old
        code = code.replace(old, new)
    return code


def check_code(code, **names):
    """Return the feedback on the last function that `code` defines."""
    return check(define_function(textwrap.dedent(code), **names))


def assert_fails(feedback, verdict, phrases):
    """Assert that `feedback` has failed with `verdict`, and has each of `phrases`."""
    assert not feedback.passed
    assert feedback.verdict == verdict, str(feedback)
    for phrase in phrases:
        assert phrase in str(feedback)


def assert_fails_without_hint(feedback):
    assert not feedback.passed
    assert "Hint" not in str(feedback)


def shorten_id(value):
    """Return a test id for a parameter: the end of a string, without line breaks."""
    if not isinstance(value, str):
        return None
    return " ".join(value.split())[-40:]


def read_symbols(feedback):
    """Return the symbols of the checklist's six steps, such as "✓✓✓✗○○"."""
    return "".join(STEP_SYMBOL.findall(str(feedback)))
