"""Writing tables and graphs to files. A file appears whole or not at all."""

import os
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import pandas as pd
import pyoxigraph as ox

from likewise.kb import cycl, rdfxml
from likewise.kb.blanks import named_blanks, restored_blanks
from likewise.kb.dataset import ESTIMATES_GRAPH, Dataset, library_of
from likewise.kb.errors import LikewiseError, listed
from likewise.kb.read.numbers import amount
from likewise.kb.read.rdf import FORMATS
from likewise.kb.spellings import decoded, respelt
from likewise.kb.store import in_bulk
from likewise.kb.terms import Quad, usable_prefixes

_WORKBOOK_ROWS = 2**20
_ENDS_IN_STOP = re.compile(rb"(?<![^\s^])([^\s:^<\"]*+):\S*+(?<=\\\.)")


@contextmanager
def _replacing(path: Path) -> Iterator[Path]:
    draft = path.with_name(f".{path.name}.{os.getpid()}")
    try:
        yield draft
        draft.replace(path)
    except OSError as error:
        raise LikewiseError(f"{path} cannot be written: {error.strerror or error}.") from None
    finally:
        if draft.exists():
            draft.unlink()


def _inert(cell: Any) -> Any:
    """Keep a spreadsheet from taking text for a formula."""
    formula = isinstance(cell, str) and re.match(r"\s*[-=+@].", cell, re.S)
    return f"'{cell}" if formula and not (re.fullmatch(r"[-+][\w\s.,$€£¥₹%]+", cell) and amount(cell)) else cell


def csv_text(frame: pd.DataFrame, decimal_comma: bool = False) -> str:
    def cell(value: object) -> object:
        return repr(value).replace(".", ",") if decimal_comma and isinstance(value, float) and value == value else value

    # Cell by cell, since pandas would turn the whole numbers of a column with gaps into fractions.
    cells = [[cell(_inert(each)) for each in row] for row in frame.astype(object).to_numpy().tolist()]
    inert = pd.DataFrame(cells, columns=frame.columns, dtype=object).rename(columns=_inert)
    return inert.to_csv(index=False, sep=";" if decimal_comma else ",", lineterminator="\n")


def require_table_path(path: Path) -> None:
    if path.suffix.lower() not in (".csv", ".xlsx"):
        raise LikewiseError(f"{path}: a table is written as .csv or .xlsx. End the name with one of those.")


def write_text(text: str, path: Path) -> None:
    with _replacing(path) as draft:
        draft.write_text(text, encoding="utf-8")


@contextmanager
def workbook(path: Path) -> Iterator[Any]:
    """Open a workbook in which text is never taken for a formula or a link."""
    from xlsxwriter import Workbook

    options = {"default_date_format": "yyyy-mm-dd", "remove_timezone": True}
    with _replacing(path) as draft, draft.open("wb") as stream, Workbook(stream, options) as book:
        add_sheet = book.add_worksheet

        def add_plain_sheet(name: str | None = None) -> Any:
            # XlsxWriter's own options would still let array formulas, {=…}, through.
            sheet = add_sheet(name)
            sheet.add_write_handler(str, lambda own, *cell: own.write_string(*cell))
            return sheet

        book.add_worksheet = add_plain_sheet
        yield book


def write_table(frame: pd.DataFrame, path: Path, decimal_comma: bool = False) -> None:
    require_table_path(path)
    if path.suffix.lower() == ".csv":
        return write_text(csv_text(frame, decimal_comma), path)
    if len(frame) >= _WORKBOOK_ROWS:
        raise LikewiseError(f"{path}: a workbook holds fewer than {_WORKBOOK_ROWS:,} rows. Write a .csv file instead.")
    with workbook(path) as book:
        sheet = book.add_worksheet()
        for row, cells in enumerate([tuple(frame.columns), *frame.itertuples(index=False, name=None)]):
            sheet.write_row(row, 0, [None if pd.isna(cell) or cell == "" else cell for cell in cells])
        sheet.freeze_panes(1, 0)
    return None


def loses_libraries(path: Path, libraries: Iterable[str]) -> LikewiseError:
    return LikewiseError(
        f"{path}: this format would mix the libraries {listed(libraries)}. "
        "Use .trig, .nq, .jsonld or .cycl, or write one library with library= or --library."
    )


def as_written(quads: Iterable[Quad], datasets: Sequence[Dataset]) -> Iterator[Quad]:
    """Yield the statements of libraries as their sources wrote them, for `write_graph` or `as_rdflib`."""
    return restored_blanks(respelt(quads, datasets))


@in_bulk()
def write_graph(quads: Iterable[Quad], prefixes: Mapping[str, str], path: Path) -> None:
    """Write RDF or CycL, as the suffix says."""
    suffix, ordered = path.suffix.lower(), sorted(quads, key=str)
    if suffix not in (*FORMATS, *cycl.SUFFIXES):
        raise LikewiseError(
            f"{path}: cases are exported as {', '.join(['.csv', '.xlsx', *FORMATS, *cycl.SUFFIXES])}. Use one of those."
        )
    if suffix not in FORMATS or not FORMATS[suffix].supports_datasets:
        # Saved estimates are told apart by their own terms, so they need no graph of their own.
        ordered = [Quad(q.subject, q.predicate, q.object) if q.graph_name == ESTIMATES_GRAPH else q for q in ordered]
    grouped = any(not isinstance(quad.graph_name, ox.DefaultGraph) for quad in ordered)
    if grouped and suffix in FORMATS and not FORMATS[suffix].supports_datasets:
        if libraries := sorted(filter(None, map(library_of, {quad.graph_name for quad in ordered}))):
            raise loses_libraries(path, dict.fromkeys(libraries))
        raise LikewiseError(f"{path}: this format would lose the named graphs. Use .trig, .nq, .jsonld or .cycl.")
    try:
        text = decoded(
            spelt(ordered, prefixes, FORMATS[suffix])
            if suffix in FORMATS
            else cycl.write(named_blanks(ordered, "0" * 8)).encode()
        )
    except LikewiseError as error:
        raise LikewiseError(f"{path}: {error}") from None
    with _replacing(path) as draft:
        draft.write_bytes(text)


def spelt(quads: Sequence[Quad], prefixes: Mapping[str, str], syntax: ox.RdfFormat) -> bytes:
    """Spell statements so that other programs can read them too."""
    prefixes = usable_prefixes(prefixes)
    if syntax == ox.RdfFormat.RDF_XML:
        return rdfxml.written(quads, prefixes)
    if syntax == ox.RdfFormat.JSON_LD and any(type(quad.object) is ox.Triple for quad in quads):
        raise LikewiseError("JSON-LD has no form for RDF's triple terms. Export these cases as .ttl or .nq.")
    text = ox.serialize(quads, format=syntax, prefixes=prefixes) or b""
    # rdflib cannot read a prefixed name that ends in a full stop, as data:Acme_Inc\. does.
    if b"\\." in text and (awkward := {found.decode() for found in _ENDS_IN_STOP.findall(text)} & prefixes.keys()):
        return spelt(quads, {name: iri for name, iri in prefixes.items() if name not in awkward}, syntax)
    return text
