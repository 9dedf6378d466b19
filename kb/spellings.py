"""How a source spelt the statements that the store spells otherwise, so that an export can give them back.

The store holds "05"^^xsd:int as 5, en-GB as en-gb and lw:isa as rdf:type. What was written goes into the library's
record as Turtle, in which a digest stands for each subject, so that a case that is removed leaves no name behind.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from functools import lru_cache
from itertools import chain, islice, repeat
from typing import Any

import pyoxigraph as ox

from likewise.kb.dataset import RECORD_GRAPH, Dataset, base_of, library_of, nested_name, own_name
from likewise.kb.names import digest
from likewise.kb.terms import STORED_AS, Literal, Quad, node
from likewise.ontologies.vocabulary import LW, RDF, XSD

_BATCH = 10_000
_LANGUAGE = node(RDF + "language")
# A language tag, after what announces one in Turtle, XML, JSON-LD and CycL. A pattern that starts with fixed text
# is found many times faster than a choice of them.
_TAGS_IN_TEXT = [
    re.compile(start + r"([A-Za-z]{2,3}(?:-[A-Za-z0-9]+)*)\b")
    for start in (r"""@(?<=["']@)""", r"""lang\s*=\s*["']""", r'@language"\s*:\s*"', r'" "(?=[\w-]+"\))')
]
# pyoxigraph lowers the case of every language tag, so one with capitals passes through it as a private tag of codes.
_CODED = "x-lwcoded"
_CODED_TAG = re.compile(rf"{_CODED}((?:-[0-9a-f]{{2}})+)".encode())

_STRING = node(XSD + "string")
# Nor does pyoxigraph tell "a" from "a"^^xsd:string, as rdflib does. The second passes through it under this datatype.
_CODED_NAME = "stringLwCoded"
_EXPLICIT_STRING = node(XSD + _CODED_NAME)
_STRING_IN_TEXT = re.compile(r"string(?<=[#:;]string)\b")
_SHORT_NUMBER = re.compile(r"0|(?=.{1,15}\Z)-?(?:[1-9][0-9]*|0(?=\.))(?:\.[0-9]*[1-9])?")
# The usual forms that the store certainly keeps, which spares asking it.
_KEPT = {
    node(XSD + "integer"): re.compile(r"0|-?[1-9][0-9]*"),
    node(XSD + "decimal"): _SHORT_NUMBER,
    node(XSD + "double"): _SHORT_NUMBER,
    node(XSD + "date"): re.compile(r"[0-9]{4}-[0-9]{2}-[0-9]{2}"),
}


def with_explicit_strings(quads: Iterable[Quad], text: str, parse: Callable[[str], Iterable[Any]]) -> Iterator[Quad]:
    """Mark, for `recorded`, the values that the text types as xsd:string. A second reading, of a copy, finds them."""
    coded, found = _STRING_IN_TEXT.subn(_CODED_NAME, text)

    def second_reading() -> Iterator[Any]:
        with suppress(SyntaxError, ValueError):  # The first reading reports what is wrong with the text itself.
            yield from (quad.object for quad in parse(coded))

    def marked(quad: Quad, twin: Any) -> Quad:
        explicit = type(twin) is Literal and twin.datatype == _EXPLICIT_STRING
        if explicit and quad.object == Literal(written := twin.value.replace(_CODED_NAME, "string")):
            return _restated(quad, quad.predicate, Literal(written, datatype=_EXPLICIT_STRING))
        return quad

    return map(marked, quads, chain(second_reading(), repeat(None))) if found else iter(quads)


def recorded(quads: Iterable[Quad], text: str = "") -> Iterator[Quad]:
    """Yield statements with the store's predicates, and then the record of how they were written in `text`."""
    rest, records, tags = iter(quads), list[Quad](), _tags_with_capitals(text)
    unchanged, changed, bases = set[int](), set[int](), set[str | None]()
    while batch := list(islice(rest, _BATCH)):
        stored, noted = _stored_forms(quad.object for quad in batch), defaultdict[Any, list[Quad]](list)
        for quad in batch:
            # One statement of the store may have been written in several ways, of which one may be its own.
            if (predicate := quad.predicate) in STORED_AS or (stored and quad.object in stored):
                value = quad.object
                held = _restated(quad, STORED_AS.get(predicate, predicate), stored.get(value, value))
                noted[quad.graph_name] += (quad, held) if hash(held) in unchanged else (quad,)
                changed.add(hash(held))
                coded = type(value) is Literal and value.datatype == _EXPLICIT_STRING
                yield held if coded else _restated(quad, held.predicate, value)
            else:
                unchanged.add(code := hash(quad))
                if code in changed:
                    noted[quad.graph_name].append(quad)
                yield quad
        for graph, written in noted.items():
            triples = (ox.Triple(_key(quad.subject, graph), quad.predicate, quad.object) for quad in written)
            records.append(_record(triples, base_of(graph)))
        if tags:
            bases.update(map(base_of, {quad.graph_name for quad in batch}))
    yield from records
    yield from (_record((ox.Triple(_LANGUAGE, _LANGUAGE, Literal(tag)) for tag in tags), base) for base in bases)


def _restated(quad: Quad, predicate: Any, value: Any) -> Quad:
    # Naming the default graph would make this several times slower.
    within = () if type(quad.graph_name) is ox.DefaultGraph else (quad.graph_name,)
    return Quad(quad.subject, predicate, value, *within)


def _may_be_respelt(value: Any) -> bool:
    if type(value) is not Literal:
        return type(value) is ox.Triple
    if (datatype := value.datatype) in _KEPT:
        return not _KEPT[datatype].fullmatch(value.value)
    return datatype != _STRING and datatype.value.startswith(XSD)


def _stored_forms(values: Iterable[Any]) -> dict[Any, Any]:
    """Map the values that a store would respell to what it would make of them."""
    doubtful, trial = list(set(filter(_may_be_respelt, values))), ox.Store()
    trial.extend(Quad(ox.BlankNode(f"n{at}"), _LANGUAGE, value) for at, value in enumerate(doubtful))
    quads: Any = trial
    forms = ((doubtful[int(quad.subject.value[1:])], quad.object) for quad in quads)
    strings = (each for each in doubtful if type(each) is Literal and each.datatype == _EXPLICIT_STRING)
    return {written: stored for written, stored in forms if written != stored} | {s: Literal(s.value) for s in strings}


@lru_cache(maxsize=64)
def _key(subject: Any, graph: Any) -> ox.BlankNode:
    return ox.BlankNode(f"s{digest(str(subject), str(own_name(graph)))}")


def _record(triples: Iterable[ox.Triple], base: str | None) -> Quad:
    turtle = ox.serialize(triples, format=ox.RdfFormat.TURTLE, prefixes={"xsd": XSD}) or b""
    graph = RECORD_GRAPH if base is None else nested_name(RECORD_GRAPH, base)
    return Quad(RECORD_GRAPH, node(LW.asWritten), Literal(turtle.decode()), graph)


def _tags_with_capitals(text: str) -> list[str]:
    """Return the language tags of a file that are mostly written with capitals."""
    uses = Counter(tag for pattern in _TAGS_IN_TEXT for tag in pattern.findall(text))
    commonest = {tag.lower(): tag for tag, _ in reversed(uses.most_common())}
    return sorted(tag for lowered, tag in commonest.items() if tag != lowered)


class _Spellings:
    """What the records of some datasets say."""

    def __init__(self, datasets: Iterable[Dataset]) -> None:
        records = (text for dataset in datasets for text in dataset.recorded(LW.asWritten))
        self._tags: dict[str, str] = {}
        self._written: dict[ox.Triple, set[tuple[Any, Any]]] = defaultdict(set)
        for text in records:
            noted: list[Any] = [tuple(each.triple) for each in ox.parse(text, ox.RdfFormat.TURTLE)]
            stored = _stored_forms(value for _, _, value in noted)
            for key, predicate, value in noted:
                if key == _LANGUAGE:
                    self._tags[value.value.lower()] = f"{_CODED}-{value.value.encode().hex('-')}"
                else:
                    held = ox.Triple(key, STORED_AS.get(predicate, predicate), stored.get(value, value))
                    self._written[held].add((predicate, value))

    def of(self, quad: Quad) -> list[Quad]:
        """Return each way in which a stored statement was written."""
        if not self._written and not self._tags:
            return [quad]
        held = ox.Triple(_key(quad.subject, quad.graph_name), quad.predicate, quad.object)
        ways = self._written.get(held) or [(quad.predicate, quad.object)]
        return [_restated(quad, predicate, self._tagged(value)) for predicate, value in ways]

    def _tagged(self, value: Any) -> Any:
        tag = self._tags.get(value.language or "") if type(value) is Literal else None
        return Literal(value.value, language=tag, direction=value.direction) if tag else value


def respelt(quads: Iterable[Quad], datasets: Sequence[Dataset]) -> Iterator[Quad]:
    """Yield the statements of libraries as they were written. Those of several are in graphs named after them."""
    shared = [dataset.shared for dataset in datasets[:1] if dataset.shared]
    spellings: Mapping[str | None, _Spellings] = (
        {None: _Spellings(shared), **{dataset.name: _Spellings([dataset]) for dataset in datasets}}
        if datasets[1:]
        else {None: _Spellings([*datasets, *shared])}
    )
    for quad in quads:
        yield from spellings[library_of(quad.graph_name) if datasets[1:] else None].of(quad)


def decoded(text: bytes) -> bytes:
    """Decode the language tags and explicit strings in a file that was made of what `respelt` gave."""
    tagged = _CODED_TAG.sub(lambda coded: bytes.fromhex(coded[1].decode().replace("-", "")), text)
    return tagged.replace(_CODED_NAME.encode(), b"string")
