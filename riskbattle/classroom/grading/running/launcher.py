"""The program that `execution` starts. It runs no student's code itself, except on Windows.

Every message is one line of JSON:

    execution to launcher  {"directory": ..., "cpu_seconds": ...}  grade that directory
    worker to execution    {"report": ..., "next_step": ...}       once before each step
    launcher to execution  {"exit_status": ...}                    the worker has ended
"""

import gc
import json
import os
import sys
from pathlib import Path

from riskbattle.classroom.grading.running.worker import run_worker


def serve_requests() -> None:
    """Fork a worker for each request on stdin, one at a time, until stdin ends."""
    gc.freeze()  # so that a worker's garbage collector does not copy the shared memory
    for line in sys.stdin:
        request = json.loads(line)
        if sys.platform == "win32":
            process_id = 0  # there is no fork, so this process becomes the worker and then exits
        else:
            process_id = os.fork()
        if process_id == 0:
            run_worker(Path(request["directory"]), request["cpu_seconds"])
        _, wait_status = os.waitpid(process_id, 0)
        print()  # the worker may have died in the middle of a line
        print(json.dumps({"exit_status": os.waitstatus_to_exitcode(wait_status)}), flush=True)


if __name__ == "__main__":
    serve_requests()
    os._exit(0)  # the command waits for this, and a normal exit would first unload every module
