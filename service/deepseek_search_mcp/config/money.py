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
    digits = f"{abs(millionths):07}"
    return f"{'-' * (millionths < 0)}{digits[:-6]}.{digits[-6:-4]}{digits[-4:].rstrip('0')}"


def optional_millionths(amount: Decimal | None) -> int | None:
    return None if amount is None else to_millionths(amount)


def optional_decimal_text(millionths: int | None) -> str | None:
    return None if millionths is None else to_decimal_text(millionths)
