import asyncio
import time

from nbclient.output_widget import OutputWidget
from nbformat.v4 import new_code_cell, new_notebook

from riskbattle.classroom.notebook_tools.kernel import start_kernel

DEADLOCK_TIMEOUT_SECONDS = 60
CAPTURING_SOURCE = """import ipywidgets, time
with ipywidgets.Output():
    print("captured")
time.sleep(0.1)"""


def test_reply_is_received_if_it_arrives_while_an_output_widget_is_sending(tmp_path, monkeypatch):
    original_send = OutputWidget.send

    def send_after_the_reply(widget, *arguments):
        time.sleep(0.3)  # as on a busy machine
        original_send(widget, *arguments)

    async def run_cell():
        notebook = new_notebook(cells=[new_code_cell(CAPTURING_SOURCE)])
        async with start_kernel(tmp_path, notebook) as kernel:
            return await asyncio.wait_for(kernel.run_cell(0), DEADLOCK_TIMEOUT_SECONDS)

    monkeypatch.setattr(OutputWidget, "send", send_after_the_reply)
    error = asyncio.run(run_cell(), loop_factory=asyncio.SelectorEventLoop)
    assert error is None
