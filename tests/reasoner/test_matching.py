import json
import os
import signal
import subprocess
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from likewise import LikewiseError, generalise, match
from likewise.reasoner.prolog.bridge import PROLOG

VOCABULARY = [
    *({"name": name, "kind": "function"} for name in ("mass", "heat", "pressure")),
    {"name": "near", "kind": "relation", "commutative": True},
    {"name": "and", "kind": "logical", "commutative": True, "nary": True},
    {"name": "partOf", "kind": "relation", "ubiquitous": True},
]
ENTITIES = st.sampled_from("abcde")
QUANTITIES = st.tuples(st.sampled_from(["mass", "heat"]), ENTITIES)
SIMPLE = st.tuples(st.sampled_from(["near", "feeds", "partOf"]), ENTITIES, ENTITIES) | st.tuples(
    st.just("greater"), QUANTITIES, QUANTITIES
)
FACTS = st.lists(
    st.recursive(SIMPLE, lambda inner: st.tuples(st.sampled_from(["cause", "and"]), inner, inner), max_leaves=4),
    max_size=10,
)


def test_it_agrees_with_sme4(shared):
    pairs = [
        json.loads(line)
        for name in ("pairs", "classic")
        for line in (shared / f"sme/{name}.jsonl").read_text().splitlines()
    ]
    misses = []
    for pair in pairs:
        found, theirs = match(pair["base"], pair["target"], pair["vocabulary"]), pair["sme4"]
        assert list(found.self_scores) == pytest.approx(theirs["self_scores"], rel=1e-4)
        low, high = theirs["score_range"]
        same = found.entities == theirs["entities"] and sorted(map(str, found.inferences)) == sorted(
            map(str, theirs["inferences"])
        )
        if found.score < low * 0.9999 or (
            pair["unique"] and pair["stable"] and not (same and found.score <= high * 1.0001)
        ):
            misses.append(pair["name"])
    assert misses == []


def test_systematic_structure_wins_and_yields_the_cause():
    base = [
        ["cause", ["greater", ["pressure", "beaker"], ["pressure", "vial"]], ["flow", "beaker", "vial", "water"]],
        ["liquid", "water"],
        ["holds", "beaker", "tap"],
    ]
    target = [
        ["greater", ["heat", "coffee"], ["heat", "ice"]],
        ["flow", "coffee", "ice", "warmth"],
        ["liquid", "coffee"],
    ]
    found = match(base, target, VOCABULARY)
    assert found.entities == {"beaker": "coffee", "vial": "ice", "water": "warmth"}
    assert found.inferences[0] == ["cause", target[0], target[1]]
    assert ["holds", "coffee", ["skolem", "tap"]] in found.inferences
    assert found.support[0] > found.support[1]
    assert found.extrapolation[0] < found.extrapolation[-1]


def test_commutative_arguments_match_in_any_order():
    base, target = [["near", "a", "b"], ["big", "a"]], [["near", "x", "y"], ["big", "y"]]
    assert match(base, target, VOCABULARY).entities == {"a": "y", "b": "x"}
    assert match(base, target, []).entities == {"a": "x", "b": "y"}


@pytest.mark.parametrize(
    ("base", "target"),
    [
        ([["partOf", "a", "b"]], [["partOf", "x", "y"]]),
        ([["mass", "a"]], [["heat", "x"]]),
        ([["r", "a"]], [["r", "x", "y"]]),
        ([], []),
    ],
)
def test_some_facts_match_nothing_by_themselves(base, target):
    found = match(base, target, VOCABULARY)
    assert (found.entities, found.score, found.inferences) == ({}, 0, [])


def test_correspondences_can_be_required_or_excluded():
    base, target = [["feeds", "a", "b"], ["big", "a"]], [["feeds", "x", "y"], ["feeds", "y", "z"], ["big", "x"]]
    assert match(base, target).entities == {"a": "x", "b": "y"}
    assert match(base, target, required={"a": "y"}).entities == {"a": "y", "b": "z"}
    assert match(base, target, excluded=[("a", "x")]).entities == {"a": "y", "b": "z"}
    assert match(base, target, required={"a": "z"}).entities["a"] == "z"
    with pytest.raises(LikewiseError, match='no target entity "w"'):
        match(base, target, required={"a": "w"})


def test_rival_mappings_are_offered():
    found = match([["feeds", "a", "b"]], [["feeds", "x", "y"], ["feeds", "y", "x"]])
    assert [each.entities for each in (found, *found.alternatives)] == [{"a": "x", "b": "y"}, {"a": "y", "b": "x"}]


@given(FACTS, FACTS, st.randoms())
def test_a_mapping_is_one_to_one_whatever_the_order_of_facts(base, target, random):
    found = match(base, target, VOCABULARY)
    assert len(set(found.entities.values())) == len(found.entities)
    for side in (0, 1):
        assert len({str(pair[side]) for pair in found.expressions}) == len(found.expressions)
    assert match(random.sample(base, len(base)), random.sample(target, len(target)), VOCABULARY) == found


@given(
    st.text(st.characters(exclude_categories=["Cs", "Cn"]))
    | st.sampled_from(['"), halt, ("', "a).\n", "\\", "true", "X", "%p", "[]"])
)
def test_any_text_stays_text_in_prolog(text):
    found = match([[text, text], ["also" + text, text]], [[text, "x"]], [])
    assert (found.entities, found.inferences) == ({text: "x"}, [["also" + text, "x"]])


def test_a_match_past_a_limit_is_refused_and_the_next_works():
    def chain(length):
        return [["next", f"e{at}", f"e{at + 1}"] for at in range(length)]

    with pytest.raises(LikewiseError, match="limit is 60,000"):
        match(chain(400), chain(400))
    with pytest.raises(LikewiseError, match=r"more than 0\.001 s"):
        match(chain(120), chain(120), seconds=0.001)
    assert match(chain(1), chain(1)).entities == {"e0": "e0", "e1": "e1"}


def test_a_killed_worker_is_replaced():
    process = PROLOG.start().process
    match([], [])
    os.kill(process.pid, signal.SIGKILL)
    process.wait()
    assert match([["r", "a"]], [["r", "b"]]).entities == {"a": "b"}


@pytest.mark.parametrize("facts", ["text", ["fact"], [[]], [[["r"], "a"]], [["r", None]]])
def test_malformed_facts_are_refused(facts):
    with pytest.raises(LikewiseError, match="base"):
        match(facts, [])


def test_seql_keeps_probabilities_and_what_entities_stood_for():
    def hunt(hunter, prey, *more):
        return [["cause", ["hungry", hunter], ["chases", hunter, prey]], *([each, hunter] for each in more)]

    cases = [
        hunt("cat", "mouse", "furry"),
        [["above", "sky", "sea"]],
        hunt("hawk", "dove"),
        hunt("fox", "hen", "furry"),
        hunt("dog", "cat", "furry", "loud"),
    ]
    hunts, outlier = generalise(cases, cutoff=0.3)
    assert list(outlier.members) == [1]
    assert hunts.members[4] == {"?1": "dog", "?2": "cat"}
    assert hunts.facts == [(("cause", ("hungry", "?1"), ("chases", "?1", "?2")), 1.0), (("furry", "?1"), 0.75)]


@pytest.mark.parametrize("suite", sorted(Path(__file__).with_name("prolog").glob("*.plt")), ids=lambda path: path.stem)
def test_plunit(suite):
    ran = subprocess.run(
        ["swipl", "--on-warning=status", "--on-error=status", "-g", "run_tests", "-t", "halt", suite],
        capture_output=True,
        text=True,
    )
    assert ran.returncode == 0, ran.stdout + ran.stderr
    assert "choicepoint" not in ran.stdout + ran.stderr
