"""A pytest plugin that ends a run by saying which tests did not run, and why."""

from collections import Counter, defaultdict

import pytest

LEFT_OUT = pytest.StashKey[list[str]]()
INTEGRATION = "They take long or need other programs. `make integration` runs them."


def pytest_deselected(items):
    for item in items:
        if item.get_closest_marker("integration"):
            item.config.stash.setdefault(LEFT_OUT, []).append(item.nodeid)


def pytest_sessionfinish(session):
    # Under xdist only the workers collect tests, so they hand the list over.
    if hasattr(session.config, "workeroutput"):
        session.config.workeroutput["left_out"] = session.config.stash.get(LEFT_OUT, [])


@pytest.hookimpl(optionalhook=True)
def pytest_testnodedown(node, error):
    if not error:
        node.config.stash[LEFT_OUT] = node.workeroutput["left_out"]


def pytest_terminal_summary(terminalreporter, config):
    by_reason = defaultdict(list)
    for report in terminalreporter.stats.get("skipped", []):
        _, _, reason = report.longrepr
        by_reason[reason.removeprefix("Skipped: ")].append(report.nodeid)
    groups = [("skipped", reason, tests) for reason, tests in sorted(by_reason.items())]
    if left_out := config.stash.get(LEFT_OUT, []):
        groups.append(("left out", INTEGRATION, left_out))
    if groups:
        terminalreporter.section("tests that did not run")
    for what, reason, tests in groups:
        terminalreporter.line(f"{len(tests)} {what}: {reason}")
        for file, count in sorted(Counter(test.partition("::")[0] for test in tests).items()):
            terminalreporter.line(f"    {file} ({count})")
