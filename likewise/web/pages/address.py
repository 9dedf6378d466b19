"""Reading a form from a page's address."""

import re
from collections import defaultdict
from collections.abc import Iterable
from typing import Any
from urllib.parse import parse_qsl, urlencode

from likewise.kb.errors import LikewiseError

MOST_FIELDS = 3_000


class Address:
    """The fields of a form that are filled in, in order. An empty field is the same as none.

    >>> form = Address("given.area=90&given.age=&item.2.name=steel&item.2.low=80")
    >>> form.under("given"), form.rows("item")
    ({'area': '90'}, {2: {'name': 'steel', 'low': '80'}})
    """

    def __init__(self, fields: str | Iterable[tuple[str, Any]] = "") -> None:
        pairs = parse_qsl(fields) if isinstance(fields, str) else fields
        self.pairs = [(name, text) for name, value in pairs if value is not None and (text := str(value).strip())]
        if len(self.pairs) > MOST_FIELDS:
            raise LikewiseError(f"The address has over {MOST_FIELDS:,} fields, which is the limit.")
        self._last = dict(self.pairs)

    def __getitem__(self, name: str) -> str:
        return self._last.get(name, "")

    def __contains__(self, name: str) -> bool:
        return name in self._last

    def __str__(self) -> str:
        return urlencode(self.pairs)

    def all(self, name: str) -> list[str]:
        return list(dict.fromkeys(value for each, value in self.pairs if each == name))

    def chosen(self, *names: str) -> dict[str, Any]:
        """Return those of some fields that are filled in, as keywords."""
        return {name: self[name] for name in names if name in self}

    def under(self, prefix: str) -> dict[str, str]:
        """Return the fields whose names are a prefix, a full stop and a further name, by that name."""
        start = f"{prefix}."
        return {name.removeprefix(start): value for name, value in self._last.items() if name.startswith(start)}

    def rows(self, prefix: str) -> dict[int, dict[str, str]]:
        """Return the fields of a list whose rows are numbered, such as `item.2.name`."""
        rows = defaultdict[int, dict[str, str]](dict)
        for name, value in self.under(prefix).items():
            if found := re.fullmatch(r"([0-9]{1,6})\.(.+)", name):
                rows[int(found[1])][found[2]] = value
        return dict(sorted(rows.items()))

    def next_row(self, prefix: str) -> int:
        return max(self.rows(prefix), default=0) + 1

    def without(self, *names: str) -> "Address":
        """Return it without some fields, and without those that have their names as prefixes."""
        prefixes = tuple(f"{name}." for name in names)
        return Address(pair for pair in self.pairs if pair[0] not in names and not pair[0].startswith(prefixes))

    def changed(self, fields: dict[str, Any]) -> "Address":
        return Address([*(pair for pair in self.pairs if pair[0] not in fields), *fields.items()])

    def at(self, path: str) -> str:
        return f"{path}?{self}" if self.pairs else path
