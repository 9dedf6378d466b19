"""Whether a : b :: c : d holds, how nearly, and which d would make it hold."""

from collections import Counter
from collections.abc import Sequence, Set
from itertools import islice, product
from math import isclose
from numbers import Real
from typing import Any, Literal, get_args

import numpy as np

from likewise.kb.errors import LikewiseError, checked, unknown_name
from likewise.reasoner.strategies.proportions.strings import solve_strings, strings_hold

Domain = Literal["boolean", "nominal", "arithmetic", "geometric", "set", "string"]


def _components(terms: Sequence[Any]) -> list[tuple[Any, ...]] | None:
    """Return None unless the terms are vectors."""
    lengths = {len(term) if isinstance(term, list | tuple | np.ndarray) else None for term in terms}
    if len(lengths) > 1:
        raise LikewiseError("The terms of a proportion must be all single values, or all vectors of one length.")
    return None if lengths == {None} else list(zip(*terms, strict=True))


def _domain(terms: Sequence[Any], domain: Domain | None, component: bool) -> Domain:
    if domain not in (None, *get_args(Domain)):
        raise unknown_name("domain", domain, get_args(Domain))
    numbers = all(isinstance(term, Real) and np.isfinite(float(term)) for term in terms)
    fits: dict[Domain, bool] = {
        "boolean": all(isinstance(term, bool | np.bool_) or (domain and term in (0, 1)) for term in terms),
        "arithmetic": numbers,
        "set": all(isinstance(term, Set) for term in terms),
        "string": all(isinstance(term, str) for term in terms) and not (component and domain is None),
        "nominal": True,
        "geometric": numbers and 0 not in terms,
    }
    if domain is not None and not fits[domain]:
        raise LikewiseError(f"{', '.join(map(repr, terms))} are not all in the {domain} domain.")
    return domain or next(each for each, fitting in fits.items() if fitting)


def _solutions(terms: Sequence[Any], domain: Domain, most: int) -> list[Any]:
    a, b, c = terms
    match domain:
        case "arithmetic":
            return [c - a + b]
        case "geometric":
            return [b * c / a]
        case "set":
            return [(b | c) - a | (b & c)] if b & c <= a <= b | c else []
        case "string":
            return list(islice(solve_strings(a, b, c), most))
    return [c] if a == b else [b] if a == c else []


def solve(a: Any, b: Any, c: Any, domain: Domain | None = None, most: int = 10) -> list[Any]:
    """Return each d for which a : b :: c : d. Only strings can have several; the `most` simplest are given.

    The domain follows from the type unless it is named. Vectors go component by component, and in them
    strings are nominal.

    >>> solve("view", "reviewer", "search")[0], solve((1, "red"), (3, "red"), (10, "blue")), solve(False, True, True)
    ('researcher', [(12, 'blue')], [])
    """
    most = checked("number of solutions", most, 1, 10_000, whole=True)
    if (components := _components((a, b, c))) is None:
        return _solutions((a, b, c), _domain((a, b, c), domain, False), most)
    return list(islice(product(*(_solutions(each, _domain(each, domain, True), most) for each in components)), most))


def _holds(terms: Sequence[Any], domain: Domain) -> bool:
    if domain == "string":
        return strings_hold(*terms)
    found = _solutions(terms[:3], domain, 1)
    if domain not in ("arithmetic", "geometric"):
        return bool(found == [terms[3]])
    # Decimals are not exact in binary: 0.1 : 0.2 :: 0.2 : 0.3 holds.
    return isclose(found[0], terms[3], rel_tol=1e-14, abs_tol=1e-14 * max(map(abs, terms)) * (domain == "arithmetic"))


def holds(a: Any, b: Any, c: Any, d: Any, domain: Domain | None = None) -> bool:
    """Return whether a : b :: c : d, with domains as in `solve`.

    >>> holds(set("abcg"), set("abdeg"), set("cfg"), set("defg")), holds(1, 2, 3, 6), holds(1, 2, 3, 6, "geometric")
    (True, False, True)
    """
    components = _components((a, b, c, d))
    quadruples = [(a, b, c, d)] if components is None else components
    return all(_holds(each, _domain(each, domain, components is not None)) for each in quadruples)


def graded(a: Any, b: Any, c: Any, d: Any) -> Any:
    one, other = a - b, c - d
    return 1 - np.where(one * other < 0, np.maximum(np.abs(one), np.abs(other)), np.abs(one - other))


def truth(a: Any, b: Any, c: Any, d: Any) -> Any:
    """Return the graded truth of a proportion between numbers from 0 to 1, or for each of arrays of them.

    >>> truth(1, 0.5, 1, 0.25)
    0.75
    """
    try:
        terms = np.array(np.broadcast_arrays(a, b, c, d), float)
    except (TypeError, ValueError):
        terms = np.array(np.nan)
    if not ((terms >= 0) & (terms <= 1)).all():
        raise LikewiseError("Graded truth needs four numbers from 0 to 1, or arrays of one shape. Rescale them.")
    found = graded(*terms)
    return found if found.ndim else float(found)


def dissimilarity(a: Any, b: Any, c: Any, d: Any, p: float = 1) -> float:
    """Return the analogical dissimilarity, the p-norm of (a − b) − (c − d). Symbols count as one-hot.

    >>> dissimilarity((0, 1), (1, 1), (1, 5), (0, 5))
    2.0
    """
    gaps: list[float] = []
    for terms in _components((a, b, c, d)) or [(a, b, c, d)]:
        if all(isinstance(term, Real | np.bool_) for term in terms):
            gaps.append(float(np.array(terms, float) @ [1, -1, -1, 1]))
        else:
            counts = Counter([terms[0], terms[3]])
            counts.subtract(terms[1:3])
            gaps += counts.values()
    return float(np.linalg.norm(gaps, p if p == np.inf else checked("norm", p, least=1)))
