"""Threads, processes and forks on one knowledge base."""

import multiprocessing
import shutil
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from likewise import KnowledgeBase, LikewiseError, check
from likewise.kb.folder import locks

TARGET = {"area": 100, "town": "Ames"}
LEARNED = "ASK { GRAPH <https://w3id.org/likewise/graph/learned> { ?s ?p ?o } }"


@pytest.fixture
def folder(sales, tmp_path):
    with KnowledgeBase(tmp_path / "kb") as kb:
        kb.load(sales.head(30), id="sale")
    return tmp_path / "kb"


def areas(kb):
    return kb.query("SELECT ?area { ?case data:area ?area }").area.tolist()


@pytest.mark.parametrize("durable", [False, True])
def test_threads_add_beside_estimates(folder, sales, durable):
    kb = KnowledgeBase(folder) if durable else KnowledgeBase().load(sales.head(30), id="sale")

    def work(number):
        case = kb.add({"area": 1000 + number})
        assert number % 20 or kb.estimate("price", TARGET).value > 0
        return case

    with kb, ThreadPoolExecutor(4) as pool:
        assert len(set(pool.map(work, range(40)))) == 40
        assert kb.describe()["cases"] == 70
        assert sorted(areas(kb))[30:] == list(range(1000, 1040))


def test_writers_take_turns_while_a_reader_sees_only_whole_states(folder):
    def add(first):
        with KnowledgeBase(folder) as kb:
            for number in range(first, first + 6, 2):
                with kb.turn(to_change=True):
                    kb.add({"area": number})
                    kb.add({"area": number + 1})

    with ThreadPoolExecutor(3) as pool, KnowledgeBase(folder) as reader:
        writers = [pool.submit(add, first) for first in (1000, 1006, 1012)]
        while not all(each.done() for each in writers):
            assert reader.describe()["cases"] % 2 == 0
        assert [each.result() for each in writers] == [None] * 3
        assert sorted(areas(reader))[30:] == list(range(1000, 1018))
    assert check(folder) == []


def test_another_process_changes_a_folder_that_is_open(folder):
    with KnowledgeBase(folder) as kb:
        kb.estimate("price", TARGET)
        earlier = kb.as_it_stands()
        subprocess.run([sys.executable, "-m", "likewise", "add", folder, "area=1000"], check=True, capture_output=True)
        assert earlier.describe()["cases"] == 30
        assert max(areas(kb)) == 1000
        kb.add({"area": 2000})
    with KnowledgeBase(folder) as kb:
        assert sorted(areas(kb))[30:] == [1000, 2000]


def test_what_a_reader_learns_from_an_earlier_state_undoes_no_change(folder):
    with KnowledgeBase(folder) as reader, KnowledgeBase(folder) as writer, reader.turn():
        writer.add({"area": 1000})
        assert reader.query(LEARNED)
        with pytest.raises(LikewiseError, match="Another program changed"):
            reader.add({"area": 2000})
    with KnowledgeBase(folder) as kb:
        assert max(areas(kb)) == 1000


def test_rules_that_another_process_keeps_come_into_force(folder, saved):
    with KnowledgeBase(folder) as one, KnowledgeBase(folder) as other:
        assert one.kept_rules == {}
        other.keep_rules(saved("exclude(old, _, Case) :- value(Case, age, Age), Age > 40.", "old.pl"))
        assert list(one.kept_rules) == ["old.pl"]


def test_a_long_change_keeps_out_writers_but_no_reader(folder, monkeypatch):
    monkeypatch.setattr(locks, "PATIENCE_SECONDS", 0.05)
    with KnowledgeBase(folder) as writer, writer.turn(to_change=True):
        writer.add({"area": 1000})
        with KnowledgeBase(folder) as other:
            assert max(areas(other)) < 1000
            with pytest.raises(LikewiseError, match="being changed by another program"):
                other.add({"area": 2000})


def test_an_error_in_a_turn_takes_back_its_changes(folder):
    def both(kb):
        with kb.turn(to_change=True):
            kb.add({"area": 1000})
            kb.correct("nobody", {"area": 1})

    with KnowledgeBase(folder) as kb:
        with pytest.raises(LikewiseError, match="nobody"):
            both(kb)
        assert kb.describe()["cases"] == len(areas(kb)) == 30


def test_a_read_only_folder_answers_and_stays_as_it_is(folder, tmp_path):
    with KnowledgeBase(shutil.copytree(folder, tmp_path / "twin")) as kb:
        expected = kb.estimate("price", TARGET).to_dict()
    before = {path: path.stat().st_mtime_ns for path in (folder, *folder.rglob("*"))}
    for path in before:
        path.chmod(path.stat().st_mode & ~0o222)
    with KnowledgeBase(folder) as kb:
        assert kb.estimate("price", TARGET).to_dict() == expected
        assert kb.query(LEARNED)
        with pytest.raises(LikewiseError, match="is read-only"):
            kb.add({"area": 1000})
    assert {path: path.stat().st_mtime_ns for path in (folder, *folder.rglob("*"))} == before


def test_a_kept_error_does_not_hold_the_folder(folder):
    kb = KnowledgeBase(folder)
    with pytest.raises(LikewiseError) as kept:
        kb.query("SELECT (lw:estimate(?case, 'nothing') AS ?e) { ?case data:area ?area }")
    kb.close()
    assert not list(folder.glob(".*"))
    with KnowledgeBase(folder) as again:
        assert again.add({"area": 1000})
    assert "nothing" in str(kept.value)


def in_a_fork(*jobs):
    """Return what each job gives or raises in a forked child, which must end."""
    context = multiprocessing.get_context("fork")
    ours, theirs = context.Pipe()

    def run():
        for job in jobs:
            try:
                theirs.send(job())
            except LikewiseError as error:
                theirs.send(str(error))

    (child := context.Process(target=run, daemon=True)).start()
    child.join(30)
    assert child.exitcode == 0
    return [ours.recv() for _ in jobs]


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_a_forked_child_reads_and_is_told_that_it_cannot_write(folder, tmp_path):
    with KnowledgeBase(folder) as kb:
        kb.add({"area": 1000})
        *read, changed, made, _ = in_a_fork(
            lambda: max(areas(kb)),
            lambda: max(areas(KnowledgeBase(folder))),
            lambda: kb.add({"area": 2000}),
            lambda: KnowledgeBase(tmp_path / "other"),
            kb.close,
        )
        assert (read, "spawn" in changed, "spawn" in made) == ([1000, 1000], True, True)
        kb.add({"area": 3000})
        assert sorted(areas(kb))[30:] == [1000, 3000]


FORKS = """
import os, sys
from pathlib import Path
from likewise.kb.store import Store
store = Store(Path(sys.argv[1]))
if os.fork() == 0:
    sys.exit(7 if len(store.quads) else 1)
print(os.waitstatus_to_exitcode(os.wait()[1]), len(store.quads) > 0)
"""


def test_a_forked_child_ends_with_its_own_status(folder):
    assert subprocess.check_output([sys.executable, "-c", FORKS, folder], text=True, timeout=30) == "7 True\n"


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_a_fork_during_another_threads_turn_does_not_hang():
    kb, begun, done = KnowledgeBase(), threading.Event(), threading.Event()

    def hold():
        with kb.turn():
            begun.set()
            done.wait()

    threading.Thread(target=hold, daemon=True).start()
    begun.wait()
    assert "forked while another thread" in in_a_fork(kb.describe)[0]
    done.set()
