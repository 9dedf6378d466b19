"""JSON and YAML records. A nested record is a part of the case that holds it."""

import json
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import yaml

from likewise.kb import limits
from likewise.kb.cautions import IF_COLUMNS
from likewise.kb.display import counted
from likewise.kb.errors import LikewiseError, LocatedError, listed
from likewise.kb.names import folded

_YAML_NULLS = ("", "~", "null", "Null", "NULL", ".nan", ".NaN", ".NAN")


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
    decoder, values, at = json.JSONDecoder(object_pairs_hook=_record), [], 0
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
    except LikewiseError:
        raise
    except (RecursionError, ValueError):
        raise LikewiseError(f"It has a huge number, or more than {limits.NESTING} levels of nesting.") from None
    return values[0] if len(values) == 1 else values


def _record(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    """Return a record. One that gives a key two values is refused, since either might be meant."""
    record = dict(pairs)
    if len(record) < len(pairs) and (key := next((key for key, value in pairs if record[key] != value), None)):
        raise LikewiseError(f'It has the key "{key}" twice in one record, with different values. Keep one.')
    return record


class _YamlLoader(yaml.BaseLoader):
    """YAML with its nulls and merge keys. Other values stay text, so that NO stays Norway and 01234 a postcode."""

    def construct_scalar(self, node: Any) -> Any:
        return None if node.style is None and node.value in _YAML_NULLS else super().construct_scalar(node)

    def construct_mapping(self, node: Any, deep: bool = False) -> Any:
        merged, own = dict[str, Any](), []
        for key, value in node.value:
            if not isinstance(key, yaml.ScalarNode):
                raise LocatedError(f"line {key.start_mark.line + 1}: a key is a list or a record. Make it a name.")
            found = self.construct_object(value, deep)
            if key.value != "<<" or key.style is not None:
                own.append((key.value, found))
                continue
            for record in reversed(found) if isinstance(found, list) else [found]:
                if not isinstance(record, dict):
                    raise LocatedError(f"line {key.start_mark.line + 1}: << merges only records. Name one with *.")
                merged |= record
                limits.require_within(len(merged), limits.COLUMNS, "different keys")
        return merged | _record(own)


def _parse_yaml(text: str) -> Any:
    try:
        documents = [each for each in yaml.load_all(text, _YamlLoader) if each is not None]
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


class Records(NamedTuple):
    """A document's cases; their ids, where it is keyed by them; and notes on what was left out or assumed."""

    cases: list[dict[str, Any]]
    ids: list[str] | None = None
    notes: tuple[str, ...] = ()


def records_in(document: Any) -> Records:
    """Find the list of cases, within whatever wraps it."""
    beside: list[str] = []

    def found(cases: list[dict[str, Any]], ids: list[str] | None = None) -> Records:
        keys = listed(beside[:5]) if beside else ""
        note = f"The keys {keys} lie" if beside[1:] else f"The key {keys} lies"
        note += f" outside the records, and {'were' if beside[1:] else 'was'} left out."
        return Records(cases, ids, (note,) * bool(beside))

    while isinstance(document, dict) and document:
        if table := _by_columns(document):
            return found(*table)
        if {"columns", "data"} <= document.keys() and (cases := _named_rows(document["columns"], document["data"])):
            beside += (key for key in document if key not in ("columns", "data", "index"))
            index = document.get("index")
            return found(cases, _ids(index) if isinstance(index, list) and len(index) == len(cases) else None)
        lists = [key for key, value in document.items() if _is_records(value)]
        nested = [key for key, value in document.items() if isinstance(value, dict)]
        if len(lists) > 1:
            raise LikewiseError(f"It has several lists of records ({', '.join(lists)}). Keep one in the file.")
        if not lists and len(nested) == len(document) > 1:
            keyed = found(list(document.values()), [str(key) for key in document])
            return keyed._replace(notes=(*keyed.notes, *_on_orientation(document)))
        if not lists and len(nested) != 1:
            return found([document])
        inner = (lists or nested)[0]
        beside += (key for key in document if key != inner)
        document = document[inner]
    if isinstance(document, list) and document and (cases := _named_rows(document[0], document[1:])):
        return found(cases)
    if not _is_records(document):
        raise LikewiseError('It holds no cases. Write a list of records, such as [{"area": 140, "price": 2e5}].')
    return found([record for record in document if record])


def _is_plain(values: Iterable[Any]) -> bool:
    return not any(isinstance(each, dict | list) for each in values)


def _ids(index: Iterable[Any]) -> list[str] | None:
    """Return the labels of a data frame's rows, unless they repeat or only count the rows."""
    ids = list(map(str, index))
    return ids if len(set(ids)) == len(ids) and ids != list(map(str, range(len(ids)))) else None


def _named_rows(names: Any, rows: Any) -> list[dict[str, Any]] | None:
    """Return rows that are lists as records, if the `names` are a list of their columns'."""
    if not (isinstance(names, list) and isinstance(rows, list) and _is_plain(names)):
        return None
    if not all(isinstance(row, list) for row in rows) or not any(isinstance(name, str) for name in names):
        return None
    for number, row in enumerate(rows, 1):
        if len(row) != len(names):
            raise LocatedError(
                f"row {number} has {counted(len(row), 'value')} for {counted(len(names), 'column')}. "
                "Write null for an unknown."
            )
    return [_record(list(zip(map(str, names), row, strict=True))) for row in rows]


def _by_columns(document: dict[str, Any]) -> tuple[list[dict[str, Any]], list[str] | None] | None:
    """Return the cases and ids of an object whose keys name columns, as pandas writes one, if it is such."""
    first, *others = columns = list(document.values())
    if all(isinstance(each, list) and len(each) == len(first) > 1 and _is_plain(each) for each in columns):
        return [dict(zip(document, row, strict=True)) for row in zip(*columns, strict=True)], None
    if not all(isinstance(each, dict) and each and each.keys() == first.keys() for each in columns):
        return None
    if not (_is_index(first) and not _is_index(document)) and not (others and _has_types_by_key(document)):
        return None
    if not others and not _is_plain(first.values()):  # It wraps records that are keyed by id.
        return None
    return [{name: column[row] for name, column in document.items()} for row in first], _ids(first)


def _on_orientation(document: dict[str, Any]) -> list[str]:
    """Return a note if records keyed by id might as well be columns: there are few, with many keys and one type."""
    first, *_ = cases = list(document.values())
    types = {isinstance(value, str) for case in cases for value in case.values() if value is not None}
    if len(first) <= len(cases) or len(types) > 1 or any(case.keys() != first.keys() for case in cases):
        return []
    return [f'Its keys, such as "{next(iter(document))}", were taken for cases.{IF_COLUMNS}']


def _is_index(keys: Iterable[str]) -> bool:
    """Whether some keys number rows. Years may as well name columns."""
    return all(map(str.isdecimal, keys)) and not all(re.fullmatch(r"(1[89]|20)\d\d", key) for key in keys)


def _has_types_by_key(document: dict[str, Any]) -> bool:
    """Whether some keys hold only text and the others none, as columns do and cases do not."""
    kinds = [{isinstance(value, str) for value in each.values() if value is not None} for each in document.values()]
    return all(len(each) < 2 for each in kinds) and len(set().union(*kinds)) == 2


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
