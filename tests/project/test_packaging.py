import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).parents[2]
PACKAGES = ("likewise", "kb", "reasoner", "ontologies", "queries")


def test_a_built_wheel_works_outside_the_checkout(tmp_path):
    source, site = tmp_path / "source", tmp_path / "site"
    for name in PACKAGES:
        shutil.copytree(ROOT / name, source / name, symlinks=True, ignore=shutil.ignore_patterns("__pycache__"))
    for name in ("pyproject.toml", "README.md", "LICENSE"):
        shutil.copy(ROOT / name, source)
    subprocess.run(
        [sys.executable, "-m", "build", "--wheel", "--no-isolation", source], check=True, capture_output=True
    )
    shutil.unpack_archive(next(source.glob("dist/*.whl")), site, "zip")
    shipped = {file.relative_to(source / "likewise") for file in (source / "likewise").rglob("*.*")}
    shipped |= {file.relative_to(source) for name in PACKAGES[1:] for file in (source / name).rglob("*.*")}
    assert shipped <= {file.relative_to(site / "likewise") for file in (site / "likewise").rglob("*.*")}
    code = (
        f"import likewise.kb as kb; from likewise.cli import main; assert kb.__file__.startswith({str(site)!r}); main()"
    )
    arguments = [
        "estimate",
        "example:countries",
        "--quantity",
        "area",
        "--case",
        "Peru",
        "--json",
        "--html",
        "report.html",
    ]
    printed = subprocess.check_output(
        [sys.executable, "-c", code, *arguments], cwd=tmp_path, env=os.environ | {"PYTHONPATH": str(site)}
    )
    assert json.loads(printed)["case"] == "Peru"
