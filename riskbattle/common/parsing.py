"""The prompt, and the parser for a typed or pasted battle count."""

import re
import unicodedata
from decimal import Decimal

from riskbattle.common.validation import MAX_BATTLES

PROMPT = "Enter the number of battles to simulate, or -1 to exit "
SENTINEL = -1
MAX_INPUT_LENGTH = 60
MAX_EXPONENT = 99  # a larger exponent gives the same verdict, and Decimal rejects a huge one

_ASCII_PUNCTUATION = str.maketrans("‐‑‒–—−‘’ʼ“”„", "------'''\"\"\"")
# 10⁶, or 2.5 × 10³
_SUPERSCRIPT_POWER = re.compile(r"(?:(?P<factor>[\d.]+) ?[x×·*] ?)?10(?P<exponent>[⁰¹²³⁴-⁹]+)")
# -1, 1,000 or 2.5e3
_NUMBER = re.compile(r"(?P<sign>[+-]?) ?(?P<digits>\.?\d[\d,._' ]*?)(?:e(?P<exponent>[+-]?\d+))?")
# 1000 or 2.5
_PLAIN_DIGITS = re.compile(r"\d*\.?\d*")
# 1,000,000.00 or 1.000.000,0: one separator between the groups, and another before a fraction
_GROUPED_DIGITS = re.compile(
    r"(?P<whole>[1-9]\d{0,2}(?P<separator>[,._' ])\d{3}(?:(?P=separator)\d{3})*)"
    r"(?:(?!(?P=separator))[.,](?P<fraction>\d*))?"
)
# 1.000, where the point may be a decimal point or a thousands separator
_AMBIGUOUS_DIGITS = re.compile(r"[1-9]\d{0,2}\.\d{3}")


def parse_battle_count(line: str, *, allow_sentinel: bool = True) -> int:
    """Return the battle count in `line`. With `allow_sentinel`, the result may be -1.

    Raise ValueError, with a one-line message for the user, if `line` is not a valid count.

    >>> [parse_battle_count(line) for line in ("1,000,000", " 1e6 ", "−1")]
    [1000000, 1000000, -1]
    >>> parse_battle_count("2.5")
    Traceback (most recent call last):
    ValueError: That is not a whole number: you cannot fight part of a battle.
    """
    line = " ".join(line.split())
    if len(line) > MAX_INPUT_LENGTH:
        raise ValueError(f"That is too long: a count has at most {MAX_INPUT_LENGTH} characters.")
    number = _parse_number(_normalize_text(line))
    if number > MAX_BATTLES:
        raise ValueError(f"That is too many: the maximum is {MAX_BATTLES:,} battles.")
    if number != number.to_integral_value():
        raise ValueError("That is not a whole number: you cannot fight part of a battle.")
    if allow_sentinel and number == SENTINEL:
        return SENTINEL
    if number < 1:
        raise ValueError("That is too few: the minimum is 1 battle.")
    return int(number)


def _normalize_text(line: str) -> str:
    """Convert typographic dashes, quotes, full-width digits and 10⁶ to ASCII."""
    visible_characters = [character for character in line if not _is_invisible(character)]
    text = "".join(visible_characters).translate(_ASCII_PUNCTUATION).strip("\"' ")
    power = _SUPERSCRIPT_POWER.fullmatch(text)
    if power:
        factor = power["factor"] or "1"
        return unicodedata.normalize("NFKC", f"{factor}e{power['exponent']}")
    return "".join(map(_normalize_character, text)).lower()


def _is_invisible(character: str) -> bool:
    return unicodedata.category(character) == "Cf"


def _normalize_character(character: str) -> str:
    # NFKC would turn a superscript into a digit, so that 100² would be read as 1002.
    if unicodedata.category(character) == "No":
        return character
    return unicodedata.normalize("NFKC", character)


def _parse_number(text: str) -> Decimal:
    """Return the exact value of the normalized `text`, or raise ValueError."""
    if not text:
        raise ValueError("Nothing was typed: enter a number such as 1000.")
    number = _NUMBER.fullmatch(text)
    if not number:
        raise ValueError("That is not a number: use digits, such as 1000 or 1e6.")
    has_exponent = number["exponent"] is not None
    digits = _remove_separators(number["digits"], has_exponent)
    exponent = int(number["exponent"] or 0)
    exponent = max(-MAX_EXPONENT, min(exponent, MAX_EXPONENT))
    return Decimal(f"{number['sign']}{digits}e{exponent}")


def _remove_separators(digits: str, has_exponent: bool) -> str:
    """Return `digits` with no thousands separators, or raise ValueError if they are ambiguous."""
    if not has_exponent and _AMBIGUOUS_DIGITS.fullmatch(digits):
        as_decimal = format(Decimal(digits).normalize(), "f")
        as_thousands = digits.replace(".", "")
        raise ValueError(
            f"{digits} could mean {as_decimal} or {as_thousands}: type the count without the point."
        )
    if _PLAIN_DIGITS.fullmatch(digits):
        return digits
    grouped = _GROUPED_DIGITS.fullmatch(digits)
    if not grouped or has_exponent:
        raise ValueError(
            "The separators are unclear: use them only between groups of three digits, "
            "as in 1,000,000."
        )
    whole = grouped["whole"].replace(grouped["separator"], "")
    fraction = grouped["fraction"] or ""
    return f"{whole}.{fraction}"
