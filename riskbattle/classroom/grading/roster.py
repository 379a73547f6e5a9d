"""Finding a student among the rows of a gradebook export by their values, whatever the headings."""

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise, zip_longest

from .grade_report import escape_controls
from .layouts import BRIGHTSPACE
from .row_result import RowResult
from .spreadsheet import Row, degrade_text

PARTICIPANT = re.compile(r"(\D+)(\d+)\s*")  # Moodle's "Participant 12", in any language
NAME = re.compile(r"(?![a-z.-]+$)[^\d@#_]{2,}")  # unlike a username, a number or an address


@dataclass(eq=False)
class Member:
    row: Row
    title: str
    ids: set[str]
    names: set[str]


def read_roster(rows: Sequence[Row], grade_index: int, is_moodle: bool) -> list[Member]:
    """Return the students in `rows`.

    An id is in a column that repeats no value. A name is the first cell that looks like one,
    or any two such cells side by side.
    """
    table = [[c.strip() for i, c in enumerate(row.cells) if i != grade_index] for row in rows]
    columns = [list(filter(None, column)) for column in zip_longest(*table)]
    are_unique = [len(set(column)) == len(column) for column in columns]
    roster = []
    for row, cells in zip(rows, table):
        ids = [cell for cell, is_unique in zip(cells, are_unique) if cell and is_unique]
        ids = [cell for cell in ids if not (cell.isalpha() and cell.istitle())]
        pairs = [pair for pair in pairwise(cells) if all(map(NAME.fullmatch, pair))]
        names = _list_spellings(next(filter(NAME.fullmatch, cells), ""))
        names.update(*(_list_spellings(*pair) for pair in pairs))
        if is_moodle and cells and (participant := PARTICIPANT.fullmatch(cells[0])):
            ids.append(participant[2])
            names |= names and _list_spellings(participant[1])  # her name, if marking is anonymous
        if any(cells[:2]):
            title = escape_controls(" ".join(" ".join(cells[:3]).split()))
            roster.append(Member(row, title, set(map(normalize_id, ids)), names))
    return roster


def find_matches(result: RowResult, roster: Sequence[Member]) -> list[Member]:
    """Return the members with her id and no other name, or else those with her whole name."""
    stem = re.sub(r"(?i)\.(zip|py)$", "", result.label)
    student_id, name = normalize_id(result.row["student_id"] or stem), result.row["student_name"]
    is_whole = re.search(r"\w[\s,._-]+\w", name or stem)
    spellings = _list_spellings(name or stem) if is_whole else set()
    by_name = [member for member in roster if spellings & member.names]
    by_id = [member for member in roster if student_id in member.ids]
    if result.has_typed_id:  # she vouches for it, unless the name is another member's
        return [member for member in by_id if member in by_name or not by_name]
    if BRIGHTSPACE.fits(result.label):  # its download's ids are not those of its gradebook
        return by_name
    spellings = _list_spellings(name) | _list_spellings(degrade_text(name))
    return [m for m in by_id if not name or not m.names or spellings & m.names] or by_name


def normalize_id(text: str) -> str:
    """Drop what platforms and Excel add or remove: "#", leading zeros and ".0"."""
    return re.sub(r"^[#']?(0+(?=\d+$))?|(?<=\d)[.,]0$", "", text.casefold())


def _list_spellings(*cells: str) -> set[str]:
    """Return a name's letters, without case or accents, with its parts in either order.

    >>> sorted(_list_spellings("Lée, Ana"))
    ['analee', 'leeana']
    """
    text = unicodedata.normalize("NFKD", ",".join(cells)).casefold()
    parts = re.sub(r"\\(x..|u....)|[^\w,?]|_", "", text).split(",")
    return {"".join(parts), "".join(reversed(parts))} - {""}
