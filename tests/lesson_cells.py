"""Reading the shipped lessons, by their two-digit numbers."""

from riskbattle.classroom.notebook_tools.execution import parse_notebook
from riskbattle.classroom.notebook_tools.lessons import list_lessons

LESSONS = {path.name[:2]: path for path in list_lessons()}


def read_lesson(number):
    return parse_notebook(LESSONS[number].read_bytes())


def read_prose(number):
    cells = read_lesson(number).cells
    return "\n".join(cell.source for cell in cells if cell.cell_type == "markdown")


def list_outputs(cell):
    return [output.get("text") or output.data["text/plain"] for output in cell.outputs]
