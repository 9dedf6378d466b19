import io
import json
import os
import re
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
import rdflib

from likewise import KnowledgeBase, LikewiseError


def test_the_demo_explains_a_real_house_on_one_screen(likewise):
    status, out, _ = likewise("estimate", "example:houses", "--quantity", "price", "--case", "17")
    assert status == 0
    assert len(out.splitlines()) <= 24
    assert max(map(len, out.splitlines())) <= 80
    assert re.search(r"in ([a-z ]+) among houses, and price rises with \1\.", " ".join(out.split()))
    assert "De Cock" in out


def test_given_and_queries_agree(likewise, saved, sales, recomputes):
    question = ("estimate", saved(sales), "--id", "sale", "--quantity", "price")
    queries = saved("Sale;AREA;town;agent\nnew;140,5;ames;x\nvast;900;Boone;y\n", "queries.csv")
    first, second = likewise(*question, "--queries", queries, "--json").json()
    given = likewise(*question, "--given", "area=140.5", "--given", "town=Ames", "--json").json()
    assert (first["case"], first["value"], first["analogs"][0]["case"]) == (
        "new",
        given["value"],
        given["analogs"][0]["case"],
    )
    assert "agent" in first["warnings"][0]
    recomputes(second)
    assert "case vast: area is 900, outside" in likewise(*question, "--queries", queries).out


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("estimate examples/watr.csv --quantity x --case 1", 'no such file. Did you mean "water.csv"?'),
        ("estimate example:hoses --quantity x --case 1", 'Did you mean "houses"?'),
        ("estimate example:countries --quantity aria --case Peru", 'no quantity "aria". Did you mean "area"?'),
        ("estimate example:countries --quantity continent --case Peru", '"continent" is not numeric'),
        ("estimate example:countries --quantity area --case Algerai", 'Did you mean "Algeria"?'),
        ("estimate example:countries --quantity area --given populaton=5", 'Did you mean "population"?'),
        ("estimate example:countries --quantity area --given population", "NAME=VALUE"),
        ("estimate example:countries --quantity area --given area=5", "cannot be given"),
        ("estimate example:countries --quantity area", "exactly one of"),
        ("estimate examples/water.csv --quantity volume --case w3", '--id "sample"'),
        ("estimate examples/water.csv --quantity volume --case 99", "numbered 1 to 60"),
        ("estimate examples/water.csv --quantity volume --queries examples/journeys.jsonl", "None of its columns"),
        ("describe examples/water.csv --ignore phaze", 'Did you mean "phase"?'),
        ("describe examples", "not a knowledge base"),
        ("query example:countries SELECT{", "not valid SPARQL"),
        ("query example:countries levls", 'Did you mean "levels"?'),
        ("fill examples/water.csv --output examples/water.csv", "is the source"),
        ("export examples/water.csv water.doc", "cases are exported as"),
        ("match examples/atom.cycl examples/water.csv", "line 1, column 1"),
    ],
)
def test_bad_input_gets_one_plain_message(likewise, arguments, message):
    status, out, err = likewise(*arguments.split())
    assert (status, out, err.count("\n")) == (2, "", 1)
    assert message in err


def test_too_few_cases(likewise, saved):
    status, _, err = likewise("estimate", saved("x,y\n1,2\n2,\n"), "--quantity", "y", "--case", "2")
    assert status == 2
    assert '"y" is known for 1' in err


def test_without_prolog_it_says_how_to_install_it(tmp_path):
    command = [
        sys.executable,
        "-m",
        "likewise",
        "estimate",
        "example:countries",
        "--quantity",
        "area",
        "--case",
        "Peru",
    ]
    ran = subprocess.run(command, env=os.environ | {"PATH": str(tmp_path)}, capture_output=True, text=True)
    assert (ran.returncode, ran.stderr.count("\n")) == (2, 1)
    assert "swi-prolog" in ran.stderr


def test_describe(likewise):
    summary = likewise("describe", "example:countries", "--json").json()
    assert summary["cases"] == 142
    assert summary["attributes"]["area"].items() >= {"kind": "quantity", "known": 140, "unit": "km²"}.items()
    assert "5: Africa, Asia" in likewise("describe", "example:countries").out


def test_carve_prints_partitions_and_landmarks(likewise):
    assert "continent Africa < 6,800 (3) 6,800 to 180,000 (15) ≥ 180,000 (33)" in " ".join(
        likewise("carve", "example:countries").out.split()
    )
    marks = likewise("carve", "examples/water.csv", "--json").json()["landmarks"]
    assert [mark["low"] < point < mark["high"] for mark, point in zip(marks, (0, 100), strict=True)] == [True, True]


def test_query_formats(likewise):
    def query(text, *options):
        return likewise("query", "example:countries", text, *options)

    select = "SELECT ?area ?none { data:Algeria data:area ?area }"
    assert pd.read_csv(io.StringIO(query(select, "--format", "csv").out)).area.tolist() == [2381741]
    assert query(select, "--format", "json").json() == [{"area": 2381741, "none": None}]
    assert query(select).out.split() == ["area", "none", "2381741"]
    assert query("ASK { data:Peru a lw:Case }").out == "true\n"
    graph = rdflib.Graph().parse(data=query("CONSTRUCT WHERE { data:Algeria data:gdp_per_capita ?o }").out)
    assert [float(value) for value in graph.objects()] == [6223.367465]


@pytest.mark.parametrize(
    "clause",
    ["SERVICE <http://127.0.0.1:1/> { ?s ?p ?o }", "?s ?p ?o.sErViCe SILENT<http://127.0.0.1:1/>{}", "SERVICElw:x{}"],
)
def test_a_query_calls_no_other_server(clause):
    with pytest.raises(LikewiseError, match=r"SERVICE is refused|not valid"):
        KnowledgeBase().query(f"SELECT * {{ {clause} }}")


def test_a_query_nested_too_deeply_is_refused():
    with pytest.raises(LikewiseError, match="200 levels of nesting"):
        KnowledgeBase().query("ASK { FILTER" + "(" * 20_000 + "1" + ")" * 20_000 + "}")


def test_a_query_may_mention_service_and_choose_its_graph():
    kb = KnowledgeBase().load(pd.DataFrame({"service": [1, 2, 9]}))
    assert len(kb.query("SELECT ?service { ?case data:service ?service } # SERVICE")) == 3
    assert not kb.query("ASK FROM <https://w3id.org/likewise/graph/learned> { ?case data:service ?value }")


@pytest.mark.parametrize("name", ["filled.csv", "filled.xlsx"])
def test_fill_completes_the_table_as_it_was_laid_out(likewise, saved, sales, tmp_path, name):
    gappy = sales.assign(price=sales.price.mask(sales.index < 4), agent="x")
    assert (
        likewise("fill", saved(gappy), "--id", "sale", "--ignore", "agent", "--output", tmp_path / name).err
        == "Filled 4 of price.\n"
    )
    filled = (pd.read_csv if name.endswith("csv") else pd.read_excel)(tmp_path / name)
    assert list(filled.columns) == [*gappy.columns, "price_low", "price_high", "price_analogs"]
    assert filled[gappy.columns][4:].values.tolist() == gappy[4:].values.tolist()
    assert np.allclose(filled.price[:4], sales.price[:4], rtol=0.15)
    assert (filled.price_low < filled.price).tolist() == [True] * 4 + [False] * 116
    assert set(filled.price_analogs[0].split(", ")) < set(sales.sale)


def test_match_prints_for_people_and_as_json(likewise, saved):
    files = "examples/solar_system.cycl", "examples/atom.cycl"
    assert likewise("match", *files, "--json").json()["entities"] == {"planet": "electron", "sun": "nucleus"}
    assert "(revolvesAround electron nucleus)" in likewise("match", *files).out
    assert likewise("match", *files, "--require", "sun=electron", "--json").json()["entities"]["sun"] == "electron"
    lists = [saved(json.dumps([["feeds", *pair]]), f"{pair}.json") for pair in ("ab", "xy")]
    assert likewise("match", *lists, "--json").json()["entities"] == {"a": "x", "b": "y"}
    trips = likewise("match", "t1", "t12", "--in", "examples/journeys.jsonl", "--id", "trip", "--json").json()
    assert trips["entities"]["t1/legs/2"] == "t12/legs/2"


def test_a_folder_keeps_its_cases(likewise, saved, sales, tmp_path):
    folder, question = tmp_path / "kb", ("--quantity", "price", "--case", "S1", "--json")
    for _ in range(2):
        assert likewise("import", saved(sales), "--id", "sale", "--into", folder).status == 0
    assert (
        likewise("estimate", folder, *question).json()
        == likewise("estimate", saved(sales), "--id", "sale", *question).json()
    )
    with KnowledgeBase(folder):
        assert likewise("describe", folder).status == 0
    (folder / "likewise.json").write_text('{"format": 3}')
    assert "Upgrade Likewise" in likewise("describe", folder).err
    assert "not empty" in likewise("import", saved(sales), "--into", tmp_path).err


def test_a_printed_evaluation_is_the_text_of_the_command(likewise):
    result = KnowledgeBase().load("example:countries").evaluate("gdp_per_capita")
    assert f"{result}\n" == likewise("evaluate", "example:countries", "--quantity", "gdp_per_capita")[1]
    assert result.verdict in str(result)
    assert "COD" in str(result.study)
    assert str(result.study) in str(result)
