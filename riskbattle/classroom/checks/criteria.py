"""The assignment's requirements. The checklist groups them into steps, and grading into marks."""

from enum import StrEnum, auto

type Criteria = tuple[Criterion, ...]


class Criterion(StrEnum):
    """One requirement of the assignment."""

    # Of one function.
    HEADER = auto()  # it has the right parameters, and returns the right type
    VALUE = auto()  # it returns the right value

    # Of the program's two loops.
    ASKS = auto()  # it asks for a count
    EXITS = auto()  # it ends when -1 is typed
    REPEATS = auto()  # it asks again after each count
    COUNT = auto()  # it fights as many battles as were typed

    # Of each battle. The value of each of the first four is the name of a utility that it calls.
    NEW_DIE_VAL = auto()
    BIGGEST_DIE = auto()
    SECOND_DIE = auto()
    BATTLE_SCORE = auto()
    DICE = auto()  # it is scored on five new dice

    # Of the program's output.
    PROMPT = auto()  # it has the assignment's prompt, and no other
    WORDS = auto()  # the report has the assignment's words
    LAYOUT = auto()  # each line of the report comes once, in order
    LOSSES = auto()  # the two numbers of armies are right
    PERCENTS = auto()  # the three percentages are right


FUNCTION_CRITERIA = (Criterion.HEADER, Criterion.VALUE)
LOOP_CRITERIA = (Criterion.ASKS, Criterion.EXITS, Criterion.REPEATS, Criterion.COUNT)
UTILITY_CRITERIA = (
    Criterion.NEW_DIE_VAL,
    Criterion.BIGGEST_DIE,
    Criterion.SECOND_DIE,
    Criterion.BATTLE_SCORE,
)
USAGE_CRITERIA = (*UTILITY_CRITERIA, Criterion.DICE)
FIGURE_CRITERIA = (Criterion.LOSSES, Criterion.PERCENTS)
REPORT_CRITERIA = (Criterion.WORDS, Criterion.LAYOUT, *FIGURE_CRITERIA)
OUTPUT_CRITERIA = (*REPORT_CRITERIA, Criterion.PROMPT)
PROGRAM_CRITERIA = (*LOOP_CRITERIA, *USAGE_CRITERIA, *OUTPUT_CRITERIA)
