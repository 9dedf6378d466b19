"""A damaged folder gives all its statements or is refused untouched; checks and backups."""

import os
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from likewise import KnowledgeBase, LikewiseError, backup, check

FORMAT_1 = Path(__file__).with_name("format-1")
RULES = "exclude('too old', _, Case) :- value(Case, age, Age), Age > 40.\n"


def files(folder):
    return {path.relative_to(folder): path.is_file() and path.read_bytes() for path in folder.rglob("*")}


def statements(folder):
    with KnowledgeBase(folder) as kb, kb.turn():
        return set(kb.store.quads), kb.kept_rules


@pytest.fixture
def folder(sales, saved, tmp_path):
    with KnowledgeBase(tmp_path / "kb") as kb:
        kb.load(sales.head(30), id="sale").correct("S1", {"age": 7})
        kb.keep_rules(saved(RULES, "old.pl"))
    return tmp_path / "kb"


def flipped(content, at):
    return content[:at] + bytes(byte ^ 0x55 for byte in content[at : at + 4]) + content[at + 4 :]


DAMAGES = {
    "deleted": lambda content: None,
    "emptied": lambda content: b"",
    "halved": lambda content: content[: len(content) // 2],
    "less a byte": lambda content: content[:-1],
    "flipped at the start": lambda content: flipped(content, 0),
    "flipped in the middle": lambda content: flipped(content, len(content) // 2),
    "flipped at the end": lambda content: flipped(content, max(len(content) - 4, 0)),
}


def outcomes(folder, damage):
    """Damage each file in turn, and yield its name and whether the folder was refused."""
    whole = statements(folder)
    for name, content in files(folder).items():
        if content is False or (spoilt := damage(content)) == content:
            continue
        (folder / name).unlink()
        if spoilt is not None:
            (folder / name).write_bytes(spoilt)
        before = files(folder)
        try:
            found = statements(folder)
        except LikewiseError as error:
            found = str(error)
        assert found == whole or ("is damaged" in found and check(folder)), name
        assert files(folder) == before, name
        yield name, found != whole
        (folder / name).write_bytes(content)


def test_damage_to_any_file_of_the_store_is_refused(folder):
    for damage in DAMAGES.values():
        refused = dict(outcomes(folder, damage))
        assert all(refused[name] for name in refused if name.parts[0] in ("store", "rules") and name.suffix != ".json")
        assert any(name.suffix == ".sst" for name in refused)
    assert check(folder) == []


@pytest.mark.parametrize("damage", ["deleted", "halved", "flipped in the middle"])
def test_a_folder_of_format_1_is_whole_or_refused(tmp_path, damage):
    refused = dict(outcomes(shutil.copytree(FORMAT_1, tmp_path / "kb"), DAMAGES[damage]))
    assert refused[Path("store/CURRENT")]
    assert refused[Path("store/MANIFEST-000005")]


def test_reading_leaves_a_folder_of_format_1_as_it_is(tmp_path):
    folder = shutil.copytree(FORMAT_1, tmp_path / "kb")
    with KnowledgeBase(folder) as kb:
        assert kb.estimate("price", {"area": 70}).value > 0
    shutil.rmtree(folder / "cache", ignore_errors=True)
    assert files(folder) == files(FORMAT_1)


def test_a_corrupt_index_of_format_1_is_found_and_never_sealed_in(tmp_path):
    folder = shutil.copytree(FORMAT_1, tmp_path / "kb")
    (folder / "lock").touch()
    # These are indexes of named graphs, which most questions never read.
    for table in (folder / "store" / f"0000{number}.sst" for number in (93, 95, 96, 97, 98)):
        table.write_bytes(flipped(content := table.read_bytes(), 5))
        before = files(folder)
        assert check(folder) == [f"store/{table.name} is corrupt"]
        with pytest.raises(LikewiseError, match=f"{table.name} is corrupt"), KnowledgeBase(folder) as kb:
            kb.update("INSERT DATA { <urn:a> <urn:b> 1 }")
        assert files(folder) == before
        table.write_bytes(content)


@pytest.mark.parametrize("lost", ["store/CURRENT", "store", "likewise.json"])
def test_every_command_refuses_every_time(folder, likewise, saved, sales, lost):
    (folder / lost).rename(folder.parent / "lost")
    before = files(folder)
    for command in (
        ["describe", folder],
        ["describe", folder],
        ["import", saved(sales), "--into", folder],
        ["backup", folder, folder.parent / "copy"],
    ):
        ran = likewise(*command)
        assert (ran.status, f"is damaged: {lost}" in ran.err, "is missing" in ran.err) == (2, True, True)
    ran = likewise("check", folder)
    assert (ran.status, lost in ran.out) == (1, True)
    assert files(folder) == before
    assert not list(folder.parent.glob("*copy*"))


def test_check_lists_every_damaged_file_and_ignores_the_cache(folder, likewise):
    (folder / "cache").mkdir(exist_ok=True)
    (folder / "cache" / "junk").write_text("junk")
    assert likewise("check", folder) == (0, f"{folder} is sound.\n", "")
    first, second, *_ = sorted(folder.glob("store/*.sst"))
    first.unlink()
    second.write_bytes(flipped(second.read_bytes(), 5))
    assert check(folder) == [f"store/{first.name} is missing", f"store/{second.name} is corrupt"]
    assert likewise("check", folder / "nothing").status == 2


def test_a_kept_file_of_rules_that_was_edited_can_be_kept_again_or_removed(folder, likewise):
    (folder / "rules" / "old.pl").write_text(RULES.replace("40", "50"))
    assert "--add" in likewise("describe", folder).err
    assert likewise("rules", folder, "--add", folder / "rules" / "old.pl").status == 0
    assert "50" in statements(folder)[1]["old.pl"]
    (folder / "rules" / "old.pl").unlink()
    assert check(folder) == ["rules/old.pl is missing"]
    assert likewise("rules", folder, "--remove", "old").status == 0
    assert check(folder) == []


def test_a_backup_restores_all_but_the_caches(folder, likewise, tmp_path):
    with KnowledgeBase(folder) as kb:
        kb.record_outcome(kb.save(kb.estimate("price", {"area": 100})), 150_000)
        estimate = kb.estimate("price", case="S2").to_dict()
        (folder / "cache").mkdir(exist_ok=True)
        assert likewise("backup", folder, tmp_path / "copy").status == 0
    whole = statements(folder)
    assert sorted(os.listdir(tmp_path / "copy")) == ["likewise.json", "rules", "store"]
    for table in folder.glob("store/*.sst"):
        table.write_bytes(b"in place, so that a link would share it")
    assert "replaces nothing" in likewise("backup", tmp_path / "copy", folder).err
    assert "is within" in likewise("backup", tmp_path / "copy", tmp_path / "copy" / "inner").err
    shutil.rmtree(folder)
    backup(tmp_path / "copy", folder)
    assert statements(folder) == whole
    with KnowledgeBase(folder) as kb:
        assert (kb.estimate("price", case="S2").to_dict(), len(kb.track_record())) == (estimate, 1)
        kb.add({"area": 80})
        assert kb.log().action.tolist()[:3] == ["import", "correct", "keep rules"]


KILLED_AT_A_RENAME = """
import os, signal, sys
from pathlib import Path
from likewise.kb.store import Store
from likewise.kb.terms import link
left = int(sys.argv[2])
def count(event, arguments):
    global left
    if event == "os.rename" and (left := left - 1) < 0:
        os.kill(os.getpid(), signal.SIGKILL)
sys.addaudithook(count)
Store(Path(sys.argv[1])).add([link("urn:a", "urn:b", "urn:c")])
"""


@pytest.mark.integration
@pytest.mark.parametrize("start", ["nothing", "format 1"])
def test_a_kill_at_any_step_of_a_write_leaves_a_folder_that_works(tmp_path, start):
    for step in range(20):
        folder = tmp_path / str(step)
        earlier = statements(shutil.copytree(FORMAT_1, folder))[0] if start == "format 1" else set()
        status = subprocess.run([sys.executable, "-c", KILLED_AT_A_RENAME, folder, str(step)]).returncode
        assert earlier <= (found := statements(folder)[0])
        assert len(found - earlier) in ((0, 1) if status == -signal.SIGKILL else (1,))
        with KnowledgeBase(folder) as kb:
            kb.update("INSERT DATA { <urn:d> <urn:e> 1 }")
        assert {*os.listdir(folder)} - {"cache"} == {"likewise.json", "lock", "store"}
        if status == 0:
            break
    assert 3 < step < 19
