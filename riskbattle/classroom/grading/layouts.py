"""How each course platform names the files in its download, and whose they are."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Collection
from contextlib import suppress
from datetime import datetime
from itertools import takewhile
from typing import NamedTuple

from .grade_report import escape_controls
from .submission import COPY_SUFFIX

TIME_FORMATS = "%Y-%m-%d-%H-%M-%S", "%b %d %Y %I%M %p", "%d %b %Y %I%M %p"
INVALID_TIME = "invalid"  # sorts after every ISO time
# Whatever does not fit the layout is one of two files such as ana_battle_utils.py, or is alone.
LOOSE_FILE = (
    r"(?P<prefix>[^/]*?)[_ -]*"
    rf"(?P<file>(?i:battle[_ -]?(utils|processor)(?P<suffix>_\w+)?{COPY_SUFFIX}))"
)
ANY_ENTRY = r"(?=(?P<owner>[^/]*))([^/]*/)?(?P<file>.*)"
DOCUMENT = re.compile(r"(?i)[^/]*(?<!\.py)\.(csv|tsv|xlsx?|html|txt|md)")  # no student's work
KEY_GROUPS = "owner", "prefix", "suffix", "name", "id"


class Identity(NamedTuple):
    """What one path in a download says about its student and its attempt."""

    key: tuple[str, ...]  # equal for all of one student's files, and for her row's label
    label: str  # the path's first component, for the CSV's `submission` column
    filename: str  # as she handed it in
    attempt: str  # an ISO time, INVALID_TIME, or empty if the layout gives none
    student_id: str
    student_name: str
    late: str


class Layout(NamedTuple):
    """`pattern` matches a path. Its groups are any of KEY_GROUPS, `file`, `attempt` and `late`."""

    name: str
    pattern: str

    def fits(self, path: str) -> bool:
        return bool(re.fullmatch(self.pattern, path))

    def identify(self, path: str) -> Identity:
        label, separator, rest = escape_controls(unicodedata.normalize("NFC", path)).partition("/")
        label = label.strip().replace("\n", "\\n")
        patterns = self.pattern, LOOSE_FILE, ANY_ENTRY
        matches = (re.fullmatch(pattern, label + separator + rest, re.S) for pattern in patterns)
        groups = defaultdict(str, next(filter(None, matches)).groupdict(""))
        late = ("yes" if groups["late"] else "no") if "late" in groups else ""
        key = tuple(groups[name] for name in KEY_GROUPS)
        attempt = groups["attempt"] and _parse_time(groups["attempt"])
        return Identity(key, label, groups["file"], attempt, groups["id"], groups["name"], late)


BLACKBOARD = Layout(
    "Blackboard",
    r"(?P<owner>[^/_]+)_(?P<id>[^/]+)_attempt_(?P<attempt>\d{4}(-\d\d){5})(_(?P<file>.+)|\.txt)",
)
MOODLE = Layout(
    "Moodle", r"(?P<name>[^/]+)_(?P<id>\d+)_assignsubmission_(file|onlinetext)_?/?(?P<file>.*)"
)
BRIGHTSPACE = Layout(
    "Brightspace",
    r"(?P<id>\d+)-(?P<owner>\d+) - (?P<name>[^/]+?) ?- "
    r"(?P<attempt>\w+ \w+,? \d{4} \d+ [AP]M)( - |/|$)(?P<file>.*)",
)
CANVAS = Layout(
    "Canvas",
    r"((?=(LATE_)?anon_)|(?P<name>[^/A-Z ]*?)_)(?P<late>(?i:late)_)?(?P<id>anon_[^\W_]+|[1-9]\d*)"
    r"_([1-9]\d\d+_(?P<file>.+)|(text|link)\.html)",
)
PLAIN = Layout("a file or directory for each student", "(?!)")


def detect_layout(names: Collection[str]) -> Layout:
    """Return the first layout that fits at least half of `names`. A directory's ends in "/"."""
    for layout in BLACKBOARD, MOODLE, BRIGHTSPACE, CANVAS, _create_clone_layout(names):
        identities = [layout.identify(name) for name in names if layout.fits(name)]
        others = [name for name in names if not layout.fits(name) and not DOCUMENT.fullmatch(name)]
        is_majority = identities and len(identities) >= len(others)
        if is_majority and not (layout is CANVAS and _has_shared_ids(identities)):
            return layout
    return PLAIN


def _has_shared_ids(identities: list[Identity]) -> bool:
    """Whether there are over two programs for each id, as with hw_3_1001_risk.zip and its peers."""
    program = re.compile(r"(?i)(?!.*utils).*(\.zip|\.py|/)")
    program_count = sum(bool(program.fullmatch(identity.filename)) for identity in identities)
    return program_count > 2 * len({identity.student_id for identity in identities})


def _create_clone_layout(names: Collection[str]) -> Layout:
    """Return the layout of directories named by a shared prefix, a hyphen and a login."""
    directories = [name.split("-")[:-1] for name in names if name.endswith("/")]
    shared = takewhile(lambda words: len(set(words)) == 1 < len(words), zip(*directories))
    prefix = "-".join(words[0] for words in shared)
    pattern = rf"{re.escape(prefix)}-(?P<id>(?!\d+\b)[\w-]+)(/(?P<file>.*))?"
    return Layout(f"clones named {prefix}-LOGIN", pattern)


def _parse_time(text: str) -> str:
    text = re.sub(r"(?<=[A-Z][a-z]{2})[a-z]+|,", "", text)  # "March," becomes "Mar"
    for time_format in TIME_FORMATS:
        with suppress(ValueError):
            return datetime.strptime(re.sub(r" (\d{3} )", r" 0\1", text), time_format).isoformat()
    return INVALID_TIME
