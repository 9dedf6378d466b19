"""Low, Medium and High in place of numbers, and the contexts that levels and qprops keep to."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from likewise import AnalogicalImputer, AnalogicalRegressor, KnowledgeBase, LikewiseError

PREFIXES = "@prefix : <https://example.org/> . @prefix lw: <https://w3id.org/likewise#> .\n"
NAMES = PREFIXES + ':area lw:levels "cosy < 100 < family < 200 < grand" .'


@pytest.fixture
def kb(sales):
    return KnowledgeBase().load(sales, id="sale")


@pytest.fixture
def athletes(saved):
    """Taller players earn more, and taller jockeys less."""
    generator, facts = np.random.default_rng(0), []
    for number in range(20):
        for kind, height, pay in (
            ("Players", 70 + 0.7 * number, 100 + 20 * number),
            ("Jockeys", 55 + 0.7 * number, 500 - 20 * number),
        ):
            name = f"{kind[0]}{number}"
            facts.append(f"(isa {name} {kind}) (height {name} {height}) (pay {name} {pay + generator.normal(0, 3)})")
    for name, level, kind in (("tall", "High", "Players"), ("short", "Low", "Players"), ("rider", "High", "Jockeys")):
        facts.append(f"(isa {name} {kind}) (isa {name} ({level}ValueContextualizedFn height {kind}))")
    facts.append("(isa light Jockeys) (height light 55.5)")
    return saved("\n".join(facts), "athletes.cycl")


def span(kb, quantity, level, context="AllCases"):
    found = kb.query("partitions", quantity=quantity, context=context)
    lower, upper = found[found.function.str.contains(level)][["from", "below"]].to_numpy(float)[0]
    return np.nan_to_num(lower, nan=-np.inf), np.nan_to_num(upper, nan=np.inf)


def test_a_stated_level_bounds_its_quantity_within_its_context(athletes, recomputes):
    kb = KnowledgeBase().load(athletes)
    filled = kb.fill("height", warnings=True).set_index("case")
    for case, level, context in (
        ("tall", "High", "Players"),
        ("short", "Low", "Players"),
        ("rider", "High", "Jockeys"),
    ):
        estimate, (lower, upper) = kb.estimate("height", case=case), span(kb, "height", level, context)
        assert lower <= estimate.low < estimate.value < estimate.high < upper
        assert f"height is stated to be {level} among {context}" in estimate.explain()
        assert filled.value[case] == estimate.value
        recomputes(estimate.to_dict())
    assert filled.value["rider"] < filled.value["short"]


def test_a_stated_level_is_evidence_for_other_quantities(athletes):
    kb = KnowledgeBase().load(athletes)
    tall, short, exact = (kb.estimate("pay", case=case) for case in ("tall", "short", "P17"))
    assert tall.low > short.high
    assert tall.high - tall.low > 4 * (exact.high - exact.low)
    assert kb.query("ASK { data:tall a/rdfs:label 'High height among Players' }")


def test_a_level_that_a_number_would_give_away_is_hidden_with_it(athletes, saved):
    def estimate(level):
        text = f"{athletes.read_text()} (isa P3 ({level}ValueContextualizedFn height Players))"
        return KnowledgeBase().load(saved(text, "more.cycl")).estimate("height", case="P3").value

    assert estimate("Low") == estimate("High")


def test_a_qprop_keeps_to_its_context(athletes, saved):
    plain, stating = KnowledgeBase().load(athletes), KnowledgeBase()
    stating.load(athletes, ontology=saved("(qprop pay height Players)", "qprop.cycl"))
    assert stating.estimate("pay", case="light").to_dict() == plain.estimate("pay", case="light").to_dict()
    assert stating.estimate("pay", case="light").value == pytest.approx(486, abs=6)
    for asked in ({"case": "P10"}, {"given": {"type": "Players", "height": 77}}):
        estimate = stating.estimate("pay", **asked)
        assert estimate.analogs[0].reasons[0].endswith("pay rises with height (stated)")
        assert estimate.value == pytest.approx(300, abs=10)
    assert stating.evaluate("pay").mae < 10
    found = plain.query("qprops", quantity="pay")
    ways = dict(zip(found.context.str.split("#").str[-1], found.direction.str.split("#").str[-1], strict=True))
    assert (ways["Players"], ways["Jockeys"]) == ("qprop", "qprop-")


def test_the_reference_athletes(shared):
    inputs = shared / "faults" / "inputs"
    kb = KnowledgeBase().load(inputs / "athletes.cycl", ontology=inputs / "ctx_qprop.cycl")
    assert kb.estimate("earnings", case="shortJockey").value == pytest.approx(486, abs=4)
    assert kb.estimate("earnings", case="Kidd").low > kb.estimate("earnings", case="Bogues").high
    assert kb.estimate("height", case="Kidd").low >= span(kb, "height", "High", "BasketballPlayers")[0]
    assert kb.estimate("height", case="Bogues").high < span(kb, "height", "Low", "BasketballPlayers")[1]


def test_ranges_hold_where_only_a_level_is_given(sales):
    generator = np.random.default_rng(5)
    kb, new = KnowledgeBase().load(sales[:80], id="sale"), sales[80:]
    cuts = [span(kb, "area", level)[0] for level in ("Medium", "High")]
    words = np.array(["low", "MEDIUM", "High"])[np.searchsorted(cuts, new.area, side="right")]
    found = kb.estimate_each("price", new.assign(area=words, price=generator.random(40)).drop(columns="sale"))
    assert np.mean([each.low <= price <= each.high for each, price in zip(found, new.price, strict=True)]) >= 0.8
    blind = kb.estimate_each("price", new[["town", "age"]])
    errors = [np.abs(np.array([each.value for each in estimates]) - new.price).mean() for estimates in (found, blind)]
    assert errors[0] < 0.6 * errors[1]


def test_an_estimate_lies_within_its_given_level():
    generator = np.random.default_rng(0)
    sizes = generator.uniform(1, 10, 60)
    kb = KnowledgeBase().load(pd.DataFrame({"size": sizes, "price": 10 * sizes + generator.normal(0, 4, 60)}))

    @settings(max_examples=15)
    @given(st.floats(1, 10), st.sampled_from(["Low", "Medium", "High"]))
    def check(size, level):
        estimate, (lower, upper) = kb.estimate("price", {"size": size, "price": level}), span(kb, "price", level)
        free = kb.estimate("price", {"size": size})
        assert lower <= estimate.low <= estimate.value <= estimate.high < upper
        assert estimate.low < estimate.high
        if lower <= free.low and free.high < upper:
            assert (estimate.value, estimate.low, estimate.high) == (free.value, free.low, free.high)
        assert any("contradict" in each for each in estimate.warnings) == (free.high < lower or free.low >= upper)

    check()


def test_a_column_may_mix_numbers_and_levels(sales, saved, tmp_path):
    words = np.array(["cosy", "Family", "grand"])[np.searchsorted([100, 200], sales.area, side="right")]
    mixed = sales.assign(area=np.where(np.arange(120) % 2, words, sales.area.astype(str)))
    with KnowledgeBase(tmp_path / "kb") as kb:
        kb.load(saved(mixed), id="sale", ontology=saved(NAMES, "names.ttl"))
    with KnowledgeBase(tmp_path / "kb") as kb:
        assert kb.describe()["attributes"]["area"]["levels"] == 60
        assert ("S1", "area", words[1].lower()) in kb.estimate("price", case="S0", pin="S1").figures[
            "levels of analogs"
        ]["stated"]
        filled = kb.fill("area", warnings=True)
        assert np.array_equal(
            np.searchsorted([100, 200], filled.value, side="right"),
            np.searchsorted([100, 200], sales.area[1::2], side="right"),
        )
        blank = KnowledgeBase().load(sales.assign(area=sales.area.where(np.arange(120) % 2 == 0)), id="sale")
        assert kb.evaluate("price").mae < 0.7 * blank.evaluate("price").mae
        kb.correct("S0", {"area": "grand"})
        kb.add({"area": "Low", "town": "Ames"}, id="new")
        assert kb.estimate("area", case="S0").low >= 200
        assert kb.estimate("area", case="new").high < 100
        kb.export(tmp_path / "out.csv")
    assert pd.read_csv(tmp_path / "out.csv").set_index("case").area["S0"] == "grand"


def test_a_column_of_levels_alone_stays_a_category(sales):
    kb = KnowledgeBase().load(sales.assign(risk=["Low", "High", "3"] * 40), id="sale")
    assert kb.describe()["attributes"]["risk"]["kind"] == "category"


def test_a_level_may_name_its_context(kb):
    dear, cheap = (kb.estimate("area", {"price": f"High among {town}"}) for town in ("São Paulo", "boone"))
    assert dear.figures["level of price"]["from"] > cheap.figures["level of price"]["from"]
    assert "among cases with town Boone" in cheap.explain().replace("\n", " ")
    assert 'is called "Mars"' in kb.estimate("area", {"price": "High among Mars", "age": 3}).warnings[-1]


def test_a_word_that_is_no_level_is_refused(kb):
    with pytest.raises(LikewiseError, match="not a number, nor one of the levels Low, Medium, High"):
        kb.estimate("price", {"area": "huge"})
    with pytest.raises(LikewiseError, match="except as a level"):
        kb.estimate("price", {"price": 5})


def test_putting_a_case_in_a_learned_level_states_it(kb):
    kb.correct("S1", {"area": None})
    kb.update("INSERT { data:S1 a ?level } WHERE { ?level rdfs:label 'Low area among town Boone' }")
    assert kb.estimate("area", case="S1").high < span(kb, "area", "Low", "town Boone")[1]
    kb.correct("S2", {"area": "High"})
    kb.update("""DELETE { ?case a ?level } WHERE { VALUES ?case { data:S1 data:S2 }
        ?case a ?level . [] lw:denotes ?level ; lw:quantity data:area ; lw:size [] }""")
    assert "levels" not in kb.describe()["attributes"]["area"]


def test_a_copy_of_a_case_does_not_get_the_levels_of_a_number_that_was_left_out(kb):
    kb.update("INSERT { data:copy ?p ?o } WHERE { data:S1 ?p ?o FILTER (?p NOT IN (data:price, rdfs:label)) }")
    assert "levels" not in kb.describe()["attributes"]["price"]


def test_cases_match_by_their_place_in_their_own_contexts(saved):
    generator = np.random.default_rng(0)
    region, place = np.repeat(["North", "South", "West"], 40), generator.uniform(1, 10, 120)
    size = place * pd.Series(region).map({"North": 1, "South": 30, "West": 900})
    cases = pd.DataFrame({"region": region, "size": size, "seats": 20 + 10 * place + generator.normal(0, 1, 120)})
    kb = KnowledgeBase().load(cases, ontology=saved(PREFIXES + ":size lw:comparedWithin :region .", "within.ttl"))
    largest = {name: str(cases[cases.region == name]["size"].idxmax() + 1) for name in ("North", "West")}
    estimate = kb.estimate("seats", {"region": "North", "size": 9.5}, pin=largest.values())
    reasons = {analog.case: " ".join(analog.reasons) for analog in estimate.analogs}
    assert "both are High in size among cases with region North" in reasons[largest["North"]]
    assert (
        "High in size among cases with region North, as the analog is within its own region" in reasons[largest["West"]]
    )
    costs = {analog.case: analog.costs["size"] for analog in estimate.analogs}
    assert costs[largest["West"]] < 2 * costs[largest["North"]] + 0.1
    assert kb.estimate("seats", {"region": "North", "size": "High"}).figures["level of size"]["from"] < 10
    assert "with region" not in " ".join(kb.estimate("seats", {"size": 8000}).analogs[0].reasons)
    kb.correct("5", {"seats": None})
    assert kb.fill("seats").value[0] == pytest.approx(kb.estimate("seats", case="5").value)


def test_scikit_learns_estimators_read_levels(sales):
    cases = sales[["town", "area", "age"]].astype({"area": object})
    new = pd.DataFrame({"town": "Ames", "area": ["Low", "High"], "age": 30})
    model = AnalogicalRegressor().fit(cases, sales.price)
    (low, high), ranges = model.predict(new), model.predict_interval(new)
    assert ranges[0, 0] < low < ranges[0, 1] < high
    filled = AnalogicalImputer().fit(cases).transform(new).area
    assert filled[0] < 150 < 200 < filled[1]


@pytest.mark.parametrize("context", ['"Boone"', ":Boone", ":Bone"])
def test_a_qprop_may_be_stated_for_a_categorys_value(kb, sales, saved, context):
    qprop = "[] a lw:Proportionality ; lw:quantity :price ; lw:predicate lw:qprop ; lw:influence :age ;"
    qprop += f" lw:context {context} ."
    stating = KnowledgeBase().load(sales, id="sale", ontology=saved(PREFIXES + qprop, "qprop.ttl"))
    ames, boone = ({"town": town, "area": 140, "age": 30} for town in ("Ames", "Boone"))
    assert stating.estimate("price", ames).value == kb.estimate("price", ames).value
    warnings = " ".join(stating.estimate("price", boone).warnings)
    assert ('Did you mean "Boone"?' if context == ":Bone" else "that curve is flat") in warnings


def test_a_level_in_a_class_that_the_library_lacks_is_not_used(athletes, saved):
    text = f"{athletes.read_text()} (isa new Players) (isa new (HighValueContextualizedFn height Playrs))"
    estimate = KnowledgeBase().load(saved(text, "more.cycl")).estimate("height", case="new")
    assert estimate.low < 75
    assert 'Did you mean "Players"?' in estimate.warnings[-1]


def test_a_level_may_be_an_iri(saved):
    cases = "".join(f":c{number} :size {number} ; :cost {10 * number} . " for number in range(1, 13))
    assert (
        KnowledgeBase().load(saved(f"{PREFIXES} {cases} :t :size :High .", "t.ttl")).estimate("cost", case="t").value
        > 85
    )


def test_an_empty_level_has_a_range_and_a_rule_may_not_contradict_a_level(sales, saved):
    kb = KnowledgeBase().load(sales, id="sale", ontology=saved(NAMES.replace("200", "400"), "names.ttl"))
    estimate = kb.estimate("area", {"age": 3, "area": "grand"})
    assert 400 <= estimate.low < estimate.high
    with pytest.raises(LikewiseError, match=r'both stated to be cosy .* and within the rule "roomy"'):
        kb.use_rules(saved("at_least(roomy, area, _, 150).", "least.pl")).estimate("area", {"age": 3, "area": "cosy"})
