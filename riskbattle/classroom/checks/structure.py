"""What the assignment asks of a program's code, even where its output is right."""

from collections import Counter
from collections.abc import Collection, Iterator, Mapping
from types import FrameType

from riskbattle.common.formatting import format_count
from riskbattle.tracing.events import EVENTS, Handlers
from riskbattle.tracing.introspection import PACKAGE_DIRECTORY

from .failures import REPORT, Criterion, Failure

CALLS_PER_BATTLE = {"new_die_val": 5, "biggest_die": 2, "second_die": 2, "battle_score": 1}
USAGE = *CALLS_PER_BATTLE, Criterion.DICE
# What each of the package's functions would do in the student's place.
BORROWED_CRITERIA = {"simulate": (Criterion.COUNT, Criterion.DICE), "Tally.__str__": REPORT}


class CallCounter:
    """An observer of the calls that a student's code makes, except those inside a utility."""

    def __init__(self, roles: Mapping[str, str]) -> None:
        self._roles = roles
        self._calls: Counter[str] = Counter()  # these include the calls that a cache answers
        self._starts: Counter[str] = Counter()  # these include the calls that `map` makes
        self.student_names: set[str] = set()  # of the functions that ran
        self.package_names: set[str] = set()  # of those of riskbattle that her code called
        self._student_code: set[int] = set()

    def list_unused(self, battle_count: int) -> list[str]:
        """Return the utilities that were called too seldom for `battle_count` battles."""
        calls = self._calls | self._starts
        return [
            role for role, rate in CALLS_PER_BATTLE.items() if calls[role] < rate * battle_count
        ]

    def subscribe(self, frame: FrameType, is_student: bool) -> Handlers:
        code, caller = frame.f_code, frame.f_back
        if is_student:
            self._student_code.add(id(code))
            self.student_names.add(code.co_name)
        elif caller and id(caller.f_code) in self._student_code:
            is_patch = code.co_filename.startswith(PACKAGE_DIRECTORY + "tracing")
            if code.co_filename.startswith(PACKAGE_DIRECTORY) and not is_patch:
                self.package_names.add(code.co_qualname)
        if self._is_utility(frame):
            return {EVENTS.PY_START: self._count_start}
        return {EVENTS.CALL: self._count_call} if is_student else {}

    def _is_utility(self, frame: FrameType) -> bool:
        return self._roles.get(frame.f_code.co_name) in CALLS_PER_BATTLE

    def _count_start(self, frame: FrameType, _: object) -> None:
        if frame.f_back and not self._is_utility(frame.f_back):
            self._starts[self._roles[frame.f_code.co_name]] += 1

    def _count_call(self, frame: FrameType, function: object) -> None:
        own_name = getattr(function, "__name__", None)
        for name, role in self._roles.items():
            if name == own_name or frame.f_globals.get(name) is function:
                self._calls[role] += 1


def check_structure(
    counter: CallCounter, unused: Collection[str], battle_count: int, stack_depths: list[int]
) -> Iterator[Failure]:
    """`stack_depths` has the depth of the call stack at each prompt of one conversation."""
    if len(stack_depths) > 2 and stack_depths == sorted(set(stack_depths)):
        details = "It asks again by calling itself. The assignment asks for a loop."
        yield _create_failure("calls itself in place of a loop", details, Criterion.REPEATS)
    for name in sorted(counter.package_names & set(BORROWED_CRITERIA)):
        details = f"riskbattle's {name.partition('.')[0]} does that for it, which earns nothing."
        yield _create_failure("leaves its work to riskbattle", details, *BORROWED_CRITERIA[name])
    if unused:
        details = f"In {format_count(battle_count, 'battle')}, it did not use these for each side "
        details += f"in each one: {', '.join(sorted(unused))}."
        criteria = USAGE if len(unused) == len(CALLS_PER_BATTLE) else sorted(unused)
        yield _create_failure("does not use its four functions in every battle", details, *criteria)


def _create_failure(cause: str, details: str, *criteria: str) -> Failure:
    return Failure("Not finished yet", cause, details, criteria=criteria, is_structural=True)
