"""SPARQL as tokens, nested by their brackets."""

import re
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property
from urllib.parse import urljoin

from likewise.kb.terms import NAME_CHARACTERS, NAME_START, PREFIX_NAME, NamedNode
from likewise.ontologies.vocabulary import TYPE

_LOCAL = rf"(?:[{NAME_CHARACTERS}:%]|\\.)"
_KINDS = {
    "space": r"\s+|#[^\n\r]*",
    "string": "|".join(
        rf"{q * 3}(?:\\.|(?!{q * 3})[^\\])*+{q * 3}|(?!{q * 3}){q}(?:\\.|[^{q}\\\n])*+{q}" for q in "\"'"
    ),
    "unended": r"""["'].*""",
    # Without a scheme, what has round brackets is a pair of comparisons, as in (?a<1)&&?b>2.
    "iri": r"""<(?:[A-Za-z][\w+.-]*+:[^\s<>"{}|]*+|[^\s<>"{}|()]*+)>""",
    "variable": rf"[?$](?:(?!-)[{NAME_CHARACTERS}])++",
    "blank": rf"_:(?:\.*+[{NAME_CHARACTERS}])++",
    "name": rf"{PREFIX_NAME}:(?:{_LOCAL}(?:\.*+{_LOCAL})*+)?",
    "word": rf"(?=[{NAME_START}]){PREFIX_NAME}",
    "number": r"[-+]?(?:(?:\d++\.?\d*+|\.\d++)[eE][-+]?\d+|\d*+\.\d+|\d+)",
    "tag": r"@[A-Za-z][\w-]*",
    "mark": r"\^\^|.",
}
_TOKEN = re.compile("|".join(f"(?P<{kind}>{pattern})" for kind, pattern in _KINDS.items()), re.S)
CLOSERS = {"(": ")", "[": "]", "{": "}"}

# A span of the text, and what to put there.
Edit = tuple[int, int, str]


@dataclass(eq=False, slots=True)
class Token:
    """A word, term or mark. An opening bracket holds the tokens `inside` it, and ends where it is closed."""

    kind: str
    text: str
    start: int
    end: int
    inside: list["Token"] = field(default_factory=list)

    @property
    def key(self) -> str:
        """The keyword, in capitals, or the mark that it is; otherwise nothing."""
        return self.text.upper() if self.kind in ("word", "mark") else ""


class Text:
    """One query or update.

    Attributes
    ----------
    tokens : list of Token
        All of them in order, but for closing brackets.
    outermost : list of Token
        Those that stand in no brackets.
    unmatched : list of Token
        The brackets that close nothing, and then those that are never closed, innermost first.
    """

    def __init__(self, text: str, prefixes: Mapping[str, str]) -> None:
        self.text, self._given = text, prefixes
        self.tokens, self.outermost, self.unmatched = list[Token](), list[Token](), list[Token]()
        unclosed: list[Token] = []
        for found in _TOKEN.finditer(text):
            token = Token(found.lastgroup or "", found[0], *found.span())
            if token.key in CLOSERS.values():
                if unclosed and CLOSERS[unclosed[-1].text] == token.text:
                    unclosed.pop().end = token.end
                else:
                    self.unmatched.append(unclosed.pop() if unclosed and token.text == "}" else token)
            elif token.kind != "space":
                self.tokens.append(token)
                (unclosed[-1].inside if unclosed else self.outermost).append(token)
                if token.key in CLOSERS:
                    unclosed.append(token)
        self.unmatched += reversed(unclosed)

    def _declared(self, keyword: str, length: int) -> Iterator[list[Token]]:
        found = (
            self.outermost[at + 1 : at + 1 + length] for at, each in enumerate(self.outermost) if each.key == keyword
        )
        return (tokens for tokens in found if len(tokens) == length and tokens[-1].kind == "iri")

    @cached_property
    def _base(self) -> str:
        return next((iri.text[1:-1] for (iri,) in self._declared("BASE", 1)), "")

    def _absolute(self, iri: str) -> str:
        if not self._base or re.match(r"[A-Za-z][\w+.-]*:", iri):
            return iri
        return urljoin(self._base, iri.removesuffix("#")) + "#" * iri.endswith("#")

    @cached_property
    def prefixes(self) -> dict[str, str]:
        """Those that it declares, and those that it may use without."""
        declared = {name.text[:-1]: self._absolute(iri.text[1:-1]) for name, iri in self._declared("PREFIX", 2)}
        return {**self._given, **declared}

    @cached_property
    def names(self) -> list[Token]:
        """The IRIs and prefixed names that it uses, other than to declare a prefix or base."""
        declaring = {token for tokens in (*self._declared("PREFIX", 2), *self._declared("BASE", 1)) for token in tokens}
        return [token for token in self.tokens if token.kind in ("iri", "name") and token not in declaring]

    def node(self, term: str) -> NamedNode | None:
        """Return the IRI that a term spells, if it spells one."""
        found, (prefix, _, local) = _TOKEN.fullmatch(term), term.partition(":")
        with suppress(ValueError):
            if found and found.lastgroup == "iri":
                return NamedNode(self._absolute(term[1:-1]))
            if found and found.lastgroup == "name" and prefix in self.prefixes:
                return NamedNode(self.prefixes[prefix] + local.replace("\\", ""))
        return NamedNode(TYPE) if term == "a" else None

    def has(self, keyword: str) -> bool:
        return any(token.key == keyword for token in self.tokens)

    def spelling(self, tokens: list[Token]) -> str:
        return self.text[tokens[0].start : tokens[-1].end]

    def edited(self, edits: Iterable[Edit]) -> str:
        """Return the text with some spans, which do not overlap, replaced."""
        pieces, done = list[str](), 0
        for start, end, replacement in sorted(edits):
            pieces += (self.text[done:start], f" {replacement} ")
            done = end
        return "".join((*pieces, self.text[done:]))


def flattened(tokens: Iterable[Token]) -> Iterator[Token]:
    """Yield tokens, and all that are inside them."""
    waiting = list(tokens)
    while waiting:
        yield (token := waiting.pop())
        waiting += token.inside
