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
    kb = ruled("exclude(far, _, Analog) :- \\+ value(Analog, town, 'SÃO PAULO').")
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
    assert reaches[0] == pytest.approx(np.hypot(*reaches[1:]))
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
        ("exclude(a, _, A) :- value(A, town, T), T > 3.", "line 1: this rule raised"),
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
