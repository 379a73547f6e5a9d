"""An exercise as one declaration: its inputs, a correct answer, and the known mistakes."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from functools import cached_property
from typing import Any, NamedTuple

from riskbattle.classroom.checks.failures import (
    SEED,
    Arguments,
    Call,
    CheckFailure,
    Criterion,
    Kind,
    copy_arguments,
)
from riskbattle.classroom.checks.feedback import Feedback
from riskbattle.classroom.checks.hints import FLOAT_HINT, OVERLOAD_HINT, STATE_HINT
from riskbattle.classroom.checks.matching import (
    check_parameters,
    coerce_integer,
    create_failure,
    has_type_of,
    matches,
)
from riskbattle.common.formatting import format_count
from riskbattle.common.validation import is_integer, validate_type
from riskbattle.tracing.introspection import Function, accepts
from riskbattle.tracing.monitor import Monitor
from riskbattle.tracing.results import CallResult, ExecutionAborted, describe_result, format_call
from riskbattle.tracing.step_counter import STEP_LIMIT

BASE_STEP_LIMIT = 250_000
ANSWER_STEP_FACTOR = 20  # a student's function may also take this many times the answer's steps
REPEATED_INPUT_COUNT = 300  # are tried twice, to catch state kept between calls


class Case(NamedTuple):
    arguments: Arguments
    expected: Any
    limit: int

    def accepts(self, result: CallResult) -> bool:
        return result.exception is None and matches(result.value, self.expected)


type Trial = tuple[Case, CallResult]


class Exercise:
    """Something for `check` to test a function against.

    `inputs` are tuples of arguments, simplest first. `answer` is a correct function. `mistakes`
    maps each of some wrong functions to the hint for a student whose code behaves like it.
    """

    input_noun = "input"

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
                cases.append(Case(arguments, result.value, limit))
        return cases

    def copy_arguments(self, arguments: Arguments) -> Arguments:
        return copy_arguments(arguments)

    def check_function(self, function: Function, name: str) -> Feedback:
        call = Call(function, name)
        arities = sorted({len(case.arguments) for case in self.cases})
        missing = [arity for arity in arities if not accepts(function, arity)]
        if missing == arities:
            return Feedback(name, check_parameters(call, arities[-1]))
        failures = [
            CheckFailure(Kind.MISSING_OVERLOAD, call, arity, None, None, (Criterion.HEADER,))
            for arity in missing
        ]
        failures = [replace(failure, hint=OVERLOAD_HINT) for failure in failures]
        cases = [case for case in self.cases if len(case.arguments) not in missing]
        trials = self._run_cases(function, cases + cases[:REPEATED_INPUT_COUNT])
        failures += self._find_failures(call, trials, len(cases))
        inputs = format_count(len(cases), self.input_noun)
        message = f"It is right on all {inputs}." if len(cases) > 1 else "It is right."
        return Feedback(name, failures, message)

    def _run_cases(self, function: Function, cases: list[Case]) -> list[Trial]:
        trials = []
        with Monitor(function, SEED) as monitor:
            for case in cases:
                result = monitor.call(function, self.copy_arguments(case.arguments), case.limit)
                monitor.output.clear()
                trials.append((case, result))
                if isinstance(result.exception, ExecutionAborted | RecursionError | MemoryError):
                    break  # too slow to repeat for every input
        return trials

    def _find_failures(
        self, call: Call, trials: list[Trial], case_count: int
    ) -> list[CheckFailure]:
        """Return a failure for the first call with no usable value, and for the first wrong one."""
        wrong = [index for index, (case, result) in enumerate(trials) if not case.accepts(result)]
        if not wrong:
            return []
        if failure := self._find_state_failure(call, trials, wrong[0]):
            return [failure]
        first_pass = trials[:case_count]
        failing = [trials[index] for index in wrong if index < case_count] or [trials[wrong[0]]]
        context = {}
        if len(first_pass) == case_count > wrong[0]:
            context = {
                "failing_inputs": [case.arguments for case, _ in failing],
                "inputs": [case.arguments for case, _ in first_pass],
                "input_description": format_count(case_count, self.input_noun),
            }
        failures = []
        if unusable := [trial for trial in failing if not _has_usable_value(trial)]:
            failures.append(_refine_type_failure(_create_failure(call, unusable[0]), unusable))
        if usable := list(filter(_has_usable_value, failing)):
            example, hint = self._match_mistake(first_pass, usable)
            failures.append(replace(_create_failure(call, example), hint=hint))
        if _has_usable_value(failing[0]):
            failures.reverse()
        return [replace(failures[0], context=context), *failures[1:]]

    def _find_state_failure(
        self, call: Call, trials: list[Trial], index: int
    ) -> CheckFailure | None:
        """If trial `index` passes on its own, find the fewest earlier calls that break it."""
        case, earlier = trials[index][0], [case for case, _ in trials[:index]]
        for prefix in [], earlier[:1], earlier[-1:], earlier:
            trial = self._run_cases(call.function, [*prefix, case])[-1]
            if not case.accepts(trial[1]):
                call = replace(call, earlier_calls=[each.arguments for each in prefix])
                return replace(_create_failure(call, trial), hint=STATE_HINT) if prefix else None
        return None

    def _match_mistake(self, trials: list[Trial], failing: list[Trial]) -> tuple[Trial, str]:
        """Return an example, with the hint of the one mistake that behaves like the function.

        Each number of arguments is compared separately, as overloads would be.
        """
        for arity in dict.fromkeys(len(case.arguments) for case, _ in failing):
            overload = [trial for trial in trials if len(trial[0].arguments) == arity]
            similar = [mistake for mistake in self.mistakes if self._is_similar(mistake, overload)]
            if len({self.mistakes[mistake] for mistake in similar}) == 1:
                example = next(trial for trial in failing if len(trial[0].arguments) == arity)
                is_general = len(overload) == len(trials) or any(
                    self._is_similar(mistake, trials) for mistake in similar
                )
                scope = f"This is about calls with {format_count(arity, 'value')}. "
                return example, ("" if is_general else scope) + self.mistakes[similar[0]]
        return failing[0], ""

    def _is_similar(self, mistake: Function, trials: list[Trial]) -> bool:
        with Monitor(mistake, SEED) as monitor:
            for case, result in trials:
                other = monitor.call(mistake, self.copy_arguments(case.arguments), case.limit)
                is_usable = _has_usable_value((case, result))
                if is_usable != _has_usable_value((case, other)):
                    return False
                values = result.value, other.value
                if is_usable and not (matches(*values) or matches(*values[::-1])):
                    return False
        return True


class DiceExercise(Exercise):
    """A lesson's exercise on ints or lists of ints. Its inputs are built at first use."""

    def __init__(
        self,
        list_inputs: Callable[[], Iterable[Arguments]],
        answer: Function,
        mistakes: Mapping[Any, str],
        input_noun: str = "possible input",
        get_limit: Callable[..., int] = lambda *arguments: STEP_LIMIT,
    ) -> None:
        self.answer, self.mistakes, self.input_noun = answer, dict(mistakes), input_noun
        self._list_inputs, self._get_limit = list_inputs, get_limit

    @cached_property
    def cases(self) -> list[Case]:
        inputs = self._list_inputs()
        return [Case(each, self.answer(*each), self._get_limit(*each)) for each in inputs]

    def copy_arguments(self, arguments: Arguments) -> Arguments:
        return tuple(map(list, arguments)) if type(arguments[0]) is list else arguments


def _has_usable_value(trial: Trial) -> bool:
    case, result = trial
    return result.exception is None and has_type_of(result.value, case.expected)


def _create_failure(call: Call, trial: Trial) -> CheckFailure:
    case, result = trial
    call = replace(call, arguments=case.arguments, limit=case.limit)
    return create_failure(call, result, case.expected)


def _refine_type_failure(failure: CheckFailure, trials: list[Trial]) -> CheckFailure:
    """A result such as 5.0 or "5" for 5 has the wrong type, but not the wrong value."""
    for case, result in trials:
        if not is_integer(case.expected) or coerce_integer(result.value) != case.expected:
            return failure
    hint = FLOAT_HINT if isinstance(failure.actual, float) else ""
    return replace(failure, criteria=(Criterion.HEADER,), hint=hint)
