"""The process that grades the submission in its working directory.

It writes a report as a line of JSON before each stage, so that a crash loses only that stage.
"""

import json
import os
import re
import sys
from dataclasses import asdict
from pathlib import Path

import riskbattle
from riskbattle.classroom.grading.process_limits import restrict_process
from riskbattle.classroom.grading.rubric import Rubric


def run_worker(cpu_seconds: int) -> None:
    directory = Path.cwd().resolve()
    # Reports go to a copy of stdout, and whatever the submission writes is discarded.
    channel = os.fdopen(os.dup(sys.stdout.fileno()), "w")
    for stream in sys.stdout, sys.stderr:
        os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())
    prefixes = {str(directory), sys.prefix, sys.base_prefix, *sys.path}
    machine_path = re.compile("|".join(map(re.escape, sorted(prefixes, key=len, reverse=True))))

    def remove_paths(value: object) -> object:
        if isinstance(value, list | tuple):
            return list(map(remove_paths, value))
        return machine_path.sub("...", value) if isinstance(value, str) else value

    if any(b"numpy" in path.read_bytes() for path in directory.rglob("*.py") if path.is_file()):
        __import__("numpy.random")  # a monitor seeds it only if it is loaded already
    # A check(...) line copied from a lesson has no effect.
    vars(riskbattle).update(dict.fromkeys(["check", "expose", "save_homework"], lambda *_: True))
    sys.dont_write_bytecode = True
    restrict_process(directory, cpu_seconds)
    rubric = Rubric(directory)
    for next_stage in rubric.run_stages():
        message = {
            key: remove_paths(value) for key, value in asdict(rubric.create_report()).items()
        }
        print(
            json.dumps(message | {"next_stage": remove_paths(next_stage)}), file=channel, flush=True
        )
    os._exit(0)  # without joining any thread that the submission started


if __name__ == "__main__":
    run_worker(int(sys.argv[1]))
