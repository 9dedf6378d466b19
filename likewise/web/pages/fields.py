"""The fields in which a new case is described."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from likewise.brief.identity import is_named_as_an_id
from likewise.kb.display import shown
from likewise.kb.given import Given
from likewise.kb.graph import BACKWARD
from likewise.kb.library import Library
from likewise.kb.table import Column, Ints, Table
from likewise.named_classes import CLASS, classes_named
from likewise.offers import classes_for, links_for, links_of
from likewise.open_library import OpenLibrary
from likewise.reasoner.carve.equations import Equation
from likewise.reasoner.explain.labels import Labels
from likewise.reasoner.formulas.syntax import Name
from likewise.reasoner.similarity.place import coordinates_in
from likewise.reasoner.similarity.selection import association
from likewise.reasoner.timing import times_in
from likewise.reasoner.vet.giveaways import giveaways
from likewise.typing_in import Typist, as_typed
from likewise.web.caching import while_it_lasts
from likewise.web.sorts import is_a_label, is_a_link, sorts_of

# A form with more fields than the first number shows the second, and folds the rest away.
_SHORT_FORM, _LEADING = 16, 12
_MOST_CHOICES, _MOST_SUGGESTED, _MOST_RANKED = 300, 1_000, 3_000
# A link or a flag is offered if this share of the cases have it.
_USUAL = 0.05
# An attribute that a smaller share of the cases have comes late in the form.
_SPARSE = 0.3
_A_RATE = re.compile(r"/|\bper\b|\bunit\b", re.IGNORECASE)


@dataclass(frozen=True)
class Field:
    """One thing that can be said of a new case.

    Parameters
    ----------
    name : str
        What `given` calls it.
    hint : str
        A typical value. It is shown, and never used.
    choices, suggestions : sequence of str
        The values to choose from, or else some that may be typed.
    tells_the_answer : bool
        Whether the quantity can be worked out from it, as a rent can from a total.
    begins_a_pair : bool
        Whether it is a latitude, which stands beside its longitude.
    """

    name: str
    label: str
    hint: str = ""
    choices: Sequence[str] = ()
    suggestions: Sequence[str] = ()
    tells_the_answer: bool = False
    is_leading: bool = True
    begins_a_pair: bool = False


@while_it_lasts
def fields_for(opened: OpenLibrary, quantity: Column, of_class: str) -> list[Field]:
    """Return a field for each attribute and link that the cases with a quantity have; in a graph, those of a class."""
    library, rows = opened.library, np.flatnonzero(quantity.known)
    classes = classes_for(opened, quantity.attribute.name)
    of_class = of_class if of_class in (each.name for each in classes) else ""
    for iri in classes_named(of_class, library) if of_class else ():
        rows = np.intersect1d(rows, library.classes[iri])
    columns = [each for each in library.table if each is not quantity and _is_offered(library, each, quantity, rows)]
    sample = rows[:: 1 + len(rows) // _MOST_RANKED]
    telling = _telling(opened, columns, quantity, sample)
    roles = library.authored.with_roles(Table(library.table.size, tuple(columns)))
    place = [columns[at] for at in coordinates_in(roles) or ()]
    ranked = _ranked(columns, quantity, sample, place, telling)
    fields = [
        replace(
            _field(opened, each, rows),
            tells_the_answer=each.attribute.iri in telling,
            is_leading=len(ranked) <= _SHORT_FORM or at < _LEADING,
            begins_a_pair=each in place[:1],
        )
        for at, each in enumerate(ranked)
    ]
    kind = [Field(CLASS, "Class", classes[0].label, [each.name for each in classes])] if classes[1:] else []
    usual = (each for each in links_for(opened, quantity.attribute.name, of_class) if each.cases > _USUAL * len(rows))
    links = [
        Field(each.name, link_label(each.name), each.things[0], (), each.things[:_MOST_SUGGESTED]) for each in usual
    ]
    return [*kind, *fields, *links]


def _telling(opened: OpenLibrary, columns: list[Column], quantity: Column, rows: Ints) -> set[str]:
    """Return the attributes that follow from the quantity: by themselves, or as a total or a rate in a law with it."""
    cautions = giveaways(Table(opened.library.table.size, tuple(columns)), quantity, rows)
    found = {each.iri for term in cautions if term.name == "gives_away" for each in term.arguments[0]}
    lawbook = opened.case_base.carver.lawbook
    for each in lawbook.learned_of(quantity).values():
        if isinstance(each.law, Equation):
            terms = filter(None, (lawbook.column(term.name) for term in each.law.terms if isinstance(term, Name)))
            found |= {each.quantity.iri, *(c.attribute.iri for c in terms if _A_RATE.search(c.attribute.label))}
    return found


def _is_offered(library: Library, column: Column, quantity: Column, rows: Ints) -> bool:
    attribute, known = column.attribute, column.values[rows][column.known[rows]]
    hidden = library.repeats.get(quantity.attribute.iri, ())
    if is_a_link(library, attribute) or attribute.iri in hidden:
        return False
    if len(known) < 2 or not library.authored.may_use(attribute, quantity.attribute):
        return False
    if attribute.flag:
        return bool(np.mean([column.cell(row) == "yes" for row in rows[:_MOST_RANKED]]) > _USUAL)
    if is_a_label(library, column, rows):
        return False
    # A name that never recurs matches nothing, but a parcel's id keeps its own sale from being its analog.
    recurs = attribute.numeric or attribute.kind == "text" or len(np.unique(known)) < len(known)
    return bool(recurs or is_named_as_an_id(attribute.name))


def _ranked(columns: list[Column], quantity: Column, rows: Ints, place: list[Column], last: set[str]) -> list[Column]:
    """Order attributes by how much they tell of the quantity, but for some that come `last`. A place always leads."""
    others = [each for each in columns if each not in place]

    def lateness(column: Column) -> tuple[bool, bool, float]:
        own = column.take(rows)
        return column.attribute.iri in last, own.known.mean() < _SPARSE, -association(own, quantity.values[rows])

    others.sort(key=lateness)
    lead = min(_LEADING - len(place), sum(each.attribute.iri not in last for each in others))
    return [*others[:lead], *place, *others[lead:]]


def _field(opened: OpenLibrary, column: Column, rows: Ints) -> Field:
    attribute, known = column.attribute, column.values[rows][column.known[rows]]
    label = Labels.named(attribute)
    if attribute.numeric:
        middle = float(np.quantile(known, 0.5, method="lower"))
        as_written = as_typed(attribute, float(f"{middle:.7g}"), opened.read_options)
        return Field(attribute.name, label, shown(attribute, middle) if attribute.kind == "date" else as_written)
    counts = np.bincount(known.astype(int))
    commonest = [column.labels[at] for at in np.argsort(-counts, kind="stable")[: np.count_nonzero(counts)]]
    if attribute.kind == "text" or len(commonest) > _MOST_CHOICES or counts.max() == 1:
        return Field(attribute.name, label, commonest[0], suggestions=commonest[:_MOST_SUGGESTED])
    ranked = opened.library.authored.enriched(Table(len(column.values), (column,))).columns[0]
    present = [name for name, count in zip(column.labels, counts.tolist(), strict=False) if count]
    return Field(attribute.name, label, commonest[0], ranked.attribute.order or present)


def link_label(name: str) -> str:
    """Return how a page calls an attribute or link of a new case."""
    return "Class" if name == CLASS else f"{name[1:]} of" if name.startswith(BACKWARD) else name.replace("_", " ")


def copied_from(opened: OpenLibrary, quantity: Column, row: int) -> dict[str, str]:
    """Return a known case's values, to start a new one from.

    Its id, its date and whatever gives away its quantity are left out, since a new case would have others.
    """
    library = opened.library
    of_class = next((each.name for each in sorts_of(library, row) if each.iri), "")
    offered = {each.name for each in fields_for(opened, quantity, of_class) if not each.tells_the_answer}
    dating = [each.attribute.name for each in times_in(library, quantity.attribute)[:1]]
    cells = ((each.attribute, each.cell(row)) for each in library.table if each.attribute.kind != "link")
    values = tuple((attribute.iri, cell) for attribute, cell in cells if cell is not None)
    links = tuple((relation, library.graph.nodes[end]) for relation, end in links_of(library, row))
    typed = {CLASS: of_class} | Typist(library, opened.read_options)(Given(values, links=links))
    return {name: text for name, text in typed.items() if name in offered - {*dating} and not is_named_as_an_id(name)}
