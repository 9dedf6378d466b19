"""Where a user's rules meet an ontology, whole numbers and a changing library."""

import subprocess
import sys

import pytest

from likewise import KnowledgeBase, LikewiseError

HEAD = """@prefix : <http://example.org/> . @prefix owl: <http://www.w3.org/2002/07/owl#> .
@prefix rdfs: <http://www.w3.org/2000/01/rdf-schema#> .
"""
DENSITY = "value(C, density, D) :- value(C, people, P), value(C, area, A), D is P / A."
TOP = ":Top owl:equivalentClass [ owl:onProperty :points ; owl:hasValue 28 ]"


def players(first=2, name="points"):
    points = [first, *(3 + n + n % 3 for n in range(1, 12))]
    return "".join(f":p{n} a :Player ; :minutes {10 + 2 * n} ; :{name} {each} .\n" for n, each in enumerate(points))


@pytest.fixture
def ruled(saved):
    return lambda facts, text="% None.": (
        KnowledgeBase().load(saved(HEAD + facts, "a.ttl")).use_rules(saved(text, "r.pl"))
    )


@pytest.mark.parametrize(
    ("facts", "text", "complaint"),
    [
        (players() + ":points rdfs:subPropertyOf :score .", "", "needs score, which would give away"),
        (players(name="score") + ":score rdfs:subPropertyOf :points .", "", "needs score, which would give away"),
        (players() + ":points owl:equivalentProperty :score .", "", "score is another name for points"),
        (players() + ":points rdfs:subPropertyOf :all .", "derive(g, score, all / 2).", "needs all, which would give"),
    ],
    ids=["wider", "narrower", "equivalent", "nested"],
)
def test_a_formula_cannot_read_the_hidden_value_under_another_name(ruled, facts, text, complaint):
    with pytest.raises(LikewiseError, match=complaint):
        ruled(facts, f"derive(f, points, score * 1). {text}").estimate("points", case="p0")


def test_a_formula_may_use_what_is_given_under_any_name(ruled):
    axioms = ":points rdfs:subPropertyOf :score . :time owl:equivalentProperty :minutes ."
    kb = ruled(players() + axioms, "derive(f, points, score + time mod 7).")
    assert kb.estimate("points", {"score": 5, "minutes": 10}).value == 8


@pytest.mark.parametrize("read", ["top", "star"])
def test_the_hidden_value_does_not_decide_what_is_hidden(ruled, read):
    axioms = f"{TOP} ; rdfs:subClassOf :Star, :Player . :p5 a :Star . :p9 a :Star ."
    text = f"""value(C, d, D) :- value(C, minutes, M), (isa(C, {read}) -> D = 45 ; D = M).
    value(C, hours, H) :- isa(C, player), value(C, minutes, M), H is M / 60."""
    low, top = (ruled(players(first) + axioms, text).estimate("points", case="p0") for first in (2, 28))
    assert (low.value, low.low, low.high) == (top.value, top.low, top.high)
    assert low.question.derived.hidden == top.question.derived.hidden == ("d",)


def test_a_rule_may_read_a_class_that_has_no_members_yet(ruled):
    assert len(ruled(players() + TOP + " .", "isa(C, rest) :- \\+ isa(C, top).").prolog("isa(C, rest)")) == 12


def test_whole_numbers_match_in_goals_and_in_rules_of_both_kinds(ruled):
    text = """band(10, low). band(22, low). value(C, band, B) :- value(C, minutes, M), band(M, B).
    exclude(listed, _, A) :- value(A, minutes, M), (band(M, _) ; member(M, [14]) ; M == 18 ; M mod 8 =:= 0)."""
    kb = ruled(players(), text)
    assert kb.prolog("value(C, band, low)").C.tolist() == ["p0", "p6"]
    assert kb.prolog("value(C, minutes, M), M \\= 10, M // 10 =:= 1, \\+ between(13, 17, M)").M.tolist() == [12, 18]
    assert {each.label for each in kb.estimate("points", case="p0").analogs} <= {"p1", "p5", "p8", "p9", "p10"}


def test_the_toplevel_compares_numbers_by_value(saved):
    command = [sys.executable, "-m", "likewise", "prolog", str(saved(HEAD + players(), "a.ttl"))]
    goal = "findall(_C, (value(_C, minutes, _M), member(_M, [10, 12, 14]), _M \\= 10, _M mod 4 =:= 0), Found).\n"
    assert "Found = [p1]" in subprocess.run(command, input=goal, capture_output=True, text=True, check=True).stdout


def test_a_thing_with_two_names_has_each_derived_fact_once(ruled, capsys):
    facts = (
        ":a :people 100 ; :area 10 . :e :people 600 ; :area 20 ; owl:sameAs :e2 . :density rdfs:subPropertyOf :load ."
    )
    kb = ruled(facts, DENSITY)
    assert kb.prolog("value(_, density, D)").D.tolist() == kb.prolog("value(_, load, D)").D.tolist() == [10, 30]
    assert len(kb.prolog("why(value(e, density, _)), why(value(e2, load, _))")) == 1
    assert capsys.readouterr().out.count("by the rule for density") == 2
    ruled(":a :people 1 ; owl:sameAs :b . :b :area 2 .").prolog("why(value(a, area, _))")
    assert "  b has area 2, as stated.\n" in capsys.readouterr().out


def test_a_proof_says_that_a_value_is_a_median(ruled, capsys):
    ruled(":d :people 400, 500 . :e :people 7 .").prolog("why(value(_, people, _))")
    assert capsys.readouterr().out.splitlines() == [
        "d has people 450, the median of its values:",
        "  d has people 400, as stated.",
        "  d has people 500, as stated.",
        "e has people 7, as stated.",
    ]


def test_goals_on_levels_check_their_names_and_a_table_has_cases(saved):
    kb = KnowledgeBase().load(saved("minutes,points\n" + "".join(f"{n},{n * n}\n" for n in range(9)), "t.csv"))
    for goal in ("qprop(pionts, I, X)", "qprop_minus(minutes, pionts, X)", "level(C, pionts, all, high)"):
        with pytest.raises(LikewiseError, match='"pionts"'):
            kb.prolog(goal)
    assert len(kb.prolog("isa(C, lw:'Case')")) == 9


LANDS = """:Kingdom rdfs:subClassOf :Monarchy . :king rdfs:domain :Monarchy . :borders a owl:SymmetricProperty .
:in a owl:TransitiveProperty . :EU :in :Europe . :Europe :in :Earth . :AU :in :Africa .
:Hot owl:equivalentClass [ owl:onProperty :zone ; owl:hasValue "T" ] ; rdfs:subClassOf :Warm .
""" + "".join(
    f""":l{n} a :Land{", :Kingdom ; :king 3" * (n % 3 == 0)} ; :people {100 + n} ; :zone "{"TP"[n % 2]}" ;
    :in :{"EU" if n % 4 else "AU"} ; :borders :l{(n + 1) % 12} ; :wealth {50 + n % 2 + 50 * (n % 3 == 0)} .\n"""
    for n in range(12)
)


@pytest.mark.parametrize(
    ("condition", "given"),
    [
        ("isa(C, warm)", {"zone": "T"}),
        ("isa(C, monarchy)", {"king": 3}),
        ("isa(C, monarchy)", {"type": "Monarchy"}),
        ("value(C, in, earth)", {"in": "EU"}),
        ("value(l3, borders, C)", {"borders": "l3"}),
    ],
)
def test_rules_see_all_that_is_entailed_of_a_new_case(ruled, condition, given):
    kb = ruled(LANDS, f"value(C, tax, T) :- {condition}, value(C, people, P), T is 2 * P.")
    found = kb.estimate("tax", {"people": 500, **given})
    assert (found.low, found.value, found.high) == (1000, 1000, 1000)


def test_an_entailed_class_rules_no_other_out(ruled):
    kb = ruled(LANDS, "isa(C, other) :- isa(C, warm), \\+ isa(C, kingdom).")
    assert "other" not in kb.estimate("wealth", {"zone": "T", "king": 3}).target


def test_a_new_case_may_name_any_class(ruled):
    kb = ruled(LANDS)
    assert kb.estimate("wealth", {"type": "Monarchy"}).value == pytest.approx(100, abs=5)
    with pytest.raises(LikewiseError, match=r'class "Monarcy".*Monarchy'):
        kb.estimate("wealth", {"type": "Monarcy"})
    kb.add({"people": 7, "type": "Kingdom"}, id="new")
    assert set(kb.prolog("isa(new, K)").K) == {"Kingdom", "Monarchy"}


def test_a_new_case_of_a_table_may_name_a_class_of_its_ontology(saved):
    table = saved(
        "position,points\n" + "".join(f"{'CG'[n % 2]},{n % 2 * 10 + n % 3 + 1}\n" for n in range(12)), "t.csv"
    )
    axioms = """@prefix data: <https://w3id.org/likewise/data#> .
    data:Centre owl:equivalentClass [ owl:onProperty data:position ; owl:hasValue "C" ] ."""
    kb = KnowledgeBase().load(table, ontology=saved(HEAD + axioms, "o.ttl"))
    assert kb.estimate("points", {"type": "Centre"}).target["position"] == "C"


def test_kept_rules_that_no_longer_fit_stop_only_estimates_of_their_own_library(saved):
    kb = KnowledgeBase().load(saved(HEAD + players() + ":p0 :height 2 .", "players.ttl"))
    kb.load(saved("area,rent\n" + "".join(f"{n},{n * 9}\n" for n in range(1, 9)), "flats.csv"), library="flats")
    text = """value(C, reach, R) :- value(C, height, H), value(C, minutes, M), R is H * M.
    exclude(brief, _, A) :- value(A, minutes, M), M < 11."""
    kb.keep_rules(saved(text, "kept.pl")).update("DELETE WHERE { ?c :height ?h }")
    with pytest.raises(LikewiseError, match=r"no attribute height.*likewise rules FOLDER --remove kept\.pl"):
        kb.estimate("points", case="p1")
    assert kb.estimate("rent", {"area": 4}).value == pytest.approx(36, rel=0.1)
    kb.correct("p1", {"points": 6})
    assert kb.query("ASK { :p1 :points ?p FILTER(?p = 6) }")
    kb.update("INSERT DATA { :p1 :height 3 }")
    assert kb.prolog("value(p1, reach, R)").R.tolist() == [36]
