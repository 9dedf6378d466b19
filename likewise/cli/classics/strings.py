"""The commands for analogies between letter strings."""

from typing import Annotated

import typer

from likewise.cli.output import AsJson, say, say_json, say_table
from likewise.reasoner.report.text import wrapped

Initial = Annotated[str, typer.Argument(help="A string of letters, such as abc.")]
Modified = Annotated[str, typer.Argument(help="What it becomes, such as abd.")]
Target = Annotated[str, typer.Argument(help="The string to change in the same way, such as mrrjjj.")]


def shortest(initial: Initial, modified: Modified, target: Target, as_json: AsJson = False) -> None:
    """Solve a letter analogy by its shortest description.

    The principle is Cornuéjols's.

    Try: likewise classics shortest abc abd mrrjjj
    """
    from likewise.reasoner.classics.shortest import shortest as search

    accounts = search(initial, modified, target)
    if as_json:
        say_json(
            [
                {
                    "answer": each.answer,
                    "bits": each.bits,
                    "parts": each.parts._asdict(),
                    "source_view": each.source_view._asdict(),
                    "target_view": each.target_view._asdict(),
                    "letter": each.letter,
                }
                for each in accounts
            ]
        )
        return
    winners = " or ".join(each.answer for each in accounts if each.bits == accounts[0].bits)
    say(wrapped(f"If {initial} becomes {modified}, {target} becomes {winners}.") + "\n")
    rows = [
        [
            each.answer,
            str(each.bits),
            str(each.source_view),
            str(each.target_view),
            f"set to {each.letter}" if each.letter else "stepped",
        ]
        for each in accounts
    ]
    say_table([["answer", "bits", "source read as", "target read as", "last unit"], *rows], right=(1,))
