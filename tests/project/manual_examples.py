"""Running the examples of a page of the manual. test_docs.py says how to write one."""

import doctest
import re
import shlex
from difflib import SequenceMatcher
from pathlib import Path
from typing import NamedTuple

import pandas as pd

BLOCK = re.compile(r"(?ms)^```(\w+)(?: file=(\S+))?\n(.*?)^```")
COMMAND = re.compile(r"(?m)^\$ ((?:.*\\\n)*.*)\n((?:(?!\$ ).*\n)*)")
# A command of ours that neither starts a server nor needs one.
RUNNABLE = re.compile(r"(?m)^likewise (?!serve|.*https?://)")
QUOTED = re.compile(r"""'[^']*'|("[^"]*")""")
LONG_FIGURE = re.compile(r"\d\.\d{10}")
LOOSELY = doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE
FIGURE = re.compile(r"[-+−×$]*\d[\d,.]*%?|–")


class Mismatch(NamedTuple):
    """An example that ran, and printed something else than its page shows."""

    example: str
    shown: str
    printed: str

    def __str__(self):
        return f"{self.example}should print:\n{self.shown}but printed:\n{self.printed}"

    def renewed(self):
        """Return what is shown, as it is now printed. Lines with `...` stay, and so do changed words beside them."""
        shown, printed = ([line.rstrip() for line in text.splitlines()] for text in (self.shown, self.printed))
        words = [[" ".join(FIGURE.sub("#", line).split()) for line in lines] for lines in (shown, printed)]
        lines = []
        for tag, start, end, first, last in SequenceMatcher(None, *words, autojunk=False).get_opcodes():
            if tag == "equal":
                lines += [
                    old if "..." in old else new for old, new in zip(shown[start:end], printed[first:last], strict=True)
                ]
            else:
                is_cut = any("..." in line for line in shown[max(0, start - 1) : end + 1])
                lines += shown[start:end] if is_cut else printed[first:last]
        return "\n".join(lines).rstrip() + "\n"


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
        if re.search(r"\$\w", QUOTED.sub(r"\1", command)):
            yield f"$ {command}\nhas a $ that a shell would expand. Put it in single quotes."
        yield from faults_of_shown(command, shown)
        if bool(status) != command.endswith("# fails"):
            yield f"$ {command}\nended with status {status}:\n{printed}"
        elif not doctest.OutputChecker().check_output(shown, printed, LOOSELY):
            yield Mismatch(f"$ {command}\n", shown, printed)


class Session(doctest.DocTestRunner):
    def report_failure(self, out, test, example, got):
        out(
            Mismatch(
                example.source.splitlines(keepends=True)[-1], example.want, re.sub("(?m)^\n", "<BLANKLINE>\n", got)
            )
        )


def faults_of_pycon(text, names):
    session = doctest.DocTestParser().get_doctest(text, {}, "example", None, None)
    session.globs = names
    if not any(example.want for example in session.examples):
        yield f"{text}\nshows nothing of what it prints."
    for example in session.examples:
        yield from faults_of_shown(example.source, example.want)
    reports = []
    with pd.option_context("display.width", 120, "display.max_columns", 20):
        Session(optionflags=LOOSELY, verbose=False).run(session, out=reports.append, clear_globs=False)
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
        elif language in ("python", "sparql") or (language == "sh" and RUNNABLE.search(text)):
            yield f"{text}\nis not checked. Write it in a console or pycon block, with what it prints."
