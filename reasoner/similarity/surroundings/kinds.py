"""The kinds of thing in a library: its classes, and the values of its categories."""

from typing import NamedTuple

import numpy as np

from likewise.kb.library import Library
from likewise.kb.table import Attribute, Ints
from likewise.ontologies.vocabulary import TYPE

_CLASS = Attribute("type", "category", TYPE)
_BARE_ANSWERS = frozenset(("yes", "no", "true", "false"))


class ThingKind(NamedTuple):
    """A word for some rows, such as `titanium`, and the attribute that it is a value of."""

    word: str
    source: Attribute
    rows: Ints


def kinds_of_thing(library: Library) -> list[ThingKind]:
    """Return the kinds that recur, the commonest first. No two have one word, and none gives a quantity away."""
    found = [ThingKind(library.label(iri), _CLASS, np.array(rows, np.intp)) for iri, rows in library.classes.items()]
    for column in library.authored.enriched(library.table):
        attribute = column.attribute
        named = attribute.kind in ("category", "link") or attribute.order
        if not named or attribute.predicate == TYPE:
            continue
        known = np.flatnonzero(column.known)
        ordered = known[np.argsort(column.values[known], kind="stable")]
        for rows in np.split(ordered, np.flatnonzero(np.diff(column.values[ordered])) + 1) if len(known) else ():
            value = str(column.cell(int(rows[0])))
            if not (attribute.flag and value == "no"):
                bare = value.lower() in _BARE_ANSWERS or not value[:1].isalpha() or len(value) == 1
                found.append(ThingKind(f"{attribute.label}={value}" if bare else value, attribute, rows))
    taken, kinds = set[str](), []
    for kind in sorted(found, key=lambda kind: (-len(kind.rows), kind.word, kind.source.iri)):
        word = f"{kind.source.label}={kind.word}" if kind.word in taken else kind.word
        if len(kind.rows) > 1 and word not in taken:
            taken.add(word)
            kinds.append(kind._replace(word=word))
    return kinds
