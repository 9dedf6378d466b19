import subprocess
import sys

import pandas as pd
import pytest

from likewise import KnowledgeBase, LikewiseError
from likewise.reasoner.prolog import rules

PREFIXES = """@prefix : <https://example.org/geo#> . @prefix owl: <http://www.w3.org/2002/07/owl#> .
@prefix rdfs: <http://www.w3.org/2000/01/rdf-schema#> . @prefix lw: <https://w3id.org/likewise#> ."""
GEOGRAPHY = f"""{PREFIXES}
:Sea rdfs:subClassOf :Water . :Water rdfs:subClassOf :Area . :borders a owl:SymmetricProperty .
:Peru a :Country ; :population 28 ; :borders :Chile, :Pacific ; :capital :c17 .
:Chile a :Country ; :population 17 ; :borders :Bolivia, :Pacific ; :country "CL" .
:Bolivia a :Country ; :population 9 . :Pacific a :Sea ; :depth 4000 . :c17 rdfs:label "Lima" .
:isCapitalOf owl:inverseOf :capital ."""
PLAYERS = " ".join(f"(isa p{n} Players) (height p{n} {70 + n}) (blocks p{n} {n * n})" for n in range(12))


@pytest.fixture(scope="module")
def countries():
    return KnowledgeBase().load("example:countries")


@pytest.fixture
def geography(saved):
    return KnowledgeBase().load(saved(GEOGRAPHY, "geo.ttl"))


def rows(kb, goal, **options):
    return sorted(map(tuple, kb.prolog(goal, **options).to_numpy(object).tolist()))


@pytest.mark.parametrize("value", ["oceania", "'Oceania'", '"OCEANIA"'])
def test_a_goal_gives_a_column_for_each_variable(countries, value):
    found = countries.prolog(
        f"value(C, continent, {value}), value(C, 'Life Expectancy', Years), value(C, area, _Area)."
    )
    assert found.to_dict("list") == {"C": ["Australia", "New Zealand"], "Years": [81.235, 80.204]}


@pytest.mark.parametrize(
    ("goal", "expected"),
    [
        ("value(new_zealand, continent, K)", [("oceania",)]),
        ("value(C, continent, oceania), C \\== australia", [("New Zealand",)]),
        ("value(peru, continent, K), K == 'Americas'", [("americas",)]),
        ("value(C, population, 33333216)", [("Algeria",)]),
        ("value(peru, A, americas)", [("continent",)]),
        ("findall(_C, value(_C, continent, oceania), Cs)", [(["Australia", "New Zealand"],)]),
        ("value(peru, continent, americas)", [()]),
        ("value(C, continent, oceania), sub_atom(C, _, _, _, 'Zealand')", [("New Zealand",)]),
        ("value(atlantis, continent, K)", []),
        ("rdf(peru, rdf:type, K)", [("lw:Case",)]),
    ],
)
def test_names_are_written_as_in_rules(countries, goal, expected):
    assert rows(countries, goal) == expected


def test_a_join_gives_what_pandas_does(sales):
    kb = KnowledgeBase().load(pd.concat([sales] * 3).assign(sale=range(360)), id="sale")
    pairs = sales.merge(sales, on=["town", "age"])
    goal = "value(A, town, T), value(A, age, Age), value(B, age, Age), value(B, town, T)"
    assert len(kb.prolog(goal)) == 9 * len(pairs)
    assert rows(kb, "value(17, area, A), value('17', town, _)") == [(sales.area[17],)]


def test_text_stays_text(saved):
    names = ["a'), halt, ('", 'say "x". \\', "Gießen", "null"]
    kb = KnowledgeBase().load(pd.DataFrame({"id": [f"{n}!" for n in names], "size": range(4)}), id="id")
    assert sorted(kb.prolog("value(C, size, _)").C) == sorted(f"{name}!" for name in names)


def test_the_graph_is_seen_with_what_it_entails(geography):
    assert rows(geography, "isa(pacific, K)") == [("Area",), ("Sea",), ("Water",)]
    assert rows(geography, "isa(C, country)") == [("Bolivia",), ("Chile",), ("Peru",)]
    assert rows(geography, "genls(K, area)") == [("Sea",), ("Water",)]
    assert rows(geography, "value(chile, borders, N)") == [("Bolivia",), ("Pacific",), ("Peru",)]
    assert rows(geography, "rdf(lima, isCapitalOf, C), value(C, capital, 'Lima')") == [("Peru",)]
    assert rows(geography, "rdf(C, label, lima), rdf(peru, type, country)") == [("c17",)]
    assert rows(geography, "rdf('https://example.org/geo#Sea', rdfs:subClassOf, K)") == [("Area",), ("Water",)]


def test_why_prints_the_tree(geography, capsys):
    geography.prolog("why((value(pacific, borders, peru), isa(pacific, water), \\+ value(peru, depth, _)))")
    assert capsys.readouterr().out.splitlines() == [
        "Pacific has borders Peru, by entailment (symmetric property):",
        "  Peru has borders Pacific, as stated.",
        "  borders belongs to owl:SymmetricProperty, as stated.",
        "Pacific belongs to Water, by entailment (subclass):",
        "  Pacific belongs to Sea, as stated.",
        "  Sea is a kind of Water, as stated.",
        "nothing shows that Peru has any depth.",
    ]


def test_a_name_that_several_things_share_stands_for_each(saved):
    facts = "<urn:city/Bern> a :City ; :size 1 . <urn:canton/Bern> a :Canton ; :size 8 ; :seat 'Bern' ."
    kb = KnowledgeBase().load(saved(PREFIXES + facts, "bern.ttl"))
    assert rows(kb, "isa(bern, K)") == [("Canton",), ("City",)]
    assert rows(kb, "isa(C, canton), value(C, seat, S), value(C, size, N)") == [("urn:canton/Bern", "bern", 8)]


def test_twins_are_one_case_and_a_restriction_is_put_in_words(saved, capsys):
    facts = ":GT rdfs:subClassOf [ a owl:Restriction ; owl:onProperty :power ; owl:hasValue 180 ] . :t a :GT ."
    facts += ":d a :Car ; :power 150 ; owl:sameAs :listing . :listing :price 29500 ."
    kb = KnowledgeBase().load(saved(PREFIXES + facts, "cars.ttl"))
    assert rows(kb, "isa(C, car), value(listing, power, P)") == [("d", 150)]
    assert rows(kb, "why(value(t, power, P))") == [(180,)]
    assert "GT is a kind of (all with power 180), as stated." in capsys.readouterr().out


def test_levels_and_qprops_are_those_of_the_graph(countries, capsys):
    high = countries.query("SELECT ?c { ?c a/rdfs:label 'High area among continent Africa' }")
    assert len(countries.prolog("level(C, area, africa, high)")) == len(high) > 0
    assert rows(countries, "value(algeria, continent, K), level(algeria, area, K, L)") == [("africa", "high")]
    assert ("gdp_per_capita",) in rows(countries, "qprop(life_expectancy, Influence, all)")
    countries.prolog("why(level(algeria, area, africa, _))")
    assert "Algeria has high area among africa, as CARVE learned (from " in capsys.readouterr().out


def test_stated_levels_and_qprops_keep_their_contexts(saved, capsys):
    stated = "(isa Kidd Players) (isa Kidd (HighValueContextualizedFn height Players)) (qprop- age height Players)"
    kb = KnowledgeBase().load(saved(f"{PLAYERS} {stated} (age p1 30) (qprop blocks age)", "players.cycl"))
    assert rows(kb, "level(kidd, Q, players, L)") == [("height", "high")]
    assert rows(kb, "qprop_minus(age, I, K)") == [("height", "Players")]
    assert rows(kb, "qprop(blocks, age, K)") == [("all",)]
    kb.prolog("why(level(kidd, height, players, high))")
    assert capsys.readouterr().out.startswith("Kidd has high height among Players, as stated (from ")


def test_a_level_in_a_cell_is_stated(sales, capsys):
    kb = KnowledgeBase().load(sales.assign(area=["High", *sales.area[1:]]), id="sale")
    assert rows(kb, "why(level(s0, area, all, L))") == [("high",)]
    assert "as stated (from " in capsys.readouterr().out


def test_overrides_change_the_answers_and_are_named(sales, capsys):
    kb = KnowledgeBase().load(sales, id="sale")
    kb.update("INSERT DATA { data:price lw:qprop data:area }")
    assert rows(kb, "qprop(price, area, K)") == [("all",)]
    denial = "data:no a lw:Override ; lw:quantity data:price ; lw:influence data:area ; lw:denies lw:qprop"
    kb.update(f"INSERT DATA {{ {denial} }}")
    assert rows(kb, "qprop(price, area, K)") == []
    kb.update(
        """DELETE { ?term lw:lowerBound ?cut } INSERT { ?term lw:lowerBound 290 } WHERE { ?term lw:lowerBound ?cut ;
        lw:quantity data:area ; lw:context lw:AllCases ; lw:function lw:HighValueContextualizedFn }"""
    )
    assert len(kb.prolog("why(level(C, area, all, high))")) == (sales.area >= 290).sum()
    assert ": High area among all cases begins at 290" in capsys.readouterr().out
    kb.prolog("why(estimate(s1, price, _, _))")
    assert "override no: price does not depend on area." in capsys.readouterr().out


def test_equivalent_classes_keep_both_names(saved):
    kb = KnowledgeBase().load(saved(f"{PREFIXES} :Auto owl:equivalentClass :Car . :t a :Auto ; :power 9 .", "cars.ttl"))
    assert rows(kb, "isa(t, K)") == [("Auto",), ("Car",)]


def test_nothing_is_learned_for_a_goal_that_does_not_need_it(sales, monkeypatch):
    kb = KnowledgeBase().load(sales, id="sale")
    monkeypatch.setattr("likewise.open_library.OpenLibrary.bring_up_to_date", lambda _: pytest.fail("It carved."))
    assert len(kb.prolog("value(C, town, ames)")) == (sales.town == "Ames").sum()


def test_an_estimate_is_the_one_that_python_gives(countries, capsys):
    ours = countries.estimate("life_expectancy", case="Peru")
    goal = "why(estimate(peru, life_expectancy, V, proof(range(_, Low, High), [analog(Best, _, _, _, _)|_], _)))"
    assert rows(countries, goal) == [(ours.value, ours.low, ours.high, ours.analogs[0].case)]
    printed = capsys.readouterr().out
    assert all(f"\n  {analog.case} has " in printed for analog in ours.analogs)


def test_a_goal_sees_a_change(sales):
    kb = KnowledgeBase().load(sales, id="sale")
    assert rows(kb, "value(C, town, paris)") == []
    kb.correct("S3", {"town": "Paris"})
    assert rows(kb, "value(C, town, paris)") == [("S3",)]


def test_a_goal_finds_its_library(sales):
    kb = KnowledgeBase().load(sales, id="sale", library="sales").load("example:countries")
    assert len(kb.prolog("value(C, continent, oceania)")) == 2
    assert len(kb.prolog("value(C, area, _)", library="sales")) == 120
    with pytest.raises(LikewiseError, match="several libraries"):
        kb.prolog("value(C, area, _)")


@pytest.mark.parametrize(
    ("goal", "message"),
    [
        ("shell(ls)", "shell/1 is not among"),
        ("why(findall(_, assertz(x), _))", "assertz/1 is not among"),
        ("G = halt, why(G)", "must be written out"),
        ("user:halt", ":/2 is not among"),
        ("true. halt.", "Give one goal"),
        ("value(C area)", "syntax error"),
        (" ", "Give a goal"),
        ("value(C, aera, A)", 'no attribute "aera". Did you mean "area"'),
        ("level(C, area, all, tall)", 'no level "tall"'),
        ("estimate(peru, Q, V, _)", "which quantity"),
        ("estimate(pperu, area, V, _)", 'no case "pperu"'),
        ("value(peru, continent, K), K > 1", "takes americas for a number"),
        ("between(1, inf, _), fail", "more than 0.5 s"),
    ],
)
def test_a_bad_goal_is_refused_and_the_next_works(countries, monkeypatch, goal, message):
    with monkeypatch.context() as patched, pytest.raises(LikewiseError, match=message):  # noqa: PT012
        patched.setattr(rules, "DEADLINE", 0.5 if "inf" in goal else 10)
        countries.prolog(goal)
    assert rows(countries, "X is 1 + 1") == [(2,)]


@pytest.mark.parametrize(
    "change",
    [
        "",
        "data:a data:size 9",
        "data:a data:kind 'z'",
        "data:new data:size 5",
        "data:b data:size '7'",
        "data:a data:to data:b",
    ],
)
def test_a_folder_s_table_gives_the_same_facts_read_in_place(saved, tmp_path, change):
    table = "id,size,sold,ok,zip,kind,blank,days\na,1.5,2024-01-01,true,00123,B,,>3\nb,,2024-07-02,false,00124,c,,4\n"
    with KnowledgeBase(tmp_path / "kb") as kb:
        kb.load(saved(table), id="id").update(f"INSERT DATA {{ {change} }}")
        kb.describe()
        expected = kb.prolog("value(C, A, V)")
    with KnowledgeBase(tmp_path / "kb") as kb:
        assert sorted(map(str, kb.prolog("value(C, A, V)").to_numpy())) == sorted(map(str, expected.to_numpy()))


def test_a_goal_on_a_folder_s_table_does_not_gather_its_cases(sales, saved, tmp_path, monkeypatch):
    KnowledgeBase(tmp_path / "kb").load(sales, id="sale").close()
    monkeypatch.setattr("likewise.kb.dataset.gather", lambda *_: pytest.fail("It read every value."))
    with KnowledgeBase(tmp_path / "kb") as kb:
        kb.use_rules(saved("value(C, rate, R) :- value(C, price, P), value(C, area, A), R is P / A.", "r.pl"))
        assert rows(kb, "value(s7, rate, R), value(s7, town, _)") == [(sales.price[7] / sales.area[7],)]


def test_the_command_prints_bindings(likewise):
    asked = "prolog", "example:countries", "--goal"
    assert likewise(*asked, "value(C, continent, oceania)").out == "C\nAustralia\nNew Zealand\n"
    assert likewise(*asked, "value(peru, continent, asia)").out == "false\n"
    assert likewise(*asked, "why(value(peru, continent, K))", "--json").json() == [{"K": "americas"}]


def test_the_toplevel_is_prolog_s_own_and_reads_a_pipe(saved, sales):
    mine = saved("isa(C, old) :- aged(C, 70).\naged(C, Least) :- value(C, age, A), A >= Least.", "mine.pl")
    goals = [
        "value(C, age, 0).",
        "member(X, [a, b]).\n;",
        "value(C, aera, _).",
        "aggregate_all(count, isa(_, old), Old), aggregate_all(count, aged(_, 50), Aged).",
        "assertz((dear(C) :- estimate(C, price, V, _), V > 1)).\ndear('S1'), why(value(s1, town, _)).",
        "halt(3).",
    ]
    command = [sys.executable, "-m", "likewise", "prolog", saved(sales), "--id", "sale", "--rules", mine]
    ran = subprocess.run(command, input="\n".join(goals), capture_output=True, text=True, timeout=60)
    assert all(f"C = '{case}'" in ran.stdout for case in sales.sale[sales.age == 0])
    assert f"Old = {(sales.age >= 70).sum()},\nAged = {(sales.age >= 50).sum()}." in ran.stdout
    assert f"S1 has town {sales.town[1].lower()}, as stated." in ran.stdout
    assert 'There is no attribute "aera"' in ran.stderr
    assert ran.returncode == 3
