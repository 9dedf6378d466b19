"""A strategy's settings, declared once for Python, the command line and the workbench."""

from collections.abc import Callable
from dataclasses import dataclass, field, fields
from math import inf, isfinite
from typing import Any, Literal

from likewise.kb.errors import LikewiseError
from likewise.reasoner.strategy import Strategy

# Far above real use, and far below overflow.
_GREATEST = 1e9


def checked(name: str, value: Any, least: float = -inf, most: float = inf, whole: bool = False) -> Any:
    """Return a number, or text that spells one, if it lies within bounds.

    >>> checked("noise", "-1", least=0)
    Traceback (most recent call last):
    likewise.kb.errors.LikewiseError: The noise is -1. Give a number of at least 0.
    """
    try:
        number = float(value)
    except (TypeError, ValueError, OverflowError):
        number = inf
    if isfinite(number) and least <= number <= most and (number.is_integer() or not whole):
        return int(number) if whole else number
    bounds = f" of at least {least:,g}" if isfinite(least) else ""
    bounds = f" from {least:,g} to {most:,.10g}" if isfinite(most) else bounds
    raise LikewiseError(f"The {name} is {value}. Give a {'whole ' * whole}number{bounds}.")


@dataclass(frozen=True, slots=True)
class Setting:
    """An `amount` is a value of the estimated quantity, and a `name` is text."""

    about: str
    kind: Literal["number", "whole", "amount", "name"]
    least: float
    most: float
    default: Any

    def read(self, name: str, value: Any, read_amount: Callable[[Any], Any]) -> Any:
        if self.kind == "name":
            return str(value)
        if self.kind != "amount":
            return checked(name, value, self.least, self.most, self.kind == "whole")
        try:
            return checked(name, read_amount(value))
        except (TypeError, ValueError):
            raise LikewiseError(f'The {name} "{value}" cannot be read as a value of the quantity.') from None


def setting(default: Any, about: str, kind: Any = "number", least: float = 0, most: float = _GREATEST) -> Any:
    return field(default=default, metadata={"setting": Setting(about, kind, least, most, default)})


def settings_of(strategy: type[Strategy]) -> dict[str, Setting]:
    return {each.name: each.metadata["setting"] for each in fields(strategy)}
