"""Finding which function of a submission has each of the assignment's five roles."""

import ast
from collections.abc import Collection, Sequence
from difflib import SequenceMatcher
from pathlib import Path

from riskbattle.classroom.assignment import (
    PROCESSOR_FILE,
    REQUIRED_FILES,
    ROLES_BY_NAME,
    map_spellings,
)
from riskbattle.tracing.introspection import is_blank

from ..file_names import is_accepted_spelling, refers_to_file
from ..grade_report import AMBIGUOUS_FILES_CAUSE
from .findings import describe_syntax_error
from .loader import Definition
from .observations import Absence, Finding, UncheckableFunction
from .source_files import Sources, locate_def

MIN_NAME_SIMILARITY = 0.8  # by difflib's ratio, as between secondDice and second_die
INPUT_NAMES = ("input", "stdin")


def is_in_required_file(path: Path, role: str) -> bool:
    """Return whether `path` is the file that the function for `role` belongs in."""
    return is_accepted_spelling(path.name, REQUIRED_FILES[role])


def list_unassigned(
    definitions: Sequence[Definition], assigned: Collection[Definition]
) -> list[Definition]:
    """Return the `definitions` that are neither `assigned` to a role nor named after one."""
    return [
        definition
        for definition in definitions
        if definition.name not in ROLES_BY_NAME and definition not in assigned
    ]


def find_by_name(
    role: str, definitions: Sequence[Definition], assigned: Collection[Definition]
) -> list[Definition]:
    """Return the best of `definitions` with the name of `role` or, failing that, a similar one.

    A function with a body is better than a blank one, and one in its required file is best.
    """
    named = _list_named(role, definitions, assigned)
    written = [definition for definition in named if not is_blank(definition.function)]
    placed = [definition for definition in written if is_in_required_file(definition.path, role)]
    return placed[:1] or written or named[:1]


def find_ambiguity(
    sources: Sources, candidates: Sequence[Definition]
) -> UncheckableFunction | None:
    """Return why none of `candidates` can be chosen, if they are in files that differ."""
    texts = {sources.texts[definition.path] for definition in candidates}
    if len(texts) <= 1:
        return None
    details = f"It is unclear which to mark: {candidates[0].path.name} or "
    details += f"{candidates[-1].path.name}."
    return UncheckableFunction(Finding(AMBIGUOUS_FILES_CAUSE, details))


def find_script(sources: Sources) -> Path | None:
    """Return the file that reads input, for a program that has no main function."""
    paths = [path for path, tree in sources.trees.items() if _reads_input(tree)]
    processor_paths = [path for path in paths if refers_to_file(path.name, PROCESSOR_FILE)]
    return next(iter(processor_paths or paths), None)


def explain_absence(
    role: str, sources: Sources, definitions: Sequence[Definition]
) -> UncheckableFunction | Absence:
    """Return why none of `definitions`, which were loaded from `sources`, can have `role`."""
    if uncheckable_function := _find_uncheckable_function(role, sources, definitions):
        return uncheckable_function
    found_roles = {ROLES_BY_NAME.get(definition.name) for definition in definitions}
    if role in found_roles:
        return Absence.BLANK
    found_files = {REQUIRED_FILES[found_role] for found_role in found_roles if found_role}
    has_required_file = any(is_in_required_file(path, role) for path in sources.texts)
    if has_required_file or REQUIRED_FILES[role] in found_files:
        return Absence.MISSING
    return Absence.MISSING_FILE


def _find_uncheckable_function(
    role: str, sources: Sources, definitions: Sequence[Definition]
) -> UncheckableFunction | None:
    """Return why the function for `role` may be in `sources` without being in `definitions`."""
    names = map_spellings([role])
    if path := _find_uncompiled_file(role, sources):
        finding = describe_syntax_error(path, sources.syntax_errors[path])
        return UncheckableFunction(finding, has_syntax_error=True)
    if any(definition.name in names for definition in definitions):
        return None
    for path in sources.trees:
        source_line = max(locate_def(sources, path, name) for name in names)
        if line_number := source_line.line_number:
            details = f"The def of {role} on line {line_number} of {path.name} does not run when "
            details += "the file is imported. Is it indented inside other code?"
            return UncheckableFunction(
                Finding("a function cannot be imported", details, source_line)
            )
    return None


def _list_named(
    role: str, definitions: Sequence[Definition], assigned: Collection[Definition]
) -> list[Definition]:
    named = [definition for definition in definitions if ROLES_BY_NAME.get(definition.name) == role]
    if named:
        return named
    unassigned = list_unassigned(definitions, assigned)
    return [definition for definition in unassigned if _is_similar(definition.name, role)]


def _find_uncompiled_file(role: str, sources: Sources) -> Path | None:
    """Return the file with a syntax error that is most likely to hold `role`'s code, if any may."""
    for path in sources.syntax_errors:
        if is_in_required_file(path, role):
            return path
    for path in sources.syntax_errors:
        if _mentions_role(sources.texts[path], role):
            return path
    return None


def _mentions_role(text: str, role: str) -> bool:
    """Return whether `text`, which has no syntax tree, may hold the code for `role`."""
    if role == "main" and any(name in text for name in INPUT_NAMES):
        return True
    return any(name in text for name in map_spellings([role]))


def _reads_input(tree: ast.Module) -> bool:
    """Return whether `tree` uses `stdin`, `input`, or a wrapper such as `read_input`."""
    for node in ast.walk(tree):
        match node:
            case ast.Name(id=name) | ast.Attribute(attr=name) if name.endswith(INPUT_NAMES):
                return True
    return False


def _is_similar(name: str, role: str) -> bool:
    name_letters = name.lower().replace("_", "")
    role_letters = role.replace("_", "")
    return SequenceMatcher(None, role_letters, name_letters).ratio() >= MIN_NAME_SIMILARITY
