"""Judging the trials of an `Exercise`: the failure that one wrong trial shows."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import zip_longest

from riskbattle.common.formatting import format_count
from riskbattle.common.validation import is_integer
from riskbattle.tracing.results import MAX_TEXT_LENGTH

from .calls import Call
from .criteria import FUNCTION_CRITERIA, Criteria, Criterion
from .failures import Failure, create_result_failure, indent_lines
from .matching import coerce_integer, has_type_of
from .transcript import Annotation, annotate_ending, create_transcript
from .trials import Trial

MAX_QUOTED_LINES = 5


def create_trial_failure(call: Call, trial: Trial) -> Failure:
    """Return the failure that the wrong `trial` shows. `call` has its function and earlier calls.

    If lines were typed, the failure has a transcript.
    """
    case = trial.case
    call = call._replace(
        arguments=case.arguments,
        input_lines=[*call.input_lines, *case.input_lines],
        step_limit=case.step_limit,
    )
    lines = trial.terminal_lines
    annotation = None
    if trial.result.exception is not None:
        failure = create_result_failure(call, trial.result, case.expected_value)
        annotation = annotate_ending(lines, trial.result)
    elif not trial.has_expected_input_count:
        failure = _create_input_failure(call, trial)
        annotation = _annotate_input(trial)
    elif not trial.has_expected_output:
        failure = _create_output_failure(call, trial)
        annotation = _annotate_output(trial)
    else:
        failure = create_result_failure(call, trial.result, case.expected_value)
    if not case.input_lines or not (lines or annotation):
        return failure
    return replace(failure, transcript=create_transcript(lines, trial.result, annotation))


def list_failed_criteria(failing_trials: Sequence[Trial]) -> Criteria:
    """Return the criteria that `failing_trials` break.

    The header promises a type. A result such as 5.0 or "5" for 5 breaks only that promise.
    """
    if all(has_type_of(trial.result.value, trial.case.expected_value) for trial in failing_trials):
        return (Criterion.VALUE,)
    if all(map(_stands_for_expected_integer, failing_trials)):
        return (Criterion.HEADER,)
    return FUNCTION_CRITERIA


def _stands_for_expected_integer(trial: Trial) -> bool:
    expected = trial.case.expected_value
    return is_integer(expected) and coerce_integer(trial.result.value) == expected


def _create_input_failure(call: Call, trial: Trial) -> Failure:
    actual_text = format_count(trial.input_count, "line")
    return Failure(
        verdict="Wrong dialogue",
        symptom="reads the wrong number of lines",
        details=(
            f"{call} read {actual_text} of input, but should read "
            f"{trial.case.expected_input_count:,}."
        ),
        call=call,
        result=trial.result,
    )


def _annotate_input(trial: Trial) -> Annotation:
    """Return the annotation for the first line of input that is missing or extra."""
    if trial.input_count < trial.case.expected_input_count:
        return annotate_ending(trial.terminal_lines, trial.result)
    return Annotation(
        trial.input_indices[trial.case.expected_input_count], "it should not ask here"
    )


def _create_output_failure(call: Call, trial: Trial) -> Failure:
    if trial.case.input_lines:
        details = f"{call} did not print the expected lines."
    else:
        details = _quote_outputs(call, trial)
    return Failure(
        verdict="Wrong output",
        symptom="prints the wrong text",
        details=details,
        call=call,
        result=trial.result,
    )


def _quote_outputs(call: Call, trial: Trial) -> str:
    """Return the printed and the expected lines, around the first that differs."""
    start = max(_find_first_difference(trial) + 1 - MAX_QUOTED_LINES, 0)

    def quote_lines(lines: Sequence[str]) -> str:
        quoted_lines = lines[start : start + MAX_QUOTED_LINES]
        return indent_lines([line[:MAX_TEXT_LENGTH] for line in quoted_lines])

    subject = f"From line {start + 1} on, {call}" if start else str(call)
    expected_text = quote_lines(trial.case.expected_output or [])
    return f"{subject} printed:{quote_lines(trial.output)}\nIt should be:{expected_text}"


def _annotate_output(trial: Trial) -> Annotation:
    """Return the annotation for the first printed line that is wrong, extra or missing."""
    position = _find_first_difference(trial)
    expected_output = trial.case.expected_output or []
    line_indices = list(trial.output_lines)
    if position >= len(expected_output):
        return Annotation(line_indices[position], "it should not print this line")
    note = f"expected: {expected_output[position][:MAX_TEXT_LENGTH]}"
    # The line is due before the input that follows it in the answer, or before the end.
    boundaries = [*trial.input_indices, len(trial.terminal_lines)]
    due_index = boundaries[trial.case.earlier_input_counts[position]]
    if position < len(line_indices) and line_indices[position] < due_index:
        return Annotation(line_indices[position], note)
    return Annotation(due_index, note, is_missing=True)


def _find_first_difference(trial: Trial) -> int:
    """Return the index of the first line of output that is not the expected one."""
    pairs = zip_longest(trial.output, trial.case.expected_output or [])
    return next(index for index, (actual, expected) in enumerate(pairs) if actual != expected)
