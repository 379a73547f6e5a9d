"""Standard streams for monitored code. They are real text streams over scripted raw streams."""

import io
from collections.abc import Callable
from typing import Any, TextIO


class _CapturedOutput(io.RawIOBase):
    """Pass bytes to `on_write`, or to `original` if `on_write` returns False."""

    def __init__(self, original: TextIO, on_write: Callable[[bytes], bool]) -> None:
        self._original = original
        self._on_write = on_write

    def write(self, data: Any) -> int:
        if not self._on_write(data):
            self._original.write(bytes(data).decode(errors="replace"))
        return len(data)

    def writable(self) -> bool:
        return True

    def fileno(self) -> int:
        return self._original.fileno()

    def close(self) -> None:
        """Stay open: a student's own TextIOWrapper closes its buffer when it is collected."""


class _ScriptedInput(io.RawIOBase):
    """Call `read_line` for each line that is read."""

    def __init__(self, read_line: Callable[[], str]) -> None:
        self._read_line = read_line

    def readinto(self, buffer: Any) -> int:
        data = f"{self._read_line()}\n".encode()[: len(buffer)]
        buffer[: len(data)] = data
        return len(data)

    def readable(self) -> bool:
        return True

    def close(self) -> None:
        """Stay open, as _CapturedOutput does."""


def open_output(original: TextIO, on_write: Callable[[bytes], bool]) -> TextIO:
    """Return a stream that passes its bytes to `on_write`, then to `original` if that is False."""
    raw: Any = _CapturedOutput(original, on_write)
    return io.TextIOWrapper(
        raw, encoding="utf-8", errors="backslashreplace", newline="\n", write_through=True
    )


def open_input(read_line: Callable[[], str]) -> TextIO:
    """Return a stream whose lines come from `read_line`."""
    buffer = io.BufferedReader(_ScriptedInput(read_line))
    return io.TextIOWrapper(buffer, encoding="utf-8")
