"""Names as users write them, and the IRIs that they stand for."""

import re
import unicodedata
from bisect import insort
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from hashlib import sha256
from urllib.parse import quote, unquote

from likewise.kb.errors import AmbiguousNameError, unknown_name
from likewise.ontologies.vocabulary import DATA, PREFIXES

# The namespaces whose terms say what things are, and are never attributes of cases.
SCHEMA = (
    *(PREFIXES[name] for name in ("lw", "owl", "rdf", "rdfs", "skos", "prov", "xsd")),
    "http://qudt.org/schema/",
    "http://www.w3.org/ns/shacl#",
    "http://www.w3.org/2003/11/swrl#",
)


@dataclass(frozen=True, slots=True)
class Synonyms:
    """The other ways to name things.

    Parameters
    ----------
    aliases : mapping
        For an IRI that stands for the same thing, property or class as another, the one that a library uses.
    names : mapping
        For an IRI, its labels in every language, and the last parts of its aliases.
    """

    aliases: Mapping[str, str] = field(default_factory=dict)
    names: Mapping[str, Sequence[str]] = field(default_factory=dict)


_NO_SYNONYMS = Synonyms()
_MARKS = re.compile(r"[^\w./~-]+")
_DIGITS = re.compile(r"\d+")


def data_iri(name: str) -> str:
    """Return the IRI of a column, row id or CycL constant.

    >>> data_iri("lot area")
    'https://w3id.org/likewise/data#lot%20area'
    """
    return DATA + escaped(name)


def escaped(name: str) -> str:
    """Spell `name` so that it can stand in an IRI; letters of every script stay readable."""
    return name if name.isalnum() else _MARKS.sub(lambda marks: quote(marks[0], errors="replace"), name)


def with_suffix(iri: str, name: str) -> str:
    """Return the IRI of something derived from the thing that `iri` names."""
    return f"{iri}/{escaped(name)}"


def public_name(iri: str) -> str:
    """Return what results call a thing: its id if it came from a table, or else its IRI."""
    return unquote(iri[len(DATA) :]) if iri.startswith(DATA) else iri


def local_name(iri: str) -> str:
    """Return the last part of an IRI."""
    return public_name(iri) if iri.startswith(DATA) else unquote(re.split("[#/:]", iri.rstrip("#/"))[-1])


def in_a_sentence(name: str) -> str:
    """Return an attribute's name as it reads. One that is an IRI, since another ends alike, says whose it is.

    >>> in_a_sentence("lot_area"), in_a_sentence("http://schema.org/value")
    ('lot area', 'value [schema.org]')
    """
    if not re.fullmatch(r"https?://\S+", name):
        return name.replace("_", " ")
    last = local_name(name)
    whose = unquote(name).partition("://")[2].rstrip("/#").removesuffix(last).rstrip("/#:")
    return f"{last.replace('_', ' ')} [{whose.removeprefix('www.')}]"


def in_natural_order(iris: Iterable[str], among: Sequence[str] = ()) -> list[str]:
    """Sort IRIs, with numbers by their size, `among` others that are in that order already.

    >>> in_natural_order(["a10", "a9"], among=["a1", "b"])
    ['a1', 'a9', 'a10', 'b']
    """
    new, ordered = list(iris), list(among)
    if len(new) < min(len(ordered) / 40, 1_000):
        for iri in new:
            insort(ordered, iri, key=_natural)
        return ordered
    ordered += new
    if all(iri.startswith(DATA) and iri[len(DATA) :].isdecimal() for iri in ordered):
        return sorted(sorted(ordered), key=len)
    return sorted(ordered, key=_natural)


def _natural(iri: str) -> str:
    """Put the length of each number before it, between marks that sort before any character of an IRI."""
    return _DIGITS.sub(lambda digits: f"\0{chr(len(digits[0]))}{digits[0]}\0", iri)


def shortened(text: str, prefixes: Mapping[str, str]) -> str:
    """Write an IRI with a prefix, if one fits."""
    return min(
        (text, *(f"{prefix}:{text[len(iri) :]}" for prefix, iri in prefixes.items() if text.startswith(iri))), key=len
    )


def folded(text: str) -> str:
    """Reduce text to what matters when two spellings are compared.

    >>> folded("  North_Ames ") == folded("north ames")
    True
    """
    return " ".join(unicodedata.normalize("NFKC", text).replace("_", " ").casefold().split())


def digest(*parts: object) -> str:
    """Return a short name that depends on `parts` alone."""
    return sha256(ascii(parts).encode()).hexdigest()[:16]


def meanings(
    name: object,
    iris: Sequence[str],
    labels: Mapping[str, str],
    prefixes: Mapping[str, str],
    synonyms: Synonyms = _NO_SYNONYMS,
) -> list[int]:
    """Return the positions in `iris` of all that an id, name, label or IRI may mean, by the strictest reading."""
    text = str(name).strip()
    prefix, _, rest = text.partition(":")
    for iri in (data_iri(text), text.strip("<>"), prefixes.get(prefix, "?") + rest):
        if (known := synonyms.aliases.get(iri, iri)) in iris:
            return [iris.index(known)]
    spellings = [local_name(iri) for iri in iris]
    wanted = folded(text)
    loosely = (
        lambda at: text in (spellings[at], labels.get(iris[at])),
        lambda at: text in synonyms.names.get(iris[at], ()),
        lambda at: wanted in (folded(spellings[at]), folded(labels.get(iris[at], "")) or None),
        lambda at: wanted in map(folded, synonyms.names.get(iris[at], ())),
        lambda at: folded(re.sub(r"[(\[].*[)\]]$", "", spellings[at])) == wanted,
        lambda at: "." in spellings[at] and folded(spellings[at].rpartition(".")[2]) == wanted,
    )
    return next(filter(None, (list(filter(means, range(len(iris)))) for means in loosely)), [])


def resolve(
    what: str,
    name: object,
    iris: Sequence[str],
    labels: Mapping[str, str],
    prefixes: Mapping[str, str],
    likely: Callable[[], Iterable[int]] | None = None,
    synonyms: Synonyms = _NO_SYNONYMS,
) -> int:
    """Return the position in `iris` of the one thing that an id, name, label or IRI means."""
    text, found = str(name).strip(), meanings(name, iris, labels, prefixes, synonyms)
    if len(found) > 1 and likely:
        found = sorted(set(found) & set(likely())) or found
    if len(found) == 1:
        return found[0]
    if found:
        choices = " or ".join(public_name(iris[at]) for at in found[:4])
        raise AmbiguousNameError(f'The {what} "{text}" is ambiguous: it may be {choices}. Give it in full.')
    raise unknown_name(what, public_name(text), (labels.get(iri) or local_name(iri) for iri in iris))


def words_in(name: str) -> str:
    """Return a column's name as folded words.

    >>> words_in("SalePrice.usd")
    'sale price usd'
    """
    return folded(re.sub(r"(?<=[a-z])(?=[A-Z])|[.-]", " ", name))
