"""JSON and YAML records. A nested record is a part of the case that holds it."""

import json
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

import yaml

from likewise.kb import limits
from likewise.kb.errors import LikewiseError, LocatedError
from likewise.kb.names import folded


@dataclass(slots=True)
class Entity:
    """One record's own values.

    Parameters
    ----------
    path : str
        Where it lies in its case, such as `/legs/2`; empty for the case itself.
    whole : int, optional
        The position of the entity that holds it, under the key `role`.
    """

    case: int
    path: str
    whole: int | None = None
    role: str = ""
    values: dict[str, Any] = field(default_factory=dict)
    lists: dict[str, list[Any]] = field(default_factory=lambda: defaultdict(list))


def parse(text: str, as_yaml: bool = False) -> Any:
    """Parse JSON or YAML, within the limits of size and nesting."""
    limits.require_within(text.count("{") + text.count("["), limits.NESTED_VALUES, "values")
    limits.require_within(text.count(",") + text.count("\n"), limits.CELLS, "cells")
    document = _parse_yaml(text) if as_yaml else _parse_json(text)
    limits.require_within(_size(document, 0, {}), limits.NESTED_VALUES, "values")
    return document


def _parse_json(text: str) -> Any:
    """Parse one JSON value, or a list of those that follow each other, as in JSON Lines."""
    decoder, values, at = json.JSONDecoder(), [], 0
    try:
        while (at := json.decoder.WHITESPACE.match(text, at).end()) < len(text):  # type: ignore[attr-defined]
            value, at = decoder.raw_decode(text, at)
            values.append(value)
    except json.JSONDecodeError as error:
        where = f"line {error.lineno}, column {error.colno}"
        found = " ".join(text[error.pos : error.pos + 20].split()) or "the end of the file"
        raise LocatedError(
            f'{where}: {error.msg.removesuffix(" at")} at "{found}". JSON has no comments or trailing commas.'
        ) from None
    except (RecursionError, ValueError):
        raise LikewiseError(f"It has a huge number, or more than {limits.NESTING} levels of nesting.") from None
    return values[0] if len(values) == 1 else values


def _parse_yaml(text: str) -> Any:
    try:
        # The base loader leaves every value as text, so NO stays Norway and 01234 a postcode.
        documents = list(yaml.load_all(text, yaml.BaseLoader))
    except yaml.YAMLError as error:
        raise LikewiseError(f"It is not valid YAML: {' '.join(str(error).split())}") from None
    except RecursionError:
        raise LikewiseError(f"It has more than {limits.NESTING} levels of nesting, which is the limit.") from None
    return documents[0] if len(documents) == 1 else documents


def _size(value: Any, depth: int, sizes: dict[int, int]) -> int:
    """Count values with YAML's aliases expanded, without expanding them."""
    limits.require_within(depth, limits.NESTING, "levels of nesting")
    if not isinstance(value, dict | list):
        return 1
    if id(value) not in sizes:
        inner = value.values() if isinstance(value, dict) else value
        sizes[id(value)] = 1 + sum(_size(each, depth + 1, sizes) for each in inner)
    return sizes[id(value)]


def _is_records(value: Any) -> bool:
    return isinstance(value, list) and any(value) and all(isinstance(each, dict | None) for each in value)


def cases_in(document: Any) -> tuple[list[dict[str, Any]], list[str] | None]:
    """Find the list of cases, and their ids where the document is keyed by them."""
    while isinstance(document, dict) and document:
        lists = [key for key, value in document.items() if _is_records(value)]
        nested = [value for value in document.values() if isinstance(value, dict)]
        if len(lists) > 1:
            raise LikewiseError(f"It has several lists of records ({', '.join(lists)}). Keep one in the file.")
        if not lists and len(nested) == len(document) > 1:
            return nested, [str(key) for key in document]
        if not lists and len(nested) != 1:
            return [document], None
        document = document[lists[0]] if lists else nested[0]
    if not _is_records(document):
        raise LikewiseError('It holds no cases. Write a list of records, such as [{"area": 140, "price": 2e5}].')
    return [record for record in document if record], None


def entities_of(cases: Sequence[dict[str, Any]]) -> list[Entity]:
    """Flatten cases. Records in a list become parts; a lone record's keys join its holder's."""
    entities: list[Entity] = []
    spellings: dict[str, str] = {}

    def add(entity: Entity, record: dict[str, Any]) -> None:
        position = len(entities)
        entities.append(entity)
        for written, value in _leaves(record, ""):
            key = spellings.setdefault(folded(written), written.strip())
            if not isinstance(value, list):
                entity.values[key] = value
                continue
            for number, item in enumerate(value, 1):
                if isinstance(item, dict):
                    add(Entity(entity.case, f"{entity.path}/{key}/{number}", position, key), item)
                elif item is not None:
                    entity.lists[key].append(item)

    for number, case in enumerate(cases):
        add(Entity(number, ""), case)
    limits.require_within(len(spellings), limits.COLUMNS, "different keys")
    limits.require_within(len(spellings) * len(entities), limits.CELLS, "cells")
    return entities


def _leaves(record: dict[str, Any], prefix: str) -> Iterator[tuple[str, Any]]:
    for key, value in record.items():
        if isinstance(value, dict):
            yield from _leaves(value, f"{prefix}{key}.")
        else:
            yield f"{prefix}{key}", value
