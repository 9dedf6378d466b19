"""A library with the facts that rules derive, as the columns and classes that estimates and CARVE work on."""

from collections import defaultdict
from collections.abc import Mapping, Set
from dataclasses import replace

import numpy as np

from likewise.kb.authored import key
from likewise.kb.library import Library
from likewise.kb.store import in_bulk
from likewise.kb.table import Attribute, Column, Table
from likewise.logic.dependence import Topic
from likewise.logic.derivation import Derivation
from likewise.reasoner.prolog.rules import atom
from likewise.reasoner.prolog.ruling import class_column


@in_bulk()
def derived_library(derivation: Derivation, hidden: Set[Topic]) -> Library:
    """Return the library with what the rules derive, but for some topics."""
    dataset, facts = derivation.dataset, [each for each in derivation.derived if each.topic not in hidden]
    values = list(derivation.statements(each for each in facts if each.value is not None))
    library = dataset.library_with(values) if values else dataset.library
    members = defaultdict(list)
    for each in facts:
        if each.value is None:
            members[each.name].append(derivation.facts.names.minted(each.case))
    library = _with_classes(derivation, library, members) if members else library
    return _with_bars_extended(derivation, library) if facts else library


def _with_bars_extended(derivation: Derivation, library: Library) -> Library:
    """What may not be used for a quantity may not be used by way of what is derived from it."""

    def extended(names: Set[str]) -> set[str]:
        barred = [column.attribute.iri for column in library.table if key(column.attribute.iri) in names]
        topics = derivation.dependence.resting_on(set(barred)) if barred else frozenset()
        return {*names, *(key(c.attribute.iri) for c in library.table if topics & derivation.topics_of(c.attribute))}

    unused = {quantity: extended(names) for quantity, names in library.authored.unused.items()}
    return replace(library, authored=replace(library.authored, unused=unused))


def _with_classes(derivation: Derivation, library: Library, members: Mapping[str, list[str]]) -> Library:
    """Add each class, with a column of yes and no. Where a rule lacked a quantity, the answer is unknown."""
    rows, classes, columns = {iri: row for row, iri in enumerate(library.iris)}, dict(library.classes), []
    quantities = {derivation.facts.attribute_of(each): each for each in library.table if each.attribute.numeric}
    for name, iris in sorted(members.items()):
        iri = derivation.iri(name)
        classes[iri] = sorted({*classes.get(iri, ()), *(rows[each] for each in iris if each in rows)})
        decided = np.isin(library.is_part, library.is_part[classes[iri]])
        for read in derivation.dependence.deciding(Topic("isa", name)) & quantities.keys():
            decided &= quantities[read].known
        values = np.where(decided, 0.0, np.nan)
        values[classes[iri]] = 1
        taken = any(atom(each.attribute.name) == atom(name) for each in library.table)
        attribute = Attribute(f"isa {name}" if taken else name, "category", class_column(iri))
        columns.append(Column(attribute, values, ("no", "yes")))
    return replace(library, classes=classes, table=Table(library.table.size, (*library.table, *columns)))
