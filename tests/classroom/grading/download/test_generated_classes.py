"""Generated classes: there are as many students as people, and each file is its owner's."""

from collections import namedtuple
from datetime import datetime

from hypothesis import given, settings
from hypothesis import strategies as st

from riskbattle.classroom.grading.download.layouts import parse_identity
from riskbattle.classroom.grading.download.students import open_download
from tests.submissions import write_zip

NAMES = "Ana Lee", "Ana Li", "Bo Wu-Li", "Łukasz O'Neil", "王 芳", "Sum", "Late Anon", "Team 1"
TIMES = datetime(2026, 3, 3, 18, 12), datetime(2026, 3, 5, 9, 15), datetime(2026, 12, 1, 0, 5)
FILE_SETS = ["risk.zip"], ["hw_3_1001_v2.zip"], ["battle_utils.py", "battle_processor.py"]
# Each layout's path for a file.
TEMPLATES = [
    "Risk HW_{login}_{number}_attempt_{time:%Y-%m-%d-%H-%M-%S}_{file}",
    "HW_3_{number}_attempt_{time:%Y-%m-%d-%H-%M-%S}_{file}",
    "{number}-7 - {name} - {time:%b %d, %Y %I%M %p} - {file}",
    "7-7 - {name} {number} - {time:%d %B %Y %I%M %p}/{file}",
    "{number}-7 - A{number:08}_{login}_{time:%b %d, %Y %H%M}_{file}",
    "{number}-7 - N{number:07} - {name}- {time:%b %d, %Y %I%M %p} - {file}",
    "{name}_{number}_assignsubmission_file/{file}",
    "{name}_{number}_assignsubmission_file_{file}",
    "{login}_{late}{number}_{serial}_{file}",
    "{late}anon_Xy{number}_{serial}_{file}",
    "risk-hw-{login}{number}/{file}",
    "{name} {number}/{file}",
    "{name}_{number}_{file}",
    "HW_3_{number:04}_{file}",
    "hw_3_1{number:03}_{file}",
]
STRAY_PATHS = "Bo Chan lab 102.zip", "essay.pdf", "late work/hw.zip"
Person = namedtuple("Person", ["name", "filenames", "times", "late"])
PEOPLE = st.builds(
    Person,
    st.sampled_from(NAMES),
    st.sampled_from(FILE_SETS),
    st.lists(st.sampled_from(TIMES), min_size=1, unique=True),
    st.sampled_from(["", "LATE_"]),
)


def list_attempt_paths(template, number, person, time):
    """Return the path of each file that `person`, with the id `number`, handed in at `time`."""
    fields = {
        "name": person.name,
        "login": "".join(filter(str.isalpha, person.name)).lower(),
        "number": number,
        "time": time,
        "late": person.late,
    }
    return [
        template.format(file=filename, serial=9000 + 2 * number + index, **fields)
        for index, filename in enumerate(person.filenames)
    ]


def read_contents(student):
    return sorted(entry.read().decode() for entry in student.entries)


@settings(max_examples=130, derandomize=True, deadline=None, database=None)
@given(
    st.sampled_from(TEMPLATES),
    st.dictionaries(st.integers(1, 120), PEOPLE, min_size=3, max_size=8),
    st.sets(st.sampled_from(STRAY_PATHS)),
)
def test_each_student_has_exactly_the_latest_files(tmp_path_factory, template, people, stray_paths):
    all_paths = list(stray_paths)
    expected = [[path] for path in stray_paths]
    for number, person in people.items():
        for time in sorted(person.times):  # a template with no time gives the same paths for each
            paths = list_attempt_paths(template, number, person, time)
            all_paths += paths
        expected.append(sorted(paths))

    files = {path: path for path in all_paths}  # each file holds its own path
    source = write_zip(tmp_path_factory.getbasetemp() / "generated.zip", files)
    with open_download(source) as download:
        assert sorted(map(read_contents, download.students.values())) == sorted(expected)
    for key, student in download.students.items():
        assert parse_identity(download.layout, student.identity.label).key == key
