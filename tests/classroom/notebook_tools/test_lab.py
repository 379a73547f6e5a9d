"""What `riskbattle lab` prepares before it starts JupyterLab."""

import json
import os
import subprocess
import sys

import pytest
from jupyterlab_server.settings_utils import _get_overrides

from riskbattle.classroom.notebook_tools.lab import launch_lab, split_lab_arguments

NOTEBOOK_PLUGIN = "@jupyterlab/notebook-extension:tracker"


def read_line_numbers_setting(directory):
    overrides, _ = _get_overrides(directory)
    return overrides[NOTEBOOK_PLUGIN]["codeCellConfig"]["lineNumbers"]


def test_defaults_write_no_file_and_the_users_overrides_win(tmp_path, monkeypatch):
    monkeypatch.setattr("os.environ", {"JUPYTER_CONFIG_DIR": str(tmp_path)})
    monkeypatch.setattr("jupyterlab.labapp.LabApp.launch_instance", lambda arguments: None)
    monkeypatch.chdir(tmp_path)

    launch_lab(tmp_path, [])
    assert read_line_numbers_setting(tmp_path) is True
    assert os.listdir(tmp_path) == []

    overrides = {NOTEBOOK_PLUGIN: {"codeCellConfig": {"lineNumbers": False}}}
    (tmp_path / "labconfig").mkdir()
    (tmp_path / "labconfig/default_setting_overrides.json").write_text(json.dumps(overrides))
    assert read_line_numbers_setting(tmp_path) is False


def test_font_cache_is_built_before_any_kernel_starts(tmp_path):
    cache_directory = tmp_path / "matplotlib"
    environment = os.environ | {"MPLCONFIGDIR": str(cache_directory)}
    command = [sys.executable, "-m", "riskbattle", "lab", "--version"]

    subprocess.run(command, cwd=tmp_path, env=environment, check=True)

    assert list(cache_directory.glob("fontlist-*.json"))


def test_separator_is_neither_a_directory_nor_an_option():
    assert split_lab_arguments(["--no-browser", "--", "mine"]) == ("mine", ["--no-browser"])


def test_second_directory_is_refused():
    with pytest.raises(ValueError, match="one directory, not first and second"):
        split_lab_arguments(["first", "second"])
