"""A real JupyterLab on loopback, driven through a browser. The benchmark uses it too."""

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
from playwright.sync_api import sync_playwright

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
CHROMIUM_FLAGS = ["--disable-quic", "--disable-background-networking", "--disable-component-update"]
FIREFOX = os.environ.get("RISKBATTLE_FIREFOX")  # the path of an installed Firefox
VIEWPORT = {"width": 1280, "height": 720}
TIMEOUT_SECONDS = 120  # generous, because only a failing test waits this long

# The subdirectory of the home directory for each kind of file that Jupyter writes.
JUPYTER_DIRECTORIES = {
    "JUPYTER_CONFIG_DIR": "config",
    "JUPYTER_DATA_DIR": "data",
    "JUPYTER_RUNTIME_DIR": "runtime",
    "JUPYTERLAB_SETTINGS_DIR": "settings",
    "JUPYTERLAB_WORKSPACES_DIR": "workspaces",
    "IPYTHONDIR": "ipython",
}
SERVER_OPTIONS = [
    "--no-browser",
    "--allow-root",
    "--port",
    "0",  # any free port
    "--expose-app-in-browser",  # as `window.jupyterapp`, which the scripts below use
    "--LabApp.extension_manager=readonly",
]

IS_KERNEL_IDLE_SCRIPT = """() => {
    const session = window.jupyterapp?.shell.currentWidget?.sessionContext?.session;
    return session?.kernel?.status === "idle";
}"""
WAIT_FOR_STABLE_LAYOUT_SCRIPT = """async () => {
    const panel = jupyterapp.shell.currentWidget.content.outerNode;
    let previousLayout = null;
    let stableFrameCount = 0;
    while (stableFrameCount < 10) {
        await new Promise(requestAnimationFrame);
        const layout = `${panel.scrollTop} ${panel.scrollHeight}`;
        stableFrameCount = layout === previousLayout ? stableFrameCount + 1 : 0;
        previousLayout = layout;
    }
}"""
RUN_COMMAND_SCRIPT = """async ([name, args]) => {
    await jupyterapp.commands.execute(name, args);
}"""
START_CELL_SCRIPT = """index => {
    jupyterapp.shell.currentWidget.content.activeCellIndex = index;
    jupyterapp.commands.execute("notebook:run-cell");
}"""
CLOSE_ALL_SCRIPT = """async () => {
    for (const widget of [...jupyterapp.shell.widgets("main")]) widget.dispose();
    await jupyterapp.serviceManager.sessions.shutdownAll();
}"""


@contextmanager
def start_lab(home_directory):
    """Start `riskbattle lab` and a browser, and yield a Lab. All files go in `home_directory`."""
    _disable_update_checks(home_directory)
    process = _start_server(home_directory)
    try:
        server = _wait_for_server(process, home_directory)
        with sync_playwright() as playwright:
            lab = Lab(_launch_browser(playwright), server, home_directory / "lessons")
            lab.load_first_page()
            yield lab
    finally:
        process.terminate()
        process.wait(TIMEOUT_SECONDS)


class Lab:
    """One browser page at 1280 x 720. The tests share it, because JupyterLab is slow to load.

    `server` has the server's "url" and "token". `directory` is the one that it serves.
    """

    def __init__(self, browser, server, directory):
        self.browser = browser
        self.server = server
        self.directory = Path(directory)
        self.page = None
        self.first_path = None  # of the notebook that `riskbattle lab` opens
        self._notebook_numbers = itertools.count()

    def load_first_page(self):
        """Open the URL that `riskbattle lab` prints, and wait until the kernel is idle."""
        self.page = self.browser.new_page(viewport=VIEWPORT)
        self.page.set_default_timeout(1000 * TIMEOUT_SECONDS)
        self.page.goto(f"{self.server['url']}?token={self.server['token']}")
        self._wait_for_idle_kernel()
        self.first_path = self.get_notebook_path()

    def open(self, path):
        """Close every document, open the notebook at `path`, and return the page."""
        self.close()
        self.run_command("docmanager:open", path=path)
        self._wait_for_idle_kernel()
        return self.page

    def open_notebook(self, cells):
        """Open a new notebook of the nbformat `cells`, and return the page."""
        path = f"scratch{next(self._notebook_numbers)}.ipynb"
        metadata = {"kernelspec": {"name": "python3", "display_name": "Python 3"}}
        notebook = nbformat.v4.new_notebook(cells=cells, metadata=metadata)
        nbformat.write(notebook, self.directory / path)
        return self.open(path)

    def open_cells(self, *sources):
        """Open a new notebook with a code cell for each of `sources`, and return the page."""
        return self.open_notebook([nbformat.v4.new_code_cell(source) for source in sources])

    def run_cells(self, *sources):
        """Do what `open_cells` does, then run all the cells. Return the page."""
        self.open_cells(*sources)
        self.run_command("notebook:run-all-cells")
        return self.page

    def run_command(self, name, **arguments):
        """Run JupyterLab's command `name` with `arguments`, and wait until it finishes."""
        self.page.evaluate(RUN_COMMAND_SCRIPT, [name, arguments])

    def start_cell(self, index):
        """Run the cell at `index`, and do not wait until it finishes."""
        self.page.evaluate(START_CELL_SCRIPT, index)

    def press_shift_enter(self, index):
        """Click into the code cell at `index` as a user does, and run it with Shift+Enter."""
        self.page.locator(".jp-Cell").nth(index).locator(".cm-line").last.click()
        self.page.keyboard.press("Shift+Enter")

    def get_notebook_path(self):
        """Return the path of the open notebook, relative to `directory`."""
        return self.page.evaluate("jupyterapp.shell.currentWidget.context.path")

    def read_sources(self):
        """Return the current source of each cell in the open notebook."""
        cells = "jupyterapp.shell.currentWidget.model.sharedModel.cells"
        return self.page.evaluate(f"{cells}.map(cell => cell.source)")

    def wait_until_still(self):
        """Wait until the notebook has neither scrolled nor changed height for ten frames."""
        self.page.evaluate(WAIT_FOR_STABLE_LAYOUT_SCRIPT)

    def shut_down_kernel(self):
        """Shut down the open notebook's kernel, and leave the notebook open."""
        self.page.evaluate("jupyterapp.shell.currentWidget.sessionContext.shutdown()")

    def restart_kernel(self):
        """Restart the open notebook's kernel, without JupyterLab's confirmation dialog."""
        self.page.evaluate("jupyterapp.shell.currentWidget.sessionContext.restartKernel()")

    def reload(self):
        """Save the notebook and reload the page. The kernel keeps running."""
        self.run_command("docmanager:save")
        self.page.goto(f"{self.server['url']}lab/tree/{self.get_notebook_path()}?reset")
        self._wait_for_idle_kernel()

    def close(self):
        """Close every document without saving, shut down the kernels, and reset the viewport."""
        self.page.set_viewport_size(VIEWPORT)
        self.page.evaluate(CLOSE_ALL_SCRIPT)

    def _wait_for_idle_kernel(self):
        self.page.wait_for_function(IS_KERNEL_IDLE_SCRIPT)


def _disable_update_checks(home_directory):
    plugin_directory = home_directory / "settings" / "@jupyterlab" / "apputils-extension"
    plugin_directory.mkdir(parents=True, exist_ok=True)
    settings = {"fetchNews": "false", "checkForUpdates": False}
    (plugin_directory / "notification.jupyterlab-settings").write_text(json.dumps(settings))


def _start_server(home_directory):
    environment = os.environ | {"SHELL": "/bin/bash"}
    for variable, name in JUPYTER_DIRECTORIES.items():
        environment[variable] = str(home_directory / name)
    command = [sys.executable, "-m", "riskbattle", "lab", "lessons", *SERVER_OPTIONS]
    with (home_directory / "log").open("w") as log:
        return subprocess.Popen(
            command, cwd=home_directory, env=environment, stdout=log, stderr=log
        )


def _wait_for_server(process, home_directory):
    """Wait until the server `process` is ready, and return its URL and token in a dict."""
    deadline = time.monotonic() + TIMEOUT_SECONDS
    # The server writes this file after the JSON file, so the JSON file is then complete.
    while not any(home_directory.glob("runtime/jpserver-*-open.html")):
        if process.poll() is not None or time.monotonic() > deadline:
            log = (home_directory / "log").read_text()
            raise RuntimeError(f"JupyterLab did not start. Its log:\n{log}")
        time.sleep(0.1)
    [server_path] = home_directory.glob("runtime/jpserver-*.json")
    return json.loads(server_path.read_text())


def _launch_browser(playwright):
    if FIREFOX:
        return playwright.firefox.launch(channel="moz-firefox", executable_path=FIREFOX)
    return playwright.chromium.launch(executable_path=CHROMIUM, args=CHROMIUM_FLAGS)
