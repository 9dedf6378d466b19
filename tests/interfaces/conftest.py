import firefox_driver
import pytest


@pytest.fixture(scope="module")
def running_firefox():
    if not firefox_driver.PROGRAM:
        pytest.skip("Firefox is not installed.")
    with firefox_driver.started() as browser:
        yield browser


@pytest.fixture
def firefox(running_firefox):
    """A tab of headless Firefox with no cookies, whose scripts must raise no error."""
    with running_firefox.tab() as tab:
        yield tab
        assert tab.errors() == []
