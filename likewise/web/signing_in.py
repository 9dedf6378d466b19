"""The token that a server asks for, the ways to present it, and the page that asks a browser for it."""

import hmac
from dataclasses import dataclass, field
from html import escape
from urllib.parse import unquote_to_bytes

from starlette.responses import HTMLResponse

from likewise.kb.errors import LikewiseError

SIGN_IN_PATH = "/sign-in"
SHORTEST_TOKEN = 16
# Whole in itself, since no other file is served before signing in.
_PAGE = """<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>Sign in · Likewise</title>
<link rel="icon" href="data:,">
<style>
  :root {{ color-scheme: light dark; font: 16px/1.5 system-ui, sans-serif; }}
  main {{ max-width: 22rem; margin: 15vh auto 0; padding: 0 1rem; }}
  h1 {{ font-size: 1.5rem; margin: 0; }}
  label {{ display: block; font-weight: 600; }}
  input, button {{ box-sizing: border-box; width: 100%; min-height: 44px; border-radius: 6px; font: inherit; }}
  input {{ margin: .25rem 0 1rem; padding: 0 .75rem; border: 1px solid #888; }}
  button {{ border: 0; background: #1f5c8b; color: white; font-weight: 600; cursor: pointer; }}
  [role=alert] {{ padding-left: .75rem; border-left: 4px solid #c0392b; }}
</style>
<main>
  <h1>Sign in to Likewise</h1>
  <p>Whoever runs this server can give you its token.</p>
  {complaint}
  <form method="post" action="{action}">
    <input type="hidden" name="next" value="{wanted}">
    <label for="token">Token</label>
    <input id="token" name="token" type="password" autocomplete="current-password" required autofocus>
    <button>Sign in</button>
  </form>
</main>
</html>
"""


def sign_in_page(wanted: str, mistaken: bool) -> HTMLResponse:
    """The page that asks for the token, and then leads to the `wanted` address."""
    complaint = '<p role="alert">That is not this server’s token.</p>' if mistaken else ""
    return HTMLResponse(_PAGE.format(action=SIGN_IN_PATH, wanted=escape(wanted), complaint=complaint), 401)


@dataclass(frozen=True)
class Token:
    """The secret that admits clients. One that some client could not send is refused."""

    text: str = field(repr=False)

    def __post_init__(self) -> None:
        if len(self.text) < SHORTEST_TOKEN:
            fault = f"is too short: it needs {SHORTEST_TOKEN} characters or more"
        elif "#" in self.text:
            fault = 'holds "#", and a browser does not send what follows that in an address'
        elif not (self.text.isascii() and self.text.isprintable()):
            fault = "holds a character other than printable ASCII, which clients do not send alike in a header"
        elif self.text != self.text.strip():
            fault = "begins or ends with a space, which is lost in a header"
        else:
            return
        raise LikewiseError(f"The token {fault}. Choose another, such as the output of: openssl rand -hex 16")

    def matches(self, offered: str) -> bool:
        return hmac.compare_digest(offered.strip().encode(), self.text.encode())

    def voucher(self, host: str) -> str:
        """What a browser keeps once it has signed in at `host`. The token cannot be read from it."""
        return hmac.new(self.text.encode(), f"signed in at {host}".encode(), "sha256").hexdigest()

    def taken_from(self, query: bytes) -> bytes | None:
        """The query string without `token=` and this token, or None if they are not in it.

        A query is not parsed as a form here, since a token that is pasted as it is may hold "&", "+" or "%".
        """
        secret, fields = self.text.encode(), query.split(b"&")
        start = next((at for at, each in enumerate(fields) if each.startswith(b"token=")), None)
        if start is None:
            return None
        encoded = fields[start].removeprefix(b"token=")
        if any(hmac.compare_digest(unquote_to_bytes(each), secret) for each in (encoded, encoded.replace(b"+", b" "))):
            return b"&".join(fields[:start] + fields[start + 1 :])
        # A browser escapes some of what is pasted, such as spaces, so both sides are unescaped.
        end = start + secret.count(b"&") + 1
        pasted = b"&".join(fields[start:end]).removeprefix(b"token=")
        if hmac.compare_digest(unquote_to_bytes(pasted), unquote_to_bytes(secret)):
            return b"&".join(fields[:start] + fields[end:])
        return None
