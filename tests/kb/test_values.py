"""How the cells of a column become values."""

from datetime import date

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from likewise import AnalogicalRegressor, KnowledgeBase, LikewiseError
from likewise.kb.terms import iso_date

TARGET = {"area": 140, "town": "são paulo", "age": 20}


def column(values, name="x", **options):
    kb = KnowledgeBase().load(pd.DataFrame({name: values}), **options)
    return kb.describe()["attributes"][name] | {
        "cells": [kb.library.column(name).cell(row) for row in range(len(values))]
    }


@pytest.mark.parametrize(
    ("typed", "values", "unit"),
    [
        (["$10,300 ", "$950", "-$5", "($1,200.50)"], [10300, 950, -5, -1200.5], "$"),
        (["R$1,000", "R$ 20"], [1000, 20], "R$"),
        (["1.234,50 €", "7 EUR"], [1234.5, 7], "€"),
        (["51,000 mi.", "12 mi"], [51000, 12], "mi"),
        (["1 km", "2 km", "500 m"], [1, 2, 0.5], "km"),
        (["45%", "7.5 %"], [45, 7.5], "%"),
        (["1.2e6", "4,25,000", "1 234", "1'500", "−3", ".5"], [1.2e6, 425000, 1234, 1500, -3, 0.5], None),
        (["$1.2M", "$85k"], [1.2e6, 85000], "$"),
        (["100-120", "3 to 5", "7"], [110, 4, 7], None),
        (["1", "N/A", "?", "–", "unknown", "#DIV/0!", "2"], [1, None, None, None, None, None, 2], None),
        ([3, 4, -999, 5], [3, 4, None, 5], None),
    ],
)
def test_numbers_as_typed(typed, values, unit):
    read = column(typed)
    assert (read["kind"], read["cells"], read["unit"]) == ("quantity", values, unit)


@pytest.mark.parametrize(
    "typed",
    [
        ["2024-07-02", "2024/1/1"],
        ["2 July 2024", "Jan 1st, 2024"],
        ["02.07.2024", "01.01.2024"],
        ["02/07/2024", "01/01/2024", "31/12/2024"],
        ["7/2/24", "1/1/24", "12/31/24"],
        ["2024-07-02T00:00:00Z", "2024-01"],
        [date(2024, 7, 2), date(2024, 1, 1)],
        [20240702, 20240101],
        [45475, 45292],
    ],
)
def test_dates_as_typed(typed):
    read = column(typed, "sale date")
    assert (read["kind"], read["cells"][:2]) == ("date", [2024.5, 2024.0])


@pytest.mark.parametrize(
    ("name", "values", "kind"),
    [
        ("ZipCode", [50010, 50014], "category"),
        ("parcel_id", [7, 8], "category"),
        ("place", ["02134", "50010"], "category"),
        ("lines_of_code", [1200, 800], "quantity"),
        ("pipe ID", [1.25, 2.5], "quantity"),
        ("height", ["6-11", "7-0"], "category"),
        ("model", ["320i", "328xi", "750Li", "911"], "category"),
    ],
)
def test_codes_are_not_quantities(name, values, kind):
    assert column(values, name)["kind"] == kind


def test_spellings_of_yes_and_no_agree_and_na_may_be_a_place():
    assert column(["Y", "no", "TRUE", False])["cells"] == ["yes", "no", "yes", "no"]
    assert column(["EU", "NA", "AS"])["cells"] == ["EU", "NA", "AS"]
    assert column(["Ames", "NA", "Boone"])["cells"] == ["Ames", None, "Boone"]


def test_words_among_numbers_are_unknown_and_reported(sales):
    sales = sales.astype({"price": object})
    sales.loc[[4, 9], "price"] = "Ask For Price"
    (warning,) = KnowledgeBase().load(sales).estimate("price", TARGET).warnings
    assert warning == 'price: 2 values are not numbers and are taken as unknown (first in row 6: "Ask For Price").'


def test_given_values_convert_to_the_columns_unit(sales):
    kb = KnowledgeBase().load(
        sales.assign(area=sales.area * 10).rename(columns={"area": "area (sq ft)"}), units={"price": "$"}
    )
    metric, imperial = (kb.estimate("price", {"area": area}) for area in ("120 m2", "1,291.66925"))
    assert metric.value == pytest.approx(imperial.value, rel=1e-6)
    assert "Estimated price: $" in metric.explain()
    for wrong, message in [
        ({"area": "120 kg"}, "cannot be converted"),
        ({"age": "3 m"}, "known values have none"),
        ({"age": "old"}, "not a number"),
    ]:
        with pytest.raises(LikewiseError, match=message):
            kb.estimate("price", wrong)


def test_a_given_number_is_not_guessed_against_decimal_commas(saved):
    kb = KnowledgeBase().load(saved("area;price\n120,5;250000\n1.080,25;180000\n95;199500\n60;99000\n70;101000\n"))
    assert kb.estimate("price", {"area": "100,5"}).value == kb.estimate("price", {"area": 100.5}).value
    assert kb.estimate("price", {"area": "1.080"}).target == {"area": 1080}
    assert kb.estimate("price", {"area": "80.125"}).target == {"area": 80.125}
    kb = KnowledgeBase().load(saved("area;price\n1,5;250000\n1.080,25;180000\n2;199500\n600;99000\n70;101000\n"))
    with pytest.raises(LikewiseError, match=r"thousands mark. Write 1250 or 1,25\.$"):
        kb.estimate("price", {"area": "1.250"})


def test_flags_correct_the_reading():
    assert column([1, 2, 3], kinds={"x": "category"})["kind"] == "category"
    assert column([1, -1, 3], unknown="-1")["cells"] == [1, None, 3]
    assert column(["01/02/2024"], dates="month-first")["cells"] == [2024 + 1 / 366]


@pytest.mark.parametrize(
    ("name", "typed", "values", "unit"),
    [
        ("x", "CHF 1'250.–; CHF 750.–", [1250, 750], "CHF"),
        ("x", "249.000,- €; 950,-- €", [249000, 950], "€"),
        ("x", "140.000 €; 157.500 €; 98.250 €", [140000, 157500, 98250], "€"),
        ("x", "143.217 €; 98.554 €", [143217, 98554], "€"),
        ("x", "950; 1.250; 1.100; 875", [950, 1250, 1100, 875], None),
        ("x", "$1.459; $1.659", [1.459, 1.659], "$"),
        ("x", "1.234; 2; 3.456; 950", [1.234, 2, 3.456, 950], None),
        ("x", "١٢٣٫٥; ４５", [123.5, 45], None),
        ("x", "2 1/2; 1½; ¾; 1,234[1]; 7*", [2.5, 1.5, 0.75, 1234, 7], None),
        ("x", "4.0 b; 4.5; 5.0 bu; :; 6 p; : c; 7 d", [4, 4.5, 5, None, 6, None, 7], None),
        ("x", "18,914; 18,928¹; ²9,800; 7,100ᵇ; 6,500¹,³; 10³", [18914, 18928, 9800, 7100, 6500, None], None),
        ("x", "13.30; 65.20 CR; 127.25; 88.78", [13.3, None, 127.25, 88.78], None),
        ("x", "£13; £35 Cr; £127; £88", [13, None, 127, 88], "£"),
        ("x", "13.30 CR; 65.20 CR", [13.3, 65.2], "credit"),
        ("x", "1.25 CR; 85 Lac", [1.25e7, 8.5e6], None),
        ("x", "12; 45; 33; 70; 3M; 5M; 20k", [12, 45, 33, 70, 3e6, 5e6, 2e4], None),
        ("followers", "12; 45; 70; 3.4M", [12, 45, 70, 3.4e6], None),
        ("x", "15m; 30m; 1d", [15, 30, 1440], "m"),
        ("x", "PT1H30M; PT45M; -PT2H", [90, 45, -120], "min"),
        ("x", "120; 40-; 7", [120, -40, 7], None),
        ("x", "12,50-; 40,25-", [-12.5, -40.25], None),
        ("x", "$55,000/yr; $28/hr; $5,000/mo; $61,000/yr", [55000, None, 60000, 61000], "$/yr"),
        ("매매가(만원)", "3억 5,000; 12억; 8억 2천; 9,500", [35000, 120000, 82000, 9500], "만원"),
        ("x", "6.0; 5.8; 15.5 d; 8.0 d", [6, 5.8, 15.5, 8], None),
        ("duration", "6; 5; 15 d; 8 d", [6, 5, 15, 8], "d"),
        ("x", "125 bps; 1.5%; 90 bps", [125, 150, 90], "bps"),
        ("x", "30 fps; 60 fps", [30, 60], "fps"),
        ("x", "6m; 3y; 18m; 2y 6m", [6, 36, 18, 30], "mo"),
        ("age", "6m; 3y; 18m", [0.5, 3, 1.5], "y"),
        ("x", "120 Tkm; 45.000 km; 98.000 km", [120e3, 45e3, 98e3], "km"),
        ("x", "0.8%; 6%; 0.5; 4", [0.8, 6, 0.5, 4], "%"),
        ("x", "4.1 p; 4.2 p", [4.1, 4.2], None),
        ("x", "5 d; 6 d; 1 week", [5, 6, 7], "d"),
        ("x", "5 bn; 800 mn; 3 cr", [5e9, 8e8, 3e7], None),
        ("x", "600k; 1.05m; 950k", [600e3, 1.05e6, 950e3], None),
        ("x", "1.5M; 2M; 800k", [1.5e6, 2e6, 8e5], None),
        ("x", "950000; 1.2m; 870000", [950e3, 1.2e6, 870e3], None),
        ("x", "3T; 50M", [3e12, 5e7], None),
        ("x", "930 tn; 2,4 mn", [930e3, 2.4e6], None),
        ("x", "$800k-$1.2M; $100-120k", [1e6, 110e3], "$"),
        ("budget", "1.2m; 3.4m", [1.2e6, 3.4e6], None),
        ("height", "1.85m; 1.9M", [1.85, 1.9], "m"),
        ("distance", "800m; 400m; 5k", [800, 400, 5000], "m"),
        ("total", "5 t; 7 t", [5, 7], "t"),
        ("x", "$1,200; $1,300; $1,250; $400/wk", [1200, 1300, 1250, None], "$"),
        ("x", "$1,200/mo; $1,300/mo; $1,250", [1200, 1300, 1250], "$/mo"),
        ("x", "1.2 m; 3.4 m", [1.2, 3.4], "m"),
        ("x", "30 Lac; 96.5 Lac; 1.035 Cr", [3e6, 9.65e6, 1.035e7], None),
        ("x", "₹45 L; Rs 2 lakh 50 thousand", [4.5e6, 2.5e5], "₹"),
        ("x", "3360万円; 9,800万円; 1億160万円; 2億円; 5千万円", [3360, 9800, 10160, 20000, 5000], "万円"),
        ("x", "1,2 Mio. €; 850.000 €; 900 T€", [1.2e6, 850e3, 900e3], "€"),
        ("x", "R$ 1,2 mi; R$ 850 mil", [1.2e6, 850e3], "R$"),
        ("x", "Rp 850 jt; Rp 1,2 M", [8.5e8, 1.2e9], "IDR"),
        ("x", "5'11\"; 5 ft 7 in; 6'2; 6'", [71, 67, 74, 72], "in"),
        ("x", "1h 30m; 20 min; 45m; 2h", [90, 20, 45, 120], "min"),
        ("x", "41°52'30\"N; 41.5° S", [41.875, -41.5], "°"),
        ("x", "5,000 sq. ft.; 6,000 sq. ft.; 0.5 ac; 100 square feet", [5000, 6000, 21780, 100], "sq. ft"),
        ("x", "80 m²; 90 m²; 75 qm", [80, 90, 75], "m2"),
        ("x", "500 mW; 800 mW; 2 MW", [500, 800, 2e9], "mW"),
        ("x", "1 l; 2 l; 500 ML", [1, 2, 0.5], "l"),
        ("x", "100 km; 2000 km; 600 nm", [100, 2000, 1111.2], "km"),
        ("x", "20 C; 25 C; 68 F", [20, 25, 20], "C"),
        ("x", "4 gb; 8 gb; 512 mb", [4, 8, 0.512], "gb"),
        ("x", "1200; 1300; 1250 sqft; 1100", [1200, 1300, 1250, 1100], "sqft"),
        ("sales (M)", "1.5; 2; 800k", [1.5, 2, 0.8], "million"),
        ("revenue ($M)", "$12.5; 13; $800k", [12.5, 13, 0.8], "million $"),
        ("price ($000)", "120; 130", [120, 130], "thousand $"),
        ("height (M)", "1.8; 1.9", [1.8, 1.9], "m"),
        ("価格（万円）", "3000; 1億円", [3000, 10000], "万円"),
        ("bedroom(s)", "1; 2", [1, 2], None),
        ("price_per_sqft", "200; 210", [200, 210], None),
        ("cost_km", "200; 210", [200, 210], None),
        ("Price per sqft", "$224.51; $159.45; $1076.39104167/m2", [224.51, 159.45, 100], "$/sqft"),
    ],
)
def test_one_reading_explains_the_column(name, typed, values, unit):
    read = column(typed.split("; "), name)
    assert (read["kind"], read["cells"], read["unit"]) == ("quantity", pytest.approx(values), unit)


@pytest.mark.parametrize(
    ("typed", "message", "remedy", "values"),
    [
        ("1.2m; 3.4m", 'row 2.*"1.2m" may be in metres or in millions', {"units": {"x": "million"}}, [1.2, 3.4]),
        ("1.459 €; 1.659 €", 'row 2.*"1.459 €".*--decimal', {"decimal": "point"}, [1.459, 1.659]),
        ("45.000 km; 120.000 km", 'row 2.*"45.000 km".*--decimal', {"decimal": "comma"}, [45000, 120000]),
        ("5%; 0.07; 6%", 'row 3.*"0.07" may be a fraction or a percentage', {"unknown": "0.07"}, [5, None, 6]),
        ("5; inf; 6", "row 3.*--unknown inf", {"unknown": "inf"}, [5, None, 6]),
        ("16 MB; 4 MB; 8 Mb", 'row 4.*"8 Mb" may be read in two ways', {"unknown": "8 Mb"}, [16, 4, None]),
    ],
)
def test_two_readings_that_differ_stop_at_the_cell(typed, message, remedy, values):
    with pytest.raises(LikewiseError, match=message):
        column(typed.split("; "))
    assert column(typed.split("; "), **remedy)["cells"] == values


@pytest.mark.parametrize(
    ("name", "typed", "kind"),
    [
        ("x", "201-00400; 203-00398; 401-07300", "category"),
        ("x", "401-7301; 610-5102; 715-9002", "category"),
        ("x", "2 BHK; 3 BHK; 1 BHK; 2 BHK; 4 Bedroom", "category"),
        ("x", "2LDK; 3LDK; 2LDK; 3LDK; 2K", "category"),
        ("x", "1; 2; 4; 1; 2; 1; 1; 2; 2A; 1; 2; 2A", "category"),
        ("x", "1; 2; 2A; 4; 2A", "category"),
        ("x", "18-64; 18-64; 18-64; 18-64; 65+", "category"),
        ("x", "15-24; 25-39; 40-", "category"),
        ("x", "50-; 55-; 60-", "category"),
        ("x", "13.30 Cr; 65.20 Cr; 12.00 Dr; 9.10 Dr", "category"),
        ("x", "1M; 3M; 6M; 1Y; 5Y", "category"),
        ("x", "; ".join(["None"] * 30 + [*"12345"] * 3), "category"),
        ("x", "01; 02; 13", "category"),
        ("month", "01; 02; 12", "quantity"),
        ("Code postal", "1250; 1290", "category"),
        ("code size", "1250; 1290", "quantity"),
        ("MLS#", "11645289; 11645271", "category"),
        ("Lot No.", "4; 173", "category"),
        ("No of lots", "4; 173", "quantity"),
        ("lot", "1; 7; 33; 1001; 58; 12", "category"),
        ("lot", "5000; 7200; 3300; 10010; 5800; 1200", "quantity"),
    ],
)
def test_a_reading_that_loses_names_loses_to_a_category(name, typed, kind):
    read = column(typed.split("; "), name)
    assert (read["kind"], read["known"]) == (kind, typed.count(";") + 1)


def test_a_rare_multiplier_is_stray_text_only_among_bare_numbers():
    assert column([*map(str, range(1950, 2020)), "150k"])["cells"][-1] is None
    assert column([*(f"{each}k" for each in range(1, 70)), "3M"])["cells"][-1] == 3e6


def test_fractions_are_not_added_to_percentages():
    kb = KnowledgeBase().load(pd.DataFrame({"id": [*"abc"], "rate": ["5%", "6%", "7.5%"]}))
    with pytest.raises(LikewiseError, match="may be a fraction or a percentage"):
        kb.load(pd.DataFrame({"id": [*"de"], "rate": [0.05, 0.08]}), update=True)
    kb.load(pd.DataFrame({"id": [*"de"], "rate": [5, 8]}), update=True)
    assert kb.library.column("rate").values.tolist() == [5, 6, 7.5, 5, 8]


def test_a_word_is_no_unit_in_silence():
    assert column(["2 BHK", "3 BHK"])["notes"] == ['"BHK" is no known unit, so the numbers are taken as they stand']
    assert column(["1 bed", "3 beds", "2 beds"], "Beds")["notes"] == []


@pytest.mark.parametrize(
    ("typed", "days"),
    [
        ("20140115T000000; 20151215T120000Z", "2014-01-15 2015-12-15"),
        ("2001-02; 2002-03; 2012-13", "2001-01-01 2002-01-01 2012-01-01"),
        ("2010/11; 2011/12; FY2013", "2010-01-01 2011-01-01 2013-01-01"),
        ("2010-11; 2010-12", "2010-11-01 2010-12-01"),
        ("2020M02; Jan-24; 1960 Mar; 2020-W02", "2020-02-01 2024-01-01 1960-03-01 2020-01-06"),
        ("07.2024; 08.2024; 10.2024", "2024-07-01 2024-08-01 2024-10-01"),
        ("1. März 2023; 2 de julio de 2024; 2024年7月3日", "2023-03-01 2024-07-02 2024-07-03"),
    ],
)
def test_dates_of_other_shapes(typed, days):
    read = column(typed.split("; "))
    assert (read["kind"], list(map(iso_date, read["cells"]))) == ("date", days.split())


def test_a_short_year_that_may_be_first_is_not_guessed():
    typed = [f"2{day % 2 + 3}/{day % 12 + 1:02}/{day:02}" for day in range(1, 29)]
    with pytest.raises(LikewiseError, match="day or the year first"):
        column(typed)
    assert iso_date(column(typed, dates="year-first")["cells"][0]) == "2024-02-01"


@pytest.mark.parametrize(
    ("name", "values", "code", "note"),
    [
        ("x", [5, -99, 7, 20], -99, "1 value is a placeholder"),
        ("x", [52300, -666666666, 61000, 39900], -666666666, "1 value is a placeholder"),
        ("wind", [5, 9999, 7, 24, 9999], 9999, "2 values are placeholders"),
        ("team_exp", [0, -1, 3, 4, -1], -1, "2 values are placeholders"),
        ("YearBuilt", [1950, 0, 2001, 1999], 0, "1 value is a placeholder"),
        ("latitude", [41.9, 0, 41.7, 42.1], 0, "1 value is a placeholder"),
        ("temperature", [-999, *range(-8, 20)], -999, "1 value is a placeholder"),
        ("floor", [0, -1, 3, 4, -1], None, "2 values may stand for unknown; if so, give --unknown -1"),
        ("x", [5, 999, 7, 24], None, "1 value may stand for unknown; if so, give --unknown 999"),
        ("price", [199, 999, 349, 999, 650], None, None),
        ("years", [0, 3, 12, 7], None, None),
        ("vote", [-1, 0, 1, 1, -1], None, None),
    ],
)
def test_placeholders_lie_apart_and_are_reported(name, values, code, note):
    read = column(values, name)
    assert read["cells"] == [None if value == code else value for value in values]
    assert [each[: len(note or "")] for each in read["notes"]] == ([note] if note else [])


def test_a_column_that_is_said_to_be_a_quantity_keeps_its_numbers():
    read = column([5, -99, 7, 20], kinds={"x": "quantity"})
    assert read["cells"] == [5, -99, 7, 20]
    assert "--unknown -99" in read["notes"][0]


def test_a_spreadsheets_first_day_is_no_date_among_recent_ones():
    assert column(["2020-01-01", "1900-01-01", "2021-01-01", "2022-01-01"])["cells"] == [2020, None, 2021, 2022]


def test_one_phrase_may_fill_most_of_a_column_of_numbers():
    read = column(["暂无数据"] * 16 + [48.5, 60, 72, 84, 96, 108])
    assert (read["kind"], read["known"]) == ("quantity", 6)
    assert read["notes"] == ['16 values are not numbers and are taken as unknown (first in row 2: "暂无数据")']


@pytest.fixture
def flats():
    rows = range(12)
    return pd.DataFrame(
        {
            "sold": [f"{3 + 2 * row}/{1 + row}/2016" for row in rows],
            "season": [f"{2003 + row}-{4 + row:02}" for row in rows],
            "asked": [f"{140 + 10 * row}.500 €" for row in rows],
            "budget": [f"{600 + 30 * row}k" for row in rows],
            "sales ($M)": [1.5 + row for row in rows],
            "価格": [f"{3000 + 500 * row}万円" for row in rows],
            "height": [f"5'{row}\"" for row in rows],
            "wind": [9999 if row in (2, 5) else 5 + row for row in rows],
            "y": [100 + 7 * row for row in rows],
        }
    )


@pytest.mark.parametrize(
    ("name", "given", "value"),
    [
        ("sold", "2/7/2024", 2024.5),
        ("season", "2005-06", 2005),
        ("asked", "250.000", 250000),
        ("budget", "1.2m", 1.2e6),
        ("sales ($M)", "$4", 4),
        ("sales ($M)", "$4,500,000", 4.5),
        ("価格", "1億2000万円", 12000),
        ("価格", "5000", 5000),
        ("height", "6'", 72),
        ("wind", 9999, None),
        ("wind", 999, 999),
    ],
)
def test_a_given_value_follows_its_columns_conventions(flats, saved, name, given, value):
    estimate = KnowledgeBase().load(saved(flats)).estimate("y", {name: given})
    assert estimate.question.target.cells.get(name) == value


def test_a_fitted_regressor_knows_its_placeholders(flats):
    model = AnalogicalRegressor().fit(flats[["wind"]], flats.y)
    coded, unknown = model.predict(pd.DataFrame({"wind": [9999, None]}))
    assert coded == unknown


def test_a_refresh_reads_as_the_first_import_did(flats, saved, likewise, tmp_path):
    for source in (saved(flats), saved(flats.iloc[::-1])):
        report = likewise("import", source, "--into", tmp_path / "kb", "--json").json()
    assert (report["added"], report["changed"], report["unchanged"]) == (0, 0, 12)


def test_a_placeholder_is_a_gap_to_fill(flats, saved, likewise):
    filled = likewise("fill", saved(flats[["wind", "y"]])).out
    assert "9999" not in filled
    assert "wind_estimate" not in filled


def test_durations_in_rdf_are_quantities(saved):
    xsd = "<http://www.w3.org/2001/XMLSchema#duration>"
    lengths = ["PT1H30M", "PT45M", "P1DT2H", "PT20M"]
    text = "".join(f'<a:{at}> <a:takes> "{each}"^^{xsd} .' for at, each in enumerate(lengths))
    takes = KnowledgeBase().load(saved(text, "times.ttl")).library.quantity("takes")
    assert (takes.attribute.unit, sorted(takes.values)) == ("min", [20, 45, 90, 1560])


PIECES = [*"0159.,-/:' \"%$€°½万億mMkKTPHY<+", "12", "2020", "000", "9" * 330, "e400", "km", "mil", "Jan", "W53", "ft"]


@given(st.lists(st.lists(st.sampled_from(PIECES), max_size=6).map("".join), min_size=1, max_size=4))
def test_any_cells_are_read_or_refused_at_a_cell(typed):
    for kinds in ({}, {"x": "quantity"}, {"x": "date"}):
        try:
            assert len(column(typed, kinds=kinds)["cells"]) == len(typed)
        except LikewiseError as error:
            assert str(error).startswith("row ")  # noqa: PT017


def test_day_numbers_under_another_name_are_reported():
    days = [44936, 44968, 44997, 45029, 45060]
    assert '--kind "sold=date"' in column(days, "sold")["notes"][0]
    assert column(days, "sold", kinds={"sold": "date"})["kind"] == "date"
    assert column(days, "price")["notes"] == column([*days, 90_000], "sold")["notes"] == []
