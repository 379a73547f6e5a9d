"""The priority of the default settings that `riskbattle lab` supplies."""

import json

from jupyterlab_server.settings_utils import _get_overrides

from riskbattle.classroom.notebook_tools.lab import launch_lab

NOTEBOOK_PLUGIN = "@jupyterlab/notebook-extension:tracker"


def test_defaults_write_no_file_and_the_users_overrides_win(tmp_path, monkeypatch):
    monkeypatch.setattr("os.environ", {"JUPYTER_CONFIG_DIR": str(tmp_path)})
    monkeypatch.setattr("jupyterlab.labapp.LabApp.launch_instance", lambda arguments: None)
    monkeypatch.chdir(tmp_path)
    launch_lab(tmp_path, [])
    assert _get_overrides(tmp_path)[0][NOTEBOOK_PLUGIN]["codeCellConfig"]["lineNumbers"]
    assert not list(tmp_path.iterdir())

    overrides = {NOTEBOOK_PLUGIN: {"codeCellConfig": {"lineNumbers": False}}}
    (tmp_path / "labconfig").mkdir()
    (tmp_path / "labconfig/default_setting_overrides.json").write_text(json.dumps(overrides))
    assert not _get_overrides(tmp_path)[0][NOTEBOOK_PLUGIN]["codeCellConfig"]["lineNumbers"]
