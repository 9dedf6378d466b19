"""CARVE on demand: one library's partitions, from its graph or worked out when first needed, and its qprops."""

from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from likewise.kb.authored import key
from likewise.kb.levels import parse_levels
from likewise.kb.library import Library
from likewise.kb.table import Attribute, Column, Floats, Mask, Table
from likewise.ontologies.vocabulary import LEARNED, LEVEL_FUNCTIONS, LW
from likewise.reasoner.carve.contexts import FEWEST_IN_CONTEXT, Context, Contexts
from likewise.reasoner.carve.lawbook import Lawbook
from likewise.reasoner.carve.partitions import k_means
from likewise.reasoner.carve.qprops import Qprop, learn_qprops
from likewise.reasoner.similarity.partition import Partition, Partitioner

# Qprops are learned within so many of the largest classes that know a quantity in so many cases.
_MOST_CLASSES, _FEWEST_FOR_QPROPS = 20, 15
# A qprop is clear if it passes its tests by this factor.
_CLEAR = 1.2


class Asserted(NamedTuple):
    """The partitions that the graph already holds.

    Parameters
    ----------
    cuts : mapping
        By the IRIs of their quantity and context.
    custom : bool
        Whether the cuts are those of a partitioner that is no longer at hand.
    """

    cuts: Mapping[tuple[str, str], tuple[float, ...]] = {}
    custom: bool = False


class Carver:
    """The one source of a library's partitions and qprops, for the graph and for its models alike.

    Parameters
    ----------
    unseen : array, optional
        The rows whose numbers have no say, such as those after a valuation date.

    Attributes
    ----------
    cuts : dict
        All that it has given out, by the IRIs of their quantity and context.
    """

    def __init__(
        self,
        library: Library,
        partitioner: Partitioner = k_means,
        namespace: str = LEARNED,
        asserted: Asserted | None = None,
        unseen: Mask | None = None,
    ) -> None:
        self._unseen = unseen
        self.library, self.partitioner, self._asserted = library, partitioner, asserted or Asserted()
        self.contexts, self.cuts = Contexts(library, namespace), dict(self._asserted.cuts)
        self._ways: dict[tuple[str, str], dict[str, bool]] = {}

    def of(self, library: Library) -> "Carver":
        """Return the carver for the same cases without some derived facts, so that no hidden class is a context."""
        if library is self.library:
            return self
        return Carver(library, self.partitioner, self.contexts.namespace, self._asserted)

    def before(self, library: Library, unseen: Mask) -> "Carver":
        """Return the carver of the cases as they were known at some date. A lost partitioner's cuts must stand."""
        asserted = self._asserted if self._asserted.custom else None
        return Carver(library, self.partitioner, self.contexts.namespace, asserted, unseen)

    @cached_property
    def table(self) -> Table:
        """The columns that may be carved."""
        table, unused = self.library.table, self.library.authored.unused.get(None, ())
        columns = (column for column in table if key(column.attribute.iri) not in unused)
        return Table(table.size, tuple(c if self._unseen is None else c.without(self._unseen) for c in columns))

    @cached_property
    def quantities(self) -> dict[str, Column]:
        return {column.attribute.iri: column for column in self.table if column.attribute.numeric}

    @cached_property
    def lawbook(self) -> Lawbook:
        return Lawbook(self.library, self.table)

    def partition(self, quantity: Attribute, context: Context) -> Partition | None:
        """Return the levels of one of the library's quantities, unless too few cases of the context have it."""
        if (column := self.quantities.get(quantity.iri)) is None:
            return None
        if (quantity.iri, context.iri) not in self.cuts:
            values = column.values[context.rows]
            known = np.count_nonzero(~np.isnan(values))
            if known < FEWEST_IN_CONTEXT and context.iri != LW.AllCases:
                return None
            self.cuts[quantity.iri, context.iri] = self._cut(quantity, context, values)
        return self.with_cuts(quantity, context, self.cuts[quantity.iri, context.iri])

    def partition_of(self, column: Column, context: Context | None = None, thinned: bool = False) -> Partition:
        """Return the levels of any column of a context's cases. If it is `thinned`, some have been deleted."""
        context = context or self.contexts.everything
        own = None if thinned and not self._asserted.custom else self.partition(column.attribute, context)
        return own or self.with_cuts(column.attribute, context, self._cut(column.attribute, context, column.values))

    def with_cuts(self, quantity: Attribute, context: Context, cuts: tuple[float, ...]) -> Partition:
        """Return a partition with the names that an author gave its levels, and the cuts that an expert set."""
        stated = self._stated_levels(quantity, context)
        names = parse_levels(stated).names if stated else ()
        fitting = names[::2] if len(names) == 3 and len(cuts) < 2 else names * (len(names) > len(cuts))
        return Partition(cuts, fitting, tuple(sorted(self._overruled(quantity, context).values())))

    def _stated_levels(self, quantity: Attribute, context: Context) -> str | None:
        return self.library.authored.levels.get(key(quantity.iri)) if context.iri == LW.AllCases else None

    def _overruled(self, quantity: Attribute, context: Context) -> dict[str | None, float]:
        """Return, by the level's function, where an expert has made a level begin."""
        overrides = self.library.authored.overrides_of(quantity, "cut")
        return {each.function: float(each.value) for each in overrides if self.is_in(each.context, context)}

    def is_in(self, name: str, context: Context) -> bool:
        """Whether an override that names a context is about this one."""
        return (named := self.contexts.named(name)) is not None and named.iri == context.iri

    def _cut(self, quantity: Attribute, context: Context, values: Floats) -> tuple[float, ...]:
        stated = self._stated_levels(quantity, context)
        names, cuts = parse_levels(stated) if stated else (LEVEL_FUNCTIONS, ())
        cuts = (cuts or Partition.of(values, self.partitioner).cuts)[: len(names) - 1]
        if not (overruled := self._overruled(quantity, context)):
            return cuts
        starts = dict(zip(LEVEL_FUNCTIONS[:0:-1], cuts[::-1], strict=False)) | overruled
        medium, high = (starts.get(function) for function in LEVEL_FUNCTIONS[1:])
        # As cases change, a learned cut may pass the one that was set.
        if medium is None or high is None or medium >= high:
            return (max(overruled.values()),)
        return medium, high

    def qprops(self, quantity: Column, margin: float = 1.0) -> list[Qprop]:
        """Return with what a quantity rises and falls in each context: as stated, and else as the cases show."""
        found = {(each.influence.iri, each.context.iri): each for each in self._learned(quantity, margin)}
        for stated in self._stated(quantity.attribute):
            learned = found.get(place := (stated.influence.iri, stated.context.iri))
            agrees = learned is not None and learned.rises == stated.rises
            found[place] = stated._replace(strength=learned.strength if learned and agrees else None)
        return [each for each in found.values() if not self._is_denied(each)]

    @cached_property
    def _influences(self) -> Table:
        """What a quantity may depend on. Grades stand as their ranks, so it may rise with them."""
        return self.library.authored.enriched(self.table)

    def _learned(self, quantity: Column, margin: float) -> Iterator[Qprop]:
        repeating = {quantity.attribute.iri, *self.library.repeats.get(quantity.attribute.iri, ())}
        others = Table(self.table.size, tuple(c for c in self._influences if c.attribute.iri not in repeating))
        known = {iri: each.rows[quantity.known[each.rows]] for iri, each in self.contexts.classes.items()}
        largest = sorted(known, key=lambda iri: -len(known[iri]))[:_MOST_CLASSES]
        everyone = np.flatnonzero(quantity.known)
        by_rows = {everyone.tobytes(): list(learn_qprops(quantity, others, self.contexts.everything, margin))}
        yield from by_rows[everyone.tobytes()]
        for iri in (each for each in largest if len(known[each]) >= _FEWEST_FOR_QPROPS):
            context, rows = self.contexts.classes[iri], known[iri].tobytes()
            if rows not in by_rows:
                by_rows[rows] = list(learn_qprops(quantity, others, context, margin))
            yield from (each._replace(context=context) for each in by_rows[rows])

    def _stated(self, quantity: Attribute) -> Iterator[Qprop]:
        authored, name = self.library.authored, key(quantity.iri)
        numeric = {key(c.attribute.iri): c.attribute for c in self._influences if c.attribute.numeric}
        places = {LW.AllCases: authored.influences.get(name, {}), **authored.in_context.get(name, {})}
        for context, influences in places.items():
            for influence, rises in influences.items():
                if rises is not None and influence in numeric and (within := self.contexts.meant_by(context)):
                    yield Qprop(quantity, numeric[influence], rises, None, within, stated=True)

    def _is_denied(self, qprop: Qprop) -> bool:
        return key(qprop.influence.iri) in self.barred(qprop.quantity, [qprop.context])

    def denied(self, quantity: Attribute, contexts: Iterable[Context]) -> set[str]:
        """Return the folded names of the attributes on which a quantity is denied to depend in some contexts."""
        denials = [
            each for each in self.library.authored.overrides_of(quantity, "dependence") if each.sets == LW.denies
        ]
        return {
            key(each.influence or "") for context in contexts for each in denials if self.is_in(each.context, context)
        }

    def barred(self, quantity: Attribute, contexts: Iterable[Context]) -> set[str]:
        """Return the folded names of the attributes that are denied or forbidden, and of all that repeat those."""
        library, names = self.library, self.denied(quantity, contexts)
        attributes = (column.attribute for column in library.table)
        own = [
            each.iri for each in attributes if key(each.iri) in names or not library.authored.may_use(each, quantity)
        ]
        return names | {key(iri) for each in own for iri in (each, *library.repeats.get(each, ()))}

    def rises_with(self, quantity: Attribute, context: Context, hidden: Collection[int] = ()) -> dict[str, bool]:
        """Return, for each influence that has one direction throughout a context, whether the quantity rises.

        No `hidden` row's value has a say. Only clear qprops count, which the graph has with or without those rows.
        """
        if hidden:
            return self._rises_with(quantity, context, hidden)
        # Each set of attributes that a new case is given asks this again.
        if (place := (quantity.iri, context.iri)) not in self._ways:
            self._ways[place] = self._rises_with(quantity, context, ())
        return self._ways[place]

    def _rises_with(self, quantity: Attribute, context: Context, hidden: Collection[int]) -> dict[str, bool]:
        if (column := self.quantities.get(quantity.iri)) is None:
            return {}
        qprops = self.qprops(column.without(np.fromiter(hidden, np.intp)), _CLEAR)
        found = [(each.influence.iri, each.context.iri, each.rises) for each in qprops]
        ways = {influence: rises for influence, within, rises in found if within == context.iri}
        if context.iri != LW.AllCases:
            return ways
        contrary = {influence for influence, _, rises in found if ways.get(influence, rises) != rises}
        return {influence: rises for influence, rises in ways.items() if influence not in contrary}

    def compared(self, table: Table) -> Table:
        """Give each quantity that is compared within a category that category, if the table has it."""

        def with_contexts(column: Column) -> Column:
            category = self.contexts.comparing(column.attribute) if column.attribute.numeric else None
            own = next((c for c in table if category and c.attribute.iri == category.attribute.iri), None)
            return column if own is None or own.attribute.numeric else replace(column, contexts=own)

        return Table(table.size, tuple(map(with_contexts, table))) if self.library.authored.compared_within else table
