"""Files that hold a table: delimited text, workbooks, Parquet and ARFF."""

import csv
import io
import re
import zipfile
from collections import Counter
from collections.abc import Iterator
from itertools import islice

import pandas as pd

from likewise.kb import limits
from likewise.kb.errors import LikewiseError, LocatedError, unknown_name
from likewise.kb.formulas import MARKED, unmarked
from likewise.kb.names import folded
from likewise.kb.read.sheets import Sheet, sheet_of_rows


def _rows(text: str, separator: str) -> Iterator[list[str]]:
    # A StringIO would take four bytes for each character.
    lines = io.TextIOWrapper(io.BytesIO(text.encode(errors="replace")), "utf-8", newline="")
    return csv.reader(lines, delimiter=separator, skipinitialspace=True)


def _separator(text: str) -> str:
    """Choose the separator that cuts most rows into one same number of cells."""

    def regularity(separator: str) -> int:
        widths = Counter(len(row) for row in islice(_rows(text[:100_000], separator), 200) if len(row) > 1)
        limits.require_within(max(widths, default=0) if separator in text[:200] else 0, limits.COLUMNS, "columns")
        return max(widths.values(), default=0)

    # A comma comes last because it also stands inside numbers.
    return max("\t;|,", key=regularity)


def read_delimited(text: str) -> Sheet:
    text = re.sub(r"\Asep=.(?=[\r\n])", "", text)
    separator = _separator(text)
    limits.require_within(text.count(separator) + max(map(text.count, "\r\n")), limits.CELLS, "cells")
    widths, marked = Counter[int](), MARKED.search(text)

    def rows() -> Iterator[list[str]]:
        line, row = 0, list[str]()
        try:
            for line, row in enumerate(_rows(text, separator), 1):  # noqa: B007
                widths[len(row)] += 1
                yield list(map(unmarked, row)) if marked else row
        except csv.Error:
            raise LocatedError(f"row {line + 1} has a very long cell. Close the quote that opens there.") from None
        if row and "\n" in row[-1] and not text.rstrip().endswith('"'):
            raise LocatedError(f"row {line} opens a quote that never closes. Close it, or save the file again.")
        usual = widths.most_common(1)[0][0] if row else 0
        if 1 < len(row) < usual and widths[len(row)] == 1 and text[-1] not in "\r\n":
            raise LocatedError(
                f"row {line} ends after {len(row)} of {usual} cells, so the file seems cut short. Save it again."
            )

    return sheet_of_rows(rows(), decimal=None if separator == ";" else "point", all_text=True)


def read_workbook(data: bytes, name: str | None) -> Sheet:
    from python_calamine import CalamineError, CalamineWorkbook, SheetVisibleEnum

    try:
        if zipfile.is_zipfile(io.BytesIO(data)):
            _check_workbook_size(zipfile.ZipFile(io.BytesIO(data)))
        book = CalamineWorkbook.from_filelike(io.BytesIO(data))
        if name is None:
            names = [sheet.name for sheet in book.sheets_metadata if sheet.visible == SheetVisibleEnum.Visible]
        elif not (names := [sheet for sheet in book.sheet_names if folded(sheet) == folded(name)]):
            raise unknown_name("sheet", name, book.sheet_names)
        sheets = [book.get_sheet_by_name(sheet, load_merged_cells=False) for sheet in names]
    except (CalamineError, zipfile.BadZipFile) as error:
        raise LikewiseError(f"It is not a readable workbook ({error}). Save it again as xlsx.") from None
    tables = [sheet for sheet in sheets if sheet.height > 2 and sheet.width > 1] or sheets[:1]
    if len(tables) != 1:
        raise LikewiseError(f"It has the sheets {', '.join(sheet.name for sheet in tables)}. Choose one with --sheet.")
    return sheet_of_rows(tables[0].to_python(skip_empty_area=False))


def _check_workbook_size(archive: zipfile.ZipFile) -> None:
    limits.require_within(sum(part.file_size for part in archive.infolist()), limits.BYTES, "bytes when unpacked")
    # The reader allocates a sheet's whole rectangle, however few cells it holds.
    for part in archive.namelist():
        if part.startswith("xl/worksheets/") and part.endswith(".xml"):
            rows = width = 0
            for cell in re.finditer(rb'<c r="([A-Z]+)(\d+)"[^>/]*>', archive.read(part)):
                column = sum((letter - 64) * 26**place for place, letter in enumerate(reversed(cell[1])))
                rows, width = max(rows, int(cell[2])), max(width, column)
            limits.require_within(rows * width, limits.CELLS, "cells")


def read_parquet(data: bytes) -> Sheet:
    import pyarrow
    import pyarrow.parquet

    try:
        file = pyarrow.parquet.ParquetFile(io.BytesIO(data))
        shape = file.metadata
        limits.require_within(shape.num_rows * shape.num_columns, limits.CELLS, "cells")
        limits.require_within(shape.num_rows, limits.ROWS, "rows")
        unpacked = sum(shape.row_group(at).total_byte_size for at in range(shape.num_row_groups))
        limits.require_within(unpacked, limits.BYTES, "bytes when unpacked")
        return Sheet.of_frame(file.read().to_pandas())
    except (pyarrow.ArrowException, OSError) as error:
        raise LikewiseError(f"It is not a readable Parquet file ({error}). Export it again.") from None


def read_arff(text: str) -> tuple[Sheet, dict[str, str]]:
    """Return the cases, and the attributes that the header declares as categories."""
    from scipy.io import arff

    # SciPy reads neither strings nor accents, so it is given the header alone.
    header, *data = re.split(r"(?im)^\s*@data\b.*$", text, maxsplit=1)
    declared = re.sub(r"(?im)\b(string|date\b.*)\s*$", "{text}", header)
    try:
        _, described = arff.loadarff(io.StringIO(declared + "\n@data\n"))
    except (arff.ArffError, ValueError, StopIteration, NotImplementedError) as error:
        raise LikewiseError(f"Its ARFF header cannot be read ({error}). Correct the @attribute lines.") from None
    names = [name.strip("'\"") for name in described.names()]
    first = header.count("\n") + 1
    lines = enumerate(re.split(r"\r\n?|\n", "".join(data)), first)
    rows = {line: _arff_row(row, len(names), line) for line, row in lines if row.strip()[:1] not in ("", "%")}
    if not rows:
        raise LikewiseError("It has a header but no cases. Add a row for each case after @data.")
    kinds = (described[name] for name in described.names())
    nominal = {
        n: "category"
        for n, (kind, values) in zip(names, kinds, strict=True)
        if kind == "nominal" and tuple(values or ()) != ("text",)
    }
    return Sheet(Sheet.of_frame(pd.DataFrame(rows.values(), columns=names, dtype=object)).frame, list(rows)), nominal


def _arff_row(row: str, width: int, line: int) -> list[str]:
    quote = '"' if re.search(r'(^|,)\s*"', row) else "'"
    cells = next(csv.reader([row.strip()], quotechar=quote, escapechar="\\", skipinitialspace=True))
    if len(cells) != width or cells[0].startswith("{"):
        raise LocatedError(f"row {line} has {len(cells)} values, not {width}. Give every value, with ? for unknown.")
    return cells
