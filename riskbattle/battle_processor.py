"""The assignment's BattleProcessor: a sentinel loop around a counted loop."""

from riskbattle.battle_utils import battle_score, biggest_die, new_die_val, second_die
from riskbattle.console.prompt import iterate_with_progress, read_battle_count
from riskbattle.simulation.tally import Tally


def main() -> None:
    """Ask how many battles to fight, fight them, report, and ask again until -1."""
    battles = read_battle_count()
    while battles != -1:  # the sentinel loop
        attacker_wins = 0
        defender_wins = 0
        ties = 0

        for _ in iterate_with_progress(battles):  # the counted loop
            a1 = new_die_val()
            a2 = new_die_val()
            a3 = new_die_val()
            d1 = new_die_val()
            d2 = new_die_val()
            attacker_highest_die = biggest_die(a1, a2, a3)
            attacker_second_highest_die = second_die(a1, a2, a3)
            defender_highest_die = biggest_die(d1, d2)
            defender_second_highest_die = second_die(d1, d2)
            score = battle_score(
                attacker_highest_die,
                attacker_second_highest_die,
                defender_highest_die,
                defender_second_highest_die,
            )
            if score == 1:
                attacker_wins += 1
            elif score == -1:
                defender_wins += 1
            else:
                ties += 1

        print(Tally(attacker_wins, defender_wins, ties))
        battles = read_battle_count()
