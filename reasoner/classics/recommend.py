"""Guessing a missing rating, and comparing the recommenders on ratings that they have not seen."""

from collections.abc import Sequence
from numbers import Integral
from typing import NamedTuple

import numpy as np
from scipy.stats import kendalltau

from likewise.kb.display import counted
from likewise.kb.errors import LikewiseError, checked, unknown_name
from likewise.kb.table import Floats, Ints
from likewise.reasoner.classics.ratings import Groups, Ratings, movielens, read_ratings
from likewise.reasoner.classics.recommenders import RECOMMENDERS, Query, Settings
from likewise.reasoner.classics.tables import position
from likewise.reasoner.parallel.workers import Progress, unreported

__all__ = ["Prediction", "Score", "Settings", "cross_validate", "movielens", "pair_order", "predict", "read_ratings"]

MOST_FOLDS = 20
MOST_COMPARISONS = 10_000_000_000
_USUAL = Settings()


class Prediction(NamedTuple):
    """Each method's guess, made without the `recorded` rating. Ordinal clones guess a rank, from 0 to 1."""

    user: str
    item: str
    recorded: float | None
    guesses: dict[str, float]


class Score(NamedTuple):
    """The root mean squared error, which ranks do not have, and the share of pairs put in the right order."""

    rmse: float | None
    pair_order: float | None


def _chosen(methods: Sequence[str]) -> list[str]:
    for method in methods:
        if method not in RECOMMENDERS:
            raise unknown_name("recommender", method, RECOMMENDERS)
    return list(dict.fromkeys(methods or RECOMMENDERS))


def _guess(method: str, query: Query) -> Floats:
    guesses = RECOMMENDERS[method](query)
    return guesses if method == "ordinal" else guesses.clip(*query.known.scale)


def predict(
    ratings: Ratings, user: str, item: str, methods: Sequence[str] = (), settings: Settings = _USUAL
) -> Prediction:
    """Guess one user's rating of one item, by the named methods or by all.

    >>> import pandas as pd
    >>> rows = [("Ann", "x", 1), ("Ann", "y", 3), ("Ann", "z", 2), ("Bo", "x", 3), ("Bo", "y", 5)]
    >>> predict(read_ratings(pd.DataFrame(rows)), "Bo", "z", ["knn", "clone-msd"]).guesses
    {'knn': 2.0, 'clone-msd': 4.0}
    """
    who, what = position("user", user, ratings.users), position("item", item, ratings.items)
    asked = (ratings.user == who) & (ratings.item == what)
    query = Query(ratings.take(~asked), who, np.array([what]), settings)
    guesses = {method: float(_guess(method, query)[0]) for method in _chosen(methods)}
    return Prediction(ratings.users[who], ratings.items[what], next(iter(ratings.value[asked].tolist()), None), guesses)


def cross_validate(
    ratings: Ratings,
    methods: Sequence[str] = (),
    settings: Settings = _USUAL,
    folds: int = 5,
    seed: int | None = 0,
    progress: Progress = unreported,
) -> dict[str, Score]:
    """Score the methods on the same folds. These are shuffled, or with no `seed` dealt out row by row."""
    guesses = {method: np.empty(len(ratings.value)) for method in _chosen(methods)}
    fold = _dealt(len(ratings.value), folds, seed)
    comparisons = folds * (int((ratings.by_item.sizes**2).sum()) + len(ratings.users) ** 2)
    if comparisons > MOST_COMPARISONS and guesses.keys() - {"mean", "baseline"}:
        raise LikewiseError(
            f"That takes {comparisons:,} comparisons between users, and the limit is {MOST_COMPARISONS:,}. "
            "Use fewer users or folds, or predict single ratings."
        )
    for number in progress(range(folds), folds):
        known, hidden = ratings.take(fold != number), np.flatnonzero(fold == number)
        by_user = Groups(ratings.user[hidden], len(ratings.users))
        for user in np.flatnonzero(by_user.sizes).tolist():
            rows = hidden[by_user[user]]
            query = Query(known, user, ratings.item[rows], settings)
            for method, guessed in guesses.items():
                guessed[rows] = _guess(method, query)
    return {
        method: Score(
            None if method == "ordinal" else float(np.sqrt(np.mean((guessed - ratings.value) ** 2))),
            pair_order(ratings.user * folds + fold, ratings.value, guessed),
        )
        for method, guessed in guesses.items()
    }


def _dealt(rows: int, folds: int, seed: int | None) -> Ints:
    if not (isinstance(folds, Integral) and 2 <= folds <= min(rows, MOST_FOLDS)):
        raise LikewiseError(
            f"{counted(rows, 'rating')} cannot make {counted(folds, 'fold')}. Give 2 to {min(rows, MOST_FOLDS)}."
        )
    if seed is None:
        return np.arange(rows) % folds
    return np.random.default_rng(checked("seed", seed, least=0, whole=True)).permutation(rows) % folds


def pair_order(users: Ints, truth: Floats, guesses: Floats) -> float | None:
    """Return the share of pairs, rated differently by one user, that are guessed in the right order.

    A tied guess counts as half. None if there is no such pair.

    >>> pair_order(np.array([0, 0, 0, 1]), np.array([1, 2, 3, 5]), np.array([2.0, 1.0, 1.0, 0.0]))
    0.16666666666666666
    """
    # Ordered by user first, pairs across users all agree, so one Kendall's tau counts the rest without listing them.
    true, guessed = (users * len(users) + np.unique(x, return_inverse=True)[1] for x in (truth, guesses.round(9)))
    across, told_apart, guessed_apart = map(_unequal_pairs, (users, true, guessed))
    if told_apart == across:
        return None
    agreement = kendalltau(true, guessed).statistic * (told_apart * guessed_apart) ** 0.5 if guessed_apart else 0
    return (told_apart + round(float(agreement)) - 2 * across) / (2 * (told_apart - across))


def _unequal_pairs(keys: Ints) -> int:
    return (len(keys) ** 2 - int((np.unique(keys, return_counts=True)[1] ** 2).sum())) // 2
