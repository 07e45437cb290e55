from decimal import Decimal

import pytest
from hypothesis import given
from hypothesis import strategies as st

from deepseek_search_mcp.config.money import to_decimal_text, to_millionths


@pytest.mark.parametrize(
    ("millionths", "text"),
    [(0, "0.00"), (1, "0.000001"), (5000, "0.005"), (100_000, "0.10"), (20_000_000, "20.00"), (-5000, "-0.005")],
)
def test_an_amount_has_two_decimal_places_and_more_only_if_it_needs_them(millionths, text):
    assert to_decimal_text(millionths) == text


@given(st.integers(-(10**15), 10**15))
def test_an_amount_is_written_exactly(millionths):
    assert to_millionths(Decimal(to_decimal_text(millionths))) == millionths
