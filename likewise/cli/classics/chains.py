"""The `iterated` command."""

from typing import Annotated

import typer

from likewise.cli.classics.arguments import Decimal, Encoding, Id, Ignore, Seed, Sheet, numbers
from likewise.cli.output import AsJson, say, say_json, say_table
from likewise.kb.display import counted
from likewise.kb.errors import LikewiseError
from likewise.kb.read.options import ReadOptions
from likewise.reasoner.explain.text import wrapped

_LEARNERS = {"sampling": "sample from their posterior", "most-probable": "take the most probable hypothesis"}


def iterated(
    table: Annotated[
        str | None, typer.Argument(help="A row for each hypothesis: its name, prior, and chance of each datum.")
    ] = None,
    prior: Annotated[
        str | None, typer.Option(metavar="P,P,…", help="Or the priors of hypotheses 1, 2… that each have one datum.")
    ] = None,
    accuracy: Annotated[
        float | None, typer.Option(help="With --prior, a hypothesis's chance of its own datum. By default, 0.8.")
    ] = None,
    normal: Annotated[
        str | None, typer.Option(metavar="MEAN,SD,NOISE", help="Or a normal prior, and the sd of a datum.")
    ] = None,
    start: Annotated[
        str | None, typer.Option(help="The first hypothesis. By default, the least likely, or 3 sd above the mean.")
    ] = None,
    data: Annotated[int, typer.Option(help="How many data each generation sees.")] = 1,
    generations: Annotated[int, typer.Option(help="The length of a chain.")] = 50,
    chains: Annotated[int, typer.Option(help="How many chains to simulate.")] = 1000,
    seed: Seed = 0,
    id: Id = None,
    ignore: Ignore = None,
    sheet: Sheet = None,
    encoding: Encoding = None,
    decimal: Decimal = None,
    as_json: AsJson = False,
) -> None:
    """Pass a belief down a chain of Bayesian learners.

    The model is Griffiths and Kalish's iterated learning.

    Try: likewise classics iterated --prior 0.7,0.3
    """
    from likewise.reasoner.classics.iterated import LEARNERS, Discrete, Normal, read_world

    options = ReadOptions(id, tuple(ignore or ()), sheet=sheet, encoding=encoding, decimal=decimal)
    if [table, prior, normal].count(None) != 2:
        raise LikewiseError("Say in one way what is learned: give a table, --prior 0.7,0.3 or --normal 0,1,1.")
    if (accuracy is not None and prior is None) or (table is None and options != ReadOptions()):
        raise LikewiseError("--accuracy goes with --prior, and options for reading with a table. Leave the stray out.")
    if normal is not None:
        mean, sd, noise = numbers(normal, "--normal", "0,1,1", 3)
        value = mean + 3 * sd if start is None else numbers(start, "--start", "2.5", 1)[0]
        courses = {each: Normal(mean, sd, noise, data).run(value, each, generations, chains, seed) for each in LEARNERS}
        names, believed, spelling = ["mean", "sd"], [mean, sd], "z.4f" if 0.01 <= sd < 1e6 else ".6g"
    else:
        if table is None:
            world = Discrete.noisy(
                numbers(prior or "", "--prior", "0.7,0.3"), 0.8 if accuracy is None else accuracy, data
            )
        else:
            world = read_world(table, data, options)
        first = world.names[world.prior.argmin()] if start is None else start
        courses = {each: world.run(first, each, generations, chains, seed) for each in LEARNERS}
        names, believed, spelling = list(world.names), world.prior.tolist(), ".4f"
    if as_json:
        lists = {each: {key: x.tolist() for key, x in course._asdict().items()} for each, course in courses.items()}
        say_json({"columns": names, "prior": believed, "learners": lists})
        return
    shown = sorted({at for at in (0, 1, 2, 5, 10, 20, 50, 100, 1000) if at < generations} | {generations})
    what = "The hypothesis's mean and sd" if normal else "The chance of each hypothesis"
    say(wrapped(f"{what} by generation: exact, and in brackets over {counted(chains, 'simulated chain')}."))
    for learner, (exact, simulated, limit) in courses.items():
        say(f"\nLearners who {_LEARNERS[learner]}")
        rows = [
            [str(at), *(f"{x:{spelling}} ({y:{spelling}})" for x, y in zip(exact[at], simulated[at], strict=True))]
            for at in shown
        ]
        ends = [[name, *(f"{x:{spelling}}" for x in row)] for name, row in (("limit", limit), ("prior", believed))]
        say_table([["generation", *names], *rows, *ends], right=(0,))
