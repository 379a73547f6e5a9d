import asyncio
import tempfile
import time

from nbclient.output_widget import OutputWidget
from nbformat.v4 import new_code_cell, new_notebook

from riskbattle.classroom.notebook_tools.kernel import start_kernel

DEADLOCK_TIMEOUT_SECONDS = 60
CAPTURING_SOURCE = """import ipywidgets, time
with ipywidgets.Output():
    print("captured")
print("finished")
time.sleep(0.1)"""


def run_source(directory, source):
    """Run `source` in a fresh kernel, and return the text that it printed."""
    cell = new_code_cell(source)

    async def run_cell():
        async with start_kernel(directory, new_notebook(cells=[cell])) as kernel:
            await asyncio.wait_for(kernel.run_cell(0), DEADLOCK_TIMEOUT_SECONDS)

    asyncio.run(run_cell(), loop_factory=asyncio.SelectorEventLoop)
    return "".join(output.text for output in cell.outputs)


def test_reply_is_received_if_it_arrives_while_an_output_widget_is_sending(tmp_path, monkeypatch):
    original_send = OutputWidget.send

    def send_after_the_reply(widget, *arguments):
        time.sleep(0.3)  # as on a busy machine
        original_send(widget, *arguments)

    monkeypatch.setattr(OutputWidget, "send", send_after_the_reply)
    assert run_source(tmp_path, CAPTURING_SOURCE) == "finished\n"


def test_temporary_directory_may_be_too_long_for_a_socket_path(tmp_path, monkeypatch):
    long_directory = tmp_path / ("t" * 96)
    long_directory.mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(long_directory))
    assert run_source(tmp_path, "print(1)") == "1\n"
