"""Playing the user of a student's `main`, and the failures in how it asks, repeats and ends."""

import re
import sys
import traceback
from collections.abc import Iterator, Sequence
from dataclasses import replace

from riskbattle.common.parsing import PROMPT, SENTINEL
from riskbattle.odds import REPORT_TEMPLATES
from riskbattle.tracing.events import Observer
from riskbattle.tracing.monitor import Monitor
from riskbattle.tracing.results import MAX_TEXT_LENGTH, InputExhausted

from ..failures import (
    OUTPUT,
    Call,
    Criterion,
    Failure,
    contrast_lines,
    create_exception_failure,
    indent_lines,
)
from .report import Turn
from .script import DiceScript, get_step_limit

COUNT_WORDS = re.compile(r"number|how many|-1", re.IGNORECASE)
ANY_WORDS = re.compile("")
LAST_LINE = re.compile(r"\b(tie|draw).*\d", re.IGNORECASE)  # of a report
MAX_EXTRA_PROMPTS = 5  # for each battle asked for


class Conversation:
    """Runs `call`, typing each of `counts` and then -1. Each run starts with `dice`.

    A prompt that lacks `count_words` gets Enter, or a yes if it is a question.
    """

    def __init__(
        self,
        call: Call,
        counts: Sequence[int],
        dice: Sequence[int],
        count_words: re.Pattern[str],
        script: DiceScript,
        observer: Observer,
    ) -> None:
        self.turns: list[Turn] = []
        self.extra_prompts: list[str] = []
        self._typed: list[object] = []
        self._script, self._count_words = script, count_words
        self._base_limit, limit = call.limit, get_step_limit(100 + sum(counts))
        self.call = replace(call, input_lines=self._typed, dice=[], limit=limit)
        self._turn = script.run = Turn(self.call)  # before the first prompt
        script.draws = self.call.dice
        target = call.allowlist or call.function
        with Monitor(target, call.seed, observer=observer, dice=script) as self._monitor:
            self._monitor.input_lines = self._answer_prompts([*counts, SENTINEL], dice)
            self.result = self._monitor.call(call.function, (), get_step_limit(100))
            self._turn.output += self._monitor.take_output()
        for turn in self.turns:
            turn.result = self.result
        self.sentinel_turn = self.turns.pop() if self._turn.count == SENTINEL else None
        self.has_error = not isinstance(self.result.exception, SystemExit | None)
        endings = [] if self.sentinel_turn else list(LAST_LINE.finditer(self._turn.output))
        self.has_crashed = self.has_error and not self.sentinel_turn and not endings
        self.has_endless_reports = self.has_error and len(endings) > abs(self._turn.count)
        if self.has_endless_reports:  # keep the first report, and the dice for it
            turn = self._turn
            turn.output = turn.output[: turn.output.find("\n", endings[0].end())]
            del turn.dice[5 * turn.count :], turn.scores[turn.count :]
        elif not self.sentinel_turn and not endings and (self.has_crashed or self.turns[1:]):
            del self.turns[-1:]  # it was cut short

    def create_failure(self, cause: str, details: str, *criteria: str, hint: str = "") -> Failure:
        return Failure("Wrong dialogue", cause, details, self.call, self.result, criteria, hint)

    def create_exception_failure(self, *criteria: str) -> Failure:
        return replace(create_exception_failure(self.call, self.result), criteria=criteria)

    def _answer_prompts(self, counts: list[int], dice: Sequence[int]) -> Iterator[object]:
        for index, count in enumerate(counts):
            yield from self._answer_extra_prompts()
            turn = self._turn = self._script.run = Turn(self.call, count, dice, prompt=self._prompt)
            turn.stack_depth = len(list(traceback.walk_stack(sys._getframe())))
            turn.earlier_counts = counts[:index]
            self.turns.append(turn)
            self._monitor.steps.reset(get_step_limit(count, self._base_limit))
            self._typed.append(count)
            yield count
        yield from self._answer_extra_prompts()

    def _answer_extra_prompts(self) -> Iterator[str]:
        """Answer until a prompt asks for a count, and leave that one in `_prompt`."""
        for _ in range(MAX_EXTRA_PROMPTS * (abs(self._turn.count) + 1)):
            text = self._monitor.take_output()
            output, _, prompt = text.rstrip().rpartition("\n")
            if LAST_LINE.search(prompt) and not COUNT_WORDS.search(prompt):
                output, prompt = text, ""  # there is no prompt, and that line is the report's
            self._turn.output += output + "\n"
            self._prompt = prompt[-MAX_TEXT_LENGTH:]
            if self._count_words.search(self._prompt):
                return
            self.extra_prompts.append(self._prompt)
            self._typed.append(answer := _choose_answer(prompt))
            yield answer


def _choose_answer(prompt: str) -> str:
    words = re.findall(r"\w+|\?", prompt.lower())
    return "y" if "y" in words else "yes" if "yes" in words or "?" in words else ""


def check_prompts(conversation: Conversation) -> Failure | None:
    for turn in filter(None, [*conversation.turns, conversation.sentinel_turn]):
        if turn.prompt != PROMPT.rstrip():
            contrast = contrast_lines(turn.prompt.splitlines(), [PROMPT.rstrip()])
            cause, details = "has the wrong prompt", f"The prompt is wrong. It {contrast}"
            return conversation.create_failure(cause, details, Criterion.PROMPT)
    for prompt in conversation.extra_prompts:
        details = f"It also waits at a prompt that the assignment lacks:{indent_lines([prompt])}"
        return conversation.create_failure("has an extra prompt", details, Criterion.PROMPT)
    return None


def check_sentinel(conversation: Conversation) -> Failure | None:
    if not (turn := conversation.sentinel_turn):
        return None
    if isinstance(conversation.result.exception, InputExhausted):
        details = "It asked again after -1 was typed."
        return conversation.create_failure("does not end at -1", details, Criterion.EXITS)
    if conversation.has_error:
        return conversation.create_exception_failure(Criterion.EXITS)
    if any(line.template in REPORT_TEMPLATES for found in turn.lines for line in found):
        details = "It printed a report after -1 was typed."
        return conversation.create_failure("reports after -1", details, Criterion.EXITS)
    return None


def check_repetition(conversation: Conversation) -> Failure | None:
    if conversation.sentinel_turn or conversation.has_crashed:
        return None
    if conversation.result.exception is None:
        details = f"{conversation.call} ended without waiting for -1."
        return conversation.create_failure("does not ask again", details, Criterion.REPEATS)
    layout = [Criterion.LAYOUT] if conversation.has_endless_reports else []
    return conversation.create_exception_failure(Criterion.REPEATS, *layout)


def check_late_report(conversation: Conversation) -> Failure | None:
    if not (
        conversation.turns and conversation.sentinel_turn and conversation.sentinel_turn.has_report
    ):
        return None
    details = f"{conversation.call} printed a report only after -1. Each run needs its own."
    hint = "Are your prints indented inside the while loop?"
    return conversation.create_failure("reports only after -1", details, *OUTPUT, hint=hint)
