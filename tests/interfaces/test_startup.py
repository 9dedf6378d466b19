"""What a command imports before it does anything."""

import subprocess
import sys

import pytest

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


@pytest.mark.parametrize("name", COMMANDS)
def test_every_listed_command_has_its_own_help(name, monkeypatch, capsys):
    monkeypatch.setattr(sys, "argv", ["likewise", name, "--help"])
    with pytest.raises(SystemExit, match="0"):
        main()
    assert f"Usage: likewise {name} " in capsys.readouterr().out
