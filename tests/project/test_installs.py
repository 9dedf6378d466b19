"""Likewise works wherever it is installed, and with the oldest releases that it allows."""

import json
import os
import shutil
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest
from packaging.requirements import Requirement
from packaging.version import Version

ROOT = Path(__file__).parents[2]
# Between them, these use every dependency.
SMOKE = [
    *(f"tests/interfaces/test_{name}.py" for name in ("commands", "estimators", "outputs", "serving")),
    *(f"tests/kb/test_{name}.py" for name in ("authoring", "files", "rdf")),
]


@pytest.fixture(scope="module")
def awkward(tmp_path_factory):
    """Run Python on a copy under a path that is not ASCII, in the C locale, with nowhere to keep a cache."""
    site = tmp_path_factory.mktemp("install") / "josé 東京"
    shutil.copytree(ROOT / "likewise", site / "likewise", ignore=shutil.ignore_patterns("__pycache__"))
    # A file in a folder's place stops root too, as permissions would not.
    for folder in [site / "likewise", *(each for each in site.rglob("*") if each.is_dir())]:
        (folder / "__pycache__").touch()
    (home := site / "home").touch()
    environment = {"PATH": os.environ["PATH"], "PYTHONPATH": str(site), "HOME": str(home), "LC_ALL": "C"}

    def run(*arguments):
        ran = subprocess.run([sys.executable, *arguments], cwd=site, env=environment, capture_output=True, text=True)
        assert ran.returncode == 0, ran.stderr + ran.stdout
        return ran.stdout

    return run


def test_prolog_and_numba_work_in_an_awkward_install(awkward):
    code = """
import likewise
from likewise.reasoner.classics import four_user
from likewise.reasoner.retrieve import compiled_scan
from likewise.reasoner.strategies.proportions import triples
kb = likewise.KnowledgeBase().load(likewise.__path__[0] + "/ontologies/core.ttl")
matched = likewise.match([("on", "a", "b")], [("on", "c", "d")])
print("jos" in likewise.__file__, kb.prolog("X is 1 + 1").X[0], bool(matched))
"""
    assert awkward("-c", code).split() == ["True", "2", "True"]


@pytest.mark.integration
def test_a_large_fit_and_the_commands_work_in_an_awkward_install(awkward):
    code = """
import sys, numpy as np, likewise
X = np.random.default_rng(0).uniform(size=(40_000, 4))
y = X @ [1, 2, 3, 4]
print(likewise.AnalogicalRegressor().fit(X, y).score(X, y), "likewise.reasoner.retrieve.compiled_scan" in sys.modules)
"""
    score, compiled = awkward("-c", code).split()
    assert (float(score) > 0.99, compiled) == (True, "True")
    asked = ("--quantity", "area", "--case", "Peru", "--json", "--html", "é.html", "--xlsx", "é.xlsx")
    assert json.loads(awkward("-m", "likewise", "estimate", "example:countries", *asked))["case"] == "Peru"
    assert "No problem" in awkward("-m", "likewise", "ontology", "check", "houses")


@pytest.mark.integration
@pytest.mark.skipif(sys.version_info >= (3, 12), reason="The oldest releases were built for the oldest Python.")
def test_the_lower_bounds_work(tmp_path):
    def run(*command):
        environment = os.environ | {"PYTHONPATH": str(ROOT)}
        ran = subprocess.run(command, cwd=ROOT, env=environment, capture_output=True, text=True)
        assert ran.returncode == 0, ran.stdout[-5000:] + ran.stderr[-5000:]
        return ran.stdout

    uv, python = (sys.executable, "-m", "uv"), tmp_path / "oldest/bin/python"
    run(*uv, "venv", "--python", sys.executable, tmp_path / "oldest")
    install, extras = (*uv, "pip", "install", "--python", python), ("web", "dask")
    run(*install, "--resolution", "lowest-direct", "--editable", f".[{','.join(extras)}]")
    run(*install, "httpx", "hypothesis", "openpyxl", "pytest", "sparqlwrapper", "websockets")

    listed = json.loads(run(*uv, "pip", "list", "--python", python, "--format", "json"))
    installed = {each["name"]: Version(each["version"]) for each in listed}
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    required = [*project["dependencies"], *(each for x in extras for each in project["optional-dependencies"][x])]
    bounds = {
        each.name: Version(next(limit.version for limit in each.specifier if limit.operator == ">="))
        for each in map(Requirement, required)
    }
    assert {name: installed[name] for name in bounds} == bounds
    run(python, "-m", "pytest", "-q", "--disable-warnings", "-p", "no:cacheprovider", "-m", "not integration", *SMOKE)
