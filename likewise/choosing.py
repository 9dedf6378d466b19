"""Finding the library that a request is about, from the names in it."""

from collections.abc import Callable, Iterable, Sequence
from itertools import islice

from likewise.kb.dataset import Dataset
from likewise.kb.errors import unknown_name, which_library
from likewise.kb.headings import Headings
from likewise.kb.library import Library

# Looking for a case that a library lacks takes a pass over its cases.
_CASES_TRIED = 10


def choose(
    datasets: Sequence[Dataset],
    quantity: str | None = None,
    cases: Iterable[object] = (),
    attributes: Iterable[object] = (),
    derivable: bool = False,
    library_of: Callable[[Dataset], Library] | None = None,
) -> Dataset:
    """Return the library that has the quantity; of several, the one with the cases, and then with the attributes.

    If the quantity is `derivable` by a rule, no library need have it. `library_of` may add what rules derive.
    A library is gathered only if its headings leave the choice open.
    """

    def headings(dataset: Dataset) -> Headings:
        return Headings.of(library_of(dataset)) if library_of else dataset.headings

    def knowledge_of_cases(dataset: Dataset) -> int:
        library = library_of(dataset) if library_of else dataset.library
        return sum(_knowledge_of_case(case, library) for case in named)

    cause = "There are several libraries"
    if datasets[1:] and quantity is not None:
        if found := _best(datasets, lambda each: _knowledge_of_quantity(quantity, headings(each))):
            datasets, cause = found, f'Several libraries have "{quantity}"'
        elif not derivable:
            raise unknown_name("quantity", quantity, _columns(datasets, numeric=True))
    if not datasets[1:]:
        return datasets[0]
    named, given = list(islice(cases, _CASES_TRIED)), list(attributes)

    def having_attributes(datasets: Sequence[Dataset]) -> list[Dataset]:
        return _best(datasets, lambda each: sum(bool(headings(each).named(name)) for name in given))

    if named:
        # No library can do better than to describe every case, so then the attributes would decide.
        if len(likely := having_attributes(datasets)) == 1 and knowledge_of_cases(likely[0]) == 2 * len(named):
            return likely[0]
        if not (found := _best(datasets, knowledge_of_cases)):
            raise unknown_name(
                "case", named[0], (each.library.label(i) for each in datasets for i in each.library.iris)
            )
        datasets = found
        cause = f'Several libraries have a case "{named[0]}"' if quantity is None else cause
    if datasets[1:] and given:
        if not (found := having_attributes(datasets)):
            raise unknown_name("attribute", given[0], _columns(datasets, numeric=False))
        datasets = found
    if datasets[1:]:
        raise which_library(cause, (each.name for each in datasets))
    return datasets[0]


def _best(datasets: Sequence[Dataset], score: Callable[[Dataset], int]) -> list[Dataset]:
    scores = list(map(score, datasets))
    return [dataset for dataset, own in zip(datasets, scores, strict=True) if own == max(scores) > 0]


def _knowledge_of_quantity(quantity: str, headings: Headings) -> int:
    """Rank a library: it has known values of the quantity, an empty column, a column of another kind, or none."""
    return max((2 + each.has_values if each.numeric else 1 for each in headings.named(quantity)), default=0)


def _knowledge_of_case(case: object, library: Library) -> int:
    """Rank a library: it describes the case, only links to it, or lacks it."""
    return max((1 + (row < library.described) for row in library.rows_named(case)), default=0)


def _columns(datasets: Sequence[Dataset], numeric: bool) -> list[str]:
    return [each.name for dataset in datasets for each in dataset.headings.columns if each.numeric or not numeric]
