"""Finding the library that a request is about, from the names in it."""

from collections.abc import Callable, Iterable, Sequence
from itertools import islice
from operator import attrgetter

from likewise.kb.dataset import Dataset
from likewise.kb.errors import unknown_name, which_library
from likewise.kb.library import Library

# Looking for a case that a library lacks takes a pass over its cases.
_CASES_TRIED = 10


def choose(
    datasets: Sequence[Dataset],
    quantity: str | None = None,
    cases: Iterable[object] = (),
    attributes: Iterable[object] = (),
    derivable: bool = False,
    library_of: Callable[[Dataset], Library] = attrgetter("library"),
) -> Dataset:
    """Return the library that has the quantity; of several, the one with the cases, and then with the attributes.

    If the quantity is `derivable` by a rule, no library need have it. `library_of` may add what rules derive.
    """

    def best(datasets: Sequence[Dataset], score: Callable[[Library], int]) -> list[Dataset]:
        scores = [score(library_of(dataset)) for dataset in datasets]
        return [dataset for dataset, own in zip(datasets, scores, strict=True) if own == max(scores) > 0]

    cause = "There are several libraries"
    if datasets[1:] and quantity is not None:
        if found := best(datasets, lambda library: _knowledge_of_quantity(quantity, library)):
            datasets, cause = found, f'Several libraries have "{quantity}"'
        elif not derivable:
            raise unknown_name("quantity", quantity, _columns(datasets, numeric=True))
    if datasets[1:] and (named := list(islice(cases, _CASES_TRIED))):
        if not (found := best(datasets, lambda library: sum(_knowledge_of_case(case, library) for case in named))):
            raise unknown_name(
                "case", named[0], (each.library.label(i) for each in datasets for i in each.library.iris)
            )
        datasets = found
        cause = f'Several libraries have a case "{named[0]}"' if quantity is None else cause
    if datasets[1:] and (given := list(attributes)):
        if not (found := best(datasets, lambda library: sum(bool(library.columns_named(name)) for name in given))):
            raise unknown_name("attribute", given[0], _columns(datasets, numeric=False))
        datasets = found
    if datasets[1:]:
        raise which_library(cause, (each.name for each in datasets))
    return datasets[0]


def _knowledge_of_quantity(quantity: str, library: Library) -> int:
    """Rank a library: it has known values of the quantity, an empty column, a column of another kind, or none."""
    columns = library.columns_named(quantity)
    return max((2 + bool(each.known.any()) if each.attribute.numeric else 1 for each in columns), default=0)


def _knowledge_of_case(case: object, library: Library) -> int:
    """Rank a library: it describes the case, only links to it, or lacks it."""
    return max((1 + (row < library.described) for row in library.rows_named(case)), default=0)


def _columns(datasets: Sequence[Dataset], numeric: bool) -> list[str]:
    attributes = (column.attribute for dataset in datasets for column in dataset.library.table)
    return [attribute.name for attribute in attributes if attribute.numeric or not numeric]
