import json
import random
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from likewise import KnowledgeBase, LikewiseError

EXAMPLES = Path(__file__).parents[2] / "examples"
CYCL = """
(isa JasonKidd (HighValueContextualizedFn assists BasketballPlayers))
(genls PointGuard BasketballPlayers) (qprop rebounds height) (qprop- assists height BasketballPlayers)
(height JasonKidd 0.1234567890123) (salary JasonKidd 123456789.123) (number JasonKidd 5)
(nickname JasonKidd "J \\"Kidd\\" (\\\\) 基德") (retired JasonKidd)
(born JasonKidd (TypedLiteralFn "1973-03-23" <http://www.w3.org/2001/XMLSchema#date>))
(in-microtheory Game1)
(cause (and (greater (height a) (height b)) (guards a b)) (implies (shoots b) (blocked b 2.5)))
"""


def machines(hidden=None):
    """Chains of three like parts. A part's cost depends only on its place in the chain."""
    generator, lines = random.Random(0), ["@prefix : <http://example.org/> ."]
    for machine in range(14):
        parts = (
            generator.sample([f":m{machine}{letter}" for letter in "abc"], 3) if machine else [":m0a", ":m0b", ":m0c"]
        )
        lines.append(
            f":m{machine} :part {', '.join(parts)} . {parts[0]} :feeds {parts[1]} . {parts[1]} :feeds {parts[2]} ."
        )
        for part, cost in zip(parts, (100, 900, 400), strict=True):
            lines.append(f"{part} :mass {generator.uniform(1, 9):.2f} .")
            noisy = cost * generator.uniform(0.97, 1.03)
            if part != ":m0b" or hidden:
                lines.append(f"{part} :cost {hidden if part == ':m0b' else noisy:.1f} .")
    return "\n".join(lines)


def test_a_part_is_estimated_from_the_part_that_it_maps_to(saved, recomputes):
    kb = KnowledgeBase().load(saved(machines(), "machines.ttl"))
    result = kb.estimate("cost", case="m0")
    named = result.analogs
    assert result.case == "http://example.org/m0b"
    assert result.value == pytest.approx(900, rel=0.04)
    assert [analog.value for analog in named] == pytest.approx([900] * 6, rel=0.04)
    assert all(analog.case.startswith(analog.within) for analog in named)
    assert "(feeds" in named[0].reasons[0]
    assert kb.fill("cost").values.tolist() == [[result.case, result.value, result.low, result.high]]
    recomputes(result.to_dict())


def test_a_parts_hidden_value_changes_nothing(saved):
    results = [
        KnowledgeBase().load(saved(machines(hidden), "m.ttl")).estimate("cost", case="m0b").to_dict()
        for hidden in (None, 5, 1e7)
    ]
    assert results[0] == results[1] == results[2]


def test_nested_json_has_parts():
    kb = KnowledgeBase().load(EXAMPLES / "journeys.jsonl", id="trip")
    assert (kb.describe()["cases"], kb.describe()["parts"]) == (12, 36)
    result = kb.estimate("fare", case="t12")
    assert result.value == pytest.approx(60 + 0.11 * 1690, rel=0.1)
    assert all(analog.case.endswith("/legs/2") for analog in result.analogs)
    with pytest.raises(LikewiseError, match="t1/legs/1, t1/legs/2"):
        kb.estimate("fare", case="t1")


def test_a_whole_is_adjusted_for_its_parts(saved):
    generator = random.Random(0)
    trips = [{"legs": [{"km": generator.randint(50, 900)} for _ in range(generator.randint(1, 4))]} for _ in range(40)]
    trips = [trip | {"cost": sum(20 + 0.2 * leg["km"] for leg in trip["legs"])} for trip in trips]
    result = KnowledgeBase().load(saved(json.dumps({"trips": trips}), "trips.json")).estimate("cost", case=3)
    assert result.value == pytest.approx(trips[2]["cost"], rel=0.05)


def test_shared_structure_moves_the_ranking(saved):
    def case(name, cost, first, second):
        return f"(size {name} 5) {f'(cost {name} {cost})' * bool(cost)} (cause ({first} {name} x) ({second} {name} x))"

    def best(first, second):
        text = [
            case("new", None, first, second),
            case("a", 10, "leaks", "rusts"),
            case("b", 20, "rusts", "leaks"),
            case("c", 30, "hums", "heats"),
        ]
        return KnowledgeBase().load(saved("\n".join(text), "cases.cycl")).estimate("cost", case="new").analogs[0]

    assert (best("leaks", "rusts").case, best("rusts", "leaks").case) == ("a", "b")
    assert best("leaks", "rusts").similarity == pytest.approx(1)


@pytest.mark.parametrize("strategy", ["default", "paper"])
def test_qprops_pick_the_trip_to_italy_over_last_years_conference(strategy):
    kb = KnowledgeBase().load(EXAMPLES / "conference_trips.cycl")
    assert kb.estimate("cost", case="CogSciInStresa", strategy=strategy).analogs[0].case == "CogSciInChicago"
    best = kb.load(EXAMPLES / "trip_qprops.cycl").estimate("cost", case="CogSciInStresa", strategy=strategy).analogs[0]
    assert best.case == "VisitToRome"
    assert best.support > 0.7
    assert best.reasons[0].endswith("(stated)")


def test_the_papers_strategy_copies_one_analog(sales):
    result = KnowledgeBase().load(sales, id="sale").estimate("price", case="S3", strategy="paper")
    (analog,) = result.analogs
    assert (analog.weight, analog.adjustments) == (1, ())
    assert result.value == sales.set_index("sale").price[analog.case]


def test_an_analog_without_support_is_refused_with_the_reason(saved):
    text = "(qprop cost km) (km new 5) (mode new Car) (mode a Car) (cost a 9)" + "".join(
        f"(km t{n} {n}) (mode t{n} Bus) (cost t{n} {n})" for n in (3, 4, 8)
    )
    result = (
        KnowledgeBase()
        .load(saved(text + "(mode t9 Car) (km t9 9) (cost t9 9)", "trips.cycl"))
        .estimate("cost", case="new")
    )
    assert result.refused == {"a": "it is like the target in nothing that cost is stated to depend on"}


def test_mac_fac_prefers_structure_to_surface(saved):
    text = """(in-microtheory probe) (cause (hot p1 p2) (melts p1 p2)) (red p1)
        (in-microtheory analog) (cause (hot a1 a2) (melts a1 a2))
        (in-microtheory lookalike) (cause (melts l1 l2) (hot l1 l2)) (red l1)
        (in-microtheory stranger) (above s1 s2 s3)"""
    assert KnowledgeBase().load(saved(text, "cases.cycl")).similar("probe").case.tolist() == ["analog", "lookalike"]


def exported(source, path):
    KnowledgeBase().load(source).export(path)
    return path


@pytest.mark.parametrize("suffix", ["trig", "nq", "jsonld"])
def test_cycl_survives_a_round_trip_through_rdf(saved, tmp_path, suffix):
    direct = exported(saved(CYCL, "in.cycl"), tmp_path / "direct.cycl").read_text()
    assert (
        exported(exported(tmp_path / "in.cycl", tmp_path / f"out.{suffix}"), tmp_path / "out.cycl").read_text()
        == direct
    )
    lines = [line for line in direct.splitlines() if line]
    assert len(lines) == 12
    assert all(line in CYCL for line in lines)


def test_higher_order_facts_can_be_queried(saved):
    kb = KnowledgeBase().load(saved(CYCL, "in.cycl"))
    assert kb.query("ASK { [] a lw:Fact ; lw:predicate lw:cause ; rdf:_2/lw:predicate lw:implies }")
    assert kb.query("ASK { data:JasonKidd a ?class . [] lw:denotes ?class ; lw:function lw:HighValueContextualizedFn }")


def test_rdf_survives_a_round_trip_through_cycl(saved, tmp_path):
    turtle = """@prefix : <http://example.org/> . @prefix d: <https://w3id.org/likewise/data#> .
        :a :name "Köln"@de, "a\\nb" ; :size 1.50, 7, 1.2345678901234e-7 ; :open true ; :next d:17, d:isa, d:a%20b ."""
    direct = exported(saved(turtle, "in.ttl"), tmp_path / "direct.nt").read_text()
    assert exported(exported(tmp_path / "in.ttl", tmp_path / "out.cycl"), tmp_path / "out.nt").read_text() == direct


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("(a b)\n  (c (d e)", 'line 2, column 3: this "\\(" is never closed'),
        ("(a b))", "line 1, column 6"),
        ('(a\n"b)', "line 2, column 1: this string never ends"),
        ("(a ())", "line 1, column 4: an expression must begin"),
        ("(a " * 100, "nested more than 64 deep"),
    ],
)
def test_malformed_cycl_gets_its_line_and_column(saved, text, message):
    with pytest.raises(LikewiseError, match=message):
        KnowledgeBase().load(saved(text, "bad.cycl"))


TOKENS = [
    "(",
    "(",
    ")",
    ")",
    " ",
    "a",
    "b",
    "isa",
    "qprop",
    "unit",
    "1",
    "-2.5e999",
    '"',
    '"s"',
    "\\",
    ";",
    "\n",
    "<x:y>",
    "<x:{>",
    "#$",
    "é",
]
ATOMS = st.sampled_from(
    [
        "a",
        "b",
        "c",
        "isa",
        "genls",
        "qprop",
        "unit",
        "plural",
        "in-microtheory",
        "HighValueContextualizedFn",
        "1",
        "2.5",
        '"s"',
    ]
)
WELL_FORMED = st.lists(
    st.recursive(ATOMS, lambda inner: st.lists(inner, min_size=1, max_size=4).map(lambda parts: f"({' '.join(parts)})"))
)


@given(
    st.lists(st.sampled_from(TOKENS)).map("".join)
    | WELL_FORMED.map(lambda facts: " ".join(f for f in facts if f[0] == "("))
    | st.text()
)
def test_any_cycl_is_read_back_the_same_or_refused_clearly(saved, tmp_path, text):
    try:
        kb = KnowledgeBase().load(saved(text, "fuzz.cycl"))
    except LikewiseError as error:
        assert str(error).startswith(str(tmp_path / "fuzz.cycl"))  # noqa: PT017
        return
    kb.describe()
    kb.export(tmp_path / "once.cycl")
    assert exported(tmp_path / "once.cycl", tmp_path / "twice.cycl").read_text() == (tmp_path / "once.cycl").read_text()


def test_structure_alone_makes_analogs_where_the_attributes_are_noise(saved, recomputes):
    generator, lines = random.Random(0), []
    for case in range(41):
        cause, effect = (f"(hot pump{case})", f"(leaks valve{case})")[:: 1 if case % 2 else -1]
        lines += f"(in-microtheory Inc{case})", f"(cause {cause} {effect}) (crew Inc{case} {generator.randint(2, 9)})"
        lines.append(f"(hours Inc{case} {(100 if case % 2 else 10) * generator.uniform(0.95, 1.05):.1f})")
    result = KnowledgeBase().load(saved("\n".join(lines), "incidents.cycl")).estimate("hours", case="Inc7")
    recomputes(result.to_dict())
    assert result.value == pytest.approx(100, rel=0.05)
    assert result.analogs[0].reasons == ("both share the structure (cause (hot pump7) (leaks valve7))",)


def incidents(facts, costs=(10, 80), count=40):
    """Cases that take turns at having each of `facts`, among others that do not matter."""
    generator, lines = random.Random(1), []
    for case in range(count):
        idle = f"({generator.choice(['enables', 'prevents'])} (hums a#) (implies (near a# c#) (rusts c#)))"
        hours = costs[case % len(facts)] * generator.uniform(0.95, 1.05)
        text = f"(in-microtheory i#) (isa a# Dog) (isa b# Man) {facts[case % len(facts)]} {idle} (hours i# {hours:.2f})"
        lines.append(f"{text} (crew i# {generator.randint(2, 9)})".replace("#", str(case)))
    return "\n".join(lines)


@pytest.mark.parametrize(
    ("facts", "costs"),
    [
        (("(cause (hot a#) (wet b#))", "(cause (wet b#) (hot a#))"), (10, 80)),
        (("(cause (hot a#) (wet a#))", "(cause (hot a#) (wet b#))"), (10, 80)),
        (("(bites a# b#)", "(bites b# a#)"), (10, 80)),
        (("(cause (hot a#) (wet b#))", "(cause (wet b#) (hot a#))", "(cause (dry a#) (wet b#))"), (10, 30, 90)),
    ],
)
def test_the_fact_that_bears_on_the_quantity_is_the_reason(saved, facts, costs):
    kb = KnowledgeBase().load(saved(incidents(facts, costs), "incidents.cycl"))
    for case, (fact, cost) in enumerate(zip(facts, costs, strict=True)):
        result = kb.estimate("hours", case=f"i{case}")
        assert 0.85 * cost < result.low < cost < result.high < 1.15 * cost
        assert result.analogs[0].reasons == (f"both share the structure {fact.replace('#', str(case))}",)
    assert kb.evaluate("hours").mae < 3


def test_two_facts_that_share_an_entity_are_one_reason(saved):
    facts = "(feeds p# q# oil) (drives q# r# belt)", "(feeds p# q# oil) (drives p# r# belt)"
    result = KnowledgeBase().load(saved(incidents(facts), "incidents.cycl")).estimate("hours", case="i0")
    assert result.analogs[0].reasons == ("both share the structure (and (drives q0 r0 belt) (feeds p0 q0 oil))",)


def test_an_analog_with_the_other_structure_is_adjusted_for_it(saved, recomputes):
    kb = KnowledgeBase().load(saved(incidents(("(bites a# b#)", "(bites b# a#)")), "incidents.cycl"))
    result = kb.estimate("hours", case="i0", pin=["i1"])
    recomputes(result.to_dict())
    assert next(each for each in result.analogs if each.case == "i1").adjusted == pytest.approx(10, rel=0.1)


def test_structure_that_does_not_matter_is_no_reason(saved):
    text = incidents(("(cause (hot a#) (wet b#))", "(cause (wet b#) (hot a#))"), (10, 10))
    result = KnowledgeBase().load(saved(text, "incidents.cycl")).estimate("hours", case="i0")
    assert not any(analog.reasons or analog.adjustments for analog in result.analogs)


def test_a_class_of_parts_does_not_name_the_wholes(saved):
    text = "".join(f"(in-microtheory i{n}) (isa p{n} Pump) (crew i{n} {n}) (hours i{n} {5 * n})" for n in range(1, 20))
    result = KnowledgeBase().load(saved(text, "incidents.cycl")).estimate("hours", case="i2")
    assert "among all cases" in result.analogs[0].reasons[0]


def wardrobes():
    """Wardrobes hold copies of units, which hold boards. The price is that of the wood."""
    generator, rates, found = random.Random(0), {"oak": 9, "pine": 3, "teak": 30}, []

    def board():
        wood, colour = generator.choice(list(rates)), generator.choice(["red", "blue"])
        return {"wood": wood, "colour": colour, "m": generator.randint(10, 90) / 10, "n": generator.randint(1, 4)}

    for case in range(50):
        units = [{"copies": generator.randint(1, 4), "boards": [board(), board()]} for _ in range(1 + case % 3)]
        price = sum(u["copies"] * b["m"] * b["n"] * rates[b["wood"]] for u in units for b in u["boards"])
        found.append({"id": f"w{case}", "units": units, "price": round(price * generator.uniform(0.98, 1.02))})
    return found


def loaded(saved, records):
    return KnowledgeBase().load(saved("\n".join(map(json.dumps, records)), "records.jsonl"), id="id")


def test_parts_of_parts_count_and_are_the_reason(saved, recomputes):
    records = wardrobes()
    result = loaded(saved, records).estimate("price", case="w4")
    recomputes(result.to_dict())
    assert result.value == pytest.approx(records[4]["price"], rel=0.1)
    lines = {f"total m × n of {wood} boards (copies carried down)" for wood in ("oak", "pine", "teak")}
    assert set(result.analogs[0].costs) == {*lines, "structure"}
    assert "total m × n of" in result.analogs[0].reasons[0]
    assert loaded(saved, records[::-1]).estimate("price", case="w4").value == pytest.approx(result.value)


@pytest.mark.parametrize(
    ("barred", "word"), [("n", "× n"), ("wood", "teak"), ("copies", "copies"), ("boards", "boards")]
)
def test_no_total_is_made_from_what_is_never_used(saved, barred, word):
    ontology = f"@prefix : <http://example.org/> . :price <https://w3id.org/likewise#neverUses> :{barred} ."
    result = loaded(saved, wardrobes()).load(saved(ontology, "never.ttl")).estimate("price", case="w4")
    assert not any(word in name for analog in result.analogs for name in analog.costs)


def test_a_part_is_not_given_away_by_its_holders_total(saved):
    def estimate(first):
        costs = [first, *(10 + 7 * n % 23 for n in range(1, 30))]
        records = [{"id": f"b{n}", "cost": c + 1, "items": [{"kg": n % 5, "cost": c}]} for n, c in enumerate(costs)]
        return loaded(saved, records).estimate("cost", case="b0/items/1").value

    assert estimate(12) == estimate(30)


@pytest.mark.parametrize(("served", "left"), [(10, 29), (19, 37)])
def test_things_that_often_stand_alone_are_no_parts(saved, served, left):
    lines = ["@prefix : <http://example.org/> ."]
    lines += (f":farm{at} a :Farm ; :capacity {10 + at} ." for at in range(20))
    lines += (f":station{at} a :Station ; :serves :farm{at} ; :cost {5 + at} ." for at in range(served))
    kb = KnowledgeBase().load(saved("\n".join(lines), "wind.ttl"))
    kb.remove("station3")
    assert len(kb.query("SELECT ?thing { ?thing a ?class FILTER(CONTAINS(STR(?class), 'example.org')) }")) == left
