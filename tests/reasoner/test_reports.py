import math
import re

import numpy as np
import openpyxl
import pytest
from bs4 import BeautifulSoup

from likewise import AnalogicalRegressor, KnowledgeBase

TARGET = {"area": 400, "town": "Ames", "age": 20}


def computed(sheet, address):
    """Work out a cell as a spreadsheet would, from the formulas alone."""
    content = sheet[address].value
    if not str(content).startswith("="):
        return content

    def cells(span):
        return [
            value
            for row in sheet[span]
            for cell in row
            if isinstance(value := computed(sheet, cell.coordinate), int | float)
        ]

    code = re.sub(
        r"\b[A-Z]{1,2}\d+(:[A-Z]{1,2}\d+)?",
        lambda found: f"{'cells' if found[1] else 'cell'}('{found[0]}')",
        content[1:],
    )
    functions = {"SUM": np.sum, "PRODUCT": np.prod, "EXP": math.exp, "LN": math.log, "ABS": abs, "MIN": min}
    return eval(code, functions | {"cells": cells, "cell": lambda each: computed(sheet, each)})


@pytest.mark.parametrize("shift", [0, -200_000])
def test_the_workbook_recomputes_and_follows_a_change(sales, tmp_path, shift):
    result = KnowledgeBase().load(sales.assign(price=sales.price + shift)).estimate("price", TARGET)
    result.to_xlsx(tmp_path / "grid.xlsx")
    sheet = openpyxl.load_workbook(tmp_path / "grid.xlsx").active
    assert sheet["B1"].value.startswith("=")
    assert [computed(sheet, each) for each in ("B1", "B2", "B3")] == pytest.approx(
        [result.value, result.low, result.high]
    )
    cost = next(row for row in sheet if row[0].value == "cost of area")[3]
    cost.value += 50
    others = result.analogs[1:]
    assert computed(sheet, "B1") == pytest.approx(
        np.average([each.adjusted for each in others], weights=[each.weight for each in others]), rel=0.01
    )
    cost.value -= 50
    weights = next(row for row in sheet if row[0].value == "Weight")
    for cell in weights[5::2]:
        cell.value = 0
    assert computed(sheet, "B1") == pytest.approx(result.analogs[0].adjusted)


def test_the_page_holds_the_grid_with_flags_and_fetches_nothing(likewise, saved, sales, tmp_path):
    given = [f"--given={name}={value}" for name, value in TARGET.items()]
    result = likewise(
        "estimate", saved(sales), "--id", "sale", "--quantity", "price", *given, "--json", "--html", tmp_path / "r.html"
    ).json()
    page = BeautifulSoup((tmp_path / "r.html").read_text(), "html.parser")
    rows = {
        row.th.text: [cell.text.strip() for cell in row.find_all("td")][1:] for row in page.select(".grid tbody tr")
    }
    assert rows["Weight"] == [f"{analog['weight']:.1%}" for analog in result["analogs"]]
    assert rows["Net adjustment"] == [
        f"{analog['adjusted'] / analog['value'] - 1:+.1%}" for analog in result["analogs"]
    ]
    assert rows["Net adjustment"][0] in [each.text for each in page.select(".large")]
    costs = {row.th.text: [cell.text for cell in row.find_all("td")] for row in page.select(".costs tbody tr")}
    assert costs["Cost"] == [f"{sum(analog['costs'].values()):.2f}" for analog in result["analogs"]]
    assert "outside the range" in page.select_one(".warning").text
    assert next(row for row in page.select(".pair tr") if row.th.text == "area").select("td")[-1].text == "no"
    assert len(page.select(".proof > details")) == 6
    assert {"Low", "Medium", "High"} <= {each.text for each in page.select("svg text")}
    assert "Tried on 120 known cases" in page.text
    assert not page.select("script, link, img, [src], [href]")


def test_the_page_draws_a_mapping_and_landmarks():
    result = KnowledgeBase().load("examples/journeys.jsonl", id="trip").estimate("fare", case="t12")
    assert {result.analogs[0].case, "t12/legs/2"} <= {
        each.text for each in BeautifulSoup(result.to_html(), "html.parser").select(".focus + text")
    }
    assert (
        KnowledgeBase().load("examples/water.csv").estimate("temperature", case=1).to_html().count('class="landmark"')
        == 2
    )


@pytest.mark.parametrize(
    "question",
    [
        {"given": {}},
        {"given": {"area": 100}, "strategy": "paper"},
        {"quantity": "cost", "given": {"age": 3}},
        {"quantity": "cost", "case": "1"},
    ],
)
def test_every_kind_of_estimate_has_a_page_and_a_workbook(saved, sales, tmp_path, question):
    kb = KnowledgeBase().load(sales).use_rules(saved("derive(r, cost, price * 2).", "rules.pl"))
    result = kb.estimate(**{"quantity": "price"} | question)
    assert BeautifulSoup(result.to_html(), "html.parser").select_one(".figure").text in result.explain()
    result.to_xlsx(tmp_path / "grid.xlsx")
    assert computed(openpyxl.load_workbook(tmp_path / "grid.xlsx").active, "B1") == pytest.approx(result.value)


def test_a_notebook_shows_the_same_page_and_text_stays_text(sales, tmp_path):
    X = sales.assign(town=sales.town.replace("Boone", "{=1+1}"), sale="<b id=x>" + sales.sale).set_index("sale")
    (result,) = (
        AnalogicalRegressor()
        .fit(X.drop(columns="price"), X.price)
        .explain(X.drop(columns="price")[X.town == "{=1+1}"][:1])
    )
    assert BeautifulSoup(result._repr_html_(), "html.parser").iframe["srcdoc"] == result.to_html()
    assert not BeautifulSoup(result.to_html(), "html.parser").select("#x")
    result.to_xlsx(tmp_path / "grid.xlsx")
    assert {
        cell.data_type
        for row in openpyxl.load_workbook(tmp_path / "grid.xlsx").active
        for cell in row
        if "1+1" in str(cell.value)
    } == {"s"}


def test_a_line_that_is_not_applied_still_shows_the_analogs_own_value():
    kb = KnowledgeBase().load("example:houses")
    result, fireplaces = kb.estimate("price", case="17"), kb.library.column("fireplaces")
    theirs = [f"{fireplaces.cell(kb.library.row(analog.case)):g}" for analog in result.analogs]
    rows = [
        row
        for row in BeautifulSoup(result.to_html(), "html.parser").select("tr")
        if row.th.text.startswith("fireplaces")
    ]
    assert "–" in rows[0].text
    assert [cell.text for cell in rows[0].select(".from")] == theirs
    assert rows[-1].select("td")[1].text == f"{min(theirs)} to {max(theirs)}"
