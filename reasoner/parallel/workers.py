"""Running independent jobs here, or on a Dask cluster that the user names."""

import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import cache
from typing import Any, TypeVar

from threadpoolctl import ThreadpoolController

from likewise.kb.errors import LikewiseError

Shared = TypeVar("Shared")
Job = TypeVar("Job")
Result = TypeVar("Result")

Progress = Callable[[Iterable[Any], int], Iterable[Any]]


def unreported(steps: Iterable[Any], total: int) -> Iterable[Any]:
    return steps


def in_threads(work: Callable[[Job], Result], jobs: Sequence[Job], most: int = 8) -> list[Result]:
    """Spread jobs that release the GIL over the cores that this process may use, up to `most`."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    if min(cores, len(jobs)) < 2:
        return list(map(work, jobs))
    with ThreadPoolExecutor(min(cores, most)) as pool:
        return list(pool.map(work, jobs))


@cache
def _libraries() -> Any:
    import scipy.linalg  # noqa: F401  (Only a library that is loaded can be limited, and SciPy has a BLAS of its own.)

    return ThreadpoolController()


@contextmanager
def one_blas_thread() -> Iterator[None]:
    """Threads only slow matrices this small, and would make the last digits depend on the machine."""
    with _libraries().limit(limits=1, user_api="blas"):
        yield


def run(
    work: Callable[[Shared, Job], Result], shared: Shared, jobs: Sequence[Job], scheduler: str | None
) -> Iterator[Result]:
    """Yield `work(shared, job)` for each job in order. A cluster is sent `shared` once."""
    if scheduler is None:
        yield from (work(shared, job) for job in jobs)
        return
    try:
        from distributed import Client
    except ImportError:
        raise LikewiseError('A scheduler needs Dask. In the checkout, run: pip install -e ".[dask]"') from None
    try:
        client: Any = Client(scheduler, timeout=10, set_as_default=False)  # type: ignore[no-untyped-call]
    except (OSError, ValueError) as error:
        raise LikewiseError(f"The Dask scheduler at {scheduler} cannot be reached: {error}") from None
    with client:
        (sent,) = client.scatter([_Parcel(shared)], hash=False)
        futures = [client.submit(_unwrapped, work, sent, _Parcel(job), pure=False) for job in jobs]
        yield from (future.result().content for future in futures)


class _Parcel:
    """Keeps Dask from taking tuples apart as if they were task graphs."""

    def __init__(self, content: Any) -> None:
        self.content = content


def _unwrapped(work: Callable[[Any, Any], Any], shared: _Parcel, job: _Parcel) -> _Parcel:
    return _Parcel(work(shared.content, job.content))
