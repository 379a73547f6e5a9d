"""An exercise as one declaration: its inputs, a correct answer, and the known mistakes."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from functools import cached_property, partial
from typing import Any, NamedTuple

from riskbattle.common.formatting import format_count
from riskbattle.common.validation import is_integer, validate_type
from riskbattle.tracing.introspection import Function, accepts
from riskbattle.tracing.monitor import Monitor
from riskbattle.tracing.results import (
    MAX_TEXT_LENGTH,
    CallResult,
    ExecutionAborted,
    describe_result,
    format_call,
)
from riskbattle.tracing.step_counter import STEP_LIMIT

from .failures import (
    SEED,
    Arguments,
    Call,
    Criterion,
    Failure,
    check_parameters,
    contrast_lines,
    copy_arguments,
    create_failure,
    match_mistake,
)
from .feedback import Feedback
from .hints import FLOAT_HINT, OVERLOAD_HINT, STATE_HINT
from .input_grid import render_input_grid
from .matching import coerce_integer, has_type_of, matches

BASE_STEP_LIMIT = 250_000
ANSWER_STEP_FACTOR = 20  # a student's function may also take this many times the answer's steps
REPEATED_INPUT_COUNT = 300  # are tried twice, to catch state kept between calls
MAX_QUOTED_LINES = 5
RUNAWAY_ERRORS = ExecutionAborted, RecursionError, MemoryError  # too slow to repeat on each input


class Case(NamedTuple):
    arguments: Arguments
    expected: Any
    limit: int
    expected_lines: Sequence[str] = ()  # what the answer prints


class Trial(NamedTuple):
    case: Case
    result: CallResult
    lines: Sequence[str] = ()  # what the function printed, where the answer prints

    @property
    def has_correct_value(self) -> bool:
        return self.result.exception is None and matches(self.result.value, self.case.expected)

    @property
    def is_correct(self) -> bool:
        return self.has_correct_value and self.lines == self.case.expected_lines

    def behaves_like(self, other: Trial) -> bool:
        values = self.result.value, other.result.value
        return (
            type(self.result.exception) is type(other.result.exception)
            and (matches(*values) or matches(*reversed(values)))
            and self.lines == other.lines
        )


class Exercise:
    """Something for `check` to test a function against.

    `inputs` are tuples of arguments, simplest first. `answer` is a correct function. `mistakes`
    maps each of some wrong functions to the hint for a student whose code behaves like it.
    """

    input_noun, has_input_grid = "input", False

    def __init__(
        self,
        inputs: Iterable[Arguments],
        answer: Function,
        mistakes: Mapping[Function, str] | None = None,
    ) -> None:
        self.inputs, self.answer, self.mistakes = list(inputs), answer, dict(mistakes or {})
        if not self.inputs:
            raise ValueError("inputs must hold at least one tuple of arguments")
        for arguments in self.inputs:
            validate_type("each of inputs", arguments, tuple, "a tuple, such as (3,) or (3, 4)")
        for function in answer, *self.mistakes:
            if not callable(function):
                raise TypeError(f"answer and each mistake must be a function, not {function!r:.40}")

    @cached_property
    def cases(self) -> list[Case]:
        cases = []
        with Monitor(self.answer, SEED) as monitor:
            for arguments in self.inputs:
                result = monitor.call(self.answer, copy_arguments(arguments), 100 * BASE_STEP_LIMIT)
                if result.exception is not None:
                    call = format_call("answer", arguments)
                    raise ValueError(f"the exercise's {call} {describe_result(result)}")
                limit = BASE_STEP_LIMIT + round(ANSWER_STEP_FACTOR * monitor.steps.count, -4)
                cases.append(Case(arguments, result.value, limit, _take_lines(monitor)))
        return cases

    def copy_arguments(self, arguments: Arguments) -> Arguments:
        return copy_arguments(arguments)

    def check_function(self, function: Function, name: str) -> Feedback:
        arities = sorted({len(case.arguments) for case in self.cases})
        missing = [arity for arity in arities if not accepts(function, arity)]
        if missing == arities:
            return Feedback(name, check_parameters(function, arities[-1]))
        failures = list(map(_create_overload_failure, missing))
        cases = [case for case in self.cases if len(case.arguments) not in missing]
        trials = self.run_cases(function, cases + cases[:REPEATED_INPUT_COUNT])
        inputs = format_count(len(cases), self.input_noun)
        if all(trial.is_correct for trial in trials):
            message = f"It is right on all {inputs}." if len(cases) > 1 else "It is right."
            return Feedback(name, failures, message)

        call, first_pass = Call(function, name), trials[: len(cases)]
        if state_failure := self._find_state_failure(call, trials):
            return Feedback(name, [*failures, state_failure])
        failing = [trial for trial in first_pass if not trial.is_correct]
        failure, grid = self._describe_trials(call, first_pass if failing else trials), ""
        if failing and len(first_pass) == len(cases) > 1:
            share = "all" if len(failing) == len(cases) else f"{len(failing):,} of the"
            failure = replace(failure, details=f"{failure.details}\nIt fails on {share} {inputs}.")
            if self.has_input_grid:
                failing_inputs = [trial.case.arguments for trial in failing]
                grid = render_input_grid([case.arguments for case in cases], failing_inputs)
        return Feedback(name, [*failures, failure], input_grid=grid)

    def run_cases(self, function: Function, cases: list[Case]) -> list[Trial]:
        trials = []
        with Monitor(function, SEED) as monitor:
            for case in cases:
                result = monitor.call(function, self.copy_arguments(case.arguments), case.limit)
                lines = _take_lines(monitor) if case.expected_lines else ()
                monitor.output.clear()
                trials.append(Trial(case, result, lines))
                if isinstance(result.exception, RUNAWAY_ERRORS):
                    break
        return trials

    def _find_state_failure(self, call: Call, trials: list[Trial]) -> Failure | None:
        """If the first wrong trial passes on its own, find the fewest calls that break it."""
        index = next(index for index, trial in enumerate(trials) if not trial.is_correct)
        case, earlier = trials[index].case, [trial.case for trial in trials[:index]]
        for prefix in ([], earlier[:1], earlier[-1:], earlier) if earlier else ():
            trial = self.run_cases(call.function, [*prefix, case])[-1]
            if not trial.is_correct:
                call = replace(call, earlier_calls=[case.arguments for case in prefix])
                return replace(_describe_trial(call, trial), hint=STATE_HINT) if prefix else None
        return None

    def _describe_trials(self, call: Call, trials: list[Trial]) -> Failure:
        """Describe a wrong trial, with the hint of the mistake that behaves like the function.

        Each number of arguments is matched separately, as overloads would be.
        """
        failing = [trial for trial in trials if not trial.is_correct]
        example = failing[0]
        hint = match_mistake(self.mistakes, partial(self._behaves_like, trials))
        for arity in dict.fromkeys(len(trial.case.arguments) for trial in failing):
            overload = [trial for trial in trials if len(trial.case.arguments) == arity]
            if hint or len(overload) == len(trials):
                break
            if hint := match_mistake(self.mistakes, partial(self._behaves_like, overload)):
                hint += f" This is about calls with {format_count(arity, 'value')}."
                example = next(trial for trial in overload if not trial.is_correct)
        criteria = _list_criteria(failing)
        if criteria == (Criterion.HEADER,) and isinstance(example.result.value, float):
            hint = hint or FLOAT_HINT
        return replace(_describe_trial(call, example), criteria=criteria, hint=hint)

    def _behaves_like(self, trials: list[Trial], mistake: Function) -> bool:
        others = self.run_cases(mistake, [trial.case for trial in trials])
        has_values = any(other.result.exception is None for other in others)
        return has_values and all(map(Trial.behaves_like, trials, others))


class DiceExercise(Exercise):
    """A lesson's exercise on ints or lists of ints. Its inputs are built at first use."""

    def __init__(
        self,
        list_inputs: Callable[[], Iterable[Arguments]],
        answer: Function,
        mistakes: Mapping[Any, str],
        input_noun: str = "possible input",
        has_input_grid: bool = True,
        get_limit: Callable[..., int] = lambda *arguments: STEP_LIMIT,
    ) -> None:
        self.answer, self.mistakes = answer, dict(mistakes)
        self.input_noun, self.has_input_grid = input_noun, has_input_grid
        self._list_inputs, self._get_limit = list_inputs, get_limit

    @cached_property
    def cases(self) -> list[Case]:
        inputs = self._list_inputs()
        return [Case(dice, self.answer(*dice), self._get_limit(*dice)) for dice in inputs]

    def copy_arguments(self, arguments: Arguments) -> Arguments:
        return tuple(map(list, arguments)) if type(arguments[0]) is list else arguments


def _take_lines(monitor: Monitor) -> tuple[str, ...]:
    return tuple(map(str.rstrip, monitor.take_output().rstrip().splitlines()))


def _create_overload_failure(arity: int) -> Failure:
    cause = "does not take both two dice and three"
    details = f"Its def line does not let it be called with {arity} values."
    criteria = (Criterion.HEADER,)
    return Failure("Overload missing", cause, details, criteria=criteria, hint=OVERLOAD_HINT)


def _describe_trial(call: Call, trial: Trial) -> Failure:
    case, result, lines = trial
    call = replace(call, arguments=case.arguments, limit=case.limit)
    if result.exception is not None or lines == case.expected_lines:
        return create_failure(call, result, case.expected)
    differences = (i for i, pair in enumerate(zip(lines, case.expected_lines)) if len({*pair}) > 1)
    first_difference = next(differences, min(len(lines), len(case.expected_lines)))
    start = max(first_difference + 1 - MAX_QUOTED_LINES, 0)
    actual, expected = (
        [line[:MAX_TEXT_LENGTH] for line in output[start : start + MAX_QUOTED_LINES]]
        for output in (lines, case.expected_lines)
    )
    subject = f"From line {start + 1} on, {call}" if start else call
    details = f"{subject} {contrast_lines(actual, expected)}"
    return Failure("Wrong output", "prints the wrong text", details, call, result)


def _list_criteria(failing: list[Trial]) -> tuple[Criterion, ...]:
    """The header promises a type. A result such as 5.0 or "5" for 5 breaks only that promise."""
    pairs = [(trial.result.value, trial.case.expected) for trial in failing]
    if all(has_type_of(*pair) for pair in pairs):
        return (Criterion.VALUE,)
    if all(is_integer(right) and coerce_integer(value) == right for value, right in pairs):
        return (Criterion.HEADER,)
    return Criterion.HEADER, Criterion.VALUE
