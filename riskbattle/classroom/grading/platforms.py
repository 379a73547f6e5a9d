"""How each course platform names a student's files, and identifies her in its gradebook."""

import re
import unicodedata
from datetime import datetime
from typing import NamedTuple

MONTHS = "Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec"


class Platform(NamedTuple):
    """`pattern` matches a path in the download.

    Its groups: `student` is the same for all of one student's files; `file` is the original name;
    and optionally `id`, `name`, `late`, `attempt` (a time) and `version` (a serial number).
    """

    name: str
    pattern: str
    id_columns: tuple[str, ...] = ()  # the gradebook's columns that hold the `id`
    time_format: str = ""
    feedback_name: str = "{}.txt"  # from the path's first component, if that is a directory


BLACKBOARD = Platform(
    "Blackboard",
    r"(?P<student>[^/]+_(?P<id>[^_/]+))_attempt_(?P<attempt>\d{4}(-\d\d){5})(_(?P<file>.+)|\.txt)",
    ("Username",),
    "%Y-%m-%d-%H-%M-%S",
)
MOODLE = Platform(
    "Moodle",
    r"(?P<student>(?P<name>[^/]+)_(?P<id>\d+))_assignsubmission_(file|onlinetext)_?/?(?P<file>.*)",
    ("Identifier",),
    feedback_name="{}/feedback.txt",
)
BRIGHTSPACE = Platform(
    "Brightspace",  # its `id` is in no column of its gradebook, so students are matched by name
    r"(?P<id>(?P<student>\d+))-\d+ - (?P<name>[^/]+?) ?- "
    rf"(?P<attempt>({MONTHS}) "
    r"\d\d?, \d{4} \d{3,4} [AP]M)( - |/|$)(?P<file>.*)",
    time_format="%b %d, %Y %I%M %p",
)
CANVAS = Platform(
    "Canvas",
    r"(?P<name>[^/]*?)(?P<late>_(?i:late))?_(?P<id>(?P<student>[1-9]\d*))"
    r"_((?P<version>[1-9]\d\d+)_(?P<file>.+)|(text|link)\.html)",
    ("ID",),
)
GITHUB_CLASSROOM = Platform(
    "GitHub Classroom",
    r"([^/]+)-submissions/(?P<student>\1-(?P<id>[^/]+))(/|$)(?P<file>.*)",
    ("github_username", "Username", "SIS Login ID"),
)
PLATFORMS = BLACKBOARD, MOODLE, BRIGHTSPACE, CANVAS, GITHUB_CLASSROOM
# Without a platform: two loose files with a common prefix, or else any one file or directory.
LOOSE_FILES = Platform(
    "", r"(?P<student>[^/]*?)[_ -]*(?P<file>(?i:battle_?(utils|processor)[^/]*\.py[^/]*))"
)
PLAIN_DIRECTORY = Platform("", r"(?P<student>[^/]+)/(?P<file>.*)")
PLAIN_FILE = Platform("", r"(?P<file>(?P<student>.*))")


class Identity(NamedTuple):
    """What one path in a download says about its student and its attempt."""

    platform: Platform
    key: str
    label: str  # for the CSV's `submission` column; `identify_path(label)` has the same key
    filename: str
    student_id: str
    name: str
    is_late: bool
    attempt: str  # sorts by time
    version: int


def identify_path(path: str) -> Identity:
    path = unicodedata.normalize("NFC", path)
    for platform in *PLATFORMS, LOOSE_FILES, PLAIN_DIRECTORY, PLAIN_FILE:
        if match := re.fullmatch(platform.pattern, path, re.DOTALL):
            break
    assert match
    groups = match.groupdict("")
    attempt = groups.get("attempt", "")
    if attempt:
        padded = re.sub(r" (\d{3} [AP]M)", r" 0\1", attempt)
        attempt = datetime.strptime(padded, platform.time_format).isoformat()
    key = groups["student"]
    if platform is CANVAS:
        key = f"{groups['name']}_{key}"
    depth = 2 if platform is GITHUB_CLASSROOM else 1
    return Identity(
        platform,
        f"{platform.name}:{key.lstrip('0')}",  # Excel drops leading zeros from the label
        "/".join(path.split("/")[:depth]),
        groups["file"],
        groups.get("id", ""),
        groups.get("name", ""),
        bool(groups.get("late")),
        attempt,
        int(groups.get("version") or 0),
    )
