"""The parts that time the checking, recording and simulation of a student's code."""

from collections.abc import Callable
from functools import partial

import riskbattle as rb
from benchmark.timing import Peer, time_job
from riskbattle.widgets import StepThrough
from tests.student_code import LESSON_HELPERS, MAIN, SOLUTIONS, UTILITY_NAMES, define_function

UTILITIES_SOURCE = "\n".join(SOLUTIONS[name] for name in UTILITY_NAMES)
OWN_UTILITIES_SOURCE = f"{UTILITIES_SOURCE}\n{LESSON_HELPERS}\n"

# An endless loop whose iterations get slower, because its body makes a list grow.
GROWING_LOOP_TEMPLATE = """
def count_wins(n):
    rolls = []
    while True:
        {body}
"""
COPYING_BODY = "rolls = rolls + [n]"
PRINTING_BODY = "rolls.append(n); print(rolls)"
SUMMING_BODY = "rolls.append(sum(rolls) % 6)"


def time_checks() -> None:
    """Time `check` on right answers, wrong answers and endless loops, then StepThrough."""
    for name, source in SOLUTIONS.items():
        function = define_function(source)
        time_job(f"check({name}), the lesson's solution", partial(rb.check, function))

    for label, source in _create_costly_answers().items():
        function = define_function(source)
        time_job(f"check, {label}", partial(rb.check, function), round_count=3)

    exercise = rb.Exercise([(1,)], abs)
    for body in COPYING_BODY, PRINTING_BODY, SUMMING_BODY:
        function = define_function(GROWING_LOOP_TEMPLATE.format(body=body))
        time_job(f"check, endless: {body}", partial(rb.check, function), round_count=3)
        if body != SUMMING_BODY:
            job = partial(rb.check, function, exercise)
            time_job("  the same in an Exercise", job, round_count=3)

    main = define_function(SOLUTIONS["main"])
    for battle_count in 2, 10**6:
        job = partial(StepThrough, main, typed=[battle_count, -1])
        time_job(f"StepThrough(main), {battle_count:,} typed", job)


def time_student_battles() -> None:
    """Time `simulate` and `convergence` with `battle=`, beside a plain loop of the same calls."""
    battles_by_label = {
        "package": _define_one_battle(utilities_source=""),
        "own": _define_one_battle(OWN_UTILITIES_SOURCE),
    }
    for label, battle in battles_by_label.items():
        for battle_count in 777, 345_678:
            peer = Peer("plain_loop", partial(_list_scores, battle, battle_count))
            for function in rb.simulate, rb.convergence:
                time_job(
                    f"{function.__name__}({battle_count:,}, battle=...), {label} utilities",
                    partial(function, battle_count, battle=battle),
                    peer,
                )


def _create_costly_answers() -> dict[str, str]:
    """Return the source of answers that take longer to check than a solution, by label."""
    invade = SOLUTIONS["invade"]
    own_dice = "random.getrandbits(30) % 6 + 1"
    main_without_second_prompt = MAIN[: MAIN.rindex("        n = int(")]
    return {
        "main over the student's own utilities": OWN_UTILITIES_SOURCE + SOLUTIONS["main"],
        "main that leaves out the ties": _replace_text(MAIN, " + tied", ""),
        "main whose dice cannot be followed": _replace_text(MAIN, "new_die_val()", own_dice),
        "invade that stops early": _replace_text(invade, "while", "if"),
        "endless: main that never asks again": main_without_second_prompt,
        "endless: invade": _replace_text(invade, "attackers, defenders = ", ""),
        "endless: while True: pass": "def biggest_die(*dice):\n    while True: pass",
    }


def _replace_text(source: str, old_text: str, new_text: str) -> str:
    """Like `str.replace`, but fail if a change to the tests' sources has removed `old_text`."""
    if old_text not in source:
        raise ValueError(f"source does not contain old_text {old_text!r}")
    return source.replace(old_text, new_text)


def _define_one_battle(utilities_source: str) -> Callable[[], int]:
    """Return the lesson's `one_battle`, defined in a namespace that ran `utilities_source`."""
    namespace = define_function(f"{utilities_source}def placeholder(): pass").__globals__
    return namespace["one_battle"]


def _list_scores(battle: Callable[[], int], battle_count: int) -> list[int]:
    return [battle() for _ in range(battle_count)]
