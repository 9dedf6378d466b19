import numpy as np
import pandas as pd
import pytest

from likewise import KnowledgeBase, LikewiseError

TARGET = {"area": 140, "town": "Ames", "age": 20}
SAME_TOWN = "exclude('same town', Target, Analog) :- value(Target, town, T), \\+ value(Analog, town, T)."


@pytest.fixture
def ruled(saved, sales):
    return lambda rules, frame=sales: KnowledgeBase().load(frame, id="sale").use_rules(saved(rules, "rules.pl"))


def test_a_rule_excludes_analogs_and_is_named(ruled, sales):
    kb = ruled("exclude(far, Target, Analog) :- value(Target, town, ames), \\+ value(Analog, town, 'SÃO PAULO').")
    result, towns = kb.estimate("price", TARGET, analogs=20), sales.set_index("sale").town
    assert [towns[analog.case] for analog in result.analogs] == ["São Paulo"] * 20
    assert result.value == pytest.approx(140 * 1500 * 0.995**20, rel=0.06)
    assert "Rules applied: far." in result.explain()
    assert kb.why_not(result, towns[towns == "Boone"].index[0]).endswith('was not used: the rule "far" excludes it.')


def test_dates_in_rules_are_years(ruled, sales):
    sales = sales.assign(sold=pd.date_range("2015-01-01", periods=120, freq="MS"))
    rule = (
        "exclude('sold within 18 months', T, A) :- value(T, sold, Now), value(A, sold, Then), (Now - Then) * 12 > 18.5."
    )
    analogs = ruled(rule, sales).estimate("price", TARGET | {"sold": "2025-01-01"}, analogs=30).analogs
    assert {analog.case for analog in analogs} == set(sales.sale[-18:])


@pytest.mark.parametrize("shift", [0, -200_000])
def test_a_rule_fixes_an_adjustment(ruled, sales, shift, recomputes):
    sales = sales.assign(garage=np.arange(120) % 3 == 0, price=sales.price + shift)
    kb = ruled("adjust('a garage adds 8,000', price, garage, yes, 8000).", sales)
    having, lacking = (kb.estimate("price", TARGET | {"garage": garage}).to_dict() for garage in ("yes", "no"))
    amounts = {
        (each["from"], each["amount"], each["rule"])
        for analog in having["analogs"]
        for each in analog["adjustments"]
        if "garage" in each["attribute"]
    }
    assert amounts == {("no", 8000, "a garage adds 8,000")}
    assert having["value"] - lacking["value"] == pytest.approx(8000, abs=2500)
    recomputes(having)


@pytest.mark.parametrize(
    ("rule", "value"),
    [
        ("at_most(cap, price, _, 150000).", 150_000),
        ("at_most(cap, price, _, 0).", 0),
        ("at_least(cap, price, T, 2000 * A) :- value(T, area, A).", 280_000),
    ],
)
def test_a_rule_bounds_the_result(ruled, rule, value, recomputes):
    result = ruled(rule).estimate("price", TARGET)
    assert (result.low, result.value, result.high, result.rules) == (value, value, value, ("cap",))
    recomputes(result.to_dict())


def test_a_formula_carries_its_parts_uncertainty(ruled, sales, recomputes):
    kb = ruled(
        "derive('area times rate', cost, area * rate).",
        sales.assign(rate=sales.price / sales.area).drop(columns="price"),
    )
    result, rate = kb.estimate("cost", TARGET), kb.estimate("rate", TARGET)
    assert [result.low, result.value, result.high] == pytest.approx(
        [140 * each for each in (rate.low, rate.value, rate.high)]
    )
    assert "rate is estimated" in result.explain()
    both = kb.estimate("cost", {"town": "Ames"})
    reaches = [np.log(each.high / each.value) for each in (both, *both.parts.values())]
    assert max(reaches[1:]) < reaches[0] < sum(reaches[1:])
    assert kb.estimate("cost", case="S1").value == pytest.approx(sales.price[1])
    for each in (result, both, kb.estimate("cost", {"area": 2, "rate": 3})):
        recomputes(each.to_dict())


@pytest.mark.parametrize(
    ("rules", "message"),
    [
        ("% fine\n\nexclude(a, _, A) :- value(A town).", "line 3: syntax error"),
        ("exclude(a, _, _) :- shell(ls).", "line 1: shell/1 is not defined here"),
        ("exclude(a, _, _) :- G = halt, G.", "line 1: a goal must be written out"),
        ("exclude(a, _, _) :- findall(_, assertz(x), _).", "assertz/1"),
        ("exclude(a, _, _) :- system:halt.", ":/2 is not defined"),
        (":- halt.", "no directives"),
        ("exclude(_, A) :- value(A, town, ames).", "exclude takes 3 arguments"),
        ("exlude(a, _, _) :- true, true.", "nothing uses exlude/3"),
        ("\nexclude(a, _, A) :- value(A, twon, ames).", "line 2: there is no attribute twon"),
        ("exclude(a, _, A) :- value(A, town, T), T > 3.", "line 1: this rule takes .* for a number"),
        ("loop :- loop.\nexclude(a, _, _) :- loop.", "line 2: this rule does not end"),
        ("exclude(a, _, _) :- between(1, inf, _), fail.", "does not end"),
        ("at_most(a, price, _, 1). at_least(b, price, _, 2).", "no possible value"),
        ("at_most(a, price, _, lots).", "gives no number"),
    ],
)
def test_a_bad_rule_is_refused_and_the_next_estimate_works(ruled, rules, message):
    with pytest.raises(LikewiseError, match=rf"rules\.pl.*{message}"):
        ruled(rules).estimate("price", TARGET)
    assert ruled(SAME_TOWN).estimate("price", TARGET).rules == ("same town",)


def test_a_circular_formula_is_refused(ruled):
    with pytest.raises(LikewiseError, match="from itself"):
        ruled("derive(a, price, area * 2). derive(b, area, price / 2).").estimate("price", {"age": 3})


def test_rules_see_no_hidden_value_and_no_other_knowledge_base(ruled, sales):
    peeking = ruled("at_most(peek, price, T, 0) :- value(T, price, _).")
    ruled(SAME_TOWN).estimate("price", TARGET)
    assert (
        peeking.estimate("price", case="S1").to_dict()
        == KnowledgeBase().load(sales, id="sale").estimate("price", case="S1").to_dict()
    )


def test_fill_follows_the_rules(ruled, sales):
    kb = ruled("at_most(cap, price, _, 5).", sales.assign(price=sales.price.mask(sales.index < 2)))
    assert kb.fill("price").value.tolist() == [5, 5]


def test_analogs_can_be_pinned_and_dropped(sales, recomputes):
    kb = KnowledgeBase().load(sales, id="sale")
    best, far = kb.estimate("price", TARGET).analogs[0].case, sales.sale[sales.area.idxmax()]
    result = kb.estimate("price", TARGET, analogs=3, pin=[far], drop=[best])
    assert [analog.case for analog in result.analogs].count(best) == 0
    assert (result.analogs[0].case, result.analogs[0].weight, len(result.analogs)) == (
        far,
        pytest.approx(result.analogs[1].weight),
        3,
    )
    assert kb.why_not(result, best).endswith("it was dropped.")
    assert "was used, with a weight of" in kb.why_not(result, far)
    recomputes(result.to_dict())
    with pytest.raises(LikewiseError, match="cannot be pinned: it is the target itself"):
        kb.estimate("price", case="S1", pin="S1")


def test_why_not_names_the_differences(likewise, saved, sales):
    sales.loc[5, "price"] = np.nan
    far, given = sales.sale[sales.area.idxmax()], [f"--given={name}={value}" for name, value in TARGET.items()]
    answers = likewise(
        "estimate",
        saved(sales),
        "--id",
        "sale",
        "--quantity",
        "price",
        *given,
        "--why-not",
        far,
        "--why-not",
        "S5",
        "--json",
    ).json()["why_not"]
    assert f"6 others are closer. It differs most in area ({sales.area.max()} against 140;" in answers[0]
    assert answers[1] == "S5 was not used: its price is unknown."


def test_rules_and_pins_apply_to_parts(saved):
    kb = (
        KnowledgeBase()
        .load("examples/journeys.jsonl", id="trip")
        .use_rules(saved("exclude(flights, _, A) :- \\+ value(A, mode, flight).", "r.pl"))
    )
    result = kb.estimate("fare", case="t12", pin="t2/legs/1")
    assert result.analogs[0].case == "t2/legs/1"
    assert {kb.library.column("mode").cell(kb.library.row(analog.case)) for analog in result.analogs[1:]} == {"flight"}


@pytest.fixture
def deals(sales):
    forced = sales.index % 3 == 0
    towns = sales.town.replace({"Boone": "Gießen", "São Paulo": "Évry"})
    deal, garage = np.where(forced, "foreclosure", "market"), np.where(sales.index % 2, "yes", "no")
    return sales.assign(town=towns, deal=deal, garage=garage, price=sales.price * np.where(forced, 0.6, 1))


@pytest.mark.parametrize(
    "rule",
    [
        "exclude(market, _, A) :- value(A, deal, foreclosure).",
        "exclude(market, Target, A) :- unfit(Target, A).\nunfit(_, A) :- value(A, 'Deal', D), D \\== 'Market'.",
    ],
)
def test_a_rule_that_ignores_the_target_gives_the_result_of_deleting_those_cases(ruled, deals, rule):
    kb, deleted = ruled(rule, deals), KnowledgeBase().load(deals[deals.deal == "market"], id="sale")
    for asked in ({"given": TARGET}, {"case": "S1"}, {"given": TARGET, "strategy": "blending"}):
        ours, theirs = (each.estimate("price", **asked) for each in (kb, deleted))
        assert (ours.value, ours.low, ours.high, ours.rules) == (theirs.value, theirs.low, theirs.high, ("market",))
    assert kb.evaluate("price").to_dict() == deleted.evaluate("price").to_dict()
    assert kb.audit("price").equals(deleted.audit("price"))
    assert kb.why_not(kb.estimate("price", TARGET), "S0").endswith('the rule "market" excludes it.')


@pytest.mark.parametrize(
    ("rules", "message"),
    [
        ("atmost(cap, price, _, 5).", r"line 1: nothing uses atmost/4\. Did you mean at_most\?"),
        ("\nat_most(cap, prise, _, 5).", r"line 2: there is no quantity prise\. Did you mean price\?"),
        ("exclude(a, _, A) :- quantity(prize), value(A, age, 3).", "there is no quantity prize"),
        ("at_most(cap, town, _, 5).", "town is not a quantity"),
        ("adjust(g, price, garaje, yes, 5).", r"there is no attribute garaje\. Did you mean garage\?"),
        ("exclude(a, _, A) :- value(A, deal, forclosure).", r"no case has deal forclosure\. Did you mean foreclosure"),
        ("exclude(a, _, A) :- value(A, deal, D), member(D, [markit]).", "no case has deal markit"),
        ("exclude(a, _, A) :- value(A, age, old).", "age is never old"),
        ("exclude(a, _, A) :- value(A, age, S), S < 2022-01-01.", "would be taken as arithmetic"),
        ("adjust(a, price, garage, yes, 1).\nadjust(b, price, garage, yes, 2).", "line 2: the rules a and b both say"),
        ("exclude(a, _, 'S1').", "must be a variable"),
        ("exclude(a, _, Analog) :- value(Analg, deal, market).", "take a case first"),
        ("exclude(a, _, A) :- value(A, age, _).", "the rules leave 0"),
    ],
)
def test_a_rule_that_could_not_do_what_it_says_is_refused(ruled, deals, rules, message):
    with pytest.raises(LikewiseError, match=message):
        ruled(rules, deals).estimate("price", TARGET)


@pytest.mark.parametrize(
    ("rules", "warning"),
    [
        ("exclude(same, T, A) :- value(T, deal, D), \\+ value(A, deal, D).", 'rule "same" needs the target\'s deal'),
        ("at_most(cap, price, T, 9) :- has(T).\nhas(C) :- value(C, garage, no).", "needs the target's garage"),
        ("exclude(a, _, A) :- value(A, deal, auction).", 'No case has deal "auction", which line 1'),
        ("adjust(a, price, garage, yes, 8000).", 'rule "a" needs the target\'s garage'),
        ("at_most(cap, price, _, 9).", 'The known cases contradict the rule "cap"'),
        ("derive(rate, price, area * 2).", 'the rule "rate" is taken as exact'),
        ("exclude(a, _, A) :- name_of(A, s999).", 'There is no case "s999"'),
        ("derive(a, prices, area * 2).", 'The rules derive "prices", and not price'),
    ],
)
def test_a_rule_that_may_be_idle_comes_with_a_warning(ruled, deals, rules, warning):
    assert warning in " ".join(ruled(rules, deals).estimate("price", TARGET).warnings)


@pytest.mark.parametrize("written", ["'Gießen'", "'GIESSEN'", "'Évry'", "évry", "'E\u0301VRY'"])
def test_text_in_rules_is_folded_as_that_of_cases_is(ruled, deals, written):
    result = ruled(f"exclude(a, _, A) :- \\+ value(A, town, {written}).", deals).estimate("price", {"area": 99})
    assert len({deals.set_index("sale").town[analog.case] for analog in result.analogs}) == 1


@pytest.mark.parametrize(("written", "cells"), [("true", ["no", "yes"]), ("yes", [0, 1]), ("1", ["N", "Y"])])
def test_yes_may_be_written_as_true_or_one(ruled, sales, written, cells):
    kb = ruled(f"adjust(g, price, garage, {written}, 8000).", sales.assign(garage=np.tile(cells, 60)))
    analogs = kb.estimate("price", TARGET | {"garage": cells[1]}, analogs=20).analogs
    assert {each.amount for analog in analogs for each in analog.adjustments if each.rule} == {8000}


@pytest.mark.parametrize("body", ["value(A, town, évry)", "value(T, town, Own), \\+ value(A, town, Own)"])
def test_a_pin_that_overrides_a_rule_says_so(ruled, deals, body):
    pin = deals.sale[deals.town == "Évry"].iloc[0]
    result = ruled(f"exclude(near, T, A) :- {body}.", deals).estimate("price", TARGET, pin=pin)
    assert result.analogs[0].case == pin
    assert f'The pin of {pin} overrode the rule "near", which excludes it.' in result.warnings


def test_ranges_hold_under_a_rule_that_leaves_worse_analogs(ruled):
    generator = np.random.default_rng(0)
    frame = pd.DataFrame({"x": generator.uniform(0, 9, 260), "y": generator.uniform(0, 9, 260)}).rename_axis("sale")
    frame = frame.assign(price=50 + 9 * np.sin(frame.x + frame.y) + generator.normal(0, 0.3, 260)).reset_index()
    kb = ruled("exclude(apart, T, A) :- value(T, x, X), value(A, x, Y), abs(X - Y) < 1.5.", frame)
    found = kb.evaluate("price", folds=3)
    assert found.mae > 1.5 * kb.use_rules(None).evaluate("price", folds=3).mae
    assert 0.85 <= found.coverage <= 0.98
    # Nor are they wider than they need be: the prices span 18, and each miss adds twenty times its size.
    assert found.interval_score < 25


def test_evaluate_audit_and_query_take_rules(likewise, saved, sales):
    source, rules = saved(sales[:30]), ("--rules", saved("at_most(cap, price, _, 5).", "rules.pl"))
    found = likewise("evaluate", source, "--quantity", "price", "--json", *rules).json()
    assert found["mae"] == pytest.approx(sales.price[:30].mean() - 5)
    assert {each["value"] for each in likewise("audit", source, "--quantity", "price", "--json", *rules).json()} == {5}
    asked = 'SELECT (lw:estimate(data:3, "price") AS ?price) {}'
    assert likewise("query", source, asked, "--format", "json", *rules).json() == [{"price": 5}]


def test_why_not_blames_the_right_case_after_another_is_removed(sales):
    kb = KnowledgeBase().load(sales, id="sale")
    result = kb.estimate("price", TARGET, drop="S50")
    kb.remove("S2")
    assert [kb.why_not(result, case).endswith("it was dropped.") for case in ("S49", "S50", "S51")] == [
        False,
        True,
        False,
    ]


def test_a_rule_on_wholes_that_reads_an_attribute_of_parts_is_refused(saved):
    trips = "".join(f'{{"cost": {n}, "legs": [{{"mode": "bus"}}, {{"mode": "ship"}}]}}\n' for n in range(5))
    kb = KnowledgeBase().load(saved(trips, "trips.jsonl"))
    with pytest.raises(LikewiseError, match="only parts have mode, but cost is a quantity of whole cases"):
        kb.use_rules(saved("exclude(wet, _, A) :- value(A, mode, ship).", "r.pl")).estimate("cost", case=1)


def test_rules_meet_what_an_ontology_states(saved):
    stated = "@prefix lw: <https://w3id.org/likewise#> . <urn:x#model> lw:determines <urn:x#price> ."
    cars = pd.DataFrame(
        {"model": list("aaabb"), "dealer": ["yes", "no", "no", "no", "no"], "price": [12, 10, 10, 5, 5]}
    )
    kb = KnowledgeBase().load(cars).load(saved(stated + " <urn:x#price> lw:maximum 50 .", "stated.ttl"))
    kb.use_rules(saved("adjust(markup, price, dealer, yes, 2).", "r.pl"))
    result = kb.estimate("price", {"model": "a", "dealer": "no"})
    assert (result.low, result.value, result.high, result.rules) == (10, 10, 10, ("markup",))
    with pytest.raises(LikewiseError, match="make price 60, beyond its stated limit of 50"):
        kb.use_rules(saved("at_least(floor, price, _, 60).", "r.pl")).estimate("price", {"model": "a"})


@pytest.mark.parametrize("filters", [{}, {"same": "town"}])
def test_a_rule_may_leave_the_unit_out_of_a_name(ruled, sales, filters):
    frame = sales.rename(columns={"price": "price ($)", "age": "age (years)"})
    rules = "at_most(cap, {0}, _, 5000).\nexclude(old, _, A) :- value(A, {1}, Age), Age > 15."
    short, full = (
        ruled(rules.format(*names), frame).estimate("price", TARGET, **filters)
        for names in (("price", "age"), ("'price ($)'", "'age (years)'"))
    )
    assert short.value == 5000
    assert [each.case for each in short.analogs] == [each.case for each in full.analogs]
    assert sales.set_index("sale").age[[each.case for each in short.analogs]].max() <= 15
