"""Money is parsed as a decimal and kept as whole millionths."""

from decimal import Decimal
from typing import Annotated

from pydantic import Field

# The bound keeps every sum exact in Lua's doubles.
Amount = Annotated[Decimal, Field(ge=0, le=10**9, decimal_places=6)]


def to_millionths(amount: Decimal) -> int:
    return int(amount.scaleb(6))


def to_decimal_text(millionths: int) -> str:
    """At least two decimal places, and no more than are needed."""
    whole, _, fraction = f"{Decimal(millionths).scaleb(-6):.6f}".partition(".")
    return f"{whole}.{fraction.rstrip('0'):0<2}"


def optional_millionths(amount: Decimal | None) -> int | None:
    return None if amount is None else to_millionths(amount)


def optional_decimal_text(millionths: int | None) -> str | None:
    return None if millionths is None else to_decimal_text(millionths)
