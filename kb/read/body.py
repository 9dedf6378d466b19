"""The rows under a table's header, and which of them are no records."""

import re
from collections import Counter
from collections.abc import Iterable
from enum import Enum
from functools import partial, reduce
from operator import or_

import numpy as np

from likewise.kb.names import folded
from likewise.kb.read.header import Header
from likewise.kb.read.rows import Rows, any_of
from likewise.kb.read.shapes import COMMENT, Row, Shape
from likewise.kb.read.summaries import MENTIONS_SUMMARY, Summaries
from likewise.kb.table import Ints, Mask

# How many whole rows at the end may be summaries, and how many rows a subtotal without a label may cover.
_CLOSING, _LARGEST_GROUP = 8, 2000
# When so many rows running with one sign of being no record are records after all, the sign is part of their shape.
_PATIENCE = 50
_LONGEST_LEGEND = 500
_RULE = r"[-=_+ ]{3,}"


class Outside(Enum):
    """Why a row is no record, as it is said of one row and of several."""

    ABOVE = "stands above the table", "stand above the table"
    SECOND_HEADER = "is a second header", "are further headers"
    REPEATED = "repeats the header", "repeat the header"
    SUMMARY = "sums up other rows", "sum up other rows"
    REMARK = "is a heading or a remark", "are headings or remarks"
    OTHER_TABLE = "lies outside the largest table", "lie outside the largest table"
    NOT_CHOSEN = "is not among the chosen rows", "are not among the chosen rows"


class Body:
    """The rows from the header down. Only those that differ from the records' shape, and the ends, are looked into."""

    def __init__(self, rows: Rows, shape: Shape, header: Header, table: range, decimal: str | None) -> None:
        self._rows, self._shape, self._summaries = rows, shape, Summaries(rows, shape, decimal)
        self._every, self._start, self._stop = np.arange(header.end, table.stop), header.end, table.stop
        above = range(max(table.start, header.end - 20), header.end)
        self._above = {self._folded(at) for at in above if shape.size > 1 or shape.numeric or at in header.rows}
        self._kept, self._outside = np.ones(len(self._every), bool), dict[int, Outside]()
        last_rows = self._every[::-1][:_LONGEST_LEGEND].tolist()
        self._last_record = next(filter(self._is_whole, last_rows), self._stop - 1)
        self._group_start = self._start

    def outside(self) -> dict[int, Outside]:
        """Return the rows that are no records, each with the reason."""
        doubts, records_running = self._doubts(), Counter[int]()
        for offset in np.flatnonzero(doubts.any(axis=1)).tolist():
            raised = [doubt for doubt, holds in enumerate(doubts[offset].tolist()) if holds]
            if all(records_running[doubt] > _PATIENCE for doubt in raised):
                continue
            if reason := self._reason(self._shape.row(at := self._start + offset)):
                self._leave_out(at, reason)
            for doubt in raised:
                records_running[doubt] = 0 if reason else records_running[doubt] + 1
        for at in self._every[self._kept][:1].tolist():
            if self._sums_up_those_below(self._shape.row(at)):
                self._leave_out(at, Outside.SUMMARY)
        return self._outside

    def _leave_out(self, at: int, reason: Outside) -> None:
        self._outside[at], self._kept[at - self._start] = reason, False
        if reason is not Outside.REPEATED:
            self._group_start = at + 1

    def _folded(self, at: int) -> tuple[str, ...]:
        return tuple(folded(text) for text in self._rows[at] if text)

    def _is_whole(self, at: int) -> bool:
        row, numeric = self._shape.row(at), self._shape.numeric
        valued = bool(row.figures) or not numeric
        return self._shape.is_wide(at) and valued and not row.is_remark and not row.lacking - numeric

    def _doubts(self) -> Mask:
        """Return, for each row, which of some signs it shows of being no record."""
        rows, shape, every = self._rows, self._shape, self._every
        first, words = min(shape.used, default=0), sorted(shape.used - shape.numeric)
        named = [position for position in words if position in shape.usual][:3]

        def in_any(positions: Iterable[int], pattern: str) -> Mask:
            return reduce(or_, (rows.matching(position, every, pattern) for position in set(positions)))

        openings = any_of(texts[0] for texts in self._above if texts[0])
        return np.column_stack(
            [
                (every < self._start + 2) | (every > self._last_record - _CLOSING) & (every <= self._last_record),
                every > self._last_record,
                rows.sizes[every] <= min(2, shape.size // 2),
                3 * rows.sizes[every] <= 2 * shape.size,
                *(~rows.filled(position, every) for position in named),
                in_any([first, *words[:3]], MENTIONS_SUMMARY),
                in_any([0, first, first + 1], rf"{openings}|:\s*$|^\*|{COMMENT}"),
            ]
        )

    def _reason(self, row: Row) -> Outside | None:
        if self._folded(row.at) in self._above:
            return Outside.REPEATED
        if self._is_remark(row):
            return Outside.REMARK
        return Outside.SUMMARY if row.at > self._start and self._is_summary(row) else None

    def _is_remark(self, row: Row) -> bool:
        """Whether a row holds no value, and its words are not those of a record whose values are unknown."""
        shape, at = self._shape, row.at
        if all(re.fullmatch(_RULE, text) for text in self._rows[at] if text) and at in (self._start, self._stop - 1):
            return True
        if row.recurring or (shape.size == 1 and not shape.numeric):
            return False
        closing, bare = at > self._last_record, not shape.is_wide(at)
        apart = closing and self._rows.paragraphs[at] > self._rows.paragraphs[self._last_record]
        if not row.texts:  # Such as the line of a legend that explains ":" as "not available".
            return bool(apart)
        position, text = next(iter(row.texts.items()))
        if row.is_remark and (not row.figures or (closing and bare)):
            return True
        if row.numbers or (row.figures and (position != min(shape.used) or len(row.texts) > 1)):
            return False
        if apart:
            return bare or not row.conforming
        if not bare:
            return len(row.texts) == 1 and shape.is_sentence(position, text)
        if closing and 2 * self._rows.widths[at] <= self._rows.widths[self._last_record]:
            return True
        opens = self._rows.paragraphs[at] > self._rows.paragraphs[at - 1] or at - 1 in self._outside
        if row.conforming:
            return bool(opens and not closing and shape.size > 2)
        at_an_end = closing or opens or at == self._start
        return shape.is_sentence(position, text) or (shape.size > 2 and (at_an_end or shape.is_patterned(position)))

    def _is_summary(self, row: Row) -> bool:
        summaries, at = self._summaries, row.at
        closing, follows = at > self._last_record - _CLOSING, self._outside.get(at - 1) is Outside.SUMMARY
        groups = partial(self._groups_above, at, whole=closing or follows)
        if summaries.is_labelled_so(row, groups, closing, last := at >= self._last_record):
            return True
        if row.recurring:
            return False
        lacks_words, misplaced = row.lacking - self._shape.numeric, row.words.keys() & self._shape.numeric
        if at > self._last_record and lacks_words and misplaced - {min(self._shape.used)} and not row.conforming:
            return True
        if closing and follows and (summaries.is_statistic(row, groups) or (at > self._last_record and row.lacking)):
            return True
        if at > self._last_record and lacks_words and summaries.averages(row, groups):
            return True
        beside = self._kept_among(max(self._start, self._group_start, at - 6), at).tolist()
        if not (closing or row.lacking) or not summaries.could_be_sum(row, beside, last):
            return False
        return summaries.adds_up(row, groups, in_sections=self._group_start > self._start)

    def _sums_up_those_below(self, row: Row) -> bool:
        below = partial(self._kept_among, row.at + 1, self._stop)
        if not self._summaries.could_be_sum(row, below()[:20].tolist()):
            return False
        return self._summaries.is_labelled_so(row, lambda: [below()], True, False) or self._summaries.adds_up(
            row, lambda: [below()]
        )

    def _groups_above(self, at: int, whole: bool) -> list[Ints]:
        """Return the records since the last row that was none, those since a gap, and if so asked the `whole` lot."""
        paragraph = int(np.searchsorted(self._rows.paragraphs, self._rows.paragraphs[at - 1]))
        starts = {start for start in (self._group_start, max(paragraph, self._start)) if at - start <= _LARGEST_GROUP}
        return [self._kept_among(start, at) for start in sorted(starts | ({self._start} if whole else set()))]

    def _kept_among(self, start: int, stop: int) -> Ints:
        return np.flatnonzero(self._kept[start - self._start : stop - self._start]) + start
