"""What a user can say about how a source is to be read."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from likewise.kb.errors import unknown_name


@dataclass(frozen=True, slots=True)
class ReadOptions:
    """Corrections to what the reader would infer. docs/files.md describes each."""

    id: str | None = None
    ignore: tuple[str, ...] = ()
    kinds: Mapping[str, str] = field(default_factory=dict)
    units: Mapping[str, str] = field(default_factory=dict)
    unknown: tuple[str, ...] = ()
    sheet: str | None = None
    encoding: str | None = None
    decimal: str | None = None
    dates: str | None = None

    def __post_init__(self) -> None:
        choices = [
            ("decimal mark", self.decimal, ("point", "comma")),
            ("date order", self.dates, ("day-first", "month-first")),
            *(("kind", kind, ("quantity", "category", "date", "text")) for kind in self.kinds.values()),
        ]
        for what, chosen, valid in choices:
            if chosen is not None and chosen not in valid:
                raise unknown_name(what, chosen, valid)
