"""SPARQL updates beside a plain Oxigraph store."""

import random

import pyoxigraph as ox
import pytest

from likewise import KnowledgeBase, LikewiseError
from likewise.kb.dataset import LEARNED_GRAPH

HEAD = "PREFIX : <urn:x:> "
GRAPHS = (":g", ":h", ":i")


class Writer:
    """Writes random operations, each with what says the same to a plain store, which has no union graph."""

    def __init__(self, seed):
        self.pick = random.Random(seed).choice

    def triple(self, *variables):
        terms = (":a", ":b", ":c"), (":p", ":q"), (":a", ":b", "1", "2.50", "1e0", '"é\\"x"@en')
        return " ".join(
            self.pick([self.pick(own), *[variable] * 2 * (variable in variables)])
            for own, variable in zip(terms, ("?s", "?p", "?o"), strict=True)
        )

    def quads(self, *variables, count=2, graphs=(None, *GRAPHS)):
        parts = ((self.pick(graphs), self.triple(*variables)) for _ in range(count))
        return f"{{ {' '.join(f'GRAPH {g} {{ {t} }}' if g else f'{t} .' for g, t in parts)} }}"

    def operation(self):
        pick, open_ = self.pick, ("?s", "?p", "?o")
        graph, silent = f"GRAPH {pick(GRAPHS)}", pick(["", "SILENT", "SILENT"])
        source, target = (pick(["DEFAULT", *GRAPHS]) for _ in range(2))
        templates = (f"{verb} {self.quads(*open_)}" for verb in pick([["DELETE"], ["INSERT"], ["DELETE", "INSERT"]]))
        change = " ".join(templates)
        more = pick(["", "OPTIONAL { ?o :q ?x }", "FILTER NOT EXISTS { ?s :p 1 }", ". ?s :p+ ?x", ". ?s :q* ?x"])
        pattern = f"{{ {self.triple(*open_)} {more} }}"
        plain = pick(
            [
                f"INSERT DATA {self.quads(count=4)}",
                f"INSERT DATA {self.quads(count=4)}",
                f"DELETE DATA {self.quads(count=6)}",
                f"{pick(['CLEAR', 'DROP'])} SILENT {pick([graph, graph, 'DEFAULT', 'NAMED', 'ALL'])}",
                f"{pick(['ADD', 'COPY'])} {silent} {source} TO {target}",
                f"MOVE SILENT {source} TO {target}",
                f"DELETE WHERE {self.quads(*open_, count=1, graphs=('?g', *GRAPHS))}",
                f"{change} WHERE {{ GRAPH {pick(['?g', *GRAPHS])} {{ {self.triple(*open_)} }} }}",
                f"WITH {pick(GRAPHS)} {change} WHERE {pattern}",
                f"{change} USING {pick(GRAPHS)} USING {pick(GRAPHS)} WHERE {pattern}",
                None,
            ]
        )
        if plain:
            return plain, plain
        triple, template = self.triple(*open_), self.quads(*open_)
        union = f"{{ {{ {triple} }} UNION {{ GRAPH ?any {{ {triple} }} }} }}"
        return pick(
            [
                (f"INSERT {template} WHERE {{ {triple} }}", f"INSERT {template} WHERE {union}"),
                (f"DELETE WHERE {{ {triple} }}", f"DELETE {{ {triple} . GRAPH ?any {{ {triple} }} }} WHERE {union}"),
            ]
        )


@pytest.mark.parametrize("is_first", [True, False])
@pytest.mark.parametrize("seed", range(3))
def test_generated_updates_give_what_a_plain_store_gives(seed, is_first, saved, sales, monkeypatch):
    # What is learned of such nonsense is beside the point, and is in no plain store.
    monkeypatch.setattr("likewise.learning.Learning.carve_if_stale", lambda self: None)
    kb, plain, writer = KnowledgeBase(), ox.Store(), Writer(seed)
    if not is_first:
        kb.load(sales.head(3), library="other")
    start = f"{HEAD} :a :p 1 . :b :q :a . :g {{ :a :p 1 . :c :q 2 }}"
    kb.load(saved(start, "start.trig"), library="tried")
    plain.load(start, ox.RdfFormat.TRIG)
    for _ in range(50):
        # The last operation keeps the library in being.
        operations = [*(writer.operation() for _ in range(writer.pick([1, 1, 2, 4]))), ["INSERT DATA { :a :p 1 }"] * 2]
        ours, theirs = (HEAD + " ; ".join(each) for each in zip(*operations, strict=True))
        before = set(plain)
        plain.update(theirs)
        counts = kb.update(ours, library="tried")
        assert set(kb.catalogue["tried"].contents()) == set(plain), ours
        assert counts == (len(before - set(plain)), len(set(plain) - before))


@pytest.fixture
def graphs(saved):
    return KnowledgeBase().load(saved(HEAD + ":d :n 4 . :g { :a :n 1 . :b :n 2 . :c :n 3 }", "in.trig"))


def held(kb):
    quads = kb.catalogue.choices[0].contents()
    return sorted(quad.subject.value[-1] + getattr(quad.graph_name, "value", "-")[-1] for quad in quads)


@pytest.mark.parametrize(
    ("update", "left"),
    [
        ("MOVE :g TO DEFAULT", "a- b- c-"),
        ("INSERT { ?s ?p ?o } WHERE { GRAPH :g { ?s ?p ?o } } ; DROP GRAPH :g", "a- b- c- d-"),
        ("CLEAR DEFAULT", "ag bg cg"),
        ("COPY DEFAULT TO :h", "ag bg cg d- dh"),
        ("CREATE GRAPH :h ; DROP GRAPH :h ; DELETE DATA { :a :n 1 }", "ag bg cg d-"),
        ("DELETE { ?s :n ?n } INSERT { ?s :n ?m } WHERE { ?s :n ?n BIND (IF(?n = 2, 5, ?n) AS ?m) }", "ag b- cg d-"),
        ("BASE <http://e.org/> INSERT DATA { GRAPH <k> { <e> :n 5 } } ; MOVE <k> TO <l> ;", "ag bg cg d- el"),
    ],
)
def test_graphs_are_told_from_their_union(graphs, update, left):
    graphs.update(HEAD + update)
    assert held(graphs) == left.split()


@pytest.mark.parametrize(
    ("update", "words"),
    [
        ("CLEAR DEFAULT ; DROP GRAPH :missing", "no graph <urn:x:missing>"),
        ("MOVE :missing TO DEFAULT", "no graph"),
        ("DROP GRAPH :g ; DROP GRAPH :g", "no graph"),
        ("CREATE GRAPH :g", "exists"),
        ("MOVE :g TO <https://w3id.org/likewise/graph/entailed>", "Only Likewise writes"),
        ("MOVE :g TO <https://w3id.org/likewise/graph/sources>", "Only Likewise writes"),
        ("CLEAR DEFAULT ; DELETEWHERE { ?s ?p ?o }", "Put a space"),
    ],
)
def test_a_failing_operation_takes_back_the_others(graphs, update, words):
    with pytest.raises(LikewiseError, match=words):
        graphs.update(HEAD + update)
    assert held(graphs) == ["ag", "bg", "cg", "d-"]


def test_blank_nodes_are_new_for_each_solution_and_seen_by_later_operations(graphs):
    graphs.update(
        HEAD + "INSERT { ?s :part [ :of ?made ] . ?made :said ?quoted } "
        "WHERE { ?s :n ?n BIND (BNODE() AS ?made) BIND (TRIPLE(?s, :n, ?n) AS ?quoted) } ; "
        "INSERT { ?part :size 1 } WHERE { ?s :part ?part }"
    )
    found = graphs.query(HEAD + "SELECT ?part ?made { ?s :part ?part . ?part :size 1 ; :of ?made . ?made :said ?t }")
    assert len({*found.part, *found.made}) == 8


def test_what_was_entailed_is_stated_when_an_update_spells_it_out(saved):
    kb = KnowledgeBase().load(saved(HEAD + ":rex a :Dog ; :n 1 .", "in.ttl"))
    kb.update(HEAD + "INSERT DATA { :Dog rdfs:subClassOf :Pet }")
    assert kb.update(HEAD + "DELETE { ?x a :Dog } INSERT { ?x a :Pet } WHERE { ?x a :Dog }") == (1, 1)
    assert kb.query(HEAD + "ASK { :rex a :Pet }")


@pytest.mark.parametrize(
    ("update", "counts", "carves"),
    [
        ("INSERT DATA { data:S1 data:rooms 3 }", (0, 1), False),
        ("DELETE DATA { data:S1 a lw:Case . data:S1 data:age 1234 }", (1, 0), False),
        ("DELETE { data:S1 data:age ?a } INSERT { data:S1 data:age 99 } WHERE { data:S1 data:age ?a }", (1, 1), False),
        ("DELETE WHERE { data:S1 ?p ?o } ; DELETE WHERE { ?s ?p data:S1 }", (6, 0), False),
        ("DELETE { data:S1 ?p ?o } INSERT { data:T1 ?p ?o } WHERE { data:S1 ?p ?o }", (6, 6), False),
        ("DELETE WHERE { ?case data:town 'Nowhere' ; ?p ?o }", (0, 0), False),
        ("INSERT { data:S1 data:is ?o } WHERE { data:S1 ?p ?o FILTER CONTAINS(STR(?o), 'cluster') }", (0, 1), True),
        ("INSERT { data:S1 data:rises ?with } WHERE { data:price ?p ?with FILTER (?with = data:area) }", (0, 1), True),
    ],
)
def test_an_update_carves_only_if_it_could_meet_what_is_learned(sales, update, counts, carves):
    kb = KnowledgeBase().load(sales, id="sale")
    assert kb.update(update) == counts
    assert any(kb.store.graph(LEARNED_GRAPH)) == carves
