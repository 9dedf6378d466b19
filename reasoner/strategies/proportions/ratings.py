"""Mining a sparse table of ratings for the four items that best form a proportion."""

from collections import defaultdict
from heapq import nlargest
from typing import Any, Literal, get_args

import numpy as np
import pandas as pd

from likewise.kb.errors import LikewiseError, checked, unknown_name
from likewise.kb.table import Floats
from likewise.reasoner.strategies.proportions.equations import graded

Score = Literal["truth", "dissimilarity", "binary"]

MOST_SETS = 300_000
# The 24 orders of four items fall into three classes of equivalent proportions.
_ORDERS = (0, 1, 2, 3), (0, 1, 3, 2), (0, 3, 2, 1)


def _supported(raters: list[int], support: int, most: float) -> list[tuple[int, ...]]:
    """Apriori: grow sets to size four, joining only those that enough users rated. `raters` are bit sets."""
    sets: dict[tuple[int, ...], int] = {
        (item,): users for item, users in enumerate(raters) if support <= users.bit_count() <= most
    }
    for _ in range(3):
        families, grown, tried = defaultdict(list), {}, 0
        for items, users in sets.items():
            families[items[:-1]].append((items, users))
        for family in families.values():
            for at, (items, users) in enumerate(family):
                shared = (((*items, other[-1]), users & theirs) for other, theirs in family[at + 1 :])
                grown.update({larger: both for larger, both in shared if both.bit_count() >= support})
                tried += len(family) - at
                if len(grown) > MOST_SETS or tried > 100 * MOST_SETS:
                    raise LikewiseError(
                        f"Too many sets of items have a support of {support:,}; the limit is {MOST_SETS:,}. Raise it."
                    )
        sets = grown
    return list(sets)


def _scored(a: Floats, b: Floats, c: Floats, d: Floats, score: Score, dull: bool) -> tuple[Any, float]:
    """Return what a quadruple is ranked by, and its mean over the users."""
    if score == "truth":
        truths = graded(a, b, c, d) if dull else graded(a, b, c, d) / 2 + (np.abs(a - b) + np.abs(c - d)) / 4
        return np.sort(truths.round(9))[::-1].tolist(), float(truths.mean())
    if score == "dissimilarity":
        mean = float(np.abs(a - b - c + d).mean().round(9))
        return (-mean, len(a)), mean
    share = float(((a - b == c - d) & (dull | (a != b) | (a != c))).mean())
    return (share, len(a)), share


def mine_ratings(
    ratings: pd.DataFrame,
    support: int,
    top: int = 10,
    *,
    most_support: int | None = None,
    score: Score = "truth",
    dull: bool = True,
) -> pd.DataFrame:
    """Return the `top` quadruples of items that at least `support` users rated, as a, b, c, d, support and mean.

    Parameters
    ----------
    ratings : DataFrame
        A row for each user and a column for each item, with NaN where there is no rating.
    most_support : int, optional
        Leave out items that more users rated than this.
    score : {"truth", "dissimilarity", "binary"}
        Rank by the users' graded truths, highest first; by their mean dissimilarity; or by the share of users
        in exact proportion once ratings are cut at each user's mean.
    dull : bool
        Whether four equal ratings count in full, under "truth" and "binary".
    """
    support, top = (checked(name, each, least=1, whole=True) for name, each in (("support", support), ("top", top)))
    if score not in get_args(Score):
        raise unknown_name("score", score, get_args(Score))
    try:
        values = np.ascontiguousarray(pd.DataFrame(ratings).to_numpy(float, na_value=np.nan).T)
    except (TypeError, ValueError) as error:
        raise LikewiseError(f"Ratings must be numbers, with a column for each item: {error}") from None
    rated = np.isfinite(values)
    if not rated.any():
        raise LikewiseError("The table holds no ratings.")
    values = np.where(rated, values - values[rated].min(), 0) / (np.ptp(values[rated]) or 1)
    if score == "binary":
        values = (values >= values.sum(axis=0) / np.maximum(1, rated.sum(axis=0)) - 1e-12).astype(float)
    raters = [int.from_bytes(np.packbits(users).tobytes()) for users in rated]
    most = np.inf if most_support is None else checked("greatest support", most_support, least=1)
    names = pd.DataFrame(ratings).columns

    def orders(items: tuple[int, ...]) -> Any:
        shared = values[list(items)][:, rated[list(items)].all(axis=0)]
        for order in _ORDERS:
            rank, mean = _scored(*(shared[at] for at in order), score, dull)  # type: ignore[call-arg]
            yield rank, [*(names[items[at]] for at in order), shared.shape[1], mean]

    found = (each for items in _supported(raters, support, most) for each in orders(items))
    best = nlargest(top, found, key=lambda each: each[0])
    return pd.DataFrame([row for _, row in best], columns=["a", "b", "c", "d", "support", "mean"])
