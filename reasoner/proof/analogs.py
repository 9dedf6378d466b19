"""The leaves of a proof: analogs and their adjustments."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from math import exp, fsum, log, prod
from typing import NamedTuple, Self

from likewise.kb.names import in_a_sentence
from likewise.kb.table import Attribute, Cell
from likewise.reasoner.prolog.terms import Term
from likewise.reasoner.proof.circumstances import Decision
from likewise.reasoner.proof.wording import worded
from likewise.reasoner.similarity.place import Place

BEYOND_ITS_BOUND = "beyond its bound"


class CaseName(NamedTuple):
    """What a case is called in results and on screen, and the case that it is part of."""

    case: str
    label: str
    within: str | None = None


@dataclass(frozen=True, slots=True)
class Adjustment:
    """What one difference does to an analog's value: added on the linear scale, multiplied on the log scale.

    Attributes
    ----------
    effect : float
        The amount that is added, or the factor.
    attributes : tuple of Attribute
        One attribute, or the latitude and longitude that make a place.
    analog, target : tuple
        Their values of those. Both are empty for a path, a pair or a rule that names no difference.
    amount : float, optional
        What is added, where a `rule` or the user fixes that. Such lines come after all factors.
    setting : Term, optional
        What else the size of the effect depends on.
    decision : Decision, optional
        The user's override that set it.
    learned : float, optional
        With that, the effect that it had before.
    """

    attributes: tuple[Attribute, ...]
    analog: tuple[Cell, ...]
    target: tuple[Cell, ...]
    effect: float
    rule: str | None = None
    amount: float | None = None
    setting: Term | None = None
    decision: Decision | None = None
    learned: float | None = None

    @classmethod
    def named(cls, cause: str, effect: float, rule: str | None = None) -> "Adjustment":
        """Return one that is for no difference in attributes, such as a path's or a pair's."""
        return cls((Attribute(cause, "link", cause),), (), (), effect, rule)

    @property
    def attribute(self) -> str:
        """The name of the attribute that differs, or "place" for latitude and longitude."""
        return line_name(self.attributes)

    @property
    def label(self) -> str:
        return in_a_sentence(self.attribute)

    def size(self, multiplying: bool) -> float:
        """Return how far it moves a value, on the working scale."""
        return abs(log(self.effect) if multiplying else self.effect)

    @property
    def is_by_index(self) -> bool:
        return self.setting is not None and self.setting.name == "by_index"

    @property
    def context(self) -> str | None:
        """What else the size of the effect depends on, in words; or None."""
        return worded(self.setting) if self.setting else None


def line_name(attributes: Sequence[Attribute]) -> str:
    """Return what a line of the grid is called. Only latitude and longitude share one."""
    return attributes[0].name if len(attributes) == 1 else "place"


@dataclass(frozen=True, slots=True)
class Analog:
    """A known case whose value is carried over to the target. `Estimate.analogs` holds these.

    Attributes
    ----------
    case : str or None
        Its id. If no case may be an analog, a single one without an id stands for the typical value.
    value, adjusted : float
        Its known value, before and after its adjustments.
    adjustments : tuple of Adjustment
        One for each difference from the target that changes its value.
    weight : float
        Its share in the estimate. The analogs' weights sum to 1.
    grounds : tuple of Term
        Why it was chosen.
    support : float
        How far it agrees with the target on what the quantity depends on, from 0 to 1.
    similarity : float, optional
        For structured cases, the normalised score of the structure that they share.
    within : str, optional
        For a part, the case that it belongs to.
    quantity : Attribute, optional
        The quantity that `value` is of, where that may not be the one estimated.
    path : tuple of str, optional
        The links that lead to it from the target; `^` marks one that is followed backward.
    mapping, relations : tuple
        For structured cases, the entities that correspond, and the target's relations that are shared.
    pair : tuple of str
        In a proportion, the two cases whose difference adjusts this one.
    figures : mapping
        What its strategy chose or weighted it by, such as its activation.
    costs : mapping
        Where it has any, its weight is in proportion to exp(-cost), for the sum of these.
    censored : str, optional
        `>` or `<`, where `value` is only a bound.
    cells : mapping
        Its values of the attributes that it was compared in, adjusted for or not.
    identity : str, optional
        The thing that it records, such as a parcel, where the library names that.
    date, place : optional
        When and where it was, if the library says.
    distance, bearing : float, optional
        Where it lies from the target: in kilometres, and in degrees clockwise from north.
    learned_weight : float, optional
        Where the user has set any weight, the one that it had before.
    """

    case: str | None
    weight: float
    value: float
    adjusted: float
    adjustments: tuple[Adjustment, ...]
    label: str = "typical value"
    grounds: tuple[Term, ...] = ()
    support: float | None = None
    similarity: float | None = None
    within: str | None = None
    quantity: Attribute | None = None
    path: tuple[str, ...] | None = None
    mapping: tuple[tuple[str, str], ...] = ()
    relations: tuple[tuple[str, str, str], ...] = ()
    pair: tuple[str, ...] = ()
    figures: Mapping[str, float] = field(default_factory=dict)
    costs: Mapping[str, float] = field(default_factory=dict)
    censored: str | None = None
    cells: Mapping[Attribute, Cell] = field(default_factory=dict, repr=False)
    identity: str | None = None
    date: float | None = None
    place: Place | None = None
    distance: float | None = None
    bearing: float | None = None
    learned_weight: float | None = None

    @classmethod
    def typical(cls, value: float) -> Self:
        """Return what stands in for the analogs where no case may be one."""
        return cls(None, 1.0, value, value, ())

    @property
    def cost(self) -> float:
        """The sum of its `costs`."""
        return fsum(self.costs.values())

    @property
    def is_pinned(self) -> bool:
        return Term("pinned") in self.grounds

    @property
    def reasons(self) -> tuple[str, ...]:
        """Its grounds, in words."""
        return tuple(map(worded, self.grounds))

    def total(self, multiplying: bool) -> float:
        """Return what its value comes to with its adjustments."""
        effects = [each.effect for each in self.adjustments]
        return self.value * prod(effects) if multiplying else self.value + fsum(effects)

    def adjusted_by(self, adjustments: Iterable[Adjustment], multiplying: bool) -> "Analog":
        """Return it with these adjustments in place of its own."""
        changed = replace(self, adjustments=tuple(adjustments))
        return replace(changed, adjusted=changed.total(multiplying))


def weighted_mean(analogs: Sequence[Analog], multiplying: bool) -> float:
    """Return the blend of analogs whose weights sum to 1; it is geometric where adjustments multiply."""
    values = [each.adjusted for each in analogs]
    if multiplying:
        mean = exp(fsum(each.weight * log(each.adjusted) for each in analogs))
    else:
        mean = fsum(each.weight * each.adjusted for each in analogs)
    # Rounding must not carry it outside the values.
    return min(max(values), max(min(values), mean))
