"""Reading the students of a gradebook export.

Headings differ between platforms and languages, so ids and names are recognized by their values.
"""

import re
from collections.abc import Callable, Iterable, Sequence
from itertools import pairwise, zip_longest
from typing import NamedTuple

from ..escaping import escape_controls
from ..spreadsheet import Row
from .export import MOODLE_PARTICIPANT, Export, is_maxima_row
from .names import list_exact_keys, list_loose_keys, normalize_id

# Examples: "Lee" and "van Berg", but not "alee", "A0042" or "ana@example.edu"
NAME_CELL = re.compile(r"(?![a-z.-]+$)[^\d@#_]{2,}")
TITLE_CELL_COUNT = 3


class RosterEntry(NamedTuple):
    """One student's row in an export."""

    row_index: int
    title: str  # the row's first cells, for messages
    ids: frozenset[str]  # normalized
    exact_name_keys: frozenset[str]  # empty if the row has no name
    loose_name_keys: frozenset[str]


def read_roster(export: Export, is_moodle: bool) -> list[RosterEntry]:
    """Return the students in `export`. `is_moodle` says that it is a Moodle worksheet."""
    cells_by_row_index = {}
    for row_index, row in enumerate(export.sheet.rows):
        cells = _list_other_cells(row, export.column)
        if any(cells[:2]) and not is_maxima_row(row):
            cells_by_row_index[row_index] = cells
    id_column_indexes = _find_unique_columns(cells_by_row_index.values())
    return [
        _create_entry(row_index, cells, id_column_indexes, is_moodle)
        for row_index, cells in cells_by_row_index.items()
    ]


def _list_other_cells(row: Row, excluded_column: str) -> list[str]:
    excluded_index = row.column_indexes[excluded_column]
    return [cell.strip() for index, cell in enumerate(row.cells) if index != excluded_index]


def _find_unique_columns(table: Iterable[Sequence[str]]) -> set[int]:
    """Return the index of each column of `table` that repeats no value."""
    indexes = set()
    for index, column in enumerate(zip_longest(*table)):
        values = [cell for cell in column if cell]
        if len(set(values)) == len(values):
            indexes.add(index)
    return indexes


def _create_entry(
    row_index: int, cells: list[str], id_column_indexes: set[int], is_moodle: bool
) -> RosterEntry:
    ids = _list_ids(cells, id_column_indexes)
    names = _list_names(cells)
    participant = MOODLE_PARTICIPANT.fullmatch(cells[0])
    if is_moodle and participant:
        ids.append(participant["id"])
        if names:  # with anonymous marking, the download has this word in place of a name
            names.append(participant["word"])
    title_words = " ".join(cells[:TITLE_CELL_COUNT]).split()
    return RosterEntry(
        row_index=row_index,
        title=escape_controls(" ".join(title_words)),
        ids=frozenset(map(normalize_id, ids)),
        exact_name_keys=_collect_keys(names, list_exact_keys),
        loose_name_keys=_collect_keys(names, list_loose_keys),
    )


def _list_ids(cells: list[str], id_column_indexes: set[int]) -> list[str]:
    """Return the `cells` in the id columns, except a capitalized word, which is a name."""
    ids = []
    for index, cell in enumerate(cells):
        is_capitalized_word = cell.isalpha() and cell.istitle()
        if cell and index in id_column_indexes and not is_capitalized_word:
            ids.append(cell)
    return ids


def _list_names(cells: list[str]) -> list[str]:
    """Return the first of `cells` that looks like a name, and each adjacent pair of such cells."""
    names = [cell for cell in cells if NAME_CELL.fullmatch(cell)][:1]
    for left, right in pairwise(cells):
        if NAME_CELL.fullmatch(left) and NAME_CELL.fullmatch(right):
            names.append(f"{left},{right}")
    return names


def _collect_keys(names: list[str], list_keys: Callable[[str], set[str]]) -> frozenset[str]:
    return frozenset().union(*map(list_keys, names))
