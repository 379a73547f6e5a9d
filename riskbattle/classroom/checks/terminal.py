"""What a terminal would show while a student's code runs: prompts, typed text and output."""

import re
from typing import NamedTuple

# Colours and cursor movements, such as "\x1b[1;32m", and the reset "\x1bc".
ESCAPE_SEQUENCE = re.compile(r"\x1b(?:\[[0-?]*[ -/]*[@-~]|c)")


class TerminalLine(NamedTuple):
    """One line of a terminal."""

    text: str  # what the code printed; on a line of input, the prompt
    typed_text: str | None = None  # what was typed after `text`, if it is a line of input
    is_prompt: bool = False  # it is a line of input, or an earlier line of the same prompt

    @property
    def is_input(self) -> bool:
        """Whether something was typed on this line."""
        return self.typed_text is not None


class Terminal:
    """Collects printed and typed text into `lines`.

    >>> terminal = Terminal()
    >>> terminal.write("\\x1b[32mHello\\x1b[0m\\nName: ")
    >>> terminal.type_line("Red")
    >>> [(line.text, line.typed_text) for line in terminal.close()]
    [('Hello', None), ('Name: ', 'Red')]
    """

    def __init__(self) -> None:
        self.lines: list[TerminalLine] = []
        self.unfinished_text = ""  # printed since the last line ended

    def write(self, output: str) -> None:
        """Add `output`, which the code printed, without its escape sequences."""
        text = self.unfinished_text + ESCAPE_SEQUENCE.sub("", output)
        *finished_texts, self.unfinished_text = text.split("\n")
        for finished_text in finished_texts:
            self.lines.append(TerminalLine(_apply_carriage_returns(finished_text).rstrip()))

    def type_line(self, typed_text: str, prompt: str = "") -> None:
        """End the current line with `typed_text`, as a user who presses Enter does.

        `prompt` is the argument of input(), which has been written already.
        """
        first_prompt_index = max(len(self.lines) - prompt.count("\n"), 0)
        self.lines.append(TerminalLine(_apply_carriage_returns(self.unfinished_text), typed_text))
        for index in range(first_prompt_index, len(self.lines)):
            self.lines[index] = self.lines[index]._replace(is_prompt=True)
        self.unfinished_text = ""

    def close(self) -> tuple[TerminalLine, ...]:
        """End any unfinished line, and return all the lines."""
        if self.unfinished_text:
            self.write("\n")
        return tuple(self.lines)


def _apply_carriage_returns(text: str) -> str:
    """Return what follows the last carriage return, with which a progress line is overwritten."""
    return text.rstrip("\r").rpartition("\r")[2]
