"""Reading the weights, lines and rates that a brief sets."""

import re
from collections import Counter
from collections.abc import Callable
from difflib import get_close_matches

from likewise.brief.brief import Brief
from likewise.brief.entries import Entry
from likewise.brief.filtering import years_in_a
from likewise.kb.errors import CellError, LikewiseError, unknown_name
from likewise.kb.names import data_iri, folded
from likewise.kb.read.typed import typed_number
from likewise.kb.read.units import converted, same_unit
from likewise.kb.table import Attribute, Table
from likewise.open_library import OpenLibrary
from likewise.reasoner.decisions import Decisions, SetLine, SetRate, SetWeight, Size
from likewise.reasoner.prolog.rules import atom
from likewise.reasoner.similarity.place import coordinates_in

_SHARE = re.compile(r"([-+]?\s*(?:\d{1,9}(?:[.,]\d+)?|\.\d+))\s*%")
_PER = re.compile(r"(.+?)(?:\s*/\s*|\s+(?:per|an?)\s+)(\d{1,9}(?:[.,]\d+)*)?\s*(.*)", re.IGNORECASE | re.DOTALL)
# A name that is this like a column's is taken for a slip, and not for a new line.
_SLIP = 0.75


def decisions_of(brief: Brief, opened: OpenLibrary, quantity: Attribute) -> Decisions:
    def iri(case: str) -> str:
        return opened.library.iris[opened.row(case, quantity.name)]

    weights = tuple(SetWeight(iri(each.name), _weight(each.value), each.remark) for each in brief.weight)
    lines = tuple(_line(each, iri, opened, quantity) for each in brief.adjust)
    rates = tuple(_rate(each, opened, quantity) for each in brief.rate)
    for flag, keys in (
        ("weight", [each.case for each in weights]),
        ("adjust", [each[:2] for each in lines]),
        ("rate", [(each.attribute, each.value) for each in rates]),
    ):
        if repeated := [at for at, key in enumerate(keys) if Counter(keys)[key] > 1]:
            raise LikewiseError(f'--{flag} names "{getattr(brief, flag)[repeated[0]].name}" twice. Give it once.')
    for one in rates:
        if any(other.attribute == one.attribute and other.size.share != one.size.share for other in rates):
            raise LikewiseError(f"The rates for {one.attribute.name} mix amounts and percentages. Give one kind.")
    remarks = {iri(each.name): each.remark for each in (*brief.use, *brief.pin, *brief.drop) if each.remark}
    return Decisions(weights, lines, rates, bool(brief.use), remarks)


def _share(text: str) -> float | None:
    found = _SHARE.fullmatch(text.strip().replace("\N{MINUS SIGN}", "-"))
    return float(found[1].replace(",", ".").replace(" ", "")) / 100 if found else None


def _weight(text: str) -> float:
    weight = _share(text)
    if weight is None and re.fullmatch(r"\d?[.,]?\d+", text):
        weight = float(text.replace(",", "."))
    if weight is None or not 0 <= weight <= 1:
        raise LikewiseError(f'The weight "{text}" is not a share of the whole. Write it as 40% or 0.4.')
    return weight


def size_of(text: str, opened: OpenLibrary, quantity: Attribute) -> Size:
    """Read a signed amount of a quantity, or a percentage of it."""
    if quantity.unit != "%" and (share := _share(text)) is not None:
        if share <= -1:
            raise LikewiseError(f'"{text}" would leave nothing. Give a percentage above -100%.')
        return Size(share, share=True)
    unsigned = text.strip().lstrip("+-\N{MINUS SIGN}").strip()
    try:
        amount = (
            typed_number("number of years", unsigned)
            if quantity.kind == "date"
            else opened.cell(quantity.name, unsigned)
        )
    except ValueError as error:
        if isinstance(error, CellError) and "is not a number" not in error.problem:
            raise LikewiseError(error.problem) from None
        amount = None
    if not isinstance(amount, float):
        raise LikewiseError(f'"{text}" is neither an amount of {quantity.name} nor a percentage, such as -2.5%.')
    return Size(-amount if text.strip().startswith(("-", "\N{MINUS SIGN}")) else amount)


def _attribute(name: str, opened: OpenLibrary, quantity: Attribute) -> Attribute:
    if (attribute := opened.library.column(name).attribute).iri == quantity.iri:
        raise LikewiseError(f"{quantity.name} is what is estimated, so no analog is adjusted for it.")
    return attribute


def _line(entry: Entry, iri: Callable[[str], str], opened: OpenLibrary, quantity: Attribute) -> SetLine:
    """A case's name may hold a colon, as an IRI does, so the attribute is what follows the last."""
    library, (case, _, name) = opened.library, entry.name.rpartition(":")
    if not case:
        raise LikewiseError(f'--adjust "{entry.name}={entry.value}" is not of the form ID:NAME=AMOUNT.')
    table = library.authored.with_roles(library.table)
    if folded(name) == "place" and not library.columns_named(name) and (found := coordinates_in(table)):
        attributes = tuple(table.columns[at].attribute for at in sorted(found))
    elif library.columns_named(name := name.strip()) or not name or _is_a_slip(name, table):
        attributes = (_attribute(name, opened, quantity),)
    else:  # A line of the user's own, such as for a seller's concessions.
        attributes = (Attribute(name, "category", data_iri(name)),)
    return SetLine(iri(case.strip()), attributes, size_of(entry.value, opened, quantity), entry.remark)


def _is_a_slip(name: str, table: Table) -> bool:
    return bool(get_close_matches(folded(name), [folded(each.attribute.name) for each in table], cutoff=_SLIP))


def _rate(entry: Entry, opened: OpenLibrary, quantity: Attribute) -> SetRate:
    library, (name, _, value) = opened.library, entry.name.partition(":")
    name, value = (entry.name, "") if library.columns_named(entry.name) else (name.strip(), value.strip())
    attribute, per = _attribute(name, opened, quantity), _PER.fullmatch(entry.value)
    size, column = size_of(per[1] if per else entry.value, opened, quantity), library.table[attribute.iri]
    is_graded = bool(library.authored.enriched(Table(library.table.size, (column,))).columns[0].attribute.order)
    if not attribute.numeric and (value or not is_graded):
        labels = {atom(label): label for label in column.labels}
        if not value and "yes" not in labels:
            example = f'--rate "{attribute.name}:{column.labels[0]}={entry.value}"'
            raise LikewiseError(f"{attribute.name} is not a number. Say what each value is worth, as in {example}.")
        if atom(value or "yes") not in labels:
            raise unknown_name(attribute.name, value, column.labels)
        return SetRate(attribute, size, entry.remark, value=labels[atom(value or "yes")])
    if value:
        raise LikewiseError(f'{attribute.name} is a number, so its rate is for each unit. Leave out ":{value}".')
    count, unit = (
        (typed_number("number of units", per[2] or 1.0, attribute), per[3].strip())
        if per
        else (1.0, "grade" * is_graded)
    )
    if not count:
        raise LikewiseError(f'The rate "{entry.value}" is for none at all. Give it for one unit.')
    spelt = f"{per[2]} {unit}".strip() if per and per[2] else unit
    return SetRate(attribute, size, entry.remark, count * _in_its_unit(unit, attribute), spelt)


def _in_its_unit(unit: str, attribute: Attribute) -> float:
    """Return how much of an attribute a rate is for. Where that has no unit, the user's word for it is taken."""
    if attribute.kind == "date":
        if (years := years_in_a(unit)) is None:
            raise LikewiseError(f'Say what the rate for {attribute.name} is per, as in "{attribute.name}=0.5%/month".')
        return years
    if not unit or not attribute.unit or same_unit(unit, attribute.unit):
        return (years_in_a(unit) or 1.0) if "year" in folded(attribute.name) else 1.0
    return converted(1.0, unit, attribute.unit)
