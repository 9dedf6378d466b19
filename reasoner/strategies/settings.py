"""A strategy's settings, declared once for Python, the command line and the workbench."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field, fields
from typing import Any, Literal

from likewise.kb.errors import LikewiseError, checked
from likewise.reasoner.learn.strategy import Strategy

# Far above real use, and far below overflow.
_GREATEST = 1e9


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
            with suppress(ValueError):
                value = float(value) if isinstance(value, str) else value
            return checked(name, value, self.least, self.most, self.kind == "whole")
        try:
            return checked(name, float(read_amount(value)))
        except (TypeError, ValueError):
            raise LikewiseError(f'The {name} "{value}" cannot be read as a value of the quantity.') from None


def setting(default: Any, about: str, kind: Any = "number", least: float = 0, most: float = _GREATEST) -> Any:
    return field(default=default, metadata={"setting": Setting(about, kind, least, most, default)})


def settings_of(strategy: type[Strategy]) -> dict[str, Setting]:
    return {each.name: each.metadata["setting"] for each in fields(strategy)}
