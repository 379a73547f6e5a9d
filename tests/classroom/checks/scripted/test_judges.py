"""The judging functions, on constructed observations. No student's code runs here."""

from collections import Counter

import pytest

from riskbattle.classroom.checks.calls import Call
from riskbattle.classroom.checks.criteria import (
    PROGRAM_CRITERIA,
    REPORT_CRITERIA,
    UTILITY_CRITERIA,
    Criterion,
)
from riskbattle.classroom.checks.scripted.dice_order import (
    BATCHED_ORDERS,
    UNBATCHED_ORDERS,
    DiceOrder,
    list_variants,
)
from riskbattle.classroom.checks.scripted.evidence import Evidence, choose_evidence
from riskbattle.classroom.checks.scripted.judge import (
    counts,
    dialogue,
    dice_usage,
    exceptions,
    report_figures,
    report_layout,
)
from riskbattle.classroom.checks.scripted.judge.expected_report import create_reported_turn
from riskbattle.classroom.checks.scripted.judge.program_judgement import judge_program
from riskbattle.classroom.checks.scripted.observations import (
    BattleLog,
    HandCall,
    Prompt,
    ScoreCall,
    Turn,
    Usage,
    create_session,
)
from riskbattle.classroom.checks.scripted.observe.program_observation import ProgramObservation
from riskbattle.classroom.checks.scripted.totals import Roll, list_every_roll, score_roll
from riskbattle.classroom.checks.terminal import TerminalLine
from riskbattle.odds import Tally
from riskbattle.tracing.results import CallResult, InputExhausted
from tests.classroom.checks.programs import PROMPT_TEXT

CALL = Call(print, "main")
EVIDENCE = Evidence(has_die_function=True, has_scores=True, has_hands=True)
WIN = Roll((1, 5, 4), (4, 2))
TIE = Roll((4, 3, 4), (2, 4))
WIN_AND_TIE_REPORT = str(Tally(1, 0, 1)).splitlines()


def create_log(*rolls):
    """Return the log of a correct program that fights `rolls`."""
    rolled_dice = ()
    score_calls = []
    for roll in rolls:
        rolled_dice += roll.attacker + roll.defender
        arguments = (*sorted(roll.attacker, reverse=True)[:2], *sorted(roll.defender, reverse=True))
        hand_calls = tuple(HandCall("second_die", "second_die", hand) for hand in roll)
        score = score_roll(roll)
        score_calls.append(
            ScoreCall("battle_score", arguments, score, "main", len(rolled_dice), hand_calls)
        )
    return BattleLog(rolled_dice, tuple(score_calls))


def construct_session(*exchanges, exception=None, prompt=PROMPT_TEXT):
    """Return a session. Each of `exchanges` is a typed count, its log, and its printed lines."""
    result = CallResult(exception=exception)
    lines = []
    turns = []
    for count, log, output in exchanges:
        start = len(lines) + 1
        lines += [TerminalLine(f"{prompt} ", str(count)), *map(TerminalLine, output)]
        turn = Turn(
            CALL,
            result,
            count,
            log,
            prompt=Prompt(prompt, start - 1),
            lines=lines,
            output_indices=range(start, len(lines)),
            earlier_counts=tuple(turn.requested_count for turn in turns),
            is_last=len(turns) == len(exchanges) - 1,
        )
        turns.append(turn)
    return create_session(CALL, result, lines, turns)


SENTINEL = (-1, BattleLog(), [])
RIGHT_EXCHANGE = (2, create_log(WIN, TIE), WIN_AND_TIE_REPORT)


def construct_turn(count, log, output=()):
    return construct_session((count, log, output), SENTINEL).turns[0]


def construct_report(output):
    """Return the report of a win and a tie that prints `output`."""
    return create_reported_turn(construct_turn(2, create_log(WIN, TIE), output), EVIDENCE)


def replace_line(index, text):
    return [*WIN_AND_TIE_REPORT[:index], text, *WIN_AND_TIE_REPORT[index + 1 :]]


def get_marked_row(failure):
    [row] = [row for row in failure.transcript.rows if row.note]
    return row.text + row.typed_text, row.note


def judge_session(session):
    usage = Usage(Counter(dict.fromkeys(UTILITY_CRITERIA, 100)), frozenset())
    return judge_program(ProgramObservation([session], session, usage, EVIDENCE, {}))


def test_right_session_passes_every_criterion():
    result = judge_session(construct_session(RIGHT_EXCHANGE, SENTINEL))
    assert result.failures == ()
    assert result.passed_criteria == set(PROGRAM_CRITERIA)


def test_criteria_that_an_error_hides_neither_pass_nor_fail():
    exchange = (2, create_log(WIN, TIE), WIN_AND_TIE_REPORT[:1])
    result = judge_session(construct_session(exchange, exception=NameError("tie")))
    assert result.failures == (result.crash,)
    assert Criterion.COUNT in result.passed_criteria
    assert result.observed_criteria.isdisjoint({Criterion.REPEATS, Criterion.EXITS})


def test_wrong_prompt_is_marked():
    failure = dialogue.judge_prompts(construct_session(SENTINEL, prompt="Battles?"))
    assert get_marked_row(failure) == ("Battles? -1", f"expected: {PROMPT_TEXT}")


@pytest.mark.parametrize(
    ("output", "exception", "symptom"),
    [
        ([], InputExhausted(), "does not end at -1"),
        ([], KeyError(), "raises KeyError"),
        (WIN_AND_TIE_REPORT, None, "prints a report after -1"),
    ],
)
def test_anything_but_an_end_after_the_sentinel_fails(output, exception, symptom):
    session = construct_session((-1, BattleLog(), output), exception=exception)
    assert dialogue.judge_sentinel(session).symptom == symptom


@pytest.mark.parametrize("exception", [None, SystemExit()])
def test_goodbye_after_the_sentinel_passes(exception):
    session = construct_session((-1, BattleLog(), ["Goodbye"]), exception=exception)
    assert dialogue.judge_sentinel(session) is None


def test_end_before_the_sentinel_fails_repetition():
    failure = dialogue.judge_repetition(construct_session(RIGHT_EXCHANGE))
    assert failure.criteria == (Criterion.REPEATS,)
    assert dialogue.judge_repetition(construct_session(RIGHT_EXCHANGE, SENTINEL)) is None


@pytest.mark.parametrize(
    ("exchanges", "criteria"),
    [
        ([], (Criterion.ASKS,)),
        ([(2, create_log(WIN), [])], (Criterion.COUNT,)),
        ([(2, create_log(WIN, TIE), [])], REPORT_CRITERIA),
        ([(2, create_log(WIN, TIE), WIN_AND_TIE_REPORT[:4])], REPORT_CRITERIA),
        ([RIGHT_EXCHANGE], (Criterion.REPEATS,)),
    ],
    ids=["start", "battles", "first line", "last line", "second input"],
)
def test_error_is_charged_to_what_it_interrupts(exchanges, criteria):
    session = construct_session(*exchanges, exception=NameError("x"))
    assert exceptions.judge_errors([session]).criteria == criteria


def test_error_in_the_last_battle_is_charged_to_the_battles_by_a_longer_run():
    short_session = construct_session((1, create_log(TIE), []), exception=NameError("x"))
    long_session = construct_session((7, create_log(TIE), []), exception=NameError("x"))
    failure = exceptions.judge_errors([short_session, long_session])
    assert failure.criteria == (Criterion.COUNT,)
    assert failure.transcript.rows[0].typed_text == "1"


def test_battles_are_counted_by_scores_and_not_by_dice():
    log = create_log(WIN, TIE)
    turn = construct_turn(2, log._replace(dice=log.dice + (6,) * 5))
    assert counts.judge_counts([turn], EVIDENCE) is None
    assert dice_usage.judge_dice([turn], EVIDENCE) is None


def test_repeated_score_with_no_new_die_is_the_same_battle():
    log = create_log(WIN)
    turn = construct_turn(1, log._replace(score_calls=log.score_calls * 2))
    assert counts.judge_counts([turn], EVIDENCE) is None


def test_equal_score_on_new_dice_is_another_battle():
    failure = counts.judge_counts([construct_turn(1, create_log(WIN, WIN))], EVIDENCE)
    assert "asked for 1 battle, and it fought 2" in failure.details
    assert not failure.hint


def test_count_that_is_always_one_short_is_named():
    turns = [construct_turn(1, create_log()), construct_turn(2, create_log(WIN))]
    assert counts.judge_counts(turns, EVIDENCE).diagnosis == "one too few"


def test_score_of_other_dice_than_the_hands_shows_the_expected_call():
    log = create_log(WIN, *list_every_roll()[::40])
    first_call, *other_calls = log.score_calls
    wrong_call = first_call._replace(dice=(4, 2, 5, 4), score=-1)
    turn = construct_turn(31, log._replace(score_calls=(wrong_call, *other_calls)))
    details = dice_usage.judge_dice([turn], EVIDENCE).details
    assert "battle_score(4, 2, 5, 4). In main, that call should be battle_score(5, 4," in details


def test_face_that_was_not_rolled_fails():
    log = create_log(WIN)._replace(dice=(1, 1, 1, 1, 1))
    failure = dice_usage.judge_dice([construct_turn(1, log)], EVIDENCE)
    assert "The number 2 was on 0 of the dice" in failure.details


def test_repeated_dice_need_a_long_run_as_proof():
    short_group = [construct_turn(2, create_log(WIN, WIN))]
    long_group = [construct_turn(30, create_log(*[WIN] * 30))]
    assert dice_usage.judge_repeats([short_group]) is None
    assert "2 times in all" in dice_usage.judge_repeats([short_group, long_group]).details


def test_partial_report_is_told_how_many_lines_are_right():
    reported = construct_report(WIN_AND_TIE_REPORT[:2])
    failure = report_layout.judge_missing_lines([reported])
    assert "2 of 5 lines are right" in failure.details
    assert failure.criteria == (Criterion.WORDS, Criterion.PERCENTS)
    assert get_marked_row(failure) == ("", f"expected: {WIN_AND_TIE_REPORT[2]}")
    assert report_layout.judge_words(reported) is None
    assert report_figures.judge_figures([reported], EVIDENCE) == []


def test_other_words_fail_only_the_words():
    reported = construct_report(replace_line(4, "Ties: 50.0%"))
    failure = report_layout.judge_words(reported)
    assert failure.criteria == (Criterion.WORDS,)
    assert get_marked_row(failure) == ("Ties: 50.0%", f"expected: {WIN_AND_TIE_REPORT[4]}")
    assert report_figures.judge_figures([reported], EVIDENCE) == []


@pytest.mark.parametrize(
    "output", [WIN_AND_TIE_REPORT[::-1], WIN_AND_TIE_REPORT * 2], ids=["reversed", "twice"]
)
def test_each_line_must_come_once_and_in_order(output):
    assert report_layout.judge_order(construct_report(output)).criteria == (Criterion.LAYOUT,)


@pytest.mark.parametrize(
    ("index", "text", "criterion"),
    [
        (0, "defender loses 4 armies", Criterion.LOSSES),
        (0, "defender loses 3.0 armies", Criterion.LOSSES),
        (2, "the attacker wins 50 percent of the battles", Criterion.PERCENTS),
        (4, "they tie 0.5 percent of the battles", Criterion.PERCENTS),
    ],
)
def test_wrong_figure_is_marked_beside_the_one_that_the_scores_give(index, text, criterion):
    [failure] = report_figures.judge_figures(
        [construct_report(replace_line(index, text))], EVIDENCE
    )
    assert failure.criteria == (criterion,)
    assert get_marked_row(failure) == (text, f"expected: {WIN_AND_TIE_REPORT[index]}")


def test_no_figure_is_expected_after_the_wrong_number_of_battles():
    turn = construct_turn(1, create_log(WIN, TIE), replace_line(0, "defender loses 9 armies"))
    [failure] = report_figures.judge_figures([create_reported_turn(turn, EVIDENCE)], EVIDENCE)
    assert get_marked_row(failure)[1] == "this figure does not fit the battles that it fought"


def test_every_order_deals_the_rolls_that_it_arranged():
    rolls = list_every_roll()[::100]
    for order in list_variants(UNBATCHED_ORDERS + BATCHED_ORDERS, False, spare_counts=[0, 2]):
        assert order.deal(order.arrange(rolls)) == rolls


def test_order_of_inline_dice_is_inferred_from_the_reports():
    order = DiceOrder("DDAAA", leading_spare_count=5)
    turns = []
    for roll in list_every_roll()[::40]:
        score = score_roll(roll)
        tally = Tally(int(score == 1), int(score == -1), int(score == 0))
        log = BattleLog(tuple(order.arrange([roll])))
        turns.append(construct_turn(1, log, str(tally).splitlines()))
    evidence = choose_evidence(turns, lambda turn, totals: turn.report.fits_totals(totals), True)
    assert evidence.order == order
