"""What a request can be about, in a form from which any worker opens the same cases."""

import warnings
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

from likewise.kb.errors import ReadWarning
from likewise.kb.read.options import ReadOptions
from likewise.knowledge_base import KnowledgeBase
from likewise.reasoner.prolog.rules import RuleFile


@dataclass(frozen=True)
class Reading:
    """A file or an example, and how it is read. The file is the server's own copy, so it never changes.

    Parameters
    ----------
    key : str
        What addresses call it, as `upload`. It is empty for the file that the server was started with.
    """

    path: str
    options: ReadOptions = field(default_factory=ReadOptions)
    ontology: tuple[str, ...] = ()
    rules: RuleFile | None = None
    library: str | None = None
    key: str = ""

    @property
    def title(self) -> str:
        return Path(self.path).name.removeprefix("example:")

    def load_into(self, kb: KnowledgeBase, **manner: Any) -> KnowledgeBase:
        with warnings.catch_warnings(action="ignore", category=ReadWarning):  # The pages show these notes.
            return kb.load(self.path, **asdict(self.options), ontology=self.ontology, **manner)

    def open(self) -> KnowledgeBase:
        return self.load_into(KnowledgeBase(), library=self.library).use_rules(self.rules)


@dataclass(frozen=True)
class Folder:
    """A knowledge-base folder. Only a `writable` one takes users' changes."""

    path: str
    rules: RuleFile | None = None
    writable: bool = False

    @property
    def title(self) -> str:
        return Path(self.path).name

    @property
    def exists(self) -> bool:
        return Path(self.path).is_dir()

    def open(self) -> KnowledgeBase:
        return KnowledgeBase(self.path).use_rules(self.rules)


Source = Reading | Folder
