"""Failures in a student's reports, and the known mistakes that explain them."""

import math
import re
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import Any, NamedTuple

from riskbattle.classroom.checks.evidence import Run
from riskbattle.classroom.checks.failures import CheckFailure, Criterion, Kind
from riskbattle.classroom.checks.report import LOSS_LINE_COUNT, Report, compute_losses
from riskbattle.odds import REPORT_TEMPLATES, Counts, Tally

REPORT_CRITERIA = Criterion.WORDS, Criterion.LAYOUT, Criterion.LOSSES, Criterion.PERCENTS
PLACEHOLDER = re.compile(r"\{[^}]*[a-z]")

OMITTED_TIES = "Those losses leave out the ties. What does each side lose in a tie?"
TRUNCATED = "The percentages have lost their decimals. Do you divide with //, or cut with int()?"
ROUNDED = "The percentages look rounded. The assignment prints them in full."
CARRIED_OVER = "The losses include the runs before. Do your totals start from zero for each run?"
# From the attacker's wins, the defender's wins and the ties, to the two lines of losses.
WRONG_LOSSES: dict[Callable[[int, int, int], tuple[int, int]], str] = {
    lambda won, lost, tied: (2 * won, 2 * lost): OMITTED_TIES,
    lambda won, lost, tied: (2 * won + tied, 2 * lost): OMITTED_TIES,
    lambda won, lost, tied: (2 * won, 2 * lost + tied): OMITTED_TIES,
    lambda won, lost, tied: (2 * lost + tied, 2 * won + tied): (
        "The two losses have changed places. When the attacker wins a battle, who loses armies?"
    ),
    lambda won, lost, tied: (won + tied, lost + tied): "How many armies does a lost battle cost?",
}


def _round_percent(digits: int, count: int, total: int) -> float:
    return round(100 * count / total, digits)


# From one outcome's count and the battles, to its percentage.
WRONG_PERCENTS: dict[Callable[[int, int], float], str] = {
    lambda count, total: 100 * count // total: TRUNCATED,
    lambda count, total: count // total * 100: TRUNCATED,
    lambda count, total: count / total: "Those add up to 1. What should percentages add up to?",
    **{partial(_round_percent, digits): ROUNDED for digits in range(7)},
}


class ReportedRun(NamedTuple):
    run: Run
    report: Report
    earlier_counts: list[int]  # typed before it in the same conversation

    @property
    def counts(self) -> Counts | None:
        return self.run.counts or self.report.stated_counts

    def list_expected_lines(self) -> list[str]:
        return str(Tally(*self.counts)).splitlines() if self.counts and sum(self.counts) else []

    def create_failure(self, *arguments: Any, **options: Any) -> CheckFailure:
        options |= {"earlier_counts": self.earlier_counts, "counts": self.counts}
        return self.run.create_failure(*arguments, **options)


def check_reports(runs: Sequence[ReportedRun]) -> list[CheckFailure]:
    """Return the first failure of each sort: missing lines, words, layout and figures."""
    figure_failures = _check_figures([each for each in runs if not _has_only_wrong_count(each)])
    checks = [_check_presence, _check_words, _check_layout]
    if not figure_failures:
        checks.append(_check_number_types)
    firsts = [next(filter(None, map(check, runs)), None) for check in checks]
    return [*filter(None, firsts), *figure_failures]


def has_carried_totals(runs: Sequence[ReportedRun]) -> bool:
    return any(each.earlier_counts for each in runs) and all(
        sum(each.report.losses) == 2 * (each.run.count + sum(each.earlier_counts)) for each in runs
    )


def _has_only_wrong_count(each: ReportedRun) -> bool:
    """Return whether a well-formed report covers the count typed, but other battles were fought."""
    stated = each.report.stated_counts
    if not stated or not each.run.counts or sum(each.run.counts) == each.run.count:
        return False
    return sum(stated) == each.run.count and each.report.losses == compute_losses(stated)


def _get_figure_criterion(index: int) -> Criterion:
    return Criterion.LOSSES if index < LOSS_LINE_COUNT else Criterion.PERCENTS


def _check_presence(each: ReportedRun) -> CheckFailure | None:
    missing = [index for index, line in enumerate(each.report.lines) if not line]
    if not missing:
        return None
    expected, caught = REPORT_TEMPLATES[missing[0]].format("<number>"), each.run.log.caught
    criteria = Criterion.WORDS, Criterion.LAYOUT, *map(_get_figure_criterion, missing)
    printed = each.report.printed
    return each.create_failure(Kind.MISSING_LINE, expected, printed, *criteria, caught=caught)


def _check_words(each: ReportedRun) -> CheckFailure | None:
    for index, line in enumerate(each.report.lines):
        if line and (line.template != REPORT_TEMPLATES[index] or "," in line.number):
            expected_lines = each.list_expected_lines()
            placeholder = REPORT_TEMPLATES[index].format("<number>")
            expected = expected_lines[index] if expected_lines else placeholder
            hint, criteria = "", (Criterion.WORDS, *_list_absent(each))
            if PLACEHOLDER.search(line.text):
                hint = "Python fills in { } only in text with an f before its quote."
            elif line.text.lower() == expected:
                hint = "Only the capital letters differ."
            return each.create_failure(Kind.WRONG_LINE, expected, line.text, *criteria, hint=hint)
    return None


def _list_absent(each: ReportedRun) -> list[Criterion]:
    """Return the criteria of the lines that have no figure."""
    lines = enumerate(each.report.lines)
    return [_get_figure_criterion(index) for index, line in lines if line and not line.number]


def _check_layout(each: ReportedRun) -> CheckFailure | None:
    lines = [line for line in each.report.lines if line]
    if repeated := [line for line in lines if line.repeat_count > 1]:
        line, hint = max(repeated, key=lambda line: line.repeat_count), ""
        if line.repeat_count == each.run.count:
            hint = "That is once for each battle. Are your prints indented inside the counted loop?"
        context = {"hint": hint, "repeat_count": line.repeat_count}
        return each.create_failure(Kind.REPEATED_LINE, None, line.text, Criterion.LAYOUT, **context)
    if lines != sorted(lines):
        hint = "The order is: defender's losses, attacker's losses, then the three percentages."
        actual = [line.text for line in sorted(lines)]
        return each.create_failure(Kind.WRONG_ORDER, None, actual, Criterion.LAYOUT, hint=hint)
    return None


def _check_number_types(each: ReportedRun) -> CheckFailure | None:
    """Armies are ints and percentages are floats: 112.0 should be 112, and 80 should be 80.0."""
    for index, line in enumerate(each.report.lines):
        is_loss = index < LOSS_LINE_COUNT
        if line and line.number and ("." in line.number) == is_loss:
            expected = REPORT_TEMPLATES[index].format(int(line.value) if is_loss else line.value)
            criterion = _get_figure_criterion(index)
            return each.create_failure(Kind.WRONG_LINE, expected, line.text, criterion)
    return None


def _check_figures(runs: Sequence[ReportedRun]) -> list[CheckFailure]:
    wrong_losses = [each for each in runs if not _has_correct_losses(each)]
    wrong_percents = [each for each in runs if not _has_correct_percents(each)]
    if not wrong_losses and not wrong_percents:
        return []
    criteria = [Criterion.LOSSES] if wrong_losses else []
    if wrong_percents:
        criteria.append(Criterion.PERCENTS)
        hints = {
            hint
            for formula, hint in WRONG_PERCENTS.items()
            if all(
                any(
                    each.report.has_percents_by(formula, c, each.run.count)
                    for c in _list_counts(each)
                )
                for each in runs
            )
        }
    else:
        hints = {
            hint
            for formula, hint in WRONG_LOSSES.items()
            if all(each.counts and each.report.losses == formula(*each.counts) for each in runs)
        }
    example = (wrong_percents or wrong_losses)[0]
    if has_carried_totals(runs):
        hints = {CARRIED_OVER}
    actual = [line.text for line in sorted(filter(None, example.report.lines))]
    hint = hints.pop() if len(hints) == 1 else ""
    expected = example.list_expected_lines()
    return [example.create_failure(Kind.WRONG_FIGURES, expected, actual, *criteria, hint=hint)]


def _has_correct_losses(each: ReportedRun) -> bool:
    losses = each.report.losses
    if each.counts:
        pairs = zip(losses, compute_losses(each.counts), strict=True)
        return all(math.isnan(actual) or actual == expected for actual, expected in pairs)
    return any(map(math.isnan, losses)) or sum(losses) == 2 * each.run.count


def _has_correct_percents(each: ReportedRun) -> bool:
    if each.counts:
        return each.report.has_percents(each.counts)
    return any(map(math.isnan, each.report.percents))  # a missing figure is a separate failure


def _list_counts(each: ReportedRun) -> Iterator[Counts]:
    """Yield the counts if they are known, or else all those that give the printed losses."""
    if each.counts:
        yield each.counts
    elif sum(each.report.losses) == 2 * each.run.count:
        defender, attacker = map(int, each.report.losses)
        for tied in range(defender % 2, min(defender, attacker) + 1, 2):
            yield (defender - tied) // 2, (attacker - tied) // 2, tied
