"""Drafting an ontology from a library, for its author to correct."""

import json
import re
from collections.abc import Iterator

import numpy as np

from likewise.kb.display import counted, printable, shown
from likewise.kb.library import Library
from likewise.kb.names import local_name
from likewise.kb.table import Attribute, Column
from likewise.ontologies.vocabulary import DATA, PREFIXES, TYPE
from likewise.reasoner.carve.carving import Carving

_CLASSES = {
    "quantity": "lw:Quantity",
    "date": "lw:Date",
    "category": "lw:Category",
    "text": "lw:Text",
    "link": "lw:Attribute",
}
_GUIDE = """
# A draft. Correct what was misread, and uncomment and edit what you know to be true.
# Names match columns whatever their letter case. Check the file with `likewise ontology check`,
# and use it with --ontology. Further things that you can state:
#
#   data:Sedan skos:broader data:Car .       # a taxonomy: siblings match better than strangers
#   data:model lw:determines data:power .    # the same model means the same power
#   data:price lw:comparedWithin data:town . # a context: analogs from the same one are preferred
#   data:price lw:neverUses data:tax .       # for one quantity; or, for all: data:race a lw:NeverUsed .
#   data:share lw:maximum 100 .              # the greatest possible value; lw:minimum is the least
#   data:price a lw:Trusted .                # every recorded value is real, however odd
#   [] a lw:Landmark ; lw:quantity data:age ; lw:value 18 ; rdfs:label "adulthood" .
"""


def _name(attribute: Attribute) -> str:
    if not attribute.iri.startswith(DATA):
        return f"<{attribute.iri}>"
    return "data:" + re.sub(
        r"\W",
        lambda found: "".join(f"%{byte:02X}" for byte in found[0].encode()),
        local_name(attribute.iri).replace(" ", "_"),
    )


def _text(text: str) -> str:
    return json.dumps(text, ensure_ascii=False)


def draft(library: Library, carving: Carving) -> str:
    prefixes = "".join(f"@prefix {name}: <{PREFIXES[name]}> .\n" for name in ("data", "lw", "rdfs", "skos"))
    columns = (c for c in library.table if not c.attribute.flag and c.attribute.iri != TYPE)
    return (
        prefixes
        + _GUIDE
        + "".join("\n" + "\n".join(map(printable, _entry(column, library, carving))) + "\n" for column in columns)
    )


def _entry(column: Column, library: Library, carving: Carving) -> Iterator[str]:
    attribute, name, known = column.attribute, _name(column.attribute), column.values[column.known]
    unit = f" ; lw:unit {_text(attribute.unit)}" if attribute.unit else ""
    if attribute.numeric and len(known):
        least, most = (shown(attribute, float(end), unit=False) for end in (known.min(), known.max()))
        yield f"# {counted(len(known), 'value')}, from {least} to {most}."
    else:
        yield f"# {counted(len(known), 'value')}, {len(column.labels):,} different."
    yield f"{name} a {_CLASSES[attribute.kind]}{unit} ."
    if attribute.kind == "quantity" and not attribute.unit:
        yield f'# {name} lw:unit "…" .'
    if scale := library.authored.ratings.get(attribute.iri):
        ranked = sorted(column.labels, key=lambda label: scale.rank(label) or 0)
        yield f"# {name} lw:order {_text(' < '.join(ranked))} .  # as its words show"
    elif attribute.kind == "category" and 2 < len(column.labels) <= 12:
        yield f"# {name} lw:order {_text(' < '.join(column.labels))} .  # if they have an order, put them in it"
    for carved in (
        each
        for each in carving.partitions
        if each.quantity == attribute and len(each.context.rows) == len(column.values)
    ):
        parts = [
            str(part)
            for pair in zip(
                carved.partition.names, (*map(np.format_float_positional, carved.partition.cuts), ""), strict=True
            )
            for part in pair
        ]
        yield f"# {name} lw:levels {_text(' < '.join(part.rstrip('.') for part in parts if part))} ."
        break
    for qprop in [each for each in carving.qprops_of(attribute) if each.strength and not each.qualifier][:4]:
        predicate = "lw:qprop" if qprop.rises else "lw:qprop-"
        yield f"# {name} {predicate} {_name(qprop.influence)} .  # seen in the cases: strength {qprop.strength:.2f}"
