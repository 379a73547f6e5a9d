"""The steps of observing one submission, in order."""

from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from riskbattle.classroom.assignment import ROLES, ROLES_BY_NAME, UTILITY_ROLES

from .functions import is_in_required_file
from .loader import Definition, LoadedFile, load_file
from .observations import Observations
from .program_checks import examine_program
from .source_files import compile_sources
from .utility_checks import Utility, examine_utility, list_replacements


def observe_submission(directory: Path) -> Iterator[tuple[Observations, str]]:
    """Observe the submission in `directory`.

    Before each step, yield the observations so far and a description of that step. Last, yield
    all the observations and an empty string.
    """
    yield Observations(), "reading the files"
    sources = compile_sources(directory)

    loaded_files: dict[Path, LoadedFile] = {}
    definitions: list[Definition] = []
    for path in sorted(sources.trees, key=_is_required_file, reverse=True):
        if _is_required_file(path) or not _has_every_role(definitions):
            yield Observations(), f"loading {path.name}"
            loaded_files[path] = load_file(sources, path)
            definitions += loaded_files[path].definitions

    utilities: dict[str, Utility] = {}
    for role in UTILITY_ROLES:
        yield _collect_observations(utilities), f"checking {role}"
        assigned = _get_assigned_definitions(utilities).values()
        utilities[role] = examine_utility(role, sources, definitions, assigned)

    observations = _collect_observations(utilities)
    yield observations, "running the program"
    replacements = list_replacements(utilities, sources, loaded_files)
    main, program = examine_program(
        sources, definitions, _get_assigned_definitions(utilities), replacements
    )
    yield Observations({**observations.functions, "main": main}, program), ""


def _is_required_file(path: Path) -> bool:
    return any(is_in_required_file(path, role) for role in ROLES)


def _has_every_role(definitions: Sequence[Definition]) -> bool:
    return {ROLES_BY_NAME.get(definition.name) for definition in definitions}.issuperset(ROLES)


def _get_assigned_definitions(utilities: Mapping[str, Utility]) -> dict[str, Definition]:
    return {role: utility.definition for role, utility in utilities.items() if utility.definition}


def _collect_observations(utilities: Mapping[str, Utility]) -> Observations:
    return Observations({role: utility.observation for role, utility in utilities.items()})
