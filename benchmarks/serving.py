"""Sixteen clients for 40 s on loopback, with every Prolog process killed halfway; then one beside a slow one."""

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
SECONDS = 40


def beside_an_evaluation(address: str, target: Any) -> float:
    """Return how much longer a page takes while someone else's cross-validation runs."""
    fields = {"quantity": "y", **{f"given.{name}": value for name, value in target.items()}}
    with httpx.Client(base_url=address, timeout=60) as client, httpx.Client(base_url=address, timeout=60) as other:

        def page() -> None:
            client.get("/estimate", params=fields).raise_for_status()

        page()
        alone, job = seconds(page, 20), other.post("/api/evaluations", json={"quantity": "y", "folds": 20}).json()
        beside = seconds(page, 20)
        assert "result" not in other.get(f"/api/evaluations/{job['id']}").json(), "The evaluation ended too soon."
    return beside / alone


def load(address: str, server: psutil.Process, targets: list[Any]) -> None:
    def ask(client: httpx.Client, target: Any) -> httpx.Response:
        return client.post("/api/estimate", json={"quantity": "y", "given": target})

    def megabytes() -> float:
        return float(sum(each.memory_full_info().pss for each in (server, *server.children(recursive=True))) / 2**20)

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
        time.sleep(SECONDS / 2)
        early = megabytes()
        for each in server.children(recursive=True):
            if each.cmdline()[-1].endswith("worker.py"):
                each.kill()
        answers = [right for run in runs for right in run]
    beside = beside_an_evaluation(address, targets[0])
    header("The server, with 10,000 cases of 20 attributes", "measure", "result")
    row("first estimate, which waits for a worker to start and learns the model", f"{first:.1f} s")
    row("the page after a change of value", f"{1000 * changed:.0f} ms")
    row("the page with a pin and a drop", f"{1000 * dropped:.0f} ms")
    row("the same page while another visitor evaluates, over its time alone", beside)
    row("errors, or answers unlike one client's", f"{answers.count(False)} of {len(answers):,}")
    row("answers a second, over one client's", len(answers) / SECONDS * single)
    row(f"memory at the end, over that after {SECONDS // 2} s", f"{megabytes() / early:.2f} ({megabytes():.0f} MB)")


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
