"""What `riskbattle verify` and `riskbattle pages` print."""

from collections.abc import Iterable
from pathlib import Path

lazy from riskbattle.classroom.notebook_tools.pages import write_pages
lazy from riskbattle.classroom.notebook_tools.verify import verify_notebooks


def run_verify(path: Path, refresh: bool) -> None:
    _print_results(verify_notebooks(path, refresh), "sound")


def run_pages(path: Path) -> None:
    output_directory = (path if path.is_dir() else path.parent) / "pages"
    _print_results(write_pages(path, output_directory), "made")
    print(f"Pages in {output_directory}")


def _print_results(results: Iterable[tuple[Path, list[str]]], success_label: str) -> None:
    failure_count = 0
    for path, problems in results:
        name = path.relative_to(Path.cwd()) if path.is_relative_to(Path.cwd()) else path
        failure_count += bool(problems)
        lines = [f"FAILED {name}, {problem}" for problem in problems]
        print("\n".join(lines) or f"{success_label:<6} {name}", flush=True)
    if failure_count:
        raise ValueError(f"{failure_count} of the notebooks failed")
