"""What a user said of a new case, apart from all that was entailed, derived or supposed of it."""

import json
from collections.abc import Iterable
from typing import NamedTuple, Self

from likewise.kb.graph import BACKWARD
from likewise.kb.table import Column
from likewise.kb.terms import iso_date
from likewise.ontologies.vocabulary import TYPE


class Given(NamedTuple):
    """A new case as it was described. It owes nothing to a file's spelling, so it is what a saved estimate keeps.

    Parameters
    ----------
    values : tuple of pairs
        The IRI of each attribute, with a number in its unit, or else with a name, an ISO date, a level or a bound.
    links : tuple of pairs
        The IRI of each relation, and of the thing at its other end. A class is a link by `rdf:type`.
    """

    values: tuple[tuple[str, float | str], ...] = ()
    links: tuple[tuple[str, str], ...] = ()

    @classmethod
    def of(cls, row: Iterable[Column], links: Iterable[tuple[str, str]] = (), classes: Iterable[str] = ()) -> Self:
        """Take it from one row of columns, leaving out those that only repeat a link."""
        joined = tuple(dict.fromkeys([*((TYPE, kind) for kind in classes), *links]))
        relations = {relation for relation, _ in joined if not relation.startswith(BACKWARD)}
        own = (column for column in row if column.stated[0] and column.attribute.predicate not in relations)
        return cls(tuple((column.attribute.iri, _value(column)) for column in own), joined)

    @classmethod
    def from_json(cls, text: str) -> Self:
        said = json.loads(text)
        return cls(tuple(said["values"].items()), tuple(map(tuple, said["links"])))

    def to_json(self) -> str:
        return json.dumps({"values": dict(sorted(self.values)), "links": sorted(self.links)})

    def with_values(self, row: Iterable[Column]) -> Self:
        return self._replace(values=(*self.values, *self.of(row).values))


def _value(column: Column) -> float | str:
    cell = column.in_words(0) or column.cell(0)
    assert cell is not None
    return iso_date(cell, clock=True) if column.attribute.kind == "date" and isinstance(cell, float) else cell
