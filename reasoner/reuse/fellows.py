"""Analogs that need no matching or adjusting, since they share with the target what fixes the value."""

from collections.abc import Callable, Mapping

from likewise.kb.table import Ints
from likewise.reasoner.prolog.terms import Term
from likewise.reasoner.proof.analogs import Analog, CaseName
from likewise.reasoner.retrieve.screen import Screen


def fellows(
    rows: Ints,
    values: Mapping[int, float],
    reason: Term,
    wanted: int,
    screen: Screen,
    name_of: Callable[[int], CaseName],
) -> list[Analog]:
    """Return the pinned cases, and then the first of `rows` that may be used, all with one weight."""
    sharing = set(rows.tolist())
    chosen = list(dict.fromkeys([*screen.pinned, *rows[screen.admitted(rows, wanted)].tolist()]))
    chosen = chosen[: max(wanted, len(screen.pinned))]
    return [
        Analog(
            **name_of(row)._asdict(),
            weight=1 / len(chosen),
            value=values[row],
            adjusted=values[row],
            adjustments=(),
            grounds=(Term("pinned"),) * (row in screen.pinned) + (reason,) * (row in sharing),
            support=float(row in sharing),
        )
        for row in chosen
    ]
