"""Starting JupyterLab on a copy of the lessons, with default settings for beginners."""

import importlib
import os
import sys
from pathlib import Path

from jupyter_core.paths import SYSTEM_CONFIG_PATH, jupyter_config_dir
from jupyterlab.labapp import LabApp

from .lessons import list_lessons

# It has the layout of a Jupyter config directory: jupyter_lab_config.json, labconfig and custom.
DEFAULTS_DIRECTORY = os.path.dirname(__file__)


def split_lab_arguments(arguments: list[str]) -> tuple[str | None, list[str]]:
    """Return the directory named in `arguments`, or None, and the arguments for JupyterLab.

    Raise ValueError if `arguments` names more than one directory.

    >>> split_lab_arguments(["--port", "8890", "course", "--no-browser"])
    ('course', ['--port', '8890', '--no-browser'])
    """
    directories: list[str] = []
    jupyter_arguments: list[str] = []
    previous_argument = ""
    for argument in arguments:
        if argument == "--":
            pass  # it only separates the options from the directory
        elif argument.startswith("-") or _expects_value(previous_argument):
            jupyter_arguments.append(argument)
        else:
            directories.append(argument)
        previous_argument = argument
    if len(directories) > 1:
        raise ValueError(f"lab takes one directory, not {' and '.join(directories)}")
    directory = directories[0] if directories else None
    return directory, jupyter_arguments


def _expects_value(argument: str) -> bool:
    """Return whether `argument` is a JupyterLab option whose value is the next argument.

    That is true of `--port`, but not of `--port=8890` or of a flag such as `--no-browser`.
    """
    if not argument.startswith("-") or "=" in argument:
        return False
    option_name = argument.lstrip("-")
    return option_name != "" and option_name not in LabApp.flags


def launch_lab(directory: Path, jupyter_arguments: list[str]) -> None:
    """Run JupyterLab in `directory`, open at the first lesson, until the user stops it.

    `jupyter_arguments` are passed to JupyterLab as command-line arguments.
    """
    _add_default_settings()
    _configure_terminals(directory)
    _build_font_cache()
    first_lesson = list_lessons()[0]
    default_url_option = f"--LabApp.default_url=/lab/tree/{first_lesson.name}"
    LabApp.launch_instance([str(directory), default_url_option, *jupyter_arguments])


def _add_default_settings() -> None:
    """Make JupyterLab read the settings and the style sheet in `DEFAULTS_DIRECTORY`.

    The last entry of each search path has the lowest priority, so the user's own files win.
    """
    SYSTEM_CONFIG_PATH.append(DEFAULTS_DIRECTORY)
    style_directories = [
        os.path.join(jupyter_config_dir(), "custom"),
        os.path.join(DEFAULTS_DIRECTORY, "custom"),
    ]
    LabApp.serverapp_config["tornado_settings"] = {"static_custom_path": style_directories}


def _configure_terminals(directory: Path) -> None:
    """Make JupyterLab's terminals start in `directory`, with this Python first on their PATH."""
    os.chdir(directory)
    python_directory = os.path.dirname(sys.executable)
    os.environ["PATH"] = os.pathsep.join([python_directory, *os.get_exec_path()])
    if shell := os.environ.get("SHELL"):
        # By default JupyterLab may start a login shell, which resets PATH.
        LabApp.serverapp_config["terminado_settings"] = {"shell_command": [shell]}


def _build_font_cache() -> None:
    """Make Matplotlib build its font cache, if it has none, before any kernel starts.

    Matplotlib logs a notice when that is slow. In a kernel, the notice would look like an error
    under a lesson's first chart.
    """
    importlib.import_module("matplotlib.font_manager")
