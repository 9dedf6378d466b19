"""Excel and OpenDocument workbooks."""

import io
import re
import zipfile
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import pandas as pd

from likewise.kb import limits
from likewise.kb.cautions import TO_COMPUTE
from likewise.kb.errors import LikewiseError, listed, unknown_name
from likewise.kb.names import folded
from likewise.kb.read import cell_formats
from likewise.kb.read.cell_formats import Cell, CellFormats, Format
from likewise.kb.read.layout import Block, block_of
from likewise.kb.read.rows import Rows
from likewise.kb.read.sheets import Sheet

SUFFIXES = (".xlsx", ".xlsm", ".xls", ".ods")


def read_workbook(data: bytes, name: str | None, chosen: range | None) -> Sheet:
    """Read the sheet that has a `name`, or else the one that holds a table."""
    from python_calamine import CalamineWorkbook

    try:
        archive = zipfile.ZipFile(io.BytesIO(data)) if data.startswith(b"PK") else None
        if archive:
            _require_within_limits(archive)
        is_ods = archive is not None and "content.xml" in archive.namelist()
        sheet, notes = _sheet_in(CalamineWorkbook.from_filelike(io.BytesIO(data)), name, merges=not is_ods)
        if archive and is_ods:
            formats = cell_formats.of_ods(archive, sheet.name)
        else:
            formats = cell_formats.of_xlsx(archive, sheet.name) if archive else cell_formats.of_xls(data, sheet.name)
            formats.merged = sheet.merged_cell_ranges
    except (LikewiseError, MemoryError):
        raise
    except Exception as error:  # On a damaged file, these four parsers raise errors of many unrelated types.
        raise LikewiseError(f"It is not a readable workbook ({error}). Save it again as xlsx.") from None
    cells = sheet.to_python(skip_empty_area=False)
    for row, column in formats.uncomputed:
        if row < len(cells) and column < len(cells[row]):
            cells[row][column] = ""
    _fill_merged(cells, formats.merged)
    block = block_of(Rows(cells, all_text=False), chosen)
    return _as_formatted(block, formats).noting(*notes, *_uncomputed_notes(block, formats))


def _require_within_limits(archive: zipfile.ZipFile) -> None:
    limits.require_within(sum(part.file_size for part in archive.infolist()), limits.BYTES, "bytes when unpacked")
    # The reader allocates a sheet's whole rectangle, however few cells it holds.
    for part in archive.namelist():
        if part.startswith("xl/worksheets/") and part.endswith(".xml"):
            data = archive.read(part)
            rows = max(map(int, set(re.findall(rb'<c r="[A-Z]++(\d{1,9})"[^>/]*+>', data))), default=0)
            columns = set(re.findall(rb'<c r="([A-Z]{1,9}+)[^>/]*+>', data))
            width = max((cell_formats.column_number(letters.decode()) for letters in columns), default=0)
            limits.require_within(rows * width, limits.CELLS, "cells")


def _sheet_in(book: Any, name: str | None, merges: bool) -> tuple[Any, list[str]]:
    """Return the sheet to read, and a note on those that were passed over."""
    from python_calamine import SheetVisibleEnum

    if name is None:
        names = [sheet.name for sheet in book.sheets_metadata if sheet.visible == SheetVisibleEnum.Visible]
    elif not (names := [sheet for sheet in book.sheet_names if folded(sheet) == folded(name)]):
        raise unknown_name("sheet", name, book.sheet_names)
    sheets = [book.get_sheet_by_name(each, load_merged_cells=merges) for each in names or book.sheet_names[:1]]
    largest = sorted(sheets, key=lambda sheet: -sheet.height * sheet.width)[:1]
    tables = [sheet for sheet in sheets if sheet.height > 2 and sheet.width > 1] or largest
    if len(tables) != 1:
        raise LikewiseError(f"It has the sheets {', '.join(sheet.name for sheet in tables)}. Choose one with --sheet.")
    others = [sheet.name for sheet in sheets if sheet is not tables[0] and sheet.height]
    return tables[0], [f'The sheet "{tables[0].name}" was read, and not {listed(others)}.'] if others else []


def _fill_merged(cells: list[list[Any]], merged: Sequence[tuple[Cell, Cell]]) -> None:
    """Give a merged cell's value to each row that it spans. Across columns it is a heading, and stays in the first."""
    limits.require_within(sum(min(last, len(cells)) - first for (first, _), (last, _) in merged), limits.CELLS, "cells")
    for (first, column), (last, _) in merged:
        for row in cells[first + 1 : last + 1]:
            if column < len(row) and any(each != "" for each in row):
                row[column] = cells[first][column]


def _as_formatted(block: Block, formats: CellFormats) -> Sheet:
    """Apply the number formats. A unit that all of a column's formats share is the column's own."""
    sheet, units = block.sheet, dict[str, str]()
    for name, position in block.positions.items():
        if not (by_row := formats.by_column.get(position)):
            continue
        cells = sheet.frame[name].tolist()
        found = [
            by_row.get(line - 1) if type(cell) in (int, float) else None
            for cell, line in zip(cells, sheet.lines, strict=True)
        ]
        distinct = list(set(filter(None, found)))
        if len(distinct) == 1 and (unit := distinct[0].unit) and unit != "%":
            units[name] = unit
        elif distinct:
            shown = (_shown(cell, its) if its else cell for cell, its in zip(cells, found, strict=True))
            sheet.frame[name] = pd.Series(shown, dtype=object)
    return replace(sheet, units=units | dict(sheet.units))


def _shown(number: float, its: Format) -> str:
    """Spell a number as its format does, but with all its digits."""
    text = f"{number * 100 if its.unit == '%' else number:.15g}"
    # Three decimals could pass for a group of thousands.
    text += "0" * bool(re.search(r"\.\d{3}$", text))
    return text.zfill(its.digits) + ("%" if its.unit == "%" else f" {its.unit}" if its.unit else "")


def _uncomputed_notes(block: Block, formats: CellFormats) -> list[str]:
    lines, names = set(block.sheet.lines), {position: name for name, position in block.positions.items()}
    counts = Counter(names[column] for row, column in formats.uncomputed if row + 1 in lines and column in names)
    if not counts:
        return []
    formulas = "1 formula has" if counts.total() == 1 else f"{counts.total():,} formulas have"
    return [f"In {listed(list(counts)[:10])}, {formulas} no saved result, so the value is unknown.{TO_COMPUTE}"]
