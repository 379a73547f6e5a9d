"""Checking, recording and simulating a student's code."""

from functools import partial

import riskbattle as rb
from benchmark.timing import compare_jobs
from riskbattle.widgets import StepThrough
from tests.student_code import LESSON_HELPERS, MAIN, SOLUTIONS, UTILITY_NAMES, define_function

OWN_UTILITIES = "\n".join([*(SOLUTIONS[name] for name in UTILITY_NAMES), LESSON_HELPERS, ""])
GROWING_LOOP = "def {}(n):\n    rolls = []\n    while True:\n        {}"


def time_checks() -> None:
    for name, code in SOLUTIONS.items():
        compare_jobs(
            f"check({name}), the lesson's solution", partial(rb.check, define_function(code))
        )
    for label, code in {
        "main over the student's own utilities": OWN_UTILITIES + SOLUTIONS["main"],
        "main that leaves out the ties": MAIN.replace(" + tied", ""),
        "main whose dice cannot be followed": MAIN.replace(
            "new_die_val()", "random.getrandbits(30) % 6 + 1"
        ),
        "invade that stops early": SOLUTIONS["invade"].replace("while", "if"),
        "endless: main that never asks again": MAIN.rpartition("        n = int(")[0],
        "endless: invade": SOLUTIONS["invade"].replace("attackers, defenders = ", ""),
        "endless: while True: pass": "def biggest_die(*dice):\n    while True: pass",
    }.items():
        compare_jobs(f"check, {label}", partial(rb.check, define_function(code)), 3)
    for body in (
        "rolls = rolls + [n]",
        "rolls.append(n); print(rolls)",
        "rolls.append(sum(rolls) % 6)",
    ):
        check = partial(rb.check, define_function(GROWING_LOOP.format("count_wins", body)))
        compare_jobs(f"check, endless: {body}", check, 3)
        if "sum" not in body:
            compare_jobs("  the same in an Exercise", partial(check, rb.Exercise([(1,)], abs)), 3)
    main = define_function(SOLUTIONS["main"])
    for count in 2, 10**6:
        compare_jobs(
            f"StepThrough(main), {count:,} typed", partial(StepThrough, main, typed=[count, -1])
        )


def time_student_battles() -> None:
    for label, helpers in ("package", ""), ("own", OWN_UTILITIES):
        battle = define_function(f"{helpers}def last(): pass").__globals__["one_battle"]
        for count in 777, 345_678:
            plain_loop = partial(
                lambda battle, count: [battle() for _ in range(count)], battle, count
            )
            for function in rb.simulate, rb.convergence:
                name = f"{function.__name__}({count:,}, battle=...), {label} utilities"
                compare_jobs(name, partial(function, count, battle=battle), plain_loop=plain_loop)
