import io
import re
from itertools import combinations

import openpyxl
import pandas as pd
import pytest
from playwright.sync_api import expect

from likewise import KnowledgeBase, best_bid

HOUSE = {"town": "Boone", "area": 250, "age": 5}


@pytest.fixture
def kb(user, saved, sales):
    """The same cases in Python as the user has open, at the Estimate page."""
    file = saved(sales.drop(columns="sale"), "sales.csv")
    user.open(file).link("Start estimating").click()
    return KnowledgeBase().load(file)


def test_the_form_starts_empty_and_only_what_is_typed_counts(user, kb):
    page = user.page
    expect(user.field("area")).to_have_attribute("placeholder", re.compile(r"e\.g\. \d"))
    assert [each.input_value() for each in page.locator("[name^=given]").all()] == ["", "", ""]
    expect(page.locator(".figure")).to_have_count(0)
    user.describe(area=250)
    user.sees(kb.estimate("price", {"area": 250}))
    expect(page.locator("dl.target dt")).to_have_text(["area"])
    user.describe(area="")
    expect(page.get_by_text("The 120 known values")).to_be_visible()


def test_a_field_that_was_just_emptied_is_not_used(user, kb):
    user.describe(**HOUSE)
    user.sees(whole := kb.estimate("price", HOUSE))
    best, rest = whole.analogs[0].case, {"town": "Boone", "area": 250}
    user.field("age").fill("")
    user.button(f"Drop case {best}").click()
    user.sees(dropped := kb.estimate("price", rest, drop=[best]))
    user.field("area").fill("")
    assert user.download("Download the report").path().read_text() == (
        kb.estimate("price", {"town": "Boone"}, drop=[best]).to_html()
    )
    user.field("area").fill("250")
    book = openpyxl.load_workbook(
        io.BytesIO(user.download("Download the workbook").path().read_bytes()), data_only=True
    )
    figures = [cell for sheet in book for row in sheet.values for cell in row if isinstance(cell, float)]
    assert any(each == pytest.approx(dropped.value) for each in figures)
    assert user.asked.keys() == {"upload", "quantity", "given.town", "given.area", "drop"}


def test_back_undoes_and_the_work_is_there_after_another_page(user, kb):
    page = user.page
    user.describe(town="Boone", age=5)
    user.field("area").press_sequentially("250", delay=20)
    user.sees(whole := kb.estimate("price", HOUSE))
    best = whole.analogs[0].case
    user.button(f"Drop case {best}").click()
    user.sees(dropped := kb.estimate("price", HOUSE, drop=[best]))
    user.visit("Cases")
    user.visit("Estimate")
    user.sees(dropped)
    user.button(f"Remove dropped case {best}").click()
    user.sees(whole)
    page.go_back()
    expect(page.get_by_text(f"Dropped case {best}")).to_be_visible()
    for _ in range(3):
        page.go_back()
    expect(user.button(f"Drop case {best}")).to_be_visible()
    user.sees(whole)
    page.go_back()  # The three digits were one step.
    expect(user.field("area")).to_have_value("")
    user.sees(kb.estimate("price", {"town": "Boone", "age": 5}))
    page.go_forward()
    expect(user.field("area")).to_have_value("250")


def test_an_answer_that_is_not_for_the_form_is_marked_as_out_of_date(user, kb):
    page, stale = user.page, user.page.get_by_text("Out of date: this is not")
    user.describe(**HOUSE)
    user.sees(estimate := kb.estimate("price", HOUSE))
    expect(stale).to_be_hidden()
    user.unfold("Best bid")
    user.field("Cost of too high").fill("dear")
    expect(user.alert).to_contain_text('is "dear"')
    expect(stale).to_be_visible()
    expect(page.locator(".figure")).to_have_css("text-decoration-line", "line-through")
    user.describe(**{"Cost of too high": "$3", "Cost of too low": "1,000"})
    expect(page.locator(".finding").last).to_contain_text(
        f"Best bid: {round(best_bid(estimate, 3, 1000).value, -2):,.0f}"
    )
    expect(stale).to_be_hidden()
    page.context.set_offline(True)
    user.describe(area=100)
    expect(user.alert).to_contain_text("cannot be reached")
    expect(stale).to_be_visible()
    page.context.set_offline(False)
    user.sees(kb.estimate("price", HOUSE | {"area": 100}))


def test_a_slow_answer_about_an_earlier_form_is_never_shown(user, kb):
    held = []
    user.page.route("**/estimate?*area=100*", lambda route: held.append(route), times=1)
    with user.page.expect_request("**/estimate?*area=100*"):
        user.describe(area=100)
    user.describe(area=280)
    user.page.evaluate("""() => {
        const note = () => (window.seen ??= []).push(document.querySelector("dl.target dd")?.textContent);
        new MutationObserver(note).observe(document.querySelector("#answer"), {childList: true});
    }""")
    held[0].continue_()
    user.sees(kb.estimate("price", {"area": 280}))
    assert user.page.evaluate("window.seen") == ["280"]


def test_choosing_another_quantity_estimates_that(user, kb):
    user.describe(**HOUSE)
    user.sees(kb.estimate("price", HOUSE))
    user.field("Quantity").select_option("area")
    user.button("Estimate").click()
    user.sees(kb.estimate("area", {"town": "Boone", "age": 5}))
    user.describe(price="150,000")
    user.sees(kb.estimate("area", {"town": "Boone", "age": 5, "price": 150_000}))


def test_starting_from_a_known_case_leaves_out_what_gives_the_answer_away(user, saved, sales):
    file = saved(sales.drop(columns="sale").assign(total=sales.price + 1500 + 7 * sales.age), "rents.csv")
    kb, known = KnowledgeBase().load(file), sales.iloc[6][["town", "area", "age"]].to_dict()
    user.open(file).link("Estimate price").click()
    expect(user.field("total")).to_have_accessible_description(re.compile("can be worked out from this"))
    user.unfold("Start from a known case")
    user.field("Known case").fill("7")
    user.button("Copy its values").click()
    expect(user.field("area")).to_have_value(str(known["area"]))
    expect(user.field("total")).to_have_value("")
    user.sees(kb.estimate("price", known))
    user.field("Known case").fill("7")
    user.button("Estimate it").click()
    user.sees(kb.estimate("price", case=7))
    user.page.go_back()
    expect(user.field("town")).to_have_value(known["town"])
    user.field("Known case").fill("nowhere")
    user.button("Copy its values").click()
    expect(user.alert).to_contain_text('no case "nowhere"')


def test_valuing_as_of_a_date_with_filters_and_overrides_typed_into_the_grid(user, saved, market, house):
    file = saved(market.assign(sold=market.sold.dt.strftime("%d.%m.%Y")), "market.csv")
    page, kb = user.page, KnowledgeBase().load(file)
    user.open(file).link("Start estimating").click()
    user.describe(**house)
    user.unfold("Date and filters")
    user.describe(**{"As of": "30.06.2024", "Within, in time": "18 months", "Within, in distance": "4 km"})
    user.field("Filter 1").select_option("deal")
    expect(user.alert).to_contain_text("has no value yet")
    user.field("Value of filter 1").fill("Normal")
    user.field("Filter 2").select_option("kind")
    user.field("Comparison of filter 2").select_option("same")
    asked = {"as_of": "2024-06-30", "within": ["18 months", "4 km"], "where": {"deal": "Normal"}, "same": "kind"}
    user.sees(learned := kb.estimate("price", house, **asked))
    expect(page.get_by_role("img", name="A map of the target")).to_be_visible()

    def type_into(label, *texts):
        page.get_by_title(label, exact=True).click()
        for text in texts:
            page.keyboard.type(text)
            page.keyboard.press("Enter")
        user.settled()

    first, second = (each.case for each in learned.analogs[:2])
    type_into(f"Adjustment of case {first} for area", "-5,000")
    type_into(f"Weight of case {second}", "45%")
    type_into("Rate for sold", "0.5%/month")
    type_into(f"A further line for case {second}", "concessions", "-2%")
    user.field(f"Remark: Weight of case {second}").fill("next door # really")
    asked |= {
        "adjust": {(first, "area"): "-5,000", (second, "concessions"): "-2%"},
        "weight": {second: ("45%", "next door # really")},
        "rate": {"sold": "0.5%/month"},
    }
    user.sees(decided := kb.estimate("price", house, **asked))
    assert decided.value != pytest.approx(learned.value, rel=1e-3)
    assert user.download("Download the report").path().read_text() == decided.to_html()
    shown = page.locator(".report").inner_text()
    page.reload()
    assert page.locator(".report").inner_text() == shown
    user.describe(**{"Within, in distance": "wide"})
    expect(user.alert).to_contain_text("“Within”")


def test_only_the_pinned_cases_can_be_used(user, kb):
    user.describe(**HOUSE)
    user.sees(whole := kb.estimate("price", HOUSE))
    chosen = [each.case for each in whole.analogs[-3:]]
    for case in chosen:
        user.button(f"Pin case {case}").click()
        user.settled()
    user.page.get_by_label("Use only the pinned cases").check()
    user.sees(kb.estimate("price", HOUSE, use=chosen))


def test_rare_choices_are_folded_away_with_their_help(user, kb):
    user.go("/estimate", case=4)
    expect(user.field("Strategy")).to_be_hidden()
    user.unfold("Method")
    user.field("Strategy").select_option("anchoring")
    expect(user.page.get_by_text("people who adjust from an anchor toward")).to_be_visible()
    user.field("Anchor").press_sequentially("$900,000", delay=20)
    user.sees(kb.estimate("price", case=4, anchor=900_000))
    user.field("Strategy").select_option("blending")
    expect(user.field("Mismatch")).to_have_accessible_description("Mismatch penalty; fitted if not set.")
    user.field("Mismatch").fill("2")
    user.sees(kb.estimate("price", case=4, strategy="blending", mismatch=2))
    user.page.reload()
    expect(user.field("Mismatch")).to_be_visible()


def test_tab_follows_the_order_on_the_page(user, kb):
    user.field("Title").focus()
    places = []
    for _ in range(4):
        user.page.keyboard.press("Tab")
        box = user.page.locator(":focus").bounding_box()
        places.append((round(box["y"] + box["height"]), box["x"]))
    assert places == sorted(set(places))


def test_a_table_of_new_cases_is_valued_under_the_forms_filters(user, kb, saved):
    new = saved(pd.DataFrame([HOUSE, HOUSE | {"town": "Ames"}]), "new.csv")
    user.go(
        "/estimate", **{"filter.1.attribute": "age", "filter.1.relation": "<=", "filter.1.value": 40, "rate.area": 900}
    )
    user.unfold("Value many at once")
    with user.page.expect_download() as download:
        user.field("Table of new cases").set_input_files(new)
    values = pd.read_excel(io.BytesIO(download.value.path().read_bytes()), engine="calamine").value
    assert list(values) == pytest.approx(list(kb.roll("price", new, where="age<=40", rate={"area": 900}).values.value))


def test_a_breakdown_of_typed_and_estimated_items_has_its_s_curve(user, kb):
    page = user.page
    user.visit("Breakdown")
    user.describe(**{"Name of item 1": "site work", "Low value of item 1": "20k", "High value of item 1": "60k"})
    user.describe(**{"Name of item 2": "permits", "Likely value of item 2": "1,500", "Count of item 2": "2 to 4"})
    user.visit("Estimate")
    user.describe(**HOUSE)
    user.sees(house := kb.estimate("price", HOUSE))
    user.link("Add to a breakdown").click()
    expect(user.field("Name of item 3")).to_have_value("price")
    user.unfold("Items that err together")
    user.field("Correlation of all items").fill("0.5")
    terms = {"site work": "20000 to 60000", "permits": 1500, "count of permits": "2 to 4", "price": house}
    formula = 'total = "site work" + "count of permits" * permits + price'
    user.sees(total := kb.solve(formula, terms, correlation=dict.fromkeys(combinations(terms, 2), 0.5)))
    assert total.high > kb.solve(formula, terms).high
    expect(page.get_by_role("img", name="The chance that the outcome is at most")).to_be_visible()
    assert user.download("Download the report").path().read_text() == total.to_html()
    user.unfold("What if")
    user.field("What-if term 1").select_option(label="site work")
    user.field("What-if value 1").fill("90000")
    expect(page.locator("#result").get_by_role("heading", name="What if")).to_be_visible()
    user.field("High value of item 1").fill("")
    expect(user.alert).to_contain_text("site work has only one end")


def test_a_breakdowns_item_can_be_renamed_and_estimated_again_in_another_tab(user, kb):
    user.describe(Title="house", **HOUSE)
    user.settled()
    user.link("Add to a breakdown").click()
    user.describe(**{"Low value of item 2": 20000, "High value of item 2": 60000})
    user.unfold("Items that err together")
    user.field("First item of pair 1").select_option(label="house")
    user.field("Second item of pair 1").select_option(label="item 2")
    user.describe(**{"Correlation of pair 1": 0.7, "Name of item 2": "land"})
    user.settled()
    link = user.link("Estimated price").evaluate("link => link.href")
    user.page = user.page.context.new_page()
    user.page.goto(link.partition("#")[0])
    user.link("Update “house” in the breakdown").click()
    expect(user.alert).to_contain_text("has no estimated item called house")
    user.page = user.page.context.new_page()
    user.page.goto(link)
    user.describe(area=120)
    user.link("Update “house” in the breakdown").click()
    terms = {"house": kb.estimate("price", HOUSE | {"area": 120}), "land": "20000 to 60000"}
    user.sees(kb.solve("house + land", terms, correlation={("house", "land"): 0.7}))


def test_items_whose_counts_alone_are_uncertain_err_together(user, kb):
    items = {f"item.{at}.{field}": each for at in (1, 2) for field, each in (("likely", 5), ("times", "80 to 130"))}
    terms = dict.fromkeys("ab", "80 to 130")
    together = kb.solve("a * 5 + b * 5", terms, correlation={"a,b": 0.9})
    assert together.high > 1.04 * kb.solve("a * 5 + b * 5", terms).high
    for said in (
        {"together": 0.9},
        {"correlation.1.one": "#1", "correlation.1.other": "#2", "correlation.1.size": 0.9},
    ):
        user.go("/breakdown", **items, **said)
        user.sees(together)


def test_a_rate_of_the_quantity_is_not_copied_from_a_known_case(user, saved, sales):
    user.open(saved(sales.drop(columns="sale").assign(**{"$/m2": (sales.price / sales.area).round(1)})))
    user.go("/estimate", quantity="price", case=7)
    expect(user.page.get_by_text("This is no fair test")).to_contain_text("$/m2")
    user.button("Change its values").click()
    expect(user.field("area")).to_have_value(str(sales.area[6]))
    expect(user.page.locator("[name='given.$/m2']")).to_have_value("")


def test_a_figure_that_is_half_typed_outlasts_the_answer_to_the_one_before(user, kb):
    page, held = user.page, []
    user.describe(**HOUSE)
    user.sees(learned := kb.estimate("price", HOUSE))
    first, second = (each.case for each in learned.analogs[:2])
    page.route("**/estimate?*adjust*", lambda route: held.append(route), times=1)
    page.get_by_title(f"Adjustment of case {first} for area").click()
    page.keyboard.type("+9000")
    with page.expect_request("**/estimate?*adjust*"):
        page.get_by_title(f"Adjustment of case {second} for area").click()
    page.keyboard.type("-70")
    held[0].continue_()
    expect(page.locator(".grid .set")).to_have_count(1)
    page.keyboard.type("00\n")
    user.sees(kb.estimate("price", HOUSE, adjust={(first, "area"): 9000, (second, "area"): -7000}))


def test_each_choice_of_doubtful_values_gives_an_estimate(user, kb):
    user.describe(**HOUSE)
    user.unfold("Method")
    choices = user.field("Keep doubtful values").locator("option").evaluate_all("all => all.map(each => each.value)")
    assert len(choices) > 1
    for choice in choices:
        user.describe(**{"Keep doubtful values": choice})
        user.sees(kb.estimate("price", HOUSE, keep=choice or ()))


def test_an_address_fills_the_field_that_a_short_name_means(user, saved, sales):
    user.open(saved(sales.rename(columns={"area": "area (m2)"})))
    user.go("/estimate", quantity="price", **{"given.area": 140})
    expect(user.page.locator("[name^='given.area']")).to_have_count(1)
    expect(user.page.locator("[name='given.area (m2)']")).to_have_value("140")
