"""Small changes to the lessons' solutions, judged by `check` and by an oracle with no monitor.

RISKBATTLE_MUTANTS=all tries every change, in place of a seeded sample.
"""

import os
import random

import pytest

from tests.classroom.checks.hint_claims import is_hint_true
from tests.classroom.checks.mutants import list_mutants
from tests.classroom.checks.oracle import observe_behaviour
from tests.classroom.checks.programs import check_code
from tests.classroom.checks.trace_assertions import assert_trace_matches_message
from tests.student_code import SOLUTIONS

SAMPLE_SIZE = 5  # of each solution's mutants


def sample_mutants(name):
    mutants = list_mutants(SOLUTIONS[name])
    if os.environ.get("RISKBATTLE_MUTANTS"):
        return mutants
    return random.Random(1).sample(mutants, min(SAMPLE_SIZE, len(mutants)))


@pytest.mark.parametrize("name", SOLUTIONS)
def test_mutant_verdicts_hints_and_traces_match_the_oracle(name, subtests):
    expected_behaviour = observe_behaviour(name, SOLUTIONS[name])
    verdicts = []
    for index, code in enumerate(sample_mutants(name)):
        feedback = check_code(code)
        verdicts.append(feedback.passed)
        with subtests.test(index=index):
            print(code, feedback, sep="\n")
            assert feedback.passed == (observe_behaviour(name, code) == expected_behaviour)
            assert all(is_hint_true(name, code, failure) for failure in feedback.failures)
            assert_trace_matches_message(feedback)
    assert not all(verdicts)
