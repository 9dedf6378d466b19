import shutil
from contextlib import ExitStack
from pathlib import Path
from urllib.parse import parse_qsl, urlencode, urlsplit

import pytest
from playwright.sync_api import expect, sync_playwright

expect.set_options(timeout=30_000)

EXAMPLES = Path(__file__).parents[3] / "examples"


class Visitor:
    """One person at the workbench, in a browser of their own."""

    def __init__(self, page, address):
        self.page, self.address = page, address

    def go(self, path, **fields):
        return self.page.goto(f"{self.address}{path}{'?' * bool(fields)}{urlencode(fields, doseq=True)}")

    def open(self, file):
        self.go("/open")
        self.page.get_by_label("Drop a file").set_input_files(file)
        self.page.wait_for_url("**/?upload=*")
        return self

    def keep(self, file):
        """Open a file, and keep it as a library."""
        self.open(file).link("Keep").click()
        self.button("Keep it").click()
        self.page.wait_for_url("**/library?library=*")
        return self

    def visit(self, name):
        with self.page.expect_navigation():
            self.page.get_by_role("navigation", name="Pages").get_by_role("link", name=name).click()

    def field(self, label):
        return self.page.get_by_label(label, exact=True)

    def button(self, name):
        return self.page.get_by_role("button", name=name, exact=True)

    def link(self, name):
        return self.page.locator("main").get_by_role("link", name=name)

    def unfold(self, title):
        self.page.locator("summary", has_text=title).first.click()

    def describe(self, **values):
        for label, value in values.items():
            field = self.field(label)
            is_a_choice = field.evaluate("field => field.tagName") == "SELECT"
            field.select_option(str(value)) if is_a_choice else field.fill(str(value))

    @property
    def heading(self):
        return self.page.get_by_role("heading", level=1).first

    @property
    def alert(self):
        return self.page.get_by_role("alert")

    @property
    def asked(self):
        """The fields in the address."""
        return dict(parse_qsl(urlsplit(self.page.url).query))

    def settled(self):
        expect(self.page.locator("#result")).to_have_attribute("aria-busy", "false")

    def sees(self, estimate):
        """Check that the page has come to the same report as Python, and does not call it out of date."""
        self.settled()
        expect(self.page.locator("#result[data-stale]")).to_have_count(0)
        html = estimate.to_html()
        for mark in ('<p class="figure">', '<p class="range">'):
            text = html.partition(mark)[2].partition("<")[0].strip()
            expect(self.page.locator(f"#result .{mark.split(chr(34))[1]}").first).to_contain_text(text)

    def download(self, name):
        with self.page.expect_download() as download:
            self.link(name).click()
        return download.value


@pytest.fixture(scope="module")
def browser():
    if not shutil.which("chromium"):
        pytest.skip("Chromium is not installed.")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=shutil.which("chromium"))


@pytest.fixture
def arrive(browser, workbench):
    """Bring a new visitor, whose pages must raise no script error and ask for nothing from elsewhere."""
    faults = []

    def heard(message):
        if message.type == "error" and "Failed to load resource" not in message.text:
            faults.append(message.text)

    def arrival(address=workbench, **device):
        page = contexts.enter_context(browser.new_context(**device)).new_page()
        page.on("pageerror", faults.append)
        page.on("console", heard)
        page.on("dialog", lambda dialog: dialog.accept())
        page.on("request", lambda each: each.url.startswith((address, "data:", "blob:")) or faults.append(each.url))
        page.on("response", lambda each: each.status == 500 and faults.append(each.url))
        return Visitor(page, address)

    with ExitStack() as contexts:
        yield arrival
    assert faults == []


@pytest.fixture
def user(arrive):
    return arrive()


@pytest.fixture
def examples():
    return EXAMPLES


@pytest.fixture
def atlas(saved):
    """A graph of towns and peaks in three lands. Both classes have an elevation, and censuses are blank nodes."""
    lines = ["@prefix : <http://example.org/atlas/> . @prefix rdfs: <http://www.w3.org/2000/01/rdf-schema#> ."]
    lands = ["Österland", "Westland", "Nordland"]
    for at, land in enumerate(lands):
        lines.append(
            f':land{at} a :Land ; rdfs:label "{land}" ; :population {9_000_000 - at} ; :borders :land{(at + 1) % 3} .'
        )
    for at in range(24):
        lines.append(
            f':town{at} a :Town ; rdfs:label "Town {chr(65 + at)}" ; :in :land{at % 3} ; :twin :town{(at + 3) % 24} ;'
            f" :elevation {20 + 100 * (at % 3) + at} ; :population {(at + 2) * 1000 * (1 + at % 3)} ;"
            f" :census [ a :Census ; :households {400 * (at + 1)} ] ."
        )
    for at in range(18):
        lines.append(
            f':peak{at} a :Peak ; rdfs:label "Peak {chr(65 + at)}" ; :in :land{at % 3} ; :elevation {2000 + 90 * at} .'
        )
    return saved("\n".join(lines), "atlas.ttl")
