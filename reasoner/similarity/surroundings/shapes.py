"""How often each case and part has each shape of fact. patterns.py says what a shape is."""

from array import array
from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import combinations
from typing import ClassVar, NamedTuple
from weakref import WeakKeyDictionary

import numpy as np
from scipy.sparse import csc_array, csr_array

from likewise.kb.library import Library
from likewise.kb.names import data_iri
from likewise.kb.structure import Expression, Structure, entities_in, nested
from likewise.kb.table import Attribute, Column, Ints
from likewise.reasoner.similarity.surroundings.holding import holding_links
from likewise.reasoner.similarity.surroundings.kinds import kinds_of_thing
from likewise.reasoner.similarity.surroundings.patterns import Form, Shape, numbered, shapes_of, shapes_of_pair

_PREFIX = data_iri("derived/shape/")
# The commonest shapes that are kept, and the commonest kinds of one entity that go into them.
_MOST_SHAPES, _KINDS_AN_ENTITY = 20_000, 6
# Pairs of facts grow as the square of a case. Beyond this many a case, nested facts are left out, and then all.
_PAIRS_A_CASE = 120


def is_shape(attribute: Attribute) -> bool:
    """Whether an attribute counts facts of one shape."""
    return attribute.iri.startswith(_PREFIX)


class Instance(NamedTuple):
    """One fact, or two that share an entity; the position of a shape that they have, and of their exact one if kept."""

    facts: tuple[Expression, ...]
    shape: int
    exact: int | None


class Shapes:
    """The shapes that recur in a library, the smallest first.

    Attributes
    ----------
    sizes : array
        How many predicates and conditions make up each shape.
    """

    # Finding them takes a pass over every fact, and hiding a value changes none.
    _found: ClassVar[WeakKeyDictionary[Structure, "Shapes"]] = WeakKeyDictionary()

    @classmethod
    def of(cls, library: Library) -> "Shapes":
        if library.structure not in cls._found:
            cls._found[library.structure] = cls(library)
        return cls._found[library.structure]

    def __init__(self, library: Library) -> None:
        structure, size = library.structure, library.table.size
        self._relations = {whole: _relations(library, whole) for whole in structure.facts}
        self._commutative = structure.vocabulary.commutative
        self._kinds, self._sources = _kinds_of_entities(library, self._relations)
        self._paired_depth = _depth_to_pair(self._relations)
        self._wholes = np.array([structure.whole(row) for row in range(size)], np.intp)
        shapes, counts = self._counted(library)
        uses = np.bincount(counts.indices, minlength=len(shapes))
        recurring = sorted(np.flatnonzero(uses > 1).tolist(), key=lambda at: (-uses[at], shapes[at].text))
        kept = sorted(recurring[:_MOST_SHAPES], key=lambda at: (shapes[at].size, shapes[at].text))
        self._shapes, self._counts = [shapes[at] for at in kept], csc_array(counts)[:, np.array(kept, np.intp)]
        self._positions = {shape.text: at for at, shape in enumerate(self._shapes)}
        self._predicates = frozenset(name for shape in self._shapes for name in shape.predicates)
        self.sizes = np.array([shape.size for shape in self._shapes], np.intp)

    def allowed(self, library: Library, quantity: Attribute) -> Ints:
        """Return the positions of the shapes that name no predicate or kind that is barred for a quantity."""
        may_use = library.authored.may_use
        predicates = {name for name in self._predicates if may_use(Attribute(name, "link", data_iri(name)), quantity)}
        kinds = {word for word, source in self._sources.items() if may_use(source, quantity)}
        if len(predicates) == len(self._predicates) and len(kinds) == len(self._sources):
            return np.arange(len(self._shapes))
        return np.flatnonzero([predicates.issuperset(s.predicates) and kinds.issuperset(s.kinds) for s in self._shapes])

    def counts(self, rows: Ints, shapes: Ints) -> csc_array:
        """Return row by shape. A part has the shapes that it takes part in, and those of its whole case."""
        parts = np.flatnonzero(self._wholes[rows] != rows)
        cells = np.r_[np.arange(len(rows)), parts], np.r_[rows, self._wholes[rows[parts]]]
        summing = csc_array((np.ones(len(cells[0])), cells), shape=(len(rows), len(self._wholes)))
        return csc_array(summing @ self._counts[:, shapes])

    def text(self, at: int) -> str:
        return self._shapes[at].text

    def column(self, at: int, rows: Ints) -> Column:
        shape = self._shapes[at]
        source = self._sources[shape.kinds[0]] if shape.kinds else None
        within = (source.within or source.iri) if source else data_iri(shape.predicates[0])
        iri = data_iri(f"derived/shape/{shape.text}")
        attribute = Attribute(f"facts like {shape.text}", "quantity", iri, within=within)
        return Column(attribute, self.counts(rows, np.array([at])).toarray().ravel())

    def instances(self, library: Library, row: int) -> Iterator[Instance]:
        """Yield the facts behind each of one row's counts. For an inner expression, that is a fact that holds it."""
        whole = int(self._wholes[row])
        stated = self._relations.get(whole, ())
        holding = {inner: fact for fact in stated for inner in nested(fact)} | {fact: fact for fact in stated}
        found = {
            facts: (entities, list(self._shapes_of(len(facts), form, self._kinds_of(entities))))
            for facts, form, entities in self._expressions(whole)
        }
        for expressions, (entities, shapes) in found.items():
            facts = tuple(holding[each] for each in expressions)
            exact = next((self._positions.get(shape.text) for shape in found[facts][1] if shape.exact), None)
            for shape in shapes:
                own = shape.focus is None or library.rows.get(entities[shape.focus]) in (row, whole)
                if own and shape.text in self._positions:
                    yield Instance(facts, self._positions[shape.text], exact)

    def _counted(self, library: Library) -> tuple[list[Shape], csr_array]:
        shapes: dict[str, tuple[int, Shape]] = {}
        by_form: dict[object, list[tuple[int | None, list[int]]]] = {}
        rows, positions, wholes = array("i"), array("i"), self._wholes.tolist()
        for whole in self._relations:
            for facts, form, entities in self._expressions(whole):
                key = len(facts), form, self._kinds_of(entities)
                if key not in by_form:
                    found: dict[int | None, set[int]] = defaultdict(set)
                    for shape in self._shapes_of(*key):
                        found[shape.focus].add(shapes.setdefault(shape.text, (len(shapes), shape))[0])
                    by_form[key] = [(focus, list(own)) for focus, own in found.items()]
                for focus, own in by_form[key]:
                    row = whole if focus is None else library.rows.get(entities[focus])
                    if row is not None and wholes[row] == whole:
                        rows.extend([row] * len(own))
                        positions.extend(own)
        cells = np.array(rows), np.array(positions)
        counts = csr_array((np.ones(len(rows)), cells), shape=(len(wholes), len(shapes)))
        return [shape for _, shape in shapes.values()], counts

    def _expressions(self, whole: int) -> Iterator[tuple[tuple[Expression, ...], Form, list[str]]]:
        """Yield each expression of a case, and each pair of its facts that share an entity, with form and entities."""
        facts = self._relations.get(whole, ())
        singles = [(each,) for each in dict.fromkeys(inner for fact in facts for inner in nested(fact))]
        users = _by_entity([fact for fact in facts if self._paired_depth > _is_nested(fact)])
        for each in (*singles, *dict.fromkeys(pair for own in users for pair in combinations(own, 2))):
            entities: dict[str, int] = {}
            yield each, numbered(("and", *each) if each[1:] else each[0], entities), list(entities)

    def _kinds_of(self, entities: list[str]) -> tuple[tuple[str, ...], ...]:
        return tuple([self._kinds.get(entity, ()) for entity in entities])

    def _shapes_of(self, facts: int, form: Form, kinds: tuple[tuple[str, ...], ...]) -> Iterator[Shape]:
        return (shapes_of if facts == 1 else shapes_of_pair)(form, kinds, self._commutative)


def _relations(library: Library, whole: int) -> tuple[Expression, ...]:
    """Return a case's facts, without the links that only hold its parts, which totals count."""
    holding = holding_links(library, whole)
    return tuple(fact for fact in library.structure.facts[whole] if fact not in holding)


def _kinds_of_entities(
    library: Library, relations: dict[int, tuple[Expression, ...]]
) -> tuple[dict[str, tuple[str, ...]], dict[str, Attribute]]:
    """Return the words for each entity's kinds, and the attribute that each word is a value of."""
    cases = Counter(entity for facts in relations.values() for entity in {e for f in facts for e in entities_in(f)})
    kinds: dict[str, list[str]] = defaultdict(list)
    sources: dict[str, Attribute] = {}
    # A constant that several cases name is a kind of its own. A number is not: it might be the one to estimate.
    for entity in sorted(entity for entity, count in cases.items() if count > 1 and entity[:1].isalpha()):
        word = library.label(entity)
        kinds[entity].append(word)
        sources[word] = Attribute(word, "category", data_iri(word))
    for kind in kinds_of_thing(library) if cases else ():
        sources[kind.word] = kind.source
        for row in kind.rows.tolist():
            kinds[library.names[row]].append(kind.word)
    return {entity: tuple(words[:_KINDS_AN_ENTITY]) for entity, words in kinds.items() if entity in cases}, sources


def _is_nested(fact: Expression) -> bool:
    return any(isinstance(argument, tuple) for argument in fact)


def _by_entity(facts: list[Expression]) -> list[list[Expression]]:
    users = defaultdict(list)
    for fact in facts:
        for entity in dict.fromkeys(entities_in(fact)):
            users[entity].append(fact)
    return list(users.values())


def _depth_to_pair(relations: dict[int, tuple[Expression, ...]]) -> int:
    """Return 2 if all facts can be paired within bounds, 1 if only those that are not nested, and otherwise 0."""
    for depth in (2, 1):
        cases = ([fact for fact in facts if depth > _is_nested(fact)] for facts in relations.values())
        pairs = sum(len(own) * (len(own) - 1) // 2 for facts in cases for own in _by_entity(facts))
        if pairs <= _PAIRS_A_CASE * len(relations):
            return depth
    return 0
