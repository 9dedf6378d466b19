"""The basic graph patterns of a query or update, with their abbreviations written out."""

from dataclasses import dataclass, field
from itertools import count, pairwise

from likewise.kb.sparql_text.tokens import Text, Token, flattened
from likewise.ontologies.vocabulary import RDF

# Subject, predicate or path, and object, each as SPARQL spells it.
Triple = tuple[str, str, str]

_KEYWORDS = ("OPTIONAL", "MINUS", "UNION", "LATERAL", "GRAPH", "FILTER", "BIND", "VALUES", "SERVICE", "{")
_END = ("", ".", *_KEYWORDS)


class UnexpectedError(Exception):
    """A pattern has something else, or nothing, where it needs what is `wanted`. `place` is the offset in the text."""

    def __init__(self, place: int, wanted: str) -> None:
        super().__init__(place, wanted)
        self.place, self.wanted = place, wanted


@dataclass(eq=False, slots=True)
class Pattern:
    """Triple patterns that stand together, or with only filters between them.

    Attributes
    ----------
    filters : list of str
        The conditions of its negated predicates.
    runs : list of list of Token
        The stretches of the text that hold them.
    ends : list of Token
        Their subjects and objects.
    counted : bool
        Whether it is matched against the default graph, in a place where a solution that came twice would show.
    joined : bool
        Whether it shares a variable with what stands before it.
    optional : list of Token
        The keyword OPTIONAL and its group, if that holds nothing else but filters.
    """

    counted: bool
    triples: list[Triple] = field(default_factory=list)
    filters: list[str] = field(default_factory=list)
    runs: list[list[Token]] = field(default_factory=list)
    ends: list[Token] = field(default_factory=list)
    joined: bool = False
    optional: list[Token] = field(default_factory=list)

    @property
    def variables(self) -> set[str]:
        return _variables([token for run in self.runs for token in run])


def _variables(tokens: list[Token]) -> set[str]:
    return {f"?{token.text[1:]}" for token in flattened(tokens) if token.kind == "variable"}


class _Cursor:
    """A place among the tokens within one pair of brackets."""

    def __init__(self, tokens: list[Token], end: int) -> None:
        self.tokens, self.at, self._end = tokens, 0, Token("end", "", end, end)

    @property
    def next(self) -> Token:
        return self.tokens[self.at] if self.at < len(self.tokens) else self._end

    def sees(self, *keys: str) -> bool:
        """Whether one of some keywords or marks comes next. The empty one stands for the end."""
        return self.next.key in keys and (self.next.key != "" or self.next is self._end)

    def take(self) -> Token:
        token, self.at = self.next, self.at + 1
        return token

    def skip(self, *keys: str) -> bool:
        if found := self.sees(*keys):
            self.at += 1
        return found

    def require(self, found: bool, wanted: str) -> None:
        if not found:
            raise UnexpectedError(self.next.start, wanted)


def _within(bracket: Token) -> _Cursor:
    return _Cursor(bracket.inside, bracket.end - 1)


class Patterns:
    """The patterns of a text, in `found`. A blank node becomes a variable whose name begins with `unused`."""

    def __init__(self, text: Text) -> None:
        self._text, self._numbers, self._blanks = text, count(), dict[str, str]()
        names = [token.text for token in text.tokens if token.kind == "variable"]
        self.unused = "?" + "_" * max(map(len, names), default=1)
        self.found: list[Pattern] = []
        self._query(text.outermost, in_graph=False)

    def _fresh(self) -> str:
        return f"{self.unused}{next(self._numbers)}"

    def _query(self, tokens: list[Token], in_graph: bool) -> None:
        keys = [token.key for token in tokens]
        # A query that asks only which solutions there are, and not how many, needs no care.
        counted = not in_graph and ("(" in keys or "COUNT" in keys or not {"ASK", "DISTINCT"} & set(keys))
        for token, before in zip(tokens, ["", *keys], strict=False):
            if before == "VALUES":
                break
            if token.key == "{":
                self._group(token, in_graph, counted and before not in ("CONSTRUCT", "EXISTS"))
            elif token.key == "(":
                self._expression(token, in_graph)

    def _expression(self, bracket: Token, in_graph: bool) -> None:
        if bracket.key == "{":
            self._group(bracket, in_graph, counted=False)
            return
        for token in bracket.inside:
            self._expression(token, in_graph)

    def _group(self, group: Token, in_graph: bool, counted: bool) -> Pattern | None:
        """Read a group, and return its pattern if it has just one, and nothing else but filters."""
        cursor, pattern, alone, before = _within(group), None, True, set[str]()
        if cursor.sees("SELECT"):
            self._query(group.inside, in_graph)
            return None
        while not cursor.sees(""):
            start = cursor.at
            if cursor.skip("."):
                continue
            if not cursor.sees(*_KEYWORDS):
                if pattern is None:
                    self.found.append(pattern := Pattern(counted))
                self._triples(cursor, pattern)
                pattern.runs.append(run := group.inside[start : cursor.at])
                pattern.joined |= not before.isdisjoint(_variables(run))
                continue
            if not cursor.sees("FILTER"):
                before |= pattern.variables if pattern else set()
                pattern, alone = None, False
            self._element(cursor, in_graph, counted, before)
        return pattern if alone else None

    def _element(self, cursor: _Cursor, in_graph: bool, counted: bool, before: set[str]) -> None:
        """Read what a keyword begins, and add its variables to those `before` the next."""
        tokens = [cursor.take()]
        keyword = tokens[0].key
        while tokens[-1].key not in (("{", "(") if keyword in ("FILTER", "BIND") else ("{",)):
            cursor.require(not cursor.sees(""), f"the brackets that belong to {keyword}")
            tokens.append(cursor.take())
        if keyword in ("FILTER", "BIND"):
            self._expression(tokens[-1], in_graph)
        elif keyword != "VALUES":
            named = in_graph or keyword == "GRAPH"
            only = self._group(tokens[-1], named, counted and not named and keyword != "MINUS")
            if only and keyword == "OPTIONAL" and not before.isdisjoint(only.variables):
                only.optional = tokens
        if keyword not in ("FILTER", "MINUS"):
            before |= _variables(tokens)

    def _triples(self, cursor: _Cursor, pattern: Pattern) -> None:
        stated = len(pattern.triples)
        subject = self._term(cursor, pattern, "a subject")
        if len(pattern.triples) == stated or not cursor.sees(*_END):
            self._properties(cursor, pattern, subject)
        cursor.require(cursor.sees(*_END), "a dot, to end the triple before it")
        cursor.skip(".")

    def _properties(self, cursor: _Cursor, pattern: Pattern, subject: str) -> None:
        while True:
            path = _path(cursor)
            while True:
                value = self._term(cursor, pattern, "an object")
                self._steps(pattern, subject, path, value)
                self._annotations(cursor, pattern, f"{subject} {self._text.spelling(path)} {value}")
                if not cursor.skip(","):
                    break
            if not cursor.sees(";"):
                return
            while cursor.skip(";"):
                continue
            if cursor.sees(*_END):
                return

    def _steps(self, pattern: Pattern, subject: str, path: list[Token], value: str) -> None:
        """Add a triple for each step of a sequence, since each way through it is a solution of its own."""
        keys = [token.key for token in path]
        if "/" in keys and "|" not in keys:
            cuts = [-1, *(at for at, key in enumerate(keys) if key == "/"), len(path)]
            stops = [subject, *(self._fresh() for _ in cuts[2:]), value]
            for (start, end), (first, last) in zip(pairwise(stops), pairwise(cuts), strict=True):
                self._steps(pattern, start, path[first + 1 : last], end)
        elif keys[0] == "^" and "|" not in keys:
            self._steps(pattern, value, path[1:], subject)
        elif keys == ["("] and path[0].inside:
            self._steps(pattern, subject, _path(_within(path[0])), value)
        elif keys[0] == "!" and len(keys) == 2 and not any(token.key == "^" for token in path[1].inside):
            barred = (self._text.node(token.text) for token in flattened(path[1:]))
            pattern.triples.append((subject, predicate := self._fresh(), value))
            pattern.filters.append(f"FILTER ({predicate} NOT IN ({', '.join(map(str, filter(None, barred)))}))")
        else:
            pattern.triples.append((subject, self._text.spelling(path), value))

    def _term(self, cursor: _Cursor, pattern: Pattern, wanted: str) -> str:
        terms = ("variable", "blank", "iri", "name", "string", "number")
        cursor.require(cursor.next.kind in terms or cursor.sees("[", "(", "<", "TRUE", "FALSE"), wanted)
        pattern.ends.append(token := cursor.take())
        if token.kind == "blank":
            return self._blanks.setdefault(token.text, self._fresh())
        if token.key == "[":
            blank, inner = self._fresh(), _within(token)
            if token.inside:
                self._properties(inner, pattern, blank)
                inner.require(inner.sees(""), 'a ";" or "]"')
            return blank
        if token.key == "(":
            return self._collection(_within(token), pattern)
        if token.key == "<":
            return self._quoted(cursor, pattern)
        if token.kind == "string" and (cursor.next.kind == "tag" or cursor.skip("^^")):
            return self._text.spelling([token, cursor.take()])
        return token.text

    def _collection(self, cursor: _Cursor, pattern: Pattern) -> str:
        members, rest = [], f"<{RDF}nil>"
        while not cursor.sees(""):
            members.append(self._term(cursor, pattern, "a member of the list"))
        for member in reversed(members):
            cell = self._fresh()
            pattern.triples += [(cell, f"<{RDF}first>", member), (cell, f"<{RDF}rest>", rest)]
            rest = cell
        return rest

    def _quoted(self, cursor: _Cursor, pattern: Pattern) -> str:
        """Read RDF 1.2's triple term <<( s p o )>>, or its reified triple << s p o >>."""
        cursor.require(cursor.skip("<"), "an IRI without spaces")
        inner = _within(cursor.take()) if cursor.sees("(") else cursor
        subject, predicate = self._term(inner, pattern, "a subject"), inner.take().text
        triple = f"{subject} {predicate} {self._term(inner, pattern, 'an object')}"
        term = self._reifier(cursor, pattern, triple) if inner is cursor else f"<<( {triple} )>>"
        cursor.require(cursor.skip(">") and cursor.skip(">"), '">>"')
        return term

    def _reifier(self, cursor: _Cursor, pattern: Pattern, triple: str) -> str:
        named = cursor.skip("~") and (cursor.next.kind in ("variable", "blank", "iri", "name") or cursor.sees("["))
        reifier = self._term(cursor, pattern, "a name") if named else self._fresh()
        pattern.triples.append((reifier, f"<{RDF}reifies>", f"<<( {triple} )>>"))
        return reifier

    def _annotations(self, cursor: _Cursor, pattern: Pattern, triple: str) -> None:
        def sees_block() -> bool:
            return cursor.sees("{") and [token.key for token in cursor.next.inside[:1]] == ["|"]

        while cursor.sees("~") or sees_block():
            reifier = self._reifier(cursor, pattern, triple)
            if sees_block():
                block = cursor.take()
                self._properties(_Cursor(block.inside[1:-1], block.end), pattern, reifier)


def _path(cursor: _Cursor) -> list[Token]:
    """Take a predicate or a property path."""
    start = cursor.at
    if cursor.next.kind == "variable":
        return [cursor.take()]
    while True:
        cursor.skip("^")
        if cursor.skip("!"):
            cursor.skip("^")
        cursor.require(cursor.next.kind in ("iri", "name") or cursor.sees("A", "("), "a predicate")
        cursor.take()
        cursor.skip("*", "+", "?")
        if not cursor.skip("/", "|"):
            return cursor.tokens[start : cursor.at]
