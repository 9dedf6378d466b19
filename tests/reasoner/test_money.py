"""Multipliers, shares and the money of a year, in formulas and in what is typed."""

import re

import numpy as np
import pandas as pd
import pytest

from likewise import KnowledgeBase, LikewiseError
from likewise.kb.display import shown
from likewise.web.wording import without_flags


def solve(formula, **terms):
    return KnowledgeBase().solve(formula, terms)


def lines(unit):
    """Cases that cost 10 of a unit for each km."""
    length = np.arange(5.0, 45.0)
    return KnowledgeBase().load(pd.DataFrame({"length": length, "cost": 10 * length}), units={"cost": unit})


@pytest.mark.parametrize(
    ("unit", "typed", "added", "printed"),
    [("million", "50 million", 50, "million"), ("million", "$50M", 50, "M"), ("million", 5e7, 50, "million"),
     ("$M", "$50M", 50, "M"), ("$M", "$500,000", 0.5, "M"), ("$M", "1.2bn", 1200, "M"), ("$000", "$2M", 2000, "k"),
     ("k€", "1500 €", 1.5, "k"), ("million CHF", "CHF 3M", 3, "million CHF"), ("thousand", "2k", 2, "thousand")],
)  # fmt: skip
def test_multipliers_convert_in_sums_and_what_ifs(unit, typed, added, printed):
    cost = lines(unit).estimate("cost", {"length": 20})
    total = solve("12 * cost + land", cost=cost, land=typed)
    assert total.to_dict()["point_estimate"]["value"] == pytest.approx(12 * cost.value + added)
    assert shown(total.attribute, 2550.0).lstrip("$€").replace(" ", "") == f"2,550{printed.replace(' ', '')}"
    if isinstance(typed, str):
        assert total.what_if({"cost": typed}).value == pytest.approx(13 * added)


def test_multipliers_convert_in_products_and_quotients():
    cost = lines("$M").estimate("cost", {"length": 20})
    each = solve("cost / riders", cost=cost, riders=lines("thousand").estimate("cost", {"length": 10}))
    assert (each.value, shown(each.attribute, 2.0)) == (pytest.approx(2, rel=0.02), "$2k")
    assert solve("fare / cost", fare="$400M", cost=cost).value == pytest.approx(2, rel=0.02)
    assert solve("max(cost, 0)", cost=cost).value == pytest.approx(cost.value)


@pytest.mark.parametrize(
    ("typed", "message"),
    [("50 to 120", "may mean 77.5 million or just"), ("50m to 120m", "million and m, which do not convert"),
     ("50 mil", "several meanings")],
)  # fmt: skip
def test_what_is_unclear_beside_millions_is_refused(typed, message):
    with pytest.raises(LikewiseError, match=message):
        solve("cost + land", cost=lines("million").estimate("cost", {"length": 20}), land=typed)


def test_a_stated_law_converts_multipliers(tmp_path):
    cases = pd.DataFrame({"works ($M)": np.arange(1.0, 21), "fees ($000)": np.arange(100.0, 2100, 100)[::-1]})
    (law := tmp_path / "law.ttl").write_text(
        "@prefix lw: <https://w3id.org/likewise#> . @prefix data: <https://w3id.org/likewise/data#> .\n"
        """data:total lw:unit "$" ; lw:formula '"works ($M)" + "fees ($000)"' ."""
    )
    result = KnowledgeBase().load(cases).load(law).estimate("total", {"works ($M)": 3, "fees ($000)": 500})
    assert result.value == pytest.approx(3_500_000)


@pytest.mark.parametrize(
    ("typed", "ends"),
    [("1,5 to 2,5", (1.5, 2.5)), (("1,5", "2", "2,5"), (1.5, 2.5)), (("1,200", "1,800"), (1200, 1800)),
     ("1 200 to 1 800", (1200, 1800)), ("500 to 600k", (5e5, 6e5)), ("$600 to 1.4k", (600, 1400)),
     ("500k to $1.2M", (5e5, 1.2e6)), ("0 to 2B", (0, 2e9)), (("12,5",), (12.5, 12.5)), ("1M to 2", (1e6, 2e6))],
)  # fmt: skip
def test_a_range_is_read_as_it_was_meant(typed, ends):
    part = solve("x", x=typed).parts["x"]
    assert (part.low, part.high) == pytest.approx(ends)


@pytest.mark.parametrize(
    ("typed", "message"),
    [("500 to $1.2M", "size of 500 unclear"), (("10,15,30",), "not one number"), (("1 to 2", "3"), "not one number"),
     ("1,5 to 2.5", "both a decimal point"), ("1.500 € to 2.500 €", "1500 or 1,5"), ("16oo to 1800", "not a number")],
)  # fmt: skip
def test_a_range_that_can_be_misread_is_refused(typed, message):
    with pytest.raises(LikewiseError, match=message):
        solve("x", x=typed)


@pytest.mark.parametrize("formula", ["works + extra", "works + 10% + 0 * extra", "works - (10 to 15%) + 0 * extra"])
@pytest.mark.parametrize("works", ["$1M to $2M", "1000 to 2000"])
def test_a_share_is_not_added_to_an_amount(formula, works):
    with pytest.raises(LikewiseError, match="Multiply instead"):
        solve(formula, works=works, extra="10% to 15%")
    assert solve("works * (1 + extra + 5%)", works="$1M", extra="10%").value == pytest.approx(1.15e6)


@pytest.fixture
def indexed(tmp_path):
    """Cases that cost 10 for each km in 2010, when prices rise by 5% a year; and how to estimate one for 2020."""
    (index := tmp_path / "index.csv").write_text(
        "year,index\n" + "".join(f"{year},{100 * 1.05 ** (year - 2010)}\n" for year in range(2005, 2026))
    )
    year, length = np.tile(np.arange(2010, 2020), 6), np.repeat(np.arange(10.0, 40, 5), 10)
    kb = KnowledgeBase().load(pd.DataFrame({"year": year, "km": length, "cost": 10 * length * 1.05 ** (year - 2010)}))
    return kb, lambda base_year: kb.estimate("cost", {"km": 20, "year": 2020}, index=index, base_year=base_year)


def test_the_money_of_different_years_is_not_added(indexed):
    _, in_money_of = indexed
    for other in (in_money_of(2010), solve("2 * b", b=in_money_of(2010))):
        with pytest.raises(LikewiseError, match="a is in the money of 2025, and b in that of 2010") as refusal:
            solve("a + b", a=in_money_of(2025), b=other)
    assert "“In the money of”" in without_flags(str(refusal.value))


def test_a_report_says_of_the_whole_only_what_holds_of_its_parts(indexed):
    kb, in_money_of = indexed

    def signed(**terms):
        return solve("a + b", a=in_money_of(2025), **terms).to_html().partition("The value of a + b")[2].split("<")[0]

    assert ", in the money of 2025" in signed(b=in_money_of(2025))
    assert "with its estimated terms in the money of 2025" in signed(b="50 to 90")
    mixed = signed(b=kb.estimate("cost", {"km": 20}))
    assert "is estimated at" in mixed
    assert not re.search("2025|2020", mixed)


@pytest.fixture
def sales(tmp_path):
    rows = (f"{900_000 + 9000 * n};{2 + n / 8};{1000 + 30 * n};{1940 + n}".replace(".", ",") for n in range(30))
    (path := tmp_path / "sales.csv").write_text("\n".join(["price;distance;GROSS SQUARE FEET;YEAR BUILT", *rows]))
    return path


@pytest.mark.parametrize(
    ("name", "typed"), [*(("GROSS SQUARE FEET", each) for each in ("16oo", "1600x2", "1600b")), ("YEAR BUILT", "194o")]
)
def test_a_mistyped_number_is_refused(sales, name, typed):
    with pytest.raises(LikewiseError, match=f'"{typed}" is not a number'):
        KnowledgeBase().load(sales).estimate("price", {name: typed})


@pytest.mark.parametrize(("typed", "area"), [("1600 sqft", 1600), ("1600sf", 1600), ("150 m2", 1614.59)])
def test_a_unit_that_the_heading_spells_out_may_be_typed(sales, typed, area):
    result = KnowledgeBase().load(sales).estimate("price", {"GROSS SQUARE FEET": typed})
    assert result.target["GROSS SQUARE FEET"] == pytest.approx(area, abs=0.01)


@pytest.mark.parametrize("decimal", [None, "comma"])
@pytest.mark.parametrize("unit", ["$", "€", "$000", None])
def test_what_is_printed_reads_back_in_a_library_with_decimal_commas(sales, unit, decimal):
    opened = KnowledgeBase().load(sales, units={"price": unit} if unit else {}, decimal=decimal).open_library(None)
    for name, values in {"price": (25_000.0, 1_250.0, 1_025_000.0, 12.5), "distance": (2.125, 3.5)}.items():
        attribute = opened.library.attribute_named(name)
        assert [opened.cell(name, shown(attribute, each)) for each in values] == list(values)
    assert opened.cell("distance", "2,125") == 2.125


def test_a_letter_l_for_a_one_is_no_lakh(sales):
    with pytest.raises(LikewiseError, match='"9500l" is not a number'):
        KnowledgeBase().load(sales, units={"price": "$"}).estimate("distance", {"price": "9500l"})


def test_an_outcome_is_compared_in_the_money_of_its_own_date(indexed):
    kb, in_money_of = indexed
    estimate, true = in_money_of(2005), 200 * 1.05**10
    assert estimate.value == pytest.approx(200 / 1.05**5, rel=0.02)
    name = kb.save(estimate)
    assert kb.outcome_warnings(name, estimate.value * 1.05**15) == []
    kb.record_outcome(name, estimate.value * 1.05**15)
    saved, (record,) = kb.saved(name), kb.track_record().to_dict("records")
    assert (saved.base_year, saved.value, saved.error, saved.held) == (2005, estimate.value, pytest.approx(0), True)
    assert (record["value"], record["covered"]) == (pytest.approx(true, rel=0.02), True)


def test_an_outcome_takes_the_factor_for_the_date_that_its_case_has_by_then(indexed):
    kb, in_money_of = indexed
    case = kb.record_outcome(name := kb.save(in_money_of(2005)), 300)
    kb.correct(case, {"year": 2022})
    kb.record_outcome(name, 360, correct=True)
    assert kb.saved(name).money_factor == pytest.approx(1.05**17)


def test_a_learned_index_and_a_filled_value_are_compared_alike(indexed):
    kb, _ = indexed
    new = {"km": 20, "year": 2022}
    name = kb.save(kb.estimate("cost", new, base_year=2012))
    assert kb.saved(name).comparable == pytest.approx(kb.estimate("cost", new, time="year").value, rel=0.01)
    kb.add({"km": 20, "year": 2018}, id="open")
    kb.fill("cost", base_year=2012, save=True)
    (filled,) = (each for each in kb.saved_each() if each.case == "open")
    assert filled.comparable == pytest.approx(200 * 1.05**8, rel=0.03)


def test_an_outcome_that_dates_its_case_is_compared_at_that_date():
    days = pd.date_range("2015-01-15", periods=120, freq="15D")
    km = np.tile(np.arange(10.0, 40, 5), 20)
    kb = KnowledgeBase().load(pd.DataFrame({"let": days, "km": km, "cost": 10 * km * 1.1 ** (np.arange(120) / 24.35)}))
    kb.record_outcome(name := kb.save(kb.estimate("cost", {"km": 22}, base_year=2015)), 266, date="2017-07-01")
    assert kb.saved(name).money_factor == pytest.approx(1.1**2, rel=0.02)
