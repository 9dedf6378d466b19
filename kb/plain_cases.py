"""Which of a table's statements can make a library as they stand in columns, and which must be looked at one by one."""

from collections.abc import Iterable
from dataclasses import replace
from itertools import chain
from typing import Any

import numpy as np

from likewise.kb.columnar import Columnar
from likewise.kb.entailment.closure import Closure
from likewise.kb.names import SCHEMA
from likewise.kb.terms import NamedNode, Quad
from likewise.ontologies.vocabulary import DATA, LABEL, LW, TYPE


def set_apart(statements: Columnar, further: Iterable[Quad], closure: Closure) -> tuple[Iterable[Quad], Columnar]:
    """Divide statements into those that may bear on each other, and columns whose values stand for themselves alone.

    The former hold one statement of each column too, so that they show every attribute that there is.
    """
    others, axioms = [*statements.rest, *further], closure.axioms
    terms = {end for start, _, value in axioms.triples for end in (start, value) if type(end) is str}
    terms.update(quad.object.value for quad in axioms.statements() if type(quad.object) is NamedNode)
    entangled = terms | _entangled(statements, others, closure)
    is_plain = np.array([iri not in entangled for iri in statements.subjects], bool)
    for has_value in (is_plain.copy(), *(is_plain & each.stated for each in statements.columns.values())):
        is_plain[np.flatnonzero(has_value)[:1]] = False
    plain = statements.take(is_plain)
    under_axioms = [each for each in plain.columns if each in terms] + [TYPE] * bool(terms & {TYPE, LW.Case})
    columns = {predicate: literals for predicate, literals in plain.columns.items() if predicate not in terms}
    return chain(others, statements.take(~is_plain), plain.statements(under_axioms)), replace(plain, columns=columns)


def _entangled(statements: Columnar, others: Iterable[Any], closure: Closure) -> set[Any]:
    """Return the things whose literals may mean more than they say, or be outranked.

    Such a thing has a second value, is a property or a part of an expression, or may be another's measurement.
    """
    found: set[Any] = set(statements.columns)
    for quad in others:
        predicate, value = quad.predicate.value, quad.object
        found.add(predicate)
        if type(value) is NamedNode and not predicate.startswith(DATA):
            found.add(value.value)
        declared = predicate == TYPE and type(value) is NamedNode and value.value.startswith(SCHEMA)
        if declared or predicate == LABEL or predicate in statements.columns:
            found.add(quad.subject.value)
    for predicate, values in closure.entailed.items():
        found.update(() if predicate.startswith(DATA) else values)
    return found
