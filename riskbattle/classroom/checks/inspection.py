"""Running a whole program, and finding the failures of its dialogue, reports and battles."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from riskbattle.classroom.checks import evidence
from riskbattle.classroom.checks.battle_log import (
    STANDARD_ROLES,
    STEPS_PER_BATTLE,
    BattleLog,
    BattleObserver,
    find_die_source,
    get_step_limit,
)
from riskbattle.classroom.checks.conversation import (
    PROBE_LENGTH,
    Conversation,
    Turn,
    find_count_prompts,
)
from riskbattle.classroom.checks.dialogue_checks import check_dialogue, has_crashed
from riskbattle.classroom.checks.evidence import WORKED_ROLLS, Run
from riskbattle.classroom.checks.failures import SEED, Call, CheckFailure, Criterion, Kind
from riskbattle.classroom.checks.report import KEY_WORDS, Report
from riskbattle.classroom.checks.report_checks import ReportedRun, check_reports, has_carried_totals
from riskbattle.common.statistics import HINT_SIGNIFICANCE, fits_chances
from riskbattle.odds import Rules, Tally, exact_odds
from riskbattle.tracing.results import StepLimitExceeded

# The counts to type and the dice to supply, shortest first. Primes make rounding visible.
SCRIPTS: list[tuple[Sequence[int], Sequence[int] | None]] = [
    *(([1], roll) for roll in WORKED_ROLLS),
    ([], None),
    ([2], None),
    ([1, 1], None),
    ([3], sum(WORKED_ROLLS, ())),
    ([7], None),
    ([7, 211, 211], None),
]
# For dice that cannot be followed. New dice give four equal reports under once in 100 million.
REPEATED_COUNTS = [503] * 4
LONG_COUNT = 40_009
MAX_EXAMPLE_BATTLES = 3
# With this many reports in one step limit, a battle and its report fit in STEPS_PER_BATTLE.
MIN_ENDLESS_REPORTS = 100
WRONG_RULES = {
    Rules(attacker_sides=5, defender_sides=5): "Those are the odds of dice with only five faces.",
    Rules(defender_wins_equal_dice=False): "Those are the odds when the attacker wins equal dice.",
    Rules(attacker_dice=2): "Those are the odds when the attacker rolls only two dice.",
}


class ProgramInspection:
    """The failures of a program, apart from those of its helpers."""

    def __init__(self, call: Call, roles: Mapping[str, str] = STANDARD_ROLES) -> None:
        self.call, self.observer = call, BattleObserver(roles)
        self._count_prompts: set[str] | None = None
        self._is_endless = False
        self._count_prompts = find_count_prompts(self.converse([1] * PROBE_LENGTH))
        first = self.converse(*SCRIPTS[0])
        self._is_endless = any(turn.report_count >= MIN_ENDLESS_REPORTS for turn in first.turns)
        self.conversations = [first, *(self.converse(*script) for script in SCRIPTS[1:])]
        self._analyze()

    def converse(
        self, counts: Sequence[int], dice: Sequence[int] | None = None, seed: int = SEED
    ) -> Conversation:
        call = replace(self.call, dice=dice, seed=seed)
        return Conversation(call, self.observer, counts, self._count_prompts, self._get_step_limit)

    def _get_step_limit(self, count: int) -> int:
        """Once a program is known to report endlessly, allow only the steps of a few reports."""
        return STEPS_PER_BATTLE * count if self._is_endless and count > 0 else get_step_limit(count)

    @property
    def has_crashed(self) -> bool:
        """Whether an exception or an endless loop kept some report from being observed."""
        is_caught = any(failure.is_caught_crash for failure in self.failures)
        return is_caught or any(map(has_crashed, self.conversations))

    def check_dice(self) -> None:
        """Add failures in the battles themselves. They mean little while a helper is wrong."""
        if self.has_crashed or not self.runs:
            return
        runs = [each.run for each in self.runs]
        groups = [[run for run in runs if run.call is c.call] for c in self.conversations]
        if failure := evidence.check_repeats(groups):
            self.failures.append(failure)
        elif not evidence.has_fair_dice([run for run in runs if run.call.dice is None]):
            self.failures += filter(None, [evidence.check_scores(runs) or self._check_odds()])
        else:
            if all(conversation.sentinel_turn for conversation in self.conversations):
                self._try_chosen_rolls()
            self.failures += filter(None, [evidence.check_scores([each.run for each in self.runs])])

    def _analyze(self) -> None:
        self.runs = [each for c in self.conversations for each in _list_reported_runs(c)]
        evidence.infer_counts([each.run for each in self.runs if each.run.log.is_complete])
        count_failures = [] if has_carried_totals(self.runs) else list(self._check_counts())[:1]
        dialogue_failures = check_dialogue(self.conversations)
        self.failures = dialogue_failures + count_failures + check_reports(self.runs)

    def _check_counts(self) -> Iterator[CheckFailure]:
        for each in self.runs:
            if each.counts and sum(each.counts) != each.run.count:
                expected, actual = each.run.count, sum(each.counts)
                yield each.create_failure(Kind.WRONG_COUNT, expected, actual, Criterion.COUNT)

    def _try_chosen_rolls(self) -> None:
        """Fight every pair of hands. Where only a long run fails, find one battle that does."""
        rolls = evidence.list_chosen_rolls()
        dice = [die for roll in rolls for die in roll]
        self.conversations.append(self.converse([len(rolls)], dice))
        self._analyze()
        failures = [*self.failures, evidence.check_scores([each.run for each in self.runs])]
        if not any(map(_has_long_example, filter(None, failures))):
            return
        singles = self.converse([1] * len(rolls), dice)
        runs = _list_reported_runs(singles)
        evidence.infer_counts([each.run for each in runs])
        for roll, each in zip(rolls, runs, strict=False):
            report_failures = check_reports([each._replace(earlier_counts=[])])
            if report_failures or evidence.check_scores([each.run]):
                self.conversations.insert(0, self.converse([1], roll))
                break
        else:
            if len(runs) < len(rolls):  # the battle after the last report crashed
                self.conversations.insert(0, self.converse([1], rolls[len(runs)]))
        self._analyze()

    def _check_odds(self) -> CheckFailure | None:
        """Test the reports of a program whose dice cannot be followed."""
        if any(Criterion.COUNT in failure.criteria for failure in self.failures):
            return None
        repeated = _list_reported_runs(self.converse(REPEATED_COUNTS))
        figures = {str((each.report.losses, each.report.percents)) for each in repeated}
        is_constant = len(repeated) == len(REPEATED_COUNTS) and len(figures) == 1
        source = find_die_source([each.run.log for each in self.runs])
        if is_constant and not source:
            return self._create_constant_failure(repeated)
        for each in _list_reported_runs(self.converse([LONG_COUNT])):
            counts = each.report.stated_counts
            if counts and not fits_chances(counts, exact_odds().shares):
                return self._find_dice_count_failure(source) or _create_odds_failure(
                    each, Tally(*counts)
                )
        return self._create_constant_failure(repeated) if is_constant else None

    def _create_constant_failure(self, repeated: list[ReportedRun]) -> CheckFailure:
        criteria = [Criterion.DICE]
        if not any(
            each.run.log.draws or each.run.log.scores or each.run.log.tallies for each in repeated
        ):
            criteria += Criterion.COUNT, Criterion.LOSSES, Criterion.PERCENTS
        # The shortest conversation with two runs, so that its trace can show what they share.
        run = next((each for each in self.runs if each.earlier_counts), self.runs[0]).run
        return run.create_failure(Kind.CONSTANT_REPORT, REPEATED_COUNTS, None, *criteria)

    def _find_dice_count_failure(self, source: str | None) -> CheckFailure | None:
        for run in (each.run for each in self.runs if source):
            rolled = len(run.log.draws.get(source or "", ()))
            if rolled != 5 * run.count:
                hint = "It rolls five dice for the whole run. They belong inside the counted loop."
                hint = hint if rolled == 5 else ""
                kind, expected = Kind.WRONG_DICE_COUNT, 5 * run.count
                return run.create_failure(kind, expected, rolled, Criterion.DICE, hint=hint)
        return None


def _has_long_example(failure: CheckFailure) -> bool:
    counts = (line for line in failure.call.input_lines if isinstance(line, int))
    return sum(counts) > MAX_EXAMPLE_BATTLES


def _create_odds_failure(each: ReportedRun, tally: Tally) -> CheckFailure:
    hints = [
        hint
        for rules, hint in WRONG_RULES.items()
        if fits_chances(tally.frequencies, exact_odds(rules).shares, HINT_SIGNIFICANCE)
    ]
    failure = CheckFailure(Kind.WRONG_ODDS, each.run.call, actual=tally.frequencies)
    return replace(failure, criteria=(Criterion.DICE,), hint="".join(hints))


def _list_reported_runs(conversation: Conversation) -> list[ReportedRun]:
    """Return the runs of a conversation, except a last one that an early end cut short."""
    turns = conversation.turns
    is_unfinished = turns[1:] and not conversation.sentinel_turn and not turns[-1].has_report
    if is_unfinished or has_crashed(conversation):
        turns = turns[:-1]
    runs: list[ReportedRun] = []
    counts: list[int] = []
    for turn in turns:
        is_endless = isinstance(conversation.result.exception, StepLimitExceeded)
        if is_endless and turn is conversation.turns[-1] and not conversation.sentinel_turn:
            turn = _keep_first_report(turn)
        report = Report(turn.output, turn.count)
        run = Run(
            conversation.call, turn.count, turn.log, conversation.result, report.is_consistent
        )
        runs.append(ReportedRun(run, report, counts[-3:]))
        counts.append(turn.count)
    return runs


def _keep_first_report(turn: Turn) -> Turn:
    """Of a turn that reports for ever, keep the first report and the battles that it covers."""
    lines = turn.output.splitlines()
    end = next(index for index, line in enumerate(lines, 1) if KEY_WORDS[-1].search(line))
    output, log = "\n".join(lines[:end]), BattleLog(calls=turn.log.calls, is_complete=False)
    if sum(Report(output, turn.count).stated_counts or ()) == turn.count:
        log.is_complete = True
        log.draws.update({name: dice[: 5 * turn.count] for name, dice in turn.log.draws.items()})
        log.scores.update({role: scores[: turn.count] for role, scores in turn.log.scores.items()})
        log.tallies = turn.log.tallies[:1]
    return replace(turn, output=output, log=log)
