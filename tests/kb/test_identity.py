"""A case's identity never passes to another case, and a user's own change stays theirs."""

import numpy as np
import pandas as pd
import pytest

from likewise import ConflictError, KnowledgeBase, LikewiseError

pytestmark = pytest.mark.filterwarnings("ignore::likewise.EstimateWarning", "ignore::likewise.FormatWarning")


def sales(count=20, refs=None):
    numbers = np.arange(count)
    frame = pd.DataFrame({"floor": 50.5 + 3 * numbers, "lot": 300 + 7 * numbers, "rooms": 1 + numbers % 5})
    frame = frame.assign(town=np.where(numbers % 3, "Ames", "Boone"), price=1000.0 * (100 + 5 * numbers))
    return frame if refs is None else frame.assign(ref=list(refs)[:count])


def named(count=20):
    return sales(count, (f"h{number}" for number in range(count)))


def column(kb, name="floor"):
    return {case: kb.library.cells(row).get(name) for case, row in kb.library.rows.items()}


def counts(kb):
    return kb.imported.added, kb.imported.changed, kb.imported.removed, kb.imported.unchanged


@pytest.mark.parametrize("refs", [range(11, 36), range(25, 0, -1), range(1, 26), [*range(1, 15), *range(16, 27)]])
@pytest.mark.parametrize("manner", ["update", "replace"])
def test_numeric_ids_are_not_taken_for_row_numbers(refs, manner):
    kb, later = KnowledgeBase().load(sales()), sales(25, refs)
    kb.remove("6")
    kb.correct("7", {"rooms": 8})
    kb.add({"floor": 1, "rooms": 9})
    kb.load(later, id="ref", **{manner: True})
    expected = {str(ref): floor for ref, floor in zip(later.ref, later.floor, strict=True) if ref != refs[5]}
    assert column(kb) == expected | {"former-21": 1}
    assert column(kb, "rooms")[str(refs[6])] == 8


def test_numbered_cases_make_way_for_the_ids_of_other_cases():
    kb = KnowledgeBase().load(sales(10)).load(sales(15)[10:].assign(ref=range(8, 13)), id="ref", update=True)
    assert sorted(column(kb).values()) == sales(15).floor.tolist()
    assert (column(kb)["former-8"], column(kb)["8"]) == (71.5, 80.5)


def test_a_few_columns_cannot_show_that_ids_are_row_numbers():
    kb, patch = KnowledgeBase().load(sales()), pd.DataFrame({"ref": [19, 20, 21], "price": [1, 2, 3]})
    with pytest.raises(LikewiseError, match="too few columns"):
        kb.load(patch, id="ref", update=True)
    assert column(kb.load(patch[:2], id="ref", update=True), "price")["20"] == 2


def test_no_number_is_given_twice_and_a_case_that_is_gone_takes_no_outcome():
    kb = KnowledgeBase().load(sales())
    estimate = kb.save(kb.estimate("price", case="19"))
    kb.load(sales(17), replace=True).load(sales(23).drop([17, 18, 19]), replace=True)
    assert list(column(kb))[-4:] == ["17", "21", "22", "23"]
    kb.remove("23")
    assert kb.add({"floor": 1}) == "24"
    with pytest.raises(LikewiseError, match="earlier case"):
        kb.add({"floor": 1}, id="19")
    for _ in range(2):
        with pytest.raises(LikewiseError, match="has been removed"):
            kb.record_outcome(estimate, 190_000)
        kb.load(sales(30, range(30, 0, -1)), id="ref")


def test_an_added_case_takes_no_id_of_the_source():
    kb = KnowledgeBase().load(sales(20, range(1, 99)), id="ref")
    assert kb.add({"floor": 1}) == "added-1"
    kb.remove("added-1")
    estimate = kb.save(kb.estimate("price", {"floor": 113.5, "rooms": 2}))
    assert kb.record_outcome(estimate, 205_000) == "added-2"
    assert counts(kb.load(sales(23, range(1, 99)), replace=True)) == (3, 0, 0, 20)
    assert kb.imported.doubles == (("added-2", "22"),)


def test_another_case_with_a_chosen_id_is_refused():
    kb, later = KnowledgeBase().load(sales(20, range(1, 99)), id="ref"), sales(23, range(1, 99))
    kb.add({"floor": 1, "rooms": 9, "town": "Ames"}, id="21")
    kb.add({"floor": 113.5, "rooms": 9, "town": "Boone"}, id="22")
    with pytest.raises(LikewiseError, match=r'You added a case "21".*floor .* for your 1, rooms .* for your 9'):
        kb.load(later, replace=True)
    kb.remove("21")
    assert counts(kb.load(later)) == (2, 1, 0, 20)


@pytest.mark.parametrize("second", ["own.csv", "own.ttl", "registry", "copy"])
def test_a_source_that_agrees_with_a_change_leaves_it_protected(second, tmp_path):
    kb = KnowledgeBase().load(named(), id="ref")
    kb.correct("h0", {"price": 7})
    kb.add({"price": 5}, id="mine")
    if second.startswith("own"):
        kb.export(tmp_path / second)
        assert counts(kb.load(tmp_path / second)) == (0, 0, 0, 21)
    else:
        agreeing = named().replace({"price": {100_000: 7}})
        kb.load(agreeing if second == "copy" else agreeing[["ref", "price"]])
    assert counts(kb.load(named(), replace=True)) == (0, 0, 0, 20)
    assert (column(kb, "price")["h0"], column(kb, "price")["mine"]) == (7, 5)
    assert kb.describe()["attributes"].keys() == set(sales().columns)


def test_edits_in_the_librarys_own_table_are_the_users(tmp_path):
    kb = KnowledgeBase().load(sales())
    kb.export(tmp_path / "own.csv")
    kb.load(pd.read_csv(tmp_path / "own.csv").replace({"price": {100_000: 7}}), update=True)
    prices = column(kb.load(sales(20, range(20, 0, -1)), id="ref", replace=True), "price")
    assert (prices["20"], prices["1"], len(prices)) == (7, 195_000, 20)


def test_options_outlast_a_renamed_sheet(tmp_path):
    named(10).to_excel(tmp_path / "jan.xlsx", sheet_name="Jan", index=False)
    named(12)[10:].to_excel(tmp_path / "feb.xlsx", sheet_name="Feb", index=False)
    kb = KnowledgeBase().load(tmp_path / "jan.xlsx", "ref", "lot", sheet="Jan").load(tmp_path / "feb.xlsx")
    assert column(kb, "lot") == dict.fromkeys(named(12).ref)


def test_options_outlast_a_month_without_their_columns():
    kb, renamed = KnowledgeBase().load(named(), "ref", "lot"), named(22).rename(columns={"ref": "key"})
    with pytest.raises(LikewiseError, match='give --id "key"'):
        kb.load(renamed[20:].drop(columns="lot"))
    assert counts(kb.load(renamed.drop(columns="lot"))) == (2, 0, 0, 20)
    assert 'Earlier exports had their ids in "ref". Its ids are in "key".' in kb.imported.notes
    kb.load(named(22).drop(columns=["ref", "lot"]))
    assert column(kb.load(named(24)[21:]), "lot") == dict.fromkeys(named(24).ref)


def test_ignoring_a_column_takes_it_only_from_the_same_files_cases(saved):
    kb = KnowledgeBase().load(saved(named(10)), id="ref")
    assert kb.load(saved(named(15)[8:]), ignore="lot").describe()["attributes"]["lot"]["known"] == 10
    kb.load(file := saved(named(20)[15:]), id="ref", forget_options=True)
    assert kb.load(file, ignore="lot").describe()["attributes"]["lot"]["known"] == 10


@pytest.mark.parametrize("running", [["days"], ["days", "views"]])
def test_rows_are_known_despite_running_columns(running):
    def export(count, month):
        return sales(count).assign(a=1, b=2, **{name: np.arange(count) % 7 + 30 * month for name in running})

    kb = KnowledgeBase().load(export(20, 0))
    with pytest.raises(ConflictError, match="days"):
        kb.load(export(23, 1))
    assert counts(kb.load(export(23, 1), update=True)) == (3, 20, 0, 0)
    assert counts(kb.load(export(40, 1)[23:])) == (17, 0, 0, 0)


def test_ids_that_lost_their_leading_zeros_are_the_same():
    kb = KnowledgeBase().load(sales(20, (f"{number:05}" for number in range(990, 1010))), id="ref")
    kb.remove("00991")
    assert counts(kb.load(sales(22, range(990, 1012)), replace=True)) == (2, 0, 0, 19)
    assert (column(kb)["00990"], kb.library.label(kb.library.iris[kb.library.row("00990")])) == (50.5, "00990")


def test_the_report_names_new_and_missing_columns():
    kb = KnowledgeBase().load(named(), id="ref").load(named(25)[20:].rename(columns={"price": "sale price"}))
    assert (kb.imported.new_columns, kb.imported.missing_columns) == (("sale price",), ("price",))
    assert 'It has the new column "sale price".' in kb.imported.notes
