"""The commands for analogies between letter strings."""

from dataclasses import asdict
from typing import Annotated

import typer

from likewise.cli.classics.arguments import Seed
from likewise.cli.output import AsJson, progress, say, say_json, say_table
from likewise.kb.display import counted
from likewise.reasoner.explain.text import wrapped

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


def copycat(
    initial: Initial,
    modified: Modified,
    target: Target,
    runs: Annotated[int, typer.Option(help="How many times to run it.")] = 100,
    seed: Seed = 0,
    as_json: AsJson = False,
) -> None:
    """Solve a letter analogy many times, as Copycat does.

    The model is Hofstadter and Mitchell's. A low final temperature marks a coherent answer.

    Try: likewise classics copycat abc abd ijk --runs 20
    """
    from likewise.reasoner.classics.copycat import tally

    answers = tally(initial, modified, target, runs, seed, progress)
    if as_json:
        say_json([asdict(each) for each in answers])
        return
    say(wrapped(f"If {initial} becomes {modified}, what does {target} become?") + "\n")
    rows = [
        [each.answer or "(gave up)", f"{each.count:,}", f"{each.count / runs:.0%}", f"{each.temperature:.0f}"]
        for each in answers
    ]
    say_table([["answer", "runs", "share", "mean temperature"], *rows], right=(1, 2, 3))
    for run in (each.coolest for each in answers if each.answer is not None):
        say(
            "\n"
            + wrapped(
                f"Coolest run for {run.answer}: temperature {run.temperature:.0f}, {counted(run.codelets, 'codelet')}"
            )
        )
        told = {"Rule:": run.rule, "Slippages:": "; ".join(run.slippages) or "none", "Translated:": run.translated_rule}
        for heading, text in told.items():
            say(wrapped(f"  {heading:12}{text}", " " * 14))
