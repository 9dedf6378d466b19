"""Sixteen clients for 30 s on loopback, with the server's Prolog worker killed halfway."""

import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from itertools import cycle
from pathlib import Path
from typing import Any

import httpx
import psutil

from benchmarks.common import header, row, seconds
from benchmarks.speed import library

CLIENTS = 16
SECONDS = 30


def load(address: str, server: psutil.Process, targets: list[Any]) -> None:
    def ask(client: httpx.Client, target: Any) -> httpx.Response:
        return client.post("/api/estimate", json={"quantity": "y", "given": target})

    def megabytes() -> float:
        return float(sum(each.memory_info().rss for each in (server, *server.children())) / 2**20)

    with httpx.Client(base_url=address, timeout=60) as client:
        first, alone = seconds(lambda: ask(client, targets[0])), [ask(client, target).json() for target in targets]
        pages = cycle(
            {"quantity": "y", **{f"given.{name}": value for name, value in target.items()}} for target in targets
        )
        changed = seconds(lambda: client.get("/estimate", params=next(pages)).raise_for_status(), 20)
        dropped = seconds(
            lambda: client.get("/estimate", params=next(pages) | {"drop": "1", "pin": "2"}).raise_for_status(), 20
        )
        single = seconds(lambda: ask(client, targets[0]), 20)
    end = time.monotonic() + SECONDS

    def client_run(number: int) -> list[bool]:
        right: list[bool] = []
        with httpx.Client(base_url=address, timeout=60) as own:
            while time.monotonic() < end:
                at = (number + len(right)) % len(targets)
                right.append(ask(own, targets[at]).json() == alone[at])
        return right

    with ThreadPoolExecutor(CLIENTS) as pool:
        runs = pool.map(client_run, range(CLIENTS))
        time.sleep(SECONDS / 6)
        early = megabytes()
        time.sleep(SECONDS / 3)
        (worker,) = server.children()
        worker.kill()
        answers = [right for run in runs for right in run]
    header("The server, with 10,000 cases of 20 attributes", "measure", "result")
    row("first estimate, which learns the model", f"{first:.1f} s")
    row("the page after a change of value", f"{1000 * changed:.0f} ms")
    row("the page with a pin and a drop", f"{1000 * dropped:.0f} ms")
    row("errors, or answers unlike one client's", f"{answers.count(False)} of {len(answers):,}")
    row("answers a second, over one client's", len(answers) / SECONDS * single)
    row(f"memory at the end, over that after {SECONDS // 6} s", f"{megabytes() / early:.2f} ({megabytes():.0f} MB)")


if __name__ == "__main__":
    X, y = library(10_000)
    with tempfile.TemporaryDirectory() as folder:
        X.assign(y=y).to_csv(file := Path(folder, "cases.csv"), index=False)
        with psutil.Popen(
            [sys.executable, "-m", "likewise", "serve", file, "--port", "0"], stdout=subprocess.PIPE, text=True
        ) as process:
            try:
                load(process.stdout.readline().split()[3], process, library(20, seed=1)[0].to_dict("records"))
            finally:
                process.terminate()
