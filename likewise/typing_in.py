"""Values as one would type them, so that reading them again gives the same."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable
from functools import cache

import numpy as np

from likewise.kb.given import Given
from likewise.kb.library import Library
from likewise.kb.names import folded, local_name, public_name
from likewise.kb.periods import date_text
from likewise.kb.read.options import ReadOptions
from likewise.kb.table import Attribute
from likewise.named_classes import CLASS
from likewise.named_links import name_of_relation, usual_ends
from likewise.ontologies.vocabulary import TYPE

_THOUSANDS_OR_THOUSANDTHS = re.compile(r"[<>]?-?[1-9]\d{0,2}\.\d{3}")
_BOUND = re.compile(r"[<>]-?[\d.]+")


def as_typed(attribute: Attribute, value: float | str, options: ReadOptions) -> str:
    """Spell a value in full, with the decimal mark of its library.

    >>> as_typed(Attribute("area", "quantity", "urn:area", decimal_comma=True), 1.125, ReadOptions())
    '1,1250'
    """
    if isinstance(value, str) and not (attribute.kind == "quantity" and _BOUND.fullmatch(value)):
        return value
    if attribute.kind == "date":
        return date_text(attribute, float(value), clock=True)
    text = value if isinstance(value, str) else np.format_float_positional(value + 0.0, trim="-")
    # With a fourth decimal, nobody can take the mark for one of thousands.
    text += "0" * bool(_THOUSANDS_OR_THOUSANDTHS.fullmatch(text))
    has_comma = options.decimal == "comma" if options.decimal else attribute.decimal_comma
    return text.replace(".", ",") if has_comma else text


def names_of_things(relation: str, iris: Iterable[str], library: Library) -> dict[str, str]:
    """Name each thing at the end of a relation: by its label if that means it alone, and otherwise by its id."""
    usual = usual_ends(relation, library)
    uses = Counter(name for iri in usual for name in {folded(library.label(iri)), folded(local_name(iri))})

    def name(iri: str) -> str:
        label = library.label(iri)
        is_clear = iri in usual and uses[folded(label)] == 1 and ";" not in label
        return label if is_clear else public_name(iri)

    return {iri: name(iri) for iri in iris}


class Typist:
    """Spells new cases for one library, as `given` takes them."""

    def __init__(self, library: Library, options: ReadOptions) -> None:
        self._library, self._options = library, options
        self._attributes = {column.attribute.iri: column.attribute for column in library.table}
        self._thing = cache(lambda relation, iri: names_of_things(relation, [iri], library)[iri])

    def attribute(self, iri: str) -> Attribute:
        """Return an attribute, though only a rule may derive it or the library may since have lost it."""
        return self._attributes.get(iri) or Attribute(local_name(iri), "quantity", iri)

    def __call__(self, given: Given) -> dict[str, str]:
        ends = defaultdict(list)
        for relation, end in given.links:
            name = CLASS if relation == TYPE else name_of_relation(relation, self._library)
            ends[name].append(self._thing(name, end))
        values = ((self.attribute(iri), value) for iri, value in given.values)
        typed = {attribute.name: as_typed(attribute, value, self._options) for attribute, value in values}
        return {name: "; ".join(things) for name, things in ends.items()} | typed
