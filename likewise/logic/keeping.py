"""The rules that a knowledge base keeps.

A folder has them as plain files in `rules/`. They are never read from the graph, so no RDF file, upload or update
can bring in a rule that would run.
"""

from collections.abc import Iterable
from pathlib import Path

from likewise.kb.errors import LikewiseError
from likewise.kb.write import write_text
from likewise.reasoner.prolog.rules import RuleFile

SUFFIX = ".pl"


def kept_name(path: Path | str) -> str:
    """Return the name under which a file of rules is kept.

    >>> kept_name("notes/coasts.pro"), kept_name("coasts")
    ('coasts.pl', 'coasts.pl')
    """
    return (Path(path).stem.lstrip(".") or "rules") + SUFFIX


def kept_in(folder: Path | None, but: str | None = None) -> dict[str, str]:
    """Return the text of each file that a folder keeps, by its name, `but` for one."""
    paths = sorted((folder / "rules").glob(f"[!.]*{SUFFIX}")) if folder else ()
    return {path.name: RuleFile.at(path).text for path in paths if path.name != but}


def keep(folder: Path, file: RuleFile) -> None:
    try:
        (folder / "rules").mkdir(exist_ok=True)
    except OSError as error:
        raise LikewiseError(f"{folder} cannot be written ({error.strerror}). Nothing was changed.") from None
    write_text(file.text, folder / "rules" / file.name)


def discard(folder: Path, name: str) -> None:
    try:
        (folder / "rules" / name).unlink(missing_ok=True)
    except OSError as error:
        raise LikewiseError(f"{folder} cannot be written ({error.strerror}). Nothing was changed.") from None


def in_force(kept: Iterable[tuple[str, str]], given: Iterable[RuleFile]) -> tuple[RuleFile, ...]:
    """Return the files that apply. One that is given stands in for a kept one of its name or text."""
    given = tuple(given)
    names, texts = {kept_name(file.name) for file in given}, {file.text for file in given}
    return *(RuleFile(name, text) for name, text in kept if name not in names and text not in texts), *given
