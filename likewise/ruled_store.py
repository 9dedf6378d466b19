"""The part of a knowledge base that holds a user's rules, and puts them in force on its libraries."""

import os
from collections.abc import Callable, Iterable, Iterator
from copy import copy
from functools import cached_property, lru_cache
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
from likewise.reasoner.prolog.rules import Aliases, RuleFile, Rules, atom
from likewise.reasoner.prolog.terms import Term
from likewise.turns import changing, reading

_RULES_KEPT = 8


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
        return self._in_force(self._given)

    def _in_force(self, given: tuple[RuleFile, ...]) -> Rules | None:
        files = keeping.in_force(self._kept.items(), given)
        return _read(files, frozenset(file.name for file in files if file not in given))

    @reading
    def use_rules(self, path: str | os.PathLike[str] | RuleFile | None) -> Self:
        """Apply a file of Prolog rules from now on, in place of any earlier file, and beside those that are kept.

        With None, only the kept rules apply.
        """
        if path is None:
            self._given = ()
            vars(self).pop("rules", None)
        else:
            self.inputs.add_rules(path.name if isinstance(path, RuleFile) else path)
            given = (path if isinstance(path, RuleFile) else RuleFile.at(Path(path)),)
            self.rules, self._given = self._in_force(given), given
        return self

    @changing
    def keep_rules(self, path: str | os.PathLike[str]) -> Self:
        """Keep a file of rules with the cases, in place of any of its name. They then apply to every question.

        They are tried on the cases first, and nothing is kept if they go wrong.
        """
        self.inputs.add_rules(path)
        file = RuleFile(keeping.kept_name(Path(path)), RuleFile.at(Path(path)).text)
        trial = self._under(others := self._kept_but(file.name))
        trial._given = keeping.in_force([file], self._given)
        trial.check_rules()
        for opened in trial.open_libraries():
            opened.library  # noqa: B018
        if self.store.folder:
            keeping.keep(self.store.folder, file)
            self.store.record_file(f"rules/{file.name}")
        vars(self).update(vars(self._under(others | {file.name: file.text})))
        vars(self).pop("rules", None)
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
        """Refuse rules that name an attribute or class which no library has, since they would do nothing.

        Kept rules fitted once, and the cases may have changed since. They stop only a question about the library that
        is `opened`, and only if no other fits them better.
        """
        if (rules := self.rules) is None or not self.libraries:
            return
        files, libraries = {file.name for file in rules.files} - rules.kept, self.open_libraries()
        for file in rules.kept if opened else ():
            fits = {each.name: _fit(rules, file, each) for each in libraries} if libraries[1:] else {}
            if not fits or (opened and fits[opened.name] == max(fits.values()) > 0):
                files.add(file)
        if files:
            facts = [each.derivation.facts for each in libraries]
            library = (opened.derivation.facts if opened else facts[0]).outline
            require_names(rules, library, lambda kind, name: any(each.has_name(kind, name) for each in facts), files)

    def rules_for(self, opened: OpenLibrary, quantity: str) -> Rules | None:
        """Return the rules that judge a library's estimates, with its attributes under their full names."""
        if (rules := self.rules) is None:
            return None
        foreign = self._meant_for_others(rules, opened, quantity) if self.libraries[1:] else ()
        files = tuple(each for each in rules.files if each.name not in foreign)
        aliases = _aliases(rules, opened.dataset.library)
        return _read(files, rules.kept, aliases) if foreign or aliases else rules

    def _meant_for_others(self, rules: Rules, opened: OpenLibrary, quantity: str) -> set[str]:
        """Return the names of the files that have no say in a library's estimates."""
        formulas = {rules.place(each.line)[0] for each in rules.mentioned("derived")}
        files = {file.name for file in rules.files} - formulas
        # A given file that fits no library at all has been refused by `check_rules`.
        foreign = {file for file in files if rules.names_in(file) and not _fit(rules, file, opened)}
        # Libraries may share a name by chance. A file that cannot run here is for another that has all its names.
        for file in (each for each in files - foreign if _reads_what_is_lacking(rules, each, opened, quantity)):
            if any(_fit(rules, file, each) == len(rules.names_in(file)) for each in self.open_libraries()):
                foreign = foreign | {file}
        # A file may call another's predicates, and then both are needed.
        return foreign - rules.joined_files()

    def _rules_left_out(self, opened: OpenLibrary, applied: Rules | None) -> Iterator[Term]:
        """Yield a caution for each file that is not `applied`, though it was given or shares names with the library."""
        if (rules := self.rules) is None:
            return
        for file in (each for each in rules.files if applied is None or each not in applied.files):
            if file.name not in rules.kept or _fit(rules, file.name, opened):
                lacking = sorted(name for _, name in _lacking(rules, file.name, opened))
                yield Term("rules_left_out", Path(file.name).name, " or ".join(lacking))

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
        return self._with_derived if self.rules and self.rules.derivers else None

    def _with_derived(self, dataset: Dataset) -> Library:
        """Rules that go wrong on one library say so when that is asked, and do not stop the choice of another."""
        try:
            return self.opened(dataset).library
        except LikewiseError:
            return dataset.library


def _fit(rules: Rules, file: str, opened: OpenLibrary) -> int:
    """Count the names in a file that a library has."""
    return len(rules.names_in(file)) - len(_lacking(rules, file, opened))


def _lacking(rules: Rules, file: str, opened: OpenLibrary) -> set[tuple[str, str]]:
    """Return the names in a file that a library has neither of its own nor by the rules, each after its kind."""
    derivation = opened.derivation
    derived = {atom(each.name) for each in derivation.dependence.clauses if each.name}
    names = (each for each in rules.names_in(file) if atom(each[1]) not in derived)
    return {each for each in names if not derivation.facts.has_name(*each)}


def _reads_what_is_lacking(rules: Rules, file: str, opened: OpenLibrary, quantity: str) -> bool:
    """Whether a file's rules for a quantity judge by an attribute that a library does not have."""
    lacking = {atom(name) for kind, name in _lacking(rules, file, opened) if kind == "attribute"}
    named = opened.dataset.library.columns_named(quantity)
    elsewhere = rules.lines_for_others(named[0].attribute.name if named else quantity)
    lines = {each.line for each in rules.mentioned("judges_by") if each.subject in lacking} - elsewhere
    return any(rules.place(line)[0] == file for line in lines)


def _aliases(rules: Rules, library: Library) -> Aliases:
    """Pair each name that means one attribute, and is not its own, with the attribute's name."""
    taken = {*(atom(each.attribute.name) for each in library.table), *rules.derived("value")}
    named = {name for file in rules.files for kind, name in rules.names_in(file.name) if kind != "class"}
    meanings = ((name, library.columns_named(name)) for name in sorted(named) if atom(name) not in taken)
    return tuple((name, columns[0].attribute.name) for name, columns in meanings if len(columns) == 1)


@lru_cache(_RULES_KEPT)
def _read(files: tuple[RuleFile, ...], kept: frozenset[str], aliases: Aliases = ()) -> Rules | None:
    return Rules.of(files, kept, aliases) if files else None
