"""Standard streams for monitored code. They are real text streams over scripted raw streams."""

import io
from collections.abc import Callable
from typing import Any, TextIO


class CapturedOutput(io.RawIOBase):
    """Pass bytes to `on_write`, or to `original` if `on_write` returns False."""

    def __init__(self, original: TextIO, on_write: Callable[[bytes], bool]) -> None:
        self._original, self._on_write = original, on_write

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


class ScriptedInput(io.RawIOBase):
    def __init__(self, read_line: Callable[[], str]) -> None:
        self._read_line = read_line

    def readinto(self, buffer: Any) -> int:
        data = f"{self._read_line()}\n".encode()[: len(buffer)]
        buffer[: len(data)] = data
        return len(data)

    def readable(self) -> bool:
        return True

    def close(self) -> None:
        """Stay open, as CapturedOutput does."""


def open_output(original: TextIO, on_write: Callable[[bytes], bool]) -> TextIO:
    raw: Any = CapturedOutput(original, on_write)
    return io.TextIOWrapper(raw, "utf-8", "backslashreplace", "\n", write_through=True)


def open_input(read_line: Callable[[], str]) -> TextIO:
    return io.TextIOWrapper(io.BufferedReader(ScriptedInput(read_line)), "utf-8")
