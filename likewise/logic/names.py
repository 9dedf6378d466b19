"""The atoms that stand for a library's things, and what a person may write for them."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from contextlib import suppress
from functools import cached_property
from typing import Any

from likewise.kb.library import Library
from likewise.kb.names import SCHEMA, data_iri, local_name, shortened
from likewise.kb.patterns import Statements
from likewise.kb.terms import Literal, NamedNode, number_in
from likewise.ontologies.vocabulary import DATA, OWL, PREFIXES, SUBCLASS_OF, XSD
from likewise.reasoner.prolog.rules import atom

Value = str | float
_TYING = (PREFIXES["rdfs"] + "subPropertyOf", OWL + "inverseOf", OWL + "equivalentProperty")


class Names:
    """One atom for each thing, class and property: its id, or else the end of its IRI, where no other has that.

    Text is folded, unless it spells just one of those names. Then it is that name, so a table's cell can name a case.

    Parameters
    ----------
    derived : iterable of str
        The attributes and classes in the heads of rules. Any that the library lacks is named as it is written.

    Attributes
    ----------
    tied : list of str
        The IRIs of the properties that an axiom ties to another.
    """

    def __init__(self, library: Library, statements: Statements, derived: Iterable[str] = ()) -> None:
        self._library, self._statements = library, statements
        predicates = (*(column.attribute.predicate for column in library.table), *library.graph.relations)
        taxonomy = (end for pair in statements.links(None, SUBCLASS_OF) for end in pair)
        ends = {end for axiom in _TYING for pair in statements.links(None, axiom) for end in pair}
        self.tied = sorted(iri for iri in ends if not iri.startswith(SCHEMA))
        predicates = (*predicates, *self.tied)
        known = {*library.iris, *library.all_classes, *predicates, *taxonomy, *library.labels}
        own = {
            iri: local_name(iri) for iri in sorted({*known, *library.synonyms.aliases}) if not iri.startswith(SCHEMA)
        }
        # Equivalent classes keep their own names.
        self._aliases = aliases = {a: iri for a, iri in library.synonyms.aliases.items() if iri not in library.classes}
        uses = Counter(name for iri, name in own.items() if iri not in aliases)
        self._atoms = {
            iri: name for iri, name in own.items() if iri not in aliases and (uses[name] == 1 or iri == data_iri(name))
        }
        self._iris = {name: iri for iri, name in self._atoms.items()}
        self._alike: dict[str, list[str]] = defaultdict(list)
        for iri, name in own.items():
            self._alike[atom(name)].append(self.of(iri))
        self._texts: dict[str, str] = {}
        terms = {atom(own[iri]) for iri in (*predicates, *library.all_classes) if iri in own}
        for name in derived:
            if atom(name) not in terms and name not in self._iris:
                terms.add(atom(name))
                self._alike[atom(name)].append(self.of(data_iri(name)))

    def of(self, iri: str) -> str:
        """Return the atom of an IRI. Those that stand for the same thing have the same."""
        if (iri := self._aliases.get(iri, iri)) not in self._atoms:
            short = local_name(iri) if iri.startswith(DATA) else shortened(iri, self._library.prefixes)
            self._atoms[iri] = name = iri if short in self._iris else short
            self._iris[name] = iri
        return self._atoms[iri]

    def iri(self, name: object) -> str | None:
        """Return the IRI that an atom stands for, if it stands for one."""
        return self._iris.get(name) if isinstance(name, str) else None

    def minted(self, name: str) -> str:
        """Return the IRI that an atom stands for, which is a new one if need be."""
        return self.iri(name) or data_iri(name)

    def of_text(self, text: str) -> str:
        """Return the atom of a text."""
        if text not in self._texts:
            alike = self._alike.get(plain := atom(text), [])
            self._texts[text] = text if text in alike else alike[0] if len({*alike}) == 1 else plain
        return self._texts[text]

    def of_term(self, term: Any) -> Value:
        """Return the atom or number of a statement's subject or object. A date is a decimal year."""
        if type(term) is NamedNode:
            return self.of(term.value)
        if type(term) is not Literal:
            return str(term)
        if (number := number_in(term)) is not None:
            return number
        is_flag = term.datatype.value == XSD + "boolean"
        return self.of_text(("yes" if term.value in ("true", "1") else "no") if is_flag else term.value)

    def spelling(self, written: str) -> str:
        """Return the atom that stands for one in a rule or a goal. A space at either end stays, for `sub_atom`."""
        if written != written.strip():
            return " " * written.startswith(" ") + atom(written) + " " * (written.endswith(" ") and bool(atom(written)))
        return self._in_full(written) or self.of_text(written)

    def _in_full(self, written: str) -> str | None:
        """Return the atom of the thing that an IRI names, with or without a prefix."""
        prefix, colon, rest = written.partition(":")
        iri = self._library.prefixes[prefix] + rest if prefix in self._library.prefixes else written
        return self.of(iri) if colon and self._is_mentioned(iri) else None

    def _is_mentioned(self, iri: str) -> bool:
        with suppress(ValueError):  # It is no IRI.
            patterns = (iri, None, None), (None, iri, None), (None, None, iri)
            return iri in self._atoms or iri.startswith(SCHEMA) or any(self._statements.has(*p) for p in patterns)
        return False

    def things(self, written: str) -> list[str]:
        """Return the atoms of all that a name may mean: itself first, then others of that spelling or label."""
        if full := self._in_full(written):
            return [full]
        found = [*[written] * (written in self._iris), *self._alike.get(atom(written), ())]
        found += map(self.of, self._labelled.get(atom(written), ()))
        if not found:
            spaces = {DATA, *self._library.prefixes.values()}
            found += (self.of(space + written) for space in sorted(spaces) if self._is_in_store(space + written))
        return list(dict.fromkeys(found))

    def _is_in_store(self, iri: str) -> bool:
        return not iri.startswith(SCHEMA) and self._is_mentioned(iri)

    @cached_property
    def _labelled(self) -> Mapping[str, list[str]]:
        found = defaultdict(list)
        for iri, label in sorted(self._library.labels.items()):
            found[atom(label)].append(iri)
        return found
