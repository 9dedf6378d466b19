import httpx
import pytest

TOKEN = "a-token-that-is-long-enough"


@pytest.fixture(scope="module")
def countries(serve):
    with httpx.Client(base_url=serve("example:countries"), timeout=60) as client:
        yield client


@pytest.mark.parametrize(
    "headers",
    [
        {"Host": "elsewhere.example"},
        {"Origin": "http://elsewhere.example"},
        {"Origin": "null"},
        {"Sec-Fetch-Site": "cross-site"},
    ],
)
def test_other_sites_are_refused(countries, headers):
    assert countries.get("/api/describe", headers=headers).status_code == 403


def test_another_address_needs_a_token(likewise, serve):
    assert "needs a --token" in likewise("serve", "example:countries", "--host", "0.0.0.0").err
    with httpx.Client(base_url=serve("example:countries", "--token", TOKEN), follow_redirects=True) as client:
        assert [
            client.get("/api/describe", headers={"Authorization": f"Bearer {each}"}).status_code
            for each in ("wrong", TOKEN)
        ] == [401, 200]
        assert TOKEN not in str(client.get("/cases", params={"token": TOKEN}).url)
        assert client.get("/api/describe").status_code == 200
