import io
import re

import pandas as pd
from playwright.sync_api import expect

from likewise import KnowledgeBase

HOUSE = {"town": "Boone", "area": 250}


def test_a_misread_column_is_corrected_and_back_undoes_that(user, saved, sales):
    file = saved(sales.assign(age=sales.age.mask(sales.index < 9, 555)), "sales.csv")
    row = user.open(file).page.get_by_role("row").filter(has=user.page.get_by_role("rowheader", name="age", exact=True))
    expect(row).to_contain_text("to 555")
    user.unfold("How the file is read")
    with user.page.expect_navigation():
        user.field("Also means unknown").fill("555")
        user.page.keyboard.press("Enter")
    expect(row).to_contain_text("111")
    for label, choice in (("Column of ids", "sale"), ("Read age as", "category"), ("Read town as", "ignore")):
        with user.page.expect_navigation():
            user.field(label).select_option(choice)
    expect(row).to_contain_text("in all")
    user.link("Start estimating").click()
    expect(user.field("town")).to_have_count(0)
    user.describe(area=250)
    kb = KnowledgeBase().load(file, "sale", "town", kinds={"age": "category"}, unknown="555")
    user.sees(kb.estimate("price", {"area": 250}))
    for _ in range(3):
        user.page.go_back(wait_until="networkidle")  # A page that the browser has kept loads itself again.
    expect(user.field("Read town as")).to_have_value("")
    expect(user.field("Read age as")).to_have_value("category")


def test_a_file_that_cannot_be_read_names_the_field_that_mends_it(user, saved):
    user.open(saved("sold,price\n" + "".join(f"0{n}/0{n + 1}/2024,{n}00\n" for n in range(1, 9)), "sales.csv"))
    expect(user.alert).to_contain_text(re.compile(r"^sales\.csv.*Set “Order of dates” to day-first or month-first"))
    user.field("Order of dates").select_option("day-first")
    expect(user.heading).to_have_text("8 cases")
    expect(user.page.get_by_role("row", name="sold")).to_contain_text("2024-02-01 to 2024-09-08")


def test_a_library_is_kept_and_refreshed_after_a_preview(user, saved, sales):
    page, january = user.page, sales[:100].rename(columns={"sale": "id"})
    february = sales[2:].rename(columns={"sale": "id"}).assign(price=sales.price.mask(sales.index == 5, 123_400))
    user.open(saved(january, "sales.csv")).link("Start estimating").click()
    user.describe(**HOUSE)
    user.link("Keep this file as a library").click()
    user.field("Name of the new library").fill("county")
    expect(page.get_by_text("It will be the new library “county”")).to_be_visible()
    user.button("Keep it").click()
    expect(user.heading).to_have_text("county")
    user.visit("Estimate")
    expect(user.field("area")).to_have_value("250")
    user.go("/case", case="S7")
    user.unfold("Correct or remove")
    user.describe(**{"Attribute": "area", "New value": 99})
    user.button("Correct it").click()
    expect(page.get_by_role("row", name="area")).to_contain_text("99")

    user.visit("Library")
    page.get_by_label("Drop a newer export").set_input_files(saved(february, "february.csv"))
    expect(page.locator(".counts dd")).to_have_text(["20", "1", "0", "97"])
    expect(page.get_by_role("row", name="S5")).to_contain_text("123400")
    expect(page.get_by_role("row", name="S7")).to_contain_text("your own change")
    user.field("What the file holds").select_option("1")
    expect(page.locator(".counts dd")).to_have_text(["20", "1", "2", "97"])
    expect(page.get_by_text("They will be removed, unless you have changed them: S0, S1")).to_be_visible()
    assert page.request.get(f"{user.address}/api/describe?library=county").json()["cases"] == 100
    user.button("Refresh the library").click()
    expect(page.get_by_text("118 cases, from sales.csv and february.csv")).to_be_visible()
    kept = pd.read_csv(io.BytesIO(user.download("CSV").path().read_bytes()), index_col="case")
    assert (kept.price["S5"], kept.area["S7"]) == (123_400, 99)
    user.button("Undo change 3").click()
    expect(page.get_by_text("100 cases, from sales.csv.")).to_be_visible()


def test_a_preview_that_is_overtaken_changes_nothing(user, saved, sales):
    user.keep(saved(sales[:100].rename(columns={"sale": "id"})))
    user.page.get_by_label("Drop a newer export").set_input_files(saved(sales.rename(columns={"sale": "id"})))
    expect(user.button("Refresh the library")).to_be_visible()
    assert user.page.request.post(f"{user.address}/case/remove?library=cases&case=S3").ok
    user.button("Refresh the library").click()
    expect(user.alert).to_contain_text("have changed since this preview")


def test_saved_estimates_are_found_again_and_take_just_the_stated_facts(user, saved, market):
    page = user.keep(saved(market)).page
    for title, area in (("Corner house", 1500), ("Mill lane", 2100)):
        user.go("/estimate", **{"given.area": area, "given.kind": "house"})
        figure = page.locator(".figure").inner_text()
        user.field("Title").fill(title)
        user.button("Save").click()
        expect(user.heading).to_have_text(title)
        expect(page.locator(".figure")).to_have_text(figure)
    user.visit("Outcomes")
    expect(page.locator("tbody th")).to_have_text(
        [re.compile(r"Mill lane\s+price: area 2100, kind house"), re.compile("Corner")]
    )
    user.link("Mill lane").first.click()
    assert figure in user.download("Download the report").path().read_text()
    user.button("Delete").click()
    user.field("Find").fill("corner 1500")
    page.keyboard.press("Enter")
    user.link("Record the outcome of Corner house").click()
    expect(page.locator(".panel .target dt")).to_have_text(["area", "kind"])
    user.describe(**{"True value": "-270,000", "Name of the case": "corner", "Sold": "2025-02-03"})
    user.button("Record the outcome").click()
    expect(user.alert).to_contain_text("is negative")
    user.field("True value").fill("2,700,000")
    user.button("Record the outcome").click()
    user.button("Record it anyway").click()
    expect(page.get_by_role("row", name="Corner house")).to_contain_text(re.compile(r"-\d\d\.\d% outside the range"))
    user.link("Corner house").click()
    user.field("Corrected value").fill("270,000")
    user.button("Correct the outcome").click()
    expect(page.get_by_text("The range held in 1 of 1.")).to_be_visible()
    expect(page.locator("tbody tr")).to_have_count(1)
    user.go("/case", case="corner")
    known = page.locator(".values tr").filter(has_not_text="unknown").locator("th")
    expect(known).to_have_text(["area", "kind", "price", "sold"])
    user.link("Corner house").click()
    user.button("Withdraw the outcome").click()
    expect(user.button("Record the outcome")).to_be_visible()
    assert user.go("/case", case="corner").status == 404


def test_what_was_learned_is_overruled_and_holds_again(user, saved, sales):
    page, file = user.page, saved(sales.drop(columns="sale"))
    kb, house = KnowledgeBase().load(file), HOUSE | {"age": 5}
    asked, learned = {f"given.{name}": value for name, value in house.items()}, kb.estimate("price", house)
    user.keep(file).visit("Learned")
    user.button("Deny age").click()
    expect(page.get_by_text("Price does not depend on age.")).to_be_visible()
    expect(page.get_by_text("falls with age")).to_have_count(0)
    user.unfold("Overrule these levels")
    user.field("High begins at").fill("10")
    user.button("Set the levels").click()
    expect(user.alert).to_contain_text("High must begin above Medium")
    user.field("High begins at").fill("400,000")
    user.button("Set the levels").click()
    expect(page.get_by_text(re.compile("and High begins at 400,000"))).to_be_visible()
    page.get_by_label("Overrule town").click()
    user.describe(**{"Value of town": "Boone", "Effect of town": "-10%"})
    user.button("Set the effect of town").click()
    expect(page.locator("figure", has_text="town").locator(".bars")).to_contain_text(re.compile(r"Boone\s*-10%"))
    user.go("/estimate", **asked)
    expect(page.locator(".report")).to_contain_text("price does not depend on age", ignore_case=True)
    expect(page.locator(".grid").get_by_role("rowheader", name="age")).to_have_count(0)
    user.visit("Learned")
    for left in (2, 1, 0):
        page.get_by_role("button", name="Withdraw").first.click()
        expect(page.get_by_role("button", name="Withdraw")).to_have_count(left)
    user.go("/estimate", **asked)
    user.sees(learned)


def test_a_graph_is_shown_by_class_and_its_cases_have_pages(user, atlas):
    page = user.keep(atlas).page
    user.go("/learned", quantity="elevation")
    expect(page.get_by_role("heading", name="The 42 known values of all the cases")).to_be_visible()
    user.field("Class").select_option("Peak")
    expect(page.get_by_role("heading", name="The 18 known values of Peak cases")).to_be_visible()
    cuts = next(
        each.partition.cuts
        for each in KnowledgeBase().load(atlas).carve().partitions
        if (each.context.label, each.quantity.name) == ("Peak", "elevation")
    )
    expect(page.get_by_text(f"Medium begins at {cuts[0]:,g}, and High begins at {cuts[1]:,g}.")).to_be_visible()
    user.visit("Cases")
    assert "node/" not in page.locator("main").inner_text()
    user.field("Find").fill("osterland")
    page.keyboard.press("Enter")
    expect(page.locator("tbody tr").first).to_contain_text(re.compile(r"Österland\s*Land.*9,000,000"))
    user.link("Österland").first.click()
    expect(page.get_by_role("row", name="borders").first).to_contain_text("Westland")

    user.go("/estimate", quantity="population")
    user.describe(Class="Town")
    user.describe(**{"in": "Westland", "elevation": 130})
    given = {"rdf:type": "Town", "in": "Westland", "elevation": 130}
    user.sees(KnowledgeBase().load(atlas).estimate("population", given))
    user.button("Save").click()
    user.describe(**{"True value": 31000, "Name of the case": "Newtown"})
    user.button("Record the outcome").click()
    user.link("Newtown").click()
    user.link("Newtown").click()
    expect(page.locator(".chips")).to_have_text("Town")
    expect(page.get_by_role("row", name="in Westland", exact=True)).to_be_visible()


def test_an_estimate_of_one_of_two_properties_that_end_alike_is_listed(user, saved):
    prefixes = (
        "@prefix : <http://example.org/> . @prefix s: <http://schema.org/> . @prefix t: <http://example.org/tax#> ."
    )
    houses = (
        f":h{n} s:floorSize {40 + 9 * n} ; s:value {3000 * (40 + 9 * n) + n % 3} ; t:value {n % 5} ." for n in range(14)
    )
    user.keep(saved("\n".join([prefixes, *houses]), "values.ttl")).visit("Estimate")
    user.field("Quantity").select_option(label="value [schema.org]")
    user.describe(floorSize=100)
    user.button("Save").click()
    user.page.wait_for_url("**/saved?*")
    user.visit("Outcomes")
    expect(user.page.locator("tbody th")).to_contain_text("value [schema.org]: floorSize 100")


def test_search_finds_ids_numbers_dates_and_names_without_their_accents(user, saved, sales):
    cases = sales.rename(columns={"sale": "id"}).assign(
        sold=pd.date_range("2023-01-01", periods=120, freq="D").strftime("%d.%m.%Y")
    )
    user.open(saved(cases))
    price = f"${sales.price[40]:,.0f}"
    for search, count in (
        ("sao PAULO", (sales.town == "São Paulo").sum()),
        ("S119", 1),
        ("2023-02", 28),
        ("25.03.2023", 1),
        (price, (sales.price == sales.price[40]).sum()),
        (f"{sales.area[7]} {sales.town[7]}", 1),
    ):
        user.go("/cases", search=search)
        expect(user.heading).to_have_text(f"{count} case{'s' * int(count != 1)} with “{search}”")


def test_an_evaluation_outlasts_a_double_click_and_a_reload(user, saved, sales):
    page, jobs = user.open(file := saved(sales)).page, set()
    page.on("request", lambda each: "/api/evaluations/" in each.url and jobs.add(each.url))
    user.visit("Evaluate")
    user.field("Strata of").select_option("town")
    user.button("Evaluate").dblclick()
    expect(page.get_by_role("progressbar")).to_be_visible()
    page.reload()
    expect(page.get_by_role("heading", name="Ratio study")).to_be_visible()
    expect(page.get_by_role("row", name="Boone")).to_be_visible()
    user.visit("Cases")
    user.visit("Evaluate")
    assert page.get_by_role("heading", name="Analogy helps").is_visible()
    assert len(jobs) <= 1
    assert KnowledgeBase().load(file).evaluate("price", by="town").verdict in (
        user.download("Download the report").path().read_text()
    )
    user.field("Quantity").select_option("age")
    expect(page.get_by_text("Out of date: this is not")).to_be_visible()


def test_the_ratio_study_of_a_column_and_past_overruns(user, examples):
    page, kb = user.page, KnowledgeBase().load(examples / "past_projects.csv")
    user.open(examples / "past_projects.csv").visit("Evaluate")
    user.link("Ratio study of a column").click()
    user.describe(**{"Values to judge": "budget", "Prices paid": "cost"})
    projects = pd.read_csv(examples / "past_projects.csv")
    expect(page.get_by_role("row", name="Median ratio").first).to_contain_text(
        f"{(projects.budget / projects.cost).median():.3f}"
    )
    user.link("Overruns").click()
    user.describe(**{"Estimated": "budget", "Actual": "cost", "Risk of an overrun": "30%", "Filter 1": "kind"})
    user.field("Value of filter 1").fill("rail")
    user.sees(kb.overruns("budget", "cost", where={"kind": "rail"}, risk=0.3))


def test_a_query_shows_names_and_leads_to_cases(user):
    user.go("/")
    user.button("Countries").click()
    expect(user.heading).to_have_text("142 cases")
    user.visit("SPARQL")
    user.page.get_by_role("link", name="levels", exact=True).click()
    user.field("?case").fill("Sierra Leone")
    user.page.keyboard.press("Enter")
    expect(user.page.get_by_text("8 rows.", exact=True)).to_be_visible()
    assert "%20" not in user.page.locator(".results").inner_text()
    user.go("/query", sparql="SELECT ?case { ?case data:area ?area } ORDER BY ?area LIMIT 1")
    user.link("Hong Kong").or_(user.link("Singapore")).or_(user.link("Bahrain")).click()
    expect(user.page.get_by_role("row", name="continent")).to_contain_text("Asia")


def test_the_chosen_library_stays_from_page_to_page(user, saved, sales):
    user.keep(saved(sales, "a&b.csv")).keep(saved("kind,effort\n" + "x,1\ny,2\n" * 6, "tasks.csv"))
    user.field("Library").select_option(label="a&b")
    expect(user.heading).to_have_text("a&b")
    for name in ("Estimate", "Outcomes", "Breakdown", "Evaluate", "Learned", "Columns", "SPARQL", "Cases"):
        user.visit(name)
        expect(user.field("Library").locator(":checked")).to_have_text("a&b")
    expect(user.heading).to_have_text("120 cases")


def test_what_is_saved_or_downloaded_is_what_the_page_showed(user, saved, sales):
    page = user.keep(saved(sales.rename(columns={"sale": "id"}))).page
    user.go("/estimate", **{f"given.{name}": value for name, value in HOUSE.items()})
    for press in (user.button("Save").click, user.link("Download the report").click):
        before, best = (
            page.locator("[data-seen]").get_attribute("data-seen"),
            page.locator("[data-choose=drop]").first.get_attribute("data-case"),
        )
        assert page.request.post(f"{user.address}/case/remove?library=cases&case={best}").ok
        press()
        expect(page.locator("[data-seen]")).not_to_have_attribute("data-seen", before)
        expect(user.alert).to_contain_text("have changed since this page was made")
    assert page.request.get(f"{user.address}/api/estimates").json() == []
    user.button("Save").click()
    page.wait_for_url("**/saved?*")


def test_a_saved_estimate_opens_again_with_its_whole_form(user, saved, market):
    page = user.keep(saved(market)).page
    form = {
        "quantity": "price",
        "title": "Mill lane",
        "given.area": "1500",
        "given.kind": "house",
        "as_of": "2024-06-30",
    }
    form |= {"within_time": "18 months", "base_year": "2023", "index": "date,index\n2022,100.0\n2023,110.0\n2024,121.0"}
    form |= {"filter.1.attribute": "area", "filter.1.relation": "<=", "filter.1.value": "2400", "level": "0.8"}
    form |= {"filter.2.attribute": "kind", "filter.2.relation": "same", "pin": "100", "remark.pin.100": "next door"}
    form |= {"weight.100": "40%", "adjust.100:view": "+2%", "rate.area": "90", "remark.rate.area": "paired sales"}
    user.go("/estimate", **form)
    shown = page.locator(".report header").inner_text()
    user.button("Save").click()
    user.link("Estimate it again").click()
    assert user.asked.items() >= form.items()
    assert page.locator(".report header").inner_text() == shown
