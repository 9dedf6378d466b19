"""Edits to learned assertions, in an update or in an exported file, and the overrides that they amount to."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence, Set
from dataclasses import replace
from math import isclose
from typing import Any, NamedTuple, TypeAlias

from likewise.kb.errors import LikewiseError, unknown_name
from likewise.kb.names import folded, local_name
from likewise.kb.overrides import Override, flaw_in, plain_value
from likewise.kb.terms import Literal, NamedNode
from likewise.ontologies.vocabulary import GENERATED_AT, LEVEL_FUNCTIONS, LW, TYPE

Value: TypeAlias = float | str
# The values of each subject and predicate.
Values: TypeAlias = Mapping[tuple[str, str], Set[Value]]

WHAT_CAN_BE_EDITED = (
    "You can delete or reverse a qprop, change a cut point or a relevance, or change or add a point of a curve."
)
OPPOSITES = {LW.qprop: LW.qprop_minus, LW.qprop_minus: LW.qprop}
# These follow from the cases and the other assertions.
_FIXED = (LW.strength, LW.typical, LW.usualError, LW.outOfLine, LW.damping, LW.cut, LW.value, LW.slope, LW.intercept)
# Some RDF libraries write only seven digits of a number.
_SAME = 1e-6


class Editable(NamedTuple):
    """A learned statement, with the override that would say the same. Without one, it may not be edited.

    Parameters
    ----------
    owners : tuple of str
        The nodes that it belongs to. If one of them is deleted whole, this statement was not edited.
    rank : str
        Where several models have the same curve edited, the edits of the one that ranks highest count.
    """

    subject: str
    predicate: str
    value: Value
    override: Override | None = None
    owners: tuple[str, ...] = ()
    rank: str = ""


def values_in(statements: Iterable[Any]) -> dict[tuple[str, str], set[Value]]:
    found: dict[tuple[str, str], set[Value]] = defaultdict(set)
    for each in statements:
        if isinstance(each.object, NamedNode | Literal):
            value = each.object.value if each.predicate.value == GENERATED_AT else plain_value(each.object)
            found[each.subject.value, each.predicate.value].add(value)
    return dict(found)


def editables(learned: Values) -> list[Editable]:
    """List what an edit of a learned graph could touch."""

    def one(subject: str, predicate: str) -> Any:
        return min(learned.get((subject, predicate), ()), default=None)

    def instances(kind: str) -> list[str]:
        return sorted(subject for (subject, predicate), own in learned.items() if predicate == TYPE and kind in own)

    def of_qprops() -> Iterator[Editable]:
        for qprop in instances(LW.Proportionality):
            quantity, way, influence, context = (
                one(qprop, p) for p in (LW.quantity, LW.predicate, LW.influence, LW.context)
            )
            denial = Override(quantity, LW.denies, way, influence, context)
            yield from (Editable(qprop, p, one(qprop, p), denial) for p in (TYPE, LW.predicate, LW.influence))
            yield from [Editable(quantity, way, influence, denial)] * (context == LW.AllCases)

    def of_cuts() -> Iterator[Editable]:
        terms = {
            term: tuple(one(term, p) for p in (LW.quantity, LW.context))
            for term in instances(LW.ContextualizedValueTerm)
        }
        starts = {(*place, one(term, LW.lowerBound)): one(term, LW.function) for term, place in terms.items()}
        for term, (quantity, context) in terms.items():
            for bound in (LW.lowerBound, LW.upperBound):
                if (cut := one(term, bound)) is not None:
                    level = starts[quantity, context, cut]
                    yield Editable(
                        term, bound, cut, Override(quantity, LW.lowerBound, cut, None, context, level, learned=cut)
                    )

    def of_model(model: str) -> Iterator[Editable]:
        quantity, context = one(model, LW.quantity), one(model, LW.context)
        rank = f"{LW.GeneralModel in learned[model, TYPE]} {one(model, GENERATED_AT)}"
        for dependence in sorted(map(str, learned.get((model, LW.dependence), ()))):
            owners, influence, relevance = (
                (model, dependence),
                one(dependence, LW.influence),
                one(dependence, LW.relevance),
            )
            denial = Override(quantity, LW.denies, LW.Dependence, influence, context)
            yield Editable(dependence, TYPE, LW.Dependence, denial, (model,))
            yield Editable(model, LW.dependence, dependence, denial, (model,))
            yield Editable(dependence, LW.point, "", replace(denial, sets=LW.factor), owners, rank)
            setting = replace(denial, sets=LW.relevance, value=relevance, learned=relevance)
            yield Editable(dependence, LW.relevance, relevance, setting, owners, rank)
            for point in sorted(map(str, learned.get((dependence, LW.point), ()))):
                size = LW.factor if (point, LW.factor) in learned else LW.amount
                setting = replace(
                    denial, sets=size, value=one(point, size), at=one(point, LW.at), learned=one(point, size)
                )
                yield Editable(point, size, setting.value, setting, owners, rank)

    fixed = (Editable(*place, value) for place, own in learned.items() if place[1] in _FIXED for value in own)
    return [*of_qprops(), *of_cuts(), *(each for model in instances(LW.Model) for each in of_model(model)), *fixed]


class Edits(NamedTuple):
    """What edits amount to.

    Parameters
    ----------
    taken : set
        The subjects, predicates and values of the new statements that the overrides stand for.
    refusals : list of str
        Why each edit that can be no override cannot.
    """

    overrides: list[Override]
    taken: set[tuple[str, str, Value]]
    refusals: list[str]


def edits_made(before: Sequence[Editable], now: Values) -> Edits:
    """Compare learned statements with what is there `now`."""
    made: list[tuple[str, Override]] = []
    edits = Edits([], set(), [])
    points = {each.subject: each.override for each in before if each.predicate in (LW.factor, LW.amount)}
    for each in before:
        if any((owner, TYPE) not in now for owner in each.owners):
            continue
        if each.override and each.override.kind == "dependence":
            found = [_denied(each, each.override, now, edits)]
        elif each.override and each.predicate == LW.point:
            added = sorted(map(str, now.get((each.subject, LW.point), set()) - points.keys()))
            found = [_added(each.subject, point, each.override, now, edits) for point in added]
        else:
            found = [_changed(each, now, edits)]
        made += ((each.rank, override) for override in found if override)
    for _, override in made:
        _require_a_place(override, filter(None, points.values()))
    ranks: dict[object, str] = {}
    for rank, override in made:
        ranks[override.topic[:4]] = max(rank, ranks.get(override.topic[:4], ""))
    chosen = [override for rank, override in made if rank == ranks[override.topic[:4]]]
    _require_rising_cuts(before, chosen)
    everywhere = {each.topic[:3] for each in chosen if each.kind == "dependence" and each.context == LW.AllCases}
    telling = (each for each in chosen if each.context == LW.AllCases or each.topic[:3] not in everywhere)
    # A reversal outranks the denial that the same edit also looks like.
    edits.overrides.extend(
        {each.topic: each for each in sorted(telling, key=lambda e: e.sets == LW.predicate)}.values()
    )
    return edits


def _denied(edited: Editable, denial: Override, now: Values, edits: Edits) -> Override | None:
    if edited.value in now.get((edited.subject, edited.predicate), ()):
        return None
    opposite = OPPOSITES.get(str(denial.value), "")
    for subject, predicate, value in (
        (edited.subject, LW.predicate, opposite),
        (denial.quantity, opposite, denial.influence),
    ):
        if value in now.get((subject, predicate), ()):
            edits.taken.add((subject, predicate, str(value)))
            return replace(denial, sets=LW.predicate, value=opposite)
    return denial


def _added(dependence: str, point: str, curve: Override, now: Values, edits: Edits) -> Override:
    """Return the override for a point that the curve did not have."""
    said = {
        predicate: values
        for predicate in (TYPE, LW.at, LW.factor, LW.amount)
        if (values := now.get((point, predicate)))
    }
    sizes = [(predicate, size) for predicate in (LW.factor, LW.amount) for size in said.get(predicate, ())]
    if len(sizes) != 1 or len(said.get(LW.at, ())) != 1:
        raise LikewiseError("A new point of a curve needs one lw:at, and one lw:factor or lw:amount.")
    edits.taken.update(
        [(dependence, LW.point, point), *((point, p, value) for p, values in said.items() for value in values)]
    )
    override = replace(curve, sets=sizes[0][0], value=sizes[0][1], at=min(said[LW.at]))
    if flaw := flaw_in(override):
        raise LikewiseError(f"The new point cannot be set: {flaw}.")
    return override


def _require_a_place(override: Override, points: Iterable[Override]) -> None:
    """A curve over names has points only for those that the cases have, and one over numbers only for numbers."""
    if override.kind == "point":
        known = [each.at for each in points if each.topic[:3] == override.topic[:3]]
        names = [at for at in known if isinstance(at, str)]
        if folded(str(override.at)) not in map(folded, names) and (names or isinstance(override.at, str)):
            raise unknown_name(f"point of the curve of {local_name(override.influence or '')}", str(override.at), names)


def _is_same(one: Value | None, other: Value | None) -> bool:
    numbers = isinstance(one, float) and isinstance(other, float)
    return isclose(one, other, rel_tol=_SAME) if numbers else one == other  # type: ignore[arg-type]


def _changed(edited: Editable, now: Values, edits: Edits) -> Override | None:
    subject, predicate, old, override = edited[:4]
    values, term = now.get((subject, predicate), set()), f"lw:{local_name(predicate)} of {local_name(subject)}"
    if override is None:
        if values and not any(_is_same(old, value) for value in values):
            edits.refusals.append(f"The {term} follows from the cases, and cannot be set.")
        return None
    if not values:
        edits.refusals.append(f"The {term} cannot be deleted. Give it a new value instead.")
        return None
    new = [value for value in values if not _is_same(old, value)]
    moved = [at for at in now.get((subject, LW.at), ()) if not _is_same(at, override.at)]
    if not new and not moved:
        return None
    if new[1:] or moved[1:]:
        raise LikewiseError(f"The {term} is given several new values. Give it one.")
    edits.taken.update([*((subject, predicate, value) for value in new), *((subject, LW.at, at) for at in moved)])
    override = replace(override, value=new[0]) if new else override
    override = replace(override, at=moved[0], learned=None) if moved else override
    if flaw := flaw_in(override):
        raise LikewiseError(f"The {term} cannot be set: {flaw}.")
    return override


def _require_rising_cuts(before: Sequence[Editable], made: Sequence[Override]) -> None:
    def place(cut: Override) -> tuple[str, str, str | None]:
        return cut.quantity, cut.context, cut.function

    cuts = [each for each in made if each.kind == "cut"]
    new = {place(each): each.value for each in cuts}
    starts = {place(e.override): e.value for e in before if e.override and e.override.kind == "cut"} | new
    for cut in cuts:
        name = local_name(cut.quantity)
        if new[place(cut)] != cut.value:
            raise LikewiseError(
                f"One cut point of {name} is given as both {cut.value} and {new[place(cut)]}. Give one."
            )
        medium, high = (starts.get((cut.quantity, cut.context, function)) for function in LEVEL_FUNCTIONS[1:])
        if medium is not None and high is not None and float(medium) >= float(high):
            raise LikewiseError(f"Medium {name} would begin at {medium:g} and High at {high:g}. Keep the cuts rising.")
