"""Playing the user of a student's `main`, and logging what it does after each answer."""

import re
import sys
import traceback
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace

from riskbattle.classroom.checks.battle_log import BattleLog, BattleObserver, get_step_limit
from riskbattle.classroom.checks.failures import Call
from riskbattle.classroom.checks.report import KEY_WORDS
from riskbattle.common.parsing import SENTINEL
from riskbattle.tracing.monitor import Monitor
from riskbattle.tracing.results import MAX_TEXT_LENGTH

COUNT_WORDS = re.compile(r"number|how many|-1", re.IGNORECASE)
YES_OR_NO = re.compile(r"\by(es)?\b", re.IGNORECASE)
PROBE_LENGTH = 6
MAX_EXTRA_PROMPTS = 5  # for each battle asked for


@dataclass
class Turn:
    """One count prompt, its answer, and all that followed until the next."""

    prompt: str
    count: int
    stack_depth: int = 0
    log: BattleLog = field(default_factory=BattleLog)
    output: str = ""

    @property
    def has_report(self) -> bool:
        """Whether the output reaches the last line of a report."""
        return bool(KEY_WORDS[-1].search(self.output))

    @property
    def report_count(self) -> int:
        return len(KEY_WORDS[-1].findall(self.output))


class Conversation:
    """Runs `call`, typing each of `counts` and then -1.

    `count_prompts` lists the prompts that ask for a count, besides any with COUNT_WORDS. Others
    get Enter or "y". If it is None, every prompt gets a count. `get_limit` gives a count's steps.
    """

    def __init__(
        self,
        call: Call,
        observer: BattleObserver,
        counts: Sequence[int],
        count_prompts: set[str] | None,
        get_limit: Callable[[int], int],
    ) -> None:
        self.turns: list[Turn] = []
        self.extra_prompts: list[str] = []
        self._turn = Turn("", 0)  # before the first prompt
        self._observer, self._count_prompts = observer, count_prompts
        self._get_limit = get_limit
        self._typed: list[object] = []
        observer.log = self._turn.log
        target = call.allowlist or call.function
        with Monitor(target, call.seed, observer=observer, dice=call.dice) as self._monitor:
            self._monitor.input_lines = self._answer_prompts([*counts, SENTINEL])
            self.result = self._monitor.call(call.function, (), get_step_limit(100))
            self._turn.output += self._monitor.take_output()
        self.call = replace(call, input_lines=self._typed, limit=get_step_limit(100 + sum(counts)))
        is_sentinel_typed = self.turns and self.turns[-1].count == SENTINEL
        self.sentinel_turn = self.turns.pop() if is_sentinel_typed else None

    def _answer_prompts(self, counts: list[int]) -> Iterator[object]:
        for count in counts:
            yield from self._answer_extra_prompts()
            depth = len(list(traceback.walk_stack(sys._getframe())))
            self._turn = Turn(self._prompt, count, depth)
            self.turns.append(self._turn)
            self._observer.log = self._turn.log
            self._monitor.steps.reset(self._get_limit(count))
            self._typed.append(count)
            yield count
        yield from self._answer_extra_prompts()

    def _answer_extra_prompts(self) -> Iterator[str]:
        """Answer until a prompt asks for a count, and leave that one in `_prompt`."""
        for _ in range(MAX_EXTRA_PROMPTS * (abs(self._turn.count) + 1)):
            text = self._monitor.take_output()
            output, _, prompt = text.rstrip().rpartition("\n")
            if KEY_WORDS[-1].search(prompt) and not COUNT_WORDS.search(prompt):
                output, prompt = text, ""  # there is no prompt, and that line is the report's
            self._turn.output += output + "\n"
            self._prompt = prompt = prompt[-MAX_TEXT_LENGTH:]
            prompts = self._count_prompts
            if prompts is None or prompt in prompts or COUNT_WORDS.search(prompt):
                return
            self.extra_prompts.append(prompt)
            self._typed.append(answer := "y" if YES_OR_NO.search(prompt) else "")
            yield answer


def find_count_prompts(probe: Conversation) -> set[str] | None:
    """Given a conversation that typed 1 at every prompt, return those that ask for a count.

    A prompt without COUNT_WORDS asks for one if a report follows it, and no count was pending.
    """
    prompts, is_pending = set(), False
    for turn in probe.turns:
        if COUNT_WORDS.search(turn.prompt) or (turn.has_report and not is_pending):
            prompts.add(turn.prompt)
            is_pending = True
        is_pending = is_pending and not turn.has_report
    return prompts if any(turn.has_report for turn in probe.turns) else None
