"""What a client is handed: findings without remedies, one figure for each thing, and the weight first."""

import pickle
import re

import numpy as np
import openpyxl
import pandas as pd
import pytest

from likewise import KnowledgeBase

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")

TITLE = 'Row 1 ("Sales of the year") stands above the table, and was left out.'


def texts(path):
    return {
        sheet.title: [cell for row in sheet.values for cell in row if isinstance(cell, str)]
        for sheet in openpyxl.load_workbook(path)
    }


@pytest.fixture(scope="module")
def exported(market, tmp_path_factory):
    """Sales under a title, with more nominal prices than a warning names, and some areas that are no number."""
    frame = market[["sale", "area", "kind", "price"]][:90].astype(object)
    frame.loc[:4, "price"], frame.loc[10:11, "area"] = 1, "see deed"
    (file := tmp_path_factory.mktemp("exported") / "sales.csv").write_text(
        f"Sales of the year\n{frame.to_csv(index=False)}"
    )
    return KnowledgeBase().load(file, id="sale")


def test_remedies_stay_with_the_operator_and_notes_on_layout_go_under_method(exported, page, tmp_path):
    estimate = exported.estimate("price", {"area": 1700, "kind": "huose"})
    told = " ".join(estimate.to_dict()["warnings"])
    assert all(each in told for each in (", … If real, give --keep ID", 'Did you mean "house"?', TITLE))
    assert all(each in " ".join(estimate.explain().split()) for each in ("If real, give --keep ID", TITLE))

    report = page(estimate)
    warned = [each.text for each in report.select(".warning")]
    assert len(warned) == 3
    assert all(any(each in text for text in warned) for each in ("set aside", "huose", "area: 2 values are not"))
    assert [each.text for each in report.select(".method .data-notes li")] == [TITLE]
    estimate.to_xlsx(tmp_path / "r.xlsx")
    cells = texts(tmp_path / "r.xlsx")["Estimate"]
    assert set(warned) <= set(cells[: cells.index("The target")])
    assert cells[cells.index("Notes on the data") + 1] == TITLE
    for handed_on in (report.select_one("article").text, " ".join(cells), exported.evaluate("price").to_html()):
        assert "set aside" in handed_on
        assert not re.search("--keep|If real|Did you mean", handed_on)
    assert [each.finding for each in pickle.loads(pickle.dumps(estimate.warnings)) if "set aside" in each] == [
        each for each in warned if "set aside" in each
    ]


def test_a_note_that_a_folder_has_stored_loses_its_remedy_too(market, page, tmp_path):
    market[["area", "price"]][:60].to_csv(tmp_path / "bare.csv", index=False, header=False)
    with KnowledgeBase(tmp_path / "office") as kb:
        kb.load(tmp_path / "bare.csv")
    with KnowledgeBase(tmp_path / "office") as kb:
        first, second = (column.attribute.name for column in kb.library.table)
        estimate = kb.estimate(second, {first: 1700})
        assert any(each.endswith("give --rows 2-.") for each in estimate.warnings)
        assert page(estimate).select_one(".data-notes li").text.endswith("the columns are numbered.")


def test_a_note_on_the_whole_file_is_a_warning_where_it_names_an_attribute_that_was_used(market, page, tmp_path):
    frame = market[["area", "garage", "price"]][:60]
    frame.assign(area=[[each, each + 10] for each in frame.area]).to_json(tmp_path / "sales.json", orient="records")
    kb = KnowledgeBase().load(tmp_path / "sales.json")
    assert 'numbers in "area"' in page(kb.estimate("price", {"area": 1700})).select_one(".warning").text
    assert 'numbers in "area"' in page(kb.estimate("price", {"garage": 1})).select_one(".data-notes").text


def test_a_roll_has_what_holds_of_every_row_once_on_a_sheet_of_notes(exported, tmp_path):
    roll = exported.roll("price", pd.DataFrame({"area": [1500, 1700, 1900], "kind": "house"}))
    roll.write(tmp_path / "roll.xlsx")
    values, notes = texts(tmp_path / "roll.xlsx").values()
    basis, notes = notes[: -len(roll.warnings)], notes[-len(roll.warnings) :]
    assert ([each.split()[0] for each in basis], notes[-1]) == (["Estimates", "Known"], TITLE)
    assert "set aside" in notes[0]
    assert "--keep" not in notes[0]
    assert not any("set aside" in each or TITLE in each for each in values)
    assert KnowledgeBase().load(tmp_path / "roll.xlsx").library.table.size == 3


def test_no_code_comes_before_the_signature(market, page, tmp_path):
    (tmp_path / "office.pl").write_text("exclude('no duplex', _, Analog) :- value(Analog, kind, duplex).")
    kb = KnowledgeBase().load(market[["sold", "area", "kind", "price"]][:90]).use_rules(tmp_path / "office.pl")
    text = page(kb.estimate("price", {"area": 1700}, where=["sold >= 2021-03-01"])).select_one("article").text
    signed, appendix = text.split("Appendix")
    assert all(each in signed for each in ("2021-03-01", "Prepared by"))
    assert ":-" not in signed
    assert (appendix.count(":-"), "no duplex" in appendix) == (1, True)


@pytest.mark.parametrize("rate", ["area=60", "area=0.05%", "kind:duplex=-20000"])
def test_a_rate_that_was_set_stands_beside_the_one_learned_rate(valued, market, page, tmp_path, rate):
    pin = [market.sale[market.kind == "duplex"].iloc[0]]
    estimate = valued(rate=[rate], pin=pin)

    def learned(report):
        (figure,) = (each for each in report.select(".rates figcaption") if each.b.text.startswith(rate[:4]))
        return figure.select_one(".rate").text.removeprefix("Learned: ")

    said = f"; the learned rate is {learned(page(valued(pin=pin)))}"
    estimate.to_xlsx(tmp_path / "r.xlsx")
    assert estimate.to_dict()["decisions"][-1]["states"].endswith(said)
    assert said in " ".join(estimate.explain().split())
    assert any(said in each for each in texts(tmp_path / "r.xlsx")["Estimate"])
    for report in (page(estimate), page(estimate.to_html(percent=True))):
        assert report.select(".decisions td")[-1].text.endswith(f"the learned rate is {learned(report)}.")


def test_the_note_under_a_grid_of_amounts_does_not_call_them_percentages(valued, page):
    assert "percentage" not in page(valued()).select_one(".band .note").text
    assert "percentage" in page(valued().to_html(percent=True)).select_one(".band .note").text


def test_the_link_that_carries_the_weight_comes_first_and_reads_with_any_name(page, tmp_path):
    generator, lines = np.random.default_rng(3), ["@prefix : <https://example.org/> ."]
    for at, people in enumerate(generator.lognormal(11, 1, 120)):
        area, earlier = people / 900 * generator.lognormal(0, 1.5), people * generator.lognormal(-0.03, 0.002)
        lines.append(f":town{at} a :Town ; :people {people:.0f} ; :area {area:.1f} ; :wasCountedIn :census{at} .")
        lines.append(f":census{at} a :Census ; :heads {earlier:.0f} . :office{at % 3} :took :census{at} .")
    (tmp_path / "towns.ttl").write_text("\n".join(lines))
    estimate = KnowledgeBase().load(tmp_path / "towns.ttl").estimate("people", case="town7")
    link, best = "target → wasCountedIn → this case", estimate.analogs[0]
    assert (best.label, best.weight > 0.99, best.reasons[0].split(";")[0]) == ("census7", True, link)

    report = page(estimate)
    first = report.select_one("table")
    assert (first.select_one(".badge").text, first.select_one(".name").text) == ("1", "census7")
    assert link in first.text
    assert report.select(".folded .grid")
    text = estimate.explain()
    assert text.index("census7") < text.index("Known people")
    estimate.to_xlsx(tmp_path / "r.xlsx")
    cells = texts(tmp_path / "r.xlsx")["Estimate"]
    assert cells.index("1. census7") < cells.index("Adjustment grid")


def test_anchoring_starts_from_the_default_estimate_of_a_known_case_in_a_large_table():
    kb = KnowledgeBase().load("example:houses")
    anchored = kb.estimate("price", case=17, strategy="anchoring")
    assert anchored.unbiased.value == kb.estimate("price", case=17).value != anchored.value
