"""Estimates by sums and laws: stated, found in the cases, and chosen among by their held-out error."""

import numpy as np
import openpyxl
import pandas as pd
import pytest
import rdflib
from hypothesis import given, settings
from hypothesis import strategies as st

from likewise import KnowledgeBase, LikewiseError

PREFIXES = "@prefix : <http://example.org/> . @prefix lw: <https://w3id.org/likewise#> . "


def turtle(text):
    return rdflib.Graph().parse(data=PREFIXES + text, format="turtle")


def bills(count=60, seed=0):
    random = np.random.default_rng(seed)
    area = random.uniform(30, 150, count).round()
    frame = pd.DataFrame({"area": area, "rent": (12 * area * random.lognormal(0, 0.3, count)).round()})
    frame = frame.assign(tax=random.uniform(20, 200, count).round(), fees=random.uniform(50, 400, count).round())
    return frame.assign(total=frame.rent + frame.tax + frame.fees)


def regions(lacking=(), countries=14, further=()):
    random, lines, people = np.random.default_rng(1), [*further], {}
    for country in range(countries):
        areas = random.integers(100, 9000, 3 + country % 5)
        own = (areas * random.lognormal(4, 0.8) * random.lognormal(0, 0.3, len(areas))).round()
        people |= {f"c{country}": own.sum()} | {f"p{country}_{at}": each for at, each in enumerate(own)}
        lines.append(f":c{country} a :Country ; :area {areas.sum()} .")
        for at, area in enumerate(areas):
            lines.append(f":c{country} :hasProvince :p{country}_{at} . :p{country}_{at} a :Province ; :area {area} .")
        lines.append(f":c{country} :neighbour :c{(country + 1) % countries}, :c{(country + 2) % countries} .")
        lines.append(f":p{country}_0 :borders :p{(country + 1) % countries}_0, :p{(country + 1) % countries}_1 .")
    lines += (f":{name} :population {value:.0f} ." for name, value in people.items() if name not in lacking)
    return KnowledgeBase().load(turtle("\n".join(lines))), people


@pytest.fixture(scope="module")
def rents():
    return KnowledgeBase().load(bills())


def ways(estimate):
    figures = estimate.figures["ways"]
    return [each["way"] for each in (figures["taken"], *figures["cross_checks"])]


def test_a_total_is_found_to_be_the_sum_of_its_columns(rents):
    estimate = rents.estimate("total", {"rent": 1000, "tax": 50, "fees": 100})
    assert (estimate.low, estimate.value, estimate.high) == (1150, 1150, 1150)
    assert (estimate.formula, ways(estimate)) == ("fees + rent + tax", ["a learned law", "analogy"])
    assert estimate.to_dict()["ways"]["cross_checks"][0]["held_out_error"] > 0


def test_a_law_is_solved_for_whichever_term_is_unknown(rents):
    estimate = rents.estimate("tax", {"rent": 1000, "total": 1170, "fees": 100})
    assert (estimate.value, estimate.formula) == (70, "total - (fees + rent)")


def test_a_law_that_gives_an_impossible_value_is_passed_over(rents):
    estimate = rents.estimate("tax", {"rent": 1000, "total": 900, "fees": 100})
    assert estimate.formula is None
    assert estimate.value > 0
    assert "gives -200, which is not a possible value" in " ".join(estimate.explain().split())


def test_a_term_that_is_lacking_is_estimated(rents):
    estimate = rents.estimate("total", {"rent": 1000, "fees": 100, "area": 80})
    tax = estimate.parts["tax"]
    assert estimate.value == pytest.approx(1100 + tax.value)
    assert 20 < tax.value < 200
    assert (estimate.low, estimate.high) == pytest.approx((1100 + tax.low, 1100 + tax.high))


def test_what_is_found_is_in_the_graph(rents):
    found = rents.query("SELECT ?f ?n { [] a lw:Law ; lw:quantity data:total ; lw:formula ?f ; lw:size ?n }")
    assert found.to_numpy().tolist() == [["fees + rent + tax", 60]]


@pytest.mark.parametrize("keywords", [{"analogs": 6}, {"pin": "3"}, {"drop": "3"}, {"strategy": "paper"}])
def test_to_speak_of_analogs_asks_for_analogy(rents, keywords):
    assert rents.estimate("total", {"rent": 1000, "tax": 50, "fees": 100}, **keywords).formula is None


def test_a_forbidden_term_rules_its_law_out():
    kb = KnowledgeBase().load(bills()).load(turtle(":total lw:neverUses :tax ."))
    assert "ways" not in kb.estimate("total", case=1).figures


@settings(max_examples=15, deadline=None, derandomize=True)
@given(st.lists(st.sampled_from([1, -1]), min_size=2, max_size=5), st.booleans(), st.integers(0, 99))
def test_any_sum_or_product_is_found_among_other_columns_and_wrong_rows(signs, multiplying, seed):
    random = np.random.default_rng(seed)
    frame = pd.DataFrame(random.uniform(2, 30, (80, 8)).round(2), columns=list("abcdefgh"))
    terms = frame.iloc[:, : len(signs)]
    truth = (terms**signs).prod(axis=1) if multiplying else 200 + (terms * signs).sum(axis=1)
    frame["y"] = truth * np.where(frame.index % 20 == 7, 1.3, 1)
    laws = KnowledgeBase().load(frame).carve().laws
    assert [(law.evidence.cases, law.evidence.agreeing >= 76) for law in laws] == [(80, True)]


@pytest.mark.parametrize("seed", range(5))
def test_no_law_is_found_where_there_is_none(seed):
    random = np.random.default_rng(seed)
    frame = pd.DataFrame(random.uniform(2, 30, (12 + 20 * seed, 6)), columns=list("abcdef"))
    frame = frame.assign(y=(frame.a + frame.b) * random.lognormal(0, 0.05, len(frame)), twice=2 * frame.c)
    assert KnowledgeBase().load(frame).carve().laws == []


def test_fill_rolls_and_evaluate_go_the_way_that_estimate_does():
    frame = bills()
    frame.loc[:5, "total"], frame.loc[2:3, "tax"], frame.loc[4:5, ["rent", "tax", "fees"]] = np.nan, np.nan, np.nan
    kb = KnowledgeBase().load(frame)
    filled, singles = kb.fill("total"), [kb.estimate("total", case=row + 1) for row in range(6)]
    assert filled[["value", "low"]].to_numpy() == pytest.approx(np.round([(e.value, e.low) for e in singles]))
    assert singles[0].formula
    assert singles[2].formula
    assert kb.roll("total", pd.DataFrame({"rent": [500], "tax": [9], "fees": [1]})).values.value[0] == 510
    evaluation = kb.evaluate("total")
    assert evaluation.mae == 0
    assert any("give the answer away" in each for each in evaluation.warnings)


def test_a_case_s_own_value_has_no_say():
    found = []
    for own in (1500, 40):
        frame = bills(12)
        frame.loc[0, "total"] = own
        estimate = KnowledgeBase().load(frame).estimate("total", case=1)
        found.append((estimate.value, estimate.low, estimate.high, estimate.figures))
    assert found[0] == found[1]


def test_a_whole_is_the_sum_of_its_parts_and_a_part_is_what_is_left():
    kb, people = regions()
    whole, part = (kb.estimate("population", case=case) for case in ("c3", "p3_1"))
    assert (whole.value, ways(whole)[0]) == (people["c3"], "the learned sum over hasProvince")
    assert (part.value, ways(part)[0]) == (people["p3_1"], "what is left of the learned sum over hasProvince")
    found = kb.query("SELECT ?q { [] a lw:Law ; lw:quantity ?q ; lw:sumsOver :hasProvince } ORDER BY ?q")
    assert len(found) == 2


def test_parts_that_lack_a_value_are_estimated_without_the_whole_s():
    kb, people = regions(lacking=("p4_1", "p4_2"))
    estimate = kb.estimate("population", case="c4")
    assert {"the learned sum over hasProvince", "the known parts scaled up by area"} <= set(ways(estimate))
    assert estimate.low < people["c4"] < estimate.high
    assert estimate.value == pytest.approx(people["c4"], rel=0.2)
    without = regions(lacking=("p4_1", "p4_2", "c4"))[0].estimate("population", case="c4")
    assert without.value == pytest.approx(estimate.value)


def test_the_labels_of_blank_nodes_have_no_say_in_how_the_ways_fare():
    # Each parse gives them other labels.
    surveys = [f":c{at % 14} :survey [ :pages {at} ] ." for at in range(40)]
    one, other = (regions(("p4_1", "p4_2"), further=surveys)[0].estimate("population", case="c4") for _ in range(2))
    assert len(ways(one)) > 1
    assert one.figures["ways"] == other.figures["ways"]


BICYCLE = pd.DataFrame(
    [
        ("bike", None, 1, None, None),
        ("wheel", "bike", 2, None, None),
        ("frame", "bike", 1, 2.0, 200),
        ("hub", "wheel", 1, None, None),
        ("spoke", "wheel", 32, 0.01, 1),
        ("rim", "wheel", 1, 0.5, 50),
        ("axle", "hub", 1, 0.1, 10),
        ("bearing", "hub", 2, 0.05, 5),
        ("saddle", "bike", 1, 0.3, 30),
    ],
    columns=["item", "parent", "qty", "mass", "cost"],
)
ROLLS_UP = ":cost lw:rollsUpTo :parent ; lw:partCount :qty ."


def test_a_bill_of_materials_rolls_up_through_all_its_levels():
    kb = KnowledgeBase().load(BICYCLE, id="item").load(turtle(ROLLS_UP))
    estimate = kb.estimate("cost", case="bike")
    assert estimate.value == 200 + 30 + 2 * (32 + 50 + 10 + 2 * 5)
    assert estimate.parts["wheel"].parts["hub"].formula == "axle + 2 * bearing"
    assert dict(zip(*(kb.fill("cost")[name] for name in ("case", "value")), strict=True)) == {
        "bike": 434,
        "wheel": 102,
        "hub": 20,
    }


def test_a_part_without_a_price_is_estimated_and_counted_as_often_as_it_is_used():
    frame = BICYCLE.assign(cost=BICYCLE.cost.where(BICYCLE.item != "rim"))
    estimate = KnowledgeBase().load(frame, id="item").load(turtle(ROLLS_UP)).estimate("cost", case="bike")
    rim = estimate.parts["wheel"].parts["rim"]
    assert (estimate.value, estimate.high) == pytest.approx((334 + 2 * rim.value, 334 + 2 * rim.high))


def test_parts_of_structured_cases_roll_up_and_a_cycle_is_cut():
    parts = " ".join(f":m{n} :has :a{n}, :b{n} . :a{n} :cost {n + 1} . :b{n} :has :c{n}, :d{n} ." for n in range(4))
    costs = " ".join(f":c{n} :cost {10 * n + 10} . :d{n} :cost 100 ." for n in range(4))
    kb = KnowledgeBase().load(turtle(f"{parts} {costs} :cost lw:sumsOver :has ."))
    assert kb.estimate("cost", case="m2").value == 133
    circle = KnowledgeBase().load(turtle(f"{parts} {costs} :b2 :has :m2 . :cost lw:sumsOver :has ."))
    assert any("form a circle through" in each for each in circle.estimate("cost", case="m2").warnings)


TRIPS = pd.DataFrame({"distance (km)": [10, 40, 90, 200, 60], "speed (km/h)": [20, 50, 80, 100, 60]})


def test_a_stated_law_gives_a_quantity_that_no_case_has_in_its_unit():
    kb = KnowledgeBase().load(TRIPS).load(turtle(':time lw:formula "distance / speed" .'))
    estimate = kb.estimate("time", {"distance": 30, "speed": 60})
    assert (estimate.value, estimate.attribute.unit, estimate.formula) == (0.5, "h", '"distance (km)" / "speed (km/h)"')
    kb.load(turtle(':time lw:unit "min" .'))
    assert kb.estimate("time", {"distance": 30, "speed": 60}).value == pytest.approx(30)
    unsure = kb.estimate("time", {"distance": 30})
    assert unsure.low < unsure.value == pytest.approx(1800 / unsure.parts["speed (km/h)"].value)


@pytest.mark.parametrize(
    ("law", "message"),
    [
        (':time lw:formula "distance + speed" .', "do not convert"),
        (':time lw:formula "distance * speed" ; lw:unit "h" .', "does not convert to h"),
        (':time lw:formula "distance / sped" .', "In the lw:formula of time.*sped"),
        (':time lw:formula "halt(), distance" .', "cannot be read"),
        (':time lw:formula "2 * wait" . :wait lw:formula "time / 2" .', "No law leads to time"),
    ],
)
def test_a_mistaken_law_is_named_and_stops_only_its_own_quantity(law, message):
    kb = KnowledgeBase().load(TRIPS).load(turtle(law))
    with pytest.raises(LikewiseError, match=message):
        kb.estimate("time", {"distance": 30, "speed": 60})
    assert 20 <= kb.estimate("speed", {"distance": 30}).value <= 100


def test_a_stated_law_that_the_cases_belie_is_only_a_cross_check():
    kb = KnowledgeBase().load(bills().drop(columns="total")).load(turtle(':rent lw:formula "100 * area" .'))
    estimate = kb.estimate("rent", {"area": 100})
    assert ways(estimate) == ["analogy", "a stated law"]
    assert "A cross-check disagrees" in " ".join(estimate.explain().split())


def test_a_rate_times_an_extent():
    kb = KnowledgeBase().load(bills().drop(columns="total")).load(turtle(":rent lw:per :area ."))
    figures = kb.estimate("rent", {"area": 100}).figures["ways"]
    (rate,) = (each for each in (figures["taken"], *figures["cross_checks"]) if each["way"] == "a rate times area")
    assert rate["value"] == pytest.approx(1200, rel=0.2)
    assert rate["held_out_error"] > 0.1


def test_a_law_draws_on_another_library_and_on_a_typed_range():
    towns = pd.DataFrame({"town": list("abcdef"), "people": [1e4, 2e4, 3e4, 5e4, 8e4, 9e4], "zone": list("xyxyxy")})
    schools = pd.DataFrame({"zone": list("xy") * 6, "class_size": [20, 40] * 6})
    kb = KnowledgeBase().load(towns, id="town", library="towns").load(schools, library="schools")
    kb.load(turtle(':teachers lw:formula "people * (10% to 20%) / class_size" .'), library="towns")
    estimate = kb.estimate("teachers", case="d")
    assert estimate.parts["class_size"].value == pytest.approx(40)
    assert (estimate.low, estimate.high) == pytest.approx((125, 250), rel=0.03)


@pytest.mark.parametrize("mean", [False, True])
def test_a_law_that_is_nearly_exact_has_the_range_of_its_misses_in_a_batch_too(mean):
    frame = bills(200)
    frame["total"] *= np.random.default_rng(5).lognormal(0, 0.004, len(frame))
    truth = frame.total[:80].to_numpy().copy()
    frame.loc[:79, "total"] = np.nan
    kb = KnowledgeBase().load(frame)
    filled, first = kb.fill("total", mean=mean), kb.estimate("total", case=1)
    assert filled[["value", "low", "high"]].iloc[0].tolist() == pytest.approx(
        [first.mean if mean else first.value, first.low, first.high], rel=1e-9
    )
    assert 0.8 <= ((filled.low <= truth) & (truth <= filled.high)).mean() <= 0.98
    supposed = first.what_if({"tax": first.parts["tax"]})
    assert (supposed.low, supposed.high) == pytest.approx((first.low, first.high))


def test_a_law_has_a_report_and_a_workbook_and_is_saved(tmp_path):
    frame = BICYCLE.assign(cost=BICYCLE.cost.where(BICYCLE.item != "rim"))
    kb = KnowledgeBase().load(frame, id="item").load(turtle(ROLLS_UP))
    estimate = kb.estimate("cost", case="bike")
    assert "2 * bearing" in estimate.to_html()
    estimate.to_xlsx(tmp_path / "bike.xlsx")
    cells = (cell.value for sheet in openpyxl.load_workbook(tmp_path / "bike.xlsx") for row in sheet for cell in row)
    assert any(str(each).startswith("=") and "32*" in each for each in cells)
    assert kb.reproduce(kb.save(estimate)).differences == []


def test_a_sum_is_found_though_no_whole_has_all_its_parts_values():
    kb, people = regions(lacking=[f"p{country}_{country % 3}" for country in range(24)], countries=24)
    estimate = kb.estimate("population", case="c4")
    assert "the learned sum over hasProvince" in ways(estimate)
    assert estimate.value == pytest.approx(people["c4"], rel=0.15)
    assert {(law.quantity.name, str(law)) for law in kb.carve().laws} == {
        (name, "the sum over hasProvince") for name in ("area", "population")
    }


def test_a_law_names_a_column_without_its_unit_and_converts_multiples():
    frame = BICYCLE.rename(columns={"cost": "cost ($)"}).assign(**{"labour ($k)": 0.5})
    kb = KnowledgeBase().load(frame, id="item").load(turtle(ROLLS_UP + ':all lw:formula "cost + labour" .'))
    assert [kb.estimate(name, case="bike").value for name in ("cost", "all")] == [434, 934]


def test_codes_that_are_one_number_are_refused_with_the_remedy(tmp_path):
    (tmp_path / "wbs.csv").write_text("wbs,parent,cost\n1,,\n1.1,1,\n1.10,1,\n1.1.1,1.1,30\n1.10.1,1.10,700\n1.2,1,5\n")
    law = turtle(":cost lw:rollsUpTo :parent .")
    with pytest.raises(LikewiseError, match=r"cannot tell 1.1 from 1.10. Give --kind parent=category"):
        KnowledgeBase().load(tmp_path / "wbs.csv", id="wbs").load(law).estimate("cost", case="1.1")
    kb = KnowledgeBase().load(tmp_path / "wbs.csv", id="wbs", kinds={"parent": "category"}).load(law)
    assert [kb.estimate("cost", case=case).value for case in ("1.1", "1")] == [30, 735]


def test_a_part_of_no_whole_is_named_and_a_term_is_said_to_be_used():
    frame = BICYCLE.assign(parent=BICYCLE.parent.where(BICYCLE.item != "saddle", "bkie"))
    kb = KnowledgeBase().load(frame, id="item").load(turtle(ROLLS_UP))
    estimate = kb.estimate("cost", case="bike")
    assert any(each.startswith("No sum has saddle") for each in estimate.warnings)
    assert kb.why_not(estimate, "axle") == "axle was used, as a term of the formula."


def test_one_mistyped_total_spoils_no_other():
    frame = bills(26)
    frame.loc[7, "total"] *= 3
    kb = KnowledgeBase().load(frame)
    total, tax = kb.estimate("total", case=1), kb.estimate("tax", case=1)
    assert (total.low, total.high, tax.value) == (frame.total[0], frame.total[0], frame.tax[0])
    assert total.figures["ways"]["slips"] == ["8"]


def test_a_stated_sum_holds_under_a_rule_for_analogs_and_is_missed_under_a_pin(tmp_path):
    (tmp_path / "rules.pl").write_text("exclude(heavy, _, Case) :- value(Case, mass, M), M > 99.")
    kb = KnowledgeBase().load(BICYCLE, id="item").load(turtle(ROLLS_UP))
    assert "A stated sum or law was not tried" in kb.estimate("cost", case="bike", pin="frame").explain()
    assert kb.use_rules(tmp_path / "rules.pl").estimate("cost", case="bike").value == 434


def test_a_quantity_that_only_a_formula_gives_is_one_like_any_other():
    kb = KnowledgeBase().load(TRIPS).load(turtle(':time lw:formula "distance / speed" .'))
    assert kb.fill("time", warnings=True).value.tolist() == pytest.approx([0.5, 0.8, 1.125, 2, 1])
    assert kb.solve('2 * time("4")').value == 4
    assert kb.query("SELECT (lw:estimate(data:4, data:time) AS ?t) {}").t[0] == 2
    kb.record_outcome(kb.save(kb.estimate("time", case=4)), 2.1)
    assert kb.estimate("time", case=4).known == 2.1


def test_checking_an_ontology_reads_its_formulas(likewise, tmp_path):
    bills(12).to_csv(tmp_path / "bills.csv", index=False)

    def checked(laws):
        (tmp_path / "laws.ttl").write_text(PREFIXES + laws)
        return likewise("ontology", "check", tmp_path / "laws.ttl", "--against", tmp_path / "bills.csv")

    assert checked(':dues lw:formula "tax + fees" .').status == 0
    found = checked(':dues lw:formula "tax + feez" . :all lw:formula "rent + +" . :rnet lw:per :area .').out
    assert all(each in found for each in ('"feez"', "cannot be read", '"rnet"', "3 problems"))


def test_sparql_over_many_known_cases_gives_what_estimate_does():
    frame = bills(1100)
    frame.loc[::2, "tax"] = np.nan
    kb = KnowledgeBase().load(frame)
    found = kb.query("SELECT (lw:estimate(?c, data:total) AS ?t) { VALUES ?c { data:1 data:2 data:3 data:4 } }")
    assert found.t.tolist() == pytest.approx([kb.estimate("total", case=case).value for case in (1, 2, 3, 4)])
