"""Running a student's program once, and answering its prompts as its user would."""

import re
import sys
import traceback
from collections.abc import Generator, Iterator
from typing import NamedTuple

from riskbattle.common.parsing import SENTINEL
from riskbattle.tracing.events import Observer
from riskbattle.tracing.monitor import Monitor
from riskbattle.tracing.results import MAX_TEXT_LENGTH

from ...calls import Call
from ...terminal import Terminal
from ..observations import BattleLog, Prompt, Session, Turn, create_session
from ..report import LAST_LINE
from .dice_observer import DiceObserver
from .scenarios import Scenario, get_step_limit

COUNT_PROMPT = re.compile(r"number|how many|-1", re.IGNORECASE)  # as in "How many battles?"
ANY_PROMPT = re.compile("")
WORD = re.compile(r"\w+|\?")  # "yes", or a question mark
MAX_EXTRA_PROMPTS_PER_BATTLE = 5
STARTUP_BATTLE_COUNT = 100  # the steps for this many battles are allowed before the first prompt


class _TypedCount(NamedTuple):
    """The moment at which a count was typed."""

    requested_count: int
    prompt: Prompt
    line_index: int
    stack_depth: int


def run_session(
    call: Call,
    scenario: Scenario,
    count_prompt: re.Pattern[str],
    dice_observer: DiceObserver,
    observer: Observer | None,
) -> Session:
    """Run the program `call`, type each count of `scenario` and then -1, and return the session.

    A prompt that matches `count_prompt` gets a count. Any other gets Enter, or a yes if it is a
    question. `dice_observer` supplies the dice. It logs the battles only if it is the `observer`.
    """
    target = call.allowlist or call.function
    dice_observer.start_run(())
    with Monitor(target, call.seed, observer=observer, dice=dice_observer) as monitor:
        user = _User(monitor, dice_observer, count_prompt, call.step_limit)
        monitor.input_lines = user.answer_prompts(scenario)
        result = monitor.call(call.function, (), get_step_limit(STARTUP_BATTLE_COUNT))
        user.terminal.write(monitor.take_output())

    call = call._replace(
        input_lines=user.input_lines,
        dice=dice_observer.take_draws(),
        step_limit=get_step_limit(STARTUP_BATTLE_COUNT + sum(scenario.counts)),
    )
    lines = user.terminal.close()
    logs = [*user.logs[1:], dice_observer.create_log()]
    end_indices = [*(typed.line_index for typed in user.typed_counts[1:]), len(lines)]
    turns = []
    for index, typed in enumerate(user.typed_counts):
        turn = Turn(
            call,
            result,
            typed.requested_count,
            logs[index],
            prompt=typed.prompt,
            lines=lines,
            output_indices=range(typed.line_index + 1, end_indices[index]),
            earlier_counts=scenario.counts[:index],
            is_last=index == len(user.typed_counts) - 1,
            stack_depth=typed.stack_depth,
        )
        turns.append(turn)
    return create_session(call, result, lines, turns, user.extra_prompts)


class _User:
    """Answers the prompts of a program that runs under `monitor`, and notes what it sees."""

    def __init__(
        self,
        monitor: Monitor,
        dice_observer: DiceObserver,
        count_prompt: re.Pattern[str],
        base_step_limit: int,
    ) -> None:
        self.terminal = Terminal()
        self.input_lines: list[object] = []
        self.typed_counts: list[_TypedCount] = []
        self.logs: list[BattleLog] = []  # of what came before each of `typed_counts`
        self.extra_prompts: list[Prompt] = []
        self._monitor = monitor
        self._dice_observer = dice_observer
        self._count_prompt = count_prompt
        self._base_step_limit = base_step_limit

    def answer_prompts(self, scenario: Scenario) -> Iterator[object]:
        """Yield a line each time that the program reads one."""
        previous_count = 0
        for count in (*scenario.counts, SENTINEL):
            prompt = yield from self._answer_extra_prompts(previous_count)
            stack_depth = len(list(traceback.walk_stack(sys._getframe())))
            line_index = len(self.terminal.lines)
            self.typed_counts.append(_TypedCount(count, prompt, line_index, stack_depth))
            self.logs.append(self._dice_observer.create_log())
            self._dice_observer.start_run(scenario.dice)
            self._monitor.steps.reset(get_step_limit(count, self._base_step_limit))
            yield self._type_line(count)
            previous_count = count
        yield from self._answer_extra_prompts(SENTINEL)

    def _answer_extra_prompts(self, battle_count: int) -> Generator[object, None, Prompt]:
        """Yield answers until a prompt asks for a count, and return that prompt."""
        for _ in range(MAX_EXTRA_PROMPTS_PER_BATTLE * (abs(battle_count) + 1)):
            prompt = self._read_prompt()
            if self._count_prompt.search(prompt.text):
                return prompt
            self.extra_prompts.append(prompt)
            yield self._type_line(_choose_answer(prompt.text))
        return self._read_prompt()

    def _read_prompt(self) -> Prompt:
        """Return the last text that was printed, unless that is the last line of a report."""
        self.terminal.write(self._monitor.take_output())
        lines = self.terminal.lines
        if text := self.terminal.unfinished_text.rstrip():
            return Prompt(text[-MAX_TEXT_LENGTH:], len(lines))
        for index in reversed(range(len(lines))):
            text = lines[index].text
            if lines[index].is_input or (LAST_LINE.search(text) and not COUNT_PROMPT.search(text)):
                break
            if text:
                return Prompt(text[-MAX_TEXT_LENGTH:], index)
        return Prompt("", len(lines))

    def _type_line(self, line: object) -> object:
        self.terminal.type_line(str(line))
        self.input_lines.append(line)
        return line


def _choose_answer(prompt_text: str) -> str:
    """Return a yes in the form that `prompt_text` offers, or an empty line if it is no question."""
    words = WORD.findall(prompt_text.lower())
    if "y" in words:
        return "y"
    if "yes" in words or "?" in words:
        return "yes"
    return ""
