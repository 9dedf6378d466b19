"""Past a stated size, input is refused before it can take all the memory."""

import re
from pathlib import Path

import pytest

from likewise import KnowledgeBase, LikewiseError
from likewise.kb import limits


@pytest.mark.parametrize("suffix", ["csv", "xlsx", "parquet"])
def test_a_table_may_have_so_many_rows_and_no_more(sales, tmp_path, monkeypatch, suffix):
    file = tmp_path / f"cases.{suffix}"
    {"csv": sales.to_csv, "xlsx": sales.to_excel, "parquet": sales.to_parquet}[suffix](file, index=False)
    monkeypatch.setattr(limits, "ROWS", 120)
    assert KnowledgeBase().load(file).describe()["cases"] == 120
    monkeypatch.setattr(limits, "ROWS", 119)
    with pytest.raises(LikewiseError, match="more than 119 rows"):
        KnowledgeBase().load(file)


def test_a_library_too_large_to_carve_still_answers_what_needs_no_levels(sales, tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "MEMBERSHIPS", 100)
    with KnowledgeBase(tmp_path / "kb") as kb:
        kb.load(sales, id="sale")
        for pattern in ("?s a ?c", "data:S1 lw:isa ?c", "data:S1 ?p ?o", "GRAPH ?g {}", "?t lw:denotes ?c"):
            with pytest.raises(LikewiseError, match="more than 100 levels of cases"):
                kb.query(f"ASK {{ {pattern} }}")
        assert kb.query("SELECT (SUM(?p) AS ?sum) { ?s a lw:Case ; data:price ?p }")["sum"][0] == sales.price.sum()
        assert kb.estimate("price", case="S1").analogs


def test_the_limits_are_those_that_are_stated_and_admit_a_million_rows_of_twenty_columns():
    page = (Path(__file__).parents[2] / "docs/files.md").read_text("utf-8")
    stated = {what: int(limit.replace(",", "")) for what, limit in re.findall(r"(?m)^\| (\w+).* \| ([\d,]+) \|$", page)}
    assert [stated[what] for what in ("rows", "columns", "cells", "statements")] == [
        limits.ROWS,
        limits.COLUMNS,
        limits.CELLS,
        limits.MEMBERSHIPS,
    ]
    assert limits.ROWS > 1_000_000
    assert limits.CELLS > 20 * 1_000_001
