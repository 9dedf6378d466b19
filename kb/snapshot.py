"""A library's statements as the parts of a cached file: JSON, N-Quads and bare arrays, which can hold no code."""

import json
from collections.abc import Iterator

import numpy as np
import pyoxigraph as ox

from likewise.kb.cache import Parts
from likewise.kb.columnar import DATATYPES, DOUBLE, Columnar, Literals

_DOUBLES = "<f8"


def snapshot_of(statements: Columnar) -> Iterator[tuple[str, bytes | str]]:
    yield "predicates.json", json.dumps(list(statements.columns))
    yield "subjects.json", json.dumps(statements.subjects)
    yield "rest.nq", ox.serialize(statements.rest, format=ox.RdfFormat.N_QUADS) or b""
    for at, literals in enumerate(statements.columns.values()):
        yield f"{at}/values", literals.values.astype(_DOUBLES).tobytes()
        yield f"{at}/datatypes", literals.datatypes.tobytes()
        yield f"{at}/texts.json", json.dumps(literals.texts)


def statements_in(snapshot: Parts) -> Columnar:
    subjects, predicates = (json.loads(snapshot(f"{name}.json")) for name in ("subjects", "predicates"))
    columns = {each: _column(snapshot, at, len(subjects)) for at, each in enumerate(predicates)}
    return Columnar(subjects, columns, list(ox.parse(snapshot("rest.nq"), ox.RdfFormat.N_QUADS, lenient=True)))


def _column(snapshot: Parts, at: int, size: int) -> Literals:
    values = np.frombuffer(snapshot(f"{at}/values"), _DOUBLES).reshape(size)
    datatypes = np.frombuffer(snapshot(f"{at}/datatypes"), np.int8).reshape(size)
    texts = json.loads(snapshot(f"{at}/texts.json"))
    if not (values[datatypes != DOUBLE] < len(texts)).all() or datatypes.max() >= len(DATATYPES):
        raise ValueError("The column names texts or datatypes that it lacks.")
    return Literals(values, datatypes, texts)
