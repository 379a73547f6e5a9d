"""What `riskbattle verify` and `riskbattle pages` print."""

from collections.abc import Iterable
from pathlib import Path

from .notebook_files import NotebookResult
from .verify import verify_notebooks
lazy from .pages import write_pages


def run_verify(path: Path, refresh: bool) -> None:
    """Validate the notebooks in `path` and print the results. Raise ValueError if any failed.

    If `refresh` is true, store fresh outputs first.
    """
    _print_results(verify_notebooks(path, refresh), "sound  {path}, {summary}")


def run_pages(path: Path) -> None:
    """Export the notebooks in `path` and print the results. Raise ValueError if any failed."""
    notebook_directory = path if path.is_dir() else path.parent
    output_directory = notebook_directory / "pages"
    _print_results(write_pages(path, output_directory), "made   {path}")
    print(f"Pages in {output_directory}")


def _print_results(results: Iterable[NotebookResult], success_template: str) -> None:
    failure_count = 0
    for result in results:
        path = result.path
        if path.is_relative_to(Path.cwd()):
            path = path.relative_to(Path.cwd())
        if result.problems:
            failure_count += 1
            for problem in result.problems:
                print(f"FAILED {path}, {problem}", flush=True)
        else:
            print(success_template.format(path=path, summary=result.summary), flush=True)
    if failure_count:
        raise ValueError(f"{failure_count} of the notebooks failed")
