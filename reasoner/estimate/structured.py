"""Cases with parts and relations: their descriptions, and MAC over them."""

from collections import Counter
from collections.abc import Iterable, Iterator
from functools import cached_property

import numpy as np
from scipy.sparse import csr_array

from likewise.kb.library import Library
from likewise.kb.structure import Expression, nested
from likewise.kb.table import Column, Floats, Ints
from likewise.reasoner.estimate.explained import Retrieved
from likewise.reasoner.learn.model import Model
from likewise.reasoner.learn.partitions import Partition
from likewise.reasoner.learn.symbols import UNKNOWN, Codes, Levels
from likewise.reasoner.prolog.bridge import PROLOG
from likewise.reasoner.prolog.terms import Term, fact_terms, vocabulary_term

SURVIVORS = 24
# The mismatch, in units of activation, of a case that shares no structure with the target.
_PENALTY = 8.0
_ATTRIBUTE_SHARE = 0.5


class Descriptions:
    """A library's structured cases, indexed by content vector."""

    def __init__(self, library: Library) -> None:
        self.library, self.structure = library, library.structure

    def _members(self, whole: int) -> list[int]:
        return [whole, *self.structure.parts.get(whole, ())]

    def facts(self, whole: int) -> list[Expression]:
        """Return a case's relations, and its entities' categories and classes as attributes."""
        names, table = self.library.names, self.library.table
        categories = (
            (f"{column.attribute.name} {value}", names[row])
            for column in table
            if not column.attribute.numeric and column.attribute.about is None
            for row in self._members(whole)
            if (value := column.cell(row)) is not None and not (column.attribute.flag and value == "no")
        )
        return [*self.structure.facts.get(whole, ()), *categories]

    def _content(self, facts: Iterable[Expression]) -> Counter[object]:
        """Count predicates, and also which predicate stands under which.

        The second kind makes the vector less blind to structure at little cost.
        """
        counts = Counter[object]()
        for inner in {inner for fact in facts for inner in nested(fact)}:
            if inner[0] not in self.structure.vocabulary.ubiquitous:
                counts[inner[0]] += 1
                ordered = inner[0] not in self.structure.vocabulary.commutative
                for at, argument in enumerate(inner[1:]):
                    if isinstance(argument, tuple):
                        function = argument[0] in self.structure.vocabulary.functions
                        counts[inner[0], at * ordered, None if function else argument[0]] += 2
        return counts

    @cached_property
    def _vectors(self) -> csr_array:
        """A unit content vector for each row; those of parts are empty."""
        dimensions: dict[object, int] = {}
        entries = [
            (whole, dimensions.setdefault(key, len(dimensions)), count)
            for whole in range(self.library.table.size)
            if whole not in self.structure.holders
            for key, count in self._content(self.facts(whole)).items()
        ]
        rows, columns, counts = np.array(entries, np.intp).reshape(-1, 3).T
        lengths = np.sqrt(np.bincount(rows, counts))
        shape = self.library.table.size, max(1, len(dimensions))
        return csr_array((np.sqrt(counts) / lengths[rows], (rows, columns)), shape=shape)

    def resemblance(self, whole: int) -> Floats:
        """Return the dot product of one case's content vector with every row's."""
        products: Floats = self._vectors @ self._vectors[[whole]].toarray()[0]
        return products.round(9)

    def most_similar(self, whole: int, wanted: int, survivors: int) -> list[tuple[int, float]]:
        """MAC/FAC: return rows with their normalised SME scores, best first."""
        products = self.resemblance(whole)
        products[whole] = 0
        rows = [row for row in np.argsort(-products, kind="stable")[:survivors].tolist() if products[row] > 0]
        vocabulary, probe = vocabulary_term(self.structure.vocabulary), fact_terms(self.facts(whole))
        request = Term("retrieve", vocabulary, probe, rows, [fact_terms(self.facts(row)) for row in rows], wanted)
        return [(row, similarity) for row, similarity in PROLOG.ask(request)]

    @cached_property
    def _codes(self) -> list[tuple[Column, Ints]]:
        def codes(column: Column) -> Ints:
            if column.attribute.numeric:
                return Levels.of(column, Partition(())).codes(column).astype(np.intp)
            return np.nan_to_num(column.values, nan=UNKNOWN).astype(np.intp)

        return [(column, codes(column)) for column in self.library.table if column.known.any()]

    def _graded(self, whole: int, hidden: str, weight: float) -> Iterator[tuple[Expression, Term]]:
        for column, codes in self._codes:
            attribute = column.attribute
            if hidden not in (attribute.iri, attribute.about):
                for row in self._members(whole):
                    if codes[row] != UNKNOWN and not (attribute.flag and codes[row] == 0):
                        yield (
                            (attribute.name, self.library.names[row]),
                            Term("level" if attribute.numeric else "name", codes[row], weight),
                        )

    def retrieve(self, row: int, rows: Ints, model: Model, codes: Codes) -> Retrieved:
        """Pass on the cases that are nearest in content and in their best part's attributes.

        `rows` gives the library's row for each row of the table that the model was learned from.
        """
        names, own = self.library.names, self.structure.whole(row)
        lenders = rows[model.rows]
        wholes = np.array([self.structure.whole(each) for each in lenders.tolist()])
        rough = model.index.rough_mismatch(codes) + _PENALTY * (1 - self.resemblance(own)[wholes])
        nearest = [whole for whole in dict.fromkeys(wholes[np.argsort(rough, kind="stable")].tolist()) if whole != own]
        weight = _ATTRIBUTE_SHARE * max(1.0, float(model.index.relevance[codes != UNKNOWN].sum()))

        def case(whole: int, entities: list[tuple[int, Codes]]) -> Term:
            # Without parts, the case's own attributes are all among those that the model matches.
            grades = dict(self._graded(whole, model.quantity.iri, weight)) if whole in self.structure.parts else {}
            facts = self.structure.facts.get(whole, ())
            grades |= {fact: Term("link") for fact in facts if fact[0] in self.structure.roles}
            described = [Term("entity", names[entity], each) for entity, each in entities]
            return Term("case", names[entities[0][0]], described, fact_terms(facts, grades))

        survivors = [
            (whole, np.flatnonzero(wholes == whole).tolist())
            for whole in nearest[: max(SURVIVORS, model.analogs * (model.analogs > 32))]
        ]
        cases = [case(whole, [(int(lenders[at]), model.index.codes[at]) for at in found]) for whole, found in survivors]
        positions = {names[lenders[at]]: at for _, found in survivors for at in found}
        return Retrieved(case(own, [(row, codes)]), cases, positions, self.structure.vocabulary, _PENALTY)
