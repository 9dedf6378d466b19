"""What is done to one library of a folder leaves the others alone."""

import random
from contextlib import suppress

import pandas as pd
import pytest

from likewise import KnowledgeBase, LikewiseError

NAMES = ("a", "b", "c")
PREFIXES = "@prefix : <http://example.org/> . @prefix rdfs: <http://www.w3.org/2000/01/rdf-schema#> .\n"


def table(name, shift=0):
    return pd.DataFrame({"id": [*"pqrstu"], f"{name}x": range(6), f"{name}y": [shift + 3 * at for at in range(6)]})


def contents(kb):
    return {each.name: (each.state, frozenset(each.contents())) for each in kb.catalogue.datasets}


@pytest.mark.filterwarnings("ignore::likewise.EstimateWarning")
@pytest.mark.parametrize("seed", range(4))
def test_each_library_undoes_and_redoes_as_if_it_were_alone(seed):
    chance, kb = random.Random(seed), KnowledgeBase()
    for name in NAMES:
        kb.load(table(name), library=name)
    states = {3: contents(kb)}
    done, undone = {name: [(None, states[3][name])] for name in NAMES}, {name: [] for name in NAMES}
    for step in range(1, 40):
        name, deed = chance.choice(NAMES), chance.choice(["load", "correct", "save", "undo", "undo", "redo"])
        source, target = (done, undone) if deed == "undo" else (undone, done)
        if deed in ("undo", "redo"):
            if len(source[name]) <= (deed == "undo"):
                continue
            target[name].append(source[name].pop())
            assert getattr(kb, deed)(library=name).number == target[name][-1][0]
        else:
            if deed == "load":
                kb.load(table(name, step), library=name, replace=True)
            elif deed == "correct":
                kb.correct("p", {f"{name}x": -step}, library=name)
            else:
                kb.save(kb.estimate(f"{name}y", {f"{name}x": step / 10}, library=name))
            done[name].append((len(kb.log()), contents(kb)[name]))
            undone[name] = []
        states[len(kb.log())] = contents(kb)
        assert contents(kb) == {name: done[name][-1][1] for name in NAMES}
    log = kb.log()
    standing = {1, 2, 3} | {number for own in done.values() for number, _ in own[1:]}
    assert set(log.change[~log.undone & ~log.action.isin(["undo", "redo"])]) == standing
    assert all(contents(kb.at_change(number)) == state for number, state in states.items())
    assert all(kb.reproduce(each.name).is_same for each in kb.saved_each())
    for _ in standing:
        kb.undo()
    assert kb.libraries == []


@pytest.mark.parametrize("seed", range(4))
def test_libraries_that_come_and_go_never_mix(seed):
    chance, kb, states = random.Random(seed), KnowledgeBase(), {}
    for _ in range(50):
        name, deed = chance.choice(NAMES), chance.choice(["load", "empty", "undo", "undo", "redo", "redo"])
        before = contents(kb)
        with suppress(LikewiseError):
            if deed == "load":
                kb.load(table(name), library=name)
            elif deed == "empty":
                kb.update("DELETE WHERE { ?s ?p ?o }", library=name)
            else:
                getattr(kb, deed)(library=name)
        states[len(kb.log())] = after = contents(kb)
        assert all(before.get(other) == after.get(other) for other in NAMES if other != name)
        assert all(set(kb.describe(each)["attributes"]) == {f"{each}x", f"{each}y"} for each in kb.libraries)
    assert all(contents(kb.at_change(number)) == state for number, state in states.items())


def test_a_later_shared_change_stands_in_the_way(likewise, saved, tmp_path):
    folder = tmp_path / "kb"
    with KnowledgeBase(folder).load(table("a"), library="a").load(table("b"), library="b") as kb:
        kb.remove("p", library="a")
        kb.load(saved(PREFIXES + ":Flat rdfs:subClassOf :Home .", "homes.ttl"))
        with pytest.raises(LikewiseError, match=r"change 4 \(import, for every library\).*Undo that first"):
            kb.undo(library="a")
        kb.undo()
        kb.remove("q", library="b")
    assert "Undid change 3" in likewise("undo", folder, "--library", "a").out
    assert "Redid change 3" in likewise("redo", folder, "--library", "a").out


def test_given_rules_govern_only_the_libraries_that_they_fit(saved):
    kb = KnowledgeBase().load(table("a"), library="a").load(table("b"), library="b")
    plain = kb.estimate("by", {"bx": 4}).value
    kb.use_rules(saved("exclude(large, _, A) :- value(A, ax, X), X > 2.", "r.pl"))
    assert (found := kb.estimate("by", {"bx": 4})).value == plain
    assert "The rules in r.pl were not applied, since this library has no ax." in found.warnings
    assert {each.case for each in kb.estimate("ay", {"ax": 4}).analogs} <= {*"pqr"}
    with pytest.raises(LikewiseError, match="colour"):
        kb.use_rules(saved("exclude(red, _, A) :- value(A, colour, red).", "s.pl")).estimate("by", {"bx": 4})


def test_kept_rules_that_are_left_out_are_mentioned_only_where_they_might_be_expected(saved):
    kb = KnowledgeBase().load(table("c"), library="c")
    for name in "ab":
        kb.load(table(name).rename(columns={f"{name}y": "cost"}), library=name)
    kb.keep_rules(saved("at_most(cap, cost, _, 5).\nexclude(small, _, A) :- value(A, ax, 0).", "r.pl"))
    asked = [("cost", "ax"), ("cost", "bx"), ("cy", "cx")]
    said = ["not applied" in " ".join(kb.estimate(quantity, {name: 4}).warnings) for quantity, name in asked]
    assert said == [False, True, False]


def test_a_shared_name_does_not_bring_in_rules_that_cannot_run(saved):
    kb = KnowledgeBase()
    for name in "ab":
        kb.load(table(name).rename(columns={f"{name}y": "cost"}), library=name)
    cap, plain = "at_most(cap, cost, _, 5).\n", kb.estimate("cost", {"bx": 4}).value
    kb.use_rules(saved(cap + "exclude(small, _, A) :- value(A, ax, 0).", "r.pl"))
    assert (kb.estimate("cost", {"ax": 4}).value, kb.estimate("cost", {"bx": 4}).value) == (5, plain)
    kb.use_rules(saved(cap + "exclude(small, _, A) :- quantity(ax), value(A, ax, 0).", "s.pl"))
    assert kb.estimate("cost", {"bx": 4}).value == 5 < plain


def test_a_dry_run_tells_what_an_ontology_brings(likewise, saved, tmp_path):
    folder, towns = tmp_path / "kb", "".join(f":t{at} :people {at} .\n" for at in range(6))
    twins = PREFIXES + ":t0 <http://www.w3.org/2002/07/owl#sameAs> :t1 .\n"
    ontology = saved(twins + ":Town rdfs:subClassOf :Place .", "meta.ttl")
    likewise("import", saved(PREFIXES + towns, "towns.ttl"), "--into", folder)
    told = likewise("import", ontology, "--into", folder, "--dry-run").out
    assert "Statements: 2 added, 0 removed." in told
    assert '"towns" would have 5 cases, in place of 6.' in told
    with KnowledgeBase(folder) as kb:
        assert kb.load(ontology).describe()["cases"] == 5
        found = kb.load(saved(twins, "meta.ttl"), replace=True, dry_run=True).imported
    assert (found.statements_added, found.statements_removed) == (0, 1)
