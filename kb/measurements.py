"""Measurement nodes, such as `[ :value 8.9e6 ; :year 2021 ]`, as plain values of their subject."""

from collections import Counter, defaultdict
from collections.abc import Mapping
from typing import NamedTuple

from likewise.kb.errors import LikewiseError
from likewise.kb.names import folded, local_name
from likewise.kb.read.units import converted, unit_named
from likewise.kb.terms import Literal, NamedNode, Pairs, number_in
from likewise.ontologies.vocabulary import DATA

_VALUE = {"value", "numericvalue", "hasvalue", "amount", "hasnumericalvalue", "quantityamount"}
_WHEN = {"year", "date", "time", "pointintime", "asof", "refperiod", "resulttime"}
_UNIT = {"unit", "units", "hasunit", "unitcode", "unittext", "currency", "quantityunit"}


class Flattened(NamedTuple):
    """The statements without their measurement nodes, and the unit of each property that had them."""

    said: dict[str, Pairs]
    units: dict[str, str | None]
    notes: dict[str, str]


def flatten_measurements(said: Mapping[str, Pairs], stated: Mapping[str, Pairs]) -> Flattened:
    """Give each subject its latest measurement, in the unit that most measurements have.

    Only what is `stated` of a node can make it more than a measurement.
    """
    roles = {predicate: folded(local_name(predicate)).replace(" ", "") for predicate in said}
    values = {
        s: number
        for p, role in roles.items()
        if role in _VALUE
        for s, o in said[p]
        if isinstance(o, Literal) and (number := number_in(o)) is not None
    }
    if not values:
        return Flattened(dict(said), {}, {})
    details = _VALUE | _WHEN | _UNIT | {"type", "label", "comment", "source"}
    richer = {
        subject for predicate, role in roles.items() if role not in details for subject, _ in stated.get(predicate, ())
    }
    times = {
        s: number_in(o) or 0 for p, role in roles.items() if role in _WHEN for s, o in said[p] if isinstance(o, Literal)
    }
    units = {s: unit_named(o.value) for p, role in roles.items() if role in _UNIT for s, o in said[p]}
    flat, commonest, notes, absorbed = dict(said), {}, {}, set[str]()
    for predicate, pairs in said.items():
        nodes = [(subject, o.value) for subject, o in pairs if isinstance(o, NamedNode)]
        measured = [(subject, each) for subject, each in nodes if each in values and each not in richer]
        # Records in a JSON list are parts, whatever their keys are called.
        if 2 * len(measured) <= len(nodes) or predicate.startswith(DATA):
            continue
        uses = Counter(units[each] for _, each in measured if each in units)
        commonest[predicate] = unit = min(uses, key=lambda unit: (-uses[unit], unit), default=None)
        latest: dict[str, float] = defaultdict(lambda: float("-inf"))
        for subject, each in measured:
            latest[subject] = max(latest[subject], times.get(each, 0))
        flat[predicate] = [pair for pair in pairs if isinstance(pair[1], Literal)]
        for subject, each in (pair for pair in measured if times.get(pair[1], 0) == latest[pair[0]]):
            try:
                flat[predicate].append(
                    (
                        subject,
                        Literal(converted(values[each], units[each], unit) if unit and each in units else values[each]),
                    )
                )
            except LikewiseError:
                notes[predicate] = f"values in {units[each]} cannot be converted to {unit}, and are taken as unknown"
        absorbed.update(each for _, each in nodes)
    return Flattened(
        {p: [pair for pair in pairs if pair[0] not in absorbed] for p, pairs in flat.items()}, commonest, notes
    )
