"""The `match` command."""

from collections.abc import Sequence
from pathlib import Path
from typing import Annotated, Any

import typer

from likewise.cli.output import AsJson, say, say_json, say_table
from likewise.cli.sources import LibraryName, Source, pairs
from likewise.kb.display import printable
from likewise.kb.read.descriptions import read_description
from likewise.kb.structure import spelt, vocabulary_of
from likewise.knowledge_base import KnowledgeBase
from likewise.open_library import OpenLibrary
from likewise.reasoner.structure import matching


def match(
    base: Annotated[str, typer.Argument(help="A file of facts (CycL, RDF or JSON), or with --in a case.")],
    target: Annotated[str, typer.Argument(help="The same, for the case to draw inferences about.")],
    within: Annotated[
        str | None, typer.Option("--in", metavar="SOURCE", help="The source that holds both cases.")
    ] = None,
    id: Annotated[str | None, typer.Option("--id", metavar="COLUMN", help="The column that names its cases.")] = None,
    ignore: Annotated[list[str] | None, typer.Option(metavar="COLUMN", help="Leave a column of it out.")] = None,
    library: LibraryName = None,
    require: Annotated[
        list[str] | None, typer.Option(metavar="BASE=TARGET", help="Entities that must correspond.")
    ] = None,
    exclude: Annotated[list[str] | None, typer.Option(metavar="BASE=TARGET", help="Entities that must not.")] = None,
    as_json: AsJson = False,
) -> None:
    """Map one case onto another: correspondences, score and inferences."""
    vocabulary: Any
    if within is None:
        described = [read_description(Path(file)) for file in (base, target)]
        cases: list[Any] = [each.facts for each in described]
        listed = [entry for each in described for entry in each.vocabulary]
        declared = [fact for each in described for fact in each.declarations]
        vocabulary = listed or (vocabulary_of(declared, [*cases[0], *cases[1]]) if declared else None)
    else:
        with Source(within, id, ignore, library=library).open() as kb:
            homes = _homes(kb, library, base, target)
            cases = [kb.facts(case, library=home.name) for case, home in zip((base, target), homes, strict=True)]
            vocabulary = homes[0].library.structure.vocabulary | homes[1].library.structure.vocabulary
    required, excluded = (
        [pair for text in texts or () for pair in pairs([text], flag).items()]
        for texts, flag in ((require, "--require"), (exclude, "--exclude"))
    )
    best = matching.match(cases[0], cases[1], vocabulary, required=required, excluded=excluded)
    if as_json:
        say_json(best.to_dict())
    elif not best.score and not best.entities:
        say("The cases share no structure: nothing in one matches anything in the other.")
    else:
        _say_match(best)


def _homes(kb: KnowledgeBase, library: str | None, base: str, target: str) -> list[OpenLibrary]:
    """Return each case's library: the one that has both, if there is one."""
    both = [
        each for each in kb.open_libraries(library) if each.library.rows_named(base) and each.library.rows_named(target)
    ]
    return both * 2 if len(both) == 1 else [kb.open_library(library, cases=[case]) for case in (base, target)]


def _outermost(expressions: Sequence[Any]) -> list[Any]:
    inner = {spelt(argument) for base, _ in expressions for argument in base[1:]}
    return [pair for pair in reversed(expressions) if spelt(pair[0]) not in inner]


def _say_match(best: matching.Match) -> None:
    say(f"Score {best.score:.4f}, similarity {best.similarity:.2f}\n\nCorrespondences")
    say_table([["", base, "↔", target] for base, target in best.entities.items()])
    say("\nShared structure")
    for base, target in _outermost(best.expressions):
        one, other = printable(spelt(base)), printable(spelt(target))
        say(f"  {one} ↔ {other}" if len(one + other) < 75 else f"  {one}\n    ↔ {other}")
    if best.inferences:
        say("\nInferences about the target, with their support")
        say_table(
            [["", f"{support:.4f}", spelt(fact)] for fact, support in zip(best.inferences, best.support, strict=True)],
            right=(1,),
        )
    for other_way in best.alternatives:
        changed = [
            f"{base} ↔ {target}" for base, target in other_way.entities.items() if best.entities.get(base) != target
        ]
        difference = printable(", ".join(changed)) or "the same entities, through other facts"
        say(f"\nAnother mapping scores {other_way.score:.4f}: {difference}")
