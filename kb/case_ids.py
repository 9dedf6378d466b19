"""The ids that a library gives to cases that come without one. None is given twice."""

import re
from collections.abc import Collection, Iterable
from typing import Any

from likewise.kb.blanks import is_blank
from likewise.kb.dataset import ID_COLUMN, Dataset, library_record
from likewise.kb.errors import LikewiseError
from likewise.kb.names import data_iri, public_name
from likewise.kb.terms import NamedNode, Quad
from likewise.ontologies.vocabulary import DATA, LABEL, LW, TYPE

# Before the number of a case that a user adds among a source's ids, and of one that made way for such an id.
ADDED, FORMER = "added-", "former-"
_PROVISIONAL = re.compile(rf"{re.escape(DATA)}(?:(?:{ADDED})?\d+|{FORMER}.+)")


def is_provisional(iri: str) -> bool:
    """Whether an IRI is like those that a library gives. A case that has one from its source is also labelled."""
    return bool(_PROVISIONAL.fullmatch(iri))


def _highest(names: Iterable[str], prefix: str) -> int:
    numbers = (name.removeprefix(prefix) for name in names if name.startswith(prefix))
    return max((int(number) for number in numbers if number.isdecimal()), default=0)


def estimated_cases(dataset: Dataset) -> set[str]:
    """Return the cases that saved estimates are about, whether or not the library still has them."""
    return {quad.object.value for quad in dataset.matching(None, LW.case)}


def next_number(dataset: Dataset, prefix: str = "") -> int:
    """Return the first number after all that the library's cases have had."""
    # An earlier release kept no record of removals, but its estimates still name their cases.
    gone = (*dataset.recorded(LW.retiredId), *map(public_name, estimated_cases(dataset)))
    return _highest((*dataset.library.names, *gone), prefix) + 1


def new_id(dataset: Dataset, name: object) -> str:
    """Return the id for a new case: the one that a user gave, if it is free, or else one that no source will use."""
    if name is None:
        prefix = ADDED if _has_source_ids(dataset) else ""
        return f"{prefix}{next_number(dataset, prefix)}"
    case = str(name).strip()
    if not case or case in dataset.library.rows:
        raise LikewiseError(f'There is already a case "{case}". Choose another id, or correct that case.')
    if case in map(public_name, estimated_cases(dataset)):
        raise LikewiseError(
            f'A saved estimate is about an earlier case "{case}", which was removed. Choose another id, or undo that.'
        )
    return case


def _has_source_ids(dataset: Dataset) -> bool:
    library = dataset.library
    ids = (iri for iri in library.iris[: library.described] if iri.startswith(DATA) and not is_blank(iri))
    named = sum(iri in library.labels for iri in ids)
    return named > (0 if dataset.recorded(ID_COLUMN) else (library.described - len(library.structure.holders)) / 2)


def retirement(dataset: Dataset, removed: Collection[Any]) -> list[Quad]:
    """Return what the record must keep of the cases that a change removes, so that no other takes their place.

    That is their highest numbers, and those ids that no source gave and that a saved estimate still names.
    """
    typed = (quad for quad in removed if quad.predicate.value == TYPE and quad.object == NamedNode(LW.Case))
    if not (gone := {public_name(quad.subject.value) for quad in typed}):
        return []
    labelled = {quad.subject.value for quad in removed if quad.predicate.value == LABEL}
    estimated, retired = estimated_cases(dataset) - labelled, dataset.recorded(LW.retiredId)
    names = {name for name in gone if data_iri(name) in estimated}
    names |= {f"{each}{last}" for each in ("", ADDED) if (last := _highest(gone, each)) > _highest(retired, each)}
    return [library_record(LW.retiredId, name) for name in sorted(names)]
