import contextlib
import io
import json
import os
import subprocess
import sys
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd
import pytest
from hypothesis import HealthCheck, settings
from scipy.special import softmax

from likewise.cli import main

settings.register_profile(
    "seeded", derandomize=True, deadline=None, max_examples=40, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")

pytest_plugins = ["skip_summary"]

ROOT = Path(__file__).parents[1]


class Run(NamedTuple):
    status: int
    out: str
    err: str

    def json(self):
        assert self.status == 0, self.err
        return json.loads(self.out)


@pytest.fixture
def likewise(monkeypatch):
    """Run the command in this process, from the project's root."""
    monkeypatch.chdir(ROOT)

    def run(*arguments):
        monkeypatch.setattr(sys, "argv", ["likewise", *map(str, arguments)])
        out, err = io.StringIO(), io.StringIO()
        with contextlib.redirect_stdout(out), contextlib.redirect_stderr(err), pytest.raises(SystemExit) as ended:
            main()
        return Run(ended.value.code or 0, out.getvalue(), err.getvalue())

    return run


@pytest.fixture(scope="session")
def shared():
    folder = ROOT.parent / "shared"
    if not folder.is_dir():
        pytest.skip("The reference data in ../shared is absent.")
    return folder


@pytest.fixture
def sales():
    generator, count = np.random.default_rng(0), 120
    frame = pd.DataFrame(
        {
            "sale": [f"S{number}" for number in range(count)],
            "town": generator.choice(["Ames", "Boone", "São Paulo"], count),
            "area": generator.uniform(60, 300, count).round(1),
            "age": generator.integers(0, 80, count),
        }
    )
    rate = frame.town.map({"Ames": 1500, "Boone": 1100, "São Paulo": 2000})
    return frame.assign(price=(frame.area * rate * 0.995**frame.age * generator.lognormal(0, 0.04, count)).round(-2))


@pytest.fixture
def saved(tmp_path):
    """Write text, bytes or a DataFrame to a file, and return its path."""

    def save(content, name="cases.csv"):
        text = content.to_csv(index=False) if isinstance(content, pd.DataFrame) else content
        (tmp_path / name).write_bytes(text.encode() if isinstance(text, str) else text)
        return tmp_path / name

    return save


@pytest.fixture(scope="session")
def recomputes():
    """Check an estimate's JSON as a reader with a calculator would."""

    def check(result):
        log, analogs = result["scale"] == "log", result["analogs"]
        for analog in analogs:
            effects = [adjustment["effect"] for adjustment in analog["adjustments"]]
            adjusted = analog["value"] * np.prod(effects) if log else analog["value"] + sum(effects)
            assert adjusted == pytest.approx(analog["adjusted"], rel=1e-9, abs=1e-9 * max(1, abs(analog["value"])))
        weights, values = (np.array([analog[key] for analog in analogs]) for key in ("weight", "adjusted"))
        assert weights.min() >= 0
        assert weights.sum() == pytest.approx(1, abs=1e-12)
        assert result["combine"] == "mean"
        assert (np.exp(weights @ np.log(values)) if log else weights @ values) == pytest.approx(
            result["value"], rel=1e-9, abs=1e-9
        )
        if any("costs" in analog for analog in analogs):
            costs = np.array([sum(analog["costs"].values()) for analog in analogs])
            assert weights == pytest.approx(softmax(-costs), abs=1e-9)
        assert values.min() - 1e-9 <= result["value"] <= values.max() + 1e-9 * max(1, abs(values.max()))
        assert len(analogs) == 1 or all(analog["case"] for analog in analogs)
        assert result["low"] <= result["value"] <= result["high"]
        json.dumps(result, allow_nan=False)

    return check


@contextlib.contextmanager
def servers(folder):
    processes = []

    def start(*arguments):
        command = [sys.executable, "-m", "likewise", "serve", *map(str, arguments), "--port", "0"]
        environment = os.environ | {"XDG_DATA_HOME": str(folder)}
        processes.append(subprocess.Popen(command, stdout=subprocess.PIPE, text=True, env=environment))
        return processes[-1].stdout.readline().split()[3].rstrip("/")

    yield start
    for process in processes:
        process.terminate()
    for process in processes:
        process.communicate()


@pytest.fixture(scope="module")
def serve(tmp_path_factory):
    """Start `likewise serve` on a free port, and return its address."""
    with servers(tmp_path_factory.mktemp("data")) as start:
        yield start


@pytest.fixture(scope="session")
def workbench(tmp_path_factory):
    """The address of a server without a source. Each visitor has it to themselves, so tests can share it."""
    with servers(tmp_path_factory.mktemp("data")) as start:
        yield start()


@pytest.fixture
def market():
    """Three years of sales around one town. Prices rise 10% a year, and later houses are larger."""
    generator, count = np.random.default_rng(1), 240
    days = np.sort(generator.integers(0, 3 * 365, count))
    frame = pd.DataFrame(
        {
            "parcel": [f"P{number}" for number in generator.permutation(count)],
            "sold": pd.Timestamp("2022-01-01") + pd.to_timedelta(days, "D"),
            "area": (generator.uniform(900, 2200, count) + days / 2).round(),
            "kind": generator.choice(["house", "flat"], count, p=[0.7, 0.3]),
            "deal": generator.choice(["Normal", "Bank's own"], count, p=[0.85, 0.15]),
            "latitude": generator.uniform(41.97, 42.03, count).round(5),
            "longitude": generator.uniform(-93.64, -93.56, count).round(5),
        }
    )
    level = 1.1 ** (days / 365) * np.exp(4 * (frame.latitude - 42)) * generator.lognormal(0, 0.03, count)
    factors = frame.kind.map({"house": 1, "flat": 0.85}) * np.where(frame.deal == "Normal", 1, 0.8)
    return frame.assign(price=(700 * frame.area**0.8 * factors * level).round(-2))


@pytest.fixture
def house():
    """A new case for that market. On its first day it is worth 243,200."""
    return {"area": 1500, "kind": "house", "deal": "Normal", "latitude": 42.0, "longitude": -93.6}
