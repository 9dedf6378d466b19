"""One question put to a library, and the target that it is about."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple, Protocol

from likewise.kb.given import Given
from likewise.kb.origin import Origin
from likewise.kb.outputs import Inputs
from likewise.kb.table import Attribute, Cell, Column, Table
from likewise.reasoner.decisions import Decisions
from likewise.reasoner.learn.default import DEFAULT
from likewise.reasoner.learn.strategy import Strategy
from likewise.reasoner.prolog.rules import Rules
from likewise.reasoner.prolog.terms import Term
from likewise.reasoner.proof.tree import Conclusion
from likewise.reasoner.retrieve.filters import Filter
from likewise.reasoner.reuse.calibration import require_level
from likewise.reasoner.timing import Timing

ALL, COPIES, ZEROS = "all", "copies", "urn:likewise:zeros"


@dataclass(frozen=True, eq=False)
class Target:
    """What is known of the case in question, be it one of the library's or a new one.

    Parameters
    ----------
    values : Table
        One row. It never holds the quantity that is asked for.
    iri : str, optional
        Which case of the library it is.
    links : tuple
        For a new case, the IRIs of each relation that it names and of the thing at its end.
    recorded : float, optional
        Its own value of the quantity, which is only shown.
    notes : tuple of str
        What the user should know of how it was read.
    grounds : frozenset
        For a new case, the IRI of each entailed attribute, paired with that of each given one that it rests on.
    stated_level : Column, optional
        One row of the quantity that is asked for, where only its level is stated.
    derived : tuple of str
        For a new case, the names of the attributes that rules derived from what was given.
    classes : tuple of str
        For a new case, the IRIs of the classes that it names or is entailed to have.
    own : str, optional
        For a new case, the IRI of a known one that records the same thing, such as a parcel's own sale.
    given : Given
        For a new case, just what the user said of it.
    labels : mapping
        What its links' relations and ends, and the classes that it names, are called.
    """

    values: Table
    iri: str | None = None
    name: str | None = None
    label: str | None = None
    links: tuple[tuple[str, str], ...] = ()
    recorded: float | None = None
    notes: tuple[str, ...] = ()
    grounds: frozenset[tuple[str, str]] = frozenset()
    stated_level: Column | None = None
    derived: tuple[str, ...] = ()
    classes: tuple[str, ...] = ()
    own: str | None = None
    given: Given = field(default_factory=Given)
    labels: Mapping[str, str] = field(default_factory=dict)

    @cached_property
    def cells(self) -> dict[str, Cell]:
        """Its known values, by the names of their attributes."""
        return {column.attribute.name: cell for column in self.values if (cell := column.cell(0)) is not None}


class Citation(NamedTuple):
    """A clause that derives facts: what a proof calls it, and how it is written."""

    rule: str
    text: str


@dataclass(frozen=True, eq=False)
class DerivedFacts:
    """How the facts that a user's rules derive bear on one question.

    Parameters
    ----------
    rules : mapping
        For the IRI of each attribute or relation that has derived values, the clauses behind them.
    hidden : tuple of str
        The attributes and classes that are left out, since they may be derived from the quantity.
    answer : tuple, optional
        The value that the rules derive for the target itself, and the clause that does.
    """

    rules: Mapping[str, tuple[Citation, ...]] = field(default_factory=dict)
    hidden: tuple[str, ...] = ()
    answer: tuple[float, Citation] | None = None


class Lender(Protocol):
    """What gives a term of a stated law that the library lacks."""

    @property
    def attribute(self) -> Attribute: ...

    def conclusion(self, cells: Mapping[str, Cell], level: float) -> Conclusion:
        """Return the term for a case with these values."""


@dataclass(frozen=True, eq=False)
class Question:
    """One quantity of one target, and how it is to be estimated.

    Parameters
    ----------
    analogs : int, optional
        How many analogs to use, if not the strategy's own number.
    pin, drop : tuple of str
        The IRIs of the cases that must be analogs, and of those that must not.
    keep : tuple of str
        The IRIs of the cases whose values are real, however nominal or absurd they look; `ALL` for every case;
        `ZEROS` for those whose value is zero; and
        `COPIES` if each row is a case of its own.
    held_out : frozenset of int
        In a cross-validation, the rows whose values are hidden. The target is among them.
    deriving : tuple of str
        The quantities whose formulas led to this question.
    withheld : frozenset of str
        The IRIs of the attributes that are hidden with the first of those, if that was asked of a known case.
    library, state : str, optional
        The name of the library that it is put to, where a knowledge base holds that, and the state of its cases.
    cautions : tuple of Term
        What the user should know of the names in its rules.
    inputs : Inputs
        The files that it rests on, which its report may not replace.
    filters : tuple of Filter
        Its `rules` include theirs.
    group : Attribute, optional
        Cases that share this with the target record the target itself, and never lend to it.
    by_mean : bool
        Whether a filled value is the mean of its distribution.
    by_analogy, is_cross_checked : bool
        Whether no law is tried, as for the goals at the ends of a way; and whether the ways not taken are worked out.
    lenders : mapping
        For the terms of stated laws that only other libraries have, by their folded names.
    brief : mapping
        What the user said of time, filters and overrides, as the log keeps it.
    origin : Origin
        Where its cases came from, which its report says.
    title : str, optional
        What the user calls the estimate.
    """

    quantity: Attribute
    target: Target
    level: float = 0.9
    analogs: int | None = None
    strategy: Strategy = DEFAULT
    rules: Rules | None = None
    pin: tuple[str, ...] = ()
    drop: tuple[str, ...] = ()
    keep: tuple[str, ...] = ()
    held_out: frozenset[int] = frozenset()
    deriving: tuple[str, ...] = ()
    withheld: frozenset[str] = frozenset()
    library: str | None = None
    state: str | None = None
    cautions: tuple[Term, ...] = ()
    derived: DerivedFacts = field(default_factory=DerivedFacts)
    inputs: Inputs = field(default_factory=Inputs)
    timing: Timing | None = None
    filters: tuple[Filter, ...] = ()
    group: Attribute | None = None
    decisions: Decisions = field(default_factory=Decisions)
    by_mean: bool = False
    by_analogy: bool = False
    is_cross_checked: bool = True
    lenders: Mapping[str, Lender] = field(default_factory=dict)
    brief: Mapping[str, Any] = field(default_factory=dict)
    origin: Origin = field(default_factory=Origin)
    title: str | None = None

    def __post_init__(self) -> None:
        require_level(self.level)

    @property
    def base_year(self) -> int | None:
        return self.timing.base_year if self.timing else None
