"""The Breakdown page: items that are typed as ranges or estimated by analogy, and the S-curve of their total."""

from itertools import combinations
from typing import Any

from fastapi import Response
from fastapi.responses import RedirectResponse

from likewise.kb.errors import LikewiseError
from likewise.kb.names import folded
from likewise.knowledge_base import KnowledgeBase
from likewise.reasoner.estimate import Estimate
from likewise.reasoner.formulas.syntax import parsed
from likewise.web.bench import delegated
from likewise.web.desk import Desk
from likewise.web.pages import question
from likewise.web.pages.address import Address
from likewise.web.pages.layout import attempted, frame_of, library_of, new_router, page
from likewise.web.pages.reports import report_file, report_in_a_page

router = new_router()

_FIGURES = ("low", "likely", "high")


def _quoted(name: str) -> str:
    if '"' in name and "'" in name:
        raise LikewiseError(f"The name {name} has both kinds of quotation mark. Leave one out.")
    return name if name.isidentifier() else f"'{name}'" if '"' in name else f'"{name}"'


def _names(form: Address) -> dict[str, str]:
    """Return the name of each item and count, by a key that stays when it is renamed."""
    names = {f"#{number}": row.get("name") or f"item {number}" for number, row in form.rows("item").items()}
    counted = (f"#{number}" for number, row in form.rows("item").items() if "times" in row)
    return names | {f"{key} times": f"count of {names[key]}" for key in counted}


def _items(form: Address) -> dict[str, dict[str, str]]:
    """Return the rows, by their names."""
    items, names = dict[str, dict[str, str]](), _names(form)
    for number, row in form.rows("item").items():
        if folded(name := names[f"#{number}"]) in map(folded, items):
            raise LikewiseError(f"Two items are called {name}. Give each a name of its own.")
        if row.keys().isdisjoint((*_FIGURES, "estimate")):
            raise LikewiseError(f"{name} has no figure yet. Give it a likely value, or a low and a high one.")
        items[name] = row
    meant = (key for kind in ("correlation", "what_if") for row in form.rows(kind).values() for key in row.values())
    if any(key.startswith("#") and key not in names for key in meant):
        raise LikewiseError("A correlation or a what-if is about an item that is gone. Change it, or remove it.")
    return items


def _term(desk: Desk, form: Address, name: str, row: dict[str, str]) -> Any:
    """Return an item as `solve` takes it: the estimate that it stands for, or its figures as a range."""
    if "estimate" in row:
        asked = Address(row["estimate"]).changed({"level": form["level"]})
        try:
            return question.estimate_of(desk.kb, asked["library"] or library_of(desk).name, asked["quantity"], asked)
        except LikewiseError as error:
            raise LikewiseError(f"{name}: {error}") from None
    if ("low" in row) != ("high" in row):
        raise LikewiseError(f"{name} has only one end of its range. Give both its low and its high value.")
    return tuple(row[each] for each in _FIGURES if each in row)


def _correlations(form: Address, terms: list[str]) -> dict[Any, Any]:
    """Return those that are stated, over the one that holds for all pairs of items and counts."""
    stated = {frozenset(pair): form["together"] for pair in combinations(terms, 2)} if "together" in form else {}
    names = _names(form)
    # Where only its count is uncertain, that is how an item errs.
    fixed = (number for number, row in form.rows("item").items() if row.keys().isdisjoint(("low", "estimate")))
    names |= {f"#{number}": count for number in fixed if (count := names.get(f"#{number} times"))}
    for row in form.rows("correlation").values():
        if row.keys() < {"one", "other", "size"}:
            raise LikewiseError("A correlation needs two items and a figure from -1 to 1. Finish it, or remove it.")
        stated[frozenset(names.get(row[each], row[each]) for each in ("one", "other"))] = row["size"]
    return {tuple(sorted(pair)): size for pair, size in stated.items()}


def _solved(desk: Desk, form: Address) -> Estimate:
    items = _items(form)
    given, summands = {name: _term(desk, form, name, row) for name, row in items.items()}, []
    for name, row in items.items():
        if "times" in row and "formula" not in form:
            given[count := f"count of {name}"] = row["times"]
            summands.append(f"{_quoted(count)} * {_quoted(name)}")
        else:
            summands.append(_quoted(name))
    if "formula" in form and any("times" in row for row in items.values()):
        raise LikewiseError("With a formula of your own, leave “Times” empty and multiply in the formula.")
    formula = form["formula"] or " + ".join(summands)
    if not parsed(formula)[0]:
        formula = f"{_quoted(form['title'] or 'total')} = {formula}"
    kb = desk.kb if desk.visit.source else KnowledgeBase()
    found = kb.solve(formula, given, question.level_of(form), correlation=_correlations(form, list(given)))
    return question.with_what_if(found, form, _names(form))


@router.get("/breakdown")
@delegated
def breakdown(desk: Desk) -> Response:
    form = Address(desk.visit.query)
    if "add" in form:
        return RedirectResponse(_with_estimate(form).at("/breakdown"), 303)
    opened = library_of(desk) if desk.visit.source and desk.kb.libraries else None
    found, error = attempted(lambda: _solved(desk, form)) if form.rows("item") or "formula" in form else (None, None)
    return page(
        "breakdown",
        (frame := frame_of(desk, opened)),
        error=error,
        estimate=found,
        report=found and report_in_a_page(found, form, frame),
        names=_names(form),
        address_of=Address,
    )


def _with_estimate(form: Address) -> Address:
    """Return the form with the estimate whose own form is in `add`: as the `item` that it names, or a new one."""
    asked, names = Address(form["add"]), _names(form)
    rows = {names[f"#{number}"]: number for number, row in form.rows("item").items() if "estimate" in row}
    if "item" in asked and asked["item"] not in rows:
        raise LikewiseError(
            f"The breakdown in this tab has no estimated item called {asked['item']}. Open the breakdown that has it, "
            "and follow the item's link from there."
        )
    number = rows.get(asked["item"]) or form.next_row("item")
    name = asked["title"] or asked["quantity"].replace("_", " ")
    fields = {"estimate": str(asked.without("upload", "level", "percent", "what_if", "item"))}
    if "item" not in asked:
        fields["name"] = f"{name} {number}" if folded(name) in map(folded, names.values()) else name
    return form.without("add").changed({f"item.{number}.{field}": value for field, value in fields.items()})


@router.get("/breakdown.{kind}")
@delegated
def report(desk: Desk, kind: str) -> Response:
    form = Address(desk.visit.query)
    return report_file(_solved(desk, form), form, kind)
