import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from riskbattle.common.parsing import parse_battle_count

VALID = {
    1_000_000: [
        *"1000000 1,000,000 1_000_000 1.000.000 1'000'000 1’000’000 1e6 1E+6 +1000000".split(),
        *"1000000.0 1,000,000.00 1.000.000,0 0.1e7 10⁶ 1×10⁶ １００００００ “1,000,000”".split(),
        "1 000 000",
        "  1  000 000\t",
        "1\u00a0000\u202f000",
        "1\u2009000\u2009000",
        "\ufeff1000000\u200b\r",
    ],
    -1: ["-1", " -1 ", "- 1", "−1", "–1", "—1", "‑1", "－１", "\u200e-1", "-1.0"],
    2_500: ["2.5e3", "2.500e3", "2,500", "2.5 × 10³", "2500.", "002500"],
    10**10: ["10,000,000,000", "1e10", "10¹⁰"],
}
INVALID = {
    "Nothing was typed": ["", "  ", "\u200b"],
    "not a number": ["ten", "<b>x</b>", "nan", "inf", "0x10", "1e", "--1", "100²", "½", "5-1", "."],
    "could mean 1 or 1000": ["1.000"],
    "could mean 12.5 or 12500": ["12.500"],
    "separators": ["1,5", "1,00,000", "10 00", "1,000 000", "0,500", "1,,000", "1.2.3", "1,000e3"],
    "not a whole number": ["2.5", "1e-3", "1,000.5", "9999999999.00000000000000000000000000001"],
    "too few": ["0", "-2", "-0", "-1e99999999999999999999999", "0e500"],
    "too many": ["10000000001", "1e11", "1e99999999999999999999999"],
    "too long": ["9" * 10_000],
}


@pytest.mark.parametrize(("count", "typed"), [(n, t) for n in VALID for t in VALID[n]])
def test_parse_accepts_common_formats(count, typed):
    assert parse_battle_count(typed) == count


@pytest.mark.parametrize(
    ("cause", "typed"), [(c, t) for c in INVALID for t in INVALID[c]], ids=lambda text: text[:30]
)
def test_parse_error_names_the_cause(cause, typed):
    with pytest.raises(ValueError, match=cause):
        parse_battle_count(typed)


@given(st.integers(1, 10**10), st.sampled_from(["", ",", "_", " ", "\u00a0"]))
def test_grouped_count_round_trips(count, separator):
    assert parse_battle_count(f"{count:,}".replace(",", separator)) == count


@settings(max_examples=500)
@given(st.text("0123456789.,_' e+-−²⁶x٣\n") | st.text())
def test_parse_returns_count_or_single_line_error(typed):
    try:
        count = parse_battle_count(typed)
    except ValueError as error:
        assert str(error).endswith(".")
        assert "\n" not in str(error)
    else:
        assert count == -1 or 1 <= count <= 10**10
