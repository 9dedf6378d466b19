import struct

import pytest
from firefox_driver import FirefoxError

pytestmark = pytest.mark.integration

TOKEN = "a+token/with&odd=signs; %41 \"100%'"
CASES = "(await (await fetch('/api/describe')).json()).cases"


@pytest.fixture(scope="module")
def address(serve):
    return serve("example:countries", "--token", TOKEN)


def test_firefox_signs_in_and_shows_and_prints_a_page(firefox, address):
    firefox.open(f"{address}/estimate?quantity=area")
    firefox.type("[type=password]", "mistaken")
    firefox.type("[type=password]", TOKEN)
    firefox.click("button")
    firefox.wait_for("document.readyState === 'complete' && !document.title.includes('Sign in')")
    assert firefox.run("[location.pathname, location.search.includes('quantity=area')]") == ["/estimate", True]
    assert firefox.run(CASES) == 142
    for width in (390, 1280):
        firefox.resize(width, 100)
        assert firefox.run("innerWidth") == width
        _, height = struct.unpack(">II", firefox.screenshot()[16:24])
        assert height == pytest.approx(firefox.run("document.documentElement.scrollHeight"), abs=1)
        assert height > 100
    assert firefox.pdf().startswith(b"%PDF")


def test_two_servers_take_a_token_that_is_pasted_as_it_is(firefox, address, serve):
    other = serve("example:players", "--token", TOKEN[::-1])
    firefox.open(f"{address}/?token={TOKEN}")
    firefox.open(f"{other}/?token={TOKEN[::-1]}")
    assert (firefox.run("location.href.includes('token')"), firefox.run(CASES) > 0) == (False, True)
    firefox.open(address)
    assert firefox.run(CASES) == 142


def test_script_errors_are_noticed(running_firefox, address):
    with running_firefox.tab() as tab:
        tab.open(address)
        with pytest.raises(FirefoxError, match="missing is not defined"):
            tab.run("missing")
        tab.run("console.error('logged')")
        tab.run("new Promise((done) => { setTimeout(() => { throw Error('thrown') }); setTimeout(done, 200) })")
        assert tab.errors() == ["logged", "Error: thrown"]
