"""Comparing names and ids that a download and a gradebook export write differently."""

import re
import unicodedata
from collections.abc import Sequence

ID_PREFIX = re.compile(r"^[#']?(0+(?=\d+$))?")  # examples: "#" in "#31", "00" in "007"
ZERO_DECIMAL = re.compile(r"(?<=\d)[.,]0$")  # example: ".0" in "101.0"
# Examples: a space, a hyphen, an accent, and "\xa0" as `escape_controls` writes it
IGNORED_IN_NAME = re.compile(r"\\(x..|u....)|[^\w?]|_")
TWO_WORDS = re.compile(r"\w[\s,._-]+\w")  # examples: in "Ana Lee" and in "ana_lee"
NON_ASCII = re.compile(r"[^\x00-\x7f]")  # example: "é"


def normalize_id(text: str) -> str:
    """Return the id `text` without what a platform or a spreadsheet program adds or removes.

    >>> normalize_id("#007"), normalize_id("101.0"), normalize_id("ALee")
    ('7', '101', 'alee')
    """
    return ZERO_DECIMAL.sub("", ID_PREFIX.sub("", text.casefold()))


def is_full_name(name: str) -> bool:
    """Return whether `name` has at least two words."""
    return bool(TWO_WORDS.search(name))


def list_exact_keys(name: str) -> set[str]:
    """Return the letters of `name`, without case or accents, with its parts in either order.

    >>> sorted(list_exact_keys("Lée, Ana"))
    ['analee', 'leeana']
    """
    return {_keep_letters("".join(parts)) for parts in _list_orders(name)} - {""}


def list_loose_keys(name: str) -> set[str]:
    """Return the exact keys of `name`, and keys that it shares with a near-identical name.

    Those have no middle name, or "?" for each character that a code page may have changed.

    >>> sorted(list_loose_keys("José Maria Lee"))
    ['jos?marialee', 'joselee', 'josemarialee']
    """
    keys = list_exact_keys(name) | list_exact_keys(NON_ASCII.sub("?", name))
    for parts in _list_orders(name):
        words = " ".join(parts).split()
        if len(words) > 1:
            keys.add(_keep_letters(words[0] + words[-1]))
    return keys


def _list_orders(name: str) -> list[Sequence[str]]:
    """Return the comma-separated parts of `name`, as they are and reversed."""
    parts = name.split(",")
    return [parts, parts[::-1]]


def _keep_letters(text: str) -> str:
    return IGNORED_IN_NAME.sub("", unicodedata.normalize("NFKD", text).casefold())
