"""The commands for analogies between words: `parallelogram` and `complexity`."""

from dataclasses import asdict
from typing import Annotated

import typer

from likewise.cli.classics.arguments import Decimal, Encoding, Id, Ignore, Sheet, numbers
from likewise.cli.output import AsJson, say, say_json, say_table
from likewise.kb.display import number
from likewise.kb.errors import LikewiseError
from likewise.kb.read.options import ReadOptions
from likewise.reasoner.explain.text import wrapped

_SHOWN = 20


def parallelogram(
    table: Annotated[str, typer.Argument(help="A row for each concept: its name, then its coordinates.")],
    a: str,
    b: str,
    c: str,
    option: Annotated[
        list[str] | None, typer.Option(metavar="CONCEPT", help="An answer on offer. By default, all but A, B and C.")
    ] = None,
    ranking: Annotated[
        str | None, typer.Option(metavar='"X > Y"', help="Also give the probability of this ranking.")
    ] = None,
    alpha: Annotated[float | None, typer.Option(help="How fast choice falls off with distance. By default, 1.")] = None,
    fit: Annotated[
        str | None,
        typer.Option(
            metavar="TABLE", help="Fit alpha to answers: columns a, b, c, ranking, and perhaps options (X / Y), count."
        ),
    ] = None,
    id: Id = None,
    ignore: Ignore = None,
    sheet: Sheet = None,
    encoding: Encoding = None,
    decimal: Decimal = None,
    as_json: AsJson = False,
) -> None:
    """Complete A : B :: C : ? among points in a space.

    The model is Rumelhart and Abrahamson's, with Luce's choice rule.

    Try: likewise classics parallelogram examples/animals.csv cat tiger dog
    """
    from likewise.reasoner.classics.parallelogram import Trial, names_in, read_space, read_trials

    if fit is not None and alpha is not None:
        raise LikewiseError("--fit finds alpha, and --alpha states it. Give one of them.")
    space = read_space(table, ReadOptions(id, tuple(ignore or ()), sheet=sheet, encoding=encoding, decimal=decimal))
    fitted = None if fit is None else space.fit(read_trials(fit, ReadOptions(encoding=encoding, decimal=decimal)))
    alpha = fitted.alpha if fitted else 1.0 if alpha is None else alpha
    choices = space.choices(a, b, c, option or (), alpha)
    trial = None if ranking is None else Trial(a, b, c, names_in(ranking, ">"), option or ())
    chance = None if trial is None else space.ranking_probability(trial, alpha)
    if as_json:
        say_json(
            {
                "ideal": space.ideal(a, b, c).tolist(),
                "alpha": alpha,
                "log_likelihood": fitted.log_likelihood if fitted else None,
                "choices": [choice._asdict() for choice in choices],
                "ranking_probability": chance,
            }
        )
        return
    how = f" (fitted, log likelihood {fitted.log_likelihood:.2f})" if fitted else ""
    say(wrapped(f"{a} is to {b} as {c} is to what? With alpha {alpha:.4g}{how}:") + "\n")
    rows = [[each.option, f"{each.distance:.4g}", f"{each.probability:.4f}"] for each in choices[:_SHOWN]]
    say_table([["option", "distance", "probability"], *rows], right=(1, 2))
    if rest := choices[_SHOWN:]:
        say(f"The other {len(rest):,} share {sum(each.probability for each in rest):.4f}; --json lists them.")
    if chance is not None:
        say("\n" + wrapped(f"The ranking {ranking} has the probability {number(chance)}."))


def complexity(
    a: str,
    b: str,
    c: str,
    d: str,
    documents: Annotated[str | None, typer.Option(metavar="FILE", help="Text with one document on each line.")] = None,
    counts: Annotated[
        str | None, typer.Option(metavar="A,B,AB,C,D,CD", help="Or how many documents hold each word, and each pair.")
    ] = None,
    tolerance: Annotated[float, typer.Option(metavar="BITS", help="The largest gap that is accepted.")] = 1.0,
    encoding: Encoding = None,
    as_json: AsJson = False,
) -> None:
    """Test A : B :: C : D by counts of words in documents.

    The test is Bayoudh, Prade and Richard's.

    Try: likewise classics complexity cat kitten dog puppy --counts 1000,400,100,5000,2000,500
    """
    from likewise.reasoner.classics.complexity import Counts, count_in, judge, read_documents

    if documents is not None and counts is None:
        ab, cd = count_in(read_documents(documents, encoding), a, b, c, d)
    elif counts is not None and documents is None:
        given = numbers(counts, "--counts", "1000,400,100,5000,2000,500", 6)
        if broken := [count for count in given if not count.is_integer()]:
            raise LikewiseError(f"{broken[0]} is not a count. Give whole numbers.")
        ab, cd = Counts(*map(int, given[:3])), Counts(*map(int, given[3:]))
    else:
        raise LikewiseError("The test needs one source of counts. Give either --documents or --counts.")
    verdict, pairs = judge(ab, cd, tolerance), (([a, b], ab), ([c, d], cd))
    if as_json:
        say_json(asdict(verdict) | {"pairs": [{"words": w, **asdict(n), "bits": n.bits} for w, n in pairs]})
        return
    if verdict.score is None:
        apart = " and ".join(next(words for words, found in pairs if not found.both))
        say(wrapped(f"No verdict: no document holds both {apart}.") + "\n")
    else:
        outcome = f"{'is' if verdict.holds else 'is not'} an analogy: the larger gap is {verdict.score:.3f} bits"
        say(wrapped(f"{a} : {b} :: {c} : {d} {outcome}, and {tolerance:g} is allowed.") + "\n")
    rows = [
        [*words, *(f"{count:,}" for count in asdict(n).values()), *([f"{k:.3f}" for k in n.bits or ()] or ["", ""])]
        for words, n in pairs
    ]
    say_table([["x", "y", "n(x)", "n(y)", "n(both)", "K(y|x)", "K(x|y)"], *rows], right=range(2, 7))
