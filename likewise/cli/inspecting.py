"""The commands that show what a source holds: `describe`, `carve` and `query`."""

import json
import re
import warnings
from collections import defaultdict
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import asdict
from pathlib import Path
from typing import Annotated, Any, TypeVar

import pandas as pd
import typer

from likewise.cli.options import RulesFile
from likewise.cli.output import AsJson, say, say_data, say_json, say_notes, say_overrides, say_table, warn
from likewise.cli.sources import Source, pairs, with_source
from likewise.describing import description
from likewise.general_models import learn_models
from likewise.kb.answers import as_turtle
from likewise.kb.display import counted, printable, shown, shown_cut, with_unit
from likewise.kb.errors import LikewiseError, unknown_name
from likewise.kb.library import Library
from likewise.kb.read.examples import EXAMPLES, example_named
from likewise.kb.read.files import File
from likewise.kb.read.sources import naming
from likewise.kb.sparql import is_update
from likewise.kb.structure import spelt
from likewise.kb.table import Attribute
from likewise.kb.write import csv_text
from likewise.queries import named_queries, question_of
from likewise.readable import readable_rows
from likewise.reasoner.carve.carving import Carved, Carving
from likewise.reasoner.explain.text import wrapped
from likewise.warning import EstimateWarning

_FORMATS = ("table", "csv", "json", "turtle")
_CONTEXTS_SHOWN = 6
_CLUSTERS_SHOWN = 5
_Shown = TypeVar("_Shown")


@with_source
def describe(source: Source, as_json: AsJson = False) -> None:
    """Show how each column was read."""
    with source.open(quietly=True) as kb:
        if as_json:
            return say_json(kb.describe(source.library))
        libraries = {each.name: each.library for each in kb.open_libraries(source.library)}
    example = example_named(source.source)
    for library in _under_headings(libraries):
        _say_description(library, f": {EXAMPLES[example].credit}" if example else "")
    return None


def _under_headings(by_library: Mapping[str, _Shown]) -> Iterator[_Shown]:
    """Yield what is to be shown of each library, after its name if there are several."""
    for at, (name, each) in enumerate(by_library.items()):
        if len(by_library) > 1:
            say("\n" * (at > 0) + printable(f'Library "{name}"'))
        yield each


def _say_description(library: Library, credit: str) -> None:
    summary, attributes = description(library), [column.attribute for column in library.table]
    parts = f" with {counted(summary['parts'], 'part')}" if summary["parts"] else ""
    say(f"{counted(summary['cases'], 'case')}{parts}{credit}\n")
    rows = [["Attribute", "Kind", "Known", "Unit", "Values"]]
    for attribute in attributes:
        read = summary["attributes"][attribute.name]
        rows.append(
            [attribute.name, attribute.kind, f"{read['known']:,}", attribute.unit or "", _values(attribute, read)]
        )
    say_table(rows, right=(2,))
    say_notes([*summary["notes"], *(f"{each.name}: {note}." for each in attributes for note in each.notes)], "Note")


def _values(attribute: Attribute, read: dict[str, Any]) -> str:
    if "min" in read:
        span = " to ".join(shown(attribute, read[end], unit=False) for end in ("min", "max"))
        return f"{span}; {read['levels']:,} as levels" if "levels" in read else span
    text = f"{read['distinct']:,}: {', '.join(read['commonest'])}" if read["known"] else ""
    return text if len(text) <= 38 else text[:37] + "…"


@with_source
def carve(
    source: Source,
    quantity: Annotated[
        str | None,
        typer.Option(metavar="NAME", help="Show one quantity in all its contexts, and keep its model in a folder."),
    ] = None,
    as_json: AsJson = False,
    rules: RulesFile = None,
) -> None:
    """Learn Low, Medium and High for each quantity, and qprops, clusters and landmarks."""
    with source.open().use_rules(rules) as kb:
        kb.check_rules()
        libraries = [kb.open_library(source.library, quantity)] if quantity else kb.open_libraries(source.library)
        chosen = libraries[0].library.quantity(quantity).attribute if quantity else None
        carvings = {each.name: each.carving for each in libraries}
        if quantity and kb.store.folder:
            learn_models(libraries[0], [quantity])
    if as_json:
        return say_json(_joined({each.name: _carving_dict(each.carving, each.library) for each in libraries}))
    for carving in _under_headings(carvings):
        _say_carving(carving, chosen)
    return None


def _joined(carvings: Mapping[str, dict[str, Any]]) -> dict[str, Any]:
    """List all libraries' findings under the same keys. Where there are several, each finding names its own."""
    first, *others = carvings.values()
    if not others:
        return first
    return {key: [found | {"library": name} for name, each in carvings.items() for found in each[key]] for key in first}


def _say_carving(carving: Carving, chosen: Attribute | None) -> None:
    by_quantity = defaultdict(list)
    for carved in carving.partitions:
        if not chosen or carved.quantity == chosen:
            by_quantity[carved.quantity].append(carved)
    for attribute, partitions in by_quantity.items():
        _say_quantity(attribute, partitions, carving, most=len(partitions) if chosen else _CONTEXTS_SHOWN)
    if not by_quantity:
        say("There is no quantity with two different values to partition.\n")
    if not chosen:
        _say_clusters(carving)


def _say_quantity(attribute: Attribute, partitions: list[Carved], carving: Carving, most: int) -> None:
    names = partitions[0].partition.names
    rows = [
        [
            with_unit(attribute, attribute.unit),
            *(names if len(names) == 3 else (names[0], "Medium", names[1])),
        ]
    ]
    for carved in sorted(partitions, key=lambda carved: -len(carved.context.rows))[:most]:
        cuts = [shown_cut(attribute, cut, unit=False) for cut in carved.partition.cuts]
        sizes = [f"({len(members):,})" for members in carved.members]
        medium = f"{cuts[0]} to {cuts[1]} {sizes[1]}" if len(cuts) == 2 else ""
        rows.append([f"  {carved.context.label}", f"< {cuts[0]} {sizes[0]}", medium, f"≥ {cuts[-1]} {sizes[-1]}"])
    say_table(rows)
    if len(partitions) > most:
        say(f"  and {counted(len(partitions) - most, 'more context')}; --quantity shows them all")
    qprops = carving.qprops_of(attribute)
    for rises, verb in ((True, "rises"), (False, "falls")):
        if found := [f"{each.influence.name}{each.qualifier} ({each.basis})" for each in qprops if each.rises == rises]:
            say(wrapped(f"  {verb} with {', '.join(found)}", "    "))
    for law in (each for each in carving.laws if each.quantity == attribute):
        say(wrapped(f"  is {law}, in {law.evidence.agreeing:,} of {counted(law.evidence.cases, 'case')}", "    "))
    for mark in carving.landmarks.get(attribute.iri, ()):
        gap = f"{shown(attribute, mark.low, unit=False)} and {shown(attribute, mark.high)}"
        say(wrapped(f"  landmark between {gap}: from {mark.below} to {mark.above}", "    "))
    say()


def _say_clusters(carving: Carving) -> None:
    say(f"Clusters: {len(carving.clusters)}. Landmarks: {sum(map(len, carving.landmarks.values()))}.")
    for cluster in carving.clusters[:_CLUSTERS_SHOWN]:
        facts = (f"{fact[0] if fact[1:] == ('?1',) else spelt(fact)} {share:.0%}" for fact, share in cluster.facts[:6])
        say(wrapped(f"  {counted(len(cluster.rows), 'case')}: {', '.join(facts)}", "    "))


def _carving_dict(carving: Carving, library: Library) -> dict[str, Any]:
    return {
        "partitions": [
            {
                "quantity": carved.quantity.name,
                "context": carved.context.label,
                "cuts": carved.partition.cuts,
                "cases": dict(zip(carved.partition.levels, map(len, carved.members), strict=True)),
            }
            for carved in carving.partitions
        ],
        "qprops": [
            {
                "quantity": each.quantity.name,
                "influence": each.influence.name,
                "rises": each.rises,
                "strength": each.strength,
                "context": each.context.label,
                "stated": each.stated,
            }
            for each in carving.qprops
        ],
        "clusters": [
            {
                "cases": [library.names[row] for row in cluster.rows],
                "facts": [{"fact": fact, "probability": share} for fact, share in cluster.facts],
            }
            for cluster in carving.clusters
        ],
        "landmarks": [
            {"quantity": library.table[iri].attribute.name, "value": mark.value, **asdict(mark)}
            for iri, marks in carving.landmarks.items()
            for mark in marks
        ],
    }


@contextmanager
def telling_warnings() -> Iterator[None]:
    """Tell of the warnings that a query's estimates come with, apart from its answer."""
    with warnings.catch_warnings(record=True, action="always", category=EstimateWarning) as caught:
        yield
    warn(line for each in caught if each.category is EstimateWarning for line in str(each.message).splitlines())


@with_source
def query(
    source: Source,
    sparql: Annotated[
        str | None, typer.Argument(help="A query, an update, a .rq file or a name. Without it, the names are listed.")
    ] = None,
    bind: Annotated[
        list[str] | None, typer.Option(metavar="VARIABLE=NAME", help="Fix a parameter, such as case.")
    ] = None,
    format: Annotated[str, typer.Option(help="table, csv, json or turtle.")] = "table",
    rules: RulesFile = None,
) -> None:
    """Query or update cases, learned assertions and saved estimates in SPARQL."""
    if format not in _FORMATS:
        raise unknown_name("format", format, _FORMATS)
    if sparql is None:
        for name, text in named_queries().items():
            question, parameters = question_of(text)
            say(wrapped(f"{name:13} {question} (--bind {', '.join(parameters)})", " " * 14))
        return
    if sparql.endswith((".rq", ".ru", ".sparql")):
        with naming(sparql):
            sparql = File.at(Path(sparql)).text(None)
    elif re.fullmatch(r"[\w-]+", sparql) and sparql not in named_queries():
        raise unknown_name("named query", sparql, named_queries())
    if is_update(sparql):
        with source.open(to_change=True).use_rules(rules) as kb, telling_warnings():
            before = kb.overrides()
            removed, added = kb.update(sparql, library=source.library)
            say(f"Removed {counted(removed, 'statement')} and added {added:,}.")
            say_overrides(before, kb.overrides())
        return
    if "library" in (bindings := pairs(bind, "--bind")):
        raise LikewiseError("?library cannot be bound. To choose a library, give --library.")
    with source.open().use_rules(rules) as kb, telling_warnings():
        answer, prefixes = kb.query(sparql, library=source.library, **bindings), kb.prefixes
        rows = (
            readable_rows(kb, answer, source.library) if format == "table" and isinstance(answer, pd.DataFrame) else []
        )
    if format == "turtle" and isinstance(answer, pd.DataFrame | bool):
        raise LikewiseError("Only CONSTRUCT and DESCRIBE give Turtle. Choose another --format.")
    if format in ("csv", "json") and not isinstance(answer, pd.DataFrame | bool):
        answer = pd.DataFrame(
            sorted(tuple(map(str, triple)) for triple in answer), columns=["subject", "predicate", "object"]
        )
    if isinstance(answer, bool):
        say(json.dumps(answer))
    elif not isinstance(answer, pd.DataFrame):
        say_data(as_turtle(answer, prefixes).rstrip() + "\n")
    elif format == "csv":
        say_data(csv_text(answer))
    elif format == "json":
        print(json.dumps(answer.astype(object).where(answer.notna(), None).to_dict("records"), indent=2, default=str))
    else:
        say_table([list(answer.columns), *rows])
