"""Cases with parts and relations: their descriptions, and MAC over them."""

from collections import Counter
from collections.abc import Iterable, Iterator
from functools import cached_property

import numpy as np
from scipy.sparse import csr_array

from likewise.kb.library import Library
from likewise.kb.structure import Expression
from likewise.kb.table import Column, Floats, Ints
from likewise.reasoner.prolog.bridge import PROLOG
from likewise.reasoner.prolog.constants import TRICKLE_DOWN
from likewise.reasoner.prolog.terms import Term, fact_terms, vocabulary_term
from likewise.reasoner.similarity.codes import UNKNOWN
from likewise.reasoner.similarity.levels import Levels
from likewise.reasoner.similarity.partition import Partition


class Descriptions:
    """A library's structured cases, indexed by content vector."""

    def __init__(self, library: Library) -> None:
        self.library, self.structure = library, library.structure
        if self.structure.facts:
            # Built now, so that no question waits for them.
            self._index, self._codes, self.structure.rows_by_predicate  # noqa: B018

    @cached_property
    def wholes(self) -> Ints:
        """For each row, that of its whole case."""
        return np.array([self.structure.whole(row) for row in range(self.library.table.size)], np.intp)

    def _members(self, whole: int) -> list[int]:
        return [whole, *self.structure.parts.get(whole, ())]

    def facts(self, whole: int) -> list[Expression]:
        """Return a case's relations, and its entities' categories and classes as attributes."""
        names, table = self.library.names, self.library.table
        categories = (
            (f"{column.attribute.name} {value}", names[row])
            for column in table
            if not column.attribute.numeric
            for row in self._members(whole)
            if (value := column.cell(row)) is not None and not (column.attribute.flag and value == "no")
        )
        return [*self.structure.facts.get(whole, ()), *categories]

    def _content(self, facts: Iterable[Expression]) -> dict[object, float]:
        """Return a case's content: the shape of each expression, weighted by what its match would score.

        A shape is an expression without its entities. Two expressions match only if their shapes
        do, so the shapes that two cases share bound their score far better than their predicates.
        """
        vocabulary, seen = self.structure.vocabulary, Counter[object]()
        shapes: dict[Expression, tuple[object, float]] = {}
        content: dict[object, float] = {}

        def shape(term: "Expression | str") -> tuple[object, float]:
            if isinstance(term, str):
                return None, 1
            if term not in shapes:
                inner = [shape(argument) for argument in term[1:]]
                arguments = [each for each, _ in inner]
                own = term[0], tuple(sorted(arguments, key=repr) if term[0] in vocabulary.commutative else arguments)
                gain = 1 + TRICKLE_DOWN * sum(each for _, each in inner)
                shapes[term] = ("function", own[1]) if term[0] in vocabulary.functions else own, gain
                if term[0] not in vocabulary.ubiquitous:
                    # Each repeat is a dimension of its own, so that a dot product counts the fewer.
                    seen[own] += 1
                    content[own, seen[own]] = gain
            return shapes[term]

        for fact in facts:
            shape(fact)
        return content

    @cached_property
    def _index(self) -> tuple[csr_array, Floats]:
        """A content vector for each row, and its squared length; those of parts are empty."""
        dimensions: dict[object, int] = {}
        entries = [
            (whole, dimensions.setdefault(key, len(dimensions)), gain)
            for whole in range(self.library.table.size)
            if whole not in self.structure.holders
            for key, gain in self._content(self.facts(whole)).items()
        ]
        rows, columns, gains = np.array(entries, float).reshape(-1, 3).T
        size = self.library.table.size, max(1, len(dimensions))
        vectors = csr_array((np.sqrt(gains), (rows.astype(int), columns.astype(int))), shape=size)
        return vectors, np.asarray(vectors.power(2).sum(axis=1), float)

    def resemblance(self, whole: int) -> Floats:
        """Return each row's content-vector product with one case, normalised as SME's scores are."""
        vectors, sizes = self._index
        products: Floats = 2 * (vectors @ vectors[[whole]].toarray()[0]) / np.maximum(1, sizes + sizes[whole])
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
            if attribute.iri != hidden:
                for row in self._members(whole):
                    if codes[row] != UNKNOWN and not (attribute.flag and codes[row] == 0):
                        yield (
                            (attribute.name, self.library.names[row]),
                            Term("level" if attribute.numeric else "name", codes[row], weight),
                        )

    def similarity(self, one: int, other: int) -> float:
        """Return the normalised score of two cases' best mapping, with levels matched by degree."""
        wholes = map(self.structure.whole, (one, other))
        cases = (
            fact_terms(self.structure.facts.get(whole, ()), dict(self._graded(whole, "", 1.0))) for whole in wholes
        )
        return float(PROLOG.ask(Term("similarity", vocabulary_term(self.structure.vocabulary), *cases)))

    def graded_facts(self, whole: int, hidden: str, weight: float) -> list[Term | str]:
        """Return a case for the matcher, with its parts' attributes graded by `weight`; all but the `hidden` one."""
        # Without parts, the case's own attributes are all among those that the model matches.
        grades = dict(self._graded(whole, hidden, weight)) if whole in self.structure.parts else {}
        facts = self.structure.facts.get(whole, ())
        return fact_terms(facts, grades | {fact: Term("link") for fact in facts if fact[0] in self.structure.roles})
