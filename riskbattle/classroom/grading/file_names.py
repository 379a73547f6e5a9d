"""Which files are the homework. No other module matches the name of a student's file."""

import os
import re
from pathlib import PurePosixPath
from typing import NamedTuple

from riskbattle.classroom.assignment import PROCESSOR_FILE, UTILS_FILE

JAVA_SPELLINGS = {UTILS_FILE: "BattleUtils.py", PROCESSOR_FILE: "BattleProcessor.py"}
IGNORED_NAMES = "__MACOSX", "__pycache__", "venv", "site-packages", "Thumbs.db", "desktop.ini"
MAX_STEM_BYTES = 200
MAX_SUFFIX_LENGTH = 20

# Examples: "BattleUtils.py", "ana_battle_utils.py", "battle_processor_ana (1).py.txt"
HOMEWORK_NAME = re.compile(
    r"""
    (?P<prefix>[^/]*?) [_\ -]*
    (?P<filename>
        (?P<stem> battle [_\ -]? (?P<part> utils | processor))
        (?P<suffix> _\w+)?
        (\ ?\(\d+\) | -\d+ | \ -\ copy | \ copy | \ \d)*  # from a browser, a platform or a copy
        (\.py)+ (\.txt)?                                  # from an editor that adds extensions
    )
    """,
    re.IGNORECASE | re.VERBOSE,
)
# Examples: the end of "dice.PY", "dice (2).py" or "dice.py.txt"
SOURCE_ENDING = re.compile(r"( ?\(\d+\))?\.py(\.txt)?$", re.IGNORECASE)
# Examples: "index.html" and "marks.csv", but not "dice.py.txt" or "ana/notes.txt"
DOCUMENT_PATH = re.compile(r"[^/]*(?<!\.py)\.(csv|tsv|xlsx?|html|txt|md)", re.IGNORECASE)
# Examples: the colon in "10:30", the dot in "notes.", the start of "aux.py"
INVALID_ON_WINDOWS = re.compile(
    r'[<>:"|?*\\\x00-\x1f]|[. ]$|^(?=(con|prn|aux|nul|com\d|lpt\d)(\.|$))', re.IGNORECASE
)


class HomeworkName(NamedTuple):
    """The parts of a file name that stands for one of the two required files."""

    required_file: str  # UTILS_FILE or PROCESSOR_FILE
    prefix: str  # "ana" in "ana_battle_utils.py"
    suffix: str  # "_ana" in "battle_utils_ana.py"
    filename: str  # the name without its prefix
    stem: str  # "BattleUtils" in "BattleUtils (1).py"

    @property
    def is_personalized(self) -> bool:
        """Whether the student added a prefix or a suffix to the required name."""
        return bool(self.prefix or self.suffix)


def parse_homework_name(name: str) -> HomeworkName | None:
    """Return the parts of the file name `name`, or None if it stands for neither required file."""
    match = HOMEWORK_NAME.fullmatch(name)
    if not match:
        return None
    return HomeworkName(
        required_file=UTILS_FILE if match["part"].lower() == "utils" else PROCESSOR_FILE,
        prefix=match["prefix"],
        suffix=match["suffix"] or "",
        filename=match["filename"],
        stem=match["stem"],
    )


def get_required_file(name: str) -> str | None:
    """Return the required file that `name` is a copy of. A personalized name gives None.

    >>> get_required_file("BattleUtils (1).py"), get_required_file("battle_utils_old.py")
    ('battle_utils.py', None)
    """
    homework_name = parse_homework_name(name)
    if homework_name is None or homework_name.is_personalized:
        return None
    return homework_name.required_file


def refers_to_file(name: str, required_file: str) -> bool:
    """Return whether `name` stands for `required_file`, even if it is personalized."""
    homework_name = parse_homework_name(name)
    return homework_name is not None and homework_name.required_file == required_file


def is_accepted_spelling(name: str, required_file: str) -> bool:
    """Return whether `name` is exactly `required_file`, in Python's spelling or Java's."""
    return name in (required_file, JAVA_SPELLINGS[required_file])


def is_source(name: str) -> bool:
    """Return whether the file name `name` is that of Python source."""
    return bool(SOURCE_ENDING.search(name))


def is_zip(name: str) -> bool:
    """Return whether the file name `name` is that of a zip."""
    return name.lower().endswith(".zip")


def is_notebook(name: str) -> bool:
    """Return whether the file name `name` is that of a Jupyter notebook."""
    return name.lower().endswith(".ipynb")


def is_document(path: str) -> bool:
    """Return whether `path` is a top-level spreadsheet or text file, which holds no code."""
    return bool(DOCUMENT_PATH.fullmatch(path))


def is_ignored(name: str) -> bool:
    """Return whether `name` is a file or directory that a tool created."""
    return name in IGNORED_NAMES or name.startswith(".")


def restore_name(path: PurePosixPath) -> PurePosixPath:
    """Return `path` without what a browser, a platform or an editor added to a source file's name.

    >>> print(restore_name(PurePosixPath("hw/battle_utils-1.py.txt")))
    hw/battle_utils.py
    """
    homework_name = parse_homework_name(path.name)
    if homework_name and not homework_name.is_personalized:
        return path.with_name(f"{homework_name.stem}.py")
    return path.with_name(SOURCE_ENDING.sub(".py", path.name))


def remove_extension(name: str) -> str:
    """Return `name` without its extension, if it is a zip or a source file."""
    if is_zip(name) or is_source(name):
        return name.rpartition(".")[0]
    return name


def sanitize_name(name: str) -> str:
    """Return the file name `name`, changed where necessary to be valid on every operating system.

    >>> sanitize_name("10:30?.txt"), sanitize_name("aux.py")
    ('10_30_.txt', '_aux.py')
    """
    stem, suffix = os.path.splitext(INVALID_ON_WINDOWS.sub("_", name))
    stem_bytes = stem.encode(errors="replace")[:MAX_STEM_BYTES]
    return stem_bytes.decode(errors="ignore") + suffix[:MAX_SUFFIX_LENGTH]
