"""Reading the five lines of a student's report, and comparing them with the reference's."""

import math
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from typing import NamedTuple

from riskbattle.odds import REPORT_TEMPLATES, Counts, Outcomes, Tally
from riskbattle.tracing.introspection import Function
from riskbattle.tracing.results import MAX_TEXT_LENGTH

from ..failures import FIGURES, Criterion, Failure, contrast_lines, match_mistake
from ..matching import matches
from .battles import describe_battles
from .script import Run

NUMBER = re.compile(r"(?<![\w.])-?\d{1,20}(?:,\d{3})*(?:\.\d+)?(?:e-\d+)?|(?<=[a-z])\d+(?:\.\d+)?")
# A line with these words is taken for that line of the report, however it is worded.
KEY_WORDS = [
    re.compile(r"defen.*\blo+s|\blos.*defen", re.IGNORECASE),
    re.compile(r"attac.*\blo+s|\blos.*attac", re.IGNORECASE),
    re.compile(r"attac.*\bw[io]n(?!.*\blos)", re.IGNORECASE),
    re.compile(r"defen.*\bw[io]n(?!.*\blos)", re.IGNORECASE),
    re.compile(r"\b(tie|draw)(?!.*\blos)", re.IGNORECASE),
]
CAUSES = {
    Criterion.WORDS: "does not print the report's exact words",
    Criterion.LAYOUT: "does not print each line once, in order",
    Criterion.PERCENTS: "reports wrong percentages",
    Criterion.LOSSES: "reports wrong losses",
}


def _round_percent(digits: int, count: int, total: int) -> float:
    return round(100 * count / total, digits)


OMITTED_TIES = "Those losses leave out the ties. What does each side lose in a tie?"
TRUNCATED = "The percentages have lost their decimals. Do you divide with //, or cut with int()?"
ROUNDED = "The percentages look rounded. The assignment prints them in full."
CARRIED_OVER = "The losses include the runs before. Do your totals start from zero for each run?"
# From the attacker's wins, the defender's wins and the ties, to the two lines of losses.
WRONG_LOSSES: dict[Function, str] = {
    lambda won, lost, tied: (2 * won, 2 * lost): OMITTED_TIES,
    lambda won, lost, tied: (2 * won + tied, 2 * lost): OMITTED_TIES,
    lambda won, lost, tied: (2 * won, 2 * lost + tied): OMITTED_TIES,
    lambda won, lost, tied: (2 * lost + tied, 2 * won + tied): (
        "The two losses have changed places. When the attacker wins a battle, who loses armies?"
    ),
    lambda won, lost, tied: (won + tied, lost + tied): "How many armies does a lost battle cost?",
}
# From one outcome's count and the battles, to its percentage.
WRONG_PERCENTS: dict[Function, str] = {
    lambda count, total: 100 * count // total: TRUNCATED,
    lambda count, total: count // total * 100: TRUNCATED,
    lambda count, total: count / total: "Those add up to 1. What should percentages add up to?",
    **{partial(_round_percent, digits): ROUNDED for digits in range(7)},
}


class Line(NamedTuple):
    position: int
    text: str
    number: str  # empty if the line has no figure, or several

    @property
    def template(self) -> str:
        return self.text.replace(self.number, "{}") if self.number else ""

    @property
    def value(self) -> float:
        return float(self.number.replace(",", "")) if self.number else math.nan


@dataclass(eq=False)
class Turn(Run):
    """The run of a program from one count typed to the next prompt for one."""

    prompt: str = ""
    output: str = ""
    stack_depth: int = 0
    earlier_counts: Sequence[int] = ()

    @cached_property
    def lines(self) -> list[list[Line]]:
        """For each line of a report, the printed lines that stand for it."""
        return [_find_lines(index, self.output) for index in range(len(REPORT_TEMPLATES))]

    @cached_property
    def figures(self) -> list[float]:
        """The two losses and the three percentages. One that is absent is NaN."""
        return [found[-1].value if found else math.nan for found in self.lines]

    @property
    def has_report(self) -> bool:
        return not all(map(math.isnan, self.figures))

    def infer_counts(self) -> Counts | None:
        """Return the outcomes that the percentages stand for, if they add up to the count."""
        if any(map(math.isnan, self.figures[2:])):
            return None
        won, lost, tied = (round(percent * self.count / 100) for percent in self.figures[2:])
        is_valid = min(won, lost, tied) >= 0 and won + lost + tied == self.count
        return (won, lost, tied) if is_valid else None

    def has_losses(self, formula: Function | None = None) -> bool:
        if not self.counts:
            return sum(self.figures[:2]) == 2 * self.count
        outcomes = Outcomes(*self.counts)
        expected = outcomes.defender_losses, outcomes.attacker_losses
        return tuple(self.figures[:2]) == (formula(*self.counts) if formula else expected)

    def has_percents(self, formula: Function = lambda count, total: 100 * count / total) -> bool:
        """The divisor is the count typed or, if the losses are right, the count fought."""
        totals = [self.count, sum(self.counts or ()) if self.has_losses() else 0]
        expected = (
            [float(formula(count, total)) for count in self.counts or ()]
            for total in filter(None, totals)
        )
        return any(matches(self.figures[2:], percents) for percents in expected)

    def list_failed_criteria(self) -> Iterator[Criterion]:
        last_lines = [found[-1] for found in self.lines if found]
        if (
            tuple(line.template for line in last_lines if "," not in line.number)
            != REPORT_TEMPLATES
        ):
            yield Criterion.WORDS
        if last_lines != sorted(last_lines) or max(map(len, self.lines)) > 1:
            yield Criterion.LAYOUT
        # Armies are ints and percentages are floats: not 112.0 armies, nor 80 percent.
        points = ["." in line.number for line in last_lines]
        if not self.has_percents() or not all(points[-3:]):
            yield Criterion.PERCENTS
        if not self.has_losses() or any(points[:2]):
            yield Criterion.LOSSES


def check_reports(turns: Sequence[Turn]) -> list[Failure]:
    """Return a failure for each turn that is the first to fail some criteria."""
    failures: list[Failure] = []
    for turn in turns:
        known = {criterion for failure in failures for criterion in failure.criteria}
        failed = turn.list_failed_criteria()
        if criteria := tuple(criterion for criterion in failed if criterion not in known):
            hint, cause = _find_hint(turn, turns, criteria[0]), CAUSES[criteria[0]]
            cause = "reports wrong figures" if {*criteria} == {*FIGURES} else cause
            details = _describe_report(turn, is_figure_wrong=criteria[-1] in FIGURES)
            failures.append(
                Failure("Wrong output", cause, details, turn.call, turn.result, criteria, hint)
            )
    return failures


def _describe_report(turn: Turn, is_figure_wrong: bool) -> str:
    printed = [line.text for line in sorted({line for found in turn.lines for line in found})]
    expected = [template.format("<number>") for template in REPORT_TEMPLATES]
    evidence = "\nNo run of that many battles gives those figures."
    if turn.counts and sum(turn.counts):
        expected, evidence = str(Tally(*turn.counts)).splitlines(), f"\n{describe_battles(turn)}"
    if len(printed) == len(expected):  # show only the lines that differ
        pairs = [pair for pair in zip(printed, expected) if pair[0] != pair[1]]
        printed, expected = [pair[0] for pair in pairs], [pair[1] for pair in pairs]
    earlier = ", ".join(map(str, turn.earlier_counts[-3:]))
    preface = f"With {turn.count:,} typed{earlier and ' after '}{earlier}, it"
    return (
        f"{preface} {contrast_lines(printed[:11], expected)}{evidence if is_figure_wrong else ''}"
    )


def _find_hint(turn: Turn, turns: Sequence[Turn], criterion: Criterion) -> str:
    texts = [found[-1].text for found in turn.lines if found]
    match criterion:
        case Criterion.WORDS if any(re.search(r"\{[^}]*[a-z]", text) for text in texts):
            return "Python fills in { } only in text with an f before its quote."
        case Criterion.WORDS if any(text != text.lower() for text in texts):
            return "The report has no capital letters."
        case Criterion.LAYOUT if 1 < turn.count in map(len, turn.lines):
            return (
                "A line comes once for each battle. Is its print indented inside the counted loop?"
            )
        case Criterion.WORDS | Criterion.LAYOUT:
            return ""
        case _ if turn.earlier_counts and sum(turn.figures[:2]) == 2 * (
            turn.count + sum(turn.earlier_counts)
        ):
            return CARRIED_OVER
        case Criterion.PERCENTS:
            return match_mistake(WRONG_PERCENTS, lambda f: all(t.has_percents(f) for t in turns))
    return match_mistake(WRONG_LOSSES, lambda f: all(t.has_losses(f) for t in turns))


def _find_lines(index: int, output: str) -> list[Line]:
    """Return the lines with the exact words; else the last with the key words, if any."""
    candidates = []
    for position, text in enumerate(output.splitlines()):
        if KEY_WORDS[index].search(text := text.rstrip()[:MAX_TEXT_LENGTH]):
            numbers = [] if "{" in text else NUMBER.findall(text)
            candidates.append(Line(position, text, numbers[0] if len(numbers) == 1 else ""))
    exact = [line for line in candidates if line.template == REPORT_TEMPLATES[index]]
    found = exact or [line for line in candidates if line.number][-1:] or candidates[-1:]
    is_loss_line = index < 2  # a debug print may give one battle's loss of 1 or 2
    return [line for line in found[:-1] if line.value > 2 or not is_loss_line] + found[-1:]
