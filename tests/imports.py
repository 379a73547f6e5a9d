"""Reading the imports of the package's source files."""

import ast
from importlib.util import resolve_name
from pathlib import Path

import riskbattle

PACKAGE_DIRECTORY = Path(riskbattle.__file__).parent
SOURCE_PATHS = sorted(PACKAGE_DIRECTORY.rglob("*.py"))


def get_module_name(path):
    relative_path = path.relative_to(PACKAGE_DIRECTORY.parent)
    return ".".join(relative_path.with_suffix("").parts)


def list_imported_names(source, module_name):
    """Return the absolute dotted name of everything that `source` imports, in any form."""
    package_name = module_name.rpartition(".")[0]
    names = []
    for node in ast.walk(ast.parse(source)):
        if isinstance(node, ast.Import):
            names += [alias.name for alias in node.names]
        elif isinstance(node, ast.ImportFrom):
            relative_name = "." * node.level + (node.module or "")
            imported_module = resolve_name(relative_name, package_name)
            names += [f"{imported_module}.{alias.name}" for alias in node.names]
    return names
