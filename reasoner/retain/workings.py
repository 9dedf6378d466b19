"""Arrays and small records as JSON literals, for the parts of a model that nobody would query number by number."""

import json
from dataclasses import fields, is_dataclass
from math import isfinite
from typing import Any

import numpy as np

from likewise.kb.table import Attribute
from likewise.kb.terms import Literal, Quad, node
from likewise.ontologies.vocabulary import RDF
from likewise.reasoner.curves.curves import Curves
from likewise.reasoner.curves.laws import Form, Law
from likewise.reasoner.retrieve.paths import Paths
from likewise.reasoner.reuse.calibration import Calibration
from likewise.reasoner.reuse.link_weights import LinkWeights
from likewise.reasoner.similarity.dates import Facet
from likewise.reasoner.vet.zeros import ZeroClass

# Reading builds these and nothing else, so a folder cannot make it run code.
_RECORDS: dict[str, Any] = {
    each.__name__: each for each in (Attribute, Calibration, Curves, Facet, Form, Law, LinkWeights, Paths, ZeroClass)
}
_ARRAYS = {"b": bool, "i": np.intp, "f": float}


def state_json(subject: str, predicate: str, value: object) -> Quad:
    text = json.dumps(_plain(value), separators=(",", ":"), allow_nan=False)
    return Quad(node(subject), node(predicate), Literal(text, datatype=node(RDF + "JSON")))


def read_json(literal: Literal) -> Any:
    """Return what `state_json` was given, with tuples for its lists."""
    return _restored(json.loads(literal.value))


def _plain(value: Any) -> Any:
    if isinstance(value, np.ndarray):
        flat = value.ravel().tolist()
        return {
            "array": value.dtype.kind,
            "shape": value.shape,
            "of": flat if np.isfinite(value).all() else list(map(str, flat)),
        }
    if (kind := type(value).__name__) in _RECORDS:
        names = [each.name for each in fields(value)] if is_dataclass(value) else value._fields
        return {"record": kind, "of": {name: _plain(getattr(value, name)) for name in names}}
    if isinstance(value, dict):
        return {"pairs": [_plain(pair) for pair in value.items()]}
    if isinstance(value, list | tuple):
        return list(map(_plain, value))
    if isinstance(value, float) and not isfinite(value):
        return {"number": str(float(value))}
    return value.item() if isinstance(value, np.generic) else value


def _restored(value: Any) -> Any:
    match value:
        case {"array": kind, "shape": shape, "of": flat}:
            return np.array(flat, _ARRAYS[kind]).reshape(shape)
        case {"record": kind, "of": parts}:
            return _RECORDS[kind](**{name: _restored(part) for name, part in parts.items()})
        case {"pairs": pairs}:
            return dict(map(_restored, pairs))
        case {"number": text}:
            return float(text)
        case list():
            return tuple(map(_restored, value))
    return value
