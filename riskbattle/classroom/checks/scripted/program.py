"""Everything that can be observed of a whole program. `check(main)` and grading both read it."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import filterfalse

from riskbattle.common.statistics import fits_chances
from riskbattle.odds import Tally, describe_shares, exact_odds
from riskbattle.tracing.events import Observer
from riskbattle.tracing.results import MAX_TEXT_LENGTH

from ..failures import FIGURES, LOOPS, OUTPUT, Call, Criterion, Failure, find_first, indent_lines
from ..structure import USAGE, CallCounter, check_structure
from . import battles, dialogue, report
from .dialogue import Conversation
from .report import Turn
from .script import STANDARD_ROLES, DiceScript

ALL_CRITERIA = *LOOPS, *USAGE, *OUTPUT
USAGE_COUNT = 7  # battles, in which the calls of each utility are counted
# For a program that does not get to -1.
BRIEF_SCRIPTS: list[battles.Script] = [([1], battles.WORKED_ROLLS[0]), ([USAGE_COUNT], ())]
ENDLESS_REPORTS_LIMIT = 1_000  # steps; a few reports are enough to judge the first
# For dice that cannot be followed. New dice give four equal reports under once in 100 million.
REPEATED_COUNTS = [503] * 4
STATISTICAL_COUNT = 40_009


class ProgramCheck:
    """The `failures` of a program, and the criteria that were `observed`. A `crash` hides most.

    `roles` maps her function names to the assignment's. `borrowed` utilities are not her own.
    """

    def __init__(
        self, call: Call, roles: Mapping[str, str] = STANDARD_ROLES, borrowed: Collection[str] = ()
    ) -> None:
        self.call, self.script, self.counter = call, DiceScript(roles), CallCounter(roles)
        self.conversations: list[Conversation] = []
        self._borrowed, self._count_words = borrowed, dialogue.COUNT_WORDS
        self._probe = self._run_probe()
        self._sentinel_only = self.converse([])
        self.converse([USAGE_COUNT], observer=self.counter)
        scripts = battles.SCRIPTS if self._probe.sentinel_turn else BRIEF_SCRIPTS
        self._groups = battles.run_battles(self._run_turns, _has_figures, self.script, scripts)
        self._turns = [turn for group in self._groups for turn in group]
        self.conversations.sort(key=lambda conversation: conversation.call.limit)
        crashes = [conversation for conversation in self.conversations if conversation.has_crashed]
        self.crash = crashes[0].create_exception_failure(*OUTPUT) if crashes else None
        self.observed = set(OUTPUT if self.crash else ALL_CRITERIA)
        self.failures = list(filter(None, self._check_crash() if self.crash else self._check()))

    def converse(
        self, counts: Sequence[int], dice: Sequence[int] = (), observer: Observer | None = None
    ) -> Conversation:
        observers = self.script, observer or self.script
        conversation = Conversation(self.call, counts, dice, self._count_words, *observers)
        self.conversations.append(conversation)
        return conversation

    def _run_probe(self) -> Conversation:
        """Hold a first conversation, and adapt the later ones to what it shows."""
        probe = self.converse([1, 2])
        is_misread = not probe.turns or isinstance(probe.result.exception, ValueError)
        if probe.extra_prompts and is_misread:  # its prompt for a count has none of COUNT_WORDS
            self._count_words, self.conversations = dialogue.ANY_WORDS, []
            probe = self.converse([1, 2])
        if probe.has_endless_reports:
            self.call = replace(self.call, limit=ENDLESS_REPORTS_LIMIT)
        return probe

    def _run_turns(self, counts: Sequence[int], dice: Sequence[int] = ()) -> list[Turn]:
        return self.converse(counts, dice).turns

    def _check_crash(self) -> Iterator[Failure | None]:
        """Of a program that crashes, only the first prompt and a first -1 can be judged."""
        yield self.crash
        if self._sentinel_only.sentinel_turn:
            self.observed.add(Criterion.ASKS)
            yield dialogue.check_prompts(self._sentinel_only)
            if not dialogue.check_sentinel(self._sentinel_only):
                self.observed.add(Criterion.EXITS)

    def _check(self) -> Iterator[Failure | None]:
        conversations, turns = self.conversations, self._turns
        if not turns:
            details = "It never asked for a count."
            yield self._probe.create_failure("never asks for a count", details, *ALL_CRITERIA)
            return
        has_report = any(turn.has_report for turn in turns)
        late_report = None if has_report else find_first(dialogue.check_late_report, conversations)
        yield find_first(dialogue.check_prompts, conversations)
        yield None if late_report else find_first(dialogue.check_sentinel, conversations)
        yield find_first(dialogue.check_repetition, conversations)
        has_battles = any(turn.counts or turn.infer_counts() or turn.has_losses() for turn in turns)
        if has_battles:
            yield from self._check_battles(has_report)
        else:
            yield self._describe_no_battles(turns[0], has_report)
        if has_report:
            yield from report.check_reports(turns)
        elif has_battles:
            details = f"{turns[0].call} printed no report.{_quote_output(turns[0])}"
            yield late_report or _create_failure(turns[0], "prints no report", details, *OUTPUT)

    def _check_battles(self, has_report: bool) -> Iterator[Failure | None]:
        yield find_first(battles.check_count, self._turns)
        for failure in self._check_structure():
            yield replace(failure, is_structural=has_report)
        if any(turn.counts for turn in self._turns):
            suspects = filterfalse(_has_figures, self._turns)
            yield battles.check_repeats(self._groups) or find_first(battles.check_scores, suspects)
        elif self._probe.sentinel_turn:
            yield self._check_odds()
        for turn in self._turns:  # a report whose dice were not followed must agree with itself
            turn.counts = turn.counts or turn.infer_counts()

    def _describe_no_battles(self, turn: Turn, has_report: bool) -> Failure:
        """Nothing is earned for what is absent: with no report no output, with no loop no loops."""
        criteria = [Criterion.COUNT, *USAGE, *(() if self._probe.sentinel_turn else LOOPS)]
        details = f"{turn.call} rolled {battles.format_dice_count(turn)}. A battle needs five."
        details += _quote_output(turn)
        if has_report:
            return _create_failure(turn, "fights no battles", details, *criteria)
        cause = "fights no battles and prints no report"
        return _create_failure(turn, cause, details, *criteria, *OUTPUT)

    def _check_structure(self) -> Iterator[Failure]:
        totals = [sum(t.counts) for t in self._turns if t.counts and t.count == USAGE_COUNT]
        fought = max(min([USAGE_COUNT, *totals]), 1)
        unused = {*self._borrowed, *self.counter.list_unused(fought)}
        prompts = filter(None, [*self._probe.turns, self._probe.sentinel_turn])
        return check_structure(self.counter, unused, fought, [turn.stack_depth for turn in prompts])

    def _check_odds(self) -> Failure | None:
        """Test the reports of a program whose dice cannot be followed."""
        criteria = Criterion.DICE, *FIGURES
        repeated = [str(turn.figures) for turn in self._run_turns(REPEATED_COUNTS)]
        if repeated[1:] and len(set(repeated)) == 1:
            details = f"With {REPEATED_COUNTS[0]} typed {len(repeated)} times, every report had "
            details += "the same figures. Each run needs battles with new dice."
            cause = "reports the same figures for every run"
            return self._probe.create_failure(cause, details, Criterion.COUNT, *criteria)
        if (conversation := self.converse([STATISTICAL_COUNT])).has_crashed:
            return conversation.create_exception_failure(*criteria)
        for turn in conversation.turns:
            if (counts := turn.infer_counts()) and not fits_chances(counts, exact_odds().shares):
                details = describe_shares(Tally(*counts))
                return Failure("Wrong odds", "misses the exact odds", details, criteria=criteria)
        return None


def _has_figures(turn: Turn) -> bool:
    """Either set of figures is enough to show which battles a report is about."""
    return turn.has_losses() or turn.has_percents()


def _quote_output(turn: Turn) -> str:
    lines = [line[:MAX_TEXT_LENGTH] for line in turn.output.splitlines() if line][-5:]
    return f" The end of what it printed:{indent_lines(lines)}" if lines else ""


def _create_failure(turn: Turn, cause: str, details: str, *criteria: str) -> Failure:
    return Failure("Not finished yet", cause, details, turn.call, turn.result, criteria)
