"""Making text from a submission safe to print."""

import re

NOT_PRINTABLE_ASCII = re.compile(r"[^ -~\n]")  # examples: an escape character, "é"


def escape_controls(text: str) -> str:
    r"""Return `text` with an escape sequence for each character that a terminal would interpret.

    >>> print(escape_controls("Zoë\x1b[2J"))
    Zoë\x1b[2J
    """
    return NOT_PRINTABLE_ASCII.sub(_escape_character, text)


def _escape_character(match: re.Match[str]) -> str:
    return repr(match[0])[1:-1]  # repr leaves a printable character as it is
