"""The assignment's BattleProcessor: a sentinel loop around a counted loop."""

from riskbattle.battle_utils import battle_score, biggest_die, new_die_val, second_die
from riskbattle.common.prompt import iterate_with_progress, read_battle_count


def main() -> None:
    """Ask for a number of battles, fight them, and print a report. Repeat until -1 is typed."""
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

        print("defender loses", 2 * attacker_wins + ties, "armies")
        print("attacker loses", 2 * defender_wins + ties, "armies")
        print("the attacker wins", 100 * attacker_wins / battles, "percent of the battles")
        print("the defender wins", 100 * defender_wins / battles, "percent of the battles")
        print("they tie", 100 * ties / battles, "percent of the battles")
        battles = read_battle_count()
