"""How each course platform names the files in its download.

To support another platform, add a `Layout` to `PLATFORM_LAYOUTS`. If its names have times in a
new format, add that format to `TIME_FORMATS`.
"""

import re
import unicodedata
from collections.abc import Collection, Mapping, Sequence
from contextlib import suppress
from datetime import datetime
from typing import NamedTuple

from riskbattle.classroom.assignment import UTILS_FILE

from ..escaping import escape_controls
from ..file_names import (
    is_document,
    is_source,
    is_zip,
    parse_homework_name,
    refers_to_file,
    remove_extension,
)

INVALID_TIME = "invalid"  # sorts after every ISO time
TIME_FORMATS = (
    "%Y-%m-%d-%H-%M-%S",  # Blackboard's; the rest are Brightspace's
    "%b %d %Y %I%M %p",
    "%d %b %Y %I%M %p",
    "%b %d %Y %H%M",
    "%d %b %Y %H%M",
)
MAX_PROGRAMS_PER_CANVAS_ID = 2  # on average

type StudentKey = tuple[str, ...]


class Layout(NamedTuple):
    """A naming scheme. `pattern` matches a whole path, with these named groups.

    It must have `id` and `file`. The other groups are optional.

    id, name      The student's id and name.
    owner         Any other text that is the same for all of one student's files.
    gradebook_id  The student's id in the gradebook, if that is not `id`.
    attempt       The time of the attempt.
    late          Text that is present only if the attempt is late.
    file          The path as the student handed it in.
    """

    name: str
    pattern: re.Pattern[str]

    def matches(self, path: str) -> bool:
        """Return whether `path` follows this naming scheme."""
        return bool(self.pattern.fullmatch(path))


class Identity(NamedTuple):
    """What one path in a download says about its student and its attempt."""

    key: StudentKey  # equal for all of one student's paths, and for the label of that student's row
    label: str  # the path's first component, for the CSV's `submission` column
    filename: str  # as the student handed it in; empty for a receipt
    gradebook_id: str  # what to look up in a gradebook export; empty if the path has no such id
    attempt_time: str = ""  # an ISO time or INVALID_TIME, if the layout has times
    student_id: str = ""
    student_name: str = ""
    late: str = ""  # "yes" or "no", if the layout has lateness


def _create_layout(name: str, pattern: str) -> Layout:
    return Layout(name, re.compile(pattern, re.VERBOSE | re.DOTALL))


# Examples: "Risk_alee_attempt_2027-01-05-09-00-00_work.zip"
#           "Risk_alee_attempt_2027-01-05-09-00-00.txt", which is the attempt's receipt
BLACKBOARD = _create_layout(
    "Blackboard",
    r"""
    (?P<owner>[^/_]+) _ (?P<id>[^/]+)
    _attempt_ (?P<attempt>\d{4}(-\d\d){5})
    (_(?P<file>.+) | \.txt)
    """,
)
# Examples: "Ana Lee_11_assignsubmission_file/work.zip", "Ana Lee_11_assignsubmission_file_work.zip"
MOODLE = _create_layout(
    "Moodle",
    r"(?P<name>[^/]+) _ (?P<id>\d+) _assignsubmission_ (file|onlinetext) _? /? (?P<file>.*)",
)
# Examples: "31-7 - Ana Lee - Dec 5, 2026 105 PM - work.zip"
#           "31-7 - A00123456_Ana_Lee_Dec 5, 2026 1305_work.zip"
#           "31-7 - N0123456 - Ana Lee- 05 March 2026 915 AM/work.zip"
BRIGHTSPACE = _create_layout(
    "Brightspace",
    r"""
    (?P<id>\d+) - (?P<owner>\d+) \ -\x20
    ((?P<gradebook_id>[A-Z]*\d+) (_ | \ -\ ))?
    (?P<name>[^/]+?) (_ | \ ?-\ )
    (?P<attempt>[^\W_]+\ [^\W_]+,?\ \d{4}\ \d+ (\ [AP]M)?)
    (_ | \ -\  | / | $) (?P<file>.*)
    """,
)
# Examples: "leeana_LATE_101_9001_work.zip", "LATE_anon_Xy3_9001_work.zip", "leeana_101_text.html"
CANVAS = _create_layout(
    "Canvas",
    r"""
    ((?=(LATE_)?anon_) | (?P<name>[^/A-Z\ ]*?)_)
    (?P<late>(?i:late)_)?
    (?P<id>anon_[^\W_]+ | [1-9]\d*) _
    ([1-9]\d\d+_(?P<file>.+) | (text|link)\.html)
    """,
)
PLATFORM_LAYOUTS = BLACKBOARD, MOODLE, BRIGHTSPACE, CANVAS
PLAIN = _create_layout("a file or directory for each student", "(?!)")  # matches no path


def detect_layout(names: Collection[str]) -> Layout:
    """Return the first layout that matches at least half of `names`, or else PLAIN.

    `names` are the download's top-level names. A directory's name ends in "/".
    """
    for layout in *PLATFORM_LAYOUTS, _create_clone_layout(names):
        if not _matches_majority(layout, names):
            continue
        if layout is CANVAS and _has_shared_canvas_ids(names):
            continue
        return layout
    return PLAIN


def parse_identity(layout: Layout, path: str) -> Identity:
    """Return what `path`, or a row's label, says about its student under `layout`."""
    printable_path = escape_controls(unicodedata.normalize("NFC", path))
    first_component, separator, inner_path = printable_path.partition("/")
    label = first_component.strip().replace("\n", "\\n")
    if match := layout.pattern.fullmatch(label + separator + inner_path):
        return _create_platform_identity(label, match.groupdict(""))

    gradebook_id = remove_extension(label)
    if separator:
        return Identity((label,), label, inner_path, gradebook_id)
    if homework_name := parse_homework_name(label):  # one of a pair, such as ana_battle_utils.py
        key = homework_name.prefix, homework_name.suffix
        return Identity(key, label, homework_name.filename, gradebook_id)
    return Identity((label,), label, label, gradebook_id)


def _create_platform_identity(label: str, groups: Mapping[str, str]) -> Identity:
    student_name = groups.get("name", "")
    if groups.get("gradebook_id"):
        student_name = student_name.replace("_", " ")  # as in "A00123456_Ana_Lee"
    late = ""
    if "late" in groups:
        late = "yes" if groups["late"] else "no"
    return Identity(
        key=(groups.get("owner", ""), groups["id"], student_name),
        label=label,
        filename=groups["file"],
        gradebook_id=groups.get("gradebook_id", groups["id"]),
        attempt_time=_parse_time(groups["attempt"]) if "attempt" in groups else "",
        student_id=groups["id"],
        student_name=student_name,
        late=late,
    )


def _parse_time(text: str) -> str:
    """Return the time in `text` in ISO format, or INVALID_TIME.

    >>> _parse_time("March 5, 2026 105 PM"), _parse_time("Mar 5, 2026 105")
    ('2026-03-05T13:05:00', '2026-03-05T01:05:00')
    """
    text = re.sub(r"(?<=[A-Z][a-z]{2})[a-z]+|,", "", text)  # "March," becomes "Mar"
    text = re.sub(r"(?<=\d{4} )\d+", lambda match: match[0].zfill(4), text)  # 105 becomes 0105
    for time_format in TIME_FORMATS:
        with suppress(ValueError):
            return datetime.strptime(text, time_format).isoformat()
    return INVALID_TIME


def _matches_majority(layout: Layout, names: Collection[str]) -> bool:
    """Return whether `layout` matches at least half of `names`, not counting other documents."""
    match_count = 0
    mismatch_count = 0
    for name in names:
        if layout.matches(name):
            match_count += 1
        elif not is_document(name):
            mismatch_count += 1
    return match_count > 0 and match_count >= mismatch_count


def _has_shared_canvas_ids(names: Collection[str]) -> bool:
    """Return whether too many programs share an id for `names` to come from Canvas.

    A teacher's own scheme, such as "hw_3_1001_risk.zip", would give the whole class the id 3.
    """
    identities = [parse_identity(CANVAS, name) for name in names if CANVAS.matches(name)]
    student_ids = {identity.student_id for identity in identities}
    program_count = sum(_may_hold_main(identity.filename) for identity in identities)
    return program_count > MAX_PROGRAMS_PER_CANVAS_ID * len(student_ids)


def _may_hold_main(name: str) -> bool:
    if refers_to_file(name, UTILS_FILE):
        return False
    return is_zip(name) or is_source(name) or name.endswith("/")


def _create_clone_layout(names: Collection[str]) -> Layout:
    """Return the layout of Git clones with a shared prefix, such as "risk-hw-LOGIN/"."""
    directory_names = [name for name in names if name.endswith("/")]
    prefix = _find_shared_prefix(directory_names)
    pattern = rf"{re.escape(prefix)} - (?P<id>(?!\d+\b)[\w-]+) (/(?P<file>.*))?"
    return _create_layout(f"clones named {prefix}-LOGIN", pattern)


def _find_shared_prefix(names: Sequence[str]) -> str:
    """Return the hyphenated words that start all of `names`, if there are at least two names.

    >>> _find_shared_prefix(["risk-hw-ana-lee", "risk-hw-bo"])
    'risk-hw'
    """
    if len(names) < 2:
        return ""
    word_lists = [name.split("-")[:-1] for name in names]
    shared_words = []
    for words in zip(*word_lists):
        if len(set(words)) > 1:
            break
        shared_words.append(words[0])
    return "-".join(shared_words)
