"""An expert overrules what was learned, by SPARQL or in an exported file."""

import re

import numpy as np
import pytest
import rdflib

from likewise import KnowledgeBase, LikewiseError
from likewise.ontologies.vocabulary import DATA, LW

HOUSE = {"area": 140, "age": 30, "town": "Ames"}
DENY = "DELETE DATA { data:price lw:qprop- data:age }"
CUT = """DELETE { ?term lw:lowerBound ?cut } INSERT { ?term lw:lowerBound %s } WHERE {
    ?term lw:function lw:%sValueContextualizedFn ; lw:quantity data:area ; lw:context lw:AllCases ;
        lw:lowerBound ?cut }"""
POINT = """DELETE { ?point lw:factor ?old } INSERT { ?point lw:factor %s } WHERE {
    [] lw:quantity data:price ; lw:dependence [ lw:influence data:town ; lw:point ?point ] .
    ?point lw:at "Ames" ; lw:factor ?old }"""
RELEVANCE = """DELETE { ?on lw:relevance ?old } INSERT { ?on lw:relevance 50 } WHERE {
    [] lw:quantity data:price ; lw:dependence ?on . ?on lw:influence data:age ; lw:relevance ?old }"""
REVERSE = "DELETE DATA { data:price lw:qprop- data:age } ; INSERT DATA { data:price lw:qprop data:age }"


@pytest.fixture
def kb(sales):
    return KnowledgeBase().load(sales, id="sale")


def stated(kb):
    return set(kb.as_graph())


@pytest.mark.parametrize(
    ("update", "words"),
    [
        (DENY, "price does not depend on age"),
        (REVERSE, "price rises with age"),
        (CUT % (141, "Medium"), "Medium area among all cases begins at 141, not "),
        (POINT % 1.8, "town Ames multiplies price by 1.8, not "),
        (RELEVANCE, "the relevance of age to price is 50, not "),
    ],
    ids=["denial", "reversal", "cut", "point", "relevance"],
)
def test_an_override_acts_is_named_lasts_and_can_be_withdrawn(update, words, sales, tmp_path, recomputes):
    def estimate(kb):
        return kb.estimate("price", HOUSE, pin=sales.sale[sales.town == "Boone"][:1])

    with KnowledgeBase(tmp_path / "kb") as kb:
        before, cases = estimate(kb.load(sales, id="sale")), stated(kb)
        kb.update(update)
        after = estimate(kb)
    (override,) = after.overrides
    assert after.value != pytest.approx(before.value, rel=1e-4)
    assert override.text.startswith(words)
    assert all(override.name in text for text in (after.explain(), after.to_html(), str(after.to_dict())))
    recomputes(after.to_dict())
    with KnowledgeBase(tmp_path / "kb") as kb:
        kb.add({"area": 100, "age": 5, "town": "Boone", "price": 107_000}, id="new")
        kb.carve()
        kb.remove("new")
        assert kb.overrides()[["name", "states"]].to_numpy().tolist() == [[override.name, override.text]]
        assert estimate(kb).value == after.value
        kb.withdraw(override.name)
        assert estimate(kb).to_dict() == before.to_dict()
        assert stated(kb) == cases


def test_the_graph_shows_what_was_overruled(kb):
    for update in (POINT % 1.8, CUT % (250, "High"), DENY):
        kb.update(update)
    curves, partitions = (
        kb.query("curves", quantity="price"),
        kb.query("partitions", quantity="area", context="AllCases"),
    )
    assert curves.factor[curves["at"] == "Ames"].item() == pytest.approx(1.8)
    assert DATA + "age" not in {*curves.attribute, *kb.query("qprops", quantity="price").influence}
    assert partitions["from"].max() == partitions.below.max() == 250
    assert (
        kb.query(
            "SELECT (MIN(?area) AS ?least) { [] a/rdfs:label 'High area among all cases' ; data:area ?area }"
        ).least[0]
        >= 250
    )
    assert "an override denies that price depends on it" in kb.estimate("price", HOUSE).warnings[0]


def test_deleting_every_qprop_is_followed_by_estimates_and_evaluations(kb):
    error = kb.evaluate("price").mae
    assert kb.update("DELETE WHERE { ?a lw:qprop ?b }")[1] > 0
    assert not kb.query("ASK { ?a lw:qprop ?b }")
    assert all("area" not in analog.costs for analog in kb.estimate("price", case="S1").analogs)
    assert kb.evaluate("price").mae > 3 * error
    kb.withdraw("all")
    assert kb.evaluate("price").mae == error


def test_a_point_of_a_quantitys_curve_holds_in_every_model_and_widens_the_range(kb):
    curve = kb.query("curves", quantity="price", attribute="area")
    area, factor = curve["at"][12], curve.factor[12]
    plain = kb.estimate("price", {"area": area, "town": "Ames"})
    kb.update(
        f"""DELETE {{ ?point lw:factor ?old }} INSERT {{ ?point lw:factor {2 * factor} }} WHERE {{
        [] a lw:GeneralModel ; lw:quantity data:price ; lw:dependence/lw:point ?point .
        ?point lw:at ?at ; lw:factor ?old FILTER (?at = {area}) }}"""
    )
    changed = kb.query("curves", quantity="price", attribute="area").factor / curve.factor
    assert changed.tolist() == pytest.approx([2 if at == 12 else 1 for at in range(len(curve))])
    raised = kb.estimate("price", {"area": area, "town": "Ames"})
    assert raised.value > 1.3 * plain.value
    assert raised.high / raised.low > plain.high / plain.low
    learned, overruled = (each.to_html() for each in (plain, raised))
    assert ("verruled" in learned, "90% interval" in learned) == (False, True)
    assert "Overruled: " in overruled
    assert "by an overruled curve" in overruled
    assert "90% interval" not in overruled


def test_a_later_override_takes_the_place_of_an_earlier(kb):
    kb.update(CUT % (250, "High"))
    (first,) = kb.overrides().states
    kb.update(CUT % (260, "High"))
    assert kb.overrides().states.tolist() == [first.replace("250", "260")]
    kb.update(DENY)
    kb.update("INSERT DATA { data:price lw:qprop- data:age }")
    assert len(kb.overrides()) == 1


def test_deleting_a_stated_qprop_takes_back_only_the_statement(kb):
    before = kb.estimate("price", HOUSE).value
    assert kb.update("INSERT DATA { data:price lw:qprop data:area }") == (0, 1)
    assert "price rises with area (stated)" in kb.estimate("price", HOUSE).explain()
    assert kb.update("DELETE DATA { data:price lw:qprop data:area }") == (1, 0)
    assert kb.estimate("price", HOUSE).value == before


@pytest.mark.parametrize(
    ("update", "cause"),
    [
        (CUT % (10, "High"), "Keep the cuts rising"),
        (CUT % ('"big"', "High"), '"big" is none'),
        (POINT % -1, "must be above 0"),
        ("DELETE WHERE { ?term lw:lowerBound ?cut ; lw:quantity data:age }", "cannot be deleted"),
        (
            "DELETE { ?q lw:strength ?s } INSERT { ?q lw:strength 1 } WHERE { ?q lw:strength ?s }",
            "follows from the cases",
        ),
        ("DELETE { data:S1 a ?level } WHERE { data:S1 a ?level . ?level a lw:Collection }", "learned from the cases"),
    ],
)
def test_an_edit_that_can_be_no_override_is_refused_with_the_reason(kb, update, cause):
    cases = stated(kb)
    with pytest.raises(LikewiseError, match=cause):
        kb.update(update)
    assert stated(kb) == cases


def test_renaming_a_case_does_not_state_what_was_learned_of_it(kb):
    kb.update("DELETE { data:S1 ?p ?o } INSERT { data:T1 ?p ?o } WHERE { data:S1 ?p ?o }")
    kb.update("INSERT { data:T2 ?p ?o } WHERE { data:S2 ?p ?o }")
    kb.correct("T1", {"area": 61})
    assert not any("learned" in term or term == rdflib.URIRef(LW.AllCases) for each in stated(kb) for term in each)
    assert not kb.query("levels", case="T1").duplicated(["quantity", "context"]).any()
    assert kb.overrides().empty


def test_clearing_everything_overrules_nothing(kb):
    kb.update("DELETE WHERE { ?s ?p ?o }")
    assert kb.libraries == []


@pytest.mark.parametrize("suffix", ["ttl", "jsonld"])
def test_an_export_of_what_was_learned_reads_back_as_the_cases_alone(kb, tmp_path, suffix):
    kb.update("INSERT DATA { data:price lw:qprop data:area }")
    kb.export(file := tmp_path / f"learned.{suffix}", learned=True, quantity="price")
    graph, cases = rdflib.Graph().parse(file), stated(kb)
    kinds = {str(kind) for kind in graph.objects(None, rdflib.RDF.type)}
    assert kinds >= {LW.Proportionality, LW.ContextualizedValueTerm, LW.Dependence, LW.CurvePoint, LW.Calibration}
    assert stated(KnowledgeBase().load(file)) == cases
    # rdflib's Turtle has only seven digits of each number, which is no edit.
    graph.serialize(tmp_path / "saved.ttl")
    assert KnowledgeBase().load(tmp_path / "saved.ttl").overrides().empty
    assert stated(kb.load(file)) == cases


def test_edits_of_an_exported_file_become_overrides(sales, saved, likewise, tmp_path):
    folder, file = tmp_path / "kb", tmp_path / "learned.nt"
    likewise("import", saved(sales), "--id", "sale", "--into", folder)
    assert likewise("export", folder, file, "--learned", "--quantity", "price").status == 0
    lines = file.read_text().splitlines()
    (point,) = (line.split()[0] for line in lines if f'<{LW.at}> "Ames"' in line)
    text = "\n".join(line for line in lines if line != f"<{DATA}price> <{LW.qprop_minus}> <{DATA}age> .")
    file.write_text(re.sub(f'({re.escape(point)} <{LW.factor}> )"[^"]*"', r'\1"1.8"', text))
    imported = likewise("import", file, "--into", folder)
    assert "price does not depend on age" in imported.out
    assert "town Ames multiplies price by 1.8" in imported.out
    asked = "--quantity", "price", "--case", "S1", "--json"
    kept, direct = likewise("estimate", folder, *asked).json(), likewise("estimate", file, *asked).json()
    assert len(kept["overrides"]) == 2
    assert kept["value"] == direct["value"]
    name = kept["overrides"][0]["name"]
    assert name in likewise("overrides", folder).out
    assert f"Withdrew the override {name}" in likewise("overrides", folder, "--withdraw", name).out
    assert "There is no override" in likewise("overrides", folder, "--withdraw", name).err
    assert len(likewise("estimate", folder, *asked).json()["overrides"]) == 1


def test_a_qprop_that_is_denied_in_one_class_holds_in_the_others(saved):
    generator, cases = np.random.default_rng(0), []
    for number in range(40):
        size, kind = generator.uniform(1, 9), ("Boats", "Cars")[number % 2]
        cases.append(
            f"(isa c{number} {kind}) (size c{number} {size}) (cost c{number} {10 * size + generator.normal()})"
        )
    kb = KnowledgeBase().load(saved("\n".join(cases), "cases.cycl"))
    car = kb.estimate("cost", case="c1").value
    kb.update("DELETE WHERE { ?q lw:quantity data:cost ; lw:influence data:size ; lw:context data:Boats ; ?p ?o }")
    assert kb.estimate("cost", case="c0").overrides[0].text == "cost does not depend on size among Boats"
    assert (kb.estimate("cost", case="c1").value, kb.estimate("cost", case="c1").overrides) == (car, ())


@pytest.mark.parametrize("bar", [DENY, "INSERT DATA { data:price lw:neverUses data:age }"])
def test_what_is_entailed_or_derived_from_a_barred_attribute_is_barred_too(kb, saved, bar):
    kb.update("INSERT DATA { data:age rdfs:subPropertyOf data:years }")
    rules = saved("value(C, months, M) :- value(C, age, A), M is 12 * A.", "months.pl")
    kb.update(bar.replace("DELETE DATA", "DELETE WHERE"))
    young, old = (kb.use_rules(rules).estimate("price", HOUSE | {"age": age}) for age in (1, 75))
    assert young.value == old.value


def test_a_point_can_be_added_and_a_dependence_deleted(kb, tmp_path):
    curve = "?model lw:quantity data:price ; lw:dependence ?on . ?on lw:influence data:%s"
    kb.export(file := tmp_path / "learned.ttl", learned=True, quantity="price")
    on, cases = kb.query(f"SELECT ?on {{ {curve % 'area'} }}").on[0], stated(kb)
    file.write_text(f"{file.read_text()}\n<{on}> lw:point [ a lw:CurvePoint ; lw:at 140 ; lw:factor 3 ] .")
    edited = KnowledgeBase().load(file)
    assert edited.overrides().states.tolist() == ["area 140 multiplies price by 3"]
    edited.withdraw("all")
    assert stated(edited) == cases
    kb.update(f"INSERT {{ ?on lw:point [ lw:at 140 ; lw:factor 3 ] }} WHERE {{ {curve % 'area'} }}")
    kb.update(f"DELETE {{ ?model lw:dependence ?on }} WHERE {{ {curve % 'town'} }}")
    assert kb.overrides().states.tolist() == ["area 140 multiplies price by 3", "price does not depend on town"]


def test_a_point_for_a_name_that_no_case_has_is_refused(kb):
    with pytest.raises(LikewiseError, match=r'"Amez".*Ames'):
        kb.update(POINT.replace("lw:factor %s", 'lw:factor 2 ; lw:at "Amez"'))


def test_an_estimate_says_when_an_override_cannot_do_what_it_says(kb, saved):
    kb.update(REVERSE)
    assert "so that curve is flat" in " ".join(kb.estimate("price", HOUSE).warnings)
    kb.update(POINT % 3)
    kb.use_rules(saved("adjust(premium, price, town, ames, 1000).\nadjust(premium, price, town, boone, 0).", "town.pl"))
    boone = kb.query("SELECT ?id { [] data:town 'Boone' ; rdfs:label ?id } ORDER BY ?id").id[0]
    assert "takes the place of the curve" in " ".join(kb.estimate("price", HOUSE, pin=boone).warnings)


def test_deleting_an_attribute_overrules_nothing(kb):
    kb.update("DELETE { ?s ?p ?o } WHERE { ?s ?p ?o FILTER (data:age IN (?s, ?p, ?o)) }")
    assert kb.overrides().empty
    assert "age" not in kb.describe()["attributes"]


def test_an_edited_export_brings_home_its_edits_alone_each_time(kb, tmp_path):
    def edited(name, relevance):
        kb.export(file := tmp_path / name, learned=True, quantity="price")
        (on,) = kb.query("SELECT ?on { [] lw:quantity data:price ; lw:dependence ?on . ?on lw:influence data:age }").on
        file.write_text(f"{file.read_text()}\n<{on}> lw:relevance {relevance} .")
        return file

    first = edited("first.ttl", 7)
    kb.correct("S1", {"price": 1234})
    kb.remove("S2")
    cases, (states,) = stated(kb), kb.load(first).overrides().states
    second = edited("second.ttl", 9)
    assert kb.load(second).overrides().states.tolist() == [states.replace("is 7", "is 9")]
    assert len(KnowledgeBase().load(second).query("SELECT ?override { ?override a lw:Override }")) == 1
    assert kb.load(first).overrides().states.tolist() == [states]
    kb.withdraw("all")
    assert stated(kb) == cases
