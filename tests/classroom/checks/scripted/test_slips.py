"""Feedback on generated slips must be true. A plain run with no monitor is the reference.

RISKBATTLE_MUTANTS=all tries every slip, in place of a seeded sample.
"""

import os
import random
import re
import traceback
from itertools import chain, count, groupby
from types import SimpleNamespace
from typing import NamedTuple

import pytest

from tests.classroom.checks.programs import (
    BREAK_MAIN,
    INLINE_MAIN,
    PROMPT_TEXT,
    UTILITIES_MAIN,
    check_code,
    read_symbols,
)
from tests.classroom.checks.slips import list_slips
from tests.student_code import define_function

PROGRAMS = {"utilities": UTILITIES_MAIN, "inline": INLINE_MAIN, "break": BREAK_MAIN}
SAMPLE_SIZE = 2  # of each kind of slip, in each program
MAX_EVENT_COUNT = 50_000  # of dice and prints, after which a plain run is taken to be endless
LONG_INPUT = [13, 1, 200, 2, -1]
LONG_RUN_DICE = random.Random(2).choices(range(1, 7), k=2_000)
EXPECTED_FIGURE = re.compile(r"expected: \D*([\d.]+) (armies|percent)")  # "... loses 2 armies"
CITED_LINE = re.compile(r"Your line (\d+)")


class PlainRun(NamedTuple):
    lines: list[str]  # as a terminal shows them
    exception: BaseException | None


class RunStopped(Exception):
    """The program is endless, or asked for more input than there is."""


def run_plainly(code, input_lines, dice):
    """Run `code` without the checker, on those `input_lines` and `dice`."""
    lines = []
    remaining_input = list(input_lines)
    remaining_dice = chain(dice, [1] * MAX_EVENT_COUNT)
    event_numbers = count()

    def count_event():
        if next(event_numbers) > MAX_EVENT_COUNT:
            raise RunStopped

    def read_line(prompt):
        if not remaining_input:
            lines.append(prompt.rstrip())
            raise RunStopped
        lines.append(f"{prompt}{remaining_input[0]}")
        return str(remaining_input.pop(0))

    def print_line(*words):
        count_event()
        lines.append(" ".join(map(str, words)))

    def roll_die(low=1, high=6):
        count_event()
        if (low, high) != (1, 6):
            return random.randint(low, high)  # each slip in these arguments makes it raise
        return next(remaining_dice)

    def count_values(values):
        count_event()  # a loop on len() may neither roll nor print
        return len(values)

    main = define_function(
        code,
        input=read_line,
        print=print_line,
        new_die_val=roll_die,
        random=SimpleNamespace(randint=roll_die),
        len=count_values,
    )
    try:
        main()
    except Exception as exception:
        return PlainRun(lines, exception)
    return PlainRun(lines, None)


def sample_slips(code):
    slips = list_slips(code)
    if os.environ.get("RISKBATTLE_MUTANTS"):
        return slips
    sample = []
    for _, group in groupby(sorted(slips), key=lambda slip: slip.kind):
        same_kind = list(group)
        sample += random.Random(1).sample(same_kind, min(SAMPLE_SIZE, len(same_kind)))
    return sample


def assert_transcript_is_true(failure, plain_run):
    """Assert that the transcript's lines come in the plain run, in the same order."""
    remaining_lines = iter(plain_run.lines)
    for row in failure.transcript.rows:
        if not row.remark:
            assert row.text + row.typed_text in remaining_lines


def assert_expected_figure_is_possible(failure):
    battle_count = None
    for row in failure.transcript.rows:
        if match := EXPECTED_FIGURE.match(row.note):
            figure = float(match[1])
            if match[2] == "armies":
                assert figure in range(2 * battle_count + 1)
            else:
                total = figure * battle_count / 100
                assert round(total, 6) in range(battle_count + 1)
        if row.text.startswith(PROMPT_TEXT) and row.typed_text:
            battle_count = int(row.typed_text)


def assert_cited_line_is_pythons(failure, plain_run, code):
    cited_line = int(CITED_LINE.search(failure.details)[1])
    if isinstance(plain_run.exception, RunStopped):
        assert code.splitlines()[cited_line - 1].strip().startswith("while ")
        return
    assert type(failure.result.exception) is type(plain_run.exception)
    frames = traceback.extract_tb(plain_run.exception.__traceback__)
    cell_frames = [frame for frame in frames if frame.filename.startswith("<cell")]
    assert cited_line == cell_frames[-1].lineno


def is_relocated(slip, *words):
    """Return whether `slip` moves or removes a line that has one of `words`."""
    is_relocation = slip.kind in ("moved", "indented", "dedented", "deleted")
    return is_relocation and any(word in slip.line for word in words)


def changes_name(slip, word):
    return is_relocated(slip, word) or (slip.kind == "misspelt" and word in slip.line)


# For each hint, by some of its words: whether a slip is one that the hint describes.
HINT_CONDITIONS = {
    "Nothing has that name": lambda slip: slip.kind == "misspelt" or is_relocated(slip, " = "),
    "has no value when this line runs": lambda slip: slip.kind not in ("quoted", "swapped"),
    "Remove the quotes": lambda slip: slip.kind == "quoted" and "= -1" in slip.line,
    "cannot join text": lambda slip: slip.kind == "quoted",
    "is text, where a number": lambda slip: slip.kind == "quoted",
    "has the same values": lambda slip: is_relocated(slip, "input(", ".append("),
    "uses the first count": lambda slip: changes_name(slip, "input("),
    "after the next prompt": lambda slip: is_relocated(slip, "print(", "input("),
    "only after -1 is typed": lambda slip: is_relocated(slip, "print("),
    "once for each battle": lambda slip: is_relocated(slip, "print("),
    "start from zero": lambda slip: is_relocated(slip, "= 0", "= []"),
    "leave out the ties": lambda slip: "ties" in slip.line or "else" in slip.line,
    "Roll them inside": lambda slip: is_relocated(slip, "new_die_val", "randint"),
}


def assert_hint_describes_slip(hint, slip):
    [condition] = [condition for words, condition in HINT_CONDITIONS.items() if words in hint]
    assert condition(slip)


def assert_feedback_is_true(slip, feedback, correct_run):
    long_run = run_plainly(slip.code, LONG_INPUT, LONG_RUN_DICE)
    if feedback.passed:
        assert long_run.exception is None
        assert len(long_run.lines) == len(correct_run.lines)
        return
    assert long_run != correct_run or run_plainly(slip.code, [-1], []).lines != [
        f"{PROMPT_TEXT} -1"
    ]
    [failure] = feedback.failures
    if failure.hint:
        assert_hint_describes_slip(failure.hint, slip)
    if failure.call is None:  # the odds are wrong, which no one run shows
        return
    plain_run = run_plainly(slip.code, failure.call.input_lines, failure.call.dice)
    assert_transcript_is_true(failure, plain_run)
    assert_expected_figure_is_possible(failure)
    if failure.is_exception:
        assert_cited_line_is_pythons(failure, plain_run, slip.code)
    if slip.kind != "moved":  # a moved line is missing in one place and misplaced in another
        assert read_symbols(feedback).count("✗") == 1


@pytest.mark.parametrize("style", PROGRAMS)
def test_feedback_on_each_slip_is_true(style, subtests):
    code = PROGRAMS[style]
    assert check_code(code).passed
    correct_run = run_plainly(code, LONG_INPUT, LONG_RUN_DICE)
    slips = sample_slips(code)
    assert len({slip.kind for slip in slips}) >= 6
    for slip in slips:
        feedback = check_code(slip.code)
        with subtests.test(slip.kind, line=slip.line):
            print(slip.code, feedback, sep="\n")
            assert_feedback_is_true(slip, feedback, correct_run)
