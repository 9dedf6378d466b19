import re
from datetime import date
from importlib.metadata import version

import numpy as np
import pandas as pd
import pytest
from bs4 import BeautifulSoup

from likewise import AnalogicalRegressor, KnowledgeBase
from likewise.reasoner.strategies import STRATEGIES

TARGET = {"area": 400, "town": "Ames", "age": 20}


def test_the_command_writes_a_page_that_names_its_source_and_fetches_nothing(likewise, saved, sales, tmp_path, page):
    given = [f"--given={name}={value}" for name, value in TARGET.items()]
    asked = ("estimate", saved(sales, "sales.csv"), "--id", "sale", "--quantity", "price", *given, "--json")
    result = likewise(*asked, "--html", tmp_path / "r.html").json()
    report = page(text := (tmp_path / "r.html").read_text())
    assert report.terms(".particulars") == {
        "Source": "sales.csv",
        "Known cases": "120 with a value of price, in the library “sales”",
        "Method": "Comparison with adjusted analogs (the default strategy)",
        "Made": f"{date.today()}, with Likewise {version('likewise')}",
    }
    assert str(tmp_path) not in text
    assert report.terms("dl.target") == {"area": "400", "town": "Ames", "age": "20"}
    assert report.rows(".grid")["Weight"] == [f"{analog['weight']:.1%}" for analog in result["analogs"]]
    assert report.rows(".costs")["Cost"] == [f"{sum(analog['costs'].values()):.2f}" for analog in result["analogs"]]
    assert "outside the range" in report.select_one(".warning").text
    assert report.rows(".brackets")["area"][-1] == "no"
    assert report.figure(report.rows(".grid")["Gross adjustment"][0]) > 25
    assert not report.select(".grid .flag")
    assert {"Low", "Medium", "High"} <= {each.text for each in report.select("svg text")}
    assert report.select("h2")[-1].text == "Signature"
    assert not report.select("script, link, img, [src], [href]")

    likewise(*asked, "--html", tmp_path / "r.html", "--percent").json()
    effects = [next(each for each in own["adjustments"] if each["attribute"] == "area") for own in result["analogs"]]
    assert page((tmp_path / "r.html").read_text()).rows(".grid", ".effect")["area"] == [
        f"{each['effect'] - 1:+.2%}" for each in effects
    ]


def test_a_folder_is_named_by_its_files_and_a_reproduced_estimate_gives_the_same_page(saved, sales, tmp_path, page):
    with KnowledgeBase(tmp_path / "office") as kb:
        kb.load(saved(sales[:80], "spring.csv"), id="sale").load(saved(sales[80:100], "summer.csv"), id="sale")
        name = kb.save(estimate := kb.estimate("price", TARGET))
        kb.load(saved(sales[100:], "autumn.csv"), id="sale")
        assert kb.reproduce(name).estimate.to_html() == estimate.to_html()
        assert "autumn.csv" in kb.estimate("price", TARGET).to_html()
        kb.undo()
        source = page(kb.estimate("price", TARGET)).terms(".particulars")["Source"]
    assert source == "spring.csv and summer.csv"


def adds_up(report, estimate):
    columns = [
        {row.th.contents[0].strip(): row.select("td")[at] for row in grid.select("tbody tr") if row.th.text}
        for grid in report.select(".grid")
        for at in range(1, len(grid.select("thead th")))
    ]
    for analog, column in zip(estimate.analogs, columns, strict=True):
        amounts = {
            label: report.figure(found.text) for label, cell in column.items() if (found := cell.select_one(".effect"))
        }
        if "Adjusted for time" in amounts:
            assert list(amounts)[2] == "Adjusted for time"
            assert amounts.pop("Adjusted for time") == pytest.approx(sum(list(amounts.values())[:2]), abs=1e-9)
        known, *amounts, adjusted, _ = amounts.values()
        assert known + sum(amounts) == pytest.approx(adjusted, rel=1e-12, abs=1e-12)
        assert (known, adjusted) == pytest.approx(
            (analog.value, analog.adjusted), abs=(estimate.high - estimate.low) / 99
        )
        net, gross = (report.figure(column[f"{name} adjustment"].text) for name in ("Net", "Gross"))
        assert (net, gross) == pytest.approx(
            100 * np.array([sum(amounts), sum(map(abs, amounts))]) / abs(known), abs=0.051
        )
    assert not re.search(r"-\$?0(\.0+)?(%|\s)|\$[\d,]+\.\d\b(?![kM])", report.get_text(" "))


@pytest.mark.parametrize(("times", "shift"), [(1e4, 0), (1e-3, -200_000), (1.234e-7, 0)])
def test_each_column_adds_up_as_it_is_printed(sales, saved, page, times, shift):
    rules = saved(f"adjust(wear, price, age, Age, Worth) :- Worth is {-400 * times:.10f} * Age.", "rules.pl")
    kb = (
        KnowledgeBase()
        .load(sales.assign(price=(sales.price + shift) * times)[:30], units={"price": "$"})
        .use_rules(rules)
    )
    for area, age in ((90, 3), (170, 41), (260, 77)):
        report = page(estimate := kb.estimate("price", {"area": area, "age": age, "town": "Ames"}, analogs=8))
        adds_up(report, estimate)
        assert report.select(".grid .line th")[-1].text == "age by the rule “wear”"


def test_time_is_the_first_line_and_each_factor_applies_to_the_running_value(valued, page):
    report = page(estimate := valued())
    adds_up(report, estimate)
    rows, index = report.rows(".grid", ".effect"), estimate.circumstances.index
    assert list(rows)[2:4] == ["time (sold)", "Adjusted for time"]
    rows = {label.removesuffix(" (sq ft)").replace("time (sold)", "sold"): cells for label, cells in rows.items()}
    lines = ["sold", *list(rows)[4:-4]]
    for at, analog in enumerate(estimate.analogs):
        running, factors = analog.value, {each.attribute: each.effect for each in analog.adjustments}
        assert factors.get("sold", 1) == pytest.approx(
            index.level(estimate.circumstances.date) / index.level(analog.date)
        )
        for line in lines:
            printed = report.figure(rows[line][at])
            assert printed == pytest.approx(running * (factors.get(line, 1) - 1), abs=1)
            running *= factors.get(line, 1)
    assert report.terms(".particulars")["Valuation date"] == "2023-06-30"
    assert report.terms("dl.target")["area"] == "1,700 sq ft"
    assert "sold" not in report.terms("dl.target")
    assert report.section("Signature").startswith("Signature The price of the target is estimated at $")


def test_the_grid_gives_each_date_and_distance(valued, market, page):
    report, sales = page(estimate := valued()), market.set_index("sale")
    own = sales.loc[[each.case for each in estimate.analogs]]
    assert report.rows(".grid", ".from")["time (sold)"] == own.sold.tolist()
    north, east = 69.09 * (own.latitude - 42.001), 69.09 * np.cos(np.radians(42)) * (own.longitude + 93.602)
    for text, up, right in zip(report.rows(".grid")["Distance"], north, east, strict=True):
        miles, unit, way = text.split()
        assert (float(miles), unit) == (pytest.approx(np.hypot(up, right), abs=0.006), "mi")
        assert set(way) <= {"NS"[up < 0], "EW"[right < 0]}
    metric = KnowledgeBase().load(market, id="sale").estimate("price", case="S200")
    assert {text.split()[1] for text in page(metric).rows(".grid")["Distance"]} == {"km"}


def test_filters_and_decisions_are_stated_and_marked(overridden, page):
    adds_up(report := page(overridden), overridden)
    tallies = overridden.circumstances.tallies
    counts = {each.condition: [str(each.removed), str(each.left)] for each in tallies}
    assert report.rows(".tallies") == {"all known cases": ["", "300"]} | counts
    assert any("1.5" in each.condition and each.removed for each in tallies)
    remarks = {row.select("td")[1].text for row in report.select(".decisions tbody tr")}
    assert remarks == {"sold to a relative", "next door", "its garage is new", "by paired sales", ""}

    rows, before = report.rows(".grid"), page(overridden.undecided)
    assert sum("† -$2,500 learned " in cell for cell in rows["garage"]) == 1
    assert sum(cell.startswith("† 40.0% learned ") for cell in rows["Weight"]) == 1
    for cell in rows["area (sq ft)"]:
        area, _, amount, *_ = map(report.figure, cell.split())
        assert amount == 60 * (1700 - area)
    assert list(rows).index("area (sq ft)") > list(rows).index("kind")
    assert not report.find("h2", string="Rules")
    old, new = (each.select_one(".figure").text for each in (before, report))
    assert f"come to {old}. The overrides take it to {new}" in report.section("Reconciliation")


def test_the_reconciliation_can_be_keyed_into_a_calculator(valued, page):
    report = page(estimate := valued())
    keys = report.select_one(".working").text.translate(str.maketrans("×÷\xa0", "*/ ", "$,"))
    worked = eval(re.sub(r"ln (\d+)", r"log(\1)", keys), {"exp": np.exp, "log": np.log})
    assert worked == pytest.approx(estimate.value, rel=1e-4)
    words, values = report.section("Reconciliation"), [each.adjusted for each in estimate.analogs]
    assert f"run from ${min(values):,.0f} to ${max(values):,.0f}" in words
    assert f"goes to analog 1 ({estimate.analogs[0].case}): " in words
    assert f"Tried on {estimate.accuracy.cases} known cases" in words


def test_the_map_is_true_to_scale(overridden, page):
    drawn = page(overridden).select_one(".map")
    bar = float(re.search(r"h([\d.]+)", drawn.select_one(".scale path")["d"])[1])
    length, unit = drawn.select_one(".scale text").text.split()
    zoom, circle = bar / float(length), drawn.select_one(".limit")
    assert (unit, float(circle["r"]) / zoom) == ("km", pytest.approx(1.5, rel=0.01))
    labels = []
    for number, (pin, analog) in enumerate(zip(drawn.select(".pin"), overridden.analogs, strict=True), 1):
        east, north = (float(pin.circle["cx"]) - float(circle["cx"]), float(circle["cy"]) - float(pin.circle["cy"]))
        way = np.radians(analog.bearing)
        assert (east, north) == pytest.approx(zoom * analog.distance * np.array([np.sin(way), np.cos(way)]), abs=0.3)
        assert pin.find("text").text == str(number)
        labels.append(complex(float(pin.find("text")["x"]), float(pin.find("text")["y"])))
    assert min(abs(one - other) for at, one in enumerate(labels) for other in labels[:at]) > 18
    assert 100 < drawn.select_one(".others")["d"].count("M") < 250


def test_the_index_is_plotted_with_its_forecast_and_a_users_own_is_named(valued, saved, page):
    time = page(estimate := valued()).select_one(".time")
    assert len(time.select(".period")) == len(estimate.circumstances.index.periods)
    assert len(time.select(".chart .analog")) == 6
    assert time.select(".span")
    assert 6 < page(estimate).figure(time.select_one(".rate").text.split(", or")[1]) < 10
    assert page(valued(as_of="2024-06-30")).select(".time .beyond")

    index = saved("year,level\n2020,90\n2021,100\n2022,110\n2023,125\n", "county.csv")
    report = page(estimate := valued(index=index))
    assert report.terms(".particulars")["Carried in time by"] == "The index in county.csv"
    assert str(index.parent) not in str(report)
    assert not report.select(".time .span")
    factors = [float(row.select("td")[1].text) for row in report.select(".time .key tbody tr")[1:]]
    assert factors == pytest.approx([each.adjustments[0].effect for each in estimate.analogs], abs=1e-4)


def test_without_an_index_the_curve_for_time_is_plotted(market, page):
    estimate = KnowledgeBase().load(market, id="sale").estimate("price", case="S200")
    report = page(estimate)
    assert estimate.circumstances.index is None
    assert report.figure(report.select_one(".time .rate").text) == pytest.approx(0.077 * estimate.value, rel=0.3)
    assert report.select(".time .curve")


def test_the_page_draws_a_mapping_and_landmarks(page):
    result = KnowledgeBase().load("examples/journeys.jsonl", id="trip").estimate("fare", case="t12")
    assert {result.analogs[0].case, "t12/legs/2"} <= {each.text for each in page(result).select(".focus + text")}
    water = KnowledgeBase().load("examples/water.csv").estimate("temperature", case=1)
    assert len(page(water).select(".reconciliation .landmark")) == 2


@pytest.mark.parametrize("strategy", STRATEGIES)
def test_a_strategy_is_told_in_plain_words_and_its_theory_is_folded(sales, page, strategy):
    result = KnowledgeBase().load(sales).estimate("price", {"area": 100, "town": "Ames"}, strategy=strategy)
    report = page(result)
    assert report.terms("dl.target") == {"area": "100", "town": "Ames"}
    assert f"(the {strategy} strategy)" in report.terms(".particulars")["Method"]
    assert len(report.select_one(".method p").text) > 150
    named = {each.text for each in report.select(".name")}
    assert named == {f"case {each.case}" for each in result.analogs}
    for folded in report.select(".folded"):
        folded.decompose()
    assert not re.search(r"activation|dissimilarity|→|exp\(−|mismatch| ms\b|both (are|have)|\b1 cases", report.text)


def test_the_bid_is_one_figure_with_its_reason(likewise, saved, sales, tmp_path, page):
    asked = ("--quantity", "price", "--case", "3", "--cost-high", "1", "--cost-low", "4", "--json")
    bid = likewise("estimate", saved(sales), *asked, "--html", tmp_path / "r.html").json()["bid"]
    (text,) = (each.text for each in page((tmp_path / "r.html").read_text()).select(".finding"))
    assert page("").figure(text) == pytest.approx(bid["value"], rel=1e-3)
    assert "too low is taken to cost 4 times as much" in text
    assert "a chance of 80%" in text


def test_no_section_is_empty_whatever_the_kind_of_estimate(any_kind, page):
    report = page(any_kind)
    assert report.select_one(".figure").text in any_kind.explain()
    for heading in report.select("h2, h3"):
        following = heading.find_next_sibling()
        assert following.text.strip(), heading
        assert following.name != "h2"
    assert all(table.select("tbody tr") for table in report.select("table"))
    assert not re.search(r"\b(None(?! is| was)|nan|inf)\b", str(report))


def test_a_formula_shows_the_grid_of_each_estimated_part(saved, sales, page):
    kb = KnowledgeBase().load(sales).use_rules(saved("derive(renewal, cost, price + area * age).", "rules.pl"))
    report = page(result := kb.estimate("cost", {"area": 130, "town": "Ames"}))
    assert report.rows(".tree")["area"] == ["130", "", "known"]
    assert [each.h2.text.split(":")[0] for each in report.select(".part")] == ["The part “price”", "The part “age”"]
    assert report.rows(".part .grid")["Known price"] == [f"{each.value:,.0f}" for each in result.parts["price"].analogs]


def test_a_notebook_shows_the_same_page_and_text_stays_text(sales, page):
    X = sales.assign(town=sales.town.replace("Boone", "<i id=x>"), sale="<b id=x>" + sales.sale).set_index("sale")
    X, y = X.drop(columns="price").rename(columns={"area": "<u id=x> area"}), X.price
    (result,) = AnalogicalRegressor().fit(X, y).explain(X[X.town == "<i id=x>"][:1].assign(age=33))
    assert BeautifulSoup(result._repr_html_(), "html.parser").iframe["srcdoc"] == result.to_html()
    assert not page(result).select("#x")
    assert "<u id=x> area" in page(result).rows(".grid")


def test_a_line_that_is_not_applied_still_shows_the_analogs_own_value(page):
    kb = KnowledgeBase().load("example:houses")
    result, fireplaces = kb.estimate("price", case="17"), kb.library.column("fireplaces")
    theirs = [f"{fireplaces.cell(kb.library.row(analog.case)):g}" for analog in result.analogs]
    report = page(result)
    assert "–" in report.rows(".grid", ".effect")["fireplaces"]
    assert report.rows(".grid", ".from")["fireplaces"] == theirs
    assert report.rows(".brackets")["fireplaces"][1] == f"{min(theirs)} to {max(theirs)}"
    assert report.rows(".compared")["neighborhood"] == ["Gilbert"] * 6


def test_a_unit_is_named_once(page):
    frame = pd.DataFrame({"Living Area (sqft)": np.arange(500, 2500, 50)})
    frame["rent"] = [f"R${1.73 * area + at % 3:.2f}" for at, area in enumerate(frame.iloc[:, 0])]
    report = page(estimate := KnowledgeBase().load(frame).estimate("rent", {"Living Area (sqft)": 1234}))
    adds_up(report, estimate)
    assert "(sqft) (sqft)" not in report.text
