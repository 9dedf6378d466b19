"""Checking that the names in a user's rules name something, since a rule with a misspelt one would never fire."""

from collections.abc import Callable, Container, Iterator
from difflib import get_close_matches

from likewise.kb.library import Library
from likewise.kb.names import local_name, public_name
from likewise.kb.table import Attribute, Column
from likewise.reasoner.prolog.rules import Mention, Rules, atom
from likewise.reasoner.prolog.terms import Term

# A value that no case has may be one that is yet to come. It is taken for a slip only if it is this like a known one.
_SLIP = 0.8


def require_names(rules: Rules, library: Library, exists: Callable[[str, str], bool], files: Container[str]) -> None:
    """Refuse rules in some `files` that name what is not there.

    `exists` says whether any library has a class or attribute of a name as it was written, since the same file may
    speak of several.
    """
    attributes = [*(atom(column.attribute.name) for column in library.table), *sorted(rules.derived("value"))]
    names = {
        "quantity": [*attributes, *(each.subject for each in rules.mentioned("derived"))],
        "attribute": [*attributes, *(atom(local_name(each)) for each in library.graph.relations)],
    }
    # A clause that finds its class in its body may give any.
    if all(each.name for each in rules.derivers):
        names["class"] = [*(atom(local_name(each)) for each in library.classes), *sorted(rules.derived("isa"))]
    for kind, known in names.items():
        for line, _, name, _ in (each for each in rules.mentioned(kind) if rules.place(each.line)[0] in files):
            spellings = (written for written, folded in rules.spellings if folded == name)
            if name is not None and name not in known and not any(exists(kind, each) for each in spellings):
                nearest = get_close_matches(str(name), known, 1)
                remedy = f"Did you mean {nearest[0]}?" if nearest else f"Choose from {', '.join(known[:30])}."
                raise rules.error(line, f"there is no {kind} {name}. {remedy if known else 'The cases have none.'}")


def check_names(rules: Rules, library: Library, quantity: Attribute) -> list[Term]:
    """Refuse rules that cannot do what they say of this library, and return cautions for those that may not."""
    columns = {atom(column.attribute.name): column for column in library.table}
    derived = {each.subject for each in rules.mentioned("derived")}
    for line, _, name, _ in rules.mentioned("quantity"):
        if name in columns and not columns[name].attribute.numeric:
            raise rules.error(line, f"{name} is not a quantity, so it is never estimated.")
    _check_sort(rules, library, quantity, columns)
    values = (each for each in rules.mentioned("attribute") if each.subject in columns and each.detail is not None)
    cautions = [caution for each in values for caution in _absent(rules, each, columns[each.subject])]
    named = [(each.line, each.subject) for each in rules.mentioned("case_name") if isinstance(each.subject, str)]
    named += ((each.line, atom(each.case)) for each in rules.derivers if each.case and each.predicate == "value")
    if named:
        cases = {atom(each) for iri in library.iris for each in (public_name(iri), local_name(iri), library.label(iri))}
        absent = ((rules.place(line)[1], name) for line, name in named if name not in cases and name != "target")
        cautions += (Term("rule_names_no_case", *each) for each in absent)
    if atom(quantity.name) not in derived:
        slips = get_close_matches(atom(quantity.name), derived - columns.keys(), 1, _SLIP)
        cautions += (Term("rule_derives_other", name, quantity) for name in slips)
    return cautions


def _check_sort(rules: Rules, library: Library, quantity: Attribute, columns: dict[str, Column]) -> None:
    """Refuse a rule on a quantity of whole cases that reads an attribute of parts, or the reverse."""
    if not library.structure.holders or (own := columns.get(atom(quantity.name))) is None:
        return
    sorts, elsewhere = set(library.is_part[own.known].tolist()), rules.lines_for_others(quantity.name)
    judged = set(filter(rules.judges_by, columns))
    for line, _, name, _ in rules.mentioned("attribute"):
        its = set(library.is_part[columns[name].known].tolist()) if name in judged and line not in elsewhere else set()
        if its and not its & sorts:
            has, lacks = ("parts", "whole cases") if True in its else ("whole cases", "parts")
            remedy = "If the rule is for another quantity, say which with quantity/1."
            raise rules.error(line, f"only {has} have {name}, but {quantity.name} is a quantity of {lacks}. {remedy}")


def _absent(rules: Rules, mention: Mention, column: Column) -> Iterator[Term]:
    line, _, name, value = mention
    if column.attribute.numeric:
        if isinstance(value, str) and value not in ("yes", "no") and not value.replace(".", "", 1).isdecimal():
            example = "a year, such as 2024.5" if column.attribute.kind == "date" else "a number"
            raise rules.error(line, f"{name} is never {value}. Write {example}.")
        return
    labels = list(map(atom, (*column.labels, *map(local_name, column.iris))))
    spellings = {str(value), {0: "no", 1: "yes", "no": "0", "yes": "1"}.get(value)}
    if spellings & set(labels) or (not isinstance(value, str) and str(value) in (each.lstrip("0") for each in labels)):
        return
    nearest = get_close_matches(str(value), labels, 1, _SLIP)
    # Codes such as "zone 4" and "grade b" are meant to differ by one character.
    if nearest and all(word.isalpha() and len(word) > 2 for word in set(str(value).split()) - set(nearest[0].split())):
        raise rules.error(line, f"no case has {name} {value}. Did you mean {nearest[0]}?")
    yield Term("rule_names_no_value", rules.place(line)[1], column.attribute, str(value))
