import httpx
import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.sparse.csgraph import shortest_path

from likewise import KnowledgeBase, LikewiseError
from likewise.reasoner.prolog import rules

DENSITY = "value(C, density, D) :- value(C, population, P), value(C, area, A), D is P / A.\n"
CROWDED = DENSITY + "isa(C, crowded) :- value(C, density, D), D > 100.\n"
PREFIXES = """@prefix : <https://w3id.org/likewise/data#> . @prefix owl: <http://www.w3.org/2002/07/owl#> .
@prefix rdfs: <http://www.w3.org/2000/01/rdf-schema#> . @prefix lw: <https://w3id.org/likewise#> ."""
COASTAL = "isa(C, coastal) :- value(C, borders, S), isa(S, sea).\n"
INLAND = COASTAL + "isa(C, inland) :- isa(C, land), \\+ isa(C, coastal).\n"


@pytest.fixture
def towns():
    generator, count = np.random.default_rng(1), 60
    area, density = generator.uniform(10, 900, count).round(), generator.uniform(20, 200, count)
    rent = np.where(density > 100, 900, 500) + generator.normal(0, 10, count)
    frame = {"town": [f"T{n}" for n in range(count)], "area": area, "population": (area * density).round()}
    return pd.DataFrame(frame | {"rent": rent.round()})


@pytest.fixture
def ruled(saved, towns):
    return lambda text, frame=towns: KnowledgeBase().load(frame, id="town").use_rules(saved(text, "rules.pl"))


@pytest.fixture
def lands(saved):
    facts = [f":l{n} a :Land ; :size {n + 5} ; :fish {10 + n % 3 + 90 * (n % 2)} ." for n in range(30)]
    facts += (f":l{n} :borders :{'s' if n % 2 else 'm'}{n}, :m{n + 100} ." for n in range(30))
    facts += (f":s{n} a :Sea ." for n in range(1, 30, 2))
    source = saved(" ".join([PREFIXES, *facts]), "lands.ttl")
    return lambda text: KnowledgeBase().load(source).use_rules(saved(text, "rules.pl"))


def numbers(estimate):
    return estimate.value, estimate.low, estimate.high


def test_estimates_use_what_is_derived_and_name_its_rule(ruled, towns, recomputes):
    kb = ruled(CROWDED)
    assert kb.evaluate("rent").mae < 0.5 * KnowledgeBase().load(towns, id="town").evaluate("rent").mae
    dense, sparse = (kb.estimate("rent", {"area": 500, "population": each}) for each in (52_000, 48_000))
    assert (dense.value, sparse.value) == pytest.approx((900, 500), rel=0.06)
    assert (dense.target["density"], dense.target["crowded"], sparse.target["crowded"]) == (104, "yes", "no")
    assert set(dense.rules) == {"density (rules.pl, line 1)", "crowded (rules.pl, line 2)"}
    assert dense.to_dict()["derived"]["rules"]["density (rules.pl, line 1)"] == DENSITY.strip()
    assert "crowded" not in kb.estimate("rent", {"area": 500}).target
    recomputes(dense.to_dict())


def test_sparql_carve_and_prolog_see_the_same_facts(ruled, towns):
    kb, density = ruled(CROWDED), (towns.population / towns.area).set_axis(towns.town)
    assert kb.prolog("value(C, density, D)").set_index("C").D.to_dict() == density.to_dict()
    asked = "SELECT ?d { ?c a data:crowded ; data:density ?d }"
    assert sorted(kb.query(asked).d) == sorted(density[density > 100])
    carved = {(each.quantity.name, each.context.label) for each in kb.carve().partitions}
    assert ("density", "crowded") in carved
    kb.correct("T0", {"population": 999 * towns.area[0]})
    assert kb.query(asked).d.max() == 999
    assert len(kb.use_rules(None).query(asked)) == 0
    assert not kb.query("ASK { ?term lw:quantity data:density }")


@pytest.mark.parametrize(
    "text",
    [
        CROWDED,
        CROWDED + "isa(C, roomy) :- \\+ isa(C, crowded).",
        "value(C, size, big) :- value(C, population, P), P > 40000, !.\nvalue(_, size, small).",
        "value(C, copy, V) :- rdf(C, population, V).",
        "value(C, twice, T) :- of(C, population, P), T is 2 * P.\nof(C, A, V) :- value(C, A, V).",
        "value(C, sum, S) :- findall(V, (member(A, [area, population]), value(C, A, V)), Vs), sum_list(Vs, S).",
        "value(C, share, S) :- value(C, area, A), value('T3', population, P), S is P / A.",
    ],
)
def test_what_is_derived_from_a_hidden_value_is_hidden_with_it(ruled, towns, text):
    kb, plain = ruled(text), KnowledgeBase().load(towns, id="town")
    found = kb.estimate("population", case="T3")
    assert numbers(found) == numbers(plain.estimate("population", case="T3"))
    assert "Hidden, as derived from population" in found.explain()


def test_evaluate_audit_fill_and_sparql_hide_it_too(ruled, towns):
    towns.loc[:2, "population"] = np.nan
    kb, plain = ruled(CROWDED, towns), KnowledgeBase().load(towns, id="town")
    assert kb.evaluate("population").mae == plain.evaluate("population").mae
    assert kb.audit("population").equals(plain.audit("population"))
    assert kb.fill("population").equals(plain.fill("population"))
    asked = 'SELECT (lw:estimate(data:T5, "population") AS ?p) {}'
    assert kb.query(asked).p[0] == plain.query(asked).p[0] == kb.prolog("estimate(t5, population, P, _)").P[0]


def test_a_neighbour_s_value_is_hidden_if_derived_from_the_target_s(saved):
    def estimate(own):
        sizes = [own, *range(11, 40)]
        facts = (f":n{n} :size {size} ; :age {n % 7} ; :next :n{(n + 1) % 30} ." for n, size in enumerate(sizes))
        kb = KnowledgeBase().load(saved(" ".join([PREFIXES, *facts]), "ring.ttl"))
        kb.use_rules(saved("value(C, before, S) :- value(B, next, C), value(B, size, S).", "r.pl"))
        assert kb.prolog("value(n1, before, S)").S[0] == own
        return numbers(kb.estimate("size", case="n0"))

    assert estimate(10) == estimate(25)


def test_a_hidden_class_is_no_context(ruled, towns, saved):
    stated = saved("(qprop population area crowded)", "stated.cycl")
    kb, plain = ruled(CROWDED).load(stated), KnowledgeBase().load(towns, id="town").load(stated)
    case = towns.town[towns.rent.idxmax()]
    assert numbers(kb.estimate("population", case=case)) == numbers(plain.estimate("population", case=case))


def test_a_value_that_a_user_gives_is_not_hidden(ruled):
    found = ruled(DENSITY).estimate("population", {"area": 400, "density": 150})
    assert found.value == pytest.approx(60_000, rel=0.05)
    both = pd.DataFrame({"area": [400, 400], "density": [150, None]})
    having, lacking = ruled(DENSITY).estimate_each("population", both)
    assert numbers(having) == numbers(found)
    assert lacking.high > 2 * lacking.low


def test_a_derived_quantity_can_be_asked_for(ruled, towns, recomputes):
    towns.loc[0, "area"] = np.nan
    kb = ruled(DENSITY, towns)
    assert numbers(kb.estimate("density", case="T1")) == (towns.population[1] / towns.area[1],) * 3
    new = kb.estimate("density", {"area": 4, "population": 10})
    assert numbers(new) == (2.5,) * 3
    assert new.rules == ("density (rules.pl, line 1)",)
    assert kb.why_not(new, "T1").endswith("the rule for density (rules.pl, line 1) gives the value.")
    recomputes(new.to_dict())
    guessed = kb.estimate("density", case="T0")
    assert (guessed.value > 100) == (towns.rent[0] > 700)
    assert kb.fill("density").to_numpy().tolist() == [["T0", *map(pytest.approx, numbers(guessed))]]


def test_a_rule_fills_gaps_and_leaves_stated_values(ruled, towns, likewise, saved):
    towns = towns.assign(density=[np.nan, *[7.0] * 59])
    kb, true = ruled(DENSITY, towns), towns.population[0] / towns.area[0]
    assert kb.prolog("value(C, density, D), D =\\= 7").to_numpy().tolist() == [["T0", true]]
    filled = kb.fill("density", warnings=True)
    assert (filled.case.tolist(), "derived by the rule" in filled.warnings[0][0]) == (["T0"], True)
    assert filled.value[0] == pytest.approx(true, abs=0.5)


def test_classes_are_derived_over_links_and_with_negation(lands):
    kb = lands(INLAND)
    assert sorted(kb.prolog("isa(C, inland)").C) == sorted(f"l{n}" for n in range(0, 30, 2))
    assert kb.evaluate("fish").mae < 5
    coastal, unknown = kb.estimate("fish", {"borders": "s1"}), kb.estimate("fish", {"size": 9, "type": "Land"})
    assert (coastal.target["coastal"], coastal.value) == ("yes", pytest.approx(101, abs=5))
    assert not {"coastal", "inland"} & unknown.target.keys()
    assert kb.estimate("fish", {"borders": "m0", "type": "Land"}).target["inland"] == "yes"


def test_the_other_rules_see_derived_values_and_classes(ruled, towns):
    kb = ruled(CROWDED + "exclude(unlike, T, A) :- isa(T, crowded), isa(A, crowded), value(A, density, D), D < 150.")
    density = (towns.population / towns.area).set_axis(towns.town)
    found = kb.estimate("rent", {"area": 100, "population": 12_000})
    assert "unlike" in found.rules
    assert not any(100 < density[each.case] < 150 for each in found.analogs)
    assert "cannot do what they say" in " ".join(kb.estimate("population", case="T1").warnings)


def test_the_ontology_entails_more_of_what_is_derived(saved, capsys):
    facts = ":a :size 1 ; :left :b . :b :size 2 . :near a owl:SymmetricProperty . :Small rdfs:subClassOf :Sized ."
    kb = KnowledgeBase().load(saved(PREFIXES + facts, "things.ttl"))
    kb.use_rules(saved("value(X, near, Y) :- value(X, left, Y).\nisa(X, small) :- value(X, size, 1).", "r.pl"))
    assert kb.query("ASK { data:b data:near data:a . data:a a data:Sized }")
    kb.prolog("why((value(b, near, _), isa(_, sized)))")
    assert capsys.readouterr().out.splitlines() == [
        "b has near a, by entailment (symmetric property):",
        "  a has near b, by the rule for near (r.pl, line 1):",
        "    a has left b, as stated.",
        "  near belongs to owl:SymmetricProperty, as stated.",
        "a belongs to Sized, by entailment (subclass):",
        "  a belongs to Small, by the rule for small (r.pl, line 2):",
        "    a has size 1, as stated.",
        "  Small is a kind of Sized, as stated.",
    ]


@settings(max_examples=12)
@given(
    st.sets(st.tuples(st.integers(0, 6), st.integers(0, 6)), min_size=2, max_size=12),
    st.sampled_from(
        [
            "value(X, to, Z) :- value(X, to, Y), value(Y, road, Z).\nvalue(X, to, Y) :- value(X, road, Y).",
            "value(X, to, Y) :- value(X, road, Y).\nvalue(X, to, Z) :- value(X, road, Y), value(Y, to, Z).",
            ":- table way/2.\nvalue(X, to, Y) :- way(X, Y).\nway(X, Z) :- way(X, Y), way(Y, Z) ; rdf(X, road, Z).",
        ]
    ),
)
def test_recursion_gives_the_closure_of_any_graph(tmp_path_factory, roads, text):
    folder, matrix = tmp_path_factory.mktemp("roads"), np.zeros((7, 7))
    matrix[*zip(*roads, strict=True)] = 1
    reached = (matrix @ np.isfinite(shortest_path(matrix))).nonzero()
    (folder / "roads.ttl").write_text(" ".join([PREFIXES, *(f":n{a} :road :n{b} ." for a, b in roads)]))
    (folder / "roads.pl").write_text(text)
    kb = KnowledgeBase().load(folder / "roads.ttl").use_rules(folder / "roads.pl")
    expected = sorted([f"n{a}", f"n{b}"] for a, b in zip(*reached, strict=True))
    assert sorted(kb.prolog("why(value(X, to, Y))").to_numpy().tolist()) == expected
    assert len(kb.query("SELECT * { ?x data:to ?y }")) == len(expected)


def test_a_division_by_zero_leaves_one_value_unknown_and_says_so(ruled, towns):
    towns.loc[4, "area"] = 0
    kb = ruled(DENSITY, towns)
    assert set(towns.town) - set(kb.prolog("value(C, density, _)").C) == {"T4"}
    assert "A rule derives nothing for T4, since" in " ".join(kb.estimate("rent", case="T1").warnings)
    assert "the new case, since 5.0/0.0" in " ".join(kb.estimate("rent", {"area": 0, "population": 5}).warnings)


def test_a_formula_may_not_use_what_is_hidden(ruled):
    with pytest.raises(LikewiseError, match="needs density, which the rules derive from population"):
        ruled(DENSITY + "derive(back, population, density * area).").estimate("population", case="T1")


def test_a_total_may_recur_down_a_tree(saved):
    frame = pd.DataFrame({"id": list("abcd"), "boss": [None, "a", "a", "c"], "pay": [1, 2, 4, 8]})
    text = "value(C, bill, B) :- value(C, pay, P),"
    text += " findall(X, (value(S, boss, C), value(S, bill, X)), Xs), sum_list([P|Xs], B)."
    kb = KnowledgeBase().load(frame, id="id").use_rules(saved(text, "r.pl"))
    assert kb.prolog("value(C, bill, B)").B.tolist() == [15, 2, 12, 8]
    with pytest.raises(LikewiseError, match="from its own values"):
        kb.evaluate("bill")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("isa(C, a) :- \\+ isa(C, b).\nisa(C, b) :- \\+ isa(C, a).", "depends on itself through"),
        ("value(C, d, D) :- value(C, aera, D).", "line 1: there is no attribute aera. Did you mean area"),
        (CROWDED + "isa(C, a) :- isa(C, crouded).", "line 3: there is no class crouded. Did you mean crowded"),
        ("value(C, d, P / 2) :- value(C, area, P).", "only names and numbers"),
        ("value(C, d, _) :- value(C, area, _).", "not made of names and numbers"),
        ("value(C, A, 1) :- value(C, area, A).", "must name the attribute"),
        ("\nvalue(C, d, D) :- value(C, area, A), D is A / two.", "line 2: for T0, this rule takes two for a number"),
        ("isa(_, a) :- quantity(rent).", "cannot call quantity/1"),
        ("isa(C, a) :- level(C, area, all, high).", "level/4 is not defined here"),
        ("isa(_, a) :- shell(ls).", "shell/1 is not defined here"),
        ("exclude(a, _, A) :- rdf(A, area, 3).", "only a rule for value/3 or isa/2 may call rdf/3"),
        ("value(_, n, 0).\nvalue(C, n, N) :- value(C, n, M), N is M + 1.", "ran for more than 1 s"),
    ],
)
def test_a_rule_that_cannot_derive_is_refused(ruled, monkeypatch, text, message):
    kb = ruled(DENSITY)
    monkeypatch.setattr(rules, "DEADLINE", 1 if "M + 1" in text else 10)
    with pytest.raises(LikewiseError, match=rf"rules\.pl.*{message}"):
        ruled(text).estimate("rent", case="T1")
    monkeypatch.undo()
    assert len(kb.prolog("value(C, density, _)")) == 60


def test_rules_apply_to_the_library_that_they_speak_of(ruled, sales):
    kb = ruled(CROWDED + "isa(C, roomy) :- \\+ isa(C, crowded).").load(sales, id="sale", library="sales")
    assert len(kb.prolog("isa(C, roomy)")) > 0
    assert len(kb.prolog("isa(C, roomy)", library="sales")) == 0
    assert kb.estimate("density", {"area": 2, "population": 8}).value == 4
    assert kb.estimate("price", case="S1").rules == ()


def test_a_folder_keeps_rules_for_every_question(likewise, saved, towns, tmp_path):
    folder, count = tmp_path / "kb", "SELECT (COUNT(*) AS ?n) { ?c a data:crowded }"

    def crowded(*options):
        return likewise("query", folder, count, "--format", "json", *options).json()[0]["n"]

    density = towns.population / towns.area
    assert likewise("import", saved(towns), "--id", "town", "--into", folder).status == 0
    assert likewise("rules", folder, "--add", saved(CROWDED, "mine.pl")).out == "Kept mine.pl.\n"
    assert crowded() == (density > 100).sum()
    assert likewise("rules", folder).out == f"% mine.pl\n{CROWDED}"
    assert likewise("query", folder, "ASK { ?r a lw:Rules ; rdfs:label 'mine.pl' ; lw:clauses ?text }").out == "true\n"
    assert crowded("--rules", saved(CROWDED.replace("100", "150"), "mine.pl")) == (density > 150).sum()
    capped = "--rules", saved("at_most(cap, rent, T, 1) :- value(T, density, _).", "cap.pl")
    assert likewise("estimate", folder, "--quantity", "rent", "--case", "T1", "--json", *capped).json()["value"] == 1
    assert (
        "no attribute aera" in likewise("rules", folder, "--add", saved(CROWDED.replace("area", "aera"), "mine.pl")).err
    )
    assert crowded() == (density > 100).sum()
    (folder / "rules" / "mine.pl").write_text("spoilt(")
    assert "is damaged: rules/mine.pl" in likewise("query", folder, count).err
    assert likewise("rules", folder, "--remove", "mine").status == 0
    assert crowded() == 0


def test_what_is_derived_never_becomes_stated(ruled, tmp_path):
    kb = ruled(CROWDED)
    assert kb.query("ASK { ?c data:density ?d }")
    for name in ("cases.nq", "cases.csv"):
        kb.export(tmp_path / name)
        assert "density" not in (tmp_path / name).read_text()
    with pytest.raises(LikewiseError, match='no attribute "density"'):
        kb.correct("T1", {"density": 3})
    kb.update("DELETE { data:T1 ?p ?o } INSERT { data:U1 ?p ?o } WHERE { data:T1 ?p ?o }")
    kb.record_outcome(kb.save(kb.estimate("rent", {"area": 10, "population": 5000})), 900)
    assert set(kb.describe()["attributes"]) == {"area", "population", "rent"}


@pytest.mark.parametrize("graph", ["", "<https://w3id.org/likewise/graph/derived>", "<urn:any>"])
def test_rules_inside_rdf_are_never_run(saved, graph):
    planted = f'{graph} {{ :r a lw:Rules ; rdfs:label "r.pl" ; lw:clauses "isa(_, planted)." }}'
    kb = KnowledgeBase().load(saved(f"{PREFIXES} :a :size 1 . :b :size 2 . {planted}", "theirs.trig"))
    kb.update('INSERT DATA { data:s a lw:Rules ; lw:clauses "isa(_, planted)." }')
    assert not kb.query("ASK { ?c a data:planted }")
    assert (kb.kept_rules, len(kb.prolog("isa(C, planted)"))) == ({}, 0)


def test_a_server_applies_kept_rules_and_takes_no_prolog(serve, saved, towns, tmp_path):
    with KnowledgeBase(tmp_path / "kb") as kb:
        kb.load(towns, id="town").keep_rules(saved(DENSITY, "mine.pl"))
    with httpx.Client(base_url=serve(tmp_path / "kb"), timeout=60) as client:
        asked = {"quantity": "density", "given": {"area": 2, "population": 8}}
        assert client.post("/api/estimate", json=asked).json()["value"] == 4
        assert client.get("/sparql", params={"query": "ASK { data:T1 data:density ?d }"}).json()["boolean"]
        assert client.post("/api/prolog", json={"goal": "true"}).status_code in (404, 405)
