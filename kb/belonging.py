"""The evidence that a source belongs to a library: shared columns, the same ids, or links. See docs/libraries.md."""

from collections import defaultdict
from collections.abc import Iterable, Set
from functools import cached_property

from likewise.kb.authored import key
from likewise.kb.dataset import ID_COLUMN, Dataset
from likewise.kb.entailment.axioms import reached
from likewise.kb.names import SCHEMA, folded, public_name
from likewise.kb.read.profiles import SourceProfile
from likewise.ontologies.vocabulary import DATA, LW, TYPE

# Tables about anything have these, so sharing them says little.
_GENERIC = frozenset(
    (
        *("id", "no", "nr", "number", "index", "key", "code", "case", "row", "rownames", "unnamed 1", "unnamed: 0"),
        *("name", "title", "label", "description", "comment", "comments", "note", "notes", "url"),
        *("type", "kind", "category", "class", "group", "status"),
        *("year", "month", "day", "date", "time", "age"),
        *("area", "size", "length", "width", "height", "weight", "count", "total", "amount", "value"),
        *("country", "state", "region", "city", "latitude", "longitude", "lat", "lon", "long"),
    )
)
# One thing that two graphs both mention, such as a country, does not make them one graph.
_LINKED_SHARE = 0.1
# Numbers that fill less of their range than this are no mere count of rows.
_SPARSE = 0.1
_THINGS_TRIED = 200
_MOST_IN_ONTOLOGY = 1_000


class Belonging:
    """How one source stands to one library. It asks the store, so that a large library need not be gathered."""

    def __init__(self, source: SourceProfile, dataset: Dataset) -> None:
        self.source, self.dataset = source, dataset

    @cached_property
    def _columns(self) -> set[str]:
        predicates = self.dataset.values("SELECT DISTINCT ?p { ?s ?p ?o }")
        others = self.dataset.values(
            "SELECT DISTINCT ?p { { [] lw:predicate ?p } UNION { ?p a lw:Attribute ; rdfs:label [] } FILTER isIRI(?p) }"
        )
        return {iri for iri in (*predicates, *others) if not iri.startswith(SCHEMA)}

    @property
    def _source_columns(self) -> set[str]:
        """The source's columns. One that is the same as one of the library's, or within it, counts as that."""
        wider = defaultdict(list)
        for narrow, wide in (*self.dataset.axioms.subproperties, *self.source.subproperties):
            wider[narrow].append(wide)
        found = (({iri} & self._columns) or reached(iri, wider) & self._columns or {iri} for iri in self.source.columns)
        return set(map(min, found))

    @cached_property
    def attributes(self) -> set[str]:
        """The folded names of the library's columns."""
        return {key(iri) for iri in self._columns}

    @property
    def is_about_it(self) -> bool:
        """Whether the source states something of the library's attributes, and not only of generic ones."""
        return _telling(self.attributes & self.source.spoken_of, self.source.spoken_of)

    @property
    def speaks_of_its_cases(self) -> bool:
        """Whether most of the things that a source without cases mentions are the library's."""
        mentioned = sorted(self.source.linked)
        tried = mentioned[:: len(mentioned) // _THINGS_TRIED + 1]
        return 2 * sum(map(self._describes, tried)) > len(tried)

    @cached_property
    def column_share(self) -> float:
        """The share of their columns that both have, if that is enough to join; otherwise 0."""
        own, theirs = (self._spellings(each) for each in (self._source_columns, self._columns))
        if self._explains_it or self._awaits_source:
            return 1
        if not own:
            return 0
        shared = own.keys() & theirs.keys()
        specific = {column for column, name in own.items() if name not in _GENERIC}
        telling = len(shared & specific)
        mostly = len(shared) > len(own) / 2 and (telling > 1 or telling > len(specific) / 2)
        extends = shared == theirs.keys() and len(shared) >= len(own) / 2 and (telling > 0 or len(shared) > 1)
        return len(shared) / len(own | theirs) if mostly or extends or own.keys() == theirs.keys() else 0

    @property
    def _explains_it(self) -> bool:
        """Whether the source is an ontology for the library that happens to describe a few things, such as towns."""
        stated = self.source.spoken_of - {key(iri) for iri in self.source.columns}
        return not self.source.has_quantities and _telling(self.attributes & stated, stated)

    @property
    def _awaits_source(self) -> bool:
        """Whether the library is so far only such an ontology, for the source."""
        if not self._has_fewer_cases_than(_MOST_IN_ONTOLOGY):
            return False
        library = self.dataset.library
        if any(column.attribute.numeric and column.known.any() for column in library.table):
            return False
        stated = (library.authored.names | library.declared.keys()) - self.attributes
        return _telling(stated & {key(iri) for iri in self.source.columns}, stated) or not (stated or library.described)

    def _spellings(self, columns: Iterable[str]) -> dict[str, str]:
        """Map each column, as it is compared, to its folded name. Only a graph's own IRIs are compared in full."""
        return {key(iri) if self.source.tabular or iri.startswith(DATA) else iri: key(iri) for iri in columns}

    @property
    def shares_microtheories(self) -> bool:
        """Whether both hold microtheories, which match across domains. Those with quantities need a predicate too."""
        return (
            self.source.has_microtheories
            and bool(self.dataset.matching(None, TYPE, LW.Microtheory))
            and (not self.source.has_quantities or bool(self.source.columns & self._columns))
        )

    @cached_property
    def shares_ids(self) -> bool:
        """Whether the source mostly describes, or links to, things that the library has under the same ids."""
        ids, linked = (self._distinctive(iris) for iris in (self.source.cases, self.source.linked))
        same = sum(map(self._describes, ids))
        return (
            2 * sum(map(self._links_to, ids)) > len(ids)
            or 2 * sum(map(self._describes, linked)) > len(linked)
            or 2 * same > len(ids)
            or self._has_fewer_cases_than(2 * same)
        )

    def _distinctive(self, iris: Iterable[str]) -> list[str]:
        """Return the ids among IRIs, unless they only count rows, as the ids of any other table may."""
        ids = {iri: public_name(iri) for iri in iris if iri.startswith(DATA)}
        numbers = [int(digits) for name in ids.values() if (digits := name.partition("/")[0][:100]).isdecimal()]
        column = folded(self.source.id_column or "id")
        named_alike = column not in _GENERIC and column in self.dataset.recorded(ID_COLUMN)
        counting = 2 * len(numbers) > len(ids) and len(numbers) > _SPARSE * (max(numbers) - min(numbers))
        return [] if counting and not named_alike else list(ids)

    @cached_property
    def shares_iris(self) -> bool:
        """Whether one describes things that the other describes or links to, under IRIs of their own."""
        cases, linked = (
            [i for i in iris if not i.startswith(DATA)] for iris in (self.source.cases, self.source.linked)
        )
        met = sum(
            self._describes(iri) or self._links_to(iri) or bool(self.dataset.matching(iri, TYPE)) for iri in cases
        )
        met += sum(map(self._describes, linked))
        return met > 0 and (met >= _LINKED_SHARE * len(cases) or self._has_fewer_cases_than(met / _LINKED_SHARE))

    def _describes(self, iri: str) -> bool:
        return any(
            not quad.predicate.value.startswith(SCHEMA) or getattr(quad.object, "value", None) == LW.Case
            for quad in self.dataset.matching(iri)
        )

    def _links_to(self, iri: str) -> bool:
        links = self.dataset.matching(target=iri)
        if any(not quad.predicate.value.startswith(SCHEMA) for quad in links):
            return True
        return any(map(self._describes, self.dataset.axioms.twins.get(iri, ())))

    def _has_fewer_cases_than(self, count: float) -> bool:
        cases = set()
        for quad in self.dataset.cases():
            if not quad.predicate.value.startswith(SCHEMA):
                cases.add(quad.subject)
            if len(cases) >= count:
                break
        return len(cases) < count


def has_only_namesakes(attributes: Set[str], ontology: SourceProfile) -> bool:
    """Whether an ontology would act on some attributes merely because they have generic names."""
    return bool(attributes & ontology.subjects) and not _telling(attributes & ontology.spoken_of, ontology.spoken_of)


def _telling(shared: Set[str], names: Set[str]) -> bool:
    """Whether the names that two sides share, out of an ontology's `names`, are more than generic ones."""
    return bool(shared - _GENERIC) or bool(shared and shared == names)
