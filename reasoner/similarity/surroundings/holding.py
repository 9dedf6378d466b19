"""Which links only hold a case's parts, and which are relations between them.

A microtheory holds its entities without any link. So `(bites dog man)` in one is a relation, though the library may
have taken the man for a part of the dog.
"""

import numpy as np
from numpy.typing import NDArray

from likewise.kb.library import Library
from likewise.kb.structure import Expression


def holding_links(library: Library, whole: int) -> set[Expression]:
    """Return the facts that only hold a case's parts. A microtheory has none."""
    structure, names = library.structure, library.names
    held = ((*structure.holders[part], part) for part in structure.parts.get(whole, ()))
    links: set[Expression] = {(role, names[holder], names[part]) for holder, role, part in held}
    return links if links.issubset(structure.facts.get(whole, ())) else set()


def role_names(library: Library) -> NDArray[np.str_]:
    """Return the link that holds each row: none for a whole, and `parts` for a microtheory's entities."""
    structure, roles = library.structure, [""] * library.table.size
    for whole, parts in structure.parts.items():
        linked = bool(holding_links(library, whole))
        for part in parts:
            roles[part] = structure.holders[part][1] if linked else "parts"
    return np.array(roles)
