"""Parsing a student's five-line report: its lines, its figures, and the counts behind them."""

import math
import re
from collections.abc import Callable
from typing import NamedTuple

from riskbattle.odds import REPORT_TEMPLATES, Counts
from riskbattle.tracing.results import MAX_TEXT_LENGTH

NUMBER = re.compile(r"(?<![\w.])-?\d{1,20}(?:,\d{3})*(?:\.\d+)?(?:e-\d+)?|(?<=[a-z])\d+(?:\.\d+)?")
# A line with these words is taken for that line of the report, however it is worded.
KEY_WORDS = [
    re.compile(words, re.IGNORECASE)
    for words in (
        r"defen.*\blo+s|\blos.*defen",
        r"attac.*\blo+s|\blos.*attac",
        r"attac.*\bw[io]n(?!.*\blos)",
        r"defen.*\bw[io]n(?!.*\blos)",
        r"\b(tie|draw)(?!.*\blos)",
    )
]
LOSS_LINE_COUNT = 2


class Line(NamedTuple):
    position: int
    text: str
    number: str  # empty if the line has no figure, or several
    repeat_count: int = 1

    @property
    def template(self) -> str:
        return self.text.replace(self.number, "{}") if self.number else ""

    @property
    def value(self) -> float:
        return float(self.number.replace(",", "")) if self.number else math.nan


class Report:
    """The report printed for `count` battles. A figure that is absent is NaN."""

    def __init__(self, output: str, count: int) -> None:
        self.count = count
        self.printed = [line.rstrip()[:MAX_TEXT_LENGTH] for line in output.splitlines() if line]
        self.lines = [_find_line(index, self.printed) for index in range(len(REPORT_TEMPLATES))]
        figures = [line.value if line else math.nan for line in self.lines]
        self.losses, self.percents = tuple(figures[:LOSS_LINE_COUNT]), figures[LOSS_LINE_COUNT:]
        self.stated_counts = self._infer_counts()

    def is_consistent(self, counts: Counts) -> bool:
        """Return whether either the losses or the percentages are those of `counts`."""
        if self.losses == compute_losses(counts):
            return True
        return self.stated_counts == counts

    def has_percents(self, counts: Counts) -> bool:
        totals = self.count, sum(counts)
        return any(self.has_percents_by(compute_percent, counts, total) for total in totals)

    def has_percents_by(
        self, formula: Callable[[int, int], float], counts: Counts, total: int
    ) -> bool:
        """Return whether each printed percentage is `formula(count, total)`."""
        return total > 0 and all(
            math.isnan(percent) or math.isclose(percent, formula(count, total), abs_tol=1e-9)
            for percent, count in zip(self.percents, counts, strict=True)
        )

    def _infer_counts(self) -> Counts | None:
        """Return the counts that the percentages stand for, of the battles typed or reported."""
        for total in self.count, sum(self.losses) / 2:
            if total >= 1 and not any(map(math.isnan, self.percents)):
                won, lost, tied = (round(percent * total / 100) for percent in self.percents)
                counts = won, lost, tied
                adds_up = sum(counts) == self.count or self.losses == compute_losses(counts)
                is_exact = self.has_percents_by(compute_percent, counts, int(total))
                if min(counts) >= 0 and adds_up and is_exact:
                    return counts
        return None


def compute_percent(count: int, total: int) -> float:
    return 100 * count / total


def compute_losses(counts: Counts) -> tuple[int, int]:
    won, lost, tied = counts
    return 2 * won + tied, 2 * lost + tied


def _find_line(index: int, printed: list[str]) -> Line | None:
    """Return the last line with the exact words; else with the key words and a figure; else any."""
    candidates = []
    for position, text in enumerate(printed):
        if KEY_WORDS[index].search(text):
            numbers = [] if "{" in text else NUMBER.findall(text)
            candidates.append(Line(position, text, numbers[0] if len(numbers) == 1 else ""))
    exact = [line for line in candidates if line.template == REPORT_TEMPLATES[index]]
    found = exact or [line for line in candidates if line.number][-1:] or candidates[-1:]
    if index < LOSS_LINE_COUNT:  # a debugging print may give each battle's loss of 1 or 2
        found = [line for line in found[:-1] if line.value > 2] + found[-1:]
    return found[-1]._replace(repeat_count=len(found)) if found else None
