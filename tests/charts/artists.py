"""Functions that create axes for a test, and that read the artists on them."""

from riskbattle.charts.figures import Chart
from riskbattle.charts.style import FIGURE_WIDTH

# The attacker's wins, the defender's wins and ties, under the standard rules.
EXACT_CHANCES = [2890 / 7776, 2275 / 7776, 2611 / 7776]


def create_axes():
    """Return the axes of a figure that pyplot does not track, so no test has to close it."""
    return Chart(figsize=(FIGURE_WIDTH, 4)).add_subplot()


def list_texts(ax):
    return [text.get_text() for text in ax.texts]


def get_exact_chances(ax):
    """Return the height of each exact line, by its outcome, which is the line's group id."""
    return {line.get_gid(): line.get_ydata()[0] for line in ax.lines if line.get_gid()}


def list_data_lines(ax):
    """Return the lines that are not exact lines."""
    return [line for line in ax.lines if not line.get_gid()]
