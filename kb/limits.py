"""How large an input may be. docs/files.md states the same figures."""

from collections.abc import Container, Iterable

from likewise.kb.errors import LikewiseError

BYTES = 512 * 2**20
CELLS = 30_000_000
COLUMNS = 2_000
ROWS = 2_000_000
MEMBERSHIPS = 10_000_000
RESULT_BYTES = 64 * 2**20
NESTING = 64
QUERY_NESTING = 200
NESTED_VALUES = 5_000_000


def require_within(amount: int, limit: int, what: str) -> None:
    """Refuse an input that has more than `limit` of `what`."""
    if amount > limit:
        raise LikewiseError(f"It has more than {limit:,} {what}, which is the limit. Use a smaller part of it.")


def require_shallow(brackets: Iterable[str], opening: Container[str], limit: int) -> None:
    """Refuse nesting that would overflow a parser's stack, which no handler could catch."""
    depth = 0
    for bracket in brackets:
        depth = depth + 1 if bracket in opening else max(0, depth - 1)
        require_within(depth, limit, "levels of nesting")
