import os
import subprocess
import sys
from pathlib import Path

import pytest

TESTS = """
import pytest

def test_runs(): pass

@pytest.mark.parametrize("case", [1, 2])
def test_needs_data(case): pytest.skip("The data is absent.")

@pytest.mark.skipif(True, reason="Chromium is not installed.")
def test_needs_a_browser(): pass

@pytest.mark.integration
def test_takes_long(): pass
"""


@pytest.mark.parametrize("workers", [0, 2])
def test_a_run_says_what_it_skipped_and_why(workers, tmp_path):
    (tmp_path / "test_some.py").write_text(TESTS)
    environment = os.environ | {"PYTHONPATH": str(Path(__file__).parents[1]), "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"}
    options = ["-q", "-p", "xdist.plugin", "-p", "skip_summary", "-n", str(workers), "-m", "not integration"]
    printed = subprocess.check_output(
        [sys.executable, "-m", "pytest", *options], cwd=tmp_path, env=environment, text=True
    )
    assert (
        "1 skipped: Chromium is not installed.\n    test_some.py (1)\n"
        "2 skipped: The data is absent.\n    test_some.py (2)\n"
        "1 left out: They take long or need other programs. `make integration` runs them.\n    test_some.py (1)\n"
    ) in printed
