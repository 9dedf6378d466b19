"""How threads and processes share a knowledge base: each call has it to itself, in one state of its cases."""

import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext
from copy import copy
from functools import wraps
from threading import RLock
from typing import Any, Self, TypeVar, cast

from likewise.kb.errors import LikewiseError
from likewise.kb.folder.engine import naming_damage
from likewise.kb.store import Store

Method = TypeVar("Method", bound=Callable[..., Any])


class _Turns:
    """A lock that its holder may take again, and that is never waited for in vain after a fork."""

    def __init__(self) -> None:
        self._lock, self._process, self._depth = RLock(), os.getpid(), 0

    @contextmanager
    def taken(self) -> Iterator[bool]:
        """Wait for the lock, and give whether this thread did not hold it yet."""
        if not self._lock.acquire(blocking=self._process == os.getpid()):
            raise LikewiseError("This process was forked while another thread used the knowledge base. Open it again.")
        self._process, self._depth = os.getpid(), self._depth + 1
        try:
            yield self._depth == 1
        finally:
            self._depth -= 1
            self._lock.release()


class SharedStore:
    """A store on which threads take turns. Each turn begins from what other processes have left in its folder."""

    def __init__(self, store: Store) -> None:
        self.store, self._edition, self._turns, self._follows_folder = store, store.edition, _Turns(), True

    @contextmanager
    def turn(self, to_change: bool = False) -> Iterator[None]:
        """Hold the knowledge base for a `with` block, so that no other thread or process changes what the block sees.

        With `to_change`, other writers wait, and a folder gets all the block's changes, or none after an error.
        """
        with self._turns.taken() as is_outermost, naming_damage(self.store.folder):
            if is_outermost and self._follows_folder and not to_change:
                self.store.catch_up()
            with self.store.transaction(may_catch_up=is_outermost) if to_change else nullcontext():
                if self._edition != (edition := self.store.edition) and (self._follows_folder or to_change):
                    self._read_again()
                    self._edition = edition
                yield

    def _read_again(self) -> None:
        """Forget all that was read from the store."""

    def as_it_stands(self) -> Self:
        """Return a view that keeps the libraries that it has read, whatever changes, and takes turns of its own."""
        with self.turn():
            view = copy(self)
            vars(view).update({name: dict(each) for name, each in vars(self).items() if type(each) is dict})
        view._turns, view._follows_folder = _Turns(), False
        return view

    def close(self) -> None:
        with self._turns.taken():
            self.store.close()


def _in_turn(method: Method, to_change: bool) -> Method:
    @wraps(method)
    def in_turn(self: SharedStore, *arguments: Any, **keywords: Any) -> Any:
        with self.turn(to_change):
            return method(self, *arguments, **keywords)

    return cast(Method, in_turn)


def reading(method: Method) -> Method:
    """Make a method wait for its turn. It may learn, but leaves the cases as they are."""
    return _in_turn(method, to_change=False)


def changing(method: Method) -> Method:
    """Make a method wait for its turn, and for other processes' changes. It is one transaction."""
    return _in_turn(method, to_change=True)
