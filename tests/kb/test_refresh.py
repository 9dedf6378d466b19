import json
import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from likewise import ConflictError, KnowledgeBase, LikewiseError

HEAD = "@prefix : <http://example.org/> . @prefix lw: <https://w3id.org/likewise#> .\n"


def houses(count=20):
    generator = np.random.default_rng(0)
    numbers = np.arange(40)
    frame = pd.DataFrame(
        {
            "ref": [f"h{number}" for number in numbers],
            "floor": 50.5 + 3 * numbers,
            "rooms": generator.integers(1, 7, 40),
            "town": generator.choice(["Ames", "Boone"], 40),
            "price": 1000.0 * (100 + 5 * numbers),
        }
    )
    return frame[:count].copy()


def with_cell(frame, ref, column, value):
    return frame.assign(**{column: frame[column].mask(frame.ref == ref, value)})


def counts(kb):
    return kb.imported.added, kb.imported.changed, kb.imported.removed, kb.imported.unchanged


def cells(kb, library=None):
    cases = kb.open_library(library).library
    return {name: {a: v for a, v in cases.cells(row).items() if v is not None} for name, row in cases.rows.items()}


def contents(kb):
    return sorted(map(sorted, (each.items() for each in cells(kb).values())), key=str)


def differences(kb):
    return [(each.case, each.attribute, each.library, each.export, each.stands) for each in kb.imported.conflicts]


@pytest.fixture(params=["csv", "json", "ttl", "blank.ttl"])
def export(request, saved):
    """Write cases as a table, records or a graph. Gives the file, and the options that name them by `ref`."""

    def write(frame, name):
        records = [{k: v for k, v in each.items() if pd.notna(v)} for each in frame.to_dict("records")]
        if request.param in ("csv", "json"):
            text = frame if request.param == "csv" else json.dumps(records)
            return {"source": saved(text, f"{name}.{request.param}"), "id": "ref"}
        lines = (f":{each['ref']} :{k} {json.dumps(v)} .\n" for each in records for k, v in each.items() if k != "ref")
        lots = (f":{each['ref']} :lot [ :depth {each['ref'][1:]} ] .\n" for each in records)
        return {"source": saved(HEAD + "".join([*lines, *lots] if "blank" in request.param else lines), f"{name}.ttl")}

    return write


def short(found):
    return [(case.rpartition("/")[2], *rest) for case, *rest in found]


def test_all_conflicts_are_shown_and_replace_applies_them(export):
    feb = with_cell(with_cell(houses(23), "h1", "price", 1), "h2", "town", "Nevada")
    feb = with_cell(feb, "h3", "price", np.nan).drop([4, 5])
    kb = KnowledgeBase().load(**export(houses(), "jan"))
    assert counts(kb) == (20, 0, 0, 0)
    before = cells(kb)
    with pytest.raises(ConflictError, match=r"(?s)price is 105000 in the library and 1 in.*Nevada.*--replace"):
        kb.load(**export(feb, "feb"))
    kb.load(**export(feb, "feb"), replace=True, dry_run=True)
    previewed = kb.imported.to_dict()
    assert (cells(kb), len(kb.log())) == (before, 1)
    kb.load(**export(feb, "feb"), replace=True)
    assert kb.imported.to_dict() == previewed | {"applied": True}
    assert counts(kb) == (3, 3, 2, 15)
    assert [each[:2] for each in short(differences(kb))] == [("h1", "price"), ("h2", "town"), ("h3", "price")]
    assert contents(kb) == contents(KnowledgeBase().load(**export(feb, "feb")))
    assert counts(kb.load(**export(feb, "feb"), replace=True)) == (0, 0, 0, 21)
    kb.undo()
    assert cells(kb) == before


def test_without_replace_nothing_is_removed(export):
    kb, feb = KnowledgeBase().load(**export(houses(), "jan")), with_cell(houses(22), "h3", "price", np.nan)[2:]
    assert counts(kb.load(**export(feb, "feb"))) == (2, 0, 0, 18)
    assert short(differences(kb)) == [("h3", "price", "115000", None, "library")]
    assert len(kb.imported.missing) == 2
    assert counts(kb.load(**export(with_cell(feb, "h4", "rooms", 9), "mar"), update=True)) == (0, 2, 0, 18)
    assert kb.describe()["attributes"]["price"]["known"] == 21


def test_the_users_changes_survive_and_their_conflicts_are_shown(export):
    kb = KnowledgeBase().load(**export(houses(), "jan"))
    kb.correct("h1", {"price": 7, "town": None})
    kb.correct("h2", {"rooms": 9})
    kb.remove("h3")
    kb.add({"price": 5}, id="mine")
    feb = with_cell(houses(21), "h1", "floor", 1).drop([2, 4])
    for _ in range(2):
        kb.load(**export(feb, "feb"), replace=True)
        assert {each[:2] for each in short(differences(kb)) if each[-1] == "yours"} == {
            ("h1", "price"),
            ("h1", "town"),
            ("h2", None),
            ("h3", None),
        }
        held = {name.rpartition("/")[2]: values for name, values in cells(kb).items()}
        assert (held["h1"]["price"], held["h1"]["floor"], held["h2"]["rooms"], held["mine"]["price"]) == (7, 1, 9, 5)
        assert "town" not in held["h1"]
        assert not {"h3", "h4"} & held.keys()


def test_a_correction_that_the_export_comes_to_share_is_the_exports_again():
    kb = KnowledgeBase().load(houses(), id="ref")
    kb.correct("h1", {"price": 7})
    assert differences(kb.load(with_cell(houses(), "h1", "price", 7))) == []
    assert cells(kb.load(with_cell(houses(), "h1", "price", 8), replace=True))["h1"]["price"] == 8


@pytest.mark.parametrize("suffix", ["csv", "json"])
def test_rows_are_known_without_ids(saved, suffix):
    def file(frame, name):
        frame = frame.drop(columns="ref")
        nested = [each | {"legs": [{"km": each["floor"]}]} for each in frame.to_dict("records")]
        return saved(frame if suffix == "csv" else json.dumps(nested), f"{name}.{suffix}")

    jan = houses().iloc[[*range(20), 0]]
    kb = KnowledgeBase().load(file(jan, "jan"))
    kb.correct("2", {"price": 7})
    kb.remove("21")
    kb.remove("3")
    feb = houses(23).iloc[[0, *range(23)]].sample(frac=1, random_state=0)
    assert counts(kb.load(file(feb, "feb"))) == (3, 0, 0, 19)
    assert sorted(each[:2] for each in differences(kb)) == [("2", "price"), ("21", None), ("3", None)]
    assert counts(kb.load(file(with_cell(feb, "h5", "price", 1).drop(6), "mar"), replace=True)) == (0, 1, 1, 20)
    assert (cells(kb)["6"]["price"], cells(kb)["2"]["price"], "7" in cells(kb)) == (1, 7, False)


def test_blank_cases_are_known_by_their_values(saved):
    def file(prices):
        return saved(HEAD + "".join(f"[] :price {each} ; :lot [ :depth {each} ] .\n" for each in prices), "cases.ttl")

    kb = KnowledgeBase().load(file([-1, 3, 3]))
    assert counts(kb.load(file([-2, 3, 3, -1]))) == (1, 0, 0, 3)
    assert counts(kb.load(file([3, -2]), replace=True)) == (0, 0, 2, 2)
    assert contents(kb) == contents(KnowledgeBase().load(file([3, -2])))


@pytest.mark.parametrize(
    ("jan", "feb"),
    [({"id": "ref"}, {}), ({}, {"id": "ref"}), ({"ignore": "ref"}, {"id": "ref"})],
    ids=["forgotten later", "forgotten first", "left out first"],
)
def test_an_id_that_is_forgotten_once_doubles_nothing(jan, feb):
    kb = KnowledgeBase().load(houses(), **jan)
    kb.correct("h1" if "id" in jan else "2", {"price": 7})
    kb.load(houses(23)[::-1], **feb)
    assert cells(kb) == cells(KnowledgeBase().load(with_cell(houses(23), "h1", "price", 7), id="ref"))
    assert kb.describe()["attributes"].keys() == {"floor", "rooms", "town", "price"}


def test_a_column_called_id_names_the_cases():
    frame = houses(3).rename(columns={"ref": "ID"})
    assert list(cells(KnowledgeBase().load(frame))) == ["h0", "h1", "h2"]
    for numbered in (KnowledgeBase().load(frame, id=""), KnowledgeBase().load(frame.assign(ID=[1, 1, 2]))):
        assert (list(cells(numbered)), "ID" in cells(numbered)["1"]) == (["1", "2", "3"], True)
    counted = houses(6).drop(columns="ref").assign(id=[1, 2, 3, 1, 2, 3])
    assert KnowledgeBase().load(counted[:3]).load(counted[3:], id="", library="cases").describe()["cases"] == 6


def test_replace_spares_what_other_sources_brought(saved):
    north, south = houses(10), houses(20)[10:]
    tax = pd.DataFrame({"ref": north.ref, "tax": np.arange(10.0)})
    kb = KnowledgeBase().load(saved(north, "north.csv"), id="ref").load(saved(south, "south.csv"))
    kb.load(saved(tax, "tax.csv")).load(saved(HEAD + ":price lw:qprop :floor .", "mine.ttl"), library="north")
    assert counts(kb.load(saved(north[1:], "north2.csv"), replace=True)) == (0, 1, 0, 9)
    assert '"south.csv" and "tax.csv" stays' in kb.imported.notes[-1]
    assert (cells(kb)["h0"], len(cells(kb))) == ({"tax": 0}, 20)
    assert counts(kb.load(saved(tax[2:], "tax2.csv"), replace=True)) == (0, 1, 1, 8)
    assert cells(kb)["h1"].keys() == {"floor", "rooms", "town", "price"}
    assert counts(kb.load(saved(south[["ref", "price"]][:2].assign(price=1), "patch.csv"), replace=True)) == (
        0,
        2,
        0,
        0,
    )
    assert kb.query("ASK { <http://example.org/price> lw:qprop [] }")


def test_a_second_number_in_another_graph_is_a_conflict_and_a_second_link_is_none(saved):
    kb = KnowledgeBase().load(saved(HEAD + ":a :price 100 ; :near :b . :b :price 5 ; :rooms 2 ; :age 3 .", "a.ttl"))
    assert counts(kb.load(saved(HEAD + ":a :near :c .", "links.ttl"))) == (0, 1, 0, 0)
    with pytest.raises(ConflictError, match="already has price 100, not 300"):
        kb.load(saved(HEAD + ":a :price 300 .", "b.ttl"))


def test_overrides_and_a_librarys_own_export_outlast_replace(tmp_path):
    kb = KnowledgeBase().load(houses(), id="ref").load(pd.DataFrame({"ref": ["h1", "h2"], "tax": [1, 2]}))
    kb.update("DELETE DATA { data:price lw:qprop data:floor }")
    kb.export(tmp_path / "all.ttl")
    assert counts(kb.load(tmp_path / "all.ttl")) == (0, 0, 0, 20)
    assert counts(kb.load(houses(19), replace=True)) == (0, 0, 1, 19)
    assert (len(kb.overrides()), cells(kb)["h1"]["tax"]) == (1, 1)


def test_an_edited_ontology_replaces_its_earlier_self(saved):
    kb = KnowledgeBase().load(houses(), id="ref").load(saved(HEAD + ":price lw:qprop :floor .", "other.ttl"))
    kb.load(saved(HEAD + ":price lw:neverUses :rooms .", "mine.ttl"))
    kb.load(saved(HEAD + ":price lw:neverUses :town .", "mine.ttl"), replace=True)
    found = kb.query("SELECT ?o { <http://example.org/price> ?p ?o } ORDER BY ?o").o.str.rpartition("/")[2]
    assert found.tolist() == ["floor", "town"]


@pytest.mark.parametrize("id", ["ref", None])
def test_changed_options_on_the_same_file_are_applied(saved, id):
    frame = houses().assign(tax=range(20), lot=["1.500", "-1"] * 10)
    file = saved(frame if id else frame.drop(columns="ref"))
    options = {"ignore": "tax", "kinds": {"rooms": "category"}, "unknown": "-1", "units": {"floor": "m2"}}
    kb, fresh = KnowledgeBase().load(file, id).load(file, **options), KnowledgeBase().load(file, id, **options)
    assert (cells(kb), kb.describe()) == (cells(fresh), fresh.describe())
    kb.load(file, id, forget_options=True)
    assert kb.describe()["attributes"]["tax"]["known"] == kb.describe()["attributes"]["lot"]["known"] == 20
    with pytest.raises(LikewiseError, match="has floor in m2, not in sq ft"):
        kb.load(houses(21), id="ref", units={"floor": "sq ft"})


def test_a_column_that_was_empty_takes_the_kind_of_its_first_values():
    kb = KnowledgeBase().load(houses().assign(agent=None), id="ref").load(houses(21).assign(agent="Ada"))
    assert kb.describe() == KnowledgeBase().load(houses(21).assign(agent="Ada"), id="ref").describe()


def test_each_sheet_of_a_workbook_is_a_source_of_its_own(tmp_path):
    with pd.ExcelWriter(file := tmp_path / "all.xlsx") as book:
        houses(10).to_excel(book, sheet_name="north", index=False)
        houses(20)[10:].to_excel(book, sheet_name="south", index=False)
    kb = KnowledgeBase().load(file, "ref", sheet="north").load(file, sheet="south")
    assert counts(kb.load(file, sheet="north", replace=True)) == (0, 0, 0, 10)


def test_a_new_kind_holds_for_the_cases_that_the_export_lacks():
    kb = KnowledgeBase().load(houses(), id="ref").load(houses(25)[15:], kinds={"rooms": "category"})
    assert cells(kb) == cells(KnowledgeBase().load(houses(25), id="ref", kinds={"rooms": "category"}))


@pytest.mark.parametrize("update", ["CLEAR ALL", "DELETE WHERE { ?case a lw:Case ; ?p ?o }"])
def test_the_same_file_fills_a_library_whose_cases_were_all_deleted(saved, update):
    kb = KnowledgeBase().load(file := saved(houses()), id="ref")
    kb.update(update)
    assert counts(kb.load(file, id="ref")) == (20, 0, 0, 0)
    assert cells(kb) == cells(KnowledgeBase().load(file, id="ref"))


def test_the_folder_remembers_how_its_sources_are_read(likewise, saved, tmp_path):
    def file(rows, name):
        text = "".join(f"д{n};{n + 1}.000;0{n % 9 + 1}/02/2024;{n or 'нет'}\n" for n in rows)
        return saved(f"ref;price;sold;rooms\n{text}".encode("cp1251"), name)

    folder, reading = tmp_path / "kb", "--id ref --decimal comma --dates day-first --unknown нет --encoding cp1251"
    likewise("import", file(range(8), "jan.csv"), *reading.split(), "--into", folder)
    said = likewise("import", file(range(10), "feb.csv"), "--into", folder).out
    assert "2 added, 0 changed, 0 removed, 8 unchanged" in said
    assert "Read as before, with --id ref" in said
    likewise("add", folder, "price=2.500", "sold=03/04/2024", "rooms=нет", "--id", "new")
    likewise("export", folder, tmp_path / "out.csv")
    assert "new,2500.0,,2024-04-03" in (tmp_path / "out.csv").read_text()
    asked = likewise("estimate", folder, "--quantity", "rooms", "--given", "price=3.500", "--json").json()
    assert asked["target"] == {"price": 3500}


def test_the_command_reports_previews_and_refuses(likewise, saved, tmp_path):
    folder, feb = tmp_path / "kb", saved(with_cell(houses(22), "h1", "price", 1)[1:], "feb.csv")

    def told(*options):
        ran = likewise("import", feb, "--into", folder, "--json", *options)
        return ran.status, *map(json.loads(ran.out).get, ("added", "changed", "removed", "unchanged", "applied"))

    assert told("--dry-run") == (0, 21, 0, 0, 0, False)
    assert not folder.exists()
    likewise("import", saved(houses(), "jan.csv"), "--id", "ref", "--into", folder)
    assert told() == (2, 2, 1, 0, 18, False)
    assert '\n  Case "h1": price is 105000' in likewise("import", feb, "--into", folder).err
    assert "lacks 1 of the earlier cases: h0" in likewise("import", feb, "--into", folder, "--dry-run").out
    assert likewise("import", feb, "--into", folder, "--replace", "--rules", saved("oops(", "bad.pl")).status == 2
    assert told("--replace", "--dry-run") == (0, 2, 1, 1, 18, False)
    assert told("--replace") == (0, 2, 1, 1, 18, True)
    summaries = [each["summary"] for each in likewise("log", folder, "--json").json()]
    assert summaries == ["20 added, 0 changed, 0 removed, 0 unchanged", "2 added, 1 changed, 1 removed, 18 unchanged"]


@pytest.mark.filterwarnings("ignore::likewise.FormatWarning")
def test_a_folder_of_format_1_is_refreshed(tmp_path):
    with KnowledgeBase(shutil.copytree(Path(__file__).with_name("format-1"), tmp_path / "kb")) as kb:
        before = cells(kb)
        kb.export(tmp_path / "all.csv")
        frame = pd.read_csv(tmp_path / "all.csv", dtype=str)
        assert counts(kb.load(frame[~frame.case.isin(["new", "東京"])], id="case", replace=True)) == (0, 0, 1, 5)
        assert cells(kb) == {name: values for name, values in before.items() if name != "東京"}


EXPORTS = st.dictionaries(st.integers(0, 7), st.tuples(*[st.sampled_from([None, 1, 2])] * 2), min_size=1)


@settings(max_examples=25)
@given(st.lists(EXPORTS, min_size=2, max_size=4), st.booleans())
def test_replace_gives_what_a_fresh_import_would(exports, named):
    kb = KnowledgeBase()
    for rows in exports:
        frame = pd.DataFrame([(f"c{n}", n % 3, *row) for n, row in rows.items()], columns=["ref", "x", "y", "z"])
        options = {"id": "ref"} if named else {"ignore": "ref"}
        options |= {"library": "all", "kinds": dict.fromkeys("xyz", "quantity")}
        before = len(cells(kb))
        added, changed, removed, unchanged = counts(kb.load(frame, replace=True, **options))
        assert contents(kb) == contents(KnowledgeBase().load(frame, **options))
        assert (added + changed + unchanged, before + added - removed) == (len(rows), len(rows))
