"""Reading the shipped lessons, by their two-digit numbers."""

from riskbattle.classroom.notebook_tools.lessons import list_lessons
from riskbattle.classroom.notebook_tools.notebook_files import parse_notebook

LESSONS = {path.name[:2]: path for path in list_lessons()}


def read_lesson(number):
    """Return a new copy of the notebook of lesson `number`, such as "01"."""
    return parse_notebook(LESSONS[number].read_bytes())


def read_prose(number):
    """Return all the Markdown of lesson `number`, including its folded cells."""
    cells = read_lesson(number).cells
    return "\n".join(cell.source for cell in cells if cell.cell_type == "markdown")


def list_code_cells(cells):
    return [cell for cell in cells if cell.cell_type == "code"]


def list_outputs(cell):
    """Return the plain text of each output of `cell`."""
    return [output.get("text") or output.data["text/plain"] for output in cell.outputs]
