"""Reading a formula as a tree. It is only ever parsed, and never run as code."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple, TypeAlias

from likewise.kb.errors import LikewiseError, suggestion

MOST_CHARACTERS, MOST_DEPTH = 4_000, 40
# Each function, with the least and greatest number of its arguments.
FUNCTIONS = {"min": (2, 50), "max": (2, 50), "abs": (1, 1), "sqrt": (1, 1), "exp": (1, 1), "log": (1, 1)}

_NUMBER = r"(?:\d{1,3}(?:,\d{3})+(?!\d)|\d+(?:_\d+)*)(?:\.\d*)?(?:e[-+]?\d+)?|\.\d+(?:e[-+]?\d+)?"
_TOKEN = re.compile(
    rf"""\s*(?:(?P<number>{_NUMBER})(?P<percent>%)?|(?P<name>[^\W\d][\w.:]*)|"(?P<quoted>[^"]+)"|'(?P<single>[^']+)'"""
    r"|(?P<mark>\*\*|[-+*/^(),=×÷−]))",
    re.IGNORECASE,
)
_MARKS = {"**": "^", "×": "*", "÷": "/", "−": "-"}


@dataclass(frozen=True)
class Number:
    value: float
    is_share: bool = field(default=False, repr=False)


@dataclass(frozen=True)
class Range:
    """Its ends, perhaps with the likely value between. Two that are spelt alike differ in their `place`."""

    values: tuple[float, ...]
    place: int
    is_share: bool = False


@dataclass(frozen=True)
class Name:
    """A given term or a quantity of a source: perhaps that of one `case`, or of a new one with some `values`."""

    name: str
    case: str | None = None
    values: tuple[tuple[str, str], ...] = ()

    def __str__(self) -> str:
        about = self.case or ", ".join(f"{name}={value}" for name, value in self.values)
        return f"{self.name}({about})" if about else self.name


@dataclass(frozen=True)
class Operation:
    """An operator or a function, with its operands."""

    operator: str
    operands: tuple["Node", ...]


Node: TypeAlias = Number | Range | Name | Operation


class _Token(NamedTuple):
    kind: str
    text: str
    start: int


def parsed(formula: str) -> tuple[str | None, Node]:
    """Return what a formula is called, if it starts with `NAME =`, and its tree.

    >>> parsed("cost = 2 * rate")
    ('cost', Operation(operator='*', operands=(Number(value=2.0), Name(name='rate', case=None, values=()))))
    """
    if len(formula) > MOST_CHARACTERS:
        raise LikewiseError(f"The formula has over {MOST_CHARACTERS:,} characters. Solve it in parts.")
    return _Parser(formula).whole()


def terms_in(node: Node) -> Iterator[Range | Name]:
    if isinstance(node, Operation):
        for operand in node.operands:
            yield from terms_in(operand)
    elif not isinstance(node, Number):
        yield node


class _Parser:
    """Recursive descent. Sums and products are flat, so only brackets and powers nest."""

    def __init__(self, formula: str) -> None:
        self.formula, self.tokens, self.at, self.depth = formula, list[_Token](), 0, 0
        position, end = 0, len(formula.rstrip())
        while position < end:
            if (found := _TOKEN.match(formula, position)) is None:
                raise self._unexpected(len(formula) - len(formula[position:].lstrip()))
            kind = "number" if found["number"] else "quoted" if found["single"] else str(found.lastgroup)
            text = found["quoted"] or found["single"] or found[0].strip()
            self.tokens.append(_Token(kind, _MARKS.get(text, text), found.end() - len(found[0].lstrip())))
            position = found.end()
        self.tokens.append(_Token("end", "", end))

    def _unexpected(self, start: int) -> LikewiseError:
        rest = self.formula[start:].strip()
        where = f'at "{rest[:30]}"' if rest else "at its end"
        return LikewiseError(
            f"The formula cannot be read {where}. It may hold numbers, ranges such as (15 to 25), names, + - * / ^, "
            f"and {', '.join(FUNCTIONS)}. Put a name with spaces in quotes."
        )

    def _taken(self, *texts: str) -> str | None:
        token = self.tokens[self.at]
        if token.kind in ("mark", "name") and token.text in texts:
            self.at += 1
            return token.text
        return None

    def _next(self, *kinds: str) -> _Token:
        if (token := self.tokens[self.at]).kind not in kinds:
            raise self._unexpected(token.start)
        self.at += 1
        return token

    def _expect(self, mark: str) -> None:
        if not self._taken(mark):
            raise self._unexpected(self.tokens[self.at].start)

    def whole(self) -> tuple[str | None, Node]:
        name = None
        if self.tokens[1:] and self.tokens[1][:2] == ("mark", "="):
            name, self.at = self._next("name", "quoted").text, 2
        node = self._sum()
        self._next("end")
        return name, node

    def _sum(self) -> Node:
        operands = [self._product()]
        while sign := self._taken("+", "-"):
            operands.append(self._product() if sign == "+" else Operation("negated", (self._product(),)))
        return Operation("+", tuple(operands)) if operands[1:] else operands[0]

    def _product(self) -> Node:
        operands = [self._power()]
        while sign := self._taken("*", "/"):
            operands.append(self._power() if sign == "*" else Operation("inverted", (self._power(),)))
        return Operation("*", tuple(operands)) if operands[1:] else operands[0]

    def _power(self) -> Node:
        self.depth += 1
        if self.depth > MOST_DEPTH:
            raise LikewiseError(f"The formula is nested more than {MOST_DEPTH} deep. Solve it in parts.")
        node: Node | None = self._range()
        if node is None and (sign := self._taken("-", "+")):
            node = Operation("negated", (self._power(),)) if sign == "-" else self._power()
        elif node is None:
            node = self._atom()
        node = Operation("^", (node, self._power())) if self._taken("^") else node
        self.depth -= 1
        return node

    def _range(self) -> Range | None:
        start, values, shares = self.at, list[float](), list[bool]()
        while not values or self._taken("to"):
            sign = -1 if self._taken("-") else 1
            if not values and self.tokens[self.at].kind != "number":
                break
            values.append(sign * _value(text := self._next("number").text))
            shares.append(text.endswith("%"))
        if values[1:]:
            # In "10 to 15%" the sign is meant for both.
            is_understood = shares[-1] and not any(shares[:-1]) and values[-2] > values[-1]
            values[:-1] = (each / 100 if is_understood else each for each in values[:-1])
            return Range(tuple(values), start, any(shares))
        self.at = start
        return None

    def _atom(self) -> Node:
        if self._taken("("):
            node = self._sum()
            self._expect(")")
            return node
        token = self._next("number", "name", "quoted")
        if token.kind == "number":
            return Number(_value(token.text), token.text.endswith("%"))
        if not self._taken("("):
            return Name(token.text)
        node = (
            self._call(token.text) if token.kind == "name" and token.text in FUNCTIONS else self._of_a_case(token.text)
        )
        self._expect(")")
        return node

    def _call(self, function: str) -> Operation:
        operands, (least, most) = [self._sum()], FUNCTIONS[function]
        while self._taken(","):
            operands.append(self._sum())
        if not least <= len(operands) <= most:
            wanted = "one value" if most == 1 else f"{least} to {most} values, with a space after each comma"
            raise LikewiseError(f"{function} takes {wanted}.")
        return Operation(function, tuple(operands))

    def _of_a_case(self, quantity: str) -> Name:
        first = self._next("name", "quoted", "number").text
        if self._taken("="):
            values = [(first, self._cell())]
            while self._taken(","):
                name = self._next("name", "quoted").text
                self._expect("=")
                values.append((name, self._cell()))
            return Name(quantity, values=tuple(values))
        if self.tokens[self.at].text != ")":
            raise LikewiseError(
                f"There is no function {quantity}.{suggestion(quantity, FUNCTIONS)} For a quantity of one case, write "
                f'{quantity}("its name") or {quantity}(area=140).'
            )
        return Name(quantity, first)

    def _cell(self) -> str:
        return (self._taken("-") or "") + self._next("name", "quoted", "number").text


def _value(text: str) -> float:
    value = float(text.removesuffix("%").replace(",", "")) / (100 if text.endswith("%") else 1)
    if value == float("inf"):
        raise LikewiseError(f"{text[:30]} is too large a number.")
    return value


def quoted(name: str) -> str:
    """Return a name as a formula must spell it.

    >>> print(quoted("area"), quoted("rent amount"))
    area "rent amount"
    """
    is_plain = re.fullmatch(r"[^\W\d][\w.:]*", name) and name not in (*FUNCTIONS, "to")
    return name if is_plain else f"'{name}'" if '"' in name else f'"{name}"'
