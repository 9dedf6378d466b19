"""The estimate that a form asks for."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from likewise.brief.entries import Entry
from likewise.brief.indexes import read_index
from likewise.kb.errors import LikewiseError, checked, unknown_name
from likewise.kb.read.typed import typed_number, typed_share
from likewise.knowledge_base import KnowledgeBase
from likewise.reasoner.estimate import Estimate
from likewise.reasoner.proof.price_index import PriceIndex
from likewise.reasoner.strategies import keywords_for, strategy_class
from likewise.reasoner.strategies.anchoring.bidding import with_bid
from likewise.reasoner.strategies.settings import settings_of
from likewise.web.pages.address import Address

# How a filter may compare an attribute: with a value, and then with the target.
RELATIONS = {"": "is", "!=": "is not", "<=": "is at most", ">=": "is at least", "<": "is below", ">": "is above"}
TO_THE_TARGET = {"same": "is the target's", "within": "is near the target's, by"}
LEVELS = {"0.5": "50%", "0.8": "80%", "": "90%", "0.95": "95%"}


def is_blank(form: Address) -> bool:
    return "case" not in form and not form.under("given")


def level_of(form: Address) -> float:
    return typed_share("range", form["level"] or 0.9)


def estimate_of(kb: KnowledgeBase, library: str, quantity: str, form: Address) -> Estimate:
    if is_blank(form):
        raise LikewiseError("Say something of the case, or name a known one.")
    about: dict[str, Any] = {"case": form["case"]} if "case" in form else {"given": form.under("given")}
    found = kb.estimate(quantity, **about, library=library, **keywords_of(form), **_decisions(form))
    return with_bid(found.with_title(form["title"] or None), form["cost_high"] or None, form["cost_low"] or None)


def with_what_if(estimate: Estimate, form: Address, terms: Mapping[str, str] = {}) -> Estimate:
    """Add the form's what-if. It names each term as the formula does, or by a key of `terms`."""
    rows = (row for row in form.rows("what_if").values() if row.keys() >= {"term", "value"})
    supposed = {terms.get(row["term"], row["term"]): row["value"] for row in rows}
    return estimate.what_if(supposed).estimate if supposed else estimate


def keywords_of(form: Address) -> dict[str, Any]:
    """Return what a form says that could hold of many estimates: the strategy, the range, time, filters and rates."""
    analogs, strategy = typed_number("number of analogs", form["analogs"] or None), form["strategy"] or "default"
    settings = form.under(strategy).items()
    known = settings_of(strategy_class(strategy))
    return {
        "level": level_of(form),
        "analogs": None if analogs is None else checked("number of analogs", analogs, 1, whole=True),
        "keep": form.all("keep"),
        "index": _index(form["index"]) if "index" in form else None,
        "rate": _figures(form, "rate"),
        **filters_of(form),
        **keywords_for(strategy, {name: value for name, value in settings if name in known}),
        **form.chosen("as_of", "time", "base_year"),
    }


def filters_of(form: Address) -> dict[str, list[Entry]]:
    near = [Entry("", form[name]) for name in ("within_time", "within_distance") if name in form]
    filters: dict[str, list[Entry]] = {"within": near, "same": [], "where": []}
    for row in (each for each in form.rows("filter").values() if "attribute" in each):
        name, relation, value = row["attribute"], row.get("relation", ""), row.get("value", "")
        if relation not in RELATIONS | TO_THE_TARGET:
            raise unknown_name("comparison", relation, [*RELATIONS, *TO_THE_TARGET])
        if relation != "same" and not value:
            raise LikewiseError(f"The filter on {name} has no value yet. Give it one, or remove it.")
        keyword = relation if relation in TO_THE_TARGET else "where"
        filters[keyword].append(Entry(name, relation + value if keyword == "where" else value * (keyword == "within")))
    return filters


def _figures(form: Address, kind: str) -> list[Entry]:
    return [Entry(name, value, form[f"remark.{kind}.{name}"] or None) for name, value in form.under(kind).items()]


def _decisions(form: Address) -> dict[str, Any]:
    def of_cases(kind: str) -> list[Entry]:
        return [Entry(case, "", form[f"remark.{kind}.{case}"] or None) for case in form.all(kind)]

    figures = {kind: _figures(form, kind) for kind in ("weight", "adjust")}
    return {"use" if "only_pinned" in form else "pin": of_cases("pin"), "drop": of_cases("drop"), **figures}


def _index(text: str) -> PriceIndex:
    """Read an index that was pasted from a spreadsheet, as its file would be."""
    with TemporaryDirectory() as folder:
        (file := Path(folder, "index.csv")).write_text(text, "utf-8")
        try:
            return replace(read_index(file), source="the table that was given")
        except LikewiseError as error:
            raise LikewiseError(str(error).replace(str(file), "Your own index")) from None
