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

In what is printed, `...` stands for anything that is left out, and any run of spaces and line breaks equals any other.
An example must show more than `...`. Doctest takes a first line of `...` for more code, so show the first line there.
Round figures, or cut them as in `0.9132...`, because the last digits of a float differ between processors.

A failure shows all that was printed. To try one page: `pytest tests/project/test_docs.py -k tutorial`.
"""

import doctest
import importlib
import pkgutil
import re
import runpy
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest

import likewise as package
from likewise import KnowledgeBase

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
CONTRIBUTING = ROOT / "CONTRIBUTING.md"
GENERATED = {"docs/vocabulary.md": "scripts/vocabulary.py", "docs/python.md": "scripts/python_reference.py"}
# The reference's examples are those of the docstrings, which are run where they stand.
WITH_EXAMPLES = [page for page in PAGES if "```" in page.read_text() and page.name != "python.md"]
BLOCK = re.compile(r"(?ms)^```(\w+)(?: file=(\S+))?\n(.*?)^```")
COMMAND = re.compile(r"(?m)^\$ ((?:.*\\\n)*.*)\n((?:(?!\$ ).*\n)*)")
LONG_FIGURE = re.compile(r"\d\.\d{10}")
LOOSELY = doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE


def faults_of_shown(example, shown):
    if shown.strip() and not re.search(r"\w", shown):
        yield f"{example}\nshows nothing of what it prints."
    if LONG_FIGURE.search(shown):
        yield f"{example}\nshows a figure whose last digits may differ between processors."


def faults_of_console(text, likewise):
    if not text.startswith("$ "):
        yield f"{text}\ndoes not begin with a command."
    for command, shown in COMMAND.findall(text):
        program, *arguments = shlex.split(command.replace("\\\n", " "), comments=True)
        if program == "cat":
            status, printed = 0, Path(*arguments).read_text(encoding="utf-8")
        else:
            assert program == "likewise", command
            status, out, err = likewise(*arguments)
            printed = out + err
        yield from faults_of_shown(command, shown)
        if bool(status) != command.endswith("# fails"):
            yield f"$ {command}\nended with status {status}:\n{printed}"
        elif not doctest.OutputChecker().check_output(shown, printed, LOOSELY):
            yield f"$ {command}\nshould print:\n{shown}but printed:\n{printed}"


def faults_of_pycon(text, names):
    session = doctest.DocTestParser().get_doctest(text, {}, "example", None, None)
    session.globs = names
    if not any(example.want for example in session.examples):
        yield f"{text}\nshows nothing of what it prints."
    for example in session.examples:
        yield from faults_of_shown(example.source, example.want)
    reports = []
    with pd.option_context("display.width", 120, "display.max_columns", 20):
        doctest.DocTestRunner(optionflags=LOOSELY, verbose=False).run(session, out=reports.append, clear_globs=False)
    yield from reports


def apply_diff(text, path):
    source = path.read_text()
    for change in text.split("@@\n"):
        lines = change.splitlines(keepends=True)
        old, new = ("".join(line[1:] for line in lines if line[0] != sign) for sign in "+-")
        assert source.count(old) == 1, f"{path} should have this once:\n{old}"
        source = source.replace(old, new)
    path.write_text(source)


def faults_of_page(page, likewise):
    """Run a page's examples in the current folder, and say what is wrong with each."""
    names = {"__name__": "example"}
    for language, file, text in BLOCK.findall(page):
        if language == "diff":
            apply_diff(text, Path(file))
        elif file:
            Path(file).write_text(text, encoding="utf-8")
        elif language == "console":
            yield from faults_of_console(text, likewise)
        elif language == "pycon":
            yield from faults_of_pycon(text, names)
        elif language == "python":
            exec(text, names)
        elif language == "sparql":
            assert KnowledgeBase().load("example:countries").query(text).notna().to_numpy().mean() == 1
        elif language == "sh":
            for line in re.findall(r"(?m)^likewise (?!serve).*", text):
                ran = likewise(*shlex.split(line)[1:])
                assert ran.status == 0, f"{line}\n{ran.err}"


@pytest.fixture
def faults(likewise, tmp_path, monkeypatch):
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("COLUMNS", "120")
    return lambda page: list(faults_of_page(page, likewise))


@pytest.mark.parametrize("page", WITH_EXAMPLES, ids=lambda page: page.stem)
def test_the_examples_print_what_is_shown(page, faults):
    if found := faults(page.read_text()):
        pytest.fail("\n\n".join(found), pytrace=False)


@pytest.mark.integration
def test_the_additions_that_contributing_shows_work(tmp_path, monkeypatch):
    for folder in ("likewise", "kb", "ontologies", "queries", "reasoner"):
        shutil.copytree(ROOT / folder, tmp_path / folder, symlinks=True)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))

    def likewise(*arguments):
        ran = subprocess.run([sys.executable, "-m", "likewise", *arguments], capture_output=True, text=True)
        return ran.returncode, ran.stdout, ran.stderr

    if found := list(faults_of_page(CONTRIBUTING.read_text(), likewise)):
        pytest.fail("\n\n".join(found), pytrace=False)


@pytest.mark.parametrize(
    ("language", "example", "fault"),
    [
        ("console", "$ likewise solve '2 * 3'\n...7...", "but printed"),
        ("console", "$ likewise solve '2 * 3'", "but printed"),
        ("console", "$ likewise solve '2 * 3'\n...", "shows nothing"),
        ("console", "$ likewise describe absent.csv\n...absent.csv...", "ended with status"),
        ("console", "$ likewise solve \\\n  '2 * 3'  # fails\n...6...", "ended with status 0"),
        ("console", "likewise solve '2 * 3'", "does not begin"),
        ("pycon", ">>> 2 * 3\n7", "Expected"),
        ("pycon", ">>> six = 2 * 3", "shows nothing"),
        ("pycon", ">>> 1 / 3\n0.3333333333333333", "last digits"),
    ],
)
def test_a_wrong_or_unchecked_example_is_found(language, example, fault, faults):
    (found,) = faults(f"```{language}\n{example}\n```\n")
    assert fault in found


def test_the_docstrings_run():
    modules = [importlib.import_module(each.name) for each in pkgutil.walk_packages(package.__path__, "likewise.")]
    results = [doctest.testmod(module) for module in modules]
    assert sum(each.attempted for each in results) > 15
    assert not any(each.failed for each in results)


def anchors(page):
    """Return the names by which GitHub links to a page's headings."""
    headings = re.findall(r"(?m)^#+ (.*)", BLOCK.sub("", page.read_text()))
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


def test_links_between_pages_lead_somewhere():
    def leads_somewhere(page, link):
        name, _, anchor = link.partition("#")
        target = page.parent / name if name else page
        return target.exists() and (not anchor or anchor in anchors(target))

    pages = [*PAGES, CONTRIBUTING, ROOT / "CHANGELOG.md"]
    links = [(page, link) for page in pages for link in re.findall(r"\]\(([^):]+)\)", page.read_text())]
    assert [(page.name, link) for page, link in links if not leads_somewhere(page, link)] == []


def test_the_readme_lists_every_page():
    assert [page.name for page in PAGES[1:] if f"(docs/{page.name})" not in PAGES[0].read_text()] == []


@pytest.mark.parametrize(("page", "script"), GENERATED.items())
def test_a_generated_page_is_current(page, script, capsys):
    runpy.run_path(ROOT / script)
    assert capsys.readouterr().out == (ROOT / page).read_text(), f"Run: python {script} > {page}"
