import ntpath
import os
import signal
import subprocess
import sys
from pathlib import Path

import nbformat
import pytest

import riskbattle
from riskbattle.classroom.notebook_tools.lessons import list_lessons
from riskbattle.cli import run_cli
from riskbattle.common.parsing import PROMPT

COMMAND = [sys.executable, "-m", "riskbattle"]
LESSON_NAMES = [lesson.name for lesson in list_lessons()]


def run_program(stdin, *options):
    result = subprocess.run([*COMMAND, *options], input=stdin, capture_output=True)
    assert (result.returncode, result.stderr) == (0, b"")
    return result.stdout.decode()


def test_same_seed_gives_the_same_report():
    first = run_program(b"1,000\n-1\n", "--seed", "4")
    assert first.count(PROMPT) == 2
    assert len(first.splitlines()) == 6
    assert run_program(b"1e3\n-1\n", "--seed", "4") == first
    assert run_program(b"1e3\n-1\n", "--seed", "5") != first


def test_undecodable_input_prints_no_traceback():
    assert "not a number" in run_program(b"\xff\xfe\n")


@pytest.mark.skipif(os.name == "nt", reason="Windows cannot send Ctrl-C to one process")
@pytest.mark.parametrize("stdin", [b"", b"1e10\n"], ids=["at the prompt", "in a run"])
def test_interrupt_exits_without_a_traceback(stdin):
    pipes = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.PIPE)
    with subprocess.Popen(
        COMMAND, bufsize=0, preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL), **pipes
    ) as program:
        program.stdin.write(stdin)
        assert program.stdout.read(len(PROMPT)) == PROMPT.encode()
        program.send_signal(signal.SIGINT)
        assert program.communicate(timeout=60) == (b"\n", b"")


@pytest.mark.parametrize("line", ["simulate 1e4 --seed 3", "--seed 3 simulate 10 000"])
def test_simulate_prints_one_report(line, capsys):
    run_cli(line.split())
    assert capsys.readouterr() == (f"{riskbattle.simulate(10_000, seed=3)}\n", "")


@pytest.mark.parametrize(("count", "cause"), [("-1", "too few"), ("1.000", "could mean")])
def test_simulate_rejects_invalid_count(count, cause):
    with pytest.raises(SystemExit, match=cause):
        run_cli(["simulate", count])


def test_every_public_name_resolves():
    assert {"simulate", "Exercise"} <= set(riskbattle.__all__)
    assert all(callable(getattr(riskbattle, name)) for name in riskbattle.__all__)


def test_version_option_prints_the_version(capsys):
    with pytest.raises(SystemExit):
        run_cli(["--version"])
    assert capsys.readouterr().out == f"riskbattle {riskbattle.__version__}\n"


def test_directory_name_may_be_non_ascii_or_start_with_tilde(tmp_path):
    for name in "Łukasz", "~lessons":
        env = os.environ | {"PYTHONIOENCODING": "cp1252"}
        subprocess.run([*COMMAND, "lessons", name], cwd=tmp_path, env=env, check=True)
        assert sorted(os.listdir(tmp_path / name)) == LESSON_NAMES


@pytest.mark.skipif(not os.path.exists("/dev/full"), reason="needs a disk that is always full")
@pytest.mark.parametrize("line", ["simulate 5", "homework", ""])
def test_full_disk_prints_single_line_error(tmp_path, line):
    with open("/dev/full", "w") as full:
        pipes = {"input": b"5\n", "stdout": full, "stderr": subprocess.PIPE}
        process = subprocess.run([*COMMAND, *line.split()], cwd=tmp_path, **pipes)
    assert (process.returncode, process.stderr) == (1, b"riskbattle: No space left on device\n")


@pytest.mark.parametrize("line", ["check nowhere", "grade nowhere --csv a.csv", "verify nowhere"])
def test_missing_path_prints_single_line_error(tmp_path, monkeypatch, line):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(SystemExit, match="^riskbattle: .*nowhere"):
        run_cli(line.split())
    assert os.listdir(tmp_path) == []


@pytest.mark.parametrize("directory", ["file", "file/below"])
def test_file_at_directory_path_is_reported(tmp_path, directory):
    (tmp_path / "file").touch()
    with pytest.raises(SystemExit, match="its path includes an existing file$"):
        run_cli(["lab", str(tmp_path / directory)])


@pytest.mark.parametrize(
    ("line", "directory", "forwarded"),
    [
        ("lab", "riskbattle-lessons", []),
        ("lab --port 8890", "riskbattle-lessons", ["--port", "8890"]),
        ("lab mine --no-browser", "mine", ["--no-browser"]),
        ("lab --no-browser mine --no-solutions", "mine", ["--no-browser"]),
        ("lab --port 8890 mine --ip=::1", "mine", ["--port", "8890", "--ip=::1"]),
    ],
)
def test_lab_forwards_options_and_adds_only_the_default_url(
    tmp_path, monkeypatch, line, directory, forwarded
):
    launched = []
    monkeypatch.setenv("PATH", os.environ["PATH"])  # so that it is restored
    monkeypatch.setattr("jupyterlab.labapp.LabApp.launch_instance", launched.append)
    monkeypatch.chdir(tmp_path)
    run_cli(line.split())
    first = f"--LabApp.default_url=/lab/tree/{LESSON_NAMES[0]}"
    assert launched == [[str(tmp_path / directory), first, *forwarded]]
    assert sorted(os.listdir(tmp_path / directory)) == LESSON_NAMES
    assert Path.cwd() == tmp_path / directory


def test_tilde_is_expanded_only_as_a_whole_component(tmp_path, monkeypatch):
    monkeypatch.setattr("os.path.expanduser", ntpath.expanduser)
    monkeypatch.setenv("USERPROFILE", str(tmp_path / "me"))
    monkeypatch.setenv("USERNAME", "me")
    monkeypatch.chdir(tmp_path)
    for directory in "~homework", "~/homework":
        run_cli(["homework", directory])
    parents = {path.parent.relative_to(tmp_path).as_posix() for path in tmp_path.rglob("TASK.md")}
    assert parents == {"~homework", "me/homework"}


def test_notebook_on_another_drive_is_reported_by_its_full_path(tmp_path, monkeypatch, capsys):
    monkeypatch.setattr("os.path.relpath", lambda path, *_: ntpath.relpath("D:\\a", "C:\\"))
    nbformat.write(nbformat.v4.new_notebook(), tmp_path / "a.ipynb")
    run_cli(["verify", str(tmp_path)])
    assert capsys.readouterr().out.startswith(f"sound  {tmp_path / 'a.ipynb'},")
