"""Weka's attribute-relation file format.

SciPy's reader knows neither strings nor accents, and liac-arff neither dates nor weights.
"""

import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime
from typing import NamedTuple

import pandas as pd

from likewise.kb import limits
from likewise.kb.display import counted
from likewise.kb.errors import LikewiseError, LocatedError
from likewise.kb.read.sheets import Sheet, distinct_names

_QUOTED = r"""'(?:[^'\\]|\\.)*+'|"(?:[^"\\]|\\.)*+\""""
_TOKEN = re.compile(rf"{_QUOTED}|%.*|[{{}}]|[^\s,{{}}%]+")
# Many files leave out the quotes around a value with spaces, or write nothing for an unknown.
_BETWEEN_COMMAS = re.compile(rf"(?:^|,)\s*({_QUOTED}|[^,]*)")
_SPECIAL = re.compile(r"""['"{%]""")
_ESCAPES = {"n": "\n", "r": "\r", "t": "\t"}
# Java's letters for dates. People write Y and D where they mean y and d.
_DATE_FIELDS = {
    **{"yyyy": "%Y", "yy": "%y", "y": "%Y", "YYYY": "%Y", "YY": "%y", "MMMM": "%B", "MMM": "%b", "M": "%m"},
    **{"d": "%d", "DDD": "%j", "D": "%d", "H": "%H", "h": "%I", "m": "%M", "s": "%S", "S": "%f", "a": "%p"},
    **{"EEEE": "%A", "E": "%a", "Z": "%z", "X": "%z", "z": "%Z"},
}


class _Attribute(NamedTuple):
    """A declared column. Its `kind` is numeric, nominal, string or date."""

    name: str
    kind: str
    first_label: str | None = None
    date_format: str | None = None

    def value(self, token: str) -> object:
        """Read one value. What does not fit the declaration stays text, to be read or reported with its column."""
        if token == "?":
            return None
        text = _unquoted(token)
        with suppress(ValueError, re.error):
            if self.kind == "numeric" and len(text) < 16 + 10 * ("." in text):
                return float(text)
            if self.date_format:
                return datetime.strptime(text, self.date_format).replace(tzinfo=None)
        return text

    @property
    def default(self) -> str:
        """The token that a sparse row leaves out."""
        return "0" if self.kind == "numeric" else self.first_label or "?"


def read_arff(text: str) -> tuple[Sheet, dict[str, str]]:
    """Return the cases, and the attributes that the header declares as categories."""
    limits.require_within(text.count("\n"), limits.ROWS, "rows")
    lines = ((at, line.strip()) for at, line in enumerate(re.split(r"\r\n?|\n", text), 1))
    lines = (each for each in lines if each[1][:1] not in ("", "%"))
    attributes, rows, weights = list(_attributes(lines)), {}, set()
    limits.require_within(len(attributes), limits.COLUMNS, "columns")
    for number, line in lines:
        rows[number], weight = _row(line, attributes, number)
        weights.add(weight)
        limits.require_within(len(rows) * len(attributes), limits.CELLS, "cells")
    if not rows:
        raise LikewiseError("It has a header but no cases. Add a row for each case after @data.")
    names, columns = distinct_names(each.name for each in attributes), {}
    for name, attribute, tokens in zip(names, attributes, zip(*rows.values(), strict=True), strict=True):
        values = {token: attribute.value(token) for token in set(tokens)}
        columns[name] = pd.Series([values[token] for token in tokens], dtype=object)
    notes = ("The weights of its rows were left out: each case counts once.",) * (len(weights) > 1)
    nominal = {name: "category" for name, each in zip(names, attributes, strict=True) if each.kind == "nominal"}
    return Sheet(pd.DataFrame(columns), list(rows), notes=notes), nominal


def _tokens(line: str) -> list[str]:
    return [token for token in _TOKEN.findall(line) if token[0] != "%"]


def _unquoted(token: str) -> str:
    if len(token) < 2 or token[0] not in "'\"" or token[-1] != token[0]:
        return token
    return re.sub(r"\\(.)", lambda found: _ESCAPES.get(found[1], found[1]), token[1:-1])


def _attributes(lines: Iterator[tuple[int, str]]) -> Iterator[_Attribute]:
    """Read the header, up to @data."""
    declared = in_labels = False
    for number, line in lines:
        keyword, *rest = _tokens(line) or [""]
        if keyword.lower() == "@data" and declared:
            return
        if keyword.lower() == "@attribute" and len(rest) > 1:
            declared, in_labels = True, "{" in rest and "}" not in rest
            yield _attribute(_unquoted(rest[0]), rest[1].lower(), rest[2:], number)
        elif in_labels:
            in_labels = "}" not in (keyword, *rest)
        elif keyword.lower() != "@relation":
            raise LocatedError(f"row {number}: its ARFF header cannot be read. Write @attribute NAME TYPE there.")
    raise LikewiseError("Its ARFF header has no end. Put @data after the @attribute lines.")


def _attribute(name: str, kind: str, rest: list[str], number: int) -> _Attribute:
    if kind.startswith(("numeric", "real", "integer")):
        return _Attribute(name, "numeric")
    if kind == "{":
        return _Attribute(name, "nominal", first_label=rest[0] if rest else None)
    if kind == "date":
        return _Attribute(name, kind, date_format=_strptime_format(_unquoted(" ".join(rest))))
    if kind == "string":
        return _Attribute(name, kind)
    raise LocatedError(f'row {number}: "{name}" has the type {kind}. Give it numeric, string, date or {{its, labels}}.')


def _strptime_format(pattern: str) -> str:
    """Translate one of Java's date patterns.

    >>> _strptime_format("dd/MM/yyyy 'at' HH:mm")
    '%d/%m/%Y at %H:%M'
    """

    def translated(found: re.Match[str]) -> str:
        if found[1] is None:
            return found[0].strip("'").replace("%", "%%")
        return _DATE_FIELDS.get(found[0]) or _DATE_FIELDS.get(found[1], found[0])

    return re.sub(r"'[^']*'|%|([A-Za-z])\1*", translated, pattern)


def _row(line: str, attributes: list[_Attribute], number: int) -> tuple[list[str], str]:
    """Return a row's tokens, one for each attribute, and its weight."""
    tokens, weight = _tokens(line) if _SPECIAL.search(line) else line.replace(",", " ").split(), "1"
    if len(tokens) > 3 and (tokens[-3], tokens[-1]) == ("{", "}"):
        tokens, weight = tokens[:-3], tokens[-2]
    if tokens[:1] == ["{"]:
        return _filled_in(tokens[1:-1], attributes, number), weight
    if len(tokens) != len(attributes) or (",," in line and not _SPECIAL.search(line)):
        loose = [token.strip() for token in _BETWEEN_COMMAS.findall(line)]
        tokens = tokens if len(loose) != len(attributes) else loose
    if len(tokens) != len(attributes):
        raise LocatedError(
            f"row {number} has {counted(len(tokens), 'value')}, not {len(attributes)}. Give every value, "
            "with ? for unknown."
        )
    return tokens, weight


def _filled_in(pairs: list[str], attributes: list[_Attribute], number: int) -> list[str]:
    """Return all the tokens of a sparse row, which lists pairs of a position and a value."""
    tokens = [each.default for each in attributes]
    try:
        for position, token in zip(pairs[::2], pairs[1::2], strict=True):
            tokens[int(position.replace("-", "?"))] = token
    except (ValueError, IndexError):
        raise LocatedError(
            f"row {number} is sparse, and must list a position from 0 to {len(tokens) - 1} before each value."
        ) from None
    return tokens
