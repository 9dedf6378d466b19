"""Workers end with their parent, and stay within their memory."""

import signal
import subprocess
import sys
import threading
import time
from contextlib import contextmanager, suppress

import httpx
import psutil
import pytest

from likewise import KnowledgeBase, LikewiseError
from likewise.processes import Child
from likewise.reasoner.prolog import bridge, session

SLOW = "between(1, 1000, I), X is 7 ** (30000000 + I), X < 0"
DOUBLING = "g(A) :- atom_concat(A, A, B), g(B).\n"
HOARDING = """g(A) :- doubled(A, 18, B), findall(C, (between(1, 100000, I), atom_concat(B, I, C)), []).
doubled(A, 0, A) :- !.
doubled(A, N, Z) :- atom_concat(A, A, B), M is N - 1, doubled(B, M, Z).
"""
JUDGING, DERIVING = "exclude(x, _, _) :- {}.\n", "value(C, big, 1) :- value(C, area, _), {}.\n"
SIGNALS = pytest.mark.parametrize("ending", [signal.SIGTERM, signal.SIGKILL], ids=["term", "kill"])


def eventually(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def has_ended(process):
    with suppress(psutil.NoSuchProcess):
        return not process.is_running() or process.status() == psutil.STATUS_ZOMBIE
    return True


@contextmanager
def started(*arguments):
    """Run Python. Whatever it has left running by the end is killed."""
    parent = psutil.Popen([sys.executable, *map(str, arguments)], stdin=subprocess.PIPE, stdout=subprocess.PIPE)
    parent.seen = set()
    try:
        yield parent
    finally:
        for each in (parent, *parent.seen):
            with suppress(psutil.NoSuchProcess):
                each.kill()
        parent.communicate()


def is_busy(parent, seconds):
    """Whether a descendant has worked for so long."""
    parent.seen.update(parent.children(recursive=True))
    with suppress(psutil.NoSuchProcess):
        return any(each.cpu_times().user > seconds for each in parent.seen if not has_ended(each))


def require_all_end(parent, ending):
    parent.seen.update(parent.children(recursive=True))
    assert parent.seen
    parent.send_signal(ending)
    eventually(lambda: all(map(has_ended, parent.seen)), 15)


@SIGNALS
def test_a_child_that_ignores_signals_ends_with_its_parent_despite_a_fork(ending):
    stubborn = "import signal, time; signal.signal(15, signal.SIG_IGN); print(flush=True); time.sleep(60)"
    code = f"""
import os, subprocess, sys
from likewise.processes import Child
child = Child([sys.executable, "-c", {stubborn!r}], stdout=subprocess.PIPE)
child.stdout.readline()
if os.fork():
    print(child.pid, flush=True)
sys.stdin.read()
"""
    with started("-c", code) as parent:
        child = psutil.Process(int(parent.stdout.readline()))
        parent.seen.update(parent.children())
        parent.send_signal(ending)
        eventually(lambda: has_ended(child), 15)


def test_a_child_outlives_the_thread_that_started_it():
    children = []
    thread = threading.Thread(target=lambda: children.append(Child(["cat"], stdin=-1, stdout=-1)))
    thread.start(), thread.join()
    assert children[0].communicate(b"here")[0] == b"here"


def test_a_busy_prolog_ends_with_a_killed_command(sales, saved):
    asked = ("--quantity", "price", "--given", "area=100", "--rules", saved(JUDGING.format(SLOW), "slow.pl"))
    with started("-m", "likewise", "estimate", saved(sales), *asked) as parent:
        eventually(lambda: is_busy(parent, 0.8))
        require_all_end(parent, signal.SIGKILL)


@pytest.mark.integration
@SIGNALS
@pytest.mark.parametrize("way", ["judging", "deriving", "goal", "toplevel"])
def test_every_prolog_process_ends_with_its_command(sales, saved, way, ending):
    rules = saved((JUDGING if way == "judging" else DERIVING).format(SLOW), "slow.pl")
    command = {"goal": ["prolog", "--goal", SLOW], "toplevel": ["prolog"]}.get(
        way, ["estimate", "--quantity", "price", "--case", "1", "--rules", rules]
    )
    with started("-m", "likewise", *command, saved(sales)) as parent:
        parent.stdin.write(f"{SLOW}.\n".encode()), parent.stdin.flush()
        eventually(lambda: is_busy(parent, 1.5))
        require_all_end(parent, ending)


@pytest.mark.integration
@SIGNALS
def test_query_workers_end_with_the_server(sales, saved, ending):
    endless = "SELECT (COUNT(*) AS ?n) { ?a ?b ?c . ?d ?e ?f . ?g ?h ?i . ?j ?k ?l }"
    with started("-m", "likewise", "serve", saved(sales), "--port", 0, "--query-seconds", 600) as parent:
        address = parent.stdout.readline().split()[3].decode()
        with suppress(httpx.ReadTimeout):
            httpx.get(f"{address}sparql", params={"query": endless}, timeout=3, trust_env=False)
        eventually(lambda: is_busy(parent, 4))
        require_all_end(parent, ending)


@pytest.mark.integration
def test_a_cluster_drops_the_work_of_a_killed_client():
    from distributed import LocalCluster

    code = "import sys, time; from likewise.reasoner.parallel.workers import run; "
    code += "list(run(lambda _, job: time.sleep(job), None, [0.2] * 1000, sys.argv[1]))"
    local = {"n_workers": 1, "threads_per_worker": 1, "processes": False, "protocol": "tcp", "host": "127.0.0.1"}
    with (
        LocalCluster(**local, dashboard_address=None) as cluster,
        started("-c", code, cluster.scheduler_address) as own,
    ):
        eventually(lambda: len(cluster.scheduler.tasks) > 500)
        own.kill()
        eventually(lambda: not cluster.scheduler.tasks, 15)


@pytest.mark.parametrize("rule", [JUDGING, DERIVING], ids=["judging", "deriving"])
def test_a_rule_that_doubles_a_text_is_stopped(sales, saved, rule):
    kb = KnowledgeBase().load(sales).use_rules(saved(rule.format("g(abcdefgh)") + DOUBLING, "grow.pl"))
    with pytest.raises(LikewiseError, match=r"grow.pl, line \d: .*too much memory.* 10,000,000 characters"):
        kb.estimate("price", {"area": 100})


@pytest.mark.skipif(sys.platform != "linux", reason="Only Linux enforces the limit.")
@pytest.mark.parametrize("rule", [JUDGING, DERIVING], ids=["judging", "deriving"])
@pytest.mark.parametrize("memory", [2**27, pytest.param(bridge.MEMORY, marks=pytest.mark.integration)])
def test_a_rule_that_hoards_is_stopped_at_the_limit_and_prolog_starts_again(sales, saved, monkeypatch, rule, memory):
    def restart():
        bridge.PROLOG.stop(), session._POOL.stop()

    monkeypatch.setattr(bridge, "MEMORY", memory), monkeypatch.setattr(session, "MEMORY", memory)
    restart()
    try:
        kb = KnowledgeBase().load(sales).use_rules(saved(rule.format("g(abcdefgh)") + HOARDING, "hoard.pl"))
        with pytest.raises(LikewiseError, match=r"hoard.pl: .* needed more than 2 GB of memory"):
            kb.estimate("price", {"area": 100})
        assert kb.use_rules(None).estimate("price", {"area": 100}).analogs
    finally:
        restart()
