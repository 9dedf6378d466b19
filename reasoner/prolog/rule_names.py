"""Checking that the names in a user's rules name something, since a rule with a misspelt one would never fire."""

from collections.abc import Callable, Iterable, Iterator
from difflib import get_close_matches

from likewise.kb.library import Library
from likewise.kb.table import Attribute, Column
from likewise.reasoner.prolog.rules import Mention, Rules, atom
from likewise.reasoner.prolog.terms import Term

# A value that no case has may be one that is yet to come. It is taken for a slip only if it is this like a known one.
_SLIP = 0.8


def check_names(rules: Rules, library: Library, quantity: Attribute, others: Callable[[], Iterable[str]]) -> list[Term]:
    """Refuse rules that name what is not there, and return cautions for those that may.

    `others` gives the attributes of the other libraries, of which the same file may speak.
    """
    columns = {atom(column.attribute.name): column for column in library.table}
    derived = {each.subject for each in rules.mentioned("derived")}
    for line, kind, name, _ in (*rules.mentioned("quantity"), *rules.mentioned("attribute")):
        known = [*columns, *derived] if kind == "quantity" else list(columns)
        if name not in known and name not in map(atom, others()):
            nearest = get_close_matches(str(name), known, 1)
            remedy = f"Did you mean {nearest[0]}?" if nearest else f"Choose from {', '.join(known[:30])}."
            raise rules.error(line, f"there is no {kind} {name}. {remedy}")
        if kind == "quantity" and name in columns and not columns[name].attribute.numeric:
            raise rules.error(line, f"{name} is not a quantity, so it is never estimated.")
    _check_sort(rules, library, quantity, columns)
    values = (each for each in rules.mentioned("attribute") if each.subject in columns and each.detail is not None)
    cautions = [caution for each in values for caution in _absent(rules, each, columns[each.subject])]
    if named := [each for each in rules.mentioned("case_name") if isinstance(each.subject, str)]:
        cases = {*map(atom, library.names), "target"}
        cautions += (Term("rule_names_no_case", each.line, each.subject) for each in named if each.subject not in cases)
    if atom(quantity.name) not in derived:
        slips = get_close_matches(atom(quantity.name), derived - columns.keys(), 1, _SLIP)
        cautions += (Term("rule_derives_other", name, quantity) for name in slips)
    return cautions


def _check_sort(rules: Rules, library: Library, quantity: Attribute, columns: dict[str, Column]) -> None:
    """Refuse a rule on a quantity of whole cases that reads an attribute of parts, or the reverse."""
    if not library.structure.holders or (own := columns.get(atom(quantity.name))) is None:
        return
    sorts, elsewhere = set(library.is_part[own.known].tolist()), rules.lines_for_others(quantity.name)
    for line, _, name, _ in rules.mentioned("attribute"):
        its = set(library.is_part[columns[name].known].tolist()) if name in columns and line not in elsewhere else set()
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
    labels = list(map(atom, column.labels))
    spellings = {str(value), {0: "no", 1: "yes", "no": "0", "yes": "1"}.get(value)}
    if spellings & set(labels) or (not isinstance(value, str) and str(value) in (each.lstrip("0") for each in labels)):
        return
    nearest = get_close_matches(str(value), labels, 1, _SLIP)
    # Codes such as "zone 4" and "grade b" are meant to differ by one character.
    if nearest and all(word.isalpha() and len(word) > 2 for word in set(str(value).split()) - set(nearest[0].split())):
        raise rules.error(line, f"no case has {name} {value}. Did you mean {nearest[0]}?")
    yield Term("rule_names_no_value", line, column.attribute, str(value))
