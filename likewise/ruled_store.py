"""The part of a knowledge base that holds a user's rules, and puts them in force on its libraries."""

import os
from collections.abc import Callable, Iterable
from copy import copy
from functools import cached_property
from pathlib import Path
from typing import Self

from likewise.case_store import CaseStore
from likewise.choosing import choose
from likewise.kb.dataset import Dataset
from likewise.kb.errors import LikewiseError, unknown_name
from likewise.kb.library import Library
from likewise.logic import keeping
from likewise.open_library import OpenLibrary
from likewise.reasoner.prolog.rule_names import require_names
from likewise.reasoner.prolog.rules import RuleFile, Rules
from likewise.turns import changing, reading


class RuledStore(CaseStore):
    """Libraries under rules: those that are kept with them, and any that are given for now."""

    _given: tuple[RuleFile, ...] = ()

    @cached_property
    def _kept(self) -> dict[str, str]:
        return self._kept_but(None)

    def _kept_but(self, name: str | None) -> dict[str, str]:
        """Read the kept rules but for one file, and refuse if any of them is not as it was kept."""
        folder = self.store.folder
        if folder is None:
            return {each: text for each, text in vars(self).get("_kept", {}).items() if each != name}
        for file, fault in self.store.altered_files().items():
            if Path(file).name != name:
                raise LikewiseError(
                    f"{folder} is damaged: {fault}. Restore it from a backup. If you changed that file yourself, "
                    "say so with `likewise rules` and --add or --remove."
                )
        return keeping.kept_in(folder, but=name)

    @property
    @reading
    def kept_rules(self) -> dict[str, str]:
        """The text of each file of rules that is kept, by its name."""
        return dict(self._kept)

    @cached_property
    def rules(self) -> Rules | None:
        """All the rules in force."""
        return _read(keeping.in_force(self._kept.items(), self._given))

    @reading
    def use_rules(self, path: str | os.PathLike[str] | None) -> Self:
        """Apply a file of Prolog rules from now on, in place of any earlier file, and beside those that are kept."""
        if path is None:
            self._given = ()
            vars(self).pop("rules", None)
        else:
            self.inputs.add_rules(path)
            given = (RuleFile.at(Path(path)),)
            self.rules, self._given = _read(keeping.in_force(self._kept.items(), given)), given
        return self

    @changing
    def keep_rules(self, path: str | os.PathLike[str]) -> Self:
        """Keep a file of rules with the cases, in place of any of its name. They then apply to every question.

        They are tried on the cases first, and nothing is kept if they go wrong.
        """
        self.inputs.add_rules(path)
        file = RuleFile(keeping.kept_name(Path(path)), RuleFile.at(Path(path)).text)
        trial = self._under(self._kept_but(file.name) | {file.name: file.text})
        trial.check_rules()
        for opened in trial.open_libraries():
            opened.library  # noqa: B018
        if self.store.folder:
            keeping.keep(self.store.folder, file)
            self.store.record_file(f"rules/{file.name}")
        vars(self).update(vars(trial))
        return self

    @changing
    def remove_rules(self, name: str) -> Self:
        """Stop keeping a file of rules. What they derived goes with them."""
        others = self._kept_but(kept := keeping.kept_name(name))
        if f"rules/{kept}" not in self.store.altered_files() and kept not in self._kept:
            raise unknown_name("kept file of rules", name, self._kept)
        if self.store.folder:
            keeping.discard(self.store.folder, kept)
            self.store.record_file(f"rules/{kept}")
        vars(self).update(vars(self._under(others)))
        vars(self).pop("rules", None)
        return self

    def _read_again(self) -> None:
        for name in ("_kept", "rules"):
            vars(self).pop(name, None)
        super()._read_again()

    def _under(self, kept: dict[str, str]) -> Self:
        """Return a view of the same store that keeps other rules."""
        other = copy(self)
        vars(other).pop("rules", None)
        other._kept, other._open = dict(sorted(kept.items())), dict(self._open)
        return other

    @reading
    def check_rules(self, opened: OpenLibrary | None = None) -> None:
        """Refuse rules that name an attribute or class which no library has, since they would do nothing."""
        if self.rules and self.libraries:
            facts = [each.derivation.facts for each in self.open_libraries()]
            library = (opened.derivation.facts if opened else facts[0]).outline
            require_names(self.rules, library, lambda kind, name: any(each.has_name(kind, name) for each in facts))

    @reading
    def copy(self) -> Self:
        other = super().copy()
        other._kept = self.kept_rules
        return other

    def opened(self, dataset: Dataset) -> OpenLibrary:
        if (opened := super().opened(dataset)).rules != self.rules:
            self._open[dataset.name] = opened = opened.under(self.rules)
        return opened

    @reading
    def open_library(
        self,
        library: str | None = None,
        quantity: str | None = None,
        cases: Iterable[object] = (),
        attributes: Iterable[object] = (),
    ) -> OpenLibrary:
        names = quantity, cases, attributes
        derivable = self.rules is not None
        return self.opened(choose(self._datasets(library), *names, derivable, self.derived_library))

    @property
    def derived_library(self) -> Callable[[Dataset], Library] | None:
        """A function that gives a library with what the rules derive; None if they derive nothing."""
        return (lambda dataset: self.opened(dataset).library) if self.rules and self.rules.derivers else None


def _read(files: tuple[RuleFile, ...]) -> Rules | None:
    return Rules.of(files) if files else None
