"""Comparing the outputs that two runs of a cell gave."""

import difflib
import re
from collections import defaultdict

from .cells import Cell, Output, has_marker
from .outputs import WIDGET_MIME_TYPE, remove_overwritten_text

IGNORED_MIME_TYPES = {"image/png", "image/jpeg", WIDGET_MIME_TYPE}  # as in nbval
IGNORE_MARKERS = ("nbval-ignore-output", "pytest-validate-ignore-output")
MAX_DIFF_LENGTH = 1_500

# Such as " at 0x7f3a2c" in "<function roll at 0x7f3a2c>".
MEMORY_ADDRESS = re.compile(r" at 0x[0-9a-fA-F]+(?=[>;,])")
# Such as "/tmp/ipykernel_81/407.py:3: " in "/tmp/ipykernel_81/407.py:3: UserWarning: no dice".
WARNING_LOCATION = re.compile(r"^.+:\d+: (?=\w*Warning: )", re.MULTILINE)


def format_output_diff(old_cell: Cell, new_cell: Cell, old_label: str, new_label: str) -> str:
    """Return a unified diff of the outputs of two cells, or "" if they match or are ignored.

    `old_label` and `new_label` name `old_cell` and `new_cell` in the diff's heading.
    """
    if any(has_marker(old_cell, marker) for marker in IGNORE_MARKERS):
        return ""
    old_lines = _list_comparable_lines(old_cell.outputs)
    new_lines = _list_comparable_lines(new_cell.outputs)
    diff_lines = difflib.unified_diff(old_lines, new_lines, old_label, new_label, lineterm="", n=1)
    return "\n".join(diff_lines)[:MAX_DIFF_LENGTH]


def _list_comparable_lines(outputs: list[Output]) -> list[str]:
    """Return the lines of `outputs`, grouped by stream or MIME type, without machine details."""
    texts: dict[str, str] = defaultdict(str)
    for output in outputs:
        for key, text in _get_texts(output).items():
            texts[key] += text
    keys = sorted(texts.keys() - IGNORED_MIME_TYPES)
    keys.sort(key=lambda key: key != "text/plain")  # first, since it is the easiest to read
    text = "\n".join(f"[{key}]\n{texts[key]}" for key in keys)
    text = remove_overwritten_text(text)
    text = MEMORY_ADDRESS.sub(" at an address", text)
    text = WARNING_LOCATION.sub("", text)
    return [line.rstrip("\r") for line in text.split("\n")]


def _get_texts(output: Output) -> dict[str, str]:
    """Return the content of `output`, by stream name or MIME type."""
    if output.output_type == "stream":
        return {output.name: output.text}
    if output.output_type == "error":
        return {"error": f"{output.ename}: {output.evalue}"}
    return {mime_type: f"{value}\n" for mime_type, value in output.get("data", {}).items()}
