"""An exercise as one declaration: its inputs, a correct answer, and the known mistakes."""

import linecache
import re
from bisect import bisect
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from functools import cached_property, partial
from typing import Any

from riskbattle.common.formatting import format_count
from riskbattle.common.validation import validate_type
from riskbattle.tracing.introspection import Function, accepts_argument_count, unwrap_function
from riskbattle.tracing.results import describe_result
from riskbattle.tracing.step_counter import STEP_LIMIT

from .calls import Arguments, Call
from .criteria import Criterion
from .failures import Failure, Mistake, check_parameters, match_mistake
from .feedback import Feedback
from .hints import FLOAT_RESULT, KEPT_STATE
from .input_grid import render_input_grid
from .trial_failures import create_trial_failure, list_failed_criteria
from .trials import Case, Trial, run_trials

EXERCISE_STEP_LIMIT = 250_000
TYPED_STEP_LIMIT = STEP_LIMIT  # an endless loop that prints is the usual mistake in such a case
ANSWER_STEP_LIMIT = 100 * EXERCISE_STEP_LIMIT
ANSWER_STEP_FACTOR = 20  # a student's function may also take this many times the answer's steps
REPEATED_CASE_COUNT = 300  # these are tried twice, to catch state that is kept between calls
MAX_HAND_SIZE = 3
DEFAULT_VALUE_HINT = "If a parameter has a default value, a call may leave it out."
EQUAL_DICE = Mistake(
    "it fails only on equal dice",
    "It fails only when two dice are equal. Then neither is greater than the other, so which of "
    "your branches runs?",
)


class Exercise:
    """Something for `check` to test a function against.

    `inputs` has a tuple of arguments for each case, simplest first. `typed` has, for each case,
    the lines that answer `input()`. Give either, or both with the same length. `answer` is a
    correct function. `mistakes` maps each of some wrong functions to the hint for a student whose
    code behaves like it.
    """

    input_noun = "input"

    def __init__(
        self,
        inputs: Iterable[Arguments] | None = None,
        answer: Function | None = None,
        mistakes: Mapping[Function, str | Mistake] | None = None,
        *,
        typed: Iterable[Sequence[object]] | None = None,
    ) -> None:
        self.inputs = list(inputs) if inputs is not None else []
        self.typed = list(typed) if typed is not None else []
        self.answer = _validate_callable(answer)
        self.mistakes = dict(mistakes or {})
        _validate_cases(self.inputs, self.typed)
        for function in self.mistakes:
            _validate_callable(function)

    @cached_property
    def cases(self) -> list[Case]:
        """Each input, with what `answer` does on it."""
        inputs = self.inputs or [()] * len(self.typed)
        typed = self.typed or [()] * len(self.inputs)
        unanswered_cases = [
            Case(arguments, ANSWER_STEP_LIMIT, input_lines=input_lines, expected_output=[])
            for arguments, input_lines in zip(inputs, typed, strict=True)
        ]
        trials = run_trials(self.answer, unanswered_cases)
        has_output = any(trial.output for trial in trials)
        return [_create_answered_case(self.answer, trial, has_output) for trial in trials]

    def check_function(self, function: Function, name: str) -> Feedback:
        """Return the feedback on `function`, which the student calls `name`."""
        arities = sorted({len(case.arguments) for case in self.cases})
        rejected_arities = [
            arity for arity in arities if not accepts_argument_count(function, arity)
        ]
        if rejected_arities == arities and (failure := check_parameters(function, arities[-1])):
            return Feedback(name, [failure])
        failures = [_create_overload_failure(function, name, arity) for arity in rejected_arities]
        cases = [case for case in self.cases if len(case.arguments) not in rejected_arities]
        feedback = self._check_cases(Call(function, name), cases)
        return replace(feedback, failures=[*failures, *feedback.failures])

    def _check_cases(self, call: Call, cases: list[Case]) -> Feedback:
        trials = run_trials(call.function, cases + cases[:REPEATED_CASE_COUNT])
        inputs_text = format_count(len(cases), self.input_noun)
        if all(trial.is_correct for trial in trials):
            message = f"It is right on all {inputs_text}." if len(cases) > 1 else "It is right."
            return Feedback(call.name, success_message=message)
        if state_failure := _find_state_failure(call, trials):
            return Feedback(call.name, [state_failure])

        first_trials = trials[: len(cases)]
        failing_count = len(_list_failing(first_trials))
        failure = self._create_failure(call, first_trials if failing_count else trials)
        were_all_tried = len(first_trials) == len(cases)
        if not failing_count or not were_all_tried or len(cases) == 1:
            return Feedback(call.name, [failure])
        share = "all" if failing_count == len(cases) else f"{failing_count:,} of the"
        failure = replace(failure, details=f"{failure.details}\nIt fails on {share} {inputs_text}.")
        return Feedback(call.name, [failure], input_grid=self._render_input_grid(first_trials))

    def _create_failure(self, call: Call, trials: list[Trial]) -> Failure:
        """Return the failure of a wrong trial, with the mistake that explains `trials`, if any."""
        mistake, explained_trials = self._find_mistake(trials)
        example = _list_failing(explained_trials)[0]
        criteria = list_failed_criteria(_list_failing(trials))
        if criteria == (Criterion.HEADER,) and isinstance(example.result.value, float):
            mistake = mistake or FLOAT_RESULT
        failure = replace(create_trial_failure(call, example), criteria=criteria)
        if failure.diagnosis and not failure.is_exception:  # two mistakes may share one example
            failing_text = format_count(len(_list_failing(trials)), "input")
            failure = replace(failure, diagnosis=f"{failure.diagnosis} (wrong on {failing_text})")
        return failure.attribute_to(mistake)

    def _find_mistake(self, trials: list[Trial]) -> tuple[Mistake | None, list[Trial]]:
        """Return the mistake that behaves like the student's function, and the trials it explains.

        If none explains all of `trials`, try each number of arguments alone, as an overload.
        """
        if mistake := self._match_mistake(trials):
            return mistake, trials
        for arity in dict.fromkeys(len(trial.case.arguments) for trial in _list_failing(trials)):
            overload_trials = [trial for trial in trials if len(trial.case.arguments) == arity]
            if len(overload_trials) == len(trials):
                break
            if mistake := self._match_mistake(overload_trials):
                hint = f"{mistake.hint} This is about calls with {format_count(arity, 'value')}."
                return mistake._replace(hint=hint), overload_trials
        return None, trials

    def _match_mistake(self, trials: list[Trial]) -> Mistake | None:
        mistakes = {function: _to_mistake(hint) for function, hint in self.mistakes.items()}
        return match_mistake(mistakes, partial(_behaves_like, trials))

    def _render_input_grid(self, trials: list[Trial]) -> str:
        """Return the HTML that groups the inputs of `trials`. Only dice can be grouped."""
        return ""


class LessonExercise(Exercise):
    """An exercise of the lessons. Its `answer` neither prints nor reads, so it runs unmonitored.

    `get_step_limit` takes the arguments of a case, and returns the steps that the student's
    function may take on it.
    """

    def __init__(
        self,
        inputs: Iterable[Arguments],
        answer: Function,
        mistakes: Mapping[Any, Mistake],  # mypy cannot infer the keys, which are lambdas
        *,
        input_noun: str = "possible input",
        get_step_limit: Callable[..., int] = lambda *arguments: STEP_LIMIT,
    ) -> None:
        super().__init__(inputs, answer, mistakes)
        self.input_noun = input_noun
        self._get_step_limit = get_step_limit

    @cached_property
    def cases(self) -> list[Case]:
        """Each input, with the value that `answer` returns for it."""
        return [
            Case(arguments, self._get_step_limit(*arguments), self.answer(*arguments))
            for arguments in self.inputs
        ]


class DiceExercise(LessonExercise):
    """An exercise of the lessons whose arguments are dice. A failure shows a grid of its inputs."""

    def _find_mistake(self, trials: list[Trial]) -> tuple[Mistake | None, list[Trial]]:
        mistake, explained_trials = super()._find_mistake(trials)
        if mistake is None and _fails_only_on_equal_dice(trials):
            return EQUAL_DICE, trials
        return mistake, explained_trials

    def _render_input_grid(self, trials: list[Trial]) -> str:
        inputs = [trial.case.arguments for trial in trials]
        failing_inputs = [trial.case.arguments for trial in _list_failing(trials)]
        return render_input_grid(inputs, failing_inputs)


def _validate_callable(function: Function | None) -> Function:
    if not callable(function):
        raise TypeError(f"answer and each mistake must be a function, not {function!r:.40}")
    return function


def _validate_cases(inputs: list[Arguments], typed: list[Sequence[object]]) -> None:
    if not inputs and not typed:
        raise ValueError("inputs or typed must hold at least one case")
    if inputs and typed and len(inputs) != len(typed):
        raise ValueError(
            f"inputs and typed must have the same length, not {len(inputs)} and {len(typed)}"
        )
    for arguments in inputs:
        validate_type("each of inputs", arguments, tuple, "a tuple, such as (3,) or (3, 4)")
    for lines in typed:
        if not isinstance(lines, list | tuple):
            raise TypeError(
                f'each of typed must be a list of lines, such as ["Red", "stop"], not {lines!r:.40}'
            )


def _create_answered_case(answer: Function, trial: Trial, has_output: bool) -> Case:
    """Return the case of `trial`, expecting what `answer` did in it."""
    case = trial.case
    if trial.result.exception is not None:
        call = Call(answer, "answer", case.arguments, case.input_lines)
        raise ValueError(f"the exercise's {call} {describe_result(trial.result)}")
    input_indices = trial.input_indices
    base_step_limit = TYPED_STEP_LIMIT if case.input_lines else EXERCISE_STEP_LIMIT
    return case._replace(
        step_limit=base_step_limit + round(ANSWER_STEP_FACTOR * trial.step_count, -4),
        expected_value=trial.result.value,
        expected_input_count=trial.input_count,
        expected_output=trial.output if has_output else None,
        earlier_input_counts=[bisect(input_indices, index) for index in trial.output_lines],
    )


def _to_mistake(hint: str | Mistake) -> Mistake:
    return hint if isinstance(hint, Mistake) else Mistake(summary=hint, hint=hint)


def _list_failing(trials: list[Trial]) -> list[Trial]:
    return [trial for trial in trials if not trial.is_correct]


def _behaves_like(trials: list[Trial], wrong_function: Function) -> bool:
    """Return whether `wrong_function` does what the student's function did in every trial."""
    example = next(trial for trial in trials if not trial.is_correct)
    if not example.behaves_like(run_trials(wrong_function, [example.case])[0]):
        return False  # one trial rules out most mistakes, and is far quicker than all
    other_trials = run_trials(wrong_function, [trial.case for trial in trials])
    if all(trial.result.exception is not None for trial in other_trials):
        return False  # two functions that only raise need not share a mistake
    return all(map(Trial.behaves_like, trials, other_trials))


def _fails_only_on_equal_dice(trials: list[Trial]) -> bool:
    """Return whether each failing input is a hand with equal dice, and some other input passed."""

    def is_hand_with_equal_dice(trial: Trial) -> bool:
        dice = trial.case.arguments
        is_one_hand = len(dice) <= MAX_HAND_SIZE  # battle_score has two hands
        return is_one_hand and len(set(dice)) < len(dice)

    if all(map(is_hand_with_equal_dice, trials)):
        return False
    return all(map(is_hand_with_equal_dice, _list_failing(trials)))


def _find_state_failure(call: Call, trials: list[Trial]) -> Failure | None:
    """If the first wrong trial is right on its own, return it after the fewest earlier calls."""
    index = next(index for index, trial in enumerate(trials) if not trial.is_correct)
    case = trials[index].case
    earlier_cases = [trial.case for trial in trials[:index]]
    if not earlier_cases or not run_trials(call.function, [case])[0].is_correct:
        return None
    for prefix in (earlier_cases[:1], earlier_cases[-1:], earlier_cases):
        trial = run_trials(call.function, [*prefix, case])[-1]
        if not trial.is_correct:
            call = call._replace(
                earlier_calls=[earlier.arguments for earlier in prefix],
                input_lines=_list_lines_read(prefix),
            )
            return create_trial_failure(call, trial).attribute_to(KEPT_STATE)
    return None


def _list_lines_read(cases: list[Case]) -> list[object]:
    lines: list[object] = []
    for case in cases:
        lines += case.input_lines[: case.expected_input_count]
    return lines


def _create_overload_failure(function: Function, name: str, arity: int) -> Failure:
    hint = DEFAULT_VALUE_HINT
    if _count_definitions(function, name) > 1:
        hint = f"Python keeps only the last def of a name, so write only one. {hint}"
    values = format_count(arity, "value")
    return Failure(
        verdict="Overload missing",
        symptom=f"cannot be called with {values}",
        details=f"The check also calls it with {values}, but its def line does not allow that.",
        hint=hint,
        criteria=(Criterion.HEADER,),
    )


def _count_definitions(function: Function, name: str) -> int:
    """Return the number of `def` lines for `name` in the cell or file that defines `function`."""
    inner = unwrap_function(function)
    if inner is None:
        return 0
    definition = re.compile(rf"\s*def\s+{re.escape(name)}\b")  # such as "def biggest_die("
    lines = linecache.getlines(inner.__code__.co_filename)
    return len([line for line in lines if definition.match(line)])
