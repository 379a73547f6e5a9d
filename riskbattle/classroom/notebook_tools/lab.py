"""Starting JupyterLab on a copy of the lessons."""

import os
import sys
from pathlib import Path

from jupyter_core.paths import SYSTEM_CONFIG_PATH
from jupyterlab.labapp import LabApp

from riskbattle.classroom.notebook_tools.lessons import list_lessons


def split_lab_arguments(arguments: list[str]) -> tuple[str | None, list[str]]:
    """Return the directory among `arguments`, if any, and the arguments for JupyterLab."""
    directories: list[str] = []
    jupyter_arguments: list[str] = []
    expects_value = False  # as --port does, but not --no-browser or --port=8890
    for argument in arguments:
        is_option = argument.startswith("-")
        if argument != "--":
            (jupyter_arguments if is_option or expects_value else directories).append(argument)
        is_flag = argument.lstrip("-") in ("", *LabApp.flags)
        expects_value = is_option and "=" not in argument and not is_flag
    if len(directories) > 1:
        raise ValueError(f"lab takes one folder, not {' and '.join(directories)}")
    return next(iter(directories), None), jupyter_arguments


def launch_lab(directory: Path, jupyter_arguments: list[str]) -> None:
    """Run JupyterLab with the defaults in ./labconfig, which any setting of the user overrides."""
    SYSTEM_CONFIG_PATH.append(os.path.dirname(__file__))  # the last entry has the lowest priority
    _configure_terminals(directory)
    default_url = f"--LabApp.default_url=/lab/tree/{list_lessons()[0].name}"
    LabApp.launch_instance([str(directory), default_url, *jupyter_arguments])


def _configure_terminals(directory: Path) -> None:
    """Make JupyterLab's terminals start in `directory`, with this Python and this command."""
    os.chdir(directory)
    os.environ["PATH"] = os.pathsep.join([os.path.dirname(sys.executable), *os.get_exec_path()])
    if shell := os.environ.get("SHELL"):  # by default it may be a login shell, which resets PATH
        LabApp.serverapp_config["terminado_settings"] = {"shell_command": [shell]}
