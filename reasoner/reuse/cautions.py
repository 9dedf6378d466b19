"""What to beware of in targets, beside the cases that a model knows. Single estimates and batches both ask here."""

from collections.abc import Collection, Sequence
from difflib import get_close_matches

import numpy as np

from likewise.kb.names import folded
from likewise.kb.table import Table
from likewise.reasoner.prolog.terms import Term
from likewise.reasoner.retrieve.known_cases import KnownCases

# A slip of the hand is looked for among so many names.
_NAMES_TRIED = 500


def cautions_on(targets: Table, known: KnownCases, linked: Collection[str] = ()) -> list[tuple[Term, ...]]:
    """Return each target's cautions for values that no known case has.

    A link is followed even to a thing that no known case has, so the relations in `linked` are passed over.
    """
    targets, passed_over = known.described(targets), {*linked, *(facet.attribute.iri for facet in known.facets)}
    found: list[tuple[Term, ...]] = [()] * targets.size
    for theirs, column, (low, high), lone in zip(
        known.cases, targets, known.ranges.tolist(), known.rarities[1], strict=True
    ):
        attribute = theirs.attribute
        if attribute.iri in passed_over or attribute.order:
            continue
        if attribute.numeric:
            for row in np.flatnonzero((column.values < low) | (column.values > high)).tolist():
                found[row] += (Term("outside_range", attribute, column.cell(row), low, high),)
        # Where a link often leads to a thing that no other case has, one more is nothing to warn of.
        elif attribute.kind == "link" and lone:
            continue
        elif names := known.categories.get(attribute.iri):
            seen = set(names)
            for code in np.unique(column.values[column.known]).tolist():
                if folded(label := column.labels[int(code)]) not in seen:
                    near = next(iter(get_close_matches(folded(label), names[:_NAMES_TRIED], 1)), None)
                    for row in np.flatnonzero(column.values == code).tolist():
                        found[row] += (Term("unseen_name", attribute, label, near),)
    return found


def given_away(targets: Table, known: KnownCases, giveaways: Sequence[Term]) -> list[tuple[Term, ...]]:
    """Return, for each target, the `giveaways` whose columns it has and the model uses."""
    used = {column.attribute.iri: column.known for column in known.described(targets)}
    holding = [
        (caution, np.all(having, axis=0))
        for caution in giveaways
        if (having := [used[each.iri] for each in caution.arguments[0] if each.iri in used])
        and 2 * len(having) > len(caution.arguments[0])
    ]
    return [tuple(caution for caution, has in holding if has[row]) for row in range(targets.size)]
