"""Keeping what a page has worked out of a library, for just as long as that state of the library is in use."""

from collections.abc import Callable
from functools import wraps
from typing import Any, TypeVar, cast
from weakref import WeakKeyDictionary

Function = TypeVar("Function", bound=Callable[..., Any])


def while_it_lasts(function: Function) -> Function:
    """Cache a function's results until its first argument is let go. They must not refer to that."""
    kept = WeakKeyDictionary[Any, dict[Any, Any]]()

    @wraps(function)
    def cached(owner: Any, *others: Any) -> Any:
        if others not in (own := kept.setdefault(owner, {})):
            own[others] = function(owner, *others)
        return own[others]

    return cast(Function, cached)
