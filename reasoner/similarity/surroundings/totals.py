"""Totals over a holder's parts at every depth, such as "total kg × qty of titanium parts"."""

from collections import Counter
from collections.abc import Container, Iterator
from itertools import combinations, product
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csc_array, csr_array, hstack

from likewise.kb.authored import key
from likewise.kb.library import Library
from likewise.kb.names import data_iri, with_suffix
from likewise.kb.table import Attribute, Column, Floats, Ints, Mask
from likewise.reasoner.similarity.surroundings.holding import role_names
from likewise.reasoner.similarity.surroundings.kinds import ThingKind, kinds_of_thing

# Bounds on the candidates: the roles, and for each role its kinds of part and the products that are summed.
_MOST_ROLES, _MOST_KINDS, _MOST_PRODUCTS = 8, 32, 96
# The most quantities in a product, and the most multipliers of intermediate parts that are carried down.
_MOST_FACTORS, _MOST_CARRIED = 3, 3
# If none of so many parts of one kind has a quantity, it does not apply to that kind.
_FEWEST_WITHOUT = 3
_ANY_ROLE = "parts of every role"


class _Held(NamedTuple):
    """Pairs of a holder's position and one of its parts. `between` has the rows between them, padded with -1."""

    holders: Ints
    parts: Ints
    between: Ints

    def take(self, kept: Mask) -> "_Held":
        return _Held(self.holders[kept], self.parts[kept], self.between[kept])


class _Split(NamedTuple):
    """Some of a role's pairs, the words for their parts, and how many conditions pick them out."""

    noun: str
    members: Mask
    size: int = 0
    source: Attribute | None = None


class _Sum(NamedTuple):
    """What is summed: the product of a part's own `factors` and of the `carried` quantities of the parts above it."""

    factors: tuple[Column, ...]
    carried: tuple[Column, ...]


class _Role(NamedTuple):
    """The parts that one link holds. Each of the sums over each of the splits is a candidate."""

    held: _Held
    sums: list[_Sum]
    splits: list[_Split]


class Totals:
    """The candidate totals for some rows, from what may be used to estimate a quantity.

    A total is made only of what lies below its row, so never of the row's own value, its holder's or its siblings'.

    Attributes
    ----------
    sizes : array
        How many quantities and conditions make up each candidate.
    """

    def __init__(self, library: Library, rows: Ints, quantity: Attribute) -> None:
        self._count = len(rows)
        held = _held_by(library, rows)
        self._roles: list[_Role] = []
        if len(held.parts):
            may_use = library.authored.may_use
            role_of = role_names(library)
            kinds = [kind for kind in kinds_of_thing(library) if may_use(kind.source, quantity)]
            quantities = [c for c in library.table if c.attribute.kind == "quantity" and may_use(c.attribute, quantity)]
            self._inapplicable = _inapplicable(library, quantities, role_of, kinds)
            uses = Counter(role_of[held.parts].tolist())
            roles = [role for role in uses if may_use(Attribute(role, "link", data_iri(role)), quantity)]
            for role in sorted(roles, key=lambda role: (-uses[role], role))[:_MOST_ROLES]:
                own = held.take(role_of[held.parts] == role)
                self._roles.append(_Role(own, _sums(own, quantities, quantities), _splits(own, role, kinds, False)))
            if roles[1:]:
                own = held.take(np.isin(role_of[held.parts], roles))
                common = [c for c in quantities if len(set(role_of[own.parts[c.known[own.parts]]])) > 1]
                self._roles.append(_Role(own, _sums(own, common, quantities), _splits(own, _ANY_ROLE, kinds, True)))
        self._candidates = [(role, *each) for role in self._roles for each in product(role.sums, role.splits)]
        self.sizes = np.array([len(s.factors + s.carried) + split.size for _, s, split in self._candidates], np.intp)

    def candidates(self, positions: Ints) -> csc_array:
        """Return every candidate for some of the rows. An unknown term counts as the usual one."""
        place = np.full(self._count, -1)
        place[positions] = np.arange(len(positions))
        blocks = [csc_array((len(positions), 0))]
        for role in self._roles:
            kept = place[role.held.holders] >= 0
            held = role.held.take(kept)
            members = csr_array(np.array([split.members[kept] for split in role.splits], float).T)
            for each in role.sums:
                terms = self._terms(held, each)
                known = np.isfinite(terms)
                terms[~known] = terms[known].mean() if known.any() else 0
                cells = place[held.holders], np.arange(len(terms))
                blocks.append(csc_array(csr_array((terms, cells), shape=(len(positions), len(terms))) @ members))
        return hstack(blocks, format="csc")

    def column(self, at: int) -> Column:
        """Return one candidate for all the rows. One unknown part makes a total unknown."""
        role, summed, split = self._candidates[at]
        held = role.held.take(split.members)
        totals = np.bincount(held.holders, self._terms(held, summed), self._count).astype(float)
        return Column(_attribute(summed, split), np.where(np.isfinite(totals), totals, np.nan))

    def disjoint(self, chosen: list[int]) -> list[int]:
        """Restate "all, titanium and aluminium" as "steel, titanium and aluminium", so that each line stands alone."""
        restated = []
        for at in chosen:
            role, summed, split = self._candidates[at]
            beside = [self._candidates[each] for each in chosen if each != at]
            others = [its.members for own, same, its in beside if own is role and same is summed]
            left = split.members - np.sum(others, axis=0, dtype=int)
            first = at - next(place for place, each in enumerate(role.splits) if each is split)
            rest = (first + place for place, each in enumerate(role.splits) if np.array_equal(each.members, left))
            restated.append(next(rest, at) if others else at)
        return restated

    def plain(self, names: Container[str]) -> Iterator[Column]:
        """Yield, for each role, the whole total of each quantity with one of these folded names."""
        for at in np.flatnonzero(self.sizes == 1).tolist():
            if any(key(factor.attribute.iri) in names for factor in self._candidates[at][1].factors):
                yield self.column(at)

    def _terms(self, held: _Held, summed: _Sum) -> Floats:
        terms, absent = np.ones(len(held.parts)), np.zeros(len(held.parts), bool)
        with np.errstate(over="ignore", invalid="ignore"):
            for column in summed.factors:
                terms *= column.values[held.parts]
                absent |= self._inapplicable[column][held.parts]
            for column in summed.carried:
                multipliers = np.append(np.where(self._inapplicable[column], 1, column.values), 1)
                terms *= multipliers[held.between].prod(axis=1)
        return np.where(absent, 0, terms)


def _held_by(library: Library, rows: Ints) -> _Held:
    holders, size = library.structure.holders, library.table.size
    above, position = np.array([holders.get(row, (-1, ""))[0] for row in range(size)]), np.full(size, -1)
    position[rows] = np.arange(len(rows))
    chains, found = np.flatnonzero(above >= 0)[:, None], []
    while len(chains):
        holder = above[chains[:, -1]]
        found.append((position[holder], chains))
        chains = np.c_[chains, holder][above[holder] >= 0]
    pairs = np.concatenate(
        [
            np.zeros((0, len(found) + 2), np.intp),
            *(
                np.pad(np.c_[at, chain][at >= 0], ((0, 0), (0, len(found) - depth)), constant_values=-1)
                for depth, (at, chain) in enumerate(found)
            ),
        ]
    )
    return _Held(pairs[:, 0], pairs[:, 1], pairs[:, 2:])


def _inapplicable(
    library: Library, quantities: list[Column], role_of: NDArray[np.str_], kinds: list[ThingKind]
) -> dict[Column, Mask]:
    """Mark, for each quantity, the parts of a sort that never has it: an assembly's weight is not unknown, but none."""
    holds = np.isin(np.arange(library.table.size), [holder for holder, _ in library.structure.holders.values()])
    sorts = [np.flatnonzero((role_of == role) & (holds == inner)) for role in set(role_of) for inner in (True, False)]
    sorts += (kind.rows for kind in kinds[: _MOST_ROLES * _MOST_KINDS] if len(kind.rows) >= _FEWEST_WITHOUT)
    found = {column: np.zeros(library.table.size, bool) for column in quantities}
    for column, lacking in found.items():
        known = column.known
        for rows in sorts:
            lacking[rows] |= not known[rows].any()
    return found


def _sums(held: _Held, factors: list[Column], multipliers: list[Column]) -> list[_Sum]:
    """Return what may be summed over some parts, the simplest first."""

    def known_of(rows: Ints, quantities: list[Column]) -> list[Column]:
        uses = {column: int(column.known[rows].sum()) for column in quantities}
        return sorted(filter(uses.get, uses), key=lambda column: (-uses[column], column.attribute.name))

    own, above = known_of(held.parts, factors), known_of(held.between[held.between >= 0], multipliers)[:_MOST_CARRIED]
    sums: list[_Sum] = []
    for size in range(_MOST_FACTORS + len(above) + 1):
        for carried in range(max(0, size - _MOST_FACTORS), size + 1):
            for each in product(combinations(own, size - carried), combinations(above, carried)):
                sums.append(_Sum(*each))
                if len(sums) == _MOST_PRODUCTS:
                    return sums
    return sums


def _splits(held: _Held, noun: str, kinds: list[ThingKind], mixed: bool) -> list[_Split]:
    """Return all of some parts, then those of each kind, then those that lie within a part of each kind."""
    found = []
    for kind in kinds[: _MOST_ROLES * _MOST_KINDS]:
        own, within = np.isin(held.parts, kind.rows), np.isin(held.between, kind.rows).sum(axis=1) > 0
        found.append(_Split(f"{kind.word} {noun}", own, 1 + mixed, kind.source))
        found.append(_Split(f"{noun} within {kind.word}", within, 2 + mixed, kind.source))
    proper = [split for split in found if 1 < split.members.sum() < len(held.parts)]
    proper.sort(key=lambda split: (split.size, -split.members.sum(), split.noun))
    return [_Split(noun, np.ones(len(held.parts), bool), int(mixed)), *proper[:_MOST_KINDS]]


def _attribute(summed: _Sum, split: _Split) -> Attribute:
    def multiplied(columns: tuple[Column, ...]) -> str:
        return " × ".join(sorted(column.attribute.name for column in columns))

    name = f"total {multiplied(summed.factors)} of {split.noun}" if summed.factors else f"number of {split.noun}"
    name += f" ({multiplied(summed.carried)} carried down)" if summed.carried else ""
    sources = [column.attribute for column in summed.factors + summed.carried]
    source = sources[0] if sources else split.source
    if source is None:
        return Attribute(name, "quantity", data_iri(f"derived/{name}"))
    unit = source.unit if len(sources) == 1 and summed.factors else None
    return Attribute(name, "quantity", with_suffix(source.iri, name), unit, within=source.within or source.iri)
