"""The `evans` command."""

from dataclasses import asdict
from typing import Annotated

import typer

from likewise.cli.output import AsJson, say, say_json
from likewise.kb.display import in_a_list
from likewise.reasoner.explain.text import wrapped


def evans(
    file: Annotated[str, typer.Argument(help='JSON with the figures "A", "B" and "C", and named "candidates".')],
    as_json: AsJson = False,
) -> None:
    """Solve a geometric analogy, as Evans's program did.

    A figure is a list of objects, each with a shape and optionally x, y, size, rotation and
    reflected.

    Try: likewise classics evans examples/figures.json
    """
    from likewise.reasoner.classics.evans import read_puzzle, solve

    solution = solve(read_puzzle(file))
    if as_json:
        say_json(asdict(solution))
        return
    match solution.winners:
        case ():
            say("No candidate fits.")
        case (winner,):
            say(wrapped(f"A is to B as C is to candidate {winner}."))
        case winners:
            say(wrapped(f"Candidates {in_a_list(winners)} tie."))
    for each in solution.candidates:
        if each.score is None:
            say("\n" + wrapped(f"Candidate {each.name} is rejected: it keeps, removes or adds a different number."))
            continue
        say("\n" + wrapped(f"Candidate {each.name} scores {each.score}."))
        pairs = [f"{ours} ↔ {theirs}" for ours, theirs in each.objects.items()]
        for heading, statements in (("Objects:", pairs), ("Rule:", each.rule), ("Lost:", each.lost)):
            if statements:
                say(wrapped(f"  {heading:9}{'; '.join(statements)}", " " * 11))
