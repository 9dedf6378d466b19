"""What an import did, or would do."""

from dataclasses import asdict, dataclass, fields, replace
from typing import Any, Literal, Self

from likewise.kb.errors import LikewiseError

# The export's value stands; the library's stays, as the export only lacks it; or the user's own change stays.
Outcome = Literal["export", "library", "yours"]


@dataclass(frozen=True, slots=True)
class Conflict:
    """One point on which an export and a library differ.

    Parameters
    ----------
    attribute : str, optional
        None if it is about the whole case.
    library, export : str, optional
        What each has; None for nothing.
    stands : {"export", "library", "yours"}
        Which of them holds after the import. A value of the library's is "yours" if the user put it there.
    """

    case: str
    attribute: str | None
    library: str | None
    export: str | None
    stands: Outcome

    def __str__(self) -> str:
        if self.attribute is None:
            told = "you removed it, and the export has it" if self.export else "you changed it, and the export lacks it"
            return f'Case "{self.case}": {told}. Your change stays.'
        if self.stands == "yours":
            own = f"you made {self.attribute} {self.library}" if self.library else f"you removed its {self.attribute}"
            return f'Case "{self.case}": {own}, and the export has {self.export or "none"}. Your change stays.'
        told = f"{self.attribute} is {self.library} in the library and {self.export or 'unknown'} in the export"
        return f'Case "{self.case}": {told}.{" It stays." * (self.stands == "library")}'


@dataclass(frozen=True, slots=True)
class Imported:
    """Where a source went, and what became of the cases there. `KnowledgeBase.imported` holds the latest.

    Attributes
    ----------
    libraries : tuple of str
        The libraries that hold it; none for an ontology that all libraries share.
    started : tuple of str
        Those of them that are new.
    absorbed : tuple of str
        The libraries that it linked to its own, and that are now part of that one.
    added, changed, removed, unchanged : int
        Numbers of cases.
    missing : tuple of str
        The cases that earlier exports of this source had, and this one lacks. Only `replace` removes them.
    new_columns, missing_columns : tuple of str
        A table's columns that the library did not have, and those of earlier exports that it lacks.
    doubles : tuple of tuple
        Each case that the user added, with a case of the export that has all its values and so is likely the same.
    conflicts : tuple
        The values on which the source and the library disagree.
    notes : tuple of str
        What else to know of the import.
    statements_added, statements_removed : int
        What a source without cases, such as an ontology, brings and takes away.
    resized : tuple of tuple
        In a dry run of such a source, each library whose number of cases it changes, with that before and after.
    disputed : int
        How many of the `conflicts` would overwrite a value, and so need `replace` or `update`.
    reading : tuple of str
        What reading the source left out, made unknown or assumed.
    applied : bool
        False for a dry run or a refusal. The rest then tells what would happen, with any disputed values changed.
    """

    libraries: tuple[str, ...] = ()
    started: tuple[str, ...] = ()
    absorbed: tuple[str, ...] = ()
    added: int = 0
    changed: int = 0
    removed: int = 0
    unchanged: int = 0
    missing: tuple[str, ...] = ()
    conflicts: tuple[Conflict, ...] = ()
    new_columns: tuple[str, ...] = ()
    missing_columns: tuple[str, ...] = ()
    doubles: tuple[tuple[str, str], ...] = ()
    statements_added: int = 0
    statements_removed: int = 0
    resized: tuple[tuple[str, int, int], ...] = ()
    disputed: int = 0
    notes: tuple[str, ...] = ()
    reading: tuple[str, ...] = ()
    applied: bool = True

    def __add__(self, other: Self) -> Self:
        names = (each.name for each in fields(self) if each.name != "applied")
        return replace(self, **{name: getattr(self, name) + getattr(other, name) for name in names})

    @property
    def counts(self) -> str:
        """The numbers of cases in words; empty for a source that has none."""
        counts = {"added": self.added, "changed": self.changed, "removed": self.removed, "unchanged": self.unchanged}
        return ", ".join(f"{count:,} {word}" for word, count in counts.items()) if any(counts.values()) else ""

    @property
    def statement_counts(self) -> str:
        """The numbers of statements in words; empty unless a source without cases changes some."""
        added, removed = self.statements_added, self.statements_removed
        return f"{added:,} added, {removed:,} removed" if added or removed else ""

    def to_dict(self) -> dict[str, Any]:
        return {name: list(value) if isinstance(value, tuple) else value for name, value in asdict(self).items()}


class OtherCaseError(LikewiseError):
    """The error of a `load` whose row has the id of a `case` that the user added to a `library`, but is another."""

    def __init__(self, library: str, case: str, message: str) -> None:
        super().__init__(library, case, message)
        self.library, self.case, self._message = library, case, message

    def __str__(self) -> str:
        return self._message


class ConflictError(LikewiseError):
    """The error of a `load` that would overwrite values without `update` or `replace`. `imported` lists them."""

    def __init__(self, source: str, imported: Imported) -> None:
        super().__init__(source, imported)
        self.source, self.imported = source, imported

    @property
    def lines(self) -> list[str]:
        found = self.imported
        first = next(each for each in found.conflicts if each.stands == "export")
        held = f"{first.attribute} {first.library}"
        more = f", and {found.disputed - 1:,} more {'values differ' if found.disputed > 2 else 'value differs'}"
        more *= found.disputed > 1
        lacking = f", and it lacks {len(found.missing):,} of the earlier cases" * bool(found.missing)
        counts = f"{found.added:,} new, {found.changed:,} changed and {found.unchanged:,} unchanged"
        return [
            f'{self.source}: Case "{first.case}" already has {held}, not {first.export}{more}.',
            *(f"  {each}" for each in found.conflicts),
            *(f"It has the new column {name}." for name in found.new_columns),
            *(f"It lacks the column {name}." for name in found.missing_columns),
            f"Its cases are {counts}{lacking}. Nothing was changed.",
            "Give --replace to make the library match it, or --update to take its values and remove no case.",
            'If they are other cases, give them new ids, or none with --id "", or name another --library.',
        ]

    def __str__(self) -> str:
        return "\n".join(self.lines)
