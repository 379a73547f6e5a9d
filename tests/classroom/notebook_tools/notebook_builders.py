"""Building the cells and notebook files that the tests of `verify` and `pages` run."""

import nbformat
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook


def create_code_cell(source, *tags, **fields):
    """Return a code cell that was saved after it ran, by default with no output."""
    return new_code_cell(source, metadata={"tags": list(tags)}, execution_count=1, **fields)


def create_markdown_cell(source, *tags, **fields):
    return new_markdown_cell(source, metadata={"tags": list(tags)}, **fields)


def write_notebook(path, *cells, **metadata):
    path.parent.mkdir(exist_ok=True)
    nbformat.write(new_notebook(cells=list(cells), metadata=metadata), path)
    return path
