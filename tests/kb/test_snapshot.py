"""A library that is made from columns, in memory or from a folder's snapshot, is the one that its triples give."""

import dataclasses
import shutil
from collections.abc import Mapping
from itertools import chain
from random import Random

import numpy as np
import pandas as pd
import pyoxigraph as ox
import pytest

from likewise import KnowledgeBase, LikewiseError
from likewise.kb.columnar import Columnar
from likewise.kb.gather import gather

PREFIXES = """
@prefix data: <https://w3id.org/likewise/data#> . @prefix lw: <https://w3id.org/likewise#> .
@prefix ex: <https://example.org/> . @prefix owl: <http://www.w3.org/2002/07/owl#> .
@prefix rdfs: <http://www.w3.org/2000/01/rdf-schema#> . @prefix xsd: <http://www.w3.org/2001/XMLSchema#> .
"""
CELLS = {
    "price": lambda random: random.choice([f"${random.randint(1, 900)}"] * 8 + [">$900", "High", "ask", ""]),
    "area": lambda random: f"{random.uniform(20, 200):.1f} m2",
    "value": lambda random: random.choice([repr(random.random()), "1e22", "-0", "1e-7", "3", ""]),
    "weight (kg)": lambda random: random.choice(["<5", ">9", "<5", "7"]),
    "sold": lambda random: random.choice([f"{random.randint(13, 28)}/03/2021", "2020-01-02 10:30", "1999-12-31", ""]),
    "town": lambda random: random.choice(["Ames", "ames", "Boone", 'O"Fallon \\', "Zürich", ""]),
    "quality": lambda random: random.choice(["poor", "good", "excellent"]),
    "zip": lambda random: random.choice(["01234", "50010"]),
    "remark": lambda random: f"note {random.randint(1, 999)} of some length",
    "garage": lambda random: random.choice(["yes", "no"]),
    "3": lambda random: str(random.randint(1, 5)),
    "empty": lambda random: "",
}
AXIOMS = [
    'data:price lw:qprop data:area ; lw:minimum "0"^^xsd:int ; lw:levels "cheap < dear" .',
    'ex:area lw:unit "ft^2" . ex:zip a lw:Quantity .',
    "ex:Ames rdfs:subClassOf ex:Iowa . ex:Boone rdfs:subClassOf ex:Iowa .",
    "data:area rdfs:subPropertyOf ex:size .",
    "data:price rdfs:domain ex:Sold .",
    "data:area owl:equivalentProperty ex:floor .",
    "lw:Case rdfs:subClassOf ex:House .",
    'ex:Local owl:equivalentClass [ a owl:Restriction ; owl:onProperty data:town ; owl:hasValue "Ames" ] .',
    "data:remark rdfs:subPropertyOf rdfs:label .",
    "ex:near a owl:SymmetricProperty .",
]
# Each is about one case, and may name another.
STATEMENTS = [
    "{0} data:price 12",
    "{0} data:price 1.50e1, 2.5e1",
    '{0} data:price "<3"',
    '{0} data:area "1"^^data:Hectare',
    '{0} data:area "INF"^^xsd:double',
    '{0} data:town "Ames"@en',
    '{0} data:town "Story City"',
    "{0} data:town ex:Ames",
    "{0} data:garage true",
    '{0} data:sold "2001"^^xsd:gYear',
    "{0} data:fresh 4e0",
    "{0} data:empty 4e0",
    '{0} rdfs:label "Rose Cottage"',
    "{0} rdfs:label 1.5e0",
    '{0} ex:name "The Mill"',
    "{0} a ex:Cottage",
    "{0} a lw:Quantity",
    "{0} data:next {1}",
    "{0} ex:near {1}",
    "{0} ex:reading {1}",
    "{0} owl:sameAs {1}",
    "ex:other data:price 7e0 ; data:next {0}",
    "GRAPH ex:survey {{ {0} data:area 5e1 }}",
    "data:town a lw:Quantity",
    "data:price a lw:Text",
]


def contents(value):
    """Spell out all that a library holds, so that two can be compared."""
    if dataclasses.is_dataclass(value):
        return {field.name: contents(getattr(value, field.name)) for field in dataclasses.fields(value)}
    if isinstance(value, Mapping):
        return {key: contents(each) for key, each in value.items()}
    if isinstance(value, np.ndarray):
        return repr(value.tolist())
    return [contents(each) for each in value] if isinstance(value, list | tuple) else value


def assert_as_from_triples(kb):
    for dataset in kb.catalogue.datasets:
        library, columnar = dataset.library, dataset.columnar
        len(kb.store.quads)  # Any table that waits in memory is stored.
        stored = list(dataset.cases())
        assert columnar is None or sorted(map(str, columnar)) == sorted(map(str, stored))
        gathered = gather(chain(stored, dataset.inherited()), dataset.prefixes, dataset.closure_with(()))
        ours, theirs = contents(library), contents(gathered)
        for each in (ours, theirs):
            each["schema"].sort(key=str)
            each["synonyms"]["names"] = {iri: sorted(names) for iri, names in each["synonyms"]["names"].items()}
        assert ours == theirs


def table(random, rows):
    names = ["price", "area", "town", *random.sample(sorted(CELLS.keys() - {"price", "area", "town"}), 5)]
    return pd.DataFrame({name: [CELLS[name](random) for _ in range(rows)] for name in names})


def load(kb, random, tmp_path):
    frame, options = table(random, random.choice([12, 40])), {"kinds": {"price": "quantity"}}
    if random.random() < 0.5:
        ids = [f"{random.choice(['', 'h', 'a b/'])}{number}" for number in range(len(frame))]
        frame["sale"], options["id"] = random.sample(ids, len(ids)), "sale"
    frame.to_csv(file := tmp_path / "sales.csv", index=False)
    (ontology := tmp_path / "houses.ttl").write_text(PREFIXES + "\n".join(random.sample(AXIOMS, random.randint(1, 3))))
    if random.random() < 0.3:
        kb.load(pd.DataFrame({"speed": [1, 2, 3]}), library="first")
    if (way := random.choice(["alone", "beside", "shared"])) == "shared":
        kb.load(ontology)
    kb.load(file, library="sales", ontology=ontology if way == "beside" else None, **options)


def change(kb, random):
    library = kb.catalogue["sales"].library
    one, other = random.sample(range(library.described), 2)
    case, iris = library.names[one], [f"<{library.iris[row]}>" for row in (one, other)]
    values = {name: CELLS[name](random) or None for name in random.sample(["price", "area", "town"], 2)}

    def update(text):
        kb.update(f"PREFIX ex: <https://example.org/> {text}", library="sales")

    ways = [
        lambda: kb.add(values, random.choice([None, "h5b", "0a"]), library="sales"),
        lambda: kb.correct(case, values, library="sales"),
        lambda: kb.remove(case, library="sales"),
        lambda: (kb.correct(case, {"area": 1234}, library="sales"), kb.undo()),
        lambda: kb.load(table(random, 3)[["price", "area", "town"]], library="sales"),
        lambda: update(f"DELETE DATA {{ {iris[0]} a lw:Case }}"),
        *[lambda: update(f"INSERT DATA {{ {random.choice(STATEMENTS).format(*iris)} }}")] * 5,
    ]
    try:
        random.choice(ways)()
    except LikewiseError:
        return False
    return True


@pytest.mark.parametrize("seed", range(24))
def test_a_library_from_columns_is_the_one_from_triples_after_any_changes(seed, tmp_path):
    random, kb, made = Random(seed), KnowledgeBase(), 0
    load(kb, random, tmp_path)
    if seed % 3:  # Otherwise the first change meets a table that is not stored yet.
        assert_as_from_triples(kb)
    while made < 4:
        if change(kb, random):
            made += 1
            assert_as_from_triples(kb)


@pytest.mark.parametrize("seed", range(100, 103))
def test_a_snapshot_follows_the_changes_to_its_folder(seed, tmp_path, readings):
    random = Random(seed)
    with KnowledgeBase(tmp_path / "kb") as kb:
        load(kb, random, tmp_path)
    for _ in range(3):
        with KnowledgeBase(tmp_path / "kb") as kb:
            change(kb, random)
    with KnowledgeBase(tmp_path / "kb") as kb:
        assert_as_from_triples(kb)
    assert max(readings) <= 3


@pytest.mark.parametrize(("name", "ontology"), [("countries", "countries"), ("players", "basketball")])
def test_the_examples_are_the_same_from_columns(name, ontology):
    assert_as_from_triples(KnowledgeBase().load(f"example:{name}", ontology=ontology))


@pytest.fixture
def readings(monkeypatch):
    """How many cases were read from a store into columns, each time."""
    counts, of = [], Columnar.of

    def counting(*arguments):
        counts.append(len((found := of(*arguments)).subjects))
        return found

    monkeypatch.setattr(Columnar, "of", counting)
    return counts


@pytest.fixture
def folder(tmp_path):
    with KnowledgeBase(tmp_path / "kb") as kb:
        kb.load(table(Random(0), 30).assign(owner=[f"owner{number}x" for number in range(30)]))
    return tmp_path / "kb"


def library_in(folder):
    with KnowledgeBase(folder) as kb:
        return contents(kb.library)


def test_a_lost_damaged_or_outdated_snapshot_changes_nothing_and_is_made_again(folder, readings):
    (file,) = (folder / "cache").iterdir()
    outdated = file.read_bytes()
    with KnowledgeBase(folder) as kb:
        kb.correct(3, {"area": 77})
    right, whole = library_in(folder), file.read_bytes()
    places = Random(0).sample(range(len(whole)), 4)
    flipped = (whole[:at] + bytes([whole[at] ^ 0x10]) + whole[at + 1 :] for at in places)
    for spoilt in (*flipped, b"", whole[: len(whole) // 2], outdated):
        file.write_bytes(spoilt)
        assert library_in(folder) == right
    shutil.rmtree(folder / "cache")
    readings.clear()
    assert library_in(folder) == library_in(folder) == right
    assert readings == [30]


def test_a_cache_that_cannot_be_written_stops_nothing(folder):
    shutil.rmtree(folder / "cache")
    (folder / "cache").write_text("in the way")
    with KnowledgeBase(folder) as kb:
        kb.correct(3, {"area": 77})
    with KnowledgeBase(folder) as kb:
        assert kb.library.cells(kb.library.row(3))["area"] == 77


def test_a_read_only_folder_gets_no_cache(folder):
    right = library_in(folder)
    shutil.rmtree(folder / "cache")
    folder.chmod(0o555)
    assert library_in(folder) == right
    assert not (folder / "cache").exists()


def test_what_is_removed_leaves_the_cache(folder):
    (file,) = (folder / "cache").iterdir()
    assert b"owner2x" in file.read_bytes()
    with KnowledgeBase(folder) as kb:
        kb.remove(3)
        assert b"owner2x" not in file.read_bytes()
        kb.update("CLEAR ALL")
    assert not file.exists()


def test_a_table_in_memory_becomes_triples_only_when_they_are_needed(tmp_path, monkeypatch):
    stored, n_quads = [], Columnar.n_quads
    monkeypatch.setattr(Columnar, "n_quads", lambda *arguments: stored.append(1) or n_quads(*arguments))
    (ontology := tmp_path / "houses.ttl").write_text(PREFIXES + AXIOMS[2] + "data:price lw:qprop data:area .")
    areas = np.arange(20.0, 60)
    frame = pd.DataFrame({"area": areas, "town": ["Ames", "Boone"] * 20, "price": 3 * areas})
    kb = KnowledgeBase().load(frame, ontology=ontology)
    assert kb.estimate("price", {"area": 30}).value == pytest.approx(90, rel=0.1)
    assert kb.estimate("price", case=11).value == pytest.approx(90, rel=0.1)
    kb.carve()
    kb.save(kb.estimate("price", {"area": 31}))
    assert not stored
    assert kb.query("SELECT (SUM(?price) AS ?sum) { ?case a lw:Case ; data:price ?price }")["sum"][0] == 3 * areas.sum()
    assert kb.query("ASK { ?model a lw:Model }")
    assert stored == [1]


def test_every_double_and_text_reaches_the_store_as_it_is():
    numbers = [0.1 + 0.2, 1e22, 5e-324, 1.7976931348623157e99, -123456789.125, 2.0**53]
    texts = ['a "b"', "c\\d", "é\x7f", "<e> .", "😀", "f\x01"]
    kb = KnowledgeBase().load(pd.DataFrame({"x": numbers, "y": texts}))
    len(kb.store.quads)
    values = [quad.object for quad in kb.catalogue.datasets[0].cases()]
    assert all(ox.Literal(each) in values for each in (*numbers, *texts))


def test_a_question_gathers_only_its_own_library(folder):
    with KnowledgeBase(folder) as kb:
        kb.load(pd.DataFrame({"depth": range(1, 21), "flow": range(2, 42, 2)}), library="rivers")
        assert kb.open_library(quantity="flow").name == "rivers"
    with KnowledgeBase(folder) as kb:
        assert kb.open_library(quantity="Flow").name == "rivers"
        kb.correct(3, {"flow": 7})
        assert not any("library" in vars(dataset) for dataset in kb.catalogue.datasets)
        kb.update("INSERT DATA { data:3 data:width 4e0 }", library="rivers")
    with KnowledgeBase(folder) as kb:
        assert kb.open_library(quantity="width").name == "rivers"


def test_a_large_table_reaches_a_folder_whole_or_not_at_all(folder, monkeypatch):
    monkeypatch.setattr("likewise.kb.deferred._BATCH", 8_000)
    frame, n_quads = pd.DataFrame(np.arange(21_000).reshape(-1, 21)).add_prefix("reading"), Columnar.n_quads

    def failing_in_the_last_batch(batch, graph):
        if batch.subjects[-1].endswith("#1000"):
            raise OSError("No space left on device")
        yield from n_quads(batch, graph)

    with KnowledgeBase(folder) as kb:
        with monkeypatch.context() as patch:
            patch.setattr(Columnar, "n_quads", failing_in_the_last_batch)
            with pytest.raises(LikewiseError, match="Nothing was changed"):
                kb.load(frame, library="readings")
        assert kb.libraries == ["cases"]
        kb.load(frame, library="readings")
    with KnowledgeBase(folder) as kb:
        dataset = kb.catalogue["readings"]
        assert len(dataset.columnar) > 22_000
        assert set(dataset.cases()) == set(dataset.columnar)
