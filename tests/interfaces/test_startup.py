"""What a command imports before it does anything."""

import subprocess
import sys
from importlib.metadata import version

import pandas as pd
import pytest

import likewise
from likewise import KnowledgeBase
from likewise.cli import COMMANDS, main

NUMERICAL = {"numpy", "pandas", "pyarrow", "scipy", "sklearn", "numba", "pyoxigraph"}
PROGRAM = """
import atexit, sys
from likewise.cli import main
atexit.register(lambda: print(*sys.modules, file=sys.stderr))
main()
"""


def imported_by(*arguments):
    done = subprocess.run([sys.executable, "-c", PROGRAM, *map(str, arguments)], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done.stdout, set(done.stderr.split())


def test_the_list_of_commands_loads_no_numerical_library():
    shown, modules = imported_by("--help")
    assert all(f"  {name} " in shown for name in COMMANDS)
    assert not modules & NUMERICAL


def test_a_correction_loads_nothing_that_only_learning_or_other_commands_need(tmp_path):
    KnowledgeBase(tmp_path).load(pd.DataFrame({"area": [40, 50], "rent": [600, 700]})).close()
    shown, modules = imported_by("correct", tmp_path, 1, "area=45")
    assert shown == "Corrected case 1.\n"
    assert not modules & {"scipy.optimize", "scipy.linalg", "scipy.special", "sklearn", "numba", "rdflib", "jinja2"}


@pytest.mark.parametrize("name", COMMANDS)
def test_every_listed_command_has_its_own_help(name, monkeypatch, capsys):
    monkeypatch.setattr(sys, "argv", ["likewise", name, "--help"])
    with pytest.raises(SystemExit, match="0"):
        main()
    assert f"Usage: likewise {name} " in capsys.readouterr().out


def test_the_version_is_that_of_the_installed_package():
    shown, modules = imported_by("--version")
    assert shown == f"likewise {version('likewise')}\n" == f"likewise {likewise.__version__}\n"
    assert not modules & NUMERICAL
