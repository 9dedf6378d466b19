"""The shapes of one expression: what is left of it when its entities, and some of its branches, are forgotten.

In a shape, `?` is anything, `?a` and `?b` are different entities, `it` is the part in question, and any other word is
an entity of that kind. So `(cause (leaks valve7) (overheats pump7))` has, among others, the shapes
`(cause (leaks ?) ?)`, `(cause (leaks Valve) (overheats ?))` and, for the pump, `(cause ? (overheats it))`.
"""

from collections import Counter
from collections.abc import Container, Iterator, Mapping, Sequence
from itertools import combinations, product
from string import ascii_lowercase
from typing import Any, NamedTuple, TypeAlias

from likewise.kb.structure import Expression

# An expression with a number for each entity. None is a forgotten branch.
Form: TypeAlias = tuple[Any, ...]

# An expression with more mentions of entities than this is too large to recur, and only its outline is kept.
_MOST_MENTIONS = 12
# How far down one branch is followed, and among how many entities two at a time are given their kinds.
_DEEPEST_BRANCH, _MOST_PAIRED = 3, 4
_FOCUS = "it"


class Shape(NamedTuple):
    """A shape as it is written, and the predicates and kinds that it names.

    Parameters
    ----------
    focus : int, optional
        The entity that is `it`.
    exact : bool
        Whether it forgets nothing but the entities' names: not even which of them are the same.
    """

    text: str
    predicates: tuple[str, ...]
    kinds: tuple[str, ...] = ()
    focus: int | None = None
    exact: bool = False

    @property
    def size(self) -> int:
        return len(self.predicates) + len(self.kinds) + self.exact


def numbered(fact: Expression, entities: dict[str, int]) -> Form:
    """Return a fact's form. `entities` gains a number for each that it lacks."""
    return fact[0], *[
        entities.setdefault(each, len(entities)) if isinstance(each, str) else numbered(each, entities)
        for each in fact[1:]
    ]


def shapes_of(form: Form, kinds: Sequence[Sequence[str]], commutative: Container[str]) -> Iterator[Shape]:
    """Yield the shapes of an expression, given the kinds of each of its entities.

    >>> [shape.text for shape in shapes_of(("bites", 0, 1), [["Dog"], []], ()) if shape.focus is None]
    ['(bites ? ?)', '(bites Dog ?)', '(bites ?a ?b)']
    """
    mentions = _mentions(form)
    small = len(mentions) <= _MOST_MENTIONS
    outline = (form[0], *((each[0], *[None] * len(each[1:])) if isinstance(each, tuple) else each for each in form[1:]))
    for pattern in dict.fromkeys((*_branches(form, _DEEPEST_BRANCH), outline, form) if small else (outline,)):
        predicates = _predicates(pattern)
        yield Shape(_written(pattern, {}, commutative), predicates)
        for entity in dict.fromkeys(_mentions(pattern)):
            yield Shape(_written(pattern, {entity: _FOCUS}, commutative), predicates, focus=entity)
            for kind in kinds[entity]:
                yield Shape(_written(pattern, {entity: kind}, commutative), predicates, (kind,))
    if not small:
        return
    predicates = _predicates(form)
    yield Shape(_with_variables(form, list(dict.fromkeys(mentions)), {}, commutative), predicates, exact=True)
    for one, other in combinations(range(len(kinds)), 2) if len(kinds) <= _MOST_PAIRED else ():
        for pair in product(kinds[one], kinds[other]):
            yield Shape(_written(form, {one: pair[0], other: pair[1]}, commutative), predicates, pair)
        for focus, partner in ((one, other), (other, one)):
            for kind in kinds[partner]:
                yield Shape(_written(form, {focus: _FOCUS, partner: kind}, commutative), predicates, (kind,), focus)


def shapes_of_pair(form: Form, kinds: Sequence[Sequence[str]], commutative: Container[str]) -> Iterator[Shape]:
    """Yield the shapes of `(and one other)`, two facts that share an entity.

    >>> next(shapes_of_pair(("and", ("feeds", 0, 1), ("drives", 1, 2)), [[], [], []], {"and"})).text
    '(and (drives ?a ?) (feeds ? ?a))'
    """
    mentions, predicates = Counter(_mentions(form)), _predicates(form)[1:]
    if mentions.total() > _MOST_MENTIONS:
        return
    shared = [entity for entity, count in mentions.items() if count > 1]
    yield Shape(_with_variables(form, shared, {}, commutative), predicates, exact=True)
    for entity in mentions:
        others = [each for each in shared if each != entity]
        yield Shape(_with_variables(form, others, {entity: _FOCUS}, commutative), predicates, (), entity, True)


def _branches(form: Form, depth: int) -> Iterator[Form]:
    """Yield a form with its own entities alone, and then with each one path down from it."""
    bare = [None if isinstance(each, tuple) else each for each in form[1:]]
    yield form[0], *bare
    for at, argument in enumerate(form[1:]):
        for inner in _branches(argument, depth - 1) if isinstance(argument, tuple) and depth else ():
            yield form[0], *bare[:at], inner, *bare[at + 1 :]


def _mentions(form: Form) -> list[int]:
    return [
        entity
        for each in form[1:]
        if each is not None
        for entity in (_mentions(each) if isinstance(each, tuple) else (each,))
    ]


def _predicates(form: Form) -> tuple[str, ...]:
    return form[0], *[name for each in form[1:] if isinstance(each, tuple) for name in _predicates(each)]


def _written(form: Form, words: Mapping[int, str], commutative: Container[str]) -> str:
    arguments = [
        _written(each, words, commutative) if isinstance(each, tuple) else words.get(each, "?") for each in form[1:]
    ]
    return f"({' '.join([form[0], *(sorted(arguments) if form[0] in commutative else arguments)])})"


def _with_variables(form: Form, entities: list[int], words: dict[int, str], commutative: Container[str]) -> str:
    """Write a form with a variable for each of `entities`, whichever way round a commutative pair was stated."""
    names = [f"?{letter}" for letter in ascii_lowercase]
    orders = (entities, entities[::-1]) if len(entities) > 1 and form[0] in commutative else (entities,)
    return min(_written(form, words | dict(zip(order, names, strict=False)), commutative) for order in orders)
