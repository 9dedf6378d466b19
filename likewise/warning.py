"""The warnings of many estimates at once, where no one result has room for them."""

import warnings
from collections import Counter
from collections.abc import Sequence

from likewise.kb.display import counted, printable

# So many warnings about single cases are spelt out.
_MOST_LISTED = 10


class EstimateWarning(UserWarning):
    """A warning about estimates, issued where the result has no place for it: by `fill`, SPARQL and scikit-learn."""


def summarised(estimates: Sequence[tuple[str, Sequence[str]]]) -> list[str]:
    """Given each case's name and warnings, return those that all have, and then each case's own."""
    counts = Counter(warning for _, own in estimates for warning in set(own))
    first = estimates[0][1] if estimates else ()
    own = [f"case {case}: {each}" for case, its in estimates for each in its if counts[each] < len(estimates)]
    left = len(own) - _MOST_LISTED
    more = [f"There {'is' if left == 1 else 'are'} {counted(left, 'more warning')} of single cases."] * (left > 0)
    return [*(each for each in first if counts[each] == len(estimates)), *own[:_MOST_LISTED], *more]


def issue(texts: Sequence[str]) -> None:
    """Issue one warning that holds them all."""
    if texts:
        warnings.warn("\n".join(map(printable, texts)), EstimateWarning, stacklevel=4)
