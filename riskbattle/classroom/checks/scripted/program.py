"""Everything that can be observed of a whole program. `check(main)` and grading both read it."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import replace

from riskbattle.common.statistics import fits_chances
from riskbattle.odds import Tally, describe_shares, exact_odds
from riskbattle.tracing.monitor import Observer

from ..failures import FIGURES, LOOPS, OUTPUT, Call, Criterion, Failure, find_first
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
        self._probe = probe = self.converse([1, 2])
        is_misread = not probe.turns or isinstance(probe.result.exception, ValueError)
        if probe.extra_prompts and is_misread:  # its prompt for a count has none of COUNT_WORDS
            self._count_words, self.conversations = dialogue.ANY_WORDS, []
            self._probe = probe = self.converse([1, 2])
        if probe.has_endless_reports:
            self.call = replace(call, limit=ENDLESS_REPORTS_LIMIT)
        self._sentinel_only = self.converse([])
        self.converse([USAGE_COUNT], observer=self.counter)
        scripts = battles.SCRIPTS if probe.sentinel_turn else BRIEF_SCRIPTS
        self._groups = battles.run_battles(
            self._list_turns, _has_some_figures, self.script, scripts
        )
        self.conversations.sort(key=lambda conversation: conversation.call.limit)
        crashes = [conversation for conversation in self.conversations if conversation.has_crashed]
        self.crash = crashes[0].create_exception_failure(*OUTPUT) if crashes else None
        self.observed = set(OUTPUT if self.crash else ALL_CRITERIA)
        self.failures = list(filter(None, self._check_crash() if self.crash else self._check()))

    def converse(
        self, counts: Sequence[int], dice: Sequence[int] = (), observer: Observer | None = None
    ) -> Conversation:
        observer = observer or self.script
        conversation = Conversation(
            self.call, counts, dice, self._count_words, self.script, observer
        )
        self.conversations.append(conversation)
        return conversation

    def _list_turns(self, counts: Sequence[int], dice: Sequence[int] = ()) -> list[Turn]:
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
        conversations, turns = (
            self.conversations,
            [turn for group in self._groups for turn in group],
        )
        if not turns:
            details = "It never asked for a count."
            yield self._probe.create_failure("never asks for a count", details, *ALL_CRITERIA)
            return
        are_battles_known = any(turn.counts for turn in turns)
        for turn in turns:
            turn.counts = turn.counts or turn.infer_counts()
        has_report = any(turn.has_report for turn in turns)
        late_report = None if has_report else find_first(dialogue.check_late_report, conversations)
        yield find_first(dialogue.check_prompts, conversations)
        yield None if late_report else find_first(dialogue.check_sentinel, conversations)
        yield find_first(dialogue.check_repetition, conversations)
        if not any(turn.counts or turn.has_losses() for turn in turns):
            yield self._describe_no_battles(turns[0], has_report)
        else:
            yield find_first(battles.check_count, turns)
            for failure in self._check_structure(turns):
                yield replace(failure, is_structural=has_report)
            yield self._check_dice(turns) if are_battles_known else self._check_odds()
            if not has_report:
                details = f"{turns[0].call} printed no report."
                yield late_report or _create_failure(turns[0], "prints no report", details, *OUTPUT)
        yield from report.check_reports(turns) if has_report else ()

    def _describe_no_battles(self, turn: Turn, has_report: bool) -> Failure:
        """Nothing is earned for what is absent: with no report no output, with no loop no loops."""
        criteria = [Criterion.COUNT, *USAGE, *(() if self._probe.sentinel_turn else LOOPS)]
        details = f"{turn.call} rolled {battles.format_dice_count(turn)}. A battle needs five."
        if has_report:
            return _create_failure(turn, "fights no battles", details, *criteria)
        cause = "fights no battles and prints no report"
        return _create_failure(turn, cause, details, *criteria, *OUTPUT)

    def _check_structure(self, turns: list[Turn]) -> Iterator[Failure]:
        counts = next(turn.counts for turn in turns if turn.count == USAGE_COUNT)
        fought = max(min(sum(counts or [USAGE_COUNT]), USAGE_COUNT), 1)
        unused = {*self._borrowed, *self.counter.list_unused(fought)}
        prompts = filter(None, [*self._probe.turns, self._probe.sentinel_turn])
        return check_structure(self.counter, unused, fought, [turn.stack_depth for turn in prompts])

    def _check_dice(self, turns: list[Turn]) -> Failure | None:
        suspects = [turn for turn in turns if not _has_some_figures(turn)]
        return battles.check_repeats(self._groups) or find_first(battles.check_scores, suspects)

    def _check_odds(self) -> Failure | None:
        """Test the reports of a program whose dice cannot be followed."""
        criteria = Criterion.DICE, *FIGURES
        repeated = [str(turn.figures) for turn in self._list_turns(REPEATED_COUNTS)]
        if repeated[1:] and len(set(repeated)) == 1:
            details = f"With {REPEATED_COUNTS[0]} typed {len(repeated)} times, every report had "
            details += "the same figures. Each run needs battles with new dice."
            cause = "reports the same figures for every run"
            return self._probe.create_failure(cause, details, Criterion.COUNT, *criteria)
        for turn in self._list_turns([STATISTICAL_COUNT]) if self._probe.sentinel_turn else ():
            if (counts := turn.infer_counts()) and not fits_chances(counts, exact_odds().shares):
                details = describe_shares(Tally(*counts))
                return Failure("Wrong odds", "misses the exact odds", details, criteria=criteria)
        return None


def _has_some_figures(turn: Turn) -> bool:
    return turn.has_losses() or turn.has_percents()


def _create_failure(turn: Turn, cause: str, details: str, *criteria: str) -> Failure:
    return Failure("Not finished yet", cause, details, turn.call, turn.result, criteria)
