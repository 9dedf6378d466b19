"""The manual's examples run, and print what their pages show.

The blocks of a page run from top to bottom, in an empty folder with a copy of `examples/`. A block's language says what
is done with it:

    ```console              Each `$ likewise …` is run, and must print the lines under it: its output, then its notes
                            and warnings. A backslash continues a command, and `$ cat FILE` shows a file that was
                            written. A command that should be refused ends in `# fails`.
    ```pycon                Run by doctest. The blocks of a page share their names.
    ```LANGUAGE file=NAME   Written to the file NAME, for later blocks to use.
    ```diff file=NAME       Applied to the file NAME. A line `@@` parts one change from the next.
    ```sh                   Not run. It is for what a test cannot do, such as `make demo` or `likewise serve`.
    ```text                 Not run. It is for what is neither a program nor its output, such as a formula.

A `python` or `sparql` block without a file fails, as does an `sh` block that could have been run. They check nothing.

In what is printed, `...` stands for anything that is left out, and any run of spaces and line breaks equals any other.
An example must show more than `...`. Doctest takes a first line of `...` for more code, so show the first line there.
Round figures, or cut them as in `0.9132...`, because the last digits of a float differ between processors.

A failure shows all that was printed. To try one page: `pytest tests/project/test_docs.py -k tutorial`. After a
change to the method, run that with `RENEW=1` to write the new figures into the pages, and read the text around them.
"""

import doctest
import importlib
import os
import pkgutil
import re
import runpy
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from manual_examples import BLOCK, Mismatch, faults_of_page

import likewise as package

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
CONTRIBUTING = ROOT / "CONTRIBUTING.md"
GENERATED = {"docs/vocabulary.md": "scripts/vocabulary.py", "docs/python.md": "scripts/python_reference.py"}
# The reference's examples are those of the docstrings, which are run where they stand.
WITH_EXAMPLES = [page for page in PAGES if "```" in page.read_text() and page.name != "python.md"]


def require_none(faults):
    if faults:
        pytest.fail("\n\n".join(map(str, faults)), pytrace=False)


@pytest.fixture
def faults(likewise, tmp_path, monkeypatch):
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("COLUMNS", "120")
    return lambda page: list(faults_of_page(page, likewise))


@pytest.mark.parametrize("page", WITH_EXAMPLES, ids=lambda page: page.stem)
def test_the_examples_print_what_is_shown(page, faults):
    found = faults(page.read_text())
    for each in found if os.environ.get("RENEW") else ():
        if isinstance(each, Mismatch):
            page.write_text(page.read_text().replace(each.example + each.shown, each.example + each.renewed(), 1))
    require_none(found)


@pytest.mark.integration
def test_the_additions_that_contributing_shows_work(tmp_path, monkeypatch):
    for folder in ("likewise", "kb", "ontologies", "queries", "reasoner"):
        shutil.copytree(ROOT / folder, tmp_path / folder, symlinks=True)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))

    def likewise(*arguments):
        ran = subprocess.run([sys.executable, "-m", "likewise", *arguments], capture_output=True, text=True)
        return ran.returncode, ran.stdout, ran.stderr

    require_none(list(faults_of_page(CONTRIBUTING.read_text(), likewise)))


@pytest.mark.parametrize(
    ("language", "example", "fault"),
    [
        ("console", "$ likewise solve '2 * 3'\n...7...", "but printed"),
        ("console", "$ likewise solve '2 * 3'", "but printed"),
        ("console", "$ likewise solve '2 * 3'\n...", "shows nothing"),
        ("console", "$ likewise describe absent.csv\n...absent.csv...", "ended with status"),
        ("console", "$ likewise solve \\\n  '2 * 3'  # fails\n...6...", "ended with status 0"),
        ("console", "likewise solve '2 * 3'", "does not begin"),
        ("console", '$ likewise solve x --given x="$600"\n...600...', "a shell would expand"),
        ("sh", "likewise solve '2 * 3'", "is not checked"),
        ("python", "2 * 3", "is not checked"),
        ("pycon", ">>> 2 * 3\n7", "but printed"),
        ("pycon", ">>> 2 / 0\n7", "ZeroDivisionError"),
        ("pycon", ">>> six = 2 * 3", "shows nothing"),
        ("pycon", ">>> 1 / 3\n0.3333333333333333", "last digits"),
    ],
)
def test_a_wrong_or_unchecked_example_is_found(language, example, fault, faults):
    (found,) = faults(f"```{language}\n{example}\n```\n")
    assert fault in str(found)


def test_renewing_changes_the_figures_and_keeps_what_is_left_out():
    shown, printed = "Price: $5\n...\nWeight  9%  –\n...\n", "Price: $6\nA\nB\nWeight 10% +2%\nC\n"
    assert Mismatch("", shown, printed).renewed() == "Price: $6\n...\nWeight 10% +2%\n...\n"


def test_the_docstrings_run():
    modules = [importlib.import_module(each.name) for each in pkgutil.walk_packages(package.__path__, "likewise.")]
    results = [doctest.testmod(module) for module in modules]
    assert sum(each.attempted for each in results) > 15
    assert not any(each.failed for each in results)


def anchors(page):
    """Return the names by which GitHub links to a page's headings."""
    headings = re.findall(r"(?m)^#+ (.*)", BLOCK.sub("", page.read_text()))
    names = [re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings]
    return {f"{name}-{earlier}" if earlier else name for name in names for earlier in range(names.count(name))}


def test_links_between_pages_lead_somewhere():
    def leads_somewhere(page, link):
        name, _, anchor = link.partition("#")
        target = page.parent / name if name else page
        return target.exists() and (not anchor or anchor in anchors(target))

    pages = [*PAGES, CONTRIBUTING, ROOT / "CHANGELOG.md"]
    links = [(page, link) for page in pages for link in re.findall(r"\]\(([^):]+)\)", page.read_text())]
    assert [(page.name, link) for page, link in links if not leads_somewhere(page, link)] == []


def test_the_architecture_names_only_files_that_exist():
    folders = ("kb", "reasoner", "likewise", "ontologies", "queries")
    files = [
        f"/{file.relative_to(ROOT)}{'/' * file.is_dir()}" for each in folders for file in (ROOT / each).glob("**/*")
    ]
    named = set(re.findall(r"`([\w/]+(?:/|\.py|\.pl|\.js))`", (ROOT / "docs/architecture.md").read_text()))
    assert len(named) > 80
    assert {name for name in named if not any(f"/{name}" in file for file in files)} == set()


def test_the_readme_lists_every_page():
    assert [page.name for page in PAGES[1:] if f"(docs/{page.name})" not in PAGES[0].read_text()] == []


@pytest.mark.parametrize(("page", "script"), GENERATED.items())
def test_a_generated_page_is_current(page, script, capsys):
    runpy.run_path(ROOT / script)
    assert capsys.readouterr().out == (ROOT / page).read_text(), f"Run: .venv/bin/python {script} > {page}"


def test_the_reference_has_the_names_that_the_manual_uses():
    manual = "\n".join(page.read_text() for page in PAGES if page.name not in ("python.md", "architecture.md"))
    reference = (ROOT / "docs/python.md").read_text()
    imported = re.findall(r"\w+", " ".join(re.findall(r"from likewise[\w.]* import ([\w, ]+)", manual)))
    assert len(set(imported)) > 10
    assert {name for name in imported if f"\n## {name}\n" not in reference} == set()

    # The manual calls an object by the name of its class.
    classes = {"kb": "KnowledgeBase"} | {name.lower(): name for name in package.__all__ if name.istitle()}
    entries = dict(re.findall(r"(?s)\n## (\w+)\n(.*?)(?=\n## |$)", reference))
    used = {
        (classes[variable], member)
        for variable, member in re.findall(rf"(?<![\w/.-])({'|'.join(classes)})\.(\w+)", manual)
        if member in {*dir(kind := getattr(package, classes[variable])), *getattr(kind, "__dataclass_fields__", ())}
    }
    assert len(used) > 30
    assert {(kind, name) for kind, name in used if not re.search(rf"`{name}`|\.{name}\n", entries[kind])} == set()


def test_every_result_of_a_public_call_can_be_imported_for_hints():
    reference = (ROOT / "docs/python.md").read_text()
    calls = [getattr(package.KnowledgeBase, name) for name in re.findall(r"### KnowledgeBase\.(\w+)", reference)]
    calls += (getattr(package, name) for name in package.__all__ if name.islower())
    hints = " ".join(repr(call.__annotations__["return"]) for call in calls)
    results = set(re.findall(r"likewise\.[\w.]+\.(\w+)", hints))
    assert "Evaluation" in results
    assert results - set(package.__all__) == set()
