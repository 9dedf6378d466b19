"""The recommenders on five folds of MovieLens, beside Hug's (2017) figures for two other editions of it."""

from time import perf_counter

from benchmarks.common import header, row
from likewise.reasoner.classics.ratings import MOVIELENS_CREDIT, movielens
from likewise.reasoner.classics.recommend import Settings, cross_validate

# Method, settings, then as published: RMSE on MovieLens-100k, RMSE on MovieLens-1M, and pairs in order.
PUBLISHED = [
    ("mean", {}, "1.13", "", ""),
    ("knn", {}, "0.979", "0.921", "0.7096"),
    ("four-user", {"nearest": 20}, "1.00", "", ""),
    ("four-user", {"nearest": 30}, "0.99", "", ""),
    ("clone-variance", {}, "0.936", "0.899", ""),
    ("clone-msd", {}, "0.931", "0.897", ""),
    ("brute-force", {}, "0.948", "", ""),
    ("baseline", {}, "0.945", "0.909", ""),
    ("knn-star", {}, "0.921", "0.869", ""),
    ("ordinal", {}, "", "", "0.7063"),
]

if __name__ == "__main__":
    ratings = movielens()
    columns = "RMSE", "published, 100k", "published, 1M", "pairs in order", "published", "seconds"
    header(f"{MOVIELENS_CREDIT}; fold = row number mod 5", "recommender", *columns)
    for method, settings, small, large, ordered in PUBLISHED:
        start = perf_counter()
        rmse, pair_order = cross_validate(ratings, [method], Settings(**settings), seed=None)[method]
        name = ", ".join([method, *(f"{key} {value}" for key, value in settings.items())])
        row(name, rmse or "", small, large, f"{pair_order:.4f}", ordered, f"{perf_counter() - start:.1f}")
