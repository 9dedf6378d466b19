"""Reproducing a saved estimate: the whole question as the log keeps it, and whether the answer is still the same.

Questions are kept in the log and not in the graph, since they hold the text of rules, and nothing that a file or an
update can bring in may ever run.
"""

from collections.abc import Mapping
from dataclasses import asdict, dataclass, replace
from importlib.metadata import version
from math import isclose
from typing import Any

import numpy as np

from likewise.kb.given import Given
from likewise.kb.levels import StatedLevel
from likewise.kb.table import Attribute, Column, Table, level_array
from likewise.reasoner.estimate import Estimate
from likewise.reasoner.question import Question, Target
from likewise.reasoner.strategies.settings import settings_of

_FIGURES = ("value", "low", "high")
# Sums may differ by this much between machines and versions of NumPy.
_TOLERANCE = 1e-9


@dataclass(frozen=True)
class Reproduction:
    """A saved estimate, made again from the cases and rules of its time. `KnowledgeBase.reproduce` returns one.

    Attributes
    ----------
    estimate : Estimate
        The new one, with its explanation and reports.
    saved, again : mapping
        The figures that were saved, and the same as they are now worked out.
    change, time, release
        The number and time in the log at which it was saved, and the release of Likewise that saved it.
    """

    name: str
    estimate: Estimate
    saved: Mapping[str, Any]
    again: Mapping[str, Any]
    change: int
    time: str
    release: str

    @property
    def differences(self) -> list[str]:
        """Which of the value, the ends of the range and the analogs are not as they were."""
        found = [name for name in _FIGURES if not _is_same(self.saved[name], self.again[name])]
        analogs = (
            [[each.get(name) for name in ("case", "weight", "adjusted")] for each in side.get("analogs", ())]
            for side in (self.saved, self.again)
        )
        return found if _is_same(*analogs) else [*found, "analogs"]

    @property
    def is_same(self) -> bool:
        """Whether there are no `differences`."""
        return not self.differences


def _is_same(one: Any, other: Any) -> bool:
    if isinstance(one, list) and isinstance(other, list):
        return len(one) == len(other) and all(map(_is_same, one, other))
    if isinstance(one, float) and isinstance(other, float):
        return isclose(one, other, rel_tol=_TOLERANCE)
    return bool(one == other)


def release() -> str:
    return version("likewise")


def settings_in(question: Question) -> dict[str, Any]:
    """Return all of a question but its target, as JSON would hold it."""
    strategy = question.strategy
    return {
        "library": question.library,
        "state": question.state,
        "quantity": question.quantity.name,
        "level": question.level,
        "analogs": question.analogs and int(question.analogs),
        "strategy": strategy.name,
        "settings": {name: getattr(strategy, name) for name in settings_of(type(strategy))},
        "rules": [list(file) for file in question.rules.own_files] if question.rules else [],
        "keep": list(question.keep),
        "brief": question.brief,
        "mean": question.by_mean,
    }


def target_as_kept(target: Target) -> dict[str, Any]:
    """Return a target as JSON would hold it. A new case is kept as it was read, so that no later option matters."""
    if target.iri:
        return {"iri": target.iri}
    return {
        "values": [_column_as_kept(column) for column in target.values],
        "stated_level": target.stated_level and _column_as_kept(target.stated_level),
        "grounds": sorted(target.grounds),
        "given": target.given.to_json(),
        **{
            name: getattr(target, name)
            for name in ("name", "label", "links", "notes", "derived", "classes", "own", "labels")
        },
    }


def _column_as_kept(column: Column) -> dict[str, Any]:
    named = slice(at := int(column.values[0]), at + 1) if column.labels and column.known[0] else slice(0)
    return {
        "attribute": asdict(column.attribute),
        "value": 0.0 if column.labels[named] else float(column.values[0]),
        "labels": column.labels[named],
        "iris": column.iris[named],
        "bounds": None if column.bounds is None else column.bounds.tolist(),
        "levels": column.levels_of(0),
    }


def new_target(kept: Mapping[str, Any]) -> Target:
    """Undo `target_as_kept`, for a case that is not the library's."""
    return Target(
        Table(1, tuple(map(_column, kept["values"]))),
        name=kept["name"],
        label=kept["label"],
        links=tuple(map(tuple, kept["links"])),
        notes=tuple(kept["notes"]),
        grounds=frozenset(map(tuple, kept["grounds"])),
        stated_level=kept["stated_level"] and _column(kept["stated_level"]),
        derived=tuple(kept["derived"]),
        classes=tuple(kept["classes"]),
        own=kept["own"],
        labels=kept["labels"],
        given=Given.from_json(kept["given"]),
    )


def as_given(target: Target) -> Target:
    """Return a new case without what rules derived for it."""
    given = tuple(column for column in target.values if column.attribute.name not in target.derived)
    return replace(target, values=Table(1, given), derived=())


def _column(kept: Mapping[str, Any]) -> Column:
    said: Any = {name: tuple(each) if isinstance(each, list) else each for name, each in kept["attribute"].items()}
    levels = level_array(1, {0: tuple(StatedLevel(*each) for each in kept["levels"])} if kept["levels"] else {})
    bounds = kept["bounds"] and np.array(kept["bounds"])
    labels, iris = tuple(kept["labels"]), tuple(kept["iris"])
    return Column(Attribute(**said), np.array([kept["value"]]), labels, iris, bounds, levels)
