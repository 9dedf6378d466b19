"""Geometric-analogy puzzles, and the JSON in which they are written."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, fields
from pathlib import Path
from typing import Any, Self

from likewise.kb.errors import LikewiseError, unknown_name
from likewise.kb.read import records
from likewise.kb.read.files import File
from likewise.kb.read.sources import naming
from likewise.reasoner.classics.figures import SHAPES, FigureObject, Outline

Figure = Sequence[FigureObject]

MOST_OBJECTS = 10
MOST_CANDIDATES = 30


@dataclass(frozen=True, slots=True)
class Puzzle:
    """Figure `a` is to `b` as `c` is to which of the candidates?"""

    a: Figure
    b: Figure
    c: Figure
    candidates: Mapping[str, Figure]

    def __post_init__(self) -> None:
        if not 0 < len(self.candidates) <= MOST_CANDIDATES:
            raise LikewiseError(f"There are {len(self.candidates)} candidates. Give 1 to {MOST_CANDIDATES}.")
        if (most := max(map(len, (self.a, self.b, self.c, *self.candidates.values())))) > MOST_OBJECTS:
            raise LikewiseError(f"A figure has {most} objects, and the limit is {MOST_OBJECTS}. Leave some out.")

    @classmethod
    def of(cls, document: Any) -> Self:
        """Read {"A": figure, "B": figure, "C": figure, "candidates": {name: figure}, "shapes": {name: corners}}.

        A figure is a list of objects, each with the fields of `FigureObject`. Any "shapes" add to `SHAPES`.
        """
        needed = ("A", "B", "C", "candidates")
        if not isinstance(document, dict) or not all(key in document for key in needed):
            raise LikewiseError('It is no puzzle. Write {"A": […], "B": […], "C": […], "candidates": {"1": […], …}}.')
        outlines, candidates = document.get("shapes", {}), document["candidates"]
        if isinstance(candidates, list):
            candidates = dict(enumerate(candidates, 1))
        if not isinstance(outlines, dict) or not isinstance(candidates, dict):
            raise LikewiseError('"candidates" and "shapes" go by name. Write each as {"name": […], …}.')
        shapes = SHAPES | {name: Outline.of(name, corners) for name, corners in outlines.items()}
        a, b, c = (_figure(f"Figure {name}", document[name], shapes) for name in "ABC")
        return cls(
            a, b, c, {str(name): _figure(f"Candidate {name}", each, shapes) for name, each in candidates.items()}
        )


def read_puzzle(path: str | Path) -> Puzzle:
    with naming(path):
        return Puzzle.of(records.parse(File.at(Path(path)).text(None)))


def _figure(title: str, entries: Any, shapes: Mapping[str, Outline]) -> Figure:
    if not isinstance(entries, list):
        raise LikewiseError(f'{title} is not a list of objects. Write it as [{{"shape": "circle", "size": 2}}, …].')
    objects = []
    for number, entry in enumerate(entries, 1):
        with naming(f"{title}, object {number}"):
            objects.append(_object(entry, shapes))
    return objects


def _object(entry: Any, shapes: Mapping[str, Outline]) -> FigureObject:
    if not isinstance(entry, dict) or not isinstance(entry.get("shape"), str):
        raise LikewiseError('It names no shape. Write it as {"shape": "circle", "size": 2}.')
    known = [field.name for field in fields(FigureObject)]
    if unknown := [key for key in entry if key not in known]:
        raise unknown_name("field", unknown[0], known)
    if entry["shape"] not in shapes:
        raise LikewiseError(f'{unknown_name("shape", entry["shape"], shapes)} Outlines of your own go under "shapes".')
    return FigureObject(shapes[entry["shape"]], **{key: value for key, value in entry.items() if key != "shape"})
