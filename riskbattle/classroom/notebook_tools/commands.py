"""What `riskbattle verify` and `riskbattle pages` print."""

from collections.abc import Callable
from pathlib import Path

from riskbattle.common.formatting import format_count

from .execution import Results, parse_notebook
from .solutions import find_solutions
from .verify import verify_notebooks
lazy from .pages import write_pages


def run_verify(path: Path, refresh: bool) -> None:
    _print_results(verify_notebooks(path, refresh), _describe_sound_notebook)


def run_pages(path: Path) -> None:
    output_directory = (path if path.is_dir() else path.parent) / "pages"
    _print_results(write_pages(path, output_directory), "made   {}".format)
    print(f"Pages in {output_directory}")


def _describe_sound_notebook(path: Path) -> str:
    solutions = find_solutions(parse_notebook(path.read_bytes()).cells)
    return f"sound  {path}, {format_count(len(solutions), 'solution')} tried"


def _print_results(results: Results, describe_success: Callable[[Path], str]) -> None:
    failure_count = 0
    for path, problems in results:
        name = path.relative_to(Path.cwd()) if path.is_relative_to(Path.cwd()) else path
        failure_count += bool(problems)
        lines = [f"FAILED {name}, {problem}" for problem in problems]
        print("\n".join(lines) or describe_success(name), flush=True)
    if failure_count:
        raise ValueError(f"{failure_count} of the notebooks failed")
