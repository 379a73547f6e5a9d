from riskbattle import simulate
from riskbattle.odds import ATTACKER_WINS, DEFENDER_WINS, TIE
from riskbattle.simulator import BLOCK_SIZE
from riskbattle.widgets.seekable_run import SeekableRun
from tests.widgets.scores import compute_score

OUTCOMES_BY_SCORE = {1: ATTACKER_WINS, -1: DEFENDER_WINS, 0: TIE}
TALLY_FIELDS_BY_SCORE = {1: "attacker_wins", -1: "defender_wins", 0: "ties"}


def test_run_has_the_simulators_counts_and_dice_across_blocks_and_after_a_rewind():
    run = SeekableRun(seed=5, battle=None)
    for battle_count in 1_000, BLOCK_SIZE, BLOCK_SIZE + 1, BLOCK_SIZE + 70_000, 77:
        list(run.seek([battle_count]))
        previous_tally = simulate(battle_count - 1, seed=5)
        tally = simulate(battle_count, seed=5)
        assert run.list_outcome_counts([battle_count]) == [tally.frequencies]

        dice = run.get_last_dice()
        score = compute_score(dice[:3], dice[3:])
        field = TALLY_FIELDS_BY_SCORE[score]
        assert getattr(tally, field) == getattr(previous_tally, field) + 1
        assert run.get_last_outcome() == OUTCOMES_BY_SCORE[score]
