"""A turn's report beside the one that its battles call for."""

from typing import NamedTuple

from riskbattle.common.formatting import format_count
from riskbattle.odds import REPORT_TEMPLATES, Tally

from ...criteria import Criterion
from ...matching import values_match
from ..evidence import Evidence
from ..observations import Turn
from ..report import (
    LOSS_KINDS,
    PERCENT_KINDS,
    LineKind,
    ReportLine,
    compute_losses,
    compute_percents,
)
from ..totals import Totals

VERDICT = "Wrong output"
ARMIES_PER_BATTLE = 2


class ReportedTurn(NamedTuple):
    """A `turn`, and the `totals` that its report should give, or None if they are unknown."""

    turn: Turn
    totals: Totals | None

    def has_right_figure(self, line: ReportLine) -> bool:
        """Return whether the figure of `line`, a line of this turn's report, is right."""
        if line.figure is None or not line.has_right_number_type:
            return False
        if self.totals is None:
            return self._is_possible(line)
        if line.kind in LOSS_KINDS:
            return line.figure == compute_losses(self.totals)[line.kind]
        # If it fought the wrong number of battles, that fails another step: accept either divisor.
        divisors = {self.turn.requested_count, self.totals.battle_count} - {0}
        percents = [compute_percents(self.totals, divisor)[line.kind] for divisor in divisors]
        return any(values_match(line.figure, percent) for percent in percents)

    def format_expected_line(self, kind: LineKind) -> str:
        """Return the right line of that `kind`, with no figure unless one is certain."""
        if self.totals is None or self.totals.battle_count != self.turn.requested_count:
            return REPORT_TEMPLATES[kind].format("<number>")
        return str(Tally(*self.totals)).splitlines()[kind]

    def describe_progress(self) -> str:
        """Return a sentence that says how many lines of the report are right."""
        exact_lines = [line for line in self.turn.report.lines if line.has_exact_words]
        right_count = len([line for line in exact_lines if self.has_right_figure(line)])
        verb = "is" if right_count == 1 else "are"
        battles = format_count(self.turn.requested_count, "battle")
        return f"In the report for {battles}, {right_count} of {len(LineKind)} lines {verb} right."

    def _is_possible(self, line: ReportLine) -> bool:
        """Return whether some battles give `line`, together with the other lines of its sort."""
        report = self.turn.report
        if line.kind in LOSS_KINDS:
            return report.sum_losses() in (None, ARMIES_PER_BATTLE * self.turn.requested_count)
        # Three percentages that fit the count would have given the totals.
        has_all_percents = report.figures.keys() >= set(PERCENT_KINDS)
        return not has_all_percents


def create_reported_turn(turn: Turn, evidence: Evidence) -> ReportedTurn:
    """Return `turn` with its observed totals or, if there are none, those that it reports."""
    return ReportedTurn(
        turn, evidence.count_outcomes(turn) or turn.report.infer_totals(turn.requested_count)
    )


def get_figure_criterion(kind: LineKind) -> Criterion:
    """Return the criterion for the figure in a line of that `kind`."""
    return Criterion.LOSSES if kind in LOSS_KINDS else Criterion.PERCENTS
