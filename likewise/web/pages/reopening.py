"""The form that asks a saved estimate's question again. This undoes `question.py`."""

import re
from collections.abc import Iterator
from typing import Any

from likewise.brief.brief import Brief
from likewise.brief.filtering import years_in_a
from likewise.kb.terms import iso_date
from likewise.reasoner.estimate import Estimate
from likewise.reasoner.proof.price_index import PriceIndex
from likewise.reasoner.strategies.settings import settings_of
from likewise.saved import SavedEstimate
from likewise.web.pages.address import Address

Fields = Iterator[tuple[str, Any]]

_CONDITION = re.compile(r"(!=|<=|>=|<|>)?\s*(.*)", re.DOTALL)


def form_of(saved: SavedEstimate, made: Estimate | None) -> Address:
    """Return the form of a saved estimate. Unless it could be `made` again, only its case is known."""
    fields: list[tuple[str, Any]] = [("quantity", saved.quantity), ("title", saved.title), ("case", saved.case)]
    fields += ((f"given.{name}", value) for name, value in saved.given.items())
    if made:
        brief = Brief.of_kept(made.question.brief)
        fields += (*_time(brief), *_filters(brief), *_decisions(brief), *_method(made))
    if saved.outcome_case and not saved.case:
        fields += (("drop", saved.outcome_case), (f"remark.drop.{saved.outcome_case}", "it is this very case"))
    return Address(fields)


def _time(brief: Brief) -> Fields:
    yield from (("as_of", brief.as_of), ("time", brief.time), ("base_year", brief.base_year))
    yield "index", brief.index and _as_pasted(brief.index)


def _as_pasted(index: PriceIndex) -> str:
    dates = (f"{date:.0f}" if index.yearly else iso_date(date) for date in index.dates)
    return "\n".join(["date,index", *(f"{date},{level!r}" for date, level in zip(dates, index.levels, strict=True))])


def _filters(brief: Brief) -> Fields:
    for each in (each for each in brief.within if not each.name):
        yield "within_time" if years_in_a(each.value.strip("0123456789., ")) else "within_distance", each.value
    rows = [(each.name, *_CONDITION.findall(each.value)[0]) for each in brief.where]
    rows += ((each.name, "same", "") for each in brief.same)
    rows += ((each.name, "within", each.value) for each in brief.within if each.name)
    for number, row in enumerate(rows, 1):
        yield from zip((f"filter.{number}.{name}" for name in ("attribute", "relation", "value")), row, strict=True)


def _decisions(brief: Brief) -> Fields:
    for kind, entries in (("pin", brief.use + brief.pin), ("drop", brief.drop)):
        for each in entries:
            yield from ((kind, each.name), (f"remark.{kind}.{each.name}", each.remark))
    yield "only_pinned", 1 if brief.use else None
    for kind, entries in (("weight", brief.weight), ("adjust", brief.adjust), ("rate", brief.rate)):
        for each in entries:
            yield from ((f"{kind}.{each.name}", each.value), (f"remark.{kind}.{each.name}", each.remark))


def _method(made: Estimate) -> Fields:
    question, bid = made.question, made.figures.get("bid", {})
    yield from (("level", f"{made.level:g}"), ("analogs", question.analogs), ("strategy", question.strategy.name))
    yield from (("keep", each) for each in question.keep)
    for name, setting in settings_of(type(question.strategy)).items():
        if (value := getattr(question.strategy, name)) != setting.default:
            yield f"{question.strategy.name}.{name}", value
    yield from (("cost_high", bid.get("too_high")), ("cost_low", bid.get("too_low")))
