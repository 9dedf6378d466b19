"""Headless Firefox, driven by WebDriver BiDi, which it speaks without a driver program.

Playwright needs either its own build of Firefox or commands that the extended support release lacks.
"""

import base64
import contextlib
import itertools
import json
import shutil
import socket
import subprocess
import tempfile
import time
from pathlib import Path

from websockets.sync.client import connect

PROGRAM = shutil.which("firefox-esr") or shutil.which("firefox")
SECONDS = 60
KEYS = {"Backspace": "\ue003", "Tab": "\ue004", "Enter": "\ue007", "Escape": "\ue00c"}
# Under remote control Firefox turns off updates and telemetry by itself. These stop the rest.
OFFLINE = {
    "network.dns.disabled": True,
    "network.trr.mode": 5,
    "network.captive-portal-service.enabled": False,
    "network.connectivity-service.enabled": False,
    "network.proxy.type": 1,
    "network.proxy.http": "127.0.0.1",
    "network.proxy.ssl": "127.0.0.1",
    "network.proxy.failover_direct": False,
    "network.proxy.allow_bypass": False,
}


class FirefoxError(Exception):
    """A command that Firefox refused, or a script that threw."""


class Firefox:
    """A running browser."""

    def __init__(self, connection):
        self.connection, self.numbers, self.errors = connection, itertools.count(), []
        self.send("session.new", capabilities={"alwaysMatch": {"unhandledPromptBehavior": "accept"}})
        self.send("session.subscribe", events=["log.entryAdded"])

    def send(self, method, **params):
        number = next(self.numbers)
        self.connection.send(json.dumps({"id": number, "method": method, "params": params}))
        while (message := json.loads(self.connection.recv(SECONDS))).get("id") != number:
            if message["type"] == "event" and message["params"]["level"] == "error":
                self.errors.append(message["params"])
        if message["type"] == "error":
            raise FirefoxError(f"{method}: {message['error']}: {message['message']}")
        return message["result"]

    @contextlib.contextmanager
    def tab(self):
        """A tab with cookies of its own, at desktop width."""
        person = self.send("browser.createUserContext")["userContext"]
        try:
            tab = Tab(self, self.send("browsingContext.create", type="tab", userContext=person)["context"])
            tab.resize(1280)
            yield tab
        finally:
            self.send("browser.removeUserContext", userContext=person)


class Tab:
    """One page. Elements are named by CSS selectors, and waited for."""

    def __init__(self, browser, context):
        self.browser, self.context = browser, context

    def _send(self, method, **params):
        return self.browser.send(method, context=self.context, **params)

    def _evaluate(self, expression):
        target = {"context": self.context}
        reply = self.browser.send("script.evaluate", expression=expression, target=target, awaitPromise=True)
        if reply["type"] == "exception":
            raise FirefoxError(reply["exceptionDetails"]["text"])
        return reply["result"]

    def _element(self, selector):
        element = f"document.querySelector({json.dumps(selector)})"
        self.wait_for(f"{element} !== null")
        self.run(f"{element}.scrollIntoView({{block: 'center', inline: 'center', behavior: 'instant'}})")
        return {"sharedId": self._evaluate(element)["sharedId"]}

    def _act(self, device, actions):
        self._send("input.performActions", actions=[{"type": device, "id": device, "actions": actions}])

    def open(self, address):
        self._send("browsingContext.navigate", url=address, wait="complete")

    def resize(self, width, height=800):
        self._send("browsingContext.setViewport", viewport={"width": width, "height": height})

    def run(self, expression):
        """The value of a JavaScript expression, which may use `await`."""
        return json.loads(self._evaluate(f"(async () => JSON.stringify(await ({expression}) ?? null))()")["value"])

    def wait_for(self, expression, seconds=SECONDS):
        """The expression's first true value. It may throw meanwhile, as it does while a page is replaced."""
        deadline = time.monotonic() + seconds
        while True:
            try:
                if last := self.run(expression):
                    return last
            except FirefoxError as error:
                last = error
            if time.monotonic() > deadline:
                raise TimeoutError(f"After {seconds} s, {expression} gives {last!r}.")
            time.sleep(0.05)

    def click(self, selector):
        move = {
            "type": "pointerMove",
            "x": 0,
            "y": 0,
            "origin": {"type": "element", "element": self._element(selector)},
        }
        self._act("pointer", [move, {"type": "pointerDown", "button": 0}, {"type": "pointerUp", "button": 0}])

    def press(self, *keys):
        """Press characters, or keys that are named in `KEYS`."""
        self._act("key", [{"type": way, "value": KEYS.get(key, key)} for key in keys for way in ("keyDown", "keyUp")])

    def type(self, selector, text):
        """Replace what a field holds, key by key."""
        self.click(selector)
        self.run("document.activeElement.select()")
        self.press(*text or ["Backspace"])

    def choose_file(self, selector, path):
        self._send("input.setFiles", element=self._element(selector), files=[str(Path(path).resolve())])

    def screenshot(self):
        """The whole page, as a PNG file's bytes."""
        return base64.b64decode(self._send("browsingContext.captureScreenshot", origin="document")["data"])

    def pdf(self):
        """The page as it prints, as a PDF file's bytes."""
        return base64.b64decode(self._send("browsingContext.print")["data"])

    def errors(self):
        """What scripts have thrown, or logged as errors."""
        self.run("null")  # Events are read along with a reply.
        return [each["text"] for each in self.browser.errors if each["source"].get("context") == self.context]


def _endpoint(process, profile):
    deadline = time.monotonic() + SECONDS
    while process.poll() is None and time.monotonic() < deadline:
        with contextlib.suppress(FileNotFoundError, json.JSONDecodeError):
            return "ws://{ws_host}:{ws_port}/session".format(
                **json.loads((profile / "WebDriverBiDiServer.json").read_text())
            )
        time.sleep(0.1)
    raise FirefoxError(f"Firefox did not start:\n{(profile / 'output').read_text()}")


@contextlib.contextmanager
def started():
    """Firefox with a new profile, which can reach loopback addresses only."""
    with contextlib.ExitStack() as stack:
        profile = Path(stack.enter_context(tempfile.TemporaryDirectory(ignore_cleanup_errors=True)))
        # All but loopback goes to a proxy: a port that is ours, and on which nothing listens.
        dead_end = stack.enter_context(socket.socket())
        dead_end.bind(("127.0.0.1", 0))
        preferences = OFFLINE | {f"network.proxy.{kind}_port": dead_end.getsockname()[1] for kind in ("http", "ssl")}
        preferences |= {"browser.download.folderList": 2, "browser.download.dir": str(profile)}
        lines = [f"user_pref({json.dumps(name)}, {json.dumps(value)});\n" for name, value in preferences.items()]
        (profile / "user.js").write_text("".join(lines))
        command = [PROGRAM, "--headless", "--no-remote", "--profile", profile, "--remote-debugging-port", "0"]
        output = stack.enter_context((profile / "output").open("w"))
        process = stack.enter_context(subprocess.Popen(command, stdout=output, stderr=output))
        stack.callback(process.terminate)
        yield Firefox(stack.enter_context(connect(_endpoint(process, profile), max_size=None, proxy=None)))
