import shlex
import shutil
import subprocess
from concurrent.futures import ThreadPoolExecutor

import httpx
import pytest
from bs4 import BeautifulSoup
from playwright.sync_api import expect

from likewise import KnowledgeBase

ENDLESS = "SELECT (COUNT(*) AS ?n) { ?a ?b ?c . ?d ?e ?f . ?g ?h ?i . ?j ?k ?l }"


def test_each_visitor_has_their_own_files_and_libraries(arrive, saved, sales):
    first, second = arrive().open(saved(sales, "secret.csv")), arrive()
    address = first.page.url
    second.go("/")
    assert "secret" not in second.page.content()
    assert second.page.goto(address).status == 404
    second.keep(saved(sales[:30], "mine.csv"))
    first.page.reload()
    expect(first.heading).to_have_text("120 cases")
    assert "mine" not in first.page.locator("body").inner_text()
    assert first.page.request.get(f"{first.address}/api/describe?library=mine").status == 400
    assert httpx.get(f"{first.address}/api/cases", timeout=60).status_code == 400


@pytest.mark.integration
def test_kept_libraries_outlast_the_server_and_open_elsewhere_by_their_key(arrive, serve, saved, sales, tmp_path):
    first = arrive(serve("--homes", tmp_path / "homes")).keep(saved(sales))
    first.unfold("Your key")
    key = first.page.locator(".secret").inner_text()
    (folder,) = tmp_path.glob("homes/*/workbench")
    assert key not in str(folder)
    with KnowledgeBase(folder) as kb:
        assert kb.describe()["cases"] == 120
    other = arrive(serve("--homes", tmp_path / "homes"))
    other.go("/")
    other.unfold("another browser")
    other.field("Your key").fill("0" * 32)
    other.button("Use this key").click()
    expect(other.alert).to_contain_text("No libraries are kept here")
    other.field("Your key").fill(key)
    other.button("Use this key").click()
    expect(other.page.get_by_text("120 cases, from cases.csv")).to_be_visible()


@pytest.mark.integration
def test_on_a_shared_folder_a_file_is_private_until_it_is_kept(arrive, serve, saved, sales, tmp_path):
    address = serve(tmp_path / "office", "--write")
    first, second = arrive(address).open(saved(sales)), arrive(address)
    second.go("/")
    expect(second.heading).to_have_text("Estimate a number by analogy")
    first.link("Keep as a library").click()
    first.button("Keep it").click()
    expect(first.heading).to_have_text("cases")
    second.page.reload()
    expect(second.heading).to_have_text("120 cases")


@pytest.mark.integration
def test_corrections_to_a_served_file_are_one_visitors_own(arrive, serve, saved, sales):
    address = serve(file := saved(sales), "--ignore", "Sale")
    file.write_text("it was overwritten")
    first, second = arrive(address), arrive(address)
    first.go("/")
    with first.page.expect_navigation():
        first.field("Read age as").select_option("category")
    expect(first.field("Read sale as")).to_have_value("ignore")
    expect(first.link("Estimate age")).to_have_count(0)
    second.go("/")
    expect(second.link("Estimate age")).to_be_visible()
    assert second.go("/open").status == 403


def test_slow_requests_hold_up_nobody_else(serve):
    """One visitor asks for more than all the workers could take, and none of it will ever finish."""
    address = serve("example:countries", "--query-seconds", 600, "--workers", 2)
    with httpx.Client(base_url=address, timeout=120) as greedy, httpx.Client(base_url=address, timeout=120) as other:
        greedy.get("/")
        with ThreadPoolExecutor(3) as pool:
            slow = [
                pool.submit(greedy.get, "/sparql", params={"query": f"{ENDLESS} LIMIT {n}"}, timeout=4)
                for n in (1, 2, 3)
            ]
            assert all(isinstance(each.exception(), httpx.ReadTimeout) for each in slow)
        assert other.get("/learned").status_code == 200
        assert other.post("/api/estimate", json={"quantity": "area", "case": "Peru"}).status_code == 200
        assert other.get("/sparql", params={"query": "ASK {}"}).json()["boolean"]


def test_an_evaluation_is_started_once_and_can_be_stopped(workbench, saved, sales):
    with httpx.Client(base_url=workbench, timeout=120) as client:
        client.put("/api/source", params={"name": "sales.csv"}, content=saved(sales).read_bytes())
        trials = ({"quantity": "price", "folds": 20}, {"quantity": "price", "folds": 20}, {"quantity": "age"})
        first, again, queued = (client.post("/api/evaluations", json=each).json()["id"] for each in trials)
        assert first == again != queued
        assert httpx.post(f"{workbench}/evaluate/stop", params={"job": first}).status_code == 200
        assert "error" not in client.get(f"/api/evaluations/{first}").json()
        for job in (queued, first):
            client.post("/evaluate/stop", params={"job": job})
        assert client.get(f"/api/evaluations/{queued}").json()["error"] == "The evaluation was stopped."
        assert client.get("/api/describe").json()["cases"] == 120


def test_a_file_cannot_be_written_outside_the_servers_folder_and_old_ones_are_closed(workbench):
    with httpx.Client(base_url=workbench, timeout=120) as client:

        def opened(name, content="x,y\n1,2\n3,4\n"):
            return client.put("/api/source", params={"name": name}, content=content)

        assert opened("../../up.csv", "").json()["detail"].startswith("up.csv: It is empty")
        assert "Give the file a name" in opened("..").text
        keys = [opened(f"{n}.csv").json()["upload"] for n in range(6)]
        assert [client.get("/api/describe", params={"upload": key}).status_code for key in keys] == [404, *[200] * 5]


def test_an_unknown_address_is_a_page_for_a_person_and_json_for_a_program(user):
    assert user.go("/nowhere").status == 404
    expect(user.alert).to_have_text("There is no page at this address.")
    assert httpx.get(f"{user.address}/api/nowhere").json() == {"detail": "There is no page at this address."}


@pytest.mark.skipif(not shutil.which("curl"), reason="curl is not installed.")
@pytest.mark.integration
def test_the_examples_of_the_api_page_are_about_the_served_cases(serve, sales, tmp_path):
    with KnowledgeBase(tmp_path / "kb") as kb:
        kb.load(sales.rename(columns={"price": "cost"}), library="it's").load("example:players")
    page = BeautifulSoup(httpx.get(serve(tmp_path / "kb") + "/docs", timeout=60).text, "html.parser")
    examples = {each.h2.text: each.pre.text for each in page.select(".route")}
    for title in ("GET /api/cases", "POST /api/estimate", "POST /api/solve", "POST /api/evaluations", "GET /sparql"):
        subprocess.run([*shlex.split(examples[title]), "-sf", "--noproxy", "*"], check=True, capture_output=True)


@pytest.mark.skipif(not shutil.which("curl"), reason="curl is not installed.")
def test_the_examples_of_the_api_page_work(workbench, tmp_path, sales):
    sales.to_csv(tmp_path / "sales.csv", index=False)
    page = BeautifulSoup(httpx.get(f"{workbench}/docs", timeout=60).text, "html.parser")
    examples = {each.h2.text: each.pre.text for each in page.select(".route")}
    assert "Authorization: Bearer" in page.text

    def status(title):
        command = [*shlex.split(examples[title]), "-s", "--noproxy", "*", "-o", "answer", "-w", "%{http_code}"]
        return int(subprocess.check_output(command, cwd=tmp_path))

    asking = ("GET /api/describe", "GET /api/cases", "POST /api/estimate", "POST /api/solve", "GET /api/estimates")
    for title in ("PUT /api/example/{name}", *asking, "PUT /api/source", "GET /sparql", "POST /sparql"):
        assert status(title) == 200, (tmp_path / "answer").read_text()
    # The others are understood, and refused only since the file is not kept.
    changing = ("POST /api/estimates", "POST /api/outcomes", "POST /api/outcomes/withdraw")
    assert set(map(status, (*changing, "DELETE /api/estimates/{name}"))) == {403}


def test_a_correction_does_not_replace_one_that_its_maker_has_not_seen(user, saved, sales):
    user.keep(saved(sales))
    tabs = [user.page, user.page.context.new_page()]
    for user.page, area in zip(tabs, (98, 99), strict=True):
        user.go("/case", case=7)
        user.unfold("Correct or remove")
        user.describe(**{"Attribute": "area", "New value": area})
    user.button("Correct it").click()
    expect(user.page.get_by_role("row", name="area")).to_contain_text("99")
    user.page = tabs[0]
    user.button("Correct it").click()
    expect(user.alert).to_contain_text("has been changed since")
    user.page.reload()
    expect(user.page.get_by_role("row", name="area")).to_contain_text("99")


def test_a_bookmark_of_a_closed_file_leads_to_the_library_that_it_became(user, saved, sales):
    user.keep(file := saved(sales))
    assert user.go("/estimate", upload="0c105ed0", quantity="price", **{"given.area": 250}).status == 404
    user.link("use it with those cases").click()
    user.sees(KnowledgeBase().load(file).estimate("price", {"area": 250}))
