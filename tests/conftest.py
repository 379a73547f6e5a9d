import pytest

from riskbattle.classroom.notebook_tools.lessons import list_lessons
from riskbattle.cli import run_cli


@pytest.fixture(scope="session")
def lesson_pages(tmp_path_factory):
    """Export lessons 0 and 1, and return the directory of their pages."""
    directory = tmp_path_factory.mktemp("lessons")
    run_cli(["lessons", str(directory)])
    for lesson in list_lessons()[2:]:
        (directory / lesson.name).unlink()
    run_cli(["pages", str(directory)])
    return directory / "pages"
