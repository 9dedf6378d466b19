"""Geometric figures: outlines in a pose, how they lie to each other, and what turns one into another."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import compress
from numbers import Real
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from likewise.kb.errors import LikewiseError

Points = NDArray[np.complex128]

RELATIONS = ("inside", "above", "left-of")
MOST_CORNERS = 360
# Lengths closer than this share of a shape's radius count as equal.
_SLACK = 0.005


class Turn(NamedTuple):
    """Mirror left to right if `mirrored`, then rotate anticlockwise."""

    mirrored: bool
    degrees: float

    def after(self, first: "Turn") -> "Turn":
        return Turn(self.mirrored != first.mirrored, self.degrees + first.degrees * (-1 if self.mirrored else 1))

    def undone(self) -> "Turn":
        return self if self.mirrored else Turn(False, -self.degrees)

    def rounded(self) -> "Turn":
        """To a whole degree in −179…180. Rounding twice keeps a float's last bits from deciding a half."""
        return Turn(self.mirrored, 180 - (180 - round(round(self.degrees, 6))) % 360)

    def of(self, points: Points) -> Points:
        turned: Points = (-points.conj() if self.mirrored else points) * np.exp(1j * np.radians(self.degrees))
        return turned


def _is_number(value: Any) -> bool:
    numeric = isinstance(value, Real) and not isinstance(value, bool)
    return numeric and bool(abs(value) < 1e12)


@dataclass(frozen=True, eq=False)
class Outline:
    """A closed outline, centred on the mean of its corners, with the farthest at distance 1.

    >>> len(SHAPES["square"].symmetries), len(Outline.of("wedge", [(0, 0), (3, 0), (0, 1)]).symmetries)
    (8, 1)
    """

    name: str
    corners: Points

    @classmethod
    def of(cls, name: str, corners: Sequence[Sequence[float]]) -> Self:
        """Make a shape from its corners, in order around the outline."""
        listed = corners if isinstance(corners, list | tuple) else ()
        if all(isinstance(each, list | tuple) and len(each) == 2 and all(map(_is_number, each)) for each in listed):
            points = np.array([complex(*corner) for corner in listed])
            points = points[points != np.roll(points, 1)]
            if 3 <= len(points) <= MOST_CORNERS:
                centred = points - points.mean()
                return cls(name, centred / np.abs(centred).max())
        raise LikewiseError(f'The shape "{name}" is no outline. List 3 to {MOST_CORNERS} corners, each as [x, y].')

    @cached_property
    def symmetries(self) -> list[Turn]:
        """The turns that leave the outline as it was."""
        far, found = int(np.abs(self.corners).argmax()), []
        for mirrored in (False, True):
            # A mirror image runs through the corners the other way round.
            image = Turn(mirrored, 0).of(self.corners)[:: -1 if mirrored else 1]
            for shift in range(len(image)):
                shifted = np.roll(image, shift)
                degrees = float(np.angle(self.corners[far] * shifted[far].conj(), deg=True))
                if np.abs(Turn(False, degrees).of(shifted) - self.corners).max() < _SLACK:
                    found.append(Turn(mirrored, degrees))
        return found


def _regular(sides: int) -> list[tuple[float, float]]:
    """A regular polygon that rests on a side."""
    return [(np.sin(angle), -np.cos(angle)) for angle in (2 * np.arange(sides) + 1) * np.pi / sides]


_ARM = [(3, -1), (3, 1), (1, 1)]
_OUTLINES: Mapping[str, Sequence[Sequence[float]]] = {
    "circle": _regular(360),  # Turns are compared to the degree, so every one of them fits it.
    "triangle": _regular(3),
    "square": _regular(4),
    "pentagon": _regular(5),
    "hexagon": _regular(6),
    "rectangle": [(-2, -1), (2, -1), (2, 1), (-2, 1)],
    "cross": [(z.real, z.imag) for z in (complex(*corner) * 1j**arm for arm in range(4) for corner in _ARM)],
    "arrow": [(0, 3), (-2, 1), (-1, 1), (-1, -3), (1, -3), (1, 1), (2, 1)],
    "T": [(-3, 3), (-3, 1), (-1, 1), (-1, -3), (1, -3), (1, 1), (3, 1), (3, 3)],
    "L": [(0, 0), (3, 0), (3, 1), (1, 1), (1, 5), (0, 5)],
    "Z": [(-3, 3), (-3, 1), (-1, 1), (-1, -3), (3, -3), (3, -1), (1, -1), (1, 3)],
}
SHAPES = {name: Outline.of(name, corners) for name, corners in _OUTLINES.items()}


@dataclass(frozen=True, eq=False)
class FigureObject:
    """A shape in a pose.

    Parameters
    ----------
    x, y : float
        Its centre; y grows upwards.
    size : float
        The diameter of the circle about its centre that just holds it.
    rotation : float
        Degrees anticlockwise, after mirroring left to right if `reflected`.

    >>> FigureObject(SHAPES["cross"], size=1).relations_to(FigureObject(SHAPES["circle"], size=3))
    ['inside']
    """

    shape: Outline
    x: float = 0.0
    y: float = 0.0
    size: float = 1.0
    rotation: float = 0.0
    reflected: bool = False

    def __post_init__(self) -> None:
        for field in ("x", "y", "size", "rotation"):
            if not _is_number(value := getattr(self, field)):
                raise LikewiseError(f"The {field} is {value!r:.40}. Give a number between −1e12 and 1e12.")
        if self.size < 1e-12:
            raise LikewiseError(f"The size is {self.size}. Give a size above 0.")
        if not isinstance(self.reflected, bool):
            raise LikewiseError(f'"reflected" is {self.reflected!r:.40}. Give true or false.')

    @property
    def pose(self) -> Turn:
        return Turn(self.reflected, self.rotation)

    @cached_property
    def outline(self) -> Points:
        return complex(self.x, self.y) + self.pose.of(self.shape.corners) * self.size / 2

    def turns_into(self, other: "FigureObject") -> frozenset[Turn]:
        """Return every turn that gives this object the look of `other`, which has the same shape."""
        back = self.pose.undone()
        return frozenset(other.pose.after(symmetry).after(back).rounded() for symmetry in self.shape.symmetries)

    def relations_to(self, other: "FigureObject") -> list[str]:
        """Say whether it lies wholly inside, above or left of `other`. The outlines may touch."""
        slack = _SLACK * min(self.size, other.size) / 2
        inside = self.size < other.size and other._encloses(self)
        above = self.outline.imag.min() > other.outline.imag.max() - slack
        left = self.outline.real.max() < other.outline.real.min() + slack
        return list(compress(RELATIONS, (inside, above, left)))

    def _encloses(self, inner: "FigureObject") -> bool:
        # Corners alone would miss a side that cuts across a hollow of this outline.
        along = np.linspace(0, 1, MOST_CORNERS // len(inner.outline), endpoint=False)[:, None]
        points = inner.outline + along * (np.roll(inner.outline, 1) - inner.outline)
        drawn_in = points + _SLACK * (complex(inner.x, inner.y) - points)
        rays = self.outline - drawn_in.reshape(-1, 1)
        windings = np.angle(rays * np.roll(rays, 1, axis=1).conj()).sum(axis=1)
        return bool((np.abs(windings) > np.pi).all())
