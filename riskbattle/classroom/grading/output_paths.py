"""The files and directories that `grade` writes for one class."""

from pathlib import Path
from typing import NamedTuple


class OutputPaths(NamedTuple):
    """The marks CSV, and the outputs that are named after it."""

    csv: Path
    review_page: Path
    feedback_directory: Path
    record_directory: Path


def get_output_paths(csv_path: Path) -> OutputPaths:
    """Return the paths of the class whose marks are in `csv_path`."""
    return OutputPaths(
        csv=csv_path,
        review_page=csv_path.with_name(f"{csv_path.stem}-review.html"),
        feedback_directory=csv_path.with_name(f"{csv_path.stem}-feedback"),
        record_directory=csv_path.with_name(f"{csv_path.stem}-records"),
    )


def is_output_directory(path: Path) -> bool:
    """Return whether `path` is the feedback or record directory of a CSV beside it."""
    csv_stem, _, _ = path.name.rpartition("-")
    paths = get_output_paths(path.with_name(f"{csv_stem}.csv"))
    return path in (paths.feedback_directory, paths.record_directory) and paths.csv.exists()
