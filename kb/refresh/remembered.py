"""Reading a source as its earlier exports were read."""

import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

from likewise.kb.belonging import Belonging
from likewise.kb.dataset import Dataset
from likewise.kb.errors import LikewiseError
from likewise.kb.names import folded, local_name, meanings
from likewise.kb.read.files import File
from likewise.kb.read.options import ReadOptions
from likewise.kb.read.sources import ID, Loaded, read_source
from likewise.kb.refresh.series import Series

Read = Callable[[ReadOptions], Loaded]


def read_as_before(source: Any, given: ReadOptions, datasets: Sequence[Dataset]) -> tuple[Loaded, list[str]]:
    """Read a source with the options that are given, over those that its library remembers. Also spell the latter."""
    readings: dict[str, Loaded] = {}

    def read(options: ReadOptions) -> Loaded:
        if repr(options) not in readings:
            readings[repr(options)] = read_source(source, options)
        return readings[repr(options)]

    known = [(series, dataset) for dataset in datasets for series in Series.all_in(dataset) if series.columns]
    if not any(series.options != ReadOptions() for series, _ in known):
        return read(given), []
    fits = list(_fits(source, given, known, read))
    _, remembered, loaded = max(fits, key=lambda fit: fit[0], default=(None, ReadOptions(), None))
    if loaded is None:
        remembered, loaded = _id_alone(given, [series for series, _ in known], read), read(given)
    options = given.over(remembered)
    # An id that it found by itself need not be sought again.
    return loaded if options == loaded.options else read(options), _beyond(options, given)


def _beyond(options: ReadOptions, given: ReadOptions) -> list[str]:
    return [flag for flag in options.flags() if flag not in given.flags()]


def _fits(
    source: Any, given: ReadOptions, known: Sequence[tuple[Series, Dataset]], read: Read
) -> Iterator[tuple[Any, ReadOptions, Loaded]]:
    """Yield how well the source fits each series that has its columns, and that one's options as far as they apply."""
    for series, dataset in known:
        options = series.options
        if options.encoding and _is_unicode(source):
            options = replace(options, encoding=None)
        try:
            loaded = read(given.over(ReadOptions(sheet=options.sheet, encoding=options.encoding)))
        except LikewiseError:
            continue
        headers = loaded.rows.headers if loaded.rows else sorted(loaded.profile.columns)
        if loaded.profile.tabular != series.tabular:
            continue
        options = _applying(options, headers, dataset)
        unused = {folded(name) for name in (options.id or "", *options.ignore)}
        theirs, ours = ({folded(local_name(iri)) for iri in each} - unused for each in (headers, series.columns))
        same = series.ends_with(loaded)
        alike = 2 * len(theirs & ours) > len(ours) and (theirs == ours or _belongs(loaded, unused, dataset))
        if same or alike:
            share = len(theirs & ours) / max(len(theirs | ours), 1)
            named = series.is_from(loaded), folded(dataset.name) == folded(loaded.title)
            yield (same, share, *named, series.change), options, loaded


def _belongs(loaded: Loaded, unused: set[str], dataset: Dataset) -> bool:
    columns = frozenset(iri for iri in loaded.profile.columns if folded(local_name(iri)) not in unused)
    return Belonging(replace(loaded.profile, columns=columns), dataset).column_share > 0


def _applying(options: ReadOptions, headers: Sequence[str], dataset: Dataset) -> ReadOptions:
    """Return the options without those for columns that a source lacks."""

    def has(name: str) -> bool:
        return bool(meanings(name, headers, {}, dataset.prefixes))

    return replace(
        options,
        id=options.id if has(options.id or ID) else None,
        ignore=tuple(filter(has, options.ignore)),
        kinds={name: kind for name, kind in options.kinds.items() if has(name)},
        units={name: unit for name, unit in options.units.items() if has(name)},
    )


def _id_alone(given: ReadOptions, known: Sequence[Series], read: Read) -> ReadOptions:
    """Return the id column of a series, for a table of other columns in which that names mostly the same cases."""
    rows = read(given).rows
    for series in known[::-1] if rows and rows.ids is None and given.id is None else ():
        if rows and series.options.id and meanings(series.options.id, rows.headers, {}, {}):
            with suppress(LikewiseError):
                cases = read(replace(given, id=series.options.id)).profile.cases
                if 2 * len(cases & series.things) > len(cases):
                    return ReadOptions(series.options.id)
    return ReadOptions()


def _is_unicode(source: Any) -> bool:
    """Whether a file is UTF-8, as next to none in another encoding is unless that makes no difference."""
    try:
        return isinstance(source, str | os.PathLike) and "\0" not in File.at(Path(source)).data.decode()
    except (LikewiseError, UnicodeError):
        return False
