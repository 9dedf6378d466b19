"""Formats, read as their specifications say."""

import io
import json
from datetime import datetime

import openpyxl
import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.parquet
import pytest
import xlsxwriter
import xlwt
from odf.opendocument import OpenDocumentSpreadsheet
from odf.table import CoveredTableCell, Table, TableCell, TableRow
from odf.text import P

from likewise import AnalogicalRegressor, FormatWarning, KnowledgeBase, LikewiseError


class Read:
    """A source's cells and units by column, and the notes on how it was read."""

    def __init__(self, source, **options):
        self.kb = KnowledgeBase().load(source, **options)
        table = self.kb.library.table
        self.cells = {column.attribute.name: [column.cell(row) for row in range(table.size)] for column in table}
        self.units = {column.attribute.name: column.attribute.unit for column in table if column.attribute.unit}
        self.notes = " ".join(self.kb.imported.reading)


def as_bytes(write):
    write(stream := io.BytesIO())
    return stream.getvalue()


NAMES = ["district", "yield", "price"]
ROWS = [["North", 0.03, 1250.5], [None, 0.04125, 980], ["South", 0.07, 1100], [None, 0.1, 1500]]
CODES = ["General", "0.0%", "#,##0.00 [$€-407]"]


def xlsx():
    book = openpyxl.Workbook()
    for row in [NAMES, *ROWS]:
        book.active.append(row)
    for row in book.active.iter_rows(min_row=2):
        for cell, code in zip(row, CODES, strict=True):
            cell.number_format = code
    book.active.merge_cells("A2:A3")
    book.active.merge_cells("A4:A5")
    return as_bytes(book.save)


def xls():
    sheet = (book := xlwt.Workbook()).add_sheet("Sales")
    for at, row in enumerate([NAMES, *ROWS]):
        for column, (cell, code) in enumerate(zip(row, CODES, strict=True)):
            if cell is not None:
                sheet.write_merge(at, at + (at > column == 0), column, column, cell, xlwt.easyxf(num_format_str=code))
    return as_bytes(book.save)


def ods():
    def text(words, **more):
        (cell := TableCell(valuetype="string", **more)).addElement(P(text=words))
        return cell

    book, table = OpenDocumentSpreadsheet(), Table(name="Sales")
    body = [
        [
            text(district, numberrowsspanned=2) if district else CoveredTableCell(),
            TableCell(valuetype="percentage", value=share),
            TableCell(valuetype="currency", currency="EUR", value=price),
        ]
        for district, share, price in ROWS
    ]
    for cells in [map(text, NAMES), *body]:
        table.addElement(row := TableRow())
        for cell in cells:
            row.addElement(cell)
    book.spreadsheet.addElement(table)
    return as_bytes(book.write)


@pytest.mark.parametrize("book", [xlsx, xls, ods])
def test_a_workbook_means_what_it_shows(saved, book):
    read = Read(saved(book(), f"sales.{book.__name__}"))
    assert read.cells == {
        "district": ["North", "North", "South", "South"],
        "yield": [3, 4.125, 7, 10],
        "price": [1250.5, 980, 1100, 1500],
    }
    assert read.units == {"yield": "%", "price": "€"}


def formatted(*cells):
    book = openpyxl.Workbook()
    book.active.append(["x", "y"])
    for at, (value, code) in enumerate(cells, 2):
        book.active.append([value, at])
        book.active.cell(at, 1).number_format = code
    return as_bytes(book.save)


@pytest.mark.parametrize(
    ("code", "cells", "unit"),
    [
        ("00000", ["02134", "50010"], None),
        ('0 "m2"', [2134, 50010], "m2"),
        ('0"%"', [2134, 50010], None),
        ('"$"#,##0,"k"', [2134, 50010], "$"),
        ('_("$"* #,##0_);_("$"* \\(#,##0\\);_("$"* "nil"_)', [2134, 50010], "$"),
        ("[Red]#,##0.00", [2134, 50010], None),
    ],
)
def test_number_formats(saved, code, cells, unit):
    read = Read(saved(formatted((2134, code), (50010, code)), "x.xlsx"))
    assert (read.cells["x"], read.units.get("x")) == (cells, unit)


def test_two_currency_formats_in_a_column_are_refused(saved):
    with pytest.raises(LikewiseError, match="currencies"):
        Read(saved(formatted((5, '"$"0'), (6, '"$"0'), (7, "[$£-809]0")), "x.xlsx"))


def test_merged_headings_name_the_columns_under_them(saved):
    sheet = (book := openpyxl.Workbook()).active
    for row in [["Bids"], ["item", "qty", "price"], [None, None, "low", "high"], ["a", 1, 5, 6], ["b", 2, 7, 9]]:
        sheet.append(row)
    for cells in ("A1:D1", "A2:A3", "B2:B3", "C2:D2"):
        sheet.merge_cells(cells)
    assert set(Read(saved(as_bytes(book.save), "bids.xlsx")).cells) == {"item", "qty", "price low", "price high"}


def with_formulas(stream, results):
    with xlsxwriter.Workbook(stream) as book:
        sheet = book.add_worksheet()
        sheet.write_row(0, 0, ["qty", "cost"])
        for at, result in enumerate(results, 1):
            sheet.write(at, 0, at)
            sheet.write_formula(at, 1, f"=A{at + 1}*5", value=result)


def test_a_formula_without_a_saved_result_is_unknown_and_reported(saved):
    book = openpyxl.Workbook()
    for row in [["qty", "cost"], [1, "=A2*5"], [2, "=A3*5"]]:
        book.active.append(row)
    for data in (as_bytes(book.save), as_bytes(lambda stream: with_formulas(stream, [0, 0]))):
        read = Read(saved(data, "costs.xlsx"))
        assert read.cells["cost"] == [None, None]
        assert 'In "cost", 2 formulas have no saved result' in read.notes
    read = Read(saved(as_bytes(lambda stream: with_formulas(stream, [5, 0])), "costs.xlsx"))
    assert (read.cells["cost"], read.notes) == ([5, 0], "")


ARFF = """% By Weka's own rules
@RELATION 'my jobs'
@attribute date\tDATE "dd/MM/yyyy HH:mm" % when it began
@attribute 'end.date' date
@attribute "the client" {'A, Ltd', "O'Neil",
   2}
@attribute note string
@ATTRIBUTE size  real [0, 100]
@data
"01/02/2024 00:00", 2024-07-02T00:00:00, 'A, Ltd', 'it\\'s 5% done', 1.250 % so far
'03/02/2024 00:00'\t?\t"O'Neil"\tplain\t7, {5}

{0 "05/02/2024 00:00", 3 sparse}
"""


def test_arff_by_wekas_rules(saved):
    read = Read(saved(ARFF, "jobs.arff"))
    assert read.cells == {
        "date": pytest.approx([2024 + day / 366 for day in (31, 33, 35)], abs=1e-9),
        "end.date": [2024.5, None, None],
        "the client": ["A, Ltd", "O'Neil", "A, Ltd"],
        "note": ["it's 5% done", "plain", "sparse"],
        "size": [1.25, 7, 0],
    }
    assert "weights" in read.notes


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("@attribute bag relational\n@data\n1\n", 'row 1: "bag" has the type relational'),
        ("@attribute a real\n@attribute b real\n@data\n1,2\n3\n", "row 5 has 1 value, not 2"),
        ("@attribute a real\n@data\n{4 1}\n", "row 3 is sparse"),
        ("@attribute a real\n", "no end"),
        ("a,b\n1,2\n", "row 1: its ARFF header"),
    ],
)
def test_bad_arff_is_refused_at_its_row(saved, text, message):
    with pytest.raises(LikewiseError, match=message):
        Read(saved(text, "bad.arff"))


def features(*geometries, **more):
    each = [
        {"type": "Feature", "id": f"L{at}", "properties": {"value": 100 + at}, "geometry": geometry}
        for at, geometry in enumerate(geometries)
    ]
    return json.dumps({"type": "FeatureCollection", "features": each, **more})


def point(*coordinates):
    return {"type": "Point", "coordinates": coordinates}


@pytest.mark.parametrize("name", ["lots.geojson", "lots.json"])
def test_geojson_features_are_cases_with_a_place(saved, name):
    square = {"type": "Polygon", "coordinates": [[[10, 50], [12, 50], [12, 51], [10, 51], [10, 50]]]}
    read = Read(saved(features(point(10.5, 50.25), square, None), name))
    assert read.cells == {"value": [100, 101, 102], "longitude": [10.5, 11, None], "latitude": [50.25, 50.5, None]}
    assert (list(read.kb.library.names), "1 shape is read as one point" in read.notes) == (["L0", "L1", "L2"], True)


def test_the_reasoner_takes_geojson_points_as_one_place(saved):
    lots = json.loads(features(*(point(10 + at % 8 / 10, 50 + at // 8 / 10) for at in range(64))))
    for at, lot in enumerate(lots["features"]):
        lot["properties"]["value"] = 100 + 10 * (at % 8) + 7 * (at // 8)
    estimate = Read(saved(json.dumps(lots), "lots.geojson")).kb.estimate("value", case="L27").to_dict()
    assert {line["attribute"] for analog in estimate["analogs"] for line in analog["adjustments"]} == {"place"}
    assert estimate["value"] == pytest.approx(151, rel=0.03)


def test_projected_coordinates_are_no_place(saved):
    read = Read(saved(features(point(530_000, 180_000), point(531_000, 181_000)), "lots.geojson"))
    assert (set(read.cells), "not degrees" in read.notes) == ({"value", "x", "y"}, True)
    with pytest.raises(LikewiseError, match=r"not \[longitude, latitude\]"):
        Read(saved(features(point("east", 5)), "lots.geojson"))


def test_yaml_merges_and_nulls(saved):
    text = """
base: &base {country: NO, area: 50, rooms: 2}
large: &large {area: 90}
flats:
  - {<<: *base, rent: 700}
  - {rooms: 3, <<: [*large, *base], rent: ~}
"""
    read = Read(saved(text, "flats.yaml"))
    assert read.cells == {"country": ["NO", "NO"], "area": [50, 90], "rooms": [2, 3], "rent": [700, None]}
    assert read.notes == 'The keys "base" and "large" lie outside the records, and were left out.'


@pytest.mark.parametrize("name", ["twice.yaml", "twice.json"])
def test_a_key_with_two_values_is_refused(saved, name):
    with pytest.raises(LikewiseError, match='key "a" twice'):
        Read(saved('{"a": {"x": 1}, "b": {"x": 2}, "a": {"x": 3}}', name))


TYPED = pa.table(
    {
        "parcel_id": [2**60 + 1, None, 2**60 + 2],
        "lot": [{"area": 5.5, "soil": {"kind": "clay"}}, None, {"area": 7.0, "soil": {"kind": "sand"}}],
        "sold": [datetime(2024, 7, 2), None, datetime(2024, 1, 1)],
    }
)


@pytest.mark.parametrize("form", ["parquet", "arrow", "polars", "lazy"])
def test_typed_tables_keep_their_structs_and_every_digit(saved, form):
    source = {
        "parquet": saved(as_bytes(lambda stream: pa.parquet.write_table(TYPED, stream)), "lots.parquet"),
        "arrow": TYPED,
        "polars": pl.from_arrow(TYPED),
        "lazy": pl.from_arrow(TYPED).lazy(),
    }[form]
    assert Read(source).cells == {
        "parcel_id": [str(2**60 + 1), None, str(2**60 + 2)],
        "lot.area": [5.5, None, 7],
        "lot.soil.kind": ["clay", None, "sand"],
        "sold": [2024.5, None, 2024],
    }


def test_a_list_of_structs_is_a_cases_parts(saved):
    trips = [{"cost": 5, "legs": [{"km": 1}, {"km": 2}]}, {"cost": 7, "legs": [{"km": 4}]}]
    file = saved(as_bytes(lambda stream: pa.parquet.write_table(pa.Table.from_pylist(trips), stream)), "t.parquet")
    expected = Read(saved(json.dumps(trips), "t.json")).kb.describe()
    assert Read(file).kb.describe() == Read(pl.DataFrame(trips)).kb.describe() == expected


def test_any_data_frame_serves_wherever_pandas_does(sales):
    def estimates(frame):
        known, new = sales.drop(columns="sale"), sales[["town", "area"]][:2]
        each = KnowledgeBase().load(frame(known)).estimate_each("price", frame(new))
        fitted = AnalogicalRegressor().fit(frame(known[["town", "area"]]), known.price)
        return [found.value for found in each], fitted.predict(frame(new)).tolist()

    assert estimates(pl.from_pandas) == estimates(pd.DataFrame)


def test_a_quoted_cell_may_be_long(saved):
    assert Read(saved(f'note,x\n"{"word " * 30_000}",1\nshort,2\n')).cells["x"] == [1, 2]


@pytest.mark.parametrize(
    ("encoding", "words", "noted"),
    [
        ("cp932", ["東京都", "横浜市", "大阪府"], True),
        ("gb18030", ["北京市", "上海市", "广州市"], True),
        ("cp932", ["東京都①", "横浜市", "面積㎡"], True),
        ("cp1251", ["Москва", "Казань", "Самара"], True),
        ("cp949", ["서울특별시", "부산", "강남구"], True),
        ("cp874", ["กรุงเทพ", "เชียงใหม่", "ภูเก็ต"], True),
        ("cp1252", ["from £120", "about 95 €", "over 80 m²"], False),
        ("cp1252", ["O’Neil ®", "Näh\x1b", "Ames"], False),
        ("cp1252", ["Köln", "Málaga", "São Paulo"], False),
        ("cp1252", ["a £", "b ²", "c °"], False),
        ("utf-16", ["Köln", "Łódź", "Ames"], False),
    ],
)
def test_text_is_decoded_without_being_told(saved, encoding, words, noted):
    read = Read(saved(("town,x\n" + "".join(f"{word},5\n" for word in words)).encode(encoding)))
    assert (read.cells["town"], "--encoding" in read.notes) == (words, noted)


def test_text_whose_encoding_cannot_be_told_is_refused_with_a_remedy(saved):
    path = saved("town,x\nKöln,5\nAmes,7\n".encode("utf-16-le"))
    with pytest.raises(LikewiseError, match="--encoding"):
        Read(path)
    assert Read(path, encoding="utf-16-le").cells["town"] == ["Köln", "Ames"]


@pytest.mark.parametrize("padding", range(3))
def test_long_utf_8_is_known_wherever_the_judging_stops(saved, padding):
    assert Read(saved(f"town,x\né{'a' * padding},1\n{'東' * 30_000},2\nŁódź,3\n")).cells["town"][-1] == "Łódź"


def test_a_pound_sign_in_every_row_is_western(saved):
    read = Read(saved(("town,price\n" + "".join(f"Ames,£{n}\n" for n in range(100, 400))).encode("cp1252")))
    assert (read.units, read.notes) == ({"price": "£"}, "")


def test_utf_8_is_known_by_its_last_row(saved):
    assert Read(saved("town,x\n" + "a long way from here,5\n" * 12_000 + "Łódź,6\n")).cells["town"][-1] == "Łódź"


@pytest.mark.parametrize(("encoding", "town"), [("Shift_JIS", "東京"), ("ISO-8859-2", "Łódź"), ("UTF-16", "Köln")])
def test_xml_is_read_in_the_encoding_that_it_declares(saved, encoding, town):
    text = f"""<?xml version="1.0" encoding="{encoding}"?><!DOCTYPE r:RDF [<!ENTITY e "http://e.org/">]>
    <r:RDF xmlns:r="http://www.w3.org/1999/02/22-rdf-syntax-ns#" xmlns:e="&e;">
    <r:Description r:about="&e;a"><e:town>{town}</e:town></r:Description></r:RDF>"""
    assert Read(saved(text.encode(encoding), "towns.rdf")).cells == {"town": [town]}


def test_xml_reads_no_other_file(saved):
    other = saved("private", "other.txt")
    text = f"""<!DOCTYPE r:RDF [<!ENTITY x SYSTEM "{other.as_uri()}">]>
    <r:RDF xmlns:r="http://www.w3.org/1999/02/22-rdf-syntax-ns#" xmlns:e="http://e.org/">
    <r:Description r:about="http://e.org/a"><e:town>&x;</e:town></r:Description></r:RDF>"""
    with pytest.raises(LikewiseError, match="not valid XML"):
        Read(saved(text, "towns.rdf"))


FLATS = pd.DataFrame({"town": ["Ames", "Boone", "Ames"], "area": [50, 80, 60], "rent": [700, None, 820]})


@pytest.mark.parametrize("orient", ["columns", "split", "index", "records"])
@pytest.mark.parametrize("index", [[0, 1, 2], [3, 7, 8], ["a", "b", "c"]])
def test_json_is_read_however_pandas_turns_it(saved, orient, index):
    read = Read(saved(FLATS.set_axis(index).to_json(orient=orient), "flats.json"))
    assert (read.cells, read.notes) == (Read(FLATS).cells, "")


@pytest.mark.parametrize(
    "document",
    [
        {"area": {"0": 50, "1": 80}, "rent": {"0": 700, "1": 900}},
        {"area": [50, 80], "rent": [700, 900]},
        [["area", "rent"], [50, 700], [80, 900]],
        {"flats": {"1": {"area": 50, "rent": 700}, "2": {"area": 80, "rent": 900}}},
    ],
)
def test_json_may_hold_columns_or_rows_of_numbers(saved, document):
    assert Read(saved(json.dumps(document), "flats.json")).cells == {"area": [50, 80], "rent": [700, 900]}


def test_json_that_could_be_turned_either_way_says_which_was_taken(saved):
    read = Read(saved(FLATS[["area", "rent"]].set_axis(list("abc")).to_json(), "flats.json"))
    assert 'such as "area", were taken for cases' in read.notes


@pytest.mark.parametrize("name", ["flats.json", "flats.parquet"])
def test_lists_of_numbers_are_a_quantity(saved, tmp_path, name):
    flats = pd.DataFrame({"rent": [700, 900, 820], "rooms": [[10, 20], [30], [40, 50, 90]]})
    read = Read(saved(flats.to_json(orient="records") if name.endswith("json") else flats.to_parquet(), name))
    assert read.cells["rooms"] == [15, 30, 50]
    assert '"rooms" count as the median' in read.notes
    with pytest.warns(FormatWarning, match='further values of "rooms"'):
        read.kb.export(tmp_path / "out.csv")


def test_lists_that_share_no_item_are_reported_and_not_dropped_from_a_table(saved, tmp_path):
    read = Read(saved('[{"rent": 7, "tags": ["a", "b"]}, {"rent": 9, "tags": ["c"]}]', "flats.json"))
    assert 'No two lists in "tags"' in read.notes
    with pytest.raises(LikewiseError, match="would lose"):
        read.kb.export(tmp_path / "out.csv")
    assert not (tmp_path / "out.csv").exists()
