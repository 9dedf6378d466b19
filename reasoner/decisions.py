"""What a user decides for one estimate, in place of what was learned."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from likewise.kb.display import shown
from likewise.kb.table import Attribute


class Size(NamedTuple):
    """An amount of the quantity, or else a `share` of it."""

    number: float
    share: bool = False

    def in_words(self, quantity: Attribute) -> str:
        return f"{100 * self.number:+.4g}%" if self.share else "+" * (self.number >= 0) + shown(quantity, self.number)


class SetWeight(NamedTuple):
    """The share of all the weight that one analog has. Cases are named by IRI."""

    case: str
    weight: float
    remark: str | None


class SetLine(NamedTuple):
    """One adjustment of one analog. The line for place has two `attributes`."""

    case: str
    attributes: tuple[Attribute, ...]
    size: Size
    remark: str | None


class SetRate(NamedTuple):
    """What an attribute is worth in every analog: `per` so much of a number or grade, or for having one `value`.

    `unit` is how the user spelt what it is per.
    """

    attribute: Attribute
    size: Size
    remark: str | None
    per: float = 1.0
    unit: str = ""
    value: str | None = None

    def in_words(self, quantity: Attribute) -> str:
        size = self.size.in_words(quantity)
        if self.value is not None:
            return f"{self.attribute.label} {self.value} is worth {size}"
        return f"{self.attribute.label} is worth {size} per {self.unit or self.attribute.unit or 'unit'}"


@dataclass(frozen=True)
class Decisions:
    """With `only_pinned`, the user has chosen all the analogs. `remarks` say why cases were chosen or dropped."""

    weights: tuple[SetWeight, ...] = ()
    lines: tuple[SetLine, ...] = ()
    rates: tuple[SetRate, ...] = ()
    only_pinned: bool = False
    remarks: Mapping[str, str] = field(default_factory=dict)

    @property
    def sets_figures(self) -> bool:
        return bool(self.weights or self.lines or self.rates)
