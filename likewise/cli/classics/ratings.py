"""The `recommend` command."""

from typing import Annotated

import typer

from likewise.cli.classics.arguments import Decimal, Encoding, Seed, Sheet
from likewise.cli.output import AsJson, progress, say, say_json, say_table
from likewise.kb.display import counted, number
from likewise.kb.errors import LikewiseError
from likewise.kb.read.options import ReadOptions
from likewise.reasoner.explain.text import wrapped

_METHODS = "mean, knn, four-user, clone-variance, clone-msd, brute-force, baseline, knn-star or ordinal"


def recommend(
    table: Annotated[
        str | None, typer.Argument(help="A row for each rating: user, item, rating. By default, MovieLens.")
    ] = None,
    user: Annotated[str | None, typer.Option(metavar="NAME", help="Guess this user's rating of --item.")] = None,
    item: Annotated[str | None, typer.Option(metavar="NAME", help="The item, or a film's title.")] = None,
    method: Annotated[list[str] | None, typer.Option(metavar="NAME", help=f"Run only {_METHODS}.")] = None,
    k: Annotated[int, typer.Option("--k", help="How many similar raters vote.")] = 40,
    nearest: Annotated[int, typer.Option(help="How many similar raters four-user analogy draws on.")] = 20,
    star: Annotated[float, typer.Option(help="One step of a five-step scale, for four-user and brute-force.")] = 1.0,
    folds: Annotated[int, typer.Option(help="The number of folds.")] = 5,
    seed: Seed = 0,
    shuffle: Annotated[bool, typer.Option(help="Shuffle the rows, or deal them into folds in turn.")] = True,
    columns: Annotated[
        str | None, typer.Option(metavar="USER,ITEM,RATING", help="The columns to read, if that is not clear.")
    ] = None,
    sheet: Sheet = None,
    encoding: Encoding = None,
    decimal: Decimal = None,
    as_json: AsJson = False,
) -> None:
    """Compare analogical recommenders, or guess one rating.

    The recommenders are those of Hug's thesis.

    Try: likewise classics recommend --user 1 --item "Toy Story"
    """
    from likewise.reasoner.classics.ratings import MOVIELENS_CREDIT, movielens, read_ratings
    from likewise.reasoner.classics.recommend import Settings, cross_validate, predict

    if (user is None) != (item is None):
        raise LikewiseError("A guess needs both --user and --item. Give both, or neither to compare the recommenders.")
    if table is None and (columns or sheet or encoding or decimal):
        raise LikewiseError("--columns, --sheet, --encoding and --decimal say how to read a table. Name the table.")
    settings, options = Settings(k, nearest, star), ReadOptions(sheet=sheet, encoding=encoding, decimal=decimal)
    ratings = movielens() if table is None else read_ratings(table, columns.split(",") if columns else (), options)
    source, (low, high) = table or MOVIELENS_CREDIT, ratings.scale
    sizes = f"{counted(len(ratings.value), 'rating')} from {number(low)} to {number(high)}"
    about = wrapped(
        f"{source}: {sizes}, by {counted(len(ratings.users), 'user')} of {counted(len(ratings.items), 'item')}."
    )
    if user is not None and item is not None:
        found = predict(ratings, user, item, method or (), settings)
        if as_json:
            say_json({"source": source, **found._asdict()})
            return
        recorded = "" if found.recorded is None else f" (recorded, and not used: {number(found.recorded)})"
        say(f"{about}\n\n{wrapped(f'How user {found.user} would rate {found.item}{recorded}')}")
        notes = {"ordinal": "a rank among the user's items, from 0 (worst) to 1"}
        say_table([["", name, f"{x:.2f}", notes.get(name, "")] for name, x in found.guesses.items()], right=(2,))
        return
    scores = cross_validate(ratings, method or (), settings, folds, seed if shuffle else None, progress)
    if as_json:
        say_json({"source": source, "folds": folds, "scores": {name: x._asdict() for name, x in scores.items()}})
        return
    say(f"{about}\n")
    rows = [[name, *("–" if x is None else f"{x:.4f}" for x in score)] for name, score in scores.items()]
    say_table([[f"over {folds} folds", "RMSE", "pairs in order"], *rows], right=(1, 2))
