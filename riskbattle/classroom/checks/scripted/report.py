"""Finding the five lines of the report in a program's output, and reading their figures."""

import re
from collections.abc import Callable, Mapping, Sequence
from enum import IntEnum
from typing import NamedTuple
lazy from difflib import get_close_matches

from riskbattle.odds import REPORT_TEMPLATES, Outcomes
from riskbattle.tracing.results import MAX_TEXT_LENGTH

from ..matching import values_match
from .totals import Totals

MIN_SIMILARITY = 0.8  # by difflib's ratio, as between "defendr loses" and "defender loses"
MAX_SIMILARITY_CANDIDATES = 10  # of the last lines; the comparison is slow
MAX_LOSS_IN_ONE_BATTLE = 2


class LineKind(IntEnum):
    """A line of the report. The value is its index in REPORT_TEMPLATES."""

    DEFENDER_LOSSES = 0
    ATTACKER_LOSSES = 1
    ATTACKER_PERCENT = 2
    DEFENDER_PERCENT = 3
    TIE_PERCENT = 4


LOSS_KINDS = (LineKind.DEFENDER_LOSSES, LineKind.ATTACKER_LOSSES)
PERCENT_KINDS = (LineKind.ATTACKER_PERCENT, LineKind.DEFENDER_PERCENT, LineKind.TIE_PERCENT)

# "-3", "1,176", "33.3" or "1e-05", or digits straight after a word, as in "loses2".
NUMBER = re.compile(r"(?<![\w.])-?\d{1,20}(?:,\d{3})*(?:\.\d+)?(?:e-\d+)?|(?<=[a-z])\d+(?:\.\d+)?")
# A line with these words is taken for that line of the report, however it is worded. They match,
# for example, "Defender losses: 3", "attacker lost 3", "Attacker won 40%" and "Draws: 20%".
KEY_WORDS = {
    LineKind.DEFENDER_LOSSES: re.compile(r"defen.*\blo+s|\blos.*defen", re.IGNORECASE),
    LineKind.ATTACKER_LOSSES: re.compile(r"attac.*\blo+s|\blos.*attac", re.IGNORECASE),
    LineKind.ATTACKER_PERCENT: re.compile(r"attac.*\bw[io]n(?!.*\blos)", re.IGNORECASE),
    LineKind.DEFENDER_PERCENT: re.compile(r"defen.*\bw[io]n(?!.*\blos)", re.IGNORECASE),
    LineKind.TIE_PERCENT: re.compile(r"\b(tie|draw)(?!.*\blos)", re.IGNORECASE),
}
LAST_LINE = re.compile(r"\b(tie|draw).*\d", re.IGNORECASE)  # such as "they tie 20.0 percent"

type Figures = Mapping[LineKind, float]
type LossFormula = Callable[[Totals], tuple[int, int]]  # the defender's, then the attacker's
type PercentFormula = Callable[[int, int], float]  # from one outcome's total, and the battles


class ReportLine(NamedTuple):
    """A printed line that stands for one line of the report."""

    kind: LineKind
    line_index: int  # in the terminal's lines
    text: str
    number_text: str  # empty if the line has no number, or several

    @property
    def figure(self) -> float | None:
        """The value of `number_text`, or None if that is empty."""
        return float(self.number_text.replace(",", "")) if self.number_text else None

    @property
    def has_exact_words(self) -> bool:
        """Whether the line is the assignment's, whatever its figure."""
        if not self.number_text or "," in self.number_text:
            return False
        return self.text == REPORT_TEMPLATES[self.kind].format(self.number_text)

    @property
    def has_right_number_type(self) -> bool:
        """Armies are ints and percentages are floats: not 112.0 armies, nor 80 percent."""
        is_float = "." in self.number_text or "e" in self.number_text
        return is_float == (self.kind in PERCENT_KINDS)


class Report(NamedTuple):
    """The printed lines that stand for each kind of line. A kind that has none is left out."""

    printed_lines: Mapping[LineKind, Sequence[ReportLine]]

    @property
    def lines(self) -> list[ReportLine]:
        """The last printed line of each kind, in the assignment's order."""
        return [lines[-1] for _, lines in sorted(self.printed_lines.items())]

    @property
    def missing_kinds(self) -> list[LineKind]:
        """The kinds of line that were not printed, in the assignment's order."""
        return [kind for kind in LineKind if kind not in self.printed_lines]

    @property
    def figures(self) -> Figures:
        """The figure of each of `lines` that has one."""
        return {line.kind: line.figure for line in self.lines if line.figure is not None}

    def agrees_with(self, expected: Figures) -> bool:
        """Return whether each printed figure is as `expected`, where that has its kind."""
        figures = self.figures
        return all(
            values_match(figures[kind], expected[kind]) for kind in figures.keys() & expected
        )

    def fits_totals(self, totals: Totals) -> bool:
        """Return whether the report is about battles with those `totals`, even if partly wrong.

        If its losses and percentages contradict each other, either of the two may show that.
        """
        if totals.battle_count == 0:
            return False
        has_right_losses = self.agrees_with(compute_losses(totals))
        has_right_percents = self.agrees_with(compute_percents(totals, totals.battle_count))
        if self._is_contradictory(totals.battle_count):
            return has_right_losses or has_right_percents
        return has_right_losses and has_right_percents

    def infer_totals(self, battle_count: int) -> Totals | None:
        """Return the totals that the percentages stand for, if they add up to `battle_count`."""
        figures = self.figures
        if not figures.keys() >= set(PERCENT_KINDS):
            return None
        totals = Totals(*(round(figures[kind] * battle_count / 100) for kind in PERCENT_KINDS))
        if min(totals) < 0 or totals.battle_count != battle_count:
            return None
        return totals

    def sum_losses(self) -> float | None:
        """Return the armies that both sides lose, or None if a figure is missing."""
        figures = self.figures
        if not figures.keys() >= set(LOSS_KINDS):
            return None
        return sum(figures[kind] for kind in LOSS_KINDS)

    def _is_contradictory(self, battle_count: int) -> bool:
        """Return whether it has losses and percentages that do not fit any one set of totals."""
        kinds = self.figures.keys()
        if kinds.isdisjoint(LOSS_KINDS) or kinds.isdisjoint(PERCENT_KINDS):
            return False
        totals = self.infer_totals(battle_count)
        if totals is None:
            return True
        percents = compute_percents(totals, battle_count)
        return not (self.agrees_with(compute_losses(totals)) and self.agrees_with(percents))


def _count_losses(totals: Totals) -> tuple[int, int]:
    outcomes = Outcomes(*totals)
    return outcomes.defender_losses, outcomes.attacker_losses


def _get_percent(total: int, battle_count: int) -> float:
    return 100 * total / battle_count


def compute_losses(totals: Totals, formula: LossFormula = _count_losses) -> Figures:
    """Return the two losses for `totals`, by the right `formula` or a wrong one."""
    return dict(zip(LOSS_KINDS, map(float, formula(totals))))


def compute_percents(
    totals: Totals, battle_count: int, formula: PercentFormula = _get_percent
) -> Figures:
    """Return `totals` as percentages of `battle_count`, by the right `formula` or a wrong one."""
    return {kind: float(formula(total, battle_count)) for kind, total in zip(PERCENT_KINDS, totals)}


def read_report(texts: Mapping[int, str]) -> Report:
    """Return the report in `texts`, which has each printed line by its index in the terminal.

    >>> report = read_report({1: "fighting 5", 2: "Defender lost 8 armies"})
    >>> [(line.line_index, line.figure, line.has_exact_words) for line in report.lines]
    [(2, 8.0, False)]
    """
    texts = {index: text[:MAX_TEXT_LENGTH] for index, text in texts.items()}
    printed_lines = {}
    unclaimed_texts = dict(texts)
    for kind in LineKind:
        candidates = _find_candidates(kind, texts)
        for line in candidates:
            unclaimed_texts.pop(line.line_index, None)
        if candidates:
            printed_lines[kind] = _select_lines(candidates)
    for kind in LineKind:
        if kind not in printed_lines and (misspelt := _find_misspelt_line(kind, unclaimed_texts)):
            del unclaimed_texts[misspelt.line_index]
            printed_lines[kind] = [misspelt]
    return Report(printed_lines)


def _find_candidates(kind: LineKind, texts: Mapping[int, str]) -> list[ReportLine]:
    key_words = KEY_WORDS[kind]
    return [
        _read_line(kind, index, text) for index, text in texts.items() if key_words.search(text)
    ]


def _select_lines(candidates: list[ReportLine]) -> list[ReportLine]:
    """Return the candidates with the exact words, or else the last that looks most like one."""
    exact_lines = [line for line in candidates if line.has_exact_words]
    if not exact_lines:
        numbered_lines = [line for line in candidates if line.number_text]
        return (numbered_lines or candidates)[-1:]
    earlier_lines = [line for line in exact_lines[:-1] if not _may_be_debug_line(line)]
    return [*earlier_lines, exact_lines[-1]]


def _may_be_debug_line(line: ReportLine) -> bool:
    """Return whether `line` may be about one battle, as "defender loses 2 armies" may."""
    return line.kind in LOSS_KINDS and float(line.number_text) <= MAX_LOSS_IN_ONE_BATTLE


def _find_misspelt_line(kind: LineKind, texts: Mapping[int, str]) -> ReportLine | None:
    last_indices = list(texts)[-MAX_SIMILARITY_CANDIDATES:]
    indices_by_template = {NUMBER.sub("{}", texts[index]): index for index in last_indices}
    for template in get_close_matches(
        REPORT_TEMPLATES[kind], indices_by_template, n=1, cutoff=MIN_SIMILARITY
    ):
        index = indices_by_template[template]
        return _read_line(kind, index, texts[index])
    return None


def _read_line(kind: LineKind, line_index: int, text: str) -> ReportLine:
    # Digits between braces are code that was not filled in, as in "{2 * wins}".
    numbers = [] if "{" in text else NUMBER.findall(text)
    number_text = numbers[0] if len(numbers) == 1 else ""
    return ReportLine(kind, line_index, text, number_text)
