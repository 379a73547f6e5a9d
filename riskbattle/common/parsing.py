"""The prompt, and the parser for a typed or pasted battle count."""

import re
import unicodedata
from decimal import Decimal

from riskbattle.common.validation import MAX_BATTLES

PROMPT = "Enter the number of battles to simulate, or -1 to exit "
SENTINEL = -1
MAX_INPUT_LENGTH = 60

_TYPOGRAPHY = str.maketrans("‐‑‒–—−‘’ʼ“”„", "------'''\"\"\"")
_SUPERSCRIPT_POWER = re.compile(r"(?:([\d.]+) ?[x×·*] ?)?10([⁰¹²³⁴-⁹]+)")
_NUMBER = re.compile(r"([+-]?) ?(\.?\d[\d,._' ]*?)(?:e([+-]?\d+))?")
_DECIMAL = re.compile(r"\d*\.?\d*")
_GROUPED = re.compile(r"([1-9]\d{0,2}([,._' ])\d{3}(?:\2\d{3})*)(?:(?!\2)[.,](\d*))?")
_POINT_OR_THOUSANDS = re.compile(r"[1-9]\d{0,2}\.\d{3}")


def parse_battle_count(line: str, *, allow_sentinel: bool = True) -> int:
    """Return the battle count in `line`, or -1. Raise ValueError with a one-line message.

    >>> [parse_battle_count(line) for line in ("1,000,000", " 1e6 ", "−1")]
    [1000000, 1000000, -1]
    >>> parse_battle_count("2.5")
    Traceback (most recent call last):
    ValueError: That is not a whole number, and a battle cannot be fought in part.
    """
    line = " ".join(line.split())
    if len(line) > MAX_INPUT_LENGTH:
        raise ValueError(f"That is too long: a count has at most {MAX_INPUT_LENGTH} characters.")
    number = _parse_number(_normalize_text(line))
    if number > MAX_BATTLES:
        raise ValueError(f"That is too many: the most is {MAX_BATTLES:,} battles.")
    if number != number.to_integral_value():
        raise ValueError("That is not a whole number, and a battle cannot be fought in part.")
    if number < 1 and not (allow_sentinel and number == SENTINEL):
        raise ValueError("That is too few: the least is 1 battle.")
    return int(number)


def _normalize_text(line: str) -> str:
    """Convert typographic dashes, quotes, full-width digits and 10⁶ to ASCII."""
    text = "".join(c for c in line if unicodedata.category(c) != "Cf")  # invisible marks
    text = text.translate(_TYPOGRAPHY).strip("\"' ")
    if power := _SUPERSCRIPT_POWER.fullmatch(text):
        return unicodedata.normalize("NFKC", f"{power[1] or 1}e{power[2]}")
    # Left to NFKC, a footnote mark would become a digit: 100² would read as 1002.
    return "".join(
        c if unicodedata.category(c) == "No" else unicodedata.normalize("NFKC", c) for c in text
    ).lower()


def _parse_number(text: str) -> Decimal:
    if not text:
        raise ValueError("Nothing was typed: enter a number such as 1000.")
    parts = _NUMBER.fullmatch(text)
    if not parts:
        raise ValueError("That is not a number: use digits, such as 1000 or 1e6.")
    sign, digits, exponent = parts.groups()
    if not exponent and _POINT_OR_THOUSANDS.fullmatch(digits):
        raise ValueError(
            f"{digits} could mean {Decimal(digits).normalize():f} or {digits.replace('.', '')}: "
            "type the count without the point."
        )
    if not _DECIMAL.fullmatch(digits):
        grouped = _GROUPED.fullmatch(digits)
        if not grouped or exponent:
            raise ValueError(
                "The separators are unclear: use them only between groups of three digits, "
                "as in 1,000,000."
            )
        digits = f"{grouped[1].replace(grouped[2], '')}.{grouped[3] or ''}"
    # Clamping the exponent to ±99 keeps the result, and Decimal rejects very large ones.
    return Decimal(f"{sign}{digits}e{max(-99, min(int(exponent or 0), 99))}")
