"""The names that the assignment fixes: its five functions and its two files.

A *role* is the assignment's Python name for a function, however a student spells it.
"""

from collections.abc import Iterable


def map_spellings(roles: Iterable[str]) -> dict[str, str]:
    """Return a dict from the Python and the Java spelling of each of `roles` to that role.

    >>> map_spellings(["new_die_val"])
    {'new_die_val': 'new_die_val', 'newDieVal': 'new_die_val'}
    """
    spellings = {}
    for role in roles:
        first_word, *other_words = role.split("_")
        java_name = first_word + "".join(map(str.capitalize, other_words))
        spellings[role] = role
        spellings[java_name] = role
    return spellings


UTILITY_ROLES = ("new_die_val", "biggest_die", "second_die", "battle_score")
ROLES = (*UTILITY_ROLES, "main")
ROLES_BY_NAME = map_spellings(ROLES)

UTILS_FILE = "battle_utils.py"
PROCESSOR_FILE = "battle_processor.py"
REQUIRED_FILES = dict.fromkeys(UTILITY_ROLES, UTILS_FILE) | {"main": PROCESSOR_FILE}

# The functions that are checked on their own whenever a larger one calls them.
HELPER_NAMES = map_spellings([*UTILITY_ROLES, "pairs_won"])
# The functions whose calls are observed while a larger one runs.
STANDARD_ROLES = HELPER_NAMES | map_spellings(["one_battle", "fight_battles"])
