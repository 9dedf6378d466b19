"""Writing tables and graphs to files. A file appears whole or not at all."""

import csv
import io
import re
import warnings
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from datetime import date, time, timedelta
from decimal import Decimal
from math import isfinite
from pathlib import Path
from types import SimpleNamespace
from typing import Any

import numpy as np
import pandas as pd
import pyoxigraph as ox

from likewise.kb import cycl, rdfxml
from likewise.kb.blanks import named_blanks, restored_blanks
from likewise.kb.dataset import ESTIMATES_GRAPH, Dataset, library_of
from likewise.kb.display import first_of, printable
from likewise.kb.errors import FormatWarning, LikewiseError, listed
from likewise.kb.formulas import inert
from likewise.kb.outputs import replacing
from likewise.kb.read.rdf import FORMATS
from likewise.kb.spellings import decoded, respelt
from likewise.kb.store import in_bulk
from likewise.kb.terms import Quad, usable_prefixes

_WORKBOOK_ROWS = 2**20
# A workbook counts a text's length in UTF-16, and keeps 15 digits of a number.
_WORKBOOK_TEXT = 32_767
_WORKBOOK_WHOLE = 10**15
_ENDS_IN_STOP = re.compile(rb"(?<![^\s^])([^\s:^<\"]*+):\S*+(?<=\\\.)")


def _cells(frame: pd.DataFrame) -> Any:
    """Return a table's cells, with None for a gap."""
    # As objects, since pandas would turn the whole numbers of a column with gaps into fractions.
    return frame.astype(object).where(frame.notna(), None).to_numpy()


def csv_text(frame: pd.DataFrame, decimal_comma: bool = False) -> str:
    """Return a table as CSV in which a spreadsheet finds no formula."""

    def cell(value: object) -> object:
        if isinstance(value, float):
            return str(value).replace(".", ",") if decimal_comma else value
        return inert(value) if isinstance(value, str) else value

    lines: list[str] = []
    # The writer quotes a carriage return only if its lines end in one.
    writer = csv.writer(SimpleNamespace(write=lines.append), delimiter=";" if decimal_comma else ",")
    writer.writerow(map(cell, frame.columns))
    # A large table is mostly numbers, which need no look at each cell.
    plain = [pd.api.types.is_numeric_dtype(kind) and not decimal_comma for kind in frame.dtypes]
    columns = _cells(frame).T.tolist()
    writer.writerows(
        zip(*(own if as_is else map(cell, own) for own, as_is in zip(columns, plain, strict=True)), strict=True)
    )
    return "".join(line.removesuffix("\r\n") + "\n" for line in lines)


def require_table_path(path: Path) -> None:
    if path.suffix.lower() not in (".csv", ".xlsx"):
        raise LikewiseError(f"{path}: a table is written as .csv or .xlsx. End the name with one of those.")


def write_text(text: str, path: Path) -> None:
    with replacing(path) as draft:
        draft.write_text(text, encoding="utf-8")


@contextmanager
def workbook(path: Path) -> Iterator[Any]:
    """Open a workbook in which text is never taken for a formula, a link or markup. It warns of text that is cut."""
    from xlsxwriter import Workbook
    from xlsxwriter.exceptions import FileCreateError
    from xlsxwriter.utility import xl_rowcol_to_cell

    cut: list[str] = []

    def write_plain(sheet: Any, row: int, column: int, text: str, *style: Any) -> Any:
        if len(text) > _WORKBOOK_TEXT // 2 and len(units := text.encode("utf-16-le")) > 2 * _WORKBOOK_TEXT:
            cut.append(xl_rowcol_to_cell(row, column))
            text = units[: 2 * _WORKBOOK_TEXT].decode("utf-16-le", "ignore")
        if text.startswith("<r>") and text.endswith("</r>"):  # XlsxWriter would copy this into its XML.
            return sheet.write_rich_string(row, column, text[0], text[1], text[2:], *filter(None, style))
        return sheet.write_string(row, column, text, *style)

    options = {"default_date_format": "yyyy-mm-dd", "remove_timezone": True}
    with replacing(path) as draft:
        book = Workbook(packed := io.BytesIO(), options)
        add_sheet = book.add_worksheet

        def add_plain_sheet(name: str | None = None) -> Any:
            # XlsxWriter's own options would still let array formulas, {=…}, through.
            sheet = add_sheet(name)
            sheet.add_write_handler(str, write_plain)
            return sheet

        book.add_worksheet = add_plain_sheet
        yield book
        try:
            book.close()
        except FileCreateError as error:
            raise error.args[0] from None
        draft.write_bytes(packed.getbuffer())
    if cut:
        where = first_of(cut, 5)
        warn_of_loss(path, f"a cell holds {_WORKBOOK_TEXT:,} characters, so the text in {where} was cut. CSV holds it.")


def warn_of_loss(path: Path, loss: str) -> None:
    warnings.warn(printable(f"{path}: {loss}"), FormatWarning, stacklevel=5)


def _workbook_cell(cell: Any) -> Any:
    """Return a cell as it is, or as text if a workbook has no such value."""
    if isinstance(cell, int | np.integer):
        return cell if abs(int(cell)) < _WORKBOOK_WHOLE else str(cell)
    if isinstance(cell, float | np.floating | Decimal):
        return cell if isfinite(cell) else str(cell)
    if isinstance(cell, date):
        return cell if cell.year >= 1900 else str(cell)
    return cell if isinstance(cell, time | timedelta | np.bool_ | None) else str(cell) or None


def write_table(frame: pd.DataFrame, path: Path, decimal_comma: bool = False, notes: Sequence[str] = ()) -> None:
    """Write CSV or a workbook. Only a workbook has a place for `notes`, on a sheet of their own."""
    require_table_path(path)
    if path.suffix.lower() == ".csv":
        return write_text(csv_text(frame, decimal_comma), path)
    if len(frame) >= _WORKBOOK_ROWS:
        raise LikewiseError(f"{path}: a workbook holds fewer than {_WORKBOOK_ROWS:,} rows. Write a .csv file instead.")
    with workbook(path) as book:
        sheet = book.add_worksheet()
        for row, cells in enumerate([list(frame.columns), *_cells(frame).tolist()]):
            sheet.write_row(row, 0, list(map(_workbook_cell, cells)))
        sheet.freeze_panes(1, 0)
        if notes:
            sheet = book.add_worksheet("Notes")
            sheet.set_column(0, 0, 100, book.add_format({"text_wrap": True, "valign": "top"}))
            sheet.write_column(0, 0, notes)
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
    with replacing(path) as draft:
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
