import bdb
import builtins
import itertools
import os
import random
import signal
import subprocess
import sys
import threading
import time
import tracemalloc

import pytest

from riskbattle import Exercise, check
from tests.student_code import MAIN, define_function

NESTED_EXCEPT = """while True:
        try:
            while True:
                try:
                    while True: pass
                except: pass
        except BaseException as problem: print(problem)"""
RETRY_INPUT = """while True:
        try: return int(input())
        except: print("try again")"""
STORE_EXCEPTIONS = """errors = []
    while True:
        try:
            while True: a += 1
        except BaseException as problem: errors.append(problem)"""
RECURSE_IN_EXCEPT = """while True:
        try: biggest_die(a, b)
        except: pass"""


pytestmark = pytest.mark.filterwarnings("error::pytest.PytestUnraisableExceptionWarning")


def get_global_state():
    return (
        sys.stdin,
        sys.stdout,
        sys.stderr,
        builtins.input,
        os._exit,
        time.sleep,
        sys.gettrace(),
        signal.getsignal(signal.SIGINT),
        list(map(sys.monitoring.get_tool, range(6))),
        random.random,
        sys.exc_info(),
        threading.enumerate(),
    )


@pytest.mark.parametrize(
    ("body", "phrase"),
    [
        ("while True: pass", "still running"),
        ("while True: print('x' * 1000)", "still running"),
        (NESTED_EXCEPT, "Did not finish"),
        (RETRY_INPUT, "Asked for input"),
        ("return biggest_die(a, b)", "RecursionError"),
        ("exit()", "Called exit()"),
        ("quit()", "Called exit()"),
        ("import sys; sys.exit(3)", "Called exit()"),
        ("import os; os._exit(3)", "Called exit()"),
        (STORE_EXCEPTIONS, "Did not finish"),
        (RECURSE_IN_EXCEPT, "RecursionError"),
        ("try: 1 / 0\n    finally:\n        while True: pass", "Did not finish"),
        ("return sum(1 for _ in iter(int, 1))", "Did not finish"),
        ("import time\n    while True: time.sleep(1)", "Did not finish"),
        ("f = lambda n: n and f(n - 1) + f(n - 1)\n    return f(99)", "Did not finish"),
    ],
)
def test_non_terminating_code_is_aborted_and_state_is_restored(capsys, body, phrase):
    stop_kernel = []
    function = define_function(f"def biggest_die(a, b, c=0):\n    {body}", exit=stop_kernel.append)
    before = get_global_state()
    feedback = check(function)
    assert phrase in str(feedback)
    assert not feedback.passed
    assert get_global_state() == before
    assert function.__globals__["exit"] == stop_kernel.append
    assert capsys.readouterr() == ("", "")


def test_sentinel_loop_without_second_input_does_not_finish():
    feedback = check(define_function(MAIN.rpartition("        n = int(")[0]))
    assert [failure.verdict for failure in feedback.failures] == ["Did not finish"]
    assert "with 1 typed" in str(feedback)
    assert "while n != -1:" in str(feedback)


def test_endless_append_uses_bounded_memory():
    function = define_function(
        "def biggest_die(*dice):\n    kept = []\n    while True: kept.append(dice)"
    )
    check(function)  # so that lazy imports are not measured
    tracemalloc.start()
    assert check(function).verdict == "Did not finish"
    assert tracemalloc.get_traced_memory()[1] < 2e6
    tracemalloc.stop()


def test_interrupt_propagates_and_trace_function_is_kept():
    before = sys.gettrace()

    def debugger(*event):
        return None

    sys.settrace(debugger)
    try:
        with pytest.raises(KeyboardInterrupt):
            check(define_function("def biggest_die(*dice):\n    raise KeyboardInterrupt"))
        assert sys.gettrace() is debugger
    finally:
        sys.settrace(before)


def test_sleep_is_patched_in_closures_and_defaults():
    from time import sleep

    def biggest_die(a, b, c=0, pause=sleep):
        sleep("real sleep would refuse this")
        pause("and this")
        return max(a, b, c)

    assert check(biggest_die).passed
    assert sleep is time.sleep


@pytest.mark.parametrize("statement", ["rolls = rolls + [a]", "rolls.append(a); print(rolls)"])
def test_loop_over_a_growing_list_is_charged_for_its_work(statement):
    code = f"def total(a):\n    rolls = []\n    while True:\n        count()\n        {statement}"
    iterations = itertools.count()
    feedback = check(define_function(code, count=iterations.__next__), Exercise([(1,)], abs))
    assert feedback.verdict == "Did not finish"
    assert next(iterations) < 50_000


def test_correct_loop_over_a_large_list_is_not_charged():
    code = "def total(n):\n    xs = []\n    while len(xs) < n: xs.append(1)\n    return sum(xs)"
    assert check(define_function(code), Exercise([(200_000,)], abs)).passed


@pytest.mark.parametrize("body", ["return 10**5000", "return {}[10**5000]", "return [10**5000]"])
@pytest.mark.parametrize("name", ["new_die_val", "biggest_die", "estimate_ties", "invade"])
def test_value_too_large_to_print_is_a_failure(name, body):
    feedback = check(define_function(f"def {name}(*dice):\n    {body}"))
    assert not feedback.passed
    assert len(feedback._repr_html_()) < 20_000


@pytest.mark.parametrize(
    "line",
    [
        "sys.stdout.buffer.write(b'hello\\n')",
        "sys.stdout = io.TextIOWrapper(sys.stdout.buffer, encoding='utf-8')",
        "sys.stdout = io.TextIOWrapper(sys.stdout.detach(), line_buffering=True)",
        "sys.stdin.reconfigure(encoding='utf-8'); sys.stdout.reconfigure(encoding='cp1252')",
        "assert not sys.stdout.isatty() and sys.stdin.encoding == 'utf-8'",
        "subprocess.run('cls', shell=True, check=True); subprocess.check_call(['clear'])",
        "os.system('cls')",
    ],
)
def test_patched_streams_behave_as_real_ones(line, capfd):
    code = MAIN.replace("main():\n", f"main():\n    import io, os, subprocess, sys\n    {line}\n")
    feedback = check(define_function(code))
    assert feedback.passed, str(feedback)
    assert capfd.readouterr() == ("", "")


def test_library_and_generated_code_is_not_counted():
    code = """import collections, dataclasses, textwrap
@dataclasses.dataclass
class Hand:
    dice: tuple
def total(n):
    collections.namedtuple("Pair", "a b")(1, 2)
    textwrap.wrap("word " * 300_000)
    return len(set(map(id, map(Hand, range(300_000))))) and n"""
    assert check(define_function(code), Exercise([(1,)], abs)).passed


def test_endless_loop_in_a_module_beside_the_notebook_is_stopped(tmp_path, monkeypatch):
    (tmp_path / "endless_helper.py").write_text("def spin():\n    while True: pass")
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(tmp_path)
    code = "import endless_helper\ndef biggest_die(*dice):\n    endless_helper.spin()"
    assert "line 2 of endless_helper.py, in spin" in str(check(define_function(code)))


def test_other_threads_are_neither_counted_nor_captured(capsys):
    code = """import threading
def spin():
    for _ in range(300_000): pass
    print("from a thread")
def total(n):
    thread = threading.Thread(target=spin)
    thread.start(); thread.join()
    return n"""
    assert check(define_function(code), Exercise([(1,)], abs)).passed
    assert "from a thread" in capsys.readouterr().out


@pytest.mark.skipif(os.name == "nt", reason="needs setitimer")
def test_state_is_restored_after_an_interrupt_at_any_moment():
    script = """
import builtins, random, signal, sys, time, riskbattle
def get_state():
    return sys.stdout, sys.stdin, time.sleep, builtins.input, sys.monitoring.get_tool(4)
def total(n):
    for _ in range(50):
        try: n += 0
        except: pass
    return n
exercise = riskbattle.Exercise([(1,)], abs)
state = get_state()
riskbattle.check(total, exercise)
signal.signal(signal.SIGINT, signal.default_int_handler)
signal.signal(signal.SIGALRM, lambda *_: signal.raise_signal(signal.SIGINT))
delays = random.Random(1)
for _ in range(1_500):
    try:
        signal.setitimer(signal.ITIMER_REAL, delays.uniform(1e-5, 1e-3))
        while True: riskbattle.check(total, exercise)
    except KeyboardInterrupt:
        assert get_state() == state
"""
    subprocess.run([sys.executable, "-c", script], check=True, timeout=300)


@pytest.mark.parametrize("core", ["sysmon", "ctrace"])
def test_check_works_beside_coverage(tmp_path, core):
    (tmp_path / "answer.py").write_text(
        "import riskbattle\n"
        "def biggest_die(*dice):\n    return max(dice)\n"
        "def second_die(*dice):\n    while True: pass\n"
        "assert riskbattle.check(biggest_die) and not riskbattle.check(second_die)\n"
    )
    options = {"cwd": tmp_path, "env": os.environ | {"COVERAGE_CORE": core}, "check": True}
    for arguments in ["run", "--include=answer.py", "answer.py"], ["report", "--fail-under=100"]:
        subprocess.run([sys.executable, "-m", "coverage", *arguments], **options)


def test_debugger_stops_inside_a_checked_function():
    class Debugger(bdb.Bdb):
        def user_line(self, frame):
            names.add(frame.f_code.co_name)

    names = set()
    debugger = Debugger(skip=["riskbattle*"], backend="monitoring")
    function = define_function("def total(n):\n    return n", __name__="cell")
    assert debugger.runcall(check, function, Exercise([(1,)], abs)).passed
    assert "total" in names


def test_module_first_imported_during_a_check_works_normally_afterwards(
    tmp_path, monkeypatch, capsys
):
    (tmp_path / "late_helper.py").write_text("from sys import stdout\nfrom time import sleep")
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(tmp_path)
    code = "def total(n):\n    import late_helper\n    late_helper.sleep(-1)\n    return n"
    assert all(check(define_function(code), Exercise([(1,)], abs)) for _ in range(2))
    print("visible", file=sys.modules["late_helper"].stdout)
    assert capsys.readouterr().out == "visible\n"
    with pytest.raises(ValueError, match="non-negative"):
        sys.modules["late_helper"].sleep(-1)


@pytest.mark.parametrize(
    "body",
    [
        "dice = [a, b]\n    while dice: dice += dice",
        "dice = [a, b]\n    while dice: dice = dice + dice",
        "text = 'six'\n    while text: text *= 2",
        "n = a + b\n    while n: n = n * n",
    ],
)
@pytest.mark.parametrize("exercise", [None, Exercise([(2, 4)], max)])
def test_value_that_doubles_in_an_endless_loop_is_stopped_while_small(body, exercise):
    function = define_function(f"def biggest_die(a, b, c=0):\n    {body}")
    tracemalloc.start()
    feedback = check(function, exercise)
    _, peak_bytes = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert feedback.verdict == "Did not finish"
    assert peak_bytes < (5e8 if exercise else 5e7)
