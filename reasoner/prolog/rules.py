"""A user's file of Prolog rules, and what it speaks of. docs/rules.md describes them."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from difflib import get_close_matches
from pathlib import Path
from typing import Any, NamedTuple, Self

from likewise.kb.errors import LikewiseError
from likewise.kb.names import folded
from likewise.kb.read.files import File
from likewise.kb.read.sources import naming
from likewise.reasoner.prolog.bridge import PROLOG, OverdueError
from likewise.reasoner.prolog.terms import Term

DEADLINE = 10.0
_ANSWERS = {"true": "yes", "false": "no"}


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


@dataclass(frozen=True, slots=True)
class Rules:
    """A file of rules. It is sent with each request, so no knowledge base can see another's.

    `spellings` pairs each of its atoms with the folded one that stands for it.
    """

    file: str
    text: str
    spellings: tuple[tuple[str, str], ...] = ()
    mentions: tuple[Mention, ...] = ()

    @classmethod
    def at(cls, path: Path) -> Self:
        with naming(path):
            rules = cls(str(path), File.at(path).text(None))
        rules = replace(rules, spellings=tuple((each, _spaced_atom(each)) for each in rules.ask(Term("atoms"))))
        return replace(rules, mentions=tuple(Mention(*each) for each in rules.ask(Term("mentions"))))

    def mentioned(self, kind: str) -> list[Mention]:
        return [each for each in self.mentions if each.kind == kind]

    def lines_for_others(self, quantity: str, kind: str = "quantity") -> set[int]:
        """Return the lines that name only other quantities: anywhere, or with the kind `about`, in their heads."""
        named = self.mentioned(kind)
        return {each.line for each in named} - {each.line for each in named if each.subject == atom(quantity)}

    def may_read(self, attribute: str) -> bool:
        name = atom(attribute)
        return bool(self.mentioned("any_attribute")) or any(name == spelling for _, spelling in self.spellings)

    def error(self, line: int, message: str) -> LikewiseError:
        return LikewiseError(f"{self.file}{f', line {line}' * bool(line)}: {message}")

    def ask(self, request: Term, quantity: str = "", attributes: Sequence[str] = ()) -> Any:
        spellings = [Term("-", *pair) for pair in self.spellings]
        try:
            reply = PROLOG.ask(
                Term("rules", self.text, spellings, atom(quantity), list(map(atom, attributes)), request), DEADLINE
            )
        except OverdueError:
            raise self.error(0, f"the rules ran for more than {DEADLINE:g} s, and were stopped.") from None
        if isinstance(reply, dict):
            raise self.error(reply["line"], reply.get("message") or _unused(reply))
        return reply


def _spaced_atom(text: str) -> str:
    """A space at either end stays, since `sub_atom` may need it to find a whole word."""
    return " " * text.startswith(" ") + atom(text) + " " * (text.endswith(" ") and not text.isspace())


def _unused(reply: dict[str, Any]) -> str:
    nearest = get_close_matches(reply["unused"].lower(), reply["kinds"], 1)
    remedy = f"Did you mean {nearest[0]}?" if nearest else f"A rule is one of {', '.join(reply['kinds'])}."
    return f"nothing uses {reply['unused']}/{reply['arity']}. {remedy}"
