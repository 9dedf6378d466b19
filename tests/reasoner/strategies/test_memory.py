import json
from math import exp, log

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from likewise import LikewiseError, Memory
from likewise.reasoner.strategies.blending import Average, Compromise, Linear, Pairs, Points, Ratio, Vote, geometric

SIZES = ["tiny", "small", "medium", "large", "x-large"]


def filled(chunks, **parameters):
    memory = Memory(**{"noise": 0} | parameters)
    for chunk in chunks:
        memory.learn(chunk)
    memory.advance()
    return memory


def test_pyactups_cases(shared):
    def similarity(kind, range=None, pairs=(), default=0, weight=None):
        stated = Pairs({(one, other): value for one, other, value in pairs}, default)
        return Linear(range) if kind == "linear" else Ratio() if kind == "ratio" else stated

    cases = json.loads((shared / "methods/blending_cases.json").read_text())["cases"]
    assert len(cases) == 32
    for case in cases:
        memory = Memory(
            **{name: case[name] for name in ("now", "decay", "optimized_learning", "mismatch", "temperature")},
            noise=0,
            cutoff=case["threshold"],
            similarities={slot: similarity(**each) for slot, each in case["similarity"].items()},
            weights={slot: each["weight"] for slot, each in case["similarity"].items()},
        )
        for instance in case["instances"]:
            for time in instance["times"]:
                memory.learn(instance["slots"], time)
        recall, expected = memory.request(case["outcome"], case["probe"]), case["expected"]
        assert recall.value == pytest.approx(expected["value"], abs=1e-9), case["name"]
        for ours, theirs in (("base", "base_levels"), ("activation", "activations"), ("probability", "probabilities")):
            found = {
                at: value for at, value in recall.candidates.get(ours, {}).items() if value or ours != "probability"
            }
            wanted = {at: value for at, value in enumerate(expected[theirs]) if value is not None}
            assert found == pytest.approx(wanted, abs=1e-9), case["name"]


def published(**parameters):
    """The example trace of ACT-R 7's blending module."""

    def alike(one, other):
        return 1 - (0, 0.1, 0.3, 0.6, 0.9)[abs(SIZES.index(one) - SIZES.index(other))]

    parameters = {"kinds": {"size": Compromise(SIZES)}, "similarities": {"size": alike}} | parameters
    memory = Memory(decay=None, noise=0, temperature=0.25 * 2**0.5, **parameters)
    for number, size, base in ((1, "large", 2.5325232), (2, "x-large", 3.763482), (3, "tiny", 4.3433366)):
        memory.learn({"number": number, "size": size}, base=base)
    return memory


def test_the_published_trace():
    recall = published().request(["number", "size"])
    assert recall.values == {"number": pytest.approx(2.82841, abs=1e-5), "size": "small"}
    assert recall.candidates.probability.tolist() == pytest.approx([0.004972, 0.161647, 0.833381], abs=1e-6)
    assert list(recall.errors["size"].values()) == pytest.approx(
        [0.132724, 0.066974, 0.089602, 0.301634, 0.675089], abs=1e-6
    )
    assert recall.latency == pytest.approx(exp(-4.887694), rel=1e-5)
    assert "size = small: error 0.066974" in recall.trace()
    assert recall.trace().endswith("size = small, with activation 4.887694.")
    assert published(kinds={"number": Average(geometric)}).request("number").value == pytest.approx(2.794374, abs=1e-6)


@pytest.mark.parametrize(("formula", "activation"), [("M1", 4.630994), ("M2", 4.557203), ("M3", 1.504080)])
def test_each_formula_for_the_blends_activation(formula, activation):
    assert published(formula=formula).request("size").activation == pytest.approx(activation, abs=2e-6)
    assert not published(formula=formula, threshold=activation + 0.001).request("size")


def test_the_two_thresholds_differ():
    assert published(threshold=4.5).request("number").value == pytest.approx(2.82841, abs=1e-5)
    assert published(cutoff=4).request("number").value == 3
    failure = published(cutoff=4.5).request("number")
    assert (failure.value, failure.latency) == (None, pytest.approx(exp(-4.5)))


def test_the_kinds_of_slot_value():
    chunks = [
        {"at": 1, "size": "tiny", "n": 1},
        {"at": 2, "size": "x-large", "n": 100},
        {"at": 3, "size": "x-large", "n": 100},
    ]

    def blend(slot, kind=None, **parameters):
        return filled(chunks, kinds={slot: kind} if kind else {}, **parameters).request(slot).value

    assert blend("size") == "x-large"
    assert blend("size", Points(SIZES)) == "large"
    assert blend("size", Points(dict(zip(SIZES, (1, 10, 100, 1000, 2000), strict=True)), ratio=True)) == "medium"
    between = Pairs({("medium", "tiny"): 0.6, ("x-large", "medium"): 0.6})
    assert blend("size", similarities={"size": between}) == "medium"
    assert blend("n") == pytest.approx(67)
    assert blend("n", Vote()) == 100
    assert (blend("n", Points([1, 20, 100])), blend("n", Points([1, 20, 100], ratio=True))) == (100, 20)
    assert blend("n", Average(lambda weights, values: values.min())) == 1


def test_activation_spreads_from_the_goal_by_fan():
    chunks = [{"who": "ada", "where": "park", "n": 1}, {"who": "ada", "where": "bank", "n": 2}, {"who": "bo", "n": 3}]
    found = filled(chunks, spreading=1).request("n", goal=["ada", "park"]).candidates.spreading
    assert found.tolist() == pytest.approx([(2 - log(3)) / 2 + (2 - log(2)) / 2, (2 - log(3)) / 2, 0])


@pytest.mark.parametrize(
    ("noise", "calculated", "chart"),
    [
        (0.25, [1.15, 1.47, 2.19, 3.41, 5.00], [1.1, 1.5, 2.45, 3.7, 5.1]),
        (0.5, [2.19, 2.74, 3.41, 4.18, 5.00], [2.0, 2.4, 3.1, 4.0, 5.0]),
        (0.707, [2.85, 3.32, 3.85, 4.42, 5.00], [2.8, 3.15, 3.65, 4.3, 5.0]),
    ],
)
def test_rating_loudness(noise, calculated, chart):
    memory = filled(
        [{"sound": 1, "rating": 1}, {"sound": 9, "rating": 9}],
        noise=noise,
        mismatch=10,
        threshold=-10,
        similarities={"sound": Linear(45)},
        kinds={"rating": Points(range(1, 10))},
    )
    means = [np.mean(memory.simulate("rating", {"sound": sound}, trials=100_000)) for sound in range(1, 6)]
    assert means == pytest.approx(calculated, abs=0.05)
    assert means == pytest.approx(chart, abs=0.4)


@pytest.mark.parametrize(("mode", "shares"), [("off", [0.48, 0.23, 0.80, 1]), ("on failure", [0, 0.23, 0.92, 0.62])])
def test_guessing_six_times_nine(mode, shares):
    alike, rounded = {"a": Ratio(), "b": Ratio()}, {"product": Points(range(1, 82))}
    memory = Memory(decay=None, mismatch=3, threshold=-1.75, mode=mode, similarities=alike, kinds=rounded)
    facts = [{"a": a, "b": b, "product": a * b} for a in range(1, 10) for b in range(1, 10)]
    for fact in facts:
        memory.learn(fact, base=-0.5 * log(fact["product"]))
    answers = np.array(memory.simulate("product", {"a": 6, "b": 9}, trials=20_000), float)
    wrong = answers[~np.isnan(answers) & (answers != 54)]
    found = np.isnan(answers), answers == 54, wrong < 54, np.isin(wrong, [fact["product"] for fact in facts])
    assert [each.mean() for each in found] == pytest.approx(shares, abs=0.02)


def test_observers_see_each_stage_and_change_nothing():
    seen = []

    def meddle(stage):
        seen.append(repr(stage) if isinstance(stage, dict | list) else bool(stage))
        if isinstance(stage, dict | list):
            stage.clear()

    memory = filled([{"x": 1, "y": 5}, {"x": 2, "y": 7}], on_request=meddle, on_candidates=meddle, on_result=meddle)
    assert (memory.request("y", {"x": 2}).value, memory.request("y", {"x": 3}).value) == (7, None)
    assert seen == ["{'x': 2}", "[{'x': 2, 'y': 7}]", True, "{'x': 3}", "[]", False]


@pytest.mark.parametrize(("credit", "uses"), [("none", [1, 3]), ("best", [1, 4]), ("shares", [1.25, 3.75])])
def test_what_a_blend_strengthens(credit, uses):
    memory = filled([{"y": 1}, {"y": 2}, {"y": 2.0}, {"y": 2, "z": None}], decay=0, credit=credit)
    memory.request("y")
    memory.advance()
    assert np.exp(memory.request("y").candidates.base).tolist() == pytest.approx(uses)


@given(st.lists(st.tuples(st.integers(0, 9), st.integers(1, 1000)), min_size=1, max_size=8), st.integers(-20, 30))
def test_a_blend_never_extrapolates_and_disagreement_only_lowers_its_activation(pairs, probe):
    memory = filled([{"x": x, "y": y} for x, y in pairs], mismatch=3, similarities={"x": Linear(9), "y": Ratio()})
    found = []
    for memory.formula in ("M2", "M1", "M0"):
        found.append(memory.request("y", {"x": probe}))
    assert min(y for _, y in pairs) - 1e-9 <= found[0].value <= max(y for _, y in pairs) + 1e-9
    assert (np.diff([each.activation for each in found]) >= -1e-12).all()


@pytest.mark.parametrize(
    ("parameters", "message"),
    [
        ({"temperature": 0.001}, "temperature"),
        ({"noise": -1}, "noise"),
        ({"mode": "of"}, 'Did you mean "off"'),
        ({"decay": 1, "optimized_learning": True}, "decay below 1"),
        ({"mismatch": 1, "similarities": {"x": lambda one, other: -0.5}}, "from 0 to 1"),
        ({"mismatch": 1, "similarities": {"x": Ratio()}}, "positive number"),
        ({"formula": "M2"}, "needs a similarity"),
        ({"kinds": {"y": Points(SIZES)}}, "scale"),
    ],
)
def test_bad_parameters_are_named(parameters, message):
    with pytest.raises(LikewiseError, match=message):
        filled([{"x": 0, "y": 5}, {"x": 2, "y": 7}], **parameters).request("y", {"x": 2})


def test_a_request_needs_time_to_have_passed():
    memory = Memory()
    memory.learn({"y": 1})
    with pytest.raises(LikewiseError, match="advance"):
        memory.request("y")
