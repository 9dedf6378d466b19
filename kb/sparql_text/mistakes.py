"""Why a query does not parse, in words. The parser itself only lists the characters that it expected."""

import re
from collections.abc import Iterator

from likewise.kb.errors import suggestion
from likewise.kb.sparql_text.patterns import Patterns, UnexpectedError
from likewise.kb.sparql_text.tokens import CLOSERS, Text

_FORMS = ("SELECT", "ASK", "CONSTRUCT", "DESCRIBE", "INSERT", "DELETE", "WITH", "CLEAR", "DROP", "CREATE", "COPY")
_CLAUSES = "MOVE ADD LOAD BASE PREFIX VERSION DISTINCT REDUCED AS FROM NAMED WHERE GROUP ORDER BY HAVING LIMIT OFFSET"
_OTHERS = """ASC DESC VALUES UNDEF DATA USING DEFAULT ALL SILENT INTO TO GRAPH OPTIONAL UNION MINUS LATERAL SERVICE
    FILTER BIND EXISTS NOT IN SEPARATOR A TRUE FALSE"""
_AGGREGATES = ("COUNT", "SUM", "MIN", "MAX", "AVG", "SAMPLE", "GROUP_CONCAT")
_FUNCTIONS = """STR LANG LANGMATCHES LANGDIR DATATYPE BOUND IRI URI BNODE RAND ABS CEIL FLOOR ROUND CONCAT SUBSTR STRLEN
    REPLACE UCASE LCASE ENCODE_FOR_URI CONTAINS STRSTARTS STRENDS STRBEFORE STRAFTER YEAR MONTH DAY HOURS MINUTES
    SECONDS TIMEZONE TZ NOW UUID STRUUID MD5 SHA1 SHA256 SHA384 SHA512 COALESCE IF STRLANG STRLANGDIR STRDT SAMETERM
    ISIRI ISURI ISBLANK ISLITERAL ISNUMERIC ISTRIPLE HASLANG HASLANGDIR REGEX TRIPLE SUBJECT PREDICATE OBJECT ADJUST"""
_WORDS = (*_FORMS, *_AGGREGATES, *f"{_CLAUSES} {_OTHERS} {_FUNCTIONS}".split())
# The causes that the parser names among its list, and what to say of each.
_NAMED_BY_PARSER = {
    "variable that is unbound": "it selects a variable that is neither grouped nor aggregated. Add it to GROUP BY.",
    "SELECT *": "SELECT * cannot go with GROUP BY or an aggregate. Name the variables.",
    "overrid": "it gives a value with AS to a variable that already has one. Choose another name.",
    "Duplicated variable": "it selects one variable twice. Remove one.",
}


def cause(text: Text, complaint: str) -> str:
    """Return the first mistake in a text, of which the parser made this complaint."""
    if mistake := next(_mistakes(text), None):
        place, words = mistake
        line, column = text.text.count("\n", 0, place) + 1, place - text.text.rfind("\n", 0, place)
        return f"line {line}, column {column}: {words}"
    if named := next((words for sign, words in _NAMED_BY_PARSER.items() if sign in complaint), None):
        return named
    if not (stopped := re.search(r"at (\d+):(\d+)", complaint)):
        return complaint[:200]
    line, column = map(int, stopped.groups())
    lines = text.text.split("\n")[:line]
    read = " ".join([*lines[:-1], lines[-1][:column]])
    return f'line {line}: it stops making sense near the end of "{" ".join(read.split())[-60:]}". Correct it there.'


def _mistakes(text: Text) -> Iterator[tuple[int, str]]:
    """Yield places and what is wrong at each. Those that would make others seem wrong come first."""
    if not text.tokens:
        yield 0, "it is empty."
    for token in text.tokens:
        if token.kind == "unended":
            yield token.start, "this string never ends. Add the closing quote."
    for bracket in text.unmatched:
        remedy = (
            f'is never closed. Add the "{CLOSERS[bracket.text]}".' if bracket.text in CLOSERS else "closes nothing."
        )
        yield bracket.start, f'this "{bracket.text}" {remedy}'
    for name in text.names:
        if name.kind == "name" and (prefix := name.text.partition(":")[0]) not in text.prefixes:
            remedy = suggestion(prefix, text.prefixes) or f" Declare it with PREFIX {prefix}: <…>."
            yield name.start, f'the prefix "{prefix}:" is unknown.{remedy}'
        if name.kind == "iri" and not text.node(name.text) and not re.search("&&|,", name.text):
            yield name.start, f"{name.text[:80]} is not a whole IRI. Write it in full, or with a prefix."
    for token in text.tokens:
        if token.kind == "word" and token.key not in _WORDS:
            alike = (word for word in _WORDS if word[:2] == token.key[:2])
            remedy = suggestion(token.text, alike) or " A name has a prefix, as in data:area."
            yield token.start, f'"{token.text[:40]}" is not a word of SPARQL.{remedy}'
    for token in text.outermost:
        if token.key in ("WHERE", "{"):
            break
        if token.key in (*_AGGREGATES, *_FUNCTIONS.split()):
            yield token.start, f"what is computed needs brackets and a name, as in ({token.key}(?x) AS ?result)."
        if token.key == ",":
            yield token.start, "the variables of a SELECT have no commas between them. Remove it."
    try:
        Patterns(text)
    except UnexpectedError as error:
        found = "".join(text.text[error.place :].split(maxsplit=1)[:1])[:40]
        yield error.place, f'"{found}" stands where there should be {error.wanted}.'
