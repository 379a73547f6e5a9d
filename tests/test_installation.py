"""The declared dependencies, and what a student sees of the libraries that they resolve to."""

import re
import sys
import tomllib
from importlib.metadata import packages_distributions
from pathlib import Path

from nbclient import NotebookClient
from nbformat.v4 import new_code_cell, new_notebook

from tests.imports import SOURCE_PATHS, get_module_name, list_imported_names

ANSI_COLOUR = re.compile(r"\x1b\[[\d;]*m")
ROOT = Path(__file__).parents[1]
PYPROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))


def normalize_name(requirement):
    return re.match(r"[\w.-]+", requirement)[0].lower().replace("_", "-")


def list_third_party_imports(path):
    names = list_imported_names(path.read_bytes(), get_module_name(path))
    packages = {name.partition(".")[0] for name in names}
    return packages - {"riskbattle", *sys.stdlib_module_names}


def test_every_imported_package_is_a_declared_dependency():
    declared = set(map(normalize_name, PYPROJECT["project"]["dependencies"]))
    distributions = packages_distributions()
    for path in SOURCE_PATHS:
        for package in list_third_party_imports(path):
            assert declared & set(map(normalize_name, distributions[package])), (path, package)


def test_install_commands_in_the_docs_use_the_tested_cutoff():
    paths = ROOT / "README.md", *ROOT.glob("docs/*.md")
    text = "".join(path.read_text(encoding="utf-8") for path in paths)
    cutoffs = re.findall(r"--(?:uploaded-prior-to|exclude-newer) (\d[\w:-]+)", text)
    assert set(cutoffs) == {PYPROJECT["tool"]["uv"]["exclude-newer"]}


def test_kernel_traceback_quotes_the_source_unchanged():
    notebook = new_notebook(cells=[new_code_cell("armies = 10\nprint(armies + armys)")])
    NotebookClient(notebook, allow_errors=True).execute()
    traceback = ANSI_COLOUR.sub("", "\n".join(notebook.cells[0].outputs[0].traceback))
    assert "1 armies = 10\n" in traceback
    assert "2 print(armies + armys)\n" in traceback
