"""What a student sees of the libraries that an installation resolves to."""

import re

from nbclient import NotebookClient
from nbformat.v4 import new_code_cell, new_notebook

ANSI_COLOUR = re.compile(r"\x1b\[[\d;]*m")


def test_kernel_traceback_quotes_the_source_unchanged():
    notebook = new_notebook(cells=[new_code_cell("armies = 10\nprint(armies + armys)")])
    NotebookClient(notebook, allow_errors=True).execute()
    traceback = ANSI_COLOUR.sub("", "\n".join(notebook.cells[0].outputs[0].traceback))
    assert "1 armies = 10\n" in traceback and "2 print(armies + armys)\n" in traceback
