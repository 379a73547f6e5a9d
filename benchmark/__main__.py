"""Time riskbattle beside its peers.

uv run --with-requirements benchmark/requirements.txt python -m benchmark [PART ...]
"""

import os
import platform
import sys
from importlib.metadata import version

from benchmark import browser, commands, library, student_code

PARTS = {
    "simulator": library.time_simulator,
    "rules": library.time_other_rules,
    "convergence": library.time_convergence,
    "exact": library.time_exact_odds,
    "charts": library.time_charts,
    "console": library.time_console,
    "checks": student_code.time_checks,
    "battles": student_code.time_student_battles,
    "grading": commands.time_grading,
    "baseline": commands.time_baseline,
    "otter": commands.time_otter,
    "notebooks": commands.time_notebook_tools,
    "widgets": browser.time_chart_widgets,
    "steps": browser.time_step_through,
    "lessons": browser.time_lessons,
}

if __name__ == "__main__":
    if set(sys.argv[1:]) - set(PARTS):
        sys.exit(f"the parts are: {', '.join(PARTS)}")
    packages = "numpy", "numba", "icepool", "matplotlib", "jupyterlab", "otter-grader"
    print(f"{platform.platform()}, {os.cpu_count()} cores, Python {platform.python_version()}")
    print(", ".join(f"{name} {version(name)}" for name in packages))
    for name in sys.argv[1:] or PARTS:
        print(f"\n{name}")
        PARTS[name]()
