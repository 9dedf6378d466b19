"""Names for the things that have no label, made from what a graph says of them."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping

from likewise.kb.blanks import is_blank
from likewise.kb.names import folded, local_name
from likewise.kb.terms import DATE_TYPES, Literal, NamedNode, Pairs
from likewise.ontologies.vocabulary import DATA

_MOST_ENDS = 2
# In an IRI a plus often stands for a space, as in a form's fields.
_PLUS_FOR_SPACE = re.compile(r"(?<=\w)\+(?=\w)")


def descriptions(
    things: Iterable[str], data: Mapping[str, Pairs], types: Pairs, labels: Mapping[str, str]
) -> dict[str, str]:
    """Return a label for each of some things that lacks one and whose IRI would not read well.

    A blank node goes by its class, the things that it joins and its date, as in `Census of Bonn, 1987`. No number of
    its own is used, since that may be the one to estimate.
    """
    unlabelled = [iri for iri in things if (is_blank(iri) or not iri.startswith(DATA)) and iri not in labels]
    found = {iri: _PLUS_FOR_SPACE.sub(" ", local_name(iri)) for iri in unlabelled if "+" in iri and not is_blank(iri)}
    found = {iri: name for iri, name in found.items() if name != local_name(iri) and "%2B" not in iri}
    if not (blanks := dict.fromkeys(filter(is_blank, unlabelled))):
        return found

    def name(iri: str) -> str:
        return labels.get(iri) or found.get(iri) or local_name(iri)

    kinds, roles, holders, ends, dates = (defaultdict[str, set[str]](set) for _ in range(5))
    for subject, kind in types:
        if subject in blanks and not is_blank(kind.value):
            kinds[subject].add(name(kind.value))
    for predicate, pairs in data.items():
        for subject, value in pairs:
            if type(value) is NamedNode and value.value in blanks:
                roles[value.value].add(name(predicate))
                holders[value.value].update([] if is_blank(subject) else [name(subject)])
            elif subject in blanks and type(value) is NamedNode and not is_blank(value.value):
                ends[subject].add(name(value.value))
            elif subject in blanks and type(value) is Literal and value.datatype.value in DATE_TYPES:
                dates[subject].add(value.value.partition("T")[0])

    uses = Counter(map(folded, labels.values()))
    for iri in blanks:
        joined = [*sorted(holders[iri]), *sorted(ends[iri] - holders[iri])][:_MOST_ENDS]
        text = min(kinds[iri] or roles[iri] or ["unnamed case"]) + f" of {' and '.join(joined)}" * bool(joined)
        text += "".join(f", {date}" for date in sorted(dates[iri])[:1])
        uses[folded(text)] += 1
        found[iri] = text if (count := uses[folded(text)]) == 1 else f"{text} ({count})"
    return found
