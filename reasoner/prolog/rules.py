"""A user's files of Prolog rules, and what they speak of. docs/rules.md describes them."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from difflib import get_close_matches
from functools import lru_cache
from pathlib import Path
from typing import Any, NamedTuple, Self

from likewise.kb.errors import LikewiseError
from likewise.kb.names import folded
from likewise.kb.read.files import File
from likewise.kb.read.sources import naming
from likewise.reasoner.prolog.bridge import PROLOG, ExhaustedError, OverdueError
from likewise.reasoner.prolog.terms import Term

DEADLINE = 10.0
# What the rules that filters become are cited as, in place of a file.
FILTERS = "the filters"
_ANSWERS = {"true": "yes", "false": "no"}

Aliases = tuple[tuple[str, str], ...]


def atom(text: str) -> str:
    """Return text as rules see it, be it a case's or their own.

    >>> atom("Gießen") == atom("GIESSEN"), atom("True")
    (True, 'yes')
    """
    return _ANSWERS.get(plain := folded(text), plain)


class Mention(NamedTuple):
    """Something that one clause speaks of. mentions.pl lists the kinds."""

    line: int
    kind: str
    subject: Any
    detail: Any


class RuleFile(NamedTuple):
    """The text of one file of rules, with the name by which messages and proofs cite it."""

    name: str
    text: str

    @classmethod
    def at(cls, path: Path) -> "RuleFile":
        with naming(path):
            return cls(str(path), File.at(path).text(None))


class Premise(NamedTuple):
    """Something that a deriving clause may read. premises.pl describes the fields."""

    predicate: str
    name: str | None
    own: bool
    negative: bool


class Deriver(NamedTuple):
    """A clause for value/3 or isa/2. `name` is the attribute or class in its head, and `case` the case, if named."""

    number: int
    line: int
    text: str
    predicate: str
    name: str | None
    case: str | None
    premises: tuple[Premise, ...]


@dataclass(frozen=True, slots=True)
class Rules:
    """Some files of rules. They are sent with each request, so no knowledge base can see another's.

    Lines are counted through all the files. `spellings` pairs each atom with the folded one that stands for it.
    `kept` names the files that a knowledge base keeps. `aliases` pairs some atoms with the attributes that they mean,
    as `duration` may mean `duration (months)`.
    """

    files: tuple[RuleFile, ...]
    spellings: tuple[tuple[str, str], ...] = ()
    mentions: tuple[Mention, ...] = ()
    derivers: tuple[Deriver, ...] = ()
    kept: frozenset[str] = frozenset()
    aliases: Aliases = ()

    @classmethod
    def of(cls, files: Iterable[RuleFile], kept: Iterable[str] = (), aliases: Aliases = ()) -> Self:
        rules, meant = cls(tuple(files), kept=frozenset(kept), aliases=aliases), dict(aliases)
        spellings = tuple((each, _spaced_atom(meant.get(each, each))) for each in rules.ask(Term("atoms")))
        rules = replace(rules, spellings=spellings)
        found = cls(rules.files).ask(Term("derivers", rules.text))
        rules = replace(
            rules,
            mentions=tuple(Mention(*each) for each in rules.ask(Term("mentions"))),
            derivers=tuple(Deriver._make([*head, tuple(map(Premise._make, body))]) for *head, body in found),
        )
        rules._require_separate_helpers()
        return rules

    def _require_separate_helpers(self) -> None:
        homes: dict[tuple[str, int], str] = {}
        for line, _, name, arity in self.mentioned("helper"):
            file = self.place(line)[0]
            if (home := homes.setdefault((name, arity), file)) != file:
                raise self.error(line, f"{home} defines {name}/{arity} too. Give one of them another name.")

    @property
    def own_files(self) -> tuple[RuleFile, ...]:
        """Those that the user wrote."""
        return tuple(file for file in self.files if file.name != FILTERS)

    @property
    def text(self) -> str:
        return "\n".join(file.text for file in self.files)

    def place(self, line: int) -> tuple[str, int]:
        """Return the file that a line is in, and its number there."""
        for file in self.files:
            if line <= (length := file.text.count("\n") + 1):
                break
            line -= length
        return file.name, line

    def cited(self, line: int) -> str:
        return "{}, line {}".format(*self.place(line)) if line else " and ".join(file.name for file in self.files)

    def derived(self, predicate: str) -> set[str]:
        """Return the folded names of the attributes that clauses for `value` derive, or the classes of `isa`."""
        return {atom(each.name) for each in self.derivers if each.predicate == predicate and each.name is not None}

    def mentioned(self, kind: str) -> list[Mention]:
        return [each for each in self.mentions if each.kind == kind]

    def names_in(self, file: str) -> set[tuple[str, str]]:
        """Return each quantity, attribute and class that one file reads: its kind, and its name as it is written."""
        read = (each for each in self.mentions if each.kind in ("quantity", "attribute", "class"))
        own = {(each.kind, each.subject) for each in read if self.place(each.line)[0] == file}
        return {(kind, written) for kind, name in own for written, spelling in self.spellings if spelling == name}

    def joined_files(self) -> set[str]:
        """Return the files that call another's predicates, and those that define them."""
        homes = {each[2:]: self.place(each.line)[0] for each in self.mentioned("helper")}
        calls = ((self.place(each.line)[0], homes[each[2:]]) for each in self.mentioned("calls") if each[2:] in homes)
        return {file for pair in calls if pair[0] != pair[1] for file in pair}

    def lines_for_others(self, quantity: str, kind: str = "quantity") -> set[int]:
        """Return the lines that name only other quantities: anywhere, or with the kind `about`, in their heads."""
        named = self.mentioned(kind)
        return {each.line for each in named} - {each.line for each in named if each.subject == atom(quantity)}

    def may_read(self, attribute: str) -> bool:
        name = atom(attribute)
        return bool(self.mentioned("any_attribute")) or any(name == spelling for _, spelling in self.spellings)

    def judges_by(self, name: str) -> bool:
        """Whether a rule that does not derive facts names an attribute or class."""
        return any(each.subject == atom(name) for each in self.mentioned("judges_by"))

    def error(self, line: int, message: str) -> LikewiseError:
        named = [self.place(line)[0]] if line else [file.name for file in self.files]
        kept = [name for name in named if name in self.kept]
        remedy = f" To stop keeping these rules, run `likewise rules FOLDER --remove {kept[0]}`." if kept else ""
        return LikewiseError(f"{self.cited(line)}: {message}{remedy}")

    def ask(self, request: Term, quantity: str = "", attributes: Sequence[str] = ()) -> Any:
        spellings = [Term("-", *pair) for pair in self.spellings]
        try:
            reply = PROLOG.ask(
                Term("rules", self.text, spellings, atom(quantity), list(map(atom, attributes)), request), DEADLINE
            )
        except OverdueError:
            raise self.error(0, f"the rules ran for more than {DEADLINE:g} s, and were stopped.") from None
        except ExhaustedError as error:
            raise self.error(0, f"the rules {error.deed}, and were stopped.") from None
        if isinstance(reply, dict):
            raise self.error(reply["line"], reply.get("message") or _unused(reply))
        return reply


@lru_cache(8)
def with_filters(rules: Rules | None, filters: RuleFile) -> Rules:
    return Rules.of((*rules.files, filters), rules.kept, rules.aliases) if rules else Rules.of([filters])


def _spaced_atom(text: str) -> str:
    """A space at either end stays, since `sub_atom` may need it to find a whole word."""
    return " " * text.startswith(" ") + atom(text) + " " * (text.endswith(" ") and not text.isspace())


def _unused(reply: dict[str, Any]) -> str:
    nearest = get_close_matches(reply["unused"].lower(), reply["kinds"], 1)
    remedy = f"Did you mean {nearest[0]}?" if nearest else f"A rule is one of {', '.join(reply['kinds'])}."
    return f"nothing uses {reply['unused']}/{reply['arity']}. {remedy}"
