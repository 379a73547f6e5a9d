from hypothesis import strategies as st

from riskbattle.odds import RULE_RANGES, Rules

any_rules = st.builds(
    Rules,
    defender_wins_equal_dice=st.booleans(),
    **{name: st.integers(*span) for name, span in RULE_RANGES.items()},
)
