"""Reading a brief's filters, and refusing those that leave too few cases."""

import operator
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import partial

from likewise.brief.brief import Brief
from likewise.brief.dating import period_of, time_column
from likewise.brief.entries import Entry
from likewise.kb.errors import LikewiseError, unknown_name
from likewise.kb.library import Library
from likewise.kb.names import folded
from likewise.kb.read.typed import typed_number
from likewise.kb.table import Attribute, Column, Table
from likewise.open_library import OpenLibrary
from likewise.reasoner.case_base import CaseBase
from likewise.reasoner.learn.training import FEWEST_CASES
from likewise.reasoner.prolog.rules import atom
from likewise.reasoner.proof.circumstances import Tally
from likewise.reasoner.question import Question
from likewise.reasoner.retrieve.filters import During, Filter, Near, Same, Where, Within, relative
from likewise.reasoner.similarity.place import MILE, coordinates_in

_MEASURE = re.compile(r"(\d{1,9}(?:[.,]\d+)*|\.\d+)\s*([a-z]+)\.?", re.IGNORECASE)
_RELATION = re.compile(r"(!=|<>|<=|=<|>=|<|>)?\s*(.*)", re.DOTALL)
_PROLOG = {None: "in", "!=": "not in", "<>": "not in", "<=": "=<", "=<": "=<", ">=": ">=", "<": "<", ">": ">"}
_ORDERS = {"=<": operator.le, ">=": operator.ge, "<": operator.lt, ">": operator.gt}
_YEARS = {"day": 1 / 365.25, "week": 7 / 365.25, "month": 1 / 12, "quarter": 1 / 4, "year": 1.0}
_KILOMETRES = {"km": 1.0, "m": 0.001, "mile": MILE, "ft": MILE / 5280, "yard": MILE / 1760}
_SPELLINGS = {
    **{"d": "day", "w": "week", "wk": "week", "mo": "month", "mth": "month", "y": "year", "yr": "year"},
    **{"kilometre": "km", "kilometer": "km", "metre": "m", "meter": "m"},
    **{"mi": "mile", "foot": "ft", "feet": "ft", "yd": "yard"},
}
# Leap years make the same day a year before differ from one year by up to this much.
_LEAP = 0.9 / 365


def years_in_a(unit: str) -> float | None:
    return _YEARS.get(_unit(unit))


def _unit(text: str) -> str:
    word = text.casefold().removesuffix("s") or "s"
    return _SPELLINGS.get(word, word)


def filters_of(brief: Brief, opened: OpenLibrary, quantity: Attribute) -> tuple[Filter, ...]:
    library, lists = opened.library, defaultdict[tuple[str, str], list[str]](list)
    for entry in brief.where:
        sign, value = _RELATION.findall(entry.value)[0]
        lists[library.column(entry.name).attribute.name, _PROLOG[sign or None]].append(value)
    wheres = (
        each for (name, how), values in lists.items() for each in _where(opened, library.column(name), how, values)
    )
    sames = (_of_the_target(library, each.name, quantity, "--same") for each in brief.same)
    found = [
        *wheres,
        *(Same(atom(f"same {each.name}"), each) for each in sames),
        *(_within(each, brief, opened, quantity) for each in brief.within),
    ]
    return tuple({each.name: each for each in found}.values())


def _of_the_target(library: Library, name: str, quantity: Attribute, flag: str) -> Attribute:
    attribute = library.column(name).attribute
    if attribute.iri in (quantity.iri, *library.repeats.get(quantity.iri, ())):
        raise LikewiseError(f"{flag} cannot compare {attribute.name}: that of the target is what is to be estimated.")
    return attribute


def _where(opened: OpenLibrary, column: Column, relation: str, texts: list[str]) -> Iterator[Filter]:
    """Several values that an attribute may have make one filter. A grade may be compared by its order."""
    attribute, is_a_list = column.attribute, relation in ("in", "not in")
    words = {"in": "is", "not in": "is not", "=<": "is at most", ">=": "is at least", "<": "is below", ">": "is above"}
    if attribute.kind == "date":
        words |= {"=<": "is no later than", ">=": "is no earlier than", "<": "is before", ">": "is after"}
    for own in [texts] if is_a_list else [[each] for each in texts]:
        name = atom(f"{attribute.name} {words[relation]} {' or '.join(own)}")
        if attribute.kind == "date":
            periods = [period_of(each, column, opened, "--where") for each in own]
            how, end = {"=<": ("<", 1), ">": (">=", 1)}.get(relation, (relation, 0))
            yield (
                During(name, attribute, how, tuple(periods))
                if is_a_list
                else Where(name, attribute, how, (periods[0][end],))
            )
        elif attribute.numeric:
            yield Where(name, attribute, relation, tuple(_number(opened, attribute, each) for each in own))
        elif is_a_list:
            yield Where(name, attribute, relation, tuple(label for each in own for label in _labels(column, each)))
        elif order := opened.library.authored.enriched(Table(len(column.values), (column,))).columns[0].attribute.order:
            ranks = {folded(grade): rank for rank, grade in enumerate(order)}
            if (limit := ranks.get(folded(own[0]))) is None:
                raise unknown_name(f"grade of {attribute.name}", own[0], order)
            passing = (each for each in column.labels if folded(each) in ranks)
            yield Where(name, attribute, "in", tuple(e for e in passing if _ORDERS[relation](ranks[folded(e)], limit)))
        else:
            raise LikewiseError(f"{attribute.name} has no order, so --where can only test it with = or !=.")


def _number(opened: OpenLibrary, attribute: Attribute, text: str) -> float:
    if not isinstance(value := opened.cell(attribute.name, text), float):
        raise LikewiseError(f'"{text}" is not a value of {attribute.name}.')
    return value


def _labels(column: Column, text: str) -> list[str]:
    """Return the value that a text names; or those that it lists, if no value is spelt so."""
    known = {atom(label): label for label in column.labels}
    names = [text] if atom(text) in known else re.split("[,|]", text)
    if unknown := [name for name in names if atom(name) not in known]:
        raise unknown_name(column.attribute.name, unknown[0].strip(), column.labels)
    return [known[atom(name)] for name in names]


def _within(entry: Entry, brief: Brief, opened: OpenLibrary, quantity: Attribute) -> Filter:
    library, text, measure = opened.library, entry.value, _MEASURE.fullmatch(entry.value)
    reach = partial(typed_number, "reach of --within", beside=quantity)
    size, unit = (reach(measure[1]), _unit(measure[2])) if measure else (0.0, "")
    spelt = f"within {f'{measure[1]} {measure[2]}' if measure else text}"
    if not entry.name and unit in _KILOMETRES:
        table = library.authored.with_roles(library.table)
        if (found := coordinates_in(table)) is None:
            raise LikewiseError(
                f"--within {text} needs the cases' coordinates. Call their columns latitude and longitude, "
                "or name them in an ontology as lw:Latitude and lw:Longitude."
            )
        latitude, longitude = (table.columns[at].attribute for at in found)
        return Near(atom(spelt), latitude, longitude, size * _KILOMETRES[unit])
    if not entry.name and unit not in _YEARS:
        raise LikewiseError(
            f'--within "{text}" is no time or distance. Write it as 12months, 2km or 1mile, or as NAME=20%.'
        )
    name = entry.name or time_column(library, quantity, brief.time, f"--within {text}").attribute.name
    attribute = _of_the_target(library, name, quantity, "--within")
    spelt = atom(f"{name} {spelt}" if entry.name else spelt)
    if not attribute.numeric:
        raise LikewiseError(f"{attribute.name} is not a number or a date. To keep to its value, give --same.")
    if unit in _YEARS and (attribute.kind == "date" or not entry.name):
        return Within(spelt, attribute, round(size * _YEARS[unit] + _LEAP, 6))
    if share := re.fullmatch(r"(\d{1,9}(?:[.,]\d+)?) ?%", text) if attribute.unit != "%" else None:
        return Within(spelt, attribute, reach(share[1]) / 100, share=True)
    if attribute.kind == "date":
        raise LikewiseError(f'--within "{text}" is no length of time. Write it as 90days, 12months or 2years.')
    return Within(spelt, attribute, abs(size if unit in _YEARS else _number(opened, attribute, text)))


def require_enough(cases: CaseBase, question: Question, of_one: bool = False) -> None:
    """Refuse a question whose date and filters leave too few cases. Those `of_one` target also need its values."""
    for each in relative(question.filters) if of_one else ():
        if lacking := [attribute.name for attribute in each.needs if attribute.name not in question.target.cells]:
            remedy = "Give it" + ", or --as-of" * (each.attribute.kind == "date")
            raise LikewiseError(f'The filter "{each.name}" needs the target\'s {" and ".join(lacking)}. {remedy}.')
    if (question.timing or question.filters) and not question.decisions.only_pinned:
        _require_some_left(cases.tallies(question), question.quantity)
        if of_one and question.filters and cases.library.columns_named(question.quantity.name):
            _require_some_left(cases.tallies(question, vetted=True), question.quantity)


def _require_some_left(tallies: Sequence[Tally], quantity: Attribute) -> None:
    steps = ", then ".join(f'"{each.condition}" removed {each.removed:,}' for each in tallies if each.removed)
    if steps and (left := tallies[-1].left) < FEWEST_CASES:
        raise LikewiseError(
            f"Too few cases pass. Of the {tallies[0].removed + tallies[0].left:,} that have {quantity.name}, {steps}. "
            f"That leaves {left}, and an estimate needs {FEWEST_CASES}. Loosen one of these."
        )
