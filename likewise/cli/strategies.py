"""The options that choose a strategy, and the command that mines proportions."""

from collections.abc import Sequence
from typing import Annotated, Any

import typer

from likewise.cli.output import AsJson, progress, say, say_json, say_table
from likewise.cli.sources import Source, pairs, with_source
from likewise.kb.errors import LikewiseError
from likewise.reasoner.explain.text import wrapped
from likewise.reasoner.strategies import STRATEGIES, keywords_for, strategy_class
from likewise.reasoner.strategies.settings import settings_of

NAMES = ", ".join(STRATEGIES)

Strategy = Annotated[str, typer.Option(metavar="NAME", help=f"One of {NAMES}.")]
Settings = Annotated[
    list[str] | None, typer.Option("--set", metavar="NAME=VALUE", help="A setting; see `likewise strategies`.")
]
Anchor = Annotated[
    str | None, typer.Option(metavar="VALUE", help="Predict how far this would pull a person's estimate (anchoring).")
]
Budget = Annotated[float | None, typer.Option(metavar="SECONDS", help="Choose a strategy that fits this time (auto).")]


def chosen(names: Sequence[str], texts: list[str] | None, **flags: Any) -> list[dict[str, Any]]:
    """Return the keywords that ask for each strategy. Of several, each takes the settings that it has."""
    flagged = [f"{name}={value}" for name, value in flags.items() if value is not None]
    settings = pairs([*(texts or ()), *flagged], "--set")
    if len(names) == 1:
        return [keywords_for(names[0], settings)]
    own = [{key: settings[key] for key in settings_of(strategy_class(name)) if key in settings} for name in names]
    if unused := [key for key in settings if not any(key in each for each in own)]:
        raise LikewiseError(f'None of these strategies has the setting "{unused[0]}". Run: likewise strategies')
    return [keywords_for(name, each) for name, each in zip(names, own, strict=True)]


def strategies() -> None:
    """List the strategies, with their settings."""
    for at, name in enumerate(STRATEGIES):
        strategy = strategy_class(name)
        say("\n" * bool(at) + wrapped(f"{name}: {strategy.__doc__}"))
        defaults = (
            (key, each, "" if each.default is None else each.default) for key, each in settings_of(strategy).items()
        )
        say_table([["", f"{key}={default}", each.about] for key, each, default in defaults])


@with_source
def proportions(
    source: Source,
    case: Annotated[str | None, typer.Option(metavar="ID", help="Only proportions that end in this case.")] = None,
    top: Annotated[int, typer.Option(metavar="N", help="How many to show.")] = 10,
    as_json: AsJson = False,
) -> None:
    """Find four cases such that a is to b as c is to d."""
    with source.open() as kb:
        opened = kb.open_library(source.library, cases=[] if case is None else [case])
        found, library = kb.proportions(case, top, progress, library=source.library), opened.library
    if as_json:
        return say_json(found.to_dict("records"))
    if found.empty:
        return say("No four cases differ enough from each other to form a proportion.")

    def label(name: str) -> str:
        return library.label(library.iris[library.rows[name]])

    rows = [
        [label(a), ":", label(b), "::", label(c), ":", label(d), f"{off:.3f}", f"{side:.3f}"]
        for a, b, c, d, off, side in found.itertuples(index=False)
    ]
    return say_table([["a", "", "b", "", "c", "", "d", "Off by", "Side"], *rows], right=(7, 8))
