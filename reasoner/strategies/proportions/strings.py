"""Proportions between strings: all four split into pieces, and each four pieces are in nominal proportion."""

from collections.abc import Iterator
from functools import cache
from heapq import heappop, heappush
from math import inf

from likewise.kb.errors import LikewiseError

LONGEST = 60

# How much of a, b and c has been read, and whether the present piece pairs a with b (else a with c).
_State = tuple[int, int, int, bool]


def _require_short(*strings: str) -> None:
    if max(map(len, strings)) > LONGEST:
        raise LikewiseError(f"A string has more than {LONGEST} letters, which is the limit. Use shorter ones.")


def _moves(a: str, b: str, c: str, state: _State) -> Iterator[tuple[_State, str]]:
    """Yield each next state, with the letter that it adds to d."""
    i, j, k, _ = state
    if i < len(a) and a[i] == b[j : j + 1]:
        yield (i + 1, j + 1, k, True), ""
    if k < len(c):
        yield (i, j, k + 1, True), c[k]
    if i < len(a) and a[i] == c[k : k + 1]:
        yield (i + 1, j, k + 1, False), ""
    if j < len(b):
        yield (i, j + 1, k, False), b[j]


def strings_hold(a: str, b: str, c: str, d: str) -> bool:
    _require_short(a, b, c)
    states = {(0, 0, 0)}
    while states and (len(a), len(b), len(c)) not in states:
        states = {
            state[:3]
            for i, j, k in states
            for state, letter in _moves(a, b, c, (i, j, k, True))
            if d.startswith(letter, j + k - i)
        }
    return bool(states) and len(a) + len(d) == len(b) + len(c)


def solve_strings(a: str, b: str, c: str) -> Iterator[str]:
    """Yield each solution once, those with the fewest pieces first."""
    _require_short(a, b, c)
    end = len(a), len(b), len(c)

    @cache
    def pieces_left(state: _State) -> float:
        if state[:3] == end:
            return 0
        return min(((to[3] != state[3]) + pieces_left(to) for to, _ in _moves(a, b, c, state)), default=inf)

    starts = (0, 0, 0, True), (0, 0, 0, False)
    queue, seen, found = sorted((pieces_left(each), 0, "", each) for each in starts), set(), set()
    while queue and queue[0][0] < inf:
        pieces, _, d, state = heappop(queue)
        if (state, d) in seen:
            continue
        seen.add((state, d))
        if state[:3] == end and d not in found:
            found.add(d)
            yield d
        for to, letter in _moves(a, b, c, state):
            total = pieces - pieces_left(state) + (to[3] != state[3]) + pieces_left(to)
            heappush(queue, (total, -sum(to[:3]), d + letter, to))
