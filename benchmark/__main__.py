"""Time riskbattle beside its peers. docs/performance.md gives the method and the results.

    uv run --with-requirements benchmark/requirements.txt python -m benchmark [PART ...]

Each part is a function in PARTS. It measures with `timing.py`, and prints one row for each job.
The implementations that riskbattle is compared with are in `peers.py` and `usual_recipe.py`.
"""

import os
import platform
import sys
from importlib.metadata import version

from benchmark import browser, commands, library, student_code

PARTS = {
    "simulator": library.time_simulator,
    "rules": library.time_house_rules,
    "convergence": library.time_convergence,
    "exact": library.time_exact_odds,
    "charts": library.time_charts,
    "console": commands.time_console,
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
REPORTED_PACKAGES = "numpy", "numba", "icepool", "matplotlib", "jupyterlab", "otter-grader"


def main() -> None:
    """Run the parts that the command line names, or else all of them."""
    part_names = sys.argv[1:] or list(PARTS)
    for name in part_names:
        if name not in PARTS:
            sys.exit(f"unknown part {name!r}; the parts are: {', '.join(PARTS)}")

    print(f"{platform.platform()}, {os.cpu_count()} cores, Python {platform.python_version()}")
    print(", ".join(f"{package} {version(package)}" for package in REPORTED_PACKAGES))
    for name in part_names:
        print(f"\n{name}")
        PARTS[name]()


if __name__ == "__main__":
    main()
