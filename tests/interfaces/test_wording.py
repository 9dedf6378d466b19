"""Figures and names as a person reads them, and as a person types them."""

import re

import numpy as np
import pandas as pd
import pytest

from likewise import KnowledgeBase, LikewiseError, best_bid
from likewise.kb.display import shown
from likewise.kb.table import Attribute

HEAD = "@prefix : <http://example.org/> . @prefix xsd: <http://www.w3.org/2001/XMLSchema#> .\n"


@pytest.fixture
def flats():
    generator, count = np.random.default_rng(0), 60
    area = generator.integers(80, 2500, count)
    sold = pd.Timestamp("2022-01-01") + pd.to_timedelta(generator.integers(0, 700, count), "D")
    rent = (area * generator.lognormal(0, 0.05, count) / 30).round(2)
    names = [f"{number} Elm St" for number in range(count)]
    return pd.DataFrame({"flat": names, "Living Area (sqft)": area, "sold": sold, "year": sold.year, "rent": rent})


@pytest.fixture
def german(flats, saved):
    def spelt(value, places):
        return f"{value:,.{places}f}".translate(str.maketrans(",.", ".,"))

    rows = (f"{spelt(a + 0.5, 1)};{day:%d.%m.%Y};{spelt(100 * rent, 2)} €\n" for _, a, day, _, rent in flats.to_numpy())
    return KnowledgeBase().load(saved("area;sold;rent\n" + "".join(rows)))


def test_a_heading_has_its_unit_once_and_a_cut_between_years_is_a_year(likewise, flats, saved):
    said = likewise("carve", saved(flats), "--id", "flat").out
    assert re.search(r"Living Area \(sqft\) +Low", said)
    assert "≥ 2023 " in said
    assert not re.search(r"20\d\d\.\d", said)


def test_a_table_of_answers_has_names_and_dates_and_csv_has_iris(likewise, flats, saved):
    asked = "query", saved(flats), "--id", "flat", "levels", "--bind", "quantity=sold"
    said = likewise(*asked).out
    assert re.search(r"\n0 Elm St +sold .* 202\d-\d\d-\d\d", said)
    assert not re.search(r"%20|data:|20\d\d\.\d", said)
    assert "#0%20Elm%20St" in likewise(*asked, "--format", "csv").out


def test_one_of_a_thing_is_singular(likewise, saved):
    assert likewise("describe", saved("a,b\n1,2\n")).out.startswith("1 case\n")


def test_a_reason_of_several_analogs_is_said_of_each(flats):
    said = KnowledgeBase().load(flats, id="flat").estimate("rent", {"Living Area (sqft)": 2300}).explain()
    assert "All: like the target, each is High in Living Area" in said


@pytest.mark.parametrize(("unit", "text"), [("R$", "R$3,250.70"), ("CHF", "3,250.70 CHF"), ("RPM", "3,250.7 RPM")])
def test_money_never_has_one_decimal(unit, text):
    assert shown(Attribute("rent", "quantity", "urn:rent", unit), 3250.7) == text


def test_a_date_errs_and_is_adjusted_in_days(flats):
    done = flats.sold + pd.to_timedelta(flats["Living Area (sqft)"] // 20 + np.arange(len(flats)) % 9, "D")
    kb = KnowledgeBase().load(flats.assign(done=done).drop(columns=["rent", "year"]), id="flat")
    assert re.search(r"[-+]\d+ d ", kb.estimate("done", case="3 Elm St").explain())
    evaluation = kb.evaluate("done")
    assert re.fullmatch(r"[\d.]+ days", evaluation.error(evaluation.mae))


def test_a_blank_node_goes_by_what_it_joins_and_never_by_its_number(saved):
    shares = (
        f':{town} :speaks [ a :Share ; :of :{tongue} ; :percent {10 * at + n} ; :counted "2011"^^xsd:gYear ] .'
        for n, town in enumerate(("Bonn", "Bad\\+Ems", "Kiel"), 1)
        for at, tongue in enumerate(("German", "Danish"))
    )
    kb = KnowledgeBase().load(
        saved(HEAD + "\n".join(shares) + "\n:Ulm :speaks [ :of :German ], [ :of :German ] .", "t.ttl")
    )
    labels = set(map(kb.library.label, kb.library.iris))
    assert {"Share of Bad Ems and Danish, 2011", "speaks of Ulm and German", "speaks of Ulm and German (2)"} < labels
    estimate = kb.estimate("percent", case="Share of Bonn and German, 2011")
    assert "node/" not in estimate.explain() + estimate.to_html()


def test_properties_that_end_alike_say_whose_they_are(saved):
    rows = (f":h{n} :value {3000 * n + n % 3} ; <http://tax.org/terms#value> {n}000 ." for n in range(1, 20))
    said = KnowledgeBase().load(saved(HEAD + "\n".join(rows), "two.ttl")).estimate(":value", case="h5").explain()
    assert said.startswith("Estimated value [example.org] of h5")
    assert "value [tax.org/terms]" in said


def test_values_are_typed_in_the_files_own_spelling(german):
    estimate = german.estimate(
        "rent",
        {"area": "1.250"},
        level="97,5 %",
        as_of="03.12.2023",
        where="area>1.000",
        rate={"area": "1.000 €/312,5"},
    )
    assert (estimate.target["area"], estimate.level, estimate.to_dict()["as_of"]) == (1250, 0.975, "2023-12-03")
    for analog in estimate.analogs:
        (line,) = (each for each in analog.adjustments if each.attribute == "area")
        assert line.analog[0] > 1000
        assert line.amount == pytest.approx(3.2 * (1250 - line.analog[0]))
    assert best_bid(estimate, "1.000 €", "2,5").share == pytest.approx(2.5 / 1002.5)


def test_costs_and_a_level_are_typed_as_people_write_them(likewise, flats, saved):
    asked = "estimate", saved(flats), "--id", "flat", "--quantity", "rent", "--case", "3 Elm St", "--json"
    found = likewise(*asked, "--cost-high", "$3", "--cost-low", "1,000", "--level", "80%").json()
    assert (found["bid"]["too_high"], found["bid"]["too_low"], found["level"]) == (3, 1000, 0.8)


def test_what_is_ambiguous_or_no_number_is_refused_with_its_cause(german, flats):
    estimate = german.estimate("rent", {"area": 500})
    with pytest.raises(LikewiseError, match=r'"1.000" may have a decimal mark or a thousands mark.* 1000 or 1,0'):
        best_bid(estimate, "1.000")
    for cost in ("dear", "1-3", ">3", "High", ""):
        with pytest.raises(LikewiseError, match="Give one number"):
            best_bid(estimate, cost)
    for level in ("90", "100%", "most"):
        with pytest.raises(LikewiseError, match=f"The level is {level}"):
            german.estimate("rent", {"area": 500}, level=level)
    with pytest.raises(LikewiseError, match="may have the day or the month first"):
        KnowledgeBase().load(flats).estimate("rent", {"year": 2023}, as_of="3/4/23", time="sold")


def test_a_report_has_a_unit_once_and_no_advice_on_flags(flats):
    kb = KnowledgeBase().load(flats, id="flat")
    estimate = kb.estimate("rent", {"Living Area (sqft)": 1500})
    assert "--ignore" in estimate.explain()
    assert "all but fixes rent.</p>" in (page := estimate.to_html())
    assert "<dt>Living Area (sqft)</dt><dd>1,500</dd>" in page
