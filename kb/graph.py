"""The links among a library's things, as arrays."""

from collections.abc import Callable, Container, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Self

import numpy as np

from likewise.kb.table import Ints

# After a transitive property's IRI, it names the relation that holds over chains of any length, as in SPARQL.
CHAINED = "+"
# Before a relation's IRI, it names the same links from their other end, as in SPARQL.
BACKWARD = "^"


def ends_of(thing: str, relation: str, other: str) -> tuple[str, str, str]:
    """Return a thing's link to or from another as subject, predicate and object.

    >>> ends_of("Bonn", "^hasCity", "Germany")
    ('Germany', 'hasCity', 'Bonn')
    """
    return (other, relation[1:], thing) if relation.startswith(BACKWARD) else (thing, relation, other)


@dataclass(frozen=True, slots=True, eq=False)
class Graph:
    """The links among things.

    Each link twice, sorted by start, step and end.

    Nodes are numbered as the library's rows, and then classes and other ends of links.
    Step 2n follows relation n forward, and step 2n + 1 follows it backward. A symmetric relation has only the
    first, so that no path counts twice.
    """

    nodes: tuple[str, ...] = ()
    relations: tuple[str, ...] = ()
    starts: Ints = field(default_factory=lambda: np.zeros(0, np.intp))
    steps: Ints = field(default_factory=lambda: np.zeros(0, np.intp))
    ends: Ints = field(default_factory=lambda: np.zeros(0, np.intp))

    @classmethod
    def of(
        cls, rows: Mapping[str, int], links: Mapping[str, Sequence[tuple[str, str]]], symmetric: Container[str] = ()
    ) -> Self:
        relations = tuple(sorted(links))
        others = sorted({end for pairs in links.values() for pair in pairs for end in pair} - rows.keys())
        number = {**rows, **{iri: at for at, iri in enumerate(others, len(rows))}}
        forward = np.array(
            [(number[s], 2 * at, number[o]) for at, name in enumerate(relations) for s, o in links[name] if s != o],
            np.intp,
        ).reshape(-1, 3)
        turn = np.array([relation not in symmetric for relation in relations], np.intp)[forward[:, 1] // 2]
        both = np.vstack([forward, forward[:, ::-1] + np.outer(turn, [0, 1, 0])])
        both = both[np.lexsort(both.T[::-1])]
        both = both[np.r_[True, (np.diff(both, axis=0) != 0).any(axis=1)][: len(both)]]
        return cls((*rows, *others), relations, *both.T.copy())

    def links(self, relation: str) -> list[tuple[str, str]]:
        """Return the two ends of each link of a relation."""
        own = self.steps == (2 * self.relations.index(relation) if relation in self.relations else -1)
        return [
            (self.nodes[start], self.nodes[end]) for start, end in zip(self.starts[own], self.ends[own], strict=True)
        ]

    def without(self, barred: Callable[[str], bool]) -> Self:
        """Return the graph without the links of some relations."""
        kept = ~np.array(
            [barred(relation) or barred(relation.removesuffix(CHAINED)) for relation in self.relations], bool
        )[self.steps // 2]
        return replace(self, starts=self.starts[kept], steps=self.steps[kept], ends=self.ends[kept])

    def step(self, relation: str) -> int:
        """Return the step that follows a relation, which may be marked as `BACKWARD`."""
        return 2 * self.relations.index(relation.removeprefix(BACKWARD)) + relation.startswith(BACKWARD)

    def has(self, relation: str) -> bool:
        return relation.removeprefix(BACKWARD) in self.relations

    @property
    def step_count(self) -> int:
        return 2 * len(self.relations)
