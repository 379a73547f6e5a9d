"""A real JupyterLab on loopback, driven through Chromium. The benchmark uses it too."""

import itertools
import json
import os
import shutil
import subprocess
import sys
import time
from contextlib import contextmanager
from pathlib import Path

import nbformat

CHROMIUM = next(filter(None, map(shutil.which, ["chromium", "chromium-browser"])), None)
CHROMIUM_FLAGS = ["--disable-quic", "--disable-background-networking", "--disable-component-update"]
FIREFOX = os.environ.get("RISKBATTLE_FIREFOX")  # the path of an installed Firefox
VIEWPORT = {"width": 1280, "height": 720}
SETTINGS = {
    "apputils-extension/notification": {"fetchNews": "false", "checkForUpdates": False},
}


@contextmanager
def start_lab(home):
    """Start `riskbattle lab`, with all of Jupyter's own files under `home`."""
    from playwright.sync_api import sync_playwright

    for plugin, values in SETTINGS.items():
        path = home / "settings" / "@jupyterlab" / f"{plugin}.jupyterlab-settings"
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(json.dumps(values))
    directories = {
        "JUPYTER_CONFIG_DIR": "config",
        "JUPYTER_DATA_DIR": "data",
        "JUPYTER_RUNTIME_DIR": "runtime",
        "JUPYTERLAB_SETTINGS_DIR": "settings",
        "JUPYTERLAB_WORKSPACES_DIR": "workspaces",
        "IPYTHONDIR": "ipython",
    }
    env = (
        os.environ
        | {"SHELL": "/bin/bash"}
        | {name: str(home / directory) for name, directory in directories.items()}
    )
    command = [sys.executable, "-m", "riskbattle", "lab", "lessons", "--no-browser", "--allow-root"]
    command += ["--port", "0", "--expose-app-in-browser", "--LabApp.extension_manager=readonly"]
    with (home / "log").open("w") as log:
        server = subprocess.Popen(command, cwd=home, env=env, stdout=log, stderr=log)
    try:
        for _ in range(600):
            # The server writes this file after its address and token.
            if any(home.glob("runtime/jpserver-*-open.html")) or server.poll() is not None:
                break
            time.sleep(0.1)
        server_files = list(home.glob("runtime/jpserver-*.json"))
        assert server_files, (home / "log").read_text()
        with sync_playwright() as playwright:
            yield Lab(
                _launch_browser(playwright),
                json.loads(server_files[0].read_text()),
                home / "lessons",
            )
    finally:
        server.terminate()
        server.wait(30)


def _launch_browser(playwright):
    if FIREFOX:
        return playwright.firefox.launch(channel="moz-firefox", executable_path=FIREFOX)
    return playwright.chromium.launch(executable_path=CHROMIUM, args=CHROMIUM_FLAGS)


class Lab:
    """One page at 1280 x 720, which the tests share, since JupyterLab is slow to load."""

    def __init__(self, browser, server, directory):
        self.browser, self.server, self.directory = browser, server, Path(directory)
        self._notebook_numbers = itertools.count()
        self.page = browser.new_page(viewport=VIEWPORT)
        self.page.set_default_timeout(60_000)
        self.page.goto(f"{server['url']}?token={server['token']}")
        self._wait_for_kernel()
        self.first_path = self.page.evaluate("jupyterapp.shell.currentWidget.context.path")

    def open(self, name):
        """Close every document, open one notebook, and wait until its kernel is idle."""
        self.close()
        self.run_command("docmanager:open", path=name)
        self._wait_for_kernel()
        return self.page

    def _wait_for_kernel(self):
        kernel = "window.jupyterapp?.shell.currentWidget?.sessionContext?.session?.kernel"
        self.page.wait_for_function(f"{kernel}?.status == 'idle'")

    def wait_until_still(self):
        """Wait until the notebook has neither scrolled nor grown for ten frames."""
        self.page.evaluate(
            """async () => {
                const panel = jupyterapp.shell.currentWidget.content.outerNode;
                for (let stillFrames = 0, previous; stillFrames < 10; ) {
                    await new Promise(requestAnimationFrame);
                    const position = `${panel.scrollTop} ${panel.scrollHeight}`;
                    stillFrames = position == previous ? stillFrames + 1 : 0;
                    previous = position;
                }
            }"""
        )

    def run_cells(self, *sources):
        self.open_cells(*sources)
        self.run_command("notebook:run-all-cells")
        return self.page

    def open_cells(self, *sources):
        """Open a new notebook of these cells."""
        name = f"scratch{next(self._notebook_numbers)}.ipynb"
        notebook = nbformat.v4.new_notebook(
            cells=[nbformat.v4.new_code_cell(source) for source in sources],
            metadata={"kernelspec": {"name": "python3", "display_name": "Python 3"}},
        )
        nbformat.write(notebook, self.directory / name)
        return self.open(name)

    def read_sources(self):
        cells = "jupyterapp.shell.currentWidget.model.sharedModel.cells"
        return self.page.evaluate(f"{cells}.map(cell => cell.source)")

    def run_command(self, name, **arguments):
        script = "async ([name, args]) => { await jupyterapp.commands.execute(name, args) }"
        self.page.evaluate(script, [name, arguments])

    def start_cell(self, index):
        """Run one cell, without waiting for it."""
        self.page.evaluate(
            """index => {
                jupyterapp.shell.currentWidget.content.activeCellIndex = index;
                jupyterapp.commands.execute("notebook:run-cell");
            }""",
            index,
        )

    def press_shift_enter(self, index):
        """Click into a code cell as a user does, and run it with Shift+Enter."""
        self.page.locator(".jp-Cell").nth(index).locator(".cm-line").last.click()
        self.page.keyboard.press("Shift+Enter")

    def reload(self):
        """Save the notebook and reload the page. The kernel keeps running."""
        self.run_command("docmanager:save")
        path = self.page.evaluate("jupyterapp.shell.currentWidget.context.path")
        self.page.goto(f"{self.server['url']}lab/tree/{path}?reset")
        self._wait_for_kernel()

    def close(self):
        """Close every document without saving, and shut down the kernels."""
        self.page.set_viewport_size(VIEWPORT)
        self.page.evaluate(
            """async () => {
                for (const widget of [...jupyterapp.shell.widgets("main")]) widget.dispose();
                await jupyterapp.serviceManager.sessions.shutdownAll();
            }"""
        )
