"""Generated classes: there are as many students as people, and each file is its owner's."""

from contextlib import ExitStack
from datetime import datetime

from hypothesis import given, settings
from hypothesis import strategies as st

from riskbattle.classroom.grading.download import Download
from tests.submissions import write_zip

NAMES = "Ana Lee", "Ana Li", "Bo Wu-Li", "Łukasz O'Neil", "王 芳", "Sum", "Late Anon", "Team 1"
TIMES = datetime(2026, 3, 3, 18, 12), datetime(2026, 3, 5, 9, 15), datetime(2026, 12, 1, 0, 5)
FILE_SETS = ["risk.zip"], ["hw_3_1001_v2.zip"], ["battle_utils.py", "battle_processor.py"]
# Each layout's path for a file, and whether it has attempt times.
TEMPLATES = [
    ("Risk HW_{login}_{number}_attempt_{time:%Y-%m-%d-%H-%M-%S}_{file}", True),
    ("HW_3_{number}_attempt_{time:%Y-%m-%d-%H-%M-%S}_{file}", True),
    ("{number}-7 - {name} - {time:%b %d, %Y %I%M %p} - {file}", True),
    ("7-7 - {name} {number} - {time:%d %B %Y %I%M %p}/{file}", True),
    ("{name}_{number}_assignsubmission_file/{file}", False),
    ("{name}_{number}_assignsubmission_file_{file}", False),
    ("{login}_{late}{number}_{serial}_{file}", False),
    ("{late}anon_Xy{number}_{serial}_{file}", False),
    ("risk-hw-{login}{number}/{file}", False),
    ("{name} {number}/{file}", False),
    ("{name}_{number}_{file}", False),
    ("HW_3_{number:04}_{file}", False),
    ("hw_3_1{number:03}_{file}", False),
]
STRAYS = "Bo Chan lab 102.zip", "essay.pdf", "late work/hw.zip"
PEOPLE = st.tuples(
    st.sampled_from(NAMES),
    st.sampled_from(FILE_SETS),
    st.lists(st.sampled_from(TIMES), min_size=1, unique=True),
    st.sampled_from(["", "LATE_"]),
)


@settings(max_examples=130, derandomize=True, deadline=None, database=None)
@given(
    st.sampled_from(TEMPLATES),
    st.dictionaries(st.integers(1, 120), PEOPLE, min_size=3, max_size=8),
    st.sets(st.sampled_from(STRAYS)),
)
def test_each_student_has_exactly_her_latest_files(tmp_path_factory, layout, people, strays):
    template, has_times = layout
    files = {name: name for name in strays}
    expected = [[name] for name in strays]
    for number, (name, filenames, times, late) in people.items():
        login = "".join(filter(str.isalpha, name)).lower()
        for time in sorted(times) if has_times else times[:1]:
            fields = {"name": name, "login": login, "number": number, "time": time, "late": late}
            paths = [
                template.format(file=filename, serial=9000 + len(files) + index, **fields)
                for index, filename in enumerate(filenames)
            ]
            files |= {path: path for path in paths}
        expected.append(sorted(paths))
    source = write_zip(tmp_path_factory.getbasetemp() / "generated.zip", files)
    with ExitStack() as stack:
        students = (download := Download(source, stack)).students
        actual = [sorted(e.read().decode() for e in s.entries) for s in students.values()]
    assert sorted(actual) == sorted(expected)
    for key, student in students.items():
        assert download.layout.identify(student.identity.label).key == key
