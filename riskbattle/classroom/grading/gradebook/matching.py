"""Deciding which row of a gradebook export gets a student's grade.

The match is the one row with the student's id and no different name or, if there is none, the one
row with the student's full name. The teacher settles any other case by typing in the marks CSV.
"""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from ..file_names import remove_extension
from ..sheet.results import RowResult
from .names import is_full_name, list_exact_keys, list_loose_keys, normalize_id
from .roster import RosterEntry

TYPE_ID_ADVICE = "type the export's id in student_id"
TYPE_NAME_ADVICE = "if that is this student, type the export's name in student_name"


class Match(NamedTuple):
    """The roster entries that may be one student's."""

    entries: Sequence[RosterEntry]
    problem: str = ""  # why the match is refused, and the remedy; empty if it is certain


def match_results(results: Sequence[RowResult], roster: Sequence[RosterEntry]) -> list[Match]:
    """Return the match in `roster` for each of `results`. No entry is given to two of them."""
    matches = [_find_match(result, roster) for result in results]
    claim_counts: Counter[int] = Counter()
    for match in matches:
        if not match.problem:
            claim_counts[match.entries[0].row_index] += 1
    return [_refuse_shared_entry(match, claim_counts) for match in matches]


def _find_match(result: RowResult, roster: Sequence[RosterEntry]) -> Match:
    student_name = result.row["student_name"]
    is_id_typed = result.row["student_id"] != result.identity.student_id
    student_id = result.row["student_id"] if is_id_typed else result.identity.gradebook_id
    with_id = _filter_by_id(roster, student_id)
    with_name = _filter_by_full_name(roster, student_name or remove_extension(result.label))
    if is_id_typed:
        entries = _confirm_typed_id(with_id, with_name)
    else:
        entries = _confirm_platform_id(with_id, student_name) or with_name

    if len(entries) == 1:
        return Match(entries)
    if entries:
        return Match(entries, f"{len(entries)} rows of the export match: {TYPE_ID_ADVICE}")
    if with_id:
        conflict = f"the id {student_id} is on the row {with_id[0].title!r}"
        return Match([], f"{conflict}: {TYPE_NAME_ADVICE}, or else {TYPE_ID_ADVICE}")
    if is_id_typed:
        return Match([], f"no row of the export has the id {student_id}: {TYPE_ID_ADVICE}")
    advice = f"{TYPE_ID_ADVICE}, or its full name in student_name"
    return Match([], f"no row of the export has this student's id or name: {advice}")


def _filter_by_id(roster: Sequence[RosterEntry], student_id: str) -> list[RosterEntry]:
    normalized_id = normalize_id(student_id)
    return [entry for entry in roster if normalized_id in entry.ids]


def _filter_by_full_name(roster: Sequence[RosterEntry], name: str) -> list[RosterEntry]:
    if not is_full_name(name):
        return []
    keys = list_exact_keys(name)
    return [entry for entry in roster if keys & entry.exact_name_keys]


def _confirm_typed_id(
    with_id: list[RosterEntry], with_name: list[RosterEntry]
) -> list[RosterEntry]:
    """Accept the teacher's id, unless the student's full name is only on other rows."""
    if not with_name:
        return with_id
    return [entry for entry in with_id if entry in with_name]


def _confirm_platform_id(with_id: list[RosterEntry], student_name: str) -> list[RosterEntry]:
    """Accept an id from the download, unless its row has a different name.

    Such an id can be another student's: in a group submission, Moodle gives the group's number.
    """
    if not student_name:
        return with_id
    keys = list_loose_keys(student_name)
    return [entry for entry in with_id if not entry.loose_name_keys or keys & entry.loose_name_keys]


def _refuse_shared_entry(match: Match, claim_counts: Counter[int]) -> Match:
    if match.problem or claim_counts[match.entries[0].row_index] == 1:
        return match
    conflict = f"another submission also matches the row {match.entries[0].title!r}"
    advice = f"{TYPE_ID_ADVICE}, or delete one from the download and from the CSV"
    return match._replace(problem=f"{conflict}: {advice}")
